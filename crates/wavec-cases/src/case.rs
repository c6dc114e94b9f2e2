//! A case that has been read and checked.

use crate::resources::Resources;
use crate::{Error, schema};
use serde::de::DeserializeOwned;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use wavec_isa::WaveSize;

/// Beyond this a run would take hours.
const MAX_WORKGROUPS: u128 = 1 << 24;

/// Every buffer and image after a run, by name. The names are safe as file names.
pub type Outputs = BTreeMap<String, Vec<u8>>;

/// One dispatch: a shader, and all that is bound for it.
pub struct Case {
    /// The SPIR-V module.
    pub shader: PathBuf,
    /// The entry point's name.
    pub entry: String,
    /// Specialization constants, as pairs of an id and its bits.
    pub specialization: Vec<(u32, u64)>,
    pub(crate) file: PathBuf,
    waves: Option<Vec<u32>>,
    pub(crate) push: Vec<u8>,
    pub(crate) groups: [u32; 3],
    pub(crate) resources: Resources,
}

pub(crate) fn read_json<T: DeserializeOwned>(file: &Path) -> Result<T, Error> {
    let text = std::fs::read_to_string(file).map_err(|cause| Error::in_file(file, cause))?;
    serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|cause| Error::in_file(file, cause))
}

impl Case {
    /// Reads a case, and the buffers and images that it names.
    pub fn read(file: &Path) -> Result<Self, Error> {
        Self::new(read_json(file)?, file).map_err(|cause| Error::in_file(file, cause))
    }

    fn new(case: schema::Case, file: &Path) -> Result<Self, String> {
        if case.draw.is_some() {
            return Err("draw: only compute dispatches are supported".into());
        }
        let groups = case.dispatch.ok_or("the workgroup counts are missing: add \"dispatch\"")?;
        if groups.map(u128::from).iter().product::<u128>() > MAX_WORKGROUPS {
            return Err(format!("dispatch: more than the limit of {MAX_WORKGROUPS} workgroups"));
        }
        let [shader] = &case.shaders[..] else {
            return Err(format!("shaders: a dispatch takes one shader, not {}", case.shaders.len()));
        };
        let folder = file.parent().unwrap_or(file);
        Ok(Self {
            shader: folder.join(&shader.file),
            entry: shader.entry.clone().unwrap_or("main".into()),
            specialization: shader.spec.iter().map(|(&id, bits)| (id, bits.0)).collect(),
            file: file.into(),
            resources: Resources::new(&case, folder)?,
            waves: case.waves,
            push: case.push,
            groups,
        })
    }

    /// Whether the case's expected results hold for this wave size.
    pub fn holds_for(&self, wave: WaveSize) -> bool {
        self.waves.as_ref().is_none_or(|waves| waves.contains(&wave.lanes()))
    }

    /// `length` bytes of the push constants from `offset`, with zeros past their end.
    pub(crate) fn push_bytes(&self, offset: usize, length: usize) -> Vec<u8> {
        self.push.iter().copied().skip(offset).chain(std::iter::repeat(0)).take(length).collect()
    }
}
