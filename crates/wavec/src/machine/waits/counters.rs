//! A chip's counters of unfinished memory operations, and the instructions that wait on them.

use wavec_isa::{Chip, Features, Generation, Inst, Op, Operand, WaitCounts};

/// A hardware counter of unfinished operations. No chip has all of them.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(in crate::machine) enum Counter {
    /// `vmcnt` or `loadcnt`: vector memory operations that have no counter of their own.
    Loads,
    /// `expcnt`: exports, parameter loads and locked store data.
    Exports,
    /// `lgkmcnt` or `dscnt`: LDS, and what [`Self::Scalar`] would count.
    Shared,
    /// `vscnt` or `storecnt`: vector memory operations that return nothing.
    Stores,
    Samples,
    Rays,
    /// `kmcnt`: scalar memory and messages.
    Scalar,
}

/// One more than there are, so that a [`Wait`] is a word.
pub(super) const COUNTERS: usize = 8;

/// For each [`Counter`], the count that must be reached.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(align(8))]
pub(in crate::machine) struct Wait([u8; COUNTERS]);

impl Wait {
    pub const NONE: Self = Self([u8::MAX; COUNTERS]);
    pub(super) const ALL: Self = Self([0; COUNTERS]);

    /// The counts at which the counters of `chip` stop, so that waiting for them says nothing.
    pub(super) fn limits(chip: &Chip) -> Self {
        let WaitCounts { vm, exp, lgkm } = WaitCounts::limits(chip.generation);
        Self([vm, exp, lgkm, 63, 63, 7, 31, 0])
    }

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
        self.count(counter) != u8::MAX
    }

    #[inline]
    pub fn without(self, counter: Counter) -> Self {
        self.with(counter, u8::MAX)
    }

    #[inline]
    pub fn with(mut self, counter: Counter, count: u8) -> Self {
        self.0[counter as usize] = count;
        self
    }

    /// Keeps the counters that have their bit in `counters`.
    #[inline]
    pub(super) fn only(self, counters: u8) -> Self {
        Self(std::array::from_fn(|index| if counters >> index & 1 != 0 { self.0[index] } else { u8::MAX }))
    }

    /// A bit for each counter that must reach zero.
    #[inline]
    pub(super) fn drained(self) -> u8 {
        (0..COUNTERS).map(|index| u8::from(self.0[index] == 0) << index).sum()
    }

    /// Gives `emit` the instructions that wait so on `chip`.
    #[inline]
    pub fn emit<E>(self, chip: &Chip, mut emit: impl FnMut(Inst) -> Result<(), E>) -> Result<(), E> {
        if chip.supports(Features::SPLIT_COUNTERS) {
            return self.split().try_for_each(emit);
        }
        let [vm, exp, lgkm, stores, ..] = self.0;
        if vm & exp & lgkm != u8::MAX {
            let counts = WaitCounts { vm, exp: exp.min(WaitCounts::NONE.exp), lgkm };
            emit(Inst::immediate(Op::s_waitcnt, counts.immediate(chip.generation)))?;
        }
        if self.uses(Counter::Stores) { emit(wait_for_stores(stores)) } else { Ok(()) }
    }

    /// An instruction for each counter, but that LDS shares one with loads or with stores.
    fn split(self) -> impl Iterator<Item = Inst> {
        use Counter::*;
        let partners = [(Loads, Op::s_wait_loadcnt_dscnt), (Stores, Op::s_wait_storecnt_dscnt)];
        let partner = partners.into_iter().find(|&(counter, _)| self.uses(counter) && self.uses(Shared));
        let both = |(counter, op)| Inst::immediate(op, u16::from_be_bytes([self.count(counter), self.count(Shared)]));
        let rest = partner.map_or(self, |(counter, _)| self.without(counter).without(Shared));
        let singles = &[
            (Loads, Op::s_wait_loadcnt),
            (Exports, Op::s_wait_expcnt),
            (Shared, Op::s_wait_dscnt),
            (Stores, Op::s_wait_storecnt),
            (Samples, Op::s_wait_samplecnt),
            (Rays, Op::s_wait_bvhcnt),
            (Scalar, Op::s_wait_kmcnt),
        ];
        let singles = singles.iter().filter(move |single| rest.uses(single.0));
        let singles = singles.map(move |&(counter, op)| Inst::immediate(op, rest.count(counter).into()));
        partner.map(both).into_iter().chain(singles)
    }
}

fn wait_for_stores(count: u8) -> Inst {
    Inst { literal: count.into(), ..Inst::new(Op::s_waitcnt_vscnt, &[], &[Operand::NULL]) }
}

bitflags::bitflags! {
    /// Kinds of memory operation that a fence waits for.
    #[derive(Clone, Copy, PartialEq, Eq, Debug)]
    pub struct Accesses: u8 {
        /// Vector memory operations that return data.
        const LOADS = 1;
        /// Vector memory operations that return nothing.
        const STORES = 1 << 1;
        /// LDS operations and scalar loads.
        const LDS_AND_SCALAR = 1 << 2;
    }
}

/// Fences are written in this generation's instructions on every chip, and emitted as the chip's own waits.
const FENCE_SPELLING: Generation = Generation::Gfx11;

/// The instructions, two at most, that stand for a wait for all earlier `accesses`.
pub fn wait_for(accesses: Accesses) -> impl Iterator<Item = Inst> {
    let count = |kind, none| if accesses.contains(kind) { 0 } else { none };
    let WaitCounts { vm, exp, lgkm } = WaitCounts::NONE;
    let counts = WaitCounts { vm: count(Accesses::LOADS, vm), exp, lgkm: count(Accesses::LDS_AND_SCALAR, lgkm) };
    let others = (counts != WaitCounts::NONE).then(|| Inst::immediate(Op::s_waitcnt, counts.immediate(FENCE_SPELLING)));
    others.into_iter().chain(accesses.contains(Accesses::STORES).then(|| wait_for_stores(0)))
}

/// Whether `inst` is one of [`wait_for`]'s.
#[inline]
pub fn is_fence(inst: &Inst) -> bool {
    matches!(inst.op, Op::s_waitcnt | Op::s_waitcnt_vscnt)
}

/// What a fence waits for, on a chip that counts stores in `stores`.
pub(super) fn fence_wait(fence: &Inst, stores: Counter) -> Wait {
    if fence.op == Op::s_waitcnt_vscnt {
        return Wait::NONE.with(stores, 0);
    }
    let WaitCounts { vm, exp, lgkm } = WaitCounts::from_immediate(FENCE_SPELLING, fence.literal as u16);
    let [loads, exports, shared] = [vm, exp, lgkm].map(|count| if count == 0 { 0 } else { u8::MAX });
    Wait([loads, exports, shared, u8::MAX, loads, loads, shared, u8::MAX])
}
