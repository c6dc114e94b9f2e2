//! Runs a kernel on a wave: reads its sources, applies modifiers and modes, writes its results.

use super::cross_lane;
use super::float::Float;
use super::kernel::{Column, Inputs, Kernel, Outputs, PASS, Type, Value};
use crate::bits::{field, signed_field};
use crate::constants::Wide;
use crate::wave::{Mode, Register, Wave};
use half::f16;
use wavec_isa::{Dpp, Operand, Select};

/// One value that a kernel reads.
#[derive(Clone, Copy)]
pub(super) struct Source {
    pub operand: Operand,
    pub kind: Type,
    /// A 16-bit value is bits 16 to 31 of the operand.
    pub high: bool,
    /// What SDWA selects.
    pub part: Select,
    pub abs: bool,
    pub neg: bool,
    /// The kernel takes this 16-bit float as a 32-bit one.
    pub widened: bool,
    pub dpp: Option<Dpp>,
}

/// A kernel bound to registers.
pub(super) struct Lanewise {
    pub kernel: Kernel,
    pub sources: Vec<Source>,
    pub result: Operand,
    /// The part of a register that a result of up to 32 bits goes to.
    pub part: Select,
    /// The rest of that register stays as it was, instead of being filled.
    pub preserve: bool,
    /// Where the kernel's flags go. Only `v_cmpx` of GCN has a second place.
    pub masks: [Operand; 2],
    /// Whether denormals are kept, for the opcodes that ignore the mode.
    pub keeps_denormals: Option<bool>,
    pub literal: u32,
    pub clamp: bool,
    pub omod: u8,
}

/// Room for operands in flight, kept between instructions.
pub(crate) struct Latches {
    inputs: Inputs,
    outputs: [Outputs; 2],
}

impl Latches {
    pub fn new(adversary: Option<u64>) -> Self {
        Self { inputs: Inputs { adversary, ..Inputs::default() }, outputs: Default::default() }
    }
}

/// Runs one operation, or two that both read their sources before either writes.
pub(super) fn run(operations: &[Lanewise], wave: &mut Wave, latches: &mut Latches) {
    let (exec, first) = (wave.exec(), &operations[0]);
    let across_passes = first.sources.iter().find(|source| source.dpp.is_some_and(cross_lane::crosses_rows));
    let whole = across_passes.map(|source| Box::new(*wave.vgpr(source.operand, 0)));
    let mut flags = 0;
    for start in (0..wave.lanes).step_by(PASS) {
        let mut enabled = (exec >> start) as u32;
        if enabled == 0 {
            continue;
        }
        for (operation, outputs) in operations.iter().zip(&mut latches.outputs) {
            enabled &= operation.compute(wave, start, whole.as_deref(), &mut latches.inputs, outputs);
        }
        for (operation, outputs) in operations.iter().zip(&latches.outputs) {
            operation.commit(wave, start, enabled, &outputs.values);
        }
        if first.kernel.flag {
            let set = latches.outputs[0].flags.iter().zip(LANE_BITS).map(|(&flag, bit)| u32::from(flag) * bit);
            flags |= u64::from(set.sum::<u32>() & enabled) << start;
        }
    }
    if first.kernel.flag {
        first.masks.into_iter().for_each(|mask| wave.set_mask(mask, flags));
    }
}

/// Runs an operation on scalar sources, or one for each half of a word. Returns the word and the flag.
pub(super) fn run_once(operations: &[Lanewise], wave: &Wave, latches: &mut Latches) -> (u32, bool) {
    let Latches { inputs, outputs: [outputs, _] } = latches;
    let word = operations.iter().fold(0, |word, operation| {
        operation.compute(wave, 0, None, inputs, outputs);
        word | outputs.values.low[0] << operation.part.offset()
    });
    (word, outputs.flags[0])
}

/// Each lane's bit in a mask. A table lets loops that test masks vectorize without variable shifts.
const LANE_BITS: [u32; PASS] = {
    let (mut bits, mut lane) = ([0; PASS], 0);
    while lane < PASS {
        bits[lane] = 1 << lane;
        lane += 1;
    }
    bits
};

impl Lanewise {
    /// Computes the pass from lane `start`. Returns the lanes that DPP leaves enabled. If DPP reaches across
    /// passes, `whole` is its source as the instruction found it.
    fn compute(
        &self,
        wave: &Wave,
        start: usize,
        whole: Option<&Register>,
        inputs: &mut Inputs,
        outputs: &mut Outputs,
    ) -> u32 {
        let (mut enabled, mut mode) = (u32::MAX, wave.mode);
        if let Some(keeps) = self.keeps_denormals {
            mode.set_field(4, 4, if keeps { 0xf } else { 0 });
        }
        for (source, column) in self.sources.iter().zip(&mut inputs.sources) {
            source.fetch(wave, start, self.literal, column);
            if let Some(dpp) = source.dpp {
                enabled = cross_lane::apply_dpp(dpp, wave.exec(), start, whole, &mut column.low);
            }
            source.modify(column, !self.kernel.keeps_denormals, mode);
        }
        let result = self.kernel.value.unwrap_or(Type::Mask);
        inputs.round = wave.mode.round(if result.is_float() { result.bits() } else { 32 });
        (inputs.clamp, inputs.ieee, inputs.first_lane) = (self.clamp, wave.mode.ieee(), start as u32);
        (self.kernel.run)(inputs, outputs);
        match result {
            Type::Float16 => self.finish::<f16>(&mut outputs.values, wave.mode, mode),
            Type::Float32 => self.finish::<f32>(&mut outputs.values, wave.mode, mode),
            Type::Float64 => self.finish::<f64>(&mut outputs.values, wave.mode, mode),
            _ => {}
        }
        enabled
    }

    /// `own` is the mode with the opcode's own way with denormals.
    fn finish<F: Float + Value>(&self, values: &mut Column, mode: Mode, own: Mode) {
        // Hardware ignores output scaling where it would break IEEE's rules.
        if self.omod != 0 && !mode.keeps_denormal_results(F::BITS) && !mode.ieee() {
            let factor = F::nearest([2.0, 4.0, 0.5][usize::from(self.omod) - 1]);
            let scaled = |value: F| value.times(factor, mode.round(F::BITS)).flushed();
            update(values, |value: F| F::nearest(scaled(value).wide() + 0.0));
        }
        if !own.keeps_denormal_results(F::BITS) {
            update(values, F::flushed);
        }
        if self.clamp {
            let saturate = |value: F| F::nearest(0.0).larger(value).smaller(F::nearest(1.0));
            update(
                values,
                |value: F| if value.wide().is_nan() && !mode.dx10_clamp() { value } else { saturate(value) },
            );
        }
    }

    fn commit(&self, wave: &mut Wave, start: usize, enabled: u32, values: &Column) {
        let Some(kind) = self.kernel.value else { return };
        let mut write = |word: u8, values: &[u32; PASS], bits: u32| {
            let register = &mut wave.vgpr_mut(self.result, word)[start..start + PASS];
            for ((old, value), bit) in register.iter_mut().zip(values).zip(LANE_BITS) {
                let written = if enabled & bit != 0 { bits } else { 0 };
                *old = *old & !written | value & written;
            }
        };
        let (at, width) = (self.part.offset(), self.part.bits());
        if self.part == Select::Dword {
            write(0, &values.low, u32::MAX);
        } else {
            let extended = |value| {
                if self.part.is_signed() { signed_field(value, 0, width) as u32 } else { field(value, 0, width) }
            };
            let bits = if self.preserve { field(u32::MAX, 0, width) << at } else { u32::MAX };
            write(0, &values.low.map(|value| extended(value) << at), bits);
        }
        if kind.bits() == 64 {
            write(1, &values.high, u32::MAX);
        }
    }
}

fn update<V: Value>(column: &mut Column, function: impl Fn(V) -> V) {
    for lane in 0..PASS {
        function(V::read(column, lane)).write(column, lane);
    }
}

impl Source {
    fn fetch(&self, wave: &Wave, start: usize, literal: u32, column: &mut Column) {
        if self.operand.is_vgpr() {
            column.low.copy_from_slice(&wave.vgpr(self.operand, 0)[start..start + PASS]);
            if self.kind.bits() == 64 {
                column.high.copy_from_slice(&wave.vgpr(self.operand, 1)[start..start + PASS]);
            }
            return;
        }
        let wide = |wide| wave.scalar_pair(self.operand, literal, wide);
        let value = match self.kind {
            Type::Mask => {
                let mask = (wave.mask(self.operand, literal) >> start) as u32;
                column.low = LANE_BITS.map(|bit| mask & bit);
                return;
            }
            Type::Float16 => wave.scalar_halves(self.operand, literal).into(),
            Type::Int16 | Type::Int32 | Type::Float32 => wave.scalar(self.operand, literal).into(),
            Type::Unsigned64 => wide(Wide::Unsigned),
            Type::Signed64 => wide(Wide::Signed),
            Type::Float64 => wide(Wide::Float),
        };
        column.low.fill(value as u32);
        if self.kind.bits() == 64 {
            column.high.fill((value >> 32) as u32);
        }
    }

    fn modify(&self, column: &mut Column, may_flush: bool, mode: Mode) {
        let bits = self.kind.bits();
        let (at, width) = (self.part.offset(), self.part.bits());
        match self.part {
            Select::Dword => {}
            part if part.is_signed() => update(column, |word: u32| signed_field(word, at, width) as u32),
            _ => update(column, |word: u32| field(word, at, width)),
        }
        if self.high {
            update(column, |word: u32| word >> 16);
        }
        if self.abs || self.neg {
            let sign = 1 << ((bits - 1) % 32);
            let (clear, flip) = (sign * u32::from(self.abs), sign * u32::from(self.neg));
            for word in if bits == 64 { &mut column.high } else { &mut column.low } {
                *word = (*word & !clear) ^ flip;
            }
        }
        if may_flush && !mode.keeps_denormal_sources(bits) {
            match self.kind {
                Type::Float16 => update(column, f16::flushed),
                Type::Float32 => update(column, f32::flushed),
                Type::Float64 => update(column, f64::flushed),
                _ => {}
            }
        }
        if self.widened {
            update(column, |word: u32| f16::from_bits(word as u16).to_f32().to_bits());
        }
    }
}
