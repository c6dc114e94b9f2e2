#version 460
#extension GL_EXT_multiview : require
layout(input_attachment_index = 0, binding = 0) uniform subpassInput earlier;
layout(location = 0) out vec4 color;

void main() {
    color = vec4(subpassLoad(earlier).x, gl_ViewIndex, gl_Layer, gl_HelperInvocation);
}
