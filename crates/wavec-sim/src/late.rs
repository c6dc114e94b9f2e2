//! Writes that have been issued and have not landed. Only the adversary holds any back.
//!
//! A write may land at any time, so whoever must see one makes it land first. Hence two held writes
//! whose order matters never overlap. The rules of order are those of LLVM's memory model for GFX10
//! and GFX11, and where ACO relies on more, ACO's (`aco_insert_waitcnt.cpp`).

use crate::access::atomic::Update;
use std::ops::Range;

/// The widest piece that a lane writes at once: a texel of four words.
const WIDEST: usize = 16;

enum Change {
    Store([u8; WIDEST]),
    Atomic(Update),
}

/// What one lane does to a few bytes.
pub(crate) struct Write {
    pub address: u64,
    pub length: usize,
    change: Change,
}

impl Write {
    pub fn apply(&self, bytes: &mut [u8]) {
        match &self.change {
            Change::Store(new) => bytes.copy_from_slice(&new[..self.length]),
            Change::Atomic(update) => _ = update.apply(bytes),
        }
    }
}

/// The writes of one instruction, in order.
#[derive(Default)]
pub(crate) struct Journal(pub Vec<Write>);

impl Journal {
    /// Room for the bytes of a store.
    pub fn store(&mut self, address: u64, length: usize) -> &mut [u8] {
        match &mut self.0.push_mut(Write { address, length, change: Change::Store([0; WIDEST]) }).change {
            Change::Store(bytes) => &mut bytes[..length],
            Change::Atomic(_) => unreachable!("a store was pushed"),
        }
    }

    pub fn update(&mut self, address: u64, length: usize, update: Update) {
        self.0.push(Write { address, length, change: Change::Atomic(update) });
    }

    /// Applies and forgets writes whose addresses are offsets in `bytes`.
    pub fn land_in(&mut self, bytes: &mut [u8]) {
        self.0.drain(..).for_each(|write| write.apply(&mut bytes[write.address as usize..][..write.length]));
    }
}

/// The least range that holds all of `pieces`, which are pairs of an address and a length.
pub(crate) fn hull(pieces: impl Iterator<Item = (u64, usize)>) -> Range<u64> {
    let ranges = pieces.map(|(address, length)| address..address + length as u64);
    ranges.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or(0..0)
}

/// A wave, among those that run together.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Issuer {
    pub group: usize,
    pub wave: usize,
    /// The group's waves share one L0 cache, which takes each wave's accesses in order.
    pub shares_cache: bool,
}

/// An instruction's writes to device memory.
pub(crate) struct Held {
    pub issuer: Issuer,
    /// When the wave issued it.
    pub clock: u64,
    /// It has reached the cache that the issuer's workgroup shares.
    pub cached: bool,
    pub range: Range<u64>,
    pub journal: Journal,
}

impl Held {
    pub fn is_visible_to(&self, wave: Issuer) -> bool {
        self.issuer == wave || (self.cached && self.issuer.group == wave.group)
    }
}

/// All that is on its way to device memory.
#[derive(Default)]
pub(crate) struct InFlight {
    /// Oldest first.
    pub held: Vec<Held>,
    /// The wave that is running.
    pub issuer: Issuer,
    /// Takes the writes of the running instruction, if they are to be held.
    pub journal: Option<Journal>,
}

impl InFlight {
    /// Notes that what `issuer` wrote before `clock` has left the wave.
    pub fn reach_cache(&mut self, issuer: Issuer, clock: u64) {
        let earlier = self.held.iter_mut().filter(|held| held.issuer == issuer && held.clock < clock);
        earlier.for_each(|held| held.cached = issuer.shares_cache);
    }

    /// Holds what the journal has taken.
    pub fn hold(&mut self, clock: u64) {
        if let Some(journal) = self.journal.take().filter(|journal| !journal.0.is_empty()) {
            let range = hull(journal.0.iter().map(|write| (write.address, write.length)));
            self.held.push(Held { issuer: self.issuer, clock, cached: false, range, journal });
        }
    }
}
