//! Where descriptors lie in their sets.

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
