//! The chip table, and what differs between generations for the same instruction.

use wavec_isa::{Chip, Dim, Fields, Generation, Image, Inst, Memory, Op, Operand, WaitCounts, WaveSize};

fn v(index: u16) -> Operand {
    Operand::vgpr(index, 1)
}

fn listed(chip: &Chip, inst: Inst) -> Result<String, &'static str> {
    let mut words = Vec::new();
    wavec_isa::check(chip, WaveSize::W64, &inst).map_err(|error| error.reason)?;
    wavec_isa::encode(chip, WaveSize::W64, &inst, &mut words).unwrap();
    Ok(wavec_isa::listing(chip, WaveSize::W64, &words).unwrap().trim().into())
}

#[test]
fn every_name_finds_its_own_chip() {
    for &chip in Chip::ALL {
        for name in chip.code_names.iter().chain([&chip.name]) {
            assert_eq!(Chip::find(&name.to_uppercase()), Some(chip));
        }
    }
    assert_eq!(Chip::find(""), None);
}

#[test]
fn sgprs_limit_occupancy_on_gcn_only() {
    let waves = |chip: &Chip| [46, 47, 78, 79, 94].map(|sgprs| chip.waves_for_sgprs(sgprs, false));
    assert_eq!(waves(Chip::GFX601), [10, 9, 6, 5, 5]);
    assert_eq!(waves(Chip::GFX802), [8; 5]);
    assert_eq!(waves(Chip::GFX900), [10, 10, 10, 8, 8]);
    assert_eq!(waves(Chip::GFX1030), [16; 5]);
    assert_eq!([false, true].map(|scratch| Chip::GFX900.max_sgprs(10, scratch)), [78, 74]);
    assert_eq!([24, 25, 256].map(|vgprs| Chip::GFX900.waves_per_simd(WaveSize::W64, vgprs)), [10, 9, 1]);
}

#[test]
fn one_opcode_has_each_generations_name_and_format() {
    let add = Inst::new(Op::v_add_co_u32, &[v(0), Operand::VCC_LO.with_dwords(2)], &[Operand::M0, v(1)]);
    let names = ["v_add_i32_e32", "v_add_u32_e32", "v_add_co_u32_e32", "v_add_co_u32"];
    for (chip, name) in [Chip::GFX601, Chip::GFX803, Chip::GFX900, Chip::GFX1100].into_iter().zip(names) {
        assert_eq!(listed(chip, add), Ok(format!("{name} v0, vcc, m0, v1")));
    }
}

#[test]
fn compare_and_store_keeps_its_operand_order_for_callers() {
    let exchange = Inst::new(Op::ds_cmpstore_b32, &[], &[v(0), v(1), v(2)]);
    assert_eq!(listed(Chip::GFX1030, exchange).unwrap(), "ds_cmpst_b32 v0, v2, v1");
    assert_eq!(listed(Chip::GFX1100, exchange).unwrap(), "ds_cmpstore_b32 v0, v1, v2");
}

#[test]
fn high_halves_become_sdwa() {
    let add = Inst::new(Op::v_add_f16, &[v(0).high_half()], &[v(1), v(2).high_half()]);
    assert!(listed(Chip::GFX900, add).unwrap_err().contains("high half"));
    assert_eq!(
        listed(Chip::GFX900, add.with_halves_as_sdwa()).unwrap(),
        "v_add_f16_sdwa v0, v1, v2 dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src0_sel:WORD_0 src1_sel:WORD_1"
    );
}

#[test]
fn scalar_offsets_and_image_addresses_have_each_chips_limits() {
    let chips = [Chip::GFX601, Chip::GFX704, Chip::GFX803, Chip::GFX900, Chip::GFX1010, Chip::GFX1030, Chip::GFX1201];
    let accepted = |inst| chips.map(|chip| u8::from(listed(chip, inst).is_ok()));
    let load = |register, offset| Inst {
        fields: Fields::Memory(Memory { offset, ..Memory::default() }),
        ..Inst::new(Op::s_load_b32, &[Operand::sgpr(0, 1)], &[Operand::sgpr(2, 2), register])
    };
    assert_eq!(accepted(load(Operand::NONE, 1024)), [0, 1, 1, 1, 1, 1, 1]);
    assert_eq!(accepted(load(Operand::sgpr(4, 1), 4)), [0, 0, 0, 1, 1, 1, 1]);

    let sample = |first, second| Inst {
        fields: Fields::Image(Image { dmask: 1, dim: Dim::D2, ..Image::default() }),
        ..Inst::new(
            Op::image_sample_d,
            &[v(0)],
            &[Operand::sgpr(0, 8), Operand::sgpr(8, 4), Operand::NONE, first, second],
        )
    };
    assert_eq!(accepted(sample(v(1), Operand::vgpr(2, 5))), [1; 7]);
    assert_eq!(accepted(sample(v(9), Operand::vgpr(1, 5))), [0, 0, 0, 0, 0, 1, 1]);
    assert_eq!(accepted(sample(Operand::vgpr(1, 5), v(9))), [0, 0, 0, 0, 0, 1, 0]);
}

#[test]
fn wait_counts_have_each_generations_layout() {
    let counts = WaitCounts { vm: 17, ..WaitCounts::NONE };
    let generations = [Generation::Gfx8, Generation::Gfx9, Generation::Gfx10, Generation::Gfx11];
    assert_eq!(generations.map(|generation| counts.immediate(generation)), [0x0f7f, 0x4f71, 0x7f71, 0x47f7]);
    assert_eq!(WaitCounts::from_immediate(Generation::Gfx9, 0x4f71), counts);
    assert_eq!(WaitCounts::from_immediate(Generation::Gfx8, 0x0f7f), WaitCounts::NONE);
}
