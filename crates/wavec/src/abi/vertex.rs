//! How an NGG vertex shader is launched (Mesa's `gfx11.json` has the fields of the registers).

use super::registers::{Resources, flags};
use super::varyings::PRIM_ATTR;
use super::{UserSgpr, Varying, VertexAttribute, VertexInputs};
use wavec_isa::{Operand, WaveSize};

/// The registers that the hardware fills for a vertex shader.
pub mod system {
    use wavec_isa::Operand;

    /// The address of the driver's table of rings.
    pub const RINGS: [Operand; 2] = [Operand::sgpr(0, 1), Operand::sgpr(1, 1)];
    /// The wave's vertices in bits 0 to 7, its primitives in 8 to 15, its index in the group in 24 to 27.
    pub const WAVE_INFO: Operand = Operand::sgpr(3, 1);
    /// The group's place in the attribute ring, in units of 512 bytes, in bits 0 to 14.
    pub const RING_OFFSET: Operand = Operand::sgpr(5, 1);
    pub const FIRST_USER_SGPR: u16 = 8;
    /// In the form in which it is exported.
    pub const PRIMITIVE: Operand = Operand::vgpr(0, 1);
    pub const PRIMITIVE_ID: Operand = Operand::vgpr(2, 1);
    pub const VERTEX_ID: Operand = Operand::vgpr(5, 1);
    pub const INSTANCE_ID: Operand = Operand::vgpr(8, 1);
}

/// The first user SGPRs of a shader that has a prolog.
pub const PROLOG_SGPRS: [UserSgpr; 6] = {
    use UserSgpr::*;
    [VertexBuffers, VertexBuffers, MainAddress(0), MainAddress(1), BaseVertex, BaseInstance]
};
/// A prolog leaves the attributes from here on.
const FIRST_ATTRIBUTE_VGPR: u16 = 9;

/// The most vertices, and the most primitives, of a group.
const GROUP_SIZE: u32 = 128;
/// Groups of 256 primitives are slower on GFX11.
const PRIMITIVE_GROUP_SIZE: u32 = 252;

/// What a driver needs in order to launch a vertex shader.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct VertexLaunch {
    /// With a prolog, use those of [`Shader::link_prolog`](crate::Shader::link_prolog).
    pub registers: VertexRegisters,
    /// What it takes from its attributes.
    pub inputs: VertexInputs,
    /// Whether it expects those from a prolog.
    pub needs_prolog: bool,
    /// What it stores in the attribute ring, each with its bits of `SPI_PS_INPUT_CNTL`.
    pub varyings: Vec<(Varying, u32)>,
}

/// The registers that depend on a vertex shader.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names are the hardware's")]
pub struct VertexRegisters {
    pub spi_shader_pgm_rsrc1_gs: u32,
    pub spi_shader_pgm_rsrc2_gs: u32,
    pub vgt_shader_stages_en: u32,
    pub vgt_primitiveid_en: u32,
    pub ge_cntl: u32,
    pub ge_max_output_per_subgroup: u32,
    pub ge_ngg_subgrp_cntl: u32,
    pub spi_vs_out_config: u32,
    pub spi_shader_idx_format: u32,
    pub spi_shader_pos_format: u32,
    pub pa_cl_vs_out_cntl: u32,
}

/// What a vertex shader exchanges with the hardware around it.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct VertexLinkage {
    /// It is, or follows, a prolog.
    pub has_prolog: bool,
    pub inputs: VertexInputs,
    /// The slots of the [`Varying`]s in the ring, as a mask.
    pub varyings: u64,
    pub has_point_size: bool,
    pub has_layer: bool,
    pub has_viewport: bool,
    /// The clip distances are exported first, and the cull distances directly after them.
    pub clip_distances: u32,
    pub cull_distances: u32,
}

impl VertexInputs {
    /// Every component of every location that these attributes fill.
    pub fn all_of(attributes: &[VertexAttribute]) -> Self {
        let words = |attribute: &VertexAttribute| {
            let locations = attribute.format.describe().map_or(1, |format| format.locations());
            ((1u128 << (4 * locations)) - 1).unbounded_shl(attribute.location.saturating_mul(4))
        };
        Self(attributes.iter().fold(0, |all, attribute| all | words(attribute)))
    }

    /// Each word, with the register in which a prolog leaves it.
    pub(crate) fn in_registers(self) -> impl Iterator<Item = (usize, Operand)> {
        super::ones(self.0).zip((FIRST_ATTRIBUTE_VGPR..).map(|index| Operand::vgpr(index, 1)))
    }
}

impl VertexLinkage {
    pub fn has_misc_vector(&self) -> bool {
        self.has_point_size || self.has_layer || self.has_viewport
    }

    pub fn launch(&self, resources: &Resources) -> VertexLaunch {
        let has_id = self.varyings >> Varying::PrimitiveId.slot() & 1 != 0;
        let per_vertex = self.varyings.count_ones() - u32::from(has_id);
        // A record that has only the primitive's id still has room for one attribute of a vertex.
        let control = |(varying, index)| match varying {
            Varying::PrimitiveId => (varying, per_vertex.max(1) | PRIM_ATTR),
            _ => (varying, index),
        };
        let reads_instance = resources.arguments.reads_instance;
        let rsrc = resources.with_vgprs(if reads_instance { 9 } else { 6 }).graphics_rsrc();
        let distances = self.clip_distances + self.cull_distances;
        let positions = 1 + u32::from(self.has_misc_vector()) + distances.div_ceil(4);
        let vectors = flags([
            (self.has_point_size, 16),
            (self.has_layer, 18),
            (self.has_viewport, 19),
            (self.has_misc_vector(), 21),
            (distances > 0, 22),
            (distances > 4, 23),
            (positions > 1, 24),
        ]);
        const ES_EN_REAL: u32 = 2 << 3;
        const PRIMGEN_EN: u32 = 1 << 13;
        const MAX_PRIMGRP_IN_WAVE: u32 = 2 << 15;
        /// Primitives arrive ready for export, and the group need not ask for export space.
        const PRIMGEN_PASSTHRU_NO_MSG: u32 = 3 << 25;
        let stages = ES_EN_REAL | PRIMGEN_EN | MAX_PRIMGRP_IN_WAVE | PRIMGEN_PASSTHRU_NO_MSG;
        let registers = VertexRegisters {
            spi_shader_pgm_rsrc1_gs: rsrc[0] | (2 * u32::from(has_id)) << 29,
            spi_shader_pgm_rsrc2_gs: rsrc[1] | (3 * u32::from(reads_instance)) << 16,
            vgt_shader_stages_en: stages | flags([(resources.wave == WaveSize::W32, 22)]),
            vgt_primitiveid_en: 0,
            ge_cntl: GROUP_SIZE | GROUP_SIZE << 9 | PRIMITIVE_GROUP_SIZE << 21,
            ge_max_output_per_subgroup: GROUP_SIZE,
            ge_ngg_subgrp_cntl: 1,
            spi_vs_out_config: per_vertex.saturating_sub(1) << 1 | flags([(self.varyings == 0, 7), (has_id, 8)]),
            spi_shader_idx_format: 1,
            spi_shader_pos_format: 0x4444 >> (16 - 4 * positions),
            // A primitive that lies outside a clip plane may as well be culled.
            pa_cl_vs_out_cntl: ((1 << self.clip_distances) - 1) | ((1 << distances) - 1) << 8 | vectors,
        };
        VertexLaunch {
            registers,
            inputs: self.inputs,
            needs_prolog: self.has_prolog,
            varyings: Varying::each_of(self.varyings).zip(0..).map(control).collect(),
        }
    }
}
