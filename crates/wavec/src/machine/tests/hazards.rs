use super::*;

const WAVE64: Settings = Settings { wave: WaveSize::W64, ..PLAIN };
const NOP: Inst = Inst::immediate(Op::s_nop, 0);

/// Each wait for dependencies by its counters, and each spacer by its mnemonic.
pub(super) fn remedies(blocks: &[&[Inst]], settings: &Settings) -> String {
    let remedy = |line: &String| match line.split_once(' ').unwrap_or((line, "")) {
        ("s_waitcnt_depctr" | "s_wait_alu", counters) => Some(counters.to_owned()),
        (name @ ("v_cmp_eq_u32_e64" | "s_mov_b32"), operands) if operands.starts_with("null") => Some(name.to_owned()),
        ("v_nop", _) => Some(line.clone()),
        _ => line.ends_with("wait_vdst:0").then(|| "wait_vdst:0".to_owned()),
    };
    Vec::from_iter(lines(blocks, settings).iter().filter_map(remedy)).join("; ")
}

/// `trigger` then `victim` needs `remedy` on every kind of path, unless `cure` lies between them.
#[track_caller]
pub(super) fn assert_hazard(settings: &Settings, trigger: &[Inst], cure: &[Inst], victim: Inst, remedy: &str) {
    let with = |insts: &[Inst], last| [insts, &[last]].concat();
    let (found, victim) = (|blocks: &[&[Inst]]| remedies(blocks, settings), &[victim][..]);
    assert_eq!(found(&[trigger, victim, &[END]]), remedy, "in a line");
    assert_eq!(found(&[trigger, cure, victim, &[END]]), "", "cured");
    let diamond = |left: &[Inst], right: &[Inst]| {
        found(&[&with(trigger, branch(2)), &with(left, jump(3)), right, victim, &[END]])
    };
    assert_eq!(diamond(cure, &[NOP]), remedy, "by the right arm");
    assert_eq!(diamond(&[NOP], cure), remedy, "by the left arm");
    assert_eq!(diamond(cure, cure), "", "cured in both arms");
    let far = fillers(8);
    assert_eq!(
        found(&[&[NOP], victim, &far, &[store(60)], cure, trigger, &[branch(1)], &[END]]),
        remedy,
        "by a back edge"
    );
}

fn fillers(count: usize) -> Vec<Inst> {
    vec![add(40, 41, 42); count]
}

fn reciprocal(dst: u16) -> Inst {
    Inst::new(Op::v_rcp_f32, &[v(dst)], &[v(30)])
}

fn select(mask: Operand) -> Inst {
    Inst::new(Op::v_cndmask_b32, &[v(0)], &[v(1), v(2), mask])
}

#[test]
fn trans_use() {
    let trigger = [&[reciprocal(0)], &fillers(5)[..]].concat();
    assert_hazard(&PLAIN, &trigger, &fillers(1), add(1, 0, 2), "depctr_va_vdst(0)");
    assert_hazard(&WAVE64, &[reciprocal(0), reciprocal(5)], &[reciprocal(6)], add(1, 2, 0), "depctr_va_vdst(0)");
    assert_hazard(&PLAIN, &[reciprocal(0)], &[store(9)], add(1, 0, 2), "depctr_va_vdst(0)");
}

#[test]
fn a_pair_is_one_instruction_to_trans_use() {
    use wavec_isa::Form;
    let pair = |a| [Inst { form: Form::DualX, ..add(10, 21, 22) }, Inst { form: Form::DualY, ..add(11, a, 23) }];
    assert_eq!(remedies(&[&[reciprocal(0)], &pair(20).repeat(5), &pair(0), &[END]], &PLAIN), "depctr_va_vdst(0)");
}

#[test]
fn partial_forwarding() {
    let exec = Inst::new(Op::s_mov_b64, &[Operand::EXEC_LO.with_dwords(2)], &[Operand::int(-1)]);
    let trigger =
        |between, since| [&[add(0, 8, 9), exec], &fillers(between)[..], &[add(1, 8, 9)], &fillers(since)].concat();
    assert_hazard(&WAVE64, &trigger(2, 4), &fillers(1), add(2, 0, 1), "depctr_va_vdst(0)");
    assert_eq!(remedies(&[&trigger(3, 0), &[add(2, 0, 1), END]], &WAVE64), "");
    assert_eq!(remedies(&[&trigger(0, 0), &[add(2, 1, 1), END]], &WAVE64), "");
    assert_eq!(remedies(&[&trigger(0, 0), &[add(2, 0, 1), END]], &PLAIN), "");
    assert_eq!(remedies(&[&[add(0, 8, 9), exec, add(64, 8, 9), add(2, 0, 64), END]], &WAVE64), "depctr_va_vdst(0)");
}

#[test]
fn a_result_with_lanes_that_are_kept_is_a_source() {
    let permute = Inst::new(Op::v_permlanex16_b32, &[v(0)], &[v(1), s(0), s(1)]);
    assert_hazard(&PLAIN, &[reciprocal(0)], &[store(9)], permute, "depctr_va_vdst(0)");
}

#[test]
fn the_wait_of_a_parameter_load_is_only_for_itself() {
    let parameter = Inst::new(Op::lds_param_load, &[v(30)], &[]);
    assert_eq!(remedies(&[&[reciprocal(0), parameter, add(1, 0, 2), END]], &PLAIN), "wait_vdst:0; depctr_va_vdst(0)");
}

#[test]
fn mask_write() {
    let (pair, vcc) = (Operand::sgpr(2, 2), Operand::VCC_LO.with_dwords(2));
    let reader = |mask| Inst::new(Op::s_mov_b64, &[Operand::sgpr(10, 2)], &[mask]);
    let compare = |mask| Inst::new(Op::v_cmp_eq_u32, &[mask], &[v(5), v(6)]);
    let by_salu = Inst::new(Op::s_mov_b32, &[s(3)], &[Operand::int(0)]);
    let cure = [scalar_load(50)];
    assert_hazard(&WAVE64, &[select(pair), by_salu], &cure, reader(pair), "depctr_sa_sdst(0)");
    let accumulate = Inst::new(Op::s_fmac_f32, &[s(3)], &[s(8), s(9), s(3)]);
    let strix = Settings { chip: Chip::GFX1150, ..WAVE64 };
    assert_hazard(&strix, &[select(pair), by_salu], &cure, accumulate, "depctr_sa_sdst(0)");
    assert_hazard(&WAVE64, &[select(pair), compare(pair)], &cure, select(pair), "depctr_va_sdst(0)");
    assert_hazard(&WAVE64, &[select(vcc), compare(vcc)], &cure, select(vcc), "depctr_va_vcc(0)");
    assert_eq!(remedies(&[&[select(pair), compare(pair), reader(pair), END]], &WAVE64), "");
    let other_read = Inst::new(Op::v_mov_b32, &[v(9)], &[s(20)]);
    assert_eq!(remedies(&[&[select(pair), other_read, by_salu, reader(pair), END]], &WAVE64), "");
}

#[test]
fn cmpx_permlane() {
    let cmpx = Inst::new(Op::v_cmpx_eq_u32, &[Operand::EXEC_LO], &[v(5), v(6)]);
    assert_hazard(
        &PLAIN,
        &[cmpx],
        &fillers(1),
        Inst::new(Op::v_permlanex16_b32, &[v(0)], &[v(1), s(0), s(1)]),
        "v_cmp_eq_u32_e64",
    );
}

#[test]
fn wmma_overlap() {
    let wmma = |dst, a| {
        let [dst, a, b] = [dst, a, 80].map(|index| Operand::vgpr(index, 8));
        Inst::new(Op::v_wmma_f32_16x16x16_f16, &[dst], &[a, b, dst])
    };
    assert_hazard(&PLAIN, &[wmma(0, 16)], &fillers(1), wmma(24, 7), "v_nop");
    assert_eq!(remedies(&[&[wmma(0, 16), wmma(0, 16), END]], &PLAIN), "");
}

#[test]
fn lds_direct() {
    let parameter = Inst::new(Op::lds_param_load, &[v(0)], &[]);
    assert_hazard(&PLAIN, &[add(1, 0, 2)], &[store(9)], parameter, "wait_vdst:0");
    assert_hazard(&PLAIN, &[store(0)], &fillers(1), parameter, "depctr_vm_vsrc(0)");
}

#[test]
fn a_jump_leaves_nothing_open() {
    let found = lines(&[&[load(9), select(Operand::sgpr(2, 2)), leave()]], &WAVE64);
    assert_eq!(found[2..4], ["s_waitcnt vmcnt(0)", "v_cmp_eq_u32_e64 null, s104, s104"]);
    assert!(found[4].contains("depctr_sa_sdst(0)") && found[4].contains("depctr_va_vdst(0)"));
}
