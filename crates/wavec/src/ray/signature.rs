//! The registers in which every entry gets its arguments, and the jump that passes them on.

use crate::hir::{Access, Address, Builder, Op, Relation, ScopeId, Space, Type, Value};
use smallvec::SmallVec;
use wavec_isa::Operand;

/// A frame starts with the address to return to, and stays aligned for wide accesses.
pub const FRAME_HEADER: u32 = 16;
/// A shader record's data follows its group's handle.
pub const HANDLE_BYTES: u32 = 32;

/// Set in the address of a ray generation shader's resume shader. Those run last, so that as many
/// lanes as possible go on together. On its own, it marks a lane that has finished.
pub const PATIENT: u32 = 1;

/// Offsets in `VkTraceRaysIndirectCommand2KHR`. A table has an address, a size and a stride.
pub const RAYGEN_RECORD: u32 = 0;
pub const MISS_TABLE: u32 = 16;
pub const HIT_TABLE: u32 = 40;
pub const CALLABLE_TABLE: u32 = 64;
const LAUNCH_SIZE: u32 = 88;
const TABLE_STRIDE: u32 = 16;

/// An argument of every entry.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Register {
    /// The addresses of the table of descriptor sets, of the push constants and of the dispatch.
    SetTable,
    Push,
    Dispatch,
    /// The entry that is running, and the traversal shader.
    Chosen,
    Traversal,
    LaunchId,
    /// The entry that each lane wants next.
    Next,
    /// Scratch offsets: of the lane's frame, of its ray's record, and of its payload or callable data.
    Frame,
    Ray,
    Data,
    /// The address of the shader record's data.
    ShaderRecord,
}

impl Register {
    /// Those that no shader changes.
    const PRESERVED: [Self; 5] = [Self::SetTable, Self::Push, Self::Dispatch, Self::Traversal, Self::LaunchId];
    /// Those that a call or a return sets, in the order of [`Transfer`].
    pub const TRANSFERRED: [Self; 5] = [Self::Next, Self::Frame, Self::Ray, Self::Data, Self::ShaderRecord];

    pub const fn operand(self) -> Operand {
        match self {
            Self::SetTable => Operand::sgpr(0, 2),
            Self::Push => Operand::sgpr(2, 2),
            Self::Dispatch => Operand::sgpr(4, 2),
            Self::Chosen => Operand::sgpr(6, 2),
            Self::Traversal => Operand::sgpr(8, 2),
            Self::Next => Operand::vgpr(0, 2),
            Self::Frame => Operand::vgpr(2, 1),
            Self::LaunchId => Operand::vgpr(3, 3),
            Self::Ray => Operand::vgpr(6, 1),
            Self::Data => Operand::vgpr(7, 1),
            Self::ShaderRecord => Operand::vgpr(8, 2),
        }
    }

    fn registers(self) -> impl Iterator<Item = Operand> {
        (0..self.operand().dwords()).map(move |word| self.operand().word(word))
    }

    /// Its value on entry.
    pub fn read(self, builder: &mut Builder) -> Value {
        let words: SmallVec<[Value; 3]> = self.registers().map(|register| builder.register(register)).collect();
        builder.vector(&words)
    }

    /// Whether a resume shader finds the same value in a register as its main shader did.
    pub fn is_preserved(code: u32) -> bool {
        Self::PRESERVED.into_iter().flat_map(Self::registers).any(|register| u32::from(register.code()) == code)
    }

    /// The arguments of a jump that give it a value.
    pub fn assign(self, builder: &mut Builder, value: Value, arguments: &mut Vec<(Operand, Value)>) {
        arguments.extend(self.registers().zip(0..).map(|(register, word)| (register, builder.extract(value, word))));
    }
}

/// The values of [`Register::TRANSFERRED`].
pub type Transfer = [Value; 5];

/// Constant memory that the driver has written.
pub fn constant_memory(builder: &mut Builder, base: Value, offset: Value, constant: u32) -> Address {
    builder.address(Space::Global, Access::READ_ONLY, base, 4, offset, constant)
}

pub fn load_words<const N: usize>(builder: &mut Builder, address: Address) -> [Value; N] {
    std::array::from_fn(|word| builder.load(address.plus(4 * word as u32), 4))
}

pub fn store_words(builder: &mut Builder, address: Address, words: &[Value]) {
    for (&word, offset) in words.iter().zip((0..).step_by(4)) {
        builder.store(address.plus(offset), 4, word);
    }
}

pub fn load_pointer(builder: &mut Builder, address: Address) -> Value {
    let words = load_words::<2>(builder, address);
    builder.vector(&words)
}

pub fn offset_pointer(builder: &mut Builder, pointer: Value, offset: Value) -> Value {
    let offset = builder.vector(&[offset, Value::ZERO]);
    builder.binary(Op::Add, pointer, offset)
}

pub fn is_nonzero(builder: &mut Builder, value: Value) -> Value {
    let zero = builder.constant(builder.ty(value), 0);
    builder.compare(Relation::UNEQUAL, value, zero)
}

pub fn has_bits(builder: &mut Builder, value: Value, mask: u32) -> Value {
    let bits = builder.binary_with(Op::And, value, mask);
    is_nonzero(builder, bits)
}

pub fn dispatch_field(builder: &mut Builder, offset: u32) -> Address {
    let dispatch = Register::Dispatch.read(builder);
    constant_memory(builder, dispatch, Value::ZERO, offset)
}

pub fn launch_size(builder: &mut Builder) -> [Value; 3] {
    let field = dispatch_field(builder, LAUNCH_SIZE);
    load_words(builder, field)
}

/// The address of a handle in a shader binding table.
pub fn handle_in(builder: &mut Builder, table: u32, index: Value) -> Value {
    let field = dispatch_field(builder, table);
    let (start, stride) = (load_pointer(builder, field), builder.load(field.plus(TABLE_STRIDE), 4));
    let offset = builder.binary(Op::Mul, index, stride);
    offset_pointer(builder, start, offset)
}

/// The shader that is number `slot` of a handle, and the handle's shader record.
pub fn shader_of(builder: &mut Builder, handle: Value, slot: Value) -> (Value, Value) {
    let (offset, handle_bytes) = (builder.binary_with(Op::Shl, slot, 3), builder.word(HANDLE_BYTES));
    let address = constant_memory(builder, handle, offset, 0);
    (load_pointer(builder, address), offset_pointer(builder, handle, handle_bytes))
}

/// Chooses the entry that some lane wants, and jumps there with all lanes. If all may have
/// finished, `exit` is the scope to leave then.
pub fn pass_on(builder: &mut Builder, transfer: Transfer, exit: Option<ScopeId>) {
    let [low, high] = builder.split(transfer[0]);
    let (is_patient, finished) = (has_bits(builder, low, PATIENT), builder.word(PATIENT));
    let (is_eager, is_busy) = (builder.unary(Op::Not, is_patient), builder.compare(Relation::UNEQUAL, low, finished));
    let [eager, busy] = [is_eager, is_busy].map(|lanes| builder.cross_lane(Op::Ballot, Type::B64, &[lanes], 0));
    if let Some(exit) = exit {
        let goes_on = is_nonzero(builder, busy);
        let is_done = builder.unary(Op::Not, goes_on);
        builder.break_if(exit, is_done);
    }
    let has_eager = is_nonzero(builder, eager);
    let candidates = builder.select(has_eager, eager, busy);
    let [first_low, first_high] = builder.split(candidates).map(|word| builder.unary(Op::TrailingZeros, word));
    let first_high = builder.binary_with(Op::Or, first_high, 32);
    let lane = builder.binary(Op::MinU, first_low, first_high);
    let chosen = [low, high].map(|word| builder.cross_lane(Op::ReadLane, Type::B32, &[word, lane], 0));
    let untagged = builder.binary_with(Op::And, chosen[0], !PATIENT);
    let (address, chosen) = (builder.vector(&[untagged, chosen[1]]), builder.vector(&chosen));

    let mut arguments = Vec::new();
    Register::Chosen.assign(builder, chosen, &mut arguments);
    for register in Register::PRESERVED {
        let value = register.read(builder);
        register.assign(builder, value, &mut arguments);
    }
    for (register, value) in Register::TRANSFERRED.into_iter().zip(transfer) {
        register.assign(builder, value, &mut arguments);
    }
    builder.jump(address, &arguments);
}
