//! What stands between braces.

use super::name_of;
use std::fmt::{self, Debug, Display};
use std::ops::RangeInclusive;

/// An integer field.
pub trait Number: Copy + Into<i64> + TryFrom<i64> {}

impl<T: Copy + Into<i64> + TryFrom<i64>> Number for T {}

/// Prints each field that it is shown, or sets it from the text.
pub trait Syntax {
    /// `name`, if the field is true.
    fn flag(&mut self, name: &str, field: &mut bool);

    /// `name=number`, unless the field has its default.
    fn number_or(&mut self, name: &str, field: &mut impl Number, default: i64, allowed: RangeInclusive<i64>);

    /// The name of one of `all`.
    fn named<T: Copy>(&mut self, field: &mut T, all: &[T], name: impl Fn(T) -> String);

    /// `name=number`, unless the field is zero.
    fn number(&mut self, name: &str, field: &mut impl Number) {
        self.number_or(name, field, 0, i64::MIN..=i64::MAX);
    }

    fn variant<T: Copy + Debug>(&mut self, field: &mut T, all: &[T]) {
        self.named(field, all, name_of);
    }

    /// The names of the flags that are set.
    fn flags<F: bitflags::Flags + Copy>(&mut self, field: &mut F) {
        for flag in F::FLAGS {
            let mut is_set = field.contains(*flag.value());
            self.flag(&flag.name().to_ascii_lowercase(), &mut is_set);
            field.set(*flag.value(), is_set);
        }
    }
}

/// Attributes as text: nothing at all, or a space and the braces.
#[derive(Default)]
pub struct Printed(Vec<String>);

impl Printed {
    pub fn of(describe: impl FnOnce(&mut Self)) -> Self {
        let mut printed = Self::default();
        describe(&mut printed);
        printed
    }
}

impl Syntax for Printed {
    fn flag(&mut self, name: &str, field: &mut bool) {
        self.0.extend(field.then(|| name.to_owned()));
    }

    fn number_or(&mut self, name: &str, field: &mut impl Number, default: i64, _: RangeInclusive<i64>) {
        let value: i64 = (*field).into();
        self.0.extend((value != default).then(|| format!("{name}={value}")));
    }

    fn named<T: Copy>(&mut self, field: &mut T, _: &[T], name: impl Fn(T) -> String) {
        self.0.push(name(*field));
    }
}

impl Display for Printed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.is_empty() { Ok(()) } else { write!(f, " {{{}}}", self.0.join(" ")) }
    }
}
