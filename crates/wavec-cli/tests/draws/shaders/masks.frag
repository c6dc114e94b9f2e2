#version 460
#extension GL_EXT_demote_to_helper_invocation : require
// Lanes leave a nest of loops in every way, and count what they still do.
layout(push_constant) uniform Push { float side; int rounds; };
layout(binding = 0) buffer Log { uint counts[]; };
layout(location = 0) out vec4 color;

void main() {
    ivec2 p = ivec2(gl_FragCoord.xy);
    int id = 8 * p.y + p.x;
    atomicAdd(counts[id], 1000);
    for (int i = 0; i < rounds; i++) {
        for (int j = 0; j < rounds; j++) {
            if (j == id % 4)
                continue;
            if (i == 1 && j == 1 && id % 5 == 0)
                demote;
            if (i == 2 && p.x / 2 == 1 && p.y / 2 == 1)
                discard;
            atomicAdd(counts[id], 1);
            if (j == id % 3)
                break;
        }
    }
    atomicAdd(counts[id], 100);
    color = vec4(dFdxFine(float(id)), dFdyFine(float(id)), dFdxFine(float(helperInvocationEXT())), 0.0);
}
