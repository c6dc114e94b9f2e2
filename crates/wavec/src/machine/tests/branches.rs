use super::*;

fn shape(blocks: &[&[Inst]]) -> String {
    lines(blocks, &PLAIN).join("; ").replace("s_movk_i32 s99, 0x", "")
}

#[test]
fn branches_to_the_next_code_go() {
    assert_eq!(shape(&[&[mark(0), branch(2), jump(1)], &[], &[mark(1), jump(3)], &[END]]), "0; 1; s_endpgm");
}

#[test]
fn jumps_to_jumps_go_straight_there() {
    let blocks: &[&[Inst]] = &[&[branch(2)], &[mark(1), END], &[jump(4)], &[mark(3)], &[], &[jump(6)], &[mark(6), END]];
    assert_eq!(shape(blocks), "s_cbranch_scc1 .L1; 1; s_endpgm; .L1:; 6; s_endpgm");
}

#[test]
fn a_branch_over_a_jump_is_inverted() {
    let expected = "s_cbranch_scc0 .L1; 1; .L1:; s_endpgm";
    assert_eq!(shape(&[&[branch(1), jump(2)], &[mark(1)], &[END]]), expected);
    assert_eq!(shape(&[&[branch(2)], &[jump(3)], &[mark(1)], &[END]]), expected);
    assert_eq!(shape(&[&[], &[mark(1), branch(3)], &[jump(1)], &[END]]), ".L1:; 1; s_cbranch_scc0 .L1; s_endpgm");
}

#[test]
fn skips_and_endless_loops_stay() {
    let skip = Inst::immediate(Op::s_cbranch_execz, 2);
    assert_eq!(shape(&[&[skip], &[mark(1)], &[jump(2)], &[END]]), "s_cbranch_execz .L1; 1; .L1:; s_branch .L1");
}

/// The marks that a wave passes when its conditions come out as `random` says, up to a limit.
fn trace(code: &Code, mut random: fastrand::Rng) -> Vec<u32> {
    let (mut marks, mut block, mut condition) = (Vec::new(), 0, false);
    for _ in 0..2000 {
        let mut next = block + 1;
        for inst in &code.insts[code.blocks[block].range()] {
            match inst.op {
                Op::s_endpgm => return marks,
                Op::s_movk_i32 if marks.len() == 40 => return marks,
                Op::s_movk_i32 => {
                    marks.push(inst.literal);
                    condition = random.bool();
                }
                op if op == Op::s_branch || (op == Op::s_cbranch_scc1) == condition => {
                    next = inst.literal as usize;
                    break;
                }
                _ => {}
            }
        }
        block = next;
    }
    marks
}

#[test]
fn random_graphs_keep_their_paths() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..20_000 {
        let count = random.u16(1..10);
        let mut block = |index| {
            let insts = [mark(index), branch(random.u16(..=count)), jump(random.u16(..=count))];
            insts.into_iter().filter(|_| random.u8(..5) < 2).collect()
        };
        let blocks: Vec<Vec<Inst>> = (0..count).map(&mut block).chain([vec![END]]).collect();
        let (before, mut after) = (program(&blocks), program(&blocks));
        super::super::branches::Simplifier::default().simplify(&mut after);
        assert_eq!(trace(&before, random.clone()), trace(&after, random.clone()), "{blocks:?}");
    }
}
