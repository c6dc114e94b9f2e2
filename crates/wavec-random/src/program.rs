//! The programs that are generated: statements over typed scalar variables.

/// The words of the input buffer.
pub const INPUT_WORDS: u32 = 128;
/// The words that each invocation has to itself in the output buffer and in workgroup memory.
pub const OUTPUT_WORDS: u32 = 32;
pub const SHARED_WORDS: u32 = 8;
pub const PUSH_WORDS: u32 = 20;
pub const GROUPS: u32 = 2;

#[derive(Clone, Copy, PartialEq, Eq, Debug, Hash)]
pub enum Type {
    Bool,
    U8,
    U16,
    U32,
    U64,
    F16,
    F32,
    F64,
}

impl Type {
    pub const INTEGERS: [Self; 4] = [Self::U8, Self::U16, Self::U32, Self::U64];
    pub const FLOATS: [Self; 3] = [Self::F16, Self::F32, Self::F64];

    pub fn bits(self) -> u32 {
        [1, 8, 16, 32, 64, 16, 32, 64][self as usize]
    }

    pub fn is_float(self) -> bool {
        Self::FLOATS.contains(&self)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Memory {
    Input,
    /// The invocation's own part.
    Output,
    Shared,
    /// A private array, by its index.
    Array(usize),
}

/// An element of a memory, seen as an array of `ty`: `(index & mask) + first`.
#[derive(Clone, Debug)]
pub struct Place {
    pub memory: Memory,
    pub ty: Type,
    pub index: Box<Expression>,
    pub mask: u32,
    pub first: u32,
}

#[derive(Clone, Debug)]
pub enum Expression {
    /// A float is given as the integer that it equals.
    Literal(Type, u64),
    Variable(usize),
    /// The index in the workgroup, and that of the workgroup.
    Invocation,
    Group,
    Push(u32),
    Load(Place),
    /// A SPIR-V instruction, with its result's type.
    Core(spirv::Op, Type, Vec<Expression>),
    Glsl(spirv::GlslStd450Op, Type, Vec<Expression>),
    /// An arithmetic subgroup instruction, or a vote.
    Subgroup(spirv::Op, spirv::GroupOperation, Type, Box<Expression>),
}

#[derive(Clone, Debug)]
pub enum Statement {
    Assign(usize, Expression),
    Store(Place, Expression),
    /// Adds to the last word of the output buffer.
    AtomicAdd(Expression),
    If(Expression, Vec<Statement>, Vec<Statement>),
    /// Counts a variable up from 0 while it is below a bound, which is tested first or last.
    Loop {
        counter: usize,
        bound: Expression,
        tests_first: bool,
        body: Vec<Statement>,
    },
    /// On the cases 0, 1 and so on; the last is the default. A case may fall through.
    Switch(Expression, Vec<Vec<Statement>>),
    Break,
    Continue,
    Return(Expression),
    Call(usize, usize, Vec<Expression>),
    /// Between two barriers, reads a word of workgroup memory of the invocation that many further on.
    Exchange {
        variable: usize,
        distance: u32,
        word: u32,
    },
    /// Runs the callable shader on a `U32` variable: it becomes `3 * x + 1`.
    Callable(usize),
}

#[derive(Clone, Debug)]
pub struct Function {
    /// The parameters come first.
    pub variables: Vec<Type>,
    pub parameters: usize,
    pub result: Type,
    pub body: Vec<Statement>,
}

#[derive(Clone, Debug)]
pub struct Program {
    /// Whether it is a ray generation shader, whose rows are its workgroups, or a compute shader.
    pub is_ray_generation: bool,
    pub invocations: u32,
    /// The type and the length, a power of two, of each private array. They start as zeros.
    pub arrays: Vec<(Type, u32)>,
    /// The last is the entry point. Each calls only earlier ones.
    pub functions: Vec<Function>,
}

/// What a variable that is not a parameter starts as.
pub fn initial_value(ty: Type, variable: usize) -> u64 {
    variable as u64 % if ty == Type::Bool { 2 } else { 4 }
}

/// The size of the output buffer: each invocation's part, and then the sum of the atomics.
pub fn output_words(program: &Program) -> u32 {
    GROUPS * program.invocations * OUTPUT_WORDS + 2
}
