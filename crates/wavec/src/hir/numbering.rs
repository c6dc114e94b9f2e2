//! The hash table behind value numbering.

use super::{Node, Value};

/// Open addressing over node indices. Nothing is ever removed: an entry may name a node that was
/// rolled back or replaced, so the caller compares the node itself.
#[derive(Default)]
pub struct Numbering {
    /// A hash and a value; the hash 0 marks a free slot.
    slots: Vec<(u32, Value)>,
    spare: Vec<(u32, Value)>,
    used: usize,
}

/// Where a look-up ended.
pub struct Slot(usize);

const MIX: u32 = 0x9e37_79b1;

/// Hashes a node whose `args` are plain values or a digest of its list.
#[inline(always)]
pub fn hash(node: &Node) -> u32 {
    // The fields have just been written one by one, and a load of two at once would stall on that.
    let [a, b, c] = node.args;
    let kind = node.op as u32 | (node.ty as u32) << 8 | u32::from(node.flags) << 16;
    let term = |word: u32, factor: u32| word.wrapping_mul(factor);
    let sum = term(a.0, MIX).wrapping_add(term(b.0, 0x85eb_ca6b)).wrapping_add(term(c.0, 0xc2b2_ae35));
    let sum = sum.wrapping_add(term(node.imm, 0x27d4_eb2f)).wrapping_add(term(kind, 0x1656_67b1));
    // Repeated code steps all fields evenly, and a linear hash would pile that up in a few runs.
    term(sum ^ sum >> 15, MIX) | 1
}

/// Folds a list of arguments into one word.
pub fn digest(list: &[Value]) -> Value {
    Value(list.iter().fold(0, |sum: u32, value| (sum.rotate_left(5) ^ value.0).wrapping_mul(MIX)))
}

impl Numbering {
    /// Empties the table, and makes room for about `nodes`.
    pub fn reset(&mut self, nodes: usize) {
        self.slots.clear();
        self.slots.resize(nodes.clamp(256, 1 << 14).next_power_of_two(), (0, Value::UNDEF));
        self.used = 0;
    }

    #[inline]
    fn home(&self, hash: u32) -> usize {
        ((u64::from(hash) * self.slots.len() as u64) >> 32) as usize
    }

    /// The slot of the value with this hash that `is_same` accepts, or else a free slot.
    #[inline]
    pub fn find(&self, hash: u32, is_same: impl Fn(Value) -> bool) -> (Slot, Option<Value>) {
        let mut index = self.home(hash);
        loop {
            let (found, value) = self.slots[index];
            if found == 0 {
                return (Slot(index), None);
            }
            if found == hash && is_same(value) {
                return (Slot(index), Some(value));
            }
            index = (index + 1) & (self.slots.len() - 1);
        }
    }

    /// Fills or overwrites the slot that [`Self::find`] just gave.
    #[inline]
    pub fn insert(&mut self, slot: Slot, hash: u32, value: Value) {
        self.slots[slot.0] = (hash, value);
        self.used += 1;
        if self.used * 2 > self.slots.len() {
            self.grow();
        }
    }

    #[cold]
    fn grow(&mut self) {
        let mut old = std::mem::take(&mut self.spare);
        std::mem::swap(&mut old, &mut self.slots);
        self.slots.clear();
        self.slots.resize(old.len() * 4, (0, Value::UNDEF));
        for &(hash, value) in old.iter().filter(|slot| slot.0 != 0) {
            let (Slot(index), _) = self.find(hash, |_| false);
            self.slots[index] = (hash, value);
        }
        self.spare = old;
    }
}
