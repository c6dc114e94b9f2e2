//! Reductions and prefix scans.
//!
//! They run in linear VGPRs with all lanes active, where the inactive ones hold the operation's
//! identity. Four DPP steps cover a row of 16 lanes, a row exchange or a broadcast 32, and one more
//! step 64. Without DPP, swizzles exchange ever larger groups.

use super::Selection;
use super::emit::{MaskOp, int};
use super::float::float_opcode;
use super::integer::plain_opcodes;
use super::lanes::{ALL_ROWS, ROW_BROADCAST_15, ROW_BROADCAST_31, ROW_SHIFT_RIGHT, SAME_LANE, WAVE_SHIFT_RIGHT};
use super::tuple::Words;
use crate::analysis::Traits;
use crate::hir::{self, Node, Op, Scan, ScanKind, Type, Value};
use crate::mir::{Class, Operand};
use wavec_isa::Op::*;
use wavec_isa::{self as isa, Features, Format, Modifiers};

/// For `exchange_rows`: every lane reads the other row's last.
const LAST_LANE_OF_ROW: u64 = u64::MAX;

/// An operation on values of one type.
#[derive(Clone, Copy)]
struct Combiner {
    op: Op,
    ty: Type,
}

impl Combiner {
    fn is_float(self) -> bool {
        matches!(self.op, Op::FAdd | Op::FMul | Op::FMin | Op::FMax)
    }

    /// The one instruction that does it, if there is one.
    fn opcode(self) -> Option<isa::Op> {
        if self.is_float() {
            Some(float_opcode(self.op, self.ty))
        } else {
            (self.ty == Type::B32).then(|| plain_opcodes(self.op).1)
        }
    }

    fn identity(self) -> Words {
        let sign = hir::sign_bit(self.ty);
        let bits = match self.op {
            Op::Mul => 1,
            Op::And | Op::MinU => u64::MAX,
            Op::MinS => sign - 1,
            Op::MaxS => sign,
            Op::FMul => hir::float_bits(self.ty, 1.0),
            Op::FMin => hir::float_bits(self.ty, f64::INFINITY),
            Op::FMax => hir::float_bits(self.ty, f64::NEG_INFINITY),
            _ => 0,
        };
        (0..self.ty.words()).map(|word| Operand::constant((bits >> (32 * word)) as u32)).collect()
    }
}

impl Selection<'_> {
    pub(super) fn scan(&mut self, value: Value, node: &Node) -> Operand {
        let Scan { kind, op, cluster } = Scan::unpack(node.imm);
        let (input, is_uniform) = (node.args[0], !self.is_vector(value));
        if is_uniform && (op, node.ty) == (Op::Add, Type::B32) && !self.facts.has(input, Traits::DIVERGENT) {
            let factors = [self.uniform(input), self.salu(self.mask_opcode(MaskOp::COUNT), &[self.exec()])];
            return self.salu(s_mul_i32, &factors);
        }
        // Without half-precision arithmetic, single precision does as well.
        let is_widened = node.ty == Type::B16 && !self.chip.has(v_add_f16);
        let combiner = Combiner { op, ty: if is_widened { Type::B32 } else { node.ty } };
        let input = match self.operand(input) {
            half if is_widened => self.valu(v_cvt_f32_f16, &[half]),
            half if node.ty == Type::B16 => self.pack_in_vgpr(half, Operand::NONE),
            _ => self.in_class(input, Class::Vgpr),
        };
        let is_whole_already = self.flow.exec_copy == Some(int(-1));
        let saved = (!is_whole_already).then(|| self.enter_whole_wave(&[input]));
        let mut lanes = match saved {
            Some(active) => self.each_word(input, |this, result, word, index| {
                this.valu_into(
                    v_cndmask_b32,
                    &[result],
                    &[combiner.identity()[index], word, active],
                    Modifiers::default(),
                );
            }),
            None => input,
        };
        if kind == ScanKind::Reduce {
            lanes = self.reduce(combiner, lanes, cluster.into());
        } else if !self.chip.supports(Features::DPP16) {
            lanes = self.prefix_by_swizzles(combiner, lanes, kind);
        } else {
            if kind == ScanKind::Exclusive {
                lanes = self.shift_up(combiner, lanes);
            } else if is_whole_already {
                lanes = self.moved(lanes, Modifiers::default());
            }
            lanes = self.prefix(combiner, lanes);
        }
        if let Some(saved) = saved {
            self.leave_whole_wave(saved);
        }
        let last_lane = int(self.wave.lanes().cast_signed() - 1);
        let result = self.program.new_temps(if is_uniform { Class::Sgpr } else { Class::Vgpr }, lanes.len);
        for word in 0..lanes.len {
            match is_uniform {
                true => self.emit(v_readlane_b32, &[result.word(word)], &[lanes.word(word), last_lane]),
                false => self.emit(v_mov_b32, &[result.word(word)], &[lanes.word(word)]),
            };
        }
        if !is_widened {
            return result;
        }
        let half = self.valu(v_cvt_f16_f32, &[result]);
        if is_uniform { self.read_first_lane(half) } else { half }
    }

    /// New linear VGPRs, each of which `make` fills from a word of `source` and its index.
    fn each_word(&mut self, source: Operand, mut make: impl FnMut(&mut Self, Operand, Operand, usize)) -> Operand {
        let result = self.program.new_temps(Class::Linear, source.len);
        for index in 0..source.len {
            make(self, result.word(index), source.word(index), index.into());
        }
        result
    }

    fn moved(&mut self, source: Operand, mods: Modifiers) -> Operand {
        self.each_word(source, |this, result, word, _| {
            this.valu_into(v_mov_b32, &[result], &[word], mods);
        })
    }

    fn rows_exchanged(&mut self, source: Operand) -> Operand {
        let words: Words = (0..source.len)
            .map(|word| self.exchange_rows(source.word(word), LAST_LANE_OF_ROW, Class::Linear))
            .collect();
        self.tuple(&words, Class::Linear)
    }

    /// `source` read by a pattern, with the identity in the lanes that the pattern leaves out.
    fn moved_over_identity(&mut self, combiner: Combiner, source: Operand, pattern: Modifiers) -> Operand {
        self.each_word(source, |this, result, word, index| {
            this.valu_into(v_mov_b32, &[result], &[combiner.identity()[index]], Modifiers::default());
            this.update_lanes(v_mov_b32, result, &[word], pattern);
        })
    }

    /// The instruction that combines with a lane pattern of its own, if there is one.
    fn dpp_opcode(&self, combiner: Combiner) -> Option<isa::Op> {
        combiner.opcode().filter(|&op| op.info().format == Format::Vop2 && self.chip.has(op))
    }

    /// Gives every lane the total of its cluster. Of a whole wave, only the last lane surely gets it.
    fn reduce(&mut self, combiner: Combiner, mut lanes: Operand, cluster: u32) -> Operand {
        let broadcasts = cluster == 64 && self.chip.supports(Features::DPP_BROADCAST);
        for distance in [1, 2, 4, 8, 16, 32].into_iter().take_while(|&distance| u32::from(distance) < cluster) {
            // The lanes of each group are equal by now, so any of the other group will do.
            let control = self.xor_control(distance).or(self.xor_control(2 * distance - 1));
            let other = match (distance, control, self.dpp_opcode(combiner)) {
                (16.., ..) if broadcasts => return self.broadcast_rows(combiner, lanes),
                (32, ..) if self.chip.has(v_permlane64_b32) => self.each_word(lanes, |this, result, word, _| {
                    this.emit(v_permlane64_b32, &[result], &[word]);
                }),
                (32, ..) => self.low_half_total(lanes),
                (16, ..) if self.chip.has(v_permlanex16_b32) => self.rows_exchanged(lanes),
                (_, Some(control), Some(op)) => {
                    let result = self.program.new_temps(Class::Linear, 1);
                    self.valu_into(op, &[result], &[lanes, lanes], self.dpp(control, ALL_ROWS));
                    lanes = result;
                    continue;
                }
                (_, Some(control), None) => self.moved(lanes, self.dpp(control, ALL_ROWS)),
                (_, None, _) => self.exchanged(lanes, distance),
            };
            lanes = self.combine(combiner, other, lanes);
        }
        lanes
    }

    fn exchanged(&mut self, source: Operand, mask: u16) -> Operand {
        let words: Words =
            (0..source.len).map(|word| self.exchange_by_xor(source.word(word), mask, Class::Linear)).collect();
        self.tuple(&words, Class::Linear)
    }

    /// What lane 31 holds, in all lanes.
    fn low_half_total(&mut self, lanes: Operand) -> Operand {
        self.each_word(lanes, |this, result, word, _| {
            let total = this.read_lane(word, Operand::constant(31));
            this.emit(v_mov_b32, &[result], &[total]);
        })
    }

    /// Adds the last lane of each row to the rows after it.
    fn broadcast_rows(&mut self, combiner: Combiner, lanes: Operand) -> Operand {
        let lanes = self.accumulate(combiner, lanes, lanes, self.dpp(ROW_BROADCAST_15, 0b1010));
        self.accumulate(combiner, lanes, lanes, self.dpp(ROW_BROADCAST_31, 0b1100))
    }

    /// At each step, the upper one of two groups takes in the total of the lower.
    fn prefix_by_swizzles(&mut self, combiner: Combiner, mut totals: Operand, kind: ScanKind) -> Operand {
        let mut prefix = match kind {
            ScanKind::Inclusive => totals,
            _ => self.each_word(totals, |this, result, _, index| {
                this.valu_into(v_mov_b32, &[result], &[combiner.identity()[index]], Modifiers::default());
            }),
        };
        for distance in [1, 2, 4, 8, 16, 32] {
            let other = if distance < 32 { self.exchanged(totals, distance) } else { self.low_half_total(totals) };
            let upper: u64 = (0..64).filter(|lane| lane & distance != 0).map(|lane| 1 << lane).sum();
            let upper = self.tuple(&[upper as u32, (upper >> 32) as u32].map(Operand::constant), Class::Sgpr);
            let longer = self.combine(combiner, other, prefix);
            prefix = self.each_word(prefix, |this, result, word, index| {
                this.emit(v_cndmask_b32, &[result], &[word, longer.word(index as u8), upper]);
            });
            totals = self.combine(combiner, other, totals);
        }
        prefix
    }

    /// Combines `source`, read by a pattern, into the lanes that the pattern covers.
    fn accumulate(&mut self, combiner: Combiner, source: Operand, lanes: Operand, pattern: Modifiers) -> Operand {
        if let Some(op) = self.dpp_opcode(combiner) {
            self.update_lanes(op, lanes, &[source, lanes], pattern);
            return lanes;
        }
        let other = self.moved_over_identity(combiner, source, pattern);
        self.combine(combiner, other, lanes)
    }

    fn prefix(&mut self, combiner: Combiner, mut lanes: Operand) -> Operand {
        for distance in [1, 2, 4, 8] {
            lanes = self.accumulate(combiner, lanes, lanes, self.dpp(ROW_SHIFT_RIGHT + distance, ALL_ROWS));
        }
        if self.chip.supports(Features::DPP_BROADCAST) {
            return self.broadcast_rows(combiner, lanes);
        }
        let even_rows = self.rows_exchanged(lanes);
        lanes = self.accumulate(combiner, even_rows, lanes, self.dpp(SAME_LANE, 0b1010));
        if self.wave.lanes() == 64 {
            let low_half = self.low_half_total(lanes);
            lanes = self.accumulate(combiner, low_half, lanes, self.dpp(SAME_LANE, 0b1100));
        }
        lanes
    }

    /// Moves every value up one lane. Where DPP stops at the end of a row, those lanes go through SGPRs.
    fn shift_up(&mut self, combiner: Combiner, lanes: Operand) -> Operand {
        if self.chip.supports(Features::DPP_BROADCAST) {
            return self.moved_over_identity(combiner, lanes, self.dpp(WAVE_SHIFT_RIGHT, ALL_ROWS));
        }
        let shifted = self.moved_over_identity(combiner, lanes, self.dpp(ROW_SHIFT_RIGHT + 1, ALL_ROWS));
        for word in 0..lanes.len {
            for lane in (16..self.wave.lanes()).step_by(16) {
                let sources = [self.read_lane(lanes.word(word), Operand::constant(lane - 1)), int(lane.cast_signed())];
                self.update_lanes(v_writelane_b32, shifted.word(word), &sources, Modifiers::default());
            }
        }
        shifted
    }

    fn combine(&mut self, combiner: Combiner, a: Operand, b: Operand) -> Operand {
        let linear = |this: &mut Self, op: isa::Op, sources: &[Operand]| {
            let result = this.program.new_temps(Class::Linear, op.info().dst[0].dwords(this.wave));
            this.valu_into(op, &[result], sources, Modifiers::default());
            result
        };
        if let Some(op) = combiner.opcode() {
            return linear(self, op, &[a, b]);
        }
        let ([a_low, a_high], [b_low, b_high]) = ([a.word(0), a.word(1)], [b.word(0), b.word(1)]);
        let words = match combiner.op {
            Op::Add => return self.wide_sum(Op::Add, [a_low, a_high], [b_low, b_high], Class::Linear),
            Op::Mul => {
                let parts =
                    [(v_mul_lo_u32, a_high, b_low), (v_mul_lo_u32, a_low, b_high), (v_mul_hi_u32, a_low, b_low)];
                let parts = parts.map(|(op, x, y)| linear(self, op, &[x, y]));
                let crossed = linear(self, v_add_nc_u32, &parts[..2]);
                let high = linear(self, v_add_nc_u32, &[crossed, parts[2]]);
                [linear(self, v_mul_lo_u32, &[a_low, b_low]), high]
            }
            Op::And | Op::Or | Op::Xor => {
                [0, 1].map(|word| linear(self, plain_opcodes(combiner.op).1, &[a.word(word), b.word(word)]))
            }
            op => {
                let compare = match op {
                    Op::MinU => v_cmp_lt_u64,
                    Op::MinS => v_cmp_lt_i64,
                    Op::MaxU => v_cmp_gt_u64,
                    _ => v_cmp_gt_i64,
                };
                let takes_first = self.valu(compare, &[a, b]);
                [0, 1].map(|word| linear(self, v_cndmask_b32, &[b.word(word), a.word(word), takes_first]))
            }
        };
        self.tuple(&words, Class::Linear)
    }
}
