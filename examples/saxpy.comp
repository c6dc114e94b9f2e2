// y = a * x + y, for the first `count` elements.
#version 460

layout(local_size_x = 64, local_size_x_id = 0) in;
layout(push_constant) uniform Arguments { float a; uint count; };
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) buffer Y { float y[]; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i < count) {
        y[i] = a * x[i] + y[i];
    }
}
