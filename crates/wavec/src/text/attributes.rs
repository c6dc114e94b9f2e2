//! What stands between braces.

use super::line::{self, Line, Word};
use super::name_of;
use crate::Error;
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

    /// The name of one of `all`, unless it is the first.
    fn variant_or_first<T: Copy + Debug + PartialEq>(&mut self, field: &mut T, all: &[T]) {
        let before = std::mem::replace(field, all[0]);
        for &variant in &all[1..] {
            let mut is_chosen = before == variant;
            self.flag(&name_of(variant), &mut is_chosen);
            if is_chosen {
                return *field = variant;
            }
        }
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

/// The attributes of a line that have not been asked for yet.
pub struct Given<'a> {
    operation: Word<'a>,
    words: Vec<Word<'a>>,
    error: Option<Error>,
}

impl<'a> Given<'a> {
    /// Lets `describe` set its fields from a line, which must have no other attribute.
    pub fn parse(line: &Line<'a>, describe: impl FnOnce(&mut Self)) -> Result<(), Error> {
        let mut given = Self { operation: line.operation, words: line.attributes.clone(), error: None };
        describe(&mut given);
        let left_over = given.words.first().map(|word| word.error("this attribute is unknown here, or repeated"));
        given.error.or(left_over).map_or(Ok(()), Err)
    }

    fn take(&mut self, is_wanted: impl Fn(&str) -> bool) -> Option<Word<'a>> {
        self.words.iter().position(|word| is_wanted(word.text)).map(|index| self.words.remove(index))
    }
}

impl Syntax for Given<'_> {
    fn flag(&mut self, name: &str, field: &mut bool) {
        *field = self.take(|text| text == name).is_some();
    }

    fn number_or(&mut self, name: &str, field: &mut impl Number, default: i64, allowed: RangeInclusive<i64>) {
        let word = self.take(|text| text.split_once('=').is_some_and(|(key, _)| key == name));
        let given = |word: Word| line::integer(&word.text[name.len() + 1..]).filter(|value| allowed.contains(value));
        match word.map_or(Some(default), given).and_then(|value| value.try_into().ok()) {
            Some(value) => *field = value,
            None => drop(self.error.get_or_insert(word.unwrap_or(self.operation).error("this is no number in range"))),
        }
    }

    fn named<T: Copy>(&mut self, field: &mut T, all: &[T], name: impl Fn(T) -> String) {
        let names: Vec<String> = all.iter().copied().map(name).collect();
        match names.iter().position(|name| self.take(|text| text == name).is_some()) {
            Some(index) => *field = all[index],
            None => {
                let cause = format_args!("it needs one of the attributes {}", names.join(", "));
                self.error.get_or_insert(self.operation.error(cause));
            }
        }
    }
}
