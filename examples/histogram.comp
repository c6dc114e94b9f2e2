// Counts words by their last decimal digit, and adds them up: workgroup memory, barriers, atomics and a subgroup sum.
#version 460
#extension GL_KHR_shader_subgroup_arithmetic : require

layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer Words { uint words[]; };
layout(binding = 1) buffer Totals { uint counts[10]; uint sum; };

shared uint local_counts[10];

void main() {
    uint lane = gl_LocalInvocationIndex;
    if (lane < 10) {
        local_counts[lane] = 0;
    }
    barrier();
    uint word = words[gl_GlobalInvocationID.x];
    atomicAdd(local_counts[word % 10], 1);
    uint subgroup_sum = subgroupAdd(word);
    if (subgroupElect()) {
        atomicAdd(sum, subgroup_sum);
    }
    barrier();
    if (lane < 10) {
        atomicAdd(counts[lane], local_counts[lane]);
    }
}
