//! The text forms of both IRs. `docs/ir.md` describes them.
//!
//! A line is `results = operation operands {attributes} ; comment`. Each IR lists the attributes of
//! its operations once, against [`attributes::Syntax`], and that list both prints and parses them.

mod attributes;
pub mod hir;
mod line;
pub mod mir;
#[cfg(test)]
mod tests;

use std::fmt::{self, Display};

/// Items with commas between them, and a space before the first.
fn list(items: impl Iterator<Item = impl Display> + Clone) -> impl Display {
    fmt::from_fn(move |f| {
        items.clone().enumerate().try_for_each(|(index, item)| write!(f, "{} {item}", if index > 0 { "," } else { "" }))
    })
}

/// The name of an enum's variant: `LocalIdX` is `local_id_x`.
fn name_of(variant: impl fmt::Debug) -> String {
    let mut name = String::new();
    for letter in format!("{variant:?}").chars() {
        if letter.is_ascii_uppercase() && !name.is_empty() {
            name.push('_');
        }
        name.push(letter.to_ascii_lowercase());
    }
    name
}
