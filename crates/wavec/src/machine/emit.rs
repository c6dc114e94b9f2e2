//! Encodes the instructions with their waits, remedies and hints in between.

use wavec_isa::{
    DEALLOC_VGPRS, Dependencies, EncodeError, Errata, Features, Fields, Form, Format, Inst, Op, OpFlags, Operand,
    Parameter, WaitCounts, encode, encode_dual,
};

use super::clauses::clause;
use super::delays::{Delay, Pipeline};
use super::hazards::Remedy;
use super::layout::Layout;
use super::waits::{Counter, Rules, Wait, Waits, is_fence};
use super::{CONSTANT_ADDRESS_LENGTH, Code, Settings};

/// With [`Errata::EXPORT_PRIORITY`], the priority of a wave that exports, except in the pause after its exports.
const EXPORTING_PRIORITY: u16 = 2;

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
    let pipeline = settings.chip.has(Op::s_delay_alu).then(Pipeline::new);
    let mut emitter = Emitter { settings, rules: &waits.rules, words, layout, pipeline, count: 0, open_hint: None };
    emitter.start()?;
    for (block, &releases_vgprs) in code.blocks.iter().zip(&waits.releases_vgprs) {
        let range = block.range();
        emitter.block(&code.insts[range.clone()], &waits.before[range.clone()], &remedies[range], releases_vgprs)?;
    }
    Ok(())
}

struct Emitter<'a> {
    settings: &'a Settings,
    rules: &'a Rules,
    words: &'a mut Vec<u32>,
    layout: &'a mut Layout,
    /// On chips that take hints.
    pipeline: Option<Pipeline>,
    /// How many instructions have been encoded.
    count: u32,
    /// The last `s_delay_alu`, if it has room for a second delay: its word, and `count` after it.
    open_hint: Option<(usize, u32)>,
}

impl Emitter<'_> {
    fn start(&mut self) -> Result<(), EncodeError> {
        let Settings { chip, is_entered, exports, .. } = *self.settings;
        if exports && chip.errata.contains(Errata::EXPORT_PRIORITY) {
            self.push(&Inst::immediate(Op::s_setprio, EXPORTING_PRIORITY))?;
        }
        // Mesa suspects the jump's own read of its target (`aco_insert_NOPs.cpp`).
        if is_entered && chip.errata.contains(Errata::VALU_READ_SGPR) {
            self.push(&Dependencies::SA_SDST.wait())?;
        }
        Ok(())
    }

    fn block(
        &mut self,
        insts: &[Inst],
        waits: &[Wait],
        remedies: &[Remedy],
        releases_vgprs: bool,
    ) -> Result<(), EncodeError> {
        self.layout.start_block(self.words.len());
        self.open_hint = None;
        let chip = self.settings.chip;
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
                Format::Sopp | Format::Sopk if is_fence(inst) => fence = wait,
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
                    self.alu(&[Inst {
                        literal: wait.count(Counter::Exports).min(WaitCounts::NONE.exp).into(),
                        ..*inst
                    }])?;
                }
                Format::Ldsdir => self.parameter_load(inst, wait, remedy)?,
                Format::Exp if chip.errata.contains(Errata::EXPORT_PRIORITY) => {
                    let follows = |&next: &usize| insts[next].op == inst.op && waits[next] == Wait::NONE;
                    length += (index + 1..insts.len()).take_while(follows).count();
                    self.prepare(wait, remedy)?;
                    self.exports_with_pause(&insts[index..][..length], insts.get(index + length))?;
                }
                format if format.is_valu() || format.is_salu() => {
                    length += usize::from(inst.form == Form::DualX);
                    self.prepare(wait, remedy)?;
                    self.alu(&insts[index..][..length])?;
                }
                _ => {
                    let hoisted;
                    (length, hoisted) = clause(&insts[index..], &waits[index..], &remedies[index..], chip, self.rules);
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
            wait.emit(self.settings.chip, |inst| self.push(&inst))?;
        }
        if remedy == Remedy::default() { Ok(()) } else { self.remedy(remedy) }
    }

    fn remedy(&mut self, Remedy { slots, spacers, wait }: Remedy) -> Result<(), EncodeError> {
        if slots > 0 {
            self.push(&Inst::immediate(Op::s_nop, u16::from(slots) - 1))?;
        }
        spacers.insts().try_for_each(|spacer| self.push(&spacer))?;
        if wait.contains(Dependencies::VA_VDST) {
            self.drain_alu();
        }
        if wait.is_empty() { Ok(()) } else { self.push(&wait.wait()) }
    }

    #[inline]
    fn drain_alu(&mut self) {
        self.pipeline.iter_mut().for_each(Pipeline::drain);
    }

    fn parameter_load(&mut self, inst: &Inst, wait: Wait, remedy: Remedy) -> Result<(), EncodeError> {
        let mut own = Dependencies::VA_VDST;
        own.set(Dependencies::VM_VSRC, self.settings.chip.supports(Features::PARAMETER_LOAD_WAITS_FOR_MEMORY));
        self.prepare(wait, Remedy { wait: remedy.wait - own, ..remedy })?;
        let wait_vdst = if remedy.wait.contains(Dependencies::VA_VDST) { 0 } else { 15 };
        let wait_vsrc = (remedy.wait & own).contains(Dependencies::VM_VSRC);
        self.push(&Inst { fields: Fields::Parameter(Parameter { wait_vdst, wait_vsrc, ..inst.parameter() }), ..*inst })
    }

    /// A run of exports, after which other waves must get their turn.
    fn exports_with_pause(&mut self, exports: &[Inst], next: Option<&Inst>) -> Result<(), EncodeError> {
        self.drain_alu();
        exports.iter().try_for_each(|export| self.push(export))?;
        let (priority, nop) = (|level| Inst::immediate(Op::s_setprio, level), Inst::immediate(Op::s_nop, 0));
        let finish = Inst::new(Op::s_waitcnt_expcnt, &[], &[Operand::NULL]);
        let pause: &[Inst] = match next {
            Some(Inst { op: Op::s_endpgm, .. }) => &[priority(0), nop, nop],
            _ => &[priority(0), finish, nop, nop, priority(EXPORTING_PRIORITY)],
        };
        pause.iter().try_for_each(|inst| self.push(inst))
    }

    #[inline]
    fn alu(&mut self, halves: &[Inst]) -> Result<(), EncodeError> {
        if let Some(delay) = self.pipeline.as_mut().and_then(|pipeline| pipeline.issue(halves, halves[0].op.info())) {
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
            self.drain_alu();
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
        let mut remedies: [Remedy; CONSTANT_ADDRESS_LENGTH] = std::array::from_fn(|index| remedies[index]);
        for (index, inst) in insts.iter().enumerate() {
            self.prepare(if index == 0 { Wait::NONE } else { waits[index] }, remedies[index])?;
            if index == 1 && self.settings.chip.errata.contains(Errata::ZERO_EXTENDED_PC) {
                let high = insts[2].dst[0];
                self.push(&Inst::new(Op::s_sext_i32_i16, &[high], &[high]))?;
                // The high word has just been written, as the low one had been.
                remedies[2].wait |= remedies[1].wait;
            }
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
