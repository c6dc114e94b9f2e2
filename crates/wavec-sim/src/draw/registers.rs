//! The registers that a driver programs for a vertex and a pixel shader, under their hardware names.
//!
//! Fields lie as in Mesa's `gfx6.json` to `gfx12.json`. Registers that only tune speed are left out.

use super::Draw;
use crate::bits::{field, flag, low_mask};
use crate::export::target;
use crate::settings::{PixelRole, Role, Settings, VertexRole, at_most};
use serde::Deserialize;
use wavec_isa::Generation::{Gfx9, Gfx10, Gfx10_3, Gfx11, Gfx12};
use wavec_isa::{Chip, Errata, Features, WaveSize};

/// The most lanes that a vertex group has.
pub(super) const MAX_GROUP: usize = 256;

/// The registers of a vertex shader. Those that its stage or its chip lacks are ignored.
#[derive(Deserialize, Clone, Default, PartialEq, Eq, Debug)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE", default)]
#[expect(missing_docs, reason = "the names are the hardware's")]
pub struct VertexRegisters {
    #[serde(rename = "SPI_SHADER_PGM_RSRC1_GS", alias = "SPI_SHADER_PGM_RSRC1_VS")]
    pub spi_shader_pgm_rsrc1: u32,
    #[serde(rename = "SPI_SHADER_PGM_RSRC2_GS", alias = "SPI_SHADER_PGM_RSRC2_VS")]
    pub spi_shader_pgm_rsrc2: u32,
    pub vgt_shader_stages_en: u32,
    pub vgt_primitiveid_en: u32,
    pub vgt_gs_mode: u32,
    pub ge_cntl: u32,
    pub ge_max_output_per_subgroup: u32,
    pub spi_vs_out_config: u32,
    /// Its fields for vertices and primitives.
    pub spi_shader_gs_out_config_ps: u32,
    pub spi_shader_pos_format: u32,
    pub pa_cl_vs_out_cntl: u32,
}

/// The registers of a pixel shader, but for those that depend on the vertex shader too.
#[derive(Deserialize, Clone, Default, PartialEq, Eq, Debug)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE", default)]
#[expect(missing_docs, reason = "the names are the hardware's")]
pub struct PixelRegisters {
    pub spi_shader_pgm_rsrc1_ps: u32,
    pub spi_shader_pgm_rsrc2_ps: u32,
    pub spi_ps_input_ena: u32,
    pub spi_ps_input_addr: u32,
    pub spi_ps_in_control: u32,
    /// Its fields for pixels.
    pub spi_shader_gs_out_config_ps: u32,
    pub spi_shader_col_format: u32,
    pub spi_shader_z_format: u32,
    pub cb_shader_mask: u32,
    pub db_shader_control: u32,
}

pub(super) fn require(holds: bool, complaint: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(complaint.into()) }
}

pub(super) fn max_user_sgprs(chip: &Chip) -> usize {
    if chip.generation >= Gfx9 { 32 } else { 16 }
}

fn graphics_settings(chip: &Chip, rsrc: [u32; 2], wave32: bool, scratch_per_wave: u32, role: Role) -> Settings {
    let common = Settings::common(rsrc, if wave32 { WaveSize::W32 } else { WaveSize::W64 }, scratch_per_wave, role);
    let user_sgprs = common.user_sgprs + 32 * usize::from(flag(rsrc[1], if chip.generation == Gfx9 { 28 } else { 27 }));
    let shares_vgprs = (Gfx10..Gfx12).contains(&chip.generation) && !wave32;
    let shared_vgprs = if shares_vgprs { 8 * field(rsrc[1], 28, 4) as usize } else { 0 };
    Settings { memory_ordered: flag(rsrc[0], 25), user_sgprs, shared_vgprs, ..common }
}

impl VertexRegisters {
    pub(super) fn settings(&self, draw: &Draw) -> Result<Settings, String> {
        let (chip, scratch_per_wave) = (draw.chip, draw.vertex.scratch_per_wave);
        let (rsrc, stages) = ([self.spi_shader_pgm_rsrc1, self.spi_shader_pgm_rsrc2], self.vgt_shader_stages_en);
        require(stages & 0x18_00e7 == 0, "tessellation, geometry and mesh stages are not emulated")?;
        let positions = self.position_exports();
        require(
            self.spi_shader_pos_format == field(0x4444, 0, 4 * positions as u32),
            "SPI_SHADER_POS_FORMAT does not have the vectors that PA_CL_VS_OUT_CNTL enables",
        )?;
        let attributes: usize = self.attributes(chip).iter().sum();
        let parameters = if chip.supports(Features::ATTRIBUTE_RING) { 0 } else { low_mask(attributes as u32) };
        let role = VertexRole {
            targets: low_mask(positions as u32) << target::FIRST_POSITION | parameters << target::FIRST_PARAMETER,
            allocates: false,
            without_attributes: attributes == 0,
            ring: chip.errata.contains(Errata::ATTRIBUTE_RING_WAIT).then_some(draw.ring),
        };
        if !self.is_ngg(chip) {
            require(
                chip.supports(Features::LEGACY_VERTEX),
                "VGT_SHADER_STAGES_EN lacks PRIMGEN_EN, and the chip has only NGG",
            )?;
            require(
                field(stages, 3, 2) == 0 && field(rsrc[1], 7, 6) == 0,
                "other stages and streamout are not emulated",
            )?;
            let common = graphics_settings(chip, rsrc, flag(stages, 23), scratch_per_wave, Role::Vertex(role));
            return Ok(Settings { memory_ordered: flag(rsrc[0], 27), ..common });
        }

        require(chip.supports(Features::NGG), "the chip has no NGG")?;
        let may_waive = self.passthrough(chip) && chip.supports(Features::NGG_PASSTHROUGH_WITHOUT_MESSAGE);
        require(
            self.allocates() || may_waive,
            "PRIMGEN_PASSTHRU_NO_MSG needs PRIMGEN_PASSTHRU_EN, on Navi 23 or later",
        )?;
        let [vertices, primitives] = self.group_limits();
        at_most(vertices.max(primitives), MAX_GROUP, "vertices or primitives in a group")?;
        require(vertices >= 3 && primitives >= 1, "GE_CNTL leaves a group no room for a triangle")?;
        let role = VertexRole { targets: role.targets | 1 << target::PRIMITIVE, allocates: self.allocates(), ..role };
        let common = graphics_settings(chip, rsrc, flag(stages, 22), scratch_per_wave, Role::Vertex(role));
        let lds_bytes = (field(rsrc[1], 19, 8) as usize * 512).next_multiple_of(chip.lds_granule as usize);
        Ok(Settings { wgp_mode: flag(rsrc[0], 27), lds_bytes, ..common })
    }

    pub(super) fn is_ngg(&self, chip: &Chip) -> bool {
        chip.generation >= Gfx12 || flag(self.vgt_shader_stages_en, 13)
    }

    /// Whether a primitive arrives in the form in which it is exported.
    pub(super) fn passthrough(&self, chip: &Chip) -> bool {
        chip.generation >= Gfx12 || flag(self.vgt_shader_stages_en, 25)
    }

    pub(super) fn allocates(&self) -> bool {
        !flag(self.vgt_shader_stages_en, 26)
    }

    /// The most vertices and primitives that an NGG group is given.
    pub(super) fn group_limits(&self) -> [usize; 2] {
        [9, 0].map(|at| field(self.ge_cntl, at, 9) as usize)
    }

    /// Whether the misc vector, and each vector of clip and cull distances, follows the position.
    pub(super) fn extra_vectors(&self) -> [bool; 3] {
        [21, 22, 23].map(|at| flag(self.pa_cl_vs_out_cntl, at))
    }

    pub(super) fn position_exports(&self) -> usize {
        1 + self.extra_vectors().into_iter().filter(|&present| present).count()
    }

    /// How many attributes a vertex has, and how many a primitive.
    pub(super) fn attributes(&self, chip: &Chip) -> [usize; 2] {
        let (config, [vertex, primitive, none]) = match chip.generation {
            Gfx12 => (self.spi_shader_gs_out_config_ps, [0, 5, 10]),
            later if later >= Gfx10_3 => (self.spi_vs_out_config, [1, 8, 7]),
            Gfx10 => (field(self.spi_vs_out_config, 0, 8), [1, 8, 7]),
            _ => (field(self.spi_vs_out_config, 0, 7), [1, 8, 7]),
        };
        if flag(config, none) {
            [0, 0]
        } else {
            [field(config, vertex, 5) as usize + 1, field(config, primitive, 5) as usize]
        }
    }
}

/// A value of SPI_SHADER_Z_FORMAT, or of a field of SPI_SHADER_COL_FORMAT.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ExportFormat {
    Zero,
    R32,
    Gr32,
    Ar32,
    Fp16,
    Unorm16,
    Snorm16,
    Uint16,
    Sint16,
    Abgr32,
}

impl ExportFormat {
    fn new(code: u32) -> Result<Self, String> {
        use ExportFormat::*;
        let known = [Zero, R32, Gr32, Ar32, Fp16, Unorm16, Snorm16, Uint16, Sint16, Abgr32].get(code as usize);
        known.copied().ok_or_else(|| format!("{code} is not an export format"))
    }

    pub fn is_packed(self) -> bool {
        matches!(self, Self::Fp16 | Self::Unorm16 | Self::Snorm16 | Self::Uint16 | Self::Sint16)
    }
}

/// The bits of DB_SHADER_CONTROL.
pub(super) mod db {
    pub const Z_EXPORT: u32 = 0;
    pub const STENCIL_EXPORT: u32 = 1;
    pub const KILL: u32 = 6;
    pub const COVERAGE_TO_MASK: u32 = 7;
    pub const MASK_EXPORT: u32 = 8;
    pub const EXEC_ON_NOOP: u32 = 10;
    pub const DEPTH_BEFORE_SHADER: u32 = 12;
}

impl PixelRegisters {
    pub(super) fn settings(&self, draw: &Draw) -> Result<Settings, String> {
        let (chip, dual_source) = (draw.chip, draw.framebuffer.dual_source);
        let (rsrc, enabled) = ([self.spi_shader_pgm_rsrc1_ps, self.spi_shader_pgm_rsrc2_ps], self.spi_ps_input_ena);
        require(enabled & !self.spi_ps_input_addr == 0, "SPI_PS_INPUT_ADDR lacks a bit of SPI_PS_INPUT_ENA")?;
        require(enabled & 0xff != 0, "SPI_PS_INPUT_ENA has no barycentrics and no line stipple, which hangs")?;
        require(enabled & 0xf != 0 || !flag(enabled, 11), "POS_W_FLOAT_ENA needs perspective barycentrics")?;
        require(rsrc[1] & 0x600_0080 == 0, "wave counts and collision ids are not emulated")?;

        let (colors, depth) = (self.color_formats()?, self.depth_format()?);
        let has_room =
            !colors.is_empty() || depth != ExportFormat::Zero || !chip.errata.contains(Errata::PIXEL_MUST_EXPORT);
        require(has_room, "no export has a format, which stalls the chip")?;
        let (first, pair) =
            (if draw.interleaves_colors() { target::DUAL_SOURCE } else { target::FIRST_COLOR }, &colors[..]);
        require(!dual_source || matches!(pair, [a, b] if a == b), "dual-source blending needs one format twice")?;
        let formats = (first..).zip(colors.iter().copied()).chain([(target::DEPTH, depth)]);
        let select = |wanted: fn(ExportFormat) -> bool| {
            formats.clone().filter(|&(_, format)| wanted(format)).map(|(target, _)| 1 << target).sum()
        };
        let role = Role::Pixel(PixelRole {
            targets: select(|format| format != ExportFormat::Zero),
            packed: select(ExportFormat::is_packed),
            may_kill: self.db(db::KILL),
        });
        let common = graphics_settings(chip, rsrc, flag(self.spi_ps_in_control, 15), draw.pixel.scratch_per_wave, role);
        let lds_unit = if chip.generation >= Gfx11 { 1024 } else { chip.lds_granule.min(512) };
        Ok(Settings { lds_bytes: (field(rsrc[1], 8, 8) * lds_unit) as usize, ..common })
    }

    /// How many inputs come from vertices, and how many from primitives.
    pub(super) fn inputs(&self, chip: &Chip) -> [usize; 2] {
        let (control, [vertex, primitive]) = match chip.generation {
            Gfx12 => (self.spi_shader_gs_out_config_ps, [11, 17]),
            later if later >= Gfx10_3 => (self.spi_ps_in_control, [0, 9]),
            _ => (field(self.spi_ps_in_control, 0, 6), [0, 9]),
        };
        [field(control, vertex, 6) as usize, field(control, primitive, 5) as usize]
    }

    pub(super) fn db(&self, bit: u32) -> bool {
        flag(self.db_shader_control, bit)
    }

    /// The format of each colour export. Exports are numbered without gaps, whichever targets they reach.
    pub(super) fn color_formats(&self) -> Result<Vec<ExportFormat>, String> {
        let count = (u32::BITS - self.spi_shader_col_format.leading_zeros()).div_ceil(4);
        let formats = (0..count).map(|index| ExportFormat::new(field(self.spi_shader_col_format, 4 * index, 4)));
        let formats = formats.collect::<Result<Vec<_>, _>>()?;
        require(!formats.contains(&ExportFormat::Zero), "SPI_SHADER_COL_FORMAT has a gap, which hangs")?;
        Ok(formats)
    }

    pub(super) fn depth_format(&self) -> Result<ExportFormat, String> {
        use ExportFormat::*;
        let format = ExportFormat::new(field(self.spi_shader_z_format, 0, 4))?;
        let carried = [
            (db::Z_EXPORT, matches!(format, R32 | Gr32 | Ar32 | Abgr32)),
            (db::STENCIL_EXPORT, matches!(format, Gr32 | Uint16 | Abgr32)),
            (db::MASK_EXPORT, matches!(format, Uint16 | Abgr32)),
        ];
        let complete = carried.into_iter().all(|(bit, carried)| carried || !self.db(bit));
        require(complete, "SPI_SHADER_Z_FORMAT has no room for a value that DB_SHADER_CONTROL enables")?;
        Ok(format)
    }
}
