#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.h"

layout(location = 0) rayPayloadInEXT Ray ray;

void main() { ray.color = mix(vec3(0.75, 0.85, 1.0), vec3(0.15, 0.35, 0.9), sqrt(abs(gl_WorldRayDirectionEXT.y))); }
