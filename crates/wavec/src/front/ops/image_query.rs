//! Answers questions about an image from the fields of its descriptor.

use super::image::Image;
use crate::front::errors::require;
use crate::front::types::Scalar;
use crate::front::values::{Entry, Scalars};
use crate::front::{Result, Translator};
use crate::hir::{Op, Relation, Value};

/// The first bit and the width of a field: "Image Resource Definition" in the RDNA 3 ISA guide.
#[derive(Clone, Copy)]
struct Field(u32, u32);

/// Each holds one less than the size at level 0.
const SIDES: [Field; 3] = [Field(62, 14), Field(78, 14), Field(128, 13)];
const BASE_LEVEL: Field = Field(108, 4);
/// Of a multisampled image, the logarithm of its samples.
const LAST_LEVEL: Field = Field(112, 4);
const LAST_LAYER: Field = Field(128, 13);
const BASE_LAYER: Field = Field(144, 13);
const TEXEL_BUFFER_LENGTH: Field = Field(64, 32);

impl Translator<'_> {
    pub(super) fn query_image(
        &mut self,
        op: spirv::Op,
        result: Entry,
        image: &Image,
        operands: &[u32],
    ) -> Result<Entry> {
        let is_size = matches!(op, spirv::Op::ImageQuerySize | spirv::Op::ImageQuerySizeLod);
        require(result.scalar.is_int() && (is_size || !image.is_buffer()))?;
        let level = operands.first().map_or(Ok(Value::ZERO), |&id| self.index(id))?;
        let answers = self.with_image(image, |this, descriptor| {
            let answers = match op {
                _ if image.is_buffer() => {
                    return Ok(Scalars::from_slice(&[this.field(descriptor, TEXEL_BUFFER_LENGTH)]));
                }
                _ if is_size => this.image_size(image, descriptor, level),
                spirv::Op::ImageQueryLevels => Scalars::from_slice(&[this.span(descriptor, BASE_LEVEL, LAST_LEVEL)]),
                _ => {
                    let (one, logarithm) = (this.builder.word(1), this.field(descriptor, LAST_LEVEL));
                    Scalars::from_slice(&[this.builder.binary(Op::Shl, one, logarithm)])
                }
            };
            Ok(if this.options.robust_access { this.zero_if_null(descriptor, answers) } else { answers })
        })?;
        let answers: Scalars =
            answers.into_iter().map(|answer| self.convert_integer(answer, Scalar::I32, result.scalar, false)).collect();
        self.assemble(result, &answers)
    }

    /// A null descriptor is all zeros, and any other has a type in its fourth word.
    fn zero_if_null(&mut self, descriptor: Value, answers: Scalars) -> Scalars {
        let word = self.builder.extract(descriptor, 3);
        let is_null = self.builder.compare(Relation::EQUAL, word, Value::ZERO);
        answers.into_iter().map(|answer| self.builder.select(is_null, Value::ZERO, answer)).collect()
    }

    fn image_size(&mut self, image: &Image, descriptor: Value, level: Value) -> Scalars {
        let base = if image.ty.multisampled { Value::ZERO } else { self.field(descriptor, BASE_LEVEL) };
        let level = self.builder.binary(Op::Add, base, level);
        let mut size = Scalars::new();
        for side in 0..image.sides() as usize {
            // The faces of a cube are square, and the height is the cheaper field.
            let last = self.field(descriptor, SIDES[if image.is_cube() { 1 } else { side }]);
            let full = self.builder.binary_with(Op::Add, last, 1);
            let reduced = self.builder.binary(Op::ShrU, full, level);
            size.push(self.builder.binary_with(Op::MaxU, reduced, 1));
        }
        if image.ty.arrayed {
            let (layers, faces) =
                (self.span(descriptor, BASE_LAYER, LAST_LAYER), self.builder.word(if image.is_cube() { 6 } else { 1 }));
            size.push(self.builder.divide_unsigned(layers, faces).0);
        }
        size
    }

    /// How many numbers there are from one field to another.
    fn span(&mut self, descriptor: Value, first: Field, last: Field) -> Value {
        let (first, last) = (self.field(descriptor, first), self.field(descriptor, last));
        let distance = self.builder.binary(Op::Sub, last, first);
        self.builder.binary_with(Op::Add, distance, 1)
    }

    fn field(&mut self, descriptor: Value, Field(start, width): Field) -> Value {
        let (word, offset) = (self.builder.extract(descriptor, start / 32), start % 32);
        if width == 32 {
            return word;
        }
        let Some(rest @ 1..) = (offset + width).checked_sub(32) else {
            return self.builder.bits(Op::BitsU, word, offset, width);
        };
        let (low, high) = (
            self.builder.binary_with(Op::ShrU, word, offset),
            self.field(descriptor, Field(start + width - rest, rest)),
        );
        let raised = self.builder.binary_with(Op::Shl, high, width - rest);
        self.builder.binary(Op::Add, raised, low)
    }
}
