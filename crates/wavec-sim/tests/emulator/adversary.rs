//! Faulty code that works by luck without the adversary, and its repair.

use crate::rig::*;
use std::collections::BTreeSet;
use wavec_isa::{Cache, Inst, Op, Operand};

const SEEDS: u64 = 100;
const SENT: u32 = 777;
/// Byte offsets. The flag's word starts as zero, and is far from the others.
const FLAG: i32 = 0;
const MESSAGE: i32 = 512;
const RECEIVED: i32 = 768;

fn at(offset: i32, inst: Inst) -> Inst {
    with(inst, |fields| fields.offset = offset)
}

/// `v1` is zero in these programs.
fn store(offset: i32, value: Operand) -> Inst {
    at(offset, op(Op::global_store_b32, NONE, &[v(1), POINTER, value]))
}

fn fetch(offset: i32, result: Operand) -> Inst {
    at(offset, op(Op::global_load_b32, result, &[v(1), POINTER]))
}

fn stores_land() -> Inst {
    op(Op::s_waitcnt_vscnt, NONE, &[Operand::NULL])
}

fn stores_leave() -> Inst {
    depctr(0xffe3)
}

fn branch(rig: &Rig, op: Op, over: &[Inst], is_backward: bool) -> Inst {
    let words = rig.encode(over).len() as u16;
    Inst::immediate(op, if is_backward { !words } else { words })
}

/// Waits until `load` gives `v3` something other than zero.
fn spin(rig: &Rig, load: Inst) -> Vec<Inst> {
    let body = [load, wait(0, 0), op(Op::v_cmp_eq_u32, Operand::VCC_LO, &[int(0), v(3)])];
    [&body[..], &[branch(rig, Op::s_cbranch_vccnz, &body, true)]].concat()
}

/// Whether a message can fail to arrive. The wave or the workgroup that is first runs `send`, and the other `receive`,
/// which leaves the message in `v4`. Without the adversary it must arrive.
fn is_ever_lost(mut rig: Rig, send: &[Inst], receive: &[Inst]) -> bool {
    let send = [send, &[bare(Op::s_endpgm)]].concat();
    // `s6` is the workgroup's number.
    rig.dispatch.rsrc[1] |= 1 << 7;
    let start = [
        set(v(1), 0),
        set(v(2), SENT),
        op(Op::v_readfirstlane_b32, s(8), &[v(0)]),
        op(Op::s_or_b32, s(8), &[s(8), s(6)]),
        branch(&rig, Op::s_cbranch_scc1, &send, false),
    ];
    let program = [&start[..], &send, receive, &[wait(0, 0), store(RECEIVED, v(4))]].concat();
    let mut arrives = |adversary| {
        rig.dispatch.adversary = adversary;
        words_at(&rig.run(&program).unwrap(), DATA)[RECEIVED as usize / 4] == SENT
    };
    assert!(arrives(None));
    !(0..SEEDS).all(|seed| arrives(Some(seed)))
}

#[test]
fn a_store_passes_a_barrier_unless_it_is_waited_for() {
    let is_lost = |mode, write: Inst, release: &[Inst]| {
        let send = [&[write], release, &[bare(Op::s_barrier)]].concat();
        is_ever_lost(wave32().waves(2).toggle(mode), &send, &[bare(Op::s_barrier), fetch(MESSAGE, v(4))])
    };
    let atomic = at(MESSAGE, op(Op::global_atomic_max_u32, NONE, &[v(1), POINTER, v(2)]));
    for write in [store(MESSAGE, v(2)), atomic] {
        for mode in [0, WGP_MODE] {
            assert!(is_lost(mode, write, &[wait(0, 0)]));
            assert!(is_lost(mode, write, &[Inst { literal: 1, ..stores_land() }]));
            assert!(!is_lost(mode, write, &[stores_land()]));
            assert_eq!(is_lost(mode, write, &[stores_leave()]), mode == WGP_MODE);
        }
    }
}

#[test]
fn a_flag_overtakes_a_store_except_within_a_compute_unit() {
    let is_lost = |rig: Rig, release: &[Inst]| {
        let send = [&[store(MESSAGE, v(2))], release, &[store(FLAG, v(2))]].concat();
        let receive = [spin(&rig, fetch(FLAG, v(3))), vec![fetch(MESSAGE, v(4))]].concat();
        is_ever_lost(rig, &send, &receive)
    };
    let two_groups = || {
        let mut rig = wave32();
        rig.dispatch.groups[0] = 2;
        rig
    };
    assert!(!is_lost(wave32().waves(2), &[]));
    assert!(is_lost(wave32().waves(2).toggle(WGP_MODE), &[]));
    assert!(!is_lost(wave32().waves(2).toggle(WGP_MODE), &[stores_land()]));
    assert!(is_lost(two_groups(), &[stores_leave()]));
    assert!(!is_lost(two_groups(), &[stores_land()]));
}

#[test]
fn a_flag_in_memory_overtakes_an_lds_write() {
    let is_lost = |release: &[Inst]| {
        let rig = wave32().waves(2);
        let send = [&[op(Op::ds_store_b32, NONE, &[v(1), v(2)])], release, &[store(FLAG, v(2))]].concat();
        let receive = [spin(&rig, fetch(FLAG, v(3))), vec![op(Op::ds_load_b32, v(4), &[v(1)])]].concat();
        is_ever_lost(rig, &send, &receive)
    };
    assert!(is_lost(&[]));
    assert!(!is_lost(&[wait(63, 0)]));
}

#[test]
fn waves_run_in_any_order_without_a_barrier() {
    let is_lost = |meet: &[Inst]| {
        let send = [&[store(MESSAGE, v(2)), stores_land()], meet].concat();
        is_ever_lost(wave32().waves(2), &send, &[meet, &[fetch(MESSAGE, v(4))]].concat())
    };
    assert!(is_lost(&[]));
    assert!(!is_lost(&[bare(Op::s_barrier)]));
}

#[test]
fn a_wave_sees_its_own_writes_in_order() {
    let add = at(MESSAGE, op(Op::global_atomic_add_u32, NONE, &[v(1), POINTER, v(2)]));
    let program = [set(v(1), 0), set(v(2), 5), store(MESSAGE, v(1)), store(MESSAGE, v(2)), add, fetch(MESSAGE, v(4))];
    let mut rig = wave64();
    for seed in 0..SEEDS {
        rig.dispatch.adversary = Some(seed);
        assert_eq!(rig.lanes(&program, v(4)), [5 + 64 * 5; 64]);
    }
}

/// Code that takes lane 0's number and counts on from it hands some out twice.
#[test]
fn another_wave_comes_between_the_halves_of_a_wave64() {
    let in_lds = op(Op::ds_add_rtn_u32, v(4), &[v(1), v(2)]);
    let in_memory = op(Op::global_atomic_add_u32, v(4), &[v(1), POINTER, v(2)]);
    for take in [in_lds, with(in_memory, |fields| fields.cache = Cache::GLC)] {
        let offsets = op(Op::v_lshlrev_b32, v(3), &[int(2), v(0)]);
        let keep = at(MESSAGE, op(Op::global_store_b32, NONE, &[v(3), POINTER, v(4)]));
        let mut rig = wave64().waves(2);
        let mut are_consecutive = |adversary| {
            rig.dispatch.adversary = adversary;
            let memory = rig.run(&[set(v(1), 0), set(v(2), 1), take, offsets, wait(0, 0), keep]).unwrap();
            let numbers = &words_at(&memory, DATA)[MESSAGE as usize / 4..];
            assert_eq!(numbers.iter().collect::<BTreeSet<_>>().len(), 128);
            numbers[63] == numbers[0] + 63
        };
        assert!(are_consecutive(None));
        assert!(!(0..SEEDS).all(|seed| are_consecutive(Some(seed))));
    }
}

/// All that `inst` gives in `v1` over the seeds.
fn results(inst: Inst, sources: &[u32]) -> Vec<u32> {
    let mut rig = wave32();
    let result = |seed| {
        rig.dispatch.adversary = Some(seed);
        let result = rig.compute(inst, sources);
        assert_eq!(result, rig.compute(inst, sources));
        result
    };
    (0..16).map(result).collect::<BTreeSet<_>>().into_iter().collect()
}

#[test]
fn single_precision_approximations_fall_on_either_side() {
    let cases = [
        (Op::v_rcp_f32, 3f32, 1.0 / 3.0),
        (Op::v_rsq_f32, 3.0, 3f64.sqrt().recip()),
        (Op::v_sqrt_f32, 3.0, 3f64.sqrt()),
        (Op::v_exp_f32, 0.5, 2f64.sqrt()),
        (Op::v_log_f32, 3.0, 3f64.log2()),
        (Op::v_sin_f32, 0.125, 0.5f64.sqrt()),
        (Op::v_cos_f32, 0.125, 0.5f64.sqrt()),
    ];
    for (opcode, input, exact) in cases {
        let [below, above] = results(op(opcode, v(1), &[v(2)]), &[input.to_bits()])[..] else { panic!("{opcode:?}") };
        assert_eq!(below + 1, above);
        assert!(f64::from(f32::from_bits(below)) < exact && exact < f64::from(f32::from_bits(above)));
    }
}

#[test]
fn documented_results_stay_exact() {
    let cases = [
        (Op::v_rcp_f32, -2f32, -0.5f32),
        (Op::v_rcp_f32, 0.0, f32::INFINITY),
        (Op::v_rsq_f32, 4.0, 0.5),
        (Op::v_sqrt_f32, -0.0, -0.0),
        (Op::v_exp_f32, -0.0, 1.0),
        (Op::v_log_f32, 1.0, 0.0),
        (Op::v_sin_f32, 0.25, 1.0),
        (Op::v_cos_f32, 0.25, 0.0),
    ];
    for (opcode, input, exact) in cases {
        assert_eq!(results(op(opcode, v(1), &[v(2)]), &[input.to_bits()]), [exact.to_bits()], "{opcode:?}");
    }
}

#[test]
fn halves_err_only_near_a_tie_and_doubles_in_29_bits() {
    // The roots of 3 and of 1 + 2^-10 are 0.12 and 0.0001 of a unit from a tie.
    let roots = |input| results(op(Op::v_sqrt_f16, v(1), &[v(2)]), &[input]);
    assert_eq!(roots(0x4200), [0xaaaa_3eee]);
    assert_eq!(roots(0x3c01), [0xaaaa_3c00, 0xaaaa_3c01]);

    let reciprocal = op(Op::v_rcp_f64, Operand::vgpr(1, 2), &[Operand::vgpr(2, 2)]);
    for low_word in results(reciprocal, &[0, (3f64.to_bits() >> 32) as u32]) {
        assert!(((1 << 29) - 2..=1 << 29).contains(&low_word.abs_diff(0x5555_5555)));
    }
}
