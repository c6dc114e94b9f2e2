//! Scalar loads.

use super::buffer::Buffer;
use super::transfer::number;
use crate::bits::sign_extend;
use crate::constants::Wide;
use crate::wave::Wave;
use crate::{Memory, Problem};
use wavec_isa::{Cache, Errata, Features, Inst, Scope};

const PAGE_BYTES: u64 = 4096;

pub(super) fn load(inst: &Inst, wave: &mut Wave, memory: &Memory) -> Result<(), Problem> {
    let base = wave.scalar_pair(inst.src[0], 0, Wide::Unsigned);
    fill(inst, wave, memory, base, u64::MAX)
}

pub(super) fn load_from_buffer(inst: &Inst, wave: &mut Wave, memory: &Memory) -> Result<(), Problem> {
    if inst.memory().offset < 0 {
        return Err(Problem::Illegal("a scalar buffer load has a negative offset"));
    }
    let buffer = Buffer::new(wave.scalars(inst.src[0]), wave.chip)?;
    fill(inst, wave, memory, buffer.base, u64::from(buffer.stride.max(1)) * u64::from(buffer.records))
}

/// The scalar cache does not see vector stores, so unless a load passes it by, it gives the worst that it may hold.
pub(super) fn is_fresh(inst: &Inst, wave: &Wave) -> bool {
    let (cache, has_scopes) = (inst.memory().cache, wave.chip.supports(Features::CACHE_SCOPES));
    wave.fresh_scalar_cache || if has_scopes { cache.scope() > Scope::ComputeUnit } else { cache.contains(Cache::GLC) }
}

/// Words from `size` bytes on read as zero.
fn fill(inst: &Inst, wave: &mut Wave, memory: &Memory, base: u64, size: u64) -> Result<(), Problem> {
    let (bytes, is_signed) = match inst.op.name().as_bytes() {
        [.., b'_', kind, b'8'] => (1, *kind == b'i'),
        [.., b'_', kind, b'1', b'6'] => (2, *kind == b'i'),
        _ => (4, false),
    };
    let offset = (i64::from(wave.scalar(inst.src[1], 0)) & -bytes) + (i64::from(inst.memory().offset) & -bytes);
    let offset = u64::try_from(offset).map_err(|_| Problem::Illegal("a scalar load's offsets have a negative sum"))?;
    let (fresh, length) = (is_fresh(inst, wave), bytes as usize);
    for word in 0..inst.dst[0].dwords() {
        let offset = offset + 4 * u64::from(word);
        let address = (base & !3).wrapping_add(offset);
        if offset >= size.saturating_add(PAGE_BYTES) && wave.is_prone_to(Errata::SMEM_OUT_OF_BOUNDS) {
            memory.read(address, length)?;
        }
        let value = match (offset < size, fresh) {
            (false, _) => 0,
            (true, true) => number(memory.read(address, length)?),
            (true, false) => number(memory.read_stale(address, length)?),
        };
        wave.set_scalar(
            inst.dst[0].word(word),
            if is_signed { sign_extend(value, 8 * bytes as u32) as u64 } else { value },
        );
    }
    Ok(())
}
