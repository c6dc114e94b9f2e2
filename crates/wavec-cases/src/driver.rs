//! Launches a [`Program`] as a Vulkan driver would.

use crate::{Binding, Case, Error, Outputs, Program, UserSgpr, descriptor};
use wavec_sim::{Dispatch, Memory, POISON};

/// The high word of every address that is passed short.
const SHORT_WINDOW: u64 = 0xffff_8000 << 32;

/// Short addresses. Code lies among them, since it may add to the low word of its own address.
const SET_TABLE: u32 = 0x0100_0000;
const PUSH_CONSTANTS: u32 = 0x0200_0000;
const CODE: u32 = 0x1000_0000;
const FIRST_SET: u32 = 0x8000_0000;
const SET_SPACING: u32 = 0x0400_0000;
const MAX_SETS: u32 = 32;

/// What RADV always provides.
const PUSH_BYTES: usize = 256;
/// Wide scalar loads may read this far past the bytes that they are for.
const SLACK: usize = 64;

fn set_address(set: u32) -> u32 {
    FIRST_SET + set % MAX_SETS * SET_SPACING
}

pub(crate) fn poisoned(bytes: usize) -> Vec<u8> {
    POISON.to_le_bytes().into_iter().cycle().take(bytes).collect()
}

impl Case {
    /// Runs the dispatch with `program` as its shader.
    pub fn run(&self, program: &Program) -> Result<Outputs, Error> {
        let mut memory = self.resources.map()?;
        self.map_arguments(program, &mut memory)?;
        let dispatch = Dispatch {
            rsrc: program.rsrc,
            user_sgprs: program.user_sgprs.iter().map(|&sgpr| self.user_sgpr(sgpr)).collect(),
            workgroup: program.workgroup,
            groups: self.groups,
            scratch_per_wave: program.scratch_per_wave,
            ..Dispatch::new(program.chip, program.wave, SHORT_WINDOW + u64::from(CODE))
        };
        dispatch.run(&mut memory)?;
        Ok(self.resources.read_back(&memory))
    }

    fn map_arguments(&self, program: &Program, memory: &mut Memory) -> Result<(), Error> {
        let mut map = |short: u32, bytes| memory.map_read_only(SHORT_WINDOW + u64::from(short), bytes);
        map(CODE, [program.code.clone(), poisoned(SLACK)].concat())?;
        map(PUSH_CONSTANTS, self.push_bytes(0, self.push.len().max(PUSH_BYTES) + SLACK))?;
        map(SET_TABLE, (0..MAX_SETS).map(set_address).flat_map(u32::to_le_bytes).collect())?;
        let mut bindings = program.bindings.clone();
        bindings.sort_by_key(|binding| binding.set);
        for set in bindings.chunk_by(|a, b| a.set == b.set) {
            map(set_address(set[0].set), self.descriptor_set(set).map_err(|cause| Error::in_file(&self.file, cause))?)?;
        }
        Ok(())
    }

    /// Descriptors that the case does not bind stay poisoned, so using one is an error.
    fn descriptor_set(&self, bindings: &[Binding]) -> Result<Vec<u8>, String> {
        let start = |layout: &Binding, element: u32| layout.offset as usize + element as usize * layout.stride as usize;
        let size = bindings.iter().map(|layout| start(layout, layout.count)).max().unwrap_or(0) + SLACK;
        if bindings[0].set >= MAX_SETS || size > SET_SPACING as usize {
            return Err(format!("the shader's set {} is past the limit of {MAX_SETS} sets of 64 MiB", bindings[0].set));
        }
        let mut bytes = poisoned(size);
        for layout @ &Binding { set, binding, kind, count, stride, .. } in bindings {
            for (&[.., element], bound) in self.resources.bound.range([set, binding, 0]..[set, binding, count]) {
                let parts = descriptor::parts(kind, stride, bound).ok_or_else(|| {
                    let key = bound.lacks(kind).unwrap_or_default();
                    format!("bindings[{}]: the shader has a {kind:?} there, which needs {key:?}", bound.index)
                })?;
                for (offset, words) in parts {
                    let at = start(layout, element) + offset as usize;
                    bytes[at..]
                        .iter_mut()
                        .zip(words.into_iter().flat_map(u32::to_le_bytes))
                        .for_each(|(byte, new)| *byte = new);
                }
            }
        }
        Ok(bytes)
    }

    fn user_sgpr(&self, sgpr: UserSgpr) -> u32 {
        match sgpr {
            UserSgpr::Set(set) => set_address(set),
            UserSgpr::SetTable => SET_TABLE,
            UserSgpr::PushAddress => PUSH_CONSTANTS,
            UserSgpr::Push(offset) => {
                self.push_bytes(offset as usize, 4).into_iter().rfold(0, |word, byte| word << 8 | u32::from(byte))
            }
            UserSgpr::GroupCount(axis) => self.groups.get(usize::from(axis)).copied().unwrap_or(POISON),
            UserSgpr::Unused => POISON,
        }
    }
}
