//! The core instructions with one or two operands: sorts them out, and compares.

use crate::front::errors::{mistyped, require, unsupported};
use crate::front::types::Scalar;
use crate::front::values::Entry;
use crate::front::{Result, Translator};
use crate::hir::{Op, Relation, Value};

/// A 4x4 matrix, or one lane's share of a cooperative one.
const MAX_SCALARS: u32 = 16;

const LESS: Relation = Relation::LESS;
const EQUAL: Relation = Relation::EQUAL;
const GREATER: Relation = Relation::GREATER;
const SIGNED: Relation = Relation::SIGNED;
const UNORDERED: Relation = Relation::UNORDERED;

/// The HIR operation that a binary instruction is for each scalar of this kind, if it is one. The
/// low bits of these integer results depend on no higher ones, so they serve every width.
#[inline(always)]
pub fn direct_operation(op: spirv::Op, scalar: Scalar) -> Option<Op> {
    use spirv::Op::*;
    let (is_int, is_bool, is_unpacked) =
        (scalar.is_int(), scalar == Scalar::Bool, matches!(scalar, Scalar::F32 | Scalar::F64));
    let (direct, fits) = match op {
        IAdd => (Op::Add, is_int),
        ISub => (Op::Sub, is_int),
        IMul => (Op::Mul, is_int),
        BitwiseAnd => (Op::And, is_int),
        BitwiseOr => (Op::Or, is_int),
        BitwiseXor => (Op::Xor, is_int),
        LogicalAnd => (Op::And, is_bool),
        LogicalOr => (Op::Or, is_bool),
        LogicalNotEqual => (Op::Xor, is_bool),
        FAdd => (Op::FAdd, is_unpacked),
        FMul => (Op::FMul, is_unpacked),
        _ => return None,
    };
    fits.then_some(direct)
}

impl Translator<'_> {
    /// For an instruction with one operand, `b` is `a`.
    #[inline]
    pub(in crate::front) fn arithmetic(&mut self, op: spirv::Op, result: Entry, a: Entry, b: Entry) -> Result<Entry> {
        use spirv::Op::*;
        require([result.len, a.len, b.len].iter().all(|len| (1..=MAX_SCALARS).contains(len)))?;
        let operands = [a, b];
        match op {
            FAdd | FSub | FMul | FDiv | FMod | FRem | FNegate | VectorTimesScalar | MatrixTimesScalar => {
                self.float_arithmetic(op, result, operands)
            }
            IAdd | ISub | IMul | BitwiseAnd | BitwiseOr | BitwiseXor | LogicalAnd | LogicalOr | LogicalNotEqual => {
                self.direct(direct_operation(op, result.scalar).ok_or_else(mistyped)?, result, operands)
            }
            Not | LogicalNot => self.complement(result, a),
            LogicalEqual => {
                self.arithmetic(LogicalNotEqual, result, a, b).and_then(|differ| self.complement(result, differ))
            }
            Any => self.fold_truths(Op::Or, result, a),
            All => self.fold_truths(Op::And, result, a),
            SNegate | UDiv | SDiv | UMod | SRem | SMod | ShiftLeftLogical | ShiftRightLogical
            | ShiftRightArithmetic | BitReverse | BitCount => self.integer_arithmetic(op, result, operands),
            IAddCarry | ISubBorrow | UMulExtended | SMulExtended => self.extended_arithmetic(op, result, operands),
            Bitcast => self.bitcast(result, a),
            ConvertFToU | ConvertFToS | ConvertSToF | ConvertUToF | UConvert | SConvert | FConvert | QuantizeToF16
            | ConvertPtrToU | ConvertUToPtr => self.conversion(op, result, a),
            Dot | OuterProduct | Transpose | VectorTimesMatrix | MatrixTimesVector | MatrixTimesMatrix => {
                self.matrix_arithmetic(op, result, operands)
            }
            IEqual => self.compare_integers(EQUAL, result, operands),
            INotEqual => self.compare_integers(LESS | GREATER, result, operands),
            ULessThan => self.compare_integers(LESS, result, operands),
            ULessThanEqual => self.compare_integers(LESS | EQUAL, result, operands),
            UGreaterThan => self.compare_integers(GREATER, result, operands),
            UGreaterThanEqual => self.compare_integers(GREATER | EQUAL, result, operands),
            SLessThan => self.compare_integers(SIGNED | LESS, result, operands),
            SLessThanEqual => self.compare_integers(SIGNED | LESS | EQUAL, result, operands),
            SGreaterThan => self.compare_integers(SIGNED | GREATER, result, operands),
            SGreaterThanEqual => self.compare_integers(SIGNED | GREATER | EQUAL, result, operands),
            FOrdEqual => self.compare_floats(EQUAL, result, operands),
            FOrdNotEqual => self.compare_floats(LESS | GREATER, result, operands),
            FOrdLessThan => self.compare_floats(LESS, result, operands),
            FOrdLessThanEqual => self.compare_floats(LESS | EQUAL, result, operands),
            FOrdGreaterThan => self.compare_floats(GREATER, result, operands),
            FOrdGreaterThanEqual => self.compare_floats(GREATER | EQUAL, result, operands),
            FUnordEqual => self.compare_floats(UNORDERED | EQUAL, result, operands),
            FUnordNotEqual => self.compare_floats(UNORDERED | LESS | GREATER, result, operands),
            FUnordLessThan => self.compare_floats(UNORDERED | LESS, result, operands),
            FUnordLessThanEqual => self.compare_floats(UNORDERED | LESS | EQUAL, result, operands),
            FUnordGreaterThan => self.compare_floats(UNORDERED | GREATER, result, operands),
            FUnordGreaterThanEqual => self.compare_floats(UNORDERED | GREATER | EQUAL, result, operands),
            IsNan => self.compare_floats(UNORDERED, result, [a, a]),
            IsInf => {
                require(a.scalar.is_float())?;
                let magnitude = self.map(a, [a], |this, [x]| this.builder.unary(Op::FAbs, x));
                let infinity = self.map(a, [a], |this, [x]| this.float_like(x, f64::INFINITY));
                self.compare_floats(EQUAL, result, [magnitude, infinity])
            }
            _ => Err(unsupported(format_args!("Op{op:?}"))),
        }
    }

    #[inline(always)]
    pub(in crate::front) fn direct(&mut self, op: Op, result: Entry, [a, b]: [Entry; 2]) -> Result<Entry> {
        require(a.is_like(result) && b.is_like(result))?;
        let ty = result.scalar.hir();
        Ok(self.produce(result, |this, index| {
            this.builder.pure(op, ty, [this.at(a, index), this.at(b, index), Value::UNDEF], 0)
        }))
    }

    fn complement(&mut self, result: Entry, a: Entry) -> Result<Entry> {
        require(a.is_like(result) && (a.scalar.is_int() || a.scalar == Scalar::Bool))?;
        Ok(self.map(result, [a], |this, [x]| this.builder.unary(Op::Not, x)))
    }

    fn fold_truths(&mut self, op: Op, result: Entry, vector: Entry) -> Result<Entry> {
        require(vector.scalar == Scalar::Bool)?;
        let all = (1..vector.len)
            .fold(self.at(vector, 0), |so_far, index| self.builder.binary(op, so_far, self.at(vector, index)));
        self.assemble(result, &[all])
    }

    #[inline]
    fn compare_integers(&mut self, relation: Relation, result: Entry, [a, b]: [Entry; 2]) -> Result<Entry> {
        require(a.scalar.is_int() && b.is_like(a) && result.scalar == Scalar::Bool && result.len == a.len)?;
        let is_signed = relation.contains(SIGNED);
        Ok(self.map(result, [a, b], |this, pair| {
            let [x, y] = pair.map(|value| this.extend(value, a.scalar, is_signed));
            this.note_constants([x, y], |bits| match a.scalar {
                _ if !is_signed => bits as f64,
                Scalar::I64 => bits.cast_signed() as f64,
                _ => f64::from(bits as i32),
            });
            this.builder.compare(relation, x, y)
        }))
    }

    #[inline]
    fn compare_floats(&mut self, relation: Relation, result: Entry, [a, b]: [Entry; 2]) -> Result<Entry> {
        require(a.scalar.is_float() && b.is_like(a) && result.scalar == Scalar::Bool && result.len == a.len)?;
        Ok(self.map(result, [a, b], |this, [x, y]| {
            if a.scalar == Scalar::F32 {
                this.note_constants([x, y], |bits| f32::from_bits(bits as u32).into());
            }
            this.builder.compare_floats(relation, x, y)
        }))
    }

    /// Tells the unroller of a comparison that may be a counter's.
    #[inline]
    fn note_constants(&mut self, [a, b]: [Value; 2], number: impl Fn(u64) -> f64) {
        if self.flow.is_unrolling()
            && let Some(a) = self.builder.function.wide_constant(a)
            && let Some(b) = self.builder.function.wide_constant(b)
        {
            self.flow.note_comparison([number(a), number(b)]);
        }
    }
}
