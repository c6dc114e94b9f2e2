//! The hazards, counters and operand rules of the generations other than GFX11: each broken, then kept.

use crate::hazards::{SA_SDST, VA_SDST, hazard};
use crate::rig::*;
use wavec_isa::{Chip, Dim, Dpp, Fields, Image, Inst, Op, Operand, WaitCounts};
use wavec_sim::{Hazard, Problem};

const VCC: Operand = Operand::VCC_LO.with_dwords(2);
const EXEC: Operand = Operand::EXEC_LO.with_dwords(2);
const VM_VSRC: u16 = 0xffe3;

/// `slots` of them.
fn nops(slots: u16) -> Vec<Inst> {
    slots.checked_sub(1).map(|count| Inst::immediate(Op::s_nop, count)).into_iter().collect()
}

fn counts(chip: &Chip, vm: u8, exp: u8, lgkm: u8) -> Inst {
    Inst::immediate(Op::s_waitcnt, WaitCounts { vm, exp, lgkm }.immediate(chip.generation))
}

fn copy(to: Operand, from: Operand) -> Inst {
    op(if to.is_vgpr() { Op::v_mov_b32 } else { Op::s_mov_b32 }, to, &[from])
}

fn first_lane(result: Operand) -> Inst {
    op(Op::v_readfirstlane_b32, result, &[v(0)])
}

fn store(data: Operand) -> Inst {
    let opcode = if data.dwords() == 4 { Op::buffer_store_b128 } else { Op::buffer_store_b32 };
    op(opcode, NONE, &[BUFFER, NONE, int(0), data])
}

fn scalar_load(offset: Operand) -> Inst {
    op(Op::s_buffer_load_b32, s(20), &[BUFFER, offset])
}

fn is_illegal(chip: &'static Chip, words: &[u32]) -> bool {
    matches!(Rig::on(chip).run_words(words).err().map(|fault| fault.problem), Some(Problem::Illegal(_)))
}

#[test]
fn gcn_hazards_need_exactly_their_slots() {
    let pattern = Dpp::Rows { control: 0, enabled: 0xff, bound_ctrl: true, fetch_inactive: false };
    let dpp = modified(copy(v(2), v(1)), |modifiers| modifiers.dpp = Some(pattern));
    let offset_load = op(Op::buffer_load_b32, v(1), &[BUFFER, NONE, s(8)]);
    let compare = op(Op::v_cmp_eq_u32, VCC, &[v(0), v(0)]);
    let divide = op(Op::v_div_fmas_f32, v(1), &[v(0), v(0), v(0), VCC]);
    let cmpx = Inst::new(Op::v_cmpx_eq_u32, &[EXEC, VCC], &[v(0), v(0)]);
    let set_mode = Inst { literal: 1, ..op(Op::s_setreg_b32, NONE, &[s(1)]) };
    let get_mode = Inst { literal: 1, ..op(Op::s_getreg_b32, s(8), &[]) };
    let (gfx6, gfx8, gfx9) = (Chip::GFX601, Chip::GFX803, Chip::GFX900);
    for (chip, first, second, slots, expected) in [
        (gfx9, first_lane(s(8)), offset_load, 5, Hazard::SgprToVmem),
        (gfx6, first_lane(s(8)), op(Op::v_readlane_b32, s(9), &[v(0), s(8)]), 4, Hazard::LaneSelect),
        (gfx8, compare, divide, 4, Hazard::VccToDivide),
        (gfx8, copy(v(1), v(0)), dpp, 2, Hazard::DppSource),
        (gfx9, cmpx, dpp, 5, Hazard::DppExec),
        (gfx9, copy(Operand::M0, int(0)), op(Op::ds_load_addtid_b32, v(1), &[]), 1, Hazard::FreshM0),
        (gfx8, set_mode, get_mode, 2, Hazard::HardwareRegister),
        (gfx9, store(Operand::vgpr(4, 4)), copy(v(7), v(0)), 1, Hazard::WideStoreData),
        (gfx6, first_lane(s(8)), scalar_load(s(8)), 4, Hazard::SgprToSmem),
        (gfx6, copy(s(2), int(64)), scalar_load(NONE), 4, Hazard::SgprToSmem),
    ] {
        let apart = |slots| hazard(Rig::on(chip), &[&[first], &nops(slots), &[second]]);
        assert_eq!((apart(slots - 1), apart(slots)), (Some(expected), None));
    }
    assert_eq!(hazard(Rig::on(Chip::GFX704), &[&[first_lane(s(8)), scalar_load(s(8))]]), None);
    assert_eq!(hazard(Rig::on(Chip::GFX1030), &[&[first_lane(s(8)), offset_load]]), None);
    let message = [copy(Operand::M0, int(0)), Inst::immediate(Op::s_sendmsg, 1)];
    assert_eq!(hazard(Rig::on(gfx6), &[&message]), Some(Hazard::FreshM0));
}

#[test]
fn gfx6_reads_store_data_late() {
    let run = |chip, between: &[Inst]| hazard(Rig::on(chip), &[&[store(v(1))], between, &[copy(v(1), v(0))]]);
    assert_eq!(run(Chip::GFX601, &nops(8)), Some(Hazard::StoreDataLock));
    assert_eq!(run(Chip::GFX601, &[counts(Chip::GFX601, 15, 0, 15)]), None);
    assert_eq!(run(Chip::GFX704, &[]), None);
}

#[test]
fn scalar_loads_corrupt_vccz() {
    let (write, branch) = (op(Op::s_mov_b64, VCC, &[int(0)]), op(Op::s_cbranch_vccz, NONE, &[VCC]));
    let run = |chip, between: &[Inst]| hazard(Rig::on(chip), &[&[scalar_load(NONE)], between, &[branch]]);
    assert_eq!(run(Chip::GFX704, &[write, bare(Op::s_waitcnt)]), Some(Hazard::StaleVccz));
    assert_eq!(run(Chip::GFX704, &[bare(Op::s_waitcnt), write]), None);
    assert_eq!(run(Chip::GFX803, &[write]), None);
}

/// A sample from a null descriptor in `s[8:15]`, whose address takes one further word or two.
fn scattered(is_long: bool) -> Inst {
    let opcode = if is_long { Op::image_sample_d } else { Op::image_sample_lz };
    let address = &[v(9), v(7), v(5), v(3), v(1)][..if is_long { 5 } else { 2 }];
    let sample = op(opcode, v(10), &[&[Operand::sgpr(8, 8), Operand::sgpr(8, 4), NONE], address].concat());
    Inst { fields: Fields::Image(Image { dmask: 1, dim: Dim::D2, ..Image::default() }), ..sample }
}

#[test]
fn gfx10_hazards_end_with_each_remedy() {
    let null: Vec<_> = (8..16).map(|index| copy(s(index), int(0))).collect();
    let (valu, salu, nop) = (copy(v(20), v(0)), copy(Operand::NULL, int(0)), bare(Op::s_nop));
    let cmpx = op(Op::v_cmpx_eq_u32, EXEC, &[v(0), v(0)]);
    let (lds, branch) = (op(Op::ds_load_b32, v(2), &[v(0)]), bare(Op::s_branch));
    let stores_landed = op(Op::s_waitcnt_vscnt, NONE, &[Operand::NULL]);
    let permlane = op(Op::v_permlane16_b32, v(1), &[v(0), int(0), int(0)]);
    let writelane = op(Op::v_writelane_b32, v(21), &[int(0), int(0), v(21)]);
    let atomic = op(Op::buffer_atomic_min_f32, NONE, &[BUFFER, NONE, int(0), v(0)]);
    type Case<'a> = (&'a [Inst], Inst, &'a [Inst], Hazard, bool);
    let cases: [Case; 9] = [
        (&[load(v(1))], copy(s(2), int(0)), &[valu, depctr(VM_VSRC)], Hazard::VmemToScalarWrite, false),
        (&[scalar_load(NONE)], first_lane(s(2)), &[salu, bare(Op::s_waitcnt)], Hazard::SmemToVectorWrite, false),
        (&[copy(s(20), Operand::EXEC_LO)], cmpx, &[depctr(SA_SDST), first_lane(s(21))], Hazard::CmpxExecWar, false),
        (&[lds, branch], load(v(1)), &[stores_landed], Hazard::LdsBranchVmem, false),
        (&[cmpx, bare(Op::v_nop)], permlane, &[valu], Hazard::CmpxPermlane, false),
        (&[writelane], scattered(false), &[nop], Hazard::WritelaneToNsa, false),
        (
            &[Inst::immediate(Op::s_clause, 1), load(v(22))],
            scattered(false),
            &[load(v(23))],
            Hazard::NsaInClause,
            false,
        ),
        (&[atomic, nop, nop], bare(Op::s_denorm_mode), &[nop, valu], Hazard::AtomicToDenormMode, true),
        (&[op(Op::s_mov_b64, EXEC, &[int(-1)])], scattered(true), &[nop], Hazard::ExecToNsa, true),
    ];
    for (before, after, remedies, expected, is_kept) in cases {
        let run = |chip, between: &[Inst]| hazard(Rig::on(chip), &[&null, before, between, &[after]]);
        assert_eq!(run(Chip::GFX1030, &[]), is_kept.then_some(expected));
        // GFX10.1 can have no long NSA instruction in the first place.
        let chip = if expected == Hazard::ExecToNsa { Chip::GFX1030 } else { Chip::GFX1010 };
        assert_eq!(run(chip, &[]), Some(expected));
        assert!(remedies.iter().all(|&remedy| run(chip, &[remedy]).is_none()), "{expected}");
    }
    assert!(is_illegal(Chip::GFX1010, &Rig::on(Chip::GFX1030).encode(&[scattered(true)])));
}

#[test]
fn gfx12_watches_each_sgpr_pair_that_valu_has_read() {
    let run = |first: Operand, write: Inst, between: &[Inst], read: Inst| {
        hazard(Rig::on(Chip::GFX1201), &[&[copy(v(1), first), write], between, &[read]])
    };
    let (by_salu, by_valu, filler) = (copy(s(8), int(0)), first_lane(s(8)), copy(s(20), int(0)));
    let (to_salu, to_valu) = (copy(s(12), s(8)), copy(v(2), s(8)));
    assert_eq!(run(s(9), by_salu, &[filler; 9], to_salu), Some(Hazard::ValuReadSgpr));
    assert_eq!(run(s(9), by_salu, &[filler; 10], to_salu), None);
    assert_eq!(run(s(9), by_salu, &[filler; 10], to_valu), Some(Hazard::ValuReadSgpr));
    assert_eq!(run(s(9), by_salu, &[depctr(SA_SDST)], to_valu), None);
    assert_eq!(run(s(10), by_salu, &[], to_valu), None);
    assert_eq!(run(s(8), by_valu, &[], to_valu), Some(Hazard::ValuReadSgpr));
    assert_eq!(run(s(8), by_valu, &[depctr(VA_SDST)], to_valu), None);
    assert_eq!(run(s(8), by_valu, &[], to_salu), None);
}

fn lacks_wait(chip: &'static Chip, program: &[Inst]) -> bool {
    match Rig::on(chip).problem(program) {
        Some(Problem::MissingWait { .. }) => true,
        None => false,
        Some(other) => panic!("{other}"),
    }
}

#[test]
fn stores_count_with_loads_on_gcn() {
    let run = |chip| lacks_wait(chip, &[load(v(1)), store(v(0)), counts(chip, 1, 7, 63), copy(v(2), v(1))]);
    assert_eq!([Chip::GFX601, Chip::GFX900, Chip::GFX1030].map(run), [false, false, true]);
    let run = |chip| lacks_wait(chip, &[[load(v(1))].as_slice(), &[load(v(2)); 15], &[copy(v(3), v(1))]].concat());
    assert_eq!([Chip::GFX803, Chip::GFX900].map(run), [false, true]);
}

#[test]
fn idle_lanes_of_a_load_are_free_before_gfx11() {
    let lanes = |mask| op(Op::s_mov_b64, EXEC, &[int(mask)]);
    let run = |chip, mask| lacks_wait(chip, &[lanes(1), load(v(1)), lanes(mask), copy(v(1), v(0))]);
    assert_eq!([run(Chip::GFX1030, 2), run(Chip::GFX1030, 3), run(Chip::GFX1100, 2)], [false, true, true]);
}

#[test]
fn gfx12_has_a_counter_for_each_path() {
    let chip = Chip::GFX1201;
    let buffer_load = |opcode| op(opcode, v(1), &[BUFFER, NONE, Operand::NULL]);
    let (vector, lds) = (buffer_load(Op::buffer_load_b32), op(Op::ds_load_b32, v(1), &[v(0)]));
    let waits =
        [Op::s_wait_loadcnt, Op::s_wait_dscnt, Op::s_wait_kmcnt, Op::s_wait_samplecnt, Op::s_wait_loadcnt_dscnt];
    let suffices = |load: Inst| waits.map(|wait| !lacks_wait(chip, &[load, bare(wait), copy(v(2), load.dst[0])]));
    assert_eq!(suffices(vector), [true, false, false, false, true]);
    assert_eq!(suffices(lds), [false, true, false, false, true]);
    assert_eq!(suffices(scalar_load(NONE)), [false, false, true, false, false]);
    assert!(lacks_wait(chip, &[vector, vector]));
    assert!(!lacks_wait(chip, &[buffer_load(Op::buffer_load_d16_b16), buffer_load(Op::buffer_load_d16_hi_b16)]));
}

#[test]
fn barrier_signals_and_waits_alternate() {
    let (signal, wait) = (op(Op::s_barrier_signal, NONE, &[int(-1)]), Inst::immediate(Op::s_barrier_wait, 0xffff));
    let run = |program: &[Inst]| Rig::on(Chip::GFX1201).waves(2).problem(program);
    assert_eq!(run(&[signal, wait, signal, wait]), None);
    assert!(matches!(run(&[wait]), Some(Problem::Illegal(_))));
    assert!(matches!(run(&[signal, signal]), Some(Problem::Illegal(_))));
    assert_eq!(run(&[op(Op::ds_store_b32, NONE, &[v(0), v(0)]), signal]), Some(Problem::UnfinishedLdsWrite(0)));
}

#[test]
fn gcn_counts_sgprs_with_vcc_and_the_scratch_base() {
    let run = |last, special| Rig::on(Chip::GFX704).problem(&[copy(s(last), int(0)), copy(special, int(0))]);
    assert_eq!(run(37, Operand::VCC_LO), None);
    assert_eq!(run(38, Operand::VCC_LO), Some(Problem::TooFewSgprs { needed: 41, allocated: 40 }));
    assert_eq!(run(37, s(104)), Some(Problem::TooFewSgprs { needed: 42, allocated: 40 }));
}

#[test]
fn words_that_only_other_chips_run() {
    let (gfx6, gfx8, gfx9, gfx10) = (Chip::GFX601, Chip::GFX803, Chip::GFX900, Chip::GFX1010);
    for (what, words, refuses, runs) in [
        ("v_mov_b32 v1, 1/(2 pi)", &[0x7e02_02f8][..], gfx6, gfx8),
        ("v_add_f32_e64 v1, s0, s1", &[0xd101_0001, 0x200], gfx9, Chip::GFX1030),
        ("v_mov_b32_sdwa v1, s0", &[0x7e02_02f9, 0x86_0600], gfx8, gfx9),
        ("v_mov_b32_dpp v1, v0 row_bcast:15", &[0x7e02_02fa, 0xff01_4200], gfx10, gfx9),
        ("v_mov_b32_dpp v1, v0 row_share:0", &[0x7e02_02fa, 0xff01_5000], gfx9, gfx10),
        ("s_inst_prefetch 1", &[0xbfa0_0001], gfx10, Chip::GFX1030),
    ] {
        assert!(is_illegal(refuses, words), "{what}");
        assert!(!is_illegal(runs, words), "{what}");
    }
    let far = [&[0xbf82_003f][..], &[0xbf80_0000; 0x3f]].concat();
    assert_eq!([gfx10, Chip::GFX1030].map(|chip| is_illegal(chip, &far)), [true, false]);
}

#[test]
fn early_lds_needs_m0_and_alignment() {
    let run = |chip, limit: &[Inst], address, offset| {
        let read = with(op(Op::ds_load_b64, Operand::vgpr(2, 2), &[v(1)]), |fields| fields.offset = offset);
        matches!(Rig::on(chip).problem(&[limit, &[set(v(1), address), read]].concat()), Some(Problem::Illegal(_)))
    };
    let open = [copy(Operand::M0, int(-1))];
    assert_eq!([run(Chip::GFX803, &[], 0, 0), run(Chip::GFX803, &open, 0, 0)], [true, false]);
    assert!(run(Chip::GFX803, &[copy(Operand::M0, int(8))], 8, 0));
    assert_eq!([Chip::GFX803, Chip::GFX900].map(|chip| run(chip, &open, 4, 0)), [true, false]);
    assert_eq!([Chip::GFX601, Chip::GFX704].map(|chip| run(chip, &open, -8i32 as u32, 16)), [true, false]);
}

#[test]
fn fields_that_only_other_chips_honour() {
    let (gfx7, gfx8, gfx9, gfx10, gfx10_3) = (Chip::GFX704, Chip::GFX803, Chip::GFX900, Chip::GFX1010, Chip::GFX1030);
    let refuses = |chip, words: &[u32], part: &str| {
        Rig::on(chip).run_words(words).is_err_and(|fault| fault.problem.to_string().contains(part))
    };
    // `scratch_load_dword v1, v0, off offset:-2`, which GFX10 numbers differently.
    assert!(refuses(gfx9, &[0xdc50_5ffe, 0x017f_0000], "offset is negative"));
    assert_eq!(
        [gfx10, gfx10_3].map(|chip| refuses(chip, &[0xdc30_4ffe, 0x017d_0000], "offset is negative")),
        [true, false]
    );
    // `flat_load_dword v1, v[0:1] offset:4`.
    assert_eq!([gfx10, gfx10_3].map(|chip| refuses(chip, &[0xdc30_0004, 0x017d_0000], "flat offset")), [true, false]);
    // `v_mov_b32_e64 v1, 0x1234`.
    assert!(refuses(gfx9, &[0xd141_0001, 0xff, 0x1234], "no literal"));
    assert!(!is_illegal(gfx10, &[0xd581_0001, 0xff, 0x1234]));
    // `v_mul_u32_u24_e64 v1, v0, v0 clamp`.
    assert!(refuses(gfx7, &[0xd216_0801, 0x2_0100], "clamps no integers"));
    assert!(!is_illegal(gfx8, &[0xd108_8001, 0x2_0100]));
    // `s_clause` of 63 and of 64.
    assert_eq!([0xbfa1_003e, 0xbfa1_003f].map(|word| is_illegal(gfx10_3, &[word])), [false, true]);
}

#[test]
fn scalar_loads_far_out_of_bounds_fault_before_gfx8() {
    let run = |chip| Rig::on(chip).problem(&[set(s(8), 0x8000), scalar_load(s(8))]);
    assert_eq!([Chip::GFX704, Chip::GFX803].map(run), [Some(Problem::WildAddress(DATA + 0x8000)), None]);
}

#[test]
fn gfx9_skips_a_half_gather_into_its_last_registers() {
    let run = |first| {
        // One texel of `R32_FLOAT`, and a sampler of zeros.
        let words = [(DATA >> 8) as u32, 4 << 20 | 7 << 26, 0, 9 << 28 | 0o7654].into_iter().chain([0; 8]);
        let sources = [Operand::sgpr(8, 8), Operand::sgpr(16, 4), NONE, Operand::vgpr(0, 2)];
        let fields = Fields::Image(Image { dmask: 1, dim: Dim::D2, d16: true, ..Image::default() });
        let gather = Inst { fields, ..op(Op::image_gather4_lz, Operand::vgpr(first, 2), &sources) };
        let program: Vec<_> = (8..).zip(words).map(|(index, word)| set(s(index), word)).chain([gather]).collect();
        Rig::on(Chip::GFX900).problem(&program)
    };
    assert_eq!(run(28), None);
    assert!(matches!(run(29), Some(Problem::Illegal(_))));
}
