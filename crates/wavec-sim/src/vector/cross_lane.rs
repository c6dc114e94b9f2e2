//! Moves between lanes, and between lanes and scalar registers.

use super::bit;
use super::kernel::PASS;
use crate::bits::{field, ones};
use crate::wave::{MAX_LANES, Register, Wave};
use wavec_isa::{Dpp, Inst};

const ROW: usize = 16;

#[derive(Clone, Copy)]
pub(super) enum CrossLane {
    ReadFirst,
    Read,
    Write,
    /// Gathers from the row whose first lane differs from this row's by an exclusive or.
    PermuteRows(usize),
    SwapHalves,
}

impl CrossLane {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "readfirstlane_b32" => Self::ReadFirst,
            "readlane_b32" => Self::Read,
            "writelane_b32" => Self::Write,
            "permlane16_b32" => Self::PermuteRows(0),
            "permlanex16_b32" => Self::PermuteRows(ROW),
            "permlane16_var_b32" => Self::PermuteRows(0),
            "permlanex16_var_b32" => Self::PermuteRows(ROW),
            "permlane64_b32" => Self::SwapHalves,
            _ => return None,
        })
    }

    pub fn run(self, inst: &Inst, wave: &mut Wave) {
        let (result, exec) = (inst.dst[0], wave.exec());
        let scalar = |index: usize| wave.scalar(inst.src[index], inst.literal);
        let data = || *wave.vgpr(inst.src[0], 0);
        match self {
            Self::ReadFirst => wave.set_scalar(result, data()[ones(exec).next().unwrap_or(0)].into()),
            Self::Read => wave.set_scalar(result, data()[scalar(1) as usize % wave.lanes].into()),
            Self::Write => {
                let (value, lane) = (scalar(0), scalar(1) as usize % wave.lanes);
                wave.vgpr_mut(result, 0)[lane] = value;
            }
            Self::PermuteRows(other_row) => {
                let (data, selectors): (_, Register) = match inst.src[1].is_vgpr() {
                    true => (data(), *wave.vgpr(inst.src[1], 0)),
                    false => (data(), std::array::from_fn(|lane| scalar(1 + lane % ROW / 8) >> (lane % 8 * 4))),
                };
                let [fetch_inactive, bound_ctrl] = [0, 1].map(|index| bit(inst.modifiers().op_sel, index));
                for lane in ones(exec) {
                    let from = ((lane / ROW * ROW) ^ other_row) + selectors[lane] as usize % ROW;
                    let valid = fetch_inactive || exec >> from & 1 != 0;
                    if valid || bound_ctrl {
                        wave.vgpr_mut(result, 0)[lane] = if valid { data[from] } else { 0 };
                    }
                }
            }
            Self::SwapHalves if wave.lanes == PASS => {}
            Self::SwapHalves => {
                let data = data();
                ones(exec).for_each(|lane| wave.vgpr_mut(result, 0)[lane] = data[lane ^ PASS]);
            }
        }
    }
}

/// The lane of its row that `lane` (0 to 15) reads under a `dpp_ctrl` pattern.
fn row_source(control: u16, lane: usize) -> Option<usize> {
    let count = usize::from(control) % ROW;
    match control {
        0..=0xff => Some(lane & !3 | usize::from(control) >> (lane % 4 * 2) & 3),
        0x101..=0x10f => Some(lane + count).filter(|&from| from < ROW),
        0x111..=0x11f => lane.checked_sub(count),
        0x121..=0x12f => Some((lane + ROW - count) % ROW),
        0x140 => Some(lane ^ 15),
        0x141 => Some(lane ^ 7),
        0x150..=0x15f => Some(count),
        0x160..=0x16f => Some(lane ^ count),
        _ => None,
    }
}

/// Whether it is one of GCN's patterns that leave a row.
pub(crate) fn crosses_rows(dpp: Dpp) -> bool {
    matches!(dpp, Dpp::Rows { control: 0x130..=0x13f | 0x142 | 0x143, .. })
}

/// The lane of the wave that `lane` reads under a `dpp_ctrl` pattern.
fn wave_source(control: u16, lane: usize) -> Option<usize> {
    match control {
        0x130 => Some(lane + 1).filter(|&from| from < MAX_LANES),
        0x134 => Some((lane + 1) % MAX_LANES),
        0x138 => lane.checked_sub(1),
        0x13c => Some((lane + MAX_LANES - 1) % MAX_LANES),
        0x142 => (lane / ROW * ROW).checked_sub(1),
        0x143 => (lane / PASS * PASS).checked_sub(1),
        _ => row_source(control, lane % ROW).map(|from| lane / ROW * ROW + from),
    }
}

/// Rearranges the pass from lane `start`. Returns the lanes that may still write their result.
pub(super) fn apply_dpp(dpp: Dpp, exec: u64, start: usize, whole: Option<&Register>, values: &mut [u32; PASS]) -> u32 {
    let (original, mut writes) = (*values, 0);
    for (lane, value) in values.iter_mut().enumerate() {
        let (from, fetch_inactive, zero_if_missing, selected) = match dpp {
            Dpp::Rows { control, enabled, bound_ctrl, fetch_inactive } => {
                let from = wave_source(control, start + lane);
                let selected = bit(enabled, 4 + (start + lane) / ROW) && bit(enabled, lane / 4 % 4);
                (from, fetch_inactive, bound_ctrl, selected)
            }
            Dpp::Eight { lanes: [a, b, c], fetch_inactive } => {
                let from = field(u32::from_le_bytes([a, b, c, 0]), lane as u32 % 8 * 3, 3);
                (Some((start + lane) & !7 | from as usize), fetch_inactive, true, true)
            }
        };
        let from = from.filter(|from| fetch_inactive || exec >> from & 1 != 0);
        *value = from.map_or(0, |from| whole.map_or(original[from % PASS], |whole| whole[from]));
        writes |= u32::from(selected && (from.is_some() || zero_if_missing)) << lane;
    }
    writes
}
