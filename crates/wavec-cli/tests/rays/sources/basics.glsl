// Launches, shader binding tables and built-ins. Other files use the shaders at the top too.

#pragma shader one.rgen
void main() { note(0, shoot(1)); }

#pragma shader four.rgen
void main() { for (uint key = 0; key < 4; key++) note(key & 1, shoot(key)); }

#pragma shader sky.rmiss
INCOMING Payload p;
void main() { p.value = stir(p.value, 0x5111u); }

#pragma shader fog.rmiss
INCOMING Payload p;
void main() { p.value = p.value * 3u + 7u; }

#pragma shader which.rchit
INCOMING Payload p;
void main() { p.value = stir(p.value, primitive()); }

#pragma shader face.rchit
INCOMING Payload p;
void main() { p.value = stir(p.value + gl_HitKindEXT, ~primitive()); }

#pragma shader square.rint
void main() { reportIntersectionEXT(square(0.0), 9u); }

#pragma case hit-or-miss one miss=sky hit=which,which
#pragma case empty-scene four scene=empty miss=sky hit=which
#pragma case null-scene four scene=null miss=sky hit=which
#pragma case many-instances four scene=many miss=sky hit=which,face
#pragma case launch-one four size=1,1,1 miss=sky hit=which,face
#pragma case launch-column four size=1,37,1 miss=sky hit=which,face
#pragma case launch-whole-waves four size=16,8,1 miss=sky hit=which,face
#pragma case null-records four miss=- hit=which,-

#pragma shader launch.rgen
void main() {
    note(0, gl_LaunchIDEXT.x | gl_LaunchIDEXT.y << 8 | gl_LaunchIDEXT.z << 16 | 1u << 24);
    note(1, gl_LaunchSizeEXT.x | gl_LaunchSizeEXT.y << 8 | gl_LaunchSizeEXT.z << 16);
}
#pragma case launch-without-rays launch size=9,5,3 recursion=0

#pragma shader mixed.rgen
void main() { for (uint key = 0; key < 3; key++) note(key, shoot(key, 0u, 0xffu, 0u, 0u, pick(key + 9) % 3u)); }
#pragma case mixed-shaders mixed size=13,5,2 scene=mixed miss=sky,fog,- hit=which,face,face+square,square

// Only the low 4 bits of an offset and a stride count, and the low 16 of a miss index.
#pragma shader tables.rgen
void main() {
    for (uint key = 0; key < 4; key++) {
        uint bits = pick(key + 50);
        note(key & 1, shoot(key, 0u, 0xffu, bits & 0xf3u, bits >> 8 & 0xf3u, bits >> 3 & 0x70001u));
    }
    note(2, shoot(7, 0u, 0xffu, 3u, 2u, 1u));
}
#pragma shader tag.rchit
INCOMING Payload p;
layout(shaderRecordEXT) buffer Record { uint tag; };
void main() { p.value = stir(p.value + tag, primitive()); }
#pragma shader tag.rmiss
INCOMING Payload p;
layout(shaderRecordEXT) buffer Record { uint tag; };
void main() { p.value = stir(p.value, tag); }
#pragma case table-offsets-and-strides tables miss=tag.rmiss:1,tag.rmiss:2 hit=tag.rchit:3,tag.rchit:4,which,tag.rchit:5,face,tag.rchit:6,tag.rchit:7,tag.rchit:8

#pragma shader records.rgen
layout(shaderRecordEXT) buffer Record { uint first; uint list[9]; };
void main() {
    note(0, shoot(first) + list[ID % 9u]);
    note(1, call(ID & 1u, shoot(list[8]), 0u) + first);
}
#pragma shader records.rchit
INCOMING Payload p;
layout(shaderRecordEXT) buffer Record { uvec2 pair; uint64_t wide; u8vec4 bytes; u16vec2 shorts; uint list[3]; };
void main() {
    p.value = call(1u, p.value + pair.y, 0u);
    p.value += stir(uint(wide >> 20) + bytes.z + shorts.y, list[gl_PrimitiveID % 3] + pair.x);
}
#pragma shader records.rahit
layout(shaderRecordEXT) buffer Record { uint unwanted; };
void main() { if (gl_PrimitiveID % 3 == unwanted) ignoreIntersectionEXT; }
#pragma shader records.rint
layout(shaderRecordEXT) buffer Record { uint unwanted; uint kind; };
void main() { reportIntersectionEXT(square(0.01 * float(kind)), kind); }
#pragma shader tag.rcall
INCOMING Payload p;
layout(shaderRecordEXT) buffer Record { uint tag; };
void main() { p.value = stir(tag, p.value); }
#pragma case shader-records records.rgen:5:11:12:13:14:15:16:17:18:19 scene=mixed miss=tag.rmiss:77 callable=tag.rcall:21,tag.rcall:22 hit=records.rchit+records.rahit:1:2:0x300000:4:0x50000:0x60000:7:8:9,tag.rchit+records.rahit:2,face+records.rahit+records.rint:0:5,face+records.rint:1:17

#pragma shader varied.rgen
void main() {
    ray = Payload(0u, 0u);
    vec3 range = spread(pick(3));
    uint flags = (ID & 1u) * gl_RayFlagsCullBackFacingTrianglesEXT | gl_RayFlagsNoOpaqueEXT;
    traceRayEXT(scene, flags, pick(4) | 0x133u, 0u, 0u, 0u, origin(0), 1.2 + range.x, direction(0), 6.0 + range.y, 0);
}
#pragma shader built-ins.rchit
#extension GL_EXT_ray_cull_mask : require
hitAttributeEXT vec2 weights;
void main() {
    note(0, primitive() | gl_HitKindEXT << 24);
    note(1, gl_InstanceCustomIndexEXT);
    note(2, gl_IncomingRayFlagsEXT | gl_CullMaskEXT << 16);
    measure(0, vec3(gl_HitTEXT, gl_RayTminEXT, gl_RayTmaxEXT));
    measure(1, vec3(weights, 0.0));
    measure(2, gl_WorldRayOriginEXT + 3.0 * gl_WorldRayDirectionEXT);
    measure(3, gl_ObjectRayOriginEXT + 3.0 * gl_ObjectRayDirectionEXT);
    measure(4, gl_ObjectToWorldEXT);
    measure(5, gl_WorldToObjectEXT);
    measure(6, transpose(gl_ObjectToWorld3x4EXT) - 2.0 * transpose(gl_WorldToObject3x4EXT));
}
#pragma shader built-ins.rmiss
#extension GL_EXT_ray_cull_mask : require
void main() {
    note(2, gl_IncomingRayFlagsEXT | gl_CullMaskEXT << 16);
    measure(0, vec3(0.0, gl_RayTminEXT, gl_RayTmaxEXT));
    measure(2, gl_WorldRayOriginEXT + 3.0 * gl_WorldRayDirectionEXT);
}
#pragma case built-ins-closest-hit varied miss=built-ins.rmiss hit=built-ins.rchit,built-ins.rchit

// Every candidate is ignored, so all are seen, and their sums do not depend on their order.
#pragma shader built-ins.rahit
#extension GL_EXT_ray_cull_mask : require
INCOMING vec4 sums[2];
hitAttributeEXT vec2 weights;
void main() {
    note(0, stir(primitive() | gl_HitKindEXT << 24, gl_InstanceCustomIndexEXT));
    note(1, gl_IncomingRayFlagsEXT | gl_CullMaskEXT << 16);
    sums[0] += vec4(gl_HitTEXT + 0.3 * gl_RayTminEXT, weights, 0.0);
    sums[1].xyz += gl_ObjectToWorldEXT * vec4(gl_ObjectRayOriginEXT + gl_HitTEXT * gl_ObjectRayDirectionEXT, 1.0);
    sums[1].zxy += gl_WorldToObjectEXT * vec4(gl_WorldRayOriginEXT + gl_HitTEXT * gl_WorldRayDirectionEXT, 1.0);
    ignoreIntersectionEXT;
}
#pragma shader built-ins.rint
#extension GL_EXT_ray_cull_mask : require
hitAttributeEXT vec2 weights;
void main() {
    if (square(0.0) < 0.0) return;
    note(2, stir(primitive() + gl_InstanceCustomIndexEXT, gl_IncomingRayFlagsEXT | gl_CullMaskEXT << 16));
    vec3 sum = gl_WorldToObjectEXT * vec4(gl_WorldRayOriginEXT, 0.5) + gl_ObjectToWorldEXT * vec4(gl_WorldRayDirectionEXT, 1.0);
    weights = vec2(sum.x + 2.0 * sum.y - sum.z, gl_RayTminEXT + 0.1 * gl_RayTmaxEXT);
    reportIntersectionEXT(square(0.0), 3u + gl_PrimitiveID);
}
#pragma shader sums.rgen
layout(location = 1) rayPayloadEXT vec4 sums[2];
void main() {
    sums = vec4[](vec4(0.0), vec4(0.0));
    traceRayEXT(scene, gl_RayFlagsNoOpaqueEXT, pick(4) | 0x1f1u, 0u, 0u, 0u, origin(0), 0.5, direction(0), 9.0, 1);
    measure(0, sums[0].xyz);
    measure(1, sums[1].xyz);
}
#pragma case built-ins-any-hit sums miss=- hit=built-ins.rahit,built-ins.rahit
#pragma case built-ins-intersection sums scene=mixed miss=- hit=built-ins.rahit,built-ins.rahit,built-ins.rahit+built-ins.rint,built-ins.rahit+built-ins.rint

// The hit's point is the same in both spaces and from the triangle's vertices.
#pragma shader points.rchit
#extension GL_EXT_ray_tracing_position_fetch : require
hitAttributeEXT vec2 weights;
void main() {
    vec3 corners[3] = gl_HitTriangleVertexPositionsEXT;
    vec3 point = corners[0] * (1.0 - weights.x - weights.y) + corners[1] * weights.x + corners[2] * weights.y;
    note(0, primitive());
    measure(0, point);
    measure(1, gl_ObjectToWorldEXT * vec4(point, 1.0));
    measure(2, gl_HitTriangleVertexPositionsEXT[ID % 3u] + gl_WorldToObjectEXT[ID % 4u]);
}
#pragma case transforms-and-positions one scene=many miss=sky hit=points,points

// The inverse of a direction is infinite along the other two axes.
#pragma shader axes.rgen
void main() {
    for (uint axis = 0; axis < 3; axis++) {
        vec3 from = spread(pick(axis)) + jitter + 0.0003, along = vec3((ID & 1u) == 0u ? 0.0 : -0.0);
        along[axis] = heading(axis);
        from[axis] = -4.0 * heading(axis);
        ray = Payload(axis, 0u);
        traceRayEXT(scene, 0u, 0xffu, 0u, 0u, 0u, from, 0.0, along, uintBitsToFloat(0x7f7fffffu), 0);
        note(axis, ray.value);
    }
}
#pragma case axis-parallel-rays axes scene=many miss=sky hit=which,face

// Each ray starts just past the last hit.
#pragma shader peel.rgen
layout(location = 1) rayPayloadEXT float distance;
void main() {
    float near = 0.0;
    for (uint layers = 0; layers < 9; layers++) {
        distance = -1.0;
        traceRayEXT(scene, 0u, 0xffu, 0u, 0u, 0u, origin(0), near, direction(0), 3.5, 1);
        if (distance < 0.0) break;
        near = distance + 0.001;
    }
    measure(0, near);
}
#pragma shader distance.rchit
INCOMING float distance;
void main() { note(0, stir(primitive(), 1u)); distance = gl_HitTEXT; }
#pragma case ray-intervals peel miss=- hit=distance,distance

#pragma shader constants.rgen
layout(constant_id = 0) const uint RAYS = 1;
void main() { for (uint key = 0; key < RAYS; key++) note(0, shoot(key)); }
#pragma shader constants.rchit
layout(constant_id = 0) const uint SCALE = 1;
const uint PRIMES[16] = uint[](2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53);
INCOMING Payload p;
void main() { p.value = PRIMES[call(0u, p.value + PRIMES[p.value + gl_PrimitiveID & 15u], 0u) & 15u] * SCALE; }
#pragma case constants constants.rgen spec=3 miss=sky hit=constants.rchit,face callable=tag.rcall:4
