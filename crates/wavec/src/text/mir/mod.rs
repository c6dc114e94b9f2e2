//! The text form of the MIR.

mod attributes;
#[cfg(test)]
mod parse;
mod print;

#[cfg(test)]
pub use parse::parse;
pub use print::{fixed, inst, program, temps};

use crate::mir::{Class, Opcode, Taken};
use wavec_isa::{Chip, Operand};

/// The letter with which the names of each class's temporaries start.
const CLASSES: [(char, Class); 5] =
    [('s', Class::Sgpr), ('m', Class::Mask), ('v', Class::Vgpr), ('h', Class::Half), ('l', Class::Linear)];

/// The opcodes that the hardware does not have.
const PSEUDO_OPCODES: [(&str, Opcode); 12] = [
    ("copy", Opcode::Copy),
    ("pack", Opcode::Pack),
    ("whole_wave", Opcode::WholeWave),
    ("code_address", Opcode::CodeAddress),
    ("jump", Opcode::Jump),
    ("label", Opcode::Label),
    ("goto", Opcode::Edge(Taken::Always)),
    ("if_scc_set", Opcode::Edge(Taken::SccSet)),
    ("if_scc_clear", Opcode::Edge(Taken::SccClear)),
    ("if_exec_zero", Opcode::Edge(Taken::ExecZero)),
    ("if_lanes_set", Opcode::Edge(Taken::LanesSet)),
    ("if_lanes_clear", Opcode::Edge(Taken::LanesClear)),
];

/// The registers that have a name instead of a number.
const REGISTERS: [(&str, Operand); 7] = [
    ("vcc", Operand::VCC_LO),
    ("vcc_hi", Operand::VCC_HI),
    ("null", Operand::NULL),
    ("m0", Operand::M0),
    ("exec", Operand::EXEC_LO),
    ("exec_hi", Operand::EXEC_HI),
    ("scc", Operand::SCC),
];

/// The hardware register with this name.
pub(super) fn register(name: &str) -> Option<Operand> {
    let numbered = |prefix, count| name.strip_prefix(prefix)?.parse().ok().filter(|&index: &u16| index < count);
    let named = REGISTERS.iter().find(|(known, _)| *known == name).map(|&(_, register)| register);
    let vgpr = numbered('v', Chip::ADDRESSABLE_VGPRS).map(|index| Operand::vgpr(index, 1));
    named.or(vgpr).or(numbered('s', Operand::VCC_LO.code()).map(|index| Operand::sgpr(index, 1)))
}

/// Whether an instruction's `imm` is a label, which stands before its operands.
fn names_label(opcode: Opcode) -> bool {
    matches!(opcode, Opcode::Label | Opcode::Edge(_))
}
