//! Runs the waves of a workgroup in turns. Each instruction is checked, then carried out.

use crate::check::Checker;
use crate::code::{Action, Code, Step};
use crate::memory::ADDRESS_MASK;
use crate::scalar::Control;
use crate::settings::Settings;
use crate::vector::Latches;
use crate::wave::{Status, Wave};
use crate::{Error, Fault, Memory, Problem, export};
use wavec_isa::Chip;

/// How many instructions a wave runs before the next has its turn, so that one can spin on another.
const TURN: u32 = 4096;

/// The part of a GPU that runs one workgroup at a time.
pub(crate) struct Processor {
    code: Code,
    pub settings: Settings,
    budget: u64,
    /// How many instructions all its waves have run.
    pub instructions: u64,
}

/// What the waves of a workgroup share.
struct Shared<'a> {
    memory: &'a mut Memory,
    lds: Vec<u8>,
    latches: Latches,
}

impl Processor {
    pub fn new(
        chip: &'static Chip,
        settings: Settings,
        entry: u64,
        budget: u64,
        memory: &Memory,
    ) -> Result<Self, Error> {
        let code = Code::new(chip, settings.wave, entry & ADDRESS_MASK, memory)?;
        Ok(Self { code, settings, budget, instructions: 0 })
    }

    /// A wave at the entry point whose SGPRs start with `sgprs`.
    pub fn start_wave(&self, sgprs: impl IntoIterator<Item = u32>) -> Wave {
        let Settings { vgprs, scratch_bytes, mode, .. } = self.settings;
        let mut wave = Wave::new(self.settings.lanes(), vgprs, scratch_bytes, self.code.entry, mode);
        wave.sgprs.iter_mut().zip(sgprs).for_each(|(sgpr, value)| *sgpr = value);
        wave
    }

    /// Runs the waves to their ends, and returns them.
    pub fn run(
        &mut self,
        id: [u32; 3],
        waves: Vec<Wave>,
        lds: Vec<u8>,
        memory: &mut Memory,
    ) -> Result<Vec<Wave>, Error> {
        let mut shared = Shared { memory, lds, latches: Latches::default() };
        let checkers: Vec<_> = (0..waves.len()).map(|index| Checker::new(&self.settings, &waves, index)).collect();
        let mut waves: Vec<_> = waves.into_iter().zip(checkers).collect();
        while waves.iter().any(|(wave, _)| wave.status != Status::Ended) {
            for (index, (wave, checker)) in waves.iter_mut().enumerate() {
                self.take_turn(wave, checker, &mut shared).map_err(|(problem, address)| {
                    let (offset, instruction) = (self.code.offset(address), self.code.describe(address));
                    let stage = self.settings.role.stage();
                    Error::Fault(Box::new(Fault { problem, offset, instruction, stage, workgroup: id, wave: index }))
                })?;
            }
            // Waves that have ended do not hold up a barrier.
            if waves.iter().all(|(wave, _)| wave.status != Status::Running) {
                let waiting = waves.iter_mut().filter(|(wave, _)| wave.status == Status::AtBarrier);
                waiting.for_each(|(wave, _)| wave.status = Status::Running);
            }
        }
        self.instructions += waves.iter().map(|(wave, _)| wave.clock).sum::<u64>();
        Ok(waves.into_iter().map(|(wave, _)| wave).collect())
    }

    /// An error comes with the address of the instruction at fault.
    fn take_turn(&self, wave: &mut Wave, checker: &mut Checker, shared: &mut Shared) -> Result<(), (Problem, u64)> {
        for _ in 0..TURN {
            if wave.status != Status::Running {
                break;
            }
            let address = wave.pc;
            let outcome = self.code.fetch(address).and_then(|step| self.execute(step, wave, checker, shared));
            outcome.map_err(|problem| (problem, address))?;
        }
        Ok(())
    }

    fn execute(&self, step: &Step, wave: &mut Wave, checker: &mut Checker, shared: &mut Shared) -> Result<(), Problem> {
        if let Action::Indexed(indexed) = step.action {
            return self.execute(&indexed.resolve(step, wave)?, wave, checker, shared);
        }
        if wave.clock == self.budget {
            return Err(Problem::Runaway(self.budget));
        }
        checker.admit(step, wave)?;
        wave.clock += 1;
        wave.pc += step.bytes;
        match &step.action {
            Action::Salu(salu) => salu.run(&step.inst, wave),
            Action::Valu(valu) => valu.run(&step.inst, wave, &mut shared.latches),
            Action::Control(control) => {
                control.run(&step.inst, wave)?;
                if matches!(control, Control::Jump) {
                    self.code.enter(wave.pc, shared.memory);
                }
                // A wild jump is the fault of the instruction that makes it.
                if wave.status != Status::Ended && !self.code.contains(wave.pc) {
                    return Err(Problem::WildAddress(wave.pc));
                }
            }
            Action::Access(access) => access.run(&step.inst, wave, shared.memory, &mut shared.lds)?,
            Action::Export => export::run(&step.inst, wave),
            Action::Indexed(_) => unreachable!("resolved above"),
        }
        Ok(())
    }
}
