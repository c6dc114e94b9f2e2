//! The immediates of the instructions that wait.

use crate::{Inst, Op};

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

    /// The counts in an immediate.
    #[inline]
    pub const fn from_immediate(bits: u16) -> Self {
        Self { vm: (bits >> 10) as u8, exp: bits as u8 & 7, lgkm: (bits >> 4) as u8 & 63 }
    }

    /// The immediate that holds the counts.
    #[inline]
    pub const fn immediate(self) -> u16 {
        (self.vm as u16) << 10 | (self.lgkm as u16) << 4 | self.exp as u16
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
