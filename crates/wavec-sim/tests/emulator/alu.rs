//! Arithmetic, modifiers and float modes.

use crate::rig::*;
use wavec_isa::{Inst, Op, Operand};

const ONE: u32 = 0x3f80_0000;
const NAN: u32 = 0x7fc0_0000;
/// The inline constant 1.0.
const UNIT: Operand = Operand::new(242, 1);

fn on_registers(opcode: Op, count: u16) -> Inst {
    op(opcode, v(1), &(2..2 + count).map(v).collect::<Vec<_>>())
}

#[test]
fn vector_opcodes() {
    for (opcode, sources, expected) in [
        (Op::v_bfe_i32, &[0x0f00, 8, 4][..], u32::MAX),
        (Op::v_bfe_u32, &[u32::MAX, 0, 32], 0),
        (Op::v_alignbyte_b32, &[0x1122_3344, 0x5566_7788, 5], 0x4455_6677),
        (Op::v_perm_b32, &[0x1122_3344, 0x5566_8788, 0x0c0d_0804], 0x00ff_ff44),
        (Op::v_mul_i32_i24, &[0x12ff_ffff, 3], -3i32 as u32),
        (Op::v_sad_u32, &[-5i32 as u32, 0, 0], -5i32 as u32),
        (Op::v_cls_i32, &[0xffff_0000], 16),
        (Op::v_min_f32, &[0, 1 << 31], 1 << 31),
        (Op::v_max_f32, &[NAN, ONE], ONE),
        (Op::v_med3_f32, &[NAN, ONE, 0], 0),
        (Op::v_fract_f32, &[(-1e-20f32).to_bits()], ONE - 1),
        (Op::v_sin_f32, &[0.25f32.to_bits()], ONE),
        (Op::v_cos_f32, &[0.25f32.to_bits()], 0),
        (Op::v_cvt_i32_f32, &[NAN], 0),
        (Op::v_cvt_pk_rtz_f16_f32, &[65520f32.to_bits(), ONE + 0x1fff], 0x3c00_7bff),
        (Op::v_cvt_pk_u8_f32, &[300f32.to_bits(), 1, 0], 0xff00),
        (Op::v_mul_dx9_zero_f32, &[0, NAN], 0),
        (Op::v_dot4_u32_u8, &[0x01ff_0203, 0x0102_0304, 1], 1 + 510 + 6 + 12 + 1),
        (Op::v_dot2_f16_f16, &[0x4000_3c00, 0x4200_4000, 0x3c00], 0xaaaa_4880),
    ] {
        assert_eq!(wave32().compute(on_registers(opcode, sources.len() as u16), sources), expected, "{opcode}");
    }
}

#[test]
fn scalar_opcodes() {
    for (opcode, [a, b], expected) in [
        (Op::s_add_u32, [u32::MAX, 1], [0, 1]),
        (Op::s_add_i32, [u32::MAX, 1], [0, 0]),
        (Op::s_add_i32, [i32::MAX as u32, 1], [1 << 31, 1]),
        (Op::s_sub_u32, [1, 2], [u32::MAX, 1]),
        (Op::s_lshl4_add_u32, [1 << 28, 5], [5, 1]),
        (Op::s_lshl_b32, [2, 31], [0, 0]),
        (Op::s_bfe_i32, [0x80, 4 << 16 | 4], [-8i32 as u32, 1]),
        (Op::s_min_i32, [u32::MAX, 1], [u32::MAX, 1]),
        (Op::s_min_u32, [u32::MAX, 1], [1, 0]),
        (Op::s_absdiff_i32, [1 << 31, 1], [i32::MAX as u32, 1]),
    ] {
        let program =
            [set(s(8), a), set(s(9), b), op(opcode, s(8), &[s(8), s(9)]), op(Op::s_mov_b32, s(9), &[Operand::SCC])];
        assert_eq!([s(8), s(9)].map(|register| wave32().lanes(&program, register)[0]), expected, "{opcode}");
    }
}

#[test]
fn a_half_result_keeps_the_other_half() {
    let add = |result| op(Op::v_add_f16, result, &[UNIT, v(2).high_half()]);
    assert_eq!(wave32().compute(add(v(1)), &[0x4000_0000]), 0xaaaa_4200);
    assert_eq!(wave32().compute(add(v(1).high_half()), &[0x4000_0000]), 0x4200_aaaa);
}

#[test]
fn packed_and_mixed_sources_follow_op_sel() {
    let packed = modified(op(Op::v_pk_add_f16, v(1), &[v(2), UNIT]), |m| (m.op_sel, m.op_sel_hi, m.abs) = (1, 0, 1));
    assert_eq!(wave32().compute(packed, &[0x4000_4400]), 0xc200_4200);
    let mixed = modified(on_registers(Op::v_fma_mix_f32, 3), |m| (m.op_sel, m.op_sel_hi, m.abs) = (1, 3, 1));
    assert_eq!(wave32().compute(mixed, &[0xc000_0000, 0x4200, ONE]), 7f32.to_bits());
}

#[test]
fn denormals_follow_the_mode_but_not_in_transcendentals() {
    let (flushing, keeping) = (wave32(), wave32().toggle(DENORMALS));
    assert_eq!(flushing.compute(on_registers(Op::v_add_f32, 2), &[1, 1]), 0);
    assert_eq!(keeping.compute(on_registers(Op::v_add_f32, 2), &[1, 1]), 2);
    assert_eq!(keeping.compute(on_registers(Op::v_sqrt_f32, 1), &[4]), 0);
    let switched = [Inst::immediate(Op::s_denorm_mode, 3), op(Op::v_add_f32, v(1), &[int(1), int(1)])];
    assert_eq!(flushing.lanes(&switched, v(1))[0], 2);
}

#[test]
fn rounding_follows_the_mode_of_the_results_width() {
    let convert =
        |mode| [Inst::immediate(Op::s_round_mode, mode), set(v(1), ONE + 1), op(Op::v_cvt_f16_f32, v(1), &[v(1)])];
    assert_eq!([0, 1, 1 << 2].map(|mode| wave32().lanes(&convert(mode), v(1))[0] & 0xffff), [0x3c00, 0x3c00, 0x3c01]);
}

#[test]
fn output_modifiers() {
    let doubled = modified(on_registers(Op::v_add_f32, 2), |modifiers| modifiers.omod = 1);
    assert_eq!(wave32().compute(doubled, &[ONE, ONE]), 4f32.to_bits());
    assert_eq!(wave32().toggle(DENORMALS).compute(doubled, &[ONE, ONE]), 2f32.to_bits());
    let clamped = |opcode| modified(on_registers(opcode, 2), |modifiers| modifiers.clamp = true);
    assert_eq!(wave32().compute(clamped(Op::v_add_f32), &[ONE, ONE]), ONE);
    assert_eq!(wave32().compute(clamped(Op::v_add_f32), &[NAN, ONE]), 0);
    assert_eq!(wave32().compute(clamped(Op::v_sub_nc_u32), &[1, 2]), 0);
    assert_eq!(wave32().compute(clamped(Op::v_add_nc_i32), &[i32::MAX as u32, 2]), i32::MAX as u32);
}

#[test]
fn a_literal_widens_as_its_type_says() {
    let high_word = |opcode, sources: &[Operand]| {
        wave32().lanes(&[Inst { literal: 0xc000_0000, ..op(opcode, Operand::vgpr(2, 2), sources) }], v(3))[0]
    };
    assert_eq!(high_word(Op::v_add_f64, &[int(0), Operand::LITERAL]), 0xc000_0000);
    assert_eq!(high_word(Op::v_lshrrev_b64, &[int(0), Operand::LITERAL]), 0);
    assert_eq!(high_word(Op::v_ashrrev_i64, &[int(0), Operand::LITERAL]), u32::MAX);
}

#[test]
fn the_division_sequence_is_correctly_rounded() {
    let (n, d, vcc) = (v(2), v(3), Operand::VCC_LO);
    let fma = |result, a, b, c| op(Op::v_fma_f32, v(result), &[v(a), v(b), c]);
    let minus = |inst| modified(inst, |modifiers| modifiers.neg = 1);
    let sequence = [
        Inst::new(Op::v_div_scale_f32, &[v(4), Operand::NULL], &[d, d, n]),
        Inst::new(Op::v_div_scale_f32, &[v(5), vcc], &[n, d, n]),
        op(Op::v_rcp_f32, v(6), &[v(4)]),
        depctr(0),
        minus(fma(7, 4, 6, UNIT)),
        fma(6, 7, 6, v(6)),
        op(Op::v_mul_f32, v(8), &[v(5), v(6)]),
        minus(fma(7, 4, 8, v(5))),
        fma(8, 7, 6, v(8)),
        minus(fma(7, 4, 8, v(5))),
        op(Op::v_div_fmas_f32, v(8), &[v(7), v(6), v(8), vcc]),
        op(Op::v_div_fixup_f32, v(1), &[v(8), d, n]),
    ];
    let values = [0.0, 3e-42, 1.7e-38, 7e-20, 3.0, -10.0, 9e19, 3.1e38, f32::INFINITY];
    for (a, b) in values.into_iter().flat_map(|a| values.map(|b| (a, b))).filter(|(a, b)| !(a / b).is_nan()) {
        let program = [&[set(n, a.to_bits()), set(d, b.to_bits())], &sequence[..]].concat();
        assert_eq!(f32::from_bits(wave32().toggle(DENORMALS).lanes(&program, v(1))[0]), a / b, "{a} / {b}");
    }
}
