//! Sends each instruction of a block's body to the code that translates it.

use super::constants::undef;
use super::errors::{first, invalid, split, unsupported};
use super::interface::flags_of_fast_math;
use super::ops::MIXED_DOT2;
use super::types::Scalar;
use super::values::Entry;
use super::{Result, Translator};
use crate::hir::FloatFlags;
use spirv::{Decoration, Op};
use wavec_spirv::{Id, Instruction};

impl Translator<'_> {
    /// Translates anything but control flow.
    #[inline]
    pub(super) fn instruction(&mut self, instruction: &Instruction) -> Result<()> {
        use Op::*;
        let operands = instruction.operands;
        let Some(op) = instruction.op() else { return self.newer_instruction(instruction) };
        let (id, result) = match (op, operands) {
            (Load, &[_, id, pointer, ref access @ ..]) => (id, self.load(pointer, access)?),
            (Store, &[pointer, value, ref access @ ..]) => return self.store(pointer, value, access),
            (AccessChain | InBoundsAccessChain, &[ty, id, base, ref indices @ ..]) => {
                (id, self.access_chain(ty, base, indices)?)
            }
            (Variable, &[ty, id, _, ref initializer @ ..]) => (id, self.local_variable(ty, id, initializer.first())?),
            (Line | NoLine | Nop | AssumeTrueKHR | LifetimeStart | LifetimeStop, _) => return Ok(()),
            (ExtInst | ExtInstWithForwardRefsKHR, &[ty, id, set, code, ref operands @ ..]) => {
                if !self.is_glsl(set)? {
                    return Ok(());
                }
                self.begin_floats(ty, id)?;
                (id, self.glsl(code, ty, operands)?)
            }
            (CopyMemory, _) => return self.copy_memory(operands),
            (ImageWrite, _) => return self.image_write(operands),
            (AtomicStore, _) => return self.atomic_store(operands),
            (ControlBarrier, _) => return self.control_barrier(first(operands)?),
            (MemoryBarrier, _) => return self.memory_barrier(first(operands)?),
            (CooperativeMatrixStoreKHR, _) => return self.cooperative_store(operands),
            (_, &[ty, id, ref operands @ ..]) => (id, self.operation(op, ty, id, operands)?),
            _ => return Err(unsupported(format_args!("Op{op:?} with {} operands", operands.len()))),
        };
        let result = if self.modes.has_non_uniform { self.apply_non_uniform(id, result) } else { result };
        self.values.define(id, result)
    }

    #[inline]
    fn operation(&mut self, op: Op, ty: Id, id: Id, operands: &[u32]) -> Result<Entry> {
        use Op::*;
        let is_in = |first: Op, last: Op| (first as u32..=last as u32).contains(&(op as u32));
        match op {
            CopyObject | ExpectKHR => self.entry(first::<1>(operands)?[0]),
            PtrAccessChain | InBoundsPtrAccessChain => self.pointer_access_chain(ty, operands),
            ArrayLength => self.runtime_array_length(ty, operands),
            PtrEqual | PtrNotEqual | PtrDiff => self.compare_pointers(op, ty, first(operands)?),
            ImageTexelPointer => self.texel_pointer(ty, first(operands)?),
            CooperativeMatrixLoadKHR => self.cooperative_load(ty, operands),
            CooperativeMatrixMulAddKHR => self.cooperative_multiply(ty, operands),
            CooperativeMatrixLengthKHR => self.cooperative_length(ty, first::<1>(operands)?[0]),
            AtomicFAddEXT | AtomicFMinEXT | AtomicFMaxEXT => self.atomic(op, ty, operands),
            _ if is_in(AtomicLoad, AtomicXor) => self.atomic(op, ty, operands),
            _ if is_in(SampledImage, ImageQuerySamples) => self.image_operation(op, ty, operands),
            _ if is_in(GroupNonUniformElect, GroupNonUniformQuadSwap) || op == GroupNonUniformRotateKHR => {
                self.subgroup(op, ty, split::<1>(operands)?.1)
            }
            SubgroupBallotKHR
            | SubgroupFirstInvocationKHR
            | SubgroupReadInvocationKHR
            | SubgroupAllKHR
            | SubgroupAnyKHR
            | SubgroupAllEqualKHR => self.subgroup(op, ty, operands),
            FConvert if self.module.may_use(Decoration::FPRoundingMode) => self.rounded_conversion(ty, id, operands),
            _ => {
                if is_in(FNegate, Dot) || op == FmaKHR {
                    self.begin_floats(ty, id)?;
                }
                self.pure_operation(op, ty, operands)
            }
        }
    }

    /// Translates an instruction whose result depends on its operands' values alone.
    #[inline]
    pub(super) fn pure_operation(&mut self, op: Op, ty: Id, operands: &[u32]) -> Result<Entry> {
        use Op::*;
        let is_in = |first: Op, last: Op| (first as u32..=last as u32).contains(&(op as u32));
        if op == CompositeExtract {
            let ([composite], indices) = split(operands)?;
            return self.extract(composite, indices);
        }
        if !is_in(VectorExtractDynamic, BitCount) && !is_in(SDot, SUDotAccSat) {
            self.require_other_pure(op)?;
        }
        let result = self.value_type(ty)?;
        match op {
            CompositeConstruct => self.construct(result, operands),
            CompositeConstructReplicateEXT => self.replicate(result, first::<1>(operands)?[0]),
            CompositeInsert => self.insert(operands),
            VectorShuffle => self.shuffle(result, operands),
            VectorExtractDynamic => self.extract_dynamic(result, first(operands)?),
            VectorInsertDynamic => self.insert_dynamic(result, first(operands)?),
            CopyLogical => self.copy_logical(result, first::<1>(operands)?[0]),
            Select => self.select(result, first(operands)?),
            Undef => self.filled(result, undef),
            FmaKHR => self.values_like::<3>(result, operands).and_then(|operands| self.fused(result, operands)),
            BitFieldInsert | BitFieldSExtract | BitFieldUExtract => self.bit_field(op, result, operands),
            SDot | UDot | SUDot | SDotAccSat | UDotAccSat | SUDotAccSat => self.integer_dot(op, result, operands),
            _ => {
                let ([a], rest) = split(operands)?;
                let a = self.value(a)?;
                let b = rest.first().map_or(Ok(a), |&b| self.value(b))?;
                match result.scalar {
                    Scalar::Words4 | Scalar::Words8 => self.cooperative_arithmetic(op, result, a, b),
                    _ => self.arithmetic(op, result, a, b),
                }
            }
        }
    }

    fn require_other_pure(&self, op: Op) -> Result<()> {
        match op {
            Op::Undef | Op::CopyLogical | Op::FmaKHR | Op::CompositeConstructReplicateEXT => Ok(()),
            _ => Err(unsupported(format_args!("Op{op:?}"))),
        }
    }

    /// Translates an instruction that the `spirv` crate does not know.
    #[cold]
    fn newer_instruction(&mut self, instruction: &Instruction) -> Result<()> {
        if instruction.opcode != MIXED_DOT2 {
            return Err(unsupported(format_args!("opcode {}", instruction.opcode)));
        }
        let ([ty, id], operands) = instruction.split()?;
        let result = self.mixed_dot(ty, first(operands)?)?;
        self.values.define(id, result)
    }

    /// Sets the flags for the float operations that make up the result `id`.
    #[inline]
    fn begin_floats(&mut self, ty: Id, id: Id) -> Result<()> {
        let scalar = self.value_type(ty)?.scalar;
        let mut flags = self.modes.float_flags(scalar);
        if self.modes.has_float_decorations {
            for found in self.module.decorations(id) {
                match found.decoration {
                    Decoration::NoContraction => flags |= FloatFlags::PRECISE,
                    Decoration::FPFastMathMode => flags = flags_of_fast_math(found.value),
                    _ => {}
                }
            }
        }
        self.builder.float_flags = flags;
        Ok(())
    }

    /// Whether an instruction set is GLSL.std.450, as against one without meaning for the code.
    #[inline]
    fn is_glsl(&self, set: Id) -> Result<bool> {
        let import = self.module.declaration(set).filter(|import| import.is(Op::ExtInstImport));
        let import = import.ok_or_else(|| invalid(format_args!("%{set} is not an instruction set")))?;
        // Debug information is most of some modules, so the name is compared by the word.
        let starts_with = |name: &[u8; 12]| {
            import.operands.get(1..4) == Some(&[0, 1, 2].map(|index| u32::from_le_bytes(name.as_chunks().0[index])))
        };
        if starts_with(b"GLSL.std.450") {
            Ok(true)
        } else if starts_with(b"NonSemantic.") || starts_with(b"OpenCL.Debug") {
            Ok(false)
        } else {
            Err(unsupported(format_args!("the instruction set {:?}", import.string(1)?.0)))
        }
    }
}
