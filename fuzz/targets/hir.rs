//! The high-level IR as text, through the whole compiler.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    wavec_fuzz::compile(wavec::Source::Hir(&text), &wavec_fuzz::options(text.len() as u16));
});
