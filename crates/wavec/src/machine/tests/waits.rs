use super::*;
use crate::machine::{Accesses, wait_for};

fn waits_with(blocks: &[&[Inst]], settings: &Settings) -> String {
    only(&["s_waitcnt ", "s_waitcnt_vscnt", "s_sendmsg"], blocks, settings).join("; ").replace("s_waitcnt ", "")
}

fn waits(blocks: &[&[Inst]]) -> String {
    waits_with(blocks, &PLAIN)
}

fn read(register: Operand) -> Inst {
    Inst::new(Op::v_mov_b32, &[v(50)], &[register])
}

#[test]
fn later_loads_may_stay_outstanding() {
    let insts = [load(0), load(1), store(9), load(2), read(v(0)), read(v(0)), read(v(2)), read(v(1)), END];
    assert_eq!(waits(&[&insts]), "vmcnt(2); vmcnt(0)");
    let many: Vec<_> = (0..70).map(|index| load(index + 110)).chain([read(v(110)), END]).collect();
    assert_eq!(waits(&[&many]), "vmcnt(62)");
}

#[test]
fn any_word_of_a_range_counts() {
    let wide = Inst::new(Op::global_load_b128, &[Operand::vgpr(30, 4)], &[Operand::vgpr(100, 2)]);
    assert_eq!([29, 30, 33, 34].map(|index| waits(&[&[wide, read(v(index)), END]])), ["", "vmcnt(0)", "vmcnt(0)", ""]);
}

#[test]
fn scalar_loads_finish_in_any_order() {
    assert_eq!(waits(&[&[scalar_load(0), scalar_load(1), lds_load(0), read(s(0)), END]]), "lgkmcnt(0)");
    assert_eq!(waits(&[&[lds_load(0), scalar_load(1), lds_load(1), read(v(0)), read(s(1))]]), "lgkmcnt(1); lgkmcnt(0)");
    assert_eq!(waits(&[&[scalar_load(0), scalar_load(0), END]]), "lgkmcnt(0)");
}

#[test]
fn overwriting_waits_unless_the_order_is_sure() {
    let sample = sample(0, &[v(9)]);
    let after_load = |second| waits(&[&[load(0), second, END]]);
    assert_eq!([load(0), add(0, 1, 2), sample, lds_load(0)].map(after_load), ["", "vmcnt(0)", "vmcnt(0)", "vmcnt(0)"]);
}

#[test]
fn exports_hold_their_sources_and_exec() {
    let export = Inst::new(Op::exp, &[], &[v(0)]);
    let narrow = Inst::new(Op::s_and_saveexec_b32, &[s(0)], &[s(1)]);
    assert_eq!(
        [read(v(0)), add(0, 1, 2), narrow].map(|next| waits(&[&[export, next]])),
        ["", "expcnt(0)", "expcnt(0)"]
    );
}

#[test]
fn interpolation_waits_in_its_own_field() {
    let parameter = |dst| Inst::new(Op::lds_param_load, &[v(dst)], &[]);
    let interpolate = Inst::new(Op::v_interp_p10_f32, &[v(5)], &[v(0), v(2), v(0)]);
    let found = only(&["s_waitcnt", "v_"], &[&[parameter(0), parameter(1), interpolate, END]], &PLAIN);
    assert_eq!(found, ["v_interp_p10_f32 v5, v0, v2, v0 wait_exp:1"]);
}

#[test]
fn a_join_takes_the_path_with_fewest_later_loads() {
    let diamond = |left: &[Inst], right: &[Inst]| {
        waits(&[&[load(0), branch(2)], &[left, &[jump(3)]].concat(), right, &[read(v(0)), END]])
    };
    assert_eq!(diamond(&[load(1), load(2)], &[load(3)]), "vmcnt(1)");
    assert_eq!(diamond(&[read(v(0))], &[mark(0)]), "vmcnt(0); vmcnt(0)");
    assert_eq!(diamond(&[read(v(0))], &[read(v(0))]), "vmcnt(0); vmcnt(0)");
}

#[test]
fn loads_and_stores_come_round_a_back_edge() {
    assert_eq!(waits(&[&[mark(0)], &[read(v(0)), load(0), load(1), branch(1)], &[END]]), "vmcnt(1)");
    let body: Vec<_> = wait_for(Accesses::all()).chain([load(0), store(1), branch(1)]).collect();
    assert_eq!(waits(&[&[mark(0)], &body, &[END]]), "vmcnt(0); s_waitcnt_vscnt null, 0x0");
}

/// Each loop leaves at its top, so the load gets out by one level a round.
#[test]
fn a_load_leaves_any_depth_of_loops() {
    for depth in [3, 200] {
        let mut blocks: Vec<_> = (0..depth).map(|level| vec![mark(level), branch(2 * depth - level)]).collect();
        blocks.push(vec![load(0), jump(depth - 1)]);
        blocks.extend((0..depth - 1).rev().map(|level| vec![mark(level), jump(level)]));
        blocks.push(vec![read(v(0)), END]);
        let found = lines(&blocks.iter().map(Vec::as_slice).collect::<Vec<_>>(), &PLAIN);
        // Too deep for exact counts, the wait may come as early as the outermost header.
        let is_wait = |line: &String| line.starts_with("s_waitcnt vmcnt(0)");
        assert!(is_wait(&found[found.len() - 3]) || depth > 3 && is_wait(&found[1]), "{found:?}");
    }
}

#[test]
fn fences_merge_with_other_waits_or_vanish() {
    let fence: Vec<_> = wait_for(Accesses::LDS_AND_SCALAR | Accesses::STORES).collect();
    assert_eq!(waits(&[&[load(0)], &fence, &[END]]), "");
    assert_eq!(waits(&[&[load(0), lds_load(1)], &fence, &[read(v(0)), read(v(1)), END]]), "vmcnt(0) lgkmcnt(0)");
    assert_eq!(waits(&[&[store(0), branch(2)], &fence, &[END]]), "s_waitcnt_vscnt null, 0x0");
}

#[test]
fn forced_waits_follow_every_access() {
    let found =
        waits_with(&[&[load(0), load(1), store(2), scalar_load(0), END]], &Settings { force_waits: true, ..PLAIN });
    assert_eq!(found, "vmcnt(0); vmcnt(0); s_waitcnt_vscnt null, 0x0; lgkmcnt(0)");
}

#[test]
fn vgprs_are_released_only_behind_stores_to_memory() {
    let settings = Settings { release_vgprs: true, ..PLAIN };
    assert_eq!(
        lines(&[&[store(0), END]], &settings)[1..],
        ["s_nop 0", "s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)", "s_endpgm"]
    );
    let spill = Inst::new(Op::scratch_store_b32, &[], &[Operand::NONE, Operand::NONE, v(0)]);
    assert_eq!(waits_with(&[&[load(0), END]], &settings), "");
    assert_eq!(waits_with(&[&[spill, store(0), END]], &settings), "");
}
