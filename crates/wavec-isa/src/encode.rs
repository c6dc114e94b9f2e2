//! From instructions to words.

use crate::Op;

/// Why an instruction has no encoding, or none that hardware accepts.
#[derive(Clone, Copy, PartialEq, Eq, Debug, thiserror::Error)]
#[error("{op}: {reason}")]
pub struct EncodeError {
    /// The instruction's opcode.
    pub op: Op,
    /// The rule that it breaks.
    pub reason: &'static str,
}
