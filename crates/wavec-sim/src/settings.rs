//! The fields of the COMPUTE_PGM_RSRC registers.

use crate::bits::field;
use crate::wave::Mode;
use wavec_isa::WaveSize;

/// What the registers ask for.
pub(crate) struct Settings {
    pub vgprs: usize,
    pub mode: Mode,
    /// A workgroup may span both compute units of a pair, whose LDS accesses are not ordered.
    pub wgp_mode: bool,
    /// Loads with and without a sampler count down in the order of their issue.
    pub memory_ordered: bool,
    pub scratch_enabled: bool,
    pub user_sgprs: usize,
    pub group_id_enabled: [bool; 3],
    pub group_size_enabled: bool,
    /// How many of the three local ids `v0` holds.
    pub local_ids: usize,
    pub lds_bytes: usize,
}

impl Settings {
    /// RSRC3 holds only hints on GFX11.
    pub fn new([rsrc1, rsrc2, _]: [u32; 3], wave: WaveSize) -> Self {
        let flag = |word, at| field(word, at, 1) != 0;
        let mode = field(rsrc1, 12, 8) | field(rsrc1, 21, 1) << 8 | field(rsrc1, 23, 1) << 9;
        Self {
            vgprs: (field(rsrc1, 0, 6) as usize + 1) * if wave == WaveSize::W32 { 8 } else { 4 },
            mode: Mode(mode),
            wgp_mode: flag(rsrc1, 29),
            memory_ordered: flag(rsrc1, 30),
            scratch_enabled: flag(rsrc2, 0),
            user_sgprs: field(rsrc2, 1, 5) as usize,
            group_id_enabled: [7, 8, 9].map(|at| flag(rsrc2, at)),
            group_size_enabled: flag(rsrc2, 10),
            local_ids: field(rsrc2, 11, 2) as usize + 1,
            // The field counts in 512 bytes, but LDS is handed out in 1024.
            lds_bytes: (field(rsrc2, 15, 9) as usize * 512).next_multiple_of(1024),
        }
    }
}
