//! Inlines calls: the callee's body is a `Block`, and a return leaves it.

use super::{Next, Role};
use crate::front::errors::{invalid, mistyped, require};
use crate::front::outline::BlockId;
use crate::front::types::Shape;
use crate::front::values::{Entry, Kind, Run};
use crate::front::{Result, Translator};
use crate::hir::Value;
use spirv::Op;
use wavec_spirv::{Id, Instruction};

#[derive(Clone, Copy)]
pub struct Frame {
    function: usize,
    /// The depth of its construct.
    pub depth: u32,
    pub first_cell: u32,
    first_local: usize,
    scratch_top: u32,
    /// The id of the returned type.
    ty: Id,
    /// The id of the call, and the step after it.
    caller: Option<(Id, Next)>,
}

impl Translator<'_> {
    pub(super) fn frame(&self) -> &Frame {
        &self.flow.frames[self.flow.frames.len() - 1]
    }

    pub(super) fn enter_shader(&mut self, function: Id) -> Result<Next> {
        self.flow.edges.operands.clear();
        let next = self.enter_function(function, None)?;
        let ty = self.type_of(self.frame().ty)?;
        require(self.types[ty].shape == Shape::Void)?;
        self.initialize_globals()?;
        // The outline knows nothing of where global variables are live.
        self.flow.frames[0].first_cell = self.cells.len();
        Ok(next)
    }

    pub(super) fn call(&mut self, block: BlockId, call: &Instruction) -> Result<Next> {
        let ([_, id, function], arguments) = call.split()?;
        self.flow.edges.operands.clear();
        for &argument in arguments {
            let entry = self.entry(argument)?;
            self.flow.edges.operands.push(entry);
        }
        self.enter_function(function, Some((id, Next::Run { block, offset: call.end() })))
    }

    /// The arguments are in `Edges::operands`.
    fn enter_function(&mut self, id: Id, caller: Option<(Id, Next)>) -> Result<Next> {
        let function = self.outline.function(id)?;
        let callee = &mut self.outline.functions[function];
        let block = callee.entry.ok_or_else(|| invalid(format_args!("the function %{id} has no body")))?;
        if std::mem::replace(&mut callee.is_active, true) {
            return Err(invalid(format_args!("the function %{id} is recursive")));
        }
        let mut instruction = self.module.instruction(callee.offset)?;
        self.flow.frames.push(Frame {
            function,
            depth: self.flow.constructs.len() as u32,
            first_cell: self.cells.len(),
            first_local: self.values.locals.len(),
            scratch_top: self.memory.scratch_top,
            ty: instruction.first::<1>()?[0],
            caller,
        });
        let mut arguments = self.flow.edges.operands.iter();
        while !instruction.is(Op::Label) {
            if instruction.is(Op::FunctionParameter) {
                let argument = arguments.next().ok_or_else(|| invalid("a call has too few arguments"))?;
                self.values.define(instruction.first::<2>()?[1], *argument)?;
            }
            instruction = self.module.instruction(instruction.end())?;
        }
        self.open_block(Role::Call, None);
        self.begin_pass();
        Ok(Next::Run { block, offset: self.outline[block].body })
    }

    pub(super) fn return_from(&mut self, terminator: &Instruction) -> Result<Next> {
        let depth = self.frame().depth;
        let carried = self.returned(terminator)?;
        self.drop_idle_constructs(depth);
        if depth != self.flow.top() || self.flow.construct(depth).edges > 0 {
            return self.leave(depth, carried);
        }
        self.drop_construct();
        self.finish_call(Some(carried))
    }

    /// Ends the shader for the lanes in which a condition holds. It is not `TRUE`.
    pub(in crate::front) fn end_shader_if(&mut self, condition: Value) -> Result<()> {
        if condition == Value::FALSE { Ok(()) } else { self.break_if(0, Run::default(), condition) }
    }

    /// The scalars that an `OpReturn` or an `OpReturnValue` carries.
    pub(super) fn returned(&mut self, terminator: &Instruction) -> Result<Run> {
        let ty = self.type_of(self.frame().ty)?;
        match (self.types[ty].shape, terminator.operands) {
            (Shape::Void, []) => Ok(Run::default()),
            (_, &[id]) => {
                let value = self.value(id)?;
                self.require_type(value, ty)?;
                Ok(Run { at: value.at, len: value.len })
            }
            _ => Err(mistyped()),
        }
    }

    /// Goes on in the caller, if the callee has returned.
    pub(super) fn finish_call(&mut self, returned: Option<Run>) -> Result<Next> {
        let frame = *self.frame();
        self.flow.frames.pop();
        self.outline.functions[frame.function].is_active = false;
        let Some((id, next)) = frame.caller else { return Ok(Next::Done) };
        self.cells.free_from(frame.first_cell);
        self.values.forget_locals(frame.first_local);
        self.memory.scratch_top = frame.scratch_top;
        let Some(Run { at, .. }) = returned else { return Ok(Next::Close) };
        let ty = self.type_of(frame.ty)?;
        let kind = if self.types[ty].is_value() { Kind::Value } else { Kind::OtherType };
        self.values.define(id, Entry { at, kind, ..self.types.entry(ty) })?;
        Ok(next)
    }
}
