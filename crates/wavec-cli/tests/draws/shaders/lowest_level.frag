#version 460
#extension GL_ARB_sparse_texture_clamp : require
layout(binding = 0) uniform sampler2D plane;
layout(location = 0) in vec2 pixel;
layout(location = 0) out vec4 color;

void main() {
    float lowest = floor(pixel.x / 2.0);
    vec2 place = pixel / 8.0;
    color = vec4(textureClampARB(plane, place, lowest).x, textureClampARB(plane, place, lowest, 1.0).x,
                 textureOffsetClampARB(plane, place, ivec2(1), lowest, -1.0).x,
                 textureGradClampARB(plane, place, vec2(0.25, 0.0), vec2(0.0, 0.25), lowest).x);
}
