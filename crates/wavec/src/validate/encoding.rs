//! Every final instruction is legal, and its words say what it says.

use super::{Verdict, require};
use crate::machine::{Code, is_fence};
use wavec_isa::{Chip, Decoded, Dim, Features, Fields, Form, Format, Inst, Op, OpFlags, Operand, WaveSize};

pub fn check(chip: &Chip, wave: WaveSize, code: &Code, words: &[u32]) -> Verdict {
    for block in &code.blocks {
        // Fences are the same on every chip, and only the waits that they become are encoded.
        let mut insts = code.insts[block.start as usize..block.end as usize].iter().filter(|inst| !is_fence(inst));
        while let Some(&inst) = insts.next() {
            let partner = if inst.form == Form::DualX { insts.next().copied() } else { None };
            // Until layout, a branch names a block.
            let inst = if inst.op.has(OpFlags::BRANCH) { Inst { literal: 0, ..inst } } else { inst };
            let meant = Decoded { inst, partner, dwords: 0 };
            survives_encoding(chip, wave, &meant).map_err(|reason| format!("`{meant}`: {reason}"))?;
        }
    }
    // The words also hold the waits and hints that were woven in.
    let mut offset = 0;
    while offset < words.len() {
        let at = |reason: String| format!("byte {:#x}: {reason}", 4 * offset);
        let decoded = wavec_isa::decode(chip, wave, &words[offset..]).map_err(|error| at(error.to_string()))?;
        legal_words(chip, wave, &decoded).map_err(|reason| at(format!("`{decoded}`: {reason}")))?;
        offset += decoded.dwords;
    }
    Ok(())
}

fn legal_words(chip: &Chip, wave: WaveSize, Decoded { inst, partner, .. }: &Decoded) -> Verdict<Vec<u32>> {
    let mut words = Vec::new();
    let outcome = match partner {
        Some(y) => wavec_isa::check_dual(chip, wave, inst, y).and(wavec_isa::encode_dual(chip, inst, y, &mut words)),
        None => wavec_isa::check(chip, wave, inst).and(wavec_isa::encode(chip, wave, inst, &mut words)),
    };
    outcome.map(|()| words).map_err(|error| error.reason.into())
}

fn survives_encoding(chip: &Chip, wave: WaveSize, meant: &Decoded) -> Verdict {
    let words = legal_words(chip, wave, meant)?;
    let decoded = wavec_isa::decode(chip, wave, &words).map_err(|error| error.to_string())?;
    let is_same = decoded.dwords == words.len()
        && meaning(&decoded.inst) == meaning(&as_encoded(chip, meant.inst))
        && decoded.partner.as_ref().map(meaning) == meant.partner.as_ref().map(meaning);
    require!(is_same, "it decodes as `{decoded}`");
    Ok(())
}

/// GCN's image instructions say only whether there are layers, and where the address starts.
fn as_encoded(chip: &Chip, mut inst: Inst) -> Inst {
    if let (Fields::Image(image), false) = (&mut inst.fields, chip.supports(Features::IMAGE_DIM)) {
        image.dim = if image.dim.is_layered() { Dim::D1Array } else { Dim::D1 };
        inst.src[3] = inst.src[3].with_dwords(image.address_dwords(inst.op));
    }
    if let (Fields::Image(image), true) = (&mut inst.fields, chip.supports(Features::CACHE_SCOPES)) {
        // Without a sampler, these chips need not be told that coordinates are in texels.
        image.unorm &= inst.op.has(OpFlags::SAMPLER);
    }
    if matches!(inst.op.info().format, Format::Mubuf | Format::Mtbuf) && chip.supports(Features::CACHE_SCOPES) {
        // These chips take null for an offset of zero.
        inst.src[2] = if inst.src[2] == Operand::int(0) { Operand::NULL } else { inst.src[2] };
    }
    inst
}

/// What is left of an instruction without the choices that do not matter: its form, how an address is
/// cut into ranges, the size of a constant, null for an empty slot, and the literal and
/// modifiers of sources that it does not have.
fn meaning(inst: &Inst) -> impl PartialEq + use<> {
    let words = |operand: &Operand| match operand.dwords() {
        _ if operand.code() == Operand::NULL.code() => vec![Operand::NONE],
        count @ 2.. if operand.is_sgpr() || operand.is_vgpr() => (0..count).map(|index| operand.word(index)).collect(),
        2.. => vec![operand.with_dwords(1)],
        _ => vec![*operand],
    };
    // These have an opcode for each half that they can write.
    let writes_high = inst.op == Op::v_fma_mixhi_f16 || inst.op.name().contains("d16_hi");
    let dst = if writes_high && inst.dst[0].is_high_half() { [inst.dst[0].word(0), inst.dst[1]] } else { inst.dst };
    let mut operands: Vec<Operand> = dst.iter().chain(&inst.src).flat_map(words).collect();
    while operands.pop_if(|operand| operand.is_none()).is_some() {}
    let is_immediate = matches!(inst.op.info().format, Format::Sopk | Format::Sopp);
    let literal = (is_immediate || inst.has_literal()).then_some(inst.literal);
    let mut modifiers = inst.modifiers();
    modifiers.op_sel_hi &= (1 << inst.op.info().source_count()) - 1;
    (inst.op, operands, literal, modifiers, inst.memory(), inst.image(), inst.export(), inst.parameter())
}
