#version 460
// Logs the words of two locations, whatever their format.
layout(binding = 0) buffer Log { uvec4 words[]; };
layout(location = 3) in uvec4 first;
layout(location = 4) in uvec4 second;

void main() {
    int slot = 8 * gl_InstanceIndex + gl_VertexIndex;
    words[2 * slot] = first;
    words[2 * slot + 1] = second;
    gl_PointSize = 1.0;
    gl_Position = vec4(-0.875, -0.875, 0.5, 1.0);
}
