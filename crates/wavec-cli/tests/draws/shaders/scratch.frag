#version 460
// Reads a table in scratch memory at the pixel's number.
layout(push_constant) uniform Push { float side; uint rounds; };
layout(location = 0) in vec3 passed;
layout(location = 0) out vec4 color;

void main() {
    float table[400];
    for (uint index = 0; index < 100 * rounds; index++)
        table[index] = float(2 * index);
    color = vec4(passed, table[8 * uint(passed.y) + uint(passed.x)]);
}
