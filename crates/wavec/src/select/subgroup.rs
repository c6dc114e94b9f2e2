//! Votes, shuffles and matrix products.

use super::Selection;
use super::emit::{MaskOp, int};
use crate::analysis::Traits;
use crate::hir::{self, Input, Node, Value, Wmma, WmmaKind};
use crate::mir::{Class, Flags, Opcode, Operand};
use wavec_isa::Op::*;
use wavec_isa::{Dpp, Modifiers, WaveSize};

/// `dpp_ctrl` values, to which the count or the mask is added. Those below 256 permute each quad.
pub const ROW_SHIFT_RIGHT: u16 = 0x110;
pub const ROW_XOR: u16 = 0x160;
/// The quad permutation that leaves every lane where it is.
pub const SAME_LANE: u16 = 0b11_10_01_00;
pub const ALL_ROWS: u8 = 0b1111;

/// How deep an expression of the lane index is followed.
const PATTERN_DEPTH: u32 = 4;

/// Reads source 0 by a pattern. A lane is left as it was if its row is not in `rows`, or if the
/// pattern has no source for it.
pub fn dpp(control: u16, rows: u8) -> Modifiers {
    let dpp = Dpp::Rows { control, enabled: rows << 4 | 15, bound_ctrl: false, fetch_inactive: true };
    Modifiers { dpp: Some(dpp), ..Default::default() }
}

impl Selection<'_> {
    pub(super) fn subgroup(&mut self, value: Value, node: &Node) -> Operand {
        let [a, b, _] = node.args;
        match node.op {
            hir::Op::Ballot => {
                let lanes = self.ballot(a);
                if lanes.len == 2 { lanes } else { self.tuple(&[lanes, Operand::constant(0)], Class::Sgpr) }
            }
            hir::Op::Any => {
                self.lanes_where(self.condition(a), Class::Mask);
                self.scc = Some(value);
                self.mask_op(MaskOp::SELECT, &[int(-1), int(0)])
            }
            hir::Op::Elect if self.flow.exec_copy == Some(int(-1)) => self.mask_op(MaskOp::MOV, &[int(1)]),
            hir::Op::Elect => {
                let lane = self.salu(self.mask_opcode(MaskOp::LOWEST_BIT), &[self.exec()]);
                self.mask_op(MaskOp::SHIFT_LEFT, &[int(1), lane])
            }
            hir::Op::BitsBelowLane => {
                let words = self.words(a);
                self.count_bits_below_lane(&words)
            }
            hir::Op::Wmma => self.matrix_product(value, node),
            _ if !self.facts.has(a, Traits::DIVERGENT) => self.uniform(a),
            hir::Op::Shuffle if self.facts.has(b, Traits::DIVERGENT) => self.shuffle(a, b),
            _ => {
                let (data, lane) = (self.in_class(a, Class::Vgpr), self.uniform(b));
                self.read_lane(data, lane)
            }
        }
    }

    pub(super) fn count_bits_below_lane(&mut self, mask: &[Operand]) -> Operand {
        let low = self.valu(v_mbcnt_lo_u32_b32, &[mask[0], int(0)]);
        if self.wave == WaveSize::W32 { low } else { self.valu(v_mbcnt_hi_u32_b32, &[mask[1], low]) }
    }

    pub(super) fn read_lane(&mut self, data: Operand, lane: Operand) -> Operand {
        let lane = if lane.is_temp() { lane } else { int((lane.id % self.wave.lanes()).cast_signed()) };
        let result = self.new_sgpr();
        self.emit(v_readlane_b32, &[result], &[data, lane]);
        result
    }

    /// Activates all lanes, and gives the exec of before. Until that is restored, no ordinary VGPR
    /// may be written, and only `inputs` may be read.
    pub(super) fn enter_whole_wave(&mut self, inputs: &[Operand]) -> Operand {
        let saved = self.new_mask();
        self.scc = None;
        self.program.push(Opcode::WholeWave, &[saved], inputs);
        saved
    }

    pub(super) fn leave_whole_wave(&mut self, saved: Operand) {
        self.mask_op_into(MaskOp::MOV, self.exec(), &[saved]);
    }

    /// Each lane reads from the other row of its 32. `lanes` has four bits for each of the 16.
    pub(super) fn exchange_rows(&mut self, data: Operand, lanes: u64, class: Class) -> Operand {
        let mut selectors = [lanes as u32, (lanes >> 32) as u32].map(Operand::constant);
        if selectors[0] != selectors[1] {
            selectors[0] = self.tuple(&selectors[..1], Class::Sgpr);
        }
        let result = self.program.new_temps(class, 1);
        // Bit 0 lets inactive lanes be read, so that every active lane is written.
        let mods = Modifiers { op_sel: 1, ..Default::default() };
        self.valu_into(v_permlanex16_b32, &[result], &[data, selectors[0], selectors[1]], mods);
        result
    }

    /// What an expression of the lane index and constants gives in a lane.
    fn evaluate_in_lane(&self, value: Value, lane: u32, depth: u32) -> Option<u32> {
        use hir::Op::*;
        let Node { op, imm, args: [a, b, _], .. } = self.hir[value];
        let apply: fn(u32, u32) -> u32 = match op {
            Const => return Some(imm),
            Input => return (imm == self::Input::Lane as u32).then_some(lane),
            _ if depth == 0 => return None,
            Add => u32::wrapping_add,
            Sub => u32::wrapping_sub,
            Shl => u32::wrapping_shl,
            ShrU => u32::wrapping_shr,
            And => |a, b| a & b,
            Or => |a, b| a | b,
            Xor => |a, b| a ^ b,
            _ => return None,
        };
        Some(apply(self.evaluate_in_lane(a, lane, depth - 1)?, self.evaluate_in_lane(b, lane, depth - 1)?))
    }

    fn shuffle(&mut self, data: Value, index: Value) -> Operand {
        let data = self.in_class(data, Class::Vgpr);
        let lanes = self.wave.lanes();
        let source_of = |lane| self.evaluate_in_lane(index, lane, PATTERN_DEPTH).map(|source| source % lanes);
        let pattern: Option<smallvec::SmallVec<[u32; 64]>> = (0..lanes).map(source_of).collect();
        let follows = |rule: &dyn Fn(u32, &[u32]) -> u32| {
            pattern.as_ref().is_some_and(|pattern| (0..lanes).all(|lane| pattern[lane as usize] == rule(lane, pattern)))
        };
        let first: [u32; 16] = std::array::from_fn(|lane| pattern.as_ref().map_or(0, |pattern| pattern[lane]));
        let is_xor = follows(&|lane, pattern| lane ^ pattern[0]);
        if is_xor && first[0] < 16 {
            self.valu_with(v_mov_b32, &[data], dpp(ROW_XOR + first[0] as u16, ALL_ROWS))
        } else if is_xor && first[0] == 32 {
            self.valu(v_permlane64_b32, &[data])
        } else if follows(&|lane, pattern| lane & !3 | pattern[lane as usize % 4] & 3) {
            let control = (0..4).map(|lane| (first[lane] as u16) << (2 * lane)).sum();
            self.valu_with(v_mov_b32, &[data], dpp(control, ALL_ROWS))
        } else if follows(&|lane, pattern| (lane & !15 ^ 16) | pattern[lane as usize % 16] & 15) {
            let lanes = (0..16).map(|lane| u64::from(first[lane] & 15) << (4 * lane)).sum();
            self.exchange_rows(data, lanes, Class::Vgpr)
        } else {
            let stays_in_half = lanes == 32 || follows(&|lane, pattern| lane & 32 | pattern[lane as usize] & 31);
            self.permute(data, index, stays_in_half)
        }
    }

    /// `ds_bpermute` reads within each half of a wave64. The other half's values come from a copy
    /// whose halves are exchanged, in all lanes, as a source's counterpart may be inactive.
    fn permute(&mut self, data: Operand, index: Value, stays_in_half: bool) -> Operand {
        let index = self.operand(index);
        let address = self.valu(v_lshlrev_b32, &[int(2), index]);
        let near = self.new_vgpr();
        self.emit(ds_bpermute_b32, &[near], &[address, data]);
        if stays_in_half {
            return near;
        }
        let saved = self.enter_whole_wave(&[data, address]);
        let [exchanged, far] = [(); 2].map(|()| self.program.new_temps(Class::Linear, 1));
        self.emit(v_permlane64_b32, &[exchanged], &[data]);
        self.emit(ds_bpermute_b32, &[far], &[address, exchanged]);
        self.leave_whole_wave(saved);
        let reads_low_half = self.valu(v_cmp_gt_u32, &[int(32), index]);
        let high = self.salu(s_not_b32, &[reads_low_half.word(1)]);
        let is_near = self.tuple(&[reads_low_half.word(0), high], Class::Sgpr);
        self.valu(v_cndmask_b32, &[far, near, is_near])
    }

    fn matrix_product(&mut self, value: Value, node: &Node) -> Operand {
        let Wmma { kind, signed, saturate } = Wmma::unpack(node.imm);
        let op = match kind {
            WmmaKind::F16ToF32 => v_wmma_f32_16x16x16_f16,
            WmmaKind::F16ToF16 => v_wmma_f16_16x16x16_f16,
            WmmaKind::I8ToI32 => v_wmma_i32_16x16x16_iu8,
        };
        let [a, b, c] = node.args;
        let adds_zero = self.words(c).iter().all(|word| word.as_constant() == Some(0));
        let sum = if adds_zero { int(0) } else { self.in_class(c, Class::Vgpr) };
        let sources = [self.in_class(a, Class::Vgpr), self.in_class(b, Class::Vgpr), sum];
        let neg = if kind == WmmaKind::I8ToI32 { u8::from(signed[0]) | u8::from(signed[1]) << 1 } else { 0 };
        let result = self.temps_for(value);
        let mods = Modifiers { neg, op_sel_hi: 7, clamp: saturate, ..Default::default() };
        self.valu_into(op, &[result], &sources, mods).flags |= Flags::EARLY_CLOBBER;
        result
    }
}
