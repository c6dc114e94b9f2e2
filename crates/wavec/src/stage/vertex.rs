//! NGG: a wave has some of its group's vertices and some of its primitives, one of each in a lane.
//!
//! The shader's own code runs in the lanes that have a vertex. Then its varyings go to the attribute
//! ring, and only when they have arrived are primitives and positions exported, as those start the
//! pixel waves that read the ring.

use super::fetch::{fetch, inferred_attributes};
use super::{Channels, NO_CHANNELS, is_defined, load_descriptor, target};
use crate::abi::{
    GraphicsState, MAX_GRAPHICS_SGPRS, PROLOG_SGPRS, PrologKey, Varying, VertexInput, VertexInputs, VertexLinkage,
    ones, vertex_system as system,
};
use crate::hir::{Barrier, Builder, Class, Export, Input, Op, Stage, Value};
use crate::{Error, ErrorKind};
use smallvec::SmallVec;
use wavec_isa::{Operand, WaveSize};

pub use super::fetch::InputWords;

/// Where the driver's table of rings has the descriptor of the attribute ring.
const ATTRIBUTE_RING_ENTRY: u32 = 160;
const ATTRIBUTE_BYTES: u32 = 16;
/// The clip and the cull distances together.
pub const MAX_DISTANCES: usize = 8;

/// What a vertex shader has written. All else is [`Value::UNDEF`].
pub struct Outputs {
    pub position: Channels,
    pub point_size: Value,
    pub layer: Value,
    /// By [`Varying::slot`].
    pub varyings: [Channels; Varying::SLOTS],
    /// The lengths of the two arrays of distances.
    pub clip_distances: u32,
    pub cull_distances: u32,
}

impl Default for Outputs {
    fn default() -> Self {
        Self {
            position: NO_CHANNELS,
            point_size: Value::UNDEF,
            layer: Value::UNDEF,
            varyings: [NO_CHANNELS; Varying::SLOTS],
            clip_distances: 0,
            cull_distances: 0,
        }
    }
}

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
fn end_lanes<'v>(builder: &mut Builder, values: impl Iterator<Item = &'v mut Value>) {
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

/// Activates the lanes that have a vertex, and gives them their inputs.
pub fn begin(
    builder: &mut Builder,
    state: &GraphicsState,
    inputs: VertexInputs,
    words: &mut InputWords,
) -> Result<(), Error> {
    let has_prolog = state.vertex_input == VertexInput::Prolog;
    builder.function.interface.vertex = VertexLinkage { has_prolog, inputs, ..Default::default() };
    // Its latency then overlaps the shader's own code.
    load_ring(builder);
    let vertices = count(builder, Counted::Vertices);
    begin_lanes(builder, vertices);
    match &state.vertex_input {
        VertexInput::Inferred => fetch(builder, inferred_attributes(inputs), inputs, words),
        VertexInput::Attributes(attributes) => fetch(builder, attributes.iter().copied(), inputs, words),
        VertexInput::Prolog => {
            inputs.in_registers().for_each(|(word, register)| words[word] = builder.register(register));
            Ok(())
        }
    }
}

/// The index of the vertex or of the instance, as Vulkan counts it.
pub fn index(builder: &mut Builder, of_instance: bool) -> Value {
    let (id, base) =
        if of_instance { (system::INSTANCE_ID, Input::BaseInstance) } else { (system::VERTEX_ID, Input::BaseVertex) };
    let (id, base) = (builder.register(id), builder.input(base));
    builder.binary(Op::Add, id, base)
}

/// Ends the shader, and notes its outputs in the interface.
pub fn end(builder: &mut Builder, state: &GraphicsState, wave: WaveSize, outputs: &mut Outputs) -> Result<(), Error> {
    let Outputs { position, point_size, layer, varyings, .. } = outputs;
    end_lanes(builder, position.iter_mut().chain([point_size, layer]).chain(varyings.as_flattened_mut()));
    if state.multiview {
        outputs.layer = builder.input(Input::ViewIndex);
    }
    let linkage = outputs.linkage(builder, state)?;
    store_attributes(builder, wave, outputs, linkage.varyings);
    builder.barrier(Barrier::RELEASE | Barrier::GLOBAL | Barrier::DEVICE);

    let primitives = count(builder, Counted::Primitives);
    in_lanes(builder, primitives, |builder| {
        let primitive = builder.register(system::PRIMITIVE);
        let export = Export { target: target::PRIMITIVE, done: true, kills: false };
        builder.export(export, &[primitive, Value::UNDEF, Value::UNDEF, Value::UNDEF]);
    });
    let vertices = count(builder, Counted::Vertices);
    in_lanes(builder, vertices, |builder| export_positions(builder, outputs, &linkage));
    builder.exit();
    builder.function.interface.vertex = linkage;
    Ok(())
}

impl Outputs {
    fn of(&self, varying: Varying) -> Channels {
        self.varyings[usize::from(varying.slot())]
    }

    fn linkage(&self, builder: &Builder, state: &GraphicsState) -> Result<VertexLinkage, Error> {
        let is_written = |channels: &Channels| channels.iter().any(|&value| is_defined(builder, value));
        let written = self.varyings.iter().rfold(0, |mask, channels| mask << 1 | u64::from(is_written(channels)));
        let has = |varying: Varying| written >> varying.slot() & 1 != 0;
        let length = |array: fn(u8) -> Varying, length| if has(array(0)) || has(array(1)) { length } else { 0 };
        let linkage = VertexLinkage {
            varyings: written | u64::from(state.primitive_id) << Varying::PrimitiveId.slot(),
            has_point_size: is_defined(builder, self.point_size),
            has_layer: is_defined(builder, self.layer),
            has_viewport: has(Varying::ViewportIndex),
            clip_distances: length(Varying::ClipDistances, self.clip_distances),
            cull_distances: length(Varying::CullDistances, self.cull_distances),
            ..builder.function.interface.vertex
        };
        if linkage.clip_distances + linkage.cull_distances > MAX_DISTANCES as u32 {
            return Err(Error::new(ErrorKind::Limit, "there are more than 8 clip and cull distances"));
        }
        if linkage.varyings.count_ones() > Varying::LIMIT {
            let message = "the outputs, with distances, viewport and primitive id, are beyond the limit of 32 vectors";
            return Err(Error::new(ErrorKind::Limit, message));
        }
        Ok(linkage)
    }
}

/// The descriptor of the attribute ring, without its stride.
fn load_ring(builder: &mut Builder) -> [Value; 4] {
    let rings = system::RINGS.map(|register| builder.register(register));
    let rings = builder.vector(&rings);
    load_descriptor(builder, rings, ATTRIBUTE_RING_ENTRY)
}

/// Record n of the group's part of the ring has the attributes of vertex n, then those of primitive n.
fn store_attributes(builder: &mut Builder, wave: WaveSize, outputs: &Outputs, slots: u64) {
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
        let id = builder.register(system::PRIMITIVE_ID);
        store(builder, id_offset, [id, Value::UNDEF, Value::UNDEF, Value::UNDEF]);
        in_lanes(builder, rounded, store_vertices);
    });
}

fn export_positions(builder: &mut Builder, outputs: &Outputs, linkage: &VertexLinkage) {
    let or = |builder: &Builder, value, default| if is_defined(builder, value) { value } else { default };
    let one = builder.word(1f32.to_bits());
    let mut words: SmallVec<[Value; 16]> = SmallVec::new();
    let origin = [Value::ZERO, Value::ZERO, Value::ZERO, one];
    words.extend(outputs.position.into_iter().zip(origin).map(|(value, default)| or(builder, value, default)));
    if linkage.has_misc_vector() {
        let mut indices = outputs.layer;
        if linkage.has_viewport {
            let viewport = builder.binary_with(Op::Shl, outputs.of(Varying::ViewportIndex)[0], 16);
            indices = builder.binary(Op::Or, viewport, or(builder, outputs.layer, Value::ZERO));
        }
        words.extend([outputs.point_size, Value::UNDEF, indices, Value::UNDEF]);
    }
    let clip = (0..linkage.clip_distances as u8).map(|index| (Varying::ClipDistances(index / 4), index % 4));
    let cull = (0..linkage.cull_distances as u8).map(|index| (Varying::CullDistances(index / 4), index % 4));
    let distances = clip.chain(cull).map(|(varying, channel)| outputs.of(varying)[usize::from(channel)]);
    words.extend(distances.map(|distance| or(builder, distance, Value::ZERO)));
    words.resize(words.len().next_multiple_of(4), Value::UNDEF);
    let last = target::FIRST_POSITION + (words.len() / 4) as u8 - 1;
    for (vector, target) in words.chunks(4).zip(target::FIRST_POSITION..) {
        builder.export(Export { target, done: target == last, kills: false }, vector);
    }
}

/// Makes a whole prolog: it fetches the attributes, and keeps all that the shader after it may read.
pub fn prolog(builder: &mut Builder, key: &PrologKey) -> Result<(), Error> {
    let interface = &mut builder.function.interface;
    (interface.stage, interface.workgroup_size, interface.vertex.has_prolog) = (Stage::Vertex, [1; 3], true);
    let vertices = count(builder, Counted::Vertices);
    begin_lanes(builder, vertices);
    let mut words: InputWords = [Value::UNDEF; _];
    fetch(builder, key.attributes.iter().copied(), key.inputs, &mut words)?;
    let mut arguments: SmallVec<[(Operand, Value); 64]> =
        key.inputs.in_registers().map(|(word, register)| (register, words[word])).collect();
    end_lanes(builder, arguments.iter_mut().map(|(_, value)| value));

    let user_sgpr = |index: usize| Operand::sgpr(system::FIRST_USER_SGPR + index as u16, 1);
    let bases = [Input::BaseVertex, Input::BaseInstance].map(|input| builder.input(input));
    arguments.extend((PROLOG_SGPRS.len() - bases.len()..).map(user_sgpr).zip(bases));
    let of_wave = [system::RINGS[0], system::RINGS[1], system::WAVE_INFO, system::RING_OFFSET];
    let of_lane = [system::PRIMITIVE, system::PRIMITIVE_ID, system::VERTEX_ID, system::INSTANCE_ID];
    let kept = of_wave.into_iter().chain(of_lane).chain((PROLOG_SGPRS.len()..MAX_GRAPHICS_SGPRS).map(user_sgpr));
    arguments.extend(kept.map(|register| (register, builder.register(register))));
    let address = [Input::MainAddressLow, Input::MainAddressHigh].map(|input| builder.input(input));
    let address = builder.vector(&address);
    builder.jump(address, &arguments);
    Ok(())
}
