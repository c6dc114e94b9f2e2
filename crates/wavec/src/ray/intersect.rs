//! Tests a ray against a node with plain arithmetic, on the chips that have no instruction for that. The results are
//! those of [`Op::IntersectRay`].

use super::signature::{constant_memory, load_words};
use super::variables::Variables;
use crate::hir::{Builder, FloatFlags, Op, Relation, Type, Value};
use std::array::from_fn;

type Vector = [Value; 3];

/// Where a box node's bounds are, after the ids of its children.
const BOUNDS: u32 = 16;
const NO_CHILD: u32 = u32::MAX;
/// Rounding must not make a ray miss a box that it grazes.
const BOX_GROWTH: f64 = 1.0 + 4.0 * f32::EPSILON as f64;
/// The exchanges that sort four things.
const SORTING_NETWORK: [[usize; 2]; 5] = [[0, 1], [2, 3], [0, 2], [1, 3], [1, 2]];

/// Builds tests of one ray.
pub struct Tester<'a> {
    builder: &'a mut Builder,
    origin: Vector,
    direction: Vector,
    inverse: Vector,
    outer_flags: FloatFlags,
}

impl<'a> Tester<'a> {
    /// Neighbouring triangles must round their shared edge alike, and a ray along an axis brings infinities. So while
    /// this lives, floats follow IEEE 754.
    pub fn new(builder: &'a mut Builder, ray: [Value; 9]) -> Self {
        let outer_flags = std::mem::replace(&mut builder.float_flags, FloatFlags::all());
        let [origin, direction, inverse] = from_fn(|vector| from_fn(|axis| ray[3 * vector + axis]));
        Self { builder, origin, direction, inverse, outer_flags }
    }

    /// The children whose boxes the ray meets within `extent`, nearest first.
    pub fn boxes(&mut self, node: Value, has_halves: Value, extent: Value) -> [Value; 4] {
        let start = constant_memory(self.builder, node, Value::ZERO, 0);
        let ids: [Value; 4] = load_words(self.builder, start);
        let mut bounds = Variables::new(self.builder, [Value::UNDEF; 24]);
        bounds.either(
            has_halves,
            |Variables { builder, values, .. }| {
                let words: [Value; 12] = load_words(builder, start.plus(BOUNDS));
                *values = from_fn(|index| {
                    let half = builder.half(words[index / 2], index as u32 % 2);
                    builder.convert(Op::FConvert, Type::B32, half)
                });
            },
            |Variables { builder, values, .. }| *values = load_words(builder, start.plus(BOUNDS)),
        );
        let bounds = bounds.values;
        let missed = [self.builder.word(f32::INFINITY.to_bits()), self.builder.word(NO_CHILD)];
        let mut children: [[Value; 2]; 4] = from_fn(|child| {
            let (distance, is_hit) = self.enter_box(&bounds[6 * child..], extent);
            let is_used = self.builder.compare(Relation::UNEQUAL, ids[child], missed[1]);
            let is_hit = self.builder.binary(Op::And, is_hit, is_used);
            self.choose(is_hit, [distance, ids[child]], missed)
        });
        for [first, second] in SORTING_NETWORK {
            let (a, b) = (children[first], children[second]);
            let is_reversed = self.builder.compare_floats(Relation::LESS, b[0], a[0]);
            (children[first], children[second]) = (self.choose(is_reversed, b, a), self.choose(is_reversed, a, b));
        }
        children.map(|[_, id]| id)
    }

    /// A ray within a face gives a NaN there, which the minimum and the maximum pass over.
    fn enter_box(&mut self, corners: &[Value], extent: Value) -> (Value, Value) {
        let (mut near, mut far) = (Value::ZERO, extent);
        for axis in 0..3 {
            let (low, high, inverse) = (corners[axis], corners[3 + axis], self.inverse[axis]);
            let falls = self.builder.compare_floats(Relation::LESS, inverse, Value::ZERO);
            let [enters, leaves] = self.choose(falls, [high, low], [low, high]).map(|plane| {
                let gap = self.subtract(plane, self.origin[axis]);
                self.multiply(gap, inverse)
            });
            (near, far) = (self.builder.binary(Op::FMax, near, enters), self.builder.binary(Op::FMin, far, leaves));
        }
        let growth = self.builder.float(Type::B32, BOX_GROWTH);
        let far = self.multiply(far, growth);
        (near, self.builder.compare_floats(Relation::LESS | Relation::EQUAL, near, far))
    }

    /// The distance, the denominator and two weights. The triangle is sheared so that the ray runs along an axis, as in
    /// Woop, Benthin and Wald's watertight test.
    pub fn triangle(&mut self, node: Value) -> [Value; 4] {
        let start = constant_memory(self.builder, node, Value::ZERO, 0);
        let words: [Value; 9] = load_words(self.builder, start);
        let [dx, dy, dz] = self.with_longest_axis_last(self.direction);
        let [.., inverse] = self.with_longest_axis_last(self.inverse);
        let corners: [Vector; 3] = from_fn(|corner| {
            let relative = from_fn(|axis| self.subtract(words[3 * corner + axis], self.origin[axis]));
            let [x, y, z] = self.with_longest_axis_last(relative);
            let distance = self.multiply(z, inverse);
            let [x, y] = [(x, dx), (y, dy)].map(|(place, slope)| {
                let of_ray = self.multiply(slope, distance);
                self.subtract(place, of_ray)
            });
            [x, y, distance]
        });
        let edges: [_; 3] = from_fn(|corner| self.edge(corners[(corner + 1) % 3], corners[(corner + 2) % 3]));
        let [a, b] = [1, 2].map(|other| self.builder.binary(Op::Xor, edges[0].1, edges[other].1));
        let is_missed = self.builder.binary(Op::Or, a, b);

        let facing = self.builder.unary(Op::FNeg, dz);
        let weights = edges.map(|(area, _)| self.multiply(area, facing));
        let terms = from_fn(|corner| self.multiply(weights[corner], corners[corner][2]));
        let [numerator, denominator] = [terms, weights].map(|[a, b, c]| {
            let partial = self.builder.binary(Op::FAdd, a, b);
            self.builder.binary(Op::FAdd, partial, c)
        });
        let never = self.builder.word(f32::INFINITY.to_bits());
        [self.builder.select(is_missed, never, numerator), denominator, weights[1], weights[2]]
    }

    /// Twice the area between the ray and an edge, and on which side the ray is. A ray on the edge is nudged the same
    /// way for every triangle, so that exactly one gets it.
    fn edge(&mut self, [ax, ay, _]: Vector, [bx, by, _]: Vector) -> (Value, Value) {
        let (ascending, descending) = (self.multiply(ax, by), self.multiply(ay, bx));
        let area = self.subtract(ascending, descending);
        let side = [self.subtract(ay, by), area].into_iter().fold(self.subtract(bx, ax), |weaker, stronger| {
            let is_tied = self.builder.compare_floats(Relation::EQUAL, stronger, Value::ZERO);
            self.builder.select(is_tied, weaker, stronger)
        });
        (area, self.builder.compare_floats(Relation::LESS, side, Value::ZERO))
    }

    /// Rotates the axes so that the direction's longest comes last.
    fn with_longest_axis_last(&mut self, [x, y, z]: Vector) -> Vector {
        let [along_x, along_y, along_z] = self.direction.map(|length| self.builder.unary(Op::FAbs, length));
        let others = self.builder.binary(Op::FMax, along_y, along_z);
        let [is_x, is_y] =
            [(others, along_x), (along_z, along_y)].map(|(a, b)| self.builder.compare_floats(Relation::LESS, a, b));
        let without_x = self.choose(is_y, [z, x, y], [x, y, z]);
        self.choose(is_x, [y, z, x], without_x)
    }

    fn choose<const N: usize>(&mut self, condition: Value, then: [Value; N], otherwise: [Value; N]) -> [Value; N] {
        from_fn(|index| self.builder.select(condition, then[index], otherwise[index]))
    }

    fn multiply(&mut self, a: Value, b: Value) -> Value {
        self.builder.binary(Op::FMul, a, b)
    }

    fn subtract(&mut self, a: Value, b: Value) -> Value {
        let negated = self.builder.unary(Op::FNeg, b);
        self.builder.binary(Op::FAdd, a, negated)
    }
}

impl Drop for Tester<'_> {
    fn drop(&mut self) {
        self.builder.float_flags = self.outer_flags;
    }
}
