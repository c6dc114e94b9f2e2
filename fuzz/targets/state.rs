//! The state as the command reads it, then a shader that is compiled for it.
#![no_main]

#[path = "../../crates/wavec-cli/src/state.rs"]
mod state;

use clap::Parser;
use wavec::abi::{EpilogKey, PrologKey};
use wavec_fuzz::{DRAW_SHADERS, compile_with_parts, options_for};

#[derive(Parser)]
#[command(no_binary_name = true)]
struct Line {
    #[command(flatten)]
    state: state::State,
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(Line { state }) = Line::try_parse_from(String::from_utf8_lossy(bytes).lines()) else { return };
    let epilog = EpilogKey { colors: state.color_output.key(), ..EpilogKey::default() };
    let options =
        options_for(bytes.iter().fold(0u16, |hash, &byte| hash.wrapping_mul(31) ^ u16::from(byte)), state.key());
    let prolog = PrologKey { attributes: state.vertex_input.attributes, ..PrologKey::default() };
    compile_with_parts(DRAW_SHADERS[bytes.len() % DRAW_SHADERS.len()], &options, prolog, epilog);
});
