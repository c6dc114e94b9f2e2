//! Damages SPIR-V modules, mostly in ways that leave their instructions apart, so that the damage
//! gets past the reader.

use fastrand::Rng;

const HEADER_WORDS: usize = 5;

/// A copy of a module with one to three changes.
pub fn damage(module: &[u8], seed: u64) -> Vec<u8> {
    let rng = &mut Rng::with_seed(seed);
    let mut words: Vec<u32> = module.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
    for _ in 0..rng.u32(1..4) {
        change(&mut words, rng);
    }
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}

fn change(words: &mut Vec<u32>, rng: &mut Rng) {
    let span_at = |start: usize| Some(start..words.len().min(start + (words.get(start)? >> 16).max(1) as usize));
    let instructions: Vec<_> = std::iter::successors(span_at(HEADER_WORDS), |last| span_at(last.end)).collect();
    let Some(index) = rng.choice(0..instructions.len()) else { return };
    let nearby = (index + rng.usize(0..40)).saturating_sub(20).min(instructions.len() - 1);
    let (this, other) = (instructions[index].clone(), instructions[nearby].clone());
    let operand = rng.choice(this.start + 1..this.end).unwrap_or(this.start);
    match rng.u32(0..12) {
        0..3 => words[operand] = words[rng.usize(other)],
        3 | 4 => words[operand] = words[operand].wrapping_add_signed(rng.i32(-3..4)),
        5 => words[operand] = rng.u32(1..words[3].max(2)),
        6 => words[operand] = [0, 1, 64, 1 << 16, 1 << 31, u32::MAX][rng.usize(0..6)],
        7 => words[this.start] = words[this.start] & !0xffff | words[other.start] & 0xffff,
        8 => words[this.start] = words[this.start].wrapping_add_signed(rng.i32(-4..5)),
        9 => drop(words.drain(this)),
        10 => {
            let moved: Vec<_> = words.drain(this).collect();
            let place = other.start.min(words.len());
            words.splice(place..place, moved);
        }
        _ => {
            let anywhere = rng.usize(0..words.len());
            words[anywhere] ^= 1 << rng.u32(0..32);
        }
    }
}
