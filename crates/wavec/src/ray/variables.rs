//! Structured control flow over a fixed set of variables, for code that is written in Rust rather
//! than read from SPIR-V. It makes the phis, and copes with conditions that turn out constant.

use crate::hir::{Builder, ScopeId, Value};

pub struct Variables<'a, const N: usize> {
    pub builder: &'a mut Builder,
    pub values: [Value; N],
    /// The values on each break to a scope that is still open.
    edges: Vec<(ScopeId, [Value; N])>,
}

impl<'a, const N: usize> Variables<'a, N> {
    pub fn new(builder: &'a mut Builder, values: [Value; N]) -> Self {
        Self { builder, values, edges: Vec::new() }
    }

    fn snapshot(&mut self) -> [Value; N] {
        self.values.map(|value| self.builder.visible(value))
    }

    fn merge(&mut self, edges: &[[Value; N]]) {
        if !edges.is_empty() {
            self.values = std::array::from_fn(|index| {
                let incoming: Vec<_> = edges.iter().map(|edge| edge[index]).collect();
                self.builder.merge(&incoming)
            });
        }
    }

    pub fn when(&mut self, condition: Value, then: impl FnOnce(&mut Self)) {
        self.either(condition, then, |_| {});
    }

    pub fn either(&mut self, condition: Value, then: impl FnOnce(&mut Self), otherwise: impl FnOnce(&mut Self)) {
        match condition {
            Value::TRUE => return then(self),
            Value::FALSE => return otherwise(self),
            _ => {}
        }
        let (before, mut edges) = (self.snapshot(), Vec::new());
        self.builder.begin_if(condition);
        then(self);
        edges.extend(self.builder.is_reachable().then(|| self.snapshot()));
        self.builder.begin_else();
        self.values = before;
        otherwise(self);
        edges.extend(self.builder.is_reachable().then(|| self.snapshot()));
        self.builder.end_if();
        self.merge(&edges);
    }

    pub fn break_if(&mut self, scope: ScopeId, condition: Value) {
        if condition != Value::FALSE {
            let values = self.snapshot();
            self.edges.push((scope, values));
            self.builder.break_if(scope, condition);
        }
    }

    /// A loop in which only the variables with these indices change between iterations.
    pub fn repeat(&mut self, changing: &[usize], body: impl FnOnce(&mut Self, ScopeId)) {
        let initial = self.snapshot();
        let scope = self.builder.begin_loop();
        for &index in changing {
            self.values[index] = self.builder.loop_phi(scope, initial[index]);
        }
        let phis = self.values;
        body(self, scope);
        if self.builder.is_reachable() {
            changing.iter().for_each(|&index| self.builder.repeat_with(phis[index], self.values[index]));
        }
        self.builder.end_loop();
        let edges: Vec<_> =
            self.edges.extract_if(.., |(target, _)| *target == scope).map(|(_, values)| values).collect();
        self.merge(&edges);
    }
}
