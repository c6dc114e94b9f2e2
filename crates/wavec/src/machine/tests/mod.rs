//! Small programs in, listings out.

mod branches;
mod hazards;
mod hints;
mod layout;
mod llvm;
mod schedule;
mod waits;

use wavec_isa::{Chip, Inst, Op, Operand, WaveSize};

use super::{Block, Code, Finisher, Settings};

const PLAIN: Settings = Settings {
    chip: Chip::GFX1100,
    wave: WaveSize::W32,
    force_waits: false,
    schedule: false,
    release_vgprs: false,
    is_entered: false,
    exports: false,
};
const END: Inst = Inst::immediate(Op::s_endpgm, 0);

fn v(index: u16) -> Operand {
    Operand::vgpr(index, 1)
}

fn s(index: u16) -> Operand {
    Operand::sgpr(index, 1)
}

fn add(dst: u16, a: u16, b: u16) -> Inst {
    Inst::new(Op::v_add_f32, &[v(dst)], &[v(a), v(b)])
}

fn load(dst: u16) -> Inst {
    Inst::new(Op::global_load_b32, &[v(dst)], &[Operand::vgpr(100, 2)])
}

fn store(data: u16) -> Inst {
    Inst::new(Op::global_store_b32, &[], &[Operand::vgpr(100, 2), Operand::NONE, v(data)])
}

fn scalar_load(dst: u16) -> Inst {
    Inst::new(Op::s_load_b32, &[s(dst)], &[Operand::sgpr(100, 2)])
}

/// An instruction that can be told from others by its number, and is party to no hazard.
fn mark(number: u16) -> Inst {
    Inst { literal: number.into(), ..Inst::new(Op::s_movk_i32, &[s(99)], &[]) }
}

fn jump(block: u16) -> Inst {
    Inst::immediate(Op::s_branch, block)
}

fn branch(block: u16) -> Inst {
    Inst::immediate(Op::s_cbranch_scc1, block)
}

fn program(blocks: &[impl AsRef<[Inst]>]) -> Code {
    let mut code = Code::default();
    for insts in blocks {
        let start = code.insts.len() as u32;
        code.insts.extend(insts.as_ref());
        code.blocks.push(Block { start, end: code.insts.len() as u32 });
    }
    code
}

/// All words, with the constants 1 to 6, and how many of them are instructions.
fn finish(mut code: Code, settings: &Settings) -> (Vec<u32>, usize) {
    let mut words = Vec::new();
    let mut finisher = Finisher::default();
    finisher.encode(&mut code, settings, &mut words).unwrap();
    let size = finisher.add_constants(settings.chip, &[1, 2, 3, 4, 5, 6], &mut words).unwrap();
    (words, size as usize / 4)
}

fn lines(blocks: &[&[Inst]], settings: &Settings) -> Vec<String> {
    let (words, length) = finish(program(blocks), settings);
    let text = wavec_isa::listing(settings.chip, settings.wave, &words[..length]).unwrap();
    text.lines().map(|line| line.trim().to_owned()).collect()
}

/// The lines that start with one of `prefixes`.
fn only(prefixes: &[&str], blocks: &[&[Inst]], settings: &Settings) -> Vec<String> {
    let mut lines = lines(blocks, settings);
    lines.retain(|line| prefixes.iter().any(|prefix| line.starts_with(prefix)));
    lines
}
