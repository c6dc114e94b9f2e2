//! Liveness along both graphs, register pressure, and the removal of dead instructions.
//!
//! Two backward sweeps suffice, because loops are ranges and what is live into a loop's header is
//! live in all of it. The first ignores back edges and removes dead code; selection relies on that,
//! as it emits every node and lets fusing leave some unused. The second takes each header's set from
//! the first, and marks where values die; the first's marks are right only outside loops. It runs again after code has moved.

use super::live_sets::LiveSets;
use super::{Class, Flags, Graph, Inst, Opcode, OperandKind, Program, Taken};
use std::ops::Range;
use wavec_isa::{Format, Op, OpFlags};

/// The most work that is done with no active lane, rather than branching around it.
const UNSKIPPED_COST: u32 = 8;
const MUST_SKIP: u32 = UNSKIPPED_COST + 1;
/// Nothing is stowed until the labels' lists have this many entries for each instruction.
const LISTED_PER_INSTRUCTION: usize = 4;

/// Registers in use.
#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub struct Pressure {
    pub sgprs: u32,
    pub vgprs: u32,
}

impl Pressure {
    #[inline]
    pub fn max(self, other: Self) -> Self {
        Self { sgprs: self.sgprs.max(other.sgprs), vgprs: self.vgprs.max(other.vgprs) }
    }
}

/// What is known about a label.
#[derive(Clone, Default, Debug)]
pub struct LabelFacts {
    /// For each graph, the part of [`Liveness::pool`] that is live there, without the parameters.
    pub live: [Range<u32>; 2],
    /// The label's instruction.
    pub position: u32,
    /// The back edge, if it heads a loop.
    pub back_edge: Option<u32>,
    /// The highest pressure in that loop.
    pub loop_pressure: Pressure,
    pub last_logical_edge: u32,
    is_passed: bool,
}

/// When a temporary has its register, by the positions of instructions. This guides choices, and need not be exact.
#[derive(Clone, Copy, Default, Debug)]
pub struct Lifetime {
    /// Where it is written, or else a temporary that is drawn to it.
    pub start: u32,
    pub end: u32,
    /// One more than the temporary that is drawn to it.
    pub feeder: u32,
}

/// The results of the sweeps, in buffers that are reused.
#[derive(Default)]
pub struct Liveness {
    pub labels: Vec<LabelFacts>,
    /// Lists of temporaries.
    pub pool: Vec<u32>,
    /// For each conditional edge, last first, the part of `pool` that is dead if it is not taken.
    pub edge_deaths: Vec<Range<u32>>,
    /// The pressure at each instruction. The first sweep misses what only back edges keep live, and the second leaves
    /// its figures for labels and edges.
    pub pressures: Vec<Pressure>,
    pub max_pressure: Pressure,
    /// How many more VGPRs than that the linear ones take. Only the second sweep knows.
    pub linear_vgprs: u32,
    pub has_loops: bool,
    pub has_linear_vgprs: bool,
    /// For each temporary, the one whose register it should share: it flows there through labels
    /// or copies, or is a half of it.
    pub affinity: Vec<u32>,
    /// For each half that is packed, whether it becomes the high one.
    pub packs_high: Vec<bool>,
    pub lifetimes: Vec<Lifetime>,
    /// How much of `pool` the first sweep filled, and how much earlier runs of the second did.
    first_lists: usize,
    outdated: usize,
    live: LiveSets,
    open_loops: Vec<u32>,
    /// For each instruction, how many more linear VGPRs are live before it than after it.
    linear_changes: Vec<i32>,
    position: u32,
}

/// How long an instruction takes when no lane is active.
#[inline]
fn idle_cost(inst: &Inst) -> u32 {
    let Opcode::Machine(op) = inst.opcode else { return if inst.opcode == Opcode::Jump { MUST_SKIP } else { 1 } };
    match op.info().format {
        // A scalar load could fault on an address that came from an inactive lane.
        Format::Smem | Format::Sopp | Format::Mimg | Format::Exp => MUST_SKIP,
        // A group's turn would pass.
        Format::Ds if op == Op::ds_ordered_count => MUST_SKIP,
        // A load would be waited for.
        Format::Ds if op.has(OpFlags::LOAD) => MUST_SKIP,
        Format::Ds => 3,
        Format::Mubuf | Format::Global | Format::Scratch => 5,
        _ => 1,
    }
}

fn has_effects(op: Op) -> bool {
    matches!(op, Op::exp | Op::s_sendmsg)
        || op.has(OpFlags::STORE | OpFlags::ATOMIC | OpFlags::WRITES_EXEC | OpFlags::ORDERED | OpFlags::BARE)
}

impl Liveness {
    /// The first sweep. Also applies the renaming of temporaries, and drops needless skips.
    pub fn remove_dead_code(&mut self, program: &mut Program, registers: Pressure) {
        self.live.reset(program.temps.len(), registers);
        self.labels.clear();
        self.labels.resize(program.labels as usize, LabelFacts::default());
        self.pool.clear();
        self.outdated = 0;
        (self.has_loops, self.linear_vgprs) = (false, 0);
        self.has_linear_vgprs = program.temps.iter().any(|temp| temp.class == Class::Linear);
        self.pressures.resize(program.insts.len(), Pressure::default());
        self.max_pressure = Pressure::default();
        for index in 0..program.operands.len() {
            if program.operands[index].is_temp() {
                program.operands[index].id = program.resolve(program.operands[index].id);
            }
        }
        for index in 0..program.arguments.len() {
            program.arguments[index].temp = program.resolve(program.arguments[index].temp);
        }

        let mut kept = program.insts.len();
        let mut is_scc_live = false;
        // The next linear label, and the cost of getting there.
        let (mut next_label, mut cost) = (0, MUST_SKIP);
        for index in (0..program.insts.len()).rev() {
            let inst = program.insts[index];
            match inst.opcode {
                Opcode::Label => {
                    if inst.flags.contains(Flags::LINEAR) {
                        (next_label, cost) = (inst.imm, 0);
                    }
                    self.labels[inst.imm as usize].position = kept as u32 - 1;
                    self.pass_label(program, &inst, LiveSets::unlist_stowed);
                }
                Opcode::Edge(taken) => {
                    if inst.flags.contains(Flags::OPTIONAL) && inst.imm == next_label && cost <= UNSKIPPED_COST {
                        continue;
                    }
                    let falls_through = taken == Taken::Always && inst.imm == next_label && cost == 0;
                    if inst.flags.contains(Flags::LINEAR) && !falls_through {
                        cost = MUST_SKIP;
                    }
                    self.has_loops |= !self.labels[inst.imm as usize].is_passed;
                    is_scc_live |= matches!(taken, Taken::SccSet | Taken::SccClear);
                    self.pass_edge(program, &inst, false);
                }
                _ => {
                    if !self.is_needed(program, &inst, &mut is_scc_live) {
                        continue;
                    }
                    cost = cost.saturating_add(idle_cost(&inst));
                    self.pass_instruction::<false>(program, &inst);
                }
            }
            kept -= 1;
            program.insts[kept] = inst;
            self.pressures[kept] = self.live.pressure();
            self.max_pressure = self.max_pressure.max(self.live.pressure());
        }
        self.first_lists = self.pool.len();
        program.insts.drain(..kept);
        self.pressures.drain(..kept);
        self.labels.iter_mut().for_each(|label| label.position = label.position.saturating_sub(kept as u32));
    }

    #[inline]
    fn is_needed(&self, program: &Program, inst: &Inst, is_scc_live: &mut bool) -> bool {
        let is_read = |result: &super::Operand| {
            result.kind == OperandKind::Fixed || result.ids().any(|temp| self.live.contains(temp))
        };
        let is_needed = program.results(inst).iter().any(is_read) || inst.flags.contains(Flags::VOLATILE);
        let Opcode::Machine(op) = inst.opcode else { return is_needed || inst.opcode == Opcode::Jump };
        let writes_scc = op.has(OpFlags::WRITES_SCC);
        // A mask that collects lanes may be read in a later iteration, which this sweep cannot see.
        let collects_lanes = inst.flags.contains(Flags::UPDATES) && op.is_salu();
        let is_needed = is_needed || collects_lanes || has_effects(op) || (writes_scc && *is_scc_live);
        if is_needed {
            *is_scc_live = op.has(OpFlags::READS_SCC) || (*is_scc_live && !writes_scc);
        }
        is_needed
    }

    /// The second sweep.
    pub fn mark_deaths(&mut self, program: &mut Program) {
        self.live.restart();
        self.outdated = self.pool.len() - self.first_lists;
        self.labels.iter_mut().for_each(|label| (label.is_passed, label.loop_pressure) = Default::default());
        self.edge_deaths.clear();
        self.open_loops.clear();
        self.affinity.clear();
        self.affinity.extend(0..program.temps.len() as u32);
        self.lifetimes.clear();
        self.lifetimes.resize(program.temps.len(), Lifetime::default());
        self.packs_high.clear();
        self.packs_high.resize(program.temps.len(), false);
        // The highest pressure since the last start or end of a loop.
        let mut recent = Pressure::default();
        self.max_pressure = recent;
        for index in (0..program.insts.len()).rev() {
            let inst = program.insts[index];
            self.position = index as u32;
            match inst.opcode {
                Opcode::Label => {
                    recent = recent.max(self.live.pressure());
                    if self.open_loops.last() == Some(&inst.imm) {
                        self.note_pressure(recent);
                        self.open_loops.pop();
                        recent = self.labels[inst.imm as usize].loop_pressure;
                    }
                    self.pass_label(program, &inst, LiveSets::drop_stowed);
                }
                Opcode::Edge(_) => {
                    if !self.labels[inst.imm as usize].is_passed {
                        self.note_pressure(std::mem::take(&mut recent));
                        self.enter_loop(inst.imm, index);
                    }
                    if inst.flags.contains(Flags::LOGICAL) {
                        let last = &mut self.labels[inst.imm as usize].last_logical_edge;
                        *last = (index as u32).max(*last);
                    }
                    self.pass_edge(program, &inst, true);
                }
                _ => {
                    if matches!(inst.opcode, Opcode::Copy | Opcode::Pack) {
                        self.note_copy(program, &inst);
                    }
                    self.pressures[index] = self.pass_instruction::<true>(program, &inst);
                    recent = recent.max(self.pressures[index]);
                }
            }
        }
        self.note_pressure(recent.max(self.live.pressure()));
        if self.has_linear_vgprs {
            self.count_linear_vgprs(program);
        }
    }

    /// A linear VGPR lies above all ordinary ones that are taken until its last use.
    fn count_linear_vgprs(&mut self, program: &Program) {
        self.linear_changes.clear();
        self.linear_changes.resize(program.insts.len(), 0);
        let linear = program.temps.iter().zip(&self.lifetimes).filter(|(temp, _)| temp.class == Class::Linear);
        for (_, lifetime) in linear.filter(|(_, lifetime)| lifetime.start < lifetime.end) {
            self.linear_changes[lifetime.end as usize] += 1;
            self.linear_changes[lifetime.start as usize] -= 1;
        }
        let (mut live, mut most, mut total) = (0, 0, 0);
        for (change, pressure) in self.linear_changes.iter().zip(&self.pressures).rev() {
            live += change;
            most = most.max(live as u32);
            total = total.max(pressure.vgprs + most);
        }
        self.linear_vgprs = total.saturating_sub(self.max_pressure.vgprs);
    }

    /// Whether an argument is read. Call this after the second sweep.
    pub fn is_live_on_entry(&self, temp: u32) -> bool {
        self.live.contains(temp) || self.is_stowed(temp)
    }

    /// Whether a temporary crosses labels only in its spill slot. It is in no label's list, and it
    /// *dies* wherever it is not read again before the next label.
    #[inline]
    pub fn is_stowed(&self, temp: u32) -> bool {
        self.live.stowed.get(temp as usize) == Some(&true)
    }

    /// The pressure that includes stowed temporaries, in each bank that has any.
    pub fn stowed_pressure(&self) -> Pressure {
        let [sgprs, vgprs] = self.live.most_with_stowed;
        Pressure { sgprs, vgprs }
    }

    pub fn live_at(&self, label: u32, graph: Graph) -> Range<usize> {
        let live = &self.labels[label as usize].live[graph as usize];
        live.start as usize..live.end as usize
    }

    fn note_pressure(&mut self, pressure: Pressure) {
        self.max_pressure = self.max_pressure.max(pressure);
        if let Some(&header) = self.open_loops.last() {
            let highest = &mut self.labels[header as usize].loop_pressure;
            *highest = highest.max(pressure);
        }
    }

    /// At a back edge, makes live what the headers of this loop and of the one around it need.
    fn enter_loop(&mut self, header: u32, back_edge: usize) {
        for graph in Graph::BOTH {
            for label in self.open_loops.last().copied().into_iter().chain([header]) {
                for index in self.live_at(label, graph) {
                    self.live.insert(graph, self.pool[index]);
                    self.note_read(self.pool[index]);
                }
            }
            self.live.drop_stowed(graph);
            self.save_live(header, graph);
        }
        self.labels[header as usize].back_edge = Some(back_edge as u32);
        self.open_loops.push(header);
    }

    #[inline]
    fn note_read(&mut self, temp: u32) {
        let end = &mut self.lifetimes[temp as usize].end;
        *end = self.position.max(*end);
    }

    #[inline]
    fn note_write(&mut self, temp: u32) {
        self.lifetimes[temp as usize].start = self.position;
        self.lifetimes[self.affinity[temp as usize] as usize].start = self.position;
    }

    fn save_live(&mut self, label: u32, graph: Graph) {
        let start = self.pool.len() as u32;
        self.pool.extend_from_slice(&self.live.members[graph as usize]);
        self.labels[label as usize].live[graph as usize] = start..self.pool.len() as u32;
    }

    fn pass_label(&mut self, program: &mut Program, inst: &Inst, leave_out_stowed: impl Fn(&mut LiveSets, Graph)) {
        for index in inst.result_range() {
            let parameter = program.operands[index].id;
            program.operands[index].dies = (!self.live.remove(program.class(parameter).graph(), parameter)).into();
        }
        for graph in Graph::BOTH.into_iter().filter(|graph| inst.flags.contains(graph.flag())) {
            if self.pool.len() - self.outdated > LISTED_PER_INSTRUCTION * program.insts.len() {
                self.live.stow_excess(program, graph);
            }
            leave_out_stowed(&mut self.live, graph);
            self.save_live(inst.imm, graph);
            self.live.clear(graph);
        }
        self.labels[inst.imm as usize].is_passed = true;
    }

    fn pass_edge(&mut self, program: &Program, inst: &Inst, is_final: bool) {
        let first_death = self.pool.len() as u32;
        let notes_deaths = is_final && inst.opcode != Opcode::Edge(Taken::Always);
        for graph in Graph::BOTH.into_iter().filter(|graph| inst.flags.contains(graph.flag())) {
            for index in self.live_at(inst.imm, graph) {
                let temp = self.pool[index];
                // A list may have been made before some of it was stowed.
                if !self.is_stowed(temp) && self.live.insert(graph, temp) && notes_deaths {
                    self.pool.push(temp);
                }
            }
        }
        for temp in program.sources(inst).iter().flat_map(|source| source.ids()) {
            if self.live.insert(program.class(temp).graph(), temp) && notes_deaths {
                self.pool.push(temp);
            }
        }
        if notes_deaths {
            self.edge_deaths.push(first_death..self.pool.len() as u32);
        }
        if is_final {
            self.note_arguments(program, inst);
        }
    }

    fn note_arguments(&mut self, program: &Program, edge: &Inst) {
        let target = &program.insts[self.labels[edge.imm as usize].position as usize];
        for (parameter, argument) in program.results(target).iter().zip(program.sources(edge)) {
            argument.ids().for_each(|temp| self.note_read(temp));
            self.note_write(parameter.id);
            if argument.is_temp() && program.class(argument.id).graph() == program.class(parameter.id).graph() {
                self.attract(program, argument.id, parameter.id);
            }
        }
    }

    fn note_copy(&mut self, program: &Program, inst: &Inst) {
        let result = program.results(inst)[0].id;
        for (index, source) in program.sources(inst).iter().enumerate().filter(|(_, source)| source.is_temp()) {
            let class = program.class(source.id);
            if inst.opcode == Opcode::Pack && class == Class::Half && self.affinity[source.id as usize] == source.id {
                self.affinity[source.id as usize] = result;
                self.packs_high[source.id as usize] = index == 1;
            } else if inst.opcode == Opcode::Copy && !self.live.contains(source.id) {
                self.attract(program, source.id, result);
            }
        }
    }

    /// Draws `temp` to where `target` goes, unless a later instruction draws it already.
    fn attract(&mut self, program: &Program, temp: u32, target: u32) {
        let (own, other) = (program.temps[temp as usize], program.temps[target as usize]);
        let is_alike = own.class == other.class || (own.class.is_scalar() && other.class.is_scalar());
        if is_alike && self.affinity[temp as usize] == temp {
            let is_end = other.tuple_len > 1 || own.class == Class::Half;
            self.affinity[temp as usize] = if is_end { target } else { self.affinity[target as usize] };
            self.lifetimes[self.affinity[temp as usize] as usize].feeder = temp + 1;
        }
    }

    /// Gives the pressure while the results are written.
    #[inline(always)]
    fn pass_instruction<const MARKS: bool>(&mut self, program: &mut Program, inst: &Inst) -> Pressure {
        let mut pressure = self.live.pressure();
        let Program { operands, temps, .. } = program;
        if !inst.flags.contains(Flags::UPDATES) {
            for result in operands[inst.result_range()].iter_mut().filter(|result| result.is_temp()) {
                let graph = temps[result.id as usize].class.graph();
                let mut dies = 0;
                for word in 0..result.len {
                    dies |= u16::from(!self.live.remove(graph, result.id + u32::from(word))) << word;
                }
                if MARKS {
                    result.dies = dies;
                    result.ids().for_each(|temp| self.note_write(temp));
                    *(if result.is_sgpr() { &mut pressure.sgprs } else { &mut pressure.vgprs }) += dies.count_ones();
                }
            }
        }
        let survivors = self.live.pressure();
        for source in operands[inst.source_range()].iter_mut().filter(|source| source.is_temp()) {
            let graph = temps[source.id as usize].class.graph();
            let mut dies = 0;
            for word in 0..source.len {
                dies |= u16::from(self.live.insert(graph, source.id + u32::from(word))) << word;
            }
            source.dies = dies;
            if MARKS && dies != 0 {
                source.ids().for_each(|temp| self.note_read(temp));
            }
        }
        if MARKS && inst.flags.contains(Flags::EARLY_CLOBBER) {
            pressure.vgprs += self.live.pressure().vgprs - survivors.vgprs;
        }
        pressure.max(self.live.pressure())
    }
}
