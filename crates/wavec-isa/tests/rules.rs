//! The choice of encoding, and what is refused.

use wavec_isa::{Chip, Dim, Fields, Form, Image, Inst, Memory, Op, Operand, WaveSize, check, check_dual, listing};

const CHIP: &Chip = Chip::GFX1100;
const WAVE: WaveSize = WaveSize::W32;

fn v(index: u16) -> Operand {
    Operand::vgpr(index, 1)
}

fn s(index: u16) -> Operand {
    Operand::sgpr(index, 1)
}

fn dwords(inst: Inst) -> Result<usize, &'static str> {
    check(CHIP, WAVE, &inst).map_err(|error| error.reason)?;
    let mut words = Vec::new();
    wavec_isa::encode(CHIP, WAVE, &inst, &mut words).unwrap();
    Ok(words.len())
}

#[test]
fn the_short_encoding_is_taken_only_where_all_fits() {
    let add = |a, b| Inst::new(Op::v_add_f16, &[v(0)], &[a, b]);
    assert_eq!(dwords(add(s(0), v(127).high_half())), Ok(1));
    assert_eq!(dwords(add(v(1), s(0))), Ok(2));
    assert_eq!(dwords(add(v(128), v(1))), Ok(2));
    assert_eq!(dwords(add(s(0).high_half(), v(1))), Ok(2));
    assert_eq!(dwords(Inst { form: Form::Long, ..add(v(1), v(2)) }), Ok(2));
    assert_eq!(dwords(Inst::new(Op::v_cmp_lt_f32, &[Operand::VCC_LO], &[v(0), v(200)])), Ok(1));
    assert_eq!(dwords(Inst::new(Op::v_cmp_lt_f32, &[s(4)], &[v(0), v(1)])), Ok(2));
}

#[test]
fn image_addresses_are_scattered_only_where_they_must_be() {
    let sample = |op, address: &[Operand]| {
        let sources = [&[Operand::sgpr(0, 8), Operand::sgpr(8, 4), Operand::NONE], address].concat();
        let fields = Fields::Image(Image { dmask: 1, dim: Dim::D2, ..Image::default() });
        dwords(Inst { fields, ..Inst::new(op, &[v(0)], &sources) })
    };
    assert_eq!(sample(Op::image_sample, &[v(1), v(2)]), Ok(2));
    assert_eq!(sample(Op::image_sample, &[v(2), v(1)]), Ok(3));
    assert_eq!(sample(Op::image_sample_l, &[v(1), v(2)]), Err("the address has the wrong size"));
    assert_eq!(sample(Op::image_sample_d, &[v(9), Operand::vgpr(1, 5)]), Ok(3));
    assert!(sample(Op::image_sample_d, &[Operand::vgpr(1, 5), v(9)]).is_err());
}

#[test]
fn illegal_operands_are_refused() {
    let reason = |op, dst, src: &[Operand]| dwords(Inst::new(op, &[dst], src)).unwrap_err();
    assert!(reason(Op::v_fma_f32, v(0), &[s(0), s(1), Operand::LITERAL]).contains("constant bus"));
    assert!(reason(Op::v_lshlrev_b64, Operand::vgpr(0, 2), &[s(0), Operand::sgpr(2, 2)]).contains("constant bus"));
    assert!(reason(Op::s_mov_b64, Operand::sgpr(1, 2), &[Operand::int(0)]).contains("misaligned"));
    assert!(reason(Op::s_mov_b32, s(0), &[v(0)]).contains("register file"));
    assert!(reason(Op::v_fmac_f32, v(0), &[v(1), v(2), v(3)]).contains("result's register"));
    assert!(reason(Op::v_fmaak_f32, v(0), &[v(1), s(2), Operand::LITERAL]).contains("VOP3"));
    assert_eq!(dwords(Inst::new(Op::v_fma_f32, &[v(0)], &[s(0), s(0), s(1)])), Ok(2));

    let load = Inst::new(Op::global_load_b32, &[v(0)], &[Operand::vgpr(2, 2)]);
    let at = |offset| dwords(Inst { fields: Fields::Memory(Memory { offset, ..Memory::default() }), ..load }).is_ok();
    assert_eq!([-4097, -4096, 4095, 4096].map(at), [false, true, true, false]);
}

#[test]
fn the_halves_of_a_pair_need_different_banks() {
    let add = |dst, a, b| Inst::new(Op::v_add_f32, &[v(dst)], &[v(a), v(b)]);
    let fits = |y| check_dual(CHIP, WAVE, &add(0, 4, 5), &y).is_ok();
    assert_eq!([add(1, 5, 4), add(2, 5, 4), add(1, 8, 4), add(1, 5, 9)].map(fits), [true, false, false, false]);
}

#[test]
fn branch_targets_get_labels() {
    let text = listing(CHIP, WAVE, &[0xbfa5_0001, 0xbfa0_fffe, 0xbfb0_0000, 0xbfa0_0064]).unwrap();
    assert_eq!(text, ".L1:\n\ts_cbranch_execz .L2\n\ts_branch .L1\n.L2:\n\ts_endpgm\n\ts_branch 100\n");
}

#[test]
fn occupancy_falls_in_steps() {
    assert_eq!([16, 12, 10, 5].map(|waves| CHIP.max_vgprs(WaveSize::W32, waves)), [96, 120, 144, 256]);
    assert_eq!([48, 49, 256].map(|vgprs| CHIP.waves_per_simd(WaveSize::W64, vgprs)), [16, 12, 2]);
}
