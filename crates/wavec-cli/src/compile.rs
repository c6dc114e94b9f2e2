//! `wavec compile`.

use crate::arguments::{Compilation, one_of};
use crate::failure::Failure;
use crate::files;
use crate::state::State;
use std::path::PathBuf;
use wavec::abi::Abi;
use wavec::{Compiler, Options, Source, SpecValue, Stage};

#[derive(clap::Args)]
#[command(mut_arg("parts", |parts| parts.conflicts_with_all(["attributes", "colors"])))]
pub struct Arguments {
    /// A SPIR-V module, or the high-level IR in a file whose name ends in .hir
    file: PathBuf,
    #[command(flatten)]
    choice: Choice,
    /// The stage, if several entry points have that name
    #[arg(long, value_parser = one_of(&[Stage::Compute, Stage::Vertex, Stage::Fragment, Stage::Ray], stage_name))]
    stage: Option<Stage>,
    /// What to write
    #[arg(long, value_name = "KIND", default_value = "asm")]
    emit: Emit,
    /// Writes to this file instead of standard output
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    #[command(flatten)]
    compilation: Compilation,
    #[command(flatten)]
    state: State,
}

/// Which shader of a module is meant.
#[derive(clap::Args)]
pub struct Choice {
    /// The entry point, if the module has several
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,
    /// Sets a specialization constant to a number, true, false, or the bits 0x...
    #[arg(long, value_name = "ID=VALUE", value_parser = specialization)]
    spec: Vec<(u32, SpecValue)>,
}

impl Choice {
    pub fn apply(&self, options: &mut Options) {
        options.entry.clone_from(&self.entry);
        options.specialization.clone_from(&self.spec);
    }
}

#[derive(clap::ValueEnum, Clone, Copy, PartialEq)]
enum Emit {
    /// A listing that llvm-mc assembles
    Asm,
    /// Raw machine code, followed by its constants
    Bin,
    /// An AMDHSA code object
    Hsaco,
    /// The user SGPRs and the registers that a driver programs, and a ray-tracing shader's entries and stack
    Registers,
    /// The high-level IR
    Hir,
    /// The machine IR before register allocation
    Mir,
}

fn stage_name(stage: Stage) -> &'static str {
    match stage {
        Stage::Vertex => "vert",
        Stage::Fragment => "frag",
        Stage::Ray => "ray",
        _ => "comp",
    }
}

fn specialization(text: &str) -> Result<(u32, SpecValue), &'static str> {
    let (id, value) = text.split_once('=').ok_or("there is no '=' between the id and the value")?;
    let value = match value.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok().map(SpecValue::Bits),
        None => (value.parse::<bool>().map(i128::from).or_else(|_| value.parse()).map(SpecValue::Integer))
            .or_else(|_| value.parse().map(SpecValue::Float))
            .ok(),
    };
    let id = id.parse().map_err(|_| "the id is not a whole number of 32 bits")?;
    Ok((id, value.ok_or("the value is not a number, true, false, or up to 64 bits as 0x...")?))
}

pub fn main(arguments: &Arguments) -> Result<(), Failure> {
    let mut options = arguments.compilation.options();
    arguments.choice.apply(&mut options);
    (options.stage, options.graphics) = (arguments.stage, arguments.state.key());
    if arguments.emit == Emit::Hsaco {
        options.abi = Abi::Hsa;
    }
    files::spare_inputs(arguments.output.clone(), [&*arguments.file])?;
    let input = files::read(&arguments.file)?;
    let source = files::source(&arguments.file, &input)?;
    let bytes =
        emit(arguments.emit, source, &options).map_err(|error| Failure::from(error).in_file(&arguments.file))?;
    match &arguments.output {
        Some(file) => files::write([(file.clone(), &bytes[..])]),
        None => files::print(&bytes),
    }
}

fn emit(kind: Emit, source: Source, options: &Options) -> Result<Vec<u8>, wavec::Error> {
    let mut compiler = Compiler::new();
    Ok(match kind {
        Emit::Asm => compiler.compile(source, options)?.listing()?.into(),
        Emit::Bin => compiler.compile(source, options)?.code,
        Emit::Hsaco => compiler.compile(source, options)?.code_object()?,
        Emit::Registers => {
            let shader = compiler.compile(source, options)?;
            let ray = shader
                .ray
                .map_or(String::new(), |ray| format!("entries: {:#x?}\nstack: {:#x}\n", ray.entries, ray.stack_size));
            format!("user SGPRs: {:x?}\n{:#x?}\n{ray}", shader.user_sgprs, shader.launch).into()
        }
        Emit::Hir => compiler.hir_text(source, options)?.into(),
        Emit::Mir => compiler.mir_text(source, options)?.into(),
    })
}
