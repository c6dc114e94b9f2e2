//! Runs the waves of a workgroup in turns. Each instruction is checked, then carried out.

use crate::check::Checker;
use crate::code::{Action, Code, Step};
use crate::settings::Settings;
use crate::vector::Latches;
use crate::wave::{Status, Wave, poisoned};
use crate::{Error, Fault, Memory, Problem};

/// How many instructions a wave runs before the next has its turn, so that one can spin on another.
const TURN: u32 = 4096;

/// The part of a GPU that runs one workgroup at a time.
pub(crate) struct Processor<'a> {
    code: &'a Code,
    settings: &'a Settings,
    budget: u64,
    lds: Vec<u8>,
    latches: Latches,
}

impl<'a> Processor<'a> {
    pub fn new(code: &'a Code, settings: &'a Settings, budget: u64) -> Self {
        Self { code, settings, budget, lds: Vec::new(), latches: Latches::default() }
    }

    /// Runs the waves to their ends, and returns how many instructions that took.
    pub fn run(
        &mut self,
        id: [u32; 3],
        waves: impl ExactSizeIterator<Item = Wave>,
        memory: &mut Memory,
    ) -> Result<u64, Error> {
        self.lds = poisoned(self.settings.lds_bytes);
        let alone = waves.len() == 1;
        let mut waves: Vec<_> = waves.map(|wave| (wave, Checker::new(self.settings, alone))).collect();
        while waves.iter().any(|(wave, _)| wave.status != Status::Ended) {
            for (index, (wave, checker)) in waves.iter_mut().enumerate() {
                self.take_turn(wave, checker, memory).map_err(|(problem, address)| {
                    let (offset, instruction) = (self.code.offset(address), self.code.describe(address));
                    Error::Fault(Box::new(Fault { problem, offset, instruction, workgroup: id, wave: index }))
                })?;
            }
            // Waves that have ended do not hold up a barrier.
            if waves.iter().all(|(wave, _)| wave.status != Status::Running) {
                let waiting = waves.iter_mut().filter(|(wave, _)| wave.status == Status::AtBarrier);
                waiting.for_each(|(wave, _)| wave.status = Status::Running);
            }
        }
        Ok(waves.iter().map(|(wave, _)| wave.clock).sum())
    }

    /// An error comes with the address of the instruction at fault.
    fn take_turn(&mut self, wave: &mut Wave, checker: &mut Checker, memory: &mut Memory) -> Result<(), (Problem, u64)> {
        for _ in 0..TURN {
            if wave.status != Status::Running {
                break;
            }
            let address = wave.pc;
            let outcome = self.code.fetch(address).and_then(|step| self.execute(step, wave, checker, memory));
            outcome.map_err(|problem| (problem, address))?;
        }
        Ok(())
    }

    fn execute(
        &mut self,
        step: &Step,
        wave: &mut Wave,
        checker: &mut Checker,
        memory: &mut Memory,
    ) -> Result<(), Problem> {
        if let Action::Indexed(indexed) = step.action {
            return self.execute(&indexed.resolve(step, wave)?, wave, checker, memory);
        }
        if wave.clock == self.budget {
            return Err(Problem::Runaway(self.budget));
        }
        checker.admit(step, wave)?;
        wave.clock += 1;
        wave.pc += step.bytes;
        match &step.action {
            Action::Salu(salu) => salu.run(&step.inst, wave),
            Action::Valu(valu) => valu.run(&step.inst, wave, &mut self.latches),
            Action::Control(control) => {
                control.run(&step.inst, wave)?;
                // A wild jump is the fault of the instruction that makes it.
                if wave.status != Status::Ended && !self.code.contains(wave.pc) {
                    return Err(Problem::WildAddress(wave.pc));
                }
            }
            Action::Access(access) => access.run(&step.inst, wave, memory, &mut self.lds)?,
            Action::Indexed(_) => unreachable!("resolved above"),
        }
        Ok(())
    }
}
