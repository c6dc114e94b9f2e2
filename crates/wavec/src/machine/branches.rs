//! Removes the branches and blocks that do nothing.
//!
//! No branch is dropped unless the wave gets to the same place without it: a skip on empty exec may guard a scalar
//! load or a loop. Afterwards no block is empty, but perhaps the last.

use wavec_isa::{Inst, Op, OpFlags};

use super::flow::Exits;
use super::{Block, Code};

#[derive(Default)]
pub(super) struct Simplifier {
    blocks: Vec<Facts>,
    stack: Vec<usize>,
}

#[derive(Clone, Copy, Default)]
struct Facts {
    /// Where a branch to this block should go instead.
    forward: u32,
    is_reached: bool,
    is_target: bool,
}

impl Simplifier {
    pub fn simplify(&mut self, code: &mut Code) {
        if code.blocks.len() > 1 {
            self.look_through_jumps(code);
            self.retarget_reached(code);
            self.fall_through(code);
            self.compact(code);
        }
    }

    fn look_through_jumps(&mut self, code: &Code) {
        self.blocks.clear();
        self.blocks.resize(code.blocks.len(), Facts::default());
        for (index, block) in code.blocks.iter().enumerate().rev() {
            let onward = match &code.insts[block.range()] {
                [] => (index + 1).min(code.blocks.len() - 1),
                [only] if only.op == Op::s_branch => only.literal as usize,
                _ => index,
            };
            self.blocks[index].forward = if onward > index { self.blocks[onward].forward } else { onward as u32 };
        }
    }

    fn retarget_reached(&mut self, code: &mut Code) {
        self.stack.push(0);
        while let Some(index) = self.stack.pop() {
            if self.blocks.get_mut(index).is_none_or(|facts| std::mem::replace(&mut facts.is_reached, true)) {
                continue;
            }
            let insts = &mut code.insts[code.blocks[index].range()];
            let exits = Exits::of(insts);
            for branch in &mut insts[exits.first_branch..] {
                branch.literal = self.blocks[branch.literal as usize].forward;
                self.blocks[branch.literal as usize].is_target = true;
                self.stack.push(branch.literal as usize);
            }
            self.stack.extend(exits.falls_through.then_some(index + 1));
        }
    }

    /// Goes backwards, so that it is known which of the following blocks end up empty.
    fn fall_through(&mut self, code: &mut Code) {
        // The next two blocks with code, and whether a branch leads to the first of them.
        let (mut next, mut after_next, mut next_is_target) = (code.blocks.len(), code.blocks.len(), false);
        for index in (0..code.blocks.len()).rev() {
            let mut block = code.blocks[index];
            let insts = &mut code.insts[block.range()];
            let leads_to = |branch: &Inst, block: usize| (index + 1..=block).contains(&(branch.literal as usize));
            let first_branch = Exits::of(insts).first_branch;
            let dropped = match &mut insts[first_branch..] {
                _ if !self.blocks[index].is_reached => insts.len(),
                [taken, jump] if leads_to(jump, next) => 1 + usize::from(leads_to(taken, next)),
                [taken, jump] if taken.literal == jump.literal => {
                    *taken = *jump;
                    1
                }
                [taken, jump] if leads_to(taken, next) => {
                    invert(taken, jump.literal);
                    1
                }
                [only] if leads_to(only, next) => 1,
                [taken] if taken.op != Op::s_branch && !next_is_target && leads_to(taken, after_next) => {
                    if let [jump @ Inst { op: Op::s_branch, .. }] = code.insts[code.blocks[next].range()] {
                        invert(&mut code.insts[block.end as usize - 1], jump.literal);
                        code.blocks[next].end = code.blocks[next].start;
                        next = after_next;
                    }
                    0
                }
                _ => 0,
            };
            block.end -= dropped as u32;
            code.blocks[index] = block;
            if block.start < block.end {
                (next, after_next, next_is_target) = (index, next, false);
            }
            next_is_target |= self.blocks[index].is_target;
        }
    }

    /// Drops empty blocks, and joins a block to the one before it if that is the only way in.
    fn compact(&mut self, code: &mut Code) {
        let (count, mut kept, mut is_target) = (code.blocks.len(), 0usize, false);
        for index in 0..count {
            let block = code.blocks[index];
            self.blocks[index].forward = kept as u32;
            is_target |= self.blocks[index].is_target;
            if block.start == block.end && index + 1 < count {
                continue;
            }
            let is_open = |last: &Block| {
                let insts = &code.insts[last.range()];
                last.end == block.start
                    && Exits::of(insts).falls_through
                    && !insts[insts.len() - 1].op.has(OpFlags::BRANCH)
            };
            match code.blocks[..kept].last_mut() {
                Some(last) if !is_target && is_open(last) => last.end = block.end,
                _ => (code.blocks[kept], kept) = (block, kept + 1),
            }
            is_target = false;
        }
        code.blocks.truncate(kept);
        for block in &code.blocks {
            let insts = &mut code.insts[block.range()];
            let first_branch = Exits::of(insts).first_branch;
            for branch in &mut insts[first_branch..] {
                branch.literal = self.blocks[branch.literal as usize].forward;
            }
        }
    }
}

/// Makes `branch` go to `target` exactly when it would have fallen through.
fn invert(branch: &mut Inst, target: u32) {
    branch.literal = target;
    branch.op = match branch.op {
        Op::s_cbranch_scc0 => Op::s_cbranch_scc1,
        Op::s_cbranch_scc1 => Op::s_cbranch_scc0,
        Op::s_cbranch_vccz => Op::s_cbranch_vccnz,
        Op::s_cbranch_vccnz => Op::s_cbranch_vccz,
        Op::s_cbranch_execz => Op::s_cbranch_execnz,
        Op::s_cbranch_execnz => Op::s_cbranch_execz,
        op => unreachable!("{op} has no condition"),
    };
}
