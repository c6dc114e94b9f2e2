#version 460
// The triangle of `triangle.vert`, with a value that has been through scratch memory.
layout(push_constant) uniform Push { float side; uint rounds; };
layout(location = 0) out vec3 passed;

void main() {
    float table[400];
    for (uint index = 0; index < 100 * rounds; index++)
        table[index] = float(index + gl_VertexIndex);
    vec2 pixel = side * vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);
    passed = vec3(pixel, table[250 - gl_VertexIndex]);
    gl_Position = vec4(pixel / 4.0 - 1.0, 0.5, 1.0);
}
