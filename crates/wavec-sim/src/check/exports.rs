//! Which exports a wave must make, and in what order.

use super::counters::Counters;
use crate::code::{Action, Step};
use crate::export::target::{DEPTH, DUAL_SOURCE, FIRST_COLOR, PRIMITIVE};
use crate::scalar::Control;
use crate::settings::{PixelRole, Role, VertexRole};
use crate::wave::Wave;
use crate::{ExportRule, Problem};
use wavec_isa::Inst;

type Verdict = Result<(), ExportRule>;

fn require(holds: bool, rule: ExportRule) -> Verdict {
    if holds { Ok(()) } else { Err(rule) }
}

pub(super) struct Exports {
    role: Role,
    first_wave: bool,
    /// Of a pixel wave, the lanes whose pixels are covered.
    covered: u64,
    /// The targets so far, a bit for each.
    sent: u64,
    /// The last position or pixel export has been made.
    done: bool,
}

impl Exports {
    pub fn new(role: Role, first_wave: bool, wave: &Wave) -> Self {
        Self { role, first_wave, covered: wave.exec(), sent: 0, done: false }
    }

    #[inline]
    pub fn admit(&mut self, step: &Step, wave: &Wave, counters: &Counters) -> Result<(), Problem> {
        let verdict = match (&step.action, self.role) {
            (Action::Export, _) if step.inst.export().row => return Err(Problem::Unsupported("a row export")),
            (Action::Export, Role::Vertex(role)) => self.vertex_export(role, &step.inst, wave, counters),
            (Action::Export, Role::Pixel(role)) => self.pixel_export(role, &step.inst, wave),
            (Action::Export, Role::Compute) => Err(ExportRule::UndeclaredTarget),
            (Action::Control(Control::Allocate), role) => {
                let expected = matches!(role, Role::Vertex(role) if role.allocates);
                require(expected && self.first_wave && wave.outbox.allocation.is_none(), ExportRule::StrayAllocation)
            }
            (Action::Access(_), Role::Vertex(role)) if self.done => {
                require(!super::stores_to(role.ring, step, wave), ExportRule::LateAttributes)
            }
            (Action::Control(Control::End), Role::Vertex(_)) => {
                require(self.done || self.sent & !(1 << PRIMITIVE) == 0, ExportRule::NoDone)
            }
            (Action::Control(Control::End), Role::Pixel(role)) => {
                require(self.done || role.targets == 0, ExportRule::NoDone)
            }
            _ => Ok(()),
        };
        verdict.map_err(Problem::Export)
    }

    fn send(&mut self, target: u8, declared: u64) -> Verdict {
        require(declared >> target & 1 != 0, ExportRule::UndeclaredTarget)?;
        require(self.sent >> target & 1 == 0, ExportRule::Repeated)?;
        self.sent |= 1 << target;
        Ok(())
    }

    fn vertex_export(&mut self, role: VertexRole, inst: &Inst, wave: &Wave, counters: &Counters) -> Verdict {
        let export = inst.export();
        self.send(export.target, role.targets)?;
        require(wave.exec() != 0, ExportRule::NoLanes)?;
        let must_allocate = role.allocates && self.first_wave;
        require(!must_allocate || wave.outbox.allocation.is_some(), ExportRule::BeforeAllocation)?;
        if export.target == PRIMITIVE {
            return require(export.done, ExportRule::NoDone);
        }
        require(!self.done, ExportRule::AfterDone)?;
        self.done = export.done;
        if export.done {
            require(!counters.storing_attributes(), ExportRule::LateAttributes)?;
            require(!(role.without_attributes && counters.storing_to_memory()), ExportRule::LateStores)?;
        }
        Ok(())
    }

    fn pixel_export(&mut self, role: PixelRole, inst: &Inst, wave: &Wave) -> Verdict {
        let (export, live) = (inst.export(), wave.exec() & self.covered);
        require(!self.done, ExportRule::AfterDone)?;
        require(role.may_kill || live == self.covered, ExportRule::UndeclaredKill)?;
        self.done = export.done;
        if role.targets == 0 {
            // Hardware skips the exports of a shader that has no export format, and with them its kills.
            return require(!role.may_kill, ExportRule::UndeclaredTarget);
        }
        let previous = wave.outbox.exports.last();
        require(previous.is_none_or(|previous| previous.lanes & self.covered == live), ExportRule::LateKill)?;
        // A wave with no pixel left may end at once, with an empty export.
        if live == 0 && export.done && self.sent == 0 && matches!(export.target, FIRST_COLOR | DEPTH) {
            return self.send(export.target, role.targets);
        }
        require(export.target != DEPTH || self.sent == 0, ExportRule::DepthNotFirst)?;
        let after_left = previous.is_some_and(|previous| previous.target == DUAL_SOURCE);
        require(after_left == (export.target == DUAL_SOURCE + 1), ExportRule::DualSourceApart)?;
        self.send(export.target, role.targets)?;
        let two_words = inst.src[2].is_none() && inst.src[3].is_none();
        require(two_words || role.packed >> export.target & 1 == 0, ExportRule::NotPacked)?;
        require(!export.done || live == 0 || self.sent == role.targets, ExportRule::Missing)
    }
}
