//! SPIR-V through the whole compiler.
#![no_main]

/// The generator's version in the header. It means nothing to the compiler, so it can choose the options.
const CHOICE: usize = 8;

libfuzzer_sys::fuzz_target!(|spirv: &[u8]| {
    let choice = spirv.get(CHOICE..).and_then(<[u8]>::first_chunk).map_or(0, |&bytes| u16::from_le_bytes(bytes));
    wavec_fuzz::compile(spirv, &wavec_fuzz::options(choice));
});
