//! The conditions that scalar, vector and texture comparisons test.

/// The outcomes of a comparison that count as true, a bit each: less, equal, greater, unordered.
#[derive(Clone, Copy)]
pub(crate) struct Condition(pub u8);

impl Condition {
    /// The condition with this name in a mnemonic.
    pub fn named(name: &str) -> Option<Self> {
        const NAMES: [&str; 16] =
            ["f", "lt", "eq", "le", "gt", "lg", "ge", "o", "u", "nge", "nlg", "ngt", "nle", "neq", "nlt", "t"];
        let name = if name == "ne" { "lg" } else { name };
        NAMES.iter().position(|&known| known == name).map(|outcomes| Self(outcomes as u8))
    }

    #[inline(always)]
    pub fn holds<T: PartialOrd>(self, a: T, b: T) -> bool {
        let ordered = u8::from(a < b) | u8::from(a == b) << 1 | u8::from(a > b) << 2;
        (ordered | u8::from(ordered == 0) << 3) & self.0 != 0
    }
}
