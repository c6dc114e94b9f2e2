use std::hash::{DefaultHasher, Hash, Hasher};

use wavec_isa::{Form, Kind, OpFlags};

use super::*;
use crate::machine::schedule::Scheduler;

fn scheduled(insts: &[Inst], wave: WaveSize) -> Vec<Inst> {
    let mut code = program(&[insts]);
    Scheduler::default().schedule(&mut code, PLAIN.chip, wave);
    code.insts
}

fn pairs(insts: &[Inst]) -> Vec<String> {
    only(&["v_dual"], &[insts], &Settings { schedule: true, ..PLAIN })
}

#[test]
fn chains_are_interleaved() {
    let [a, b, c, d] = [add(0, 8, 9), add(1, 0, 9), add(2, 8, 9), add(3, 2, 9)];
    assert_eq!(scheduled(&[a, b, c, d], WaveSize::W64), [a, c, b, d]);
}

#[test]
fn loads_stay_together_and_their_users_go_last() {
    let [address, user, other] = [add(100, 8, 9), add(2, 0, 9), add(3, 8, 9)];
    let found = scheduled(&[address, load(0), load(1), user, other], WaveSize::W64);
    assert_eq!(found, [address, other, load(0), load(1), user]);
}

#[test]
fn the_x_half_spares_the_sources_of_the_y_half_where_it_must() {
    let insts = [Inst::new(Op::v_and_b32, &[v(0)], &[v(1), v(4)]), add(1, 6, 7)];
    let pairs = |chip| only(&["v_dual"], &[&insts], &Settings { chip, schedule: true, ..PLAIN }).len();
    assert_eq!([Chip::GFX1100, Chip::GFX1201].map(pairs), [1, 0]);
}

#[test]
fn registers_that_are_not_named_keep_the_order_too() {
    let scratch = Inst::new(Op::scratch_load_b32, &[v(0)], &[v(1)]);
    let cases = [
        (Chip::GFX803, Operand::M0, lds_load(0)),
        (Chip::GFX900, s(102), scratch),
        (Chip::GFX1030, v(77), long_sample(0)),
    ];
    for (chip, register, user) in cases {
        // The write would stall, so the user would go first if it could.
        let write = Inst::new(if register.is_vgpr() { Op::v_mov_b32 } else { Op::s_mov_b32 }, &[register], &[s(0)]);
        let insts = [Inst::new(Op::v_readfirstlane_b32, &[s(0)], &[v(9)]), write, user];
        let mut code = program(&[insts]);
        Scheduler::default().schedule(&mut code, chip, WaveSize::W64);
        assert_eq!(code.insts, insts);
    }
}

#[test]
fn sources_are_turned_to_make_a_pair() {
    let subtract = Inst::new(Op::v_sub_f32, &[v(1)], &[v(8), v(10)]);
    assert_eq!(pairs(&[add(0, 4, 5), subtract]), ["v_dual_add_f32 v0, v4, v5 :: v_dual_subrev_f32 v1, v10, v8"]);
    let copy = |dst, source| Inst::new(Op::v_mov_b32, &[v(dst)], &[v(source)]);
    assert_eq!(pairs(&[copy(0, 4), copy(1, 8)]), ["v_dual_mov_b32 v0, v4 :: v_dual_add_nc_u32 v1, 0, v8"]);
    assert!(pairs(&[add(0, 4, 5), add(1, 6, 0)]).is_empty());
    assert!(pairs(&[add(0, 4, 5), add(2, 6, 7)]).is_empty());
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Runs the code on symbols. Memory is one more register, which every access changes.
fn evaluate(insts: &[Inst]) -> Vec<u64> {
    const MEMORY: usize = 512;
    let mut state: Vec<u64> = (0..=MEMORY).map(hash).collect();
    for group in insts.chunk_by(|first, _| first.form == Form::DualX) {
        let before = state.clone();
        for inst in group {
            let value = |operand: Operand| match operand.inline_bits(Kind::F32) {
                Some(bits) => bits,
                None if operand.is_literal() => inst.literal.into(),
                None => hash(&before[operand.code().into()..operand.end().into()]),
            };
            let implied = |flag, operand| if inst.op.has(flag) { value(operand) } else { 0 };
            let [a, b, c, ..] = inst.src.map(value);
            let memory = if inst.op.is_vmem() { before[MEMORY] } else { 0 };
            let core = match inst.op {
                Op::v_mov_b32 => a,
                Op::v_add_nc_u32 | Op::v_add_f32 => a.wrapping_add(b),
                Op::v_sub_f32 => a.wrapping_sub(b),
                Op::v_subrev_f32 => b.wrapping_sub(a),
                Op::v_fma_f32 | Op::v_fmac_f32 | Op::v_fmaak_f32 | Op::v_fmamk_f32 => hash((a ^ b, c)),
                op => hash((op, a, b, c, memory)),
            };
            let result =
                hash((core, implied(OpFlags::READS_EXEC, Operand::EXEC_LO), implied(OpFlags::READS_SCC, Operand::SCC)));
            let scc = if inst.op.has(OpFlags::WRITES_SCC) { Operand::SCC } else { Operand::NONE };
            for code in [inst.dst[0], inst.dst[1], scc].into_iter().flat_map(|operand| operand.code()..operand.end()) {
                state[usize::from(code)] = hash((result, code));
            }
            if inst.op.is_vmem() {
                state[MEMORY] = result;
            }
        }
    }
    state
}

fn random_inst(random: &mut fastrand::Rng) -> Inst {
    let [d, a, b, c] = [(); 4].map(|()| v(random.u16(..12)));
    let [t, u] = [(); 2].map(|()| if random.u8(..3) == 0 { Operand::VCC_LO } else { s(random.u16(..3)) });
    let any = random.choice([a, a, a, t, Operand::int(3), Operand::LITERAL]).unwrap();
    let wide = Operand::vgpr(random.u16(..11), 2);
    let inst = match random.u8(..14) {
        0 => Inst::new(Op::v_mov_b32, &[d], &[any]),
        1 => Inst::new(Op::v_add_f32, &[d], &[any, b]),
        2 => Inst::new(Op::v_sub_f32, &[d], &[b, any]),
        3 => Inst::new(Op::v_add_nc_u32, &[d], &[any, b]),
        4 => Inst::new(Op::v_fma_f32, &[d], &[b, any, random.choice([c, d]).unwrap()]),
        5 => Inst::new(Op::v_fma_f32, &[d], &[b, any, Operand::int(2)]),
        6 => Inst::new(Op::v_cndmask_b32, &[d], &[any, b, u]),
        7 => Inst::new(Op::v_add_co_u32, &[d, u], &[a, b]),
        8 => Inst::new(Op::s_addc_u32, &[t], &[u, Operand::int(1)]),
        9 => Inst::new(Op::s_cselect_b32, &[t], &[u, t]),
        10 => Inst::new(Op::global_load_b64, &[wide], &[a, Operand::sgpr(0, 2)]),
        11 => Inst::new(Op::global_store_b32, &[], &[wide, Operand::NONE, c]),
        12 if random.u8(..8) == 0 => Inst::new(Op::s_mov_b32, &[Operand::EXEC_LO], &[t]),
        _ => Inst::new(Op::v_rcp_f32, &[d], &[a]),
    };
    Inst { literal: random.u32(1000..1002), ..inst }
}

#[test]
fn random_blocks_keep_their_values() {
    let (mut random, mut paired) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..1500 {
        let insts: Vec<_> = (0..random.usize(..150)).map(|_| random_inst(&mut random)).collect();
        let found = scheduled(&insts, WaveSize::W32);
        assert!(evaluate(&insts) == evaluate(&found), "{insts:?}");
        for halves in found.windows(2).filter(|halves| halves[0].form == Form::DualX) {
            wavec_isa::check_dual(PLAIN.chip, WaveSize::W32, &halves[0], &halves[1]).unwrap();
            paired += 1;
        }
    }
    assert!(paired > 1000, "{paired}");
}
