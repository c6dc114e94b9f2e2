//! The JSON of scenes and ray dispatches, as it is written.

use serde::Deserialize;
use std::collections::BTreeMap;
use std::path::PathBuf;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a scene's file")]
pub(crate) struct SceneFile {
    pub file: PathBuf,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a scene")]
pub(super) struct Scene {
    pub meshes: BTreeMap<String, Vec<Geometry>>,
    pub instances: Vec<Instance>,
    #[serde(default)]
    pub lopsided: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a geometry")]
pub(super) struct Geometry {
    #[serde(default)]
    pub triangles: Vec<[f32; 9]>,
    #[serde(default)]
    pub boxes: Vec<[f32; 6]>,
    #[serde(default)]
    pub opaque: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an instance")]
pub(super) struct Instance {
    pub mesh: String,
    pub transform: Option<[f32; 12]>,
    #[serde(default)]
    pub custom_index: u32,
    pub mask: Option<u8>,
    #[serde(default)]
    pub table_offset: u32,
    #[serde(default)]
    pub flags: Vec<InstanceFlag>,
}

/// With the values of `VkGeometryInstanceFlagBitsKHR`.
#[derive(Deserialize, Clone, Copy)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub(super) enum InstanceFlag {
    TriangleFacingCullDisable = 1,
    TriangleFlipFacing = 2,
    ForceOpaque = 4,
    ForceNoOpaque = 8,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a ray dispatch")]
pub(crate) struct Trace {
    pub size: [u32; 3],
    pub recursion: Option<u32>,
    pub groups: Vec<super::Group>,
    pub generation: [Record; 1],
    #[serde(default)]
    pub miss: Vec<Record>,
    #[serde(default)]
    pub hit: Vec<Record>,
    #[serde(default)]
    pub callable: Vec<Record>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a shader record")]
pub(crate) struct Record {
    pub group: Option<usize>,
    #[serde(default, with = "hex")]
    pub data: Vec<u8>,
}
