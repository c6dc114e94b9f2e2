#version 460
// One uniform vector goes to VGPRs under three different exec masks.
layout(push_constant) uniform Push { float side; int rounds; vec2 given; };
layout(binding = 0) buffer Log { vec2 pairs[]; };
layout(location = 0) out vec4 color;

void main() {
    ivec2 p = ivec2(gl_FragCoord.xy);
    if (p.x % 2 == 1)
        pairs[8 * p.y + p.x] = given;
    pairs[64 + 8 * p.y + p.x] = given;
    color = vec4(dFdxFine(given), dFdyFine(given * gl_FragCoord.y));
}
