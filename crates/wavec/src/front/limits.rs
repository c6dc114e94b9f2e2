//! What the translation refuses, so that no module takes unbounded time or memory.

use super::errors::beyond_limit;
use super::{Result, Translator};

/// HIR nodes, after inlining and unrolling.
pub const MAX_NODES: usize = 1 << 22;
/// SPIR-V words read and components moved, after inlining and unrolling.
pub const MAX_WORK: u64 = 1 << 26;
/// The scalars of one value, and of a variable that is kept in SSA values.
pub const MAX_COMPONENTS: u32 = 1 << 16;
/// How deep types, and the constants that they name, nest. SPIR-V's own limit is for structures only.
pub const MAX_TYPE_DEPTH: u32 = 255;
/// How deep ifs, loops and the blocks that are left early nest, after inlining.
pub const MAX_NESTING: usize = 1 << 15;
/// Per lane. The hardware takes the size per wave in 15 bits of 256 bytes.
pub const MAX_SCRATCH_BYTES: u32 = (1 << 17) - 256;
pub const MAX_WORKGROUP_LANES: u64 = 1024;
pub const MAX_SETS: u32 = 32;
/// The elements of one binding.
pub const MAX_DESCRIPTORS: u32 = 1 << 23;
pub const MAX_PUSH_BYTES: u32 = 4096;

impl Translator<'_> {
    /// Accounts for work that is about to be done.
    #[inline]
    pub(super) fn spend(&mut self, work: u32) -> Result<()> {
        self.work += u64::from(work);
        if self.work > MAX_WORK {
            return Err(beyond_limit("the shader's size after inlining", format_args!("{MAX_WORK} words")));
        }
        Ok(())
    }

    #[inline]
    pub(super) fn check_size(&self) -> Result<()> {
        if self.builder.function.nodes.len() > MAX_NODES {
            return Err(beyond_limit("the shader's size after inlining", format_args!("{MAX_NODES} operations")));
        }
        if self.builder.depth() > MAX_NESTING {
            return Err(beyond_limit("the nesting of control flow after inlining", MAX_NESTING));
        }
        Ok(())
    }
}
