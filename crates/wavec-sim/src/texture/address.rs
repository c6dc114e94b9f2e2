//! Unpacks the address registers of an image instruction.

use super::descriptor::Place;
use super::sample::{Level, Request};
use crate::bits::signed_field;
use crate::wave::Wave;
use half::f16;
use std::array;
use wavec_isa::{Dim, Inst};

/// How many coordinates give a position within a layer or face.
pub(super) fn axes(shape: Dim) -> usize {
    match shape {
        Dim::D1 | Dim::D1Array => 1,
        Dim::D3 => 3,
        _ => 2,
    }
}

fn is_layered(shape: Dim) -> bool {
    matches!(shape, Dim::Cube | Dim::D1Array | Dim::D2Array | Dim::D2MsaaArray)
}

/// The suffixes of a sampling opcode, each of which adds to its address.
#[derive(Clone, Copy, Default)]
pub(crate) struct Suffixes {
    offset: bool,
    bias: bool,
    compare: bool,
    gradients: bool,
    half_gradients: bool,
    lod: bool,
    lod_zero: bool,
    lod_clamp: bool,
}

impl Suffixes {
    pub(super) fn parse<'a>(words: impl Iterator<Item = &'a str>) -> Option<Self> {
        let mut suffixes = Self::default();
        for word in words {
            *match word {
                "o" => &mut suffixes.offset,
                "b" => &mut suffixes.bias,
                "c" => &mut suffixes.compare,
                "d" => &mut suffixes.gradients,
                "g16" => &mut suffixes.half_gradients,
                "l" => &mut suffixes.lod,
                "lz" => &mut suffixes.lod_zero,
                "cl" => &mut suffixes.lod_clamp,
                _ => return None,
            } = true;
        }
        Some(suffixes)
    }
}

/// Reads one lane's address values in order.
pub(super) struct Address {
    words: std::vec::IntoIter<u32>,
    /// The upper half of the last word, if only its lower one has been read.
    spare: Option<u32>,
    shape: Dim,
    a16: bool,
}

impl Address {
    pub fn new(inst: &Inst, wave: &Wave, lane: usize) -> Self {
        let words =
            inst.src[3..].iter().flat_map(|&range| (0..range.dwords()).map(move |word| wave.vgpr(range, word)[lane]));
        let further = inst.image().further_addresses.into_iter().filter(|_| !inst.src[7].is_none());
        let words = words.chain(further.map(|number| wave.vgprs[usize::from(number)][lane]));
        Self {
            words: words.collect::<Vec<_>>().into_iter(),
            spare: None,
            shape: inst.image().dim,
            a16: inst.image().a16,
        }
    }

    /// The decoder has given the instruction as many words as its opcode and shape take.
    fn next(&mut self, half: bool) -> u32 {
        if let Some(spare) = self.spare.take().filter(|_| half) {
            return spare;
        }
        let word = self.words.next().unwrap_or(crate::POISON);
        self.spare = half.then_some(word >> 16);
        if half { word & 0xffff } else { word }
    }

    pub fn integer(&mut self) -> u32 {
        self.next(self.a16)
    }

    fn float(&mut self, half: bool) -> f32 {
        let bits = self.next(half);
        if half { f16::from_bits(bits as u16).to_f32() } else { f32::from_bits(bits) }
    }

    /// Starts at a new register, as each part of an address does.
    fn floats(&mut self, count: usize, half: bool) -> [f32; 3] {
        self.spare = None;
        array::from_fn(|index| if index < count { self.float(half) } else { 0.0 })
    }

    /// The address of a load, store or atomic.
    pub fn place(mut self, with_level: bool) -> Place {
        let shape = self.shape;
        let mut next_if = |present: bool| if present { self.integer() } else { 0 };
        Place {
            position: array::from_fn(|axis| next_if(axis < axes(shape))),
            layer: next_if(is_layered(shape)),
            sample: next_if(matches!(shape, Dim::D2Msaa | Dim::D2MsaaArray)),
            level: next_if(with_level),
        }
    }

    /// The address of a sampling instruction. An implicit level is left for the caller to derive.
    pub fn request(mut self, suffixes: Suffixes) -> Request {
        let (axes, a16) = (axes(self.shape), self.a16);
        let offsets = if suffixes.offset { self.next(false) } else { 0 };
        let bias = self.floats(suffixes.bias.into(), a16)[0];
        let reference = suffixes.compare.then(|| self.float(false));
        let gradients = suffixes.gradients.then(|| [(); 2].map(|()| self.floats(axes, suffixes.half_gradients)));
        let position = self.floats(axes, a16);
        let layer = if is_layered(self.shape) { self.float(a16) } else { 0.0 };
        let level = match gradients {
            Some(gradients) => Level::Gradients(gradients),
            None if suffixes.lod => Level::Explicit(self.float(a16)),
            None if suffixes.lod_zero => Level::Explicit(0.0),
            None => Level::Implicit,
        };
        let min_lod = if suffixes.lod_clamp { self.float(a16) } else { f32::NEG_INFINITY };
        Request {
            position,
            layer,
            offset: [0, 8, 16].map(|at| signed_field(offsets, at, 6)),
            reference,
            level,
            bias,
            min_lod,
        }
    }
}
