//! Reductions and prefix scans.
//!
//! They run in linear VGPRs with all lanes active, where the inactive ones hold the operation's
//! identity. Four DPP steps cover a row of 16 lanes, a row exchange 32, and one more step 64.

use super::Selection;
use super::emit::{MaskOp, int};
use super::float::float_opcode;
use super::integer::plain_opcodes;
use super::subgroup::{ALL_ROWS, ROW_SHIFT_RIGHT, ROW_XOR, SAME_LANE, dpp};
use super::tuple::Words;
use crate::analysis::Traits;
use crate::hir::{self, Node, Op, Scan, ScanKind, Type, Value};
use crate::mir::{Class, Flags, Operand};
use wavec_isa::Op::*;
use wavec_isa::{self as isa, Format, Modifiers};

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
        let combiner = Combiner { op, ty: node.ty };
        let (input, is_uniform) = (node.args[0], !self.is_vector(value));
        if is_uniform && (op, node.ty) == (Op::Add, Type::B32) && !self.facts.has(input, Traits::DIVERGENT) {
            let factors = [self.uniform(input), self.salu(self.mask_opcode(MaskOp::COUNT), &[self.exec()])];
            return self.salu(s_mul_i32, &factors);
        }
        let input = match self.operand(input) {
            half if node.ty == Type::B16 => {
                let word = self.new_vgpr();
                self.program.push(crate::mir::Opcode::Pack, &[word], &[half, Operand::NONE]);
                word
            }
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
        let result = self.program.new_temps(if is_uniform { Class::Sgpr } else { Class::Vgpr }, lanes.len);
        for word in 0..lanes.len {
            self.emit(
                if is_uniform { v_readfirstlane_b32 } else { v_mov_b32 },
                &[result.word(word)],
                &[lanes.word(word)],
            );
        }
        result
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

    /// An instruction that writes only some lanes of `target`.
    fn update_lanes(&mut self, op: isa::Op, target: Operand, sources: &[Operand], mods: Modifiers) {
        let sources: Words = sources.iter().copied().chain([target]).collect();
        let inst = self.emit(op, &[target], &sources);
        inst.flags |= Flags::UPDATES;
        inst.fields = if mods.dpp.is_some() { isa::Fields::Valu(mods) } else { isa::Fields::None };
    }

    /// The instruction that combines with a lane pattern of its own, if there is one.
    fn dpp_opcode(combiner: Combiner) -> Option<isa::Op> {
        combiner.opcode().filter(|op| op.info().format == Format::Vop2)
    }

    fn reduce(&mut self, combiner: Combiner, mut lanes: Operand, cluster: u32) -> Operand {
        for distance in [1, 2, 4, 8, 16, 32].into_iter().take_while(|&distance| u32::from(distance) < cluster) {
            let other = match (distance, Self::dpp_opcode(combiner)) {
                (32, _) => self.each_word(lanes, |this, result, word, _| {
                    this.emit(v_permlane64_b32, &[result], &[word]);
                }),
                (16, _) => self.rows_exchanged(lanes),
                (_, Some(op)) => {
                    let result = self.program.new_temps(Class::Linear, 1);
                    self.valu_into(op, &[result], &[lanes, lanes], dpp(ROW_XOR + distance, ALL_ROWS));
                    lanes = result;
                    continue;
                }
                (_, None) => self.moved(lanes, dpp(ROW_XOR + distance, ALL_ROWS)),
            };
            lanes = self.combine(combiner, other, lanes);
        }
        lanes
    }

    /// Combines `source`, read by a pattern, into the lanes that the pattern covers.
    fn accumulate(&mut self, combiner: Combiner, source: Operand, lanes: Operand, pattern: Modifiers) -> Operand {
        if let Some(op) = Self::dpp_opcode(combiner) {
            self.update_lanes(op, lanes, &[source, lanes], pattern);
            return lanes;
        }
        let other = self.moved_over_identity(combiner, source, pattern);
        self.combine(combiner, other, lanes)
    }

    fn prefix(&mut self, combiner: Combiner, mut lanes: Operand) -> Operand {
        for distance in [1, 2, 4, 8] {
            lanes = self.accumulate(combiner, lanes, lanes, dpp(ROW_SHIFT_RIGHT + distance, ALL_ROWS));
        }
        let even_rows = self.rows_exchanged(lanes);
        lanes = self.accumulate(combiner, even_rows, lanes, dpp(SAME_LANE, 0b1010));
        if self.wave.lanes() == 64 {
            let low_half = self.each_word(lanes, |this, result, word, _| {
                let total = this.read_lane(word, Operand::constant(31));
                this.emit(v_mov_b32, &[result], &[total]);
            });
            lanes = self.accumulate(combiner, low_half, lanes, dpp(SAME_LANE, 0b1100));
        }
        lanes
    }

    /// Moves every value up one lane. DPP stops at the end of a row, so those lanes go through SGPRs.
    fn shift_up(&mut self, combiner: Combiner, lanes: Operand) -> Operand {
        let shifted = self.moved_over_identity(combiner, lanes, dpp(ROW_SHIFT_RIGHT + 1, ALL_ROWS));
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
            this.emit(op, &[result], sources);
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
                let high = linear(self, v_add3_u32, &parts);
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
