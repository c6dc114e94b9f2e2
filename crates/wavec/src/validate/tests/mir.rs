use super::{assert_fires, edited, validator};
use crate::Error;
use crate::mir::Program;
use crate::text::mir::parse;

/// A divergent `if` with two arms, then whole-wave mode, then a loop.
const PROGRAM: &str = "
    %s = argument s0
    %v = argument v0
    if_lanes_clear @second _, %v {logical}
    exec = v_cmpx_eq_u32 0, %v
    if_exec_zero @turn {linear}
    %s_first = s_not_b32 %s
    %v_first = v_not_b32 %s_first
    goto @end %v_first {logical}
    goto @turn {linear}
    label @turn {linear}
    %s_turn = s_not_b32 %s
    exec = s_not_b32 exec
    label @second {logical}
    %v_pairx2 = ds_load_b64 %v
    goto @end %v_pairx2[1] {linear logical}
    label @end %v_merged {linear logical}
    exec = s_mov_b32 -1
    %m_saved = whole_wave %v_merged
    %l = v_mov_b32 %v_merged
    exec = s_mov_b32 %m_saved
    goto @loop %s_turn {linear logical}
    label @loop %s_count {linear logical}
    %l = v_add_nc_u32 %l, %l {updates}
    %s_next = s_add_u32 %s_count, 1
    s_cmp_eq_u32 %s_next, 9
    if_scc_set @done {linear logical}
    goto @loop %s_next {linear logical}
    label @done {linear logical}
    s_endpgm
";

/// Checks a program after `pass` has changed it.
fn check(mir: &str, pass: impl FnOnce(&mut Program)) -> Result<(), Error> {
    let (mut program, mut validator) = (parse(mir).unwrap(), validator());
    validator.remember(&program);
    pass(&mut program);
    validator.mir("a pass", &program)
}

#[track_caller]
fn assert_all_fire(edits: &[(&str, &str, &str)]) {
    check(PROGRAM, |_| ()).unwrap();
    for (old, new, reason) in edits {
        assert_fires(check(&edited(PROGRAM, old, new), |_| ()), reason);
    }
}

#[test]
fn definitions_dominate_along_their_own_graph() {
    assert_all_fire(&[
        (
            "ds_load_b64 %v",
            "ds_load_b64 %v_first",
            "after a pass: instruction 11, `%v5x2 = ds_load_b64 %v3`: %v3 is not",
        ),
        ("@loop %s_turn", "@loop %s_first", "not defined on every Linear path"),
        ("whole_wave %v_merged", "whole_wave %v_first", "not defined on every Logical path"),
        ("%s_turn = s_not_b32 %s", "%s_turn = v_readfirstlane_b32 %v", "the Logical graph does not reach it"),
        ("%s_next = s_add_u32", "%s = s_add_u32", "defined twice"),
        ("%l, %l {updates}", "%l, %l", "defined twice"),
        ("%l, %l {updates}", "%v, %v {updates}", "does not read what it updates"),
    ]);
}

#[test]
fn labels_and_edges() {
    assert_all_fire(&[
        ("goto @turn {linear}", "", "the Linear graph falls through"),
        ("goto @turn {linear}", "goto @nowhere {linear}", "its label is not placed"),
        ("goto @turn {linear}", "goto @turn", "in neither graph"),
        ("goto @turn {linear}", "goto @second {linear}", "its label is not in its graph"),
        ("label @done", "label @loop", "placed twice"),
        ("@second _, %v {logical}", "@end _, _ {linear logical}", "does not suit its graphs"),
        ("goto @end %v_first", "goto @end", "0 sources for 1 parameters"),
        ("%v_pairx2[1]", "%v_pairx2", "not one word"),
        ("@loop %s_turn", "@loop %v", "a VGPR is passed to an SGPR"),
        ("label @end %v_merged", "label @end %s_merged", "a scalar parameter needs both graphs"),
        ("if_scc_set @done {linear logical}", "if_scc_set @second {logical}", "does not suit its graphs"),
        ("exec = s_not_b32 exec", "goto @done {linear}", "the wave never gets here"),
        ("s_endpgm", "", "runs off the end"),
    ]);
    let into_loop =
        "if_exec_zero @b {linear}\ngoto @a {linear}\nlabel @a {linear}\ngoto @b {linear}\nlabel @b {linear}";
    assert_fires(check(&format!("{into_loop}\ngoto @a {{linear}}"), |_| ()), "does not dominate it");
}

#[test]
fn operands() {
    assert_all_fire(&[
        ("%s_turn = s_not_b32 %s", "%s_turn = copy %s, %s", "do not suit its opcode"),
        ("%s_turn = s_not_b32 %s", "0x1 = s_not_b32 %s", "neither a temporary nor a register"),
        ("ds_load_b64 %v", "ds_load_b64 %h.h", "only a word has halves"),
    ]);
    assert_fires(check(PROGRAM, |program| program.operands[1].len = 2), "past the end of its tuple");
    assert_fires(check(PROGRAM, |program| program.operands[1].id = 0), "not of its temporary's bank");
    assert_fires(check(PROGRAM, |program| program.operands[1].id = 1000), "does not exist");
    assert_fires(check(PROGRAM, |program| program.temps[1].renamed = 3), "has been replaced");
}

#[test]
fn scc() {
    assert_all_fire(&[("%s_next = s_add_u32", "%s_next = s_addc_u32", "SCC is not defined")]);
    let mir = "%s = argument s0\n%s1 = s_not_b32 %s\ns_cmp_eq_u32 %s, 0\n%s2 = s_cselect_b32 1, 2\ns_endpgm";
    check(mir, |_| ()).unwrap();
    assert_fires(check(mir, |program| program.insts.swap(0, 1)), "SCC comes from another instruction");
}

#[test]
fn whole_wave_mode() {
    assert_all_fire(&[
        ("%l = v_mov_b32", "%v_copy = v_mov_b32", "writes an ordinary VGPR in whole-wave mode"),
        ("%l = v_mov_b32 %v_merged", "%l = v_mov_b32 %v", "did not name its source"),
        ("exec = s_mov_b32 %m_saved", "", "whole-wave mode has not ended"),
    ]);
}

#[test]
fn the_forms_of_a_jump_and_of_the_start_of_a_linear_vgpr() {
    const PART: &str = "
        %s = argument s0
        %v = argument v0
        %h = v_cvt_f16_f32 %v
        %l_started = copy %v
        %l_empty = copy _
        %s_addressx2 = s_mov_b64 0
        v0, v1, s4 = jump %s_addressx2, %l_started, _, %s
    ";
    check(PART, |_| ()).unwrap();
    for (old, new, reason) in [
        ("jump %s_addressx2", "jump %s", "not a pair of SGPRs"),
        ("v0, v1, s4", "v0, v0, s4", "two arguments are for one register"),
        ("v0, v1, s4", "v0, v1, m0", "not for one ordinary register"),
        ("v0, v1, s4", "v0, %v_other, s4", "no fixed register"),
        ("_, %s", "_, %v", "a VGPR is passed to an SGPR"),
        ("_, %s", "_", "do not suit its opcode"),
        ("copy %v", "copy %h", "another size"),
        ("copy %v", "copy %s_addressx2", "do not suit its opcode"),
        ("copy %v", "copy %v, %v", "do not suit its opcode"),
        ("%l_empty =", "%l_started, %l_empty =", "do not suit its opcode"),
        ("%l_empty =", "%l_started =", "defined twice"),
    ] {
        assert_fires(check(&edited(PART, old, new), |_| ()), reason);
    }
}
