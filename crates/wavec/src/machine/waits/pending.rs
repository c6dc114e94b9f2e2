//! The memory operations that may be unfinished at some point, and the registers that they hold.
//!
//! The state is a short list, so saving and merging it costs as much as is outstanding.

use wavec_isa::{Inst, OpFlags, Operand};

use super::queues::{Queue, Rule, Rules};
use super::{Counter, Wait};
use crate::machine::{EXEC, has_further_addresses};

/// Registers that an unfinished operation will write, or has yet to read.
#[derive(Clone, Copy, Debug)]
struct Hold {
    registers: Operand,
    queue: Queue,
    /// The count at which the operation has surely finished.
    count: u8,
}

impl Hold {
    #[inline]
    fn key(&self) -> u32 {
        u32::from(self.registers.code()) << 16 | u32::from(self.registers.dwords()) << 8 | self.queue as u32
    }
}

/// The queues whose stores may go to scratch memory, and those that count as exports.
const SCRATCH_STORES: u16 = Queue::ScratchStore.bit() | Queue::FlatStore.bit();
const EXPORTS: u16 = u16::MAX << Queue::Parameter as u8;

#[derive(Default)]
pub(super) struct Pending {
    /// Sorted by key.
    holds: Vec<Hold>,
    /// All registers of `holds`, so that most instructions need not search them.
    held: RegisterSet,
    /// The counters that may be above zero.
    busy: u8,
    /// Of those two sets of queues, the ones that have been used since their counter was last zero.
    used: u16,
}

impl Pending {
    /// Whether `inst` may have to wait.
    #[inline]
    pub fn is_touched_by(&self, inst: &Inst) -> bool {
        if self.holds.is_empty() {
            return false;
        }
        let [a, b, c, rest @ ..] = &inst.src;
        let usual = [a, b, c, &inst.dst[0]].map(|&operand| self.held.among(operand));
        usual[0] | usual[1] | usual[2] | usual[3] != 0
            || !(inst.dst[1].is_none() && rest[0].is_none())
                && rest.iter().chain(&inst.dst[1..]).any(|&operand| self.held.among(operand) != 0)
            || self.is_busy(Counter::Exports) && inst.op.has(OpFlags::WRITES_EXEC)
    }

    /// What `inst`, which joins `queue`, must wait for.
    pub fn conflicts(&self, inst: &Inst, queue: Option<Queue>, rules: &Rules) -> Wait {
        let (mut wait, mut read) = (Wait::NONE, RegisterSet::default());
        inst.src[..if inst.src[3].is_none() { 3 } else { 8 }].iter().for_each(|&source| read.insert(source));
        if has_further_addresses(inst) {
            inst.address_words().for_each(|word| read.insert(word));
        }
        let implied = if inst.op.has(OpFlags::WRITES_EXEC) { EXEC } else { Operand::NONE };
        for hold in &self.holds {
            let is_read = read.among(hold.registers) != 0 && !hold.queue.holds_sources();
            let is_written = [inst.dst[0], inst.dst[1], implied].iter().any(|result| result.overlaps(hold.registers));
            if is_read || is_written && !(queue == Some(hold.queue) && rules[hold.queue].writes_in_order) {
                wait = wait.and(Wait::NONE.with(rules[hold.queue].counter, hold.count));
            }
        }
        // LLVM trusts no count of exports while several kinds are open.
        let is_mixed = wait.uses(Counter::Exports) && !(self.used & EXPORTS).is_power_of_two();
        if is_mixed { wait.with(Counter::Exports, 0) } else { wait }
    }

    /// Forgets what `wait` waits for, and returns the part of it that is needed.
    #[inline]
    pub fn wait(&mut self, wait: Wait, rules: &Rules) -> Wait {
        if wait == Wait::NONE {
            return wait;
        }
        let wait = wait.only(self.busy);
        self.busy &= !wait.drained();
        let drained = |counter, queues| if wait.count(counter) == 0 { queues } else { 0 };
        self.used &= !(drained(Counter::Stores, SCRATCH_STORES) | drained(Counter::Exports, EXPORTS));
        self.holds.retain(|hold| hold.count < wait.count(rules[hold.queue].counter));
        self.list_held();
        wait
    }

    /// Counts one more operation in `queue`.
    #[inline]
    pub fn issue(&mut self, queue: Queue, rules: &Rules) {
        let Rule { counter, highest, follows, .. } = rules[queue];
        self.busy |= 1 << counter as u8;
        self.used |= queue.bit() & (SCRATCH_STORES | EXPORTS);
        if follows != 0 {
            for hold in &mut self.holds {
                hold.count += u8::from(follows & hold.queue.bit() != 0 && hold.count < highest);
            }
        }
    }

    /// Notes that the operation just issued holds these registers.
    #[inline]
    pub fn hold(&mut self, operands: &[Operand], queue: Queue) {
        for &registers in operands.iter().filter(|registers| !registers.is_none()) {
            let hold = Hold { registers, queue, count: 0 };
            match self.holds.binary_search_by_key(&hold.key(), Hold::key) {
                Ok(index) => self.holds[index] = hold,
                Err(index) => self.holds.insert(index, hold),
            }
            self.held.insert(registers);
        }
    }

    /// Whether it pays, and is safe, to give the VGPRs back here. Scratch goes with them, so no store may be on its
    /// way there; and the message waits for exports, which take as long as stores (Mesa, `aco_insert_waitcnt.cpp`).
    pub fn gains_by_release(&self) -> bool {
        self.is_busy(Counter::Stores)
            && self.used & SCRATCH_STORES == 0
            && !self.holds.iter().any(|hold| hold.queue.holds_sources())
    }

    /// Makes the first use of any register drain the counters.
    pub fn assume_worst(&mut self, rules: &Rules) {
        use Queue::*;
        for queue in [FlatLoad, Sample, Ray, FlatAsLds, Scalar, Parameter] {
            self.issue(queue, rules);
            for code in (0..128).chain(Operand::FIRST_VGPR..512).step_by(32) {
                self.hold(&[Operand::new(code, 32)], queue);
            }
        }
        self.issue(FlatStore, rules);
    }

    #[inline]
    fn is_busy(&self, counter: Counter) -> bool {
        self.busy >> counter as u8 & 1 != 0
    }

    fn list_held(&mut self) {
        self.held = RegisterSet::default();
        self.holds.iter().for_each(|hold| self.held.insert(hold.registers));
    }
}

/// What is pending on entry to each block.
#[derive(Default)]
pub(super) struct Snapshots {
    blocks: Vec<Snapshot>,
    holds: Vec<Hold>,
}

#[derive(Clone, Copy, Default)]
struct Snapshot {
    start: usize,
    end: usize,
    busy: u8,
    used: u16,
}

impl Snapshots {
    pub fn reset(&mut self, blocks: usize) {
        self.holds.clear();
        self.blocks.clear();
        self.blocks.resize(blocks, Snapshot::default());
    }

    pub fn restore(&self, block: usize, pending: &mut Pending) {
        let Snapshot { start, end, busy, used } = self.blocks[block];
        (pending.busy, pending.used) = (busy, used);
        pending.holds.clear();
        pending.holds.extend_from_slice(&self.holds[start..end]);
        pending.list_held();
    }

    /// Adds `pending` to a block's snapshot, and says whether that has grown.
    pub fn merge(&mut self, block: usize, pending: &Pending) -> bool {
        let Snapshot { start: mut old, end, busy, used } = self.blocks[block];
        self.blocks[block].busy |= pending.busy;
        self.blocks[block].used |= pending.used;
        let (start, mut has_grown) = (self.holds.len(), false);
        for &(mut hold) in &pending.holds {
            while old < end && self.holds[old].key() < hold.key() {
                self.holds.push(self.holds[old]);
                old += 1;
            }
            if old < end && self.holds[old].key() == hold.key() {
                has_grown |= hold.count < self.holds[old].count;
                hold.count = hold.count.min(self.holds[old].count);
                old += 1;
            } else {
                has_grown = true;
            }
            self.holds.push(hold);
        }
        if has_grown {
            self.holds.extend_from_within(old..end);
            (self.blocks[block].start, self.blocks[block].end) = (start, self.holds.len());
        } else {
            self.holds.truncate(start);
        }
        has_grown || pending.busy & !busy != 0 || pending.used & !used != 0
    }
}

/// A set of source codes. Words overlap by half, so that any operand lies within one of them.
#[derive(Default)]
struct RegisterSet([u64; 18]);

impl RegisterSet {
    /// The word for `operand`, and its bits there.
    #[inline]
    fn locate(operand: Operand) -> (usize, u64) {
        (usize::from(operand.code() / 32) + 1, ((1 << operand.dwords()) - 1) << (operand.code() % 32))
    }

    #[inline]
    fn insert(&mut self, operand: Operand) {
        let (word, bits) = Self::locate(operand);
        self.0[word - 1] |= bits << 32;
        self.0[word] |= bits;
        self.0[word + 1] |= bits >> 32;
    }

    /// Not zero if a register of `operand` is in the set.
    #[inline]
    fn among(&self, operand: Operand) -> u64 {
        let (word, bits) = Self::locate(operand);
        self.0[word] & bits
    }
}
