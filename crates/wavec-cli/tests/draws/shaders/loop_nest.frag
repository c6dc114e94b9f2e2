#version 460
// Only helper lanes enter the inner loop, and only the outer one has a derivative.
layout(push_constant) uniform Push { float side; int rounds; };
layout(location = 0) out vec4 color;

void main() {
    ivec2 p = ivec2(gl_FragCoord.xy);
    int steps = 50 * max(p.x + p.y - 6, 0);
    bool stops = p.x < 4;
    float value = gl_FragCoord.x, sum = 0.0;
    for (int i = 0; i < rounds; i++) {
        for (int j = 0; j < steps; j++)
            value += 1.0;
        sum += dFdxFine(value);
        if (stops)
            break;
    }
    color = vec4(sum);
}
