//! What can be wrong with a module.

use crate::{Id, MAX_ID_BOUND};

/// A fault in a module, and its place.
#[derive(Clone, Copy, PartialEq, Eq, Debug, thiserror::Error)]
#[error("{kind} (at word {word})")]
pub struct Error {
    /// What is wrong.
    pub kind: ErrorKind,
    /// The offset, in 32-bit words, of the instruction or header field at fault.
    pub word: usize,
}

/// What is wrong with a module.
#[derive(Clone, Copy, PartialEq, Eq, Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say it")]
pub enum ErrorKind {
    #[error("the input is empty")]
    Empty,
    #[error("this is text, not a SPIR-V binary: compile or assemble it first")]
    Text,
    #[error("not a SPIR-V module: it does not start with the magic number")]
    Magic,
    #[error("the module is cut short")]
    Truncated,
    #[error("the module is larger than 1 GiB")]
    TooLarge,
    #[error("SPIR-V {0}.{1} is not supported, only 1.0 to 1.6")]
    Version(u8, u8),
    #[error("the id bound {0} is beyond the limit of {MAX_ID_BOUND}")]
    Bound(u32),
    #[error("an instruction has a word count of zero")]
    ZeroLength,
    #[error("an instruction lacks operands")]
    MissingOperand,
    #[error("%{0} is outside the module's id bound")]
    IdOutOfBounds(Id),
    #[error("%{0} is defined twice")]
    Redefined(Id),
    #[error("%{0} is not a type")]
    NotAType(Id),
    #[error("a string is not terminated, or not UTF-8")]
    String,
    #[error("unknown {0} {1}")]
    Unknown(&'static str, u32),
    #[error("decoration groups expand to more decorations than the limit")]
    TooManyDecorations,
}

impl ErrorKind {
    #[cold]
    pub(crate) fn at(self, word: usize) -> Error {
        Error { kind: self, word }
    }
}
