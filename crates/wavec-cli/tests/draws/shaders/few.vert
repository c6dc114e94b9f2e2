#version 460
layout(location = 0) in vec4 all_of_them[32];

void main() {
    gl_Position = all_of_them[0];
}
