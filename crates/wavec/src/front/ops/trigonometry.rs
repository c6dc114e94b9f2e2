//! Exponentials, logarithms, and the circular and hyperbolic functions.
//!
//! The polynomials are minimax fits. Their relative errors are below 1e-5, where Vulkan allows
//! 4096 ulps.

use crate::front::Translator;
use crate::hir::{FloatFlags, Op, Relation, Type, Value};
use spirv::GlslStd450Op as Glsl;
use std::f64::consts::{FRAC_PI_2, LN_2, LOG2_E, PI, TAU};

/// `(atan(x) / x - 1) / x²` in `x²`, for `x` in [0, 1].
const ARCTANGENT: [f64; 5] = [-0.333_089, 0.196_183_079, -0.122_514_969, 0.058_770_203, -0.013_955_08];
/// `(asin(x) / x - 1) / x²` in `x²`, for `x` in [0, 0.5].
const ARCSINE: [f64; 3] = [0.166_803_057, 0.071_876_689, 0.064_173_472];
/// `acos(x) / sqrt(1 - x)` in `x`, for `x` in [0, 1].
const ARCCOSINE: [f64; 5] = [FRAC_PI_2, -0.214_250_82, 0.085_147_086, -0.036_419_865, 0.008_950_7];

impl Translator<'_> {
    /// A function of `B16` or `B32` floats. Only `Pow` and `Atan2` read `y`.
    pub(super) fn transcendental(&mut self, op: Glsl, x: Value, y: Value) -> Value {
        use Glsl::*;
        match op {
            Sin => self.of_turns(Op::FSin, x),
            Cos => self.of_turns(Op::FCos, x),
            Tan => {
                let [sine, cosine] = [Op::FSin, Op::FCos].map(|op| self.of_turns(op, x));
                self.quotient(sine, cosine)
            }
            Exp2 => self.builder.unary(Op::FExp2, x),
            Log2 => self.approximate(Op::FLog2, x),
            Exp => self.exponential(x, 1.0),
            Log => self.logarithm(x, 1.0),
            Pow => self.power(x, y),
            // The longer formulas would lose too much in halves.
            _ if self.builder.ty(x) == Type::B16 => {
                let [x, y] = [x, y].map(|value| self.widen_half(value));
                let wide = self.transcendental(op, x, y);
                self.convert_float(wide, Type::B16)
            }
            Asin => self.arcsine(x),
            Acos => self.arccosine(x),
            Atan => {
                let one = self.float_like(x, 1.0);
                self.arctangent(x, one)
            }
            Atan2 => self.arctangent(x, y),
            _ => self.hyperbolic(op, x),
        }
    }

    fn of_turns(&mut self, op: Op, radians: Value) -> Value {
        let turns = self.scale(radians, 1.0 / TAU);
        self.builder.unary(op, turns)
    }

    /// `e^(factor * x)`.
    fn exponential(&mut self, x: Value, factor: f64) -> Value {
        let exponent = self.scale(x, factor * LOG2_E);
        self.builder.unary(Op::FExp2, exponent)
    }

    /// `factor * ln(x)`.
    fn logarithm(&mut self, x: Value, factor: f64) -> Value {
        let binary = self.approximate(Op::FLog2, x);
        self.scale(binary, factor * LN_2)
    }

    fn power(&mut self, x: Value, y: Value) -> Value {
        let is_relaxed = !self.builder.float_flags.contains(FloatFlags::PRECISE) && self.builder.ty(y) == Type::B32;
        match self.builder.as_constant(y).filter(|_| is_relaxed).map(f32::from_bits) {
            Some(0.0) => self.float_like(x, 1.0),
            Some(0.5) => self.square_root(x),
            Some(1.0) => x,
            Some(exponent @ (2.0 | 3.0 | 4.0)) => {
                let square = self.multiply(x, x);
                if exponent == 2.0 { square } else { self.multiply(square, if exponent == 3.0 { x } else { square }) }
            }
            _ => {
                let logarithm = self.approximate(Op::FLog2, x);
                let exponent = self.multiply(logarithm, y);
                self.builder.unary(Op::FExp2, exponent)
            }
        }
    }

    /// The coefficients start with the constant one.
    fn polynomial(&mut self, x: Value, coefficients: &[f64]) -> Value {
        let terms = coefficients.iter().rev();
        let sum = terms.fold(None, |sum, &coefficient| {
            let coefficient = self.float_like(x, coefficient);
            Some(sum.map_or(coefficient, |sum| self.builder.ternary(Op::Fma, sum, x, coefficient)))
        });
        sum.unwrap_or(Value::ZERO)
    }

    /// `x + x³ * polynomial(x²)`, given `x²`.
    fn odd_series(&mut self, x: Value, square: Value, coefficients: &[f64]) -> Value {
        let (series, cube) = (self.polynomial(square, coefficients), self.multiply(x, square));
        self.builder.ternary(Op::Fma, cube, series, x)
    }

    /// The angle of the point `(x, y)`: that of its mirror image in the first octant, mirrored back.
    fn arctangent(&mut self, y: Value, x: Value) -> Value {
        let [width, height] = [x, y].map(|value| self.builder.unary(Op::FAbs, value));
        let (shorter, longer) =
            (self.builder.binary(Op::FMin, width, height), self.builder.binary(Op::FMax, width, height));
        // The origin has no angle, but shaders ask for it, and a NaN would spread.
        let longer = if self.builder.as_constant(x).is_some() {
            longer
        } else {
            self.with_float(Op::FMax, longer, f32::MIN_POSITIVE.into())
        };
        let slope = self.quotient(shorter, longer);
        let square = self.multiply(slope, slope);
        let mut angle = self.odd_series(slope, square, &ARCTANGENT);
        let mirrors =
            [(self.builder.compare_floats(Relation::GREATER, height, width), FRAC_PI_2), (self.is_negative(x), PI)];
        for (is_mirrored, axis) in mirrors {
            let mirrored = self.subtract_from(axis, angle);
            angle = self.builder.select(is_mirrored, mirrored, angle);
        }
        self.with_sign_of(angle, y)
    }

    /// Above one half, `asin(x) = π/2 - 2 asin(sqrt((1 - x) / 2))`.
    fn arcsine(&mut self, x: Value) -> Value {
        let (magnitude, half) = (self.builder.unary(Op::FAbs, x), self.float_like(x, 0.5));
        let (near, far) = (self.multiply(x, x), self.residual(magnitude, half, half));
        let (is_far, root) = (self.compare_with(Relation::GREATER, magnitude, 0.5), self.square_root(far));
        let (square, sine) = (self.builder.binary(Op::FMin, near, far), self.builder.select(is_far, root, magnitude));
        let angle = self.odd_series(sine, square, &ARCSINE);
        let [two, right_angle] = [2.0, FRAC_PI_2].map(|number| self.float_like(x, number));
        let reflected = self.residual(angle, two, right_angle);
        let angle = self.builder.select(is_far, reflected, angle);
        self.with_sign_of(angle, x)
    }

    fn arccosine(&mut self, x: Value) -> Value {
        let magnitude = self.builder.unary(Op::FAbs, x);
        let gap = self.subtract_from(1.0, magnitude);
        let (root, series) = (self.square_root(gap), self.polynomial(magnitude, &ARCCOSINE));
        let angle = self.multiply(root, series);
        let (is_negative, mirrored) = (self.compare_with(Relation::LESS, x, 0.0), self.subtract_from(PI, angle));
        self.builder.select(is_negative, mirrored, angle)
    }

    fn hyperbolic(&mut self, op: Glsl, x: Value) -> Value {
        use Glsl::*;
        match op {
            Sinh | Cosh => {
                let [rising, falling] = [1.0, -1.0].map(|factor| self.exponential(x, factor));
                let twice = if op == Sinh { self.subtract(rising, falling) } else { self.add(rising, falling) };
                self.scale(twice, 0.5)
            }
            // This form needs no clamp: an exponential that overflows gives exactly 1.
            Tanh => {
                let exponential = self.exponential(x, 2.0);
                let sum = self.with_float(Op::FAdd, exponential, 1.0);
                let [two, one] = [2.0, 1.0].map(|number| self.float_like(x, number));
                let reciprocal = self.builder.unary(Op::FRcp, sum);
                self.residual(reciprocal, two, one)
            }
            Asinh | Acosh => {
                let (magnitude, unit) =
                    (self.builder.unary(Op::FAbs, x), self.float_like(x, if op == Asinh { 1.0 } else { -1.0 }));
                let square = self.multiply_add(x, x, unit);
                let root = self.square_root(square);
                let sum = self.add(magnitude, root);
                let area = self.logarithm(sum, 1.0);
                if op == Asinh { self.with_sign_of(area, x) } else { area }
            }
            _ => {
                let (above, below) = (self.with_float(Op::FAdd, x, 1.0), self.subtract_from(1.0, x));
                let ratio = self.quotient(above, below);
                self.logarithm(ratio, 0.5)
            }
        }
    }
}
