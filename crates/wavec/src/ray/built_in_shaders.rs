//! The two shaders that every pipeline has: the launch prolog and traversal.

use super::calls::{call_for_ray, follow_verdict};
use super::record::{self, Hit, Property, Record, Verdict};
use super::signature::*;
use super::traversal::{self, SKIP_CLOSEST_HIT, STACK_BYTES};
use super::variables::Variables;
use crate::hir::{Builder, Input, Op, Relation, Stage, Type, Value};

/// The width of the tile of rays that a wave takes.
const TILE_WIDTH: u32 = 8;

/// Gives each lane its launch id and its stack, which starts at `stack_start`, and jumps to the ray
/// generation shader. `traversal` is the number of that shader's entry.
pub fn build_launch(builder: &mut Builder, lanes: u32, stack_start: u32, traversal: usize) {
    let tile = [TILE_WIDTH, lanes / TILE_WIDTH, 1];
    (builder.function.interface.stage, builder.function.interface.workgroup_size) = (Stage::Ray, tile);
    let size = launch_size(builder);
    let mut is_inside = Value::TRUE;
    let id = [0, 1, 2].map(|axis| {
        let group = builder.input(Input::ALL[Input::GroupIdX as usize + axis]);
        let first = builder.binary_with(Op::Mul, group, tile[axis]);
        let local = builder.input(Input::ALL[Input::LocalIdX as usize + axis]);
        let id = builder.binary(Op::Add, first, local);
        let fits = builder.compare(Relation::LESS, id, size[axis]);
        is_inside = builder.binary(Op::And, is_inside, fits);
        id
    });
    let handle = dispatch_field(builder, RAYGEN_RECORD);
    let handle = load_pointer(builder, handle);
    let (shader, shader_record) = shader_of(builder, handle, Value::ZERO);
    let (finished, high) = (builder.constant(Type::B64, PATIENT.into()), builder.word(builder.short_address_high));
    let [set_table, push] = [Register::SetTable, Register::Push].map(|register| {
        let short = builder.register(register.operand().word(0));
        builder.vector(&[short, high])
    });
    let mut arguments = Vec::new();
    for (register, value) in [
        (Register::SetTable, set_table),
        (Register::Push, push),
        (Register::Dispatch, Register::Dispatch.read(builder)),
        (Register::Chosen, shader),
        (Register::Traversal, builder.entry_address(traversal)),
        (Register::Next, builder.select(is_inside, shader, finished)),
        (Register::Frame, builder.word(stack_start)),
        (Register::LaunchId, builder.vector(&id)),
        (Register::ShaderRecord, shader_record),
    ] {
        register.assign(builder, value, &mut arguments);
    }
    builder.jump(shader, &arguments);
}

/// The handle of the hit group for one of the incoming ray's hits.
fn hit_group(builder: &mut Builder, record: Record, hit: Hit) -> Value {
    let [offset, stride] = record.load(builder, record::BINDING);
    let [instance, geometry] =
        [Property::BindingOffset, Property::Geometry].map(|property| record.property(builder, property, hit)[0]);
    let within_instance = builder.binary(Op::Mul, geometry, stride);
    let index = [instance, offset].into_iter().fold(within_instance, |sum, term| builder.binary(Op::Add, sum, term));
    handle_in(builder, HIT_TABLE, index)
}

/// Runs the any-hit or intersection shader of each candidate, then hands its frame to the
/// closest-hit or miss shader, which returns to the shader that traced the ray.
pub fn build_traversal(builder: &mut Builder) {
    (builder.function.interface.stage, builder.function.interface.scratch_bytes) = (Stage::Ray, STACK_BYTES);
    let (record, stack) = (Record::incoming(builder), Record::local(0));
    traversal::start(builder, record, stack);
    let mut flow = Variables::new(builder, []);
    flow.repeat(&[], |flow, done| {
        let has_candidate = traversal::proceed(flow.builder, record, stack);
        let is_over = flow.builder.unary(Op::Not, has_candidate);
        flow.break_if(done, is_over);
        let builder = &mut *flow.builder;
        // A hit's type is also the place in a handle of the shader that decides on it.
        let (slot, triangle) =
            (record.get(builder, Hit::Candidate as u32 + record::HIT_TYPE), builder.word(record::TRIANGLE_HIT));
        let handle = hit_group(builder, record, Hit::Candidate);
        record.set_verdict(builder, Verdict::Accept);
        call_for_ray(builder, handle, slot, Value::TRUE, false);
        let is_triangle = builder.compare(Relation::EQUAL, slot, triangle);
        follow_verdict(builder, is_triangle);
    });

    let [kind, flags] =
        [Hit::Committed as u32 + record::HIT_TYPE, record::FLAGS].map(|field| record.get(builder, field));
    let (is_hit, skips) = (is_nonzero(builder, kind), has_bits(builder, flags, SKIP_CLOSEST_HIT));
    let is_skipped = builder.binary(Op::And, is_hit, skips);
    let is_wanted = builder.unary(Op::Not, is_skipped);
    Variables::new(builder, []).when(is_wanted, |Variables { builder, .. }| {
        let mut handle = Variables::new(builder, [Value::UNDEF]);
        handle.either(
            is_hit,
            |handle| handle.values[0] = hit_group(handle.builder, record, Hit::Committed),
            |handle| {
                let index = record.get(handle.builder, record::BINDING + 8);
                handle.values[0] = handle_in(handle.builder, MISS_TABLE, index);
            },
        );
        let [handle] = handle.values;
        call_for_ray(builder, handle, Value::ZERO, Value::TRUE, true);
    });
}
