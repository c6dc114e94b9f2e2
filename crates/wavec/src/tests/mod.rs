//! Tests of the passes, on the text forms.

mod allocation;
mod arithmetic;
mod building;
mod divergence;
mod liveness;
mod scheduling;
mod selection;

use crate::hir::Interface;
use crate::machine::Code;
use crate::mir::{Liveness, Program};
use crate::regalloc::{Allocator, Budget, Input, Trace};
use crate::validate::{Assignment, Validator};
use crate::{Chip, Compiler, Error, Options, RegisterUse, Source, WaveSize, text};
use std::collections::HashMap;

/// Wave32, with the validators on.
pub fn options() -> Options {
    let mut options = Options::new(Chip::GFX1100);
    (options.wave, options.debug.validate) = (WaveSize::W32, true);
    options
}

/// A shader around `body`. It has a buffer `%buffer`, and the divergent byte offset `%lane`.
pub fn shader(body: &str) -> String {
    format!(
        "shader \"main\" {{compute x=64 push=64 shared=1024}}
        binding {{storage_buffer}}
        %buffer = descriptor:b128 0
        %lane = shl:b32 $local_id_x, 4
        {body}"
    )
}

/// The line that keeps a word alive, by storing it.
pub fn keep(value: &str) -> String {
    format!("\nstore %buffer, %lane, {value} {{buffer b32 align=4}}\n")
}

pub fn hir_of(body: &str) -> String {
    Compiler::new().hir_text(Source::Hir(&shader(body)), &options()).unwrap()
}

pub fn mir_of(body: &str) -> String {
    Compiler::new().mir_text(Source::Hir(&shader(body)), &options()).unwrap()
}

/// Text without indentation and blank lines, whose values, scopes and labels are numbered as they appear.
pub fn renumbered(text: &str) -> String {
    let (mut numbers, mut result) = (HashMap::new(), String::new());
    for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let mut rest = line;
        while let Some(start) = rest.find(['%', '@']) {
            let name = &rest[start + 1..];
            let end =
                start + 1 + name.find(|letter: char| !letter.is_alphanumeric() && letter != '_').unwrap_or(name.len());
            let (name, next) = (&rest[start..end], numbers.len());
            result += &format!("{}{}", &rest[..=start], numbers.entry(name).or_insert(next));
            rest = &rest[end..];
        }
        result += &format!("{rest}\n");
    }
    result
}

#[track_caller]
pub fn assert_same(actual: &str, expected: &str) {
    assert!(renumbered(actual) == renumbered(expected), "expected\n{expected}\nbut found\n{actual}");
}

/// A program of the MIR after register allocation.
pub struct Allocated {
    pub program: Program,
    pub code: Code,
    pub trace: Trace,
    pub registers: RegisterUse,
    options: Options,
}

impl Allocated {
    pub fn new(mir: &str, options: Options) -> Self {
        let mut program = text::mir::parse(mir).unwrap();
        let (mut liveness, mut allocator, mut code) = (Liveness::default(), Allocator::default(), Code::default());
        let mut validator = Validator::default();
        validator.reset(&options);
        validator.remember(&program);
        let budget = Budget::new(&options, &Interface { workgroup_size: [64, 1, 1], ..Default::default() });
        liveness.remove_dead_code(&mut program, budget.limits());
        validator.mir("parsing", &program).unwrap();
        liveness.mark_deaths(&mut program);
        allocator.trace.is_on = true;
        let input = Input { program: &program, liveness: &liveness, budget, scratch_bytes: 0 };
        let registers = allocator.allocate(input, &mut code).unwrap();
        Self { program, code, trace: allocator.trace, registers, options }
    }

    pub fn check(&self) -> Result<(), Error> {
        let Self { program, code, trace, registers, options } = self;
        let mut validator = Validator::default();
        validator.reset(options);
        validator.assignment(Assignment { program, code, trace, registers: *registers, scratch_bytes: 0 })
    }

    /// How many instructions have a mnemonic that starts so.
    pub fn count(&self, prefix: &str) -> usize {
        self.code.insts.iter().filter(|inst| inst.op.name().starts_with(prefix)).count()
    }
}
