//! Small programs in, listings out.

mod branches;
mod counters;
mod generations;
mod hazards;
mod hints;
mod layout;
mod llvm;
mod schedule;
mod waits;

use wavec_isa::{Chip, Dim, Dpp, Fields, Image, Inst, Modifiers, Op, Operand, WaveSize};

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

/// Every chip runs wave64.
const fn on(chip: &'static Chip) -> Settings {
    Settings { chip, wave: WaveSize::W64, ..PLAIN }
}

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

fn buffer_load(dst: u16) -> Inst {
    Inst::new(Op::buffer_load_b32, &[v(dst)], &[Operand::sgpr(96, 4), Operand::NONE, Operand::int(0)])
}

fn buffer_store(data: Operand) -> Inst {
    let op = if data.dwords() == 4 { Op::buffer_store_b128 } else { Op::buffer_store_b32 };
    Inst::new(op, &[], &[Operand::sgpr(96, 4), Operand::NONE, Operand::int(0), data])
}

fn lds_load(dst: u16) -> Inst {
    Inst::new(Op::ds_load_b32, &[v(dst)], &[v(100)])
}

/// With a coordinate for each word of the address.
fn sample(dst: u16, address: &[Operand]) -> Inst {
    let sources = [&[Operand::sgpr(80, 8), Operand::sgpr(88, 4), Operand::NONE], address].concat();
    let fields = Fields::Image(Image { dmask: 1, dim: Dim::ALL[address.len().min(2) - 1], ..Image::default() });
    Inst { fields, ..Inst::new(Op::image_sample, &[v(dst)], &sources) }
}

/// Its six address words are scattered, and the last is `v77`.
fn long_sample(dst: u16) -> Inst {
    let inst = sample(dst, &[60, 62, 64, 66, 68].map(v));
    let fields = Fields::Image(Image { further_addresses: [77, 0, 0, 0, 0, 0, 0], ..inst.image() });
    Inst { op: Op::image_sample_d, fields, ..inst }
}

fn intersect(dst: u16) -> Inst {
    let sources = [Operand::sgpr(88, 4), Operand::NONE, Operand::NONE, Operand::vgpr(60, 11)];
    let fields = Fields::Image(Image { dmask: 15, unorm: true, ..Image::default() });
    Inst { fields, ..Inst::new(Op::image_bvh_intersect_ray, &[Operand::vgpr(dst, 4)], &sources) }
}

fn modified(mut inst: Inst, modifiers: Modifiers) -> Inst {
    inst.set_modifiers(modifiers);
    inst
}

fn permuted(dst: Operand, source: Operand) -> Inst {
    let dpp = Some(Dpp::Rows { control: 0, enabled: 0xff, bound_ctrl: false, fetch_inactive: false });
    modified(Inst::new(Op::v_mov_b32, &[dst], &[source]), Modifiers { dpp, ..Modifiers::default() })
}

fn leave() -> Inst {
    Inst::new(Op::s_setpc_b64, &[], &[Operand::sgpr(0, 2)])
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
