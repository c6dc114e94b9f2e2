//! What the conversions compute. Those to integers saturate, and give zero for NaN.

use super::float::{Float, Round};
use super::kernel::{Kernel, Value, kernel};
use crate::bits::{field, signed_field};
use half::f16;

fn to_float<From: Value + Into<f64>, To: Float + Value>() -> Kernel {
    kernel(|a: From, mode| To::rounded(a.into(), mode))
}

fn to_snorm<F: Float + Value>() -> Kernel {
    kernel(|a: F| ((a.wide() as f32).clamp(-1.0, 1.0) * 32767.0).round_ties_even() as i16)
}

/// The guide does not say how this rounds. Cards pass piglit's test of `packUnorm2x16`, which
/// takes 0.9 to 58982, so the product is rounded to single precision first.
fn to_unorm<F: Float + Value>() -> Kernel {
    kernel(|a: F| (a.wide() as f32 * 65535.0).round_ties_even() as u16)
}

/// The kernel of `v_cvt_{name}`.
pub(super) fn find(name: &str) -> Option<Kernel> {
    let byte = |index: u32| kernel(move |a: u32| field(a, 8 * index, 8) as f32);
    Some(match name {
        "f16_u16" => to_float::<u16, f16>(),
        "f16_i16" => to_float::<i16, f16>(),
        "f16_f32" => to_float::<f32, f16>(),
        "f32_u32" => to_float::<u32, f32>(),
        "f32_i32" => to_float::<i32, f32>(),
        "f32_f16" => kernel(f16::to_f32),
        "f32_f64" => to_float::<f64, f32>(),
        "f64_u32" => to_float::<u32, f64>(),
        "f64_i32" => to_float::<i32, f64>(),
        "f64_f32" => to_float::<f32, f64>(),
        "f32_ubyte0" => byte(0),
        "f32_ubyte1" => byte(1),
        "f32_ubyte2" => byte(2),
        "f32_ubyte3" => byte(3),
        "off_f32_i4" => kernel(|a: u32| signed_field(a, 0, 4) as f32 / 16.0),
        "u16_f16" => kernel(|a: f16| a.to_f32() as u16),
        "i16_f16" => kernel(|a: f16| a.to_f32() as i16),
        "u32_f32" => kernel(|a: f32| a as u32),
        "i32_f32" => kernel(|a: f32| a as i32),
        "u32_f64" => kernel(|a: f64| a as u32),
        "i32_f64" => kernel(|a: f64| a as i32),
        "nearest_i32_f32" => kernel(|a: f32| (a.wide() + 0.5).floor() as i32),
        "floor_i32_f32" => kernel(|a: f32| a.floor() as i32),
        "u32_u16" => kernel(|a: u16| u32::from(a)),
        "i32_i16" => kernel(|a: i16| i32::from(a)),
        "norm_i16_f16" => to_snorm::<f16>(),
        "norm_u16_f16" => to_unorm::<f16>(),
        "pk_u8_f32" => kernel(insert_byte),
        _ => return None,
    })
}

/// For an opcode that converts each of two sources into a half of its result, one such conversion.
pub(super) fn find_half(name: &str) -> Option<Kernel> {
    Some(match name {
        "pack_b32_f16" => kernel(|a: f16| a),
        "cvt_pk_rtz_f16_f32" => kernel(|a: f32| f16::rounded(a.into(), Round::Zero)),
        "cvt_pk_norm_i16_f16" => to_snorm::<f16>(),
        "cvt_pk_norm_u16_f16" => to_unorm::<f16>(),
        "cvt_pk_norm_i16_f32" => to_snorm::<f32>(),
        "cvt_pk_norm_u16_f32" => to_unorm::<f32>(),
        "cvt_pk_i16_f32" => kernel(|a: f32| a as i16),
        "cvt_pk_u16_f32" => kernel(|a: f32| a as u16),
        "cvt_pk_i16_i32" => kernel(|a: i32| a.clamp(i16::MIN.into(), i16::MAX.into()) as i16),
        "cvt_pk_u16_u32" => kernel(|a: u32| a.min(u16::MAX.into()) as u16),
        _ => return None,
    })
}

/// Unlike the guide says, this saturates and follows the rounding mode (Mesa's README-ISA.md).
fn insert_byte(value: f32, index: u32, word: u32, mode: Round) -> u32 {
    let mut bytes = word.to_le_bytes();
    bytes[index as usize % 4] = match mode {
        Round::Nearest => value.round_ties_even(),
        Round::Up => value.ceil(),
        Round::Down | Round::Zero => value,
    } as u8;
    u32::from_le_bytes(bytes)
}
