//! Passes a valid function through the builder, as the back end expects its canonical forms.
//!
//! Folding may decide a condition, so some arms and breaks are left out, and their arguments of phis.

use crate::hir::{Builder, Class, Function, Input, Node, Op, ScopeId, Value};

/// What has become of a scope.
#[derive(Clone, Default)]
struct Rebuilt {
    /// Nothing for an `If`, and for a scope that cannot be reached.
    id: Option<ScopeId>,
    /// The condition of an `If`, unless that cannot be reached.
    condition: Option<Value>,
    /// Each phi, and its values on the edges that remain.
    phis: Vec<(Value, Vec<Value>)>,
    loop_phis: Vec<Value>,
    /// How many of the original edges have been passed.
    edges: usize,
}

struct Rebuild<'a> {
    old: &'a Function,
    builder: &'a mut Builder,
    values: Vec<Value>,
    scopes: Vec<Rebuilt>,
    /// Within an arm that is never taken, the `Else` or `End` that follows it.
    skipped_until: Value,
}

pub fn rebuild(old: &Function, builder: &mut Builder) {
    builder.function.interface = old.interface.clone();
    let mut scopes = vec![Rebuilt::default(); old.scopes.len()];
    let nodes = || (0..).map(Value).zip(&old.nodes);
    for (value, node) in nodes() {
        match node.op {
            Op::Phi => scopes[node.imm as usize].phis.push((value, Vec::new())),
            Op::LoopPhi => scopes[node.imm as usize].loop_phis.push(value),
            _ => {}
        }
    }
    let values = nodes().map(|(_, node)| leaf(builder, node)).collect();
    let mut rebuild = Rebuild { old, builder, values, scopes, skipped_until: Value::UNDEF };
    for (value, node) in nodes() {
        let is_reachable = rebuild.builder.is_reachable() && value > rebuild.skipped_until;
        match node.op.class() {
            Class::Control => rebuild.control(node, is_reachable),
            Class::Leaf | Class::Merge => {}
            _ if is_reachable => rebuild.values[value.index()] = rebuild.operation(node),
            _ => {}
        }
    }
}

fn leaf(builder: &mut Builder, node: &Node) -> Value {
    match node.op {
        Op::Const => builder.constant(node.ty, node.imm.into()),
        Op::Input => builder.input(Input::ALL[node.imm as usize]),
        Op::Undef => builder.undef(node.ty),
        _ => Value::UNDEF,
    }
}

impl Rebuild<'_> {
    fn operation(&mut self, node: &Node) -> Value {
        let args: Vec<Value> = self.old.args(node).iter().map(|arg| self.values[arg.index()]).collect();
        if node.op == Op::Escape { self.builder.visible(args[0]) } else { self.builder.replay(*node, &args) }
    }

    /// Passes one of a scope's original edges.
    fn edge(&mut self, scope: usize, remains: bool) {
        let Rebuilt { phis, edges, .. } = &mut self.scopes[scope];
        for (phi, incoming) in phis.iter_mut().filter(|_| remains) {
            let value = self.old.args(&self.old[*phi])[*edges];
            incoming.push(self.builder.visible(self.values[value.index()]));
        }
        *edges += 1;
    }

    fn control(&mut self, node: &Node, is_reachable: bool) {
        let (id, condition) = (node.imm as usize, self.values[node.args[0].index()]);
        let span = self.old.scopes[id];
        match (node.op, self.scopes[id].id, self.scopes[id].condition) {
            (Op::If, ..) if is_reachable => {
                self.scopes[id].condition = Some(condition);
                match condition {
                    Value::TRUE => {}
                    Value::FALSE => self.skipped_until = span.middle,
                    _ => self.builder.begin_if(condition),
                }
            }
            (Op::Else, _, Some(condition)) => {
                self.edge(id, is_reachable);
                match condition {
                    Value::TRUE => self.skipped_until = span.end,
                    Value::FALSE => {}
                    _ => self.builder.begin_else(),
                }
            }
            (Op::End, _, Some(condition)) => {
                self.edge(id, is_reachable);
                let is_decided = matches!(condition, Value::TRUE | Value::FALSE);
                if !is_decided {
                    self.builder.end_if();
                }
                self.merge(id);
            }
            (Op::Block, ..) if is_reachable => self.scopes[id].id = Some(self.builder.begin_block()),
            (Op::Loop, ..) if is_reachable => self.begin_loop(id),
            (Op::Break, Some(scope), _) => {
                let remains = is_reachable && condition != Value::FALSE;
                self.edge(id, remains);
                if remains {
                    self.builder.break_if(scope, condition);
                }
            }
            (Op::End, Some(_), _) => self.end_breakable(id, is_reachable),
            _ => {}
        }
    }

    /// A loop phi's value on entry (0) or for the next iteration (1).
    fn loop_argument(&self, phi: Value, slot: usize) -> Value {
        self.values[self.old[phi].args[slot].index()]
    }

    fn begin_loop(&mut self, id: usize) {
        let phis = self.scopes[id].loop_phis.clone();
        let initial: Vec<Value> = phis.iter().map(|&phi| self.builder.visible(self.loop_argument(phi, 0))).collect();
        let scope = self.builder.begin_loop();
        self.scopes[id].id = Some(scope);
        for (phi, initial) in phis.into_iter().zip(initial) {
            self.values[phi.index()] = self.builder.loop_phi(scope, initial);
        }
    }

    fn end_breakable(&mut self, id: usize, is_reachable: bool) {
        for &phi in self.scopes[id].loop_phis.iter().filter(|_| is_reachable) {
            self.builder.repeat_with(self.values[phi.index()], self.loop_argument(phi, 1));
        }
        if self.old[self.old.scopes[id].start].op == Op::Loop {
            self.builder.end_loop()
        } else {
            self.builder.end_block()
        }
        self.merge(id);
    }

    fn merge(&mut self, id: usize) {
        for (phi, incoming) in &self.scopes[id].phis {
            self.values[phi.index()] = match incoming[..] {
                [] => continue,
                [only] => only,
                _ => self.builder.merge(incoming),
            };
        }
    }
}
