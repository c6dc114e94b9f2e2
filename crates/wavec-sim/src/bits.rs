//! Bit fields and masks.

/// The `width` (0 to 32) bits of `word` from bit `at`.
#[inline]
pub(crate) fn field(word: u32, at: u32, width: u32) -> u32 {
    (word >> at) & ((1u64 << width) - 1) as u32
}

/// Whether bit `at` of `word` is set.
#[inline]
pub(crate) fn flag(word: u32, at: u32) -> bool {
    word >> at & 1 != 0
}

/// The `width` bits of `word` from bit `at`, as a two's complement number.
#[inline]
pub(crate) fn signed_field(word: u32, at: u32, width: u32) -> i32 {
    sign_extend((word >> at).into(), width) as i32
}

/// The low `width` (0 to 64) bits of `value` as a two's complement number.
#[inline]
pub(crate) fn sign_extend(value: u64, width: u32) -> i64 {
    (value.unbounded_shl(64 - width) as i64).unbounded_shr(64 - width)
}

/// A mask of the low `width` bits; all of them from 64 on.
#[inline]
pub(crate) fn low_mask(width: u32) -> u64 {
    !u64::MAX.unbounded_shl(width)
}

/// How many bits at the top of a `width`-bit number equal its sign, or -1 if all do.
pub(crate) fn leading_sign_bits(value: i64, width: u32) -> i32 {
    match value ^ (value >> 63) {
        0 => -1,
        magnitude => (magnitude.leading_zeros() - (64 - width)) as i32,
    }
}

/// The positions of the set bits, lowest first.
#[inline]
pub(crate) fn ones(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        position
    })
}
