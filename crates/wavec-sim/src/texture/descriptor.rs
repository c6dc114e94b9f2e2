//! Image and sampler descriptors.
//!
//! Tiling is not emulated. Texels are packed tightly by level, then layer, z, y, x and sample, and
//! the descriptor's last layer is taken to be the image's.

use super::format::{Swizzle, Texel, TexelFormat, fixed_point};
use crate::access::written;
use crate::bits::{field, signed_field};
use crate::condition::Condition;
use crate::{Memory, Problem};
use wavec_isa::{Dim, Generation};

/// A texel's place in a view.
#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    pub position: [u32; 3],
    pub layer: u32,
    pub level: u32,
    pub sample: u32,
}

/// A word, the first bit in it, and a width that may run on into the next word.
type Field = (usize, u32, u32);

/// The format; the width, height and depth less one; the first and last level; the first and last layer.
fn fields(generation: Generation) -> [Field; 8] {
    use Generation::{Gfx6, Gfx7, Gfx8, Gfx9, Gfx10, Gfx10_3, Gfx11, Gfx11_5, Gfx12};
    match generation {
        Gfx6 | Gfx7 | Gfx8 => {
            [(1, 20, 10), (2, 0, 14), (2, 14, 14), (4, 0, 13), (3, 12, 4), (3, 16, 4), (5, 0, 13), (5, 13, 13)]
        }
        Gfx9 => [(1, 20, 10), (2, 0, 14), (2, 14, 14), (4, 0, 13), (3, 12, 4), (3, 16, 4), (5, 0, 13), (4, 0, 13)],
        Gfx10 | Gfx10_3 => {
            [(1, 20, 9), (1, 30, 14), (2, 14, 14), (4, 0, 13), (3, 12, 4), (3, 16, 4), (4, 16, 13), (4, 0, 13)]
        }
        Gfx11 | Gfx11_5 => {
            [(1, 20, 8), (1, 30, 14), (2, 14, 14), (4, 0, 13), (3, 12, 4), (3, 16, 4), (4, 16, 13), (4, 0, 13)]
        }
        Gfx12 => [(1, 17, 8), (1, 30, 16), (2, 14, 16), (4, 0, 14), (1, 25, 5), (3, 15, 5), (4, 16, 14), (4, 0, 14)],
    }
}

/// The shape in word 3 of a descriptor, if that is an image's.
pub(super) fn shape(word: u32) -> Option<Dim> {
    Some(Dim::ALL[field(word, 28, 4).checked_sub(8)? as usize])
}

/// An image descriptor.
pub(super) struct View {
    base: u64,
    pub format: TexelFormat,
    pub swizzle: Swizzle,
    pub shape: Dim,
    /// Of the image's level 0, which may lie before the view's.
    extent: [u32; 3],
    first_level: u32,
    pub levels: u32,
    first_layer: u32,
    pub layers: u32,
    samples: u32,
    pub compresses_writes: bool,
}

impl View {
    /// `None` for a null descriptor.
    pub fn new(words: [u32; 8], generation: Generation) -> Result<Option<Self>, Problem> {
        use Dim::{Cube, D1Array, D2Array, D2Msaa, D2MsaaArray, D3};
        if words == [0; 8] {
            return Ok(None);
        }
        written(&words)?;
        let shape = shape(words[3]).ok_or(Problem::BadDescriptor("its type is not that of an image"))?;
        if field(words[3], 20, 5) != 0 {
            return Err(Problem::Unsupported("a tiled image"));
        }
        let read = |(word, at, width): Field| {
            field(((u64::from(words[word + 1]) << 32 | u64::from(words[word])) >> at) as u32, 0, width)
        };
        let [format, width, height, depth, first_level, last_level, first_layer, last_layer] =
            fields(generation).map(read);
        let (layered, multisampled) =
            (matches!(shape, Cube | D1Array | D2Array | D2MsaaArray), matches!(shape, D2Msaa | D2MsaaArray));
        let view = Self {
            base: (u64::from(words[0]) | u64::from(field(words[1], 0, 8)) << 32) << 8,
            format: TexelFormat::of_descriptor(format, generation)?,
            swizzle: Swizzle(words[3]),
            shape,
            extent: [width + 1, height + 1, if shape == D3 { depth + 1 } else { 1 }],
            first_level,
            levels: if multisampled { 1 } else { (last_level + 1).saturating_sub(first_level) },
            first_layer: if layered { first_layer } else { 0 },
            layers: if layered { (last_layer + 1).saturating_sub(first_layer) } else { 1 },
            samples: if multisampled { 1 << last_level } else { 1 },
            compresses_writes: field(words[6], 20, 1) != 0,
        };
        if view.levels == 0 || view.layers == 0 {
            return Err(Problem::BadDescriptor("it has no levels or no layers"));
        }
        Ok(Some(view))
    }

    fn image_extent(&self, level: u32) -> [u32; 3] {
        self.extent.map(|size| size.unbounded_shr(level).max(1))
    }

    /// The size of one of the view's levels.
    pub fn extent(&self, level: u32) -> [u32; 3] {
        self.image_extent(self.first_level.saturating_add(level))
    }

    /// `None` if the place is outside the view.
    pub fn address(&self, place: Place) -> Option<u64> {
        if place.level >= self.levels || place.layer >= self.layers {
            return None;
        }
        let ([x, y, z], [width, height, depth]) = (place.position, self.extent(place.level));
        let layers = self.first_layer + self.layers;
        let digits = [
            (self.first_layer + place.layer, layers),
            (z, depth),
            (y, height),
            (x, width),
            (place.sample, self.samples),
        ];
        let within = digits.iter().try_fold(0, |index, &(digit, radix)| {
            (digit < radix).then(|| index * u64::from(radix) + u64::from(digit))
        })?;
        let texels = |level| self.image_extent(level).map(u64::from).iter().product::<u64>() * u64::from(layers);
        let before: u64 = (0..self.first_level + place.level).map(texels).sum();
        Some(self.base + (before + within) * self.format.bytes() as u64)
    }

    /// The texel before the swizzle; zeros outside the view.
    pub fn fetch(&self, place: Place, memory: &Memory) -> Result<Texel, Problem> {
        let Some(address) = self.address(place) else { return Ok([0; 4]) };
        Ok(self.format.decode(memory.read(address, self.format.bytes())?))
    }
}

/// What happens to a coordinate outside the image.
#[derive(Clone, Copy)]
pub(super) enum Wrap {
    Repeat,
    Mirror,
    Edge,
    MirrorOnceEdge,
    Border,
    MirrorOnceBorder,
}

/// How the texels under a filter are combined.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reduction {
    Blend,
    Min,
    Max,
}

/// A sampler descriptor. Anisotropic filters act as the plain ones.
pub(super) struct Sampler {
    pub wrap: [Wrap; 3],
    pub compare: Condition,
    pub unnormalized: bool,
    pub truncates: bool,
    pub seamless: bool,
    pub reduction: Reduction,
    pub lod_range: [f32; 2],
    pub lod_bias: f32,
    pub linear_magnification: bool,
    pub linear_minification: bool,
    pub mipmapped: bool,
    pub linear_mipmaps: bool,
    /// Which channels of the border colour are one; the rest are zero.
    pub border: [bool; 4],
}

impl Sampler {
    pub fn new(words: [u32; 4], generation: Generation) -> Result<Self, Problem> {
        use Wrap::{Border, Edge, Mirror, MirrorOnceBorder, MirrorOnceEdge, Repeat};
        written(&words)?;
        let wrap = |at| match field(words[0], at, 3) {
            4 | 5 => Err(Problem::Unsupported("clamping to half a border")),
            mode => Ok([Repeat, Mirror, Edge, MirrorOnceEdge, Border, MirrorOnceBorder, Border, MirrorOnceBorder]
                [mode as usize]),
        };
        let reduction = [Reduction::Blend, Reduction::Min, Reduction::Max].get(field(words[0], 29, 2) as usize);
        let border = [[false; 4], [false, false, false, true], [true; 4]].get(field(words[3], 30, 2) as usize);
        let lod_bits = if generation >= Generation::Gfx12 { 13 } else { 12 };
        Ok(Self {
            wrap: [wrap(0)?, wrap(3)?, wrap(6)?],
            compare: Condition(field(words[0], 12, 3) as u8),
            unnormalized: field(words[0], 15, 1) != 0,
            truncates: field(words[0], 27, 1) != 0,
            seamless: field(words[0], 28, 1) == 0,
            reduction: *reduction.ok_or(Problem::BadDescriptor("its filter mode is reserved"))?,
            lod_range: [0, lod_bits].map(|at| fixed_point(field(words[1], at, lod_bits) as i32, 8)),
            lod_bias: fixed_point(signed_field(words[2], 0, 14), 8),
            linear_magnification: field(words[2], 20, 1) != 0,
            linear_minification: field(words[2], 22, 1) != 0,
            mipmapped: field(words[2], 26, 2) != 0,
            linear_mipmaps: field(words[2], 26, 2) == 2,
            border: *border.ok_or(Problem::Unsupported("a custom border colour"))?,
        })
    }
}
