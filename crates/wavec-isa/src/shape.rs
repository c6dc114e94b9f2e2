//! The sizes of operands, and which encoding an instruction takes.

use std::ops::RangeInclusive;

use crate::layout::short::HIGH_HALF;
use crate::{Cache, Dim, Dpp, Fields, Form, Format, Image, Inst, Kind, Op, OpFlags, Operand, WaveSize};

/// The slot of an image instruction's first address range.
pub(crate) const IMAGE_ADDRESS: usize = 3;

impl Op {
    /// The values that [`Memory::offset`](crate::Memory::offset) can take with this opcode.
    #[inline]
    pub fn offset_range(self) -> RangeInclusive<i32> {
        let info = self.info();
        match info.format {
            Format::Smem if info.src[0] == Kind::B64 => -(1 << 20)..=(1 << 20) - 1,
            Format::Smem => 0..=(1 << 20) - 1,
            Format::Ds => 0..=0xffff,
            Format::Mubuf | Format::Mtbuf | Format::Flat => 0..=0xfff,
            Format::Global | Format::Scratch => -0x1000..=0xfff,
            _ => 0..=0,
        }
    }
}

impl Dim {
    /// Every shape, in the order of its code.
    pub const ALL: [Self; 8] =
        [Self::D1, Self::D2, Self::D3, Self::Cube, Self::D1Array, Self::D2Array, Self::D2Msaa, Self::D2MsaaArray];

    /// How many coordinates name a texel, with layer, face and sample.
    pub const fn coordinates(self) -> u8 {
        [1, 2, 3, 3, 2, 3, 3, 4][self as usize]
    }

    /// Whether a coordinate picks a layer or a face: GCN's `da` bit.
    pub const fn is_layered(self) -> bool {
        matches!(self, Self::Cube | Self::D1Array | Self::D2Array | Self::D2MsaaArray)
    }

    /// How many of the coordinates have derivatives.
    pub const fn axes(self) -> u8 {
        [1, 2, 3, 2, 1, 2, 2, 2][self as usize]
    }
}

impl Image {
    /// The words of data that `op` stores or loads, without the residency word.
    pub fn data_dwords(&self, op: Op) -> u8 {
        let values = if op.has(OpFlags::GATHER | OpFlags::BVH) { 4 } else { self.dmask.count_ones().max(1) as u8 };
        if self.d16 { values.div_ceil(2) } else { values }
    }

    /// The words of `op`'s address, over all its ranges.
    pub fn address_dwords(&self, op: Op) -> u8 {
        if op.has(OpFlags::BVH) {
            return self.ray_ranges(op).iter().sum();
        }
        // The mnemonic lists what the address holds besides coordinates.
        let has = |part: &str| op.name().split('_').any(|word| word == part);
        let leading = ["o", "b", "c"].into_iter().filter(|part| has(part)).count() as u8;
        let derivatives = match (has("d"), has("g16")) {
            (false, _) => 0,
            (true, false) => 2 * self.dim.axes(),
            (true, true) => 2 * self.dim.axes().div_ceil(2),
        };
        let coordinates = match op {
            Op::image_get_resinfo => 1,
            _ => self.dim.coordinates() + u8::from(has("l") || has("cl") || has("mip")),
        };
        leading + derivatives + if self.a16 { coordinates.div_ceil(2) } else { coordinates }
    }

    /// The sizes of the separate ranges of a ray: node, extent, origin, direction and its inverse.
    pub(crate) fn ray_ranges(&self, op: Op) -> [u8; 5] {
        [1 + u8::from(op == Op::image_bvh64_intersect_ray), 1, 3, 3, if self.a16 { 0 } else { 3 }]
    }
}

impl Inst {
    /// Each word of an image instruction's address.
    pub fn address_words(&self) -> impl Iterator<Item = Operand> + Clone {
        let (image, ranges) = (self.image(), self.src[IMAGE_ADDRESS..].iter());
        let words = ranges.flat_map(|&range| (0..range.dwords()).map(move |index| range.word(index)));
        let further = image.further_addresses.into_iter().map(|index| Operand::vgpr(index.into(), 1));
        words.chain(further).take(image.address_dwords(self.op).into())
    }

    /// Whether a source is the literal.
    #[inline]
    pub fn has_literal(&self) -> bool {
        self.src[0].is_literal() | self.src[1].is_literal() | self.src[2].is_literal()
    }

    /// Whether this takes a one-word VOP1, VOP2 or VOPC encoding, apart from its literal or DPP word.
    #[inline]
    pub fn is_short_valu(&self) -> bool {
        let info = self.op.info();
        if !matches!(info.format, Format::Vop1 | Format::Vop2 | Format::Vopc) || self.form == Form::Long {
            return false;
        }
        let half_fits = |operand: Operand, kind: Kind| match operand.is_vgpr() {
            true => !kind.is_half() || operand.code() & HIGH_HALF == 0,
            false => !operand.is_high_half(),
        };
        let is_implied = |operand: Operand, kind| kind != Kind::Mask || operand.code() == Operand::VCC_LO.code();
        let vector = self.second_short_source();
        (self.src[vector].is_vgpr() || info.src[vector] == Kind::None)
            && (is_implied(self.dst[0], info.dst[0]) || info.flags.contains(OpFlags::WRITES_EXEC))
            && is_implied(self.dst[1], info.dst[1])
            && is_implied(self.src[2], info.src[2])
            && half_fits(self.dst[0], info.dst[0])
            && half_fits(self.src[0], info.src[0])
            && half_fits(self.src[vector], info.src[vector])
            && self.modifiers_fit_short()
    }

    /// The source in the VGPR field of a short encoding.
    #[inline]
    pub(crate) fn second_short_source(&self) -> usize {
        1 + usize::from(self.op.has(OpFlags::LITERAL_FACTOR))
    }

    #[inline]
    fn modifiers_fit_short(&self) -> bool {
        let Fields::Valu(modifiers) = self.fields else { return true };
        let with_signs = if matches!(modifiers.dpp, Some(Dpp::Rows { .. })) { 0b11 } else { 0 };
        (modifiers.neg | modifiers.abs) & !with_signs == 0 && !modifiers.clamp && modifiers.omod == 0
    }

    /// How many words the fields and the opcode call for in result `slot`.
    pub(crate) fn dst_dwords(&self, slot: usize, wave: WaveSize) -> u8 {
        let (info, image, memory) = (self.op.info(), self.image(), self.memory());
        let is_silent_atomic = info.format.is_vmem()
            && info.flags.contains(OpFlags::ATOMIC)
            && !(image.cache | memory.cache).contains(Cache::GLC);
        match info.dst[slot] {
            Kind::None => 0,
            _ if is_silent_atomic => 0,
            _ if self.op == Op::image_atomic_cmpswap => image.data_dwords(self.op).div_ceil(2),
            Kind::Varying if info.format == Format::Mimg => image.data_dwords(self.op) + u8::from(image.tfe),
            Kind::Varying => self.dst[slot].dwords().max(1),
            kind => kind.dwords(wave) + u8::from(memory.tfe),
        }
    }

    /// Likewise for source `slot`, which is no image address. A global address depends on source 1.
    pub(crate) fn src_dwords(&self, slot: usize, wave: WaveSize) -> u8 {
        let (info, memory) = (self.op.info(), self.memory());
        match (info.src[slot], info.format) {
            (Kind::Varying, Format::Mimg) => self.image().data_dwords(self.op),
            (Kind::Varying, Format::Mubuf | Format::Mtbuf) => u8::from(memory.idxen) + u8::from(memory.offen),
            (Kind::Varying, Format::Global) => 2 - u8::from(self.src[1].is_sgpr()),
            (Kind::Varying, _) => self.src[slot].dwords().max(1),
            (kind, _) => kind.dwords(wave),
        }
    }

    /// The address of an image instruction in the ranges that its encoding names, if it has one.
    pub(crate) fn encoded_address(&self) -> Option<[Operand; 5]> {
        let given = &self.src[IMAGE_ADDRESS..];
        let given = &given[..given.iter().take_while(|range| !range.is_none()).count()];
        let mut ranges = [Operand::NONE; 5];
        let is_adjacent = given.windows(2).all(|pair| pair[0].end() == pair[1].code());
        if is_adjacent && self.form != Form::Long {
            ranges[0] = given.first()?.with_dwords(given.iter().map(|range| range.dwords()).sum());
        } else if self.op.has(OpFlags::BVH) {
            ranges.copy_from_slice(&self.src[IMAGE_ADDRESS..]);
        } else {
            // Four single words, then all the others in one range.
            let words = given.iter().flat_map(|&range| (0..range.dwords()).map(move |index| range.word(index)));
            for (index, word) in words.enumerate() {
                match index {
                    ..5 => ranges[index] = word,
                    _ if ranges[4].end() == word.code() => ranges[4] = ranges[4].with_dwords(ranges[4].dwords() + 1),
                    _ => return None,
                }
            }
        }
        Some(ranges)
    }
}
