//! The one rule of the HIR that invalid SPIR-V can break, so that it is always checked: definitions dominate uses.

use super::dominators::{Dominators, Region};
use super::hir::read_nodes;
use crate::hir::{Function, Op, Value};

/// The first node that reads a value beyond its scope where not all paths have computed it.
pub fn first_undominated_escape(function: &Function) -> Option<usize> {
    let last = function.nodes.iter().rposition(|node| node.op == Op::Escape)?;
    let (mut dominators, mut region) = (Dominators::new(), Some(Dominators::ENTRY));
    // What dominates the start of each scope, and all edges to its end.
    let mut scopes: Vec<[Option<Region>; 2]> = vec![[None; 2]; function.scopes.len()];
    let (mut starts, mut is_read) = (vec![(0, region)], None);
    for (index, node) in function.nodes[..=last].iter().enumerate() {
        let mut leave = || {
            let [entry, exit] = &mut scopes[node.imm as usize];
            region.into_iter().for_each(|region| dominators.meet(exit, region));
            (*entry, *exit)
        };
        let next = match node.op {
            Op::Escape => {
                let (_, defined) = starts[starts.partition_point(|&(start, _)| start <= node.args[0].index()) - 1];
                let dominates = defined.zip(region).is_some_and(|(upper, lower)| dominators.dominates(upper, lower));
                // An unrolled loop's exits carry all that it has defined, in case something reads it.
                if !dominates && is_read.get_or_insert_with(|| read_nodes(function))[index] {
                    return Some(index);
                }
                continue;
            }
            Op::If | Op::Block | Op::Loop => {
                scopes[node.imm as usize][0] = region;
                region
            }
            Op::Break | Op::Demote => {
                leave();
                region.filter(|_| node.op == Op::Demote || node.args[0] != Value::TRUE)
            }
            Op::Else => leave().0,
            Op::End if function[function.scopes[node.imm as usize].start].op == Op::If => leave().1,
            Op::End => scopes[node.imm as usize][1],
            Op::Exit | Op::Jump => None,
            _ => continue,
        };
        region = next.map(|dominator| dominators.add(dominator));
        starts.push((index + 1, region));
    }
    None
}
