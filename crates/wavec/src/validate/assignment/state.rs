//! What registers and spill slots are known to hold, half a word at a time.

use smallvec::SmallVec;
use std::collections::BTreeSet;

/// Sixteen bits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Content {
    /// The low (0) or high (1) half of a temporary. One of [`Class::Half`](crate::mir::Class) has only the low.
    Temp(u32, u8),
    Constant(u16),
    /// Half of a word of exec, while only some lanes copy.
    SavedExec(u8),
}

pub type Contents = SmallVec<[Content; 2]>;

/// The places that one graph governs.
#[derive(Clone, Default)]
pub struct State {
    cells: Vec<Contents>,
    /// What may be any bits, and so is held everywhere.
    undefined: BTreeSet<Content>,
}

impl State {
    pub fn get(&self, cell: usize) -> &[Content] {
        self.cells.get(cell).map_or(&[], |contents| contents)
    }

    pub fn set(&mut self, cell: usize, contents: Contents) {
        if cell >= self.cells.len() {
            self.cells.resize(cell + 1, Contents::new());
        }
        self.cells[cell] = contents;
    }

    pub fn holds(&self, cell: usize, content: Content) -> bool {
        self.get(cell).contains(&content) || self.is_undefined(content)
    }

    pub fn is_undefined(&self, content: Content) -> bool {
        self.undefined.contains(&content)
    }

    /// Forgets the old values of some temporaries.
    pub fn forget(&mut self, is_stale: impl Fn(u32) -> bool) {
        let is_current = |content: &Content| !matches!(content, Content::Temp(temp, _) if is_stale(*temp));
        self.cells.iter_mut().for_each(|contents| contents.retain(|content| is_current(content)));
        self.undefined.retain(is_current);
    }

    /// All at once, gives each `new` the value of its `old`, or no value in particular. `renames` is sorted.
    pub fn rename(&mut self, renames: &[(Option<Content>, Content)]) {
        let news: BTreeSet<Content> = renames.iter().map(|&(_, new)| new).collect();
        let renamed = |old: Option<Content>| {
            let equal = &renames[renames.partition_point(|&(other, _)| other < old)..];
            equal.iter().take_while(move |&&(other, _)| other == old).map(|&(_, new)| new)
        };
        let after = |old: Content| renamed(Some(old)).chain((!news.contains(&old)).then_some(old));
        // A bit for each temporary that is named, modulo 128, spares most cells the searches.
        let bit = |content: Content| if let Content::Temp(temp, _) = content { 1u128 << (temp % 128) } else { 1 };
        let named = renames.iter().fold(0, |named, &(old, new)| named | old.map_or(0, bit) | bit(new));
        for contents in self.cells.iter_mut().filter(|contents| contents.iter().any(|&old| named & bit(old) != 0)) {
            for old in std::mem::take(contents) {
                if named & bit(old) == 0 { contents.push(old) } else { contents.extend(after(old)) }
            }
        }
        self.undefined = self.undefined.iter().flat_map(|&old| after(old)).chain(renamed(None)).collect();
    }

    /// Keeps what also holds on another edge, and says whether anything was lost.
    pub fn meet(&mut self, other: &Self) -> bool {
        let defined: Vec<Content> = self.undefined.difference(&other.undefined).copied().collect();
        let mut is_changed = !defined.is_empty();
        self.cells.resize(self.cells.len().max(other.cells.len()), Contents::new());
        for (cell, contents) in self.cells.iter_mut().enumerate() {
            let before = contents.len();
            if contents[..] != *other.get(cell) {
                // One register can hold hundreds of equal values, so a search through them would be quadratic.
                let mut others = Contents::from_slice(other.get(cell));
                others.sort_unstable();
                contents.retain(|content| others.binary_search(content).is_ok() || other.is_undefined(*content));
            }
            is_changed |= contents.len() < before;
            contents.extend(other.get(cell).iter().copied().filter(|content| defined.binary_search(content).is_ok()));
        }
        self.undefined.retain(|content| other.is_undefined(*content));
        is_changed
    }
}
