//! Where descriptors lie in their sets.

use crate::hir::{Binding, DescriptorPart};
use crate::{Error, ErrorKind};
use wavec_isa::{Chip, Features};

const MAX_SET_BYTES: u32 = 1 << 30;

/// The type of a descriptor.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names are those of `VkDescriptorType`")]
pub enum DescriptorKind {
    Sampler,
    CombinedImageSampler,
    SampledImage,
    StorageImage,
    UniformTexelBuffer,
    StorageTexelBuffer,
    UniformBuffer,
    StorageBuffer,
    InputAttachment,
    AccelerationStructure,
}

impl DescriptorKind {
    pub(crate) fn is_image(self) -> bool {
        matches!(self, Self::CombinedImageSampler | Self::SampledImage | Self::StorageImage | Self::InputAttachment)
    }
}

/// The descriptor bindings of a pipeline.
#[derive(Clone, PartialEq, Eq, Debug, Default)]
pub struct Layout {
    /// In any order.
    pub bindings: Vec<BindingLayout>,
}

/// Where the descriptors of one binding lie.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct BindingLayout {
    /// The descriptor set.
    pub set: u32,
    /// The binding in the set.
    pub binding: u32,
    /// The type of its descriptors.
    pub kind: DescriptorKind,
    /// The number of array elements.
    pub count: u32,
    /// The offset of the first element in the set, in bytes.
    pub offset: u32,
    /// The distance between elements, in bytes.
    pub stride: u32,
}

const IMAGE_BYTES: u32 = 32;
const SAMPLER_BYTES: u32 = 16;

impl DescriptorKind {
    /// The bytes of one descriptor in RADV's layout.
    fn stride(self, chip: &Chip) -> u32 {
        let sampled = if chip.supports(Features::FMASK) { 2 * IMAGE_BYTES } else { IMAGE_BYTES };
        match self {
            Self::CombinedImageSampler => sampled + IMAGE_BYTES,
            Self::SampledImage | Self::InputAttachment => sampled,
            Self::StorageImage => IMAGE_BYTES,
            _ => 16,
        }
    }
}

impl Layout {
    /// RADV's layout of these bindings: in each set the images, then the rest, each in binding order.
    pub(crate) fn infer(chip: &Chip, bindings: &[Binding]) -> Result<Self, Error> {
        let mut placed = Vec::with_capacity(bindings.len());
        for set in bindings.chunk_by(|a, b| a.set == b.set) {
            let mut end = 0u32;
            for images in [true, false] {
                for &Binding { set, binding, kind, count } in set.iter().filter(|b| b.kind.is_image() == images) {
                    let stride = kind.stride(chip);
                    placed.push(BindingLayout { set, binding, kind, count, offset: end, stride });
                    end = end.saturating_add(count.saturating_mul(stride));
                    if end > MAX_SET_BYTES {
                        return Err(Error::new(ErrorKind::Limit, format_args!("descriptor set {set} is over 1 GiB")));
                    }
                }
            }
        }
        placed.sort_unstable_by_key(|placed| (placed.set, placed.binding));
        Ok(Self { bindings: placed })
    }

    /// Where a binding of the module lies.
    pub(crate) fn find(&self, chip: &Chip, wanted: &Binding) -> Result<&BindingLayout, Error> {
        let Binding { set, binding, kind, .. } = *wanted;
        let refuse = |why: &str| Error::new(ErrorKind::Options, format_args!("set {set}, binding {binding} {why}"));
        let found = self.bindings.iter().find(|found| (found.set, found.binding) == (set, binding));
        let found = found.ok_or_else(|| refuse("is not in the layout"))?;
        let is_part = found.kind == DescriptorKind::CombinedImageSampler
            && matches!(kind, DescriptorKind::Sampler | DescriptorKind::SampledImage);
        if found.kind != kind && !is_part {
            return Err(refuse(&format!("is a {:?} in the layout, but a {kind:?} in the shader", found.kind)));
        }
        if !(found.offset | found.stride).is_multiple_of(16) {
            return Err(refuse("has an offset or a stride that is not a multiple of 16"));
        }
        let bytes = found.kind.stride(chip);
        if found.stride < bytes {
            return Err(refuse(&format!("has a stride below the {bytes} bytes of its descriptors on {}", chip.name)));
        }
        Ok(found)
    }
}

impl BindingLayout {
    /// The offset of this part of the first element.
    pub(crate) fn offset_of(&self, chip: &Chip, part: DescriptorPart) -> u32 {
        self.offset.wrapping_add(match part {
            DescriptorPart::Resource => 0,
            DescriptorPart::Sampler => self.kind.stride(chip) - SAMPLER_BYTES,
            DescriptorPart::SampleMap => IMAGE_BYTES,
        })
    }
}
