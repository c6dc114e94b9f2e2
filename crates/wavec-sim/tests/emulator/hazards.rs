//! Each hazard, left open and closed by each of its remedies.

use crate::rig::*;
use wavec_isa::{Inst, Op, Operand};
use wavec_sim::{Hazard, Problem};

pub const VA_VDST: u16 = 0x0fff;
pub const SA_SDST: u16 = 0xfffe;
pub const VA_SDST: u16 = 0xf1ff;
const VA_VCC: u16 = 0xfffd;

pub fn hazard(rig: Rig, parts: &[&[Inst]]) -> Option<Hazard> {
    match rig.problem(&parts.concat())? {
        Problem::Hazard(hazard) => Some(hazard),
        other => panic!("{other}"),
    }
}

fn fillers(count: usize) -> Vec<Inst> {
    vec![op(Op::v_mov_b32, v(20), &[int(0)]); count]
}

#[test]
fn permlane_after_cmpx() {
    let cmpx = op(Op::v_cmpx_eq_u32, Operand::EXEC_LO, &[v(0), v(0)]);
    let permlane = op(Op::v_permlane16_b32, v(1), &[v(0), int(0), int(0)]);
    let between = |between: &[Inst]| hazard(wave32(), &[&[cmpx], between, &[permlane]]);
    assert_eq!(between(&[bare(Op::s_nop)]), Some(Hazard::CmpxPermlane));
    assert_eq!(between(&[bare(Op::v_nop)]), None);
}

#[test]
fn use_of_a_transcendental() {
    let rcp = |result| op(Op::v_rcp_f32, v(result), &[v(0)]);
    let between = |between: &[Inst]| hazard(wave32(), &[&[rcp(1)], between, &[op(Op::v_mov_b32, v(2), &[v(1)])]]);
    for open in [&[][..], &fillers(5), &[rcp(3)], &[bare(Op::s_nop); 9], &[depctr(SA_SDST)], &[bare(Op::s_branch)]] {
        assert_eq!(between(open), Some(Hazard::TransUse));
    }
    for closed in [&fillers(6)[..], &[rcp(3), rcp(4)], &[depctr(VA_VDST)], &[load(v(5))]] {
        assert_eq!(between(closed), None);
    }
}

#[test]
fn partial_forwarding() {
    let write = |index| [op(Op::v_mov_b32, v(index), &[int(1)])];
    let exec = [op(Op::s_mov_b32, Operand::EXEC_LO, &[int(-1)])];
    let add = [op(Op::v_add_nc_u32, v(3), &[v(1), v(2)])];
    let run = |rig, first: &[Inst], second: &[Inst]| hazard(rig, &[&write(1), first, &exec, &write(2), second, &add]);
    assert_eq!(run(wave64(), &[], &[]), Some(Hazard::PartialForwarding));
    assert_eq!(run(wave64(), &fillers(2), &fillers(4)), Some(Hazard::PartialForwarding));
    assert_eq!(run(wave64(), &fillers(3), &[]), None);
    assert_eq!(run(wave64(), &[], &fillers(5)), None);
    assert_eq!(run(wave64(), &[], &[depctr(VA_VDST)]), None);
    assert_eq!(run(wave32(), &[], &[]), None);
    assert_eq!(hazard(wave64(), &[&write(1), &write(2), &exec, &add]), None);
}

#[test]
fn mask_rewritten_by_salu() {
    let run = |rig: Rig, before: &[Inst], after: &[Inst]| {
        let mask = Operand::sgpr(8, rig.dispatch.wave.mask_dwords());
        let select = [op(Op::v_cndmask_b32, v(1), &[v(0), v(0), mask])];
        hazard(rig, &[&select, before, &[set(s(8), 0)], after, &[op(Op::s_mov_b32, s(12), &[s(8)])]])
    };
    assert_eq!(run(wave64(), &[], &[]), Some(Hazard::MaskWrite));
    assert_eq!(run(wave64(), &fillers(9), &[depctr(VA_VDST)]), Some(Hazard::MaskWrite));
    assert_eq!(run(wave64(), &[], &[depctr(SA_SDST)]), None);
    assert_eq!(run(wave64(), &[op(Op::v_mov_b32, v(2), &[s(0)])], &[]), None);
    assert_eq!(run(wave32(), &[], &[]), None);
}

#[test]
fn mask_rewritten_by_valu() {
    let run = |mask: Operand, wait| {
        let select = op(Op::v_cndmask_b32, v(1), &[v(0), v(0), mask.with_dwords(2)]);
        hazard(wave64(), &[&[select, op(Op::v_cmp_eq_u32, mask.with_dwords(2), &[v(0), v(0)]), depctr(wait), select]])
    };
    assert_eq!(run(s(8), VA_VCC), Some(Hazard::MaskWrite));
    assert_eq!(run(s(8), VA_SDST), None);
    assert_eq!(run(Operand::VCC_LO, VA_SDST), Some(Hazard::MaskWrite));
    assert_eq!(run(Operand::VCC_LO, VA_VCC), None);
}

#[test]
fn matrix_result_as_a_factor() {
    let [a, b, c] = [0, 8, 16].map(|first| Operand::vgpr(first, 8));
    let wmma = |result, sources: [Operand; 3]| [op(Op::v_wmma_f32_16x16x16_f16, result, &sources)];
    assert_eq!(hazard(wave32(), &[&wmma(c, [a, a, c]), &wmma(b, [a, c, b])]), Some(Hazard::MatrixFactor));
    assert_eq!(hazard(wave32(), &[&wmma(c, [a, a, c]), &[bare(Op::v_nop)], &wmma(b, [a, c, b])]), None);
    assert_eq!(hazard(wave32(), &[&wmma(c, [a, b, c]), &wmma(c, [a, b, c])]), None);
}

#[test]
fn early_release_of_vgprs() {
    let release = [bare(Op::s_nop), Inst::immediate(Op::s_sendmsg, 3)];
    let spill = [op(Op::scratch_store_b32, NONE, &[NONE, NONE, v(0)])];
    let landed = [op(Op::s_waitcnt_vscnt, NONE, &[Operand::NULL])];
    assert_eq!(hazard(wave32(), &[&release[1..]]), Some(Hazard::ReleaseWithoutNop));
    assert_eq!(hazard(wave32(), &[&spill, &release]), Some(Hazard::ReleaseBeforeScratchStore));
    assert_eq!(hazard(wave32(), &[&spill, &landed, &release]), None);
    let used_after = wave32().problem(&[release[0], release[1], set(v(0), 0)]);
    assert_eq!(used_after, Some(Problem::RegisterOutOfRange { register: 0, allocated: 0 }));
}
