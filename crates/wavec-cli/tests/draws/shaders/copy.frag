#version 460
// Exports the bits of a buffer.
layout(binding = 0) readonly buffer Values { vec4 values[]; };
layout(location = 1) out vec4 color;

void main() {
    color = values[8 * int(gl_FragCoord.y) + int(gl_FragCoord.x)];
}
