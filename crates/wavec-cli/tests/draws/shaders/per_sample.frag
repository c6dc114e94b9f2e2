#version 460
layout(location = 0) sample in float value;
layout(location = 0) out vec4 color;

void main() {
    color = vec4(value, gl_SamplePosition.x, gl_SampleID, gl_SampleMaskIn[0]);
}
