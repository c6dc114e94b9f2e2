//! Random programs, compiled by wavec, run on the emulator and checked against an interpreter.
//!
//! A seed decides a program, its inputs and the compiler's options. Programs have no undefined
//! behaviour, and their float arithmetic is exact or correctly rounded, so there is one right result.

mod assemble;
mod damage;
mod generate;
mod interpret;
mod launch;
mod program;
mod run;
mod shrink;

pub use damage::damage;
pub use run::Trial;

/// A seed for which the compiled program went wrong.
#[derive(Debug)]
pub struct Failure {
    /// What went wrong with the smallest program that was found.
    pub reason: String,
    /// That program, with its options.
    pub trial: Trial,
}

/// Tries one seed. A program that fails is shrunk.
pub fn check(seed: u64, chip: &'static wavec::Chip, compiler: &mut wavec::Compiler) -> Result<(), Box<Failure>> {
    let trial = Trial::new(seed, chip);
    trial.run(compiler).map_err(|reason| Box::new(shrink::shrink(Failure { reason, trial }, compiler)))
}
