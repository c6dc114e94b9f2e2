//! Prints the MIR. A tuple has the number of its first temporary.

use super::{CLASSES, PSEUDO_OPCODES, REGISTERS, attributes, names_label};
use crate::mir::{Inst, Opcode, Operand, OperandKind, Program};
use crate::text::attributes::Printed;
use crate::text::list;
use std::fmt::{self, Display};
use wavec_isa::{self as isa, Kind};

pub fn program(program: &Program) -> impl Display {
    fmt::from_fn(move |f| {
        for argument in &program.arguments {
            writeln!(f, "  {} = argument {}", temps(program, argument.temp, 1), fixed(argument.register))?;
        }
        for each in &program.insts {
            writeln!(f, "{}{}", if each.opcode == Opcode::Label { "" } else { "  " }, inst(program, each))?;
        }
        Ok(())
    })
}

/// One instruction's line. A label's parameters stand where an edge's arguments do.
pub fn inst(program: &Program, inst: &Inst) -> impl Display {
    fmt::from_fn(move |f| {
        let (results, operands) = match inst.opcode {
            Opcode::Label => (&[][..], program.results(inst)),
            _ => (program.results(inst), program.sources(inst)),
        };
        for (result, left) in results.iter().zip((0..results.len()).rev()) {
            write!(f, "{}{}", operand(program, *result), if left > 0 { ", " } else { " = " })?;
        }
        match (inst.opcode, PSEUDO_OPCODES.iter().find(|(_, opcode)| *opcode == inst.opcode)) {
            (Opcode::Machine(op), _) => f.write_str(op.name())?,
            (_, Some((name, _))) => f.write_str(name)?,
            (other, None) => write!(f, "{other:?}")?,
        }
        if names_label(inst.opcode) {
            write!(f, " @{}", inst.imm)?;
        }
        let operands = list(operands.iter().map(|&each| operand(program, each)));
        write!(f, "{operands}{}", Printed::of(|syntax| attributes::of_inst(syntax, &mut { *inst })))
    })
}

fn operand(program: &Program, operand: Operand) -> impl Display {
    fmt::from_fn(move |f| match operand.kind {
        OperandKind::None => f.write_str("_"),
        OperandKind::Fixed => write!(f, "{}", fixed(operand.register())),
        OperandKind::Constant => write!(f, "{:#x}", operand.id),
        _ => {
            write!(f, "{}{}", temps(program, operand.id, operand.len), if operand.is_high() { ".h" } else { "" })?;
            match operand.dies {
                0 => Ok(()),
                dies if dies.count_ones() == operand.len.into() => f.write_str("!"),
                dies => write!(f, "!{dies:#x}"),
            }
        }
    })
}

/// `len` temporaries from `first`: `%v4`, the tuple `%v4x3`, or its part `%v4x3[1]` or `%v4x3[1:2]`.
pub fn temps(program: &Program, first: u32, len: u8) -> impl Display {
    fmt::from_fn(move |f| {
        if first as usize >= program.temps.len() {
            return write!(f, "%{first}");
        }
        let first = program.resolve(first);
        let temp = program.temps[first as usize];
        let letter = CLASSES.iter().find(|(_, class)| *class == temp.class).map_or('?', |(letter, _)| *letter);
        write!(f, "%{letter}{}", first - u32::from(temp.slot))?;
        if temp.tuple_len > 1 {
            write!(f, "x{}", temp.tuple_len)?;
        }
        match len {
            _ if temp.slot == 0 && len == temp.tuple_len => Ok(()),
            1 => write!(f, "[{}]", temp.slot),
            _ => write!(f, "[{}:{}]", temp.slot, i32::from(temp.slot) + i32::from(len) - 1),
        }
    })
}

/// A hardware register or an inline constant, with its number of words unless that is one.
pub fn fixed(operand: isa::Operand) -> impl Display {
    fmt::from_fn(move |f| {
        let (first, code) = (operand.with_dwords(1), operand.code());
        if let Some((name, _)) = REGISTERS.iter().find(|(_, register)| *register == first) {
            f.write_str(name)?;
        } else if let Some(value) = first.inline_int() {
            write!(f, "{value}")?;
        } else if let Some(bits) = first.inline_bits(Kind::F32) {
            write!(f, "{:?}", f32::from_bits(bits as u32))?;
        } else if first.is_vgpr() {
            write!(f, "v{}", code - isa::Operand::FIRST_VGPR)?;
        } else {
            write!(f, "s{code}")?;
        }
        if operand.dwords() == 1 { Ok(()) } else { write!(f, ":{}", operand.dwords()) }
    })
}
