//! Vertex prologs and pixel epilogs, and the registers of a shader that is linked with one.

use crate::abi::{ExportRegisters, FragmentOutputs, Launch, PixelRegisters, VertexInputs, VertexRegisters};
use crate::{Error, ErrorKind, RegisterUse, Shader, abi, shader};
use wavec_isa::{Chip, WaveSize};

/// Code that runs before a vertex shader or after a fragment shader, in the same wave.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Part {
    /// The GPU that it is for.
    pub chip: &'static Chip,
    /// The lanes of a wave.
    pub wave: WaveSize,
    /// Position-independent instructions, then padding.
    pub code: Vec<u8>,
    /// How many bytes of `code` are instructions.
    pub code_size: u32,
    /// What it uses of the register files.
    pub registers: RegisterUse,
    /// Which of the two it is.
    pub role: Role,
}

/// What a [`Part`] does, and so which shaders it fits.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Role {
    /// It fetches these, and jumps to the vertex shader.
    Prolog(VertexInputs),
    /// It exports these, as the registers describe.
    Epilog(FragmentOutputs, ExportRegisters),
}

impl Part {
    /// Assembly text from which `llvm-mc` makes `code` again.
    pub fn listing(&self) -> Result<String, Error> {
        shader::listing(self.chip, self.wave, &self.code, self.code_size)
    }
}

impl Shader {
    /// The registers under which a prolog runs together with this vertex shader.
    pub fn link_prolog(&self, prolog: &Part) -> Result<VertexRegisters, Error> {
        match &self.launch {
            Launch::Vertex(launch) if launch.needs_prolog && prolog.role == Role::Prolog(launch.inputs) => {
                let mut registers = launch.registers;
                self.make_room_for(prolog, &mut registers.spi_shader_pgm_rsrc1).map(|()| registers)
            }
            _ => Err(mismatch("the part is no prolog for the inputs that this shader expects from one")),
        }
    }

    /// The registers under which this fragment shader runs together with an epilog.
    pub fn link_epilog(&self, epilog: &Part) -> Result<PixelRegisters, Error> {
        match (&self.launch, epilog.role) {
            (Launch::Fragment(launch), Role::Epilog(outputs, exports))
                if launch.needs_epilog && outputs == launch.outputs =>
            {
                let mut registers = PixelRegisters { exports, ..launch.registers };
                self.make_room_for(epilog, &mut registers.spi_shader_pgm_rsrc1_ps).map(|()| registers)
            }
            _ => Err(mismatch("the part is no epilog for the outputs that this shader leaves to one")),
        }
    }

    fn make_room_for(&self, part: &Part, rsrc1: &mut u32) -> Result<(), Error> {
        if (part.chip.name, part.wave) != (self.chip.name, self.wave) {
            return Err(mismatch("the part is for another GPU or wave size than the shader"));
        }
        let sgprs = self.chip.allocated_sgprs(part.registers.sgprs, false);
        *rsrc1 = abi::rsrc1_with_room(*rsrc1, self.chip, self.wave, part.registers.vgprs, sgprs);
        Ok(())
    }
}

fn mismatch(message: &str) -> Error {
    Error::new(ErrorKind::Options, message)
}
