//! A quick, fixed set of random programs.

/// Has a parallel copy in which one half of a word is on no cycle, and its source stays live.
const WORD_BLOCKED_BY_A_HALF: u64 = 1_076_461;

#[test]
fn random_programs_compute_what_the_interpreter_does() {
    let compiler = &mut wavec::Compiler::new();
    for seed in (0..1000).chain([WORD_BLOCKED_BY_A_HALF]) {
        if let Err(failure) = wavec_random::check(seed, compiler) {
            panic!("seed {seed}: {failure:?}");
        }
    }
}
