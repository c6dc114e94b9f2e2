//! Compute dispatches: the waves that hardware starts for a grid, and their first registers.

use crate::bits::{field, flag, low_mask};
use crate::settings::{Role, Settings, at_most, lds_bytes};
use crate::wave::{Wave, poisoned};
use crate::workgroup::{Processor, Workgroup};
use crate::{Error, Memory};
use wavec_isa::{Chip, Operand, WaveSize};

const MAX_INVOCATIONS: usize = 1024;
const MAX_USER_SGPRS: usize = 16;
pub(crate) const DEFAULT_BUDGET: u64 = 1 << 26;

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
    /// Seeds the choices that hardware is free to make against the code: late writes, the order of
    /// waves, and the errors of approximations. With `None` it makes the kindest ones.
    pub adversary: Option<u64>,
}

/// What a finished dispatch or draw did.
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
            budget: DEFAULT_BUDGET,
            adversary: None,
        }
    }

    /// Runs every workgroup to its end.
    pub fn run(&self, memory: &mut Memory) -> Result<Report, Error> {
        let settings = self.settings().map_err(Error::Setup)?;
        let mut processor = Processor::new(self.chip, settings, self.entry, self.budget, self.adversary, memory)?;
        memory.invalidate_caches();

        let wave_count = self.invocations().div_ceil(self.wave.lanes());
        let [columns, rows, slices] = self.groups;
        let mut ids =
            (0..slices).flat_map(|z| (0..rows).flat_map(move |y| (0..columns).map(move |x| [x, y, z]))).peekable();
        while ids.peek().is_some() {
            let start = |id| {
                let waves = (0..wave_count).map(|index| self.start_wave(&processor, id, index, wave_count));
                Workgroup::new(id, waves.collect(), poisoned(processor.settings.lds_bytes), &processor.settings)
            };
            let mut resident: Vec<_> = ids.by_ref().take(processor.resident_groups()).map(start).collect();
            processor.run_together(&mut resident, memory)?;
        }
        Ok(Report { instructions: processor.instructions })
    }

    fn invocations(&self) -> u32 {
        self.workgroup.iter().fold(1, |product, &size| product.saturating_mul(size))
    }

    /// RSRC3 holds only hints on GFX11.
    fn settings(&self) -> Result<Settings, String> {
        let [rsrc1, rsrc2, _] = self.rsrc;
        let settings = Settings {
            wgp_mode: flag(rsrc1, 29),
            memory_ordered: flag(rsrc1, 30),
            lds_bytes: lds_bytes(field(rsrc2, 15, 9)),
            ..Settings::common([rsrc1, rsrc2], self.wave, self.scratch_per_wave, Role::Compute)
        };
        at_most(self.invocations() as usize, MAX_INVOCATIONS, "invocations in a workgroup")?;
        if self.invocations() == 0 {
            return Err("the workgroup is empty".into());
        }
        settings.validate(self.user_sgprs.len(), MAX_USER_SGPRS)?;
        Ok(settings)
    }

    fn start_wave(&self, processor: &Processor, group: [u32; 3], index: u32, wave_count: u32) -> Wave {
        let (lanes, rsrc2) = (self.wave.lanes(), self.rsrc[1]);
        let ids = group.into_iter().zip(7..).filter_map(|(id, enable)| flag(rsrc2, enable).then_some(id));
        // With ordered append off, its term in bits 6 to 17 is the index too; ACO reads it there.
        let size_word = flag(rsrc2, 10).then_some(wave_count | index << 6 | index << 20 | u32::from(index == 0) << 31);
        let mut wave = processor.start_wave(self.user_sgprs.iter().copied().chain(ids).chain(size_word));

        let local_ids = field(rsrc2, 11, 2) as usize + 1;
        let ([width, height, _], first) = (self.workgroup, index * lanes);
        let active = lanes.min(self.invocations() - first);
        wave.set_scalar(Operand::EXEC_LO.with_dwords(2), low_mask(active));
        for (packed, invocation) in wave.vgprs[0].iter_mut().zip(first..first + active) {
            let id = [invocation % width, invocation / width % height, invocation / width / height];
            *packed = id.iter().take(local_ids).rev().fold(0, |packed, part| packed << 10 | part);
        }
        wave
    }
}
