//! What differs between chips, as a row each.

/// A family of chips that share encodings.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub enum Generation {
    /// RDNA 3.
    Gfx11,
}

impl Generation {
    /// Every generation, oldest first.
    pub const ALL: [Self; 1] = [Self::Gfx11];
    pub(crate) const COUNT: usize = Self::ALL.len();
}

/// How many lanes a wave has.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum WaveSize {
    /// 32 lanes.
    W32,
    /// 64 lanes.
    W64,
}

impl WaveSize {
    /// The number of lanes.
    #[inline]
    pub const fn lanes(self) -> u32 {
        32 * self.mask_dwords() as u32
    }

    /// How many scalar registers a lane mask takes.
    #[inline]
    pub const fn mask_dwords(self) -> u8 {
        match self {
            Self::W32 => 1,
            Self::W64 => 2,
        }
    }
}

bitflags::bitflags! {
    /// Hazards that the compiler must work around. The CamelCase names are LLVM's.
    #[derive(Clone, Copy, PartialEq, Eq, Debug)]
    pub struct Errata: u32 {
        /// VcmpxPermlane: `v_permlane*` directly after `v_cmpx` sees the old exec.
        const CMPX_PERMLANE = 1;
        /// LdsDirectVALU and LdsDirectVMEM: a parameter load overtakes earlier users of its register.
        const LDS_DIRECT = 1 << 1;
        /// VALUTransUse: a transcendental's result is read before it is ready.
        const TRANS_USE = 1 << 2;
        /// VALUPartialForwarding: in wave64, forwarding goes wrong across a write of exec.
        const PARTIAL_FORWARDING = 1 << 3;
        /// VALUMaskWrite: in wave64, a rewritten lane mask is read stale.
        const MASK_WRITE = 1 << 4;
        /// A WMMA result is not ready to be the next one's factor.
        const WMMA_OVERLAP = 1 << 5;
        /// The message that releases VGPRs needs an `s_nop` before it.
        const NOP_BEFORE_RELEASE = 1 << 6;
    }
}

/// A GPU that code can be made for.
#[derive(PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct Chip {
    /// The name that LLVM and ROCm use.
    pub name: &'static str,
    /// Decides the encodings.
    pub generation: Generation,
    /// `EF_AMDGPU_MACH`, for the flags of an ELF header.
    pub elf_machine: u32,
    /// The VGPRs of one SIMD, counted for wave32.
    pub vgpr_file: u16,
    /// VGPRs are handed out in multiples of this, counted for wave32.
    pub vgpr_granule: u16,
    /// The most waves that one SIMD holds, of either size.
    pub max_waves_per_simd: u8,
    /// How many SGPRs a wave can name, without VCC.
    pub addressable_sgprs: u16,
    /// The most LDS that one workgroup can have, in bytes.
    pub lds_bytes: u32,
    /// LDS is handed out in multiples of this many bytes.
    pub lds_granule: u32,
    /// How many separate address ranges an image instruction can name.
    pub max_nsa_addresses: u8,
    /// How many distinct SGPRs and literals a VALU instruction can read.
    pub constant_bus_limit: u8,
    /// The most instructions that one `s_clause` may cover.
    pub max_clause: u8,
    /// The size of an instruction cache line, in bytes.
    pub cache_line_bytes: u16,
    /// How far the instruction prefetcher reads ahead, in bytes.
    pub prefetch_bytes: u16,
    /// The hazards that it has.
    pub errata: Errata,
}

impl Chip {
    /// How many VGPRs a wave can name.
    pub const ADDRESSABLE_VGPRS: u16 = 256;

    /// Navi 31: the Radeon RX 7900 series.
    pub const GFX1100: &'static Self = &Self {
        name: "gfx1100",
        generation: Generation::Gfx11,
        elf_machine: 0x41,
        vgpr_file: 1536,
        vgpr_granule: 24,
        max_waves_per_simd: 16,
        addressable_sgprs: 106,
        lds_bytes: 64 << 10,
        lds_granule: 1024,
        max_nsa_addresses: 5,
        constant_bus_limit: 2,
        max_clause: 32,
        cache_line_bytes: 128,
        prefetch_bytes: 3 * 128,
        errata: Errata::all(),
    };

    /// Every supported chip.
    pub const ALL: &'static [&'static Self] = &[Self::GFX1100];

    /// The chip with this name.
    pub fn find(name: &str) -> Option<&'static Self> {
        Self::ALL.iter().copied().find(|chip| chip.name == name)
    }

    /// The most VGPRs that a wave can use if `waves_per_simd` of them are to fit.
    pub fn max_vgprs(&self, wave: WaveSize, waves_per_simd: u8) -> u16 {
        let (file, granule) = self.vgpr_budget(wave);
        let share = file / u16::from(waves_per_simd.clamp(1, self.max_waves_per_simd));
        (share / granule * granule).min(Self::ADDRESSABLE_VGPRS)
    }

    /// How many waves fit on a SIMD if each uses `vgprs`.
    pub fn waves_per_simd(&self, wave: WaveSize, vgprs: u16) -> u8 {
        let (file, granule) = self.vgpr_budget(wave);
        (file / granule / vgprs.max(1).div_ceil(granule)).min(self.max_waves_per_simd.into()) as u8
    }

    /// The file and the granule in registers of this wave size.
    fn vgpr_budget(&self, wave: WaveSize) -> (u16, u16) {
        let width = u16::from(wave.mask_dwords());
        (self.vgpr_file / width, self.vgpr_granule / width)
    }
}
