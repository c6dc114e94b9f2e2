//! The inputs and outputs of vertex and fragment shaders, and what only those stages can do.
//!
//! Outputs are variables like the private ones, and are read once, at the end. Inputs are pointers
//! into a table that says where each scalar comes from. [`crate::stage`] makes the code around both.

mod built_ins;
mod fragment;
mod inputs;
mod outputs;
mod places;

use super::errors::{invalid, require};
use super::memory::{Pointer, Root};
use super::values::Kind;
use super::{Result, Translator};
use crate::abi::{FragmentLinkage, VertexInputs};
use crate::hir::{Stage, Value};
use crate::stage::vertex::{self, InputWords};
use crate::{Error, ErrorKind};
use places::{Place, Qualifiers, Source};
use spirv::{BuiltIn, ExecutionMode, Op, StorageClass};
use wavec_spirv::{EntryPoint, Id};

/// What the walk knows of the entry point's inputs and outputs.
pub struct Io {
    /// For each scalar of each input variable.
    inputs: Vec<Place>,
    /// The output variables, and a place for each of their scalars.
    output_variables: Vec<Id>,
    outputs: Vec<Place>,
    /// What a vertex shader has fetched.
    vertex_words: InputWords,
}

impl Default for Io {
    fn default() -> Self {
        Self { inputs: Vec::new(), output_variables: Vec::new(), outputs: Vec::new(), vertex_words: [Value::UNDEF; _] }
    }
}

impl Io {
    pub fn reset(&mut self) {
        self.inputs.clear();
        self.output_variables.clear();
        self.outputs.clear();
    }
}

impl Translator<'_> {
    #[inline]
    pub(super) fn stage(&self) -> Stage {
        self.builder.function.interface.stage
    }

    fn linkage(&mut self) -> &mut FragmentLinkage {
        &mut self.builder.function.interface.fragment
    }

    /// Makes the input and output variables, and what comes before the shader's own code.
    pub(super) fn begin_stage(&mut self, entry: &EntryPoint) -> Result<()> {
        if !self.stage().is_graphics() {
            return Ok(());
        }
        let state = &self.options.graphics;
        if !matches!(state.samples, 1 | 2 | 4 | 8) {
            return Err(Error::new(ErrorKind::Options, "the number of samples is not 1, 2, 4 or 8"));
        }
        for &id in entry.interface {
            let variable = self.module.declaration(id).filter(|found| found.is(Op::Variable));
            let variable = variable.ok_or_else(|| invalid(format_args!("the entry point lists %{id}, no variable")))?;
            let ([ty, _, class], initializer) = variable.split()?;
            let made = self.interface_variable(ty, id, class, initializer.first());
            made.map_err(|error| error.at_word(variable.offset as usize))?;
        }
        let io = &mut *self.io;
        if self.builder.function.interface.stage == Stage::Vertex {
            let inputs = VertexInputs(io.inputs.iter().fold(0, |mask, place| mask | place.words()));
            return vertex::begin(self.builder, self.options, inputs, &mut io.vertex_words);
        }
        let asks_for_samples = |place: &Place| {
            place.qualifiers.contains(Qualifiers::SAMPLE)
                || matches!(place.source, Source::BuiltIn(BuiltIn::SampleId | BuiltIn::SamplePosition, _))
        };
        self.linkage().per_sample =
            state.samples > 1 && (state.sample_shading || io.inputs.iter().any(asks_for_samples));
        let mode = [entry.function, ExecutionMode::MaximallyReconvergesKHR as u32];
        self.linkage().reconverges =
            self.module.settings().any(|setting| setting.is(Op::ExecutionMode) && setting.operands == mode);
        self.builder.begin_discard_scope();
        Ok(())
    }

    fn interface_variable(&mut self, ty: Id, id: Id, class: u32, initializer: Option<&Id>) -> Result<()> {
        let is_input = class == StorageClass::Input as u32;
        if !(is_input || class == StorageClass::Output as u32) || self.values.get(id).kind != Kind::Unset {
            return Ok(());
        }
        if !self.outline.usages[self.outline.usage(id)?].is_used && initializer.is_none() {
            return Ok(());
        }
        let (_, pointee) = self.pointer_type(ty)?;
        require(self.types[pointee].is_value())?;
        let constant = self.io.inputs.len() as u32;
        self.list_places(ty, id, is_input)?;
        let entry = if is_input {
            self.pointer_entry(ty, Pointer { constant, ..Pointer::new(Root::Input { last_step: None }, pointee) })
        } else {
            self.io.output_variables.push(id);
            self.local_variable(ty, id, initializer)?
        };
        self.values.define_global(id, entry)
    }

    /// Makes what comes after the shader's own code.
    pub(super) fn end_stage(&mut self) -> Result<()> {
        match self.stage() {
            Stage::Compute | Stage::Ray => Ok(()),
            Stage::Vertex => self.end_vertex_shader(),
            Stage::Fragment => self.end_fragment_shader(),
        }
    }
}
