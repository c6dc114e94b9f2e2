//! Writes a program as SPIR-V, in the manner of an unoptimizing front end.

mod expressions;
mod statements;

use crate::program::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirv::{BuiltIn, Capability, Decoration, ExecutionMode, ExecutionModel, Op, StorageClass};

type Id = u32;
/// An opcode, a type and operands.
type Declaration = (u32, Option<Id>, SmallVec<[u32; 2]>);

#[derive(Default)]
struct Module {
    last_id: Id,
    decorations: Vec<u32>,
    declarations: Vec<u32>,
    code: Vec<u32>,
    declared: FxHashMap<Declaration, Id>,
    /// By [`Type`], or zero.
    scalar_types: [Id; 8],
    globals: Vec<Id>,
    glsl: Id,
    /// The input and the output buffer, as arrays of each integer type.
    buffers: [[Id; 4]; 2],
    push: Id,
    shared: Id,
    shared_totals: Id,
    color: Id,
    callable_data: Id,
    arrays: Vec<Id>,
    /// The vectors whose x is the invocation's index, and whose x or y is that of its group. In a fragment
    /// shader, the first has the pixel's coordinates.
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

fn float_modes(program: &Program) -> Vec<(ExecutionMode, Vec<u32>)> {
    use ExecutionMode::*;
    let modes =
        [DenormPreserve, SignedZeroInfNanPreserve, RoundingModeRTE].into_iter().filter(|_| program.has_strict_floats);
    modes.flat_map(|mode| Type::FLOATS.map(|ty| (mode, vec![ty.bits()]))).collect()
}

/// The shader that [`Statement::Callable`] runs.
pub fn callable_shader(program: &Program) -> Vec<u8> {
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
    module.finish(ExecutionModel::CallableKHR, function, &float_modes(program))
}

/// Makes the triangle of [`Stage::Fragment`], and passes the coordinates of pixels on in location 0.
pub fn vertex_shader(diagonal: u32) -> Vec<u8> {
    let mut module = Module::default();
    let (word, truth) = (module.ty(Type::U32), module.ty(Type::Bool));
    let (float, vector) = (module.ty(Type::F32), module.vector_type(Type::F32, 4));
    let index = module.built_in(StorageClass::Input, word, BuiltIn::VertexIndex);
    let position = module.built_in(StorageClass::Output, vector, BuiltIn::Position);
    let coordinates = module.first_location(StorageClass::Output, vector);
    let function = module.begin_function(None, &[]).0;
    let (index, side) = (module.value(Op::Load, word, &[index]), f64::from(diagonal) + 0.5);
    for (output, ends) in
        [(position, EXTENT.map(|size| [2.0 * side / f64::from(size) - 1.0, -1.0])), (coordinates, [[side, 0.0]; 2])]
    {
        let [x, y] = [0, 1].map(|axis| {
            let far_vertex = module.word(axis as u32 + 1);
            let is_far = module.value(Op::IEqual, truth, &[index, far_vertex]);
            let [far, near] = ends[axis].map(|end| module.constant(Type::F32, end.to_bits()));
            module.value(Op::Select, float, &[is_far, far, near])
        });
        let [z, w] = [0.0, 1.0].map(|value: f64| module.constant(Type::F32, value.to_bits()));
        let value = module.value(Op::CompositeConstruct, vector, &[x, y, z, w]);
        module.emit(Op::Store, &[output, value]);
    }
    module.emit(Op::Return, &[]);
    module.emit(Op::FunctionEnd, &[]);
    module.finish(ExecutionModel::Vertex, function, &[])
}

pub fn assemble(program: &Program) -> Vec<u8> {
    let mut module = Module::default();
    module.declare_globals(program);
    for (index, function) in program.functions.iter().enumerate() {
        module.is_main = index + 1 == program.functions.len();
        module.function(program, function);
    }
    let (model, mut modes, reconverges) = match program.stage {
        Stage::Compute => {
            (ExecutionModel::GLCompute, vec![(ExecutionMode::LocalSize, vec![program.invocations, 1, 1])], true)
        }
        Stage::RayGeneration => (ExecutionModel::RayGenerationKHR, vec![], false),
        Stage::Fragment { reconverges_maximally, .. } => {
            (ExecutionModel::Fragment, vec![(ExecutionMode::OriginUpperLeft, vec![])], reconverges_maximally)
        }
    };
    modes.extend(reconverges.then_some((ExecutionMode::MaximallyReconvergesKHR, vec![])));
    modes.extend(float_modes(program));
    let main = module.functions[program.functions.len() - 1];
    module.finish(model, main, &modes)
}

impl Module {
    fn id(&mut self) -> Id {
        self.last_id += 1;
        self.last_id
    }

    fn finish(mut self, model: ExecutionModel, main: Id, modes: &[(ExecutionMode, Vec<u32>)]) -> Vec<u8> {
        use Capability::*;
        let glsl = if self.glsl == 0 { self.id() } else { self.glsl };
        let mut words = vec![spirv::MAGIC_NUMBER, 0x1_0600, 0, self.last_id + 1, 0];
        let capabilities: [&[Capability]; 6] = [
            if matches!(model, ExecutionModel::RayGenerationKHR | ExecutionModel::CallableKHR) {
                &[RayTracingKHR]
            } else {
                &[]
            },
            &[Shader, DemoteToHelperInvocation, DerivativeControl],
            &[Int8, Int16, Int64, Int64Atomics, Float16, Float64, StorageBuffer8BitAccess, StorageBuffer16BitAccess],
            &[GroupNonUniformVote, GroupNonUniformBallot, GroupNonUniformArithmetic],
            &[GroupNonUniformShuffle, GroupNonUniformQuad],
            &[DenormPreserve, SignedZeroInfNanPreserve, RoundingModeRTE],
        ];
        for capability in capabilities.concat() {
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
        for (mode, operands) in modes {
            instruction(&mut words, Op::ExecutionMode, &[&[main, *mode as u32], &operands[..]].concat());
        }
        bytemuck::cast_slice(&[words, self.decorations, self.declarations, self.code].concat()).to_vec()
    }

    /// A type, or with `ty` a constant or a variable. It is made once unless it `is_unique`.
    fn declare(&mut self, op: Op, ty: Option<Id>, operands: &[u32], is_unique: bool) -> Id {
        let key = (op as u32, ty, SmallVec::from_slice(operands));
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
        if self.scalar_types[ty as usize] == 0 {
            self.scalar_types[ty as usize] = match ty {
                Type::Bool => self.declare(Op::TypeBool, None, &[], true),
                _ if ty.is_float() => self.declare(Op::TypeFloat, None, &[ty.bits()], true),
                _ => self.declare(Op::TypeInt, None, &[ty.bits(), 0], true),
            };
        }
        self.scalar_types[ty as usize]
    }

    fn vector_type(&mut self, component: Type, width: u32) -> Id {
        let component = self.ty(component);
        self.declare(Op::TypeVector, None, &[component, width], false)
    }

    fn pointer(&mut self, class: StorageClass, pointee: Id) -> Id {
        self.declare(Op::TypePointer, None, &[class as u32, pointee], false)
    }

    fn constant(&mut self, ty: Type, value: u64) -> Id {
        let (id, float) = (Some(self.ty(ty)), f64::from_bits(value));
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
        let is_cleared = matches!(class, StorageClass::Private | StorageClass::Workgroup | StorageClass::Output);
        let (pointer, zeros) =
            (self.pointer(class, ty), is_cleared.then(|| self.declare(Op::ConstantNull, Some(ty), &[], false)));
        let variable = self.declare(Op::Variable, Some(pointer), &[&[class as u32], zeros.as_slice()].concat(), true);
        self.globals.push(variable);
        variable
    }

    fn built_in(&mut self, class: StorageClass, ty: Id, built_in: BuiltIn) -> Id {
        let variable = self.global(class, ty);
        self.decorate(variable, Decoration::BuiltIn, &[built_in as u32]);
        variable
    }

    fn first_location(&mut self, class: StorageClass, ty: Id) -> Id {
        let variable = self.global(class, ty);
        self.decorate(variable, Decoration::Location, &[0]);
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
        for (is_output, words) in [(false, INPUT_WORDS), (true, program.output_words())] {
            for (width, ty) in Type::INTEGERS.into_iter().enumerate() {
                let buffer = self.block_variable(StorageClass::StorageBuffer, ty, words);
                self.decorate(buffer, Decoration::DescriptorSet, &[0]);
                self.decorate(buffer, Decoration::Binding, &[is_output.into()]);
                self.decorate(buffer, if is_output { Decoration::Aliased } else { Decoration::NonWritable }, &[]);
                if is_output && program.shares_output {
                    self.decorate(buffer, Decoration::Coherent, &[]);
                }
                self.buffers[usize::from(is_output)][width] = buffer;
            }
        }
        self.push = self.block_variable(StorageClass::PushConstant, Type::U32, PUSH_WORDS);
        for &(ty, length) in &program.arrays {
            let array = self.array(ty, length, false);
            let variable = self.global(StorageClass::Private, array);
            self.arrays.push(variable);
        }
        let (word, ids) = (self.ty(Type::U32), self.vector_type(Type::U32, 3));
        match program.stage {
            Stage::Compute => {
                let built_ins = [BuiltIn::LocalInvocationId, BuiltIn::WorkgroupId];
                self.ids = built_ins.map(|built_in| self.built_in(StorageClass::Input, ids, built_in));
                [self.shared, self.shared_totals] = [SHARED_WORDS * program.invocations, TOTAL_WORDS].map(|words| {
                    let array = self.array(Type::U32, words, false);
                    self.global(StorageClass::Workgroup, array)
                });
            }
            Stage::RayGeneration => {
                self.ids = [self.built_in(StorageClass::Input, ids, BuiltIn::LaunchIdKHR); 2];
                self.callable_data = self.global(StorageClass::CallableDataKHR, word);
            }
            Stage::Fragment { interpolates, .. } => {
                let [coordinates, color] = [Type::F32, Type::U32].map(|ty| self.vector_type(ty, 4));
                self.ids[0] = match interpolates {
                    true => self.first_location(StorageClass::Input, coordinates),
                    false => self.built_in(StorageClass::Input, coordinates, BuiltIn::FragCoord),
                };
                self.color = self.first_location(StorageClass::Output, color);
            }
        }
    }

    fn emit(&mut self, op: Op, operands: &[u32]) {
        instruction(&mut self.code, op, operands);
    }

    fn value(&mut self, op: Op, ty: Id, operands: &[u32]) -> Id {
        let id = self.id();
        self.code.extend([(operands.len() as u32 + 3) << 16 | op as u32, ty, id]);
        self.code.extend(operands);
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
}
