//! The hazards of the generations before and after GFX11.

use super::hazards::{assert_hazard, remedies};
use super::*;
use crate::machine::{Accesses, EXEC, wait_for};

fn first_lane(dst: Operand) -> Inst {
    Inst::new(Op::v_readfirstlane_b32, &[dst], &[v(0)])
}

fn copy(dst: Operand, source: Operand) -> Inst {
    Inst::new(if dst.dwords() == 2 { Op::s_mov_b64 } else { Op::s_mov_b32 }, &[dst], &[source])
}

fn clear(dst: Operand) -> Inst {
    copy(dst, Operand::int(0))
}

fn compare(mask: Operand) -> Inst {
    Inst::new(Op::v_cmp_eq_u32, &[mask], &[v(5), v(6)])
}

/// `victim` comes `slots` after `trigger` at the earliest. Branches fill slots too.
#[track_caller]
fn assert_slots(chip: &'static Chip, trigger: Inst, victim: Inst, slots: usize) {
    let filled = |blocks: &[&[Inst]]| -> usize {
        let nops = only(&["s_nop"], blocks, &on(chip));
        assert!(nops.len() <= 1, "{nops:?}");
        nops.first().map_or(0, |nop| nop[6..].parse::<usize>().unwrap() + 1)
    };
    for between in 0..=slots {
        assert_eq!(filled(&[&[trigger], &vec![mark(0); between], &[victim, END]]), slots - between);
    }
    let fence = Vec::from_iter(wait_for(Accesses::all()));
    let (far, by_branch) = ([mark(0); 5], slots.saturating_sub(1));
    assert_eq!(filled(&[&[trigger, branch(2)], &far, &[victim, END]]), by_branch, "by a short cut");
    assert_eq!(filled(&[&[branch(2)], &[mark(0), jump(3)], &[trigger], &[victim, END]]), slots, "by one arm");
    assert_eq!(filled(&[&far, &[victim], &fence, &far, &[trigger, branch(1)], &[END]]), by_branch, "by a back edge");
    assert!(filled(&[&[trigger, leave()]]) >= by_branch, "by a jump");
}

#[test]
fn vector_memory_and_lane_selects_wait_for_scalar_results() {
    for chip in [Chip::GFX601, Chip::GFX900] {
        assert_slots(chip, first_lane(s(97)), buffer_load(1), 5);
        assert_slots(chip, first_lane(s(20)), buffer_load(1), 0);
        assert_slots(chip, compare(EXEC), buffer_load(1), 5);
        assert_slots(chip, first_lane(s(3)), Inst::new(Op::v_readlane_b32, &[s(4)], &[v(1), s(3)]), 4);
    }
    assert_slots(Chip::GFX1030, first_lane(s(97)), buffer_load(1), 0);
}

#[test]
fn dpp_waits_for_its_source_and_for_exec() {
    assert_slots(Chip::GFX803, add(0, 8, 9), permuted(v(1), v(0)), 2);
    assert_slots(Chip::GFX900, compare(EXEC), permuted(v(1), v(0)), 5);
}

#[test]
fn users_of_m0_wait_a_slot() {
    let interpolate = Inst::new(Op::v_interp_p1_f32, &[v(0)], &[v(1)]);
    assert_slots(Chip::GFX704, clear(Operand::M0), Inst::immediate(Op::s_sendmsg, 1), 1);
    assert_slots(Chip::GFX900, clear(Operand::M0), interpolate, 1);
    assert_slots(Chip::GFX803, clear(Operand::M0), interpolate, 0);
}

#[test]
fn hardware_registers_settle_in_two_slots() {
    let set = Inst { literal: 1, ..Inst::new(Op::s_setreg_b32, &[], &[s(0)]) };
    assert_slots(Chip::GFX900, set, Inst { literal: 1, ..Inst::new(Op::s_getreg_b32, &[s(1)], &[]) }, 2);
}

#[test]
fn wide_store_data_is_read_a_slot_late() {
    assert_slots(Chip::GFX704, buffer_store(Operand::vgpr(0, 4)), add(3, 8, 9), 1);
    assert_slots(Chip::GFX704, buffer_store(v(3)), add(3, 8, 9), 0);
}

#[test]
fn the_first_generation_has_hazards_of_its_own() {
    let buffer = Inst::new(Op::s_buffer_load_b32, &[s(9)], &[Operand::sgpr(0, 4)]);
    let interpolate = Inst::new(Op::v_interp_p1_f32, &[v(0)], &[v(1)]);
    for (chip, is_prone) in [(Chip::GFX601, 1), (Chip::GFX704, 0)] {
        assert_slots(chip, first_lane(s(100)), scalar_load(0), 4 * is_prone);
        assert_slots(chip, clear(s(2)), buffer, 4 * is_prone);
        assert_slots(chip, clear(s(100)), scalar_load(0), 0);
        assert_slots(chip, interpolate, first_lane(s(0)), is_prone);
    }
}

#[test]
fn a_wait_fills_a_slot_but_a_fence_that_vanishes_does_not() {
    let nops = |insts: &[Inst]| only(&["s_nop"], &[insts], &on(Chip::GFX900));
    assert_eq!(nops(&[lds_load(9), first_lane(s(97)), buffer_store(v(9))]), ["s_nop 3"]);
    let fence = wait_for(Accesses::STORES).next().unwrap();
    assert_eq!(nops(&[first_lane(s(97)), fence, buffer_store(v(9))]), ["s_nop 4"]);
}

#[test]
fn the_scheduler_fills_wait_states() {
    let insts = [first_lane(s(97)), buffer_load(1), add(2, 8, 9), add(3, 8, 9), END];
    assert_eq!(only(&["s_nop"], &[&insts], &Settings { schedule: true, ..on(Chip::GFX900) }), ["s_nop 2"]);
}

const NAVI10: Settings = on(Chip::GFX1010);

#[test]
fn scalar_writes_wait_for_vector_memory_to_read() {
    for overwrite in [clear(s(97)), clear(EXEC), scalar_load(98)] {
        assert_hazard(&NAVI10, &[buffer_store(v(1))], &[add(2, 8, 9)], overwrite, "0xff83");
    }
}

#[test]
fn vector_writes_wait_for_other_units_to_read() {
    assert_hazard(&NAVI10, &[scalar_load(0)], &[mark(0)], first_lane(s(100)), "s_mov_b32");
    let cmpx = Inst::new(Op::v_cmpx_eq_u32, &[EXEC], &[v(5), v(6)]);
    let reads_exec = [Inst::new(Op::s_mov_b64, &[Operand::sgpr(0, 2)], &[EXEC])];
    assert_hazard(&NAVI10, &reads_exec, &[compare(Operand::sgpr(8, 2))], cmpx, "0xff9e");
}

#[test]
fn lds_and_vector_memory_keep_their_order_across_a_branch() {
    let found = |blocks: &[&[Inst]]| only(&["s_waitcnt_vscnt"], blocks, &NAVI10).len();
    assert_eq!(found(&[&[lds_load(0), load(1), END]]), 0);
    assert_eq!(found(&[&[lds_load(0), branch(2)], &[mark(0)], &[load(1), load(2), END]]), 1);
    assert_eq!(found(&[&[load(1), branch(2)], &[load(2)], &[lds_load(0), END]]), 1);
    assert_eq!(found(&[&[mark(0)], &[lds_load(0), load(1), branch(1)], &[END]]), 1);
    assert_eq!(found(&[&[lds_load(0), leave()]]), 1);
}

#[test]
fn scattered_addresses_keep_their_distance() {
    let scattered = sample(0, &[v(90), v(92)]);
    let writelane = Inst::new(Op::v_writelane_b32, &[v(5)], &[s(8), Operand::int(1), v(5)]);
    assert_slots(Chip::GFX1010, writelane, scattered, 1);
    assert_slots(Chip::GFX1010, writelane, sample(0, &[v(90), v(91)]), 0);
    assert_slots(Chip::GFX1030, clear(EXEC), long_sample(0), 1);
    assert_slots(Chip::GFX1030, clear(EXEC), scattered, 0);
    let clauses =
        |chip| only(&["s_clause"], &[&[scattered, sample(1, &[v(90), v(92)]), store(8), store(9)]], &on(chip)).len();
    assert_eq!([Chip::GFX1010, Chip::GFX1030, Chip::GFX1100].map(clauses), [0, 1, 2]);
}

#[test]
fn a_permutation_is_parted_from_cmpx_on_the_chips_that_need_it() {
    let cmpx = Inst::new(Op::v_cmpx_eq_u32, &[EXEC], &[v(5), v(6)]);
    let permute = Inst::new(Op::v_permlanex16_b32, &[v(0)], &[v(1), s(0), s(1)]);
    for chip in [Chip::GFX1010, Chip::GFX1201] {
        assert_hazard(&on(chip), &[cmpx], &[compare(Operand::sgpr(8, 2))], permute, "v_cmp_eq_u32_e64");
    }
    assert_eq!(remedies(&[&[cmpx, permute, END]], &on(Chip::GFX1030)), "");
}

#[test]
fn exports_run_at_a_raised_priority_and_pause() {
    let export = Inst::new(Op::exp, &[], &[v(0)]);
    let found = lines(&[&[export, export, mark(0), export, END]], &Settings { exports: true, ..on(Chip::GFX1150) });
    let found = Vec::from_iter(found.iter().map(|line| if line.starts_with("exp") { "exp" } else { line })).join("; ");
    let pause = "s_setprio 0; s_waitcnt_expcnt null, 0x0; s_nop 0; s_nop 0; s_setprio 2";
    let end = "s_setprio 0; s_nop 0; s_nop 0; s_endpgm";
    assert_eq!(found, format!("s_setprio 2; exp; exp; {pause}; s_movk_i32 s99, 0x0; exp; {end}"));
}

const NAVI48: Settings = on(Chip::GFX1201);

#[test]
fn results_in_a_pair_that_valu_has_read_are_waited_for() {
    let read = |source| Inst::new(Op::v_mov_b32, &[v(1)], &[source]);
    let (cure, vcc) = ([scalar_load(50)], Operand::VCC_LO.with_dwords(2));
    assert_hazard(&NAVI48, &[read(s(2)), clear(s(3))], &cure, copy(s(9), s(3)), "depctr_sa_sdst(0)");
    assert_hazard(&NAVI48, &[read(s(2)), first_lane(s(3))], &[copy(s(9), s(3))], read(s(3)), "depctr_va_sdst(0)");
    assert_hazard(&NAVI48, &[read(Operand::VCC_HI), compare(vcc)], &cure, read(Operand::VCC_LO), "depctr_va_vcc(0)");
    let unread = [clear(s(3)), read(s(3)), END];
    assert_eq!(remedies(&[&unread], &NAVI48), "");
    assert_eq!(remedies(&[&unread], &Settings { is_entered: true, ..NAVI48 }), "depctr_sa_sdst(0); depctr_sa_sdst(0)");
    assert_eq!(remedies(&[&[read(s(2)), clear(s(3)), leave()]], &NAVI48).matches("depctr_sa_sdst(0)").count(), 1);
}

#[test]
fn a_parameter_load_waits_for_memory_in_its_own_field() {
    let parameter = Inst::new(Op::lds_param_load, &[v(0)], &[]);
    let found = |data| lines(&[&[store(data), parameter]], &NAVI48)[1..].join("; ");
    assert_eq!(found(0), "ds_param_load v0, attr0.x wait_va_vdst:15 wait_vm_vsrc:0");
    assert_eq!(found(1), "ds_param_load v0, attr0.x wait_va_vdst:15 wait_vm_vsrc:1");
}
