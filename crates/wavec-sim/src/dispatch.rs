//! Compute dispatches: the waves that hardware starts for a grid, and their first registers.

use crate::bits::low_mask;
use crate::code::Code;
use crate::memory::ADDRESS_MASK;
use crate::settings::Settings;
use crate::wave::Wave;
use crate::workgroup::Processor;
use crate::{Error, Memory};
use wavec_isa::{Chip, Operand, WaveSize};

const MAX_INVOCATIONS: u64 = 1024;
const MAX_USER_SGPRS: usize = 16;
const MAX_VGPRS: usize = 256;
const MAX_LDS_BYTES: usize = 64 << 10;
/// COMPUTE_TMPRING_SIZE counts up to 2^15 units of 256 bytes.
const MAX_SCRATCH_PER_WAVE: u32 = 8 << 20;

/// The registers that a driver sets to start a compute shader.
#[derive(Clone, Debug)]
pub struct Dispatch {
    /// The GPU.
    pub chip: &'static Chip,
    /// The wave size.
    pub wave: WaveSize,
    /// The address of the first instruction. Code runs to the end of that mapping.
    pub entry: u64,
    /// COMPUTE_PGM_RSRC1 to 3.
    pub rsrc: [u32; 3],
    /// The values of the first SGPRs, as many as RSRC2 counts.
    pub user_sgprs: Vec<u32>,
    /// The size of a workgroup.
    pub workgroup: [u32; 3],
    /// How many workgroups run.
    pub groups: [u32; 3],
    /// The bytes of scratch memory that each wave gets, if RSRC2 enables it.
    pub scratch_per_wave: u32,
    /// How many instructions a wave may run before it counts as hung.
    pub budget: u64,
}

/// What a finished dispatch did.
#[derive(Clone, Copy, Default, Debug)]
pub struct Report {
    /// The instructions that all waves ran.
    pub instructions: u64,
}

impl Dispatch {
    /// One invocation, with all registers zero.
    pub fn new(chip: &'static Chip, wave: WaveSize, entry: u64) -> Self {
        let (workgroup, groups) = ([1; 3], [1; 3]);
        Self {
            chip,
            wave,
            entry,
            rsrc: [0; 3],
            user_sgprs: vec![],
            workgroup,
            groups,
            scratch_per_wave: 0,
            budget: 1 << 26,
        }
    }

    /// Runs every workgroup to its end, one after another.
    pub fn run(&self, memory: &mut Memory) -> Result<Report, Error> {
        let settings = Settings::new(self.rsrc, self.wave);
        self.validate(&settings).map_err(Error::Setup)?;
        let code = Code::new(self.chip, self.wave, self.entry & ADDRESS_MASK, memory)?;
        memory.invalidate_caches();

        let mut processor = Processor::new(&code, &settings, self.budget);
        let mut report = Report::default();
        let wave_count = self.invocations().div_ceil(self.wave.lanes());
        for z in 0..self.groups[2] {
            for y in 0..self.groups[1] {
                for x in 0..self.groups[0] {
                    let waves = (0..wave_count).map(|index| self.start_wave(&settings, [x, y, z], index, wave_count));
                    report.instructions += processor.run([x, y, z], waves, memory)?;
                }
            }
        }
        Ok(report)
    }

    fn invocations(&self) -> u32 {
        self.workgroup.iter().fold(1, |product, &size| product.saturating_mul(size))
    }

    fn validate(&self, settings: &Settings) -> Result<(), String> {
        let at_most = |count: u64, limit: u64, what: &str| {
            if count <= limit { Ok(()) } else { Err(format!("{count} {what} are more than the limit of {limit}")) }
        };
        at_most(self.invocations().into(), MAX_INVOCATIONS, "invocations in a workgroup")?;
        at_most(settings.vgprs as u64, MAX_VGPRS as u64, "VGPRs")?;
        at_most(settings.user_sgprs as u64, MAX_USER_SGPRS as u64, "user SGPRs")?;
        at_most(settings.lds_bytes as u64, MAX_LDS_BYTES as u64, "bytes of LDS")?;
        at_most(self.scratch_per_wave.into(), MAX_SCRATCH_PER_WAVE.into(), "bytes of scratch for a wave")?;
        if self.invocations() == 0 {
            return Err("the workgroup is empty".into());
        }
        if settings.user_sgprs != self.user_sgprs.len() {
            return Err(format!(
                "RSRC2 counts {} user SGPRs, but {} are given",
                settings.user_sgprs,
                self.user_sgprs.len()
            ));
        }
        Ok(())
    }

    fn start_wave(&self, settings: &Settings, group: [u32; 3], index: u32, wave_count: u32) -> Wave {
        let lanes = self.wave.lanes();
        let scratch = if settings.scratch_enabled { self.scratch_per_wave } else { 0 };
        let mut wave =
            Wave::new(lanes as usize, settings.vgprs, scratch as usize, self.entry & ADDRESS_MASK, settings.mode);

        let ids = group.into_iter().zip(settings.group_id_enabled).filter_map(|(id, enabled)| enabled.then_some(id));
        // With ordered append off, its term in bits 6 to 17 is the index too; ACO reads it there.
        let size_word =
            settings.group_size_enabled.then_some(wave_count | index << 6 | index << 20 | u32::from(index == 0) << 31);
        for (sgpr, value) in wave.sgprs.iter_mut().zip(self.user_sgprs.iter().copied().chain(ids).chain(size_word)) {
            *sgpr = value;
        }

        let ([width, height, _], first) = (self.workgroup, index * lanes);
        let active = lanes.min(self.invocations() - first);
        wave.set_scalar(Operand::EXEC_LO.with_dwords(2), low_mask(active));
        for (packed, invocation) in wave.vgprs[0].iter_mut().zip(first..first + active) {
            let id = [invocation % width, invocation / width % height, invocation / width / height];
            *packed = id.iter().take(settings.local_ids).rev().fold(0, |packed, part| packed << 10 | part);
        }
        wave
    }
}
