#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_ray_tracing_position_fetch : require
#include "common.h"

layout(constant_id = 0) const bool IS_SPHERE = false;
layout(shaderRecordEXT) buffer Material { vec3 color; float shine; float checks; };
layout(location = 0) rayPayloadInEXT Ray ray;
layout(location = 1) rayPayloadEXT Ray next;

void main() {
    vec3 point = gl_WorldRayOriginEXT + gl_HitTEXT * gl_WorldRayDirectionEXT;
    vec3 normal = gl_WorldToObjectEXT * vec4(point, 1.0);
    if (!IS_SPHERE) {
        vec3 corners[3] = gl_HitTriangleVertexPositionsEXT;
        normal = cross(corners[1] - corners[0], corners[2] - corners[0]);
    }
    normal = normalize((normal * gl_WorldToObjectEXT).xyz);
    normal = faceforward(normal, gl_WorldRayDirectionEXT, normal);

    // Only the sky changes the colour of a shadow ray.
    next.color = vec3(0.0);
    uint shadow = gl_RayFlagsOpaqueEXT | gl_RayFlagsTerminateOnFirstHitEXT | gl_RayFlagsSkipClosestHitShaderEXT;
    if (dot(normal, SUN) > 0.0) traceRayEXT(scene, shadow, 0xffu, 0u, 0u, 0u, point, NEAR, SUN, FAR, 1);
    float light = 0.12 + (next.color.b > 0.0 ? dot(normal, SUN) : 0.0);
    ray.color = color * light * (1.0 - checks * mod(floor(point.x) + floor(point.z), 2.0));

    if (shine > 0.0 && ray.bounces < 2u) {
        next.bounces = ray.bounces + 1u;
        vec3 mirrored = reflect(gl_WorldRayDirectionEXT, normal);
        traceRayEXT(scene, gl_RayFlagsOpaqueEXT, 0xffu, 0u, 0u, 0u, point, NEAR, mirrored, FAR, 1);
        ray.color = mix(ray.color, next.color, shine);
    }
}
