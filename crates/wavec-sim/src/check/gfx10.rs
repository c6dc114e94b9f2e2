//! The hazards of GFX10.1, two of which GFX10.3 still has. The remedies are those of Mesa's `README-ISA.md`.
//!
//! NSAToVMEM needs no check: it takes an instruction with more addresses than GFX10.1 may have.

use super::{EXEC, slots};
use crate::Hazard;
use crate::bits::field;
use crate::code::{Action, Step};
use crate::scalar::{Control, Counter};
use crate::wave::Wave;
use wavec_isa::{Errata, Format, Op, OpFlags};

/// What the last instruction was, where that matters to the next.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Previous {
    #[default]
    Other,
    ExecWrite,
    Writelane,
}

#[derive(Default)]
pub(super) struct Gfx10Hazards {
    previous: Previous,
    /// How many more instructions the open clause has.
    clause: u32,
    /// How many more slots must pass since a float atomic.
    after_float_atomic: u64,
    /// The SGPRs that loads, stores and LDS accesses may not have read yet.
    unread: [u128; 3],
    unread_by_smem: u128,
    exec_is_unread: bool,
    /// Whether the last access was to LDS, and whether a branch has followed it.
    last_access: Option<(bool, bool)>,
}

impl Gfx10Hazards {
    pub fn admit(&mut self, step: &Step, wave: &Wave) -> Result<(), Hazard> {
        self.neighbours(step, wave)?;
        self.denormal_mode(step)?;
        if wave.is_prone_to(Errata::VMEM_TO_SCALAR_WRITE) {
            self.follow_waits(step, wave);
            self.late_reads(step)?;
        }
        if wave.is_prone_to(Errata::LDS_BRANCH_VMEM) { self.branches(step) } else { Ok(()) }
    }

    fn neighbours(&mut self, step: &Step, wave: &Wave) -> Result<(), Hazard> {
        let (op, format) = (step.inst.op, step.inst.op.info().format);
        let [is_nsa, is_long_nsa] = [8, 12].map(|bytes| format == Format::Mimg && step.bytes > bytes);
        match self.previous {
            Previous::ExecWrite if is_long_nsa => return Err(Hazard::ExecToNsa),
            Previous::Writelane if is_nsa && wave.is_prone_to(Errata::WRITELANE_TO_NSA) => {
                return Err(Hazard::WritelaneToNsa);
            }
            _ if is_nsa && self.clause > 0 && wave.is_prone_to(Errata::NSA_IN_CLAUSE) => {
                return Err(Hazard::NsaInClause);
            }
            _ => {}
        }
        self.clause =
            if op == Op::s_clause { field(step.inst.literal, 0, 6) + 1 } else { self.clause.saturating_sub(1) };
        self.previous = match op {
            Op::v_writelane_b32 => Previous::Writelane,
            _ if op.is_salu() && step.profile.writes.scalars() & EXEC != 0 => Previous::ExecWrite,
            _ => Previous::Other,
        };
        Ok(())
    }

    fn denormal_mode(&mut self, step: &Step) -> Result<(), Hazard> {
        let op = step.inst.op;
        if op == Op::s_denorm_mode && self.after_float_atomic > 0 {
            return Err(Hazard::AtomicToDenormMode);
        }
        self.after_float_atomic = match step.action {
            Action::Valu(_) | Action::Control(Control::Wait | Control::WaitFor(_) | Control::WaitIdle) => 0,
            _ if op.is_vmem() && op.has(OpFlags::ATOMIC) && op.name().contains("_f") => 3,
            _ => self.after_float_atomic.saturating_sub(slots(step)),
        };
        Ok(())
    }

    fn follow_waits(&mut self, step: &Step, wave: &Wave) {
        let Action::Control(control) = step.action else { return };
        for (counter, _) in control.counts(&step.inst, wave).filter(|&(_, count)| count == 0) {
            match counter {
                Counter::Loads => self.unread[0] = 0,
                Counter::Stores => (self.unread[1], self.last_access) = (0, None),
                Counter::Lgkm => (self.unread[2], self.unread_by_smem) = (0, 0),
                _ => {}
            }
        }
        if let Control::WaitForAlu = control {
            self.exec_is_unread &= field(step.inst.literal, 0, 1) != 0;
            if field(step.inst.literal, 2, 3) == 0 {
                self.unread = [0; 3];
            }
        }
    }

    /// The three hazards in which one unit overwrites an SGPR before another has read it.
    fn late_reads(&mut self, step: &Step) -> Result<(), Hazard> {
        let (op, reads, writes) = (step.inst.op, step.profile.reads.scalars(), step.profile.writes.scalars());
        if op.is_valu() {
            if writes & self.unread_by_smem != 0 {
                return Err(Hazard::SmemToVectorWrite);
            }
            if writes & EXEC != 0 && self.exec_is_unread {
                return Err(Hazard::CmpxExecWar);
            }
            self.exec_is_unread &= writes == 0;
            self.unread = [0; 3];
            return Ok(());
        }
        if self.unread.iter().any(|unread| writes & unread != 0) {
            return Err(Hazard::VmemToScalarWrite);
        }
        self.exec_is_unread |= reads & EXEC != 0 || matches!(&step.action, Action::Salu(salu) if salu.writes_exec());
        match op.info().format {
            Format::Smem => self.unread_by_smem |= reads,
            Format::Ds => self.unread[2] |= reads | EXEC,
            _ if op.has(OpFlags::BARE) => {}
            format if format.is_vmem() => self.unread[usize::from(step.inst.dst[0].is_none())] |= reads | EXEC,
            format if format.is_salu() && (!step.inst.dst[0].is_none() || op.has(OpFlags::WRITES_SCC)) => {
                self.unread_by_smem = 0
            }
            _ => {}
        }
        Ok(())
    }

    fn branches(&mut self, step: &Step) -> Result<(), Hazard> {
        let (op, format) = (step.inst.op, step.inst.op.info().format);
        if op.has(OpFlags::BRANCH | OpFlags::JUMP) {
            self.last_access = self.last_access.map(|(was_lds, _)| (was_lds, true));
        } else if format == Format::Ds || format.is_vmem() && format != Format::Flat {
            let is_lds = format == Format::Ds;
            if self.last_access.replace((is_lds, false)) == Some((!is_lds, true)) {
                return Err(Hazard::LdsBranchVmem);
            }
        }
        Ok(())
    }
}
