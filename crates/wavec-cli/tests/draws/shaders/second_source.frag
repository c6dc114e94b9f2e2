#version 460
layout(location = 0, index = 1) out vec4 factor;

void main() {
    factor = vec4(3.0, 4.0, gl_FragCoord.xy);
}
