//! The dominator tree of a reducible graph, grown in program order.

/// A stretch of code in which earlier points dominate later ones.
pub type Region = usize;

#[derive(Clone, Copy)]
struct Links {
    parent: Region,
    /// An ancestor, chosen so that any other is reached in a logarithmic number of steps
    /// (Myers, "An applicative random-access stack").
    jump: Region,
    depth: usize,
}

pub struct Dominators(Vec<Links>);

impl Dominators {
    pub const ENTRY: Region = 0;

    pub fn new() -> Self {
        Self(vec![Links { parent: Self::ENTRY, jump: Self::ENTRY, depth: 0 }])
    }

    /// A new region whose nearest dominator is `parent`.
    pub fn add(&mut self, parent: Region) -> Region {
        let Links { jump: first, depth, .. } = self.0[parent];
        let second = self.0[first].jump;
        let spans_match = depth - self.0[first].depth == self.0[first].depth - self.0[second].depth;
        self.0.push(Links { parent, jump: if spans_match { second } else { parent }, depth: depth + 1 });
        self.0.len() - 1
    }

    /// The nearest of a region and its dominators for which `holds`, which is true of all above that.
    fn climb(&self, mut region: Region, holds: impl Fn(Region) -> bool) -> Region {
        while !holds(region) {
            let Links { parent, jump, .. } = self.0[region];
            region = if holds(jump) { parent } else { jump };
        }
        region
    }

    pub fn dominates(&self, upper: Region, lower: Region) -> bool {
        self.climb(lower, |region| self.0[region].depth <= self.0[upper].depth) == upper
    }

    /// Makes `join` the nearest region that dominates both it and `other`.
    pub fn meet(&self, join: &mut Option<Region>, other: Region) {
        *join = Some(join.map_or(other, |region| self.climb(region, |upper| self.dominates(upper, other))));
    }
}
