//! The sizes of operands, and which encoding an instruction takes.

use crate::layout::short::HIGH_HALF;
use crate::{
    Cache, Chip, Dim, Dpp, Features, Fields, Form, Format, Generation, Image, Inst, Kind, Op, OpFlags, Operand,
    WaveSize,
};

/// The slot of an image instruction's first address range.
pub(crate) const IMAGE_ADDRESS: usize = 3;

/// The ranges of an image address, as its encoding names them.
pub(crate) struct Address {
    ranges: [Operand; 13],
    count: usize,
}

impl Address {
    pub fn ranges(&self) -> &[Operand] {
        &self.ranges[..self.count]
    }
}

impl Op {
    /// The sources in the two data fields of DS. Before GFX11, the value to compare with comes first.
    #[inline]
    pub(crate) fn ds_data_slots(self, generation: Generation) -> [usize; 2] {
        if generation < Generation::Gfx11 && self.name().starts_with("ds_cmpstore") { [2, 1] } else { [1, 2] }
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
        if matches!(op, Op::image_bvh_dual_intersect_ray | Op::image_bvh8_intersect_ray) {
            return 10;
        }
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

    /// The sizes of the separate ranges of a ray: node, extent, origin, direction and its inverse. Wide nodes
    /// take a base, extent and mask, origin, direction and node offsets; they rewrite origin and direction.
    pub(crate) fn ray_ranges(&self, op: Op) -> [u8; 5] {
        match op {
            Op::image_bvh_dual_intersect_ray => [2, 2, 3, 3, 2],
            Op::image_bvh8_intersect_ray => [2, 2, 3, 3, 1],
            _ => [1 + u8::from(op == Op::image_bvh64_intersect_ray), 1, 3, 3, if self.a16 { 0 } else { 3 }],
        }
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

    /// Whether this takes a one-word VOP1, VOP2 or VOPC encoding, apart from its literal or DPP word. SDWA does
    /// not count.
    #[inline]
    pub fn is_short_valu(&self, generation: Generation) -> bool {
        let info = self.op.info();
        if !matches!(info.encoding(generation), Format::Vop1 | Format::Vop2 | Format::Vopc) {
            return false;
        }
        // The lane reads and writes of GFX6 and GFX7, which name a scalar in the VGPR field and have no other form.
        if info.format == Format::Vop3 && info.flags.contains(OpFlags::CROSS_LANE) {
            return true;
        }
        let has_halves = generation >= Generation::Gfx11;
        let half_fits = |operand: Operand, kind: Kind| match operand.is_vgpr() & has_halves {
            true => !kind.is_half() || operand.code() & HIGH_HALF == 0,
            false => !operand.is_high_half(),
        };
        let is_implied = |operand: Operand, kind| kind != Kind::Mask || operand.code() == Operand::VCC_LO.code();
        let vector = self.second_short_source();
        self.form != Form::Long
            && (self.src[vector].is_vgpr() || info.src[vector] == Kind::None)
            && match info.flags.contains(OpFlags::WRITES_EXEC) {
                true => self.dst[1].is_none() || is_implied(self.dst[1], Kind::Mask),
                false => is_implied(self.dst[0], info.dst[0]),
            }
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
        (modifiers.neg | modifiers.abs) & !with_signs == 0
            && !modifiers.clamp
            && modifiers.omod == 0
            && modifiers.sdwa.is_none()
    }

    /// Whether source `slot` is the literal that the opcode always has.
    pub(crate) fn is_fixed_literal(&self, slot: usize) -> bool {
        slot == 1 && self.op.has(OpFlags::LITERAL_FACTOR) || slot == 2 && self.op.has(OpFlags::LITERAL_ADDEND)
    }

    /// The lane mask that a compare names: its result, or the second one of `v_cmpx`, which only GCN has.
    pub(crate) fn named_mask(&self) -> Operand {
        self.dst[usize::from(self.op.has(OpFlags::WRITES_EXEC))]
    }

    /// The words of image data; without packing, 16-bit values take a word each.
    fn image_dwords(&self, chip: &Chip) -> u8 {
        let image = self.image();
        Image { d16: image.d16 && chip.supports(Features::PACKED_D16), ..image }.data_dwords(self.op)
    }

    /// How many words the fields and the opcode call for in result `slot`.
    pub(crate) fn dst_dwords(&self, chip: &Chip, slot: usize, wave: WaveSize) -> u8 {
        let (info, image, memory) = (self.op.info(), self.image(), self.memory());
        let is_silent_atomic = info.format.is_vmem()
            && info.flags.contains(OpFlags::ATOMIC)
            && !(image.cache | memory.cache).contains(Cache::GLC);
        match info.dst[slot] {
            Kind::None if info.format == Format::Vopc && info.flags.contains(OpFlags::WRITES_EXEC) => {
                u8::from(chip.supports(Features::CMPX_WRITES_MASK)) * wave.mask_dwords()
            }
            Kind::None => 0,
            _ if is_silent_atomic => 0,
            _ if self.op == Op::image_atomic_cmpswap => image.data_dwords(self.op).div_ceil(2),
            Kind::Varying if info.format == Format::Mimg => self.image_dwords(chip) + u8::from(image.tfe),
            Kind::Varying => self.dst[slot].dwords().max(1),
            kind => kind.dwords(wave) + u8::from(memory.tfe),
        }
    }

    /// Likewise for source `slot`, which is no image address. A global address depends on source 1.
    pub(crate) fn src_dwords(&self, chip: &Chip, slot: usize, wave: WaveSize) -> u8 {
        let (info, memory) = (self.op.info(), self.memory());
        match (info.src[slot], info.format) {
            (Kind::Varying, Format::Mimg) => self.image_dwords(chip),
            (Kind::Varying, Format::Mubuf | Format::Mtbuf) => {
                u8::from(memory.idxen) + u8::from(memory.offen) + 2 * u8::from(memory.addr64)
            }
            (Kind::Varying, Format::Global) => 2 - u8::from(self.src[1].is_sgpr()),
            (Kind::Varying, _) => self.src[slot].dwords().max(1),
            (kind, _) => kind.dwords(wave),
        }
    }

    /// The address of an image instruction in the ranges that its encoding names, if it has one.
    pub(crate) fn encoded_address(&self, chip: &Chip) -> Option<Address> {
        let (given, image) = (&self.src[IMAGE_ADDRESS..], self.image());
        let given = &given[..given.iter().take_while(|range| !range.is_none()).count()];
        // Only five single words can have further ones behind them.
        let may_go_on = chip.max_nsa_addresses > 5 && given.len() == 5;
        let named: u8 = given.iter().map(|range| range.dwords()).sum();
        let further = if may_go_on { image.address_dwords(self.op).saturating_sub(named) } else { 0 };
        let further =
            image.further_addresses.into_iter().take(further.into()).map(|index| Operand::vgpr(index.into(), 1));
        let words =
            given.iter().flat_map(|&range| (0..range.dwords()).map(move |index| range.word(index))).chain(further);

        let (first, has_ranges) = (given.first()?, chip.supports(Features::PARTIAL_NSA));
        let is_adjacent = words.clone().zip(first.code()..).all(|(word, code)| word.code() == code);
        let places = match chip.generation {
            Generation::Gfx12 => chip.address_places(self.op),
            _ if is_adjacent && self.form != Form::Long => 1,
            _ => chip.address_places(self.op),
        };
        let mut address = Address { ranges: [Operand::NONE; 13], count: 0 };
        let mut ray = (has_ranges && self.op.has(OpFlags::BVH)).then(|| image.ray_ranges(self.op).into_iter());
        let mut room = 0;
        for word in words {
            if room == 0 && address.count < places.into() {
                room = ray.as_mut().and_then(Iterator::next).unwrap_or(1);
                address.ranges[address.count] = word;
                address.count += 1;
            } else {
                let last = &mut address.ranges[address.count - 1];
                if last.end() != word.code() || places > 1 && !has_ranges {
                    return None;
                }
                *last = last.with_dwords(last.dwords() + 1);
            }
            room = room.saturating_sub(1);
        }
        Some(address)
    }
}
