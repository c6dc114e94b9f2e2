//! The oracle: runs a program's statements for all invocations of a workgroup in lockstep.

mod arithmetic;
mod expressions;

use crate::program::*;
use arithmetic::{core, fit};

/// A set of invocations.
type Lanes = u128;
type Values = Vec<u64>;

/// What a program reads and writes.
#[derive(Clone)]
pub struct Data {
    pub input: Vec<u8>,
    pub push: Vec<u32>,
    pub output: Vec<u8>,
    /// The pixels of a fragment shader's target.
    pub colors: Vec<u8>,
}

/// The lanes that left a block early.
#[derive(Clone, Copy, Default)]
struct Exits {
    broke: Lanes,
    continued: Lanes,
}

struct Frame<'a> {
    function: &'a Function,
    variables: Vec<Values>,
    result: Values,
}

struct Workgroup<'a> {
    program: &'a Program,
    wave: usize,
    group: u32,
    data: &'a mut Data,
    shared: Vec<u8>,
    shared_totals: Vec<u8>,
    arrays: Vec<Vec<u8>>,
    colors: Vec<u8>,
    helpers: Lanes,
    terminated: Lanes,
    /// An [`Across`] has turned out to be undefined, so the program has changed.
    has_changed: bool,
}

const COLOR_BYTES: usize = 16;

/// The data after the program has run. Marks each [`Across`] that is undefined on this data.
pub fn interpret(program: &Program, wave: usize, before: &Data) -> Data {
    loop {
        let mut data = before.clone();
        if (0..program.groups()).all(|group| Workgroup::new(program, wave, group, &mut data).run()) {
            return data;
        }
    }
}

fn members(lanes: Lanes) -> impl Iterator<Item = usize> + Clone {
    let mut left = lanes;
    std::iter::from_fn(move || {
        let lane = (left != 0).then(|| left.trailing_zeros() as usize);
        left &= left.wrapping_sub(1);
        lane
    })
}

fn set_of(lanes: impl Iterator<Item = usize>) -> Lanes {
    lanes.fold(0, |set, lane| set | 1 << lane)
}

fn read(bytes: &[u8], ty: Type) -> u64 {
    bytes[..ty.bits() as usize / 8].iter().rfold(0, |value, &byte| value << 8 | u64::from(byte))
}

fn write(bytes: &mut [u8], ty: Type, value: u64) {
    bytes.iter_mut().zip(&value.to_le_bytes()[..ty.bits() as usize / 8]).for_each(|(byte, new)| *byte = *new);
}

fn assign(target: &mut Values, values: &[u64], lanes: Lanes) {
    members(lanes).for_each(|lane| target[lane] = values[lane]);
}

impl<'a> Workgroup<'a> {
    fn new(program: &'a Program, wave: usize, group: u32, data: &'a mut Data) -> Self {
        let each = |bytes: u32| vec![0; (program.invocations * bytes) as usize];
        Self {
            program,
            wave,
            group,
            data,
            shared: each(4 * SHARED_WORDS),
            shared_totals: vec![0; 4 * TOTAL_WORDS as usize],
            arrays: program.arrays.iter().map(|&(ty, length)| each(length * ty.bits() / 8)).collect(),
            colors: each(COLOR_BYTES as u32),
            helpers: 0,
            terminated: 0,
            has_changed: false,
        }
    }

    /// Says whether all that it ran was defined.
    fn run(mut self) -> bool {
        let mut lanes = Lanes::MAX >> (128 - self.program.invocations);
        if let Stage::Fragment { diagonal, .. } = self.program.stage {
            let is_covered = |lane: usize| lane as u32 % EXTENT[0] + lane as u32 / EXTENT[0] < diagonal;
            lanes = set_of(members(lanes).filter(|&lane| is_covered(self.quad_of(lane)[0])));
            self.helpers = set_of(members(lanes).filter(|&lane| !is_covered(lane)));
        }
        self.call(self.program.functions.len() - 1, Vec::new(), lanes);
        if self.program.is_fragment() {
            for at in members(lanes & !self.helpers & !self.terminated).map(|lane| lane * COLOR_BYTES) {
                self.data.colors[at..][..COLOR_BYTES].copy_from_slice(&self.colors[at..][..COLOR_BYTES]);
            }
        }
        !self.has_changed
    }

    fn quad_of(&self, lane: usize) -> [usize; 4] {
        let down = if self.program.is_fragment() { EXTENT[0] as usize } else { 2 };
        [0, 1, down, down + 1].map(|offset| (lane & !(down | 1)) + offset)
    }

    fn splat(&self, value: u64) -> Values {
        vec![value; self.program.invocations as usize]
    }

    fn call(&mut self, index: usize, mut variables: Vec<Values>, lanes: Lanes) -> Values {
        let function = &self.program.functions[index];
        let initial = |variable: usize| self.splat(initial_value(function.variables[variable], variable));
        variables.extend((function.parameters..function.variables.len()).map(initial));
        let mut frame = Frame { function, variables, result: self.splat(0) };
        self.block(&mut frame, &function.body, lanes, &mut Exits::default());
        frame.result
    }

    /// Gives the lanes that reach the end.
    fn block(&mut self, frame: &mut Frame<'a>, block: &[Statement], lanes: Lanes, exits: &mut Exits) -> Lanes {
        block
            .iter()
            .fold(lanes, |lanes, statement| if lanes == 0 { 0 } else { self.statement(frame, statement, lanes, exits) })
    }

    fn statement(&mut self, frame: &mut Frame<'a>, statement: &Statement, lanes: Lanes, exits: &mut Exits) -> Lanes {
        match statement {
            Statement::Assign(variable, value) => {
                let values = self.evaluate(frame, value, lanes);
                assign(&mut frame.variables[*variable], &values, lanes);
            }
            Statement::AssignVector(variables, components) => {
                for (variable, values) in variables.iter().zip(self.evaluate_all(frame, components, lanes)) {
                    assign(&mut frame.variables[*variable], &values, lanes);
                }
            }
            Statement::Store(place, value) => {
                let (values, offsets) = (self.evaluate(frame, value, lanes), self.offsets(frame, place, lanes));
                let writers = if place.memory == Memory::Output { lanes & !self.helpers } else { lanes };
                let bytes = self.bytes(place.memory);
                members(writers).for_each(|lane| write(&mut bytes[offsets[lane] as usize..], place.ty, values[lane]));
            }
            Statement::Atomic { op, place, operands, result } => {
                let (operands, offsets) =
                    (self.evaluate_all(frame, operands, lanes), self.offsets(frame, place, lanes));
                let mut old = self.splat(0);
                for lane in members(lanes & !self.helpers) {
                    let given = [operands[0][lane], operands[operands.len() - 1][lane]];
                    old[lane] = self.update(*op, place.memory, place.ty, offsets[lane], given);
                }
                result.iter().for_each(|&variable| assign(&mut frame.variables[variable], &old, lanes));
            }
            Statement::Ticket(memory) => {
                let (counter, sum) = (self.start(*memory, 0) + 4 * TICKET_WORD, self.start(Memory::Totals, 0));
                for _ in members(lanes & !self.helpers) {
                    let ticket = self.update(spirv::Op::AtomicIAdd, *memory, Type::U32, counter.into(), [1, 0]);
                    self.update(spirv::Op::AtomicIAdd, Memory::Totals, Type::U32, sum.into(), [ticket * ticket, 0]);
                }
            }
            Statement::If(condition, then, otherwise) => {
                let holds = self.evaluate(frame, condition, lanes);
                let taken = set_of(members(lanes).filter(|&lane| holds[lane] != 0));
                return self.block(frame, then, taken, exits) | self.block(frame, otherwise, lanes & !taken, exits);
            }
            Statement::Loop { counter, bound, tests_first, body } => {
                assign(&mut frame.variables[*counter], &self.splat(0), lanes);
                let (mut active, mut done, mut tests) = (lanes, 0, *tests_first);
                while active != 0 {
                    if std::mem::replace(&mut tests, true) {
                        let (bounds, counts) = (self.evaluate(frame, bound, active), &frame.variables[*counter]);
                        let staying = set_of(members(active).filter(|&lane| counts[lane] < bounds[lane]));
                        (done, active) = (done | active & !staying, staying);
                    }
                    let mut inner = Exits::default();
                    active = self.block(frame, body, active, &mut inner) | inner.continued;
                    done |= inner.broke;
                    members(active).for_each(|lane| frame.variables[*counter][lane] += 1);
                }
                return done;
            }
            Statement::Switch(selector, cases) => {
                let (selected, mut active, mut inner) = (self.evaluate(frame, selector, lanes), 0, Exits::default());
                for (index, case) in cases.iter().enumerate() {
                    let enters = |&lane: &usize| (selected[lane] as usize).min(cases.len() - 1) == index;
                    active = self.block(frame, case, active | set_of(members(lanes).filter(enters)), &mut inner);
                }
                exits.continued |= inner.continued;
                return active | inner.broke;
            }
            Statement::Break => exits.broke |= lanes,
            Statement::Continue => exits.continued |= lanes,
            Statement::Return(value) => {
                let values = self.evaluate(frame, value, lanes);
                assign(&mut frame.result, &values, lanes);
            }
            Statement::Demote => self.helpers |= lanes,
            Statement::Terminate => self.terminated |= lanes,
            Statement::Call(variable, function, arguments) => {
                let arguments = self.evaluate_all(frame, arguments, lanes);
                assign(&mut frame.variables[*variable], &self.call(*function, arguments, lanes), lanes);
            }
            Statement::Exchange { variable, memory, distance, word } => {
                for lane in members(lanes) {
                    let at = self.start(*memory, (lane as u32 + distance) % self.program.invocations) + 4 * word;
                    frame.variables[*variable][lane] = read(&self.bytes(*memory)[at as usize..], Type::U32);
                }
            }
            Statement::Callable(variable) => {
                let values = &mut frame.variables[*variable];
                members(lanes).for_each(|lane| values[lane] = fit(Type::U32, 3 * values[lane] + 1));
            }
        }
        if statement.leaves() { 0 } else { lanes & !self.terminated }
    }

    /// Gives the old value.
    fn update(&mut self, op: spirv::Op, memory: Memory, ty: Type, offset: u64, [value, comparator]: [u64; 2]) -> u64 {
        let bytes = &mut self.bytes(memory)[offset as usize..];
        let old = read(bytes, ty);
        write(bytes, ty, core(op, ty, ty, [old, value, comparator, 0]));
        old
    }

    fn bytes(&mut self, memory: Memory) -> &mut [u8] {
        match memory {
            Memory::Input => &mut self.data.input,
            Memory::Output | Memory::Totals => &mut self.data.output,
            Memory::Shared => &mut self.shared,
            Memory::SharedTotals => &mut self.shared_totals,
            Memory::Array(index) => &mut self.arrays[index],
            Memory::Color => &mut self.colors,
        }
    }

    /// Where a memory starts among its [`Self::bytes`], for one lane.
    fn start(&self, memory: Memory, lane: u32) -> u32 {
        match memory {
            Memory::Input | Memory::SharedTotals => 0,
            Memory::Output => 4 * OUTPUT_WORDS * (self.group * self.program.invocations + lane),
            Memory::Totals => 4 * self.program.first_total(),
            Memory::Shared => 4 * SHARED_WORDS * lane,
            Memory::Array(index) => {
                let (ty, length) = self.program.arrays[index];
                length * ty.bits() / 8 * lane
            }
            Memory::Color => COLOR_BYTES as u32 * lane,
        }
    }

    /// In bytes.
    fn offsets(&mut self, frame: &Frame, place: &Place, lanes: Lanes) -> Values {
        let mut offsets = self.evaluate(frame, &place.index, lanes);
        let (start, size) = (self.start(place.memory, 0), place.ty.bits() / 8);
        let stride = self.start(place.memory, 1) - start;
        for (offset, lane) in offsets.iter_mut().zip(0..) {
            *offset = (start + lane * stride + ((*offset as u32 & place.mask) + place.first) * size).into();
        }
        offsets
    }
}
