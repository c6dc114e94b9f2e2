//! Opcodes, and what every tool needs to know about each.

mod row;
mod spelling;
mod table;

use std::{collections::HashMap, fmt, sync::LazyLock};

pub use table::Op;

use crate::{Generation, WaveSize};

/// An opcode's row of the table.
#[derive(Clone, Copy, Debug)]
pub struct OpInfo {
    /// The opcode's own encoding; but see [`Self::encoding`]. Most VOP1, VOP2 and VOPC opcodes also have a VOP3 form.
    pub format: Format,
    /// What the slots of [`Inst::dst`](crate::Inst::dst) hold. An atomic on buffers, global memory or
    /// images has its result only with [`Cache::GLC`](crate::Cache::GLC).
    pub dst: [Kind; 2],
    /// What the first slots of [`Inst::src`](crate::Inst::src) hold. Only image addresses go further.
    pub src: [Kind; 4],
    /// Effects and properties.
    pub flags: OpFlags,
    commuted: Option<Op>,
    numbers: [u16; Generation::COUNT],
    encodings: [Format; Generation::COUNT],
}

/// The number of an opcode that a generation lacks.
const ABSENT: u16 = u16::MAX;

impl OpInfo {
    /// Whether any chip of the generation has the opcode. Passes ask [`Chip::has`](crate::Chip::has).
    #[inline]
    pub fn exists(&self, generation: Generation) -> bool {
        self.number(generation) != ABSENT
    }

    /// The opcode's shortest format in a generation. Some have moved between VOP2 and VOP3.
    #[inline]
    pub fn encoding(&self, generation: Generation) -> Format {
        self.encodings[generation as usize]
    }

    /// The opcode's number within that format.
    #[inline]
    pub fn number(&self, generation: Generation) -> u16 {
        self.numbers[generation as usize]
    }

    /// How many slots of `src` are in use, gaps included.
    #[inline]
    pub fn source_count(&self) -> usize {
        self.src.iter().rposition(|&kind| kind != Kind::None).map_or(0, |last| last + 1)
    }

    /// How many sources of an ALU instruction a listing names.
    pub(crate) fn named_source_count(&self) -> usize {
        self.source_count().min(3) - usize::from(self.flags.contains(OpFlags::ACCUMULATES))
    }
}

/// A family of encodings.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[expect(missing_docs, reason = "the names are those of AMD's guides")]
pub enum Format {
    Sop1,
    Sop2,
    Sopk,
    Sopc,
    Sopp,
    Smem,
    Vop1,
    Vop2,
    Vopc,
    Vop3,
    Vop3p,
    Vinterp,
    Vintrp,
    Ldsdir,
    Ds,
    Mubuf,
    Mtbuf,
    Mimg,
    Global,
    Scratch,
    Flat,
    Exp,
}

impl Format {
    /// Whether this is scalar arithmetic. SOPP, which is program control, is not.
    #[inline]
    pub const fn is_salu(self) -> bool {
        matches!(self, Self::Sop1 | Self::Sop2 | Self::Sopk | Self::Sopc)
    }

    /// Whether this is vector arithmetic.
    #[inline]
    pub const fn is_valu(self) -> bool {
        matches!(self, Self::Vop1 | Self::Vop2 | Self::Vopc | Self::Vop3 | Self::Vop3p | Self::Vinterp | Self::Vintrp)
    }

    /// Whether this goes through the vector memory caches. LDS does not.
    #[inline]
    pub const fn is_vmem(self) -> bool {
        matches!(self, Self::Mubuf | Self::Mtbuf | Self::Mimg | Self::Global | Self::Scratch | Self::Flat)
    }
}

/// What a source or result holds. `B` is an integer or raw bits, `F` a float.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[expect(missing_docs, reason = "most names are a type and a width")]
pub enum Kind {
    /// An empty slot.
    None,
    /// As a result, this and [`Self::F16`] follow [`Chip::keeps_other_half`](crate::Chip::keeps_other_half).
    B16,
    F16,
    B32,
    F32,
    B16x2,
    F16x2,
    Bf16x2,
    B64,
    F64,
    B96,
    B128,
    B256,
    B512,
    /// One bit per lane, in scalar registers.
    Mask,
    /// The 16 by 16 accumulator of a WMMA instruction.
    Matrix,
    /// 16 by 16 values of 16 bits, spread over the wave once.
    HalfMatrix,
    /// Likewise of 8 bits.
    ByteMatrix,
    /// A range whose size depends on the instruction's fields: an address, or image data.
    Varying,
}

impl Kind {
    /// The width in bits; 0 for [`Self::None`] and [`Self::Varying`].
    #[inline]
    pub const fn bits(self, wave: WaveSize) -> u32 {
        match self {
            Self::None | Self::Varying => 0,
            Self::B16 | Self::F16 => 16,
            Self::B32 | Self::F32 | Self::B16x2 | Self::F16x2 | Self::Bf16x2 => 32,
            Self::B64 | Self::F64 => 64,
            Self::B96 => 96,
            Self::B128 => 128,
            Self::B256 => 256,
            Self::B512 => 512,
            Self::Mask => wave.lanes(),
            Self::Matrix => 16 * 16 * 32 / wave.lanes(),
            Self::HalfMatrix => 16 * 16 * 16 / wave.lanes(),
            Self::ByteMatrix => 16 * 16 * 8 / wave.lanes(),
        }
    }

    /// How many registers it takes; 0 for [`Self::None`] and [`Self::Varying`].
    #[inline]
    pub const fn dwords(self, wave: WaveSize) -> u8 {
        self.bits(wave).div_ceil(32) as u8
    }

    /// Whether it is half a register.
    #[inline]
    pub const fn is_half(self) -> bool {
        matches!(self, Self::B16 | Self::F16)
    }

    /// Whether it is one or two floats, so that negation and absolute value apply.
    #[inline]
    pub const fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64 | Self::F16x2 | Self::Bf16x2)
    }
}

bitflags::bitflags! {
    /// Effects and properties of an opcode.
    #[derive(Clone, Copy, PartialEq, Eq, Debug)]
    pub struct OpFlags: u32 {
        /// Reads SCC.
        const READS_SCC = 1;
        /// Writes SCC.
        const WRITES_SCC = 1 << 1;
        /// Depends on exec without naming it as a source.
        const READS_EXEC = 1 << 2;
        /// Writes exec, whatever its operands.
        const WRITES_EXEC = 1 << 3;
        /// Reads M0 without naming it as a source.
        const READS_M0 = 1 << 4;
        /// The last source is the old value of the first result, in the same register.
        const ACCUMULATES = 1 << 5;
        /// Sources 0 and 1 can be exchanged.
        const COMMUTES = 1 << 6;
        /// Runs on the transcendental unit, beside other VALU work.
        const TRANSCENDENTAL = 1 << 7;
        /// A 32-bit integer multiplication, at a quarter of the full rate.
        const QUARTER_RATE = 1 << 8;
        /// Runs on the slow double-precision unit.
        const DOUBLE = 1 << 9;
        /// A matrix multiplication across the wave.
        const WMMA = 1 << 10;
        /// Moves data between lanes, or between a lane and a scalar register.
        const CROSS_LANE = 1 << 11;
        /// `op_sel_hi` says which sources are 16-bit, and `abs` is an absolute value.
        const MIXED = 1 << 12;
        /// A VOP1 or VOP2 opcode without a VOP3 form.
        const SHORT_ONLY = 1 << 13;
        /// Source 1 is always the literal.
        const LITERAL_FACTOR = 1 << 14;
        /// Source 2 is always the literal.
        const LITERAL_ADDEND = 1 << 15;
        /// Reads memory, and does not write it.
        const LOAD = 1 << 16;
        /// Writes memory, and does not read it.
        const STORE = 1 << 17;
        /// Reads and writes memory.
        const ATOMIC = 1 << 18;
        /// Goes through the texture sampler.
        const SAMPLER = 1 << 19;
        /// Returns four values of the one channel in `dmask`.
        const GATHER = 1 << 20;
        /// Goes through the ray intersection unit.
        const BVH = 1 << 21;
        /// A DS opcode with two addresses.
        const TWO_OFFSETS = 1 << 22;
        /// A relative branch.
        const BRANCH = 1 << 23;
        /// Continues at an address in registers.
        const JUMP = 1 << 24;
        /// Sends the message in [`Inst::literal`](crate::Inst::literal).
        const MESSAGE = 1 << 25;
        /// Acts on or observes the wave's state, so its place among the other instructions matters.
        const ORDERED = 1 << 26;
        /// Has neither operands nor fields.
        const BARE = 1 << 27;
        /// The result is an integer, and `clamp` saturates it.
        const SATURATES = 1 << 28;
        /// Has no DPP form, although it is a full-rate operation on single words. Packed arithmetic has none
        /// whatever the guide says (Mesa, README-ISA.md).
        const NO_DPP = 1 << 29;
        /// A VALU opcode on scalar sources, with its result in an SGPR.
        const SCALAR_RESULT = 1 << 30;
    }
}

impl Op {
    /// The opcode's row.
    #[inline]
    pub fn info(self) -> &'static OpInfo {
        &table::ROWS[self as usize]
    }

    /// The mnemonic, without a suffix for the encoding.
    pub fn name(self) -> &'static str {
        table::NAMES[self as usize]
    }

    /// The opcode with this mnemonic.
    pub fn from_name(name: &str) -> Option<Self> {
        static BY_NAME: LazyLock<HashMap<&str, Op>> =
            LazyLock::new(|| Op::ALL.iter().map(|&op| (op.name(), op)).collect());
        BY_NAME.get(name).copied()
    }

    /// Whether the opcode has any of `flags`.
    #[inline]
    pub fn has(self, flags: OpFlags) -> bool {
        self.info().flags.intersects(flags)
    }

    /// The opcode that gives the same results with sources 0 and 1 exchanged.
    #[inline]
    pub fn commuted(self) -> Option<Self> {
        self.info().commuted
    }

    /// Whether the first result is in scalar registers.
    #[inline]
    pub fn writes_scalar(self) -> bool {
        let format = self.info().format;
        format.is_salu()
            || matches!(format, Format::Smem | Format::Vopc)
            || self.has(OpFlags::SCALAR_RESULT)
            || matches!(self, Self::v_readlane_b32 | Self::v_readfirstlane_b32)
    }

    /// Whether two scalar sources pick the lanes, and `op_sel` holds `fetch_inactive` and `bound_ctrl`.
    #[inline]
    pub fn selects_lanes(self) -> bool {
        matches!(self, Self::v_permlane16_b32 | Self::v_permlanex16_b32)
    }

    /// See [`Format::is_salu`].
    #[inline]
    pub fn is_salu(self) -> bool {
        self.info().format.is_salu()
    }

    /// See [`Format::is_valu`].
    #[inline]
    pub fn is_valu(self) -> bool {
        self.info().format.is_valu()
    }

    /// See [`Format::is_vmem`].
    #[inline]
    pub fn is_vmem(self) -> bool {
        self.info().format.is_vmem()
    }
}

impl fmt::Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
