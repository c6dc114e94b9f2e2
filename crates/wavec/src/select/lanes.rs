//! The ways to read another lane, of which each generation has a different few.

use super::Selection;
use super::emit::{MaskOp, int};
use crate::abi::shared_vgprs;
use crate::mir::{Class, Flags, Opcode, Operand};
use wavec_isa::Op::*;
use wavec_isa::{self as isa, Dpp, Features, Fields, Memory, Modifiers};

/// `dpp_ctrl` values. A count or a mask is added to the first two. Those below 256 permute each quad.
pub const ROW_SHIFT_RIGHT: u16 = 0x110;
pub const ROW_XOR: u16 = 0x160;
pub const WAVE_SHIFT_RIGHT: u16 = 0x138;
pub const ROW_MIRROR: u16 = 0x140;
pub const ROW_HALF_MIRROR: u16 = 0x141;
/// The last lane of each row goes to the next row, or lane 31 to the upper half.
pub const ROW_BROADCAST_15: u16 = 0x142;
pub const ROW_BROADCAST_31: u16 = 0x143;
pub const SAME_LANE: u16 = quad_control([0, 1, 2, 3]);
pub const ALL_ROWS: u8 = 0b1111;

/// Makes `ds_swizzle` permute each quad. Without it, the lane is masked, ored and xored in groups of 32.
const SWIZZLE_QUADS: u16 = 0x8000;

/// The pattern in which each lane of a quad reads the lane that `source` names.
pub const fn quad_control(source: [u16; 4]) -> u16 {
    source[0] | source[1] << 2 | source[2] << 4 | source[3] << 6
}

impl Selection<'_> {
    /// Reads source 0 by a pattern, also from inactive lanes if the chip can. A lane is left as it
    /// was if its row is not in `rows`, or if the pattern has no source for it.
    pub(super) fn dpp(&self, control: u16, rows: u8) -> Modifiers {
        let fetch_inactive = self.chip.supports(Features::DPP8);
        let dpp = Dpp::Rows { control, enabled: rows << 4 | 15, bound_ctrl: false, fetch_inactive };
        Modifiers { dpp: Some(dpp), ..Default::default() }
    }

    pub(super) fn quad_pattern(&self, source: [u16; 4]) -> Modifiers {
        self.dpp(quad_control(source), ALL_ROWS)
    }

    fn moved_by(&mut self, data: Operand, control: u16, class: Class) -> Operand {
        let result = self.program.new_temps(class, 1);
        self.valu_into(v_mov_b32, &[result], &[data], self.dpp(control, ALL_ROWS));
        result
    }

    fn swizzled(&mut self, data: Operand, pattern: u16, class: Class) -> Operand {
        let result = self.program.new_temps(class, 1);
        self.emit(ds_swizzle_b32, &[result], &[data]).fields =
            Fields::Memory(Memory { offset: pattern.into(), ..Default::default() });
        result
    }

    pub(super) fn permute_quads(&mut self, data: Operand, control: u16, class: Class) -> Operand {
        match self.chip.supports(Features::DPP16) {
            true => self.moved_by(data, control, class),
            false => self.swizzled(data, SWIZZLE_QUADS | control, class),
        }
    }

    /// The DPP pattern in which each lane reads the one whose index differs in the bits of `mask`.
    pub(super) fn xor_control(&self, mask: u16) -> Option<u16> {
        match mask {
            ..16 if self.chip.supports(Features::DPP8) => Some(ROW_XOR + mask),
            _ if !self.chip.supports(Features::DPP16) => None,
            ..4 => Some(quad_control([0, 1, 2, 3].map(|lane| lane ^ mask))),
            7 => Some(ROW_HALF_MIRROR),
            15 => Some(ROW_MIRROR),
            _ => None,
        }
    }

    /// Each lane reads the one whose index differs in the bits of `mask`, which is below 32.
    pub(super) fn exchange_by_xor(&mut self, data: Operand, mask: u16, class: Class) -> Operand {
        match self.xor_control(mask) {
            Some(control) => self.moved_by(data, control, class),
            None => self.swizzled(data, mask << 10 | 31, class),
        }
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

    /// In whole-wave mode, a linear VGPR in which the halves of a wave64 have traded places.
    pub(super) fn exchange_halves(&mut self, data: Operand) -> Operand {
        if !self.chip.has(v_permlane64_b32) && shared_vgprs(self.chip, self.wave, &self.hir.interface) == 0 {
            return self.lane_by_lane(data, |_, lane| Operand::constant(lane ^ 32));
        }
        let result = self.program.new_temps(Class::Linear, 1);
        self.emit(v_permlane64_b32, &[result], &[data]);
        result
    }

    /// The last resort: a linear VGPR whose lanes are each read from the lane that `source_of` gives.
    pub(super) fn lane_by_lane(&mut self, data: Operand, source_of: impl Fn(&mut Self, u32) -> Operand) -> Operand {
        let result = self.program.new_temps(Class::Linear, 1);
        self.copy(result, Operand::NONE);
        for lane in 0..self.wave.lanes() {
            let source = source_of(self, lane);
            let word = self.read_lane(data, source);
            self.update_lanes(v_writelane_b32, result, &[word, int(lane.cast_signed())], Modifiers::default());
        }
        result
    }

    /// An instruction that writes only some lanes of `target`.
    pub(super) fn update_lanes(&mut self, op: isa::Op, target: Operand, sources: &[Operand], mods: Modifiers) {
        self.emit(op, &[target], sources);
        let inst = self.program.add_source(target);
        inst.flags |= Flags::UPDATES;
        inst.fields = if mods.dpp.is_some() { Fields::Valu(mods) } else { Fields::None };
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
}
