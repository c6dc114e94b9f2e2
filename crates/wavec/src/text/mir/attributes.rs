//! The attributes of MIR instructions.

use super::names_label;
use crate::mir::{Inst, Opcode};
use crate::text::attributes::Syntax;
use wavec_isa::{Dim, Dpp, Fields, Format, Op};

pub fn of_inst(syntax: &mut impl Syntax, inst: &mut Inst) {
    if !names_label(inst.opcode) {
        syntax.number("imm", &mut inst.imm);
    }
    if let Opcode::Machine(op) = inst.opcode {
        inst.fields = of_fields(syntax, op, inst.fields);
    }
    syntax.flags(&mut inst.flags);
}

/// The opcode's format says which fields it has.
fn of_fields(syntax: &mut impl Syntax, op: Op, fields: Fields) -> Fields {
    let mut inst = wavec_isa::Inst { fields, ..wavec_isa::Inst::immediate(op, 0) };
    match op.info().format {
        format if format.is_valu() => {
            let mut modifiers = inst.modifiers();
            syntax.number("neg", &mut modifiers.neg);
            syntax.number("abs", &mut modifiers.abs);
            syntax.number("op_sel", &mut modifiers.op_sel);
            syntax.number("op_sel_hi", &mut modifiers.op_sel_hi);
            syntax.flag("clamp", &mut modifiers.clamp);
            syntax.number_or("omod", &mut modifiers.omod, 0, 0..=3);
            modifiers.dpp = of_dpp(syntax, modifiers.dpp);
            inst.set_modifiers(modifiers);
            inst.fields
        }
        Format::Mimg => {
            let mut image = inst.image();
            syntax.variant(&mut image.dim, &Dim::ALL);
            syntax.number("dmask", &mut image.dmask);
            syntax.flags(&mut image.cache);
            syntax.flag("unorm", &mut image.unorm);
            syntax.flag("a16", &mut image.a16);
            syntax.flag("d16", &mut image.d16);
            syntax.flag("tfe", &mut image.tfe);
            Fields::Image(image)
        }
        Format::Exp => {
            let mut export = inst.export();
            syntax.number("target", &mut export.target);
            syntax.flag("done", &mut export.done);
            syntax.flag("row", &mut export.row);
            syntax.flag("compressed", &mut export.compressed);
            syntax.flag("valid_mask", &mut export.valid_mask);
            Fields::Export(export)
        }
        Format::Ldsdir | Format::Vintrp => {
            let mut parameter = inst.parameter();
            syntax.number("attribute", &mut parameter.attribute);
            syntax.number("channel", &mut parameter.channel);
            syntax.number("wait_vdst", &mut parameter.wait_vdst);
            syntax.flag("high", &mut parameter.high);
            Fields::Parameter(parameter)
        }
        format if format.is_vmem() || matches!(format, Format::Smem | Format::Ds) => {
            let mut memory = inst.memory();
            syntax.number("offset", &mut memory.offset);
            syntax.flags(&mut memory.cache);
            syntax.flag("offen", &mut memory.offen);
            syntax.flag("idxen", &mut memory.idxen);
            syntax.number("format", &mut memory.format);
            syntax.flag("tfe", &mut memory.tfe);
            syntax.flag("gds", &mut memory.gds);
            Fields::Memory(memory)
        }
        _ => Fields::None,
    }
}

fn of_dpp(syntax: &mut impl Syntax, dpp: Option<Dpp>) -> Option<Dpp> {
    const ABSENT: i32 = -1;
    let (mut control, mut eight, mut enabled, mut bound_ctrl, mut fetch_inactive) = match dpp {
        None => (ABSENT, ABSENT, u8::MAX, false, false),
        Some(Dpp::Rows { control, enabled, bound_ctrl, fetch_inactive }) => {
            (control.into(), ABSENT, enabled, bound_ctrl, fetch_inactive)
        }
        Some(Dpp::Eight { lanes: [a, b, c], fetch_inactive }) => {
            (ABSENT, i32::from_le_bytes([a, b, c, 0]), u8::MAX, false, fetch_inactive)
        }
    };
    syntax.number_or("dpp", &mut control, ABSENT.into(), 0..=0x1ff);
    if control != ABSENT {
        syntax.number_or("enabled", &mut enabled, u8::MAX.into(), 0..=u8::MAX.into());
        syntax.flag("bound_ctrl", &mut bound_ctrl);
        syntax.flag("fetch_inactive", &mut fetch_inactive);
        return Some(Dpp::Rows { control: control as u16, enabled, bound_ctrl, fetch_inactive });
    }
    syntax.number_or("dpp8", &mut eight, ABSENT.into(), 0..=0xff_ffff);
    (eight != ABSENT).then(|| {
        syntax.flag("fetch_inactive", &mut fetch_inactive);
        let [a, b, c, _] = eight.to_le_bytes();
        Dpp::Eight { lanes: [a, b, c], fetch_inactive }
    })
}
