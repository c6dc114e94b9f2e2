//! The rules that hardware leaves to the code, checked along the path that each wave takes.

mod counters;
mod exports;
mod hazards;
mod legality;
mod parameters;

pub(crate) use legality::legality;

use crate::Problem;
use crate::access::{Access, Path};
use crate::code::{Action, Step};
use crate::constants::Wide;
use crate::memory::ADDRESS_MASK;
use crate::registers::Registers;
use crate::scalar::Control;
use crate::settings::{Role, Settings};
use crate::vector::is_transcendental;
use crate::wave::Wave;
use counters::{Counters, Progress};
use exports::Exports;
use hazards::{Drained, Hazards};
use parameters::ParameterHazards;
use wavec_isa::{Dim, Inst, Op, Operand};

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
    /// A VINTERP instruction, which has a wait on expcnt built in.
    interpolation: bool,
}

impl Profile {
    pub fn new(insts: &[Inst], action: &Action) -> Self {
        let (sources, results) = (insts.iter().flat_map(|inst| inst.src), insts.iter().flat_map(|inst| inst.dst));
        let vgprs = sources.clone().chain(results.clone()).filter(|operand| operand.is_vgpr());
        let exec = matches!(action, Action::Salu(salu) if salu.writes_exec()).then_some(Operand::EXEC_LO);
        let mask = if let Action::Valu(valu) = action { valu.mask_source() } else { None };
        let valu_name = insts[0].op.name().strip_prefix("v_").unwrap_or_default();
        Self {
            reads: Registers::of(sources).without(Registers::of(ignored_address(&insts[0]))),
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
            interpolation: valu_name.starts_with("interp"),
        }
    }
}

/// The level of detail does not depend on the layer, so ACO leaves anything in that address register.
fn ignored_address(inst: &Inst) -> Option<Operand> {
    let layered = inst.op == Op::image_get_lod && matches!(inst.image().dim, Dim::D1Array | Dim::D2Array);
    let last = inst.src[3..].iter().rfind(|range| range.is_vgpr())?;
    (layered && !inst.image().a16).then(|| last.word(last.dwords() - 1))
}

/// The checks' memory of what one wave has issued.
pub(crate) struct Checker {
    counters: Counters,
    hazards: Hazards,
    /// Only pixel waves have parameters.
    parameters: Option<ParameterHazards>,
    exports: Exports,
}

impl Checker {
    /// For wave `index` of a workgroup that has not started.
    pub fn new(settings: &Settings, waves: &[Wave], index: usize) -> Self {
        Self {
            counters: Counters::new(settings, waves.len() == 1),
            hazards: Hazards::default(),
            parameters: matches!(settings.role, Role::Pixel(_)).then(ParameterHazards::default),
            exports: Exports::new(settings.role, index == 0, &waves[index]),
        }
    }

    pub fn progress(&self) -> Progress {
        self.counters.progress()
    }

    /// Checks that `wave` may issue `step` now, and records that it does.
    #[inline]
    pub fn admit(&mut self, step: &Step, wave: &Wave) -> Result<(), Problem> {
        if step.profile.vgprs > wave.vgprs.len() {
            return Err(Problem::RegisterOutOfRange { register: step.profile.vgprs - 1, allocated: wave.vgprs.len() });
        }
        self.counters.admit(step, wave)?;
        self.exports.admit(step, wave, &self.counters)?;
        let drained = Drained::by(step);
        match &mut self.parameters {
            Some(parameters) => parameters.admit(step, drained.valu).map_err(Problem::Hazard)?,
            None if step.profile.path == Some(Path::Parameter) => {
                return Err(Problem::Illegal("only pixel waves have parameters in LDS"));
            }
            None => {}
        }
        self.hazards.admit(step, drained, wave.lanes == 64).map_err(Problem::Hazard)
    }
}

/// Whether some lane of `step` stores to the buffer that starts at `base`.
fn stores_to(base: u64, step: &Step, wave: &Wave) -> bool {
    let stores = matches!(step.action, Action::Access(Access::Buffer(_))) && step.profile.path == Some(Path::Store);
    let described = || wave.scalar_pair(step.inst.src[0], 0, Wide::Unsigned);
    stores && wave.exec() != 0 && (described() ^ base) & ADDRESS_MASK == 0
}
