// What every shader starts with. tools/record_rays.py defines the stage: RGEN, RCHIT, COMP and so on.
#extension GL_EXT_ray_query : require
#extension GL_EXT_ray_flags_primitive_culling : require
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_shader_explicit_arithmetic_types : require

#ifdef COMP
layout(local_size_x = 40) in;
#define ID gl_GlobalInvocationID.x
#elif defined FRAG
#define ID (11u * uint(gl_FragCoord.y) + uint(gl_FragCoord.x))
#elif defined VERT
#define ID 0u
#else
#extension GL_EXT_ray_tracing : require
#define ID ((gl_LaunchIDEXT.z * gl_LaunchSizeEXT.y + gl_LaunchIDEXT.y) * gl_LaunchSizeEXT.x + gl_LaunchIDEXT.x)
#endif

layout(push_constant) uniform Push { uint invocations; uint seed; float jitter; };
layout(binding = 0) uniform accelerationStructureEXT scene;
layout(binding = 1) buffer Words { uint words[]; };
layout(binding = 2) buffer Floats { float floats[]; };

const float NEAR = 0.01, FAR = 100.0;

uint stir(uint a, uint b) {
    uint mixed = (a ^ b * 0x9e3779b9u) * 0x85ebca6bu + 1u;
    return mixed ^ mixed >> 15;
}

// Words are compared exactly. They add up, so the order of the notes does not matter.
void note(uint slot, uint value) { atomicAdd(words[slot * invocations + ID], value); }

// Floats are compared within a tolerance.
void measure(uint slot, float value) { floats[slot * invocations + ID] = value; }
void measure(uint slot, vec3 value) { measure(slot, dot(value, vec3(1.0, 1.7, -2.3))); }
void measure(uint slot, mat4x3 value) { measure(slot, value * vec4(0.7, -1.3, 1.9, 1.0)); }

// Each invocation has a ray for every key. Most point up the z axis, and some down.
uint pick(uint key) { return stir(stir(ID, seed), key); }
vec3 spread(uint bits) { return vec3(uvec3(bits, bits >> 10, bits >> 20) & 1023u) / 512.0 - 1.0; }
float heading(uint key) { return pick(key) >> 30 == 0u ? -1.0 : 1.0; }
vec3 origin(uint key) { return vec3(spread(pick(key)).xy * 1.1 + jitter * vec2(1.0, 0.7), -3.0 * heading(key)); }
vec3 direction(uint key) { return spread(pick(~key)) * vec3(0.1, 0.1, 0.3) + vec3(0.0, 0.0, heading(key)); }

// Where a ray meets a square across the z axis, inside a box of the mesh `boxes`; negative if nowhere.
float square(uint geometry, uint primitive, float lift, vec3 from, vec3 along) {
    vec3 centre = (vec3(primitive & 1u, primitive >> 1, geometry) - 0.5) * 0.8 + 0.2 * float(geometry);
    float t = (centre.z + lift - from.z) / along.z;
    return all(lessThan(abs((from + t * along - centre).xy), vec2(0.28))) ? t : -1.0;
}

struct Payload { uint value; uint depth; };

#ifdef RCALL
#define INCOMING layout(location = 7) callableDataInEXT
#else
#define INCOMING layout(location = 7) rayPayloadInEXT
#endif

#if defined RCHIT || defined RAHIT || defined RINT
uint primitive() { return uint(1 + gl_PrimitiveID + 256 * gl_GeometryIndexEXT + 1024 * gl_InstanceID); }
float square(float lift) {
    return square(gl_GeometryIndexEXT, gl_PrimitiveID, lift, gl_ObjectRayOriginEXT, gl_ObjectRayDirectionEXT);
}
#endif

#if defined RGEN || defined RCHIT || defined RMISS
layout(location = 0) rayPayloadEXT Payload ray;

uint shoot(uint key, uint flags, uint mask, uint offset, uint stride, uint miss) {
    ray = Payload(key, 0u);
    traceRayEXT(scene, flags, mask, offset, stride, miss, origin(key), NEAR, direction(key), FAR, 0);
    return ray.value;
}

uint shoot(uint key, uint flags) { return shoot(key, flags, 0xffu, 0u, 0u, 0u); }
uint shoot(uint key) { return shoot(key, 0u); }

uint shoot_from(uint depth, uint key) {
    ray = Payload(key, depth + 1u);
    traceRayEXT(scene, 0u, 0xffu, 0u, 0u, 0u, origin(key), NEAR, direction(key), FAR, 0);
    return ray.value;
}
#endif

#if defined RGEN || defined RCHIT || defined RMISS || defined RCALL
layout(location = 0) callableDataEXT Payload arguments;

uint call(uint record, uint value, uint depth) {
    arguments = Payload(value, depth);
    executeCallableEXT(record, 0);
    return arguments.value;
}
#endif

#define START(query, key, flags, mask) rayQueryInitializeEXT(query, scene, flags, mask, origin(key), NEAR, direction(key), FAR)
#define PRIMITIVE(query, committed) uint(1 + rayQueryGetIntersectionPrimitiveIndexEXT(query, committed) \
    + 256 * rayQueryGetIntersectionGeometryIndexEXT(query, committed) + 1024 * rayQueryGetIntersectionInstanceIdEXT(query, committed))
#define COMMITTED(query) (rayQueryGetIntersectionTypeEXT(query, true) == 0u ? 7u \
    : PRIMITIVE(query, true) | rayQueryGetIntersectionTypeEXT(query, true) << 24)
#define IS_BOX(query) (rayQueryGetIntersectionTypeEXT(query, false) == gl_RayQueryCandidateIntersectionAABBEXT)
#define SQUARE(query) square(rayQueryGetIntersectionGeometryIndexEXT(query, false), rayQueryGetIntersectionPrimitiveIndexEXT(query, false), \
    0.0, rayQueryGetIntersectionObjectRayOriginEXT(query, false), rayQueryGetIntersectionObjectRayDirectionEXT(query, false))

// Takes a third of the candidates that are not opaque.
void consider(rayQueryEXT query) {
    bool wanted = stir(PRIMITIVE(query, false), ID) % 3u == 0u;
    if (!IS_BOX(query)) {
        if (wanted) rayQueryConfirmIntersectionEXT(query);
    } else if (wanted || rayQueryGetIntersectionCandidateAABBOpaqueEXT(query)) {
        float t = SQUARE(query);
        bool is_first = rayQueryGetIntersectionTypeEXT(query, true) == 0u;
        if (t > 0.0 && (is_first || t < rayQueryGetIntersectionTEXT(query, true))) rayQueryGenerateIntersectionEXT(query, t);
    }
}

uint ask(uint key, uint flags, uint mask) {
    rayQueryEXT query;
    START(query, key, flags, mask);
    while (rayQueryProceedEXT(query)) consider(query);
    return COMMITTED(query);
}
