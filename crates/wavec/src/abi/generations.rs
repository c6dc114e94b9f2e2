//! The layouts of descriptors and system values, as a row for each generation. Mesa's register lists
//! (`gfx6.json` to `gfx12-rsrc.json`) have the fields.

use wavec_isa::{Chip, Generation};

/// The first bit and the width of a field.
#[derive(Clone, Copy)]
pub struct Field(pub u32, pub u32);

pub struct ImageFields {
    /// Each holds one less than the size at level 0.
    pub sides: [Field; 3],
    pub base_level: Field,
    /// Of a multisampled image, the logarithm of its samples.
    pub last_level: Field,
    pub base_layer: Field,
    pub last_layer: Field,
    /// Whether a plain 2D image has its pitch in place of the last layer.
    pub has_pitch_for_layers: bool,
    /// It is 1 in a view of some slices of a 3D image, which the layers then count.
    pub is_sliced: Option<Field>,
}

pub struct Conventions {
    /// The high word of every short address.
    pub short_address_high: u32,
    /// The last word of a raw buffer's descriptor: identity swizzle, 32-bit elements, checked by byte.
    pub raw_buffer: u32,
    /// That of scratch memory, where it is a buffer: the words of 64 lanes take turns.
    pub scratch_buffer: u32,
    /// Whether a texel buffer's descriptor counts bytes, not texels.
    pub counts_texel_bytes: bool,
    pub image: ImageFields,
    /// Where the wave's index is in the word that describes its workgroup.
    pub wave_index: Field,
    /// `LDS_SIZE` counts in this many bytes.
    pub lds_unit: u32,
    /// Whether a load needs `dlc` besides `glc` in order to miss L1.
    pub needs_dlc_to_miss: bool,
    /// Whether a store needs `glc` for the whole device to see it.
    pub needs_glc_to_publish: bool,
    /// Whether RSRC1 has the `DX10_CLAMP` and `MEM_ORDERED` bits to set.
    pub has_clamp_mode: bool,
    pub has_memory_order: bool,
}

const GFX6: Conventions = Conventions {
    short_address_high: 0,
    raw_buffer: 0x2_7fac,
    scratch_buffer: 0xea_7000,
    counts_texel_bytes: false,
    image: ImageFields {
        sides: [Field(64, 14), Field(78, 14), Field(128, 13)],
        base_level: Field(108, 4),
        last_level: Field(112, 4),
        base_layer: Field(160, 13),
        last_layer: Field(173, 13),
        has_pitch_for_layers: false,
        is_sliced: None,
    },
    wave_index: Field(6, 6),
    lds_unit: 256,
    needs_dlc_to_miss: false,
    needs_glc_to_publish: true,
    has_clamp_mode: true,
    has_memory_order: false,
};

const GFX7: Conventions = Conventions { lds_unit: 512, ..GFX6 };

/// A data format would widen the stride of the scratch buffer.
const GFX8: Conventions = Conventions { scratch_buffer: 0xe8_0000, counts_texel_bytes: true, ..GFX7 };

const GFX9: Conventions = Conventions {
    short_address_high: 0xffff_8000,
    image: ImageFields { last_layer: Field(128, 13), ..GFX7.image },
    ..GFX7
};

const GFX10: Conventions = Conventions {
    raw_buffer: 0x3101_6fac,
    image: ImageFields {
        sides: [Field(62, 14), Field(78, 14), Field(128, 13)],
        base_layer: Field(144, 13),
        is_sliced: Some(Field(160, 4)),
        ..GFX9.image
    },
    needs_dlc_to_miss: true,
    has_memory_order: true,
    ..GFX9
};

const GFX10_3: Conventions =
    Conventions { wave_index: Field(20, 5), image: ImageFields { has_pitch_for_layers: true, ..GFX10.image }, ..GFX10 };

const GFX11: Conventions =
    Conventions { raw_buffer: 0x3001_6fac, needs_dlc_to_miss: false, needs_glc_to_publish: false, ..GFX10_3 };

const GFX12: Conventions = Conventions {
    image: ImageFields {
        sides: [Field(62, 16), Field(78, 16), Field(128, 14)],
        base_level: Field(57, 5),
        last_level: Field(111, 5),
        base_layer: Field(144, 14),
        last_layer: Field(128, 14),
        has_pitch_for_layers: true,
        is_sliced: Some(Field(164, 1)),
    },
    wave_index: Field(25, 5),
    has_clamp_mode: false,
    has_memory_order: false,
    ..GFX11
};

impl Conventions {
    #[inline]
    pub fn of(chip: &Chip) -> &'static Self {
        match chip.generation {
            Generation::Gfx6 => &GFX6,
            Generation::Gfx7 => &GFX7,
            Generation::Gfx8 => &GFX8,
            Generation::Gfx9 => &GFX9,
            Generation::Gfx10 => &GFX10,
            Generation::Gfx10_3 => &GFX10_3,
            Generation::Gfx11 | Generation::Gfx11_5 => &GFX11,
            Generation::Gfx12 => &GFX12,
        }
    }
}
