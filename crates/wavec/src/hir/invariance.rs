//! Keeps invariant outputs the same in every shader that computes them alike.
//!
//! The builder's rules look at an expression alone. What the back end fuses depends on what else
//! uses a value, so it must not fuse anything that an invariant output depends on.

use super::{Class, FloatFlags, Function, Node, Op, Space, Value};

/// Whether a node decides values other than as their argument: by control flow, or through memory.
fn acts_indirectly(node: &Node) -> bool {
    node.op.class() == Class::Control || (node.op == Op::Store && node.memory().space == Space::Scratch)
}

impl Function {
    /// Marks as precise all that these values depend on.
    pub fn make_invariant(&mut self, mut pending: Vec<Value>) {
        let mut is_seen = vec![false; self.nodes.len()];
        let mut has_indirect = false;
        while let Some(value) = pending.pop() {
            if std::mem::replace(&mut is_seen[value.index()], true) {
                continue;
            }
            let node = self[value];
            pending.extend(self.args(&node));
            match node.op {
                Op::FAdd | Op::FMul | Op::Fma | Op::PackedAdd | Op::PackedMul | Op::PackedFma => {
                    self.nodes[value.index()].flags |= FloatFlags::PRECISE.bits();
                }
                Op::Load if node.memory().space != Space::Scratch => {}
                Op::Phi | Op::LoopPhi | Op::Load if !std::mem::replace(&mut has_indirect, true) => {
                    pending
                        .extend((0..self.nodes.len() as u32).map(Value).filter(|&other| acts_indirectly(&self[other])));
                }
                _ => {}
            }
        }
    }
}
