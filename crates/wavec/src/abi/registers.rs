//! The values of the registers that launch a compute shader (Mesa's `gfx11.json` has the fields).

use super::Arguments;
use crate::hir::FloatMode;
use wavec_isa::WaveSize;

/// `LDS_SIZE` counts in these, although LDS is handed out in larger pieces.
const LDS_SIZE_UNIT: u32 = 512;

const DX10_CLAMP: u32 = 1 << 21;
/// Loads and samples return in order, as the wait counts assume.
const MEM_ORDERED: u32 = 1 << 30;

/// What the launch registers depend on.
pub struct ComputeState<'a> {
    pub wave: WaveSize,
    pub arguments: &'a Arguments,
    pub float_mode: FloatMode,
    pub vgprs: u16,
    pub lds_bytes: u32,
    pub uses_scratch: bool,
}

impl ComputeState<'_> {
    /// `COMPUTE_PGM_RSRC1`, `2` and `3`. `WGP_MODE` stays clear: a workgroup shares one L0 cache,
    /// so barriers within it invalidate nothing.
    pub fn rsrc(&self) -> [u32; 3] {
        let Self { arguments, float_mode: mode, .. } = self;
        let vgpr_unit = if self.wave == WaveSize::W32 { 8 } else { 4 };
        let vgprs = u32::from(self.vgprs.max(1) - 1) / vgpr_unit;
        let modes = [mode.toward_zero_32, mode.toward_zero_16_64, mode.keep_denormals_32, !mode.flush_denormals_16_64];
        let float_mode: u32 = modes.into_iter().zip([0, 2, 4, 6]).map(|(is_on, at)| (3 * u32::from(is_on)) << at).sum();

        let system = arguments.group_ids.into_iter().chain([arguments.wave_index]);
        let system_sgprs: u32 = system.zip(7..).map(|(is_on, at)| u32::from(is_on) << at).sum();
        let rsrc2 = u32::from(self.uses_scratch)
            | (arguments.user_sgprs.len() as u32) << 1
            | system_sgprs
            | arguments.last_local_id << 11
            | self.lds_bytes.div_ceil(LDS_SIZE_UNIT) << 15;
        [vgprs | float_mode << 12 | DX10_CLAMP | MEM_ORDERED, rsrc2, 0]
    }
}
