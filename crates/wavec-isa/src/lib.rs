//! Opcode and chip tables, encoder, decoder and listing syntax for AMD GPUs.

mod chip;
mod constant;
mod encode;
mod inst;
mod op;
mod operand;

pub use chip::{Chip, Errata, Generation, WaveSize};
pub use encode::EncodeError;
pub use inst::{Cache, Dim, Dpp, Export, Fields, Form, Image, Inst, Memory, Modifiers, Parameter};
pub use op::{Format, Kind, Op, OpFlags, OpInfo};
pub use operand::Operand;
