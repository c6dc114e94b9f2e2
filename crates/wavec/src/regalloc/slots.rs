//! Lifetimes, next uses and spill slots.
//!
//! A slot belongs to a temporary from its first mention to its last, or to the end of the outermost
//! loop that reads it from outside. A loop's parameter shares its slot with its initial and its next
//! value where they do not overlap, so that a spilled value goes round without copies.

use crate::mir::{Liveness, Opcode, Operand, Program};
use std::collections::BTreeSet;
use std::ops::Range;

const NO_SLOT: u32 = u32::MAX;

#[derive(Clone)]
struct Lifetime {
    /// The instructions between which it may be live. A holder's covers all that share its slot.
    start: u32,
    end: u32,
    /// The part of [`Slots::uses`] that holds its uses; those that were passed are dropped.
    uses: Range<u32>,
    /// The temporary whose slot it takes.
    holder: u32,
    slot: u32,
    is_evicted: bool,
}

#[derive(Default)]
pub struct Slots {
    lifetimes: Vec<Lifetime>,
    uses: Vec<u32>,
    /// For SGPRs and for VGPRs: the slots, each after the instruction until which it is taken.
    taken: [BTreeSet<(u32, u32)>; 2],
    /// For each, a slot that breaks cycles of copies between slots.
    spares: [Option<u32>; 2],
}

impl Slots {
    pub fn clear(&mut self) {
        self.taken.iter_mut().for_each(BTreeSet::clear);
        self.spares = [None; 2];
        self.lifetimes.clear();
    }

    /// Prepares for spilling.
    pub fn analyze(&mut self, program: &Program, liveness: &Liveness) {
        self.find_lifetimes(program, liveness);
        self.list_uses(program);
        for label in &liveness.labels {
            if let Some(back_edge) = label.back_edge {
                self.share_round_loop(program, label.position, back_edge);
            }
        }
    }

    /// Of SGPRs and of VGPRs.
    pub fn counts(&self) -> [u32; 2] {
        [0, 1].map(|bank| self.taken[bank].len() as u32)
    }

    /// The slot of a temporary that has been evicted.
    #[inline]
    pub fn of(&self, temp: u32) -> Option<u32> {
        self.lifetimes.get(temp as usize).filter(|lifetime| lifetime.is_evicted).map(|lifetime| lifetime.slot)
    }

    /// Gives a temporary a slot in a bank, unless it has one.
    #[inline]
    pub fn assign(&mut self, temp: u32, bank: usize) {
        if self.lifetimes[temp as usize].is_evicted {
            return;
        }
        let holder = self.lifetimes[temp as usize].holder;
        let (holder, taken) = (&mut self.lifetimes[holder as usize], &mut self.taken[bank]);
        if holder.slot == NO_SLOT {
            let freed_last = taken.range(..(holder.start, 0)).next_back().copied();
            holder.slot = freed_last.and_then(|freed| taken.take(&freed)).map_or(taken.len() as u32, |(_, slot)| slot);
            taken.insert((holder.end, holder.slot));
        }
        let slot = holder.slot;
        let lifetime = &mut self.lifetimes[temp as usize];
        (lifetime.slot, lifetime.is_evicted) = (slot, true);
    }

    /// A slot that no temporary has.
    pub fn spare(&mut self, bank: usize) -> u32 {
        let taken = &mut self.taken[bank];
        *self.spares[bank].get_or_insert_with(|| {
            taken.insert((u32::MAX, taken.len() as u32));
            taken.len() as u32 - 1
        })
    }

    /// Where a live temporary is read next. If nothing later reads it, it is the next iteration of
    /// the outermost loop that it lives through.
    #[inline]
    pub fn next_use(&mut self, temp: u32, position: usize) -> u32 {
        let lifetime = &mut self.lifetimes[temp as usize];
        while lifetime.uses.start < lifetime.uses.end && (self.uses[lifetime.uses.start as usize] as usize) < position {
            lifetime.uses.start += 1;
        }
        if lifetime.uses.is_empty() { lifetime.end } else { self.uses[lifetime.uses.start as usize] }
    }

    /// Also counts the uses.
    fn find_lifetimes(&mut self, program: &Program, liveness: &Liveness) {
        self.lifetimes.extend((0..program.temps.len() as u32).map(|holder| Lifetime {
            start: u32::MAX,
            end: 0,
            uses: 0..0,
            holder,
            slot: NO_SLOT,
            is_evicted: false,
        }));
        program.arguments.iter().for_each(|argument| self.lifetimes[argument.temp as usize].start = 0);
        // The open loops, outermost first.
        let mut loops: Vec<Range<u32>> = Vec::new();
        for (inst, position) in program.insts.iter().zip(0..) {
            let is_flow = matches!(inst.opcode, Opcode::Label | Opcode::Edge(_));
            let label = is_flow.then(|| &liveness.labels[inst.imm as usize]);
            let written = program.results(label.map_or(inst, |label| &program.insts[label.position as usize]));
            for (operands, uses) in [(written, 0), (program.sources(inst), 1)] {
                for temp in operands.iter().flat_map(|operand| operand.ids()) {
                    let lifetime = &mut self.lifetimes[temp as usize];
                    lifetime.start = lifetime.start.min(position);
                    let entered = loops.get(loops.partition_point(|range| range.start < lifetime.start));
                    lifetime.end = lifetime.end.max(entered.map_or(position, |range| range.end));
                    lifetime.uses.end += uses;
                }
            }
            if inst.opcode == Opcode::Label {
                loops.extend(label.and_then(|label| label.back_edge).map(|back_edge| position..back_edge));
            }
            loops.pop_if(|range| range.end == position);
        }
    }

    /// The one edge into a loop stands right before its header.
    fn share_round_loop(&mut self, program: &Program, header: u32, back_edge: u32) {
        let insts = &program.insts;
        // Only values of the last block are known to go nowhere but to the header.
        let is_flow = |&at: &u32| matches!(insts[at as usize].opcode, Opcode::Label | Opcode::Edge(_));
        let last_flow = (header..back_edge).rfind(is_flow).unwrap_or(header);
        let [initial, next] = [header - 1, back_edge].map(|edge| program.sources(&insts[edge as usize]));
        for ((parameter, initial), next) in program.results(&insts[header as usize]).iter().zip(initial).zip(next) {
            let Lifetime { uses, .. } = &self.lifetimes[parameter.id as usize];
            let uses = &self.uses[uses.start as usize..uses.end as usize];
            let last_use = uses[..uses.partition_point(|&at| at <= back_edge)].last().copied().unwrap_or(header);
            self.share(program, parameter.id, initial, |lifetime| lifetime.end == header - 1);
            self.share(program, parameter.id, next, |&Lifetime { start, end, .. }| {
                start > last_flow && start >= last_use && end == back_edge
            });
        }
    }

    /// Gives an argument the slot of its parameter, if its lifetime `fits`.
    fn share(&mut self, program: &Program, parameter: u32, argument: &Operand, fits: impl Fn(&Lifetime) -> bool) {
        if !argument.is_temp() || program.class(argument.id) != program.class(parameter) {
            return;
        }
        let lifetime = &mut self.lifetimes[argument.id as usize];
        if lifetime.holder == argument.id && fits(lifetime) {
            lifetime.holder = parameter;
            let start = lifetime.start;
            let holder = &mut self.lifetimes[parameter as usize];
            holder.start = holder.start.min(start);
        }
    }

    /// A counting sort of all uses by temporary.
    fn list_uses(&mut self, program: &Program) {
        let mut total = 0;
        for lifetime in &mut self.lifetimes {
            total += std::mem::replace(&mut lifetime.uses, total..total).end;
        }
        self.uses.resize(total as usize, 0);
        for (inst, position) in program.insts.iter().zip(0..) {
            for temp in program.sources(inst).iter().flat_map(|source| source.ids()) {
                let range = &mut self.lifetimes[temp as usize].uses;
                self.uses[range.end as usize] = position;
                range.end += 1;
            }
        }
    }
}
