//! The values of inline constants and literals at each width.

use half::f16;
use wavec_isa::Operand;

const FIRST_FLOAT: u16 = 240;
/// The last is 1/(2 pi) as hardware has it, one step below the nearest double.
const FLOATS: [f64; 9] = [0.5, -0.5, 1.0, -1.0, 2.0, -2.0, 4.0, -4.0, f64::from_bits(0x3fc4_5f30_6dc9_c882)];

/// How a 32-bit literal becomes a 64-bit operand.
#[derive(Clone, Copy)]
pub(crate) enum Wide {
    Unsigned,
    Signed,
    Float,
}

fn integer(operand: Operand) -> Option<i64> {
    match i64::from(operand.code()) {
        code @ 128..=192 => Some(code - 128),
        code @ 193..=208 => Some(192 - code),
        _ => None,
    }
}

fn float(operand: Operand) -> Option<f64> {
    FLOATS.get(usize::from(operand.code().checked_sub(FIRST_FLOAT)?)).copied()
}

pub(crate) fn is_inline(operand: Operand) -> bool {
    integer(operand).is_some() || is_inline_float(operand)
}

pub(crate) fn is_inline_float(operand: Operand) -> bool {
    float(operand).is_some()
}

pub(crate) fn is_literal(operand: Operand) -> bool {
    operand.code() == Operand::LITERAL.code()
}

/// An inline float as 16-bit float instructions see it: in the low half, below zeros.
pub(crate) fn half(operand: Operand) -> Option<u32> {
    float(operand).map(|value| f16::from_f64(value).to_bits().into())
}

/// A constant as all other instructions of up to 32 bits see it.
pub(crate) fn word(operand: Operand, literal: u32) -> u32 {
    let inline = integer(operand).map(|value| value as u32);
    inline.or_else(|| float(operand).map(|value| (value as f32).to_bits())).unwrap_or(literal)
}

pub(crate) fn pair(operand: Operand, literal: u32, wide: Wide) -> u64 {
    let inline = integer(operand).map(i64::cast_unsigned).or_else(|| float(operand).map(f64::to_bits));
    inline.unwrap_or(match wide {
        Wide::Unsigned => literal.into(),
        Wide::Signed => literal as i32 as u64,
        Wide::Float => u64::from(literal) << 32,
    })
}
