//! How vertex and fragment shaders meet the hardware around them, as a row for each generation. Mesa's
//! register lists have the fields and the format codes.

use super::Number;
use wavec_isa::{Chip, Generation, Operand};

/// The registers that the hardware fills for a vertex shader.
pub struct VertexSystem {
    /// It runs in the geometry stage, with primitives besides vertices. Otherwise in the legacy vertex stage.
    pub is_ngg: bool,
    pub first_user_sgpr: u16,
    pub primitive_id: Operand,
    pub vertex_id: Operand,
    pub instance_id: Operand,
    /// A prolog leaves the attributes from here on.
    pub first_attribute_vgpr: u16,
}

/// The layouts in which a load can convert vertex data.
#[derive(Clone, Copy)]
pub enum FetchLayout {
    Byte,
    TwoBytes,
    FourBytes,
    Half,
    TwoHalves,
    FourHalves,
    Bits10,
    Bits11,
}

/// The code of each [`FetchLayout`].
pub enum FetchCodes {
    /// The type of number is a field of its own, above the layout's.
    Split([u8; 8]),
    /// Each layout has a run of codes, one for each type of number, which starts or would start here.
    Runs([u8; 8]),
}

impl FetchCodes {
    pub fn code(&self, layout: FetchLayout, number: Number) -> u8 {
        const SPLIT_FLOAT: u8 = 7;
        match self {
            Self::Split(layouts) => {
                layouts[layout as usize] | if number == Number::Float { SPLIT_FLOAT } else { number as u8 } << 4
            }
            Self::Runs(firsts) => firsts[layout as usize] + number as u8,
        }
    }
}

pub struct StageConventions {
    /// From GFX9 the hardware has 32, but a prolog would have to keep them all.
    pub user_sgprs: usize,
    pub vertex: VertexSystem,
    /// `VGT_SHADER_STAGES_EN` for a lone vertex shader in wave64.
    pub stages_enabled: u32,
    /// The fields of `GE_CNTL` besides the size of an NGG group.
    pub primitive_groups: u32,
    pub fetch_codes: FetchCodes,
    /// Whether a converting load need only be aligned to one channel.
    pub fetches_unaligned: bool,
    /// Whether a load's own offset is kept within the stride, as RADV keeps it. Only from GFX9 do the guides
    /// say that the index alone is checked.
    pub bounds_fetches_by_stride: bool,
    /// The viewport index shares a channel with the layer, and vertices that have one may be reused.
    pub packs_viewport: bool,
    /// `VS_OUT_MISC_SIDE_BUS_ENA` is needed for every vector after the position.
    pub distances_use_side_bus: bool,
    /// Navi 1x would skip a first position export that has no lanes, and hang.
    pub position_needs_valid_mask: bool,
    /// A vertex shader can declare that it has no varyings. Pixel waves then do not wait for its end.
    pub can_omit_varyings: bool,
    /// `SPI_SHADER_GS_OUT_CONFIG_PS` counts the varyings of both stages, and `PA_SC_HISZ_CONTROL` exists.
    pub has_shared_output_config: bool,
    /// The width of the layer in a pixel's ancillary word.
    pub layer_bits: u32,
    pub has_post_depth_coverage: bool,
    /// The channel of an export in the format `32_AR` that has alpha.
    pub alpha_of_pair: usize,
    /// The alpha for coverage is taken from the depth export, if there is one.
    pub covers_from_depth_export: bool,
    /// Dual-source colours have targets of their own, and trade lanes.
    pub interleaves_dual_source: bool,
}

const ES_EN_REAL: u32 = 2 << 3;
const PRIMGEN_EN: u32 = 1 << 13;
const MAX_PRIMGRP_IN_WAVE: u32 = 2 << 15;
/// Primitives arrive ready for export.
const PRIMGEN_PASSTHRU_EN: u32 = 1 << 25;
/// The group need not ask for export space.
const PRIMGEN_PASSTHRU_NO_MSG: u32 = 1 << 26;
const PRIM_GRP_SIZE_SHIFT: u32 = 21;
const DIS_PG_SIZE_ADJUST_FOR_STRIP: u32 = 1 << 31;

const fn vertex_system(is_ngg: bool, [primitive_id, vertex_id, instance_id]: [u16; 3]) -> VertexSystem {
    VertexSystem {
        is_ngg,
        first_user_sgpr: if is_ngg { 8 } else { 0 },
        primitive_id: Operand::vgpr(primitive_id, 1),
        vertex_id: Operand::vgpr(vertex_id, 1),
        instance_id: Operand::vgpr(instance_id, 1),
        first_attribute_vgpr: 1 + if instance_id > primitive_id { instance_id } else { primitive_id },
    }
}

const GFX6: StageConventions = StageConventions {
    user_sgprs: 16,
    vertex: vertex_system(false, [2, 0, 1]),
    stages_enabled: 0,
    primitive_groups: 0,
    fetch_codes: FetchCodes::Split([1, 3, 10, 2, 5, 12, 9, 6]),
    fetches_unaligned: false,
    bounds_fetches_by_stride: true,
    packs_viewport: false,
    distances_use_side_bus: false,
    position_needs_valid_mask: false,
    can_omit_varyings: false,
    has_shared_output_config: false,
    layer_bits: 13,
    has_post_depth_coverage: false,
    alpha_of_pair: 3,
    covers_from_depth_export: false,
    interleaves_dual_source: false,
};

const GFX7: StageConventions = StageConventions { fetches_unaligned: true, ..GFX6 };

const GFX9: StageConventions = StageConventions {
    user_sgprs: 24,
    stages_enabled: MAX_PRIMGRP_IN_WAVE,
    bounds_fetches_by_stride: false,
    packs_viewport: true,
    ..GFX7
};

const GFX10: StageConventions = StageConventions {
    vertex: vertex_system(false, [2, 0, 3]),
    fetch_codes: FetchCodes::Runs([1, 14, 56, 7, 23, 65, 50, 30]),
    fetches_unaligned: false,
    position_needs_valid_mask: true,
    can_omit_varyings: true,
    has_post_depth_coverage: true,
    alpha_of_pair: 1,
    ..GFX9
};

const GFX10_3: StageConventions =
    StageConventions { distances_use_side_bus: true, position_needs_valid_mask: false, ..GFX10 };

const GFX11: StageConventions = StageConventions {
    vertex: vertex_system(true, [2, 5, 8]),
    stages_enabled: ES_EN_REAL | PRIMGEN_EN | MAX_PRIMGRP_IN_WAVE | PRIMGEN_PASSTHRU_EN | PRIMGEN_PASSTHRU_NO_MSG,
    // Groups of 256 are slower here.
    primitive_groups: 252 << PRIM_GRP_SIZE_SHIFT,
    fetch_codes: FetchCodes::Runs([1, 14, 42, 7, 23, 51, 36, 24]),
    covers_from_depth_export: true,
    interleaves_dual_source: true,
    ..GFX10_3
};

const GFX12: StageConventions = StageConventions {
    vertex: vertex_system(true, [1, 3, 4]),
    stages_enabled: PRIMGEN_PASSTHRU_NO_MSG,
    primitive_groups: 256 << PRIM_GRP_SIZE_SHIFT | DIS_PG_SIZE_ADJUST_FOR_STRIP,
    has_shared_output_config: true,
    layer_bits: 14,
    ..GFX11
};

impl StageConventions {
    #[inline]
    pub fn of(chip: &Chip) -> &'static Self {
        match chip.generation {
            Generation::Gfx6 => &GFX6,
            Generation::Gfx7 | Generation::Gfx8 => &GFX7,
            Generation::Gfx9 => &GFX9,
            Generation::Gfx10 => &GFX10,
            Generation::Gfx10_3 => &GFX10_3,
            Generation::Gfx11 | Generation::Gfx11_5 => &GFX11,
            Generation::Gfx12 => &GFX12,
        }
    }
}
