//! A fast shader compiler for AMD GPUs: SPIR-V in, machine code out.

#[allow(dead_code)]
pub(crate) mod machine;

pub mod abi;
mod analysis;
mod code_object;
mod error;
mod front;
#[allow(dead_code, unused_imports)]
mod hir;
mod mir;
mod options;
mod part;
mod pipeline;
mod ray;
mod regalloc;
mod select;
mod shader;
mod source;
mod stage;
#[cfg(test)]
mod tests;
mod text;
mod validate;

pub use error::{Error, ErrorKind};
pub use hir::Stage;
pub use options::{DebugOptions, Options, Pass, SpecValue};
pub use part::{Part, Role};
pub use pipeline::Compiler;
pub use ray::{RayPipeline, RayProgram, RayShader, RayStage};
pub use shader::{RegisterUse, Shader};
pub use source::Source;
pub use wavec_isa::{Chip, WaveSize};
