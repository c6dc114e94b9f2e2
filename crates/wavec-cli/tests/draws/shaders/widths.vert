#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_16bit_storage : require
layout(location = 0) out f16vec2 smooth_halves;
layout(location = 1) flat out float16_t flat_half;
layout(location = 2, component = 1) flat out i16vec2 shorts;
layout(location = 3) flat out dvec3 doubles;

void main() {
    vec2 pixel = 16.0 * vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);
    gl_Position = vec4(pixel / 4.0 - 1.0, 0.5, 1.0);
    smooth_halves = f16vec2(pixel);
    flat_half = float16_t(gl_VertexIndex) - 2.5hf;
    shorts = i16vec2(gl_VertexIndex - 300, 7);
    doubles = dvec3(1.0lf, 2.0lf, 1e10lf + 0.25lf) + gl_VertexIndex;
}
