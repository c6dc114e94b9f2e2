//! The formats of texels in images and typed buffers, and their conversion to register values.

use crate::Problem;
use crate::bits::{field, low_mask, signed_field};
use crate::vector::float::{Float, Round, scale};
use half::f16;
use wavec_isa::Generation;

/// Four channels as registers hold them: integers, or the bits of 32-bit floats.
pub(crate) type Texel = [u32; 4];

/// How a channel's bits stand for a number.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[expect(missing_docs, reason = "the names are Vulkan's")]
pub enum Number {
    Unorm,
    Snorm,
    Uscaled,
    Sscaled,
    Uint,
    Sint,
    Float,
    Srgb,
}

use Number::{Sint, Snorm, Srgb, Sscaled, Uint, Unorm, Uscaled};

/// A format of the texture unit.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct TexelFormat {
    /// The bits of each channel, from the least significant; zero for a missing channel.
    pub widths: [u8; 4],
    /// The type of all channels.
    pub number: Number,
}

const SMALL: &[Number] = &[Unorm, Snorm, Uscaled, Sscaled, Uint, Sint];
const HALF: &[Number] = &[Unorm, Snorm, Uscaled, Sscaled, Uint, Sint, Number::Float];
const WORD: &[Number] = &[Uint, Sint, Number::Float];

/// Runs of formats: GCN's data format, the first code on GFX10 and from GFX11 on, the layout, and the type of each
/// code in turn.
const FORMATS: [([u32; 3], [u8; 4], &[Number]); 23] = [
    ([1, 1, 1], [8, 0, 0, 0], SMALL),
    ([2, 7, 7], [16, 0, 0, 0], HALF),
    ([3, 14, 14], [8, 8, 0, 0], SMALL),
    ([4, 20, 20], [32, 0, 0, 0], WORD),
    ([5, 23, 23], [16, 16, 0, 0], HALF),
    ([6, 36, 30], [11, 11, 10, 0], &[Number::Float]),
    ([7, 43, 31], [10, 11, 11, 0], &[Number::Float]),
    ([8, 44, 32], [2, 10, 10, 10], &[Unorm, Snorm]),
    ([8, 48, 34], [2, 10, 10, 10], &[Uint, Sint]),
    ([9, 50, 36], [10, 10, 10, 2], SMALL),
    ([10, 56, 42], [8, 8, 8, 8], SMALL),
    ([11, 62, 48], [32, 32, 0, 0], WORD),
    ([12, 65, 51], [16, 16, 16, 16], HALF),
    ([13, 72, 58], [32, 32, 32, 0], WORD),
    ([14, 75, 61], [32, 32, 32, 32], WORD),
    ([1, 128, 64], [8, 0, 0, 0], &[Srgb]),
    ([3, 129, 65], [8, 8, 0, 0], &[Srgb]),
    ([10, 130, 66], [8, 8, 8, 8], &[Srgb]),
    ([16, 133, 68], [5, 6, 5, 0], &[Unorm]),
    ([17, 134, 69], [5, 5, 5, 1], &[Unorm]),
    ([18, 135, 70], [1, 5, 5, 5], &[Unorm]),
    ([19, 136, 71], [4, 4, 4, 4], &[Unorm]),
    ([57, 137, 72], [4, 4, 0, 0], &[Unorm]),
];

/// GCN's NUM_FORMAT of each [`Number`].
const NUMBER_CODES: [u32; 8] = [0, 1, 2, 3, 4, 5, 7, 9];

impl TexelFormat {
    fn all(generation: Generation) -> impl Iterator<Item = (u32, Self)> {
        FORMATS.iter().flat_map(move |&([data, gfx10, gfx11], widths, numbers)| {
            (0..).zip(numbers).map(move |(index, &number)| {
                let code = match generation {
                    Generation::Gfx10 | Generation::Gfx10_3 => gfx10 + index,
                    _ if generation < Generation::Gfx10 => data | NUMBER_CODES[number as usize] << 6,
                    _ => gfx11 + index,
                };
                (code, Self { widths, number })
            })
        })
    }

    /// The value of a descriptor's FORMAT field, if hardware has this format. On GCN it is
    /// `DATA_FORMAT | NUM_FORMAT << 6`. All generations have the same formats.
    pub fn code(self, generation: Generation) -> Option<u32> {
        Self::all(generation).find(|&(_, format)| format == self).map(|(code, _)| code)
    }

    /// A null descriptor has code 0, and a format without channels.
    pub(crate) fn of_descriptor(code: u32, generation: Generation) -> Result<Self, Problem> {
        let null = (0, Self { widths: [0; 4], number: Uint });
        let found = Self::all(generation).chain([null]).find(|&(known, _)| known == code);
        found.map(|(_, format)| format).ok_or(Problem::Unsupported("the descriptor's format"))
    }

    /// The size of a texel.
    pub fn bytes(self) -> usize {
        self.widths.iter().map(|&width| usize::from(width)).sum::<usize>() / 8
    }

    pub(crate) fn is_integer(self) -> bool {
        matches!(self.number, Uint | Sint)
    }

    /// Each channel's index, first bit, width and type. Alpha is never sRGB.
    fn channels(self) -> impl Iterator<Item = (usize, u32, u32, Number)> {
        (0..4).filter(move |&index| self.widths[index] != 0).map(move |index| {
            let at = self.widths[..index].iter().map(|&width| u32::from(width)).sum();
            (index, at, self.widths[index].into(), if index == 3 && self.number == Srgb { Unorm } else { self.number })
        })
    }

    pub(crate) fn decode(self, bytes: &[u8]) -> Texel {
        let packed = pack(bytes);
        let mut texel = [0; 4];
        for (index, at, width, number) in self.channels() {
            texel[index] = decode_channel(field((packed >> at) as u32, 0, width), width, number);
        }
        texel
    }

    pub(crate) fn encode(self, texel: Texel, bytes: &mut [u8]) {
        self.encode_some(texel, [true; 4], bytes);
    }

    /// Leaves the bits of the channels that are not `written` as they are.
    pub(crate) fn encode_some(self, texel: Texel, written: [bool; 4], bytes: &mut [u8]) {
        let mut packed = pack(bytes);
        for (index, at, width, number) in self.channels().filter(|&(index, ..)| written[index]) {
            let bits = field(encode_channel(texel[index], width, number), 0, width);
            packed = packed & !(u128::from(low_mask(width)) << at) | u128::from(bits) << at;
        }
        bytes.copy_from_slice(&packed.to_le_bytes()[..bytes.len()]);
    }

    /// A channel as a 16-bit register holds it. Only 32-bit floats are truncated instead of rounded.
    pub(crate) fn narrow(self, value: u32) -> u32 {
        let mode = if self.widths[0] == 32 { Round::Zero } else { Round::Nearest };
        match self.is_integer() {
            true => encode_channel(value, 16, self.number),
            false => f16::rounded(f32::from_bits(value).into(), mode).to_bits().into(),
        }
    }

    pub(crate) fn widen(self, half: u32) -> u32 {
        decode_channel(half & 0xffff, 16, if self.is_integer() { self.number } else { Number::Float })
    }
}

fn pack(bytes: &[u8]) -> u128 {
    bytes.iter().rev().fold(0, |packed, &byte| packed << 8 | u128::from(byte))
}

fn decode_channel(bits: u32, width: u32, number: Number) -> u32 {
    let (signed, unsigned) = (signed_field(bits, 0, width), f64::from(bits));
    let value = match number {
        Uint => return bits,
        Sint => return signed as u32,
        Number::Float if width == 32 => return bits,
        // The 10- and 11-bit floats are halves without a sign and with a shorter fraction.
        Number::Float => f16::with_bits(u64::from(bits) << 15u32.saturating_sub(width)).wide(),
        Unorm => unsigned / low_mask(width) as f64,
        Snorm => (f64::from(signed) / low_mask(width - 1) as f64).max(-1.0),
        Uscaled => unsigned,
        Sscaled => signed.into(),
        Srgb => match unsigned / 255.0 {
            dark @ ..=0.04045 => dark / 12.92,
            light => libm::pow((light + 0.055) / 1.055, 2.4),
        },
    };
    (value as f32).to_bits()
}

fn encode_channel(bits: u32, width: u32, number: Number) -> u32 {
    let (value, unsigned_max, signed_max) =
        (f32::from_bits(bits).wide(), low_mask(width) as i64, low_mask(width - 1) as i64);
    let unsigned = |value: i64| value.clamp(0, unsigned_max) as u32;
    let signed = |value: i64| value.clamp(-signed_max - 1, signed_max) as u32;
    let steps = |value: f64, count: i64| (value * count as f64).round_ties_even() as i64;
    match number {
        Uint => unsigned(bits.into()),
        Sint => signed((bits as i32).into()),
        Uscaled => unsigned(value as i64),
        Sscaled => signed(value as i64),
        Unorm => unsigned(steps(value, unsigned_max)),
        Snorm => signed(steps(value.clamp(-1.0, 1.0), signed_max)),
        Srgb if value <= 0.003_130_8 => unsigned(steps(value * 12.92, unsigned_max)),
        Srgb => unsigned(steps(1.055 * libm::pow(value, 2.4f64.recip()) - 0.055, unsigned_max)),
        Number::Float if width == 32 => bits,
        Number::Float if width == 16 => f16::nearest(value).to_bits().into(),
        Number::Float if value <= 0.0 => 0,
        Number::Float => u32::from(f16::rounded(value, Round::Zero).to_bits()) >> (15 - width),
    }
}

/// A number in a descriptor's fixed-point field.
pub(super) fn fixed_point(value: i32, fraction_bits: i32) -> f32 {
    scale(value.into(), -fraction_bits) as f32
}

/// The four DST_SEL fields, which are the low bits of word 3 in buffer and image descriptors.
#[derive(Clone, Copy)]
pub(crate) struct Swizzle(pub u32);

impl Swizzle {
    const ONE: usize = 1;
    const FIRST_CHANNEL: usize = 4;

    /// The format's own channels in order, with 0, 0, 1 for missing ones.
    pub fn identity(format: TexelFormat) -> Self {
        let select = |index: usize| match format.widths[index] {
            0 => usize::from(index == 3),
            _ => Self::FIRST_CHANNEL + index,
        };
        Self((0..4).map(|index| (select(index) as u32) << (3 * index)).sum())
    }

    fn selector(self, index: usize) -> usize {
        field(self.0, 3 * index as u32, 3) as usize
    }

    pub fn apply(self, texel: Texel, format: TexelFormat) -> Texel {
        std::array::from_fn(|index| match self.selector(index) {
            Self::ONE if format.is_integer() => 1,
            Self::ONE => 1f32.to_bits(),
            selector => selector.checked_sub(Self::FIRST_CHANNEL).map_or(0, |channel| texel[channel]),
        })
    }

    /// Sends each value of a store to the channel that a load would take it from.
    pub fn undo(self, values: Texel) -> Texel {
        let source = |channel| (0..4).find(|&index| self.selector(index) == Self::FIRST_CHANNEL + channel);
        std::array::from_fn(|channel| source(channel).map_or(0, |index| values[index]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_format_stores_back_what_it_loads() {
        for (code, format) in TexelFormat::all(Generation::Gfx11) {
            let original = &[0x35, 0x12, 0x49, 0x23].repeat(4)[..format.bytes()];
            let mut bytes = vec![0; format.bytes()];
            format.encode(format.decode(original), &mut bytes);
            // Both of the lowest SNORM codes load as -1, and this pattern has neither.
            assert_eq!(bytes, original, "format {code}");
        }
    }

    #[test]
    fn stores_saturate() {
        assert_eq!(encode_channel(300, 8, Uint), 255);
        assert_eq!(encode_channel(-300i32 as u32, 8, Sint) as i32, -128);
        assert_eq!(encode_channel((-2f32).to_bits(), 8, Snorm) as i32, -127);
        assert_eq!(encode_channel(f32::NAN.to_bits(), 8, Unorm), 0);
    }
}
