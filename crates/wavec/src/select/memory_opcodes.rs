//! The opcodes of each family of memory instructions.

use wavec_isa::Op::{self, *};

/// The family of instructions that reaches a memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Path {
    Buffer,
    Global,
    Flat,
    Lds,
    Scratch,
}

/// By [`Path`], for 1, 2, 4, 8, 12 and 16 bytes.
pub const LOADS: [[Op; 6]; 5] = [
    [buffer_load_u8, buffer_load_u16, buffer_load_b32, buffer_load_b64, buffer_load_b96, buffer_load_b128],
    [global_load_u8, global_load_u16, global_load_b32, global_load_b64, global_load_b96, global_load_b128],
    [flat_load_u8, flat_load_u16, flat_load_b32, flat_load_b64, flat_load_b96, flat_load_b128],
    [ds_load_u8, ds_load_u16, ds_load_b32, ds_load_b64, ds_load_b96, ds_load_b128],
    [scratch_load_u8, scratch_load_u16, scratch_load_b32, scratch_load_b64, scratch_load_b96, scratch_load_b128],
];
pub const STORES: [[Op; 6]; 5] = [
    [buffer_store_b8, buffer_store_b16, buffer_store_b32, buffer_store_b64, buffer_store_b96, buffer_store_b128],
    [global_store_b8, global_store_b16, global_store_b32, global_store_b64, global_store_b96, global_store_b128],
    [flat_store_b8, flat_store_b16, flat_store_b32, flat_store_b64, flat_store_b96, flat_store_b128],
    [ds_store_b8, ds_store_b16, ds_store_b32, ds_store_b64, ds_store_b96, ds_store_b128],
    [scratch_store_b8, scratch_store_b16, scratch_store_b32, scratch_store_b64, scratch_store_b96, scratch_store_b128],
];

/// By whether it stores, whether its elements have 8 bytes, and whether its offsets count 64 of them.
pub const TWO_ADDRESS_OPS: [[[Op; 2]; 2]; 2] = [
    [[ds_load_2addr_b32, ds_load_2addr_stride64_b32], [ds_load_2addr_b64, ds_load_2addr_stride64_b64]],
    [[ds_store_2addr_b32, ds_store_2addr_stride64_b32], [ds_store_2addr_b64, ds_store_2addr_stride64_b64]],
];

/// By [`AtomicOp`](crate::hir::AtomicOp), by width, and by [`Path`] up to LDS, and for LDS without a result.
#[rustfmt::skip]
pub const ATOMICS: [[[Op; 5]; 2]; 14] = [
    [[buffer_atomic_swap_b32, global_atomic_swap_b32, flat_atomic_swap_b32, ds_storexchg_rtn_b32, ds_store_b32],
     [buffer_atomic_swap_b64, global_atomic_swap_b64, flat_atomic_swap_b64, ds_storexchg_rtn_b64, ds_store_b64]],
    [[buffer_atomic_cmpswap_b32, global_atomic_cmpswap_b32, flat_atomic_cmpswap_b32, ds_cmpstore_rtn_b32, ds_cmpstore_b32],
     [buffer_atomic_cmpswap_b64, global_atomic_cmpswap_b64, flat_atomic_cmpswap_b64, ds_cmpstore_rtn_b64, ds_cmpstore_b64]],
    [[buffer_atomic_add_u32, global_atomic_add_u32, flat_atomic_add_u32, ds_add_rtn_u32, ds_add_u32],
     [buffer_atomic_add_u64, global_atomic_add_u64, flat_atomic_add_u64, ds_add_rtn_u64, ds_add_u64]],
    [[buffer_atomic_sub_u32, global_atomic_sub_u32, flat_atomic_sub_u32, ds_sub_rtn_u32, ds_sub_u32],
     [buffer_atomic_sub_u64, global_atomic_sub_u64, flat_atomic_sub_u64, ds_sub_rtn_u64, ds_sub_u64]],
    [[buffer_atomic_min_i32, global_atomic_min_i32, flat_atomic_min_i32, ds_min_rtn_i32, ds_min_i32],
     [buffer_atomic_min_i64, global_atomic_min_i64, flat_atomic_min_i64, ds_min_rtn_i64, ds_min_i64]],
    [[buffer_atomic_min_u32, global_atomic_min_u32, flat_atomic_min_u32, ds_min_rtn_u32, ds_min_u32],
     [buffer_atomic_min_u64, global_atomic_min_u64, flat_atomic_min_u64, ds_min_rtn_u64, ds_min_u64]],
    [[buffer_atomic_max_i32, global_atomic_max_i32, flat_atomic_max_i32, ds_max_rtn_i32, ds_max_i32],
     [buffer_atomic_max_i64, global_atomic_max_i64, flat_atomic_max_i64, ds_max_rtn_i64, ds_max_i64]],
    [[buffer_atomic_max_u32, global_atomic_max_u32, flat_atomic_max_u32, ds_max_rtn_u32, ds_max_u32],
     [buffer_atomic_max_u64, global_atomic_max_u64, flat_atomic_max_u64, ds_max_rtn_u64, ds_max_u64]],
    [[buffer_atomic_and_b32, global_atomic_and_b32, flat_atomic_and_b32, ds_and_rtn_b32, ds_and_b32],
     [buffer_atomic_and_b64, global_atomic_and_b64, flat_atomic_and_b64, ds_and_rtn_b64, ds_and_b64]],
    [[buffer_atomic_or_b32, global_atomic_or_b32, flat_atomic_or_b32, ds_or_rtn_b32, ds_or_b32],
     [buffer_atomic_or_b64, global_atomic_or_b64, flat_atomic_or_b64, ds_or_rtn_b64, ds_or_b64]],
    [[buffer_atomic_xor_b32, global_atomic_xor_b32, flat_atomic_xor_b32, ds_xor_rtn_b32, ds_xor_b32],
     [buffer_atomic_xor_b64, global_atomic_xor_b64, flat_atomic_xor_b64, ds_xor_rtn_b64, ds_xor_b64]],
    [[buffer_atomic_add_f32, global_atomic_add_f32, flat_atomic_add_f32, ds_add_rtn_f32, ds_add_f32]; 2],
    [[buffer_atomic_min_f32, global_atomic_min_f32, flat_atomic_min_f32, ds_min_rtn_f32, ds_min_f32]; 2],
    [[buffer_atomic_max_f32, global_atomic_max_f32, flat_atomic_max_f32, ds_max_rtn_f32, ds_max_f32]; 2],
];

/// The column of [`LOADS`] and [`STORES`] for a size.
pub fn size_index(bytes: u32) -> usize {
    if bytes < 4 { bytes as usize - 1 } else { bytes as usize / 4 + 1 }
}
