#version 460
#extension GL_EXT_demote_to_helper_invocation : require
// An atomic gives a helper nothing, so a demoted lane would never leave the second loop.
layout(push_constant) uniform Push { float side; int rounds; };
layout(binding = 0) buffer Log { uint counts[]; };

void main() {
    ivec2 p = ivec2(gl_FragCoord.xy);
    for (int i = 0; i < rounds; i++)
        if (p.x == i)
            demote;
    while (atomicAdd(counts[8 * p.y + p.x], 1) != 4) {}
}
