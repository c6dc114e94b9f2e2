//! The hazards of LDSDIR instructions, which can overtake those that use their result register.

use crate::Hazard;
use crate::access::Path;
use crate::bits::field;
use crate::code::{Action, Step};
use crate::registers::Registers;
use crate::scalar::{Control, Counter};
use std::collections::VecDeque;

/// The largest value of `wait_vdst`, which waits for nothing: older VALU instructions are done.
const MOST_UNFINISHED: usize = 15;

struct Unfinished {
    registers: Registers,
    transcendental: bool,
}

#[derive(Default)]
pub(super) struct ParameterHazards {
    /// VALU instructions, newest first.
    valu: VecDeque<Unfinished>,
    /// The registers of memory instructions that may not have read them yet.
    loads: Registers,
    stores: Registers,
    lds: Registers,
}

impl ParameterHazards {
    /// `valu_drained` says that all VALU instructions have finished when `step` issues.
    pub fn admit(&mut self, step: &Step, valu_drained: bool) -> Result<(), Hazard> {
        if valu_drained {
            self.valu.clear();
        }
        let (registers, immediate) = ((step.profile.reads | step.profile.writes).vectors(), step.inst.literal);
        match (&step.action, step.profile.path) {
            (_, Some(Path::Parameter)) => return self.load(registers, step.inst.parameter().wait_vdst.into()),
            (_, Some(Path::Load | Path::Sample | Path::Ray)) => self.loads = self.loads | registers,
            (_, Some(Path::Store)) => self.stores = self.stores | registers,
            (_, Some(Path::Lds)) => self.lds = self.lds | registers,
            (Action::Valu(_), _) => {
                self.valu.push_front(Unfinished { registers, transcendental: step.profile.transcendental });
                self.valu.truncate(MOST_UNFINISHED);
                self.sources_are_read();
            }
            (Action::Export, _) | (Action::Control(Control::WaitIdle), _) => self.sources_are_read(),
            (Action::Control(Control::WaitForAlu), _) if field(immediate, 2, 3) == 0 => self.sources_are_read(),
            (Action::Control(Control::Wait), _) => {
                self.wait(Counter::Loads, field(immediate, 10, 6));
                self.wait(Counter::Lgkm, field(immediate, 4, 6));
            }
            (&Action::Control(Control::WaitFor(counter)), _) => self.wait(counter, immediate),
            _ => {}
        }
        Ok(())
    }

    fn sources_are_read(&mut self) {
        (self.loads, self.stores, self.lds) = Default::default();
    }

    fn wait(&mut self, counter: Counter, count: u32) {
        match (counter, count) {
            (Counter::Loads, 0) => self.loads = Registers::default(),
            (Counter::Stores, 0) => self.stores = Registers::default(),
            (Counter::Lgkm, 0) => self.lds = Registers::default(),
            _ => {}
        }
    }

    fn load(&mut self, result: Registers, wait_vdst: usize) -> Result<(), Hazard> {
        if result.meets(self.loads | self.stores | self.lds) {
            return Err(Hazard::LdsDirectVmem);
        }
        let Some(since) = self.valu.iter().position(|earlier| earlier.registers.meets(result)) else { return Ok(()) };
        // Transcendentals finish out of order with the rest, so with one of them a count proves nothing.
        let in_order = self.valu.iter().take(since + 1).all(|earlier| !earlier.transcendental);
        if !in_order || wait_vdst > since {
            return Err(Hazard::LdsDirectValu);
        }
        self.valu.truncate(since);
        Ok(())
    }
}
