//! A quick, fixed set of random programs.

#[test]
fn random_programs_compute_what_the_interpreter_does() {
    let compiler = &mut wavec::Compiler::new();
    for seed in 0..1000 {
        if let Err(failure) = wavec_random::check(seed, wavec::Chip::GFX1100, compiler) {
            panic!("seed {seed}: {failure:?}");
        }
    }
}
