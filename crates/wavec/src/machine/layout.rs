//! Fills in what depends on addresses: branch distances, and the way to the constants.
//!
//! A branch reaches 32768 words. One that has to go further hops along islands of `s_branch` relays, which the
//! code around them jumps over. Relays need no register and leave SCC alone.

use std::collections::BTreeSet;

use wavec_isa::{Chip, Decoded, EncodeError, Errata, Inst, Op, Operand, WaveSize, decode, encode};

/// The words of code between islands. Twice this, and one island, must be within a branch's reach.
const ISLAND_SPACING: usize = 10_000;

/// The distance that a branch may not have with [`Errata::BRANCH_OFFSET_3F`].
const FAULTY_DISTANCE: usize = 0x3f;

/// The words by which code computes an address relative to itself.
#[derive(Clone, Copy)]
pub struct AddressSite {
    /// The place that `s_getpc_b64` yields, the literal that is added to its low word, and the
    /// instruction that carries into its high word.
    pub pc: usize,
    pub literal: usize,
    pub carry: usize,
}

impl AddressSite {
    /// The same site with `words` more before it, modulo the size of `usize`.
    pub fn moved_by(self, words: usize) -> Self {
        let [pc, literal, carry] = [self.pc, self.literal, self.carry].map(|place| place.wrapping_add(words));
        Self { pc, literal, carry }
    }

    /// Makes it compute the address of byte `target` of `words`.
    pub fn point_to(self, target: u32, chip: &Chip, words: &mut [u32]) -> Result<(), EncodeError> {
        let (distance, is_backward) = target.overflowing_sub(4 * self.pc as u32);
        words[self.literal] = distance;
        if is_backward && let Ok(Decoded { mut inst, .. }) = decode(chip, WaveSize::W64, &words[self.carry..]) {
            let mut borrowing = Vec::new();
            inst.src[1] = Operand::int(-1);
            encode(chip, WaveSize::W64, &inst, &mut borrowing)?;
            words[self.carry] = borrowing[0];
        }
        Ok(())
    }
}

/// Pads the instructions in `words`, appends constants, and gives their byte offset.
pub fn append_constants(chip: &Chip, constants: &[u8], words: &mut Vec<u32>) -> Result<u32, EncodeError> {
    // The prefetcher runs on past the end, and must stay within our memory.
    let size = 4 * words.len();
    let padded = (size + usize::from(chip.prefetch_bytes)).next_multiple_of(chip.cache_line_bytes.into());
    let filler = if chip.has(Op::s_code_end) { Op::s_code_end } else { Op::s_endpgm };
    encode(chip, WaveSize::W64, &Inst::immediate(filler, 0), words)?;
    words.resize(padded / 4, words[size / 4]);
    let word = |bytes: &[u8]| bytes.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
    words.extend(constants.chunks(4).map(word));
    Ok(padded as u32)
}

/// Places in the encoded words.
#[derive(Default)]
pub(super) struct Layout {
    blocks: Vec<usize>,
    /// A branch, and its target block.
    branches: Vec<(usize, u32)>,
    pub addresses: Vec<AddressSite>,
    /// Where an island may go.
    gaps: Vec<usize>,
    next_gap: usize,
}

impl Layout {
    pub fn clear(&mut self) {
        self.blocks.clear();
        self.branches.clear();
        self.addresses.clear();
        self.gaps.clear();
        self.next_gap = ISLAND_SPACING;
    }

    pub fn start_block(&mut self, place: usize) {
        self.blocks.push(place);
    }

    /// The branch's immediate must be zero.
    pub fn add_branch(&mut self, place: usize, target: u32) {
        self.branches.push((place, target));
    }

    /// Notes that other instructions could be put at `place`.
    #[inline]
    pub fn offer_gap(&mut self, place: usize) {
        if place >= self.next_gap {
            self.gaps.push(place);
            self.next_gap = place + ISLAND_SPACING;
        }
    }

    /// Fills in the branches.
    pub fn link(&mut self, chip: &Chip, words: &mut Vec<u32>) -> Result<(), EncodeError> {
        self.avoid_faulty_distances(chip, words)?;
        if self.branches.iter().any(|&(place, target)| distance(place, self.blocks[target as usize]).is_err()) {
            self.add_islands(chip, words)?;
            self.avoid_faulty_distances(chip, words)?;
        }
        for &(place, target) in &self.branches {
            words[place] |= distance(place, self.blocks[target as usize])?;
        }
        Ok(())
    }

    /// Puts an `s_nop` behind each branch that has the faulty distance, until none has. Distances only grow.
    fn avoid_faulty_distances(&mut self, chip: &Chip, words: &mut Vec<u32>) -> Result<(), EncodeError> {
        while chip.errata.contains(Errata::BRANCH_OFFSET_3F) {
            let is_faulty =
                |&&(place, target): &&(usize, u32)| self.blocks[target as usize] == place + 1 + FAULTY_DISTANCE;
            let mut faulty: Vec<usize> = self.branches.iter().filter(is_faulty).map(|branch| branch.0).collect();
            if faulty.is_empty() {
                break;
            }
            faulty.sort_unstable();
            let (code, mut copied) = (std::mem::take(words), 0);
            for &branch in &faulty {
                words.extend_from_slice(&code[std::mem::replace(&mut copied, branch + 1)..=branch]);
                encode(chip, WaveSize::W64, &Inst::immediate(Op::s_nop, 0), words)?;
            }
            words.extend_from_slice(&code[copied..]);
            let shift = |place: usize| faulty.partition_point(|&branch| branch < place);
            let branches = self.branches.iter_mut().map(|branch| &mut branch.0);
            branches.chain(&mut self.blocks).chain(&mut self.gaps).for_each(|place| *place += shift(*place));
            self.addresses.iter_mut().for_each(|site| *site = site.moved_by(shift(site.literal)));
        }
        Ok(())
    }

    /// Each relay becomes a block, so that afterwards all branches are alike.
    fn add_islands(&mut self, chip: &Chip, words: &mut Vec<u32>) -> Result<(), EncodeError> {
        // Stretch n of the code lies between islands n - 1 and n.
        let stretch = |place: usize| self.gaps.partition_point(|&gap| gap <= place);
        let home: Vec<usize> = self.blocks.iter().map(|&place| stretch(place)).collect();
        // The island at which to leave a stretch, unless the target is in a neighbouring one.
        let exit = |from: usize, target: u32| match home[target as usize] {
            to if to > from + 1 => Some(from),
            to if to + 1 < from => Some(from - 1),
            _ => None,
        };
        let onward = |(island, target): (usize, u32)| match home[target as usize] {
            to if to > island + 1 => Some((island + 1, target)),
            to if to < island => Some((island - 1, target)),
            _ => None,
        };
        let first_relay = |&(place, target): &(usize, u32)| Some((exit(stretch(place), target)?, target));

        let mut relays = BTreeSet::new();
        for mut next in self.branches.iter().map(first_relay) {
            while let Some(relay) = next.filter(|&relay| relays.insert(relay)) {
                next = onward(relay);
            }
        }
        let relays = Vec::from_iter(relays);
        let block_of = |relay| (home.len() + relays.partition_point(|&other| other < relay)) as u32;

        let code = std::mem::take(words);
        let (mut shifts, mut relay_branches, mut copied) = (vec![0], Vec::new(), 0);
        // The jump over each island, and where it lands.
        let mut shores = Vec::new();
        for (island, &gap) in self.gaps.iter().enumerate() {
            words.extend_from_slice(&code[std::mem::replace(&mut copied, gap)..gap]);
            let here = &relays[relay_branches.len()..];
            let here = &here[..here.partition_point(|relay| relay.0 == island)];
            if !here.is_empty() {
                // The jump over the island could part accesses that must not have a branch between them.
                if chip.errata.contains(Errata::LDS_BRANCH_VMEM) {
                    encode(chip, WaveSize::W64, &Inst::new(Op::s_waitcnt_vscnt, &[], &[Operand::NULL]), words)?;
                }
                shores.push((words.len(), words.len() + 1 + here.len()));
                encode(chip, WaveSize::W64, &Inst::immediate(Op::s_branch, 0), words)?;
            }
            for &relay in here {
                relay_branches.push((words.len(), onward(relay).map_or(relay.1, block_of)));
                encode(chip, WaveSize::W64, &Inst::immediate(Op::s_branch, 0), words)?;
            }
            shifts.push(words.len() - gap);
        }
        words.extend_from_slice(&code[copied..]);

        let moved = |place: usize| place + shifts[stretch(place)];
        for branch in &mut self.branches {
            *branch = (moved(branch.0), first_relay(branch).map_or(branch.1, block_of));
        }
        self.addresses.iter_mut().for_each(|site| *site = site.moved_by(moved(site.literal) - site.literal));
        self.blocks.iter_mut().for_each(|place| *place = moved(*place));
        self.blocks.extend(relay_branches.iter().map(|&(place, _)| place));
        self.branches.extend(relay_branches);
        for (jump, landing) in shores {
            self.branches.push((jump, self.blocks.len() as u32));
            self.blocks.push(landing);
        }
        Ok(())
    }
}

/// The immediate of a branch at `place` to `target`.
fn distance(place: usize, target: usize) -> Result<u32, EncodeError> {
    let too_far =
        EncodeError { op: Op::s_branch, reason: "over 12000 long branches to different blocks cross one point" };
    i16::try_from(target as isize - place as isize - 1).map(|words| (words as u16).into()).map_err(|_| too_far)
}
