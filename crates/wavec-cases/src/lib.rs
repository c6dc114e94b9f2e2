//! Runs a Vulkan dispatch that a JSON file describes on the emulator.
//!
//! This crate plays the driver: it lays out memory, writes descriptors and fills user SGPRs. It
//! knows nothing of the compiler, and takes either a [`Program`] or an AMDHSA code object.
//! `docs/emulator.md` describes the format.

mod aco;
mod case;
mod code_object;
mod descriptor;
mod driver;
mod error;
mod format;
mod program;
mod resources;
mod schema;

pub use case::{Case, Outputs};
pub use error::Error;
pub use program::{Binding, DescriptorKind, Program, UserSgpr};
