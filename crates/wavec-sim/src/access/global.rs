//! Global and scratch instructions, which take addresses without a descriptor.

use super::transfer::{Allocation, Device, Transfer};
use crate::constants::Wide;
use crate::wave::{MAX_LANES, Wave};
use crate::{Memory, Problem};
use std::array;
use wavec_isa::Inst;

/// `by_lane` is for the `addtid` forms, where each lane takes the next word.
pub(super) fn global(
    transfer: Transfer,
    by_lane: bool,
    inst: &Inst,
    wave: &mut Wave,
    memory: &mut Memory,
) -> Result<(), Problem> {
    let [vector, scalar, stored, ..] = inst.src;
    let base = wave.scalar_pair(scalar, 0, Wide::Unsigned).wrapping_add_signed(inst.memory().offset.into());
    let addresses: [u64; MAX_LANES] = array::from_fn(|lane| {
        base.wrapping_add(match vector.dwords() {
            _ if by_lane => 4 * lane as u64,
            1 => wave.vgpr(vector, 0)[lane].into(),
            _ => wave.vgpr_pair(vector, 0, lane),
        })
    });
    let mut space = Device(memory, |lane: usize, offset: u32, _| Some(addresses[lane].wrapping_add(offset.into())));
    transfer.run(transfer.joined(inst.dst[0], stored), wave, &mut space)
}

/// Both registers are unsigned, so a negative one is out of range even if the sum would not be.
pub(super) fn scratch(transfer: Transfer, inst: &Inst, wave: &mut Wave) -> Result<(), Problem> {
    let [vector, scalar, stored, ..] = inst.src;
    let base = u64::from(wave.scalar(scalar, 0)).wrapping_add_signed(inst.memory().offset.into());
    let of_lane = |lane: usize| if vector.is_none() { 0 } else { wave.vgpr(vector, 0)[lane] };
    let addresses = array::from_fn(|lane| base.wrapping_add(of_lane(lane).into()));

    let mut bytes = std::mem::take(&mut wave.scratch);
    let size = bytes.len() / wave.lanes;
    let mut space =
        Allocation { name: "scratch", bytes: &mut bytes, size, lane_stride: size, addresses, journal: None };
    let outcome = transfer.run(transfer.joined(inst.dst[0], stored), wave, &mut space);
    wave.scratch = bytes;
    outcome
}
