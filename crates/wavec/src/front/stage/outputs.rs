//! Collects what a shader has written to its outputs, and hands it to the code that ends the stage.

use super::places::{Place, Qualifiers, Source};
use crate::abi::Varying;
use crate::front::errors::{beyond_limit, require, unsupported};
use crate::front::types::Scalar;
use crate::front::{Result, Translator};
use crate::hir::{Op, Type, Value};
use crate::stage::{fragment, vertex};
use spirv::BuiltIn;

impl Translator<'_> {
    /// Visits each scalar of the outputs that may have been written, if the shader gets to its end.
    fn for_each_output(&mut self, mut visit: impl FnMut(&mut Self, Place, Value) -> Result<()>) -> Result<()> {
        if !self.builder.is_reachable() {
            return Ok(());
        }
        let (mut next, mut invariant) = (0, Vec::new());
        for variable in 0..self.io.output_variables.len() {
            let whole = self.load(self.io.output_variables[variable], &[])?;
            for index in 0..whole.len {
                let (place, value) = (self.io.outputs[next], self.at(whole, index));
                next += 1;
                if self.builder.function[value].op != Op::Undef {
                    invariant.extend(place.qualifiers.contains(Qualifiers::INVARIANT).then_some(value));
                    visit(self, place, value)?;
                }
            }
        }
        if !invariant.is_empty() {
            self.builder.function.make_invariant(invariant);
        }
        Ok(())
    }

    pub(super) fn end_vertex_shader(&mut self) -> Result<()> {
        let length = |array: BuiltIn| {
            let is_in = |place: &&Place| matches!(place.source, Source::BuiltIn(found, _) if found == array);
            self.io.outputs.iter().filter(is_in).count() as u32
        };
        let [clip_distances, cull_distances] = [BuiltIn::ClipDistance, BuiltIn::CullDistance].map(length);
        let mut outputs = vertex::Outputs { clip_distances, cull_distances, ..Default::default() };
        self.for_each_output(|this, place, value| {
            let words = outputs.varyings.as_flattened_mut();
            let (built_in, index) = match (place.source, this.builder.ty(value)) {
                (Source::BuiltIn(built_in, index), _) => (built_in, usize::from(index)),
                (Source::Word(word), Type::B64) => {
                    words[word.into()..][..2].copy_from_slice(&this.builder.split(value));
                    return Ok(());
                }
                (Source::Word(word), Type::B16) if this.widens_varyings() => {
                    words[usize::from(word)] = this.convert_float(value, Type::B32);
                    return Ok(());
                }
                (Source::Word(word), ty) => {
                    let high = (ty == Type::B16).then(|| this.builder.undef(ty));
                    words[usize::from(word)] = high.map_or(value, |high| this.builder.pack(value, high));
                    return Ok(());
                }
            };
            let first_word = |varying: Varying| 4 * usize::from(varying.slot());
            let home = match (built_in, place.scalar, index) {
                (BuiltIn::Position, Scalar::F32, ..4) => &mut outputs.position[index],
                (BuiltIn::PointSize, Scalar::F32, 0) => &mut outputs.point_size,
                (BuiltIn::ClipDistance, Scalar::F32, _) => &mut words[first_word(Varying::ClipDistances(0)) + index],
                (BuiltIn::CullDistance, Scalar::F32, _) => &mut words[first_word(Varying::CullDistances(0)) + index],
                (BuiltIn::Layer, Scalar::I32, 0) => &mut outputs.layer,
                (BuiltIn::ViewportIndex, Scalar::I32, 0) => &mut words[first_word(Varying::ViewportIndex)],
                _ => return Err(unsupported(format_args!("a vertex shader's {built_in:?} of this type"))),
            };
            *home = value;
            Ok(())
        })?;
        vertex::end(self.builder, self.options, &mut outputs)
    }

    pub(super) fn end_fragment_shader(&mut self) -> Result<()> {
        let mut outputs = fragment::Outputs::default();
        self.for_each_output(|this, Place { source, scalar, qualifiers }, value| {
            require(scalar.is_number() && scalar.bytes() <= 4)?;
            let home = match source {
                Source::Word(word) => {
                    let location = usize::from(word / 4) + usize::from(qualifiers.contains(Qualifiers::SECOND_SOURCE));
                    let color = outputs.colors.get_mut(location);
                    let color = color.ok_or_else(|| beyond_limit(&format!("location {location}"), "8 colours"))?;
                    &mut color[usize::from(word % 4)]
                }
                Source::BuiltIn(BuiltIn::FragDepth, 0) => &mut outputs.depth,
                Source::BuiltIn(BuiltIn::FragStencilRefEXT, 0) => &mut outputs.stencil,
                Source::BuiltIn(BuiltIn::SampleMask, 0) => &mut outputs.sample_mask,
                Source::BuiltIn(BuiltIn::SampleMask, _) => return Ok(()),
                Source::BuiltIn(other, _) => return Err(unsupported(format_args!("a fragment shader's {other:?}"))),
            };
            *home = match scalar.is_float() {
                true => this.convert_float(value, Type::B32),
                false => this.convert_integer(value, scalar, Scalar::I32, qualifiers.contains(Qualifiers::SIGNED)),
            };
            Ok(())
        })?;
        fragment::end(self.builder, self.options.chip, &self.options.graphics.color_output, outputs);
        Ok(())
    }
}
