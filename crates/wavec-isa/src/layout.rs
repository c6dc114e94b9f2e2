//! Where GFX11 keeps each field, for the encoder and the decoder alike. The first word is the low half.

use crate::{Cache, Format, Op, OpInfo};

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
    pub fn get_signed(self, words: u64) -> i32 {
        let spare = (self.mask as u32).leading_zeros();
        (self.get(words) << spare) as i32 >> spare
    }

    #[inline]
    pub fn is_set(self, words: u64) -> bool {
        self.get(words) != 0
    }
}

/// The places of GLC, SLC and DLC.
pub(crate) struct CacheFields([Field; 3]);

impl CacheFields {
    #[inline]
    pub fn put(&self, cache: Cache) -> u64 {
        (0..3).map(|index| self.0[index].put(cache.bits() >> index)).sum()
    }

    pub fn get(&self, words: u64) -> Cache {
        Cache::from_bits_truncate((0..3).map(|index| (self.0[index].get(words) as u8) << index).sum())
    }
}

/// The fixed bits that mark a format, and its opcode field.
#[derive(Clone, Copy)]
pub(crate) struct Header {
    pub mask: u32,
    pub tag: u32,
    pub opcode: Field,
    pub dwords: usize,
}

#[inline]
pub(crate) const fn header(format: Format) -> Header {
    let (mask, tag, opcode, dwords) = match format {
        Format::Sop2 => (0xc000_0000, 0x8000_0000, bits(23, 29), 1),
        Format::Sopk => (0xf000_0000, 0xb000_0000, bits(23, 27), 1),
        Format::Sop1 => (0xff80_0000, 0xbe80_0000, bits(8, 15), 1),
        Format::Sopc => (0xff80_0000, 0xbf00_0000, bits(16, 22), 1),
        Format::Sopp => (0xff80_0000, 0xbf80_0000, bits(16, 22), 1),
        Format::Smem => (0xfc00_0000, 0xf400_0000, bits(18, 25), 2),
        Format::Vop2 => (0x8000_0000, 0x0000_0000, bits(25, 30), 1),
        Format::Vop1 => (0xfe00_0000, 0x7e00_0000, bits(9, 16), 1),
        Format::Vopc => (0xfe00_0000, 0x7c00_0000, bits(17, 24), 1),
        Format::Vop3 => (0xfc00_0000, 0xd400_0000, bits(16, 25), 2),
        Format::Vop3p => (0xff00_0000, 0xcc00_0000, bits(16, 22), 2),
        Format::Vinterp => (0xff00_0000, 0xcd00_0000, bits(16, 22), 2),
        Format::Vintrp => (0xfc00_0000, 0xc800_0000, bits(16, 17), 1),
        Format::Ldsdir => (0xff00_0000, 0xce00_0000, bits(20, 21), 1),
        Format::Ds => (0xfc00_0000, 0xd800_0000, bits(18, 25), 2),
        Format::Mubuf => (0xfc00_0000, 0xe000_0000, bits(18, 25), 2),
        Format::Mtbuf => (0xfc00_0000, 0xe800_0000, bits(15, 18), 2),
        Format::Mimg => (0xfc00_0000, 0xf000_0000, bits(18, 25), 2),
        Format::Flat => (0xfc03_0000, 0xdc00_0000, bits(18, 24), 2),
        Format::Scratch => (0xfc03_0000, 0xdc01_0000, bits(18, 24), 2),
        Format::Global => (0xfc03_0000, 0xdc02_0000, bits(18, 24), 2),
        Format::Exp => (0xfc00_0000, 0xf800_0000, NO_FIELD, 2),
    };
    Header { mask, tag, opcode, dwords }
}

const NO_FIELD: Field = Field { shift: 0, mask: 0 };

/// What is added to an opcode's own number in its VOP3 form.
#[inline]
pub(crate) const fn vop3_bias(format: Format) -> u16 {
    match format {
        Format::Vop2 => 256,
        Format::Vop1 => 384,
        _ => 0,
    }
}

/// The `op_sel_hi` bits that a VOP3P opcode has no use for. They are set, as LLVM sets them.
#[inline]
pub(crate) fn unused_op_sel_hi(info: &OpInfo) -> u8 {
    match (info.src[0], info.src[2]) {
        (_, crate::Kind::None) => 0b100,
        (crate::Kind::B32, _) | (_, crate::Kind::Matrix) => 0b111,
        _ => 0,
    }
}

pub(crate) mod salu {
    use super::*;
    pub const SRC: [Field; 2] = [bits(0, 7), bits(8, 15)];
    pub const DST: Field = bits(16, 22);
    pub const IMMEDIATE: Field = bits(0, 15);
}

pub(crate) mod smem {
    use super::*;
    pub const BASE_PAIR: Field = bits(0, 5);
    pub const DATA: Field = bits(6, 12);
    pub const CACHE: CacheFields = CacheFields([bit(14), NO_FIELD, bit(13)]);
    pub const OFFSET: Field = bits(32, 52);
    pub const SOFFSET: Field = bits(57, 63);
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
    pub const CLAMP: Field = bit(15);
    pub const SRC: [Field; 3] = [bits(32, 40), bits(41, 49), bits(50, 58)];
    pub const OMOD: Field = bits(59, 60);
    pub const NEG: Field = bits(61, 63);

    pub const PACKED_OP_SEL: Field = bits(11, 13);
    pub const OP_SEL_HI_2: Field = bit(14);
    pub const OP_SEL_HI_01: Field = bits(59, 60);
    pub const WAIT_EXP: Field = bits(8, 10);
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
    pub const HEADER: Header = Header { mask: 0xfc00_0000, tag: 0xc800_0000, opcode: bits(22, 25), dwords: 2 };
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

pub(crate) mod ldsdir {
    use super::*;
    pub const DST: Field = bits(0, 7);
    pub const CHANNEL: Field = bits(8, 9);
    pub const ATTRIBUTE: Field = bits(10, 15);
    pub const WAIT_VDST: Field = bits(16, 19);
}

/// The four register bytes in the second word of DS and exports.
pub(crate) const REGISTER_BYTES: [Field; 4] = [bits(32, 39), bits(40, 47), bits(48, 55), bits(56, 63)];

pub(crate) mod ds {
    use super::*;
    pub const OFFSET: Field = bits(0, 15);
    pub const GDS: Field = bit(17);
}

/// MUBUF and MTBUF, and what MIMG shares with them.
pub(crate) mod buffer {
    use super::*;
    pub const OFFSET: Field = bits(0, 11);
    pub const CACHE: CacheFields = CacheFields([bit(14), bit(12), bit(13)]);
    pub const FORMAT: Field = bits(19, 25);
    pub const ADDRESS: Field = bits(32, 39);
    pub const DATA: Field = bits(40, 47);
    pub const DESCRIPTOR_QUAD: Field = bits(48, 52);
    pub const TFE: Field = bit(53);
    pub const OFFEN: Field = bit(54);
    pub const IDXEN: Field = bit(55);
    pub const SOFFSET: Field = bits(56, 63);
}

pub(crate) mod mimg {
    use super::*;
    pub const NSA: Field = bit(0);
    pub const DIM: Field = bits(2, 4);
    pub const UNORM: Field = bit(7);
    pub const DMASK: Field = bits(8, 11);
    pub const R128: Field = bit(15);
    pub const A16: Field = bit(16);
    pub const D16: Field = bit(17);
    pub const SAMPLER_QUAD: Field = bits(58, 62);
}

/// FLAT, GLOBAL and SCRATCH.
pub(crate) mod flat {
    use super::*;
    pub const OFFSET: Field = bits(0, 12);
    pub const CACHE: CacheFields = CacheFields([bit(14), bit(15), bit(13)]);
    pub const ADDRESS: Field = bits(32, 39);
    pub const DATA: Field = bits(40, 47);
    pub const SCALAR_ADDRESS: Field = bits(48, 54);
    pub const SCRATCH_HAS_ADDRESS: Field = bit(55);
    pub const DST: Field = bits(56, 63);
}

pub(crate) mod export {
    use super::*;
    pub const ENABLED: Field = bits(0, 3);
    pub const TARGET: Field = bits(4, 9);
    pub const DONE: Field = bit(11);
    pub const ROW: Field = bit(13);
}
