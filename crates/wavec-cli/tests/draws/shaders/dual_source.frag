#version 460
layout(location = 0, index = 0) out vec4 color;
layout(location = 0, index = 1) out vec4 factor;

void main() {
    ivec2 p = ivec2(gl_FragCoord.xy);
    if ((p.x + p.y) % 3 == 0)
        discard;
    color = vec4(p, 1.0, 2.0);
    factor = vec4(3.0, 4.0, p);
}
