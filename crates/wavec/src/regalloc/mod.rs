//! Register allocation and spilling, in one forward walk that emits physical instructions.
//!
//! Each temporary is in one register, or only in its spill slot. A result takes the register that its
//! tuple or its label would like, or else the lowest free one; when none is free within the occupancy
//! goal, values are moved, then the goal is relaxed, then the value that is needed last is evicted.
//! The first edge to a label fixes where everything is there, and later edges copy to conform.
//! Each graph does so for its own registers.
//!
//! Spilling needs tables and registers of its own, so a walk that finds that it lacks them starts again.

mod budget;
mod choose;
mod copies;
mod edges;
mod emit;
mod file;
mod gaps;
mod jump;
mod make_room;
mod parallel;
mod slots;
mod spill;
mod trace;

pub use budget::Budget;
pub use trace::{Step, Trace};

use crate::machine::Code;
use crate::mir::{Class, Flags, Inst, Liveness, Opcode, Operand, Pressure, Program};
use crate::{Error, ErrorKind, RegisterUse};
use file::{CodeSet, Occupancy, Reg};
use std::ops::Range;
use wavec_isa::{self as isa, Chip};

const FIRST_VGPR: u16 = isa::Operand::FIRST_VGPR;
const END_OF_VGPRS: u16 = FIRST_VGPR + Chip::ADDRESSABLE_VGPRS;

/// The linear VGPRs that temporaries can take.
const LINEAR_VGPRS: u16 = 12;

/// Why a walk stopped.
#[derive(Clone, Copy, Debug)]
enum Shortage {
    /// A VGPR has to be spilled.
    Scratch,
    /// More lanes are needed for spilled SGPRs.
    Lanes,
    /// More linear VGPRs are needed.
    Linear,
    /// One instruction needs more registers than it may have.
    Registers,
}

type Outcome<T = ()> = Result<T, Shortage>;

/// What a walk has set aside for spilling.
#[derive(Clone, Copy)]
struct Provisions {
    /// The linear VGPRs whose lanes hold spilled SGPRs.
    lane_vgprs: u16,
    spills_vgprs: bool,
    /// The linear VGPRs that temporaries can take.
    linear_vgprs: u16,
}

impl Provisions {
    fn spills(self) -> bool {
        self.spills_vgprs || self.lane_vgprs > 0
    }

    /// Spilling VGPRs needs one more, to copy between slots.
    fn vgprs(self) -> u16 {
        self.lane_vgprs + u16::from(self.spills_vgprs)
    }
}

/// The allocator's buffers, which are reused.
#[derive(Default)]
pub struct Allocator {
    /// For each temporary, where it is, and where it should be.
    places: Vec<Reg>,
    hints: Vec<Reg>,
    /// For each register that is taken, by which temporary.
    owners: Vec<u32>,
    /// For each register that is wanted, the position from which it is.
    wanted_from: Vec<u32>,
    labels: edges::Labels,
    moves: parallel::Moves,
    spills: spill::Spills,
    history: gaps::History,
    pub trace: Trace,
}

/// What allocation reads.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub program: &'a Program,
    pub liveness: &'a Liveness,
    pub budget: Budget,
    /// Where the spill slots start in each lane's scratch memory.
    pub scratch_bytes: u32,
}

/// The state of one walk.
struct Allocation<'a> {
    program: &'a Program,
    liveness: &'a Liveness,
    budget: Budget,
    scratch_bytes: u32,
    provisions: Provisions,
    code: &'a mut Code,
    places: &'a mut [Reg],
    hints: &'a mut [Reg],
    owners: &'a mut [u32],
    wanted_from: &'a mut [u32],
    labels: &'a mut edges::Labels,
    moves: &'a mut parallel::Moves,
    spills: &'a mut spill::Spills,
    history: &'a mut gaps::History,
    trace: &'a mut Trace,
    occupancy: Occupancy,
    /// Free registers that a tuple member or a label's parameter is going to want.
    wanted: CodeSet,
    /// The registers of the results of [`Flags::PINS`].
    immovable: CodeSet,
    /// Every register that was ever taken.
    touched: CodeSet,
    /// The end of the ordinary VGPRs under the present occupancy goal.
    vgpr_end: u16,
    /// Linear VGPRs lie at the very top until the number of ordinary ones is known.
    linear_start: u16,
    /// The index of the present instruction.
    position: usize,
}

impl Allocator {
    pub fn allocate(&mut self, mut input: Input, code: &mut Code) -> Result<RegisterUse, Error> {
        input.budget = input.budget.with_fixed_registers(input.program);
        let (pressure, budget) = (input.liveness.max_pressure, input.budget);
        let (lanes, stowed) = (budget.wave.lanes(), input.liveness.stowed_pressure());
        let mut provisions = Provisions {
            lane_vgprs: budget.lane_vgprs(input.liveness).min(u16::MAX.into()) as u16,
            spills_vgprs: pressure.vgprs > budget.max_vgprs.into() || stowed.vgprs > 0,
            linear_vgprs: if input.liveness.has_linear_vgprs { LINEAR_VGPRS } else { 0 },
        };
        // Half of the VGPRs stay for ordinary values.
        let (most, mut needs) = (budget.launchable_vgprs / 2, 0);
        loop {
            let room = most.checked_sub(provisions.linear_vgprs).filter(|&room| room >= needs).ok_or_else(|| {
                let words = u32::from(most) * lanes;
                Error::new(ErrorKind::Limit, format_args!("over {words} uniform words are live at once"))
            })?;
            provisions.lane_vgprs = provisions.lane_vgprs.min(room);
            match self.walk(input, provisions, code) {
                Ok(registers) => return Ok(registers),
                Err(Shortage::Scratch) => provisions.spills_vgprs = true,
                Err(Shortage::Lanes) => {
                    needs = provisions.lane_vgprs + 1;
                    provisions.lane_vgprs = needs + provisions.lane_vgprs / 2;
                }
                Err(Shortage::Linear) => provisions.linear_vgprs += LINEAR_VGPRS,
                Err(Shortage::Registers) if input.budget.raise_limits() => {}
                Err(Shortage::Registers) => {
                    return Err(Error::new(ErrorKind::Limit, "an instruction needs more registers than are allowed"));
                }
            }
        }
    }

    fn walk(&mut self, input: Input, provisions: Provisions, code: &mut Code) -> Outcome<RegisterUse> {
        let Input { program, liveness, budget, scratch_bytes } = input;
        for table in [&mut self.places, &mut self.hints] {
            table.clear();
            table.resize(program.temps.len(), Reg::NONE);
        }
        self.owners.resize(Reg::COUNT, 0);
        self.wanted_from.resize(Reg::COUNT / 2, 0);
        self.labels.reset(program, liveness);
        self.spills.reset(program, liveness, provisions.spills());
        // A walk that ran short may have stopped in the middle of a parallel copy.
        self.moves.pending.clear();
        self.history.reset(provisions.linear_vgprs);
        self.trace.steps.clear();
        code.insts.clear();
        code.blocks.clear();
        let mut allocation = Allocation {
            program,
            liveness,
            budget,
            scratch_bytes,
            provisions,
            code,
            places: &mut self.places,
            hints: &mut self.hints,
            owners: &mut self.owners,
            wanted_from: &mut self.wanted_from,
            labels: &mut self.labels,
            moves: &mut self.moves,
            spills: &mut self.spills,
            history: &mut self.history,
            trace: &mut self.trace,
            occupancy: Occupancy::default(),
            wanted: CodeSet::default(),
            immovable: CodeSet::default(),
            touched: CodeSet::default(),
            vgpr_end: FIRST_VGPR,
            linear_start: END_OF_VGPRS - provisions.vgprs() - provisions.linear_vgprs,
            position: 0,
        };
        allocation.aim_for(liveness.max_pressure.vgprs);
        allocation.run()
    }
}

impl Allocation<'_> {
    fn run(&mut self) -> Outcome<RegisterUse> {
        let program = self.program;
        self.start_block();
        for argument in program.arguments.iter().filter(|argument| self.liveness.is_live_on_entry(argument.temp)) {
            self.occupy(argument.temp, Reg::whole(argument.register.code()));
            if argument.register.code() >= self.vgpr_end {
                self.aim_for(u32::from(argument.register.code() + 1 - FIRST_VGPR));
            }
            let slot = u16::from(program.temps[argument.temp as usize].slot);
            if let Some(base) = argument.register.code().checked_sub(slot) {
                self.hint_tuple(argument.temp, Reg::whole(base));
            }
        }
        // A store of a VGPR has to wait for the lanes that the program activates itself.
        let activates = |inst: &Inst| inst.flags.contains(Flags::ACTIVATES);
        let activation = self.provisions.spills().then(|| program.insts.iter().position(activates)).flatten();
        self.define_arguments(|register| !register.is_vgpr() || activation.is_none())?;
        self.hint_jump_arguments();
        let stows = self.liveness.stowed_pressure() != Pressure::default();
        for (position, inst) in program.insts.iter().enumerate() {
            self.trace.end_step(self.code.insts.len());
            self.position = position;
            match inst.opcode {
                Opcode::Label => self.label(inst),
                Opcode::Edge(taken) => self.edge(inst, taken)?,
                Opcode::Jump => self.jump(inst)?,
                _ => self.instruction(inst)?,
            }
            if stows {
                self.stow_operands(inst)?;
            }
            if self.provisions.linear_vgprs > 0 {
                self.note_ordinary_use();
            }
            if activation == Some(position) {
                self.define_arguments(isa::Operand::is_vgpr)?;
            }
        }
        self.trace.end_step(self.code.insts.len());
        self.resolve_branches();
        self.insert_spill_stores();
        Ok(self.close_gaps())
    }

    /// Makes this the point where some of the arguments are stored, if they are ever spilled.
    fn define_arguments(&mut self, is_due: impl Fn(isa::Operand) -> bool) -> Outcome {
        let (program, liveness) = (self.program, self.liveness);
        for argument in program.arguments.iter().filter(|argument| is_due(argument.register)) {
            if liveness.is_live_on_entry(argument.temp) {
                self.note_definition(argument.temp);
                if liveness.is_stowed(argument.temp) {
                    self.spill(argument.temp)?;
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn instruction(&mut self, inst: &Inst) -> Outcome {
        let (results, sources) = (self.program.results(inst), self.program.sources(inst));
        self.bring_in(sources)?;
        let mut physical = self.with_sources(inst, sources);
        // A wave64 runs in two halves, so the first half's mask must not land on a scalar source.
        let writes_mask = physical.op.is_valu() && results.iter().any(|result| result.is_sgpr());
        let is_released_late = |source: &Operand| match source.is_vgpr() {
            true => inst.flags.contains(Flags::EARLY_CLOBBER) && !is_accumulator(inst, results, sources, source),
            false => writes_mask,
        } || inst.flags.contains(Flags::UPDATES);
        let has_late_sources = writes_mask || inst.flags.intersects(Flags::EARLY_CLOBBER | Flags::UPDATES);
        for source in sources.iter().filter(|source| !(has_late_sources && is_released_late(source))) {
            self.release_dying(source);
        }
        for (slot, result) in results.iter().enumerate() {
            physical.dst[slot] = self.define(inst, result, &physical)?;
        }
        if inst.flags.contains(Flags::PINS) {
            self.immovable.insert(physical.dst[0].code());
        }
        self.emit_instruction(inst, physical);
        if self.provisions.spills() {
            results.iter().flat_map(|result| result.ids()).for_each(|temp| self.note_definition(temp));
        }
        for source in sources.iter().filter(|source| has_late_sources && is_released_late(source)) {
            self.release_dying(source);
        }
        for result in results {
            self.release_dying(result);
        }
        Ok(())
    }

    /// The registers that a class can have now.
    #[inline]
    fn bank(&self, class: Class) -> Range<u16> {
        match class {
            Class::Sgpr | Class::Mask => self.budget.first_sgpr..self.budget.max_sgprs,
            Class::Vgpr | Class::Half => FIRST_VGPR..self.vgpr_end,
            Class::Linear => self.linear_start..END_OF_VGPRS - self.provisions.vgprs(),
        }
    }

    /// Sets the goal to the smallest allotment that has this many ordinary VGPRs.
    fn aim_for(&mut self, vgprs: u32) {
        let set_aside = END_OF_VGPRS - self.linear_start;
        let likely = set_aside.min(self.provisions.vgprs() + self.liveness.linear_vgprs as u16);
        let least = if self.provisions.spills_vgprs { budget::MIN_REGISTERS } else { 0 };
        let allotted = self.budget.allotment_for(vgprs.max(1) + u32::from(likely));
        let goal = allotted.saturating_sub(likely).max(least).max(self.budget.fixed_vgprs);
        self.vgpr_end = FIRST_VGPR + goal.min(self.budget.launchable_vgprs - set_aside);
    }

    #[inline]
    fn is_half(&self, temp: u32) -> bool {
        self.program.class(temp) == Class::Half
    }

    #[inline]
    fn occupy(&mut self, temp: u32, reg: Reg) {
        self.places[temp as usize] = reg;
        self.owners[usize::from(reg.0)] = temp;
        self.occupancy.take(reg, self.is_half(temp));
        self.touched.insert(reg.code());
        if reg.code() >= self.linear_start {
            self.note_linear_use(temp, reg);
        }
    }

    #[inline]
    fn release(&mut self, temp: u32) {
        let reg = self.places[temp as usize];
        if reg != Reg::NONE {
            self.occupancy.release(reg, self.is_half(temp));
            self.immovable.remove(reg.code());
        }
    }

    #[inline]
    fn release_dying(&mut self, operand: &Operand) {
        let mut dying = operand.dies;
        while dying != 0 {
            self.release(operand.id + dying.trailing_zeros());
            dying &= dying - 1;
        }
    }
}

/// Whether a source is the whole addend of a matrix product, which alone may share its result's registers.
fn is_accumulator(inst: &Inst, results: &[Operand], sources: &[Operand], source: &Operand) -> bool {
    matches!(inst.opcode, Opcode::Machine(op) if op.has(isa::OpFlags::WMMA))
        && std::ptr::eq(source, &sources[2])
        && source.dies.count_ones() == results[0].len.into()
}
