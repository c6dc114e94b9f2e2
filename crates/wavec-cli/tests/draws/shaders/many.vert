#version 460
// Every location, but only the last ones of them are live.
layout(binding = 0) buffer Log { uvec4 words[]; };
layout(location = 0) in uvec4 all_of_them[32];

void main() {
    words[gl_VertexIndex] = all_of_them[31] + all_of_them[30];
    gl_PointSize = 1.0;
    gl_Position = vec4(-0.875, -0.875, 0.5, 1.0);
}
