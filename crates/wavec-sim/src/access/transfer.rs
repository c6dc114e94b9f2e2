//! Untyped loads, stores and atomics between vector registers and any address space.

use super::atomic::{Atomic, Update};
use crate::bits::{ones, sign_extend};
use crate::late::{Journal, hull};
use crate::memory::ADDRESS_MASK;
use crate::wave::{MAX_LANES, Wave};
use crate::{Memory, Problem};
use wavec_isa::{Errata, Operand};

/// An address space as the lanes of one instruction see it. Each method takes a lane and a
/// distance from that lane's address; `None` means that a bounds check drops the access.
pub(crate) trait Space {
    fn read(&self, lane: usize, offset: u32, length: usize) -> Result<Option<&[u8]>, Problem>;
    fn write(&mut self, lane: usize, offset: u32, length: usize) -> Result<Option<&mut [u8]>, Problem>;
    /// Carries out an atomic, and returns the old value.
    fn update(&mut self, lane: usize, length: usize, update: Update) -> Result<u64, Problem>;
    /// Lands the earlier writes that an access of `length` bytes by each of `lanes` must follow.
    fn settle(&mut self, _lanes: u64, _length: usize) {}
    /// The lane's address, for checking alignment.
    fn address(&self, lane: usize) -> u64;
    /// Whether an atomic float addition flushes denormals, whatever the mode.
    const FLUSHES_SUMS: bool;
}

/// Device memory, through a function from a lane, a distance and a length to an address.
pub(crate) struct Device<'a, F>(pub &'a mut Memory, pub F);

impl<F: Fn(usize, u32, usize) -> Option<u64>> Space for Device<'_, F> {
    const FLUSHES_SUMS: bool = true;

    #[inline]
    fn read(&self, lane: usize, offset: u32, length: usize) -> Result<Option<&[u8]>, Problem> {
        self.1(lane, offset, length).map(|address| self.0.read(address, length)).transpose()
    }

    #[inline]
    fn write(&mut self, lane: usize, offset: u32, length: usize) -> Result<Option<&mut [u8]>, Problem> {
        self.1(lane, offset, length).map(|address| self.0.write(address, length)).transpose()
    }

    fn update(&mut self, lane: usize, length: usize, update: Update) -> Result<u64, Problem> {
        self.1(lane, 0, length).map_or(Ok(0), |address| self.0.update(address, length, update))
    }

    fn settle(&mut self, lanes: u64, length: usize) {
        if !self.0.in_flight.held.is_empty() {
            let words = ones(lanes).flat_map(|lane| (0..length as u32).step_by(4).map(move |offset| (lane, offset)));
            let addresses = words.filter_map(|(lane, offset)| self.1(lane, offset, 1));
            let range = hull(addresses.map(|address| (address & ADDRESS_MASK, length.min(4))));
            self.0.settle(range);
        }
    }

    fn address(&self, lane: usize) -> u64 {
        self.1(lane, 0, 1).unwrap_or(0)
    }
}

/// LDS or scratch.
pub(crate) struct Allocation<'a> {
    pub name: &'static str,
    pub bytes: &'a mut [u8],
    /// How many bytes a lane can address.
    pub size: usize,
    /// The distance between the bytes of neighbouring lanes; zero if they share them.
    pub lane_stride: usize,
    pub addresses: [u64; MAX_LANES],
    /// Takes the writes, if they are to be held back.
    pub journal: Option<&'a mut Journal>,
}

impl Allocation<'_> {
    #[inline]
    fn span(&self, lane: usize, offset: u32, length: usize) -> Result<std::ops::Range<usize>, Problem> {
        let address = self.addresses[lane].saturating_add(offset.into());
        if address.saturating_add(length as u64) > self.size as u64 {
            return Err(Problem::BeyondAllocation { space: self.name, address, allocated: self.size });
        }
        let start = lane * self.lane_stride + address as usize;
        Ok(start..start + length)
    }
}

impl Space for Allocation<'_> {
    const FLUSHES_SUMS: bool = false;

    #[inline]
    fn read(&self, lane: usize, offset: u32, length: usize) -> Result<Option<&[u8]>, Problem> {
        Ok(Some(&self.bytes[self.span(lane, offset, length)?]))
    }

    #[inline]
    fn write(&mut self, lane: usize, offset: u32, length: usize) -> Result<Option<&mut [u8]>, Problem> {
        let span = self.span(lane, offset, length)?;
        Ok(Some(match &mut self.journal {
            Some(journal) => journal.store(span.start as u64, length),
            None => &mut self.bytes[span],
        }))
    }

    fn update(&mut self, lane: usize, length: usize, update: Update) -> Result<u64, Problem> {
        let span = self.span(lane, 0, length)?;
        let Some(journal) = &mut self.journal else { return Ok(update.apply(&mut self.bytes[span])) };
        journal.update(span.start as u64, length, update);
        Ok(0)
    }

    fn address(&self, lane: usize) -> u64 {
        self.addresses[lane]
    }
}

/// The bits of a register that hold a value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Part {
    Whole,
    Low,
    High,
}

impl Part {
    /// The part that a mnemonic names.
    pub fn named(name: &str) -> Self {
        match (name.contains("d16"), name.contains("d16_hi")) {
            (false, _) => Self::Whole,
            (true, false) => Self::Low,
            (true, true) => Self::High,
        }
    }

    #[inline]
    pub fn get(self, word: u32) -> u32 {
        if self == Self::High { word >> 16 } else { word }
    }

    /// Leaves the rest of the register as it was.
    #[inline]
    pub fn set(self, word: &mut u32, value: u32) {
        *word = match self {
            Self::Whole => value,
            Self::Low => *word & 0xffff_0000 | value & 0xffff,
            Self::High => *word & 0xffff | value << 16,
        };
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Direction {
    Load,
    Store,
    Atomic(Atomic),
}

/// What moves between one lane and memory.
#[derive(Clone, Copy)]
pub(crate) struct Transfer {
    pub direction: Direction,
    pub bytes: usize,
    pub signed: bool,
    pub part: Part,
}

/// The registers of a transfer.
#[derive(Clone, Copy)]
pub(crate) struct Data {
    /// Where a load's value goes, and an atomic's old one if it is wanted.
    pub result: Operand,
    pub stored: Operand,
    /// The second operand of an atomic, such as the value to compare with.
    pub second: Operand,
}

/// The little-endian number in one to eight bytes.
#[inline]
pub(crate) fn number(bytes: &[u8]) -> u64 {
    match bytes.try_into() {
        Ok(word) => u32::from_le_bytes(word).into(),
        Err(_) => bytes.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte)),
    }
}

#[inline]
pub(super) fn put_number(bytes: &mut [u8], value: u64) {
    match <&mut [u8; 4]>::try_from(&mut *bytes) {
        Ok(word) => *word = (value as u32).to_le_bytes(),
        Err(_) => bytes.iter_mut().zip(value.to_le_bytes()).for_each(|(byte, new)| *byte = new),
    }
}

impl Transfer {
    /// The transfer of a mnemonic such as `load_d16_hi_u8` or `atomic_min_i64`.
    pub fn named(name: &str) -> Option<Self> {
        let mut types =
            name.split('_').filter_map(|word| Some((word.chars().next()?, word[1..].parse::<usize>().ok()?)));
        let (kind, bits) = types.find(|(kind, _)| "buif".contains(*kind))?;
        let mut words = name.split('_');
        let direction = match words.next()? {
            "load" => Direction::Load,
            "store" => Direction::Store,
            "atomic" => Direction::Atomic(Atomic::named(words.next()?, kind)?),
            // LDS atomics are named by their operation alone.
            operation => Direction::Atomic(Atomic::named(operation, kind)?),
        };
        Some(Self { direction, bytes: bits / 8, signed: kind == 'i', part: Part::named(name) })
    }

    pub fn words(self) -> u8 {
        self.bytes.div_ceil(4) as u8
    }

    /// The registers of an instruction that holds both operands of an atomic in one range.
    pub fn joined(self, result: Operand, stored: Operand) -> Data {
        let second = if stored.dwords() > self.words() { stored.word(self.words()) } else { Operand::NONE };
        Data { result, stored, second }
    }

    /// Bounds are checked for each word, so a wide access may be dropped in part.
    pub fn run<S: Space>(self, data: Data, wave: &mut Wave, space: &mut S) -> Result<(), Problem> {
        let (exec, length) = (wave.exec(), self.bytes.min(4));
        let kept = if wave.is_prone_to(Errata::D16_LOAD_WRITES_ALL) { 0 } else { u32::MAX };
        space.settle(exec, self.bytes);
        match self.direction {
            Direction::Load => (0..self.words()).try_for_each(|word| {
                let register = wave.vgpr_mut(data.result, word);
                ones(exec).try_for_each(|lane| {
                    let value = space.read(lane, 4 * u32::from(word), length)?.map_or(0, number);
                    let value = if self.signed { sign_extend(value, 8 * length as u32) as u64 } else { value };
                    register[lane] &= kept;
                    self.part.set(&mut register[lane], value as u32);
                    Ok(())
                })
            }),
            Direction::Store => (0..self.words()).try_for_each(|word| {
                let register = wave.vgpr(data.stored, word);
                ones(exec).try_for_each(|lane| {
                    if let Some(bytes) = space.write(lane, 4 * u32::from(word), length)? {
                        put_number(bytes, self.part.get(register[lane]).into());
                    }
                    Ok(())
                })
            }),
            Direction::Atomic(atomic) => ones(exec).try_for_each(|lane| self.update(atomic, data, lane, wave, space)),
        }
    }

    fn update<S: Space>(
        self,
        atomic: Atomic,
        data: Data,
        lane: usize,
        wave: &mut Wave,
        space: &mut S,
    ) -> Result<(), Problem> {
        if !space.address(lane).is_multiple_of(self.bytes as u64) {
            return Err(Problem::Misaligned(space.address(lane)));
        }
        let operands = [data.stored, data.second].map(|operand| match self.bytes {
            _ if operand.is_none() => 0,
            4 => wave.vgpr(operand, 0)[lane].into(),
            _ => wave.vgpr_pair(operand, 0, lane),
        });
        let bits = 8 * self.bytes as u32;
        let flush = !wave.mode.keeps_denormal_sources(bits) || (S::FLUSHES_SUMS && atomic == Atomic::FloatAdd);
        let old = space.update(lane, self.bytes, Update { atomic, operands, flush })?;
        if !data.result.is_none() {
            (0..self.words()).for_each(|word| wave.vgpr_mut(data.result, word)[lane] = (old >> (32 * word)) as u32);
        }
        Ok(())
    }
}
