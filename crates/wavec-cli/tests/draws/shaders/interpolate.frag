#version 460
layout(location = 0) in vec2 pixel;
layout(location = 0) out vec4 color;

void main() {
    color = vec4(0.0);
    if (int(gl_FragCoord.x) % 2 == 1)
        color = vec4(interpolateAtOffset(pixel, vec2(0.25, -0.375)), interpolateAtSample(pixel, 2).x,
                     interpolateAtCentroid(pixel).y);
}
