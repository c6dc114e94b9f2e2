//! A zero-copy SPIR-V reader.
