//! The code around a vertex or a fragment shader: what fetches its inputs and exports its outputs.
//!
//! All of it is HIR, made through the simplifying builder, and knows nothing of SPIR-V. A whole
//! shader has it before and after its own code; a prolog or an epilog is the same code alone.
//! `docs/graphics.md` describes the conventions.

mod exports;
mod fetch;
pub mod fragment;
mod ngg;
pub mod vertex;

use crate::hir::{Access, Builder, Op, Space, Value};

/// The targets of `exp`.
pub mod target {
    pub const FIRST_COLOR: u8 = 0;
    pub const DEPTH: u8 = 8;
    pub const NULL: u8 = 9;
    pub const FIRST_POSITION: u8 = 12;
    pub const PRIMITIVE: u8 = 20;
    pub const DUAL_SOURCE: u8 = 21;
    pub const FIRST_PARAMETER: u8 = 32;
}

/// Four `B32`. A channel that has no value is [`Value::UNDEF`].
pub type Channels = [Value; 4];

const NO_CHANNELS: Channels = [Value::UNDEF; 4];

fn is_defined(builder: &Builder, value: Value) -> bool {
    builder.function[value].op != Op::Undef
}

fn complete_address(builder: &mut Builder, short: Value) -> Value {
    let high = builder.word(builder.short_address_high);
    builder.vector(&[short, high])
}

/// The words of a buffer descriptor in one of the driver's tables.
fn load_descriptor(builder: &mut Builder, table: Value, offset: u32) -> [Value; 4] {
    let address = builder.address(Space::Global, Access::READ_ONLY, table, 16, Value::ZERO, offset);
    [0, 4, 8, 12].map(|offset| builder.load(address.plus(offset), 4))
}
