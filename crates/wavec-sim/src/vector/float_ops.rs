//! What the floating-point opcodes compute.

use super::float::{Float, Round, narrow_fma, scale};
use super::kernel::{Ieee, Inexact, Kernel, Value, kernel};
use half::f16;
use std::f64::consts::TAU;

/// The kernel of `v_{stem}_{suffix}`.
pub(super) fn find(stem: &str, suffix: &str) -> Option<Kernel> {
    match (stem, suffix) {
        ("ldexp", "f16") => Some(kernel(|a: f16, power: i16, mode| ldexp(a, power.into(), mode))),
        ("ldexp", "f32") => Some(kernel(ldexp::<f32>)),
        ("ldexp", "f64") => Some(kernel(ldexp::<f64>)),
        ("frexp_exp_i16", "f16") => Some(kernel(|a: f16| frexp(a).1 as i16)),
        (_, "f16") => any_width::<f16>(stem),
        (_, "f32") => single_only(stem).or_else(|| any_width::<f32>(stem)),
        (_, "f64") => any_width::<f64>(stem),
        _ => None,
    }
}

/// Whether `v_{stem}_f*` runs on the transcendental unit.
pub(super) fn is_transcendental(stem: &str) -> bool {
    transcendental(stem).is_some()
}

/// The kernel of `v_{name}` if that is a sine or a cosine, on a chip that takes angles past 256 turns for zero.
pub(super) fn narrow_sine(name: &str) -> Option<Kernel> {
    fn reach(turns: f64) -> f64 {
        if turns.is_finite() && turns.abs() > 256.0 { 0.0 } else { turns }
    }
    let (stem, suffix) = name.split_once('_')?;
    let function: fn(f64) -> f64 = match stem {
        "sin" => |turns| sine_of_turns(reach(turns)),
        "cos" => |turns| sine_of_turns(reach(turns) % 1.0 + 0.25),
        _ => return None,
    };
    Some(if suffix == "f16" { approximation::<f16>(function) } else { approximation::<f32>(function) })
}

fn approximation<F: Float + Value>(function: fn(f64) -> f64) -> Kernel {
    // In single precision the unit has no denormals, whatever the mode.
    let flush = |value: F| if F::BITS == 32 { value.flushed() } else { value };
    kernel(move |a: F, Inexact(seed)| {
        flush(approximate(function(flush(a).wide()), seed.map(|seed| seed.rotate_left(32) ^ a.bits())))
    })
}

/// The product is rounded and flushed before the addition.
pub(super) fn unfused<F: Float>(a: F, b: F, c: F, mode: Round) -> F {
    a.times(b, mode).flushed().plus(c, mode)
}

fn any_width<F: Float + Value>(stem: &str) -> Option<Kernel> {
    if let Some(function) = transcendental(stem) {
        return Some(approximation::<F>(function));
    }
    let exact = |function: fn(f64) -> f64| kernel(move |a: F| F::nearest(function(a.wide())));
    Some(match stem {
        "add" => kernel(F::plus),
        "sub" => kernel(|a: F, b: F, mode| a.plus(b.negated(), mode)),
        "subrev" => kernel(|a: F, b: F, mode| b.plus(a.negated(), mode)),
        "mul" => kernel(F::times),
        "fma" | "fmac" | "fmaak" | "fmamk" => kernel(F::fused),
        "mad" | "mac" | "madak" | "madmk" => kernel(unfused::<F>),
        "minimum" => kernel(minimum::<F>),
        "maximum" => kernel(maximum::<F>),
        "minimum3" => kernel(|a: F, b: F, c: F| minimum(minimum(a, b), c)),
        "maximum3" => kernel(|a: F, b: F, c: F| maximum(maximum(a, b), c)),
        "minimummaximum" => kernel(|a: F, b: F, c: F| maximum(minimum(a, b), c)),
        "maximumminimum" => kernel(|a: F, b: F, c: F| minimum(maximum(a, b), c)),
        "min" => kernel(|a: F, b: F, Ieee(ieee)| min(a, b, ieee)),
        "max" => kernel(|a: F, b: F, Ieee(ieee)| max(a, b, ieee)),
        "min3" => kernel(|a: F, b: F, c: F, Ieee(ieee)| min(min(a, b, ieee), c, ieee)),
        "max3" => kernel(|a: F, b: F, c: F, Ieee(ieee)| max(max(a, b, ieee), c, ieee)),
        "minmax" => kernel(|a: F, b: F, c: F, Ieee(ieee)| max(min(a, b, ieee), c, ieee)),
        "maxmin" => kernel(|a: F, b: F, c: F, Ieee(ieee)| min(max(a, b, ieee), c, ieee)),
        "med3" => kernel(median::<F>),
        "trunc" => exact(f64::trunc),
        "ceil" => exact(f64::ceil),
        "floor" => exact(f64::floor),
        "rndne" => exact(f64::round_ties_even),
        "fract" => kernel(fract::<F>),
        "frexp_mant" => kernel(|a: F| frexp(a).0),
        "frexp_exp_i32" => kernel(|a: F| frexp(a).1),
        "div_scale" => kernel(div_scale::<F>).keeping_denormals(),
        "div_fmas" => kernel(div_fmas::<F>).keeping_denormals(),
        "div_fixup" => kernel(div_fixup::<F>),
        _ => return None,
    })
}

fn single_only(stem: &str) -> Option<Kernel> {
    let cube = |index: usize| kernel(move |x: f32, y: f32, z: f32| cube_face([x, y, z])[index]);
    Some(match stem {
        "mul_dx9_zero" => kernel(|a: f32, b: f32, mode| if a == 0.0 || b == 0.0 { 0.0 } else { a.times(b, mode) }),
        "fma_dx9_zero" | "fmac_dx9_zero" => {
            kernel(|a: f32, b: f32, c: f32, mode| if a == 0.0 || b == 0.0 { c } else { a.fused(b, c, mode) })
        }
        "mad_legacy" | "mac_legacy" => {
            kernel(|a: f32, b: f32, c: f32, mode| if a == 0.0 || b == 0.0 { c } else { unfused(a, b, c, mode) })
        }
        "min_legacy" => kernel(|a: f32, b: f32| if a < b { a } else { b }),
        "max_legacy" => kernel(|a: f32, b: f32| if a > b { a } else { b }),
        "cubeid" => cube(0),
        "cubesc" => cube(1),
        "cubetc" => cube(2),
        "cubema" => cube(3),
        _ => return None,
    })
}

fn transcendental(stem: &str) -> Option<fn(f64) -> f64> {
    Some(match stem {
        "rcp" | "rcp_iflag" => f64::recip,
        "rsq" => |a| a.sqrt().recip(),
        "sqrt" => f64::sqrt,
        "exp" => libm::exp2,
        "log" => libm::log2,
        "sin" => sine_of_turns,
        "cos" => |turns| sine_of_turns(turns % 1.0 + 0.25),
        _ => return None,
    })
}

/// Rounds `exact` as badly as the guide allows, in the direction that `seed` picks: by up to 0.51 units in the last
/// place of a half, 1 of a single and 2^29 of a double.
///
/// A result that a single holds exactly stays exact, as in all the guide's examples.
fn approximate<F: Float>(exact: f64, seed: Option<u64>) -> F {
    let nearest = F::nearest(exact);
    let is_inexact = nearest.wide().is_finite() && f64::from(exact as f32) != exact;
    let Some(seed) = seed.filter(|_| is_inexact) else { return nearest };
    let beyond_rounding = match F::BITS {
        16 => 0.01,
        32 => 0.499,
        _ => f64::from((1 << 29) - 1),
    };
    let unit = (libm::ilogb(exact)).max(1 - F::BIAS) - F::FRACTION as i32;
    let error = scale(beyond_rounding, unit);
    F::nearest(if fastrand::Rng::with_seed(seed).bool() { exact + error } else { exact - error })
}

/// Reduces the angle exactly, so that whole and half turns give zero.
fn sine_of_turns(turns: f64) -> f64 {
    if turns == 0.0 {
        return turns;
    }
    let centred = turns - turns.round();
    let folded = if centred.abs() > 0.25 { 0.5f64.copysign(centred) - centred } else { centred };
    libm::sin(folded * TAU)
}

/// In IEEE mode a signalling NaN comes out quiet instead of losing to the other operand.
fn signalled<F: Float>(a: F, b: F, ieee: bool) -> Option<F> {
    [a, b].into_iter().find(|value| ieee && value.is_signalling()).map(|nan| F::with_bits(nan.bits() | F::QUIET))
}

fn min<F: Float>(a: F, b: F, ieee: bool) -> F {
    signalled(a, b, ieee).unwrap_or(a.smaller(b))
}

fn max<F: Float>(a: F, b: F, ieee: bool) -> F {
    signalled(a, b, ieee).unwrap_or(a.larger(b))
}

/// Any NaN wins, and comes out quiet.
fn minimum<F: Float>(a: F, b: F) -> F {
    let nan = [a, b].into_iter().find(|value| value.wide().is_nan());
    nan.map_or(a.smaller(b), |nan| F::with_bits(nan.bits() | F::QUIET))
}

fn maximum<F: Float>(a: F, b: F) -> F {
    minimum(a.negated(), b.negated()).negated()
}

fn median<F: Float>(a: F, b: F, c: F, Ieee(ieee): Ieee) -> F {
    if [a, b, c].iter().any(|value| value.wide().is_nan()) {
        return min(min(a, b, ieee), c, ieee);
    }
    a.smaller(b).larger(a.larger(b).smaller(c))
}

/// The result stays below one, even for a tiny negative operand.
fn fract<F: Float>(a: F, mode: Round) -> F {
    let fraction = a.plus(F::nearest(-a.wide().floor()), mode);
    if fraction.wide() == 1.0 { fraction.neighbour(-1.0) } else { fraction }
}

fn frexp<F: Float>(a: F) -> (F, i32) {
    if !a.wide().is_finite() {
        return (a, 0);
    }
    let (fraction, power) = libm::frexp(a.wide());
    (F::nearest(fraction), power)
}

fn ldexp<F: Float>(a: F, power: i32, mode: Round) -> F {
    let power = power.clamp(-4 * F::BIAS, 4 * F::BIAS);
    let nearest = F::nearest(scale(a.wide(), power));
    nearest.directed(a.wide() - scale(nearest.wide(), -power), mode)
}

/// The face that a direction points at, the two coordinates on it, and twice the major axis.
pub(crate) fn cube_face([x, y, z]: [f32; 3]) -> [f32; 4] {
    if z.abs() >= x.abs() && z.abs() >= y.abs() {
        if z < 0.0 { [5.0, -x, -y, 2.0 * z] } else { [4.0, x, -y, 2.0 * z] }
    } else if y.abs() >= x.abs() {
        if y < 0.0 { [3.0, x, -z, 2.0 * y] } else { [2.0, x, z, 2.0 * y] }
    } else if x < 0.0 {
        [1.0, z, -y, 2.0 * x]
    } else {
        [0.0, -z, -y, 2.0 * x]
    }
}

/// The power of two by which a division's operands are moved away from the ends of the range.
fn division_shift<F: Float>() -> i32 {
    2 * F::BITS as i32
}

/// Scales `value`, which is one of the other two. The flag says that only one of them is scaled,
/// so that `v_div_fmas` must scale the quotient back.
fn div_scale<F: Float>(value: F, denominator: F, numerator: F) -> (F, bool) {
    let (n, d, shift) = (numerator.wide(), denominator.wide(), division_shift::<F>());
    if n == 0.0 || d == 0.0 {
        return (F::nearest(f64::NAN), false);
    }
    let tiny_reciprocal = F::nearest(d.recip()).is_denormal();
    let tiny_quotient = F::nearest(n / d).is_denormal();
    let (of_denominator, of_numerator) = if numerator.exponent() - denominator.exponent() >= (F::BIAS + 1) * 3 / 4 {
        (shift, 0)
    } else if denominator.is_denormal() {
        (shift, shift)
    } else if tiny_reciprocal {
        (-shift, if tiny_quotient { 0 } else { -shift })
    } else if tiny_quotient {
        (0, shift)
    } else if numerator.exponent() <= F::FRACTION as i32 {
        (shift, shift)
    } else {
        (0, 0)
    };
    let power = if value.wide() == d { of_denominator } else { of_numerator };
    (F::nearest(scale(value.wide(), power)), of_denominator != of_numerator)
}

/// The guide gives one fixed factor, which cannot undo both directions of `v_div_scale`; the size
/// of the quotient in `c` tells which it was.
fn div_fmas<F: Float>(a: F, b: F, c: F, scaled: bool, mode: Round) -> F {
    let shift = if c.exponent() > F::BIAS { division_shift::<F>() } else { -division_shift::<F>() };
    match (scaled, F::BITS) {
        (false, _) => a.fused(b, c, mode),
        (true, 64) => ldexp(a.fused(b, c, mode), shift, mode),
        (true, _) => F::rounded(scale(narrow_fma(a.wide(), b.wide(), c.wide(), mode), shift), mode),
    }
}

fn div_fixup<F: Float>(quotient: F, denominator: F, numerator: F) -> F {
    let (n, d) = (numerator.wide(), denominator.wide());
    let exact = F::nearest(n / d);
    let special = !exact.wide().is_finite() || exact.wide() == 0.0;
    if special { exact } else { F::with_bits(quotient.bits() & !F::SIGN | exact.bits() & F::SIGN) }
}
