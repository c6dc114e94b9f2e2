#version 460
layout(binding = 0) buffer Log { uint counts[]; };

void main() {
    atomicAdd(counts[gl_VertexIndex], 1);
    gl_PointSize = 1.0;
    gl_Position = vec4(-0.875, -0.875, 0.5, 1.0);
}
