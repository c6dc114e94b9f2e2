//! The vector ALU.
//!
//! Most opcodes are a [`kernel`] applied to each lane. This file binds a kernel's parameters to an
//! instruction's operands; packed math and VOPD come out as two bound kernels that run together.

mod compare;
mod convert;
mod cross_lane;
pub(crate) mod float;
mod float_ops;
mod integer_ops;
mod kernel;
mod lanewise;
mod matrix;

pub(crate) use cross_lane::crosses_rows;
pub(crate) use float_ops::cube_face;
pub(crate) use lanewise::Latches;

use crate::constants;
use crate::wave::Wave;
use cross_lane::CrossLane;
use float::{Float, Round};
use half::{bf16, f16};
use kernel::{Kernel, Type, kernel};
use lanewise::{Lanewise, Source};
use matrix::Matrix;
use wavec_isa::{Chip, Dpp, Errata, Format, Generation, Inst, Modifiers, Op, Operand, Select};

/// What a VALU instruction does.
pub(crate) struct Valu(Work);

enum Work {
    Nothing,
    Lanewise(Vec<Lanewise>),
    CrossLane(CrossLane),
    Matrix(Matrix),
    Uniform(Uniform),
}

/// A kernel on scalar registers: the SALU's float arithmetic, and the VALU's scalar transcendentals.
pub(crate) struct Uniform(Vec<Lanewise>);

impl Uniform {
    /// The meaning of `s_{name}`, which is that of `v_{name}`.
    pub fn new(name: &str, inst: &Inst, chip: &Chip) -> Option<Self> {
        let mut operations = Binder::new(inst, chip).bind(&name.replace("cvt_hi_", "cvt_"))?;
        operations[0].sources[0].high = name.starts_with("cvt_hi_");
        Some(Self(operations))
    }

    pub fn run(&self, wave: &mut Wave, latches: &mut Latches) {
        match lanewise::run_once(&self.0, wave, latches) {
            (_, flag) if self.0[0].kernel.flag => wave.scc = flag,
            (word, _) => wave.set_scalar(self.0[0].result, word.into()),
        }
    }
}

impl Valu {
    /// The meaning of `v_{name}`.
    pub fn new(name: &str, inst: &Inst, chip: &Chip) -> Option<Self> {
        let work = match name {
            "nop" | "pipeflush" => Some(Work::Nothing),
            _ if let Some(name) = name.strip_prefix("s_") => Uniform::new(name, inst, chip).map(Work::Uniform),
            _ => (CrossLane::named(name).map(Work::CrossLane))
                .or_else(|| Matrix::named(name).map(Work::Matrix))
                .or_else(|| Binder::new(inst, chip).bind(name).map(Work::Lanewise)),
        };
        work.map(Self)
    }

    /// The two halves of a VOPD instruction as one.
    pub fn with(self, other: Self) -> Option<Self> {
        let (Work::Lanewise(mut x), Work::Lanewise(y)) = (self.0, other.0) else { return None };
        x.extend(y);
        Some(Self(Work::Lanewise(x)))
    }

    /// The operand that is read as one bit per lane, if any.
    pub fn mask_source(&self) -> Option<Operand> {
        self.sources().find(|source| source.kind == Type::Mask).map(|source| source.operand)
    }

    /// The operand that is written as one bit per lane, if any.
    pub fn mask_result(&self) -> Option<Operand> {
        self.operations().iter().find(|operation| operation.kernel.flag).map(|operation| operation.masks[0])
    }

    /// The operands that are read as numbers.
    pub fn value_sources(&self) -> impl Iterator<Item = Operand> {
        self.sources().filter(|source| source.kind != Type::Mask).map(|source| source.operand)
    }

    /// The operands that only a vector register can be, although their fields can name others.
    pub fn vector_operands(&self, inst: &Inst) -> Vec<Operand> {
        match &self.0 {
            Work::Nothing | Work::Uniform(_) | Work::CrossLane(CrossLane::Write) => Vec::new(),
            Work::Lanewise(all) => all.iter().filter_map(|one| one.kernel.value.map(|_| one.result)).collect(),
            Work::CrossLane(_) => inst.src[..1].into(),
            Work::Matrix(_) => inst.src[..2].into(),
        }
    }

    /// Whether a sign modifier stands on an integer source.
    pub fn modifies_integer(&self) -> bool {
        self.sources().any(|source| (source.neg || source.abs) && !source.kind.is_float())
    }

    fn sources(&self) -> impl Iterator<Item = &Source> {
        self.operations().iter().flat_map(|operation| &operation.sources)
    }

    fn operations(&self) -> &[Lanewise] {
        if let Work::Lanewise(operations) = &self.0 { operations } else { &[] }
    }

    pub fn run(&self, inst: &Inst, wave: &mut Wave, latches: &mut Latches) {
        match &self.0 {
            Work::Nothing => {}
            Work::Lanewise(operations) => lanewise::run(operations, wave, latches),
            Work::CrossLane(operation) => operation.run(inst, wave),
            Work::Matrix(matrix) => matrix.run(inst, wave),
            Work::Uniform(operation) => operation.run(wave, latches),
        }
    }
}

/// Whether `v_{name}` runs on the transcendental unit.
pub(crate) fn is_transcendental(name: &str) -> bool {
    name.rsplit_once('_').is_some_and(|(stem, _)| float_ops::is_transcendental(stem))
}

fn bit(mask: u8, index: usize) -> bool {
    mask >> index & 1 != 0
}

fn half_of(result: Operand) -> Select {
    if result.is_high_half() { Select::Word1 } else { Select::Word0 }
}

fn find_kernel(name: &str) -> Option<Kernel> {
    let (stem, suffix) = name.rsplit_once('_')?;
    match name.split_once('_')? {
        ("cvt", rest) => convert::find(rest),
        ("cmp" | "cmpx", _) => compare::find(stem.split_once('_')?.1, suffix),
        _ => float_ops::find(stem, suffix).or_else(|| integer_ops::find(stem, suffix)),
    }
}

/// Binds kernels to the operands of one instruction.
struct Binder<'a> {
    inst: &'a Inst,
    chip: &'a Chip,
    modifiers: Modifiers,
}

impl<'a> Binder<'a> {
    fn new(inst: &'a Inst, chip: &'a Chip) -> Self {
        Self { inst, chip, modifiers: inst.modifiers() }
    }

    fn bind(&self, name: &str) -> Option<Vec<Lanewise>> {
        let result = self.inst.dst[0];
        let halves = [result, result.high_half()];
        if convert::find_half(name).is_some() {
            let half = |index: usize| {
                let kernel = convert::find_half(name)?;
                let source = self.source(index, kernel.sources[0]);
                Some(self.half(kernel, vec![source], halves[index]))
            };
            return (0..2).map(half).collect();
        }
        match name.split_once('_')? {
            ("pk", scalar) => halves.into_iter().map(|half| self.packed(scalar, half)).collect(),
            ("swap", suffix) => {
                let (a, b) = (result, self.inst.src[0]);
                [(a, b), (b, a)].into_iter().map(|(to, from)| self.copy(suffix, to, from)).collect()
            }
            ("fma", "mix_f32") => Some(vec![self.mixed(kernel(f32::fused), result)]),
            ("fma", "mixlo_f16") => Some(vec![self.mixed(kernel(fma_to_half), halves[0])]),
            ("fma", "mixhi_f16") => Some(vec![self.mixed(kernel(fma_to_half), halves[1])]),
            ("mad", "mix_f32") => Some(vec![self.mixed(kernel(float_ops::unfused::<f32>), result)]),
            ("mad", "mixlo_f16") => Some(vec![self.mixed(kernel(mad_to_half), halves[0])]),
            ("mad", "mixhi_f16") => Some(vec![self.mixed(kernel(mad_to_half), halves[1])]),
            ("interp", _) => Some(vec![self.interpolation(name)?]),
            ("dot4" | "dot4c" | "dot8", _) | ("dot2", "i32_i16" | "u32_u16") => Some(vec![self.integer_dot(name)?]),
            ("dot2" | "dot2acc", _) => Some(vec![self.float_dot(name)?]),
            _ => Some(vec![self.plain(name)?]),
        }
    }

    fn source(&self, index: usize, kind: Type) -> Source {
        let (operand, Modifiers { neg, abs, dpp, .. }) = (self.inst.src[index], self.modifiers);
        let (high, dpp) = (operand.is_high_half(), dpp.filter(|_| index == 0));
        let part = self.modifiers.sdwa.and_then(|sdwa| sdwa.src.get(index).copied()).unwrap_or_default();
        Source { operand, kind, high, part, abs: bit(abs, index), neg: bit(neg, index), widened: false, dpp }
    }

    /// What the low or the high half of a VOP3P instruction reads of a source.
    fn packed_source(&self, index: usize, kind: Type, high: bool) -> Source {
        let Modifiers { neg, abs, op_sel, op_sel_hi, .. } = self.modifiers;
        let (neg, select) = if high { (abs, op_sel_hi) } else { (neg, op_sel) };
        Source { high: bit(select, index), neg: bit(neg, index), abs: false, ..self.source(index, kind) }
    }

    fn operation(&self, kernel: Kernel, sources: Vec<Source>, result: Operand) -> Lanewise {
        let masks = if kernel.value.is_some() { [self.inst.dst[1], Operand::NONE] } else { self.inst.dst };
        let Modifiers { clamp, omod, sdwa, .. } = self.modifiers;
        let (part, preserve) = match sdwa {
            Some(sdwa) => (sdwa.dst, sdwa.preserve),
            None if kernel.value.is_none_or(|kind| kind.bits() > 16) => (Select::Dword, false),
            None => (half_of(result), self.keeps_other_half()),
        };
        let (literal, keeps_denormals) = (self.inst.literal, self.keeps_denormals(&kernel));
        Lanewise { kernel, sources, result, part, preserve, masks, keeps_denormals, literal, clamp, omod }
    }

    /// One of two operations that each give half of the result.
    fn half(&self, kernel: Kernel, sources: Vec<Source>, result: Operand) -> Lanewise {
        Lanewise { part: half_of(result), preserve: true, ..self.operation(kernel, sources, result) }
    }

    /// Whether a 16-bit result leaves the rest of its register alone. If not, that is zeroed.
    fn keeps_other_half(&self) -> bool {
        let op = self.inst.op;
        match self.chip.generation {
            Generation::Gfx6 | Generation::Gfx7 | Generation::Gfx8 => false,
            // The opcodes that GFX9 added or renumbered do, and those that multiply and add.
            Generation::Gfx9 => {
                !matches!(op.info().encoding(Generation::Gfx9), Format::Vop1 | Format::Vop2)
                    || matches!(op, Op::v_mac_f16 | Op::v_madak_f16 | Op::v_madmk_f16)
            }
            _ => true,
        }
    }

    /// `None` for the opcodes that follow the mode.
    fn keeps_denormals(&self, kernel: &Kernel) -> Option<bool> {
        match self.inst.op.name().split('_').nth(1).filter(|_| kernel.value.is_some_and(Type::is_float))? {
            "mad" | "mac" | "madak" | "madmk" => Some(false),
            "min" | "max" | "min3" | "max3" | "med3" => {
                self.chip.errata.contains(Errata::MIN_MAX_KEEP_DENORMALS).then_some(true)
            }
            _ => None,
        }
    }

    fn plain(&self, name: &str) -> Option<Lanewise> {
        let narrow = self.chip.errata.contains(Errata::NARROW_SINE).then(|| float_ops::narrow_sine(name));
        let kernel = narrow.flatten().or_else(|| find_kernel(name))?;
        let mut sources: Vec<_> = kernel.sources.iter().enumerate().map(|(at, &kind)| self.source(at, kind)).collect();
        // Hardware swaps the sources of reversed integer opcodes before DPP (Mesa's README-ISA.md).
        if name.contains("rev_") && sources.len() > 1 && !sources[0].kind.is_float() {
            sources[1].dpp = sources[0].dpp.take();
        }
        Some(self.operation(kernel, sources, self.inst.dst[0]))
    }

    fn copy(&self, suffix: &str, to: Operand, from: Operand) -> Option<Lanewise> {
        let kernel = integer_ops::find("mov", suffix)?;
        let source = Source { operand: from, high: from.is_high_half(), ..self.source(0, kernel.sources[0]) };
        Some(self.operation(kernel, vec![source], to))
    }

    fn packed(&self, name: &str, half: Operand) -> Option<Lanewise> {
        let (kernel, high) = (find_kernel(name)?, half.is_high_half());
        let sources = kernel.sources.iter().enumerate().map(|(index, &kind)| match name {
            // This one is VOP2, which has no fields to choose halves with.
            "fmac_f16" => self.fixed_half(index, kind, high),
            _ => self.packed_source(index, kind, high),
        });
        let sources = sources.collect();
        Some(self.half(kernel, sources, half))
    }

    /// A half of a packed source outside VOP3P, where an inline constant fills both halves.
    fn fixed_half(&self, index: usize, kind: Type, high: bool) -> Source {
        let source = self.source(index, kind);
        Source { high: high && !constants::is_inline(source.operand), ..source }
    }

    fn mixed(&self, kernel: Kernel, result: Operand) -> Lanewise {
        let source = |index| match bit(self.modifiers.op_sel_hi, index) {
            true => {
                Source { high: bit(self.modifiers.op_sel, index), widened: true, ..self.source(index, Type::Float16) }
            }
            false => self.source(index, Type::Float32),
        };
        self.operation(kernel, (0..3).map(source).collect(), result)
    }

    /// An FMA whose parameters come from fixed lanes of the quad, whether those are active or not.
    fn interpolation(&self, name: &str) -> Option<Lanewise> {
        let kernel = match name.strip_prefix("interp_")? {
            "p10_f32" | "p2_f32" | "p10_f16_f32" => kernel(f32::fused),
            "p10_rtz_f16_f32" => kernel(|a: f32, b, c| a.fused(b, c, Round::Zero)),
            "p2_f16_f32" => kernel(fma_to_half),
            "p2_rtz_f16_f32" => kernel(|a, b, c| fma_to_half(a, b, c, Round::Zero)),
            _ => return None,
        };
        let widened = name.contains("f16");
        let parameter = |index, lane: u16| Source {
            dpp: Some(Dpp::Rows { control: lane * 0x55, enabled: 0xff, bound_ctrl: true, fetch_inactive: true }),
            widened,
            ..self.source(index, if widened { Type::Float16 } else { Type::Float32 })
        };
        let sources = match name.contains("p10") {
            true => vec![parameter(0, 1), self.source(1, Type::Float32), parameter(2, 0)],
            false => vec![parameter(0, 2), self.source(1, Type::Float32), self.source(2, Type::Float32)],
        };
        Some(self.operation(kernel, sources, self.inst.dst[0]))
    }

    fn integer_dot(&self, name: &str) -> Option<Lanewise> {
        let signs = Some([0, 1].map(|index| bit(self.modifiers.neg, index)));
        let kernel = match name {
            "dot4_i32_iu8" => integer_ops::dot_product(8, signs),
            "dot8_i32_iu4" => integer_ops::dot_product(4, signs),
            "dot2_i32_i16" => integer_ops::dot_product(16, Some([true; 2])),
            "dot2_u32_u16" => integer_ops::dot_product(16, None),
            "dot4_i32_i8" | "dot4c_i32_i8" => integer_ops::dot_product(8, Some([true; 2])),
            "dot8_i32_i4" => integer_ops::dot_product(4, Some([true; 2])),
            "dot4_u32_u8" => integer_ops::dot_product(8, None),
            "dot8_u32_u4" => integer_ops::dot_product(4, None),
            _ => return None,
        };
        let sources = (0..3).map(|index| Source { neg: false, abs: false, ..self.source(index, Type::Int32) });
        Some(self.operation(kernel, sources.collect(), self.inst.dst[0]))
    }

    fn float_dot(&self, name: &str) -> Option<Lanewise> {
        fn sum<F: Float>(factors: [F; 4], addend: f64) -> f64 {
            let [a_low, b_low, a_high, b_high] = factors.map(F::wide);
            a_low * b_low + a_high * b_high + addend
        }
        let brain = |bits: u16| bf16::from_bits(bits).flushed();
        let kernel = match name.split_once('_')?.1 {
            "f32_f16" => kernel(|a: f16, b, c, d, e: f32| f32::nearest(sum([a, b, c, d], e.wide()))),
            "f16_f16" => kernel(|a: f16, b, c, d, e: f16| f16::nearest(sum([a, b, c, d], e.wide()))),
            "f32_bf16" => kernel(move |a, b, c, d, e: f32| f32::nearest(sum([a, b, c, d].map(brain), e.wide()))),
            "bf16_bf16" => kernel(move |a, b, c, d, e: u16| {
                bf16::nearest(sum([a, b, c, d].map(brain), brain(e).wide())).flushed().to_bits()
            }),
            _ => return None,
        };
        let factor = |(index, high)| match name.starts_with("dot2_f32") {
            true => self.packed_source(index, kernel.sources[0], high),
            false => self.fixed_half(index, kernel.sources[0], high),
        };
        let mut sources = Vec::from([(0, false), (1, false), (0, true), (1, true)].map(factor));
        sources.push(self.source(2, kernel.sources[4]));
        for source in &mut sources {
            // An inline bfloat16 is the upper half of the single-precision constant.
            source.high |= source.kind == Type::Int16 && constants::is_inline_float(source.operand);
        }
        Some(Lanewise { clamp: false, omod: 0, ..self.operation(kernel, sources, self.inst.dst[0]) })
    }
}

fn mad_to_half(a: f32, b: f32, c: f32, mode: Round) -> f16 {
    f16::rounded(float_ops::unfused(a, b, c, mode).wide(), mode)
}

fn fma_to_half(a: f32, b: f32, c: f32, mode: Round) -> f16 {
    f16::rounded(a.fused(b, c, mode).wide(), mode)
}
