//! Unrolls loops by reading their bodies again.
//!
//! Every loop starts as if it would unroll. That goes on for as long as each iteration has a test
//! that folds to a constant before any lane leaves, and the predicted size stays in its budget.
//! Otherwise all is taken back and the loop stays a loop. Most such loops give up at their first
//! branch; one that has wasted more is never tried again, so nests do not multiply the waste.

use super::{Next, Role};
use crate::Pass;
use crate::front::constants::undef;
use crate::front::errors::invalid;
use crate::front::outline::BlockId;
use crate::front::values::{self, Entry, Kind, Run};
use crate::front::{Result, Translator, memory};
use crate::hir::{Checkpoint, Class, Node, Op, ScopeId, Space};
use spirv::LoopControl;
use wavec_spirv::Id;

/// How many iterations, and how many operations in all of them, a loop may unroll to.
#[derive(Clone, Copy)]
struct Budget {
    trips: u32,
    size: u32,
}

const ORDINARY: Budget = Budget { trips: 32, size: 768 };
/// For loops that lanes may leave early: their copies cannot overlap, and each needs its branch.
const EXITING: Budget = Budget { trips: 32, size: 256 };
/// For straight-line bodies that only read memory, whose loads can then overlap.
const LOADING: Budget = Budget { trips: 128, size: 5120 };
/// For loops whose counters index local arrays, which can then stay in registers.
const INDEXING: Budget = Budget { trips: 64, size: 1 << 14 };
/// That budget applies if dynamic indices would add one part in so many to the body.
const INDEXING_SHARE: u32 = 3;
/// It also applies to a loop of at most this many iterations.
const FEW_TRIPS: u32 = 4;
const HINTED: Budget = Budget { trips: 1024, size: 1 << 16 };
/// The work after which a failed attempt is not made again.
const CHEAP_FAILURE: u64 = 256;
/// Bodies that fold to nothing still take time: so much work counts as one operation.
const WORK_PER_OPERATION: u64 = 64;
/// No loop is unrolled in a function that has this many nodes.
const MAX_NODES: usize = 1 << 20;

/// The state before an attempt.
struct Before {
    builder: Checkpoint,
    values: values::Mark,
    memory: memory::Mark,
    edges: usize,
    phis: Run,
    work: u64,
    loops: u32,
}

/// What the iterations so far hold.
#[derive(Default)]
struct Body {
    size: u32,
    has_loads: bool,
    /// Whether it has effects or control flow.
    is_complex: bool,
}

impl Body {
    fn add(&mut self, nodes: &[Node]) {
        let costs = |node: &&Node| !matches!(node.op.class(), Class::Leaf | Class::Free | Class::Control);
        self.size += nodes.iter().filter(costs).count() as u32;
        self.is_complex = self.is_complex
            || nodes.iter().any(|node| matches!(node.op.class(), Class::Effect | Class::CrossLane | Class::Control));
        let is_remote = |node: &Node| {
            node.op == Op::ImageRead
                || (node.op == Op::Load && matches!(node.memory().space, Space::Buffer | Space::Global))
        };
        self.has_loads = self.has_loads || (!self.is_complex && nodes.iter().any(is_remote));
    }
}

/// The indices of local arrays that only folded to constants.
#[derive(Clone, Copy, Default)]
struct Indices {
    /// The cells that they selected, hashed into a set. If it differs from one iteration to the
    /// next, the loop's counter is an index.
    cells: [u64; 4],
    /// The operations that dynamic indices would have cost.
    saving: u32,
}

impl Indices {
    fn add(&mut self, other: Self) {
        self.cells.iter_mut().zip(other.cells).for_each(|(bits, more)| *bits |= more);
        self.saving = self.saving.saturating_add(other.saving);
    }
}

struct Attempt {
    index: u32,
    /// The depth of its construct.
    depth: u32,
    before: Before,
    iteration: u32,
    body: Body,
    /// Where this iteration began, in the nodes and in the defined ids.
    first_node: usize,
    first_local: usize,
    /// Whether this iteration has passed a constant test, and whether lanes left before one.
    is_tested: bool,
    is_spoiled: bool,
    /// Whether this iteration has checked the budget, as the first need not.
    is_reviewed: bool,
    /// The block of the first iteration's last test, with the numbers that it last compared.
    counter: Option<(BlockId, [f64; 2])>,
    /// The folded indices of the last two iterations, and of all before this one and around the loop.
    indices: [Indices; 2],
    earlier_indices: Indices,
    /// Its first entry of `Unroller::results`.
    first_result: usize,
}

#[derive(Default)]
pub struct Unroller {
    attempts: Vec<Attempt>,
    /// The ids that a loop defines before its first test. Only they can be used after it without
    /// a phi, so its exits carry them.
    results: Vec<(Id, Entry)>,
    /// The operands of the last comparison of constants.
    compared: Option<[f64; 2]>,
    /// Those of the present iteration of the innermost attempt.
    indices: Indices,
}

impl Unroller {
    pub fn reset(&mut self) {
        self.attempts.clear();
        self.results.clear();
    }

    pub fn finish(&mut self) {
        if let Some(attempt) = self.attempts.pop() {
            self.results.truncate(attempt.first_result);
            self.indices.add(attempt.earlier_indices);
        }
    }

    fn innermost(&mut self) -> &mut Attempt {
        let last = self.attempts.len() - 1;
        &mut self.attempts[last]
    }
}

impl super::Flow {
    #[inline]
    pub fn is_unrolling(&self) -> bool {
        !self.unroller.attempts.is_empty()
    }

    pub fn note_comparison(&mut self, operands: [f64; 2]) {
        self.unroller.compared = Some(operands);
    }

    #[inline]
    pub fn note_folded_index(&mut self, cell: u32, saving: u32) {
        let indices = &mut self.unroller.indices;
        indices.cells[cell as usize / 64 % 4] |= 1 << (cell % 64);
        indices.saving = indices.saving.saturating_add(saving);
    }
}

/// How many more iterations a counter needs that went from `old` to `new`, if it counts evenly.
fn remaining_trips(old: [f64; 2], new: [f64; 2]) -> Option<u32> {
    let gap = |[a, b]: [f64; 2]| (a - b).abs();
    let may_multiply = (0..2).any(|side| old[side] != new[side] && old[side] != 0.0 && new[side] % old[side] == 0.0);
    let step = gap(old) - gap(new);
    (step > 0.0 && !may_multiply).then(|| (gap(new) / step).ceil() as u32)
}

impl Translator<'_> {
    pub(super) fn may_unroll(&self, index: u32) -> bool {
        let found = &self.outline.loops[index as usize];
        let is_wanted = !found.control.contains(LoopControl::DONT_UNROLL)
            && self.options.debug.runs(Pass::Unroll)
            && self.size.allows_unrolling
            && self.builder.function.nodes.len() < MAX_NODES;
        !found.stays_rolled && (is_wanted || !found.repeats)
    }

    pub(super) fn begin_unrolling(&mut self, index: u32, phis: Run) -> Result<Next> {
        let before = Before {
            builder: self.builder.checkpoint(),
            values: self.values.mark(),
            memory: self.memory.mark(),
            edges: self.flow.edges.mark(),
            phis,
            work: self.size.effort(),
            loops: self.flow.loops.count,
        };
        let unroller = &mut self.flow.unroller;
        unroller.compared = None;
        unroller.attempts.push(Attempt {
            index,
            depth: self.flow.constructs.len() as u32,
            before,
            iteration: 0,
            body: Body::default(),
            // After the block that holds all iterations.
            first_node: self.builder.function.nodes.len() + 1,
            first_local: self.values.locals.len(),
            is_tested: false,
            is_spoiled: false,
            is_reviewed: true,
            counter: None,
            indices: Default::default(),
            earlier_indices: std::mem::take(&mut unroller.indices),
            first_result: unroller.results.len(),
        });
        let found = &self.outline.loops[index as usize];
        let (header, merge) = (found.header, found.merge);
        self.open_block(Role::Unrolled, Some(merge));
        self.open(Role::Repeat, Some(header), ScopeId(0));
        self.begin_iteration(index, phis)
    }

    /// Whether an arm of a branch ends the loop that is being unrolled, and that can repeat.
    #[inline]
    fn ends_attempt(&self, arm: BlockId) -> bool {
        self.flow.unroller.attempts.last().is_some_and(|attempt| {
            let (found, block) = (&self.outline.loops[attempt.index as usize], &self.outline[arm]);
            let is_exit = arm == found.merge || (block.construct.is_none() && block.successor == Some(found.merge));
            is_exit && found.repeats
        })
    }

    /// Gives another step than the branch, if the loop around it turns out not to unroll.
    #[inline]
    pub(super) fn review_dynamic_branch(&mut self, arms: [BlockId; 2]) -> Result<Option<Next>> {
        let is_untested = self.flow.unroller.attempts.last().is_some_and(|attempt| !attempt.is_tested);
        if is_untested && (self.ends_attempt(arms[0]) || self.ends_attempt(arms[1])) {
            return self.give_up().map(Some);
        }
        Ok(None)
    }

    /// Like [`Self::review_dynamic_branch`], for a branch that may be a test of the counter.
    #[inline]
    pub(super) fn review_constant_branch(
        &mut self,
        from: BlockId,
        taken: BlockId,
        other: BlockId,
    ) -> Result<Option<Next>> {
        let Some(compared) = self.flow.unroller.compared else { return Ok(None) };
        let is_leaving = self.ends_attempt(taken);
        if !is_leaving && !self.ends_attempt(other) {
            return Ok(None);
        }
        self.flow.unroller.compared = None;
        let attempt = self.flow.unroller.innermost();
        if attempt.is_spoiled {
            return self.give_up().map(Some);
        }
        let was_tested = std::mem::replace(&mut attempt.is_tested, true);
        if attempt.iteration == 0 {
            attempt.counter = Some((from, compared));
            if !was_tested {
                let defined = &self.values.locals[attempt.first_local..];
                self.flow.unroller.results.extend(defined.iter().map(|&id| (id, self.values.get(id))));
            }
        } else if let Some((_, old)) = attempt.counter.filter(|&(block, _)| block == from && !is_leaving) {
            (attempt.counter, attempt.is_reviewed) = (Some((from, compared)), true);
            if !self.is_affordable(remaining_trips(old, compared).unwrap_or(1).max(1)) {
                return self.give_up().map(Some);
            }
        }
        Ok(None)
    }

    fn is_affordable(&mut self, more_trips: u32) -> bool {
        let (loops, work, depth) = (self.flow.loops.count, self.size.effort(), self.flow.unroller.innermost().depth);
        let has_exits = self.flow.construct(depth).edges > 0;
        let attempt = self.flow.unroller.innermost();
        let trips = attempt.iteration.saturating_add(more_trips);
        let size = u64::from(attempt.body.size).max((work - attempt.before.work) / WORK_PER_OPERATION);
        let size = size * u64::from(trips) / u64::from(attempt.iteration);
        let fits = |budget: Budget| trips <= budget.trips && size <= budget.size.into();
        let is_hinted = self.outline.loops[attempt.index as usize].control.contains(LoopControl::UNROLL);
        let [earlier, latest] = attempt.indices;
        let is_costly = latest.saving >= attempt.body.size / attempt.iteration / INDEXING_SHARE;
        let is_indexing = earlier.cells != latest.cells && (is_costly || is_hinted || trips <= FEW_TRIPS);
        if loops != attempt.before.loops && !is_indexing {
            return trips <= 1;
        }
        fits(if has_exits { EXITING } else { ORDINARY })
            || (is_hinted && fits(HINTED))
            || (is_indexing && fits(INDEXING))
            || (attempt.body.has_loads && !attempt.body.is_complex && fits(LOADING))
    }

    pub(super) fn next_unrolled_iteration(&mut self, phis: Run) -> Result<Next> {
        let indices = std::mem::take(&mut self.flow.unroller.indices);
        let attempt = self.flow.unroller.innermost();
        let nodes = &self.builder.function.nodes;
        attempt.body.add(&nodes[attempt.first_node..]);
        attempt.indices = [attempt.indices[1], indices];
        attempt.earlier_indices.add(indices);
        attempt.iteration += 1;
        if !std::mem::take(&mut attempt.is_tested) || !std::mem::take(&mut attempt.is_reviewed) {
            return self.give_up();
        }
        (attempt.first_node, attempt.first_local) = (nodes.len(), self.values.locals.len());
        let (index, depth) = (attempt.index, attempt.depth);
        if self.flow.construct(depth).edges > 0 && self.has_single_exit(index) {
            return self.give_up();
        }
        self.flow.unroller.compared = None;
        self.begin_iteration(index, phis)
    }

    /// The ids of a loop's only exit block need no phi after it, yet are not among its results.
    /// So only one iteration may take that exit.
    fn has_single_exit(&self, index: u32) -> bool {
        let merge = self.outline.loops[index as usize].merge;
        self.outline[merge].predecessors.is_none_or(|[earliest, latest]| earliest == latest)
    }

    /// Takes the innermost attempt back, and starts its loop again as a loop.
    fn give_up(&mut self) -> Result<Next> {
        let depth = self.flow.unroller.innermost().depth;
        let level = self.flow.construct(depth).level;
        while self.flow.constructs.len() as u32 > depth {
            if self.pop_construct().role == Role::Loop {
                self.flow.loops.finish(None);
            }
        }
        self.cells.undo(level);
        let Attempt { index, before, .. } = self.flow.unroller.innermost();
        let (index, phis) = (*index, before.phis);
        self.builder.rollback(&before.builder);
        self.values.rollback(before.values);
        self.memory.rollback(before.memory);
        self.flow.edges.rollback(before.edges, &mut self.flow.constructs);
        self.outline.loops[index as usize].stays_rolled |= self.size.effort() - before.work > CHEAP_FAILURE;
        self.flow.unroller.finish();
        self.begin_rolled(index, phis)
    }

    /// What an exit of an unrolled loop carries: the scalars of the phis, then the loop's results.
    pub(super) fn with_loop_results(&mut self, depth: u32, phis: Run) -> Result<Run> {
        let attempt = self.flow.unroller.innermost();
        if attempt.depth != depth {
            return Err(invalid("a branch leaves more than one loop"));
        }
        attempt.is_spoiled |= !attempt.is_tested;
        let first_result = attempt.first_result;
        let at = self.values.end();
        self.values.copy(Entry { at: phis.at, len: phis.len, ..Entry::default() });
        for slot in first_result..self.flow.unroller.results.len() {
            match self.flow.unroller.results[slot] {
                (id, like @ Entry { kind: Kind::Value, .. }) => match self.values.get(id) {
                    value @ Entry { kind: Kind::Value, .. } if value.ty == like.ty => self.values.copy(value),
                    _ => drop(self.filled(like, undef)?),
                },
                _ => continue,
            }
        }
        Ok(self.values.run_from(at))
    }

    /// Defines the results of an unrolled loop from its merged exits, and returns the phis' scalars.
    pub(super) fn finish_unrolled(&mut self, merged: Option<Run>) -> Result<Option<Run>> {
        let &mut Attempt { index, first_result, iteration, .. } = self.flow.unroller.innermost();
        let mut phis = merged;
        if let Some(phis) = &mut phis {
            for &(id, like) in self.flow.unroller.results[first_result..].iter().rev() {
                if like.kind == Kind::Value {
                    phis.len -= like.len;
                    self.values.define(id, Entry { at: phis.at + phis.len, ..like })?;
                } else if iteration > 0 {
                    self.values.define(id, Entry { kind: Kind::Lost, at: index, ..like })?;
                }
            }
        }
        self.flow.unroller.finish();
        Ok(phis)
    }
}
