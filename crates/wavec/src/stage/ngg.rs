//! NGG: a wave has some of its group's vertices and some of its primitives, one of each in a lane.
//!
//! The shader's own code runs in the lanes that have a vertex. Varyings go to the attribute ring, and
//! primitives are passed through as they arrive.

use super::vertex::Outputs;
use super::{Channels, load_descriptor, target};
use crate::abi::{Varying, VertexSystem, ngg_system as system, ones};
use crate::hir::{Builder, Class, Export, Input, Op, Value};
use smallvec::SmallVec;
use wavec_isa::WaveSize;

/// Where the driver's table of rings has the descriptor of the attribute ring.
const ATTRIBUTE_RING_ENTRY: u32 = 160;
const ATTRIBUTE_BYTES: u32 = 16;

/// What a wave has a count of: the first bit of that count.
#[derive(Clone, Copy)]
enum Counted {
    Vertices = 0,
    Primitives = 8,
}

fn count(builder: &mut Builder, of: Counted) -> Value {
    let info = builder.register(system::WAVE_INFO);
    builder.bits(Op::BitsU, info, of as u32, 8)
}

fn begin_lanes(builder: &mut Builder, count: Value) {
    let lanes = builder.first_lanes(count);
    builder.begin_if(lanes);
}

/// Ends what [`begin_lanes`] began, and makes the values usable after it.
pub fn end_lanes<'v>(builder: &mut Builder, values: impl Iterator<Item = &'v mut Value>) {
    let mut values: SmallVec<[_; 64]> =
        values.filter(|value| **value != Value::UNDEF && builder.function[**value].op.class() != Class::Leaf).collect();
    for value in &mut values {
        **value = builder.visible(**value);
    }
    builder.begin_else();
    builder.end_if();
    for value in values {
        *value = builder.merge(&[*value, Value::UNDEF]);
    }
}

fn in_lanes(builder: &mut Builder, count: Value, build: impl FnOnce(&mut Builder)) {
    begin_lanes(builder, count);
    build(builder);
    end_lanes(builder, std::iter::empty());
}

/// Activates the lanes that have a vertex.
pub fn begin_vertices(builder: &mut Builder) {
    let vertices = count(builder, Counted::Vertices);
    begin_lanes(builder, vertices);
}

pub fn export_primitives(builder: &mut Builder) {
    let primitives = count(builder, Counted::Primitives);
    in_lanes(builder, primitives, |builder| {
        let primitive = builder.register(system::PRIMITIVE);
        let export = Export { target: target::PRIMITIVE, done: true, ..Export::default() };
        builder.export(export, &[primitive, Value::UNDEF, Value::UNDEF, Value::UNDEF]);
    });
}

/// The descriptor of the attribute ring, without its stride.
pub fn load_ring(builder: &mut Builder) -> [Value; 4] {
    let rings = system::RINGS.map(|register| builder.register(register));
    let rings = builder.vector(&rings);
    load_descriptor(builder, rings, ATTRIBUTE_RING_ENTRY)
}

/// Record n of the group's part of the ring has the attributes of vertex n, then those of primitive n.
pub fn store_attributes(builder: &mut Builder, vertex: &VertexSystem, wave: WaveSize, outputs: &Outputs, slots: u64) {
    if slots == 0 {
        return;
    }
    let of_vertices = slots & !(1 << Varying::PrimitiveId.slot());
    let id_offset = ATTRIBUTE_BYTES * of_vertices.count_ones().max(1);
    let stride = id_offset + if slots == of_vertices { 0 } else { ATTRIBUTE_BYTES };

    let mut words = load_ring(builder);
    words[1] = builder.binary_with(Op::Or, words[1], stride << 16);
    let descriptor = builder.vector(&words);
    let (offset, info) = (builder.register(system::RING_OFFSET), builder.register(system::WAVE_INFO));
    let (offset, wave_index) = (builder.bits(Op::BitsU, offset, 0, 15), builder.bits(Op::BitsU, info, 24, 4));
    let offset = builder.binary_with(Op::Shl, offset, 9);
    let (first, lane) = (builder.binary_with(Op::Mul, wave_index, wave.lanes()), builder.input(Input::Lane));
    let record = builder.binary(Op::Add, first, lane);
    let store = |builder: &mut Builder, constant: u32, channels: Channels| {
        let data = builder.vector(&channels);
        builder.ring_store(descriptor, record, offset, constant, data);
    };

    let store_vertices = |builder: &mut Builder| {
        for (slot, index) in ones(of_vertices.into()).zip(0..) {
            store(builder, ATTRIBUTE_BYTES * index, outputs.varyings[slot]);
        }
    };
    // Eight lanes fill a cache line, which then need not be read. The ring has room for them.
    let vertices = count(builder, Counted::Vertices);
    let more = builder.binary_with(Op::Add, vertices, 7);
    let rounded = builder.binary_with(Op::And, more, !7);
    if slots == of_vertices {
        return in_lanes(builder, rounded, store_vertices);
    }
    // Nested, so that the descriptor is put together once. An id in a record without a primitive is not read.
    let primitives = count(builder, Counted::Primitives);
    let records = builder.binary(Op::MaxU, rounded, primitives);
    in_lanes(builder, records, |builder| {
        let id = builder.register(vertex.primitive_id);
        store(builder, id_offset, [id, Value::UNDEF, Value::UNDEF, Value::UNDEF]);
        in_lanes(builder, rounded, store_vertices);
    });
}
