// Ray flags, instance flags and cull masks. The scene `mixed` has instances with every flag.

// It refuses some candidates, so a result shows which were opaque.
#pragma shader sieve.rahit
void main() { if (stir(primitive(), ID) % 3u != 0u) ignoreIntersectionEXT; }

#pragma shader flags-constant.rgen
void main() {
    note(0, shoot(0, gl_RayFlagsOpaqueEXT) + 3u * shoot(0, gl_RayFlagsNoOpaqueEXT));
    note(1, shoot(0, gl_RayFlagsCullOpaqueEXT) + 3u * shoot(0, gl_RayFlagsCullNoOpaqueEXT));
    note(2, shoot(0, gl_RayFlagsCullBackFacingTrianglesEXT) + 3u * shoot(0, gl_RayFlagsCullFrontFacingTrianglesEXT));
    note(3, shoot(0, gl_RayFlagsSkipTrianglesEXT) + 3u * shoot(0, gl_RayFlagsSkipAABBEXT));
    note(4, shoot(0, gl_RayFlagsSkipClosestHitShaderEXT) + 3u * shoot(0, gl_RayFlagsNoneEXT));
}
#pragma case flags-constant flags-constant scene=mixed miss=sky hit=face+sieve,which+sieve,face+sieve+square,which+sieve+square

// Every valid combination, but for ending at the first hit.
#pragma shader flags-divergent.rgen
const uint OPACITY[5] = uint[](0, 1, 2, 64, 128), CULLING[7] = uint[](0, 16, 32, 256, 512, 528, 544);
void main() {
    for (uint key = 0; key < 6; key++) {
        uint bits = pick(key + 20);
        note(key % 3u, shoot(key, OPACITY[bits % 5u] | CULLING[bits / 5u % 7u] | (bits >> 29 == 0u ? 8u : 0u)));
    }
}
#pragma case flags-divergent flags-divergent scene=mixed miss=sky hit=face+sieve,which+sieve,face+sieve+square,which+sieve+square

#pragma shader each-instance.rgen
void main() {
    for (uint bit = 0; bit < 8; bit++)
        for (uint cull = 0; cull < 3; cull++) note(bit / 2u, shoot(bit, cull << 4, 1u << bit, 0u, 0u, 0u) * (cull + 1u));
}
#pragma case instance-flags each-instance scene=mixed miss=sky hit=face+sieve,face+sieve,face+sieve+square,face+sieve+square

// Only the low 8 bits of a mask count.
#pragma shader masks.rgen
void main() {
    note(0, shoot(0, 0u, 0u, 0u, 0u, 0u) + shoot(1, 0u, 0xff00u, 0u, 0u, 0u));
    note(1, shoot(2, 0u, 0x81u, 0u, 0u, 0u));
    note(2, shoot(3, 0u, pick(8), 0u, 0u, 0u));
}
#pragma case cull-masks masks miss=sky hit=which,face

// Which hit comes first is open, so these show only that there was one.
#pragma shader shadow.rgen
void main() {
    note(0, shoot(0, gl_RayFlagsTerminateOnFirstHitEXT | gl_RayFlagsSkipClosestHitShaderEXT | gl_RayFlagsOpaqueEXT));
    note(1, shoot(1, gl_RayFlagsTerminateOnFirstHitEXT | gl_RayFlagsNoOpaqueEXT));
}
#pragma shader count.rchit
INCOMING Payload p;
void main() { p.value += 1000u; }
#pragma shader count.rahit
INCOMING Payload p;
void main() {
    if ((primitive() & 1u) == 0u) ignoreIntersectionEXT;
    p.value += 10u;
}
#pragma case flags-first-hit shadow scene=mixed miss=sky hit=count.rchit+count.rahit,count.rchit+count.rahit,count.rchit+count.rahit+square,count.rchit+count.rahit+square
