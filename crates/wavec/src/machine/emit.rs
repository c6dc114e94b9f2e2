//! Encodes the instructions with their waits, remedies and hints in between.

use wavec_isa::{
    DEALLOC_VGPRS, Dependencies, EncodeError, Errata, Fields, Form, Format, Inst, Op, OpFlags, Parameter, encode,
    encode_dual,
};

use super::clauses::clause;
use super::delays::{Delay, Pipeline};
use super::hazards::Remedy;
use super::layout::Layout;
use super::waits::{Counter, Wait, Waits};
use super::{CONSTANT_ADDRESS_LENGTH, Code, Settings};

/// Replaces `words` by the code, and notes in `layout` what depends on addresses.
pub(super) fn emit(
    code: &Code,
    settings: &Settings,
    waits: &Waits,
    remedies: &[Remedy],
    layout: &mut Layout,
    words: &mut Vec<u32>,
) -> Result<(), EncodeError> {
    words.clear();
    layout.clear();
    let mut emitter = Emitter { settings, words, layout, pipeline: Pipeline::new(), count: 0, open_hint: None };
    for (block, &releases_vgprs) in code.blocks.iter().zip(&waits.releases_vgprs) {
        let range = block.range();
        emitter.block(&code.insts[range.clone()], &waits.before[range.clone()], &remedies[range], releases_vgprs)?;
    }
    Ok(())
}

struct Emitter<'a> {
    settings: &'a Settings,
    words: &'a mut Vec<u32>,
    layout: &'a mut Layout,
    pipeline: Pipeline,
    /// How many instructions have been encoded.
    count: u32,
    /// The last `s_delay_alu`, if it has room for a second delay: its word, and `count` after it.
    open_hint: Option<(usize, u32)>,
}

impl Emitter<'_> {
    fn block(
        &mut self,
        insts: &[Inst],
        waits: &[Wait],
        remedies: &[Remedy],
        releases_vgprs: bool,
    ) -> Result<(), EncodeError> {
        self.layout.start_block(self.words.len());
        self.open_hint = None;
        // A fence is put off until the next instruction, to share a word with the wait for that.
        let mut fence = Wait::NONE;
        let mut index = 0;
        while let Some(inst) = insts.get(index) {
            self.layout.offer_gap(self.words.len());
            let info = inst.op.info();
            let (wait, remedy) = (std::mem::replace(&mut fence, Wait::NONE), remedies[index]);
            let wait = if wait == Wait::NONE { waits[index] } else { wait.and(waits[index]) };
            let mut length = 1;
            match info.format {
                Format::Sopp | Format::Sopk if Wait::of(inst).is_some() => fence = wait,
                Format::Sopp => {
                    self.prepare(wait, remedy)?;
                    self.control(inst, releases_vgprs)?;
                }
                Format::Sop1 if inst.op == Op::s_getpc_b64 => {
                    length = CONSTANT_ADDRESS_LENGTH;
                    self.prepare(wait, Remedy::default())?;
                    self.constant_address(&insts[index..][..length], &waits[index..], &remedies[index..])?;
                }
                Format::Vinterp => {
                    self.prepare(wait.without(Counter::Exports), remedy)?;
                    self.alu(&[Inst { literal: wait.count(Counter::Exports).into(), ..*inst }])?;
                }
                Format::Ldsdir => {
                    self.prepare(wait, Remedy { wait: remedy.wait - Dependencies::VA_VDST, ..remedy })?;
                    let wait_vdst = if remedy.wait.contains(Dependencies::VA_VDST) { 0 } else { 15 };
                    self.push(&Inst {
                        fields: Fields::Parameter(Parameter { wait_vdst, ..inst.parameter() }),
                        ..*inst
                    })?;
                }
                format if format.is_valu() || format.is_salu() => {
                    length += usize::from(inst.form == Form::DualX);
                    self.prepare(wait, remedy)?;
                    self.alu(&insts[index..][..length])?;
                }
                _ => {
                    let hoisted;
                    (length, hoisted) = clause(&insts[index..], &waits[index..], self.settings.chip.max_clause.into());
                    self.prepare(wait.and(hoisted), remedy)?;
                    self.memory(&insts[index..][..length])?;
                }
            }
            index += length;
        }
        self.prepare(fence, Remedy::default())
    }

    #[inline]
    fn push(&mut self, inst: &Inst) -> Result<(), EncodeError> {
        self.count += 1;
        encode(self.settings.chip, self.settings.wave, inst, self.words)
    }

    #[inline]
    fn prepare(&mut self, wait: Wait, remedy: Remedy) -> Result<(), EncodeError> {
        if wait != Wait::NONE {
            wait.insts().try_for_each(|inst| self.push(&inst))?;
        }
        if remedy != Remedy::default() {
            remedy.spacer.inst().map_or(Ok(()), |spacer| self.push(&spacer))?;
            if !remedy.wait.is_empty() {
                self.push(&remedy.wait.wait())?;
            }
            if remedy.wait.contains(Dependencies::VA_VDST) {
                self.pipeline.drain();
            }
        }
        Ok(())
    }

    #[inline]
    fn alu(&mut self, halves: &[Inst]) -> Result<(), EncodeError> {
        if let Some(delay) = self.pipeline.issue(halves, halves[0].op.info()) {
            self.hint(delay)?;
        }
        match halves {
            [x, y] => {
                self.count += 1;
                encode_dual(self.settings.chip, x, y, self.words)
            }
            _ => self.push(&halves[0]),
        }
    }

    fn hint(&mut self, delay: Delay) -> Result<(), EncodeError> {
        match self.open_hint.take() {
            Some((word, count)) if self.count - count <= Delay::MAX_SKIP => {
                self.words[word] |= delay.second(self.count - count);
            }
            _ => {
                self.push(&Inst::immediate(Op::s_delay_alu, delay.first()))?;
                self.open_hint = Some((self.words.len() - 1, self.count));
            }
        }
        Ok(())
    }

    fn memory(&mut self, clause: &[Inst]) -> Result<(), EncodeError> {
        if clause[0].op.info().format != Format::Smem {
            self.pipeline.drain();
        }
        if clause.len() > 1 {
            self.push(&Inst::immediate(Op::s_clause, clause.len() as u16 - 1))?;
        }
        clause.iter().try_for_each(|inst| self.push(inst))
    }

    fn control(&mut self, inst: &Inst, releases_vgprs: bool) -> Result<(), EncodeError> {
        if inst.op.has(OpFlags::BRANCH) {
            self.layout.add_branch(self.words.len(), inst.literal);
            return self.push(&Inst { literal: 0, ..*inst });
        }
        if inst.op == Op::s_endpgm && releases_vgprs {
            if self.settings.chip.errata.contains(Errata::NOP_BEFORE_RELEASE) {
                self.push(&Inst::immediate(Op::s_nop, 0))?;
            }
            self.push(&Inst::immediate(Op::s_sendmsg, DEALLOC_VGPRS))?;
        }
        self.push(inst)
    }

    fn constant_address(&mut self, insts: &[Inst], waits: &[Wait], remedies: &[Remedy]) -> Result<(), EncodeError> {
        let mut ends = [0; CONSTANT_ADDRESS_LENGTH];
        for (index, inst) in insts.iter().enumerate() {
            self.prepare(if index == 0 { Wait::NONE } else { waits[index] }, remedies[index])?;
            self.push(inst)?;
            ends[index] = self.words.len();
        }
        if insts[1].op != Op::s_add_u32 || !insts[1].has_literal() {
            return Err(EncodeError { op: Op::s_getpc_b64, reason: "no `s_add_u32` of a literal follows" });
        }
        self.layout.addresses.push(super::AddressSite { pc: ends[0], literal: ends[1] - 1, carry: ends[2] - 1 });
        Ok(())
    }
}
