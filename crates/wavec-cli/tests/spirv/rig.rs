//! Wraps a shader's body in a module, and runs it on the emulator.

use crate::assembler::assemble;
use serde_json::{Value, json};
use std::process::Command;
use std::{fmt, fs};
use tempfile::TempDir;
use wavec::{Chip, Compiler, Error, Options, WaveSize};

pub const LANES: usize = 64;

/// A workgroup has one buffer, `%data`, with four words for each invocation.
const PRELUDE: &str = r#"
    Capability Shader; Capability Int64; %glsl = ExtInstImport "GLSL.std.450"; MemoryModel 0 1
    EntryPoint GLCompute %main "main" %index %data
    %void = TypeVoid; %bool = TypeBool; %u32 = TypeInt 32 0; %u64 = TypeInt 64 0; %f32 = TypeFloat 32
    %uvec2 = TypeVector %u32 2; %uvec4 = TypeVector %u32 4; %true = ConstantTrue %bool; %false = ConstantFalse %bool
    %local = TypePointer Function %u32; %word = TypePointer StorageBuffer %u32; %row = TypePointer StorageBuffer %uvec4
    %rows = TypeRuntimeArray %uvec4; %block = TypeStruct %rows
    %data = Variable (TypePointer StorageBuffer %block) StorageBuffer
    Decorate %rows ArrayStride 16; MemberDecorate %block 0 Offset 0; Decorate %block Block
    Decorate %data DescriptorSet 0; Decorate %data Binding 0
    %index = Variable (TypePointer Input %u32) Input; Decorate %index BuiltIn LocalInvocationIndex
"#;

/// A module. The body starts in a block `%entry`, which may still declare variables. It reads its
/// words as `%a` to `%d`, and gives `%result`, which replaces `%a`, or `%results`, which replace all.
/// Other functions follow `FunctionEnd`.
pub fn module(body: &str) -> Vec<u8> {
    module_of_size(body, LANES)
}

/// Like [`module`], with another number of invocations.
pub fn module_of_size(body: &str, invocations: usize) -> Vec<u8> {
    let (body, functions) = body.split_once("FunctionEnd").unwrap_or((body, ""));
    let (variables, code) = body.split_at(body.rfind(" Function\n").map_or(0, |end| end + " Function\n".len()));
    let results = if code.contains("%results") { "%results" } else { "(CompositeInsert %uvec4 %result %words 0)" };
    assemble(&format!(
        "{PRELUDE}; ExecutionMode %main LocalSize {invocations} 1 1
        %main = Function %void 0 (TypeFunction %void); %entry: {variables}
        %lane = Load %u32 %index; %own = AccessChain %row %data 0u %lane; %words = Load %uvec4 %own
        %a = CompositeExtract %u32 %words 0; %b = CompositeExtract %u32 %words 1
        %c = CompositeExtract %u32 %words 2; %d = CompositeExtract %u32 %words 3
        {code}; Store %own {results}; Return; FunctionEnd; {functions}"
    ))
}

pub fn options() -> Options {
    Options::new(Chip::GFX1100)
}

pub fn hir(body: &str) -> String {
    Compiler::new().hir_text(&module(body), &options()).unwrap()
}

/// How many nodes of the HIR are this operation.
pub fn count(body: &str, op: &str) -> usize {
    let is_op = |line: &&str| line.rsplit(" = ").next().unwrap().trim().split([' ', ':']).next() == Some(op);
    hir(body).lines().filter(is_op).count()
}

pub fn refusal(spirv: &[u8], options: &Options) -> Error {
    Compiler::new().compile(spirv, options).expect_err("the module compiled")
}

/// Words of every magnitude, with the extremes among them.
pub fn inputs() -> Vec<[u32; 4]> {
    let mut random = fastrand::Rng::with_seed(7);
    let mut word = || match random.u8(..8) {
        0 => [0, 1, 1 << 31, u32::MAX][random.usize(..4)],
        1 => random.u32(..) >> random.u32(..32),
        _ => random.u32(..),
    };
    (0..LANES).map(|_| [word(), word(), word(), word()]).collect()
}

/// A chip in one of its wave sizes.
#[derive(Clone, Copy)]
pub struct Machine(pub &'static Chip, pub WaveSize);

impl Machine {
    /// A chip of each generation.
    pub fn all() -> impl Iterator<Item = Self> {
        Self::of(Chip::OF_EACH_GENERATION)
    }

    pub fn of(chips: &[&'static Chip]) -> impl Iterator<Item = Self> {
        chips.iter().flat_map(|&chip| chip.wave_sizes().iter().map(move |&wave| Self(chip, wave)))
    }
}

impl fmt::Display for Machine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "--target {} --wave {}", self.0.name, self.1.lanes())
    }
}

/// A case on disk. Its fields may change between runs.
pub struct Dispatch {
    pub case: Value,
    /// More options for the command.
    pub flags: String,
    folder: TempDir,
}

impl Dispatch {
    /// One workgroup, under the adversary.
    pub fn new(module: &[u8], inputs: &[[u32; 4]]) -> Self {
        let case = json!({
            "shaders": [{"file": "shader.spv"}],
            "bindings": [{"set": 0, "binding": 0, "type": "STORAGE_BUFFER", "buffer": "data"}],
            "dispatch": [1, 1, 1],
        });
        let dispatch = Self { case, flags: "--adversary 1".into(), folder: tempfile::tempdir().unwrap() };
        fs::write(dispatch.folder.path().join("shader.spv"), module).unwrap();
        dispatch.with("buffers", "data", json!({}), inputs.as_flattened())
    }

    /// Adds one of the `buffers` or `images`.
    pub fn with(mut self, kind: &str, name: &str, mut resource: Value, words: &[u32]) -> Self {
        let bytes: Vec<_> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        fs::write(self.folder.path().join(name), bytes).unwrap();
        resource["file"] = name.into();
        self.case[kind][name] = resource;
        self
    }

    /// Adds an element to binding 1.
    pub fn bind(mut self, mut binding: Value) -> Self {
        let bindings = self.case["bindings"].as_array_mut().unwrap();
        (binding["set"], binding["binding"], binding["element"]) = (0.into(), 1.into(), (bindings.len() - 1).into());
        bindings.push(binding);
        self
    }

    /// `%data` after a run.
    pub fn run(&self, machine: Machine) -> Vec<[u32; 4]> {
        fs::write(self.folder.path().join("case.json"), self.case.to_string()).unwrap();
        let line = format!("run case.json --out . {machine} {}", self.flags);
        let mut command = Command::new(env!("CARGO_BIN_EXE_wavec"));
        let output = command.args(line.split_whitespace()).current_dir(&self.folder).output().unwrap();
        assert!(output.status.success(), "{machine}: {}", String::from_utf8_lossy(&output.stderr));
        self.result("data")
    }

    /// A buffer or an image after the last run.
    pub fn result(&self, name: &str) -> Vec<[u32; 4]> {
        let bytes = fs::read(self.folder.path().join(format!("{name}.bin"))).unwrap();
        let words: Vec<u32> = bytes.as_chunks().0.iter().map(|&chunk| u32::from_le_bytes(chunk)).collect();
        words.as_chunks().0.to_vec()
    }

    /// `%data` after a run, on which a chip of each generation has to agree.
    #[track_caller]
    pub fn run_everywhere(&self) -> Vec<[u32; 4]> {
        let usual = self.run(Machine(Chip::GFX1100, WaveSize::W64));
        for machine in Machine::all() {
            assert_eq!(self.run(machine), usual, "with {machine}");
        }
        usual
    }
}

/// Checks `%results` against a function of each invocation's words, on each generation and in each wave size.
#[track_caller]
pub fn check_all(body: &str, expected: impl Fn([u32; 4]) -> [u32; 4]) {
    let inputs = inputs();
    for (&words, found) in inputs.iter().zip(Dispatch::new(&module(body), &inputs).run_everywhere()) {
        assert_eq!(found, expected(words), "of {words:?}");
    }
}

/// Checks `%result` likewise.
#[track_caller]
pub fn check(body: &str, expected: impl Fn([u32; 4]) -> u32) {
    check_all(body, |words @ [_, b, c, d]| [expected(words), b, c, d]);
}
