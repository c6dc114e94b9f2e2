//! The contract between a shader and the driver that runs it. `docs/abi.md` describes it.

mod arguments;
mod layout;
mod registers;

pub(crate) use arguments::{Arguments, BUFFER_WORD_3, DescriptorPlace, SHORT_ADDRESS_HIGH};
pub use layout::{BindingLayout, DescriptorKind, Layout};
pub(crate) use registers::ComputeState;

/// How a shader gets its arguments.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Abi {
    /// Descriptor sets and push constants, as RADV passes them.
    Vulkan,
    /// A kernel argument segment, as ROCm passes it. Only buffers can be bound.
    Hsa,
}

/// What the driver puts in a user SGPR. Short addresses are the low 32 bits.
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
    /// The low (0) or the high (1) word of the kernel argument segment's address.
    KernelArguments(u8),
    /// The low (0) or the high (1) word of the address of a `VkTraceRaysIndirectCommand2KHR`.
    RayDispatch(u8),
}

/// A part of the kernel argument segment of [`Abi::Hsa`].
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct KernelArgument {
    /// What it holds.
    pub kind: KernelArgumentKind,
    /// Its offset in the segment, in bytes.
    pub offset: u32,
    /// Its size in bytes.
    pub size: u32,
}

/// What a [`KernelArgument`] holds.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum KernelArgumentKind {
    /// The address of a buffer.
    Buffer(BufferName),
    /// The size of a buffer, in bytes.
    BufferSize(BufferName),
    /// The push constants.
    Push,
    /// The number of workgroups along this axis.
    GroupCount(u8),
}

/// Which buffer descriptor a kernel argument stands for.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct BufferName {
    /// The descriptor set.
    pub set: u32,
    /// The binding in the set.
    pub binding: u32,
    /// The element, if the binding is an array of more than one.
    pub element: Option<u32>,
}
