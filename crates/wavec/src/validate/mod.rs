//! Checks of what each stage leaves behind. They share no logic with the stages, and are not fast.

mod assignment;
mod dominators;
mod encoding;
mod escapes;
mod hir;
mod mir;
mod signature;
#[cfg(test)]
mod tests;

pub use assignment::Assignment;
pub use escapes::first_undominated_escape;
pub use hir::check as check_hir;

use crate::hir::Function;
use crate::machine::Code;
use crate::mir::Program;
use crate::{Error, ErrorKind, Options};
use wavec_isa::WaveSize;

/// A broken rule.
type Verdict<T = ()> = Result<T, String>;

/// Gives up with a formatted reason unless a condition holds.
macro_rules! require {
    ($condition:expr, $($reason:tt)+) => {
        if $condition {} else {
            return Err(format!($($reason)+));
        }
    };
}
use require;

/// Runs the checks, if the options ask for them.
#[derive(Default)]
pub struct Validator {
    /// The wave size, unless checks are off.
    wave: Option<WaveSize>,
    scc_sources: mir::SccSources,
}

impl Validator {
    pub fn reset(&mut self, options: &Options) {
        self.wave = options.debug.validate.then_some(options.wave);
    }

    fn check(&self, pass: &str, rules: impl FnOnce(WaveSize) -> Verdict) -> Result<(), Error> {
        let verdict = self.wave.map_or(Ok(()), rules);
        verdict.map_err(|fault| Error::new(ErrorKind::Internal, format!("after {pass}: {fault}")))
    }

    pub fn hir(&self, pass: &str, function: &Function) -> Result<(), Error> {
        self.check(pass, |wave| hir::check(function, wave).map_err(|fault| fault.describe(function)))
    }

    /// Notes what later passes have to preserve of the program that selection made.
    pub fn remember(&mut self, program: &Program) {
        if self.wave.is_some() {
            self.scc_sources = mir::SccSources::of(program);
        }
    }

    pub fn mir(&self, pass: &str, program: &Program) -> Result<(), Error> {
        self.check(pass, |_| mir::check(program, &self.scc_sources))
    }

    pub fn assignment(&self, assignment: Assignment) -> Result<(), Error> {
        self.check("register allocation", |wave| assignment::check(assignment, wave))
    }

    /// `words` are the encoded instructions, without padding and constants.
    pub fn encoding(&self, options: &Options, code: &Code, words: &[u32]) -> Result<(), Error> {
        self.check("encoding", |wave| encoding::check(options.chip, wave, code, words))
    }
}
