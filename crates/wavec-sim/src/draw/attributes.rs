//! The attribute ring, and what each SPI_PS_INPUT_CNTL register makes of it.

use super::Draw;
use super::registers::MAX_GROUP;
use crate::bits::{field, flag};
use crate::wave::poisoned;
use crate::{Error, Memory, POISON};
use half::f16;
use std::array;

/// An input of a pixel shader for one primitive: for each channel, what lanes 0 to 2 of a quad load.
pub(super) type Attribute = [[u32; 3]; 4];

/// The ring holds one attribute of this many records, then the next attribute.
const INTERLEAVE: usize = 32;
const ATTRIBUTE_BYTES: usize = 16;
/// The unit of a group's offset in the ring.
const BASE_BYTES: usize = 512;

/// The fields of SPI_PS_INPUT_CNTL.
const NO_ATTRIBUTE: u32 = 5;
const FLAT_SHADE: u32 = 10;
const PRIM_ATTR: u32 = 12;
const PT_SPRITE_TEX: u32 = 17;
const FP16_INTERP_MODE: u32 = 19;
const ATTR0_VALID: u32 = 24;

/// One group's part of the ring. Record n holds the attributes of vertex n, then those of primitive n.
pub(super) struct Ring {
    ring: u64,
    offset: usize,
    per_vertex: usize,
    per_record: usize,
}

impl Ring {
    /// Groups take turns in three places, none of them at the start. Each is poisoned first.
    pub fn allocate(draw: &Draw, group: u32, memory: &mut Memory) -> Result<Self, Error> {
        let [per_vertex, per_primitive] = draw.vertex.registers.attributes();
        let (offset, per_record) = ((group as usize % 3 + 1) * Draw::RING_BYTES / 4, per_vertex + per_primitive);
        let bytes = MAX_GROUP * per_record * ATTRIBUTE_BYTES;
        if bytes != 0 {
            let place = memory.write(draw.ring + offset as u64, bytes);
            place.map_err(|cause| Error::Setup(format!("attribute ring: {cause}")))?.copy_from_slice(&poisoned(bytes));
        }
        Ok(Self { ring: draw.ring, offset, per_vertex, per_record })
    }

    /// The value of the shader's `s5`.
    pub fn base(&self) -> u32 {
        (self.offset / BASE_BYTES) as u32
    }

    fn read(&self, record: usize, slot: usize, memory: &Memory) -> Result<[u32; 4], String> {
        let place = (record / INTERLEAVE * self.per_record + slot) * INTERLEAVE + record % INTERLEAVE;
        let address = self.ring + (self.offset + place * ATTRIBUTE_BYTES) as u64;
        let words = memory.read(address, ATTRIBUTE_BYTES).map_err(|cause| cause.to_string())?.as_chunks().0;
        Ok(array::from_fn(|channel| u32::from_le_bytes(words[channel])))
    }

    /// The input that `control` selects for primitive `index`, whose vertices are `corners`.
    pub fn attribute(
        &self,
        control: u32,
        corners: &[usize],
        index: usize,
        memory: &Memory,
    ) -> Result<Attribute, String> {
        let constant = |values: [u32; 4]| values.map(|value| [value, 0, 0]);
        let (slot, flat, one) = (field(control, 0, 5) as usize, flag(control, FLAT_SHADE), 1f32.to_bits());
        if flag(control, PT_SPRITE_TEX) && corners.len() == 1 {
            // The barycentrics of a point run from 0 to 1 across it.
            return Ok([[0, one, 0], [0, 0, one], [0; 3], [one, 0, 0]]);
        }
        if flag(control, NO_ATTRIBUTE) && !flat {
            let [alpha, color] = [8, 9].map(|at| field(control, at, 1) * one);
            return Ok(constant([color, color, color, alpha]));
        }
        let per_primitive = flag(control, PRIM_ATTR);
        if !if per_primitive { self.per_vertex..self.per_record } else { 0..self.per_vertex }.contains(&slot) {
            return Err(format!("SPI_PS_INPUT_CNTL reads attribute {slot}, which SPI_VS_OUT_CONFIG does not declare"));
        }
        if per_primitive {
            return self.read(index, slot, memory).map(constant);
        }
        let [a, b, c] = array::from_fn(|corner| self.read(*corners.get(corner).unwrap_or(&corners[0]), slot, memory));
        let (a, b, c) = (a?, b?, c?);
        Ok(array::from_fn(|channel| match (flat, flag(control, NO_ATTRIBUTE)) {
            (true, true) => [a[channel], b[channel], c[channel]],
            (true, false) => [a[channel], 0, 0],
            (false, _) => slopes(control, [a[channel], b[channel], c[channel]]),
        }))
    }
}

/// The first vertex's value, and the distance of the others from it.
fn slopes(control: u32, [first, second, third]: [u32; 3]) -> [u32; 3] {
    if !flag(control, FP16_INTERP_MODE) {
        let distance = |value| (f32::from_bits(value) - f32::from_bits(first)).to_bits();
        return [first, distance(second), distance(third)];
    }
    let half = |word: u32, index: u32| f16::from_bits((word >> (16 * index)) as u16);
    [(first, 0), (second, first), (third, first)].map(|(value, origin)| {
        let part = |index| match flag(control, ATTR0_VALID + index) {
            true => half(value, index) - half(origin, index),
            false => half(POISON, index),
        };
        u32::from(part(0).to_bits()) | u32::from(part(1).to_bits()) << 16
    })
}
