#version 460
// Samples where most of a quad is inactive. Each level of the images holds its number.
layout(constant_id = 0) const bool discards = false;
layout(push_constant) uniform Push { float side; int rounds; };
layout(binding = 0) uniform sampler2D plane;
layout(binding = 1) uniform samplerCube cube;
layout(location = 0) in vec2 pixel;
layout(location = 0) out vec4 color;

void main() {
    ivec2 p = ivec2(gl_FragCoord.xy);
    // Four texels for each pixel, with a loop that keeps it from being computed again later.
    vec2 computed = pixel / 4.0;
    for (int i = 0; i < rounds; i++)
        computed += 1.0;
    vec3 direction = vec3(computed - float(rounds) - 1.0, 1.0);
    color = vec4(-1.0);
    bool samples = p.x % 2 == 1 && p.y % 2 == 1;
    if (discards && !samples)
        discard;
    if (samples)
        color = vec4(texture(plane, computed).x, texture(plane, pixel / 2.0).x,
                     textureProj(plane, vec3(computed, 2.0)).x, texture(cube, direction).x);
}
