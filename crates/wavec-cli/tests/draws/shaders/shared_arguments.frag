#version 460
// A constant and an input are read for derivatives at top level, before a branch has them kept.
layout(binding = 0) uniform sampler2D plane;
layout(location = 0) in vec2 pixel;
layout(location = 0) out vec4 color;

void main() {
    color = vec4(texture(plane, vec2(0.5, pixel.y / 4.0)).x, dFdx(gl_FragCoord.x), -1.0, -1.0);
    if (int(pixel.x) % 2 == 1)
        color.zw = vec2(texture(plane, vec2(0.5, pixel.x / 2.0)).x, dFdxFine(gl_FragCoord.x));
}
