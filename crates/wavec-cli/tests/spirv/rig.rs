//! Wraps a shader's body in a module, and runs it on the emulator.

use crate::assembler::assemble;
use serde_json::{Value, json};
use std::fs;
use std::process::Command;
use wavec::{Chip, Compiler, Error, Options};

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

/// The buffer after one workgroup has run.
pub fn run(body: &str, inputs: &[[u32; 4]], wave: u32) -> Vec<[u32; 4]> {
    run_with_buffers(body, inputs, wave, &[])
}

/// Like [`run`], with an array of more buffers at binding 1.
pub fn run_with_buffers(body: &str, inputs: &[[u32; 4]], wave: u32, others: &[Vec<u32>]) -> Vec<[u32; 4]> {
    let binding = |element| json!({"type": "STORAGE_BUFFER", "buffer": format!("other{element}")});
    run_case(body, inputs, others, &Vec::from_iter((0..others.len()).map(binding)), &format!("--wave {wave}"))
}

/// With buffers named `other0` and so on, the elements of binding 1, and more `flags` for the command.
pub fn run_case(
    body: &str,
    inputs: &[[u32; 4]],
    others: &[Vec<u32>],
    elements: &[Value],
    flags: &str,
) -> Vec<[u32; 4]> {
    run_module(module(body), inputs, (others, elements), 1, &format!("{flags} --adversary 1"))
}

/// The buffer after a dispatch of `groups` workgroups.
pub fn run_module(
    module: Vec<u8>,
    inputs: &[[u32; 4]],
    (others, elements): (&[Vec<u32>], &[Value]),
    groups: u32,
    flags: &str,
) -> Vec<[u32; 4]> {
    let folder = tempfile::tempdir().unwrap();
    let mut case = json!({
        "shaders": [{"file": "shader.spv"}],
        "buffers": {"data": {"file": "in.bin"}},
        "bindings": [{"set": 0, "binding": 0, "type": "STORAGE_BUFFER", "buffer": "data"}],
        "dispatch": [groups, 1, 1],
    });
    let to_bytes = |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>();
    for (element, words) in others.iter().enumerate() {
        let name = format!("other{element}");
        fs::write(folder.path().join(&name), to_bytes(words)).unwrap();
        case["buffers"][&name] = json!({"file": name});
    }
    for (element, mut binding) in elements.iter().cloned().enumerate() {
        (binding["set"], binding["binding"], binding["element"]) = (0.into(), 1.into(), element.into());
        case["bindings"].as_array_mut().unwrap().push(binding);
    }
    let bytes = to_bytes(inputs.as_flattened());
    for (name, bytes) in [("case.json", case.to_string().into_bytes()), ("shader.spv", module), ("in.bin", bytes)] {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    let line = format!("run case.json --target gfx1100 --out . {flags}");
    let output = Command::new(env!("CARGO_BIN_EXE_wavec")).args(line.split(' ')).current_dir(&folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let bytes = fs::read(folder.path().join("data.bin")).unwrap();
    let words: Vec<u32> = bytes.as_chunks().0.iter().map(|&chunk| u32::from_le_bytes(chunk)).collect();
    words.as_chunks().0.to_vec()
}

/// Checks `%results` against a function of each invocation's words, in both wave sizes.
#[track_caller]
pub fn check_all(body: &str, expected: impl Fn([u32; 4]) -> [u32; 4]) {
    let inputs = inputs();
    for wave in [32, 64] {
        for (&words, found) in inputs.iter().zip(run(body, &inputs, wave)) {
            assert_eq!(found, expected(words), "of {words:?} in wave{wave}");
        }
    }
}

/// Checks `%result` likewise.
#[track_caller]
pub fn check(body: &str, expected: impl Fn([u32; 4]) -> u32) {
    check_all(body, |words @ [_, b, c, d]| [expected(words), b, c, d]);
}
