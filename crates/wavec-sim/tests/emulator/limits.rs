//! Ranges, illegal instructions and runaway waves.

use crate::rig::*;
use wavec_isa::{Chip, Inst, Op, Operand};
use wavec_sim::{POISON, Problem};

fn is_illegal(rig: Rig, inst: Inst) -> bool {
    match rig.problem(&[inst]) {
        None => false,
        Some(Problem::Illegal(_)) => true,
        Some(other) => panic!("{other}"),
    }
}

#[test]
fn everything_starts_poisoned() {
    assert_eq!(wave32().lanes(&[], v(5))[7], POISON);
    assert_eq!(wave32().lanes(&[], s(40))[0], POISON);
    assert_eq!(wave32().lanes(&[set(v(1), 8), op(Op::ds_load_b32, v(1), &[v(1)])], v(1))[0], POISON);
    assert_eq!(wave32().lanes(&[op(Op::scratch_load_b32, v(1), &[])], v(1))[3], POISON);
}

#[test]
fn registers_end_where_rsrc1_says() {
    for rig in [wave32(), wave64()] {
        let shift = |first| rig.problem(&[op(Op::v_lshlrev_b64, Operand::vgpr(first, 2), &[int(0), int(0)])]);
        assert_eq!(shift(30), None);
        assert_eq!(shift(31), Some(Problem::RegisterOutOfRange { register: 32, allocated: 32 }));
    }
}

#[test]
fn lds_and_scratch_end_with_their_allocations() {
    let lds = |address| wave32().problem(&[set(v(1), address), op(Op::ds_store_b32, NONE, &[v(1), v(0)])]);
    assert_eq!(lds(1020), None);
    assert_eq!(lds(1024), Some(Problem::BeyondAllocation { space: "LDS", address: 1024, allocated: 1024 }));

    let scratch = |base: i32, offset| {
        let load = with(op(Op::scratch_load_b32, v(2), &[v(1)]), |fields| fields.offset = offset);
        wave32().problem(&[set(v(1), base as u32), load])
    };
    assert_eq!(scratch(16, -4), None);
    assert_eq!(scratch(12, 4), Some(Problem::BeyondAllocation { space: "scratch", address: 16, allocated: 16 }));
    assert!(matches!(scratch(-4, 4), Some(Problem::BeyondAllocation { .. })));
}

#[test]
fn addresses_must_be_mapped_writable_and_aligned() {
    let at = |offset, inst| wave32().problem(&[set(v(1), offset), inst]);
    let load = op(Op::global_load_b32, v(2), &[v(1), POINTER]);
    assert_eq!(at(4 * DATA_WORDS - 4, load), None);
    assert_eq!(at(4 * DATA_WORDS, load), Some(Problem::WildAddress(DATA + u64::from(4 * DATA_WORDS))));
    let atomic = op(Op::global_atomic_add_u32, NONE, &[v(1), POINTER, v(0)]);
    assert_eq!(at(4, atomic), None);
    assert_eq!(at(2, atomic), Some(Problem::Misaligned(DATA + 2)));
    let store = op(Op::global_store_b32, NONE, &[v(0), POINTER, v(0)]);
    assert!(matches!(wave32().problem(&[op(Op::s_getpc_b64, POINTER, &[]), store]), Some(Problem::ReadOnly(_))));
    assert!(matches!(wave32().problem(&[Inst::immediate(Op::s_branch, 99)]), Some(Problem::WildAddress(_))));
}

#[test]
fn a_descriptor_must_be_written() {
    let load = op(Op::buffer_load_b32, v(1), &[Operand::sgpr(8, 4), NONE, int(0)]);
    assert!(matches!(wave32().problem(&[load]), Some(Problem::BadDescriptor(_))));
}

#[test]
fn unknown_words_and_endless_loops_stop_the_run() {
    let fault = wave32().run_words(&[0xffff_ffff, 0xffff_ffff]).err().unwrap();
    assert_eq!((fault.problem, &*fault.instruction), (Problem::UnknownInstruction, ".long 0xffffffff"));
    assert_eq!(wave32().problem(&[Inst::immediate(Op::s_branch, 0xffff)]), Some(Problem::Runaway(100_000)));
}

#[test]
fn operand_rules() {
    let fma = |c| op(Op::v_fma_f32, v(1), &[s(0), s(1), c]);
    assert!(is_illegal(wave32(), fma(s(2))) && !is_illegal(wave32(), fma(s(1))));
    let pair = |first| op(Op::s_mov_b64, Operand::sgpr(first, 2), &[int(0)]);
    assert!(is_illegal(wave32(), pair(9)) && !is_illegal(wave32(), pair(8)));
    let compare = |source| op(Op::v_cmp_eq_u32, Operand::sgpr(8, 2), &[source, v(0)]);
    assert!(is_illegal(wave64(), compare(s(8))) && !is_illegal(wave64(), compare(s(10))));
    let negated = |opcode| modified(op(opcode, v(1), &[v(0), v(0)]), |modifiers| modifiers.neg = 1);
    assert!(is_illegal(wave32(), negated(Op::v_add_nc_u32)) && !is_illegal(wave32(), negated(Op::v_add_f32)));
    let clause = |length: u16| Inst::immediate(Op::s_clause, length - 1);
    assert!(is_illegal(wave32(), clause(33)) && !is_illegal(wave32(), clause(32)));
}

#[test]
fn dual_issue_reads_first_and_needs_different_banks_and_wave32() {
    let pair = |second: u16| {
        let mut words = wave32().encode(&[set(v(1), 11), set(v(2), 22)]);
        let (x, y) = (op(Op::v_mov_b32, v(1), &[v(2)]), op(Op::v_mov_b32, v(2), &[v(second)]));
        wavec_isa::encode_dual(Chip::GFX1100, &x, &y, &mut words).unwrap();
        words
    };
    assert_eq!([v(1), v(2)].map(|register| wave32().lanes_of_words(&pair(1), register)[0]), [22, 11]);
    assert!(matches!(wave32().run_words(&pair(6)).err().unwrap().problem, Problem::Illegal(_)));
    assert!(matches!(wave64().run_words(&pair(1)).err().unwrap().problem, Problem::Illegal(_)));
}

#[test]
fn no_instruction_makes_the_emulator_panic() {
    let mut state = 1u64;
    let mut random = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 32) as u32
    };
    let mut finished = 0;
    for mut rig in [wave32(), wave64()] {
        // All 256 VGPRs, so that few instructions stop at the check of their range.
        rig.dispatch.rsrc[0] |= rig.dispatch.wave.lanes() - 1;
        rig.dispatch.budget = 10;
        for _ in 0..20_000 {
            // Most words are VOP2, so every other one is made a longer format.
            let words = [random() | (0xc000_0000 * (random() % 2)), random(), random()];
            if let Ok(decoded) = wavec_isa::decode(Chip::GFX1100, rig.dispatch.wave, &words) {
                finished += u32::from(rig.run_words(&words[..decoded.dwords]).is_ok());
            }
        }
    }
    assert!(finished > 5000, "{finished}");
}
