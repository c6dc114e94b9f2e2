use super::*;

/// Over 128 KiB of code, with clauses that must not be split.
fn bulk() -> Vec<Inst> {
    [store(0), store(1), store(2), add(5, 6, 7)].repeat(5000)
}

/// Follows the branches, taking the conditional ones as `decisions` says, and returns the marks that are passed.
fn walk(chip: &Chip, words: &[u32], decisions: &[bool]) -> Vec<u32> {
    let (mut at, mut marks, mut decisions, mut in_clause) = (0, Vec::new(), decisions.iter(), 0u32);
    loop {
        let decoded = wavec_isa::decode(chip, PLAIN.wave, &words[at..]).unwrap();
        let Inst { op, literal, .. } = decoded.inst;
        assert!(in_clause == 0 || op == Op::global_store_b32);
        assert!(chip != Chip::GFX1010 || !op.has(wavec_isa::OpFlags::BRANCH) || literal != 0x3f);
        (at, in_clause) = (at + decoded.dwords, in_clause.saturating_sub(1));
        match op {
            Op::s_endpgm => return marks,
            Op::s_movk_i32 => marks.push(literal),
            Op::s_clause => in_clause = literal + 1,
            Op::s_cbranch_scc1 if !decisions.next().unwrap() => {}
            Op::s_cbranch_scc1 | Op::s_branch => at = at.strict_add_signed((literal as i16).into()),
            _ => {}
        }
    }
}

#[test]
fn long_branches_arrive_in_both_directions() {
    let blocks: &[&[Inst]] = &[
        &[mark(0), branch(4)],
        &[mark(1), branch(6)],
        &bulk(),
        &[mark(3), branch(1)],
        &[mark(4)],
        &[bulk(), vec![mark(5), branch(1)]].concat(),
        &[mark(6), END],
    ];
    for chip in [Chip::GFX900, Chip::GFX1010, Chip::GFX1100] {
        let (words, length) = finish(program(blocks), &on(chip));
        assert!(4 * length > 2 * (128 << 10));
        assert_eq!(walk(chip, &words, &[false; 4]), [0, 1, 3, 4, 5, 6]);
        assert_eq!(walk(chip, &words, &[true, true, false, true, true]), [0, 4, 5, 1, 3, 1, 6]);
    }
}

/// The inner branch's remedy brings the outer one to the faulty distance.
#[test]
fn no_branch_has_the_faulty_distance() {
    let fill = |count| vec![add(5, 6, 7); count];
    let blocks: &[&[Inst]] = &[&[branch(3)], &[branch(4)], &fill(61), &[mark(1), mark(2)], &[mark(3), END]];
    let (words, length) = finish(program(blocks), &on(Chip::GFX1010));
    assert_eq!(length, finish(program(blocks), &on(Chip::GFX1030)).1 + 2);
    assert_eq!(walk(Chip::GFX1010, &words, &[true]), [1, 2, 3]);
    assert_eq!(walk(Chip::GFX1010, &words, &[false, true]), [3]);
}

#[test]
fn no_jump_over_an_island_has_the_faulty_distance() {
    const RELAYS: u16 = 0x3f;
    let branches = (0..RELAYS).map(|index| vec![branch(RELAYS + 1 + index)]);
    let targets = (0..RELAYS).map(|index| vec![mark(index), END]);
    let blocks: Vec<_> = branches.chain([[bulk(), vec![END]].concat()]).chain(targets).collect();
    let (words, _) = finish(program(&blocks), &on(Chip::GFX1010));
    assert!(walk(Chip::GFX1010, &words, &[false; RELAYS as usize]).is_empty());
    for taken in 0..RELAYS {
        assert_eq!(
            walk(Chip::GFX1010, &words, &Vec::from_iter((0..=taken).map(|index| index == taken))),
            [taken.into()]
        );
    }
}

fn constant_address() -> [Inst; 3] {
    [
        Inst::new(Op::s_getpc_b64, &[Operand::sgpr(0, 2)], &[]),
        Inst { literal: 4, ..Inst::new(Op::s_add_u32, &[s(0)], &[s(0), Operand::LITERAL]) },
        Inst::new(Op::s_addc_u32, &[s(1)], &[s(1), Operand::int(0)]),
    ]
}

#[test]
fn constants_are_found_on_every_chip() {
    for &chip in Chip::ALL {
        let blocks: &[&[Inst]] = &[&[branch(2)], &[mark(0); 0x3f], &constant_address(), &[END]];
        let (words, _) = finish(program(blocks), &on(chip));
        let decoded = |at: usize| wavec_isa::decode(chip, WaveSize::W64, &words[at..]).unwrap().inst;
        let pc = (0..).find(|&at| decoded(at).op == Op::s_getpc_b64).unwrap() + 1;
        let extends = decoded(pc) == Inst::new(Op::s_sext_i32_i16, &[s(1)], &[s(1)]);
        assert_eq!(extends, chip.name.starts_with("gfx12"));
        assert_eq!(words[pc + decoded(pc + usize::from(extends)).literal as usize / 4..], [0x0605], "{}", chip.name);
    }
}

#[test]
fn constants_are_found_behind_the_padding() {
    for skipped in [vec![mark(0)], bulk()] {
        let code = program(&[&[branch(2)][..], &skipped, &constant_address(), &[END]]);
        let (words, length) = finish(code, &Settings { schedule: true, ..PLAIN });
        let pc = words.iter().position(|&word| word == 0xbe80_4700).unwrap() + 1;
        assert_eq!(words[pc + words[pc + 1] as usize / 4..], [0x0605]);
        let padding = &words[length..words.len() - 2];
        assert!(padding.len() >= 96 && padding.iter().all(|&word| word == 0xbf9f_0000));
    }
}
