//! Algebraic rules.
use super::{Builder, Node, Value};
impl Builder {
    pub(super) fn simplify(&mut self, node: &mut Node) -> Option<Value> {
        self.fold(node)
    }
    pub(super) fn low_bits_of(&mut self, v: Value, _: u32) -> Value {
        v
    }
}
