//! The scalar unit: arithmetic, and control of the wave.

mod alu;
mod control;

pub(crate) use alu::Salu;
pub(crate) use control::{Control, Counter};
