// How many Collatz steps lead from i + 1 to 1. Each lane leaves the loop at its own time.
#version 460

layout(local_size_x = 64) in;
layout(constant_id = 0) const uint LIMIT = 1000;
layout(binding = 0) writeonly buffer Steps { uint steps[]; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    uint count = 0;
    for (uint n = i + 1; n != 1 && count < LIMIT; count++) {
        n = n % 2 == 0 ? n / 2 : 3 * n + 1;
    }
    steps[i] = count;
}
