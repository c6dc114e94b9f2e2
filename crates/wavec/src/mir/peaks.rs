//! Reorders the straight code around peaks of register pressure, where that saves spills or lets one more wave run.
//!
//! Source code often computes several sums side by side, so that all their terms are live at once. Each stretch of code
//! above the goal is scheduled from its end: of the instructions whose users have their places, the next is the one
//! that keeps the fewest VGPRs live. The source's order hides more latency, so it stays unless all stretches reach the goal.

use super::schedule::is_fence;
use super::{Class, Flags, Graph, Inst, Opcode, Pressure, Program};
use smallvec::SmallVec;
use std::ops::Range;
use wavec_isa::OpFlags;

/// The instructions on each side of a peak that may move too.
const MARGIN: usize = 48;
/// Scheduling takes the square of this.
const MAX_STRETCH: usize = 512;

type Indices = SmallVec<[u16; 8]>;

/// The banks are the registers that are live along each graph.
const SCALAR: usize = Graph::Linear as usize;
const VECTOR: usize = Graph::Logical as usize;

/// An instruction of the stretch.
#[derive(Default)]
struct Node {
    /// For each bank, the values that it reads, each once, and those that it makes.
    reads: [Indices; 2],
    makes: [Indices; 2],
    /// The nodes that must come before it, and how many must come after it.
    predecessors: Indices,
    successors: u16,
}

/// Which node is taken if several are equally good. Each way succeeds where the other does not.
#[derive(Clone, Copy)]
enum Tie {
    /// The last in the source.
    Latest,
    /// The last to become ready, which finishes one expression before it starts the next.
    Newest,
}

/// A temporary that the stretch names.
struct Value {
    temp: u32,
    is_live_out: bool,
    writer: Option<u16>,
    /// Since it was written last.
    readers: Indices,
}

/// The buffers of the pass, which are reused.
#[derive(Default)]
pub struct PeakCutter {
    /// The stretches above the goal, each with its highest pressure.
    stretches: Vec<(u32, Range<usize>)>,
    /// Their instructions in the new order.
    reordered: Vec<Inst>,
    nodes: Vec<Node>,
    values: Vec<Value>,
    /// For each temporary, its index in `values`, if that entry names it.
    value_of: Vec<u16>,
    live: Vec<bool>,
    /// For each node, how many of its successors have no place yet. With none, it is ready.
    waits_for: Vec<u16>,
    ready: Vec<u16>,
    /// Last first.
    order: Vec<u16>,
}

/// Whether an instruction depends only on its operands, between two fences. The others keep their order among themselves.
fn is_free(program: &Program, inst: &Inst) -> bool {
    let is_arithmetic = match inst.opcode {
        Opcode::Machine(op) => op.is_valu() && !op.has(OpFlags::READS_SCC | OpFlags::WRITES_SCC),
        opcode => matches!(opcode, Opcode::Copy | Opcode::Pack),
    };
    is_arithmetic
        && !inst.flags.intersects(Flags::EXACT | Flags::PINS)
        && program.results(inst).iter().all(|result| result.is_temp() && program.class(result.id) != Class::Linear)
}

impl PeakCutter {
    /// Brings the VGPRs down to `goal` and says so, or changes nothing. SGPRs may rise to it. Deaths must be marked.
    pub fn cut(&mut self, program: &mut Program, pressures: &[Pressure], goal: Pressure) -> bool {
        if !self.find_stretches(program, pressures, goal.vgprs) {
            return false;
        }
        // The highest is the likeliest to fail.
        self.stretches.sort_by_key(|&(peak, _)| std::cmp::Reverse(peak));
        self.value_of.resize(program.temps.len(), 0);
        self.reordered.clear();
        for index in 0..self.stretches.len() {
            let range = self.stretches[index].1.clone();
            let peak = pressures[range.clone()].iter().copied().fold(Pressure::default(), Pressure::max);
            let insts = &program.insts[range];
            self.build_graph(program, insts);
            let before = self.rise_of_order();
            let is_low_enough = [Tie::Latest, Tie::Newest].into_iter().any(|tie| {
                self.schedule(tie);
                let after = self.rise_of_order();
                peak.vgprs + after.vgprs <= goal.vgprs + before.vgprs
                    && peak.sgprs + after.sgprs <= goal.sgprs.max(peak.sgprs) + before.sgprs
            });
            if !is_low_enough {
                return false;
            }
            self.reordered.extend(self.order.iter().rev().map(|&node| insts[usize::from(node)]));
        }
        let mut reordered = self.reordered.iter();
        for (_, range) in &self.stretches {
            program.insts[range.clone()].iter_mut().zip(&mut reordered).for_each(|(old, new)| *old = *new);
        }
        true
    }

    /// Says whether all pressure above the goal lies in stretches that can be scheduled.
    fn find_stretches(&mut self, program: &Program, pressures: &[Pressure], goal: u32) -> bool {
        self.stretches.clear();
        let is_straight = |index: &usize| !is_fence(program, &program.insts[*index]);
        for (index, pressure) in pressures.iter().enumerate().filter(|(_, pressure)| pressure.vgprs > goal) {
            if !is_straight(&index) {
                return false;
            }
            let taken = self.stretches.last().map_or(0, |(_, range)| range.end);
            let end = (taken.max(index)..pressures.len().min(index + MARGIN)).take_while(is_straight).last();
            let end = end.map_or(taken, |last| last + 1);
            let start = (taken.max(index.saturating_sub(MARGIN))..index).rev().take_while(is_straight).last();
            match (self.stretches.last_mut(), start.unwrap_or(index)) {
                (Some((peak, range)), start) if start <= taken => (*peak, range.end) = (pressure.vgprs.max(*peak), end),
                (_, start) => self.stretches.push((pressure.vgprs, start..end)),
            }
        }
        self.stretches.iter().all(|(_, range)| range.len() <= MAX_STRETCH)
    }

    fn value(&mut self, temp: u32) -> u16 {
        let index = &mut self.value_of[temp as usize];
        if self.values.get(usize::from(*index)).is_none_or(|value| value.temp != temp) {
            *index = self.values.len() as u16;
            self.values.push(Value { temp, is_live_out: true, writer: None, readers: Indices::new() });
        }
        *index
    }

    /// Also makes the present order that of the source.
    fn build_graph(&mut self, program: &Program, insts: &[Inst]) {
        self.nodes.clear();
        self.values.clear();
        let mut last_fixed = None;
        for (inst, at) in insts.iter().zip(0..) {
            let mut node = Node::default();
            if !is_free(program, inst) {
                node.predecessors.extend(last_fixed.replace(at));
            }
            let updates = inst.flags.contains(Flags::UPDATES);
            for (operands, is_written) in [(program.sources(inst), false), (program.results(inst), true)] {
                for (operand, temp) in operands.iter().flat_map(|operand| operand.ids().map(move |id| (operand, id))) {
                    let index = self.value(temp);
                    let value = &mut self.values[usize::from(index)];
                    if is_written {
                        node.predecessors.extend(value.readers.drain(..).filter(|&reader| reader != at));
                        value.writer = Some(at);
                    } else {
                        node.predecessors.extend(value.writer);
                        value.readers.push(at);
                    }
                    if is_written && updates {
                        continue;
                    }
                    value.is_live_out &= operand.dies >> (temp - operand.id) & 1 == 0;
                    let lists = if is_written { &mut node.makes } else { &mut node.reads };
                    let list = &mut lists[program.class(temp).graph() as usize];
                    if !list.contains(&index) {
                        list.push(index);
                    }
                }
            }
            node.predecessors.iter().for_each(|&earlier| self.nodes[usize::from(earlier)].successors += 1);
            self.nodes.push(node);
        }
        self.order.clear();
        self.order.extend((0..insts.len() as u16).rev());
    }

    fn start_at_end(&mut self) {
        self.live.clear();
        self.live.extend(self.values.iter().map(|value| value.is_live_out));
    }

    /// How many more registers of a bank are live before a node than after it.
    fn growth(&self, node: u16, bank: usize) -> i32 {
        let Node { reads, makes, .. } = &self.nodes[usize::from(node)];
        let live_among = |values: &Indices| values.iter().filter(|&&value| self.live[usize::from(value)]).count();
        (reads[bank].len() - live_among(&reads[bank])) as i32 - live_among(&makes[bank]) as i32
    }

    fn pass_over(&mut self, node: u16) {
        let Node { reads, makes, .. } = &self.nodes[usize::from(node)];
        makes.iter().flatten().for_each(|&value| self.live[usize::from(value)] = false);
        reads.iter().flatten().for_each(|&value| self.live[usize::from(value)] = true);
    }

    /// How far the pressure rises above that at the end.
    fn rise_of_order(&mut self) -> Pressure {
        self.start_at_end();
        let (mut rise, mut most) = ([0; 2], [0; 2]);
        for index in 0..self.order.len() {
            for bank in [SCALAR, VECTOR] {
                rise[bank] += self.growth(self.order[index], bank);
                most[bank] = most[bank].max(rise[bank]);
            }
            self.pass_over(self.order[index]);
        }
        Pressure { sgprs: most[SCALAR] as u32, vgprs: most[VECTOR] as u32 }
    }

    fn schedule(&mut self, tie: Tie) {
        self.start_at_end();
        self.order.clear();
        self.ready.clear();
        self.waits_for.clear();
        self.waits_for.extend(self.nodes.iter().map(|node| node.successors));
        self.ready.extend((0..).zip(&self.waits_for).filter(|&(_, &count)| count == 0).map(|(node, _)| node));
        while let Some(index) = self.best_ready(tie) {
            let node = self.ready.remove(index);
            self.pass_over(node);
            self.order.push(node);
            for &earlier in &self.nodes[usize::from(node)].predecessors {
                let count = &mut self.waits_for[usize::from(earlier)];
                *count -= 1;
                self.ready.extend((*count == 0).then_some(earlier));
            }
        }
    }

    fn best_ready(&self, tie: Tie) -> Option<usize> {
        (0..self.ready.len()).max_by_key(|&index| {
            let node = self.ready[index];
            // All growth counts the same, as what a node makes live is mostly made right before it.
            let gain = -self.growth(node, VECTOR).min(1);
            (gain, if matches!(tie, Tie::Latest) { node.into() } else { index })
        })
    }
}
