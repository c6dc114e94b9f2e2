//! The passes, in order.

use crate::{Error, ErrorKind, Options, Shader};

/// Compiles shaders. It keeps its buffers, so that later compilations hardly allocate.
#[derive(Default)]
pub struct Compiler {}

impl Compiler {
    /// A compiler with empty buffers.
    pub fn new() -> Self {
        Self::default()
    }

    /// Compiles one entry point of a SPIR-V module.
    pub fn compile(&mut self, _spirv: &[u8], _options: &Options) -> Result<Shader, Error> {
        Err(Error::new(ErrorKind::Internal, "no back end yet"))
    }

    /// The high-level IR of an entry point, as text.
    pub fn hir_text(&mut self, _spirv: &[u8], _options: &Options) -> Result<String, Error> {
        Err(Error::new(ErrorKind::Internal, "no back end yet"))
    }

    /// The machine IR of an entry point before register allocation, as text.
    pub fn mir_text(&mut self, _spirv: &[u8], _options: &Options) -> Result<String, Error> {
        Err(Error::new(ErrorKind::Internal, "no back end yet"))
    }
}
