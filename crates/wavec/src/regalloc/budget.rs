//! How many registers a shader may use: the occupancy goal, and the limits beyond which it spills.

use crate::abi::shared_vgprs;
use crate::hir::Interface;
use crate::mir::{Allowance, Liveness, Pressure};
use crate::options::Options;
use wavec_isa::{Chip, Op, WaveSize};

/// What the workgroups of a compute unit share, even where one may have only half.
const LDS_PER_CU: u32 = 64 << 10;
/// The fewest registers in which every instruction fits.
pub const MIN_REGISTERS: u16 = 32;
/// The last SGPRs are the allocator's own: a word, and an aligned pair for exec.
pub const RESERVED_SGPRS: u16 = 3;
/// Where scratch memory is a buffer, its descriptor lies above those.
const SCRATCH_DESCRIPTOR_SGPRS: u16 = 4;
/// Loads may be moved up with this many SGPRs live, even if that costs a wave.
const SCHEDULING_SGPRS: u16 = 64;
/// Left free under the goal, so that tuples find room without moves.
const SLACK: u32 = 2;
/// The further VGPRs that are worth it to start loads early, where they cost no wave.
const ROOM_FOR_MEMORY: u32 = 12;
const ROOM_IN_LOOPS: u32 = 36;
const ROOM_FOR_OTHERS: u32 = 3;

#[derive(Clone, Copy)]
pub struct Budget {
    pub chip: &'static Chip,
    pub wave: WaveSize,
    /// Beyond these, values are spilled.
    pub max_vgprs: u16,
    pub max_sgprs: u16,
    /// The SGPRs below this keep their arguments.
    pub first_sgpr: u16,
    /// The first of the allocator's own SGPRs.
    pub spare_sgpr: u16,
    /// The end of the VGPRs in which a part gets or passes its arguments.
    pub fixed_vgprs: u16,
    /// With more VGPRs than this, a workgroup would not fit on the chip.
    pub launchable_vgprs: u16,
    /// The waves per SIMD that the LDS allows.
    max_waves: u8,
    /// Whether `v_pack_b32_f16` keeps all bits, which it does not if it flushes denormals.
    pub packs_exactly: bool,
}

impl Budget {
    pub fn new(options: &Options, interface: &Interface) -> Self {
        let Options { chip, wave, debug, .. } = options;
        let group_waves = interface.group_lanes().div_ceil(wave.lanes());
        let groups = LDS_PER_CU / interface.shared_bytes.next_multiple_of(chip.lds_granule).max(1);
        let per_simd =
            |waves: u32| waves.div_ceil(chip.simds_per_compute_unit.into()).min(chip.max_waves_per_simd.into()) as u8;
        let launchable_vgprs = chip.max_vgprs(*wave, per_simd(group_waves)) - shared_vgprs(chip, *wave, interface);
        let sgprs = chip.max_sgprs(per_simd(group_waves), chip.has(Op::scratch_load_b32));
        let sgprs = if chip.has(Op::scratch_load_b32) { sgprs } else { sgprs / 4 * 4 - SCRATCH_DESCRIPTOR_SGPRS };
        let spare_sgpr = sgprs - RESERVED_SGPRS;
        let limited = |limit: Option<u16>, most: u16| limit.map_or(most, |limit| limit.clamp(MIN_REGISTERS, most));
        Self {
            chip,
            wave: *wave,
            max_vgprs: limited(debug.max_vgprs, launchable_vgprs),
            max_sgprs: limited(debug.max_sgprs, spare_sgpr),
            first_sgpr: if interface.vertex.must_keep_turn(chip) { 4 } else { 0 },
            spare_sgpr,
            packs_exactly: !(interface.float_mode.flush_denormals_16_64
                || interface.initial_float_mode().flush_denormals_16_64),
            fixed_vgprs: 0,
            launchable_vgprs,
            max_waves: per_simd(groups.saturating_mul(group_waves)),
        }
    }

    /// Raises the limits that were asked for, as one instruction does not fit. Says whether any rose.
    pub fn raise_limits(&mut self) -> bool {
        let before = (self.max_vgprs, self.max_sgprs);
        self.max_vgprs = self.launchable_vgprs.min(self.max_vgprs + 8);
        self.max_sgprs = self.spare_sgpr.min(self.max_sgprs + 8);
        before != (self.max_vgprs, self.max_sgprs)
    }

    /// The pressure beyond which values are spilled.
    pub fn limits(&self) -> Pressure {
        Pressure { sgprs: self.max_sgprs.into(), vgprs: self.max_vgprs.into() }
    }

    /// The most VGPRs that allow as many waves as `needed` do.
    fn vgprs_for(&self, needed: u32) -> u16 {
        let waves = self.chip.waves_per_simd(self.wave, needed.min(self.max_vgprs.into()) as u16);
        self.chip.max_vgprs(self.wave, waves.min(self.max_waves)).min(self.max_vgprs)
    }

    /// The VGPRs that a wave gets if it needs these. What it leaves is free for the waves of other shaders.
    pub fn allotment_for(&self, needed: u32) -> u16 {
        let needed = needed.clamp(1, self.max_vgprs.into()) as u16;
        needed.next_multiple_of(self.chip.vgpr_granule_of(self.wave)).min(self.max_vgprs)
    }

    /// The VGPRs whose lanes are likely to hold spilled SGPRs.
    pub fn lane_vgprs(&self, liveness: &Liveness) -> u32 {
        let excess = liveness.max_pressure.sgprs.saturating_sub(self.max_sgprs.into());
        (2 * excess + liveness.stowed_pressure().sgprs * 9 / 8).div_ceil(self.wave.lanes())
    }

    /// The VGPRs that lie above the ordinary ones.
    fn set_aside(&self, liveness: &Liveness) -> u32 {
        self.lane_vgprs(liveness) + liveness.linear_vgprs
    }

    /// The pressure up to which scheduling costs neither a wave nor a spill, but maybe a larger allotment.
    pub fn for_scheduling(&self, liveness: &Liveness) -> Allowance {
        let set_aside = self.set_aside(liveness);
        self.allowance(liveness.max_pressure.vgprs + set_aside, set_aside)
    }

    /// The same with the next larger allotment, which may cost a wave.
    pub fn for_starved_loads(&self, liveness: &Liveness) -> Allowance {
        let set_aside = self.set_aside(liveness);
        let needed = u32::from(self.allotment_for(liveness.max_pressure.vgprs + set_aside)) + 1;
        Allowance { for_others: self.for_scheduling(liveness).for_others, ..self.allowance(needed, set_aside) }
    }

    fn allowance(&self, needed: u32, set_aside: u32) -> Allowance {
        let most = self.vgprs_for(needed);
        let waves = self.chip.waves_per_simd(self.wave, most).min(self.max_waves);
        let sgprs = u32::from(self.chip.max_sgprs(waves, false).max(SCHEDULING_SGPRS).min(self.max_sgprs)) - 4 * SLACK;
        let with_room = |room: u32| {
            let vgprs = u32::from(most.min(self.allotment_for(needed + room)));
            Pressure { sgprs, vgprs: vgprs.saturating_sub(set_aside + SLACK) }
        };
        Allowance {
            for_memory: with_room(ROOM_FOR_MEMORY),
            for_memory_in_loops: with_room(ROOM_IN_LOOPS),
            for_others: with_room(ROOM_FOR_OTHERS),
        }
    }

    /// The pressure at which no VGPR would be spilled, or else one more wave would run, if any would.
    pub fn next_goal(&self, liveness: &Liveness) -> Option<Pressure> {
        let set_aside = self.set_aside(liveness);
        let needed = liveness.max_pressure.vgprs + set_aside;
        let vgprs = match u16::try_from(needed).ok().filter(|&needed| needed <= self.max_vgprs) {
            Some(needed) if !self.limits_occupancy(needed) => return None,
            Some(needed) => self.chip.max_vgprs(self.wave, self.chip.waves_per_simd(self.wave, needed) + 1),
            None => self.max_vgprs,
        };
        let sgprs = self.chip.max_sgprs(self.chip.waves_per_simd(self.wave, vgprs), false).min(self.max_sgprs);
        Some(Pressure { sgprs: u32::from(sgprs) - 4 * SLACK, vgprs: u32::from(vgprs).checked_sub(set_aside)? })
    }

    /// Whether using fewer VGPRs would let more waves run.
    pub fn limits_occupancy(&self, vgprs: u16) -> bool {
        self.chip.waves_per_simd(self.wave, vgprs) < self.max_waves
    }
}
