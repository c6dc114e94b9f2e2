//! The immediates of the instructions that wait.

use crate::{Generation, Inst, Op};

/// The counts of `s_waitcnt`: execution goes on when at most so many operations are unfinished.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct WaitCounts {
    /// Vector memory operations that return data.
    pub vm: u8,
    /// Exports and parameter loads.
    pub exp: u8,
    /// LDS, scalar memory and messages.
    pub lgkm: u8,
}

impl WaitCounts {
    /// The largest counts, which wait for nothing.
    pub const NONE: Self = Self { vm: 63, exp: 7, lgkm: 63 };

    /// The largest counts that a generation's counters hold. On GFX12, `lgkm` is that of LDS; `s_wait_kmcnt` holds 31,
    /// `s_wait_bvhcnt` 7 and the others 63.
    #[inline]
    pub const fn limits(generation: Generation) -> Self {
        match generation {
            Generation::Gfx6 | Generation::Gfx7 | Generation::Gfx8 => Self { vm: 15, exp: 7, lgkm: 15 },
            Generation::Gfx9 => Self { vm: 63, exp: 7, lgkm: 15 },
            _ => Self::NONE,
        }
    }

    /// The counts in an immediate. One that is at its limit becomes that of [`Self::NONE`].
    #[inline]
    pub fn from_immediate(generation: Generation, bits: u16) -> Self {
        if generation >= Generation::Gfx11 {
            return Self { vm: (bits >> 10) as u8, exp: bits as u8 & 7, lgkm: (bits >> 4) as u8 & 63 };
        }
        let limits = Self::limits(generation);
        let count = |bits: u16, limit: u8| if bits as u8 & limit == limit { 63 } else { bits as u8 & limit };
        let vm = count(bits & 15 | bits >> 14 << 4, limits.vm);
        Self { vm, exp: (bits >> 4) as u8 & 7, lgkm: count(bits >> 8, limits.lgkm) }
    }

    /// The immediate that holds the counts, each cut to its limit.
    #[inline]
    pub fn immediate(self, generation: Generation) -> u16 {
        let limits = Self::limits(generation);
        let [vm, exp, lgkm] = [self.vm.min(limits.vm), self.exp, self.lgkm.min(limits.lgkm)].map(u16::from);
        match generation {
            _ if generation >= Generation::Gfx11 => vm << 10 | lgkm << 4 | exp,
            _ => vm >> 4 << 14 | lgkm << 8 | exp << 4 | vm & 15,
        }
    }
}

bitflags::bitflags! {
    /// The fields of `s_waitcnt_depctr`, as a set of the counters that must fall to zero.
    #[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
    pub struct Dependencies: u16 {
        /// SALU writes of SGPRs.
        const SA_SDST = 1;
        /// VALU writes of VCC.
        const VA_VCC = 1 << 1;
        /// Memory instructions that have not read their VGPRs yet.
        const VM_VSRC = 7 << 2;
        /// VALU writes of SGPRs other than VCC.
        const VA_SDST = 7 << 9;
        /// VALU writes of VGPRs.
        const VA_VDST = 15 << 12;
    }
}

impl Dependencies {
    /// The bits of the immediate that belong to some counter.
    const USED: u16 = 0xff9f;

    /// The counters that an immediate waits down to zero.
    #[inline]
    pub fn from_immediate(bits: u16) -> Self {
        Self::all().iter().filter(|counter| bits & counter.bits() == 0).collect()
    }

    /// The instruction that waits for these counters.
    #[inline]
    pub const fn wait(self) -> Inst {
        Inst::immediate(Op::s_waitcnt_depctr, Self::USED & !self.bits())
    }
}

/// The message of `s_sendmsg` that gives a wave's VGPRs back while its stores are still under way.
pub const DEALLOC_VGPRS: u16 = 3;
