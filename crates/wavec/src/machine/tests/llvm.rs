//! LLVM's passes judge the waits and remedies of programs that are dense with hazards.

use std::process::Command;

use fastrand::Rng;
use wavec_isa::{Dpp, Modifiers};

use super::*;
use crate::{Compiler, Options};

/// The exit status and the report of the outside check.
fn check(listings: impl Iterator<Item = String>, chip: &Chip, wave: WaveSize) -> (Option<i32>, String) {
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tools/llvm_check/check.py"));
    command.args(["--target", chip.name, "--wave", &wave.lanes().to_string()]).current_dir(&folder);
    for (index, listing) in listings.enumerate() {
        std::fs::write(folder.path().join(index.to_string()), listing).unwrap();
        command.arg(index.to_string());
    }
    let output = command.output().unwrap();
    (output.status.code(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

/// There are so few registers that most instructions meet.
fn random_inst(random: &mut Rng, wave: WaveSize) -> Inst {
    let [a, b, c] = [(); 3].map(|()| v(random.u16(..6)));
    let sized = |operand: Operand| if wave == WaveSize::W64 { operand.with_dwords(2) } else { operand };
    let [mask, other] = [(); 2].map(|()| sized([s(2), s(4), Operand::VCC_LO][random.usize(..3)]));
    let (exec, copy) = (sized(Operand::EXEC_LO), if wave == WaveSize::W64 { Op::s_mov_b64 } else { Op::s_mov_b32 });
    let modified = |mut inst: Inst, modifiers| {
        inst.set_modifiers(modifiers);
        inst
    };
    let dpp = Some(Dpp::Rows { control: 0, enabled: 0xff, bound_ctrl: false, fetch_inactive: false });
    match random.u8(..32) {
        0..4 => Inst::new(copy, &[exec], &[mask]),
        4..6 => Inst::new(copy, &[mask], &[other]),
        6..8 => Inst::new(Op::v_cndmask_b32, &[a], &[b, c, mask]),
        8..10 => Inst::new(Op::v_cmp_eq_u32, &[mask], &[b, c]),
        10 => Inst::new(Op::v_cmpx_eq_u32, &[exec], &[b, c]),
        11 => Inst::new(Op::v_rcp_f32, &[a], &[b]),
        12 => Inst::new(Op::v_permlanex16_b32, &[a], &[b, s(0), s(1)]),
        13 => modified(Inst::new(Op::v_mov_b32, &[a], &[b]), Modifiers { dpp, ..Modifiers::default() }),
        14 => modified(Inst::new(Op::v_add_f16, &[a], &[b, c]), Modifiers { op_sel: 1, ..Modifiers::default() }),
        15 => Inst::new(Op::v_fmac_f32, &[a], &[b, c, a]),
        16 => Inst::new(Op::v_add_f64, &[a.with_dwords(2)], &[b.with_dwords(2), c.with_dwords(2)]),
        17 => Inst::new(Op::v_writelane_b32, &[a], &[s(8), Operand::int(1)]),
        18 => Inst::new(Op::lds_param_load, &[a], &[]),
        19 => Inst::new(Op::ds_load_b32, &[a], &[b]),
        20 => [load(random.u16(..6)), store(random.u16(..6))][random.usize(..2)],
        21 => scalar_load(8),
        22..26 => add(40, 41, 42),
        _ => Inst::new(Op::v_add_f32, &[a], &[b, c]),
    }
}

fn random_listing(seed: u64, wave: WaveSize) -> String {
    const BLOCKS: u16 = 8;
    let random = &mut Rng::with_seed(seed);
    let mut block = |_| {
        let mut insts: Vec<_> = (0..random.usize(1..10)).map(|_| random_inst(random, wave)).collect();
        insts.extend(random.bool().then(|| branch(random.u16(1..=BLOCKS))));
        insts
    };
    let blocks: Vec<_> = (0..BLOCKS).map(&mut block).chain([vec![END]]).collect();
    lines(&blocks.iter().map(Vec::as_slice).collect::<Vec<_>>(), &Settings { wave, ..PLAIN }).join("\n")
}

fn without(listing: &str, remedy: &str) -> String {
    listing.lines().filter(|line| !line.contains(remedy)).collect::<Vec<_>>().join("\n")
}

#[test]
#[ignore = "needs LLVM 22"]
fn llvm_finds_nothing_to_add() {
    for wave in [WaveSize::W32, WaveSize::W64] {
        let (status, report) = check((0..1500).map(|seed| random_listing(seed, wave)), PLAIN.chip, wave);
        assert_eq!(status, Some(0), "{report}");
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn llvm_misses_each_kind_of_remedy() {
    let listings: Vec<_> = (0..600).map(|seed| random_listing(seed, WaveSize::W64)).collect();
    let assert_missed = |damage: &dyn Fn(&str) -> String, wanted: &str| {
        let damaged = listings.iter().filter_map(|listing| Some(damage(listing)).filter(|damaged| damaged != listing));
        let (status, report) = check(damaged.take(40), PLAIN.chip, WaveSize::W64);
        assert!(status == Some(1) && report.contains(wanted), "{wanted}: {report}");
    };
    for counter in ["vmcnt", "lgkmcnt", "expcnt", "va_vdst", "vm_vsrc", "sa_sdst", "va_sdst", "va_vcc"] {
        assert_missed(&|listing| without(listing, counter), &format!("wants {counter}("));
    }
    assert_missed(&|listing| without(listing, "e64 null"), "before `v_permlanex16");
    assert_missed(&|listing| listing.replace("wait_vdst:0", "wait_vdst:15"), "before `lds_param_load");
    assert_missed(&|listing| listing.replace("lgkmcnt(0)", "lgkmcnt(1)"), "wants lgkmcnt(0)");
}

#[test]
#[ignore = "needs LLVM 22"]
fn llvm_misses_every_single_wait_of_a_shader() {
    let options = Options::new(PLAIN.chip);
    let shader = Compiler::new().compile(include_bytes!("../../../../../examples/blur.spv"), &options).unwrap();
    let listing = shader.listing().unwrap();
    let lines: Vec<_> = listing.lines().collect();
    let is_wait = |&at: &usize| lines[at].contains("s_waitcnt");
    let damaged = |at: usize| [&lines[..at], &lines[at + 1..]].concat().join("\n");
    let damaged: Vec<_> = (0..lines.len()).filter(is_wait).map(damaged).collect();
    let (_, report) = check(damaged.iter().cloned(), options.chip, options.wave);
    let is_named = |index| report.lines().any(|line| line.starts_with(&format!("{index}:")));
    assert!(damaged.len() > 2 && (0..damaged.len()).all(is_named), "{report}\n{listing}");
}
