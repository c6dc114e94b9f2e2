//! The resource registers of all stages, and how a compute shader is launched (Mesa's `gfx11.json`
//! has the fields).

use super::{Arguments, KernelArgument};
use crate::hir::{FloatMode, Interface};
use wavec_isa::WaveSize;

/// `LDS_SIZE` counts in these, although LDS is handed out in larger pieces.
const LDS_SIZE_UNIT: u32 = 512;

const VGPRS_FIELD: u32 = 0x3f;
const DX10_CLAMP: u32 = 1 << 21;
/// Loads and samples return in order, as the wait counts assume.
const MEM_ORDERED_COMPUTE: u32 = 1 << 30;
const MEM_ORDERED_GRAPHICS: u32 = 1 << 25;

/// What a driver needs in order to launch a compute shader.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct ComputeLaunch {
    /// The invocations of a workgroup along each axis.
    pub workgroup_size: [u32; 3],
    /// The values of `COMPUTE_PGM_RSRC1`, `2` and `3`.
    pub rsrc: [u32; 3],
    /// The LDS of a workgroup, in bytes.
    pub lds_size: u32,
    /// The kernel argument segment, in order, under [`Abi::Hsa`](super::Abi::Hsa).
    pub kernel_arguments: Vec<KernelArgument>,
}

/// What the resource registers depend on.
#[derive(Clone, Copy)]
pub struct Resources<'a> {
    pub wave: WaveSize,
    pub arguments: &'a Arguments,
    pub float_mode: FloatMode,
    pub vgprs: u16,
    pub uses_scratch: bool,
}

/// A register with a bit at each place whose condition holds.
pub(super) fn flags(bits: impl IntoIterator<Item = (bool, u32)>) -> u32 {
    bits.into_iter().map(|(is_set, at)| u32::from(is_set) << at).sum()
}

/// An RSRC1 that has at least this many VGPRs.
pub fn rsrc1_with_vgprs(rsrc1: u32, wave: WaveSize, vgprs: u16) -> u32 {
    let unit = if wave == WaveSize::W32 { 8 } else { 4 };
    rsrc1 & !VGPRS_FIELD | (rsrc1 & VGPRS_FIELD).max(u32::from(vgprs.max(1) - 1) / unit)
}

impl Resources<'_> {
    /// With room for the VGPRs that the hardware fills, read or not.
    pub(super) fn with_vgprs(&self, inputs: u16) -> Self {
        Self { vgprs: self.vgprs.max(inputs), ..*self }
    }

    /// The fields of RSRC1 and RSRC2 that lie alike in all stages.
    fn rsrc(&self) -> [u32; 2] {
        let mode = self.float_mode;
        let modes = [mode.toward_zero_32, mode.toward_zero_16_64, mode.keep_denormals_32, !mode.flush_denormals_16_64];
        let float_mode = 3 * flags(modes.into_iter().zip([12, 14, 16, 18]));
        let rsrc2 = u32::from(self.uses_scratch) | (self.arguments.user_sgprs.len() as u32) << 1;
        [rsrc1_with_vgprs(float_mode | DX10_CLAMP, self.wave, self.vgprs), rsrc2]
    }

    pub(super) fn graphics_rsrc(&self) -> [u32; 2] {
        let [rsrc1, rsrc2] = self.rsrc();
        [rsrc1 | MEM_ORDERED_GRAPHICS, rsrc2]
    }

    /// `WGP_MODE` stays clear: a workgroup shares one L0 cache, so barriers within it invalidate nothing.
    pub fn compute_launch(&self, interface: &Interface) -> ComputeLaunch {
        let ([rsrc1, rsrc2], arguments) = (self.rsrc(), self.arguments);
        let system_sgprs = flags(arguments.group_ids.into_iter().chain([arguments.wave_index]).zip(7..));
        let lds = interface.shared_bytes.div_ceil(LDS_SIZE_UNIT);
        ComputeLaunch {
            workgroup_size: interface.workgroup_size,
            rsrc: [rsrc1 | MEM_ORDERED_COMPUTE, rsrc2 | system_sgprs | arguments.last_local_id << 11 | lds << 15, 0],
            lds_size: interface.shared_bytes,
            kernel_arguments: arguments.kernel_arguments.clone(),
        }
    }
}
