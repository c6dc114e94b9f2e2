//! Ray tracing: scenes, and a case's pipeline and shader binding tables.

mod radv;
mod scene;
pub(crate) mod schema;
mod tree;

pub(crate) use scene::Scenes;

use crate::{Program, Shader};
use serde::Deserialize;
use spirv::ExecutionModel;

/// Beyond this a run would take hours.
const MAX_LAUNCH: u128 = 1 << 28;
/// The limits that RADV reports.
const MAX_RECURSION: u32 = 31;
const MAX_RECORD_DATA: usize = 16384 - HANDLE_BYTES;

pub(crate) const HANDLE_BYTES: usize = 32;

/// A shader group, as indices of the case's shaders. It has `general` alone, or any of the others.
#[derive(Deserialize, Clone, Copy, Debug)]
#[serde(deny_unknown_fields, expecting = "a shader group")]
pub struct Group {
    /// A ray generation, miss or callable shader.
    pub general: Option<usize>,
    /// A closest-hit shader.
    pub closest_hit: Option<usize>,
    /// An any-hit shader.
    pub any_hit: Option<usize>,
    /// An intersection shader, which makes this a group for procedural geometry.
    pub intersection: Option<usize>,
}

/// A linked ray-tracing pipeline.
#[derive(Clone, Debug)]
pub struct RayProgram {
    /// All the code, which starts with the launch prolog. A workgroup covers a tile of the launch.
    pub program: Program,
    /// For each group, the byte offsets of its general or closest-hit, any-hit and intersection shader.
    pub groups: Vec<[Option<u32>; 3]>,
}

/// A ray dispatch that has been checked.
pub struct Trace {
    /// The pipeline's shader groups.
    pub groups: Vec<Group>,
    /// How deep rays may nest.
    pub recursion: u32,
    /// The width, height and depth of the launch.
    pub size: [u32; 3],
    /// The records for ray generation, misses, hits and callables.
    pub(crate) tables: [Vec<schema::Record>; 4],
}

impl Trace {
    /// An error starts with its place in the JSON.
    pub(crate) fn new(trace: schema::Trace, shaders: &[Shader]) -> Result<Self, String> {
        use ExecutionModel::{CallableKHR, MissKHR, RayGenerationKHR};
        let schema::Trace { size, recursion, groups, generation, miss, hit, callable } = trace;
        let (recursion, tables) = (recursion.unwrap_or(1), [generation.into(), miss, hit, callable]);
        if size.map(u128::from).iter().product::<u128>() > MAX_LAUNCH {
            return Err(format!("trace.size: more than the limit of {MAX_LAUNCH} invocations"));
        }
        if recursion > MAX_RECURSION {
            return Err(format!("trace.recursion: more than the limit of {MAX_RECURSION}"));
        }
        let stage = |(index, shader): (usize, &Shader)| {
            shader.stage().map_err(|cause| format!("shaders[{index}]: {}: {cause}", shader.file.display()))
        };
        let stages = shaders.iter().enumerate().map(stage).collect::<Result<Vec<_>, _>>()?;
        for (index, group) in groups.iter().enumerate() {
            group.check(&stages).map_err(|cause| format!("trace.groups[{index}]: {cause}"))?;
        }
        let kinds = [
            ("generation", Some(RayGenerationKHR)),
            ("miss", Some(MissKHR)),
            ("hit", None),
            ("callable", Some(CallableKHR)),
        ];
        for ((table, stage), records) in kinds.into_iter().zip(&tables) {
            let suits = |group: &Group| group.general.map(|shader| stages[shader]) == stage;
            for (index, record) in records.iter().enumerate() {
                if let Some(group) = record.group.filter(|&group| !groups.get(group).is_some_and(suits)) {
                    return Err(format!("trace.{table}[{index}]: there is no {table} group {group}"));
                }
                if record.data.len() > MAX_RECORD_DATA {
                    return Err(format!("trace.{table}[{index}]: more than the limit of {MAX_RECORD_DATA} bytes"));
                }
            }
        }
        match tables[0][0].group {
            Some(_) => Ok(Self { groups, recursion, size, tables }),
            None => Err("trace.generation[0]: \"group\" is missing".into()),
        }
    }
}

impl Group {
    /// Its general or closest-hit, any-hit and intersection shader, as a handle orders them.
    pub fn shaders(&self) -> [Option<usize>; 3] {
        [self.general.or(self.closest_hit), self.any_hit, self.intersection]
    }

    fn check(&self, stages: &[ExecutionModel]) -> Result<(), String> {
        use ExecutionModel::*;
        if self.general.and(self.closest_hit.or(self.any_hit).or(self.intersection)).is_some() {
            return Err("a group with \"general\" has no other shader".into());
        }
        let members: [(_, _, &[_]); 4] = [
            ("general", self.general, &[RayGenerationKHR, MissKHR, CallableKHR]),
            ("closest_hit", self.closest_hit, &[ClosestHitKHR]),
            ("any_hit", self.any_hit, &[AnyHitKHR]),
            ("intersection", self.intersection, &[IntersectionKHR]),
        ];
        members.into_iter().try_for_each(|(key, shader, allowed)| {
            match shader.map(|index| (index, stages.get(index))) {
                Some((index, None)) => Err(format!("there is no shader {index}")),
                Some((index, Some(stage))) if !allowed.contains(stage) => {
                    Err(format!("shader {index} is of the {stage:?} stage, which {key:?} does not take"))
                }
                _ => Ok(()),
            }
        })
    }
}
