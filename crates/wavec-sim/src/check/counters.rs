//! Wait counters: a memory instruction is taken to be unfinished until a wait proves otherwise.

use crate::access::Path;
use crate::bits::field;
use crate::code::{Action, Step};
use crate::export::target;
use crate::registers::Registers;
use crate::scalar::{Control, Counter};
use crate::settings::{Role, Settings};
use crate::wave::Wave;
use crate::{Hazard, Problem};
use std::collections::VecDeque;
use wavec_isa::Operand;

/// A wave stalls rather than let a counter pass this.
const MOST_IN_FLIGHT: usize = 63;
/// The same for expcnt, which is narrower.
const MOST_EXPORTS: usize = 7;

struct Unfinished {
    path: Path,
    results: Registers,
    lanes: u64,
    offset: i64,
    /// The wave's clock once it had issued this.
    clock: u64,
    /// It writes LDS or scratch, and nothing yet orders that before what follows.
    writes_on_chip: bool,
    to_ring: bool,
}

/// An export that may not have read its registers yet.
struct Unsent {
    /// Its data, and exec.
    registers: Registers,
    offset: i64,
}

/// What a wave's waits prove of its writes. Times are on the wave's clock.
pub(crate) struct Progress {
    /// Vector memory writes from before this time have landed.
    pub stored_before: u64,
    /// Those from before this time have at least left the wave.
    pub sent_before: u64,
    pub lds_is_written: bool,
}

pub(super) struct Counters {
    /// By [`Queue`], oldest first.
    queues: [VecDeque<Unfinished>; 7],
    /// Positions, primitives, dual-source colours and the rest; each kind leaves in order.
    exports: [VecDeque<Unsent>; 4],
    /// The registers of all those exports.
    unsent: Registers,
    /// The results of everything in the queues.
    pending: Registers,
    sent_before: u64,
    memory_ordered: bool,
    wgp_mode: bool,
    alone: bool,
    ring: Option<u64>,
}

/// Instructions that count down in order. Scalar ones do not, so only zero proves anything of them.
#[derive(Clone, Copy)]
enum Queue {
    Scalar,
    Lds,
    Loads,
    /// Used only if RSRC1 does not order samples with other loads.
    Samples,
    /// The same for BVH nodes.
    Rays,
    Stores,
    Parameters,
}

impl Counters {
    pub fn new(settings: &Settings, alone: bool) -> Self {
        let Settings { memory_ordered, wgp_mode, .. } = *settings;
        let ring = if let Role::Vertex(role) = settings.role { Some(role.ring) } else { None };
        let (queues, exports, pending, unsent) = Default::default();
        Self { queues, exports, unsent, pending, sent_before: 0, memory_ordered, wgp_mode, alone, ring }
    }

    pub fn progress(&self) -> Progress {
        Progress {
            stored_before: self.queues[Queue::Stores as usize].front().map_or(u64::MAX, |store| store.clock),
            sent_before: self.sent_before,
            lds_is_written: self.unordered_write(Queue::Lds).is_none(),
        }
    }

    /// Whether a store to the attribute ring may be unfinished.
    pub fn storing_attributes(&self) -> bool {
        self.queues[Queue::Stores as usize].iter().any(|store| store.to_ring)
    }

    /// Whether a store that other waves could see may be unfinished.
    pub fn storing_to_memory(&self) -> bool {
        self.queues[Queue::Stores as usize].iter().any(|store| store.lanes != 0 && !store.writes_on_chip)
    }

    #[inline]
    pub fn admit(&mut self, step: &Step, wave: &Wave) -> Result<(), Problem> {
        let profile = &step.profile;
        if profile.interpolation {
            self.wait(Counter::Exports, step.inst.literal);
        }
        if self.unsent.meets(profile.writes) {
            self.check_exports(profile.writes)?;
        }
        if self.pending.meets(profile.reads | profile.writes) {
            self.check_conflicts(step, wave.exec())?;
        }
        if let Some(path) = profile.path {
            self.issue(path, step, wave);
        }
        match step.action {
            Action::Control(control) => self.control(control, step, wave),
            Action::Export => {
                self.export(step);
                Ok(())
            }
            _ => Ok(()),
        }
    }

    /// A register's idle lanes are no safer than its active ones, except from another load.
    fn check_conflicts(&self, step: &Step, exec: u64) -> Result<(), Problem> {
        let profile = &step.profile;
        for earlier in self.queues.iter().flatten() {
            let may_overwrite = match (earlier.path, profile.path) {
                (Path::Load | Path::Sample | Path::Ray, Some(later @ (Path::Load | Path::Sample | Path::Ray))) => {
                    earlier.path == later || earlier.lanes & exec == 0
                }
                (path, later) => path != Path::Scalar && Some(path) == later,
            };
            let conflict = earlier.results & if may_overwrite { profile.reads } else { profile.reads | profile.writes };
            if !conflict.is_empty() {
                return Err(Problem::MissingWait { register: conflict.first_name(), load: earlier.offset });
            }
        }
        Ok(())
    }

    fn check_exports(&self, writes: Registers) -> Result<(), Problem> {
        let earlier = self.exports.iter().flatten().find(|export| export.registers.meets(writes));
        earlier.map_or(Ok(()), |export| {
            Err(Problem::UnsentExport { register: (export.registers & writes).first_name(), export: export.offset })
        })
    }

    fn export(&mut self, step: &Step) {
        let kind = match step.inst.export().target {
            target::FIRST_POSITION..target::PRIMITIVE => 0,
            target::PRIMITIVE => 1,
            target::DUAL_SOURCE.. => 2,
            _ => 3,
        };
        let registers = step.profile.reads | Registers::of([Operand::EXEC_LO.with_dwords(2)]);
        self.exports[kind].push_back(Unsent { registers, offset: step.offset });
        self.retire_exports(MOST_EXPORTS);
    }

    fn retire_exports(&mut self, keep: usize) {
        self.exports.iter_mut().for_each(|kind| drop(kind.drain(..kind.len().saturating_sub(keep))));
        self.unsent = self.exports.iter().flatten().fold(Registers::default(), |all, export| all | export.registers);
    }

    fn issue(&mut self, path: Path, step: &Step, wave: &Wave) {
        let queue = match path {
            Path::Scalar => Queue::Scalar,
            Path::Lds => Queue::Lds,
            Path::Sample if !self.memory_ordered => Queue::Samples,
            Path::Ray if !self.memory_ordered => Queue::Rays,
            Path::Load | Path::Sample | Path::Ray => Queue::Loads,
            Path::Store => Queue::Stores,
            Path::Parameter => Queue::Parameters,
        };
        let (lanes, to_ring) = (wave.exec(), self.ring.is_some_and(|ring| super::stores_to(ring, step, wave)));
        let writes_on_chip = lanes != 0 && matches!(&step.action, Action::Access(access) if access.writes_on_chip());
        let results = step.profile.writes;
        self.queues[queue as usize].push_back(Unfinished {
            path,
            results,
            lanes,
            offset: step.offset,
            clock: wave.clock + 1,
            writes_on_chip,
            to_ring,
        });
        self.pending = self.pending | results;
        match path {
            Path::Scalar => {}
            Path::Parameter => self.retire(queue, MOST_EXPORTS),
            _ => self.retire(queue, MOST_IN_FLIGHT),
        }
    }

    fn retire(&mut self, queue: Queue, keep: usize) {
        let queue = &mut self.queues[queue as usize];
        let finished = queue.drain(..queue.len().saturating_sub(keep));
        if finished.fold(false, |any, finished| any | !finished.results.is_empty()) {
            self.pending = self.queues.iter().flatten().fold(Registers::default(), |all, entry| all | entry.results);
        }
    }

    fn wait(&mut self, counter: Counter, count: u32) {
        let queues: &[Queue] = match counter {
            Counter::Loads => &[Queue::Loads, Queue::Samples, Queue::Rays],
            Counter::Stores => &[Queue::Stores],
            Counter::Lgkm if count == 0 => &[Queue::Lds, Queue::Scalar],
            Counter::Lgkm => &[Queue::Lds],
            Counter::Exports => {
                self.retire_exports(count as usize);
                &[Queue::Parameters]
            }
        };
        queues.iter().for_each(|&queue| self.retire(queue, count as usize));
    }

    fn unordered_write(&self, queue: Queue) -> Option<i64> {
        self.queues[queue as usize].iter().find(|entry| entry.writes_on_chip).map(|entry| entry.offset)
    }

    fn control(&mut self, control: Control, step: &Step, wave: &Wave) -> Result<(), Problem> {
        let immediate = step.inst.literal;
        match control {
            Control::Wait => {
                self.wait(Counter::Loads, field(immediate, 10, 6));
                self.wait(Counter::Lgkm, field(immediate, 4, 6));
                self.wait(Counter::Exports, field(immediate, 0, 3));
            }
            Control::WaitFor(counter) => {
                self.wait(counter, field(immediate.wrapping_add(wave.scalar(step.inst.src[0], 0)), 0, 6));
            }
            Control::WaitIdle => {
                [Counter::Loads, Counter::Stores, Counter::Lgkm, Counter::Exports]
                    .into_iter()
                    .for_each(|counter| self.wait(counter, 0));
            }
            // Within one compute unit, LDS takes accesses in the order in which they leave their
            // waves, and vm_vsrc=0 says that they have left.
            Control::WaitForAlu if field(immediate, 2, 3) == 0 && !self.wgp_mode => {
                self.sent_before = wave.clock + 1;
                self.queues[Queue::Lds as usize].iter_mut().for_each(|entry| entry.writes_on_chip = false);
            }
            Control::Barrier if !self.alone => {
                return self
                    .unordered_write(Queue::Lds)
                    .map_or(Ok(()), |offset| Err(Problem::UnfinishedLdsWrite(offset)));
            }
            // Scratch is released along with the registers.
            Control::Release if self.unordered_write(Queue::Stores).is_some() => {
                return Err(Problem::Hazard(Hazard::ReleaseBeforeScratchStore));
            }
            _ => {}
        }
        Ok(())
    }
}
