//! What reads a pixel wave's attributes in LDS: VINTRP instructions, and from GFX11 the LDSDIR ones.

use super::transfer::number;
use crate::Problem;
use crate::bits::{field, low_mask, ones, sign_extend};
use crate::wave::Wave;
use half::f16;
use wavec_isa::{Errata, Inst, Op};

/// The bytes of one attribute of one primitive: P0, P10 and P20 of each channel in turn.
const ATTRIBUTE_BYTES: usize = 48;

/// Finds, for a lane, P0, P10 or P20 of the channel that an instruction names.
fn coefficients<'a>(
    inst: &Inst,
    wave: &Wave,
    lds: &'a [u8],
) -> Result<impl Fn(usize, usize) -> Result<u32, Problem> + use<'a>, Problem> {
    let (start, new_primitives) = (field(wave.m0(), 0, 16) as usize, field(wave.m0(), 16, 15));
    if wave.exec() != 0 && !start.is_multiple_of(128) {
        return Err(Problem::Illegal("M0 does not hold the wave's primitive mask and parameter offset"));
    }
    let (fields, primitives) = (inst.parameter(), new_primitives.count_ones() as usize + 1);
    Ok(move |lane: usize, which: usize| {
        let primitive = (u64::from(new_primitives) & low_mask(lane as u32 / 4)).count_ones() as usize;
        let attribute = start + (usize::from(fields.attribute) * primitives + primitive) * ATTRIBUTE_BYTES;
        read(lds, attribute + 12 * usize::from(fields.channel) + 4 * which, 4)
    })
}

/// `lds_param_load`. Lanes 0 to 2 of each quad get the three values of its primitive.
pub(super) fn load(inst: &Inst, wave: &mut Wave, lds: &[u8]) -> Result<(), Problem> {
    let coefficient = coefficients(inst, wave, lds)?;
    fill_quads(inst, wave, |lane| if lane % 4 == 3 { Ok(0) } else { coefficient(lane, lane % 4) })
}

/// One step of P0 + P10 I + P20 J in each active lane, or a move of one of the three.
pub(super) fn interpolate(inst: &Inst, wave: &mut Wave, lds: &[u8]) -> Result<(), Problem> {
    let (result, overlaps) = (inst.dst[0], inst.dst[0].overlaps(inst.src[0]));
    if wave.is_prone_to(Errata::LDS_16_BANKS)
        && (inst.op == Op::v_interp_p1ll_f16 || inst.op == Op::v_interp_p1_f32 && overlaps)
    {
        return Err(Problem::Illegal("LDS of 16 banks cannot give both coefficients at once"));
    }
    let coefficient = coefficients(inst, wave, lds)?;
    let half = |word: u32| f16::from_bits((word >> (16 * u32::from(inst.parameter().high))) as u16).to_f32();
    for lane in ones(wave.exec()) {
        let source = |slot: usize| wave.vgpr(inst.src[slot], 0)[lane];
        let (single, [p0, p10, p20]) =
            (f32::from_bits, [coefficient(lane, 0)?, coefficient(lane, 1)?, coefficient(lane, 2)?]);
        let step = |slope: f32, start: f32| slope.mul_add(single(source(0)), start);
        wave.vgpr_mut(result, 0)[lane] = match inst.op {
            Op::v_interp_mov_f32 => [p10, p20, p0][inst.literal as usize % 3],
            Op::v_interp_p1_f32 => step(single(p10), single(p0)).to_bits(),
            Op::v_interp_p2_f32_lds => step(single(p20), single(source(1))).to_bits(),
            Op::v_interp_p1ll_f16 => step(half(p10), half(p0)).to_bits(),
            Op::v_interp_p1lv_f16 => step(half(p10), half(source(1))).to_bits(),
            _ => {
                let (sum, shift) =
                    (f16::from_f32(step(half(p20), single(source(1)))), 16 * u32::from(result.is_high_half()));
                let old = if wave.chip.keeps_other_half(inst.op) { wave.vgpr(result, 0)[lane] } else { 0 };
                old & !(0xffff << shift) | u32::from(sum.to_bits()) << shift
            }
        };
    }
    Ok(())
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
