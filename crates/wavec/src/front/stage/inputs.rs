//! Reads inputs: a vertex shader's attributes, and a fragment shader's varyings.

use super::places::{Place, Qualifiers, Source};
use crate::abi::Varying;
use crate::front::errors::{first, invalid, require};
use crate::front::memory::{Pointer, Root, candidates};
use crate::front::types::Scalar;
use crate::front::values::{Entry, Scalars};
use crate::front::{Result, Translator};
use crate::hir::{Attribute, Stage, Type, Value};
use crate::stage::fragment::{Sampling, barycentrics, sample_offset};
use spirv::GlslStd450Op as Glsl;
use wavec_isa::{Features, Op};

impl Translator<'_> {
    /// Reads through a pointer into the inputs. Without `sampling`, each is interpolated as declared.
    pub(in crate::front) fn load_input(
        &mut self,
        pointer: &Pointer,
        result: Entry,
        sampling: Option<Sampling>,
    ) -> Result<Entry> {
        let (steps, mut scalars) = (self.steps(pointer), Scalars::new());
        self.spend(candidates(&steps) * result.len)?;
        // Only a built-in can be refused, so the selection need not stop for that.
        let mut outcome = Ok(());
        for index in pointer.constant..pointer.constant + result.len {
            scalars.push(self.select_scalar(index, &steps, &mut |this, index| {
                let place = this.io.inputs[index as usize];
                this.read_place(place, sampling).unwrap_or_else(|error| {
                    outcome = Err(error);
                    this.builder.undef(place.scalar.hir())
                })
            }));
        }
        outcome?;
        self.assemble(result, &scalars)
    }

    /// `InterpolateAtCentroid`, `InterpolateAtSample` and `InterpolateAtOffset`.
    pub(in crate::front) fn interpolate_at(&mut self, op: Glsl, result: Entry, operands: &[u32]) -> Result<Entry> {
        self.require_fragment(&op)?;
        let entry = self.entry(first::<1>(operands)?[0])?;
        let pointer = self.pointer(entry)?;
        if !matches!(pointer.root, Root::Input { .. }) {
            return Err(invalid(format_args!("{op:?} takes a pointer to an input")));
        }
        require(result.scalar.is_float() && result.is_like(self.as_value_type(pointer.pointee)?))?;
        let samples = self.options.graphics.samples;
        let sampling = match op {
            Glsl::InterpolateAtOffset => {
                let offset = self.image_operand(first::<2>(operands)?[1], 2, true)?;
                Sampling::Offset([offset[0], offset[1]])
            }
            Glsl::InterpolateAtSample if samples > 1 => {
                let sample = self.index(first::<2>(operands)?[1])?;
                Sampling::Offset(sample_offset(self.builder, samples, sample))
            }
            _ => Sampling::Centroid,
        };
        self.load_input(&pointer, result, Some(sampling))
    }

    fn read_place(&mut self, place: Place, sampling: Option<Sampling>) -> Result<Value> {
        let word = match place.source {
            Source::BuiltIn(built_in, index) => return self.graphics_built_in(built_in, index, &place, sampling),
            Source::Word(word) => word,
        };
        if self.stage() == Stage::Fragment {
            return Ok(self.varying(Varying::Location(word / 4), word % 4, &place, sampling));
        }
        let words = &self.io.vertex_words[word.into()..];
        Ok(match place.scalar {
            Scalar::I64 | Scalar::F64 => self.builder.vector(&words[..2]),
            Scalar::F16 => self.convert_float(words[0], Type::B16),
            _ => words[0],
        })
    }

    /// Whether 16-bit floats pass between the stages in 32 bits, as the chip cannot interpolate them.
    pub(super) fn widens_varyings(&self) -> bool {
        !self.options.chip.supports(Features::PARAMETER_LOADS) && !self.options.chip.has(Op::v_interp_p2_f16)
    }

    pub(super) fn varying(
        &mut self,
        varying: Varying,
        channel: u8,
        place: &Place,
        sampling: Option<Sampling>,
    ) -> Value {
        if place.scalar == Scalar::F16 && self.widens_varyings() {
            let wide = self.varying(varying, channel, &Place { scalar: Scalar::F32, ..*place }, sampling);
            return self.convert_float(wide, Type::B16);
        }
        let (attribute, ty) = (Attribute { slot: varying.slot(), channel, part: 0 }, place.scalar.hir());
        let has = |qualifier| place.qualifiers.contains(qualifier);
        if has(Qualifiers::FLAT) || !matches!(place.scalar, Scalar::F16 | Scalar::F32) {
            self.linkage().flat |= 1 << attribute.slot;
            let word = self.builder.vertex_value(attribute);
            return match ty {
                Type::B16 => self.builder.half(word, 0),
                Type::B64 => {
                    let high = self.builder.vertex_value(Attribute { channel: channel + 1, ..attribute });
                    self.builder.vector(&[word, high])
                }
                _ => word,
            };
        }
        self.linkage().halves |= u64::from(ty == Type::B16) << attribute.slot;
        let sampling = match sampling {
            Some(offset @ Sampling::Offset(_)) => offset,
            // The only sample of a pixel is at its centre.
            _ if self.options.graphics.samples == 1 => Sampling::Center,
            Some(sampling) => sampling,
            None if has(Qualifiers::SAMPLE) => Sampling::Sample,
            None if has(Qualifiers::CENTROID) => Sampling::Centroid,
            None => Sampling::Center,
        };
        let weights = barycentrics(self.builder, has(Qualifiers::LINEAR), sampling);
        self.builder.interpolate(ty, attribute, weights)
    }
}
