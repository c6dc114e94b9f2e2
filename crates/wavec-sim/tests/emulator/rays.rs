//! The BVH instructions, on nodes whose answers are worked out by hand.

use crate::rig::*;
use half::f16;
use wavec_isa::{Fields, Image, Inst, Op, Operand};
use wavec_sim::Problem;

const NO_CHILD: u32 = u32::MAX;
const SORTED: u32 = 1 << 31;
const BARYCENTRICS: u32 = 1 << 24;
const POINTER_FLAGS: u32 = 1 << 23;
const BVH: u32 = 8 << 28;
const RESULT: Operand = Operand::vgpr(4, 4);
const ALONG_Z: [f32; 3] = [0.0, 0.0, 2.0];

/// A ray against a node at [`DATA`].
#[derive(Clone)]
struct Probe {
    node: Vec<u32>,
    descriptor: [u32; 4],
    /// Of one word for the 32-bit form.
    pointer: Vec<u32>,
    extent: f32,
    origin: [f32; 3],
    direction: [f32; 3],
    a16: bool,
}

impl Probe {
    fn new(kind: u32, node: Vec<u32>) -> Self {
        let (descriptor, pointer) = ([(DATA >> 8) as u32, SORTED, 1, BVH | BARYCENTRICS], vec![kind, 0]);
        Self { node, descriptor, pointer, extent: 10.0, origin: [1.0, 0.5, 0.0], direction: ALONG_Z, a16: false }
    }

    fn program(&self) -> Vec<Inst> {
        let mut program = Vec::new();
        for (offset, &word) in (0..).step_by(4).zip(&self.node) {
            let store = op(Op::buffer_store_b32, NONE, &[BUFFER, NONE, int(0), v(1)]);
            program.extend([set(v(1), word), with(store, |fields| fields.offset = offset)]);
        }
        let halves = |value: f32| [value, 1.0 / value].map(|value| u32::from(f16::from_f32(value).to_bits()));
        let directions = match self.a16 {
            true => self.direction.map(halves).map(|[low, high]| low | high << 16).to_vec(),
            false => [self.direction, self.direction.map(f32::recip)].concat().into_iter().map(f32::to_bits).collect(),
        };
        let address =
            [&self.pointer[..], &[self.extent.to_bits()], &self.origin.map(f32::to_bits), &directions].concat();
        program.extend((10..).zip(&address).map(|(index, &word)| set(v(index), word)));
        program.extend((8..).zip(self.descriptor).map(|(index, word)| set(s(index), word)));
        let form = if self.pointer.len() == 1 { Op::image_bvh_intersect_ray } else { Op::image_bvh64_intersect_ray };
        let intersect = op(form, RESULT, &[Operand::sgpr(8, 4), NONE, NONE, Operand::vgpr(10, address.len() as u8)]);
        let fields = Fields::Image(Image { dmask: 15, unorm: true, a16: self.a16, ..Image::default() });
        [program, vec![Inst { fields, ..intersect }]].concat()
    }

    fn with(&self, change: impl FnOnce(&mut Self)) -> Self {
        let mut probe = self.clone();
        change(&mut probe);
        probe
    }

    fn words(&self) -> [u32; 4] {
        [0, 1, 2, 3].map(|word| wave32().lanes(&self.program(), RESULT.word(word))[0])
    }

    fn floats(&self) -> [f32; 4] {
        self.words().map(f32::from_bits)
    }
}

/// Children 10 to 13: far, beside the ray, near, and around the origin.
fn boxes(kind: u32) -> Probe {
    let bounds = [[0, 0, 8, 2, 2, 30], [3, 0, 2, 4, 2, 3], [0, 0, 4, 2, 2, 4], [0, 0, -1, 1, 2, 1]];
    let bounds = bounds.as_flattened().iter().map(|&bound| bound as f32);
    let halves: Vec<_> = bounds.clone().map(|bound| u32::from(f16::from_f32(bound).to_bits())).collect();
    let words: Vec<_> = match kind {
        4 => halves.chunks(2).map(|pair| pair[0] | pair[1] << 16).collect(),
        _ => bounds.map(f32::to_bits).collect(),
    };
    Probe::new(kind, (10..14).chain(words).collect())
}

/// Its normal is (0, 0, -8), so it faces a ray along z.
const FACING: [[f32; 3]; 3] = [[0.0, 0.0, 6.0], [0.0, 2.0, 6.0], [4.0, 0.0, 6.0]];

fn triangle(vertices: [[f32; 3]; 3]) -> Probe {
    let words = vertices.as_flattened().iter().map(|value| value.to_bits());
    Probe { origin: [2.0, 0.5, 0.0], ..Probe::new(0, words.chain([0; 6]).chain([9]).collect()) }
}

#[test]
fn boxes_give_the_children_that_the_ray_meets() {
    for probe in [boxes(4), boxes(5)] {
        assert_eq!(probe.words(), [13, 12, 10, NO_CHILD]);
        assert_eq!(probe.with(|probe| probe.a16 = true).words(), [13, 12, 10, NO_CHILD]);
        assert_eq!(probe.with(|probe| probe.pointer.truncate(1)).words(), [13, 12, 10, NO_CHILD]);
        assert_eq!(probe.with(|probe| probe.descriptor[1] = 0).words(), [10, NO_CHILD, 12, 13]);
        assert_eq!(probe.with(|probe| probe.descriptor[1] |= 1 << 21).words(), [10, 13, 12, NO_CHILD]);
        assert_eq!(probe.with(|probe| probe.extent = 3.0).words(), [13, 12, NO_CHILD, NO_CHILD]);
        assert_eq!(probe.with(|probe| probe.direction[2] = -1.0).words(), [13, NO_CHILD, NO_CHILD, NO_CHILD]);
    }
    assert_eq!(boxes(5).with(|probe| probe.node[4] = f32::NAN.to_bits()).words(), [13, 12, NO_CHILD, NO_CHILD]);
}

#[test]
fn a_triangle_gives_fractions_whose_denominator_is_positive_in_front() {
    let ([a, b, c], front) = (FACING, triangle(FACING));
    assert_eq!(front.floats(), [48.0, 16.0, 4.0, 8.0]);
    assert_eq!(triangle([a, c, b]).floats(), [-48.0, -16.0, -8.0, -4.0]);
    assert_eq!(front.with(|probe| probe.node[15] = 2).floats(), [48.0, 16.0, 8.0, 4.0]);
    assert_eq!(front.with(|probe| probe.extent = 1.0).floats()[0], 48.0);
    for missing in [front.with(|probe| probe.origin[0] = 3.5), front.with(|probe| probe.origin[2] = 7.0)] {
        assert_eq!(missing.floats()[..2], [f32::INFINITY, 1.0]);
        assert_eq!(missing.with(|probe| probe.descriptor[3] = BVH).words()[3], 0);
    }
    assert_eq!(front.with(|probe| probe.descriptor[3] = BVH).words()[2..], [9, 1]);
}

#[test]
fn a_shared_edge_is_hit_once() {
    let [_, b, c] = FACING;
    let on_edge = [FACING, [b, [4.0, 2.0, 6.0], c]].map(|half| triangle(half).with(|probe| probe.origin[1] = 1.0));
    assert_eq!(on_edge.iter().filter(|probe| probe.floats()[0].is_finite()).count(), 1);
}

#[test]
fn pointer_flags_flip_and_cull_triangles() {
    let flagged = |bits: &[u32]| {
        let mut probe = triangle(FACING);
        probe.descriptor[3] |= POINTER_FLAGS;
        probe.pointer[1] = bits.iter().map(|bit| 1 << (bit - 32)).sum();
        probe.floats()[0]
    };
    assert_eq!([&[58][..], &[57], &[59, 56], &[57, 59]].map(flagged), [48.0, -48.0, 48.0, -48.0]);
    assert_eq!([&[59][..], &[57, 58], &[62]].map(flagged), [f32::INFINITY; 3]);
}

#[test]
fn descriptors_are_checked() {
    let changes: [fn(&mut Probe); 4] = [
        |probe| probe.descriptor[3] = BARYCENTRICS,
        |probe| probe.descriptor[1] |= 1 << 8,
        |probe| probe.descriptor[2] = 0,
        |probe| probe.pointer[1] = 1 << 25,
    ];
    for change in changes {
        assert!(matches!(wave32().problem(&boxes(5).with(change).program()), Some(Problem::BadDescriptor(_))));
    }
}

#[test]
fn nodes_count_in_order_with_loads_only_if_memory_is_ordered() {
    let is_missed = |rig: Rig, rest: &[Inst]| {
        matches!(rig.problem(&[&boxes(5).program(), rest].concat()), Some(Problem::MissingWait { .. }))
    };
    let read = op(Op::v_mov_b32, v(2), &[RESULT.word(3)]);
    assert!(is_missed(wave32(), &[read]));
    assert!(is_missed(wave32(), &[load(RESULT.word(0))]));
    assert!(!is_missed(wave32(), &[load(v(1)), wait(1, 63), read]));
    assert!(is_missed(wave32().toggle(MEMORY_ORDERED), &[load(v(1)), wait(1, 63), read]));
}

#[test]
fn the_stack_returns_children_in_order_after_the_last_one_visited() {
    const END: u32 = NO_CHILD - 1;
    let step = Inst::new(Op::ds_bvh_stack_rtn_b32, &[v(1), v(2)], &[v(2), v(3), RESULT]);
    let after = |visited: &[u32]| {
        let mut program = vec![op(Op::v_lshlrev_b32, v(2), &[int(18), v(0)])];
        program.extend((4..).zip([20, 21, 22, NO_CHILD]).map(|(index, child)| set(v(index), child)));
        program.extend(visited.iter().flat_map(|&last| [set(v(3), last), step, wait(0, 0)]));
        wave32().lanes(&program, v(1))[5]
    };
    assert_eq!([1, 2, 3, 4].map(|steps| after(&[NO_CHILD, END, END, END][..steps])), [20, 21, 22, END]);
    assert_eq!([after(&[20]), after(&[21]), after(&[22])], [21, 22, END]);
}
