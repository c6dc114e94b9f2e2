//! Carries a pass's state along the executed edges until nothing changes.
//!
//! Blocks are visited in layout order, so only back edges call for another round, and a round visits only the blocks
//! whose state on entry has grown.

use std::ops::Range;

use wavec_isa::{Inst, Op, OpFlags};

use super::Code;

/// How a block ends.
pub(super) struct Exits {
    /// Where in the block its branches start; its length if it has none.
    pub first_branch: usize,
    pub falls_through: bool,
}

impl Exits {
    #[inline]
    pub fn of(insts: &[Inst]) -> Self {
        let branches = insts.iter().rev().take_while(|inst| inst.op.has(OpFlags::BRANCH)).count();
        let ends = |last: &Inst| matches!(last.op, Op::s_branch | Op::s_endpgm | Op::s_setpc_b64);
        Self { first_branch: insts.len() - branches, falls_through: !insts.last().is_some_and(ends) }
    }
}

/// A pass with a current state, and one for the entry of each block, at first empty.
pub(super) trait Analysis {
    /// Takes the state on entry to `block` through its instructions, replacing what was noted for them before.
    fn visit(&mut self, block: usize, insts: &[Inst], range: Range<usize>);
    /// Adds the current state to that on entry to `block`, and says whether that has grown.
    fn merge_into(&mut self, block: usize) -> bool;
    /// Makes the state on entry to `block` one that covers every other.
    fn assume_worst(&mut self, block: usize);
}

/// State can need a round per level of loop nesting. After so many, loops assume the worst, to keep time linear.
const MAX_ROUNDS: usize = 12;

#[derive(Default)]
pub(super) struct Flow {
    is_stale: Vec<bool>,
}

impl Flow {
    pub fn solve(&mut self, code: &Code, analysis: &mut impl Analysis) {
        self.is_stale.clear();
        self.is_stale.resize(code.blocks.len(), true);
        if (0..MAX_ROUNDS).any(|_| self.round(code, analysis)) {
            return;
        }
        for (index, block) in code.blocks.iter().enumerate() {
            let insts = &code.insts[block.range()];
            let targets = insts[Exits::of(insts).first_branch..].iter().map(|branch| branch.literal as usize);
            for header in targets.filter(|&target| target <= index) {
                analysis.assume_worst(header);
                self.is_stale[header] = true;
            }
        }
        self.round(code, analysis);
    }

    /// Returns whether all is settled.
    fn round(&mut self, code: &Code, analysis: &mut impl Analysis) -> bool {
        let mut is_settled = true;
        for (index, block) in code.blocks.iter().enumerate() {
            if !std::mem::take(&mut self.is_stale[index]) {
                continue;
            }
            analysis.visit(index, &code.insts, block.range());
            let insts = &code.insts[block.range()];
            let exits = Exits::of(insts);
            let next = (exits.falls_through && index + 1 < code.blocks.len()).then_some(index + 1);
            for target in insts[exits.first_branch..].iter().map(|branch| branch.literal as usize).chain(next) {
                if analysis.merge_into(target) {
                    self.is_stale[target] = true;
                    is_settled &= target > index;
                }
            }
        }
        is_settled
    }
}
