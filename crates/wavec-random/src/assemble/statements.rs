//! Writes functions and their statements.

use super::{Id, Module};
use crate::program::*;
use spirv::{MemorySemantics, Op, Scope, StorageClass};

/// The labels that `Break` and `Continue` go to.
#[derive(Clone, Copy, Default)]
struct Targets {
    exit: Id,
    next: Id,
}

impl Module {
    pub fn function(&mut self, program: &Program, function: &Function) {
        let (id, parameters) =
            self.begin_function((!self.is_main).then_some(function.result), &function.variables[..function.parameters]);
        self.functions.push(id);
        self.variables.clear();
        for &ty in &function.variables {
            let pointee = self.ty(ty);
            let pointer = self.pointer(StorageClass::Function, pointee);
            let variable = self.value(Op::Variable, pointer, &[StorageClass::Function as u32]);
            self.variables.push((ty, variable));
        }
        for (index, (ty, variable)) in self.variables.clone().into_iter().enumerate() {
            let value = parameters.get(index).copied().unwrap_or_else(|| self.constant(ty, initial_value(ty, index)));
            self.emit(Op::Store, &[variable, value]);
        }
        if self.block(program, &function.body, Targets::default()) {
            self.emit(Op::Unreachable, &[]);
        }
        self.emit(Op::FunctionEnd, &[]);
    }

    /// Says whether the last block is still open.
    fn block(&mut self, program: &Program, block: &[Statement], targets: Targets) -> bool {
        block.iter().all(|statement| self.statement(program, statement, targets))
    }

    /// A block of its own, which goes on to `next`.
    fn arm(&mut self, program: &Program, label: Id, block: &[Statement], targets: Targets, next: Id) {
        self.emit(Op::Label, &[label]);
        if self.block(program, block, targets) {
            self.emit(Op::Branch, &[next]);
        }
    }

    fn statement(&mut self, program: &Program, statement: &Statement, targets: Targets) -> bool {
        match statement {
            Statement::Assign(variable, value) => {
                let value = self.expression(program, value);
                self.emit(Op::Store, &[self.variables[*variable].1, value]);
            }
            Statement::Store(place, value) => {
                let (value, pointer) = (self.expression(program, value), self.place(program, place));
                self.emit(Op::Store, &[pointer, value]);
            }
            Statement::AssignVector(variables, components) => {
                let vector = self.vector(program, &components.iter().collect::<Vec<_>>());
                for (&variable, index) in variables.iter().zip(0..) {
                    let ty = self.ty(self.variables[variable].0);
                    let value = self.value(Op::CompositeExtract, ty, &[vector, index]);
                    self.emit(Op::Store, &[self.variables[variable].1, value]);
                }
            }
            Statement::Atomic { op, place, operands, result } => {
                let operands = self.operands(program, &[], operands);
                let mut old = self.atomic(program, *op, place, &operands);
                if let Some(variable) = result {
                    if program.is_fragment() {
                        let operands =
                            self.operands(program, &[], &[Expression::IsHelper, Expression::Literal(place.ty, 0)]);
                        let ty = self.ty(place.ty);
                        old = self.value(Op::Select, ty, &[operands[0], operands[1], old]);
                    }
                    self.emit(Op::Store, &[self.variables[*variable].1, old]);
                }
            }
            Statement::Ticket(memory) => {
                let (word, one) = (self.ty(Type::U32), self.word(1));
                let ticket = self.atomic(program, Op::AtomicIAdd, &Place::word(*memory, TICKET_WORD), &[one]);
                let square = self.value(Op::IMul, word, &[ticket, ticket]);
                self.atomic(program, Op::AtomicIAdd, &Place::word(Memory::Totals, 0), &[square]);
            }
            Statement::If(condition, then, otherwise) => {
                let (condition, [first, second, merge]) =
                    (self.expression(program, condition), [(); 3].map(|()| self.id()));
                self.emit(Op::SelectionMerge, &[merge, 0]);
                self.emit(
                    Op::BranchConditional,
                    &[condition, first, if otherwise.is_empty() { merge } else { second }],
                );
                self.arm(program, first, then, targets, merge);
                if !otherwise.is_empty() {
                    self.arm(program, second, otherwise, targets, merge);
                }
                self.emit(Op::Label, &[merge]);
            }
            Statement::Loop { counter, bound, tests_first, body } => {
                self.counted_loop(program, *counter, bound, *tests_first, body)
            }
            Statement::Switch(selector, cases) => {
                let selector = self.expression(program, selector);
                let labels: Vec<_> = (0..=cases.len()).map(|_| self.id()).collect();
                let (exit, default) = (labels[cases.len()], labels[cases.len() - 1]);
                let pairs = (0..).zip(&labels[..cases.len() - 1]).flat_map(|(literal, &label)| [literal, label]);
                self.emit(Op::SelectionMerge, &[exit, 0]);
                self.emit(Op::Switch, &[selector, default].into_iter().chain(pairs).collect::<Vec<_>>());
                for (case, labels) in cases.iter().zip(labels.windows(2)) {
                    self.arm(program, labels[0], case, Targets { exit, ..targets }, labels[1]);
                }
                self.emit(Op::Label, &[exit]);
            }
            Statement::Break => self.emit(Op::Branch, &[targets.exit]),
            Statement::Continue => self.emit(Op::Branch, &[targets.next]),
            Statement::Return(_) if self.is_main => self.emit(Op::Return, &[]),
            Statement::Return(value) => {
                let value = self.expression(program, value);
                self.emit(Op::ReturnValue, &[value]);
            }
            Statement::Demote => self.emit(Op::DemoteToHelperInvocation, &[]),
            Statement::Terminate => self.emit(Op::TerminateInvocation, &[]),
            Statement::Call(variable, function, arguments) => {
                let (operands, ty) = (
                    self.operands(program, &[self.functions[*function]], arguments),
                    self.ty(program.functions[*function].result),
                );
                let result = self.value(Op::FunctionCall, ty, &operands);
                self.emit(Op::Store, &[self.variables[*variable].1, result]);
            }
            Statement::Exchange { variable, memory, distance, word: index } => {
                let storage = match memory {
                    Memory::Output => MemorySemantics::UNIFORM_MEMORY,
                    _ => MemorySemantics::WORKGROUP_MEMORY,
                };
                let semantics = (MemorySemantics::ACQUIRE_RELEASE | storage).bits();
                let barrier =
                    [Scope::Workgroup as u32, Scope::Workgroup as u32, semantics].map(|operand| self.word(operand));
                self.emit(Op::ControlBarrier, &barrier);
                let further = Expression::Core(Op::IAdd, Type::U32, vec![Expression::Invocation, word(*distance)]);
                let owner = Expression::Core(Op::UMod, Type::U32, vec![further, word(program.invocations)]);
                let pointer = self.place_of(program, &Place::word(*memory, *index), &owner);
                self.emit(Op::CopyMemory, &[self.variables[*variable].1, pointer]);
                self.emit(Op::ControlBarrier, &barrier);
            }
            Statement::Callable(variable) => {
                let (variable, first) = (self.variables[*variable].1, self.word(0));
                self.emit(Op::CopyMemory, &[self.callable_data, variable]);
                self.emit(Op::ExecuteCallableKHR, &[first, self.callable_data]);
                self.emit(Op::CopyMemory, &[variable, self.callable_data]);
            }
        }
        !statement.leaves()
    }

    /// A relaxed atomic. Gives the old value.
    fn atomic(&mut self, program: &Program, op: Op, place: &Place, operands: &[Id]) -> Id {
        let is_shared = matches!(place.memory, Memory::Shared | Memory::SharedTotals);
        let scope = self.word(if is_shared { Scope::Workgroup } else { Scope::Device } as u32);
        let (pointer, ty, relaxed) = (self.place(program, place), self.ty(place.ty), self.word(0));
        self.value(op, ty, &[&[pointer, scope], &[relaxed; 2][..operands.len()], operands].concat())
    }

    fn counted_loop(
        &mut self,
        program: &Program,
        counter: usize,
        bound: &Expression,
        tests_first: bool,
        body: &[Statement],
    ) {
        let ([header, test, start, next, exit], zero) = ([(); 5].map(|()| self.id()), self.word(0));
        let (count, variable) = (Expression::Variable(counter), self.variables[counter].1);
        let goes_on = Expression::Core(Op::ULessThan, Type::Bool, vec![count.clone(), bound.clone()]);
        let branch = |this: &mut Self, tests: bool, target: Id| match tests.then(|| this.expression(program, &goes_on))
        {
            Some(condition) => this.emit(Op::BranchConditional, &[condition, target, exit]),
            None => this.emit(Op::Branch, &[target]),
        };
        self.emit(Op::Store, &[variable, zero]);
        self.emit(Op::Branch, &[header]);
        self.emit(Op::Label, &[header]);
        self.emit(Op::LoopMerge, &[exit, next, 0]);
        self.emit(Op::Branch, &[test]);
        self.emit(Op::Label, &[test]);
        branch(self, tests_first, start);
        self.arm(program, start, body, Targets { exit, next }, next);
        self.emit(Op::Label, &[next]);
        let count = self.expression(program, &count);
        let advanced = self.on_words(Op::IAdd, count, 1);
        self.emit(Op::Store, &[variable, advanced]);
        branch(self, !tests_first, header);
        self.emit(Op::Label, &[exit]);
    }
}
