//! Reads the code that RADV and ACO made, from the two files of `aco-peer --code`.

use crate::case::read_json;
use crate::{Binding, DescriptorKind, Error, Program, UserSgpr};
use serde::Deserialize;
use std::path::Path;
use wavec_isa::{Chip, WaveSize};

#[derive(Deserialize)]
struct Launch {
    wave: u32,
    workgroup: [u32; 3],
    scratch_per_wave: u32,
    rsrc1: u32,
    rsrc2: u32,
    rsrc3: u32,
    user_sgprs: Vec<String>,
    bindings: Vec<LaunchBinding>,
}

#[derive(Deserialize)]
struct LaunchBinding {
    set: u32,
    binding: u32,
    #[serde(rename = "type")]
    kind: usize,
    count: u32,
    offset: u32,
}

/// By `VkDescriptorType`, each type and the bytes that RADV gives it on GFX11.
const KINDS: [(DescriptorKind, u32); 8] = [
    (DescriptorKind::Sampler, 16),
    (DescriptorKind::CombinedImageSampler, 64),
    (DescriptorKind::SampledImage, 32),
    (DescriptorKind::StorageImage, 32),
    (DescriptorKind::UniformTexelBuffer, 16),
    (DescriptorKind::StorageTexelBuffer, 16),
    (DescriptorKind::UniformBuffer, 16),
    (DescriptorKind::StorageBuffer, 16),
];

fn user_sgpr(name: &str) -> Option<UserSgpr> {
    Some(match name.split_once(':').unwrap_or((name, "")) {
        ("set", set) => UserSgpr::Set(set.parse().ok()?),
        ("set_table", _) => UserSgpr::SetTable,
        ("push_address", _) => UserSgpr::PushAddress,
        ("push", offset) => UserSgpr::Push(offset.parse().ok()?),
        ("group_count", axis) => UserSgpr::GroupCount(axis.parse().ok()?),
        // From GFX11 the hardware finds scratch memory by itself.
        ("scratch", _) => UserSgpr::Unused,
        _ => return None,
    })
}

impl Program {
    /// Reads the `.json` and the `.bin` file that `aco-peer --code` writes for a shader.
    pub fn from_aco_peer(chip: &'static Chip, launch_file: &Path, code_file: &Path) -> Result<Self, Error> {
        let launch: Launch = read_json(launch_file)?;
        let unknown = |what: String| Error::in_file(launch_file, format!("unknown {what}"));
        let sgpr = |name: &String| user_sgpr(name).ok_or_else(|| unknown(format!("user SGPR {name:?}")));
        let binding = |&LaunchBinding { set, binding, kind, count, offset }| {
            let &(kind, stride) = KINDS.get(kind).ok_or_else(|| unknown(format!("descriptor type {kind}")))?;
            Ok(Binding { set, binding, kind, count, offset, stride })
        };
        let wave = [WaveSize::W32, WaveSize::W64].into_iter().find(|wave| wave.lanes() == launch.wave);
        Ok(Self {
            chip,
            wave: wave.ok_or_else(|| unknown(format!("wave size {}", launch.wave)))?,
            code: std::fs::read(code_file).map_err(|cause| Error::in_file(code_file, cause))?,
            workgroup: launch.workgroup,
            rsrc: [launch.rsrc1, launch.rsrc2, launch.rsrc3],
            scratch_per_wave: launch.scratch_per_wave,
            user_sgprs: launch.user_sgprs.iter().map(sgpr).collect::<Result<_, _>>()?,
            bindings: launch.bindings.iter().map(binding).collect::<Result<_, Error>>()?,
        })
    }
}
