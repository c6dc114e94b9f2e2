//! Makes a program from a random source.

use crate::program::*;
use Expression::{Core, Glsl, Literal};
use fastrand::Rng;
use spirv::{GlslStd450Op as Std, GroupOperation, Op};

/// Floats are integers of at most this magnitude in variables, so that two levels of arithmetic on
/// them are exact even as halves, however they are fused or reordered.
const FLOAT_BOUND: u64 = 3;

/// Where a statement stands.
#[derive(Clone, Copy, Default)]
struct Context {
    depth: u32,
    can_break: bool,
    can_continue: bool,
    /// Which lanes run together in a switch is up to the implementation.
    has_subgroups: bool,
    loops: u32,
}

struct Generator<'a> {
    rng: &'a mut Rng,
    program: Program,
    variables: Vec<Type>,
    /// The variables that statements may assign: not the counters of loops.
    assignable: usize,
    result: Type,
    statements_left: u32,
    /// In percent: how often a leaf differs between lanes.
    divergence: u32,
    has_returned: bool,
}

pub fn generate(rng: &mut Rng) -> Program {
    let is_ray_generation = rng.u32(0..5) == 0;
    let invocations = [1, 7, 32, 48, 64, 96, 128][rng.usize(0..7)];
    let arrays = (0..rng.usize(0..3)).map(|_| (Type::INTEGERS[rng.usize(0..4)], 1 << rng.u32(1..8))).collect();
    let program = Program { is_ray_generation, invocations, arrays, functions: Vec::new() };
    let divergence = [0, 5, 20, 50][rng.usize(0..4)];
    let mut generator = Generator {
        rng,
        program,
        variables: Vec::new(),
        assignable: 0,
        result: Type::U32,
        statements_left: 0,
        divergence,
        has_returned: false,
    };
    for is_main in (0..=generator.rng.u32(0..4)).rev().map(|left| left == 0) {
        let function = generator.function(is_main);
        generator.program.functions.push(function);
    }
    generator.program
}

fn word(value: u32) -> Expression {
    Literal(Type::U32, value.into())
}

fn masked(value: Expression, ty: Type, mask: u64) -> Expression {
    Core(Op::BitwiseAnd, ty, vec![value, Literal(ty, mask)])
}

/// Any value as a `U32`.
fn to_word(value: Expression, ty: Type) -> Expression {
    match ty {
        Type::U32 => value,
        Type::Bool => Core(Op::Select, Type::U32, vec![value, word(1), word(0)]),
        Type::U64 => {
            let high = Core(Op::ShiftRightLogical, ty, vec![value.clone(), word(29)]);
            Core(Op::UConvert, Type::U32, vec![Core(Op::BitwiseXor, ty, vec![value, high])])
        }
        _ => Core(if ty.is_float() { Op::ConvertFToS } else { Op::UConvert }, Type::U32, vec![value]),
    }
}

impl Generator<'_> {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(0..choices.len())]
    }

    fn chance(&mut self, percent: u32) -> bool {
        self.rng.u32(0..100) < percent
    }

    fn any_type(&mut self) -> Type {
        use Type::*;
        self.pick(&[Bool, Bool, U8, U16, U32, U32, U32, U32, U64, F16, F32, F32, F64])
    }

    fn function(&mut self, is_main: bool) -> Function {
        let count = if is_main { self.pick(&[4, 8, 16, 40, 70]) } else { self.rng.usize(2..8) };
        self.variables = (0..count).map(|_| self.any_type()).chain([Type::U32]).collect();
        (self.assignable, self.has_returned) = (self.variables.len(), false);
        self.result = if is_main { Type::U32 } else { self.any_type() };
        self.statements_left = if is_main { self.pick(&[10, 30, 80]) } else { self.rng.u32(1..12) };
        // A helper may be called from a switch.
        let context = Context { has_subgroups: is_main && !self.program.is_ray_generation, ..Context::default() };
        let mut body = Vec::new();
        if is_main {
            body.extend((0..self.assignable).map(|variable| self.assignment(variable, context)));
        }
        while self.statements_left > 0 {
            body.push(self.statement(context, is_main));
        }
        if is_main {
            body.extend((0..self.assignable).map(|variable| self.fold_into_output(variable)));
        }
        body.push(Statement::Return(self.stored(self.result, context)));
        let parameters = if is_main { 0 } else { self.rng.usize(0..count) };
        Function { variables: std::mem::take(&mut self.variables), parameters, result: self.result, body }
    }

    fn fold_into_output(&self, variable: usize) -> Statement {
        let place = Place {
            memory: Memory::Output,
            ty: Type::U32,
            index: word(0).into(),
            mask: 0,
            first: variable as u32 % OUTPUT_WORDS,
        };
        let value = to_word(Expression::Variable(variable), self.variables[variable]);
        Statement::Store(place.clone(), Core(Op::IAdd, Type::U32, vec![Expression::Load(place), value]))
    }

    fn block(&mut self, context: Context) -> Vec<Statement> {
        let context = Context { depth: context.depth + 1, ..context };
        let length = self.rng.u32(0..5).min(self.statements_left);
        let mut block: Vec<_> = (0..length).map(|_| self.statement(context, false)).collect();
        match self.rng.u32(0..20) {
            0..4 if context.can_break => block.push(Statement::Break),
            4..7 if context.can_continue => block.push(Statement::Continue),
            7 => {
                self.has_returned = true;
                block.push(Statement::Return(self.stored(self.result, context)));
            }
            _ => {}
        }
        block
    }

    fn assignment(&mut self, variable: usize, context: Context) -> Statement {
        Statement::Assign(variable, self.stored(self.variables[variable], context))
    }

    fn statement(&mut self, context: Context, is_top_of_main: bool) -> Statement {
        self.statements_left = self.statements_left.saturating_sub(1);
        let (variable, word_variable) = (self.rng.usize(0..self.assignable), self.assignable - 1);
        match self.rng.u32(0..100) {
            0..22 if context.depth < 6 => {
                let condition = self.expression(Type::Bool, 2, context);
                let (then, otherwise) = (self.block(context), self.block(context));
                Statement::If(condition, then, if self.chance(50) { otherwise } else { Vec::new() })
            }
            22..32 if context.loops < 3 => {
                let bound = if self.chance(40) {
                    word(self.rng.u32(0..5))
                } else {
                    masked(self.expression(Type::U32, 1, context), Type::U32, 3)
                };
                self.variables.push(Type::U32);
                let (counter, tests_first) = (self.variables.len() - 1, self.chance(70));
                let body =
                    self.block(Context { can_break: true, can_continue: true, loops: context.loops + 1, ..context });
                Statement::Loop { counter, bound, tests_first, body }
            }
            32..37 if context.depth < 5 => {
                let selector = masked(self.expression(Type::U32, 1, context), Type::U32, 7);
                let context = Context { can_break: true, has_subgroups: false, ..context };
                Statement::Switch(selector, (0..self.rng.u32(1..6)).map(|_| self.block(context)).collect())
            }
            37..52 => {
                let place = self.place(true, context);
                let value = self.expression(place.ty, 2, context);
                Statement::Store(place, value)
            }
            52..54 => Statement::AtomicAdd(self.expression(Type::U32, 1, context)),
            54..62 if !self.program.functions.is_empty() => {
                let index = self.rng.usize(0..self.program.functions.len());
                let callee = &self.program.functions[index];
                let (parameters, result) = (callee.variables[..callee.parameters].to_vec(), callee.result);
                match self.variables[..self.assignable].iter().position(|&ty| ty == result) {
                    Some(variable) => Statement::Call(
                        variable,
                        index,
                        parameters.into_iter().map(|ty| self.stored(ty, context)).collect(),
                    ),
                    None => self.assignment(variable, context),
                }
            }
            62..68 if self.program.is_ray_generation => Statement::Callable(word_variable),
            62..68 if is_top_of_main && !self.has_returned => Statement::Exchange {
                variable: word_variable,
                distance: self.rng.u32(1..100),
                word: self.rng.u32(0..SHARED_WORDS),
            },
            _ => self.assignment(variable, context),
        }
    }

    fn place(&mut self, is_written: bool, context: Context) -> Place {
        let array = self.rng.usize(0..3);
        let (memory, ty, bytes) = match (self.rng.u32(0..8), self.program.arrays.get(array)) {
            (0..3, Some(&(ty, length))) => (Memory::Array(array), ty, length * ty.bits() / 8),
            (3, _) if !self.program.is_ray_generation => (Memory::Shared, Type::U32, 4 * SHARED_WORDS),
            (5.., _) if !is_written => (Memory::Input, self.pick(&Type::INTEGERS), 4 * INPUT_WORDS),
            _ => (Memory::Output, self.pick(&[Type::U8, Type::U16, Type::U32, Type::U32, Type::U64]), 4 * OUTPUT_WORDS),
        };
        let length = 8 * bytes / ty.bits();
        let mask = if self.chance(50) { 0 } else { (length / 2 - 1) & self.pick(&[!0, !1, !3]) };
        // Few distinct indices and offsets make accesses meet, and merge.
        let index = if self.chance(70) {
            Expression::Variable(self.assignable - 1)
        } else {
            self.expression(Type::U32, 1, context)
        };
        Place { memory, ty, index: index.into(), mask, first: self.rng.u32(0..(length / 2).clamp(1, 10)) }
    }

    /// A value that a variable may hold.
    fn stored(&mut self, ty: Type, context: Context) -> Expression {
        if !ty.is_float() {
            return self.expression(ty, 3, context);
        }
        let bounds = [FLOAT_BOUND.wrapping_neg(), FLOAT_BOUND].map(|bound| Literal(ty, bound));
        Glsl(Std::FClamp, ty, [self.float(ty, 2, context)].into_iter().chain(bounds).collect())
    }

    fn variable(&mut self, ty: Type) -> Option<Expression> {
        let candidates: Vec<_> = (0..self.variables.len()).filter(|&variable| self.variables[variable] == ty).collect();
        (!candidates.is_empty()).then(|| Expression::Variable(self.pick(&candidates)))
    }

    fn constant(&mut self, ty: Type) -> Expression {
        let (power, random) = (1u64 << self.rng.u32(0..ty.bits()), self.rng.u64(..));
        let small = self.rng.u64(0..20);
        Literal(ty, self.pick(&[0, 1, small, small, power, power - 1, power.wrapping_neg(), !small, random]))
    }

    fn leaf(&mut self, ty: Type, context: Context) -> Expression {
        let from_word = |word: Expression| match ty {
            Type::U32 => word,
            Type::Bool => Core(Op::INotEqual, ty, vec![masked(word, Type::U32, 2), Literal(Type::U32, 0)]),
            _ => Core(Op::UConvert, ty, vec![word]),
        };
        match self.rng.u32(0..10) {
            _ if self.chance(self.divergence) => from_word(Core(
                Op::IMul,
                Type::U32,
                vec![Expression::Invocation, word(self.pick(&[1, 1, 3, 0x9e37_79b9]))],
            )),
            0..5 if let Some(variable) = self.variable(ty) => variable,
            5 => from_word(if self.chance(20) {
                Expression::Group
            } else {
                Expression::Push(self.rng.u32(0..PUSH_WORDS))
            }),
            6 | 7 => {
                let place = self.place(false, context);
                let stored = place.ty;
                if stored == ty { Expression::Load(place) } else { from_word(to_word(Expression::Load(place), stored)) }
            }
            _ => self.constant(ty),
        }
    }

    fn expression(&mut self, ty: Type, depth: u32, context: Context) -> Expression {
        match ty {
            _ if ty.is_float() => self.float(ty, depth.min(2), context),
            _ if depth == 0 || self.chance(15) => self.leaf(ty, context),
            _ if self.chance(8) => {
                let operands = [Type::Bool, ty, ty].map(|ty| self.expression(ty, depth - 1, context));
                Core(Op::Select, ty, operands.into())
            }
            Type::Bool => self.truth(depth - 1, context),
            _ => self.integer(ty, depth - 1, context),
        }
    }

    fn several(&mut self, count: usize, ty: Type, depth: u32, context: Context) -> Vec<Expression> {
        (0..count).map(|_| self.expression(ty, depth, context)).collect()
    }

    fn truth(&mut self, depth: u32, context: Context) -> Expression {
        use Op::*;
        let (op, count, ty) = match (self.rng.u32(0..10), self.any_type()) {
            (0, _) if context.has_subgroups => {
                let op = self.pick(&[GroupNonUniformAny, GroupNonUniformAll]);
                return Expression::Subgroup(
                    op,
                    GroupOperation::Reduce,
                    Type::Bool,
                    self.expression(Type::Bool, depth, context).into(),
                );
            }
            (1, _) => (LogicalNot, 1, Type::Bool),
            (2..5, _) | (_, Type::Bool) => (self.pick(&[LogicalAnd, LogicalOr, LogicalNotEqual]), 2, Type::Bool),
            (_, ty) if ty.is_float() => (self.pick(&[FOrdLessThan, FOrdEqual, FUnordGreaterThanEqual]), 2, ty),
            (_, ty) => (self.pick(&[IEqual, INotEqual, ULessThan, UGreaterThanEqual, SLessThan, SGreaterThan]), 2, ty),
        };
        Core(op, Type::Bool, self.several(count, ty, depth, context))
    }

    fn integer(&mut self, ty: Type, depth: u32, context: Context) -> Expression {
        use Op::*;
        let first = self.expression(ty, depth, context);
        match self.rng.u32(0..24) {
            0..3 => {
                let count = if self.chance(60) {
                    word(self.rng.u32(0..ty.bits()))
                } else {
                    self.expression(Type::U32, depth, context)
                };
                let op = self.pick(&[ShiftLeftLogical, ShiftRightLogical, ShiftRightArithmetic]);
                Core(op, ty, vec![first, masked(count, Type::U32, (ty.bits() - 1).into())])
            }
            3 => {
                // Positive, so that nothing is divided by 0 and no quotient overflows.
                let divisor = if self.chance(60) { self.constant(ty) } else { self.expression(ty, depth, context) };
                let divisor = Glsl(Std::SMax, ty, vec![divisor, Literal(ty, 1)]);
                Core(self.pick(&[UDiv, UMod, SDiv]), ty, vec![first, divisor])
            }
            4 => Core(self.pick(&[Not, SNegate]), ty, vec![first]),
            5 | 6 => Glsl(
                self.pick(&[Std::UMin, Std::UMax, Std::SMin, Std::SMax]),
                ty,
                vec![first, self.expression(ty, depth, context)],
            ),
            7..10 => match self.any_type() {
                from if from.is_float() && ty != Type::U8 => Core(ConvertFToS, ty, vec![self.float(from, 2, context)]),
                from if Type::INTEGERS.contains(&from) && from != ty => {
                    Core(self.pick(&[UConvert, SConvert]), ty, self.several(1, from, depth, context))
                }
                _ => first,
            },
            10 if ty == Type::U32 => {
                let offset = self.rng.u32(0..32);
                let op = self.pick(&[BitFieldUExtract, BitFieldSExtract]);
                Core(op, ty, vec![first, word(offset), word(self.rng.u32(0..=32 - offset))])
            }
            11 if ty == Type::U32 => Core(self.pick(&[BitCount, BitReverse]), ty, vec![first]),
            12 if context.has_subgroups => {
                let op = self.pick(&[
                    GroupNonUniformIAdd,
                    GroupNonUniformIMul,
                    GroupNonUniformUMax,
                    GroupNonUniformSMin,
                    GroupNonUniformBitwiseXor,
                    GroupNonUniformBroadcastFirst,
                ]);
                let scan =
                    self.pick(&[GroupOperation::Reduce, GroupOperation::InclusiveScan, GroupOperation::ExclusiveScan]);
                Expression::Subgroup(op, scan, ty, first.into())
            }
            _ => {
                let op = self.pick(&[IAdd, IAdd, ISub, IMul, BitwiseAnd, BitwiseOr, BitwiseXor]);
                Core(op, ty, vec![first, self.expression(ty, depth, context)])
            }
        }
    }

    fn float(&mut self, ty: Type, depth: u32, context: Context) -> Expression {
        use Op::*;
        match (self.rng.u32(0..12), depth.checked_sub(1)) {
            (0..5, None) if let Some(variable) = self.variable(ty) => variable,
            (5..8, None) => {
                let small = masked(self.leaf(Type::U32, context), Type::U32, FLOAT_BOUND);
                Core(self.pick(&[ConvertSToF, ConvertUToF]), ty, vec![small])
            }
            (_, None) => Literal(ty, self.rng.u64(0..=2 * FLOAT_BOUND).wrapping_sub(FLOAT_BOUND)),
            (0, Some(_)) => Core(FNegate, ty, vec![self.float(ty, depth, context)]),
            (1, Some(_)) => Glsl(Std::FAbs, ty, vec![self.float(ty, depth, context)]),
            (2, Some(_)) => {
                let from = if ty == Type::F32 { self.pick(&[Type::F16, Type::F64]) } else { Type::F32 };
                Core(FConvert, ty, vec![self.float(from, depth, context)])
            }
            (3, Some(depth)) => Glsl(self.pick(&[Std::FMin, Std::FMax]), ty, self.several(2, ty, depth, context)),
            (4, Some(depth)) => {
                Glsl(Std::FClamp, ty, vec![self.float(ty, depth, context), Literal(ty, 0), Literal(ty, 1)])
            }
            (5, Some(depth)) => {
                Core(Select, ty, [Type::Bool, ty, ty].map(|ty| self.expression(ty, depth, context)).into())
            }
            (_, Some(depth)) => Core(self.pick(&[FAdd, FSub, FMul, FMul]), ty, self.several(2, ty, depth, context)),
        }
    }
}
