#version 460
#extension GL_KHR_shader_subgroup_clustered : require
// The test turns this mode into `MaximallyReconvergesKHR`, which older versions of glslang lack.
layout(early_fragment_tests) in;
layout(location = 0) in vec2 pixel;
layout(location = 0) out vec4 color;

void main() {
    color = vec4(dFdx(pixel.x), subgroupClusteredAdd(1.0, 4), 0.0, 0.0);
}
