//! The hazards of LDSDIR instructions, which can overtake those that use their result register.

use crate::Hazard;
use crate::access::Path;
use crate::bits::field;
use crate::code::{Action, Step};
use crate::registers::Registers;
use crate::scalar::{Control, Counter};
use crate::wave::Wave;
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
    /// Plain loads, samples and rays.
    loads: [Registers; 3],
    stores: Registers,
    lds: Registers,
}

impl ParameterHazards {
    /// `valu_drained` says that all VALU instructions have finished when `step` issues.
    pub fn admit(&mut self, step: &Step, wave: &Wave, valu_drained: bool) -> Result<(), Hazard> {
        if valu_drained {
            self.valu.clear();
        }
        let (registers, immediate) = ((step.profile.reads | step.profile.writes).vectors(), step.inst.literal);
        match (&step.action, step.profile.path) {
            (_, Some(Path::Parameter)) => {
                if step.inst.parameter().wait_vsrc {
                    self.sources_are_read();
                }
                return self.load(registers, step.inst.parameter().wait_vdst.into());
            }
            (_, Some(Path::Load)) => self.loads[0] = self.loads[0] | registers,
            (_, Some(Path::Sample)) => self.loads[1] = self.loads[1] | registers,
            (_, Some(Path::Ray)) => self.loads[2] = self.loads[2] | registers,
            (_, Some(Path::Store)) => self.stores = self.stores | registers,
            (_, Some(Path::Lds)) => self.lds = self.lds | registers,
            (Action::Valu(_), _) => {
                self.valu.push_front(Unfinished { registers, transcendental: step.profile.transcendental });
                self.valu.truncate(MOST_UNFINISHED);
                self.sources_are_read();
            }
            (Action::Export, _) | (Action::Control(Control::WaitIdle), _) => self.sources_are_read(),
            (Action::Control(Control::WaitForAlu), _) if field(immediate, 2, 3) == 0 => self.sources_are_read(),
            (Action::Control(control), _) => {
                control.counts(&step.inst, wave).for_each(|(counter, count)| self.wait(counter, count));
            }
            _ => {}
        }
        Ok(())
    }

    fn sources_are_read(&mut self) {
        (self.loads, self.stores, self.lds) = Default::default();
    }

    fn wait(&mut self, counter: Counter, count: u32) {
        match (counter, count) {
            (Counter::Loads, 0) => self.loads = Default::default(),
            (Counter::PlainLoads, 0) => self.loads[0] = Registers::default(),
            (Counter::Samples, 0) => self.loads[1] = Registers::default(),
            (Counter::Rays, 0) => self.loads[2] = Registers::default(),
            (Counter::Stores, 0) => self.stores = Registers::default(),
            (Counter::Lgkm | Counter::Lds, 0) => self.lds = Registers::default(),
            _ => {}
        }
    }

    fn load(&mut self, result: Registers, wait_vdst: usize) -> Result<(), Hazard> {
        if self.loads.into_iter().chain([self.stores, self.lds]).any(|registers| result.meets(registers)) {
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
