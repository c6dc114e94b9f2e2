//! GLSL.std.450's conversions between floats and the fields of a word.

use crate::front::errors::require;
use crate::front::types::Scalar;
use crate::front::values::{Entry, Scalars};
use crate::front::{Result, Translator};
use crate::hir::{Op, Type};
use spirv::GlslStd450Op as Glsl;

/// The fields of a format, whether they are signed, and the field that stands for 1.0.
fn fields(op: Glsl) -> (Scalar, bool, f64) {
    match op {
        Glsl::PackSnorm4x8 | Glsl::UnpackSnorm4x8 => (Scalar::I8, true, 127.0),
        Glsl::PackUnorm4x8 | Glsl::UnpackUnorm4x8 => (Scalar::I8, false, 255.0),
        Glsl::PackSnorm2x16 | Glsl::UnpackSnorm2x16 => (Scalar::I16, true, 32767.0),
        Glsl::PackUnorm2x16 | Glsl::UnpackUnorm2x16 => (Scalar::I16, false, 65535.0),
        _ => (Scalar::F16, true, 1.0),
    }
}

impl Translator<'_> {
    pub(super) fn pack_floats(&mut self, op: Glsl, result: Entry, floats: Entry) -> Result<Entry> {
        let (field, is_signed, one) = fields(op);
        require(floats.scalar == Scalar::F32 && floats.len * field.bytes() == 4)?;
        if field == Scalar::I16 {
            let op = if is_signed { Op::PackSnorm } else { Op::PackUnorm };
            let word = self.builder.binary(op, self.at(floats, 0), self.at(floats, 1));
            return self.assemble(result, &[word]);
        }
        let mut parts: Scalars = self.scalars(floats);
        for part in &mut parts {
            if field == Scalar::F16 {
                *part = self.convert_float(*part, Type::B16);
                continue;
            }
            let raised = self.with_float(Op::FMax, *part, if is_signed { -1.0 } else { 0.0 });
            let clamped = self.with_float(Op::FMin, raised, 1.0);
            let scaled = self.scale(clamped, one);
            let rounded = self.builder.unary(Op::FRound, scaled);
            *part = self.float_to_integer(rounded, field, is_signed);
        }
        let word = self.join(&parts, field);
        self.assemble(result, &[word])
    }

    pub(super) fn unpack_floats(&mut self, op: Glsl, result: Entry, word: Entry) -> Result<Entry> {
        let (field, is_signed, one) = fields(op);
        require(word.scalar == Scalar::I32 && result.scalar == Scalar::F32 && result.len * field.bytes() == 4)?;
        Ok(self.produce(result, |this, index| {
            let part = this.part_of_word(this.at(word, 0), field, index);
            if field == Scalar::F16 {
                return this.convert_float(part, Type::B32);
            }
            let integer = this.extend(part, field, is_signed);
            let float = this.builder.convert(if is_signed { Op::SToF } else { Op::UToF }, Type::B32, integer);
            let scaled = this.scale(float, 1.0 / one);
            if is_signed { this.with_float(Op::FMax, scaled, -1.0) } else { scaled }
        }))
    }
}
