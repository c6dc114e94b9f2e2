//! The temporaries that are live at the position of a backward sweep.
//!
//! Each label gets a list of them, which would take quadratic time and memory where thousands of
//! values are live across thousands of labels. There, the oldest are *stowed*: they count as live
//! up to their definitions without being listed, and cross labels only in their spill slots.

use super::{Class, Graph, Pressure, Program};

/// The index of a temporary that is live, but stowed.
const UNLISTED: u32 = u32::MAX;

/// Once some are stowed, a list of more than twice this many is cut down to it, or to a
/// quarter of the registers.
const KEPT: usize = 24;

#[derive(Default)]
pub struct LiveSets {
    pub members: [Vec<u32>; 2],
    /// More members than this spill in any case.
    registers: [usize; 2],
    /// For each temporary, one more than its index in `members`; 0 if it is not live.
    index: Vec<u32>,
    /// For each temporary, whether it is stowed. Empty if none is.
    pub stowed: Vec<bool>,
    /// For each graph, how many are live but not listed, and the most that were live along with such.
    unlisted: [u32; 2],
    pub most_with_stowed: [u32; 2],
}

impl LiveSets {
    pub fn reset(&mut self, temps: usize, registers: Pressure) {
        self.registers = [registers.sgprs as usize, registers.vgprs as usize];
        self.members.iter_mut().for_each(Vec::clear);
        self.index.clear();
        self.index.resize(temps, 0);
        self.stowed.clear();
        (self.unlisted, self.most_with_stowed) = Default::default();
    }

    #[inline]
    pub fn contains(&self, temp: u32) -> bool {
        self.index[temp as usize] != 0
    }

    /// Says whether the temporary was missing.
    #[inline]
    pub fn insert(&mut self, graph: Graph, temp: u32) -> bool {
        let index = &mut self.index[temp as usize];
        let is_new = *index == 0;
        if is_new {
            let members = &mut self.members[graph as usize];
            members.push(temp);
            *index = members.len() as u32;
        }
        is_new
    }

    /// Says whether the temporary was there.
    #[inline]
    pub fn remove(&mut self, graph: Graph, temp: u32) -> bool {
        let index = self.index[temp as usize];
        match index {
            0 => return false,
            UNLISTED => self.unlisted[graph as usize] -= 1,
            _ => {
                let members = &mut self.members[graph as usize];
                self.index[members[members.len() - 1] as usize] = index;
                members.swap_remove(index as usize - 1);
            }
        }
        self.index[temp as usize] = 0;
        true
    }

    pub fn clear(&mut self, graph: Graph) {
        for temp in self.members[graph as usize].drain(..) {
            self.index[temp as usize] = 0;
        }
    }

    /// Halves count as whole registers, and the few linear VGPRs as SGPRs.
    #[inline]
    pub fn pressure(&self) -> Pressure {
        Pressure { sgprs: self.members[0].len() as u32, vgprs: self.members[1].len() as u32 }
    }

    /// Stows the oldest members, if they are too many.
    pub fn stow_excess(&mut self, program: &Program, graph: Graph) {
        let (members, most) = (&mut self.members[graph as usize], &mut self.most_with_stowed[graph as usize]);
        let registers = self.registers[graph as usize];
        let kept = KEPT.min(registers / 4);
        if members.len() <= if *most == 0 { registers } else { 2 * kept } {
            return;
        }
        *most = (members.len() as u32 + self.unlisted[graph as usize]).max(*most);
        self.stowed.resize(program.temps.len(), false);
        let excess = members.len() - kept;
        for &temp in &*members.select_nth_unstable(excess).0 {
            // A slot would lose the inactive lanes.
            self.stowed[temp as usize] = program.class(temp) != Class::Linear;
        }
    }

    /// Takes the stowed members off the list. They stay live.
    pub fn unlist_stowed(&mut self, graph: Graph) {
        self.unlisted[graph as usize] += self.remove_stowed(graph, UNLISTED);
    }

    /// Makes the stowed members dead.
    pub fn drop_stowed(&mut self, graph: Graph) {
        self.remove_stowed(graph, 0);
    }

    /// Gives them `index`, and says how many they were.
    #[inline]
    fn remove_stowed(&mut self, graph: Graph, index: u32) -> u32 {
        if self.stowed.is_empty() {
            return 0;
        }
        let members = &mut self.members[graph as usize];
        let (before, mut kept) = (members.len() as u32, 0);
        members.retain(|&temp| {
            let is_kept = !self.stowed[temp as usize];
            kept += u32::from(is_kept);
            self.index[temp as usize] = if is_kept { kept } else { index };
            is_kept
        });
        before - kept
    }

    /// Empties the sets for another sweep, in which the same temporaries are stowed.
    pub fn restart(&mut self) {
        Graph::BOTH.into_iter().for_each(|graph| self.clear(graph));
        if !self.stowed.is_empty() {
            self.index.fill(0);
            self.unlisted = [0; 2];
        }
    }
}
