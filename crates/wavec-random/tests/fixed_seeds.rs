//! A quick, fixed set of random programs.

#[test]
fn random_programs_compute_what_the_interpreter_does() {
    let compiler = &mut wavec::Compiler::new();
    // The last converts a half float that only selection knows to be a constant.
    for seed in (0..1000).chain([2328]) {
        if let Err(failure) = wavec_random::check(seed, wavec::Chip::GFX1100, compiler) {
            panic!("seed {seed}: {failure:?}");
        }
    }
}
