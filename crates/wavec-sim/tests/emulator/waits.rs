//! Each rule of the wait counters, broken and kept.

use crate::rig::*;
use wavec_isa::{Fields, Image, Inst, Op, Operand};
use wavec_sim::Problem;

fn missing(rig: &Rig, program: &[Inst]) -> Option<String> {
    match rig.problem(program)? {
        Problem::MissingWait { register, .. } => Some(register),
        other => panic!("{other}"),
    }
}

fn read(register: Operand) -> Inst {
    op(Op::v_mov_b32, v(20), &[register])
}

fn scalar_load(result: Operand) -> Inst {
    op(Op::s_load_b32, result, &[POINTER, Operand::NULL])
}

fn lds_load(result: Operand) -> Inst {
    op(Op::ds_load_b32, result, &[v(0)])
}

#[test]
fn a_fault_names_the_instruction_the_load_and_the_wave() {
    let fault = wave32().run(&[bare(Op::s_nop), load(v(1)), read(v(1))]).err().unwrap();
    assert_eq!(
        fault.to_string(),
        "v1 is used before the load at 0x4 has been waited for: `v_mov_b32_e32 v20, v1` at 0xc, in wave 0 of workgroup [0, 0, 0]"
    );
}

#[test]
fn vector_loads_finish_in_order() {
    let after = |count, register| missing(&wave32(), &[load(v(1)), load(v(2)), wait(count, 63), read(register)]);
    assert_eq!(after(1, v(1)), None);
    assert_eq!(after(1, v(2)).unwrap(), "v2");
    assert_eq!(after(2, v(1)).unwrap(), "v1");
    assert_eq!(after(0, v(2)), None);
}

#[test]
fn stores_do_not_count_among_loads() {
    let store = op(Op::buffer_store_b32, NONE, &[BUFFER, NONE, int(0), v(0)]);
    assert_eq!(missing(&wave32(), &[load(v(1)), store, wait(1, 63), read(v(1))]).unwrap(), "v1");
}

#[test]
fn only_zero_proves_a_scalar_load() {
    let after = |count| missing(&wave32(), &[scalar_load(s(8)), scalar_load(s(9)), wait(63, count), read(s(8))]);
    assert_eq!(after(1).unwrap(), "s8");
    assert_eq!(after(0), None);
}

#[test]
fn a_later_scalar_load_may_overtake_an_lds_load() {
    let after = |second| missing(&wave32(), &[lds_load(v(1)), second, wait(63, 1), read(v(1))]);
    assert_eq!(after(scalar_load(s(8))).unwrap(), "v1");
    assert_eq!(after(lds_load(v(2))), None);
}

#[test]
fn only_the_same_path_may_overwrite_a_result() {
    let rig = wave32();
    assert_eq!(missing(&rig, &[load(v(1)), load(v(1))]), None);
    assert_eq!(missing(&rig, &[lds_load(v(1)), lds_load(v(1))]), None);
    assert_eq!(missing(&rig, &[load(v(1)), lds_load(v(1))]).unwrap(), "v1");
    assert_eq!(missing(&rig, &[load(v(1)), set(v(1), 0)]).unwrap(), "v1");
    assert_eq!(missing(&rig, &[scalar_load(s(8)), scalar_load(s(8))]).unwrap(), "s8");
}

#[test]
fn idle_lanes_of_a_load_need_the_wait_too() {
    let program = [set(Operand::EXEC_LO, 1), load(v(1)), set(Operand::EXEC_LO, 2), set(v(1), 0)];
    assert_eq!(missing(&wave32(), &program).unwrap(), "v1");
}

#[test]
fn samples_keep_their_place_among_loads_only_if_rsrc1_says_so() {
    let null_image: Vec<_> = (8..16).map(|index| set(s(index), 0)).collect();
    let sample = op(Op::image_sample_lz, v(1), &[Operand::sgpr(8, 8), Operand::sgpr(8, 4), NONE, v(0)]);
    let sample = Inst { fields: Fields::Image(Image { dmask: 1, ..Image::default() }), ..sample };
    let program = [&null_image[..], &[sample, load(v(2)), wait(1, 63), read(v(1))]].concat();
    assert_eq!(missing(&wave32(), &program), None);
    assert_eq!(missing(&wave32().toggle(MEMORY_ORDERED), &program).unwrap(), "v1");
    assert_eq!(missing(&wave32(), &[&null_image[..], &[sample, load(v(1))]].concat()).unwrap(), "v1");
}

#[test]
fn a_wait_is_missed_on_a_back_edge() {
    let back = Inst::immediate(Op::s_branch, -4i16 as u16);
    assert_eq!(missing(&wave32(), &[read(v(1)), load(v(1)), back]).unwrap(), "v1");
}

#[test]
fn an_indexed_move_waits_for_the_register_that_it_reaches() {
    let from = |index| missing(&wave32(), &[load(v(3)), set(Operand::M0, index), op(Op::v_movrels_b32, v(9), &[v(1)])]);
    assert_eq!(from(2).unwrap(), "v3");
    assert_eq!(from(1), None);
}

#[test]
fn lds_writes_are_ordered_before_a_barrier() {
    let store = op(Op::ds_store_b32, NONE, &[v(0), v(0)]);
    let with_between = |rig: Rig, between| rig.problem(&[store, between, bare(Op::s_barrier)]);
    let (unfinished, sources_read) = (Some(Problem::UnfinishedLdsWrite(0)), depctr(0xffe3));
    assert_eq!(with_between(wave32().waves(2), bare(Op::s_nop)), unfinished);
    assert_eq!(with_between(wave32(), bare(Op::s_nop)), None);
    assert_eq!(with_between(wave32().waves(2), sources_read), None);
    assert_eq!(with_between(wave32().waves(2).toggle(WGP_MODE), sources_read), unfinished);
    assert_eq!(with_between(wave32().waves(2).toggle(WGP_MODE), wait(63, 0)), None);
}
