#version 460
layout(constant_id = 0) const bool derives = true;
layout(push_constant) uniform Push { float side; int rounds; };
layout(location = 0) in vec2 pixel;
layout(location = 0) out vec4 color;

void main() {
    vec2 value = pixel;
    for (int i = 0; i < rounds; i++)
        value += derives ? dFdx(value) : value;
    color = value.xyxy;
}
