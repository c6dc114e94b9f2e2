//! Float arithmetic: source and output modifiers, fused multiply-adds, mixed and packed precision.

use super::Selection;
use super::tuple::Bits;
use crate::analysis::Traits;
use crate::hir::{self, FloatFlags, Node, Op, Type, Value};
use crate::mir::{Class, Operand};
use smallvec::SmallVec;
use wavec_isa::Op::*;
use wavec_isa::{self as isa, Features, Kind, Modifiers};

const SIGN: u32 = 1 << 31;
const MAX_DOT_TERMS: usize = 4;

/// A value without the negations and absolute values around it, which sources apply for free.
#[derive(Clone, Copy)]
struct Signed {
    value: Value,
    neg: bool,
    abs: bool,
}

impl Signed {
    /// Stands for [`Selection::partial_sum`].
    const PARTIAL_SUM: Self = Self { value: Value::TRUE, neg: false, abs: false };
}

/// `a * b + c`, of which a sum lacks `b` and a product `c`.
#[derive(Clone, Copy)]
struct MultiplyAdd {
    a: Signed,
    b: Option<Signed>,
    c: Option<Signed>,
}

/// The instructions for `B16`, `B32` and `B64`. The last is repeated where the HIR has no such type.
pub fn float_opcode(op: Op, ty: Type) -> isa::Op {
    let by_type: &[isa::Op] = match op {
        Op::FAdd => &[v_add_f16, v_add_f32, v_add_f64],
        Op::FMul => &[v_mul_f16, v_mul_f32, v_mul_f64],
        Op::Fma => &[v_fma_f16, v_fma_f32, v_fma_f64],
        Op::FMin => &[v_min_f16, v_min_f32, v_min_f64],
        Op::FMax => &[v_max_f16, v_max_f32, v_max_f64],
        Op::FFloor => &[v_floor_f16, v_floor_f32, v_floor_f64],
        Op::FCeil => &[v_ceil_f16, v_ceil_f32, v_ceil_f64],
        Op::FTrunc => &[v_trunc_f16, v_trunc_f32, v_trunc_f64],
        Op::FRound => &[v_rndne_f16, v_rndne_f32, v_rndne_f64],
        Op::FFract => &[v_fract_f16, v_fract_f32, v_fract_f64],
        Op::FRcp => &[v_rcp_f16, v_rcp_f32, v_rcp_f64],
        Op::FRsq => &[v_rsq_f16, v_rsq_f32, v_rsq_f64],
        Op::FSqrt => &[v_sqrt_f16, v_sqrt_f32, v_sqrt_f64],
        Op::FExp2 => &[v_exp_f16, v_exp_f32],
        Op::FLog2 => &[v_log_f16, v_log_f32],
        Op::FSin => &[v_sin_f16, v_sin_f32],
        Op::FCos => &[v_cos_f16, v_cos_f32],
        Op::FLdexp => &[v_ldexp_f16, v_ldexp_f32, v_ldexp_f64],
        Op::FMantissa => &[v_frexp_mant_f16, v_frexp_mant_f32, v_frexp_mant_f64],
        Op::FExponent => &[v_frexp_exp_i16_f16, v_frexp_exp_i32_f32, v_frexp_exp_i32_f64],
        Op::FToS => &[v_cvt_i16_f16, v_cvt_i32_f32, v_cvt_i32_f64],
        Op::FToU => &[v_cvt_u16_f16, v_cvt_u32_f32, v_cvt_u32_f64],
        Op::SToF => &[v_cvt_f16_i16, v_cvt_f32_i32, v_cvt_f64_i32],
        Op::UToF => &[v_cvt_f16_u16, v_cvt_f32_u32, v_cvt_f64_u32],
        Op::PackTowardZero => &[v_cvt_pk_rtz_f16_f32],
        Op::PackClampedU => &[v_cvt_pk_u16_u32],
        Op::PackClampedS => &[v_cvt_pk_i16_i32],
        Op::PackUnorm => &[v_cvt_pk_norm_u16_f32],
        Op::PackSnorm => &[v_cvt_pk_norm_i16_f32],
        _ => unreachable!("{op:?} is no float instruction"),
    };
    by_type[(ty as usize - Type::B16 as usize).min(by_type.len() - 1)]
}

/// Whether an operation's instruction can clamp and scale its result.
fn has_output_modifiers(op: Op) -> bool {
    use Op::*;
    matches!(
        op,
        FAdd | FMul | Fma | FMin | FMax | FFract | FRcp | FRsq | FSqrt | FExp2 | FLog2 | FSin | FCos | SToF | UToF
    )
}

impl Selection<'_> {
    #[inline]
    fn signed(&self, value: Value) -> Signed {
        let mut signed = Signed { value, neg: false, abs: false };
        loop {
            let node = &self.hir[signed.value];
            match node.op {
                Op::FNeg => signed.neg ^= !signed.abs,
                Op::FAbs => signed.abs = true,
                Op::And if self.hir.constant(node.args[1]) == Some(!SIGN) => signed.abs = true,
                _ => return signed,
            }
            signed.value = node.args[0];
        }
    }

    #[inline]
    fn signed_source(&mut self, signed: Signed, slot: usize, mods: &mut Modifiers) -> Operand {
        mods.neg |= u8::from(signed.neg) << slot;
        mods.abs |= u8::from(signed.abs) << slot;
        if signed.value == Signed::PARTIAL_SUM.value { self.partial_sum } else { self.source(signed.value) }
    }

    /// The operand of a float in source `slot`, whose modifiers are added to `mods`.
    #[inline]
    pub(super) fn float_source(&mut self, value: Value, slot: usize, mods: &mut Modifiers) -> Operand {
        self.signed_source(self.signed(value), slot, mods)
    }

    pub(super) fn float(&mut self, value: Value, node: &Node) -> Operand {
        match node.op {
            Op::FNeg | Op::FAbs => self.change_sign(value, node),
            _ if !self.is_vector(value) => self.scalar_float(node),
            _ => self.float_with(node, Modifiers::default()),
        }
    }

    /// Selects a node with the clamp and scale of `output`.
    fn float_with(&mut self, node: &Node, output: Modifiers) -> Operand {
        let [a, ..] = node.args;
        let from = self.hir[a].ty;
        let op = match node.op {
            Op::FMul if let Some((inner, omod)) = self.as_scaling(node).filter(|_| output.omod == 0) => {
                return self.float_with(&inner, Modifiers { omod, ..output });
            }
            Op::FAdd
                if output.omod == 0
                    && let Some(sum) = self.add_dot_product(node, output) =>
            {
                return sum;
            }
            Op::FAdd | Op::FMul | Op::Fma => {
                return self.multiply_add(self.as_multiply_add(node), node, false, output);
            }
            Op::FSaturate => {
                let output = Modifiers { clamp: true, ..output };
                let inner = self.sole(a, self.hir[a].op).filter(|inner| has_output_modifiers(inner.op));
                return self.float_with(&inner.unwrap_or(Node { op: Op::FMax, args: [a; 3], ..*node }), output);
            }
            Op::FMin | Op::FMax if let Some((op, args)) = self.as_extremum_of_three(node) => {
                return self.float_instruction(op, &args, output);
            }
            Op::FConvert => match (from, node.ty) {
                (Type::B32, Type::B16) if let Some(terms) = self.as_narrowed_arithmetic(a) => {
                    return self.multiply_add(terms, &self.hir[a], true, output);
                }
                (Type::B32, Type::B16) | (Type::B16, Type::B32) if self.converts_faster_by_mixing(a, output) => {
                    return self.convert_by_mixing(a, output);
                }
                (Type::B32, Type::B16) => v_cvt_f16_f32,
                (Type::B32, _) => v_cvt_f64_f32,
                (Type::B16, _) => v_cvt_f32_f16,
                _ => v_cvt_f32_f64,
            },
            Op::UToF
                if node.ty == Type::B32
                    && let Some((op, word)) = self.as_byte_conversion(a) =>
            {
                return self.valu_with(op, &[word], output);
            }
            Op::FToS
                if from == Type::B32
                    && let Some(floor) = self.fusable(a, Op::FFloor) =>
            {
                return self.float_instruction(v_cvt_floor_i32_f32, &floor.args[..1], output);
            }
            Op::Cube => [v_cubeid_f32, v_cubesc_f32, v_cubetc_f32, v_cubema_f32][node.imm as usize],
            Op::FToS | Op::FToU | Op::FExponent => float_opcode(node.op, from),
            op => float_opcode(op, node.ty),
        };
        self.float_instruction(op, &node.args[..node.op.arity().into()], output)
    }

    fn float_instruction(&mut self, op: isa::Op, args: &[Value], mut mods: Modifiers) -> Operand {
        let mut sources = [Operand::NONE; 3];
        for (slot, &arg) in args.iter().enumerate() {
            let is_float = op.info().src[slot].is_float();
            sources[slot] = if is_float { self.float_source(arg, slot, &mut mods) } else { self.source(arg) };
        }
        if self.facts.attributes != 0 && matches!(op, v_min_f32 | v_max_f32) && args[0] != args[1] {
            self.fuse_flat_input(op, args, &mut sources[..2], &mut mods);
        }
        if op.info().src[0] == Kind::B32 && self.chip.supports(Features::SDWA) {
            self.select_fields(op, args, &mut sources[..args.len()], &mut mods);
        }
        self.valu_with(op, &sources[..args.len()], mods)
    }

    fn as_byte_conversion(&mut self, value: Value) -> Option<(isa::Op, Operand)> {
        let Bits { word, offset, width } = self.bits_of(value);
        let ops = [v_cvt_f32_ubyte0, v_cvt_f32_ubyte1, v_cvt_f32_ubyte2, v_cvt_f32_ubyte3];
        (width == 8 && offset.is_multiple_of(8)).then(|| (ops[offset as usize / 8], word))
    }

    /// The operation and the output modifier, if a product just doubles, quadruples or halves it.
    /// The modifier works only while denormals are flushed, and loses the sign of zero.
    fn as_scaling(&self, product: &Node) -> Option<(Node, u8)> {
        let [a, b, _] = product.args;
        let factor = f32::from_bits(self.hir.constant(b)?);
        let omod = [2.0, 4.0, 0.5].iter().position(|&scale| scale == factor)? as u8 + 1;
        let is_allowed = product.ty == Type::B32 && product.flags == 0 && !self.float_mode.keep_denormals_32;
        let inner = self.sole(a, self.hir[a].op).filter(|inner| is_allowed && has_output_modifiers(inner.op))?;
        // The mixed-precision instructions cannot scale, and they spare as much.
        (!self.as_terms(&inner).is_some_and(|terms| self.has_half_term(&terms))).then_some((inner, omod))
    }

    fn as_extremum_of_three(&self, node: &Node) -> Option<(isa::Op, [Value; 3])> {
        let [a, b, _] = node.args;
        let is_half = node.ty == Type::B16;
        // The later argument first: the earlier is often a chain that fuses by itself.
        [(b, a), (a, b)].into_iter().filter(|_| node.ty != Type::B64 && a != b).find_map(|(inner, other)| {
            let inner = self.sole(inner, self.hir[inner].op)?;
            let ops = match (node.op, inner.op) {
                (Op::FMin, Op::FMin) => [v_min3_f32, v_min3_f16],
                (Op::FMax, Op::FMax) => [v_max3_f32, v_max3_f16],
                (Op::FMin, Op::FMax) if self.is_range(inner.args[1], other) => [v_med3_f32, v_med3_f16],
                (Op::FMin, Op::FMax) => [v_maxmin_f32, v_maxmin_f16],
                (Op::FMax, Op::FMin) => [v_minmax_f32, v_minmax_f16],
                _ => return None,
            };
            let op = Some(ops[usize::from(is_half)]).filter(|&op| self.chip.has(op))?;
            Some((op, [inner.args[0], inner.args[1], other]))
        })
    }

    /// Whether a median clamps between two `B32` constants, on a chip that has nothing better.
    fn is_range(&self, low: Value, high: Value) -> bool {
        let number =
            |value: Value| self.hir.constant(value).filter(|_| self.hir[value].ty == Type::B32).map(f32::from_bits);
        !self.chip.has(v_maxmin_f32) && number(low).zip(number(high)).is_some_and(|(low, high)| low < high)
    }

    /// A multiply-add that rounds twice and flushes denormals is the faster or the shorter one on GCN.
    fn multiply_add_opcode(&self, ty: Type, flags: FloatFlags) -> isa::Op {
        let may_round_twice = ty == Type::B32 && !flags.contains(FloatFlags::PRECISE) && !self.keeps_denormals();
        if may_round_twice && !self.chip.has(v_fmaak_f32) { v_mad_f32 } else { float_opcode(Op::Fma, ty) }
    }

    fn keeps_denormals(&self) -> bool {
        self.float_mode.keep_denormals_32
    }

    fn as_terms(&self, node: &Node) -> Option<MultiplyAdd> {
        matches!(node.op, Op::FAdd | Op::FMul | Op::Fma).then(|| self.as_multiply_add(node))
    }

    /// The terms of a `B32` operation that can write a half float itself.
    fn as_narrowed_arithmetic(&self, value: Value) -> Option<MultiplyAdd> {
        let node = self.sole(value, self.hir[value].op).filter(|node| node.flags == 0)?;
        let mode = self.float_mode;
        self.as_terms(&node)
            .filter(|_| self.chip.supports(Features::FMA_MIX) && !mode.toward_zero_16_64 && !mode.toward_zero_32)
    }

    /// A sum takes in a product among its arguments, if all uses of that are sums. Otherwise it would only
    /// keep the factors alive beside the product.
    #[inline]
    fn as_multiply_add(&self, node: &Node) -> MultiplyAdd {
        let (a, b) = (self.signed(node.args[0]), self.signed(node.args[1]));
        match node.op {
            Op::FMul => return MultiplyAdd { a, b: Some(b), c: None },
            Op::Fma => return MultiplyAdd { a, b: Some(b), c: Some(self.signed(node.args[2])) },
            _ => {}
        }
        let is_slow = self.keeps_denormals() && node.ty == Type::B32 && !self.chip.supports(Features::FAST_FMA);
        let may_fuse = |node: &Node| !node.float_flags().contains(FloatFlags::PRECISE);
        let product = |term: Signed| {
            self.fusable(term.value, Op::FMul)
                .filter(|inner| !is_slow && may_fuse(inner) && may_fuse(node) && self.is_vector(term.value))
                .filter(|_| self.facts.uses(term.value) == 1 || !self.facts.has(term.value, Traits::UNSUMMED))
        };
        let (term, product, addend) = match (product(a), product(b)) {
            (Some(product), Some(_)) if self.facts.uses(a.value) < self.facts.uses(b.value) => (a, product, b),
            (_, Some(product)) => (b, product, a),
            (Some(product), None) => (a, product, b),
            (None, None) => return MultiplyAdd { a, b: None, c: Some(b) },
        };
        let [mut x, y] = [0, 1].map(|side| match self.signed(product.args[side]) {
            factor if term.abs => Signed { neg: false, abs: true, ..factor },
            factor => factor,
        });
        x.neg ^= term.neg;
        MultiplyAdd { a: x, b: Some(y), c: Some(addend) }
    }

    /// `x + (a * b + c * d + ...)` as multiply-adds that start from x, which spares the lone product.
    fn add_dot_product(&mut self, sum: &Node, output: Modifiers) -> Option<Operand> {
        let MultiplyAdd { a, b: None, c: Some(b) } = self.as_multiply_add(sum) else { return None };
        let (addend, products) =
            [(a, b), (b, a)].into_iter().find_map(|(addend, dot)| Some((addend, self.products_of(dot)?)))?;
        if sum.flags != 0 {
            return None;
        }
        let mut partial = Operand::NONE;
        for (index, &terms) in products.iter().enumerate().rev() {
            let mods = if index == 0 { output } else { Modifiers::default() };
            let c = Some(if partial.is_none() { addend } else { Signed::PARTIAL_SUM });
            self.partial_sum = partial;
            partial = self.multiply_add(MultiplyAdd { c, ..terms }, sum, false, mods);
        }
        Some(partial)
    }

    /// The products, last first, of a short sum of nothing else, which nothing else needs.
    fn products_of(&self, mut rest: Signed) -> Option<SmallVec<[MultiplyAdd; MAX_DOT_TERMS]>> {
        let mut products = SmallVec::new();
        while products.len() < MAX_DOT_TERMS && !rest.abs {
            let node = self.sole(rest.value, self.hir[rest.value].op).filter(|node| node.flags == 0)?;
            let mut terms = self.as_terms(&node).filter(|terms| terms.b.is_some())?;
            terms.a.neg ^= rest.neg;
            products.push(terms);
            let Some(next) = terms.c else { return Some(products) };
            rest = Signed { neg: next.neg ^ rest.neg, ..next };
        }
        None
    }

    /// The half float of which a term is the widening.
    #[inline]
    fn half_of(&self, term: Signed) -> Option<Signed> {
        let [half, ..] = self.fusable(term.value, Op::FConvert)?.args;
        let inner =
            (self.hir[half].ty == Type::B16 && self.chip.supports(Features::FMA_MIX)).then(|| self.signed(half))?;
        Some(if term.abs {
            Signed { value: inner.value, ..term }
        } else {
            Signed { neg: inner.neg ^ term.neg, ..inner }
        })
    }

    #[inline]
    fn has_half_term(&self, terms: &MultiplyAdd) -> bool {
        [Some(terms.a), terms.b, terms.c].into_iter().flatten().any(|term| self.half_of(term).is_some())
    }

    fn has_literal(&self, terms: &MultiplyAdd) -> bool {
        let mut constants =
            [Some(terms.a), terms.b, terms.c].into_iter().flatten().filter_map(|term| self.hir.constant(term.value));
        constants.any(|bits| self.chip.inline(bits.into(), Kind::F32).is_none())
    }

    fn multiply_add(&mut self, terms: MultiplyAdd, node: &Node, narrows: bool, mut mods: Modifiers) -> Operand {
        let ty = node.ty;
        if narrows || (self.has_half_term(&terms) && !self.has_literal(&terms)) {
            return self.mixed_multiply_add(terms, narrows, mods);
        }
        let (op, mut a, mut b, c) = match terms {
            MultiplyAdd { a, b: Some(b), c: Some(c) } => {
                (self.multiply_add_opcode(ty, node.float_flags()), a, b, Some(c))
            }
            MultiplyAdd { a, b: Some(b), c: None } => (float_opcode(Op::FMul, ty), a, b, None),
            MultiplyAdd { a, c, .. } => (float_opcode(Op::FAdd, ty), a, c.unwrap_or(a), None),
        };
        // A subtraction needs no modifier, and so has a short encoding.
        let op = match op {
            v_add_f32 | v_add_f16 if a.neg != b.neg => {
                (a, b) = if a.neg { (b, a) } else { (a, b) };
                b.neg = false;
                if op == v_add_f32 { v_sub_f32 } else { v_sub_f16 }
            }
            _ => op,
        };
        let mut sources = [self.signed_source(a, 0, &mut mods), self.signed_source(b, 1, &mut mods), Operand::NONE];
        c.into_iter().for_each(|c| sources[2] = self.signed_source(c, 2, &mut mods));
        let sources = &mut sources[..2 + usize::from(c.is_some())];
        if self.facts.attributes != 0 && ty == Type::B32 {
            self.fuse_flat_input(op, &[a.value, b.value], sources, &mut mods);
        }
        self.valu_with(op, sources, mods)
    }

    /// A sum is a product with 1, and a product a sum with -0.
    fn mixed_multiply_add(&mut self, terms: MultiplyAdd, narrows: bool, mut mods: Modifiers) -> Operand {
        let mut sources = [Operand::NONE, Operand::constant(1f32.to_bits()), Operand::constant(0)];
        mods.neg |= u8::from(terms.c.is_none()) << 2;
        for (slot, term) in [Some(terms.a), terms.b, terms.c].into_iter().enumerate() {
            let Some(term) = term else { continue };
            let half = self.half_of(term).filter(|half| self.hir.constant(half.value).is_none());
            mods.op_sel_hi |= u8::from(half.is_some()) << slot;
            let source = self.signed_source(half.unwrap_or(term), slot, &mut mods);
            sources[slot] = self.without_literal(source);
        }
        self.valu_with(if narrows { v_fma_mixlo_f16 } else { v_fma_mix_f32 }, &sources, mods)
    }

    /// LLVM reads a literal of a mixed multiply-add as a half float without a sign modifier, so a listing could not say
    /// what is meant.
    fn without_literal(&mut self, source: Operand) -> Operand {
        let is_literal = source.as_constant().is_some_and(|bits| self.chip.inline(bits.into(), Kind::F32).is_none());
        if is_literal { self.tuple(&[source], Class::Sgpr) } else { source }
    }

    /// A wave64 that can issue in pairs takes a mixed multiply-add in one cycle, and a conversion in two.
    fn converts_faster_by_mixing(&self, source: Value, output: Modifiers) -> bool {
        self.wave == isa::WaveSize::W64
            && self.chip.supports(Features::VOPD)
            && self.float_mode == hir::FloatMode::default()
            && output.omod == 0
            && self.hir.constant(self.signed(source).value).is_none()
    }

    /// `source * 1 + -0`.
    fn convert_by_mixing(&mut self, source: Value, mut mods: Modifiers) -> Operand {
        let widens = self.hir[source].ty == Type::B16;
        (mods.neg, mods.op_sel_hi) = (4, widens.into());
        let source = self.float_source(source, 0, &mut mods);
        let sources = [self.without_literal(source), Operand::constant(1f32.to_bits()), Operand::constant(0)];
        self.valu_with(if widens { v_fma_mix_f32 } else { v_fma_mixlo_f16 }, &sources, mods)
    }

    /// A negation or an absolute value that is needed in a register.
    fn change_sign(&mut self, value: Value, node: &Node) -> Operand {
        let signed = self.signed(value);
        let inner = self.sole(signed.value, Op::FMul).filter(|_| !signed.abs && signed.neg && self.is_vector(value));
        if let Some(mut terms) = inner.map(|product| self.as_multiply_add(&product)) {
            terms.a.neg ^= true;
            return self.multiply_add(terms, node, false, Modifiers::default());
        }
        let sign = if node.ty == Type::B16 { SIGN >> 16 } else { SIGN };
        let (ops, mask) = match (signed.neg, signed.abs) {
            (true, true) => ([s_or_b32, v_or_b32, v_or_b16], sign),
            (false, true) => ([s_and_b32, v_and_b32, v_and_b16], sign - 1),
            (neg, false) => ([s_xor_b32, v_xor_b32, v_xor_b16], if neg { sign } else { 0 }),
        };
        let (words, result) = (self.words(signed.value), self.temps_for(value));
        let top = result.len - 1;
        if top > 0 {
            self.copy(result.word(0), words[0]);
        }
        let (results, sources) = ([result.word(top)], [Operand::constant(mask), words[usize::from(top)]]);
        match result.is_vgpr() {
            true => self.valu_into(
                ops[1 + usize::from(node.ty == Type::B16 && self.has_half_registers())],
                &results,
                &sources,
                Modifiers::default(),
            ),
            false => self.salu_into(ops[0], &results, &sources),
        };
        result
    }

    /// The operand of two packed halves. Negations and swizzles within one register are modifiers.
    fn packed_source(&mut self, mut value: Value, slot: usize, mods: &mut Modifiers) -> Operand {
        let mut negated = [false; 2];
        if let Node { op: Op::Xor, args: [inner, mask, _], .. } = self.hir[value]
            && let Some(mask) = self.hir.constant(mask).filter(|mask| mask & !(SIGN | SIGN >> 16) == 0)
        {
            (value, negated) = (inner, [mask & SIGN >> 16 != 0, mask & SIGN != 0]);
        }
        let mut halves = [0, 1].map(|index| self.operand(value).half(index));
        if let Node { op: Op::Pack, args, .. } = self.hir[value] {
            let terms = [0, 1].map(|index| self.signed(args[index]));
            let found = terms.map(|term| self.operand(term.value));
            if found[0].is_temp() && found[0].whole() == found[1].whole() && !terms[0].abs && !terms[1].abs {
                halves = found;
                negated = [0, 1].map(|index| negated[index] ^ terms[index].neg);
            }
        }
        mods.neg |= u8::from(negated[0]) << slot;
        mods.abs |= u8::from(negated[1]) << slot;
        if let [Some(low), Some(high)] = halves.map(Operand::as_constant) {
            let is_repeated = low == high && self.chip.inline(low.into(), Kind::F16x2).is_some();
            mods.op_sel_hi |= u8::from(!is_repeated) << slot;
            return Operand::constant(if is_repeated { low } else { low | high << 16 });
        }
        mods.op_sel |= u8::from(halves[0].is_high()) << slot;
        mods.op_sel_hi |= u8::from(halves[1].is_high()) << slot;
        halves[0].whole()
    }

    pub(super) fn packed(&mut self, node: &Node) -> Operand {
        let [a, b, c] = node.args;
        let may_fuse = |node: &Node| !node.float_flags().contains(FloatFlags::PRECISE);
        let fused = [(b, a), (a, b)].into_iter().find_map(|(product, addend)| {
            let product = self.fusable(product, Op::PackedMul).filter(|product| may_fuse(product) && may_fuse(node))?;
            Some([product.args[0], product.args[1], addend])
        });
        let mut mods = Modifiers::default();
        let (op, args) = match (node.op, &fused) {
            (Op::PackedAdd, Some(args)) => (v_pk_fma_f16, &args[..]),
            (Op::PackedAdd, None) => (v_pk_add_f16, &node.args[..2]),
            (Op::PackedMul, _) => (v_pk_mul_f16, &node.args[..2]),
            (Op::PackedMin, _) => (v_pk_min_f16, &node.args[..2]),
            (Op::PackedMax, _) => (v_pk_max_f16, &node.args[..2]),
            (Op::PackedFma, _) => (v_pk_fma_f16, &node.args[..]),
            _ => {
                // Unlike the other packed instructions, this one may not pick halves.
                let sources = [a, b].map(|factor| match self.operand(factor) {
                    constant if constant.as_constant().is_some() => self.operand_in_vgprs(constant),
                    operand => operand,
                });
                let sources = [sources[0], sources[1], self.operand(c)];
                return self.valu_with(v_dot2_f32_f16, &sources, Modifiers { op_sel_hi: 7, ..mods });
            }
        };
        let mut sources = [Operand::NONE; 3];
        for (slot, &arg) in args.iter().enumerate() {
            sources[slot] = self.packed_source(arg, slot, &mut mods);
        }
        self.valu_with(op, &sources[..args.len()], mods)
    }
}
