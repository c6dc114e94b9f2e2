//! The oracle: runs a program's statements for all invocations of a workgroup in lockstep.
//!
//! An integer is held zero-extended, and a float as the signed integer that it equals.

use crate::program::*;
use spirv::{GlslStd450Op as Std, GroupOperation, Op};

/// A set of invocations.
type Lanes = u128;
type Values = Vec<u64>;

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
    input: &'a [u8],
    push: &'a [u32],
    output: &'a mut [u8],
    shared: Vec<u8>,
    arrays: Vec<Vec<u8>>,
}

/// Changes `output` as the program does.
pub fn interpret(program: &Program, wave: usize, input: &[u8], push: &[u32], output: &mut [u8]) {
    let lanes = program.invocations as usize;
    for group in 0..GROUPS {
        let arrays =
            program.arrays.iter().map(|&(ty, length)| vec![0; lanes * (length * ty.bits() / 8) as usize]).collect();
        let shared = vec![0; 4 * SHARED_WORDS as usize * lanes];
        let mut workgroup = Workgroup { program, wave, group, input, push, output, shared, arrays };
        workgroup.call(program.functions.len() - 1, Vec::new(), Lanes::MAX >> (128 - lanes));
    }
}

fn members(lanes: Lanes) -> impl Iterator<Item = usize> + Clone {
    (0..128).filter(move |lane| lanes >> lane & 1 != 0)
}

fn fit(ty: Type, value: u64) -> u64 {
    if ty.is_float() { value } else { value & u64::MAX >> (64 - ty.bits()) }
}

fn signed(ty: Type, value: u64) -> i64 {
    let spare = if ty.is_float() { 0 } else { 64 - ty.bits() };
    (value << spare).cast_signed() >> spare
}

/// `ty` is that of the first operand.
fn core(op: Op, ty: Type, [a, b, c]: [u64; 3]) -> u64 {
    use Op::*;
    let (x, y) = (signed(ty, a), signed(ty, b));
    match op {
        IAdd | FAdd | GroupNonUniformIAdd => a.wrapping_add(b),
        ISub | FSub => a.wrapping_sub(b),
        IMul | FMul | GroupNonUniformIMul => a.wrapping_mul(b),
        SNegate | FNegate => a.wrapping_neg(),
        UDiv => a / b,
        UMod => a % b,
        SDiv => (x / y).cast_unsigned(),
        BitwiseAnd | LogicalAnd | GroupNonUniformAll => a & b,
        BitwiseOr | LogicalOr | GroupNonUniformAny => a | b,
        BitwiseXor | LogicalNotEqual | GroupNonUniformBitwiseXor => a ^ b,
        Not | LogicalNot => !a,
        ShiftLeftLogical => a << b,
        ShiftRightLogical => a >> b,
        ShiftRightArithmetic => (x >> b).cast_unsigned(),
        BitFieldUExtract | BitFieldSExtract if c == 0 => 0,
        BitFieldUExtract => a >> b & ((1 << c) - 1),
        BitFieldSExtract => ((a >> b << (64 - c)).cast_signed() >> (64 - c)).cast_unsigned(),
        BitCount => a.count_ones().into(),
        BitReverse => (a as u32).reverse_bits().into(),
        IEqual | FOrdEqual => (a == b).into(),
        INotEqual => (a != b).into(),
        ULessThan => (a < b).into(),
        UGreaterThanEqual => (a >= b).into(),
        SLessThan | FOrdLessThan => (x < y).into(),
        SGreaterThan => (x > y).into(),
        FUnordGreaterThanEqual => (x >= y).into(),
        GroupNonUniformUMax => a.max(b),
        GroupNonUniformSMin => x.min(y).cast_unsigned(),
        Select => [c, b][a as usize],
        UConvert | ConvertUToF | FConvert | GroupNonUniformBroadcastFirst => a,
        SConvert | ConvertSToF | ConvertFToS => x.cast_unsigned(),
        _ => unreachable!("Op{op:?} is never generated"),
    }
}

fn glsl(op: Std, ty: Type, operands: [u64; 3]) -> u64 {
    let ([a, b, _], [x, y, z]) = (operands, operands.map(|operand| signed(ty, operand)));
    match op {
        Std::UMin => a.min(b),
        Std::UMax => a.max(b),
        Std::SMin | Std::FMin => x.min(y).cast_unsigned(),
        Std::SMax | Std::FMax => x.max(y).cast_unsigned(),
        Std::FAbs => x.unsigned_abs(),
        Std::FClamp => x.clamp(y, z).cast_unsigned(),
        _ => unreachable!("{op:?} is never generated"),
    }
}

impl<'a> Workgroup<'a> {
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

    fn lanes_where(
        &mut self,
        frame: &Frame,
        value: &Expression,
        lanes: Lanes,
        holds: impl Fn(usize, u64) -> bool,
    ) -> Lanes {
        let values = self.evaluate(frame, value, lanes).1;
        members(lanes).filter(|&lane| holds(lane, values[lane])).map(|lane| 1 << lane).sum()
    }

    fn statement(&mut self, frame: &mut Frame<'a>, statement: &Statement, lanes: Lanes, exits: &mut Exits) -> Lanes {
        let assign = |target: &mut Values, values: Values| members(lanes).for_each(|lane| target[lane] = values[lane]);
        match statement {
            Statement::Assign(variable, value) => {
                let values = self.evaluate(frame, value, lanes).1;
                assign(&mut frame.variables[*variable], values);
            }
            Statement::Store(place, value) => {
                let (values, offsets) = (self.evaluate(frame, value, lanes).1, self.offsets(frame, place, lanes));
                let size = place.ty.bits() as usize / 8;
                for lane in members(lanes) {
                    self.writable(place.memory)[offsets[lane]..][..size]
                        .copy_from_slice(&values[lane].to_le_bytes()[..size]);
                }
            }
            Statement::AtomicAdd(value) => {
                let values = self.evaluate(frame, value, lanes).1;
                if let Some(total) = self.output.last_chunk_mut() {
                    *total = members(lanes)
                        .fold(u32::from_le_bytes(*total), |sum, lane| sum.wrapping_add(values[lane] as u32))
                        .to_le_bytes();
                }
            }
            Statement::If(condition, then, otherwise) => {
                let taken = self.lanes_where(frame, condition, lanes, |_, holds| holds != 0);
                return self.block(frame, then, taken, exits) | self.block(frame, otherwise, lanes & !taken, exits);
            }
            Statement::Loop { counter, bound, tests_first, body } => {
                assign(&mut frame.variables[*counter], self.splat(0));
                let (mut active, mut done, mut tests) = (lanes, 0, *tests_first);
                while active != 0 {
                    if std::mem::replace(&mut tests, true) {
                        let staying = self
                            .lanes_where(frame, bound, active, |lane, bound| frame.variables[*counter][lane] < bound);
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
                let (selected, mut active, mut inner) = (self.evaluate(frame, selector, lanes).1, 0, Exits::default());
                for (index, case) in cases.iter().enumerate() {
                    let entering =
                        members(lanes).filter(|&lane| (selected[lane] as usize).min(cases.len() - 1) == index);
                    active =
                        self.block(frame, case, active | entering.map(|lane| 1 << lane).sum::<Lanes>(), &mut inner);
                }
                exits.continued |= inner.continued;
                return active | inner.broke;
            }
            Statement::Break => exits.broke |= lanes,
            Statement::Continue => exits.continued |= lanes,
            Statement::Return(value) => {
                let values = self.evaluate(frame, value, lanes).1;
                assign(&mut frame.result, values);
            }
            Statement::Call(variable, function, arguments) => {
                let arguments = arguments.iter().map(|argument| self.evaluate(frame, argument, lanes).1).collect();
                assign(&mut frame.variables[*variable], self.call(*function, arguments, lanes));
            }
            Statement::Exchange { variable, distance, word } => {
                let count = self.program.invocations;
                let read =
                    |lane: u32| self.shared.as_chunks().0[(((lane + distance) % count) * SHARED_WORDS + word) as usize];
                assign(
                    &mut frame.variables[*variable],
                    (0..count).map(|lane| u32::from_le_bytes(read(lane)).into()).collect(),
                );
            }
            Statement::Callable(variable) => {
                let values = frame.variables[*variable].iter().map(|value| fit(Type::U32, 3 * value + 1)).collect();
                assign(&mut frame.variables[*variable], values);
            }
        }
        if matches!(statement, Statement::Break | Statement::Continue | Statement::Return(_)) { 0 } else { lanes }
    }

    fn writable(&mut self, memory: Memory) -> &mut [u8] {
        match memory {
            Memory::Array(index) => &mut self.arrays[index],
            Memory::Shared => &mut self.shared,
            _ => self.output,
        }
    }

    /// In bytes.
    fn offsets(&mut self, frame: &Frame, place: &Place, lanes: Lanes) -> Vec<usize> {
        let (indices, count) = (self.evaluate(frame, &place.index, lanes).1, self.program.invocations);
        let (stride, first_lane) = match place.memory {
            Memory::Input => (0, 0),
            Memory::Output => (4 * OUTPUT_WORDS, self.group * count),
            Memory::Shared => (4 * SHARED_WORDS, 0),
            Memory::Array(index) => (self.program.arrays[index].1 * place.ty.bits() / 8, 0),
        };
        let offset = |(index, lane): (u64, u32)| {
            (first_lane + lane) * stride + ((index as u32 & place.mask) + place.first) * place.ty.bits() / 8
        };
        indices.into_iter().zip(0..).map(|pair| offset(pair) as usize).collect()
    }

    fn evaluate(&mut self, frame: &Frame, expression: &Expression, lanes: Lanes) -> (Type, Values) {
        let mut values = self.splat(0);
        let mut apply =
            |this: &mut Self, ty: Type, operands: &[Expression], operation: &dyn Fn(Type, [u64; 3]) -> u64| {
                let operands: Vec<_> = operands.iter().map(|operand| this.evaluate(frame, operand, lanes)).collect();
                for lane in members(lanes) {
                    values[lane] = fit(
                        ty,
                        operation(
                            operands[0].0,
                            [0, 1, 2].map(|slot| operands.get(slot).map_or(0, |operand| operand.1[lane])),
                        ),
                    );
                }
                ty
            };
        let ty = match expression {
            Expression::Literal(ty, bits) => return (*ty, self.splat(fit(*ty, *bits))),
            Expression::Variable(index) => return (frame.function.variables[*index], frame.variables[*index].clone()),
            Expression::Invocation => return (Type::U32, (0..self.program.invocations.into()).collect()),
            Expression::Group => return (Type::U32, self.splat(self.group.into())),
            Expression::Push(word) => return (Type::U32, self.splat(self.push[*word as usize].into())),
            Expression::Core(op, ty, operands) => {
                apply(self, *ty, operands, &|from, operands| core(*op, from, operands))
            }
            Expression::Glsl(op, ty, operands) => {
                apply(self, *ty, operands, &|from, operands| glsl(*op, from, operands))
            }
            Expression::Load(place) => {
                let (offsets, input) = (self.offsets(frame, place, lanes), self.input);
                let bytes = if place.memory == Memory::Input { input } else { self.writable(place.memory) };
                for lane in members(lanes) {
                    values[lane] = bytes[offsets[lane]..][..place.ty.bits() as usize / 8]
                        .iter()
                        .rfold(0, |value, &byte| value << 8 | u64::from(byte));
                }
                place.ty
            }
            Expression::Subgroup(op, scan, ty, operand) => {
                let operand = self.evaluate(frame, operand, lanes).1;
                for lane in members(lanes) {
                    let is_counted = |&other: &usize| match scan {
                        _ if other / self.wave != lane / self.wave => false,
                        _ if *op == Op::GroupNonUniformBroadcastFirst => true,
                        GroupOperation::InclusiveScan => other <= lane,
                        GroupOperation::ExclusiveScan => other < lane,
                        _ => true,
                    };
                    let identity = match op {
                        Op::GroupNonUniformIMul => 1,
                        Op::GroupNonUniformSMin => (1 << (ty.bits() - 1)) - 1,
                        _ => 0,
                    };
                    let counted = members(lanes).filter(is_counted).map(|other| operand[other]);
                    values[lane] = counted.reduce(|a, b| fit(*ty, core(*op, *ty, [a, b, 0]))).unwrap_or(identity);
                }
                *ty
            }
        };
        (ty, values)
    }
}
