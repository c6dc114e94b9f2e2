#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_16bit_storage : require
layout(location = 0) in f16vec2 smooth_halves;
layout(location = 1) flat in float16_t flat_half;
layout(location = 2, component = 1) flat in i16vec2 shorts;
layout(location = 3) flat in dvec3 doubles;
layout(location = 0) out f16vec4 halves;
layout(location = 1) out i16vec4 integers;

void main() {
    halves = f16vec4(smooth_halves, flat_half, doubles.z - 1e10lf);
    integers = i16vec4(shorts, doubles.xy);
}
