// Descriptors and addresses. `resources=1` binds what these shaders declare.

#pragma shader scenes.rgen
layout(set = 1, binding = 0) uniform accelerationStructureEXT scenes[3];
void main() {
    for (uint key = 0; key < 3; key++) {
        ray = Payload(key, 0u);
        traceRayEXT(scenes[nonuniformEXT(pick(key + 5) % 3u)], 0u, 0xffu, 0u, 0u, 0u, origin(key), NEAR, direction(key), FAR, 0);
        note(key, ray.value);
    }
}
#pragma case non-uniform-scenes scenes resources=1 miss=sky hit=which,face

#pragma shader materials.rchit
INCOMING Payload p;
hitAttributeEXT vec2 weights;
layout(set = 1, binding = 1) readonly buffer Table { uint entries[]; } tables[3];
layout(set = 1, binding = 2) uniform usampler2D textures[3];
void main() {
    uint material = gl_InstanceID % 3, entry = tables[nonuniformEXT(material)].entries[gl_PrimitiveID];
    if (p.depth == 0u) p.value = shoot_from(0u, entry);
    p.value += entry + tables[nonuniformEXT(material)].entries[ID & 15u];
    p.value += textureLod(textures[nonuniformEXT(gl_PrimitiveID % 3)], weights, 0.0).x;
}
#pragma shader materials.rahit
layout(set = 1, binding = 1) readonly buffer Table { uint entries[]; } tables[3];
void main() { if ((tables[nonuniformEXT(gl_InstanceID % 3)].entries[gl_PrimitiveID] & 1u) != 0u) ignoreIntersectionEXT; }
#pragma case non-uniform-materials four resources=1 recursion=2 miss=sky hit=materials.rchit+materials.rahit,materials.rchit

#pragma shader addresses.rgen
#extension GL_EXT_buffer_reference : require
layout(buffer_reference) readonly buffer Table { uint entries[]; };
layout(set = 1, binding = 3) readonly buffer Pointers { uvec2 pair; uint64_t wide; Table table; };
void main() {
    Table kept = table;
    ray = Payload(kept.entries[ID & 15u], 0u);
    traceRayEXT(accelerationStructureEXT(pair), 0u, 0xffu, 0u, 0u, 0u, origin(0), NEAR, direction(0), FAR, 0);
    uint64_t chosen = ID % 3u == 0u ? pack64(pair) : wide;
    traceRayEXT(accelerationStructureEXT(chosen), 0u, 0xffu, 0u, 0u, 0u, origin(1), NEAR, direction(1), FAR, 0);
    note(0, ray.value + kept.entries[ray.value & 15u]);
}
#pragma case scenes-by-address addresses resources=1 miss=sky hit=which,face

#pragma shader picture.rgen
layout(set = 1, binding = 4, r32ui) uniform uimage2D picture;
void main() {
    imageStore(picture, ivec2(gl_LaunchIDEXT.xy), uvec4(shoot(0)));
    uint second = shoot(1);
    note(0, imageAtomicAdd(picture, ivec2(gl_LaunchIDEXT.xy), 1u) ^ second);
}
#pragma case storage-image picture resources=1 miss=sky hit=which,face

#pragma shader query-scenes.comp
layout(set = 1, binding = 0) uniform accelerationStructureEXT scenes[3];
void main() {
    rayQueryEXT query;
    rayQueryInitializeEXT(query, scenes[nonuniformEXT(ID % 3u)], gl_RayFlagsOpaqueEXT, 0xffu, origin(0), NEAR, direction(0), FAR);
    while (rayQueryProceedEXT(query)) {}
    note(0, COMMITTED(query));
}
#pragma case query-non-uniform-scenes query-scenes resources=1

// One shader reads the image of a combined image sampler alone, and declares a binding that it does
// not use with another type than the hit shaders do.
#pragma shader aliases.rgen
#extension GL_EXT_samplerless_texture_functions : require
layout(set = 1, binding = 1) uniform usampler2D unused[5];
layout(set = 1, binding = 2) uniform utexture2D images[3];
void main() { note(0, shoot(0) + texelFetch(images[1], ivec2(ID & 3u, 2), 0).x); }
#pragma case bindings-declared-differently aliases resources=1 recursion=2 miss=sky hit=materials.rchit+materials.rahit,materials.rchit
