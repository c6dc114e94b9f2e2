//! Translates SPIR-V to HIR.
//!
//! One quick scan makes an [`outline`] of the functions. Then one walk over the reachable code
//! specializes, inlines, unrolls, scalarizes and builds SSA, all through the simplifying builder,
//! so that a branch on a constant is never entered. Types and constants are made on first use.
//!
//! The walk is optimistic: it keeps every local variable in SSA values. When that turns out wrong,
//! it notes why in the outline and starts again.

mod constants;
mod errors;
mod flow;
mod instructions;
mod interface;
mod memory;
mod ops;
mod outline;
mod ray;
mod size;
mod source_line;
mod stage;
mod types;
mod values;

use crate::hir::Builder;
use crate::{Error, ErrorKind, Options};
use wavec_spirv::{EntryPoint, Module, Reader};

type Result<T> = std::result::Result<T, Error>;

/// The buffers of the translation, kept from one module to the next.
#[derive(Default)]
pub(crate) struct Frontend {
    reader: Reader,
    tables: Tables,
}

#[derive(Default)]
struct Tables {
    outline: outline::Outline,
    types: types::Types,
    values: values::Values,
    cells: memory::Cells,
    memory: memory::Memory,
    flow: flow::Flow,
    io: stage::Io,
}

/// The state of one walk.
struct Translator<'a> {
    module: Module<'a>,
    options: &'a Options,
    builder: &'a mut Builder,
    outline: &'a mut outline::Outline,
    types: &'a mut types::Types,
    values: &'a mut values::Values,
    cells: &'a mut memory::Cells,
    memory: &'a mut memory::Memory,
    flow: &'a mut flow::Flow,
    io: &'a mut stage::Io,
    modes: interface::Modes,
    size: size::Size,
    /// Set together with an error that another walk will avoid.
    must_restart: bool,
    /// The last extended instruction set, and whether it is GLSL.std.450.
    last_set: Option<(wavec_spirv::Id, bool)>,
}

impl Frontend {
    /// Translates an entry point into `builder`, which must have been reset.
    pub fn translate(&mut self, spirv: &[u8], options: &Options, builder: &mut Builder) -> Result<()> {
        let module = self.reader.read(spirv)?;
        self.tables.translate(module, options, builder).map_err(|error| source_line::locate(module, error))
    }
}

impl Tables {
    fn translate(&mut self, module: Module, options: &Options, builder: &mut Builder) -> Result<()> {
        let Self { outline, types, values, cells, memory, flow, io } = self;
        let entry = interface::choose_entry_point(module, options)?;
        let modes = interface::Modes::of_module(module)?;
        outline.scan(module)?;
        outline.mark_used_from(entry.function);
        if modes.has_explicit_workgroup_layout {
            // Blocks alias, so one that is never named may clear the others.
            let mut listed = entry.interface.to_vec();
            listed.sort_unstable();
            outline.mark_cleared_variables(module, |id| listed.binary_search(&id).is_ok());
        }

        let mut translator = Translator {
            module,
            options,
            builder,
            outline,
            types,
            values,
            cells,
            memory,
            flow,
            io,
            modes,
            size: size::Size::default(),
            must_restart: false,
            last_set: None,
        };
        let empty = translator.builder.checkpoint();
        loop {
            translator.reset();
            let result = translator.attempt(&entry);
            if !std::mem::take(&mut translator.must_restart) {
                let place = |error: Error| match error.kind() {
                    ErrorKind::Options => error,
                    _ => error.at_word(entry.offset as usize),
                };
                return result.map_err(place);
            }
            translator.builder.rollback(&empty);
        }
    }
}

impl Translator<'_> {
    fn attempt(&mut self, entry: &EntryPoint) -> Result<()> {
        self.describe_interface(entry)?;
        self.begin_stage(entry)?;
        self.walk(entry.function)?;
        self.end_stage()?;
        match crate::validate::first_undominated_escape(&self.builder.function) {
            None => Ok(()),
            // The next walk stops at the instruction that makes this node.
            Some(node) if self.size.stop_at(node) => Err(self.restart()),
            Some(_) => Err(errors::not_dominated()),
        }
    }

    fn reset(&mut self) {
        self.size.reset();
        self.types.reset();
        self.values.reset(self.module.bound());
        self.cells.reset();
        self.memory.reset();
        self.io.reset();
        self.flow.reset(self.outline);
    }

    /// Gives up this walk. The caller has changed the outline so that the next one gets further.
    #[cold]
    fn restart(&mut self) -> Error {
        self.must_restart = true;
        Error::new(ErrorKind::Internal, "the translation must start again")
    }
}
