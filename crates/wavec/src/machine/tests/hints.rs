use super::*;

fn delays(insts: &[Inst]) -> Vec<String> {
    only(&["s_delay_alu"], &[insts], &PLAIN)
}

#[test]
fn two_nearby_delays_share_a_hint() {
    let found = delays(&[add(0, 8, 9), add(1, 8, 9), add(2, 0, 9), add(3, 8, 9), add(4, 3, 9)]);
    assert_eq!(found, ["s_delay_alu instid0(VALU_DEP_2) | instskip(SKIP_1) | instid1(VALU_DEP_1)"]);
}

#[test]
fn each_unit_has_its_own_delay() {
    let root = |dst, source| Inst::new(Op::v_sqrt_f32, &[v(dst)], &[source]);
    assert_eq!(delays(&[mark(0), root(0, s(99))]), ["s_delay_alu instid0(SALU_CYCLE_1)"]);
    assert!(delays(&[add(0, 8, 9), store(0), root(1, v(0))]).is_empty());
    let far = [&[root(0, v(9))], &[add(5, 8, 9); 6][..], &[add(1, 0, 9)]].concat();
    assert_eq!(delays(&far), ["s_delay_alu instid0(TRANS32_DEP_1)"]);
}

#[test]
fn scalar_floats_take_longer() {
    let twice = |op| [Inst::new(op, &[s(0)], &[s(1), s(2)]), Inst::new(op, &[s(3)], &[s(0), s(2)])];
    let found = [Op::s_add_u32, Op::s_add_f32].map(|op| only(&["s_delay"], &[&twice(op)], &on(Chip::GFX1150)).concat());
    assert_eq!(found, ["s_delay_alu instid0(SALU_CYCLE_1)", "s_delay_alu instid0(SALU_CYCLE_3)"]);
}

#[test]
fn chips_get_only_the_hints_that_they_have() {
    let insts = [buffer_load(8), buffer_load(9), add(0, 4, 5), add(1, 6, 7), add(2, 0, 1), END];
    let hints = |chip: &'static Chip| {
        let settings = Settings { wave: chip.wave_sizes()[0], schedule: true, ..on(chip) };
        ["s_clause", "s_delay_alu", "v_dual"].map(|hint| only(&[hint], &[&insts], &settings).len())
    };
    assert_eq!([Chip::GFX900, Chip::GFX1030, Chip::GFX1201].map(hints), [[0, 0, 0], [1, 0, 0], [1, 1, 1]]);
}

#[test]
fn clauses_hold_one_kind_and_no_wait() {
    let clauses = |insts: &[Inst]| only(&["s_clause", "s_waitcnt"], &[insts], &PLAIN).join("; ");
    assert_eq!(clauses(&[load(0), load(1), load(2), store(8), store(9), load(3)]), "s_clause 0x2; s_clause 0x1");
    assert_eq!(clauses(&(0..40).map(load).collect::<Vec<_>>()), "s_clause 0x1f; s_clause 0x7");
    assert_eq!(clauses(&[load(100), load(1)]), "s_waitcnt vmcnt(0)");
    assert_eq!(clauses(&[load(0), load(1), store(0), store(1)]), "s_clause 0x1; s_waitcnt vmcnt(0); s_clause 0x1");
}
