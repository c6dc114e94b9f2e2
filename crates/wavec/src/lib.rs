//! A fast shader compiler for AMD GPUs: SPIR-V in, machine code out.

#[allow(dead_code)]
pub(crate) mod machine;
