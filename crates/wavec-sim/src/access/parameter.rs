//! LDSDIR instructions, which bring a pixel wave's attributes from LDS to its quads.

use super::transfer::number;
use crate::Problem;
use crate::bits::{field, low_mask, sign_extend};
use crate::wave::Wave;
use wavec_isa::Inst;

/// The bytes of one attribute of one primitive: P0, P10 and P20 of each channel in turn.
const ATTRIBUTE_BYTES: usize = 48;

/// `lds_param_load`. Lanes 0 to 2 of each quad get the three values of its primitive.
pub(super) fn load(inst: &Inst, wave: &mut Wave, lds: &[u8]) -> Result<(), Problem> {
    let (start, new_primitives) = (field(wave.m0(), 0, 16) as usize, field(wave.m0(), 16, 15));
    if wave.exec() != 0 && !start.is_multiple_of(128) {
        return Err(Problem::Illegal("M0 does not hold the wave's primitive mask and parameter offset"));
    }
    let (fields, primitives) = (inst.parameter(), new_primitives.count_ones() as usize + 1);
    fill_quads(inst, wave, |lane| {
        let primitive = (u64::from(new_primitives) & low_mask(lane as u32 / 4)).count_ones() as usize;
        let attribute = start + (usize::from(fields.attribute) * primitives + primitive) * ATTRIBUTE_BYTES;
        match lane % 4 {
            3 => Ok(0),
            value => read(lds, attribute + 12 * usize::from(fields.channel) + 4 * value, 4),
        }
    })
}

/// `lds_direct_load`. M0 holds the address and the type of one value for all lanes.
pub(super) fn load_direct(inst: &Inst, wave: &mut Wave, lds: &[u8]) -> Result<(), Problem> {
    let (address, bytes, signed) = (field(wave.m0(), 0, 16), 1 << field(wave.m0(), 16, 2), field(wave.m0(), 18, 1));
    fill_quads(inst, wave, |_| {
        if bytes > 4 >> signed || !address.is_multiple_of(4) {
            return Err(Problem::Illegal("M0 does not hold an aligned address and a type"));
        }
        let value = read(lds, address as usize, bytes as usize)?;
        Ok(if signed == 1 { sign_extend(value.into(), 8 * bytes) as u32 } else { value })
    })
}

fn read(lds: &[u8], address: usize, bytes: usize) -> Result<u32, Problem> {
    let beyond = || Problem::BeyondAllocation { space: "LDS", address: address as u64, allocated: lds.len() };
    Ok(number(lds.get(address..address + bytes).ok_or_else(beyond)?) as u32)
}

/// Writes all four lanes of each quad that has an active one.
fn fill_quads(inst: &Inst, wave: &mut Wave, value: impl Fn(usize) -> Result<u32, Problem>) -> Result<(), Problem> {
    let exec = wave.exec();
    for lane in (0..wave.lanes).filter(|lane| exec >> (lane & !3) & 0xf != 0) {
        wave.vgpr_mut(inst.dst[0], 0)[lane] = value(lane)?;
    }
    Ok(())
}
