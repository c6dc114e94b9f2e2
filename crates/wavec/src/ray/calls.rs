//! The instructions that run other shaders.

use super::record::{self, Hit, Property, Ray, Record, Verdict};
use super::signature::{CALLABLE_TABLE, FRAME_HEADER, HANDLE_BYTES, Register, handle_in, is_nonzero, shader_of};
use super::variables::Variables;
use crate::hir::{Builder, Op, Relation, Type, Value};

/// The place of the any-hit shader in a handle.
pub const ANY_HIT_SLOT: u32 = 1;

/// The scratch offset by which another shader reaches a variable.
fn address_of(builder: &mut Builder, variable: Record) -> Value {
    let is_local = variable.base == Value::UNDEF;
    let base = if is_local { Register::Frame.read(builder) } else { variable.base };
    let start = builder.binary(Op::Add, base, variable.offset);
    builder.binary_with(Op::Add, start, variable.constant + if is_local { FRAME_HEADER } else { 0 })
}

/// `binding` has the offset and the stride in the table of hit groups, and the miss shader's index.
pub fn trace_ray(builder: &mut Builder, record: Record, ray: &Ray, binding: [Value; 3], payload: Record) {
    record.describe(builder, ray);
    let used_bits = [0xf, 0xf, 0xffff];
    let binding = [0, 1, 2].map(|index| builder.binary_with(Op::And, binding[index], used_bits[index]));
    record.store(builder, record::BINDING, &binding);
    let (traversal, no_record) = (Register::Traversal.read(builder), builder.undef(Type::B64));
    let [record, payload] = [record, payload].map(|variable| address_of(builder, variable));
    builder.call([traversal, record, payload, no_record], false);
}

/// Does nothing if the record has a null handle.
pub fn execute_callable(builder: &mut Builder, index: Value, data: Record) {
    let handle = handle_in(builder, CALLABLE_TABLE, index);
    let ((shader, shader_record), data) = (shader_of(builder, handle, Value::ZERO), address_of(builder, data));
    let exists = is_nonzero(builder, shader);
    Variables::new(builder, []).when(exists, |Variables { builder, .. }| {
        builder.call([shader, Value::UNDEF, data, shader_record], false);
    });
}

/// Runs a shader of a handle for the incoming ray, if there is one and `is_wanted` holds.
pub fn call_for_ray(builder: &mut Builder, handle: Value, slot: Value, is_wanted: Value, is_tail: bool) {
    let (shader, shader_record) = shader_of(builder, handle, slot);
    let exists = is_nonzero(builder, shader);
    let runs = builder.binary(Op::And, exists, is_wanted);
    Variables::new(builder, []).when(runs, |Variables { builder, .. }| {
        let [ray, payload] = [Register::Ray, Register::Data].map(|register| register.read(builder));
        builder.call([shader, ray, payload, shader_record], is_tail);
    });
}

/// Commits the incoming ray's candidate unless its any-hit shader ignored it, or `applies` fails.
/// Says whether it did, and whether that ends the ray.
pub fn follow_verdict(builder: &mut Builder, applies: Value) -> [Value; 2] {
    let record = Record::incoming(builder);
    let verdict = record.get(builder, record::VERDICT);
    let [ignore, terminate] = [Verdict::Ignore, Verdict::Terminate].map(|verdict| builder.word(verdict as u32));
    let is_accepted = builder.compare(Relation::UNEQUAL, verdict, ignore);
    let is_accepted = builder.binary(Op::And, is_accepted, applies);
    let mut ends = Variables::new(builder, [Value::FALSE]);
    ends.when(is_accepted, |Variables { builder, values, .. }| {
        let terminates = builder.compare(Relation::EQUAL, verdict, terminate);
        values[0] = record.commit(builder, None, terminates);
    });
    [is_accepted, ends.values[0]]
}

/// Says whether the hit was accepted, and whether that ends the ray.
pub fn report_intersection(builder: &mut Builder, t: Value, kind: Value) -> [Value; 2] {
    let record = Record::incoming(builder);
    let is_in_range = record.spans(builder, t);
    let mut outcome = Variables::new(builder, [Value::FALSE; 2]);
    outcome.when(is_in_range, |Variables { builder, values, .. }| {
        record.store(builder, Hit::Candidate as u32 + record::HIT_T, &[t, kind]);
        record.set_verdict(builder, Verdict::Accept);
        let is_opaque = record.property(builder, Property::IsOpaque, Hit::Candidate)[0];
        let needs_shader = builder.unary(Op::Not, is_opaque);
        let (shader_record, handle_bytes) =
            (Register::ShaderRecord.read(builder), builder.constant(Type::B64, HANDLE_BYTES.into()));
        let (handle, slot) = (builder.binary(Op::Sub, shader_record, handle_bytes), builder.word(ANY_HIT_SLOT));
        call_for_ray(builder, handle, slot, needs_shader, false);
        *values = follow_verdict(builder, Value::TRUE);
    });
    outcome.values
}
