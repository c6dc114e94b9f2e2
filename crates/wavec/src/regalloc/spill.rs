//! Spilling: SGPRs to lanes of linear VGPRs, and VGPRs to scratch memory.
//!
//! A temporary that is ever evicted is stored wherever it is written, so its slot is valid on every
//! path and evicting it costs nothing. Those stores are put in at the end, when it is known which
//! temporaries need them. The victim is the one whose next use is furthest (Belady's rule).

use super::copies::Location;
use super::file::{CodeSet, Reg};
use super::{Allocation, Outcome, Shortage};
use crate::mir::{Class, Graph, Liveness, Opcode, Program};
use std::ops::Range;

const NO_SLOT: u32 = u32::MAX;

/// A point in the output after which a temporary has a new value in a register.
struct Definition {
    temp: u32,
    reg: Reg,
    block: usize,
    position: usize,
    /// Its place in the trace.
    step: usize,
}

/// What spilling knows of a temporary.
#[derive(Clone)]
struct Lifetime {
    /// The instructions between which it may be live.
    start: u32,
    end: u32,
    /// The part of [`Spills::uses`] that holds its uses; those that were passed are dropped.
    uses: Range<u32>,
    slot: u32,
}

/// The tables of a walk that spills.
#[derive(Default)]
pub struct Spills {
    lifetimes: Vec<Lifetime>,
    uses: Vec<u32>,
    /// For SGPRs and for VGPRs: the instruction until which each slot is taken.
    slots: [Vec<u32>; 2],
    /// For each, a slot that breaks cycles of copies between slots.
    spare_slots: [Option<u32>; 2],
    definitions: Vec<Definition>,
}

impl Spills {
    pub fn reset(&mut self, program: &Program, liveness: &Liveness, spills: bool) {
        self.slots.iter_mut().for_each(Vec::clear);
        self.spare_slots = [None; 2];
        self.definitions.clear();
        self.lifetimes.clear();
        if spills {
            self.find_lifetimes(program, liveness);
            self.list_uses(program);
        }
    }

    pub fn slot_counts(&self) -> [u32; 2] {
        [0, 1].map(|bank| self.slots[bank].len() as u32)
    }

    fn find_lifetimes(&mut self, program: &Program, liveness: &Liveness) {
        self.lifetimes.resize(program.temps.len(), Lifetime { start: u32::MAX, end: 0, uses: 0..0, slot: NO_SLOT });
        let mut cover = |temp: u32, position: u32| {
            let lifetime = &mut self.lifetimes[temp as usize];
            (lifetime.start, lifetime.end) = (lifetime.start.min(position), lifetime.end.max(position));
        };
        program.arguments.iter().for_each(|argument| cover(argument.temp, 0));
        for (inst, position) in program.insts.iter().zip(0..) {
            let operands = program.results(inst).iter().chain(program.sources(inst));
            operands.flat_map(|operand| operand.ids()).for_each(|temp| cover(temp, position));
            if let Opcode::Edge(_) = inst.opcode {
                let label = &liveness.labels[inst.imm as usize];
                let parameters = program.results(&program.insts[label.position as usize]);
                parameters.iter().for_each(|parameter| cover(parameter.id, position));
                let live = Graph::BOTH.into_iter().flat_map(|graph| &liveness.pool[liveness.live_at(inst.imm, graph)]);
                live.filter(|_| label.back_edge.is_some()).for_each(|&temp| cover(temp, position));
            }
        }
    }

    /// A counting sort of all uses by temporary.
    fn list_uses(&mut self, program: &Program) {
        let uses = || {
            let insts = program.insts.iter().zip(0..);
            insts.flat_map(|(inst, at)| {
                program.sources(inst).iter().flat_map(|source| source.ids()).map(move |temp| (temp, at))
            })
        };
        uses().for_each(|(temp, _)| self.lifetimes[temp as usize].uses.end += 1);
        let mut total = 0;
        for lifetime in &mut self.lifetimes {
            total += std::mem::replace(&mut lifetime.uses, total..total).end;
        }
        self.uses.resize(total as usize, 0);
        for (temp, position) in uses() {
            let range = &mut self.lifetimes[temp as usize].uses;
            self.uses[range.end as usize] = position;
            range.end += 1;
        }
    }

    /// Where a live temporary is read next. If nothing later reads it, it is the next iteration of
    /// the outermost loop that it lives through.
    pub fn next_use(&mut self, temp: u32, position: usize) -> u32 {
        let lifetime = &mut self.lifetimes[temp as usize];
        while lifetime.uses.start < lifetime.uses.end && (self.uses[lifetime.uses.start as usize] as usize) < position {
            lifetime.uses.start += 1;
        }
        if lifetime.uses.is_empty() { lifetime.end } else { self.uses[lifetime.uses.start as usize] }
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
        match self.spills.lifetimes.get(temp as usize).map(|lifetime| lifetime.slot) {
            None | Some(NO_SLOT) => Location::Undefined,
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
        let (lifetime, slots) =
            (&mut self.spills.lifetimes[temp as usize], &mut self.spills.slots[class.graph() as usize]);
        if lifetime.slot == NO_SLOT {
            let slot = slots.iter().position(|&taken_until| taken_until < lifetime.start).unwrap_or_else(|| {
                slots.push(0);
                slots.len() - 1
            });
            (slots[slot], lifetime.slot) = (lifetime.end, slot as u32);
        }
        // One lane stays free for the spare slot.
        let lanes = usize::from(self.provisions.lane_vgprs) * self.budget.wave.lanes() as usize;
        if class.is_scalar() && slots.len() >= lanes { Err(Shortage::Lanes) } else { Ok(()) }
    }

    /// A slot of the same kind as `like` that no temporary has.
    pub(super) fn spare_slot(&mut self, like: Location) -> Location {
        let bank = usize::from(matches!(like, Location::Scratch(_)));
        let slots = &mut self.spills.slots[bank];
        let slot = *self.spills.spare_slots[bank].get_or_insert_with(|| {
            slots.push(u32::MAX);
            slots.len() as u32 - 1
        });
        if bank == 0 { Location::Lane(slot) } else { Location::Scratch(slot) }
    }

    /// Frees the register of a class that is needed last.
    pub(super) fn evict(&mut self, class: Class, pinned: &CodeSet) -> Outcome {
        self.check_provisions(class)?;
        let mut victim = None;
        for code in self.bank(class).filter(|&code| !pinned.contains(code)) {
            let Some(temps) = self.first_and_last_occupant(code) else { continue };
            let [first, last] = temps.map(|temp| self.spills.next_use(temp, self.position));
            victim = victim.max(Some((first.min(last), code)));
        }
        for temp in self.occupants(victim.ok_or(Shortage::Registers)?.1) {
            self.release(temp);
            self.send_to_slot(temp)?;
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
            resident.iter_mut().for_each(|(next_use, temp)| *next_use = self.spills.next_use(*temp, self.position));
            resident.sort_unstable_by(|a, b| b.cmp(a));
            for &(_, temp) in resident.iter().take(excess).take_while(|(next_use, _)| *next_use >= back_edge) {
                self.release(temp);
                self.send_to_slot(temp)?;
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
        if self.spills.slot_counts() == [0, 0] {
            return;
        }
        let (insts, blocks) = (std::mem::take(&mut self.code.insts), std::mem::take(&mut self.code.blocks));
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
        self.spills.definitions = definitions;
    }
}
