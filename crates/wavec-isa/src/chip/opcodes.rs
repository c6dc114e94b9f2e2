//! What an opcode can do on a chip.

use std::ops::RangeInclusive;

use super::{Chip, Errata, Features, Generation};
use crate::{Format, Kind, Op, OpFlags};

impl Chip {
    /// Whether the chip has the opcode.
    #[inline]
    pub fn has(&self, op: Op) -> bool {
        use Op::*;
        let has = |feature| self.features.contains(feature);
        op.info().exists(self.generation)
            && match op {
                v_fma_mix_f32 | v_fma_mixlo_f16 | v_fma_mixhi_f16 => has(Features::FMA_MIX),
                v_mad_mix_f32 | v_mad_mixlo_f16 | v_mad_mixhi_f16 => !has(Features::FMA_MIX),
                v_fmac_f32 | v_xnor_b32 => has(Features::FMAC),
                v_dot2_f32_f16 | v_dot2acc_f32_f16 | v_dot2_i32_i16 | v_dot2_u32_u16 | v_dot4_i32_i8
                | v_dot4c_i32_i8 | v_dot4_u32_u8 | v_dot8_i32_i4 | v_dot8_u32_u4 => has(Features::DOT),
                image_bvh_intersect_ray | image_bvh64_intersect_ray => has(Features::RAY_TRACING),
                _ => true,
            }
    }

    /// The values that [`Memory::offset`](crate::Memory::offset) can safely take with this opcode. Up to GFX7 that of
    /// SMEM must also be a multiple of 4.
    #[inline]
    pub fn offset_range(&self, op: Op) -> RangeInclusive<i32> {
        use Generation::*;
        let info = op.info();
        let (bits, is_signed) = match (info.format, self.generation) {
            (Format::Ds, _) => (16, false),
            (Format::Smem, Gfx6) => (10, false),
            (Format::Smem, Gfx7) => (31, false),
            (Format::Smem, Gfx8) => (20, false),
            (Format::Smem, Gfx12) => (23, info.src[0] == Kind::B64),
            (Format::Smem, _) => (20, info.src[0] == Kind::B64),
            (Format::Mubuf | Format::Mtbuf, Gfx12) => (23, false),
            (Format::Mubuf | Format::Mtbuf, _) => (12, false),
            (Format::Flat | Format::Global | Format::Scratch, Gfx12) => (23, true),
            (Format::Flat, Gfx9 | Gfx11 | Gfx11_5) => (12, false),
            (Format::Flat, Gfx10_3) => (11, false),
            (Format::Global | Format::Scratch, Gfx10 | Gfx10_3) => (11, true),
            (Format::Scratch, _) => (12, !self.errata.contains(Errata::NEGATIVE_SCRATCH_OFFSET)),
            (Format::Global, _) => (12, true),
            _ => (0, false),
        };
        let max = i32::MAX >> (31 - bits);
        if is_signed { !max..=max } else { 0..=max }
    }

    /// Whether the opcode's 16-bit operands can be [high halves](crate::Operand::high_half) without SDWA.
    #[inline]
    pub fn selects_halves(&self, op: Op) -> bool {
        match op.info().encoding(self.generation) {
            _ if op.has(OpFlags::SCALAR_RESULT) => false,
            // GFX10 has the bit too, but LLVM has no syntax for it there.
            _ if op.info().format == Format::Vintrp => op == Op::v_interp_p2_f16 && self.generation == Generation::Gfx9,
            format => self.supports(if format == Format::Vop3 { Features::OP_SEL } else { Features::TRUE16 }),
        }
    }

    /// Whether the opcode's 16-bit result leaves the other half of its register as it was. If not, that is zeroed.
    #[inline]
    pub fn keeps_other_half(&self, op: Op) -> bool {
        let format = op.info().encoding(self.generation);
        match self.generation {
            _ if op.writes_scalar() => false,
            Generation::Gfx6 | Generation::Gfx7 | Generation::Gfx8 => false,
            _ if op.has(OpFlags::LOAD) => !self.errata.contains(Errata::D16_LOAD_WRITES_ALL),
            Generation::Gfx9 => {
                matches!(format, Format::Vop3 | Format::Vop3p)
                    || matches!(op, Op::v_mac_f16 | Op::v_madak_f16 | Op::v_madmk_f16)
            }
            _ => true,
        }
    }

    /// Whether the opcode has an SDWA form.
    #[inline]
    pub fn has_sdwa(&self, op: Op) -> bool {
        let info = op.info();
        self.features.contains(Features::SDWA)
            && matches!(info.encoding(self.generation), Format::Vop1 | Format::Vop2 | Format::Vopc)
            && !op.has(OpFlags::SHORT_ONLY | OpFlags::READS_M0 | OpFlags::NO_DPP)
            && !(op.has(OpFlags::ACCUMULATES) && self.features.contains(Features::SDWA_SCALAR))
            && !info.src.iter().chain(&info.dst).any(|kind| matches!(kind, Kind::B64 | Kind::F64))
    }

    /// How many places a scattered address of this image opcode has.
    #[inline]
    pub fn address_places(&self, op: Op) -> u8 {
        self.max_nsa_addresses - u8::from(self.generation == Generation::Gfx12 && op.has(OpFlags::SAMPLER))
    }
}
