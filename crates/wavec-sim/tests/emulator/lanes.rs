//! What moves between lanes. `v0` holds each lane's number.

use crate::rig::*;
use wavec_isa::{Dpp, Op, Operand};
use wavec_sim::POISON;

fn moved(dpp: Dpp, exec: u32) -> Vec<u32> {
    let copy = modified(op(Op::v_mov_b32, v(1), &[v(0)]), |modifiers| modifiers.dpp = Some(dpp));
    wave32().lanes(&[set(Operand::EXEC_LO, exec), copy], v(1))
}

#[test]
fn dpp_rows() {
    let shift = |enabled, bound_ctrl, fetch_inactive| Dpp::Rows { control: 0x111, enabled, bound_ctrl, fetch_inactive };
    assert_eq!(moved(shift(0xff, false, false), !0), each(32, |lane| if lane % 16 == 0 { POISON } else { lane - 1 }));
    assert_eq!(moved(shift(0xff, true, false), !0)[15..18], [14, 0, 16]);
    assert_eq!(moved(shift(0x22, true, false), !0), each(32, |lane| if lane / 4 == 5 { lane - 1 } else { POISON }));
    assert_eq!(moved(shift(0xff, false, false), 0b1100)[2..4], [POISON, 2]);
    assert_eq!(moved(shift(0xff, false, true), 0b1100)[2..4], [1, 2]);
}

#[test]
fn dpp_eights() {
    let [a, b, c, _] = 0o0123_4567u32.to_le_bytes();
    assert_eq!(moved(Dpp::Eight { lanes: [a, b, c], fetch_inactive: false }, !0), each(32, |lane| lane ^ 7));
    assert_eq!(moved(Dpp::Eight { lanes: [a, b, c], fetch_inactive: false }, 1)[0], 0);
}

#[test]
fn permlanes() {
    let across = op(Op::v_permlanex16_b32, v(1), &[v(0), int(-1), int(0)]);
    assert_eq!(wave64().lanes(&[across], v(1)), each(64, |lane| (lane & 48 ^ 16) + if lane % 16 < 8 { 15 } else { 0 }));
    assert_eq!(wave64().lanes(&[op(Op::v_permlane64_b32, v(1), &[v(0)])], v(1)), each(64, |lane| lane ^ 32));
}

#[test]
fn the_crossbar_stays_within_each_half() {
    let gather = [set(v(1), 4 * 37), op(Op::ds_bpermute_b32, v(1), &[v(1), v(0)])];
    assert_eq!(wave64().lanes(&gather, v(1)), each(64, |lane| lane & 32 | 5));
    let swizzle = with(op(Op::ds_swizzle_b32, v(1), &[v(0)]), |fields| fields.offset = 16 << 10 | 0x1f);
    assert_eq!(wave64().lanes(&[swizzle], v(1)), each(64, |lane| lane ^ 16));
}

#[test]
fn a_comparison_clears_the_bits_of_inactive_lanes() {
    let program = [set(Operand::EXEC_LO, 0xf0), op(Op::v_cmp_gt_u32, Operand::VCC_LO, &[int(6), v(0)])];
    assert_eq!(wave32().lanes(&program, Operand::VCC_LO)[0], 0x30);
}

#[test]
fn matrices_lie_across_the_wave() {
    // A has its row number in column 0, and B its column number in row 0, so D[i][j] = i * j + 1.
    for (rig, rows) in [(wave32(), 2), (wave64(), 4)] {
        let mut program = vec![op(Op::v_and_b32, v(4), &[int(15), v(0)]), set(v(5), 0), set(v(6), 0), set(v(7), 0)];
        let (factors, result) = (Operand::vgpr(4, 4), Operand::vgpr(8, 16 / rows as u8));
        program.push(op(Op::v_wmma_i32_16x16x16_iu8, result, &[factors, factors, int(1)]));
        assert_eq!(rig.lanes(&program, v(11)), each(16 * rows, |lane| (3 * rows + lane / 16) * (lane % 16) + 1));
    }
}
