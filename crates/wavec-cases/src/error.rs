//! Why a case does not run.

use std::fmt::Display;
use std::path::{Path, PathBuf};

/// Why a case does not run.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file cannot be read, breaks its format, or does not suit the shader.
    #[error("{}: {cause}", file.display())]
    File {
        /// The file at fault.
        file: PathBuf,
        /// What is wrong, and where in the file.
        cause: String,
    },
    /// The bytes are not a code object that can be launched.
    #[error("bad code object: {0}")]
    CodeObject(String),
    /// The emulator stopped.
    #[error(transparent)]
    Emulator(#[from] wavec_sim::Error),
}

impl Error {
    pub(crate) fn in_file(file: &Path, cause: impl Display) -> Self {
        Self::File { file: file.into(), cause: cause.to_string() }
    }
}
