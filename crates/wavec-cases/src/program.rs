//! A compiled compute shader, whichever compiler made it.

use serde::Deserialize;
use wavec_isa::{Chip, WaveSize};

/// Machine code, and what a Vulkan driver must know to launch it.
#[derive(Clone, Debug)]
pub struct Program {
    /// The GPU that it is for.
    pub chip: &'static Chip,
    /// The lanes of a wave.
    pub wave: WaveSize,
    /// Position-independent code that starts at its entry point, with any constants after it.
    pub code: Vec<u8>,
    /// The invocations of a workgroup along each axis.
    pub workgroup: [u32; 3],
    /// COMPUTE_PGM_RSRC1 to 3. They hold the sizes of the register file and of LDS.
    pub rsrc: [u32; 3],
    /// The scratch memory of a wave, in bytes.
    pub scratch_per_wave: u32,
    /// What goes in `s0`, `s1` and so on.
    pub user_sgprs: Vec<UserSgpr>,
    /// Where the code looks for descriptors.
    pub bindings: Vec<Binding>,
}

/// What goes in a user SGPR. The code completes a short address with the high word `0xffff8000`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum UserSgpr {
    /// The short address of this descriptor set.
    Set(u32),
    /// The short address of an array of the sets' short addresses.
    SetTable,
    /// The short address of all the push constants.
    PushAddress,
    /// The word at this byte offset of the push constants.
    Push(u32),
    /// The number of workgroups along this axis.
    GroupCount(u8),
    /// Nothing that the code may read.
    Unused,
}

/// Where the descriptors of one binding lie in their set.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Binding {
    /// The descriptor set.
    pub set: u32,
    /// The binding in the set.
    pub binding: u32,
    /// The type of its descriptors.
    pub kind: DescriptorKind,
    /// The number of array elements.
    pub count: u32,
    /// The offset of the first element, in bytes.
    pub offset: u32,
    /// The distance between elements. A combined image sampler ends with its sampler.
    pub stride: u32,
}

/// The type of a descriptor.
#[derive(Deserialize, Clone, Copy, PartialEq, Eq, Debug)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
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
}
