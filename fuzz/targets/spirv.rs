//! SPIR-V through the whole compiler.
#![no_main]

/// The generator's version in the header. It means nothing to the compiler, so it can choose the options.
const CHOICE: usize = 8;

libfuzzer_sys::fuzz_target!(|spirv: &[u8]| {
    wavec_fuzz::compile(spirv, &wavec_fuzz::options(spirv.get(CHOICE).copied().unwrap_or(0)));
});
