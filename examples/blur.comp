// A horizontal Gaussian blur: a sampler, a storage image and a table of constants.
#version 460

layout(local_size_x = 8, local_size_y = 8) in;
layout(push_constant) uniform Arguments { int radius; };
layout(binding = 0) uniform sampler2D source;
layout(binding = 1, rgba8) writeonly uniform image2D target;

const float WEIGHTS[8] = float[](0.1995, 0.1760, 0.1210, 0.0648, 0.0270, 0.0088, 0.0022, 0.0004);

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    vec2 size = vec2(textureSize(source, 0));
    vec4 sum = vec4(0);
    float total = 0;
    for (int x = -radius; x <= radius; x++) {
        float weight = WEIGHTS[min(abs(x), 7)];
        sum += weight * textureLod(source, (vec2(pixel) + vec2(x, 0) + 0.5) / size, 0);
        total += weight;
    }
    imageStore(target, pixel, sum / total);
}
