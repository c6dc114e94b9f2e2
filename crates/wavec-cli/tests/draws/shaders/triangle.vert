#version 460
// A right triangle in the top left corner of an 8x8 target, whose short sides are `side` pixels long.
layout(push_constant) uniform Push { float side; };
layout(location = 0) out vec2 pixel;

void main() {
    pixel = side * vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);
    gl_Position = vec4(pixel / 4.0 - 1.0, 0.5, 1.0);
}
