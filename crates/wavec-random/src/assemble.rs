//! Writes a program as SPIR-V, in the manner of an unoptimizing front end.

use crate::program::*;
use spirv::{BuiltIn, Capability, Decoration, ExecutionModel, MemorySemantics, Op, Scope, StorageClass};
use std::collections::HashMap;

type Id = u32;

/// The labels that `Break` and `Continue` go to.
#[derive(Clone, Copy, Default)]
struct Targets {
    exit: Id,
    next: Id,
}

#[derive(Default)]
struct Module {
    last_id: Id,
    decorations: Vec<u32>,
    declarations: Vec<u32>,
    code: Vec<u32>,
    declared: HashMap<(u32, Vec<u32>), Id>,
    globals: Vec<Id>,
    glsl: Id,
    /// The input and the output buffer, as arrays of each integer type.
    buffers: HashMap<(bool, Type), Id>,
    push: Id,
    shared: Id,
    callable_data: Id,
    arrays: Vec<Id>,
    /// The vectors whose x is the invocation's index, and whose x or y is that of its group.
    ids: [Id; 2],
    functions: Vec<Id>,
    variables: Vec<(Type, Id)>,
    is_main: bool,
}

fn instruction(words: &mut Vec<u32>, op: Op, operands: &[u32]) {
    words.push((operands.len() as u32 + 1) << 16 | op as u32);
    words.extend(operands);
}

fn string(text: &str) -> Vec<u32> {
    let mut bytes = text.as_bytes().to_vec();
    bytes.resize(text.len() / 4 * 4 + 4, 0);
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

/// The shader that [`Statement::Callable`] runs.
pub fn callable_shader() -> Vec<u8> {
    let mut module = Module::default();
    let word = module.ty(Type::U32);
    let data = module.global(StorageClass::IncomingCallableDataKHR, word);
    let function = module.begin_function(None, &[]).0;
    let (value, three, one) = (module.value(Op::Load, word, &[data]), module.word(3), module.word(1));
    let product = module.value(Op::IMul, word, &[value, three]);
    let sum = module.value(Op::IAdd, word, &[product, one]);
    module.emit(Op::Store, &[data, sum]);
    module.emit(Op::Return, &[]);
    module.emit(Op::FunctionEnd, &[]);
    module.finish(ExecutionModel::CallableKHR, function, 0)
}

pub fn assemble(program: &Program) -> Vec<u8> {
    let mut module = Module::default();
    module.declare_globals(program);
    for (index, function) in program.functions.iter().enumerate() {
        module.is_main = index + 1 == program.functions.len();
        module.function(program, function);
    }
    let model = if program.is_ray_generation { ExecutionModel::RayGenerationKHR } else { ExecutionModel::GLCompute };
    let main = module.functions[program.functions.len() - 1];
    module.finish(model, main, program.invocations)
}

impl Module {
    fn id(&mut self) -> Id {
        self.last_id += 1;
        self.last_id
    }

    fn finish(mut self, model: ExecutionModel, main: Id, invocations: u32) -> Vec<u8> {
        use Capability::*;
        let glsl = if self.glsl == 0 { self.id() } else { self.glsl };
        let mut words = vec![spirv::MAGIC_NUMBER, 0x1_0500, 0, self.last_id + 1, 0];
        let widths = [Int8, Int16, Int64, Float16, Float64, StorageBuffer8BitAccess, StorageBuffer16BitAccess];
        for capability in [Shader, RayTracingKHR, GroupNonUniformVote, GroupNonUniformBallot, GroupNonUniformArithmetic]
            .into_iter()
            .chain(widths)
        {
            instruction(&mut words, Op::Capability, &[capability as u32]);
        }
        for extension in ["SPV_KHR_ray_tracing", "SPV_KHR_maximal_reconvergence"] {
            instruction(&mut words, Op::Extension, &string(extension));
        }
        instruction(&mut words, Op::ExtInstImport, &[vec![glsl], string("GLSL.std.450")].concat());
        instruction(
            &mut words,
            Op::MemoryModel,
            &[spirv::AddressingModel::Logical as u32, spirv::MemoryModel::GLSL450 as u32],
        );
        instruction(&mut words, Op::EntryPoint, &[vec![model as u32, main], string("main"), self.globals].concat());
        if model == ExecutionModel::GLCompute {
            instruction(
                &mut words,
                Op::ExecutionMode,
                &[main, spirv::ExecutionMode::LocalSize as u32, invocations, 1, 1],
            );
            instruction(&mut words, Op::ExecutionMode, &[main, spirv::ExecutionMode::MaximallyReconvergesKHR as u32]);
        }
        [words, self.decorations, self.declarations, self.code]
            .concat()
            .into_iter()
            .flat_map(u32::to_le_bytes)
            .collect()
    }

    /// A type, or with `ty` a constant or a variable. It is made once unless it `is_unique`.
    fn declare(&mut self, op: Op, ty: Option<Id>, operands: &[u32], is_unique: bool) -> Id {
        let key = (op as u32, [ty.as_slice(), operands].concat());
        if let Some(&id) = self.declared.get(&key).filter(|_| !is_unique) {
            return id;
        }
        let id = self.id();
        instruction(&mut self.declarations, op, &[ty.as_slice(), &[id], operands].concat());
        self.declared.extend((!is_unique).then_some((key, id)));
        id
    }

    fn decorate(&mut self, id: Id, decoration: Decoration, operands: &[u32]) {
        instruction(&mut self.decorations, Op::Decorate, &[&[id, decoration as u32], operands].concat());
    }

    fn ty(&mut self, ty: Type) -> Id {
        match ty {
            Type::Bool => self.declare(Op::TypeBool, None, &[], false),
            _ if ty.is_float() => self.declare(Op::TypeFloat, None, &[ty.bits()], false),
            _ => self.declare(Op::TypeInt, None, &[ty.bits(), 0], false),
        }
    }

    fn pointer(&mut self, class: StorageClass, pointee: Id) -> Id {
        self.declare(Op::TypePointer, None, &[class as u32, pointee], false)
    }

    fn constant(&mut self, ty: Type, value: u64) -> Id {
        let (id, float) = (Some(self.ty(ty)), value.cast_signed() as f64);
        let bits = match ty {
            Type::Bool => {
                return self.declare(if value & 1 == 0 { Op::ConstantFalse } else { Op::ConstantTrue }, id, &[], false);
            }
            Type::F16 => half::f16::from_f64(float).to_bits().into(),
            Type::F32 => (float as f32).to_bits().into(),
            Type::F64 => float.to_bits(),
            _ => value & u64::MAX >> (64 - ty.bits()),
        };
        self.declare(Op::Constant, id, &[bits as u32, (bits >> 32) as u32][..ty.bits().div_ceil(32) as usize], false)
    }

    fn word(&mut self, value: u32) -> Id {
        self.constant(Type::U32, value.into())
    }

    fn global(&mut self, class: StorageClass, ty: Id) -> Id {
        let is_cleared = matches!(class, StorageClass::Private | StorageClass::Workgroup);
        let (pointer, zeros) =
            (self.pointer(class, ty), is_cleared.then(|| self.declare(Op::ConstantNull, Some(ty), &[], false)));
        let variable = self.declare(Op::Variable, Some(pointer), &[&[class as u32], zeros.as_slice()].concat(), true);
        self.globals.push(variable);
        variable
    }

    fn array(&mut self, element: Type, length: u32, is_laid_out: bool) -> Id {
        let operands = [self.ty(element), self.word(length)];
        let array = self.declare(Op::TypeArray, None, &operands, is_laid_out);
        if is_laid_out {
            self.decorate(array, Decoration::ArrayStride, &[element.bits() / 8]);
        }
        array
    }

    fn block_variable(&mut self, class: StorageClass, element: Type, words: u32) -> Id {
        let array = self.array(element, 32 * words / element.bits(), true);
        let block = self.declare(Op::TypeStruct, None, &[array], true);
        self.decorate(block, Decoration::Block, &[]);
        instruction(&mut self.decorations, Op::MemberDecorate, &[block, 0, Decoration::Offset as u32, 0]);
        self.global(class, block)
    }

    fn declare_globals(&mut self, program: &Program) {
        self.glsl = self.id();
        for (is_output, words) in [(false, INPUT_WORDS), (true, output_words(program))] {
            for ty in Type::INTEGERS {
                let buffer = self.block_variable(StorageClass::StorageBuffer, ty, words);
                self.decorate(buffer, Decoration::DescriptorSet, &[0]);
                self.decorate(buffer, Decoration::Binding, &[is_output.into()]);
                self.decorate(buffer, if is_output { Decoration::Aliased } else { Decoration::NonWritable }, &[]);
                self.buffers.insert((is_output, ty), buffer);
            }
        }
        self.push = self.block_variable(StorageClass::PushConstant, Type::U32, PUSH_WORDS);
        for &(ty, length) in &program.arrays {
            let array = self.array(ty, length, false);
            let variable = self.global(StorageClass::Private, array);
            self.arrays.push(variable);
        }
        let word = self.ty(Type::U32);
        let vector = self.declare(Op::TypeVector, None, &[word, 3], false);
        let mut built_in = |built_in: BuiltIn| {
            let variable = self.global(StorageClass::Input, vector);
            self.decorate(variable, Decoration::BuiltIn, &[built_in as u32]);
            variable
        };
        if program.is_ray_generation {
            self.ids = [built_in(BuiltIn::LaunchIdKHR); 2];
            self.callable_data = self.global(StorageClass::CallableDataKHR, word);
        } else {
            self.ids = [BuiltIn::LocalInvocationId, BuiltIn::WorkgroupId].map(built_in);
            let array = self.array(Type::U32, SHARED_WORDS * program.invocations, false);
            self.shared = self.global(StorageClass::Workgroup, array);
        }
    }

    fn emit(&mut self, op: Op, operands: &[u32]) {
        instruction(&mut self.code, op, operands);
    }

    fn value(&mut self, op: Op, ty: Id, operands: &[u32]) -> Id {
        let id = self.id();
        self.emit(op, &[&[ty, id], operands].concat());
        id
    }

    fn on_words(&mut self, op: Op, a: Id, constant: u32) -> Id {
        let (ty, b) = (self.ty(Type::U32), self.word(constant));
        self.value(op, ty, &[a, b])
    }

    fn begin_function(&mut self, result: Option<Type>, parameters: &[Type]) -> (Id, Vec<Id>) {
        let result = result.map(|ty| self.ty(ty)).unwrap_or_else(|| self.declare(Op::TypeVoid, None, &[], false));
        let types: Vec<_> = parameters.iter().map(|&ty| self.ty(ty)).collect();
        let signature = self.declare(Op::TypeFunction, None, &[&[result], &types[..]].concat(), false);
        let function = self.value(Op::Function, result, &[0, signature]);
        let parameters = types.into_iter().map(|ty| self.value(Op::FunctionParameter, ty, &[])).collect();
        let entry = self.id();
        self.emit(Op::Label, &[entry]);
        (function, parameters)
    }

    fn function(&mut self, program: &Program, function: &Function) {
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
        let (word, device) = (self.ty(Type::U32), self.word(Scope::Device as u32));
        match statement {
            Statement::Assign(variable, value) => {
                let value = self.expression(program, value);
                self.emit(Op::Store, &[self.variables[*variable].1, value]);
            }
            Statement::Store(place, value) => {
                let (value, pointer) = (self.expression(program, value), self.place(program, place));
                self.emit(Op::Store, &[pointer, value]);
            }
            Statement::AtomicAdd(value) => {
                let (value, last) = (self.expression(program, value), self.word(output_words(program) - 1));
                let (total, relaxed) = (self.element(Memory::Output, Type::U32, last), self.word(0));
                self.value(Op::AtomicIAdd, word, &[total, device, relaxed, value]);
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
            Statement::Call(variable, function, arguments) => {
                let (operands, ty) = (
                    self.operands(program, &[self.functions[*function]], arguments),
                    self.ty(program.functions[*function].result),
                );
                let result = self.value(Op::FunctionCall, ty, &operands);
                self.emit(Op::Store, &[self.variables[*variable].1, result]);
            }
            Statement::Exchange { variable, distance, word: index } => {
                let semantics = MemorySemantics::ACQUIRE_RELEASE | MemorySemantics::WORKGROUP_MEMORY;
                let barrier = [Scope::Workgroup as u32, Scope::Workgroup as u32, semantics.bits()]
                    .map(|operand| self.word(operand));
                self.emit(Op::ControlBarrier, &barrier);
                let steps = [
                    (Op::IAdd, *distance),
                    (Op::UMod, program.invocations),
                    (Op::IMul, SHARED_WORDS),
                    (Op::IAdd, *index),
                ];
                let own = self.expression(program, &Expression::Invocation);
                let index = steps.into_iter().fold(own, |value, (op, constant)| self.on_words(op, value, constant));
                let pointer = self.element(Memory::Shared, Type::U32, index);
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
        !matches!(statement, Statement::Break | Statement::Continue | Statement::Return(_))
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

    fn element(&mut self, memory: Memory, ty: Type, index: Id) -> Id {
        let (class, operands) = match memory {
            Memory::Array(array) => (StorageClass::Private, vec![self.arrays[array], index]),
            Memory::Shared => (StorageClass::Workgroup, vec![self.shared, index]),
            _ => {
                (StorageClass::StorageBuffer, vec![self.buffers[&(memory == Memory::Output, ty)], self.word(0), index])
            }
        };
        let pointee = self.ty(ty);
        let pointer = self.pointer(class, pointee);
        self.value(Op::AccessChain, pointer, &operands)
    }

    fn place(&mut self, program: &Program, place: &Place) -> Id {
        let on_words = |op, a, b| Expression::Core(op, Type::U32, vec![a, b]);
        let word = |value: u32| Expression::Literal(Type::U32, value.into());
        let in_dispatch = on_words(
            Op::IAdd,
            on_words(Op::IMul, Expression::Group, word(program.invocations)),
            Expression::Invocation,
        );
        let own = match place.memory {
            Memory::Output => on_words(Op::IMul, in_dispatch, word(32 * OUTPUT_WORDS / place.ty.bits())),
            Memory::Shared => on_words(Op::IMul, Expression::Invocation, word(SHARED_WORDS)),
            _ => word(0),
        };
        let start = on_words(Op::IAdd, own, on_words(Op::BitwiseAnd, (*place.index).clone(), word(place.mask)));
        let index = self.expression(program, &on_words(Op::IAdd, start, word(place.first)));
        self.element(place.memory, place.ty, index)
    }

    fn operands(&mut self, program: &Program, first: &[u32], rest: &[Expression]) -> Vec<u32> {
        first.iter().copied().chain(rest.iter().map(|operand| self.expression(program, operand))).collect()
    }

    fn expression(&mut self, program: &Program, expression: &Expression) -> Id {
        let (word, ids, push) = (self.ty(Type::U32), self.ids, self.push);
        let mut component = |class: StorageClass, variable: Id, indices: &[u32]| {
            let operands: Vec<_> =
                [variable].into_iter().chain(indices.iter().map(|&index| self.word(index))).collect();
            let pointer = self.pointer(class, word);
            (Op::Load, Type::U32, vec![self.value(Op::AccessChain, pointer, &operands)])
        };
        let (op, ty, operands) = match expression {
            Expression::Invocation => component(StorageClass::Input, ids[0], &[0]),
            Expression::Group => component(StorageClass::Input, ids[1], &[program.is_ray_generation.into()]),
            Expression::Push(index) => component(StorageClass::PushConstant, push, &[0, *index]),
            Expression::Literal(ty, value) => return self.constant(*ty, *value),
            Expression::Variable(index) => (Op::Load, self.variables[*index].0, vec![self.variables[*index].1]),
            Expression::Load(place) => (Op::Load, place.ty, vec![self.place(program, place)]),
            Expression::Core(op, ty, operands) => (*op, *ty, self.operands(program, &[], operands)),
            Expression::Glsl(op, ty, operands) => {
                (Op::ExtInst, *ty, self.operands(program, &[self.glsl, *op as u32], operands))
            }
            Expression::Subgroup(op, scan, ty, operand) => {
                let is_arithmetic =
                    !matches!(op, Op::GroupNonUniformAny | Op::GroupNonUniformAll | Op::GroupNonUniformBroadcastFirst);
                let first = [self.word(Scope::Subgroup as u32), *scan as u32];
                (
                    *op,
                    *ty,
                    self.operands(program, &first[..1 + usize::from(is_arithmetic)], std::slice::from_ref(operand)),
                )
            }
        };
        let ty = self.ty(ty);
        self.value(op, ty, &operands)
    }
}
