use super::{assert_fires, validator};
use crate::Error;
use crate::machine::{Block, Code};
use crate::tests::options;
use wavec_isa::{Fields, Form, Inst, Modifiers, Op, Operand};

const S_ENDPGM: u32 = 0xbfb0_0000;

fn check(insts: &[Inst], words: &[u32]) -> Result<(), Error> {
    let blocks = vec![Block { start: 0, end: insts.len() as u32 }];
    validator().encoding(&options(), &Code { insts: insts.into(), blocks }, words)
}

#[test]
fn illegal_instructions_and_pairs() {
    let [s0, s1, s2] = [0, 1, 2].map(|index| Operand::sgpr(index, 1));
    let [v0, v1, v4] = [0, 1, 4].map(|index| Operand::vgpr(index, 1));
    check(&[Inst::new(Op::v_fma_f32, &[v0], &[s0, s1, s1])], &[S_ENDPGM]).unwrap();
    assert_fires(
        check(&[Inst::new(Op::v_fma_f32, &[v0], &[s0, s1, s2])], &[]),
        "after encoding: `v_fma_f32 v0, s0, s1, s2`",
    );

    let half = |form, to, from| Inst { form, ..Inst::new(Op::v_mov_b32, &[to], &[from]) };
    check(&[half(Form::DualX, v0, v4), half(Form::DualY, v1, v1)], &[]).unwrap();
    assert_fires(check(&[half(Form::DualX, v0, v4), half(Form::DualY, v1, v0)], &[]), "clash");
}

#[test]
fn what_the_words_cannot_say() {
    // Only packed instructions have this field.
    let [v0, v1] = [0, 1].map(|index| Operand::vgpr(index, 1));
    let fields = Fields::Valu(Modifiers { op_sel_hi: 1, ..Default::default() });
    assert_fires(check(&[Inst { fields, ..Inst::new(Op::v_add_f32, &[v0], &[v0, v1]) }], &[]), "it decodes as");
    assert_fires(check(&[], &[S_ENDPGM, u32::MAX]), "byte 0x4: ");
}
