//! Chooses the `s_delay_alu` hints.
//!
//! An instruction whose source is not ready stalls the ALU for all waves. A hint before it lets another wave run
//! instead. A wrong hint costs only time, so this follows the layout and ignores branches.

use wavec_isa::{Inst, Kind, OpFlags, OpInfo};

use super::timing::{CODES, Timing, row};

/// What an instruction waits for, in the code of the `instid` fields.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) struct Delay(u16);

impl Delay {
    /// How many instructions on the second delay of a hint can be.
    pub const MAX_SKIP: u32 = 5;

    /// The immediate of a hint for the next instruction.
    pub fn first(self) -> u16 {
        self.0
    }

    /// What to add to the immediate of a hint, for the instruction that is `skip` after the first one's.
    pub fn second(self, skip: u32) -> u32 {
        u32::from(self.0) << 7 | skip << 4
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Unit {
    Vector,
    Transcendental,
    Scalar,
}

/// The instruction that last wrote a register.
#[derive(Clone, Copy)]
struct Producer {
    ready_at: u32,
    /// Its place among the instructions of its unit; only short distances matter.
    serial: u16,
    unit: Unit,
}

pub(super) struct Pipeline {
    producers: [Producer; CODES],
    now: u32,
    issued: [u16; 3],
    /// When all VALU results are ready.
    drained_at: u32,
}

impl Pipeline {
    pub fn new() -> Self {
        let producers = [Producer { ready_at: 0, serial: 0, unit: Unit::Scalar }; CODES];
        Self { producers, now: 0, issued: [0; 3], drained_at: 0 }
    }

    /// Hardware holds memory instructions back until the ALU is done.
    #[inline]
    pub fn drain(&mut self) {
        self.now = self.now.max(self.drained_at) + 1;
    }

    /// Runs an ALU instruction or a VOPD pair, and returns the delay that should come before it.
    #[inline]
    pub fn issue(&mut self, halves: &[Inst], info: &OpInfo) -> Option<Delay> {
        let unit = match info.flags & (OpFlags::TRANSCENDENTAL | OpFlags::DOUBLE) {
            _ if !info.format.is_valu() => Unit::Scalar,
            OpFlags::TRANSCENDENTAL => Unit::Transcendental,
            _ => Unit::Vector,
        };
        let delay = self.await_sources(halves, unit);

        let timing = Timing::of(info);
        self.issued[unit as usize] = self.issued[unit as usize].wrapping_add(1);
        let producer =
            Producer { ready_at: self.now + u32::from(timing.latency), serial: self.issued[unit as usize], unit };
        for half in halves {
            let (first, dwords) = (usize::from(half.dst[0].code()), half.dst[0].dwords());
            if dwords > 0 {
                self.producers[first] = producer;
                self.producers[(first + usize::from(dwords) - 1) % CODES] = producer;
            }
        }
        self.drained_at = self.drained_at.max(producer.ready_at);
        self.now += u32::from(timing.issue);
        delay
    }

    #[inline]
    fn await_sources(&mut self, halves: &[Inst], unit: Unit) -> Option<Delay> {
        let mut latest = 0;
        for half in halves {
            // Lane masks are forwarded without delay.
            let third = if half.op.info().src[2] == Kind::Mask { half.src[0] } else { half.src[2] };
            for row in [half.src[0], half.src[1], third].map(row) {
                latest = latest.max(u64::from(self.producers[row].ready_at) << 32 | row as u64);
            }
        }
        let producer = self.producers[latest as usize % CODES];
        let stall = producer.ready_at.checked_sub(self.now).filter(|&cycles| cycles > 0)?;
        self.now = producer.ready_at;
        let distance = self.issued[producer.unit as usize].wrapping_sub(producer.serial);
        match producer.unit {
            Unit::Scalar => Some(Delay(8 + stall.min(3) as u16)),
            // The scalar unit waits for VALU results without a hint.
            _ if unit == Unit::Scalar => None,
            Unit::Vector => (distance < 4).then(|| Delay(1 + distance)),
            Unit::Transcendental => (distance < 3).then(|| Delay(5 + distance)),
        }
    }
}
