//! What the comparisons compute.

use super::float::Float;
use super::kernel::{Kernel, Value, kernel};
use crate::condition::Condition;
use half::f16;

/// The kernel of `v_cmp_{test}_{suffix}`.
pub(super) fn find(test: &str, suffix: &str) -> Option<Kernel> {
    fn ordered<V: Value + PartialOrd>(condition: Condition) -> Kernel {
        kernel(move |a: V, b: V| condition.holds(a, b))
    }
    if test == "class" {
        return match suffix {
            "f16" => Some(kernel(|a: f16, classes: u16| in_class(a, classes.into())).keeping_denormals()),
            "f32" => Some(kernel(in_class::<f32>).keeping_denormals()),
            "f64" => Some(kernel(in_class::<f64>).keeping_denormals()),
            _ => None,
        };
    }
    let condition = Condition::named(test)?;
    Some(match suffix {
        "f16" => ordered::<f16>(condition),
        "f32" => ordered::<f32>(condition),
        "f64" => ordered::<f64>(condition),
        "i16" => ordered::<i16>(condition),
        "i32" => ordered::<i32>(condition),
        "i64" => ordered::<i64>(condition),
        "u16" => ordered::<u16>(condition),
        "u32" => ordered::<u32>(condition),
        "u64" => ordered::<u64>(condition),
        _ => return None,
    })
}

/// `classes` has a bit for signalling and for quiet NaNs, then eight from -infinity to +infinity.
fn in_class<F: Float>(a: F, classes: u32) -> bool {
    let size = match a.exponent() {
        0 => u32::from(a.is_denormal()),
        exponent => 2 + u32::from(exponent == F::TOP_EXPONENT),
    };
    let class = match (a.wide().is_nan(), a.is_negative()) {
        (true, _) => u32::from(!a.is_signalling()),
        (false, true) => 5 - size,
        (false, false) => 6 + size,
    };
    classes >> class & 1 != 0
}
