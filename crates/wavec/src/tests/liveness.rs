//! Dead code, deaths, and the scheduling of loads.

use super::assert_same;
use crate::mir::{Allowance, Liveness, Pressure, Scheduler};
use crate::text::mir::{parse, program};

const REGISTERS: Pressure = Pressure { sgprs: 100, vgprs: 256 };

fn without_dead_code(mir: &str) -> String {
    let mut parsed = parse(mir).unwrap();
    Liveness::default().remove_dead_code(&mut parsed, REGISTERS);
    program(&parsed).to_string().replace('!', "")
}

/// The deaths that `mir` marks are the ones that liveness finds.
#[track_caller]
fn assert_deaths(mir: &str) {
    let (mut parsed, mut liveness) = (parse(&mir.replace('!', "")).unwrap(), Liveness::default());
    liveness.remove_dead_code(&mut parsed, REGISTERS);
    liveness.mark_deaths(&mut parsed);
    assert_same(&program(&parsed).to_string(), mir);
}

/// The mnemonics in their new order, when `vgprs` may be live.
fn scheduled(mir: &str, vgprs: u32) -> String {
    let (mut parsed, mut liveness) = (parse(mir).unwrap(), Liveness::default());
    liveness.remove_dead_code(&mut parsed, REGISTERS);
    let most = Pressure { sgprs: 100, vgprs };
    Scheduler::default().schedule(
        &mut parsed,
        &liveness,
        Allowance { for_memory: most, for_memory_in_loops: most, for_others: most },
    );
    let text = program(&parsed).to_string();
    let is_mnemonic = |word: &&str| word.starts_with("v_") || word.starts_with("ds_");
    text.split_whitespace().filter(is_mnemonic).collect::<Vec<_>>().join(" ")
}

#[test]
fn unread_results_go_but_effects_and_scc_stay() {
    let needed = "
        %s0 = argument s0
        %v0 = argument v0
        %v1 = ds_load_b32 %v0 {volatile}
        %s1 = s_add_u32 %s0, 1
        %s2 = s_addc_u32 %s0, 0
        %v2 = copy %s2
        ds_store_b32 %v0, %v2";
    let dead = "%v3 = ds_load_b32 %v0\n%v4 = v_not_b32 %v3\ns_cmp_eq_u32 %s0, 0";
    assert_same(&without_dead_code(&format!("{needed}\n{dead}\ns_endpgm")), &format!("{needed}\ns_endpgm"));
}

#[test]
fn what_a_loop_reads_lives_through_all_of_it() {
    assert_deaths(
        "%s_limit = argument s0
         %v_address = argument v0
         goto @loop 0x0 {linear logical}
         label @loop %s_count {linear logical}
         %v_count = copy %s_count
         ds_store_b32 %v_address, %v_count!
         %s_next = s_add_u32 %s_count!, 1
         s_cmp_eq_u32 %s_next, %s_limit
         if_scc_set @end {linear logical}
         goto @loop %s_next {linear logical}
         label @end {linear logical}
         s_endpgm",
    );
}

#[test]
fn a_vgpr_dies_in_the_first_arm_where_an_sgpr_lives_on() {
    assert_deaths(
        "%s = argument s0
         %v = argument v0
         if_lanes_clear @second _, %v {logical}
         exec = v_cmpx_eq_u32 0, %v
         %v_first = v_add_nc_u32 %s, %v!
         goto @end %v_first {logical}
         goto @turn {linear}
         label @turn {linear}
         exec = s_not_b32 exec
         label @second {logical}
         %v_second = v_sub_nc_u32 %s!, %v!
         goto @end %v_second {linear logical}
         label @end %v_result {linear logical}
         exec = s_mov_b32 -1
         ds_store_b32 %v_result!, %v_result
         s_endpgm",
    );
}

/// Two loads, with the use of the first and `between` before the second.
fn two_loads(between: &str) -> String {
    format!(
        "%v0 = argument v0
         %v1 = ds_load_b32 %v0
         %v2 = v_not_b32 %v1
         {between}
         %v3 = v_add_nc_u32 4, %v0
         %v4 = ds_load_b32 %v3
         ds_store_b32 %v2, %v4
         s_endpgm"
    )
}

#[test]
fn a_load_moves_up_with_its_address_while_registers_allow() {
    assert_eq!(scheduled(&two_loads(""), 24), "v_add_nc_u32 ds_load_b32 ds_load_b32 v_not_b32 ds_store_b32");
    assert_eq!(scheduled(&two_loads(""), 2), "ds_load_b32 v_not_b32 v_add_nc_u32 ds_load_b32 ds_store_b32");
}

#[test]
fn a_load_passes_neither_a_store_to_its_memory_nor_a_change_of_exec() {
    for between in ["ds_store_b32 %v0, %v0", "exec = s_mov_b32 1"] {
        let order = scheduled(&two_loads(between), 24);
        assert!(order.ends_with("v_add_nc_u32 ds_load_b32 ds_store_b32"), "{order}");
    }
}
