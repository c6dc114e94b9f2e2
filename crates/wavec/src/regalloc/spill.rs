//! Spilling: SGPRs to lanes of linear VGPRs, and VGPRs to scratch memory.
//!
//! A temporary that is ever evicted is stored wherever it is written, so its slot is valid on every
//! path and evicting it costs nothing. Those stores are put in at the end, when it is known which
//! temporaries need them. The victim is the one whose next use is furthest (Belady's rule).

use super::file::{CodeSet, Reg};
use super::parallel::Location;
use super::slots::Slots;
use super::{Allocation, Outcome, Shortage};
use crate::mir::{Class, Inst, Liveness, Opcode, Program, Taken};
use smallvec::SmallVec;

/// Of this many values that do not fit, and of this many registers, one more is evicted at a time.
const VALUES_PER_VICTIM: usize = 8;

/// A point in the output after which a temporary has a new value in a register.
struct Definition {
    temp: u32,
    reg: Reg,
    block: usize,
    position: usize,
    /// Its place in the trace.
    step: usize,
}

/// The tables of a walk that spills.
#[derive(Default)]
pub struct Spills {
    pub slots: Slots,
    definitions: Vec<Definition>,
    /// The instructions, while stores are put between them.
    unstored: Vec<wavec_isa::Inst>,
}

impl Spills {
    pub fn reset(&mut self, program: &Program, liveness: &Liveness, spills: bool) {
        self.definitions.clear();
        self.slots.clear();
        if spills {
            self.slots.analyze(program, liveness);
        }
    }
}

impl Allocation<'_> {
    /// Where a live temporary can be read.
    #[inline]
    pub(super) fn location(&self, temp: u32) -> Location {
        match self.places[temp as usize] {
            Reg::NONE => self.slot_location(temp),
            reg => Location::Reg(reg),
        }
    }

    pub(super) fn slot_location(&self, temp: u32) -> Location {
        match self.spills.slots.of(temp) {
            None => Location::Undefined,
            Some(slot) if self.program.class(temp).is_scalar() => Location::Lane(slot),
            Some(slot) => Location::Scratch(slot),
        }
    }

    fn check_provisions(&self, class: Class) -> Outcome {
        match class {
            Class::Linear => Err(Shortage::Linear),
            Class::Sgpr | Class::Mask if self.provisions.lane_vgprs == 0 => Err(Shortage::Lanes),
            Class::Vgpr | Class::Half if !self.provisions.spills_vgprs => Err(Shortage::Scratch),
            _ => Ok(()),
        }
    }

    /// Makes a temporary's slot its only place. The caller releases its register.
    pub(super) fn send_to_slot(&mut self, temp: u32) -> Outcome {
        let class = self.program.class(temp);
        self.check_provisions(class)?;
        self.places[temp as usize] = Reg::NONE;
        self.spills.slots.assign(temp, class.graph() as usize);
        // One lane stays free for the spare slot.
        let lanes = usize::from(self.provisions.lane_vgprs) * self.budget.wave.lanes() as usize;
        if class.is_scalar() && self.spills.slots.counts()[0] as usize >= lanes { Err(Shortage::Lanes) } else { Ok(()) }
    }

    /// Frees a temporary's register, and leaves it in its slot.
    pub(super) fn spill(&mut self, temp: u32) -> Outcome {
        self.release(temp);
        self.send_to_slot(temp)
    }

    /// After an instruction: its stowed operands that it let go of are only in their slots.
    pub(super) fn stow_operands(&mut self, inst: &Inst) -> Outcome {
        let leaves = matches!(inst.opcode, Opcode::Edge(Taken::Always) | Opcode::Jump);
        let operands = self.program.results(inst).iter().chain(self.program.sources(inst));
        for temp in operands.flat_map(|operand| operand.ids()).filter(|&temp| self.liveness.is_stowed(temp)) {
            let reg = self.places[temp as usize];
            if reg == Reg::NONE || !self.occupants(reg.code()).contains(&temp) {
                self.send_to_slot(temp)?;
            } else if leaves {
                self.spill(temp)?;
            }
        }
        Ok(())
    }

    /// Frees the register of a class that is needed last. Where far more values are live than fit,
    /// one search frees several.
    pub(super) fn evict(&mut self, class: Class, pinned: &CodeSet) -> Outcome {
        self.check_provisions(class)?;
        let bank = self.bank(class);
        let mut candidates = SmallVec::<[(u32, u16); 256]>::new();
        for code in bank.clone().filter(|&code| !pinned.contains(code)) {
            let Some(temps) = self.first_and_last_occupant(code) else { continue };
            let [first, last] = temps.map(|temp| self.spills.slots.next_use(temp, self.position));
            candidates.push((first.min(last), code));
        }
        let pressure = self.liveness.pressures[self.position];
        let live = if class.is_scalar() { pressure.sgprs } else { pressure.vgprs };
        let more = (live as usize).saturating_sub(bank.len()).min(candidates.len()) / VALUES_PER_VICTIM;
        let first_victim = candidates.len().checked_sub(1 + more).ok_or(Shortage::Registers)?;
        candidates.select_nth_unstable(first_victim);
        for &(_, code) in &candidates[first_victim..] {
            self.occupants(code).into_iter().try_for_each(|temp| self.spill(temp))?;
        }
        Ok(())
    }

    /// Before a loop that will spill, evicts values that it does not read: its back edge would
    /// otherwise reload them in every iteration.
    pub(super) fn evict_before_loop(&mut self, header: u32) -> Outcome {
        let facts = &self.liveness.labels[header as usize];
        let Some(back_edge) = facts.back_edge.filter(|_| self.provisions.spills()) else { return Ok(()) };
        for (class, pressure) in [(Class::Sgpr, facts.loop_pressure.sgprs), (Class::Vgpr, facts.loop_pressure.vgprs)] {
            let live = &self.liveness.pool[self.liveness.live_at(header, class.graph())];
            let mut resident: Vec<_> =
                live.iter().filter(|&&temp| self.places[temp as usize] != Reg::NONE).map(|&temp| (0, temp)).collect();
            let excess = (pressure as usize).saturating_sub(self.bank(class).len() + live.len() - resident.len());
            if excess == 0 || self.check_provisions(class).is_err() {
                continue;
            }
            // Linear VGPRs follow the same graph as SGPRs, and have no slots.
            resident.retain(|&(_, temp)| self.program.class(temp) != Class::Linear);
            resident
                .iter_mut()
                .for_each(|(next_use, temp)| *next_use = self.spills.slots.next_use(*temp, self.position));
            resident.sort_unstable_by(|a, b| b.cmp(a));
            for &(_, temp) in resident.iter().take(excess).take_while(|(next_use, _)| *next_use >= back_edge) {
                self.spill(temp)?;
            }
        }
        Ok(())
    }

    /// Notes that a temporary's register was just written.
    pub(super) fn note_definition(&mut self, temp: u32) {
        self.note_definition_in(temp, self.places[temp as usize]);
    }

    pub(super) fn note_definition_in(&mut self, temp: u32, reg: Reg) {
        if self.provisions.spills() && reg != Reg::NONE {
            let (block, position) = (self.code.blocks.len() - 1, self.code.insts.len());
            self.spills.definitions.push(Definition { temp, reg, block, position, step: self.trace.steps.len() });
        }
    }

    pub(super) fn insert_spill_stores(&mut self) {
        if self.spills.slots.counts() == [0, 0] {
            return;
        }
        let insts = std::mem::replace(&mut self.code.insts, std::mem::take(&mut self.spills.unstored));
        let blocks = std::mem::take(&mut self.code.blocks);
        self.code.insts.clear();
        let definitions = std::mem::take(&mut self.spills.definitions);
        let mut pending = definitions.iter().peekable();
        for (index, block) in blocks.iter().enumerate() {
            self.start_block();
            let mut copied = block.start as usize;
            while let Some(definition) = pending.next_if(|definition| definition.block == index) {
                let slot = self.slot_location(definition.temp);
                if slot != Location::Undefined {
                    self.code.insts.extend_from_slice(&insts[copied..definition.position]);
                    copied = definition.position;
                    let before = self.code.insts.len();
                    self.emit_move(slot, Location::Reg(definition.reg), self.is_half(definition.temp));
                    self.trace.add_stores(definition.step, self.code.insts.len() - before);
                }
            }
            self.code.insts.extend_from_slice(&insts[copied..block.end as usize]);
        }
        self.end_block();
        (self.spills.definitions, self.spills.unstored) = (definitions, insts);
    }
}
