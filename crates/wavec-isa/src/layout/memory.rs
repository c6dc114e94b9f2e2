//! Where each generation keeps the fields of memory instructions, which take up to three words.

use crate::{Cache, Generation, Operand};

/// A run of bits; an empty one where a generation lacks the field.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    shift: u8,
    mask: u32,
}

const fn bits(low: u8, high: u8) -> Span {
    Span { shift: low, mask: u32::MAX >> (31 - (high - low)) }
}

const fn bit(index: u8) -> Span {
    bits(index, index)
}

const NONE: Span = Span { shift: 0, mask: 0 };

impl Span {
    /// The low bits of `value`, in place.
    #[inline]
    pub fn put(self, value: impl Into<u32>) -> u128 {
        u128::from(value.into() & self.mask) << self.shift
    }

    pub fn get(self, words: u128) -> u32 {
        (words >> self.shift) as u32 & self.mask
    }

    pub fn get_signed(self, words: u128) -> i32 {
        let spare = self.mask.leading_zeros() % 32;
        (self.get(words) << spare) as i32 >> spare
    }

    pub fn is_set(self, words: u128) -> bool {
        self.get(words) != 0
    }

    pub fn exists(self) -> bool {
        self.mask != 0
    }
}

/// The places of GLC, SLC, DLC and the scope.
#[derive(Clone, Copy)]
pub(crate) struct CacheSpans([Span; 4]);

impl CacheSpans {
    #[inline]
    pub fn put(&self, cache: Cache) -> u128 {
        if cache.is_empty() { 0 } else { (0..4).map(|index| self.0[index].put(cache.bits() >> index)).sum() }
    }

    pub fn get(&self, words: u128) -> Cache {
        Cache::from_bits_retain((0..4).map(|index| (self.0[index].get(words) as u8) << index).sum())
    }
}

const fn cache(glc: u8, slc: Span, dlc: Span) -> CacheSpans {
    CacheSpans([bit(glc), slc, dlc, NONE])
}

const NO_CACHE: CacheSpans = CacheSpans([NONE; 4]);
const SCOPED_CACHE: CacheSpans = CacheSpans([bit(52), bit(53), bit(54), bits(50, 51)]);

/// SMEM, and SMRD before it.
pub(crate) struct Scalar {
    pub base_pair: Span,
    pub data: Span,
    pub cache: CacheSpans,
    pub offset: Span,
    /// How far the offset is shifted right: SMRD counts words.
    pub offset_shift: u32,
    /// If this exists and is clear, `offset` names a register.
    pub is_immediate: Span,
    pub soffset: Span,
    pub has_soffset: Span,
}

/// MUBUF, MTBUF and VBUFFER.
pub(crate) struct Buffer {
    pub offset: Span,
    pub cache: CacheSpans,
    pub typed_cache: CacheSpans,
    pub format: Span,
    /// What `format` holds in untyped instructions.
    pub no_format: u8,
    pub address: Span,
    pub data: Span,
    pub descriptor_quad: Span,
    pub tfe: Span,
    pub offen: Span,
    pub idxen: Span,
    pub addr64: Span,
    pub soffset: Span,
}

/// MIMG, VIMAGE and VSAMPLE.
pub(crate) struct Image {
    /// How many words of addresses follow the fixed part.
    pub nsa_dwords: Span,
    /// The places of address ranges within the fixed part.
    pub addresses: &'static [Span],
    pub dim: Span,
    pub is_layered: Span,
    pub unorm: Span,
    pub dmask: Span,
    pub r128: Span,
    pub a16: Span,
    pub d16: Span,
    pub tfe: Span,
    pub cache: CacheSpans,
    pub data: Span,
    pub descriptor_quad: Span,
    pub sampler_quad: Span,
}

/// FLAT, GLOBAL and SCRATCH.
pub(crate) struct Flat {
    pub offset: Span,
    pub cache: CacheSpans,
    pub address: Span,
    pub data: Span,
    pub scalar_address: Span,
    pub scratch_has_address: Span,
    pub dst: Span,
}

/// The fields that move between generations.
pub(crate) struct Layout {
    /// The scalar code that stands for no register.
    pub off: u16,
    pub scalar: Scalar,
    pub gds: Span,
    pub buffer: Buffer,
    pub image: Image,
    /// Of images that go through the sampler, where that differs.
    pub sample: Option<Image>,
    pub flat: Flat,
    /// Clear to wait.
    pub skips_vsrc_wait: Span,
    pub export_row: Span,
    pub export_compressed: Span,
    pub export_valid_mask: Span,
}

/// As the scalar address of a scratch instruction without `scratch_has_address`: neither address is used.
pub(crate) const NO_ADDRESSES: u16 = 0x7f;

pub(crate) const DS_OFFSET: Span = bits(0, 15);
/// The four register bytes in the second word of DS and exports.
pub(crate) const REGISTER_BYTES: [Span; 4] = [bits(32, 39), bits(40, 47), bits(48, 55), bits(56, 63)];

pub(crate) mod ldsdir {
    use super::*;
    pub const DST: Span = bits(0, 7);
    pub const CHANNEL: Span = bits(8, 9);
    pub const ATTRIBUTE: Span = bits(10, 15);
    pub const WAIT_VDST: Span = bits(16, 19);
}

pub(crate) mod export {
    use super::*;
    pub const ENABLED: Span = bits(0, 3);
    pub const TARGET: Span = bits(4, 9);
    pub const DONE: Span = bit(11);
}

#[rustfmt::skip]
const GFX6: Layout = Layout {
    off: 0x7f,
    scalar: Scalar {
        base_pair: bits(9, 14), data: bits(15, 21), cache: NO_CACHE, offset: bits(0, 7), offset_shift: 2,
        is_immediate: bit(8), soffset: NONE, has_soffset: NONE,
    },
    gds: bit(17),
    buffer: Buffer {
        offset: bits(0, 11), cache: cache(14, bit(54), NONE), typed_cache: cache(14, bit(54), NONE),
        format: bits(19, 25), no_format: 0, address: bits(32, 39), data: bits(40, 47), descriptor_quad: bits(48, 52),
        tfe: bit(55), offen: bit(12), idxen: bit(13), addr64: bit(15), soffset: bits(56, 63),
    },
    image: Image {
        nsa_dwords: NONE, addresses: &[bits(32, 39)], dim: NONE, is_layered: bit(14), unorm: bit(12),
        dmask: bits(8, 11), r128: NONE, a16: NONE, d16: NONE, tfe: bit(16), cache: cache(13, bit(25), NONE),
        data: bits(40, 47), descriptor_quad: bits(48, 52), sampler_quad: bits(53, 57),
    },
    sample: None,
    flat: Flat {
        offset: NONE, cache: cache(16, bit(17), NONE), address: bits(32, 39), data: bits(40, 47),
        scalar_address: NONE, scratch_has_address: NONE, dst: bits(56, 63),
    },
    skips_vsrc_wait: NONE,
    export_row: NONE,
    export_compressed: bit(10),
    export_valid_mask: bit(12),
};

#[rustfmt::skip]
const GFX8: Layout = Layout {
    scalar: Scalar {
        base_pair: bits(0, 5), data: bits(6, 12), cache: cache(16, NONE, NONE), offset: bits(32, 52), offset_shift: 0,
        is_immediate: bit(17), ..GFX6.scalar
    },
    gds: bit(16),
    buffer: Buffer { cache: cache(14, bit(17), NONE), addr64: NONE, ..GFX6.buffer },
    image: Image { d16: bit(63), ..GFX6.image },
    ..GFX6
};

#[rustfmt::skip]
const GFX9: Layout = Layout {
    scalar: Scalar { soffset: bits(57, 63), has_soffset: bit(14), ..GFX8.scalar },
    image: Image { a16: bit(15), ..GFX8.image },
    flat: Flat { offset: bits(0, 12), scalar_address: bits(48, 54), ..GFX8.flat },
    ..GFX8
};

#[rustfmt::skip]
const GFX10: Layout = Layout {
    off: 125,
    scalar: Scalar { cache: cache(16, NONE, bit(14)), is_immediate: NONE, has_soffset: NONE, ..GFX9.scalar },
    gds: bit(17),
    buffer: Buffer { cache: cache(14, bit(54), bit(15)), typed_cache: cache(14, bit(54), bit(15)), ..GFX9.buffer },
    image: Image {
        nsa_dwords: bits(1, 2), dim: bits(3, 5), is_layered: NONE, r128: bit(15), a16: bit(62),
        cache: cache(13, bit(25), bit(7)), ..GFX9.image
    },
    flat: Flat { offset: bits(0, 11), cache: cache(16, bit(17), bit(12)), ..GFX9.flat },
    ..GFX9
};

const GFX11_CACHE: CacheSpans = cache(14, bit(12), bit(13));

#[rustfmt::skip]
const GFX11: Layout = Layout {
    off: Operand::NULL.code(),
    scalar: Scalar { cache: cache(14, NONE, bit(13)), ..GFX10.scalar },
    buffer: Buffer {
        cache: GFX11_CACHE, typed_cache: GFX11_CACHE, tfe: bit(53), offen: bit(54), idxen: bit(55), ..GFX10.buffer
    },
    image: Image {
        nsa_dwords: bit(0), dim: bits(2, 4), unorm: bit(7), a16: bit(16), d16: bit(17), tfe: bit(53),
        cache: GFX11_CACHE, sampler_quad: bits(58, 62), ..GFX10.image
    },
    flat: Flat { offset: bits(0, 12), cache: cache(14, bit(15), bit(13)), scratch_has_address: bit(55), ..GFX10.flat },
    export_row: bit(13),
    export_compressed: NONE,
    export_valid_mask: NONE,
    ..GFX10
};

#[rustfmt::skip]
const VIMAGE: Image = Image {
    nsa_dwords: NONE, addresses: &[bits(64, 71), bits(72, 79), bits(80, 87), bits(88, 95), bits(56, 63)],
    dim: bits(0, 2), is_layered: NONE, unorm: NONE, dmask: bits(22, 25), r128: bit(4), a16: bit(6), d16: bit(5),
    tfe: bit(55), cache: SCOPED_CACHE, data: bits(32, 39), descriptor_quad: bits(43, 47), sampler_quad: NONE,
};

#[rustfmt::skip]
const GFX12: Layout = Layout {
    scalar: Scalar { cache: CacheSpans([bit(23), bit(24), NONE, bits(21, 22)]), offset: bits(32, 55), ..GFX11.scalar },
    gds: NONE,
    buffer: Buffer {
        offset: bits(72, 95), cache: SCOPED_CACHE, typed_cache: SCOPED_CACHE, format: bits(55, 61), no_format: 1,
        address: bits(64, 71), data: bits(32, 39), descriptor_quad: bits(43, 47), tfe: bit(22), offen: bit(62),
        idxen: bit(63), addr64: NONE, soffset: bits(0, 6),
    },
    image: VIMAGE,
    sample: Some(Image {
        addresses: VIMAGE.addresses.split_at(4).0, unorm: bit(13), tfe: bit(3), sampler_quad: bits(57, 61), ..VIMAGE
    }),
    flat: Flat {
        offset: bits(72, 95), cache: SCOPED_CACHE, address: bits(64, 71), data: bits(55, 62),
        scalar_address: bits(0, 6), scratch_has_address: bit(49), dst: bits(32, 39),
    },
    skips_vsrc_wait: bit(23),
    ..GFX11
};

impl Layout {
    #[inline]
    pub fn of(generation: Generation) -> &'static Self {
        static ALL: [Layout; Generation::COUNT] = [GFX6, GFX6, GFX8, GFX9, GFX10, GFX10, GFX11, GFX11, GFX12];
        &ALL[generation as usize]
    }

    pub fn image_for(&self, uses_sampler: bool) -> &Image {
        self.sample.as_ref().filter(|_| uses_sampler).unwrap_or(&self.image)
    }
}
