//! The GFX11 hazards that every stage can meet. GFX10.1 and GFX12 have some of them.
//!
//! Distances, remedies and the waits that instructions imply are those of Mesa 26.1
//! (`README-ISA.md`, `aco_insert_NOPs.cpp`), whose code is known to work on real cards.

use super::{EXEC, GENERAL, VCC};
use crate::Hazard;
use crate::access::Path;
use crate::bits::field;
use crate::code::{Action, Step};
use crate::registers::Registers;
use crate::scalar::Control;
use crate::wave::Wave;
use wavec_isa::{Errata, Generation, Op};

/// No hazard reaches further back than this many VALU instructions.
const WINDOW: usize = 8;

/// A VALU instruction whose results may not have reached the register file.
#[derive(Clone, Copy, Default)]
struct InFlight {
    results: Registers,
    transcendental: bool,
    /// How often SALU had written exec before it.
    exec_writes: u64,
}

/// The ALU counters that are zero when an instruction issues.
#[derive(Clone, Copy, Default)]
pub(super) struct Drained {
    /// va_vdst: all VALU instructions have finished.
    pub valu: bool,
    /// sa_sdst: SALU has written its results.
    pub salu: bool,
    /// va_sdst and va_vcc: VALU has written its results in these scalar registers.
    pub valu_scalars: u128,
}

impl Drained {
    pub fn by(step: &Step) -> Self {
        let profile = &step.profile;
        let classes = |general: bool, vcc: bool| (if general { GENERAL } else { 0 }) | if vcc { VCC } else { 0 };
        match (&step.action, profile.path) {
            (Action::Control(Control::WaitForAlu), _) => {
                let zero = |at, width| field(step.inst.literal, at, width) == 0;
                Self { valu: zero(12, 4), salu: zero(0, 1), valu_scalars: classes(zero(9, 3), zero(1, 1)) }
            }
            (_, Some(Path::Parameter)) => Self { valu: step.inst.parameter().wait_vdst == 0, ..Self::default() },
            (Action::Export, _) | (_, Some(Path::Lds)) => Self { valu: true, ..Self::default() },
            (Action::Access(_), path) => {
                Self { valu: path != Some(Path::Scalar), salu: true, valu_scalars: GENERAL | VCC }
            }
            (Action::Valu(_), _) => Self { salu: profile.writes.scalars() != 0, ..Self::default() },
            _ => {
                let named = (profile.reads | profile.writes).scalars();
                let salu = matches!(
                    step.inst.op,
                    Op::s_cbranch_scc0 | Op::s_cbranch_scc1 | Op::s_cbranch_vccz | Op::s_cbranch_vccnz
                );
                Self { valu: false, salu, valu_scalars: classes(named & GENERAL != 0, named & VCC != 0) }
            }
        }
    }
}

#[derive(Default)]
pub(super) struct Hazards {
    /// A ring of the last VALU instructions, indexed by their number.
    history: [InFlight; WINDOW],
    issued: usize,
    /// How many of the last VALU instructions may be unfinished.
    unfinished: usize,
    exec_writes: u64,
    /// The last VALU instruction was a `v_cmpx`.
    after_cmpx: bool,
    /// The result of the last VALU instruction, if that was a WMMA.
    matrix_result: Registers,
    after_nop: bool,
    /// SGPRs that a VALU instruction may still be reading as a lane mask.
    masks: u128,
    /// Those of them that each unit has since rewritten, without a wait.
    rewritten_by_salu: u128,
    rewritten_by_valu: u128,
}

impl Hazards {
    #[inline]
    pub fn admit(&mut self, step: &Step, drained: Drained, wave: &Wave) -> Result<(), Hazard> {
        if drained.valu {
            self.unfinished = 0;
        }
        if wave.lanes == 64 && wave.is_prone_to(Errata::MASK_WRITE) {
            self.mask_write(step, drained)?;
        }
        match step.action {
            // Before GFX11 it is dropped before it reaches the VALU.
            Action::Valu(_) if step.inst.op == Op::v_nop && wave.chip.generation < Generation::Gfx11 => {}
            Action::Valu(_) => self.valu(step, wave)?,
            Action::Salu(_) if step.profile.writes.scalars() & EXEC != 0 => self.exec_writes += 1,
            Action::Control(Control::Release) if !self.after_nop => return Err(Hazard::ReleaseWithoutNop),
            _ => {}
        }
        self.after_nop = matches!(step.action, Action::Control(Control::Nop));
        Ok(())
    }

    fn valu(&mut self, step: &Step, wave: &Wave) -> Result<(), Hazard> {
        let profile = &step.profile;
        if profile.permlane && self.after_cmpx && wave.is_prone_to(Errata::CMPX_PERMLANE) {
            return Err(Hazard::CmpxPermlane);
        }
        if profile.matrix && self.matrix_result.meets(Registers::of([step.inst.src[0], step.inst.src[1]])) {
            return Err(Hazard::MatrixFactor);
        }
        // With two more transcendentals or six VALU instructions between, a result is ready.
        let transcendentals = self.recent().take(6).filter(|earlier| earlier.transcendental).take(2);
        let is_early = transcendentals.map(|earlier| earlier.results).any(|results| results.meets(profile.reads));
        if is_early && wave.is_prone_to(Errata::TRANS_USE) {
            return Err(Hazard::TransUse);
        }
        if wave.lanes == 64 && wave.is_prone_to(Errata::PARTIAL_FORWARDING) && self.forwards_partly(profile.reads) {
            return Err(Hazard::PartialForwarding);
        }

        let results = profile.writes.vectors();
        self.after_cmpx = profile.writes.scalars() & EXEC != 0;
        self.matrix_result = if profile.matrix { results } else { Registers::default() };
        self.history[self.issued % WINDOW] =
            InFlight { results, transcendental: profile.transcendental, exec_writes: self.exec_writes };
        self.issued += 1;
        self.unfinished = WINDOW.min(self.unfinished + 1);
        Ok(())
    }

    /// The unfinished VALU instructions, newest first.
    fn recent(&self) -> impl DoubleEndedIterator<Item = &InFlight> + use<'_> {
        (0..self.unfinished).map(|age| &self.history[(self.issued - 1 - age) % WINDOW])
    }

    /// Whether two sources were last written under 3 VALU instructions apart, with a SALU write of
    /// exec between them, and the later one under 5 VALU instructions ago.
    fn forwards_partly(&self, mut sources: Registers) -> bool {
        if self.recent().next_back().is_none_or(|oldest| oldest.exec_writes == self.exec_writes) {
            return false;
        }
        let mut writers = [None; WINDOW];
        for (writer, earlier) in writers.iter_mut().zip(self.recent()) {
            *writer = earlier.results.meets(sources).then_some(earlier.exec_writes);
            sources = sources.without(earlier.results);
        }
        (0..5).any(|age| {
            writers[age].is_some_and(|later| writers[age + 1..=age + 3].iter().flatten().any(|&first| first != later))
        })
    }

    fn mask_write(&mut self, step: &Step, drained: Drained) -> Result<(), Hazard> {
        let (reads, writes) = (step.profile.reads.scalars(), step.profile.writes.scalars());
        let by_valu = matches!(step.action, Action::Valu(_));
        let by_alu = by_valu || step.inst.op.is_salu();
        // The wait for SALU that a reader itself implies comes too late for it.
        self.rewritten_by_valu &= !if drained.valu { u128::MAX } else { drained.valu_scalars };
        if by_alu && reads & (self.rewritten_by_salu | self.rewritten_by_valu) != 0 {
            return Err(Hazard::MaskWrite);
        }
        if drained.salu {
            self.rewritten_by_salu = 0;
        }
        if by_valu {
            // Reading any scalar register pushes the earlier masks out.
            if reads & !EXEC != 0 {
                self.masks = 0;
            }
            self.rewritten_by_valu |= writes & self.masks;
            self.masks |= step.profile.mask_reads & !EXEC;
        } else if by_alu {
            self.rewritten_by_salu |= writes & self.masks;
        }
        Ok(())
    }
}
