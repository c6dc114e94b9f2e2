//! Walks a two-level acceleration structure until a shader has to decide on a candidate.
//!
//! An outer loop puts the ray in the space of the present instance, or of the top level; an inner one
//! visits nodes there. Between candidates the whole state is the stack and that instance.

use super::intersect::Tester;
use super::record::{self, Hit, Record, to_object_space};
use super::signature::{constant_memory, has_bits, is_nonzero, load_pointer, load_words, offset_pointer, store_words};
use super::variables::Variables;
use crate::hir::{Builder, Missing, Op, Relation, ScopeId, Type, Value};

/// A box leaves three children on the stack, and an instance one mark.
pub const STACK_BYTES: u32 = 4 * 96;

/// Node ids: an offset in units of 8 bytes, with the type in its low bits.
const TYPE_MASK: u32 = 7;
const FIRST_BOX_TYPE: u32 = 4;
const INSTANCE_TYPE: u32 = 6;
const PROCEDURAL_TYPE: u32 = 7;
const ROOT: u32 = 5;
const NO_NODE: u32 = u32::MAX;
/// Stands on the stack below the nodes of an instance.
const END_OF_INSTANCE: u32 = u32::MAX - 1;
/// The BVH descriptor spans 2^42 nodes of 64 bytes, and a pointer counts units of 8.
const NODE_ADDRESS_HIGH_MASK: u32 = (1 << 13) - 1;

/// Offsets in a leaf and in an instance node. Two words hold 24 bits of an index below 8 others.
const LEAF_PRIMITIVE: u32 = 48;
pub const INSTANCE_MASK: u32 = 8;
pub const INSTANCE_FLAGS: u32 = 12;
pub const WORLD_TO_OBJECT: u32 = 16;
pub const INSTANCE_INDEX: u32 = 64;
pub const OBJECT_TO_WORLD: u32 = 80;
pub const INSTANCE_INDEX_MASK: u32 = (1 << 24) - 1;

/// Ray flags, as SPIR-V has them. Each of a pair is the bit after the other.
const FORCE_OPAQUE: u32 = 1;
const FORCE_NOT_OPAQUE: u32 = 2;
pub const TERMINATE_ON_FIRST_HIT: u32 = 4;
pub const SKIP_CLOSEST_HIT: u32 = 8;
const CULL_BACK: u32 = 0x10;
const CULL_FRONT: u32 = 0x20;
const CULL_OPAQUE: u32 = 0x40;
const CULL_NOT_OPAQUE: u32 = 0x80;
const SKIP_TRIANGLES: u32 = 0x100;
const SKIP_PROCEDURAL: u32 = 0x200;
/// Instance flags, where the node has them. The two above force opacity as ray flags do.
const NO_FACE_CULLING: u32 = 1 << 24;
const FLIPS_FACING: u32 = 2 << 24;
const INSTANCE_OPACITY_SHIFT: u32 = 26;

/// The variables of the walk.
const DEPTH: usize = 0;
const T_MAX: usize = 1;
const INSTANCE: usize = 2;
const NODE: usize = 3;
const FOUND: usize = 4;

type State<'a> = Variables<'a, 5>;

/// Puts the root on the stack, unless the acceleration structure is null.
pub fn start(builder: &mut Builder, record: Record, stack: Record) {
    let top_level = record.pointer(builder, record::TOP_LEVEL);
    let (exists, root, one_entry) = (is_nonzero(builder, top_level), builder.word(ROOT), builder.word(4));
    let depth = builder.select(exists, one_entry, Value::ZERO);
    stack.store(builder, 0, &[root]);
    record.store(builder, record::DEPTH, &[depth, Value::ZERO, Value::ZERO]);
    record.store(builder, Hit::Committed as u32 + record::HIT_TYPE, &[Value::ZERO]);
}

/// Commits opaque triangles on the way. Says whether it stopped at a candidate.
pub fn proceed(builder: &mut Builder, record: Record, stack: Record) -> Value {
    let float_flags = std::mem::take(&mut builder.float_flags);
    let [depth, t_max] = [record::DEPTH, Hit::Committed as u32 + record::HIT_T].map(|field| record.get(builder, field));
    let instance = record.pointer(builder, record::INSTANCE);
    let no_node = builder.word(NO_NODE);
    let mut state = State::new(builder, [depth, t_max, instance, no_node, Value::FALSE]);
    state.repeat(&[DEPTH, T_MAX, INSTANCE], |state, done| {
        let space = Space::enter(state.builder, record, state.values[INSTANCE]);
        state.values[NODE] = no_node;
        state.repeat(&[DEPTH, T_MAX, NODE], |state, leaves_space| {
            Walk { record, stack, space, done, leaves_space }.step(state);
        });
    });
    let [depth, _, instance, _, found] = state.values;
    let [low, high] = builder.split(instance);
    record.store(builder, record::DEPTH, &[depth, low, high]);
    builder.float_flags = float_flags;
    found
}

/// The ray as one level of the acceleration structure sees it.
#[derive(Clone, Copy)]
struct Space {
    nodes: Value,
    /// What the hardware adds node ids to.
    first_node: [Value; 2],
    /// The origin, the direction and its reciprocal.
    ray: [Value; 9],
    t_min: Value,
    cull_mask: Value,
    /// The ray's flags, with what the instance changes of them.
    flags: Value,
}

impl Space {
    fn enter(builder: &mut Builder, record: Record, instance: Value) -> Self {
        let [x, y, z, t_min, dx, dy, dz, flags] = record.load(builder, record::ORIGIN);
        let (top_level, cull_mask) =
            (record.pointer(builder, record::TOP_LEVEL), record.get(builder, record::CULL_MASK));
        let flags = builder.binary_with(Op::And, flags, !FLIPS_FACING);
        let is_inside = is_nonzero(builder, instance);
        let mut space = Variables::new(builder, [top_level, flags, x, y, z, dx, dy, dz]);
        space.when(is_inside, |Variables { builder, values, .. }| {
            let node = constant_memory(builder, instance, Value::ZERO, 0);
            let instance_flags = builder.load(node.plus(INSTANCE_FLAGS), 4);
            values[0] = load_pointer(builder, node);
            values[1] = flags_in_instance(builder, flags, instance_flags);
            values[2..5].copy_from_slice(&to_object_space(builder, node, [x, y, z], true));
            values[5..].copy_from_slice(&to_object_space(builder, node, [dx, dy, dz], false));
        });
        let [nodes, flags, x, y, z, dx, dy, dz] = space.values;
        let [ix, iy, iz] = [dx, dy, dz].map(|axis| builder.unary(Op::FRcp, axis));
        let units = builder.binary_with(Op::ShrU, nodes, 3);
        let [low, high] = builder.split(units);
        let first_node = [low, builder.binary_with(Op::And, high, NODE_ADDRESS_HIGH_MASK)];
        Self { nodes, first_node, ray: [x, y, z, dx, dy, dz, ix, iy, iz], t_min, cull_mask, flags }
    }
}

fn flags_in_instance(builder: &mut Builder, flags: Value, instance_flags: Value) -> Value {
    let is_forced = has_bits(builder, flags, FORCE_OPAQUE | FORCE_NOT_OPAQUE);
    let opacity = builder.bits(Op::BitsU, instance_flags, INSTANCE_OPACITY_SHIFT, 2);
    let opacity = builder.select(is_forced, Value::ZERO, opacity);
    let flips = builder.binary_with(Op::And, instance_flags, FLIPS_FACING);
    let (keeps_faces, unculled) = (
        has_bits(builder, instance_flags, NO_FACE_CULLING),
        builder.binary_with(Op::And, flags, !(CULL_BACK | CULL_FRONT)),
    );
    let flags = builder.select(keeps_faces, unculled, flags);
    [opacity, flips].into_iter().fold(flags, |flags, more| builder.binary(Op::Or, flags, more))
}

#[derive(Clone, Copy)]
struct Walk {
    record: Record,
    stack: Record,
    space: Space,
    done: ScopeId,
    leaves_space: ScopeId,
}

fn equals(builder: &mut Builder, value: Value, constant: u32) -> Value {
    let constant = builder.word(constant);
    builder.compare(Relation::EQUAL, value, constant)
}

/// The address of a node in the block at `nodes`.
pub fn node_address(builder: &mut Builder, nodes: Value, node: Value) -> Value {
    let units = builder.binary_with(Op::And, node, !TYPE_MASK);
    let offset = builder.binary_with(Op::Shl, units, 3);
    offset_pointer(builder, nodes, offset)
}

impl Walk {
    fn step(self, state: &mut State) {
        let needs_node = equals(state.builder, state.values[NODE], NO_NODE);
        let is_empty = equals(state.builder, state.values[DEPTH], 0);
        let is_over = state.builder.binary(Op::And, needs_node, is_empty);
        state.break_if(self.done, is_over);
        state.when(needs_node, |State { builder, values, .. }| {
            values[DEPTH] = builder.binary_with(Op::Sub, values[DEPTH], 4);
            let top = self.stack.indexed(builder, values[DEPTH], 0);
            values[NODE] = builder.load(top, 4);
        });
        let node = std::mem::replace(&mut state.values[NODE], state.builder.word(NO_NODE));
        let is_back_at_top = equals(state.builder, node, END_OF_INSTANCE);
        let instance = std::mem::replace(&mut state.values[INSTANCE], state.builder.constant(Type::B64, 0));
        state.break_if(self.leaves_space, is_back_at_top);
        state.values[INSTANCE] = instance;

        let kind = state.builder.binary_with(Op::And, node, TYPE_MASK);
        let first_software_type = state.builder.word(INSTANCE_TYPE);
        let is_hardware = state.builder.compare(Relation::LESS, kind, first_software_type);
        state.either(
            is_hardware,
            |state| self.intersect(state, node, kind),
            |state| {
                let is_procedural = equals(state.builder, kind, PROCEDURAL_TYPE);
                state.either(is_procedural, |state| self.procedural(state, node), |state| self.instance(state, node));
            },
        );
    }

    fn push(self, state: &mut State, node: Value, is_needed: Value) {
        let State { builder, values, .. } = state;
        let (top, entry) = (self.stack.indexed(builder, values[DEPTH], 0), builder.word(4));
        builder.store(top, 4, node);
        let growth = builder.select(is_needed, entry, Value::ZERO);
        values[DEPTH] = builder.binary(Op::Add, values[DEPTH], growth);
    }

    fn intersect(self, state: &mut State, node: Value, kind: Value) {
        let builder = &mut *state.builder;
        let by_hardware = (!builder.missing.contains(Missing::RAY_INTERSECTION)).then(|| {
            let first = builder.vector(&self.space.first_node);
            let address = offset_pointer(builder, first, node);
            let result = builder.intersect_ray(address, state.values[T_MAX], self.space.ray);
            [0, 1, 2, 3].map(|word| builder.extract(result, word))
        });
        let first_box_type = builder.word(FIRST_BOX_TYPE);
        let is_triangle = builder.compare(Relation::LESS, kind, first_box_type);
        let meet = |state: &mut State| {
            let hit = by_hardware.unwrap_or_else(|| {
                let address = node_address(state.builder, self.space.nodes, node);
                Tester::new(state.builder, self.space.ray).triangle(address)
            });
            self.triangle(state, node, hit);
        };
        let descend = |state: &mut State| {
            let [nearest, second, third, fourth] = by_hardware.unwrap_or_else(|| {
                let address = node_address(state.builder, self.space.nodes, node);
                let has_halves = equals(state.builder, kind, FIRST_BOX_TYPE);
                Tester::new(state.builder, self.space.ray).boxes(address, has_halves, state.values[T_MAX])
            });
            for child in [fourth, third, second] {
                let is_missed = equals(state.builder, child, NO_NODE);
                let is_hit = state.builder.unary(Op::Not, is_missed);
                self.push(state, child, is_hit);
            }
            state.values[NODE] = nearest;
        };
        state.either(is_triangle, meet, descend);
    }

    fn instance(self, state: &mut State, node: Value) {
        let builder = &mut *state.builder;
        let instance = node_address(builder, self.space.nodes, node);
        let word = constant_memory(builder, instance, Value::ZERO, INSTANCE_MASK);
        let word = builder.load(word, 4);
        let mask = builder.binary_with(Op::ShrU, word, 24);
        let shared = builder.binary(Op::And, mask, self.space.cull_mask);
        let is_visible = is_nonzero(builder, shared);
        state.when(is_visible, |state| {
            for node in [END_OF_INSTANCE, ROOT] {
                let node = state.builder.word(node);
                self.push(state, node, Value::TRUE);
            }
            state.values[INSTANCE] = instance;
            state.break_if(self.leaves_space, Value::TRUE);
        });
    }

    /// A leaf's primitive, its geometry word with the ray's say on opacity, whether it is opaque
    /// then, and whether the ray has none of the flags `culling` or that cull such a leaf.
    fn leaf(self, builder: &mut Builder, node: Value, culling: Value) -> [Value; 4] {
        let (leaf, flags) = (node_address(builder, self.space.nodes, node), self.space.flags);
        let leaf = constant_memory(builder, leaf, Value::ZERO, LEAF_PRIMITIVE);
        let [primitive, geometry] = load_words(builder, leaf);
        let [forced, denied] = [FORCE_OPAQUE, FORCE_NOT_OPAQUE].map(|flag| {
            let bit = builder.binary_with(Op::And, flags, flag);
            builder.binary_with(Op::Shl, bit, flag.leading_zeros())
        });
        let allowed = builder.unary(Op::Not, denied);
        let geometry = builder.binary(Op::And, geometry, allowed);
        let geometry = builder.binary(Op::Or, geometry, forced);
        let is_opaque = builder.compare(Relation::LESS | Relation::SIGNED, geometry, Value::ZERO);
        let [if_opaque, if_not] = [CULL_OPAQUE, CULL_NOT_OPAQUE].map(|flag| builder.word(flag));
        let by_opacity = builder.select(is_opaque, if_opaque, if_not);
        let culling = builder.binary(Op::Or, culling, by_opacity);
        let culled = builder.binary(Op::And, flags, culling);
        [primitive, geometry, is_opaque, equals(builder, culled, 0)]
    }

    fn stop_at_candidate(self, state: &mut State, condition: Value) {
        state.values[FOUND] = Value::TRUE;
        state.break_if(self.done, condition);
        state.values[FOUND] = Value::FALSE;
    }

    fn procedural(self, state: &mut State, node: Value) {
        let culling = state.builder.word(SKIP_PROCEDURAL);
        let [primitive, geometry, _, is_kept] = self.leaf(state.builder, node, culling);
        state.when(is_kept, |state| {
            let ([low, high], kind) =
                (state.builder.split(state.values[INSTANCE]), state.builder.word(record::PROCEDURAL_HIT));
            self.record.store(
                state.builder,
                Hit::Candidate as u32 + record::HIT_PRIMITIVE,
                &[primitive, geometry, low, high, kind],
            );
            self.stop_at_candidate(state, Value::TRUE);
        });
    }

    /// The hardware gives the distance and the barycentrics as fractions with one denominator,
    /// which is positive for a front face.
    fn triangle(self, state: &mut State, node: Value, [t, denominator, u, v]: [Value; 4]) {
        let builder = &mut *state.builder;
        let scale = builder.unary(Op::FRcp, denominator);
        let t = builder.binary(Op::FMul, t, scale);
        let [after, before] = [(self.space.t_min, t), (t, state.values[T_MAX])]
            .map(|(a, b)| builder.compare_floats(Relation::LESS, a, b));
        let is_in_range = builder.binary(Op::And, after, before);
        state.when(is_in_range, |state| {
            let builder = &mut *state.builder;
            let (faces_ray, flips) = (
                builder.compare_floats(Relation::GREATER, denominator, Value::ZERO),
                has_bits(builder, self.space.flags, FLIPS_FACING),
            );
            let is_front = builder.binary(Op::Xor, faces_ray, flips);
            let mut by_face = |front: u32, back: u32| {
                let (front, back) = (builder.word(front), builder.word(back));
                builder.select(is_front, front, back)
            };
            let (culling, kind) = (
                by_face(CULL_FRONT | SKIP_TRIANGLES, CULL_BACK | SKIP_TRIANGLES),
                by_face(record::FRONT_FACE, record::FRONT_FACE + 1),
            );
            let [primitive, geometry, is_opaque, is_kept] = self.leaf(builder, node, culling);
            state.when(is_kept, |state| {
                let builder = &mut *state.builder;
                let [committed, candidate] = [Hit::Committed, Hit::Candidate].map(|hit| builder.word(hit as u32));
                let hit = builder.select(is_opaque, committed, candidate);
                let hit = self.record.indexed(builder, hit, 0);
                let ([low, high], triangle) =
                    (builder.split(state.values[INSTANCE]), builder.word(record::TRIANGLE_HIT));
                let barycentrics = [u, v].map(|weight| builder.binary(Op::FMul, weight, scale));
                store_words(builder, hit, &[t, kind, primitive, geometry, low, high, triangle, node]);
                store_words(builder, hit.plus(Hit::Committed.attributes() - Hit::Committed as u32), &barycentrics);
                let needs_shader = builder.unary(Op::Not, is_opaque);
                self.stop_at_candidate(state, needs_shader);
                let is_enough = has_bits(state.builder, self.space.flags, TERMINATE_ON_FIRST_HIT);
                state.values[DEPTH] = state.builder.select(is_enough, Value::ZERO, state.values[DEPTH]);
                state.values[T_MAX] = t;
            });
        });
    }
}
