//! A table indexed by id.

use crate::{ErrorKind, Id};

/// How many entries the table grows by at least.
const GROWTH: usize = 256;

/// A flat table that grows to the largest id that is really written, whatever bound is declared.
#[derive(Default)]
pub struct IdMap<T> {
    entries: Vec<T>,
    bound: u32,
}

impl<T: Copy + Default> IdMap<T> {
    /// Empties the table for a module with this id bound, and keeps its memory.
    pub fn reset(&mut self, bound: u32) {
        self.entries.clear();
        self.bound = bound;
    }

    /// The entry of an id; the default if it was never written.
    #[inline]
    pub fn get(&self, id: Id) -> T {
        self.entries.get(id as usize).copied().unwrap_or_default()
    }

    /// The entry of an id, for writing. Fails if the id is not below the bound.
    #[inline]
    pub fn entry(&mut self, id: Id) -> Result<&mut T, ErrorKind> {
        if id as usize >= self.entries.len() {
            self.grow(id)?;
        }
        Ok(&mut self.entries[id as usize])
    }

    /// Gives an id the default entry again.
    #[inline]
    pub fn remove(&mut self, id: Id) {
        if let Some(entry) = self.entries.get_mut(id as usize) {
            *entry = T::default();
        }
    }

    #[cold]
    fn grow(&mut self, id: Id) -> Result<(), ErrorKind> {
        if id >= self.bound {
            return Err(ErrorKind::IdOutOfBounds(id));
        }
        self.entries.resize((id as usize + GROWTH).min(self.bound as usize), T::default());
        Ok(())
    }
}
