//! Launches a ray-tracing pipeline, with its shader binding tables.

use super::{Arguments, CODE, SLACK, long, poisoned};
use crate::ray::HANDLE_BYTES;
use crate::ray::schema::Record;
use crate::{Case, Error, Outputs, RayProgram};
use std::array;

/// Where the `VkTraceRaysIndirectCommand2KHR` lies.
pub(super) const COMMAND: u64 = 0xffff_f001_0000_0000;

/// Each table's first handle ends at a multiple of 4 GiB, so that a lost carry gives a wild address.
fn table_address(index: usize) -> u64 {
    COMMAND + ((index as u64 + 1) << 34) - HANDLE_BYTES as u64
}

/// The bytes of a table, and its stride. What pads a record is poison.
fn table(records: &[Record], groups: &[[Option<u32>; 3]]) -> (Vec<u8>, usize) {
    let data = records.iter().map(|record| record.data.len()).max().unwrap_or(0);
    let stride = (HANDLE_BYTES + data).next_multiple_of(HANDLE_BYTES);
    let mut bytes = poisoned(records.len() * stride + SLACK);
    for (record, bytes) in records.iter().zip(bytes.chunks_mut(stride)) {
        let offsets = record.group.map_or([None; 3], |group| groups[group]);
        let [a, b, c] = offsets.map(|offset| offset.map_or(0, |offset| long(CODE) + u64::from(offset)));
        let contents = [[a, b, c, 0].map(u64::to_le_bytes).as_flattened(), &record.data].concat();
        bytes[..contents.len()].copy_from_slice(&contents);
    }
    (bytes, stride)
}

impl Case {
    /// Runs the ray dispatch with this pipeline.
    pub fn run_trace(&self, RayProgram { program, groups }: &RayProgram) -> Result<Outputs, Error> {
        let trace = self.trace.as_ref().filter(|trace| trace.groups.len() == groups.len());
        let trace =
            trace.ok_or_else(|| Error::in_file(&self.file, "it has no \"trace\" with the pipeline's groups"))?;
        let mut arguments = Arguments::new(self, program.chip)?;
        let mut command = Vec::new();
        for (index, records) in trace.tables.iter().enumerate() {
            let (bytes, stride) = table(records, groups);
            let region = [table_address(index), (records.len() * stride) as u64, stride as u64];
            // The one record for ray generation has no stride.
            command.extend(region[..if index == 0 { 2 } else { 3 }].iter().flat_map(|field| field.to_le_bytes()));
            arguments.memory.map_read_only(table_address(index), bytes)?;
        }
        command.extend(trace.size.map(u32::to_le_bytes).as_flattened());
        arguments.memory.map_read_only(COMMAND, [command, poisoned(SLACK)].concat())?;
        let tiles = array::from_fn(|axis| trace.size[axis].div_ceil(program.workgroup[axis].max(1)));
        self.launch(program, tiles, arguments)
    }
}
