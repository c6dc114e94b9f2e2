//! The text form of the HIR.

mod attributes;
mod parse;
mod print;
mod rebuild;

#[cfg(test)]
pub use parse::parse;
pub use print::{function, node};

use crate::hir::{Builder, Class, Op, Stage};
use crate::{Error, ErrorKind, Options, validate};

/// Parses and validates a compute shader, and gives it to the builder.
pub fn read(text: &str, options: &Options, builder: &mut Builder) -> Result<(), Error> {
    let parsed = parse::parse(text)?;
    let interface = &parsed.function.interface;
    validate::check_hir(&parsed.function, options.wave).map_err(|fault| parsed.blame(fault.node, &fault.reason))?;
    if interface.stage != Stage::Compute {
        return Err(Error::new(ErrorKind::Unsupported, "only compute shaders are compiled from text"));
    }
    if let Some(entry) = options.entry.as_ref().filter(|&entry| *entry != interface.entry_name) {
        let message = format_args!("the entry point is {:?}, not {entry:?}", interface.entry_name);
        return Err(Error::new(ErrorKind::Options, message));
    }
    if !options.specialization.is_empty() {
        return Err(Error::new(ErrorKind::Options, "HIR has no specialization constants"));
    }
    if let Some(node) = parsed.function.nodes.iter().find(|node| parsed.function.is_beyond(options.chip, node)) {
        let message = format_args!("{} has no instruction for this `{}`", options.chip.name, node.op.name());
        return Err(Error::new(ErrorKind::Unsupported, message));
    }
    if interface.shared_bytes > options.chip.lds_bytes {
        let message = format_args!("the workgroup memory is beyond the limit of {} bytes", options.chip.lds_bytes);
        return Err(Error::new(ErrorKind::Limit, message));
    }
    rebuild::rebuild(&parsed.function, builder);
    Ok(())
}

/// Whether a node's `imm` is a scope, which stands before its arguments.
fn names_scope(op: Op) -> bool {
    matches!(op.class(), Class::Control | Class::Merge) || op == Op::Demote
}
