use super::{assert_fires, validator};
use crate::Error;
use crate::machine::{Block, Code};
use crate::tests::options;
use wavec_isa::{Form, Inst, Op, Operand};

const S_ENDPGM: u32 = 0xbfb0_0000;

fn check(insts: &[Inst], words: &[u32]) -> Result<(), Error> {
    let blocks = vec![Block { start: 0, end: insts.len() as u32, loop_depth: 0 }];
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
    assert_fires(check(&[Inst { literal: 1 << 16, ..Inst::immediate(Op::s_nop, 0) }], &[]), "it decodes as `s_nop 0`");
    assert_fires(check(&[], &[S_ENDPGM, u32::MAX]), "byte 0x4: ");
}
