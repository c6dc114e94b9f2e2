//! What a shader is compiled from.

/// What a shader is compiled from. A reference to bytes converts to [`Source::Spirv`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Source<'a> {
    /// A SPIR-V module.
    Spirv(&'a [u8]),
    /// A compute shader as [`Compiler::hir_text`](crate::Compiler::hir_text) prints it.
    Hir(&'a str),
}

impl Source<'_> {
    pub(crate) fn bytes(self) -> usize {
        match self {
            Self::Spirv(bytes) => bytes.len(),
            Self::Hir(text) => text.len(),
        }
    }
}

impl<'a, T: AsRef<[u8]> + ?Sized> From<&'a T> for Source<'a> {
    fn from(spirv: &'a T) -> Self {
        Self::Spirv(spirv.as_ref())
    }
}
