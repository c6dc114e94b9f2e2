//! How a vertex shader is launched (Mesa's register lists have the fields).

use super::registers::{MEM_ORDERED_GRAPHICS, MEM_ORDERED_LEGACY_VERTEX, Resources, flags};
use super::varyings::{FLAT_SHADE, PRIM_ATTR};
use super::{StageConventions, UserSgpr, Varying, VertexAttribute, VertexInputs, VertexSystem};
use wavec_isa::{Operand, WaveSize};

/// The registers that the hardware fills for an NGG shader, besides those of [`VertexSystem`].
pub mod ngg_system {
    use wavec_isa::Operand;

    /// The address of the driver's table of rings.
    pub const RINGS: [Operand; 2] = [Operand::sgpr(0, 1), Operand::sgpr(1, 1)];
    /// The wave's vertices in bits 0 to 7, its primitives in 8 to 15, its index in the group in 24 to 27.
    pub const WAVE_INFO: Operand = Operand::sgpr(3, 1);
    /// The group's place in the attribute ring, in units of 512 bytes, in bits 0 to 14.
    pub const RING_OFFSET: Operand = Operand::sgpr(5, 1);
    /// In the form in which it is exported.
    pub const PRIMITIVE: Operand = Operand::vgpr(0, 1);
}

/// The first user SGPRs of a shader that has a prolog.
pub const PROLOG_SGPRS: [UserSgpr; 6] = {
    use UserSgpr::*;
    [VertexBuffers, VertexBuffers, MainAddress(0), MainAddress(1), BaseVertex, BaseInstance]
};

/// The most vertices, and the most primitives, of an NGG group.
const GROUP_SIZE: u32 = 128;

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
    /// Whether it runs in the geometry stage, as NGG. Otherwise it runs in the legacy vertex stage.
    pub is_ngg: bool,
    /// What it passes to the fragment shader, each with its bits of `SPI_PS_INPUT_CNTL`.
    pub varyings: Vec<(Varying, u32)>,
}

/// The registers that depend on a vertex shader. Those that its stage or its chip lacks are zero.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names are the hardware's")]
pub struct VertexRegisters {
    /// The names of these two end in `_GS` for NGG, and in `_VS` otherwise.
    pub spi_shader_pgm_rsrc1: u32,
    pub spi_shader_pgm_rsrc2: u32,
    pub vgt_shader_stages_en: u32,
    pub vgt_primitiveid_en: u32,
    pub vgt_gs_mode: u32,
    pub vgt_reuse_off: u32,
    pub ge_cntl: u32,
    pub ge_max_output_per_subgroup: u32,
    pub ge_ngg_subgrp_cntl: u32,
    pub spi_vs_out_config: u32,
    /// To be ored with the fragment shader's.
    pub spi_shader_gs_out_config_ps: u32,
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
    /// The slots of the [`Varying`]s that it passes on, as a mask.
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
    pub(crate) fn in_registers(self, system: &VertexSystem) -> impl Iterator<Item = (usize, Operand)> {
        super::ones(self.0).zip((system.first_attribute_vgpr..).map(|index| Operand::vgpr(index, 1)))
    }
}

impl VertexLinkage {
    pub fn has_misc_vector(&self) -> bool {
        self.has_point_size || self.has_layer || self.has_viewport
    }

    pub fn passes_primitive_id(&self) -> bool {
        self.varyings >> Varying::PrimitiveId.slot() & 1 != 0
    }

    pub fn launch(&self, resources: &Resources) -> VertexLaunch {
        let conventions = StageConventions::of(resources.chip);
        let is_ngg = conventions.vertex.is_ngg;
        let control = |(varying, index): (Varying, u32)| match varying {
            // A record that has only the primitive's id still has room for one attribute of a vertex.
            Varying::PrimitiveId if is_ngg => (varying, index.max(1) | PRIM_ATTR),
            Varying::PrimitiveId => (varying, index | FLAT_SHADE),
            _ => (varying, index),
        };
        let distances = self.clip_distances + self.cull_distances;
        let positions = 1 + u32::from(self.has_misc_vector()) + distances.div_ceil(4);
        let vectors = flags([
            (self.has_point_size, 16),
            (self.has_layer, 18),
            (self.has_viewport, 19),
            (self.has_misc_vector(), 21),
            (distances > 0, 22),
            (distances > 4, 23),
            (self.has_misc_vector() || (conventions.distances_use_side_bus && distances > 0), 24),
        ]);
        let registers = VertexRegisters {
            spi_shader_pos_format: 0x4444 >> (16 - 4 * positions),
            // A primitive that lies outside a clip plane may as well be culled.
            pa_cl_vs_out_cntl: ((1 << self.clip_distances) - 1) | ((1 << distances) - 1) << 8 | vectors,
            ..if is_ngg { self.ngg_registers(resources) } else { self.legacy_registers(resources) }
        };
        VertexLaunch {
            registers,
            inputs: self.inputs,
            needs_prolog: self.has_prolog,
            is_ngg,
            varyings: Varying::each_of(self.varyings).zip(0..).map(control).collect(),
        }
    }

    /// The numbers of the VGPRs with the primitive's id and the instance's, or else of the first
    /// that a primitive and a vertex have.
    fn last_inputs(&self, resources: &Resources) -> [u32; 2] {
        let system = &StageConventions::of(resources.chip).vertex;
        let of_vertex = if resources.arguments.reads_instance { system.instance_id } else { system.vertex_id };
        [if self.passes_primitive_id() { vgpr_number(system.primitive_id) } else { 0 }, vgpr_number(of_vertex)]
    }

    fn legacy_registers(&self, resources: &Resources) -> VertexRegisters {
        let (conventions, [of_primitive, of_vertex]) =
            (StageConventions::of(resources.chip), self.last_inputs(resources));
        let last_input = of_primitive.max(of_vertex);
        let rsrc = resources.with_vgprs(last_input as u16 + 1).graphics_rsrc(MEM_ORDERED_LEGACY_VERTEX);
        VertexRegisters {
            spi_shader_pgm_rsrc1: rsrc[0] | last_input << 24,
            spi_shader_pgm_rsrc2: rsrc[1],
            vgt_shader_stages_en: conventions.stages_enabled | flags([(resources.wave == WaveSize::W32, 23)]),
            vgt_primitiveid_en: self.passes_primitive_id().into(),
            // `GS_SCENARIO_A`, in which each primitive gets a provoking vertex of its own.
            vgt_gs_mode: self.passes_primitive_id().into(),
            vgt_reuse_off: (self.has_viewport && !conventions.packs_viewport).into(),
            spi_vs_out_config: self.varyings.count_ones().saturating_sub(1) << 1
                | flags([(self.varyings == 0 && conventions.can_omit_varyings, 7)]),
            ..Default::default()
        }
    }

    fn ngg_registers(&self, resources: &Resources) -> VertexRegisters {
        let (conventions, [of_primitive, of_vertex]) =
            (StageConventions::of(resources.chip), self.last_inputs(resources));
        let rsrc = resources.with_vgprs(of_vertex as u16 + 1).graphics_rsrc(MEM_ORDERED_GRAPHICS);
        let (has_id, is_empty) = (self.passes_primitive_id(), self.varyings == 0);
        let last_of_vertex = (self.varyings.count_ones() - u32::from(has_id)).saturating_sub(1);
        let (spi_vs_out_config, spi_shader_gs_out_config_ps) = match conventions.has_shared_output_config {
            true => (0, last_of_vertex | flags([(has_id, 5), (is_empty, 10)])),
            false => (last_of_vertex << 1 | flags([(is_empty, 7), (has_id, 8)]), 0),
        };
        VertexRegisters {
            spi_shader_pgm_rsrc1: rsrc[0] | of_primitive << 29,
            spi_shader_pgm_rsrc2: rsrc[1] | (of_vertex - vgpr_number(conventions.vertex.vertex_id)) << 16,
            vgt_shader_stages_en: conventions.stages_enabled | flags([(resources.wave == WaveSize::W32, 22)]),
            ge_cntl: GROUP_SIZE | GROUP_SIZE << 9 | conventions.primitive_groups,
            ge_max_output_per_subgroup: GROUP_SIZE,
            ge_ngg_subgrp_cntl: 1,
            spi_vs_out_config,
            spi_shader_gs_out_config_ps,
            spi_shader_idx_format: 1,
            ..Default::default()
        }
    }
}

fn vgpr_number(vgpr: Operand) -> u32 {
    (vgpr.code() - Operand::FIRST_VGPR).into()
}
