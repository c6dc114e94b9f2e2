//! The errors of the translation. The walk adds the place.

use super::Result;
use crate::{Error, ErrorKind};
use std::fmt::Display;

impl From<wavec_spirv::Error> for Error {
    #[cold]
    fn from(error: wavec_spirv::Error) -> Self {
        // Nothing but the magic number is at word 0, so the instruction at hand is the better place.
        if error.word == 0 { error.kind.into() } else { Self::from(error.kind).at_word(error.word) }
    }
}

impl From<wavec_spirv::ErrorKind> for Error {
    #[cold]
    fn from(fault: wavec_spirv::ErrorKind) -> Self {
        use wavec_spirv::ErrorKind::*;
        let kind = match fault {
            Version(..) | Unknown(..) => ErrorKind::Unsupported,
            TooLarge | Bound(_) | TooManyDecorations => ErrorKind::Limit,
            _ => ErrorKind::Invalid,
        };
        Self::new(kind, fault)
    }
}

#[cold]
pub fn invalid(message: impl Display) -> Error {
    Error::new(ErrorKind::Invalid, message)
}

#[cold]
pub fn unsupported(what: impl Display) -> Error {
    Error::new(ErrorKind::Unsupported, format_args!("{what} is not supported"))
}

#[cold]
pub fn beyond_limit(what: &str, limit: impl Display) -> Error {
    Error::new(ErrorKind::Limit, format_args!("{what} is beyond the limit of {limit}"))
}

#[cold]
pub fn mistyped() -> Error {
    invalid("an operand or the result has a type that does not fit the instruction")
}

#[cold]
pub fn missing_operand() -> Error {
    wavec_spirv::ErrorKind::MissingOperand.into()
}

/// Checks a rule about types.
#[inline(always)]
pub fn require(types_fit: bool) -> Result<()> {
    if types_fit { Ok(()) } else { Err(mistyped()) }
}

/// The first `N` operands, and the rest.
#[inline(always)]
pub fn split<const N: usize>(operands: &[u32]) -> Result<([u32; N], &[u32])> {
    let (head, rest) = operands.split_first_chunk().ok_or_else(missing_operand)?;
    Ok((*head, rest))
}

/// The first `N` operands.
#[inline(always)]
pub fn first<const N: usize>(operands: &[u32]) -> Result<[u32; N]> {
    Ok(split(operands)?.0)
}

#[cold]
pub fn not_dominated() -> Error {
    invalid("an id is used where its definition does not dominate")
}
