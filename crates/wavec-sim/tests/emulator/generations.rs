//! What the generations compute differently.

use crate::rig::*;
use wavec_isa::{Chip, Dpp, Inst, Op, Operand, Sdwa, Select};
use wavec_sim::{POISON, Problem, SCRATCH_ADDRESS};

const ONE: u32 = 1f32.to_bits();

/// `v1` after `inst`, when that held `0xaaaa_aaaa` and `v2` and on hold `sources`.
fn compute(chip: &'static Chip, inst: Inst, sources: &[u32]) -> u32 {
    let setup = (2..).zip(sources).map(|(index, &value)| set(v(index), value));
    Rig::on(chip).stored(&setup.chain([set(v(1), 0xaaaa_aaaa), inst]).collect::<Vec<_>>(), v(1))[0]
}

#[test]
fn ids_arrive_where_the_generation_has_them() {
    let start = |chip, register| {
        let mut rig = Rig::on(chip);
        (rig.dispatch.workgroup, rig.dispatch.groups) = ([8, 8, 1], [3, 2, 1]);
        rig.dispatch.rsrc[1] |= 3 << 7 | 1 << 11;
        rig.stored(&[], register)
    };
    assert_eq!(start(Chip::GFX1030, v(1)), each(64, |lane| lane / 8));
    assert_eq!(start(Chip::GFX1201, v(0)), each(64, |lane| lane / 8 * 1024 + lane % 8));
    assert_eq!([s(6), s(7)].map(|id| start(Chip::GFX601, id)[0]), [2, 1]);
    assert_eq!([s(6), s(117), s(115)].map(|id| start(Chip::GFX1201, id)[0]), [POISON, 2, 1]);
}

#[test]
fn half_results_zero_or_keep_the_rest() {
    let run = |inst| [Chip::GFX803, Chip::GFX900, Chip::GFX1030].map(|chip| compute(chip, inst, &[2, 3]));
    assert_eq!(run(op(Op::v_add_nc_u16, v(1), &[v(2), v(3)])), [5, 5, 0xaaaa_0005]);
    assert_eq!(run(op(Op::v_mad_u16, v(1), &[v(2), v(3), v(3)])), [9, 0xaaaa_0009, 0xaaaa_0009]);
}

#[test]
fn sdwa_selects_and_places() {
    let run = |dst, preserve| {
        let sdwa = Sdwa { src: [Select::SignedByte1, Select::Word1], dst, preserve };
        let add = modified(op(Op::v_add_nc_u32, v(1), &[v(2), v(3)]), |modifiers| modifiers.sdwa = Some(sdwa));
        compute(Chip::GFX900, add, &[0xf000, 0x2_0000])
    };
    assert_eq!(run(Select::Dword, false), 0xffff_fff2);
    assert_eq!(run(Select::Byte1, false), 0xf200);
    assert_eq!(run(Select::SignedByte1, false), 0xffff_f200);
    assert_eq!(run(Select::Byte2, true), 0xaaf2_aaaa);
}

#[test]
fn gcn_moves_across_the_whole_wave() {
    let run = |control| {
        let pattern = Dpp::Rows { control, enabled: 0xff, bound_ctrl: true, fetch_inactive: false };
        let shift = modified(op(Op::v_mov_b32, v(0), &[v(0)]), |modifiers| modifiers.dpp = Some(pattern));
        Rig::on(Chip::GFX803).stored(&[shift], v(0))
    };
    assert_eq!(run(0x138), each(64, |lane| lane.saturating_sub(1)));
    assert_eq!(run(0x134), each(64, |lane| (lane + 1) % 64));
    assert_eq!(run(0x142), each(64, |lane| (lane / 16 * 16).saturating_sub(1)));
    assert_eq!(run(0x143), each(64, |lane| lane / 32 * 31));
}

#[test]
fn permutes_reach_half_of_a_wave64_on_gfx10_and_gfx11() {
    let program = [set(v(1), 4 * 40), op(Op::ds_bpermute_b32, v(1), &[v(1), v(0)])];
    let chips = [Chip::GFX803, Chip::GFX1030, Chip::GFX1100, Chip::GFX1201];
    assert_eq!(chips.map(|chip| Rig::on(chip).stored(&program, v(1))[0]), [40, 8, 8, 40]);
}

#[test]
fn both_halves_see_a_shared_vgpr() {
    let mut rig = Rig::on(Chip::GFX1030);
    rig.dispatch.rsrc[2] = 2;
    let program = [set(Operand::EXEC_LO, 0), op(Op::v_mov_b32, v(32), &[v(0)])];
    assert_eq!(rig.stored(&program, v(32)), each(64, |lane| lane | 32));
}

#[test]
#[should_panic = "shared VGPRs come in 16s"]
fn shared_vgprs_come_in_twice_the_granule() {
    let mut rig = Rig::on(Chip::GFX1030);
    rig.dispatch.rsrc[2] = 1;
    rig.problem(&[]);
}

#[test]
fn early_arithmetic_has_traps() {
    let run = |inst, sources: &[u32]| [Chip::GFX803, Chip::GFX900].map(|chip| compute(chip, inst, sources));
    assert_eq!(run(op(Op::v_max_f32, v(1), &[v(2), v(2)]), &[1]), [1, 0]);
    assert_eq!(run(op(Op::v_sin_f32, v(1), &[v(2)]), &[300.25f32.to_bits()]), [0, ONE]);
    let (near_one, minus_square) = (ONE + 1, (ONE + 2) | 1 << 31);
    let multiply_add = |opcode| run(op(opcode, v(1), &[v(2), v(2), v(3)]), &[near_one, minus_square])[0];
    assert_eq!([Op::v_mad_f32, Op::v_fma_f32].map(multiply_add), [0, 2f32.powi(-46).to_bits()]);
}

#[test]
fn scalar_offsets_escape_the_bounds_of_gfx7() {
    let program = [set(s(8), 256), op(Op::buffer_load_b32, v(1), &[BUFFER, NONE, s(8)])];
    assert_eq!([Chip::GFX704, Chip::GFX803].map(|chip| Rig::on(chip).stored(&program, v(1))[0]), [64, 0]);
}

#[test]
fn scalars_compute_with_floats() {
    let run = |inst| Rig::on(Chip::GFX1201).stored(&[set(s(8), 4f32.to_bits()), set(s(10), POISON), inst], s(10))[0];
    assert_eq!(run(op(Op::s_add_f32, s(10), &[s(8), s(8)])), 8f32.to_bits());
    assert_eq!(run(op(Op::s_cvt_f16_f32, s(10), &[s(8)])), 0x4400);
    assert_eq!(run(op(Op::s_cvt_hi_f32_f16, s(10), &[s(8)])), 2.25f32.to_bits());
    assert_eq!(run(op(Op::v_s_rcp_f32, s(10), &[s(8)])), 0.25f32.to_bits());
    let byte = with(op(Op::s_buffer_load_u16, s(10), &[BUFFER]), |fields| fields.offset = 8);
    assert_eq!(run(byte), 2);
}

/// Puts the address of all scratch memory plus `offset` in a pair, with `flags` in its high word.
fn scratch_base(pair: Operand, offset: Operand, flags: u32) -> [Inst; 2] {
    let add =
        |opcode, word, other, literal| Inst { literal, ..op(opcode, pair.word(word), &[Operand::LITERAL, other]) };
    [
        add(Op::s_add_u32, 0, offset, SCRATCH_ADDRESS as u32),
        add(Op::s_addc_u32, 1, int(0), (SCRATCH_ADDRESS >> 32) as u32 | flags),
    ]
}

#[test]
fn scratch_instructions_need_their_base() {
    let access = [
        set(v(2), 8),
        op(Op::scratch_store_b32, NONE, &[v(2), NONE, v(0)]),
        op(Op::scratch_load_b32, v(1), &[v(2), NONE]),
    ];
    let set_register =
        |word: u16| Inst { literal: 31 << 11 | (20 + u32::from(word)), ..op(Op::s_setreg_b32, NONE, &[s(8 + word)]) };
    let gfx9 = |offset| scratch_base(s(102), offset, 0).to_vec();
    let gfx10 = |offset| [scratch_base(s(8), offset, 0), [0, 1].map(set_register)].concat();
    for (chip, right, wrong) in [(Chip::GFX900, gfx9(s(6)), gfx9(int(0))), (Chip::GFX1030, gfx10(s(6)), gfx10(int(0)))]
    {
        assert_eq!(Rig::on(chip).stored(&[&right[..], &access].concat(), v(1)), each(64, |lane| lane));
        assert!(matches!(Rig::on(chip).problem(&[&wrong[..], &access].concat()), Some(Problem::Illegal(_))));
    }
}

#[test]
fn early_scratch_is_a_swizzled_buffer() {
    let (rig, scratch) = (Rig::on(Chip::GFX803), Operand::sgpr(8, 4));
    let program = |load: Inst, offset| {
        let rest = [set(s(10), u32::MAX), set(s(11), 1 << 19 | 3 << 21 | 1 << 23)];
        let accesses = [op(Op::buffer_store_b32, NONE, &[scratch, NONE, s(6), v(0)]), load];
        [scratch_base(s(8), int(0), 1 << 31), rest, accesses.map(|one| with(one, |fields| fields.offset = offset))]
            .concat()
    };
    let word = op(Op::buffer_load_b32, v(1), &[scratch, NONE, s(6)]);
    let pair = op(Op::buffer_load_b64, Operand::vgpr(2, 2), &[scratch, NONE, s(6)]);
    assert_eq!(rig.stored(&program(word, 12), v(1)), each(64, |lane| lane));
    assert!(matches!(rig.problem(&program(word, 16)), Some(Problem::BeyondAllocation { .. })));
    assert!(matches!(rig.problem(&program(pair, 0)), Some(Problem::Illegal(_))));
}

/// A is the identity and B holds the lane's row of lanes, so row r of D tells which of those has k = r.
#[test]
fn gfx12_shares_matrices_out_among_the_lanes() {
    let (a, b, d) = (Operand::vgpr(2, 1), Operand::vgpr(3, 1), Operand::vgpr(4, 4));
    let program = [
        op(Op::v_lshrrev_b32, v(8), &[int(4), v(0)]),
        op(Op::v_bfe_u32, v(9), &[v(0), int(2), int(2)]),
        op(Op::v_lshlrev_b32, v(10), &[int(3), v(0)]),
        op(Op::v_lshlrev_b32, a, &[v(10), int(1)]),
        op(Op::v_cmp_eq_u32, Operand::VCC_LO.with_dwords(2), &[v(8), v(9)]),
        op(Op::v_cndmask_b32, a, &[int(0), a, Operand::VCC_LO.with_dwords(2)]),
        op(Op::v_mov_b32, b, &[v(8)]),
        op(Op::v_wmma_i32_16x16x16_iu8_compact, d, &[a, b, int(0)]),
    ];
    assert_eq!(Rig::on(Chip::GFX1201).stored(&program, v(4)), each(64, |lane| [0, 2, 1, 3][lane as usize / 16]));
}
