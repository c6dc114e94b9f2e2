//! Moves loads up, with the arithmetic for their addresses, so that their latencies overlap.
//!
//! Straight code is cut into *windows*. Each load tries to join the loads at the start of the present
//! window; if a dependency, a store or the register budget forbids that, it starts the next. Scalar
//! loads and those of attributes go before vector ones, which often need them. Everything else keeps its order.

use super::liveness::{Liveness, Pressure};
use super::{Class, Flags, Inst, Opcode, Program};
use smallvec::SmallVec;
use wavec_isa::{Format, OpFlags};

/// A load takes at most this many other instructions along.
const MAX_SLICE: usize = 15;
/// A window is at most this long, and has at most this many loads.
const MAX_WINDOW: u32 = 384;
const MAX_LOADS: u32 = 32;
/// Linear VGPRs add to the peak of the ordinary ones wherever they are live, so few are moved.
const MAX_LINEAR: u32 = 3;
/// Code is starved only if the budget makes it wait for this many single loads from memory.
const MIN_STARVED: u32 = 8;
/// A wait in a loop counts as this many.
const LOOP_WEIGHT: u32 = 4;

/// Where in its window an instruction goes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Tier {
    ScalarAddress,
    ScalarLoad,
    VectorAddress,
    VectorLoad,
    Rest,
}

/// Memories whose loads must not pass stores to them.
const LDS: u8 = 1;
const SCRATCH: u8 = 2;
const DEVICE: u8 = 4;

#[derive(Default)]
struct Window {
    start: u32,
    loads: u32,
    written: u8,
    /// The highest pressure in it, with what has moved.
    peak: Pressure,
    linear: u32,
    memory_loads: u32,
    is_reordered: bool,
}

/// The scheduler's buffers, which are reused.
#[derive(Default)]
pub struct Scheduler {
    /// For each temporary, one more than the index of the instruction that wrote it last.
    written_at: Vec<u32>,
    /// For each instruction, that entry of its last result before it ran.
    updated: Vec<u32>,
    /// For each instruction of the window.
    tiers: Vec<Tier>,
    sorted: Vec<Inst>,
    window: Window,
    /// The windows that wait for memory, and those of them in which a second load found no VGPRs.
    waiting: u32,
    starved: u32,
    is_in_loop: bool,
}

/// The pressure up to which loads are moved.
#[derive(Clone, Copy)]
pub struct Allowance {
    /// Vector memory is slow enough to be worth more registers, the more so in each iteration of a loop.
    pub for_memory: Pressure,
    pub for_memory_in_loops: Pressure,
    pub for_others: Pressure,
}

/// Those of a load's address, and its own.
fn tiers_of(format: Format) -> (Tier, Tier) {
    match format {
        Format::Smem | Format::Ldsdir => (Tier::ScalarAddress, Tier::ScalarLoad),
        _ => (Tier::VectorAddress, Tier::VectorLoad),
    }
}

fn memory_of(format: Format) -> u8 {
    match format {
        Format::Ds => LDS,
        Format::Scratch => SCRATCH,
        _ => DEVICE,
    }
}

/// Whether nothing may pass an instruction. Among these are all that write exec, M0 or the float mode.
pub(super) fn is_fence(program: &Program, inst: &Inst) -> bool {
    match inst.opcode {
        Opcode::Machine(op) => {
            op.has(OpFlags::WRITES_EXEC | OpFlags::ORDERED | OpFlags::BARE)
                || inst.flags.contains(Flags::VOLATILE)
                || (op.is_salu() && program.results(inst).first().is_some_and(|result| !result.is_temp()))
        }
        Opcode::Copy | Opcode::Pack | Opcode::CodeAddress => false,
        Opcode::WholeWave | Opcode::Jump | Opcode::Label | Opcode::Edge(_) => true,
    }
}

/// Whether an instruction depends on nothing but its sources, and nothing on its SCC.
fn is_movable(program: &Program, index: usize) -> bool {
    let inst = &program.insts[index];
    let Opcode::Machine(op) = inst.opcode else { return true };
    let touches_scc = |inst: &Inst| match inst.opcode {
        Opcode::Machine(op) if op.has(OpFlags::READS_SCC) => Some(true),
        Opcode::Machine(op) => op.has(OpFlags::WRITES_SCC).then_some(false),
        Opcode::Edge(taken) => Some(matches!(taken, super::Taken::SccSet | super::Taken::SccClear)),
        _ => None,
    };
    let is_scc_read = || program.insts[index + 1..].iter().find_map(touches_scc) == Some(true);
    (op.is_valu() || op.is_salu())
        && !op.has(OpFlags::READS_SCC | OpFlags::WMMA)
        // Nothing reads a product before both its halves are complete.
        && (!inst.flags.contains(Flags::UPDATES) || op == wavec_isa::Op::v_mad_u16)
        && !(op.has(OpFlags::WRITES_SCC) && is_scc_read())
}

impl Scheduler {
    /// Keeps the pressure within `budget`, where it was within it.
    pub fn schedule(&mut self, program: &mut Program, liveness: &Liveness, budget: Allowance) {
        self.written_at.clear();
        self.written_at.resize(program.temps.len(), 0);
        self.updated.clear();
        self.tiers.clear();
        (self.window, self.waiting, self.starved) = (Window::default(), 0, 0);
        self.is_in_loop = false;
        let mut loop_end = 0;
        for (index, &pressure) in liveness.pressures.iter().enumerate() {
            let inst = program.insts[index];
            let mut previous = 0;
            for temp in program.results(&inst).iter().flat_map(|result| result.ids()) {
                previous = std::mem::replace(&mut self.written_at[temp as usize], index as u32 + 1);
            }
            self.updated.push(previous);
            if is_fence(program, &inst) {
                self.start_window(program, index + 1);
                if inst.opcode == Opcode::Label {
                    loop_end = loop_end.max(liveness.labels[inst.imm as usize].back_edge.unwrap_or(0));
                }
                self.is_in_loop = (index as u32) < loop_end;
                continue;
            }
            self.tiers.push(Tier::Rest);
            match inst.opcode {
                Opcode::Machine(op) if op.has(OpFlags::STORE | OpFlags::ATOMIC) => {
                    self.window.written |= memory_of(op.info().format);
                }
                Opcode::Machine(op) if op.has(OpFlags::LOAD) => {
                    let format = op.info().format;
                    if !self.try_hoist(program, index, format, budget) {
                        self.tiers.pop();
                        self.start_window(program, index);
                        self.tiers.push(tiers_of(format).1);
                    }
                    self.window.memory_loads += u32::from(format.is_vmem());
                }
                _ => {}
            }
            self.window.peak = self.window.peak.max(pressure);
        }
        self.start_window(program, program.insts.len());
    }

    /// Whether many waits for memory in the last schedule are for one load, only for want of VGPRs. More of those then
    /// hide more latency than the waves that they cost.
    pub fn is_starved(&self) -> bool {
        self.starved >= MIN_STARVED && 3 * self.starved > self.waiting
    }

    fn weight(&self) -> u32 {
        if self.is_in_loop { LOOP_WEIGHT } else { 1 }
    }

    fn try_hoist(&mut self, program: &Program, load: usize, format: Format, budget: Allowance) -> bool {
        let window = &self.window;
        let start = window.start as usize;
        let passes_store =
            window.written & memory_of(format) != 0 && !program.insts[load].flags.contains(Flags::INVARIANT);
        if passes_store || load as u32 - window.start > MAX_WINDOW || window.loads == MAX_LOADS {
            return false;
        }
        let (address_tier, load_tier) = tiers_of(format);
        let budget = match format.is_vmem() {
            true if self.is_in_loop => budget.for_memory_in_loops,
            true => budget.for_memory,
            false => budget.for_others,
        };
        let mut slice: SmallVec<[usize; MAX_SLICE + 1]> = SmallVec::from_slice(&[load]);
        let (mut moved, mut linear) = (Pressure::default(), window.linear);
        let mut next = 0;
        while let Some(&index) = slice.get(next) {
            next += 1;
            let inst = &program.insts[index];
            for result in program.results(inst).iter().filter(|_| !inst.flags.contains(Flags::UPDATES)) {
                linear += u32::from(result.is_temp() && program.class(result.id) == Class::Linear);
                *(if result.is_vgpr() { &mut moved.vgprs } else { &mut moved.sgprs }) += u32::from(result.len);
            }
            let writers =
                program.sources(inst).iter().flat_map(|source| source.ids()).map(|temp| self.written_at[temp as usize]);
            for written_at in writers.chain([self.updated[index]]) {
                let Some(writer) = (written_at as usize).checked_sub(1).filter(|&at| at >= start) else {
                    continue;
                };
                if self.tiers[writer - start] <= address_tier || slice.contains(&writer) {
                    continue;
                }
                if slice.len() > MAX_SLICE || !is_movable(program, writer) {
                    return false;
                }
                slice.push(writer);
            }
        }
        moved.vgprs = self.vgprs_kept(program, &slice, format, moved.vgprs);
        let exceeds = |peak: u32, more: u32, budget: u32| more > 0 && peak + more > budget;
        if linear > MAX_LINEAR || exceeds(window.peak.sgprs, moved.sgprs, budget.sgprs) {
            return false;
        }
        if exceeds(window.peak.vgprs, moved.vgprs, budget.vgprs) {
            self.starved += self.weight() * u32::from(format.is_vmem() && window.memory_loads == 1);
            return false;
        }
        for &index in &slice {
            self.tiers[index - start] = if index == load { load_tier } else { address_tier };
        }
        let window = &mut self.window;
        window.peak = Pressure { sgprs: window.peak.sgprs + moved.sgprs, vgprs: window.peak.vgprs + moved.vgprs };
        window.linear = linear;
        window.loads += 1;
        window.is_reordered = true;
        true
    }

    /// How many of the VGPRs that a load and its slice write stay taken. The others die in the slice.
    fn vgprs_kept(&self, program: &Program, slice: &[usize], format: Format, written: u32) -> u32 {
        // An image's coordinates are many, and those of all loads are made before the first starts.
        let readers = slice[usize::from(format == Format::Mimg)..].iter().map(|&index| &program.insts[index]);
        let dying =
            readers.flat_map(|inst| program.sources(inst)).filter(|source| source.is_vgpr() && source.dies != 0);
        let is_of_slice = |temp: &u32| slice.contains(&(self.written_at[*temp as usize] as usize).wrapping_sub(1));
        let freed = dying.flat_map(|source| source.ids()).filter(is_of_slice).count() as u32;
        let results = program.results(&program.insts[slice[0]]).iter().filter(|result| result.is_vgpr());
        written.saturating_sub(freed).max(results.map(|result| u32::from(result.len)).sum::<u32>().min(written))
    }

    /// Puts the present window in its new order.
    fn start_window(&mut self, program: &mut Program, start: usize) {
        if self.window.is_reordered {
            let insts = &mut program.insts[self.window.start as usize..][..self.tiers.len()];
            let mut next = [0; Tier::Rest as usize + 1];
            for &tier in self.tiers.iter().filter(|&&tier| tier != Tier::Rest) {
                next[tier as usize + 1..].iter_mut().for_each(|position| *position += 1);
            }
            self.sorted.clear();
            self.sorted.extend_from_slice(insts);
            for (&inst, &tier) in self.sorted.iter().zip(&self.tiers) {
                insts[next[tier as usize]] = inst;
                next[tier as usize] += 1;
            }
        }
        self.tiers.clear();
        self.waiting += self.weight() * u32::from(self.window.memory_loads > 0);
        self.window = Window { start: start as u32, ..Window::default() };
    }
}
