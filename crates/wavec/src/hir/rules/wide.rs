//! Splits the 64-bit integer operations that the hardware lacks, or does better by the word.

use crate::hir::{Builder, Node, Op, Relation, Value};

impl Builder {
    pub(super) fn simplify_wide(&mut self, node: &mut Node) -> Option<Value> {
        use Op::*;
        if node.op == Add {
            self.order_arguments(node);
        }
        let (op, [a, b, _]) = (node.op, node.args);
        let words = match op {
            Add | Sub => return self.simplify_wide_sum(op, a, b),
            Not => self.split(a).map(|word| self.unary(Not, word)),
            And | Or | Xor => {
                let (a, b) = (self.split(a), self.split(b));
                [0, 1].map(|index| self.binary(op, a[index], b[index]))
            }
            Mul => return Some(self.wide_product(a, b)),
            Shl | ShrU | ShrS => self.wide_shift(op, a, self.as_constant(b)? & 63)?,
            MinU | MinS | MaxU | MaxS => {
                let order = if matches!(op, MinU | MinS) { Relation::LESS } else { Relation::GREATER };
                let sign = if matches!(op, MinS | MaxS) { Relation::SIGNED } else { Relation::empty() };
                let takes_first = self.compare(order | sign, a, b);
                return Some(self.select(takes_first, a, b));
            }
            _ => return None,
        };
        Some(self.vector(&words))
    }

    fn simplify_wide_sum(&mut self, op: Op, a: Value, b: Value) -> Option<Value> {
        match self.function.wide_constant(b) {
            Some(0) => return Some(a),
            Some(constant) => {
                let addend = if op == Op::Sub { constant.wrapping_neg() } else { constant };
                let inner = self.matches(a, Op::Add).and_then(|[x, y, _]| Some((x, self.function.wide_constant(y)?)));
                if let Some((x, inner)) = inner.or((op == Op::Sub).then_some((a, 0))) {
                    let sum = self.constant(self.ty(a), inner.wrapping_add(addend));
                    return Some(self.binary(Op::Add, x, sum));
                }
            }
            None => {}
        }
        let (x, y) = (self.function.zero_extended(a)?, self.function.zero_extended(b)?);
        self.function.upper_bound(x).checked_add(self.function.upper_bound(y)).filter(|_| op == Op::Add)?;
        let low = self.binary(Op::Add, x, y);
        Some(self.vector(&[low, Value::ZERO]))
    }

    fn wide_product(&mut self, a: Value, b: Value) -> Value {
        for (x, factor) in [(a, b), (b, a)] {
            if let Some(power) = self.function.wide_constant(factor).filter(|factor| factor.is_power_of_two()) {
                return self.binary_with(Op::Shl, x, power.ilog2());
            }
        }
        let ([a_low, a_high], [b_low, b_high]) = (self.split(a), self.split(b));
        let low = self.binary(Op::Mul, a_low, b_low);
        let is_sign_of = |high: Value, low: Value| {
            self.matches_with_constant(high, Op::ShrS) == Some((low, 31))
                || (high == Value::ZERO && self.is_non_negative(low))
        };
        if [a_high, b_high] != [Value::ZERO; 2] && is_sign_of(a_high, a_low) && is_sign_of(b_high, b_low) {
            let high = self.binary(Op::MulHighS, a_low, b_low);
            return self.vector(&[low, high]);
        }
        let mut high = self.binary(Op::MulHighU, a_low, b_low);
        for (x, y) in [(a_low, b_high), (a_high, b_low)] {
            let cross = self.binary(Op::Mul, x, y);
            high = self.binary(Op::Add, high, cross);
        }
        self.vector(&[low, high])
    }

    /// The words of a shift by a constant, where no bit crosses between them or all do.
    fn wide_shift(&mut self, op: Op, a: Value, count: u32) -> Option<[Value; 2]> {
        if let Some(low) = self.function.zero_extended(a).filter(|_| count < 32) {
            let fits = op != Op::Shl || self.function.upper_bound(low).leading_zeros() >= count;
            let op = if op == Op::Shl { op } else { Op::ShrU };
            return fits.then(|| [self.binary_with(op, low, count), Value::ZERO]);
        }
        let [low, high] = (count == 0 || count >= 32).then(|| self.split(a))?;
        Some(match op {
            _ if count == 0 => [low, high],
            Op::Shl => [Value::ZERO, self.binary_with(op, low, count)],
            Op::ShrU => [self.binary_with(op, high, count), Value::ZERO],
            _ => [self.binary_with(op, high, count), self.binary_with(op, high, 31)],
        })
    }

    /// Compares one word of each side, if the other words decide nothing.
    pub(super) fn narrow_compare(&mut self, relation: Relation, a: Value, b: Value) -> Option<Value> {
        let (a, b) = (self.function.zero_extended(a)?, self.function.zero_extended(b)?);
        Some(self.compare(relation - Relation::SIGNED, a, b))
    }
}
