//! Decides which memory operations each instruction must wait for.
//!
//! Hardware never waits for a load by itself. It counts unfinished operations, and `s_waitcnt` stalls until a count
//! is low enough. So a register is safe once the count is no more than the number of later operations that cannot
//! finish before the one that uses it.

mod pending;

use std::ops::Range;

use wavec_isa::{Form, Format, Generation, Inst, Op, OpFlags, Operand, WaitCounts};

use super::flow::{Analysis, Flow};
use super::{Code, Settings};
use pending::{Pending, Queue, Snapshots};

/// A hardware counter of unfinished operations.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Counter {
    /// `vmcnt`: vector memory operations that return data.
    Loads,
    /// `expcnt`: exports and parameter loads.
    Exports,
    /// `lgkmcnt`: LDS, scalar memory and messages.
    Shared,
    /// `vscnt`: vector memory operations that return nothing.
    Stores,
}

/// For each [`Counter`], the count that must be reached.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) struct Wait([u8; 4]);

impl Wait {
    pub const NONE: Self = Self([WaitCounts::NONE.vm, WaitCounts::NONE.exp, WaitCounts::NONE.lgkm, 63]);
    const ALL: Self = Self([0; 4]);

    /// Waits for all that either waits for.
    #[inline]
    pub fn and(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index].min(other.0[index])))
    }

    #[inline]
    pub fn count(self, counter: Counter) -> u8 {
        self.0[counter as usize]
    }

    #[inline]
    pub fn uses(self, counter: Counter) -> bool {
        self.count(counter) != Self::NONE.count(counter)
    }

    #[inline]
    pub fn without(self, counter: Counter) -> Self {
        self.with(counter, Self::NONE.count(counter))
    }

    #[inline]
    fn with(mut self, counter: Counter, count: u8) -> Self {
        self.0[counter as usize] = count;
        self
    }

    /// What `inst` waits for, if it is a wait.
    #[inline]
    pub fn of(inst: &Inst) -> Option<Self> {
        match inst.op {
            Op::s_waitcnt => {
                let WaitCounts { vm, exp, lgkm } = WaitCounts::from_immediate(Generation::Gfx11, inst.literal as u16);
                Some(Self([vm, exp, lgkm, 0]).without(Counter::Stores))
            }
            Op::s_waitcnt_vscnt => Some(Self::NONE.with(Counter::Stores, inst.literal as u8)),
            _ => None,
        }
    }

    /// The instructions, two at most, that wait so.
    pub fn insts(self) -> impl Iterator<Item = Inst> {
        let [vm, exp, lgkm, stores] = self.0;
        let counts = WaitCounts { vm, exp, lgkm };
        let for_stores = || Inst { literal: stores.into(), ..Inst::new(Op::s_waitcnt_vscnt, &[], &[Operand::NULL]) };
        let for_others =
            (counts != WaitCounts::NONE).then(|| Inst::immediate(Op::s_waitcnt, counts.immediate(Generation::Gfx11)));
        for_others.into_iter().chain(self.uses(Counter::Stores).then(for_stores))
    }
}

bitflags::bitflags! {
    /// Kinds of memory operation that a fence waits for.
    #[derive(Clone, Copy, PartialEq, Eq, Debug)]
    pub struct Accesses: u8 {
        /// Vector memory operations that return data.
        const LOADS = 1 << Counter::Loads as u8;
        /// Vector memory operations that return nothing.
        const STORES = 1 << Counter::Stores as u8;
        /// LDS operations and scalar loads.
        const LDS_AND_SCALAR = 1 << Counter::Shared as u8;
    }
}

/// The instructions, two at most, that wait for all earlier `accesses`.
pub fn wait_for(accesses: Accesses) -> impl Iterator<Item = Inst> {
    Wait::ALL.only(accesses.bits()).insts()
}

impl Wait {
    /// Keeps the counters that have their bit in `counters`.
    #[inline]
    fn only(self, counters: u8) -> Self {
        Self(std::array::from_fn(|index| if counters >> index & 1 != 0 { self.0[index] } else { Self::NONE.0[index] }))
    }
}

/// What the pass has found.
#[derive(Default)]
pub(super) struct Waits {
    /// What must finish before each instruction. For a wait in the input, this is what remains of it.
    pub before: Vec<Wait>,
    /// For each block, whether its `s_endpgm` should give the VGPRs back first.
    pub releases_vgprs: Vec<bool>,
}

#[derive(Default)]
pub(super) struct WaitPlanner {
    waits: Waits,
    pending: Pending,
    entries: Snapshots,
    force_waits: bool,
    release_vgprs: bool,
}

impl WaitPlanner {
    pub fn plan(&mut self, code: &Code, settings: &Settings, flow: &mut Flow) -> &Waits {
        (self.force_waits, self.release_vgprs) = (settings.force_waits, settings.release_vgprs);
        // Every visit writes its part of these.
        self.waits.before.resize(code.insts.len(), Wait::NONE);
        self.waits.releases_vgprs.resize(code.blocks.len(), false);
        self.entries.reset(code.blocks.len());
        flow.solve(code, self);
        &self.waits
    }

    /// The wait before an instruction that does more than compute.
    fn step_with_effects(&mut self, inst: &Inst) -> Wait {
        let info = inst.op.info();
        let queue = Queue::of(inst);
        let wait = match Wait::of(inst) {
            _ if self.force_waits || info.flags.contains(OpFlags::JUMP) => Wait::ALL,
            Some(fence) => fence,
            None if self.pending.is_touched_by(inst) => self.pending.conflicts(inst, queue),
            None => Wait::NONE,
        };
        let wait = self.pending.wait(wait);
        let Some(queue) = queue else { return wait };

        self.pending.issue(queue);
        if queue.holds_sources() {
            self.pending.hold_sources(inst, queue);
        }
        let mut hold_results = |queue| inst.dst.into_iter().for_each(|result| self.pending.hold(result, queue));
        hold_results(queue);
        // These count twice.
        if info.format == Format::Flat {
            hold_results(Queue::Scalar);
            self.pending.issue(Queue::Scalar);
        } else if info.format == Format::Ds && inst.memory().gds {
            self.pending.issue(Queue::GdsSources);
            self.pending.hold_sources(inst, Queue::GdsSources);
        }
        wait
    }
}

impl Analysis for WaitPlanner {
    fn visit(&mut self, block: usize, insts: &[Inst], range: Range<usize>) {
        self.entries.restore(block, &mut self.pending);
        self.waits.before[range.clone()].fill(Wait::NONE);
        for (index, inst) in range.clone().zip(&insts[range]) {
            let info = inst.op.info();
            let is_alu = (info.format.is_valu() || info.format.is_salu())
                && !info.flags.intersects(OpFlags::ORDERED | OpFlags::JUMP | OpFlags::MESSAGE);
            let wait = if !is_alu || self.force_waits {
                self.step_with_effects(inst)
            } else if self.pending.is_touched_by(inst) {
                self.pending.wait(self.pending.conflicts(inst, None))
            } else {
                continue;
            };
            let noted = &mut self.waits.before[index - usize::from(inst.form == Form::DualY)];
            *noted = noted.and(wait);
        }
        self.waits.releases_vgprs[block] = self.release_vgprs && self.pending.gains_by_release();
    }

    fn merge_into(&mut self, block: usize) -> bool {
        self.entries.merge(block, &self.pending)
    }

    fn assume_worst(&mut self, block: usize) {
        self.pending.assume_worst();
        self.merge_into(block);
    }
}
