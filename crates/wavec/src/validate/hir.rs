//! The structure of the HIR: how scopes nest, what is visible where, and the edges of phis.

use super::dominators::{Dominators, Region};
use super::{Verdict, require, signature};
use crate::hir::{Access, Class, Function, Node, Op, Scope, ScopeId, VARIADIC, Value};
use crate::text;
use wavec_isa::WaveSize;

/// A node that breaks a rule.
pub struct Fault {
    pub node: Value,
    pub reason: String,
}

impl Fault {
    pub fn describe(&self, function: &Function) -> String {
        if has_arguments(function, &function[self.node]) {
            format!("`{}`: {}", text::hir::node(function, self.node), self.reason)
        } else {
            format!("%{}: {}", self.node.0, self.reason)
        }
    }
}

/// What the walk has seen of a scope.
#[derive(Clone, Default)]
struct Seen {
    /// The nodes at which edges leave for its end.
    edges: Vec<Value>,
    /// What dominates its start, and what dominates all those edges.
    entry: Option<Region>,
    exit: Option<Region>,
    is_open: bool,
    has_else: bool,
}

struct Walk<'a> {
    function: &'a Function,
    /// For each node, the `Else` or `End` that hides it.
    hidden_by: Vec<Value>,
    /// For each node, whether an effect or a branch depends on it.
    is_read: Vec<bool>,
    /// For each node that was passed, its region.
    regions: Vec<Option<Region>>,
    dominators: Dominators,
    /// Nothing where the code is unreachable.
    region: Option<Region>,
    scopes: Vec<Seen>,
    open: Vec<u32>,
}

pub fn check(function: &Function, wave: WaveSize) -> Result<(), Fault> {
    let values = || (0..function.nodes.len() as u32).map(Value);
    let blame = |node| move |reason| Fault { node, reason };
    if let Some(node) = values().find(|&value| !has_arguments(function, &function[value])) {
        return Err(Fault { node, reason: "an argument does not exist".into() });
    }
    let mut walk = Walk {
        function,
        hidden_by: hiding_nodes(function),
        is_read: read_nodes(function),
        regions: Vec::new(),
        dominators: Dominators::new(),
        region: Some(Dominators::ENTRY),
        scopes: vec![Seen::default(); function.scopes.len()],
        open: Vec::new(),
    };
    for value in values() {
        walk.regions.push(walk.region);
        signature::check(function, &function[value], wave).and_then(|()| walk.node(value)).map_err(blame(value))?;
    }
    let unclosed = walk.open.last().map(|&scope| function.scopes[scope as usize].start);
    unclosed.map_or(Ok(()), |start| Err(blame(start)("the scope has no end".into())))
}

fn has_arguments(function: &Function, node: &Node) -> bool {
    (node.op.arity() != VARIADIC || node.args[0].index() + node.args[1].index() <= function.lists.len())
        && function.args(node).iter().all(|arg| arg.index() < function.nodes.len())
}

pub(super) fn read_nodes(function: &Function) -> Vec<bool> {
    let is_root = |node: &Node| match node.op.class() {
        Class::Read => Access::from_bits_truncate(node.flags).contains(Access::VOLATILE),
        class => matches!(class, Class::Effect | Class::Control),
    };
    let mut pending: Vec<&Node> = function.nodes.iter().filter(|node| is_root(node)).collect();
    let mut is_read = vec![false; function.nodes.len()];
    while let Some(node) = pending.pop() {
        let unseen = function.args(node).iter().filter(|arg| !std::mem::replace(&mut is_read[arg.index()], true));
        pending.extend(unseen.map(|&arg| &function[arg]));
    }
    is_read
}

fn hiding_nodes(function: &Function) -> Vec<Value> {
    let never = Value(u32::MAX);
    let (mut closers, mut hidden_by) = (Vec::new(), vec![never; function.nodes.len()]);
    for (index, node) in function.nodes.iter().enumerate().rev() {
        if matches!(node.op, Op::If | Op::Block | Op::Loop | Op::Else) {
            closers.pop();
        }
        hidden_by[index] = closers.last().copied().unwrap_or(never);
        if matches!(node.op, Op::End | Op::Else) {
            closers.push(Value(index as u32));
        }
    }
    hidden_by
}

impl Walk<'_> {
    fn node(&mut self, here: Value) -> Verdict {
        let node = &self.function[here];
        let (class, args) = (node.op.class(), self.function.args(node));
        if class == Class::Leaf {
            return Ok(());
        }
        require!(self.region.is_some() || matches!(node.op, Op::Else | Op::End), "no path reaches it");
        match node.op {
            // An unrolled loop's exits carry all that it has defined, in case something reads it.
            Op::Escape if !self.is_read[here.index()] => Ok(()),
            Op::Escape => self.dominates(args[0], here),
            Op::Phi => self.phi(here, node),
            Op::LoopPhi => self.loop_phi(node),
            _ => {
                args.iter().try_for_each(|&arg| self.is_visible(arg, here))?;
                if matches!(node.op, Op::Exit | Op::Jump) {
                    self.region = None;
                }
                if class == Class::Control || node.op == Op::Demote { self.control(here, node) } else { Ok(()) }
            }
        }
    }

    fn is_leaf(&self, value: Value) -> bool {
        self.function[value].op.class() == Class::Leaf
    }

    fn is_visible(&self, value: Value, at: Value) -> Verdict {
        require!(self.is_leaf(value) || value < at, "an argument is used before it is defined");
        let is_open = self.is_leaf(value) || at <= self.hidden_by[value.index()];
        require!(is_open, "an argument is used outside its scope, without an escape");
        Ok(())
    }

    fn dominates(&self, value: Value, here: Value) -> Verdict {
        let regions = self.regions.get(value.index()).copied().flatten().zip(self.region);
        let dominates = value < here && regions.is_some_and(|(upper, lower)| self.dominators.dominates(upper, lower));
        require!(dominates, "some path gets here without computing its argument");
        Ok(())
    }

    fn scope(&self, node: &Node) -> Verdict<Scope> {
        let scope = self.function.scopes.get(node.imm as usize).ok_or("there is no such scope")?;
        require!(scope.start.index() < self.regions.len(), "the scope has not started");
        Ok(*scope)
    }

    fn phi(&self, here: Value, node: &Node) -> Verdict {
        let (scope, args) = (self.scope(node)?, self.function.args(node));
        let seen = &self.scopes[node.imm as usize];
        let follows = !seen.is_open && self.hidden_by[scope.start.index()] == self.hidden_by[here.index()];
        require!(follows, "it does not follow the end of its scope");
        require!(args.len() == seen.edges.len(), "it has {} arguments for {} edges", args.len(), seen.edges.len());
        require!(self.function[scope.start].op != Op::If || args.len() == 2, "only one arm gets here");
        args.iter().zip(&seen.edges).try_for_each(|(&arg, &edge)| self.is_visible(arg, edge))
    }

    fn loop_phi(&self, node: &Node) -> Verdict {
        let Scope { start, end, .. } = self.scope(node)?;
        require!(self.open.last() == Some(&node.imm) && self.function[start].op == Op::Loop, "it is not in its loop");
        self.is_visible(node.args[0], start).and(self.is_visible(node.args[1], end))
    }

    /// Adds an edge from here to a scope's end, if this point is reachable.
    fn leave(&mut self, scope: u32, here: Value) {
        if let Some(region) = self.region {
            let seen = &mut self.scopes[scope as usize];
            seen.edges.push(here);
            self.dominators.meet(&mut seen.exit, region);
        }
    }

    fn control(&mut self, here: Value, node: &Node) -> Verdict {
        let (id, scope) = (node.imm as usize, self.scope(node)?);
        let (opener, is_innermost) = (self.function[scope.start].op, self.open.last() == Some(&node.imm));
        let next = match node.op {
            Op::Break => {
                require!(self.scopes[id].is_open && opener != Op::If, "its target is no open block or loop");
                self.leave(node.imm, here);
                self.region.filter(|_| node.args[0] != Value::TRUE)
            }
            Op::Demote => {
                let is_discard_scope = self.function.interface.discard_scope == Some(ScopeId(node.imm));
                require!(self.scopes[id].is_open && is_discard_scope, "its target is not the discard scope");
                self.leave(node.imm, here);
                self.region
            }
            Op::Else => {
                require!(is_innermost && opener == Op::If && scope.middle == here, "it is not the middle of its `if`");
                self.leave(node.imm, here);
                self.scopes[id].has_else = true;
                self.scopes[id].entry
            }
            Op::End => {
                require!(is_innermost && scope.end == here, "it is not the end of the innermost scope");
                require!(opener != Op::If || self.scopes[id].has_else, "the `if` has no `else`");
                require!(opener != Op::Block || self.region.is_none(), "a block is left other than by a break");
                if opener == Op::If {
                    self.leave(node.imm, here);
                }
                self.open.pop();
                self.scopes[id].is_open = false;
                self.scopes[id].exit
            }
            _ => {
                require!(scope.start == here, "it is not the start of its scope");
                self.open.push(node.imm);
                self.scopes[id] = Seen { entry: self.region, is_open: true, ..Seen::default() };
                self.region
            }
        };
        self.region = next.map(|dominator| self.dominators.add(dominator));
        Ok(())
    }
}
