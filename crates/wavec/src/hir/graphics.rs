//! Builds the nodes that only vertex and fragment shaders, and the parts around them, have.

use super::{Attribute, Builder, Derivative, Export, Fetch, Input, Node, Op, ScopeId, Type, Value};
use smallvec::SmallVec;
use wavec_isa::Operand;

const NO: Value = Value::UNDEF;

impl Builder {
    /// What a register holds on entry.
    pub fn register(&mut self, register: Operand) -> Value {
        self.intern(Node::new(Op::Register, Type::B32, [NO; 3], register.code().into()))
    }

    /// True in the lanes below a uniform count, which is at most the wave size.
    pub fn first_lanes(&mut self, count: Value) -> Value {
        self.intern(Node::new(Op::FirstLanes, Type::Bool, [count, NO, NO], 0))
    }

    /// A `B32` or `B16` float at the barycentric coordinates `(i, j)`.
    pub fn interpolate(&mut self, ty: Type, attribute: Attribute, [i, j]: [Value; 2]) -> Value {
        let primitives = self.input(Input::PrimitiveMask);
        self.intern(Node::new(Op::Interpolate, ty, [primitives, i, j], attribute.pack()))
    }

    /// The `B32` that the vertex `attribute.part` of the primitive has.
    pub fn vertex_value(&mut self, attribute: Attribute) -> Value {
        let primitives = self.input(Input::PrimitiveMask);
        self.intern(Node::new(Op::VertexValue, Type::B32, [primitives, NO, NO], attribute.pack()))
    }

    /// How a `B32` float changes within a quad.
    pub fn derivative(&mut self, derivative: Derivative, value: Value) -> Value {
        self.cross_lane(Op::Derivative, Type::B32, &[value], derivative as u32)
    }

    /// Whether the lane is a helper by now.
    pub fn is_helper(&mut self) -> Value {
        self.cross_lane(Op::IsHelper, Type::Bool, &[], 0)
    }

    /// Up to four words of element `index` of a buffer, plus a uniform offset.
    pub fn fetch(&mut self, fetch: Fetch, descriptor: Value, index: Value, offset: Value) -> Value {
        self.intern(Node::new(Op::Fetch, Type::B128, [descriptor, index, offset], fetch.pack()))
    }

    /// Writes a `B128` at byte `constant` of element `index` of a buffer, plus a uniform offset.
    pub fn ring_store(&mut self, descriptor: Value, index: Value, offset: Value, constant: u32, data: Value) {
        self.intern_list(Node::new(Op::RingStore, Type::Void, [NO; 3], constant), &[descriptor, index, offset, data]);
    }

    /// Exports four `B32`, or eight for dual-source blending; the undef ones are left out.
    pub fn export(&mut self, export: Export, channels: &[Value]) {
        self.intern_list(Node::new(Op::Export, Type::Void, [NO; 3], export.pack()), channels);
    }

    /// Opens the scope that a fragment shader's discards leave: terminating is a break to it. It
    /// holds the whole shader, which ends with [`Self::exit`] or [`Self::jump`]. If the builder is
    /// reachable after `end_block`, an export that kills all pixels and an `exit` must follow.
    pub fn begin_discard_scope(&mut self) -> ScopeId {
        let scope = self.begin_block();
        self.function.interface.discard_scope = Some(scope);
        scope
    }

    /// Turns the active lanes into helpers.
    pub fn demote(&mut self, discard_scope: ScopeId) {
        self.count_edge_to(discard_scope);
        self.append(Node::new(Op::Demote, Type::Void, [Value::TRUE, NO, NO], discard_scope.0));
    }

    /// Ends the wave. No scope but the discard scope may be open.
    pub fn exit(&mut self) {
        self.append(Node::new(Op::Exit, Type::Void, [NO; 3], 0));
        self.reachable = false;
    }

    /// Like [`Self::exit`], but goes on at a uniform `B64` address, with each `B32` in its register.
    pub fn jump(&mut self, address: Value, arguments: &[(Operand, Value)]) {
        let mut list: SmallVec<[Value; 64]> = SmallVec::from_slice(&[address]);
        for &(register, value) in arguments {
            list.extend([self.word(register.code().into()), value]);
        }
        self.intern_list(Node::new(Op::Jump, Type::Void, [NO; 3], 0), &list);
        self.reachable = false;
    }
}
