//! The instructions, variables and built-ins of ray tracing and ray queries.

use super::errors::{first, invalid, mistyped, require, unsupported};
use super::memory::{Pointer, Root};
use super::types::{Scalar, TypeId};
use super::values::Entry;
use super::{Result, Translator};
use crate::hir::{Access, DescriptorPart, Space, Type, Value};
use crate::ray::{self, Hit, Property, Ray, RayStage, Record, Register, Verdict};
use spirv::{BuiltIn, ExecutionModel, Op, StorageClass};
use std::ops::RangeInclusive;
use wavec_spirv::Id;

/// Vulkan's `maxRayHitAttributeSize`.
const MAX_ATTRIBUTE_BYTES: u32 = 32;

const GET_VERTICES: Op = Op::RayQueryGetIntersectionTriangleVertexPositionsKHR;

/// The instructions that may name a payload, callable data or a query.
pub const OPCODES: [RangeInclusive<u32>; 4] = [
    Op::TraceRayKHR as u32..=Op::ExecuteCallableKHR as u32,
    Op::RayQueryInitializeKHR as u32..=Op::RayQueryGetIntersectionTypeKHR as u32,
    Op::RayQueryGetRayTMinKHR as u32..=Op::RayQueryGetIntersectionWorldToObjectKHR as u32,
    GET_VERTICES as u32..=GET_VERTICES as u32,
];

pub fn stage_of(model: ExecutionModel) -> Option<RayStage> {
    Some(match model {
        ExecutionModel::RayGenerationKHR => RayStage::Generation,
        ExecutionModel::MissKHR => RayStage::Miss,
        ExecutionModel::ClosestHitKHR => RayStage::ClosestHit,
        ExecutionModel::AnyHitKHR => RayStage::AnyHit,
        ExecutionModel::IntersectionKHR => RayStage::Intersection,
        ExecutionModel::CallableKHR => RayStage::Callable,
        _ => return None,
    })
}

/// What a query's instruction asks for.
pub fn queried_property(op: Op) -> Option<Property> {
    Some(match op {
        Op::RayQueryGetRayFlagsKHR => Property::Flags,
        Op::RayQueryGetRayTMinKHR => Property::TMin,
        Op::RayQueryGetWorldRayOriginKHR => Property::WorldOrigin,
        Op::RayQueryGetWorldRayDirectionKHR => Property::WorldDirection,
        Op::RayQueryGetIntersectionTypeKHR => Property::Type,
        Op::RayQueryGetIntersectionTKHR => Property::T,
        Op::RayQueryGetIntersectionFrontFaceKHR => Property::IsFrontFace,
        Op::RayQueryGetIntersectionCandidateAABBOpaqueKHR => Property::IsOpaque,
        Op::RayQueryGetIntersectionBarycentricsKHR => Property::Barycentrics,
        Op::RayQueryGetIntersectionPrimitiveIndexKHR => Property::Primitive,
        Op::RayQueryGetIntersectionGeometryIndexKHR => Property::Geometry,
        Op::RayQueryGetIntersectionInstanceIdKHR => Property::InstanceIndex,
        Op::RayQueryGetIntersectionInstanceCustomIndexKHR => Property::CustomIndex,
        Op::RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR => Property::BindingOffset,
        Op::RayQueryGetIntersectionObjectRayOriginKHR => Property::ObjectOrigin,
        Op::RayQueryGetIntersectionObjectRayDirectionKHR => Property::ObjectDirection,
        GET_VERTICES => Property::Vertices,
        Op::RayQueryGetIntersectionObjectToWorldKHR => Property::ObjectToWorld,
        Op::RayQueryGetIntersectionWorldToObjectKHR => Property::WorldToObject,
        _ => return None,
    })
}

fn built_in_property(built_in: BuiltIn) -> Option<Property> {
    Some(match built_in {
        BuiltIn::IncomingRayFlagsKHR => Property::Flags,
        BuiltIn::CullMaskKHR => Property::CullMask,
        BuiltIn::RayTminKHR => Property::TMin,
        BuiltIn::RayTmaxKHR => Property::T,
        BuiltIn::WorldRayOriginKHR => Property::WorldOrigin,
        BuiltIn::WorldRayDirectionKHR => Property::WorldDirection,
        BuiltIn::HitKindKHR => Property::Kind,
        BuiltIn::PrimitiveId => Property::Primitive,
        BuiltIn::RayGeometryIndexKHR => Property::Geometry,
        BuiltIn::InstanceId => Property::InstanceIndex,
        BuiltIn::InstanceCustomIndexKHR => Property::CustomIndex,
        BuiltIn::ObjectRayOriginKHR => Property::ObjectOrigin,
        BuiltIn::ObjectRayDirectionKHR => Property::ObjectDirection,
        BuiltIn::HitTriangleVertexPositionsKHR => Property::Vertices,
        BuiltIn::ObjectToWorldKHR => Property::ObjectToWorld,
        BuiltIn::WorldToObjectKHR => Property::WorldToObject,
        _ => return None,
    })
}

impl Translator<'_> {
    #[inline]
    pub(super) fn ray_stage(&self) -> Option<RayStage> {
        self.builder.function.interface.ray_stage
    }

    fn require_stage(&self, what: impl std::fmt::Debug, stages: &[RayStage]) -> Result<()> {
        let is_allowed = self.ray_stage().is_some_and(|stage| stages.contains(&stage));
        if is_allowed { Ok(()) } else { Err(invalid(format_args!("{what:?} is not allowed in this stage"))) }
    }

    /// The hit that this stage's built-ins and attributes describe.
    fn own_hit(&self) -> Hit {
        if matches!(self.ray_stage(), Some(RayStage::AnyHit | RayStage::Intersection)) {
            Hit::Candidate
        } else {
            Hit::Committed
        }
    }

    /// A variable that a ray-tracing shader gets from the one that calls it.
    pub(super) fn incoming_variable(&mut self, class: StorageClass, pointee: TypeId) -> Result<Pointer> {
        use RayStage::*;
        self.require_stage(class, &[Generation, Miss, ClosestHit, AnyHit, Intersection, Callable])?;
        let in_scratch = Pointer::new(Root::Memory(Space::Scratch), pointee);
        Ok(match class {
            StorageClass::ShaderRecordBufferKHR => Pointer {
                root: Root::Memory(Space::Global),
                base: Register::ShaderRecord.read(self.builder),
                access: Access::READ_ONLY,
                is_explicit: true,
                ..in_scratch
            },
            StorageClass::HitAttributeKHR if self.types[pointee].size > MAX_ATTRIBUTE_BYTES => {
                return Err(super::errors::beyond_limit(
                    "the size of the hit attributes",
                    format_args!("{MAX_ATTRIBUTE_BYTES} bytes"),
                ));
            }
            StorageClass::HitAttributeKHR => {
                Pointer { base: Register::Ray.read(self.builder), constant: self.own_hit().attributes(), ..in_scratch }
            }
            _ => Pointer { base: Register::Data.read(self.builder), ..in_scratch },
        })
    }

    /// The scalars of a built-in, if it is one of ray tracing.
    pub(super) fn ray_built_in(&mut self, built_in: BuiltIn) -> Option<Vec<Value>> {
        let stage = self.ray_stage()?;
        match built_in {
            BuiltIn::LaunchSizeKHR => Some(ray::launch_size(self.builder).to_vec()),
            BuiltIn::LaunchIdKHR => {
                let id = Register::LaunchId.read(self.builder);
                Some((0..3).map(|axis| self.builder.extract(id, axis)).collect())
            }
            _ => {
                let property = built_in_property(built_in)?;
                let hit = if (stage, property) == (RayStage::Intersection, Property::T) {
                    Hit::Committed
                } else {
                    self.own_hit()
                };
                Some(Record::incoming(self.builder).property(self.builder, property, hit))
            }
        }
    }

    /// The address in the descriptor of an acceleration structure.
    pub(super) fn load_acceleration_structure(&mut self, pointer: &Pointer) -> Result<Entry> {
        let words = self.with_elements([pointer], |this, [element]| {
            let descriptor = this.descriptor(pointer, element, DescriptorPart::Resource, Type::B128)?;
            Ok([0, 1].map(|word| this.builder.extract(descriptor, word)))
        })?;
        let address = self.builder.vector(&words);
        self.assemble(self.types.entry(pointer.pointee), &[address])
    }

    /// A query, a payload or callable data.
    fn in_scratch(&mut self, id: Id) -> Result<Record> {
        let pointer = self.entry(id).and_then(|entry| self.pointer(entry))?;
        let Root::Memory(Space::Scratch) = pointer.root else { return Err(mistyped()) };
        Ok(Record { base: pointer.base, offset: pointer.offset, constant: pointer.constant })
    }

    fn ray(
        &mut self,
        [top_level, flags, cull_mask]: [Id; 3],
        [origin, t_min, direction, t_max]: [Id; 4],
    ) -> Result<Ray> {
        let mut point = |id: Id| {
            let value = self.value(id)?;
            require(value.scalar == Scalar::F32 && value.len == 3).map(|()| [0, 1, 2].map(|axis| self.at(value, axis)))
        };
        Ok(Ray {
            origin: point(origin)?,
            direction: point(direction)?,
            top_level: self.scalar(top_level, Scalar::I64)?,
            flags: self.scalar(flags, Scalar::I32)?,
            cull_mask: self.scalar(cull_mask, Scalar::I32)?,
            t_min: self.scalar(t_min, Scalar::F32)?,
            t_max: self.scalar(t_max, Scalar::F32)?,
        })
    }

    /// Translates an instruction without a result.
    pub(super) fn ray_statement(&mut self, op: Op, operands: &[u32]) -> Result<()> {
        use RayStage::*;
        match op {
            Op::TraceRayKHR => {
                self.require_stage(op, &[Generation, ClosestHit, Miss])?;
                let [top_level, flags, mask, offset, stride, miss, origin, t_min, direction, t_max, payload] =
                    first(operands)?;
                let ray = self.ray([top_level, flags, mask], [origin, t_min, direction, t_max])?;
                let binding = [self.index(offset)?, self.index(stride)?, self.index(miss)?];
                let (record, payload) =
                    (Record::local(self.borrow_scratch(ray::RECORD_BYTES)?), self.in_scratch(payload)?);
                ray::trace_ray(self.builder, record, &ray, binding, payload);
            }
            Op::ExecuteCallableKHR => {
                self.require_stage(op, &[Generation, ClosestHit, Miss, Callable])?;
                let [index, data] = first(operands)?;
                let (index, data) = (self.index(index)?, self.in_scratch(data)?);
                ray::execute_callable(self.builder, index, data);
            }
            Op::IgnoreIntersectionKHR | Op::TerminateRayKHR => {
                self.require_stage(op, &[AnyHit])?;
                let verdict = if op == Op::TerminateRayKHR { Verdict::Terminate } else { Verdict::Ignore };
                Record::incoming(self.builder).set_verdict(self.builder, verdict);
            }
            _ => return self.query_statement(op, operands),
        }
        Ok(())
    }

    fn query_statement(&mut self, op: Op, operands: &[u32]) -> Result<()> {
        let query = self.in_scratch(first::<1>(operands)?[0])?;
        match op {
            Op::RayQueryInitializeKHR => {
                let [_, top_level, flags, mask, origin, t_min, direction, t_max] = first(operands)?;
                let ray = self.ray([top_level, flags, mask], [origin, t_min, direction, t_max])?;
                query.initialize(self.builder, &ray);
            }
            Op::RayQueryTerminateKHR => query.terminate(self.builder),
            Op::RayQueryGenerateIntersectionKHR => {
                let t = self.scalar(first::<2>(operands)?[1], Scalar::F32)?;
                query.generate(self.builder, t);
            }
            _ => {
                query.commit(self.builder, None, Value::FALSE);
            }
        }
        Ok(())
    }

    /// Translates an instruction with a result.
    pub(super) fn ray_operation(&mut self, op: Op, ty: Id, operands: &[u32]) -> Result<Entry> {
        let (result, [subject]) = (self.value_type(ty)?, first(operands)?);
        let scalars = match (op, queried_property(op)) {
            (_, Some(property)) => {
                let is_committed =
                    operands.get(1).map(|&id| self.constant_integer(id)).transpose()?.is_some_and(|which| which != 0);
                self.in_scratch(subject)?.property(
                    self.builder,
                    property,
                    if is_committed { Hit::Committed } else { Hit::Candidate },
                )
            }
            (Op::RayQueryProceedKHR, _) => {
                let query = self.in_scratch(subject)?;
                vec![ray::proceed(self.builder, query, query.query_stack())]
            }
            (Op::ReportIntersectionKHR, _) => {
                self.require_stage(op, &[RayStage::Intersection])?;
                let (t, kind) = (self.scalar(subject, Scalar::F32)?, self.index(first::<2>(operands)?[1])?);
                let [is_accepted, ends_ray] = ray::report_intersection(self.builder, t, kind);
                self.end_shader_if(ends_ray)?;
                vec![is_accepted]
            }
            (Op::ConvertUToAccelerationStructureKHR, _) => {
                let address = self.value(subject)?;
                let words = self.scalars(address);
                require(matches!((address.scalar, address.len), (Scalar::I64, 1) | (Scalar::I32, 2)))?;
                vec![self.builder.vector(&words)]
            }
            _ => return Err(unsupported(format_args!("Op{op:?}"))),
        };
        self.assemble(result, &scalars)
    }
}
