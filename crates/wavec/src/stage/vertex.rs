//! What a vertex shader starts with, and how it ends: with its positions and its varyings.
//!
//! In the legacy vertex stage each active lane has a vertex, and varyings are exports. From GFX11 there
//! is only [`ngg`].

use super::fetch::{fetch, inferred_attributes};
use super::{Channels, NO_CHANNELS, is_defined, ngg, target};
use crate::abi::{
    GraphicsState, PROLOG_SGPRS, PrologKey, StageConventions, Varying, VertexInput, VertexInputs, VertexLinkage,
    ngg_system, ones,
};
use crate::hir::{Barrier, Builder, Export, Input, Op, Stage, Value};
use crate::{Error, ErrorKind, Options};
use smallvec::SmallVec;
use wavec_isa::{Chip, Errata, Operand};

pub use super::fetch::InputWords;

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

/// Activates the lanes that have a vertex, and gives them their inputs.
pub fn begin(
    builder: &mut Builder,
    options: &Options,
    inputs: VertexInputs,
    words: &mut InputWords,
) -> Result<(), Error> {
    let (chip, input) = (options.chip, &options.graphics.vertex_input);
    let system = &StageConventions::of(chip).vertex;
    builder.function.interface.vertex =
        VertexLinkage { has_prolog: *input == VertexInput::Prolog, inputs, ..Default::default() };
    if system.is_ngg {
        // Its latency then overlaps the shader's own code.
        ngg::load_ring(builder);
        ngg::begin_vertices(builder);
    }
    match input {
        VertexInput::Inferred => fetch(builder, chip, inferred_attributes(inputs), inputs, words),
        VertexInput::Attributes(attributes) => fetch(builder, chip, attributes.iter().copied(), inputs, words),
        VertexInput::Prolog => {
            inputs.in_registers(system).for_each(|(word, register)| words[word] = builder.register(register));
            Ok(())
        }
    }
}

/// The index of the vertex or of the instance, as Vulkan counts it.
pub fn index(builder: &mut Builder, chip: &Chip, of_instance: bool) -> Value {
    let system = &StageConventions::of(chip).vertex;
    let (id, base) =
        if of_instance { (system.instance_id, Input::BaseInstance) } else { (system.vertex_id, Input::BaseVertex) };
    let (id, base) = (builder.register(id), builder.input(base));
    builder.binary(Op::Add, id, base)
}

/// Ends the shader, and notes its outputs in the interface.
pub fn end(builder: &mut Builder, options: &Options, outputs: &mut Outputs) -> Result<(), Error> {
    let (state, conventions) = (&options.graphics, StageConventions::of(options.chip));
    let system = &conventions.vertex;
    if state.multiview {
        outputs.layer = builder.input(Input::ViewIndex);
    }
    let linkage = outputs.linkage(builder, state)?;
    builder.function.interface.vertex = linkage;
    let finish_stores = |builder: &mut Builder| builder.barrier(Barrier::RELEASE | Barrier::GLOBAL | Barrier::DEVICE);

    // These chips start pixel waves at the last export, whether or not the varyings have arrived.
    if options.chip.errata.contains(Errata::ATTRIBUTE_RING_WAIT) {
        let Outputs { position, point_size, layer, varyings, .. } = outputs;
        ngg::end_lanes(builder, position.iter_mut().chain([point_size, layer]).chain(varyings.as_flattened_mut()));
        ngg::store_attributes(builder, system, options.wave, outputs, linkage.varyings);
        finish_stores(builder);
        ngg::export_primitives(builder);
        ngg::begin_vertices(builder);
        export_positions(builder, conventions, outputs, &linkage);
        ngg::end_lanes(builder, std::iter::empty());
        builder.exit();
        return Ok(());
    }
    if builder.is_reachable() {
        if linkage.varyings == 0 && conventions.can_omit_varyings {
            finish_stores(builder);
        }
        export_positions(builder, conventions, outputs, &linkage);
    } else if !system.is_ngg {
        return Ok(());
    }
    if system.is_ngg {
        ngg::end_lanes(builder, outputs.varyings.as_flattened_mut().iter_mut());
        ngg::export_primitives(builder);
        ngg::store_attributes(builder, system, options.wave, outputs, linkage.varyings);
    } else {
        if linkage.passes_primitive_id() {
            outputs.varyings[usize::from(Varying::PrimitiveId.slot())][0] = builder.register(system.primitive_id);
        }
        for (slot, target) in ones(linkage.varyings.into()).zip(target::FIRST_PARAMETER..) {
            builder.export(Export { target, ..Export::default() }, &outputs.varyings[slot]);
        }
    }
    builder.exit();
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

fn export_positions(builder: &mut Builder, conventions: &StageConventions, outputs: &Outputs, linkage: &VertexLinkage) {
    let or = |builder: &Builder, value, default| if is_defined(builder, value) { value } else { default };
    let one = builder.word(1f32.to_bits());
    let mut words: SmallVec<[Value; 16]> = SmallVec::new();
    let origin = [Value::ZERO, Value::ZERO, Value::ZERO, one];
    words.extend(outputs.position.into_iter().zip(origin).map(|(value, default)| or(builder, value, default)));
    if linkage.has_misc_vector() {
        let (mut layer, mut viewport) = (outputs.layer, outputs.of(Varying::ViewportIndex)[0]);
        if linkage.has_viewport && conventions.packs_viewport {
            let raised = builder.binary_with(Op::Shl, viewport, 16);
            (layer, viewport) = (builder.binary(Op::Or, raised, or(builder, layer, Value::ZERO)), Value::UNDEF);
        }
        words.extend([outputs.point_size, Value::UNDEF, layer, viewport]);
    }
    let clip = (0..linkage.clip_distances as u8).map(|index| (Varying::ClipDistances(index / 4), index % 4));
    let cull = (0..linkage.cull_distances as u8).map(|index| (Varying::CullDistances(index / 4), index % 4));
    let distances = clip.chain(cull).map(|(varying, channel)| outputs.of(varying)[usize::from(channel)]);
    words.extend(distances.map(|distance| or(builder, distance, Value::ZERO)));
    words.resize(words.len().next_multiple_of(4), Value::UNDEF);
    let last = target::FIRST_POSITION + (words.len() / 4) as u8 - 1;
    for (vector, target) in words.chunks(4).zip(target::FIRST_POSITION..) {
        builder.export(Export { target, done: target == last, ..Export::default() }, vector);
    }
}

/// Makes a whole prolog: it fetches the attributes, and keeps all that the shader after it may read.
pub fn prolog(builder: &mut Builder, chip: &'static Chip, key: &PrologKey) -> Result<(), Error> {
    let (interface, conventions) = (&mut builder.function.interface, StageConventions::of(chip));
    (interface.stage, interface.workgroup_size, interface.vertex.has_prolog) = (Stage::Vertex, [1; 3], true);
    let system = &conventions.vertex;
    if system.is_ngg {
        ngg::begin_vertices(builder);
    }
    let mut words: InputWords = [Value::UNDEF; _];
    fetch(builder, chip, key.attributes.iter().copied(), key.inputs, &mut words)?;
    let mut arguments: SmallVec<[(Operand, Value); 64]> =
        key.inputs.in_registers(system).map(|(word, register)| (register, words[word])).collect();
    let mut of_stage: &[Operand] = &[];
    if system.is_ngg {
        use ngg_system::*;
        ngg::end_lanes(builder, arguments.iter_mut().map(|(_, value)| value));
        of_stage = &[RINGS[0], RINGS[1], WAVE_INFO, RING_OFFSET, PRIMITIVE];
    }

    let user_sgpr = |index: usize| Operand::sgpr(system.first_user_sgpr + index as u16, 1);
    let bases = [Input::BaseVertex, Input::BaseInstance].map(|input| builder.input(input));
    arguments.extend((PROLOG_SGPRS.len() - bases.len()..).map(user_sgpr).zip(bases));
    // In the legacy stage, the wave's offset in scratch memory follows the last user SGPR.
    let of_user = (PROLOG_SGPRS.len()..conventions.user_sgprs + usize::from(!system.is_ngg)).map(user_sgpr);
    let kept =
        of_stage.iter().copied().chain([system.primitive_id, system.vertex_id, system.instance_id]).chain(of_user);
    arguments.extend(kept.map(|register| (register, builder.register(register))));
    let address = [Input::MainAddressLow, Input::MainAddressHigh].map(|input| builder.input(input));
    let address = builder.vector(&address);
    builder.jump(address, &arguments);
    Ok(())
}
