//! The text form of the HIR.

mod attributes;
mod print;

pub use print::{function, node};

use crate::hir::{Class, Op};

/// Whether a node's `imm` is a scope, which stands before its arguments.
fn names_scope(op: Op) -> bool {
    matches!(op.class(), Class::Control | Class::Merge) || op == Op::Demote
}
