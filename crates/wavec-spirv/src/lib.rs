//! A zero-copy SPIR-V reader.
//!
//! [`Reader::read`] checks the header and indexes what precedes the first function. Types,
//! decorations and function bodies are decoded only when they are asked for.
//!
//! ```
//! let words: [u32; 9] = [0x0723_0203, 0x1_0300, 0, 2, 0, 4 << 16 | 21, 1, 32, 0];
//! let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
//! let mut reader = wavec_spirv::Reader::default();
//! let module = reader.read(&bytes)?;
//! assert_eq!(module.version(), (1, 3));
//! assert_eq!(module.ty(1)?, wavec_spirv::Type::Int { width: 32, signed: false });
//! # Ok::<(), wavec_spirv::Error>(())
//! ```

mod error;
mod id_map;
mod instruction;
mod module;
mod reader;
mod types;

pub use error::{Error, ErrorKind};
pub use id_map::IdMap;
pub use instruction::{Instruction, Instructions};
pub use module::{Decorated, EntryPoint, Module};
pub use reader::Reader;
pub use types::{ImageType, Type};

/// The name of a type, constant, variable, block, function or result.
pub type Id = u32;

/// The largest id bound that SPIR-V's universal limits allow.
pub const MAX_ID_BOUND: u32 = 0x3f_ffff;

/// The words before the first instruction.
pub const HEADER_WORDS: usize = 5;
