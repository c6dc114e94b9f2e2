//! A fast shader compiler for AMD GPUs: SPIR-V in, machine code out.
