//! The allocator's output is tampered with.

use super::assert_fires;
use crate::tests::{Allocated, options};
use wavec_isa::Op::{self, *};
use wavec_isa::{Fields, Inst, Memory, Operand};

/// Changes the last instruction with this opcode.
#[track_caller]
fn assert_caught(mir: &str, op: Op, tamper: impl FnOnce(&mut Inst), reason: &str) {
    let mut options = options();
    (options.debug.max_vgprs, options.debug.max_sgprs) = (Some(32), Some(32));
    let mut allocated = Allocated::new(mir, options);
    allocated.check().unwrap();
    tamper(allocated.code.insts.iter_mut().rfind(|inst| inst.op == op).unwrap_or_else(|| panic!("there is no {op}")));
    assert_fires(allocated.check(), reason);
}

fn vgpr(index: u16) -> Operand {
    Operand::vgpr(index, 1)
}

const STRAIGHT: &str = "
    %s = argument s0
    %v = argument v0
    %v_pairx2 = ds_load_b64 %v
    %h_low = v_cvt_f16_f32 %v
    %h_high = v_cvt_f16_f32 %s
    %h_sum = v_sub_f16 %h_low, %h_high
    %v_early = v_not_b32 %v_pairx2[0] {early_clobber}
    %v_constant = copy 0x12345
    %v_sum = v_add3_u32 0x777, %v_constant, %v_early
    ds_store_b16 %v_sum, %h_sum
    ds_store_b64 %v, %v_pairx2
    s_endpgm";

#[test]
fn sources_and_results() {
    let caught = |op, tamper: fn(&mut Inst), reason| assert_caught(STRAIGHT, op, tamper, reason);
    caught(
        ds_store_b64,
        |inst| inst.src[0] = inst.src[1].word(0),
        "after register allocation: instruction 8, `ds_store",
    );
    caught(ds_store_b64, |inst| inst.src[1] = inst.src[1].word(0), "another size");
    caught(v_sub_f16, |inst| inst.src.swap(0, 1), "does not hold %h");
    caught(v_add3_u32, |inst| inst.dst[0] = vgpr(0), "does not hold");
    caught(v_add3_u32, |inst| inst.dst[0] = Operand::sgpr(0, 1), "in another class");
    caught(v_add3_u32, |inst| inst.dst[0] = vgpr(99), "v99 is beyond");
    caught(v_add3_u32, |inst| inst.literal = 1, "source 0 is not what the MIR says");
    caught(v_not_b32, |inst| inst.dst[0] = inst.src[0], "an early result overlaps a source");
    caught(v_mov_b32, |inst| inst.literal += 0x10000, "does not hold");
    caught(v_mov_b32, |inst| inst.op = v_not_b32, "something other than a move");
}

const SWAPPING_LOOP: &str = "
    %s = argument s0
    %v = argument v0
    %v_other = v_not_b32 %v
    %v_kept = v_bfrev_b32 %v
    goto @loop %v, %v_other {linear logical}
    label @loop %v_a, %v_b {linear logical}
    ds_store_2addr_b32 %v_a, %v_b, %v_kept
    %v_late = ds_load_b32 %v_a {volatile}
    s_cmp_eq_u32 %s, 0
    if_scc_set @end {linear logical}
    goto @loop %v_b, %v_a {linear logical}
    label @end {linear logical}
    s_endpgm";

#[test]
fn back_edges_and_branches() {
    let caught = |op, tamper: fn(&mut Inst), reason| assert_caught(SWAPPING_LOOP, op, tamper, reason);
    caught(v_swap_b32, |inst| inst.op = v_mov_b32, "does not hold");
    // Only the next iteration misses the value.
    caught(ds_load_b32, |inst| inst.dst[0] = vgpr(2), "v2 does not hold");
    caught(s_cbranch_scc1, |inst| inst.op = s_cbranch_scc0, "has another condition");
    caught(s_branch, |inst| inst.literal = 0, "goes elsewhere");
}

/// Lanes leave twice with different values, and the second time have to copy.
const PARKING: &str = "
    %s = argument s0
    %v = argument v0
    %m_first = v_cmp_eq_u32 0, %v
    if_lanes_set @end %v, _ {logical}
    %s_copy = copy %s
    exec = s_and_not1_b32 exec, %m_first
    %v_second = v_not_b32 %s_copy
    %m_second = v_cmp_eq_u32 %s, %v
    if_lanes_set @end %v_second, %m_second {logical}
    exec = s_and_not1_b32 exec, %m_second
    goto @end %v {linear logical}
    label @end %v_merged {linear logical}
    %s_all = copy 0x12345
    exec = s_mov_b32 %s_all
    %m_saved = whole_wave %v_merged
    %s_inside = copy 0x7
    %l = v_add_nc_u32 %s_inside, %v_merged
    %l_copy = copy %l
    exec = s_mov_b32 %m_saved
    %l_late = copy %l_copy
    ds_store_2addr_b32 %v_merged, %l, %l_copy
    s_endpgm";

#[test]
fn lanes_that_are_elsewhere() {
    let caught = |op, tamper: fn(&mut Inst), reason| assert_caught(PARKING, op, tamper, reason);
    caught(s_and_saveexec_b32, |inst| inst.op = s_and_not0_saveexec_b32, "narrowed to other lanes");
    caught(s_and_saveexec_b32, |inst| inst.src[0] = Operand::sgpr(0, 1), "s0 does not hold %m");
    caught(s_and_saveexec_b32, |inst| inst.dst[0] = Operand::sgpr(0, 1), "exec is not restored");

    let mut allocated = Allocated::new(PARKING, options());
    let ranges = allocated.trace.ranges();
    for (position, reason) in [(2, "lanes that are leaving"), (10, "lanes that arrive"), (13, "parked lanes")] {
        let copy = ranges[position + 1].start;
        let move_to_vgpr = Inst::new(v_mov_b32, &[vgpr(1)], &[Operand::int(0)]);
        let original = std::mem::replace(&mut allocated.code.insts[copy], move_to_vgpr);
        assert_fires(allocated.check(), reason);
        allocated.code.insts[copy] = original;
    }
}

#[test]
fn a_copy_under_a_partial_exec_loses_a_linear_vgpr() {
    let mir = PARKING
        .replace("%l, %l_copy", "%l, %l_late")
        .replace("ds_store_2addr_b32 %v_merged,", "ds_store_2addr_b32 %l_copy,");
    assert_fires(Allocated::new(&mir, options()).check(), "does not hold %l");
}

#[test]
fn spills() {
    let each = |line: fn(usize) -> String| (0..40).map(line).collect::<String>();
    let mir = format!(
        "%s = argument s0\n%v = argument v0\n{}{}s_endpgm",
        each(|index| format!("%s{index} = s_add_u32 %s, {index}\n%v{index} = v_add_nc_u32 {index}, %v\n")),
        each(|index| format!("exec = s_or_b32 exec, %s{index}\nds_store_b32 %v, %v{index}\n")),
    );
    let at = |offset| move |inst: &mut Inst| inst.fields = Fields::Memory(Memory { offset, ..Default::default() });
    let other_slot = |inst: &mut Inst| at(if inst.memory().offset == 0 { 4 } else { 0 })(inst);
    assert_caught(&mir, scratch_load_b32, other_slot, "does not hold %v");
    assert_caught(&mir, scratch_store_b32, at(4000), "not that of a spill slot");
    assert_caught(&mir, v_readlane_b32, |inst| inst.src[1] = Operand::int(31), "does not hold %s");
    assert_caught(&mir, v_writelane_b32, |inst| inst.src[1] = Operand::int(32), "no such lane");
    assert_caught(&mir, v_writelane_b32, |inst| inst.dst[0] = vgpr(1), "spilled to an ordinary VGPR");
}
