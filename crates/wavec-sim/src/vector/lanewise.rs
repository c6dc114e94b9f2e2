//! Runs a kernel on a wave: reads its sources, applies modifiers and modes, writes its results.

use super::cross_lane;
use super::float::Float;
use super::kernel::{Column, Inputs, Kernel, Outputs, PASS, Type, Value};
use crate::constants::Wide;
use crate::wave::{Mode, Wave};
use half::f16;
use wavec_isa::{Dpp, Operand};

/// One value that a kernel reads.
#[derive(Clone, Copy)]
pub(super) struct Source {
    pub operand: Operand,
    pub kind: Type,
    /// A 16-bit value is bits 16 to 31 of the operand.
    pub high: bool,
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
    /// Where the kernel's flags go.
    pub mask: Operand,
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
    let mut flags = 0;
    for start in (0..wave.lanes).step_by(PASS) {
        let mut enabled = (exec >> start) as u32;
        if enabled == 0 {
            continue;
        }
        for (operation, outputs) in operations.iter().zip(&mut latches.outputs) {
            enabled &= operation.compute(wave, start, &mut latches.inputs, outputs);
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
        wave.set_mask(first.mask, flags);
    }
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
    /// Computes the pass from lane `start`. Returns the lanes that DPP leaves enabled.
    fn compute(&self, wave: &Wave, start: usize, inputs: &mut Inputs, outputs: &mut Outputs) -> u32 {
        let mut enabled = u32::MAX;
        for (source, column) in self.sources.iter().zip(&mut inputs.sources) {
            source.fetch(wave, start, self.literal, column);
            if let Some(dpp) = source.dpp {
                enabled = cross_lane::apply_dpp(dpp, wave.exec(), start, &mut column.low);
            }
            source.modify(column, !self.kernel.keeps_denormals, wave.mode);
        }
        let result = self.kernel.value.unwrap_or(Type::Mask);
        inputs.round = wave.mode.round(if result.is_float() { result.bits() } else { 32 });
        (inputs.clamp, inputs.ieee, inputs.first_lane) = (self.clamp, wave.mode.ieee(), start as u32);
        (self.kernel.run)(inputs, outputs);
        match result {
            Type::Float16 => self.finish::<f16>(&mut outputs.values, wave.mode),
            Type::Float32 => self.finish::<f32>(&mut outputs.values, wave.mode),
            Type::Float64 => self.finish::<f64>(&mut outputs.values, wave.mode),
            _ => {}
        }
        enabled
    }

    fn finish<F: Float + Value>(&self, values: &mut Column, mode: Mode) {
        // Hardware ignores output scaling where it would break IEEE's rules.
        if !mode.keeps_denormal_results(F::BITS) {
            if self.omod != 0 && !mode.ieee() {
                let factor = F::nearest([2.0, 4.0, 0.5][usize::from(self.omod) - 1]);
                let scaled = |value: F| value.times(factor, mode.round(F::BITS)).flushed();
                update(values, |value: F| F::nearest(scaled(value).wide() + 0.0));
            }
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
        let mut write = |word: u8, values: &[u32; PASS], bits: u32, shift: u32| {
            let register = &mut wave.vgpr_mut(self.result, word)[start..start + PASS];
            for ((old, value), bit) in register.iter_mut().zip(values).zip(LANE_BITS) {
                let written = if enabled & bit != 0 { bits << shift } else { 0 };
                *old = *old & !written | (value << shift) & written;
            }
        };
        match kind.bits() {
            16 => write(0, &values.low, 0xffff, if self.result.is_high_half() { 16 } else { 0 }),
            32 => write(0, &values.low, u32::MAX, 0),
            _ => {
                write(0, &values.low, u32::MAX, 0);
                write(1, &values.high, u32::MAX, 0);
            }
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
