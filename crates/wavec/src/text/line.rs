//! Cuts text into lines and their parts.

use crate::{Error, ErrorKind};
use std::fmt::Display;

/// A message quotes at most this many characters of a word.
const MAX_QUOTED: usize = 40;

/// A run of characters without white space or punctuation.
#[derive(Clone, Copy, Debug)]
pub struct Word<'a> {
    pub text: &'a str,
    line: usize,
    column: usize,
}

impl Word<'_> {
    pub fn error(&self, cause: impl Display) -> Error {
        let Self { text, line, column } = self;
        let quoted: String = text.chars().take(MAX_QUOTED).collect();
        Error::new(
            ErrorKind::Invalid,
            format!("`{}`: {cause} (at line {line}, column {column})", quoted.escape_debug()),
        )
    }
}

/// `results = operation operands {attributes}`.
pub struct Line<'a> {
    pub results: Vec<Word<'a>>,
    pub operation: Word<'a>,
    pub operands: Vec<Word<'a>>,
    pub attributes: Vec<Word<'a>>,
}

/// The lines that hold more than a comment.
pub fn lines(text: &str) -> Result<Vec<Line<'_>>, Error> {
    let lines = text.trim_start_matches('\u{feff}').lines().flat_map(|line| line.split('\r'));
    lines.zip(1..).filter_map(|(line, number)| Line::of(&words(line, number)).transpose()).collect()
}

/// Braces are words of their own, and commas are white space.
fn words(line: &str, number: usize) -> Vec<Word<'_>> {
    let line = line.split_once(';').map_or(line, |(code, _)| code);
    let (mut words, mut start) = (Vec::new(), None);
    for ((offset, letter), column) in line.char_indices().chain([(line.len(), ' ')]).zip(1..) {
        let is_brace = matches!(letter, '{' | '}');
        if !(is_brace || letter == ',' || letter.is_whitespace()) {
            start.get_or_insert((offset, column));
            continue;
        }
        words.extend(start.take().map(|(start, column)| Word { text: &line[start..offset], line: number, column }));
        words.extend(is_brace.then(|| Word { text: &line[offset..=offset], line: number, column }));
    }
    words
}

impl<'a> Line<'a> {
    fn of(words: &[Word<'a>]) -> Result<Option<Self>, Error> {
        let Some(last) = words.last() else { return Ok(None) };
        let find = |text| words.iter().position(|word| word.text == text);
        let (head, attributes) = match find("{") {
            Some(open) if last.text == "}" => (&words[..open], &words[open + 1..words.len() - 1]),
            Some(_) => return Err(last.error("the line does not end with `}`")),
            None => (words, &[][..]),
        };
        let equals = find("=").filter(|&equals| equals < head.len());
        let (results, rest) = equals.map_or((&[][..], head), |equals| (&head[..equals], &head[equals + 1..]));
        let (&operation, operands) = rest.split_first().ok_or_else(|| last.error("the line has no operation"))?;
        Ok(Some(Self { results: results.into(), operation, operands: operands.into(), attributes: attributes.into() }))
    }

    /// Splits off the scope or label that comes before the other operands.
    pub fn target(&self) -> Result<(Word<'a>, &[Word<'a>]), Error> {
        let split = self.operands.split_first().filter(|(first, _)| first.text.starts_with('@'));
        split.map(|(&first, rest)| (first, rest)).ok_or_else(|| self.operation.error("an `@name` has to follow"))
    }
}

/// A whole number, in decimal or after `0x`.
pub fn integer(text: &str) -> Option<i64> {
    text.strip_prefix("0x").map_or_else(|| text.parse().ok(), |digits| i64::from_str_radix(digits, 16).ok())
}

/// A finite float that has a point or an exponent.
pub fn float(text: &str) -> Option<f32> {
    text.parse().ok().filter(|value: &f32| value.is_finite() && text.contains(['.', 'e']))
}
