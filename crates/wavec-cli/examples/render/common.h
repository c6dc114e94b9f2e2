#extension GL_EXT_ray_tracing : require

layout(binding = 0) uniform accelerationStructureEXT scene;

struct Ray { vec3 color; uint bounces; };

const vec3 SUN = normalize(vec3(-0.6, 0.8, -0.35));
const float NEAR = 0.001, FAR = 1000.0;
