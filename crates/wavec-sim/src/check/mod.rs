//! The rules that hardware leaves to the code, checked along the path that each wave takes.

mod counters;
mod hazards;
mod legality;

pub(crate) use legality::legality;

use crate::Problem;
use crate::access::Path;
use crate::code::{Action, Step};
use crate::registers::Registers;
use crate::scalar::Control;
use crate::settings::Settings;
use crate::vector::is_transcendental;
use crate::wave::Wave;
use counters::Counters;
use hazards::Hazards;
use wavec_isa::{Inst, Operand};

/// What the checks need to know of an instruction, worked out once.
pub(crate) struct Profile {
    reads: Registers,
    writes: Registers,
    /// One more than the number of the last VGPR that it names.
    vgprs: usize,
    /// The scalar registers that it reads as a lane mask.
    mask_reads: u128,
    path: Option<Path>,
    transcendental: bool,
    permlane: bool,
    matrix: bool,
}

impl Profile {
    pub fn new(insts: &[Inst], action: &Action) -> Self {
        let (sources, results) = (insts.iter().flat_map(|inst| inst.src), insts.iter().flat_map(|inst| inst.dst));
        let vgprs = sources.clone().chain(results.clone()).filter(|operand| operand.is_vgpr());
        let exec = matches!(action, Action::Salu(salu) if salu.writes_exec()).then_some(Operand::EXEC_LO);
        let mask = if let Action::Valu(valu) = action { valu.mask_source() } else { None };
        let valu_name = insts[0].op.name().strip_prefix("v_").unwrap_or_default();
        Self {
            reads: Registers::of(sources),
            writes: Registers::of(results.chain(exec)),
            vgprs: vgprs
                .map(|range| usize::from(range.code() - Operand::FIRST_VGPR) + usize::from(range.dwords()))
                .max()
                .unwrap_or(0),
            mask_reads: Registers::of(mask).scalars(),
            path: match action {
                Action::Access(access) => access.path(&insts[0]),
                Action::Control(Control::MessageWithReply) => Some(Path::Scalar),
                _ => None,
            },
            transcendental: is_transcendental(valu_name),
            permlane: valu_name.starts_with("permlane"),
            matrix: valu_name.starts_with("wmma"),
        }
    }
}

/// The checks' memory of what one wave has issued.
pub(crate) struct Checker {
    counters: Counters,
    hazards: Hazards,
}

impl Checker {
    /// `alone` says that the workgroup has no other wave.
    pub fn new(settings: &Settings, alone: bool) -> Self {
        Self { counters: Counters::new(settings, alone), hazards: Hazards::default() }
    }

    /// Checks that `wave` may issue `step` now, and records that it does.
    #[inline]
    pub fn admit(&mut self, step: &Step, wave: &Wave) -> Result<(), Problem> {
        if step.profile.vgprs > wave.vgprs.len() {
            return Err(Problem::RegisterOutOfRange { register: step.profile.vgprs - 1, allocated: wave.vgprs.len() });
        }
        self.counters.admit(step, wave)?;
        self.hazards.admit(step, wave.lanes == 64).map_err(Problem::Hazard)
    }
}
