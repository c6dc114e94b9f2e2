//! Opcode and chip tables, encoder, decoder and listing syntax for AMD GPUs.

mod inst;
mod operand;

pub use inst::{Cache, Dim, Dpp, Fields, Form, Image, Inst, Memory, Modifiers};
pub use operand::Operand;

/// An opcode, named by its GFX11 mnemonic.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[expect(non_camel_case_types, missing_docs, reason = "variants are mnemonics")]
pub enum Op {
    s_nop,
}
