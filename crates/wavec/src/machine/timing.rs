//! How long ALU instructions take, for the passes that only affect speed.

use wavec_isa::{OpFlags, OpInfo, Operand};

/// Cycles, as Mesa's `aco_statistics.cpp` estimates them for RDNA 3.
#[derive(Clone, Copy, Default)]
pub(super) struct Timing {
    /// Until the next instruction can start.
    pub issue: u8,
    /// Until the result can be used.
    pub latency: u8,
}

impl Timing {
    #[inline]
    pub fn of(info: &OpInfo) -> Self {
        let slow = OpFlags::WMMA | OpFlags::DOUBLE | OpFlags::TRANSCENDENTAL | OpFlags::QUARTER_RATE;
        let (issue, latency) = match info.flags {
            flags if !flags.intersects(slow) && info.format.is_valu() => (1, 5),
            flags if !flags.intersects(slow) => {
                (1, if info.src[0].is_float() | info.dst[0].is_float() { 4 } else { 2 })
            }
            flags if flags.contains(OpFlags::WMMA) => (32, 36),
            flags if flags.contains(OpFlags::DOUBLE) => (16, 22),
            flags if flags.contains(OpFlags::TRANSCENDENTAL) => (1, 10),
            _ => (4, 8),
        };
        Self { issue, latency }
    }

    /// GCN never stalls for the ALU, but some users of these results need wait states.
    #[inline]
    pub fn of_wait_states(info: &OpInfo) -> Self {
        let latency = match info.format.is_valu() {
            true if info.flags.contains(OpFlags::CROSS_LANE) => 6,
            true => 3,
            false => 1,
        };
        Self { issue: 1, latency }
    }
}

/// The length of a table with a row for each source code.
pub(super) const CODES: usize = 512;

/// The row of an operand's first register. An empty slot gets that of the literal, which nothing writes, so that
/// reading it needs no branch.
#[inline]
pub(super) fn row(operand: Operand) -> usize {
    usize::from(if operand.is_none() { Operand::LITERAL.code() } else { operand.code() })
}
