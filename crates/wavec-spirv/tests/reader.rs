//! Reads small modules, sound and damaged.

use spirv::{Decoration, ExecutionModel, Op};
use wavec_spirv::{Error, ErrorKind, Reader, Type};

fn words(bound: u32, instructions: &[(Op, &[u32])]) -> Vec<u32> {
    let mut words = vec![spirv::MAGIC_NUMBER, 0x1_0500, 0, bound, 0];
    for &(op, operands) in instructions {
        words.push((operands.len() as u32 + 1) << 16 | op as u32);
        words.extend(operands);
    }
    words
}

fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn sample() -> Vec<u32> {
    let offset = Decoration::Offset as u32;
    words(
        10,
        &[
            (Op::EntryPoint, &[ExecutionModel::GLCompute as u32, 9, u32::from_le_bytes(*b"main"), 0, 7]),
            (Op::Decorate, &[5, Decoration::Coherent as u32]),
            (Op::DecorationGroup, &[5]),
            (Op::GroupDecorate, &[5, 2]),
            (Op::MemberDecorate, &[2, 1, offset, 8]),
            (Op::TypeFloat, &[1, 32]),
            (Op::TypeStruct, &[2, 1, 1]),
        ],
    )
}

#[test]
fn byte_order_and_alignment_do_not_matter() {
    let swapped: Vec<u8> = sample().iter().flat_map(|word| word.to_be_bytes()).collect();
    let shifted = [&[0][..], &bytes(&sample())].concat();
    let mut reader = Reader::default();
    for bytes in [&bytes(&sample())[..], &swapped, &shifted[1..]] {
        let module = reader.read(bytes).unwrap();
        let entry = module.entry_points().next().unwrap().unwrap();
        assert_eq!(
            (entry.model, entry.function, entry.name, entry.interface),
            (ExecutionModel::GLCompute, 9, "main", &[7][..])
        );
        assert_eq!(module.ty(2), Ok(Type::Struct { members: &[1, 1] }));
        let decorations: Vec<_> =
            module.decorations(2).map(|found| (found.member, found.decoration, found.value)).collect();
        assert_eq!(decorations, [(Some(1), Decoration::Offset, 8), (None, Decoration::Coherent, 0)]);
        assert_eq!(module.decoration(2, Decoration::Offset), None);
    }
}

#[test]
fn nothing_is_left_of_the_last_module() {
    let mut reader = Reader::default();
    reader.read(&bytes(&sample())).unwrap();
    let empty = bytes(&words(10, &[]));
    let module = reader.read(&empty).unwrap();
    assert!(module.declaration(2).is_none() && module.decorations(2).count() == 0 && module.settings().count() == 0);
}

#[test]
fn a_fault_has_a_cause_and_a_place() {
    let changed = |place: usize, word: u32| {
        let mut words = sample();
        words[place] = word;
        bytes(&words)
    };
    for (bytes, kind, word) in [
        (vec![], ErrorKind::Empty, 0),
        (b"#version 460\n".to_vec(), ErrorKind::Text, 0),
        (changed(0, 1), ErrorKind::Magic, 0),
        (changed(1, 0x1_0700), ErrorKind::Version(1, 7), 1),
        (changed(3, u32::MAX), ErrorKind::Bound(u32::MAX), 3),
        (changed(3, 5), ErrorKind::IdOutOfBounds(5), 11),
        (changed(5, 0), ErrorKind::ZeroLength, 5),
        (bytes(&sample()[..8]), ErrorKind::Truncated, 5),
        (bytes(&words(2, &[(Op::TypeBool, &[1]), (Op::TypeVoid, &[1])])), ErrorKind::Redefined(1), 7),
        (bytes(&words(2, &[(Op::Decorate, &[1])])), ErrorKind::MissingOperand, 5),
    ] {
        assert_eq!(Reader::default().read(&bytes).err(), Some(Error { kind, word }));
    }
}
