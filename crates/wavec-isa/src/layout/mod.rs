//! Where instructions keep each field, for the encoder and the decoder alike. The first word is the low half.

pub(crate) mod memory;

use crate::{Format, Generation, Kind, Op, OpInfo};

/// A run of bits.
#[derive(Clone, Copy)]
pub(crate) struct Field {
    shift: u32,
    mask: u64,
}

/// Bits `low` to `high`, inclusive.
const fn bits(low: u32, high: u32) -> Field {
    Field { shift: low, mask: (2 << (high - low)) - 1 }
}

const fn bit(index: u32) -> Field {
    bits(index, index)
}

impl Field {
    /// The low bits of `value`, in place. An eight-bit VGPR field so takes a source code as it is.
    #[inline]
    pub fn put(self, value: impl Into<u64>) -> u64 {
        (value.into() & self.mask) << self.shift
    }

    #[inline]
    pub fn get(self, words: u64) -> u32 {
        (words >> self.shift & self.mask) as u32
    }

    #[inline]
    pub fn is_set(self, words: u64) -> bool {
        self.get(words) != 0
    }
}

/// The fixed bits that mark a format, and its opcode field.
#[derive(Clone, Copy)]
pub(crate) struct Header {
    pub mask: u32,
    pub tag: u32,
    pub opcode: Field,
    /// The opcode's top bit, where that lies apart.
    pub opcode_top: Field,
    pub dwords: usize,
}

impl Header {
    #[inline]
    pub fn put_split_opcode(&self, number: u16) -> u64 {
        self.opcode.put(number) | self.opcode_top.put(u64::from(number) > self.opcode.mask)
    }

    pub fn get_split_opcode(&self, words: u64) -> u16 {
        (self.opcode.get(words) + self.opcode_top.get(words) * (self.opcode.mask as u32 + 1)) as u16
    }
}

/// Formats with longer tags come before those whose tags are their prefixes.
pub(crate) const FORMATS: [Format; 22] = {
    use Format::*;
    [
        Vop1, Vopc, Vop2, Sop1, Sopc, Sopp, Sopk, Sop2, Vop3p, Vop3, Smem, Vinterp, Vintrp, Ldsdir, Ds, Mtbuf, Mubuf,
        Mimg, Global, Scratch, Flat, Exp,
    ]
};

/// On GFX12, this replaces the tag of image instructions that go through the sampler.
pub(crate) const SAMPLE_TAG: u32 = 0xe400_0000;

#[inline]
pub(crate) fn header(generation: Generation, format: Format) -> &'static Header {
    static HEADERS: [[Header; FORMATS.len()]; Generation::COUNT] = {
        let mut headers = [[dual::HEADER; FORMATS.len()]; Generation::COUNT];
        let mut index = 0;
        while index < FORMATS.len() * Generation::COUNT {
            let (generation, format) = (Generation::ALL[index / FORMATS.len()], FORMATS[index % FORMATS.len()]);
            headers[generation as usize][format as usize] = describe(generation, format);
            index += 1;
        }
        headers
    };
    &HEADERS[generation as usize][format as usize]
}

const fn describe(generation: Generation, format: Format) -> Header {
    use {Format::*, Generation::*};
    let segment = match format {
        Scratch => 1,
        Global => 2,
        _ => 0,
    };
    let (mask, tag, opcode, dwords) = match (format, generation) {
        (Sop2, _) => (0xc000_0000, 0x8000_0000, bits(23, 29), 1),
        (Sopk, _) => (0xf000_0000, 0xb000_0000, bits(23, 27), 1),
        (Sop1, _) => (0xff80_0000, 0xbe80_0000, bits(8, 15), 1),
        (Sopc, _) => (0xff80_0000, 0xbf00_0000, bits(16, 22), 1),
        (Sopp, _) => (0xff80_0000, 0xbf80_0000, bits(16, 22), 1),
        (Smem, Gfx6 | Gfx7) => (0xf800_0000, 0xc000_0000, bits(22, 26), 1),
        (Smem, Gfx8 | Gfx9) => (0xfc00_0000, 0xc000_0000, bits(18, 25), 2),
        (Smem, Gfx12) => (0xfc00_0000, 0xf400_0000, bits(13, 18), 2),
        (Smem, _) => (0xfc00_0000, 0xf400_0000, bits(18, 25), 2),
        (Vop2, _) => (0x8000_0000, 0x0000_0000, bits(25, 30), 1),
        (Vop1, _) => (0xfe00_0000, 0x7e00_0000, bits(9, 16), 1),
        (Vopc, _) => (0xfe00_0000, 0x7c00_0000, bits(17, 24), 1),
        (Vop3, Gfx6 | Gfx7) => (0xfc00_0000, 0xd000_0000, bits(17, 25), 2),
        (Vop3, Gfx8 | Gfx9) => (0xfc00_0000, 0xd000_0000, bits(16, 25), 2),
        (Vop3, _) => (0xfc00_0000, 0xd400_0000, bits(16, 25), 2),
        (Vop3p, Gfx9) => (0xff80_0000, 0xd380_0000, bits(16, 22), 2),
        (Vop3p, _) => (0xff00_0000, 0xcc00_0000, bits(16, 22), 2),
        (Vinterp, _) => (0xff00_0000, 0xcd00_0000, bits(16, 22), 2),
        (Vintrp, Gfx8 | Gfx9) => (0xfc00_0000, 0xd400_0000, bits(16, 17), 1),
        (Vintrp, _) => (0xfc00_0000, 0xc800_0000, bits(16, 17), 1),
        (Ldsdir, _) => (0xff00_0000, 0xce00_0000, bits(20, 21), 1),
        (Ds, Gfx8 | Gfx9) => (0xfc00_0000, 0xd800_0000, bits(17, 24), 2),
        (Ds, _) => (0xfc00_0000, 0xd800_0000, bits(18, 25), 2),
        (Mubuf, Gfx12) => (0xfc00_0000, 0xc400_0000, bits(14, 21), 3),
        (Mubuf, _) => (0xfc00_0000, 0xe000_0000, bits(18, 25), 2),
        (Mtbuf, Gfx6 | Gfx7 | Gfx10 | Gfx10_3) => (0xfc00_0000, 0xe800_0000, bits(16, 18), 2),
        (Mtbuf, Gfx12) => (0xfc3c_0000, 0xc420_0000, bits(14, 17), 3),
        (Mtbuf, _) => (0xfc00_0000, 0xe800_0000, bits(15, 18), 2),
        (Mimg, Gfx12) => (0xfc00_0000, 0xd000_0000, bits(14, 21), 3),
        (Mimg, Gfx11 | Gfx11_5) => (0xfc00_0000, 0xf000_0000, bits(18, 25), 2),
        (Mimg, _) => (0xfc00_0000, 0xf000_0000, bits(18, 24), 2),
        (Flat | Scratch | Global, Gfx12) => (0xff00_0000, 0xec00_0000 | segment << 24, bits(14, 21), 3),
        (Flat | Scratch | Global, Gfx11 | Gfx11_5) => (0xfc03_0000, 0xdc00_0000 | segment << 16, bits(18, 24), 2),
        (Flat | Scratch | Global, _) => (0xfc00_c000, 0xdc00_0000 | segment << 14, bits(18, 24), 2),
        (Exp, Gfx8 | Gfx9) => (0xfc00_0000, 0xc400_0000, NO_FIELD, 2),
        (Exp, _) => (0xfc00_0000, 0xf800_0000, NO_FIELD, 2),
    };
    let opcode_top = match (format, generation) {
        (Mtbuf, Gfx10 | Gfx10_3) => bit(53),
        (Mimg, Gfx10 | Gfx10_3) => bit(0),
        _ => NO_FIELD,
    };
    Header { mask, tag, opcode, opcode_top, dwords }
}

const NO_FIELD: Field = Field { shift: 0, mask: 0 };

/// What is added to an opcode's own number in its VOP3 form.
#[inline]
pub(crate) const fn vop3_bias(generation: Generation, format: Format) -> u16 {
    match format {
        Format::Vop2 => 256,
        Format::Vop1 if matches!(generation, Generation::Gfx8 | Generation::Gfx9) => 320,
        Format::Vop1 => 384,
        _ => 0,
    }
}

/// The `op_sel_hi` bits that a VOP3P opcode has no use for. They are set, as LLVM sets them.
#[inline]
pub(crate) fn unused_op_sel_hi(info: &OpInfo) -> u8 {
    match (info.src[0], info.src[2]) {
        (_, Kind::None) => 0b100,
        (Kind::B32, _) | (_, Kind::Matrix | Kind::HalfMatrix) => 0b111,
        _ => 0,
    }
}

pub(crate) mod salu {
    use super::*;
    pub const SRC: [Field; 2] = [bits(0, 7), bits(8, 15)];
    pub const DST: Field = bits(16, 22);
    pub const IMMEDIATE: Field = bits(0, 15);
}

/// VOP1, VOP2, VOPC, and each word of VOPD.
pub(crate) mod short {
    use super::*;
    pub const SRC0: Field = bits(0, 8);
    pub const SRC1: Field = bits(9, 16);
    pub const DST: Field = bits(17, 24);
    /// In a 16-bit VGPR operand, this bit of the register number picks the high half.
    pub const HIGH_HALF: u16 = 0x80;
}

/// VOP3, and what VOP3P and VINTERP share with it.
pub(crate) mod long {
    use super::*;
    pub const DST: Field = bits(0, 7);
    pub const ABS: Field = bits(8, 10);
    pub const OP_SEL: Field = bits(11, 14);
    /// Takes the place of `ABS` and `OP_SEL`.
    pub const MASK_DST: Field = bits(8, 14);
    pub const SRC: [Field; 3] = [bits(32, 40), bits(41, 49), bits(50, 58)];
    pub const OMOD: Field = bits(59, 60);
    pub const NEG: Field = bits(61, 63);

    pub const PACKED_OP_SEL: Field = bits(11, 13);
    pub const OP_SEL_HI_2: Field = bit(14);
    pub const OP_SEL_HI_01: Field = bits(59, 60);
    pub const WAIT_EXP: Field = bits(8, 10);

    /// Up to GFX7, it lies where `OP_SEL` does later, and so within `MASK_DST`.
    #[inline]
    pub fn clamp(generation: Generation) -> Field {
        bit(if generation < Generation::Gfx8 { 11 } else { 15 })
    }
}

/// VINTRP, and what its 16-bit opcodes keep in source 0 of VOP3.
pub(crate) mod vintrp {
    use super::*;
    pub const SRC: Field = bits(0, 7);
    pub const CHANNEL: Field = bits(8, 9);
    pub const ATTRIBUTE: Field = bits(10, 15);
    pub const DST: Field = bits(18, 25);

    pub const LONG_ATTRIBUTE: Field = bits(32, 37);
    pub const LONG_CHANNEL: Field = bits(38, 39);
    pub const LONG_HIGH: Field = bit(40);
}

/// The extra word of an SDWA instruction, and the code in source 0 that announces it.
pub(crate) mod sdwa {
    use super::*;
    pub const CODE: u16 = 249;

    pub const SRC0: Field = bits(0, 7);
    /// The part, and above it whether that is signed.
    pub const DST_SELECT: Field = bits(8, 11);
    pub const PRESERVE: Field = bit(12);
    pub const CLAMP: Field = bit(13);
    pub const OMOD: Field = bits(14, 15);
    /// In compares from GFX9 on, these two take the place of the four above.
    pub const MASK_DST: Field = bits(8, 14);
    pub const HAS_MASK_DST: Field = bit(15);
    pub const SELECT: [Field; 2] = [bits(16, 19), bits(24, 27)];
    pub const NEG: [Field; 2] = [bit(20), bit(28)];
    pub const ABS: [Field; 2] = [bit(21), bit(29)];
    pub const IS_SCALAR: [Field; 2] = [bit(23), bit(31)];
}

/// The extra word of a DPP instruction, and the codes in source 0 that announce it.
pub(crate) mod dpp {
    use super::*;
    pub const ROWS: u16 = 250;
    pub const EIGHT: u16 = 233;
    pub const EIGHT_FETCH_INACTIVE: u16 = 234;

    pub const SRC0: Field = bits(0, 7);
    pub const LANES: Field = bits(8, 31);
    pub const CONTROL: Field = bits(8, 16);
    pub const FETCH_INACTIVE: Field = bit(18);
    pub const BOUND_CTRL: Field = bit(19);
    pub const NEG: [Field; 2] = [bit(20), bit(22)];
    pub const ABS: [Field; 2] = [bit(21), bit(23)];
    pub const ENABLED: Field = bits(24, 31);
}

pub(crate) mod dual {
    use super::*;
    pub const HEADER: Header =
        Header { mask: 0xfc00_0000, tag: 0xc800_0000, opcode: bits(22, 25), opcode_top: NO_FIELD, dwords: 2 };
    pub const OPCODE_Y: Field = bits(17, 21);
    /// Without its lowest bit, which is the opposite of X's.
    pub const DST_Y: Field = bits(49, 55);
    pub const DST_X: Field = bits(56, 63);

    /// Numbers from here on fit only the Y half.
    pub const FIRST_Y_ONLY: u8 = 16;

    /// The opcode's number as a half of VOPD.
    #[inline]
    pub const fn number(op: Op) -> Option<u8> {
        Some(match op {
            Op::v_fmac_f32 => 0,
            Op::v_fmaak_f32 => 1,
            Op::v_fmamk_f32 => 2,
            Op::v_mul_f32 => 3,
            Op::v_add_f32 => 4,
            Op::v_sub_f32 => 5,
            Op::v_subrev_f32 => 6,
            Op::v_mul_dx9_zero_f32 => 7,
            Op::v_mov_b32 => 8,
            Op::v_cndmask_b32 => 9,
            Op::v_max_f32 => 10,
            Op::v_min_f32 => 11,
            Op::v_dot2acc_f32_f16 => 12,
            Op::v_add_nc_u32 => 16,
            Op::v_lshlrev_b32 => 17,
            Op::v_and_b32 => 18,
            _ => return None,
        })
    }
}
