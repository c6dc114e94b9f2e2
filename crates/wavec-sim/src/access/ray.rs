//! `image_bvh_intersect_ray`, which tests each lane's ray against one node of a bounding volume
//! hierarchy, and `ds_bvh_stack_rtn_b32`, which keeps the nodes that are still to be tested.
//!
//! AMD's guide gives neither the nodes nor the pointer flags, so those follow how RADV uses them.

use super::written;
use crate::bits::{field, flag, low_mask, ones};
use crate::wave::Wave;
use crate::{Memory, POISON, Problem};
use half::f16;
use std::array;
use wavec_isa::{Inst, Op};

const DESCRIPTOR_TYPE: u32 = 8;
const NO_CHILD: u32 = u32::MAX;
/// What an empty stack returns. As the last node visited, it says that there is nothing to push.
const END_OF_STACK: u32 = u32::MAX - 1;
/// The distance between the entries of one lane's stack, in words.
const STACK_STRIDE: u32 = 32;

/// Bits of a node pointer, if the descriptor enables them.
const FIRST_FLAG: u32 = 54;
const NO_FACING_CULL: u32 = 56;
const FLIP_FACING: u32 = 57;
const CULL_BACK: u32 = 58;
const CULL_FRONT: u32 = 59;
const SKIP_TRIANGLES: u32 = 62;

/// The low three bits of a node pointer. Those above `BOX32` are for software.
const TRIANGLE: u64 = 0;
const BOX16: u64 = 4;
const BOX32: u64 = 5;

/// The word of a triangle node that holds its id, or says which weights are I and J.
const TRIANGLE_ID: usize = 15;

type Vector = [f64; 3];

struct Descriptor {
    base: u64,
    /// In units of 64 bytes.
    last_node: u64,
    /// How many units in the last place a box's far distance grows by.
    growth: u32,
    sorts: bool,
    /// Boxes sort by how far the ray runs within them, instead of nearest first.
    longest_first: bool,
    has_pointer_flags: bool,
    returns_barycentrics: bool,
}

impl Descriptor {
    fn new(words: [u32; 4]) -> Result<Self, Problem> {
        written(&words)?;
        if field(words[3], 28, 4) != DESCRIPTOR_TYPE {
            return Err(Problem::BadDescriptor("it is not that of a BVH"));
        }
        if field(words[1], 8, 13) != 0 || field(words[3], 10, 13) != 0 {
            return Err(Problem::BadDescriptor("reserved bits are set"));
        }
        if flag(words[1], 22) {
            return Err(Problem::Unsupported("this order of boxes"));
        }
        let pair = |at: usize| u64::from(words[at]) | u64::from(words[at + 1]) << 32;
        Ok(Self {
            base: (pair(0) & low_mask(40)) << 8,
            last_node: pair(2) & low_mask(42),
            growth: field(words[1], 23, 8),
            sorts: flag(words[1], 31),
            longest_first: flag(words[1], 21),
            has_pointer_flags: flag(words[3], 23),
            returns_barycentrics: flag(words[3], 24),
        })
    }

    fn fetch<const WORDS: usize>(&self, pointer: u64, memory: &Memory) -> Result<[u32; WORDS], Problem> {
        let pointer = if self.has_pointer_flags { pointer & low_mask(FIRST_FLAG) } else { pointer };
        if (pointer >> 3) + (WORDS as u64 - 1) / 16 > self.last_node {
            return Err(Problem::BadDescriptor("the node is past its size"));
        }
        let bytes = memory.read(self.base + (pointer >> 3 << 6), 4 * WORDS)?;
        Ok(array::from_fn(|index| u32::from_le_bytes(bytes.as_chunks().0[index])))
    }
}

struct Ray {
    pointer: u64,
    extent: f64,
    origin: Vector,
    direction: Vector,
    inverse: Vector,
}

fn single(bits: u32) -> f64 {
    f32::from_bits(bits).into()
}

/// The low or the high half of a word.
fn half(word: u32, which: usize) -> f64 {
    f16::from_bits((word >> (16 * which)) as u16).into()
}

fn cross(a: Vector, b: Vector) -> Vector {
    array::from_fn(|axis| a[(axis + 1) % 3] * b[(axis + 2) % 3] - a[(axis + 2) % 3] * b[(axis + 1) % 3])
}

fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

impl Ray {
    fn new(inst: &Inst, wave: &Wave, lane: usize) -> Self {
        let mut words =
            inst.src[3..].iter().flat_map(|&range| (0..range.dwords()).map(move |word| wave.vgpr(range, word)[lane]));
        let mut next = || words.next().unwrap_or(POISON);
        let low = u64::from(next());
        let pointer = if inst.op == Op::image_bvh64_intersect_ray { low | u64::from(next()) << 32 } else { low };
        let extent = single(next());
        let [origin, direction, inverse]: [[u32; 3]; 3] = array::from_fn(|_| array::from_fn(|_| next()));
        let [direction, inverse] = match inst.image().a16 {
            true => [0, 1].map(|which| direction.map(|word| half(word, which))),
            false => [direction, inverse].map(|words| words.map(single)),
        };
        Self { pointer, extent, origin: origin.map(single), direction, inverse }
    }

    fn intersect(&self, descriptor: &Descriptor, memory: &Memory) -> Result<[u32; 4], Problem> {
        Ok(match self.pointer & 7 {
            TRIANGLE => self.triangle(descriptor, descriptor.fetch(self.pointer, memory)?),
            BOX16 => {
                let node: [u32; 16] = descriptor.fetch(self.pointer, memory)?;
                self.children(descriptor, &node, |index| half(node[4 + index / 2], index % 2))
            }
            BOX32 => {
                let node: [u32; 32] = descriptor.fetch(self.pointer, memory)?;
                self.children(descriptor, &node, |index| single(node[4 + index]))
            }
            1..BOX16 => return Err(Problem::Unsupported("a node's second to fourth triangle")),
            _ => [POISON; 4],
        })
    }

    /// The children whose boxes the ray meets. `bound` gives the six bounds of each in turn.
    fn children(&self, descriptor: &Descriptor, ids: &[u32], bound: impl Fn(usize) -> f64) -> [u32; 4] {
        let mut hits: [_; 4] = array::from_fn(|child| {
            let corner = |first: usize| array::from_fn(|axis| bound(6 * child + first + axis));
            let span = self.span_in_box(corner(0), corner(3), descriptor.growth);
            let rank = span.map(|[near, far]| if descriptor.longest_first { near - far } else { near });
            rank.map_or((f64::INFINITY, NO_CHILD), |rank| (rank.min(f64::MAX), ids[child]))
        });
        if descriptor.sorts {
            hits.sort_by(|a, b| a.0.total_cmp(&b.0));
        }
        hits.map(|(_, id)| id)
    }

    fn span_in_box(&self, low: Vector, high: Vector, growth: u32) -> Option<[f64; 2]> {
        if low.iter().chain(&self.origin).chain(&self.inverse).chain([&self.extent]).any(|value| value.is_nan()) {
            return None;
        }
        let (mut near, mut far) = (0.0_f64, self.extent);
        for axis in 0..3 {
            let planes = if self.inverse[axis] < 0.0 { [high, low] } else { [low, high] };
            // A ray within a face gives a NaN, which `max` and `min` pass over.
            let [enters, leaves] = planes.map(|plane| (plane[axis] - self.origin[axis]) * self.inverse[axis]);
            (near, far) = (near.max(enters), far.min(leaves));
        }
        let grown = far * (1.0 + f64::from(growth) * f64::from(f32::EPSILON) / 2.0);
        (near as f32 <= grown as f32).then_some([near, far])
    }

    /// The extent plays no part: the shader compares the distance itself.
    fn triangle(&self, descriptor: &Descriptor, node: [u32; 16]) -> [u32; 4] {
        let corners: [Vector; 3] =
            array::from_fn(|corner| array::from_fn(|axis| single(node[3 * corner + axis]) - self.origin[axis]));
        let has = |flag: u32| self.pointer >> flag & 1 != 0;
        let facing = if has(FLIP_FACING) { -1.0 } else { 1.0 };
        // The normal of the plane through the origin and the edge opposite each corner.
        let planes: [Vector; 3] = array::from_fn(|corner| cross(corners[(corner + 2) % 3], corners[(corner + 1) % 3]));
        let weights = planes.map(|plane| dot(plane, self.direction));
        // A ray on an edge is nudged the same way for every triangle, so exactly one side gets it.
        let side = |corner: usize| [weights[corner]].into_iter().chain(planes[corner]).find(|&value| value != 0.0);
        let [a, b, c] = [0, 1, 2].map(|corner| side(corner).map(f64::is_sign_positive));
        let (numerator, denominator) = (dot(planes[0], corners[0]), weights.iter().sum::<f64>());
        let is_culled = has(if facing * denominator > 0.0 { CULL_FRONT } else { CULL_BACK }) && !has(NO_FACING_CULL);
        let hit = !has(SKIP_TRIANGLES)
            && !is_culled
            && a == b
            && b == c
            && denominator != 0.0
            && numerator / denominator >= 0.0;

        let bits = |value: f64| ((facing * value) as f32).to_bits();
        let [numerator, denominator] =
            if hit { [numerator, denominator].map(bits) } else { [f32::INFINITY, 1.0].map(f32::to_bits) };
        let weight = |at| weights.get(field(node[TRIANGLE_ID], at, 2) as usize).filter(|_| hit).copied();
        match descriptor.returns_barycentrics {
            true => [numerator, denominator, weight(0).map_or(POISON, bits), weight(2).map_or(POISON, bits)],
            false => [numerator, denominator, node[TRIANGLE_ID], hit.into()],
        }
    }
}

pub(super) fn intersect(inst: &Inst, wave: &mut Wave, memory: &Memory) -> Result<(), Problem> {
    if wave.exec() == 0 {
        return Ok(());
    }
    let descriptor = Descriptor::new(wave.scalars(inst.src[0]))?;
    for lane in ones(wave.exec()) {
        let result = Ray::new(inst, wave, lane).intersect(&descriptor, memory)?;
        (0..).zip(result).for_each(|(word, value)| wave.vgpr_mut(inst.dst[0], word)[lane] = value);
    }
    Ok(())
}

/// Pushes the children that come after the last one visited, and returns the next node. The stack
/// wraps around, and an entry that was lost to that comes back as `NO_CHILD`.
pub(super) fn step_stack(inst: &Inst, wave: &mut Wave, lds: &mut [u8]) -> Result<(), Problem> {
    let (entries, allocated) = (8 << field(inst.memory().offset as u32, 12, 2), lds.len());
    for lane in ones(wave.exec()) {
        let [state, last] = [0, 1].map(|source| wave.vgpr(inst.src[source], 0)[lane]);
        let children: [u32; 4] = array::from_fn(|word| wave.vgpr(inst.src[2], word as u8)[lane]);
        let mut exchange = |index: u32, node: u32| {
            let word = (field(state, 18, 14) + index % entries * STACK_STRIDE) as usize;
            let entry = lds.as_chunks_mut().0.get_mut(word);
            let entry = entry.ok_or(Problem::BeyondAllocation { space: "LDS", address: 4 * word as u64, allocated })?;
            Ok(u32::from_le_bytes(std::mem::replace(entry, node.to_le_bytes())))
        };
        let (mut index, mut next) = (field(state, 0, 16), None);
        let unvisited = children.into_iter().enumerate().rev().filter(|&(_, child)| child != NO_CHILD);
        for (place, child) in unvisited.take_while(|&(_, child)| child != last && last != END_OF_STACK) {
            if place == 0 {
                next = Some(child);
            } else {
                exchange(index, child)?;
                index += 1;
            }
        }
        if next.is_none() && index > 0 {
            index -= 1;
            next = Some(exchange(index, NO_CHILD)?);
        }
        wave.vgpr_mut(inst.dst[0], 0)[lane] = next.unwrap_or(END_OF_STACK);
        wave.vgpr_mut(inst.src[0], 0)[lane] = state & !0xffff | index & 0xffff;
    }
    Ok(())
}
