//! Makes a program from a random source: its functions and their statements.

mod expressions;
mod floats;

use crate::program::*;
use Expression::{Core, Literal};
use fastrand::Rng;
use spirv::Op;

/// Where a statement stands.
#[derive(Clone, Copy, Default)]
struct Context {
    depth: u32,
    can_break: bool,
    can_continue: bool,
    /// Which lanes run together in a switch is up to the implementation.
    knows_its_lanes: bool,
    /// A loop around it has barriers, so no invocation may return.
    must_stay: bool,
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
    /// In percent: how often a condition is made the same for all lanes of a quad.
    whole_quads: u32,
    has_returned: bool,
}

pub fn generate(rng: &mut Rng, traces_rays: bool) -> Program {
    let any_size = [1, 7, 32, 48, 64, 96, 128][rng.usize(0..7)];
    let (stage, invocations) = match rng.u32(0..10) {
        0 if traces_rays => (Stage::RayGeneration, any_size),
        1..4 => {
            let (diagonal, interpolates, reconverges_maximally) = (rng.u32(1..14), rng.bool(), rng.bool());
            (Stage::Fragment { diagonal, interpolates, reconverges_maximally }, EXTENT[0] * EXTENT[1])
        }
        _ => (Stage::Compute, any_size),
    };
    let arrays = (0..rng.usize(0..3)).map(|_| (Type::INTEGERS[rng.usize(0..4)], 1 << rng.u32(1..8))).collect();
    let (has_strict_floats, shares_output) = (rng.bool(), stage == Stage::Compute && rng.u32(0..3) == 0);
    let program = Program { stage, invocations, has_strict_floats, shares_output, arrays, functions: Vec::new() };
    let mut generator = Generator {
        divergence: [0, 5, 20, 50][rng.usize(0..4)],
        whole_quads: if program.is_fragment() { [0, 60, 90][rng.usize(0..3)] } else { 0 },
        rng,
        program,
        variables: Vec::new(),
        assignable: 0,
        result: Type::U32,
        statements_left: 0,
        has_returned: false,
    };
    for is_main in (0..=generator.rng.u32(0..4)).rev().map(|left| left == 0) {
        let function = generator.function(is_main);
        generator.program.functions.push(function);
    }
    generator.program
}

fn masked(value: Expression, ty: Type, mask: u64) -> Expression {
    Core(Op::BitwiseAnd, ty, vec![value, Literal(ty, mask)])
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
        let count = if is_main { self.pick(&[4, 4, 8, 8, 16, 16, 40, 70]) } else { self.rng.usize(2..8) };
        self.variables = (0..count).map(|_| self.any_type()).chain([Type::U32]).collect();
        (self.assignable, self.has_returned) = (self.variables.len(), false);
        self.result = if is_main { Type::U32 } else { self.any_type() };
        self.statements_left = if is_main { self.pick(&[10, 10, 30, 30, 80]) } else { self.rng.u32(1..12) };
        // A helper function may be called from a switch.
        let knows_its_lanes = is_main && self.program.stage != Stage::RayGeneration;
        let context = Context { knows_its_lanes, ..Context::default() };
        let mut body = Vec::new();
        if is_main {
            body.extend((0..self.assignable).map(|variable| self.assignment(variable, context)));
        }
        while self.statements_left > 0 {
            body.push(self.statement(context, is_main));
        }
        if is_main {
            // Without stores at its end, a fragment shader can stay in whole quads until it exports.
            let to_color = self.program.is_fragment() && self.rng.bool();
            let (memory, words) = if to_color { (Memory::Color, 4) } else { (Memory::Output, OUTPUT_WORDS) };
            let place = |variable: usize| Place::word(memory, variable as u32 % words);
            body.extend((0..self.assignable).map(|variable| self.fold_into(place(variable), variable)));
        }
        body.push(Statement::Return(self.stored(self.result, context)));
        let parameters = if is_main { 0 } else { self.rng.usize(0..count) };
        Function { variables: std::mem::take(&mut self.variables), parameters, result: self.result, body }
    }

    fn fold_into(&self, place: Place, variable: usize) -> Statement {
        let value = self.to_word(Expression::Variable(variable), self.variables[variable]);
        Statement::Store(place.clone(), Core(Op::IAdd, Type::U32, vec![Expression::Load(place), value]))
    }

    fn block(&mut self, context: Context) -> Vec<Statement> {
        let context = Context { depth: context.depth + 1, ..context };
        let length = self.rng.u32(0..5).min(self.statements_left);
        let mut block: Vec<_> = (0..length).map(|_| self.statement(context, false)).collect();
        match self.rng.u32(0..20) {
            0..4 if context.can_break => block.push(Statement::Break),
            4..7 if context.can_continue => block.push(Statement::Continue),
            7 if !context.must_stay => {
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

    /// Bits for a branch to depend on.
    fn selector(&mut self, mask: u64, context: Context) -> Expression {
        let keeps_quads = self.chance(self.whole_quads);
        masked(if keeps_quads { self.of_quad() } else { self.expression(Type::U32, 1, context) }, Type::U32, mask)
    }

    fn condition(&mut self, context: Context) -> Expression {
        match self.chance(self.whole_quads) {
            true => Core(Op::INotEqual, Type::Bool, vec![masked(self.of_quad(), Type::U32, 1), word(0)]),
            false => self.expression(Type::Bool, 2, context),
        }
    }

    fn counter(&mut self) -> usize {
        self.variables.push(Type::U32);
        self.variables.len() - 1
    }

    /// `is_together` says that all invocations reach it, unless some have returned.
    fn statement(&mut self, context: Context, is_together: bool) -> Statement {
        self.statements_left = self.statements_left.saturating_sub(1);
        let (variable, stage) = (self.rng.usize(0..self.assignable), self.program.stage);
        let may_meet = is_together && !self.has_returned && stage == Stage::Compute;
        match self.rng.u32(0..100) {
            0..22 if context.depth < 6 => {
                let condition = self.condition(context);
                let then = self.block(context);
                Statement::If(condition, then, if self.chance(50) { self.block(context) } else { Vec::new() })
            }
            22..32 if context.loops < 3 => {
                let bound = if self.chance(40) { word(self.rng.u32(0..5)) } else { self.selector(3, context) };
                let (counter, tests_first) = (self.counter(), self.chance(70));
                let body =
                    self.block(Context { can_break: true, can_continue: true, loops: context.loops + 1, ..context });
                Statement::Loop { counter, bound, tests_first, body }
            }
            32..37 if context.depth < 5 => {
                let selector = self.selector(7, context);
                let context = Context { can_break: true, knows_its_lanes: false, ..context };
                Statement::Switch(selector, (0..self.rng.u32(1..6)).map(|_| self.block(context)).collect())
            }
            37..50 => self.store(context),
            50..56 => self.atomic(context),
            56..62 if !self.program.functions.is_empty() => self.call(variable, context),
            62..68 if stage == Stage::RayGeneration => Statement::Callable(self.assignable - 1),
            62..66 if self.program.is_fragment() => self.discard(context),
            62..68 if may_meet => self.exchange(),
            68..71 if may_meet && context.loops == 0 => self.loop_with_barriers(context),
            71..78 if self.variables[variable] != Type::Bool => self.vector_assignment(variable, context),
            _ => self.assignment(variable, context),
        }
    }

    fn store(&mut self, context: Context) -> Statement {
        let place = self.place(true, context);
        let value = self.expression(place.ty, 2, context);
        Statement::Store(place, value)
    }

    fn call(&mut self, variable: usize, context: Context) -> Statement {
        let index = self.rng.usize(0..self.program.functions.len());
        let callee = &self.program.functions[index];
        let (parameters, result) = (callee.variables[..callee.parameters].to_vec(), callee.result);
        match self.assignable_of(result) {
            Some(variable) => {
                Statement::Call(variable, index, parameters.into_iter().map(|ty| self.stored(ty, context)).collect())
            }
            None => self.assignment(variable, context),
        }
    }

    fn assignable_of(&self, ty: Type) -> Option<usize> {
        self.variables[..self.assignable].iter().position(|&other| other == ty)
    }

    /// Takes few pixels, so that some are left to show results.
    fn discard(&mut self, context: Context) -> Statement {
        let bits = match self.rng.u32(0..3) {
            0 => self.of_quad(),
            1 => self.hashed(Expression::Invocation),
            _ => self.expression(Type::U32, 2, context),
        };
        let condition = Core(Op::IEqual, Type::Bool, vec![masked(bits, Type::U32, 7), word(5)]);
        Statement::If(condition, vec![if self.chance(65) { Statement::Demote } else { Statement::Terminate }], vec![])
    }

    fn atomic(&mut self, context: Context) -> Statement {
        let is_shared = self.program.stage == Stage::Compute && self.rng.bool();
        let (own, totals) =
            if is_shared { (Memory::Shared, Memory::SharedTotals) } else { (Memory::Output, Memory::Totals) };
        let which = self.rng.usize(0..COMMUTING.len());
        let (op, place, result) = match self.rng.u32(0..8) {
            0 => return Statement::Ticket(totals),
            1..5 => {
                let (index, mask) = (self.index(context).into(), self.pick(&[0, WORDS_PER_TOTAL - 1]));
                (COMMUTING[which], Place { index, mask, ..Place::word(totals, which as u32 * WORDS_PER_TOTAL) }, None)
            }
            _ => {
                let others = [Op::AtomicISub, Op::AtomicExchange, Op::AtomicCompareExchange];
                let op = if self.rng.bool() { COMMUTING[which] } else { self.pick(&others) };
                let ty = if !is_shared && self.chance(25) { Type::U64 } else { Type::U32 };
                let place = self.place_in(own, ty, 4 * SHARED_WORDS, context);
                (op, place, self.assignable_of(ty).filter(|_| self.chance(70)))
            }
        };
        let mut operands = vec![self.expression(place.ty, 1, context)];
        if op == Op::AtomicCompareExchange {
            let sometimes = masked(self.expression(place.ty, 1, context), place.ty, 1);
            operands.push(Core(Op::IAdd, place.ty, vec![Expression::Load(place.clone()), sometimes]));
        }
        Statement::Atomic { op, place, operands, result }
    }

    fn exchange(&mut self) -> Statement {
        let (memory, words) = match self.rng.u32(0..4) {
            0 | 1 if self.program.shares_output => (Memory::Output, 10),
            2 => (Memory::SharedTotals, TICKET_WORD),
            _ => (Memory::Shared, SHARED_WORDS),
        };
        let (distance, word) = (self.rng.u32(1..100), self.rng.u32(0..words));
        Statement::Exchange { variable: self.assignable - 1, memory, distance, word }
    }

    fn loop_with_barriers(&mut self, context: Context) -> Statement {
        let bound = masked(Expression::Push(self.rng.u32(0..PUSH_WORDS)), Type::U32, 3);
        let (counter, context) = (self.counter(), Context { must_stay: true, loops: 1, ..context });
        let mut body: Vec<_> = (0..self.rng.u32(1..4)).map(|_| self.statement(context, true)).collect();
        body.extend([self.store(context), self.exchange()]);
        self.rng.shuffle(&mut body);
        Statement::Loop { counter, bound, tests_first: self.rng.bool(), body }
    }

    fn vector_assignment(&mut self, first: usize, context: Context) -> Statement {
        let (ty, width) = (self.variables[first], self.rng.usize(2..5));
        let alike = (first..self.assignable).chain(0..first).filter(|&variable| self.variables[variable] == ty);
        let variables = alike.cycle().take(width).collect();
        let value = self.stored(ty, context);
        Statement::AssignVector(variables, self.components(&value, width))
    }

    fn place(&mut self, is_written: bool, context: Context) -> Place {
        let array = self.rng.usize(0..3);
        let (memory, ty, bytes) = match (self.rng.u32(0..8), self.program.arrays.get(array)) {
            (0..3, Some(&(ty, length))) => (Memory::Array(array), ty, length * ty.bits() / 8),
            (3, _) if self.program.stage == Stage::Compute => (Memory::Shared, Type::U32, 4 * SHARED_WORDS),
            (3, _) if self.program.is_fragment() => return Place::word(Memory::Color, self.rng.u32(0..4)),
            (5.., _) if !is_written => (Memory::Input, self.pick(&Type::INTEGERS), 4 * INPUT_WORDS),
            _ => (Memory::Output, self.pick(&[Type::U8, Type::U16, Type::U32, Type::U32, Type::U64]), 4 * OUTPUT_WORDS),
        };
        self.place_in(memory, ty, bytes, context)
    }

    fn place_in(&mut self, memory: Memory, ty: Type, bytes: u32, context: Context) -> Place {
        let length = 8 * bytes / ty.bits();
        let mask = if self.chance(50) { 0 } else { (length / 2 - 1) & self.pick(&[!0, !1, !3]) };
        Place { memory, ty, index: self.index(context).into(), mask, first: self.rng.u32(0..(length / 2).clamp(1, 10)) }
    }

    /// Few distinct indices and offsets make accesses meet, and merge.
    fn index(&mut self, context: Context) -> Expression {
        match self.rng.u32(0..10) {
            0..6 => Expression::Variable(self.assignable - 1),
            6 => Expression::Push(0),
            _ => self.expression(Type::U32, 1, context),
        }
    }
}
