//! Answers questions about an image from the fields of its descriptor.

use super::image::Image;
use crate::abi::{Conventions, Field};
use crate::front::errors::require;
use crate::front::types::Scalar;
use crate::front::values::{Entry, Scalars};
use crate::front::{Result, Translator};
use crate::hir::{Op, Relation, Value};

const BUFFER_STRIDE: Field = Field(48, 14);
const BUFFER_RECORDS: Field = Field(64, 32);
const IMAGE_TYPE: Field = Field(124, 4);
const TYPE_2D: u32 = 9;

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
        let fields = &Conventions::of(self.options.chip).image;
        let answers = self.with_image(image, |this, descriptor| {
            let answers = match op {
                _ if image.is_buffer() => {
                    return Ok(Scalars::from_slice(&[this.texel_buffer_length(descriptor)]));
                }
                _ if is_size => this.image_size(image, descriptor, level),
                spirv::Op::ImageQueryLevels => {
                    Scalars::from_slice(&[this.span(descriptor, fields.base_level, fields.last_level)])
                }
                _ => {
                    let (one, logarithm) = (this.builder.word(1), this.field(descriptor, fields.last_level));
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

    fn texel_buffer_length(&mut self, descriptor: Value) -> Value {
        let records = self.field(descriptor, BUFFER_RECORDS);
        if !Conventions::of(self.options.chip).counts_texel_bytes {
            return records;
        }
        // A null descriptor has no stride.
        let stride = self.field(descriptor, BUFFER_STRIDE);
        let stride = self.builder.binary_with(Op::MaxU, stride, 1);
        self.builder.divide_unsigned(records, stride).0
    }

    pub(super) fn image_size(&mut self, image: &Image, descriptor: Value, level: Value) -> Scalars {
        let fields = &Conventions::of(self.options.chip).image;
        let base = if image.ty.multisampled { Value::ZERO } else { self.field(descriptor, fields.base_level) };
        let level = self.builder.binary(Op::Add, base, level);
        let mut size = Scalars::new();
        for side in 0..image.sides() as usize {
            // The faces of a cube are square, and the height is the cheaper field.
            let last = self.field(descriptor, fields.sides[if image.is_cube() { 1 } else { side }]);
            let full = self.builder.binary_with(Op::Add, last, 1);
            let reduced = self.builder.binary(Op::ShrU, full, level);
            size.push(self.builder.binary_with(Op::MaxU, reduced, 1));
        }
        if image.ty.arrayed {
            let (layers, faces) = (self.layers(descriptor), self.builder.word(if image.is_cube() { 6 } else { 1 }));
            size.push(self.builder.divide_unsigned(layers, faces).0);
        }
        if let (Some(flag), [_, _, depth]) = (fields.is_sliced, &mut *size)
            && image.sides() == 3
            && image.is_storage()
        {
            let is_sliced = self.field_equals(descriptor, flag, 1);
            let slices = self.span(descriptor, fields.base_layer, fields.last_layer);
            *depth = self.builder.select(is_sliced, slices, *depth);
        }
        size
    }

    /// An array view of an image with one layer may have a plain 2D descriptor.
    fn layers(&mut self, descriptor: Value) -> Value {
        let fields = &Conventions::of(self.options.chip).image;
        let layers = self.span(descriptor, fields.base_layer, fields.last_layer);
        if !fields.has_pitch_for_layers {
            return layers;
        }
        let (is_plain, one) = (self.field_equals(descriptor, IMAGE_TYPE, TYPE_2D), self.builder.word(1));
        self.builder.select(is_plain, one, layers)
    }

    /// How many numbers there are from one field to another.
    fn span(&mut self, descriptor: Value, first: Field, last: Field) -> Value {
        let (first, last) = (self.field(descriptor, first), self.field(descriptor, last));
        let distance = self.builder.binary(Op::Sub, last, first);
        self.builder.binary_with(Op::Add, distance, 1)
    }
}
