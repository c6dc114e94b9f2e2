//! What the integer and bit opcodes compute.

use super::kernel::{Clamp, Kernel, Lane, Value, kernel};
use crate::bits::{field, leading_sign_bits, signed_field};

/// An integer of up to 32 bits, whose arithmetic is done in 64.
trait Int: Value + Ord + Into<i64> {
    /// Wraps or saturates.
    fn fit(value: i64, clamp: Clamp) -> Self;
}

macro_rules! int {
    ($($type:ty),*) => {$(
        impl Int for $type {
            fn fit(value: i64, Clamp(clamp): Clamp) -> Self {
                (if clamp { value.clamp(Self::MIN.into(), Self::MAX.into()) } else { value }) as Self
            }
        }
    )*};
}

int!(u16, i16, u32, i32);

/// The kernel of `v_{stem}_{suffix}`.
pub(super) fn find(stem: &str, suffix: &str) -> Option<Kernel> {
    match suffix {
        "u16" => any_width::<u16>(stem),
        "i16" => any_width::<i16>(stem),
        "u32" => any_width::<u32>(stem).or_else(|| with_carry(stem)),
        "i32" => any_width::<i32>(stem),
        _ => None,
    }
    .or_else(|| arithmetic(stem, suffix))
    .or_else(|| bitwise(stem, suffix))
}

fn any_width<I: Int>(stem: &str) -> Option<Kernel> {
    Some(match stem {
        "add" | "add_nc" => kernel(|a: I, b: I, clamp| I::fit(a.into() + b.into(), clamp)),
        "sub" | "sub_nc" => kernel(|a: I, b: I, clamp| I::fit(a.into() - b.into(), clamp)),
        "subrev" | "subrev_nc" => kernel(|a: I, b: I, clamp| I::fit(b.into() - a.into(), clamp)),
        "mad" => kernel(|a: I, b: I, c: I, clamp| I::fit(a.into() * b.into() + c.into(), clamp)),
        "min" => kernel(|a: I, b: I| a.min(b)),
        "max" => kernel(|a: I, b: I| a.max(b)),
        "min3" => kernel(|a: I, b: I, c: I| a.min(b).min(c)),
        "max3" => kernel(|a: I, b: I, c: I| a.max(b).max(c)),
        "minmax" => kernel(|a: I, b: I, c: I| a.min(b).max(c)),
        "maxmin" => kernel(|a: I, b: I, c: I| a.max(b).min(c)),
        "med3" => kernel(|a: I, b: I, c: I| c.clamp(a.min(b), a.max(b))),
        _ => return None,
    })
}

fn with_carry(stem: &str) -> Option<Kernel> {
    fn add(a: u32, b: u32, carry: bool, clamp: Clamp) -> (u32, bool) {
        let sum = i64::from(a) + i64::from(b) + i64::from(carry);
        (u32::fit(sum, clamp), sum >> 32 != 0)
    }
    fn sub(a: u32, b: u32, borrow: bool, clamp: Clamp) -> (u32, bool) {
        let difference = i64::from(a) - i64::from(b) - i64::from(borrow);
        (u32::fit(difference, clamp), difference < 0)
    }
    Some(match stem {
        "add_co" => kernel(|a, b, clamp| add(a, b, false, clamp)),
        "sub_co" => kernel(|a, b, clamp| sub(a, b, false, clamp)),
        "subrev_co" => kernel(|a, b, clamp| sub(b, a, false, clamp)),
        "add_co_ci" => kernel(add),
        "sub_co_ci" => kernel(sub),
        "subrev_co_ci" => kernel(|a, b, borrow, clamp| sub(b, a, borrow, clamp)),
        _ => return None,
    })
}

fn product_u24(a: u32, b: u32) -> i64 {
    i64::from(field(a, 0, 24)) * i64::from(field(b, 0, 24))
}

fn product_i24(a: u32, b: u32) -> i64 {
    i64::from(signed_field(a, 0, 24)) * i64::from(signed_field(b, 0, 24))
}

/// The sum of the distances between the `width`-bit parts of two words. `masked` leaves out the
/// parts that are zero in `b`.
fn distances(a: u32, b: u32, width: u32, masked: bool) -> i64 {
    let parts = (0..32 / width).map(|index| (field(a, index * width, width), field(b, index * width, width)));
    parts.filter(|&(_, b)| !masked || b != 0).map(|(a, b)| i64::from(a.abs_diff(b))).sum()
}

fn arithmetic(stem: &str, suffix: &str) -> Option<Kernel> {
    let sad = |width: u32, masked: bool, shift: u32| {
        kernel(move |a, b, c: u32, clamp| u32::fit((distances(a, b, width, masked) << shift) + i64::from(c), clamp))
    };
    Some(match (stem, suffix) {
        ("mul_lo", "u16") => kernel(u16::wrapping_mul),
        ("mul_lo", "u32") => kernel(u32::wrapping_mul),
        ("mul_hi", "u32") => kernel(|a: u32, b: u32| ((u64::from(a) * u64::from(b)) >> 32) as u32),
        ("mul_hi", "i32") => kernel(|a: i32, b: i32| ((i64::from(a) * i64::from(b)) >> 32) as i32),
        ("mul_u32", "u24") => kernel(|a, b, clamp| u32::fit(product_u24(a, b), clamp)),
        ("mul_i32", "i24") => kernel(|a, b, clamp| i32::fit(product_i24(a, b), clamp)),
        ("mul_hi_u32", "u24") => kernel(|a, b| (product_u24(a, b) >> 32) as u32),
        ("mul_hi_i32", "i24") => kernel(|a, b| (product_i24(a, b) >> 32) as i32),
        ("mad_u32", "u24") => kernel(|a, b, c: u32, clamp| u32::fit(product_u24(a, b) + i64::from(c), clamp)),
        ("mad_i32", "i24") => kernel(|a, b, c: i32, clamp| i32::fit(product_i24(a, b) + i64::from(c), clamp)),
        ("mad_u32", "u16") => {
            kernel(|a: u16, b: u16, c: u32, clamp| u32::fit(i64::from(a) * i64::from(b) + i64::from(c), clamp))
        }
        ("mad_i32", "i16") => {
            kernel(|a: i16, b: i16, c: i32, clamp| i32::fit(i64::from(a) * i64::from(b) + i64::from(c), clamp))
        }
        ("mad_u64", "u32") => kernel(|a: u32, b: u32, c: u64, Clamp(clamp)| {
            let (sum, carry) = (u64::from(a) * u64::from(b)).overflowing_add(c);
            (if clamp && carry { u64::MAX } else { sum }, carry)
        }),
        ("mad_i64", "i32") => kernel(|a: i32, b: i32, c: i64, Clamp(clamp)| {
            let product = i64::from(a) * i64::from(b);
            let sum = i128::from(product) + i128::from(c);
            (if clamp { product.saturating_add(c) } else { sum as i64 }, sum < 0)
        }),
        ("add3", "u32") => kernel(|a: u32, b: u32, c: u32| a.wrapping_add(b).wrapping_add(c)),
        ("xad", "u32") => kernel(|a: u32, b: u32, c: u32| (a ^ b).wrapping_add(c)),
        ("lshl_add", "u32") => kernel(|a: u32, b: u32, c: u32| a.wrapping_shl(b).wrapping_add(c)),
        ("add_lshl", "u32") => kernel(|a: u32, b: u32, c: u32| a.wrapping_add(b).wrapping_shl(c)),
        ("sad", "u8") => sad(8, false, 0),
        ("sad_hi", "u8") => sad(8, false, 16),
        ("msad", "u8") => sad(8, true, 0),
        ("sad", "u16") => sad(16, false, 0),
        ("sad", "u32") => sad(32, false, 0),
        ("lerp", "u8") => kernel(|a: u32, b: u32, c: u32| {
            let mean = |at| (field(a, at, 8) + field(b, at, 8) + field(c, at, 1)) / 2;
            u32::from_le_bytes([0, 8, 16, 24].map(|at| mean(at) as u8))
        }),
        ("sat_pk_u8", "i16") => {
            kernel(|a: u32| u16::from_le_bytes([0, 16].map(|at| signed_field(a, at, 16).clamp(0, 255) as u8)))
        }
        _ => return None,
    })
}

fn pair(high: u32, low: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

fn permute_bytes(a: u32, b: u32, selectors: u32) -> u32 {
    let bytes = pair(a, b).to_le_bytes();
    u32::from_le_bytes(selectors.to_le_bytes().map(|selector| match usize::from(selector) {
        index @ 0..8 => bytes[index],
        sign_of @ 8..12 => (bytes[2 * (sign_of - 8) + 1] as i8 >> 7) as u8,
        12 => 0,
        _ => 0xff,
    }))
}

/// Counts the bits of `mask` that stand for lanes below this one, from lane `first` on.
fn count_below(first: u32) -> Kernel {
    kernel(move |mask: u32, base: u32, Lane(lane)| {
        (mask & (((1u64 << lane) - 1) >> first) as u32).count_ones().wrapping_add(base)
    })
}

fn bitwise(stem: &str, suffix: &str) -> Option<Kernel> {
    Some(match (stem, suffix) {
        ("mov", "b16") => kernel(|a: u16| a),
        ("mov", "b32") => kernel(|a: u32| a),
        ("cndmask", "b16") => kernel(|a: u16, b: u16, set: bool| if set { b } else { a }),
        ("cndmask", "b32") => kernel(|a: u32, b: u32, set: bool| if set { b } else { a }),
        ("not", "b16") => kernel(|a: u16| !a),
        ("not", "b32") => kernel(|a: u32| !a),
        ("and", "b16") => kernel(|a: u16, b: u16| a & b),
        ("and", "b32") => kernel(|a: u32, b: u32| a & b),
        ("or", "b16") => kernel(|a: u16, b: u16| a | b),
        ("or", "b32") => kernel(|a: u32, b: u32| a | b),
        ("xor", "b16") => kernel(|a: u16, b: u16| a ^ b),
        ("xor", "b32") => kernel(|a: u32, b: u32| a ^ b),
        ("xnor", "b32") => kernel(|a: u32, b: u32| !(a ^ b)),
        ("or3", "b32") => kernel(|a: u32, b: u32, c: u32| a | b | c),
        ("xor3", "b32") => kernel(|a: u32, b: u32, c: u32| a ^ b ^ c),
        ("and_or", "b32") => kernel(|a: u32, b: u32, c: u32| a & b | c),
        ("lshl_or", "b32") => kernel(|a: u32, b: u32, c: u32| a.wrapping_shl(b) | c),
        ("lshlrev", "b16") => kernel(|count: u16, a: u16| a.wrapping_shl(count.into())),
        ("lshrrev", "b16") => kernel(|count: u16, a: u16| a.wrapping_shr(count.into())),
        ("ashrrev", "i16") => kernel(|count: u16, a: i16| a.wrapping_shr(count.into())),
        ("lshlrev", "b32") => kernel(|count: u32, a: u32| a.wrapping_shl(count)),
        ("lshrrev", "b32") => kernel(|count: u32, a: u32| a.wrapping_shr(count)),
        ("ashrrev", "i32") => kernel(|count: u32, a: i32| a.wrapping_shr(count)),
        ("lshlrev", "b64") => kernel(|count: u32, a: u64| a.wrapping_shl(count)),
        ("lshrrev", "b64") => kernel(|count: u32, a: u64| a.wrapping_shr(count)),
        ("ashrrev", "i64") => kernel(|count: u32, a: i64| a.wrapping_shr(count)),
        ("lshl", "b32") => kernel(u32::wrapping_shl),
        ("lshr", "b32") => kernel(u32::wrapping_shr),
        ("ashr", "i32") => kernel(i32::wrapping_shr),
        ("lshl", "b64") => kernel(u64::wrapping_shl),
        ("lshr", "b64") => kernel(u64::wrapping_shr),
        ("ashr", "i64") => kernel(i64::wrapping_shr),
        ("alignbit", "b32") => kernel(|a, b, count: u32| (pair(a, b) >> (count & 31)) as u32),
        ("alignbyte", "b32") => kernel(|a, b, count: u32| (pair(a, b) >> (8 * (count & 3))) as u32),
        ("bfe", "u32") => kernel(|a: u32, at: u32, width: u32| field(a, at & 31, width & 31)),
        ("bfe", "i32") => kernel(|a: i32, at: u32, width: u32| signed_field(a.wrapping_shr(at) as u32, 0, width & 31)),
        ("bfi", "b32") => kernel(|mask: u32, a: u32, b: u32| mask & a | !mask & b),
        ("bfm", "b32") => kernel(|width: u32, at: u32| field(!0, 0, width & 31).wrapping_shl(at)),
        ("bfrev", "b32") => kernel(u32::reverse_bits),
        ("bcnt_u32", "b32") => kernel(|a: u32, base: u32| a.count_ones().wrapping_add(base)),
        ("clz_i32", "u32") => kernel(|a: u32| if a == 0 { !0 } else { a.leading_zeros() }),
        ("ctz_i32", "b32") => kernel(|a: u32| if a == 0 { !0 } else { a.trailing_zeros() }),
        ("cls", "i32") => kernel(|a: i32| leading_sign_bits(a.into(), 32)),
        ("mbcnt_lo_u32", "b32") => count_below(0),
        ("mbcnt_hi_u32", "b32") => count_below(32),
        ("perm", "b32") => kernel(permute_bytes),
        _ => return None,
    })
}

/// The `width`-bit part `index` of a word.
pub(super) fn part(word: u32, index: u32, width: u32, signed: bool) -> i64 {
    if signed { signed_field(word, index * width, width).into() } else { field(word, index * width, width).into() }
}

/// A dot product of `width`-bit parts plus a word. `signs` says of each factor whether it is
/// signed; without it the sum is unsigned too.
pub(super) fn dot_product(width: u32, signs: Option<[bool; 2]>) -> Kernel {
    let [signed_a, signed_b] = signs.unwrap_or_default();
    kernel(move |a: u32, b: u32, c: u32, clamp| {
        let sum: i64 = (0..32 / width).map(|at| part(a, at, width, signed_a) * part(b, at, width, signed_b)).sum();
        match signs {
            Some(_) => i32::fit(sum + i64::from(c as i32), clamp) as u32,
            None => u32::fit(sum + i64::from(c), clamp),
        }
    })
}
