#version 460
layout(binding = 0) uniform sampler2D plane;
layout(location = 0) in vec2 pixel;
layout(location = 0) out vec4 color;

void main() {
    color = vec4(textureQueryLod(plane, 4.0 * pixel), texture(plane, pixel / 8.0, 2.0).x,
                 textureQueryLod(plane, vec2(0.5)).y < -22.0);
}
