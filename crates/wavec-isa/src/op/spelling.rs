//! The mnemonics of generations other than GFX11.

use super::{Format, Op, OpFlags};
use crate::Generation::{self, *};

type Replacement = (&'static str, &'static str);

/// Parts of a mnemonic, and what stands for them from one generation to another. Each that matches applies, in order.
#[rustfmt::skip]
const RENAMED: &[(Generation, Generation, &[Replacement])] = &[
    (Gfx6, Gfx12, &[("_compact", ""), ("_f32_lds", "_f32")]),
    (Gfx6, Gfx10_3, &[
        ("_not1", "n2"), ("_not0", "n1"), ("s_ctz", "s_ff1"), ("s_clz_i32_u", "s_flbit_i32_b"), ("s_cls", "s_flbit"),
        ("s_set_inst_prefetch_distance", "s_inst_prefetch"), ("v_clz_i32", "v_ffbh"), ("v_ctz_i32", "v_ffbl"),
        ("v_cls", "v_ffbh"), ("cvt_nearest", "cvt_rpi"), ("cvt_floor", "cvt_flr"), ("dx9_zero", "legacy"),
        ("pk_rtz", "pkrtz"), ("pk_norm", "pknorm"), ("dot2acc", "dot2c"), ("_t_f", "_tru_f"), ("ds_load", "ds_read"),
        ("ds_storexchg", "ds_wrxchg"), ("ds_store", "ds_write"), ("_2addr_stride64", "2st64"), ("_2addr", "2"),
        ("cmpstore", "cmpst"), ("d16_format", "format_d16"), ("d16_hi_format", "format_d16_hi"),
    ]),
    (Gfx6, Gfx9, &[("add_co_ci", "addc_co"), ("sub_co_ci", "subb_co"), ("subrev_co_ci", "subbrev_co"), ("_nc_", "_")]),
    (Gfx6, Gfx7, &[("add_co_u", "add_i"), ("sub_co_u", "sub_i"), ("subrev_co_u", "subrev_i")]),
    (Gfx6, Gfx8, &[("_co_", "_")]),
    (Gfx12, Gfx12, &[
        ("s_waitcnt_depctr", "s_wait_alu"), ("s_add_u32", "s_add_co_u32"), ("s_add_i32", "s_add_co_i32"),
        ("s_sub_u32", "s_sub_co_u32"), ("s_sub_i32", "s_sub_co_i32"), ("ds_add_co", "ds_add"), ("ds_sub_co", "ds_sub"),
        ("s_addc", "s_add_co_ci"), ("s_subb", "s_sub_co_ci"), ("s_addk", "s_addk_co"), ("mad_u64", "mad_co_u64"),
        ("mad_i64", "mad_co_i64"), ("lds_", "ds_"), ("stack_rtn", "stack_push4_pop1_rtn"), ("csub", "sub_clamp"),
        ("fmin", "min_flt"), ("fmax", "max_flt"), ("min_f3", "min_num_f3"), ("max_f3", "max_num_f3"),
        ("min_f1", "min_num_f1"), ("max_f1", "max_num_f1"), ("min_f6", "min_num_f6"), ("max_f6", "max_num_f6"),
        ("3_f", "3_num_f"), ("mum3_num", "mum3"), ("min_rtn_f", "min_num_rtn_f"), ("max_rtn_f", "max_num_rtn_f"),
        ("smin", "min_int"), ("umin", "min_uint"), ("smax", "max_int"), ("umax", "max_uint"),
        ("image_atomic_add", "image_atomic_add_uint"), ("add_uint_flt", "add_flt"),
        ("image_atomic_sub", "image_atomic_sub_uint"), ("image_atomic_inc", "image_atomic_inc_uint"),
        ("image_atomic_dec", "image_atomic_dec_uint"),
    ]),
];

#[rustfmt::skip]
const SIZES: [Replacement; 12] = [
    ("u8", "ubyte"), ("i8", "sbyte"), ("b8", "byte"), ("u16", "ushort"), ("i16", "sshort"), ("b16", "short"),
    ("b32", "dword"), ("b64", "dwordx2"), ("b96", "dwordx3"), ("b128", "dwordx4"), ("b256", "dwordx8"),
    ("b512", "dwordx16"),
];

impl Op {
    /// The mnemonic in a generation's listings.
    pub fn spelling(self, generation: Generation) -> String {
        use Format::*;
        if self == Self::exp && generation >= Gfx12 {
            return "export".into();
        }
        let is_sized = matches!(self.info().format, Smem | Mubuf | Global | Scratch | Flat) && generation < Gfx11;
        let name = is_sized.then(|| self.older_access()).flatten().unwrap_or_else(|| self.name().into());
        let rules = RENAMED.iter().filter(|(first, last, _)| (*first..=*last).contains(&generation));
        let apply =
            |name: String, (old, new): &Replacement| if name.contains(old) { name.replace(old, new) } else { name };
        rules.flat_map(|(_, _, rules)| *rules).fold(name, apply)
    }

    /// Before GFX11, memory opcodes spell their sizes out, and atomics put their type first.
    fn older_access(self) -> Option<String> {
        let (stem, size) = self.name().rsplit_once('_')?;
        if self.has(OpFlags::ATOMIC) {
            let (stem, operation) = stem.rsplit_once('_')?;
            let prefix = match (&size[..1], operation) {
                ("i", _) => "s",
                (kind @ "f", _) | (kind @ "u", "min" | "max") => kind,
                _ => "",
            };
            return Some(format!("{stem}_{prefix}{operation}{}", if size.ends_with("64") { "_x2" } else { "" }));
        }
        let (_, size) = SIZES.iter().find(|(new, _)| *new == size)?;
        let (stem, half) = stem.split_at(stem.find("_d16").unwrap_or(stem.len()));
        Some(format!("{stem}_{size}{half}"))
    }
}
