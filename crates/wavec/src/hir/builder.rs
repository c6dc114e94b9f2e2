//! Makes nodes, simplifying and numbering each as it is made.
//!
//! Arguments must have the types that their [`Op`] states. They may come from closed scopes, as
//! long as they dominate the use: the builder adds the `Escape`.

use super::address::Epochs;
use super::control::{Closed, OpenScope};
use super::numbering::{self, Numbering};
use super::{Class, FloatFlags, Function, Input, Missing, Node, Op, Relation, Type, Value};
use crate::abi::Joint;
use smallvec::SmallVec;
use wavec_isa::{Chip, WaveSize};

/// A function under construction.
#[derive(Default)]
pub struct Builder {
    pub function: Function,
    /// Given to the float operations that are made from now on.
    pub float_flags: FloatFlags,
    /// Whether cheap constructs become selects.
    pub convert_ifs: bool,
    /// Whether reading beyond a buffer's end is harmless.
    pub buffers_are_checked: bool,
    pub missing: Missing,
    /// The high word of every short address.
    pub short_address_high: u32,
    /// For each [`Joint`](crate::abi::Joint), its value if that is known already.
    pub joints: [Option<u32>; Joint::ALL.len()],
    pub(super) lanes: u32,
    /// For each node, whether its scope has closed.
    pub(super) hidden: Vec<bool>,
    /// The nodes that will be hidden when their scope closes, in order.
    pub(super) in_scope: Vec<Value>,
    pub(super) open: Vec<OpenScope>,
    /// For each scope, its index in `open` while it is open.
    pub(super) depths: Vec<u32>,
    pub(super) closed: Closed,
    /// If the construct that closed last was flattened: a lane took the first edge whose condition
    /// holds, or else the last.
    pub(super) edge_conditions: Vec<Value>,
    pub(super) reachable: bool,
    pub(super) epochs: Epochs,
    /// For each node, the first two that have it as their youngest argument. Most nodes are found
    /// here, next to what was just made, and never touch the large table. These may be stale too.
    pub(super) first_users: Vec<[Value; 2]>,
    /// Cheap steps that were taken again, in order, each with the node that it repeats. These may be stale too.
    repeats: Vec<(Value, Value)>,
    numbering: Numbering,
    recent_words: RecentWords,
}

const RECENT_WORDS: usize = 256;
/// Within this many nodes, even a cheap value is reused.
const CHEAP_REUSE_DISTANCE: usize = 500;
/// The uses of this many earlier repeats of a step are searched.
const MAX_REPEATS: usize = 4;

/// Guesses at the nodes of constants, which spare most of them the large table. They may be stale.
struct RecentWords([Value; RECENT_WORDS]);

impl Default for RecentWords {
    fn default() -> Self {
        Self([Value::UNDEF; RECENT_WORDS])
    }
}

const NO: Value = Value::UNDEF;

#[inline(always)]
fn youngest_argument(node: &Node) -> usize {
    // The last field of a load is its epoch, not a value.
    let [a, b, c] = node.args;
    a.max(b).max(if node.op.arity() == 3 { c } else { NO }).index()
}

impl Builder {
    /// Starts a new function that is expected to have about `nodes` nodes.
    pub fn reset(&mut self, chip: &Chip, wave: WaveSize, nodes: usize) {
        (self.missing, self.short_address_high) =
            (Missing::on(chip), crate::abi::Conventions::of(chip).short_address_high);
        let function = &mut self.function;
        function.nodes.clear();
        function.known_zeros.clear();
        function.lists.clear();
        function.scopes.clear();
        function.origins.clear();
        function.interface = Default::default();
        self.hidden.clear();
        self.first_users.clear();
        self.repeats.clear();
        self.in_scope.clear();
        self.open.clear();
        self.depths.clear();
        self.numbering.reset(nodes);
        self.float_flags = FloatFlags::empty();
        self.epochs = Epochs::default();
        self.joints = Default::default();
        self.lanes = wave.lanes();
        self.reachable = true;
        for (op, ty, imm) in [
            (Op::Undef, Type::B32, 0),
            (Op::Const, Type::Bool, 0),
            (Op::Const, Type::Bool, 1),
            (Op::Const, Type::B32, 0),
        ] {
            self.leaf(op, ty, imm);
        }
    }

    /// The lanes of a wave.
    #[inline]
    pub fn lanes(&self) -> u32 {
        self.lanes
    }

    #[inline]
    pub fn ty(&self, value: Value) -> Type {
        self.function[value].ty
    }

    /// The bits of `value`, if it is a constant of up to 32 bits.
    #[inline]
    pub fn as_constant(&self, value: Value) -> Option<u32> {
        self.function.constant(value)
    }

    /// A constant of up to 64 bits; bits beyond the type are ignored.
    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        match ty {
            Type::Bool => Self::truth(bits & 1 != 0),
            Type::B16 => self.leaf(Op::Const, ty, bits as u32 & 0xffff),
            Type::B64 => {
                let words = [self.word(bits as u32), self.word((bits >> 32) as u32)];
                self.vector(&words)
            }
            _ => self.word(bits as u32),
        }
    }

    /// A `B32` constant.
    #[inline]
    pub fn word(&mut self, bits: u32) -> Value {
        let slot = (bits ^ bits >> 7 ^ bits >> 23) as usize % RECENT_WORDS;
        let recent = self.recent_words.0[slot];
        match self.function.nodes.get(recent.index()) {
            Some(node) if node.op == Op::Const && node.ty == Type::B32 && node.imm == bits => recent,
            _ => self.uncached_word(slot, bits),
        }
    }

    fn uncached_word(&mut self, slot: usize, bits: u32) -> Value {
        self.recent_words.0[slot] = self.leaf(Op::Const, Type::B32, bits);
        self.recent_words.0[slot]
    }

    /// The float of this type that is nearest to `value`.
    pub fn float(&mut self, ty: Type, value: f64) -> Value {
        self.constant(ty, super::fold::float_bits(ty, value))
    }

    pub fn truth(holds: bool) -> Value {
        if holds { Value::TRUE } else { Value::FALSE }
    }

    pub fn undef(&mut self, ty: Type) -> Value {
        self.leaf(Op::Undef, ty, 0)
    }

    /// An input; a constant where the workgroup size decides it.
    pub fn input(&mut self, input: Input) -> Value {
        if self.input_bound(input) == 0 { Value::ZERO } else { self.leaf(Op::Input, Type::B32, input as u32) }
    }

    /// A pure operation of one argument that keeps its type.
    #[inline]
    pub fn unary(&mut self, op: Op, a: Value) -> Value {
        self.pure(op, self.ty(a), [a, NO, NO], 0)
    }

    /// A pure operation of one argument that gives a `ty`.
    #[inline]
    pub fn convert(&mut self, op: Op, ty: Type, a: Value) -> Value {
        self.pure(op, ty, [a, NO, NO], 0)
    }

    /// A pure operation of two arguments, with the type of the first.
    #[inline]
    pub fn binary(&mut self, op: Op, a: Value, b: Value) -> Value {
        self.pure(op, self.ty(a), [a, b, NO], 0)
    }

    /// [`Self::binary`] with a `B32` constant.
    #[inline]
    pub fn binary_with(&mut self, op: Op, a: Value, constant: u32) -> Value {
        let b = self.word(constant);
        self.binary(op, a, b)
    }

    /// A pure operation of three arguments, with the type of the last.
    #[inline]
    pub fn ternary(&mut self, op: Op, a: Value, b: Value, c: Value) -> Value {
        self.pure(op, self.ty(c), [a, b, c], 0)
    }

    #[inline]
    pub fn select(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        self.ternary(Op::Select, condition, then, otherwise)
    }

    /// Compares integers.
    #[inline]
    pub fn compare(&mut self, relation: Relation, a: Value, b: Value) -> Value {
        self.pure(Op::Compare, Type::Bool, [a, b, NO], relation.bits())
    }

    #[inline]
    pub fn compare_floats(&mut self, relation: Relation, a: Value, b: Value) -> Value {
        self.pure(Op::FCompare, Type::Bool, [a, b, NO], relation.bits())
    }

    /// `width` bits of a `B32` from bit `offset`, extended by `BitsU` or `BitsS`.
    pub fn bits(&mut self, op: Op, value: Value, offset: u32, width: u32) -> Value {
        let (offset, width) = (self.word(offset), self.word(width));
        self.ternary(op, value, offset, width)
    }

    /// Word `index` of a tuple.
    #[inline]
    pub fn extract(&mut self, tuple: Value, index: u32) -> Value {
        self.pure(Op::Extract, Type::B32, [tuple, NO, NO], index)
    }

    /// The low and the high word of a `B64`.
    pub fn split(&mut self, value: Value) -> [Value; 2] {
        [self.extract(value, 0), self.extract(value, 1)]
    }

    /// Half `index` of a `B32`.
    #[inline]
    pub fn half(&mut self, word: Value, index: u32) -> Value {
        self.pure(Op::Half, Type::B16, [word, NO, NO], index)
    }

    /// Two `B16`, either of which may be undef, as a `B32`.
    #[inline]
    pub fn pack(&mut self, low: Value, high: Value) -> Value {
        self.pure(Op::Pack, Type::B32, [low, high, NO], 0)
    }

    /// A tuple of 1, 2, 3, 4 or 8 `B32` words.
    pub fn vector(&mut self, words: &[Value]) -> Value {
        let ty = Type::of_words(words.len());
        let whole = self.function[words[0]].args[0];
        let is_word_of_whole = |(word, index): (&Value, u32)| {
            let node = &self.function[*word];
            node.op == Op::Extract && node.args[0] == whole && node.imm == index
        };
        if words.len() == 1 {
            words[0]
        } else if words.iter().zip(0..).all(is_word_of_whole) && self.ty(whole) == ty {
            whole
        } else {
            self.intern_list(Node::new(Op::Vector, ty, [NO; 3], 0), words)
        }
    }

    /// Any pure operation that is not variadic. Unused arguments are [`Value::UNDEF`].
    #[inline]
    pub fn pure(&mut self, op: Op, ty: Type, args: [Value; 3], imm: u32) -> Value {
        let mut node = Node::new(op, ty, args, imm);
        match self.simplify(&mut node) {
            Some(simpler) => simpler,
            None if self.missing.intersects(Missing::OF_FLOATS)
                && let Some(longer) = self.replace_missing(&node) =>
            {
                longer
            }
            None => self.intern(node),
        }
    }

    /// An operation of [`Class::CrossLane`].
    pub fn cross_lane(&mut self, op: Op, ty: Type, args: &[Value], imm: u32) -> Value {
        let moves_a_value = matches!(op, Op::Any | Op::ReadFirst | Op::ReadLane | Op::Shuffle);
        if moves_a_value && self.as_constant(args[0]).is_some() {
            return args[0];
        }
        let mut node = Node::new(op, ty, [NO; 3], imm);
        for (slot, &arg) in node.args.iter_mut().zip(args) {
            *slot = self.visible(arg);
        }
        let result = self.append(node);
        if op != Op::Ballot || self.lanes == 64 {
            return result;
        }
        let low = self.extract(result, 0);
        self.vector(&[low, Value::ZERO])
    }

    /// `value`, or its `Escape` if its scope has closed. The builder does this for arguments, but
    /// values that are kept for a later [`Self::merge`] need it before their edge is taken.
    #[inline]
    pub fn visible(&mut self, value: Value) -> Value {
        if self.hidden[value.index()] { self.escape(value) } else { value }
    }

    #[cold]
    fn escape(&mut self, value: Value) -> Value {
        match self.function.wide_constant(value) {
            Some(bits) => self.constant(self.ty(value), bits),
            None => self.number(Node::new(Op::Escape, self.ty(value), [value, NO, NO], 0)),
        }
    }

    #[inline]
    fn leaf(&mut self, op: Op, ty: Type, imm: u32) -> Value {
        let node = Node::new(op, ty, [NO; 3], imm);
        self.number_hashed(numbering::hash(&node), node)
    }

    /// Numbers a node without simplifying it.
    #[inline]
    pub(super) fn intern(&mut self, mut node: Node) -> Value {
        for index in 0..usize::from(node.op.arity()) {
            node.args[index] = self.visible(node.args[index]);
        }
        self.number(node)
    }

    #[inline(always)]
    fn number(&mut self, node: Node) -> Value {
        if !self.repeats.is_empty()
            && let Some(value) = self.find_for_earlier_step(node)
        {
            return value;
        }
        let youngest = youngest_argument(&node);
        for slot in 0..2 {
            let user = self.first_users[youngest][slot];
            let is_same = user != NO && self.function.nodes.get(user.index()) == Some(&node);
            if is_same && self.reuse_or_repeat(user, &node) {
                return user;
            }
            if is_same || user == NO {
                let value = self.append(node);
                self.first_users[youngest][slot] = value;
                return value;
            }
        }
        self.number_hashed(numbering::hash(&node), node)
    }

    /// Says whether an equal node stands for a new one, which the caller otherwise appends at once. A cheap step from a
    /// value that is at hand is noted as a repeat, rather than kept in a register for long.
    #[inline(always)]
    fn reuse_or_repeat(&mut self, old: Value, node: &Node) -> bool {
        let next = self.function.nodes.len();
        if self.hidden[old.index()] {
            return false;
        }
        let repeats = next - old.index() >= CHEAP_REUSE_DISTANCE
            && node.op == Op::Add
            && self.as_constant(node.args[1]).is_some();
        if repeats {
            // Nodes may have been rolled back.
            self.repeats.truncate(self.repeats.partition_point(|(new, _)| new.index() < next));
            self.repeats.push((Value(next as u32), old));
        }
        !repeats
    }

    /// The value that `node` would be if one of its arguments had not been repeated.
    #[inline(never)]
    fn find_for_earlier_step(&self, node: Node) -> Option<Value> {
        let nodes = &self.function.nodes;
        let earlier = |step: &Value| {
            let (_, old) = self.repeats[self.repeats.binary_search_by_key(step, |&(new, _)| new).ok()?];
            (nodes[old.index()] == nodes[step.index()]).then_some(old)
        };
        let mut steps =
            (0..node.op.arity().into()).filter(|&index: &usize| nodes[node.args[index].index()].op == Op::Add);
        steps.find_map(|index| {
            std::iter::successors(earlier(&node.args[index]), earlier).take(MAX_REPEATS).find_map(|old| {
                let mut twin = node;
                twin.args[index] = old;
                let is_twin = |value: Value| nodes.get(value.index()) == Some(&twin) && !self.hidden[value.index()];
                let first = self.first_users[youngest_argument(&twin)].into_iter().find(|&user| is_twin(user));
                first.or_else(|| self.numbering.find(numbering::hash(&twin), is_twin).1)
            })
        })
    }

    fn number_hashed(&mut self, hash: u32, node: Node) -> Value {
        let nodes = &self.function.nodes;
        match self.numbering.find(hash, |value| nodes.get(value.index()) == Some(&node)) {
            (_, Some(value)) if self.reuse_or_repeat(value, &node) => value,
            (slot, _) => {
                let value = self.append(node);
                self.numbering.insert(slot, hash, value);
                value
            }
        }
    }

    /// Numbers a variadic node, or just appends it if it is an effect.
    pub(super) fn intern_list(&mut self, mut node: Node, list: &[Value]) -> Value {
        let list: SmallVec<[Value; 16]> = list.iter().map(|&value| self.visible(value)).collect();
        if node.op.class() == Class::Effect {
            return self.append_list(node, &list);
        }
        node.args[0] = numbering::digest(&list);
        let hash = numbering::hash(&node);
        let function = &self.function;
        let key = |node: &Node| (node.op, node.flags, node.imm, node.args[2]);
        let is_same = |value: Value| {
            function.nodes.get(value.index()).is_some_and(|old| key(old) == key(&node) && *function.args(old) == *list)
        };
        match self.numbering.find(hash, is_same) {
            (_, Some(value)) if !self.hidden[value.index()] => value,
            (slot, _) => {
                let value = self.append_list(node, &list);
                self.numbering.insert(slot, hash, value);
                value
            }
        }
    }

    pub(super) fn append_list(&mut self, mut node: Node, list: &[Value]) -> Value {
        node.args[0] = Value(self.function.lists.len() as u32);
        node.args[1] = Value(list.len() as u32);
        self.function.lists.extend_from_slice(list);
        self.append(node)
    }

    #[inline]
    pub(super) fn append(&mut self, node: Node) -> Value {
        let value = Value(self.function.nodes.len() as u32);
        let zeros = if node.ty == Type::B32 { self.zeros_of(&node) } else { 0 };
        self.function.nodes.push(node);
        self.function.known_zeros.push(zeros);
        self.hidden.push(false);
        self.first_users.push([NO; 2]);
        if node.op.class() != Class::Leaf {
            self.in_scope.push(value);
        }
        value
    }
}
