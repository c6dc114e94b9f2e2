//! Each rule fires on something that breaks it, and is silent on the same thing unbroken.

mod assignment;
mod encoding;
mod hir;
mod mir;

use crate::{Error, ErrorKind};

#[track_caller]
fn assert_fires(outcome: Result<(), Error>, reason: &str) {
    let error = outcome.expect_err(reason);
    assert!(error.kind() == ErrorKind::Internal && error.to_string().contains(reason), "{error}, not: {reason}");
}

/// `text` with the first `old` replaced.
#[track_caller]
fn edited(text: &str, old: &str, new: &str) -> String {
    assert!(text.contains(old), "{old} is not there");
    text.replacen(old, new, 1)
}

fn validator() -> super::Validator {
    let mut validator = super::Validator::default();
    validator.reset(&crate::tests::options());
    validator
}
