#version 460
#extension GL_ARB_sparse_texture_clamp : require
// An address of six words, whose last two share a field, where most of a quad is inactive.
layout(push_constant) uniform Push { float side; int rounds; };
layout(binding = 0) uniform sampler3D volume;
layout(location = 0) in vec2 pixel;
layout(location = 0) out vec4 color;

void main() {
    ivec2 p = ivec2(gl_FragCoord.xy);
    color = vec4(-1.0);
    if (p.x % 2 == 1 && p.y % 2 == 1)
        color = textureOffsetClampARB(volume, vec3(0.0, 0.0, pixel.x / 4.0), ivec3(1), 1.0, 1.0).xxxx;
}
