//! Scalar loads.

use super::buffer::Buffer;
use super::transfer::number;
use crate::constants::Wide;
use crate::wave::Wave;
use crate::{Memory, Problem};
use wavec_isa::{Cache, Inst};

pub(super) fn load(inst: &Inst, wave: &mut Wave, memory: &Memory) -> Result<(), Problem> {
    let base = wave.scalar_pair(inst.src[0], 0, Wide::Unsigned);
    fill(inst, wave, memory, base, u64::MAX)
}

pub(super) fn load_from_buffer(inst: &Inst, wave: &mut Wave, memory: &Memory) -> Result<(), Problem> {
    if inst.memory().offset < 0 {
        return Err(Problem::Illegal("a scalar buffer load has a negative offset"));
    }
    let buffer = Buffer::new(wave.scalars(inst.src[0]))?;
    fill(inst, wave, memory, buffer.base, u64::from(buffer.stride.max(1)) * u64::from(buffer.records))
}

/// Words from `size` bytes on read as zero.
fn fill(inst: &Inst, wave: &mut Wave, memory: &Memory, base: u64, size: u64) -> Result<(), Problem> {
    let fields = inst.memory();
    let offset = i64::from(wave.scalar(inst.src[1], 0) & !3) + i64::from(fields.offset & !3);
    let offset = u64::try_from(offset).map_err(|_| Problem::Illegal("a scalar load's offsets have a negative sum"))?;
    // The scalar cache does not see vector stores, so the worst that it may hold is what it gives.
    let fresh = wave.fresh_scalar_cache || fields.cache.contains(Cache::GLC);
    for word in 0..inst.dst[0].dwords() {
        let offset = offset + 4 * u64::from(word);
        let address = (base & !3).wrapping_add(offset);
        let value = match (offset < size, fresh) {
            (false, _) => 0,
            (true, true) => number(memory.read(address, 4)?),
            (true, false) => number(memory.read_stale(address, 4)?),
        };
        wave.set_scalar(inst.dst[0].word(word), value);
    }
    Ok(())
}
