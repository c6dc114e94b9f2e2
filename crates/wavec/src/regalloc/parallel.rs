//! Puts the moves of a parallel copy in an order in which none destroys what another needs.

use super::file::Reg;
use super::slots::Slots;

/// With more moves than this, the time to order them matters.
const LONG_COPY: usize = 64;

/// Where a word or a half is.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Location {
    Reg(Reg),
    /// The slot of a spilled SGPR.
    Lane(u32),
    /// The slot of a spilled VGPR.
    Scratch(u32),
    Constant(u32),
    Undefined,
}

#[derive(Clone, Copy, Debug)]
pub struct Move {
    pub to: Location,
    pub from: Location,
    pub is_half: bool,
}

/// Moves that happen at once.
#[derive(Default)]
pub struct Moves {
    pub pending: Vec<Move>,
    /// For each half of a register, and then for each slot, how many pending moves read it.
    readers: Vec<u32>,
    /// What [`Self::put_in_order`] made of them.
    pub steps: Vec<Step>,
}

/// Part of a sequence that does what a parallel copy does.
#[derive(Clone, Copy, Debug)]
pub enum Step {
    Move(Move),
    /// Of two registers, or of two halves.
    Swap(Reg, Reg, bool),
}

/// The indices in [`Moves::readers`] of a location.
fn reader_counts(location: Location, is_half: bool) -> std::ops::Range<usize> {
    match location {
        Location::Reg(reg) => usize::from(reg.0)..usize::from(reg.0) + if is_half { 1 } else { 2 },
        Location::Lane(slot) | Location::Scratch(slot) => {
            let index = Reg::COUNT + 2 * slot as usize + usize::from(location == Location::Lane(slot));
            index..index + 1
        }
        _ => 0..0,
    }
}

impl Moves {
    #[inline]
    pub fn push(&mut self, to: Location, from: Location, is_half: bool) {
        if to != from && from != Location::Undefined {
            self.pending.push(Move { to, from, is_half });
        }
    }

    fn count_reads(&mut self, of: Move, change: i32) {
        self.readers[reader_counts(of.from, of.is_half)]
            .iter_mut()
            .for_each(|count| *count = count.wrapping_add_signed(change));
    }

    /// Whether another move still needs what this one overwrites.
    fn is_blocked(&self, this: &Move) -> bool {
        self.readers[reader_counts(this.to, this.is_half)].iter().any(|&count| count > 0)
    }

    /// Makes the moves that read `old` read `new`.
    fn redirect(&mut self, old: Location, new: Location) {
        for index in 0..self.pending.len() {
            if self.pending[index].from == old {
                self.count_reads(self.pending[index], -1);
                self.pending[index].from = new;
                self.count_reads(self.pending[index], 1);
            }
        }
    }

    /// Turns the moves between whole VGPRs into moves of halves, so that cycles have one size.
    /// Says whether there were any.
    fn split_into_halves(&mut self) -> bool {
        let before = self.pending.len();
        for index in 0..before {
            if let Move { to: Location::Reg(to), from: Location::Reg(from), is_half: false } = self.pending[index]
                && from.is_vgpr()
            {
                self.pending[index].is_half = true;
                let [to, from] = [to, from].map(|reg| Location::Reg(reg.with_half(true)));
                self.pending.push(Move { to, from, is_half: true });
            }
        }
        self.pending.len() > before
    }

    /// Turns the pending moves into steps: first those that harm no other, then cycles by swaps.
    pub fn put_in_order(&mut self, slots: &mut Slots) {
        self.steps.clear();
        // A cycle may add a spare slot.
        let slot_count = slots.counts().into_iter().max().unwrap_or(0) as usize + 1;
        self.readers.resize(Reg::COUNT + 2 * slot_count, 0);
        for index in 0..self.pending.len() {
            self.count_reads(self.pending[index], 1);
        }
        while !self.pending.is_empty() {
            let (before, mut kept) = (self.pending.len(), 0);
            for index in 0..before {
                let next = self.pending[index];
                if next.to != next.from && self.is_blocked(&next) {
                    self.pending[kept] = next;
                    kept += 1;
                } else {
                    self.count_reads(next, -1);
                    self.steps.push(Step::Move(next));
                }
            }
            self.pending.truncate(kept);
            if kept == before {
                self.break_cycle(slots);
            } else if kept > LONG_COPY {
                // A chain of moves that gives up one in this direction gives up all in the other.
                self.pending.reverse();
            }
        }
    }

    fn break_cycle(&mut self, slots: &mut Slots) {
        let is_slot = |location: &Location| matches!(location, Location::Lane(_) | Location::Scratch(_));
        if let Some(&Move { from, is_half, .. }) = self.pending.iter().find(|pending| is_slot(&pending.from)) {
            let to = match from {
                Location::Lane(_) => Location::Lane(slots.spare(0)),
                _ => Location::Scratch(slots.spare(1)),
            };
            if !self.pending.iter().any(|pending| pending.from == to) {
                self.steps.push(Step::Move(Move { to, from, is_half }));
                return self.redirect(from, to);
            }
        }
        // A split frees the halves that were blocked only by their twins. Those are on no cycle, and a
        // swap would destroy their sources.
        if self.pending.iter().any(|pending| pending.is_half) && self.split_into_halves() {
            return;
        }
        let between_registers = |pending: &Move| match (pending.to, pending.from) {
            (Location::Reg(to), Location::Reg(from)) if to.is_vgpr() == from.is_vgpr() => {
                Some((to, from, pending.is_half))
            }
            _ => None,
        };
        let Some((a, b, is_half)) = self.pending.iter().find_map(between_registers) else {
            unreachable!("a cycle without slots has a move between registers")
        };
        self.steps.push(Step::Swap(a, b, is_half));
        let (a, b) = (Location::Reg(a), Location::Reg(b));
        self.redirect(a, Location::Undefined);
        self.redirect(b, a);
        self.redirect(Location::Undefined, b);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HALVES: usize = 10;

    fn reg(half: usize) -> Reg {
        Reg(Reg::whole(wavec_isa::Operand::FIRST_VGPR).0 + half as u16)
    }

    fn cells(reg: Reg, is_half: bool) -> std::ops::Range<usize> {
        let first = usize::from(reg.0 - self::reg(0).0);
        first..first + if is_half { 1 } else { 2 }
    }

    #[test]
    fn every_copy_of_words_and_halves_arrives_and_keeps_the_rest() {
        let (mut random, mut moves) = (fastrand::Rng::with_seed(1), Moves::default());
        for _ in 0..20_000 {
            let mut file: [usize; HALVES] = std::array::from_fn(|half| half);
            let mut expected = file;
            for word in (0..HALVES).step_by(2) {
                let is_half = random.bool();
                for to in word..word + 1 + usize::from(is_half) {
                    let from = if random.u8(..4) == 0 { to } else { random.usize(..HALVES) & !usize::from(!is_half) };
                    moves.push(Location::Reg(reg(to)), Location::Reg(reg(from)), is_half);
                    expected[cells(reg(to), is_half)].copy_from_slice(&file[cells(reg(from), is_half)]);
                }
            }
            let copy = moves.pending.clone();
            moves.put_in_order(&mut Slots::default());
            for &step in &moves.steps {
                match step {
                    Step::Move(Move { to: Location::Reg(to), from: Location::Reg(from), is_half }) => {
                        file.copy_within(cells(from, is_half), cells(to, is_half).start);
                    }
                    Step::Swap(a, b, is_half) => {
                        cells(a, is_half).zip(cells(b, is_half)).for_each(|(a, b)| file.swap(a, b))
                    }
                    Step::Move(other) => panic!("{other:?} is not between registers"),
                }
            }
            assert_eq!(file, expected, "{copy:?}");
        }
    }
}
