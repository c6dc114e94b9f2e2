//! Launches an AMDHSA code object as ROCm would, from its kernel descriptor and metadata alone.
//!
//! The layouts are those of LLVM's `AMDGPUUsage`.

use crate::driver::poisoned;
use crate::resources::BufferView;
use crate::{Case, Error, Outputs, descriptor};
use object::read::elf::{ElfFile64, ProgramHeader};
use object::{LittleEndian, Object, ObjectSegment, ObjectSymbol, elf};
use serde::Deserialize;
use wavec_isa::{Chip, Features, Generation, WaveSize};
use wavec_sim::{Dispatch, Memory, SCRATCH_ADDRESS};

const LOAD_ADDRESS: u64 = 0x7f00_0000_0000;
const ARGUMENTS_ADDRESS: u64 = 0x7e00_0000_0000;
const MAX_ARGUMENT_BYTES: u32 = 1 << 20;

const ELFOSABI_AMDGPU_HSA: u8 = 64;
const ABI_VERSION_5: u8 = 3;
const NT_AMDGPU_METADATA: u32 = 32;

/// Bits of the descriptor's properties. The low seven each enable some user SGPRs.
const USER_SGPR_ENABLES: u32 = 0x7f;
const PRIVATE_SEGMENT_BUFFER: u32 = 1;
const KERNARG_POINTER: u32 = 1 << 3;
const FLAT_SCRATCH_INIT: u32 = 1 << 5;
const PRIVATE_SEGMENT_SIZE: u32 = 1 << 6;
const WAVE32: u32 = 1 << 10;
/// The LDS size in RSRC2, which the command processor fills in.
const LDS_SHIFT: u32 = 15;
const LDS_MASK: u32 = 0x1ff;

type Elf<'a> = ElfFile64<'a, LittleEndian>;
/// Whatever stops the loading; it ends up as the text of [`Error::CodeObject`].
type Loading<T> = Result<T, Box<dyn std::error::Error>>;

#[derive(Deserialize)]
struct Metadata {
    #[serde(rename = "amdhsa.kernels")]
    kernels: [Kernel; 1],
}

#[derive(Deserialize)]
struct Kernel {
    #[serde(rename = ".symbol")]
    symbol: String,
    #[serde(rename = ".args", default)]
    arguments: Vec<Argument>,
    #[serde(rename = ".reqd_workgroup_size")]
    workgroup: [u32; 3],
    #[serde(rename = ".kernarg_segment_size")]
    argument_bytes: u32,
    #[serde(rename = ".group_segment_fixed_size")]
    lds_bytes: u32,
    #[serde(rename = ".private_segment_fixed_size")]
    scratch_per_lane: u32,
    #[serde(rename = ".wavefront_size")]
    lanes: u32,
}

#[derive(Deserialize)]
struct Argument {
    #[serde(rename = ".name", default)]
    name: String,
    #[serde(rename = ".value_kind")]
    kind: String,
    #[serde(rename = ".offset")]
    offset: u32,
    #[serde(rename = ".size")]
    size: u32,
}

impl Case {
    /// Runs the dispatch with the one kernel of a code object as its shader.
    pub fn run_code_object(&self, object: &[u8]) -> Result<Outputs, Error> {
        let groups = self.groups()?;
        let mut memory = self.resources.map()?;
        let dispatch = self.load(object, groups, &mut memory).map_err(|cause| Error::CodeObject(cause.to_string()))?;
        dispatch.run(&mut memory)?;
        Ok(self.resources.read_back(&memory))
    }

    fn load(&self, object: &[u8], groups: [u32; 3], memory: &mut Memory) -> Loading<Dispatch> {
        let file = Elf::parse(object)?;
        let (chip, kernel) = (chip(&file)?, kernel(&file)?);
        for segment in file.segments() {
            memory.map_read_only(LOAD_ADDRESS.wrapping_add(segment.address()), segment.data()?.to_vec())?;
        }
        let symbol = file.dynamic_symbols().find(|symbol| symbol.name() == Ok(&kernel.symbol));
        let address = LOAD_ADDRESS.wrapping_add(symbol.ok_or("the kernel descriptor has no symbol")?.address());
        let descriptor =
            memory.bytes_from(address).and_then(<[u8]>::first_chunk::<64>).filter(|_| address.is_multiple_of(64));
        let words = descriptor.ok_or("the kernel descriptor is not mapped, or not aligned")?.as_chunks().0;
        let word = |byte: usize| u32::from_le_bytes(words[byte / 4]);

        let (lds_bytes, scratch_per_lane, argument_bytes, properties) = (word(0), word(4), word(8), word(56));
        let wave = if properties & WAVE32 != 0 { WaveSize::W32 } else { WaveSize::W64 };
        let described = [kernel.lds_bytes, kernel.scratch_per_lane, kernel.argument_bytes, kernel.lanes];
        if [lds_bytes, scratch_per_lane, argument_bytes, wave.lanes()] != described {
            return Err("the kernel descriptor and the metadata disagree on a size".into());
        }
        if word(52) >> LDS_SHIFT & LDS_MASK != 0 || lds_bytes > chip.lds_bytes {
            return Err("the kernel descriptor has an LDS size in RSRC2, or too large a one".into());
        }
        let dispatch = Dispatch {
            rsrc: [word(48), word(52) | lds_bytes.div_ceil(chip.lds_granule.min(512)) << LDS_SHIFT, word(44)],
            user_sgprs: user_sgprs(properties, scratch_per_lane, chip, wave)?,
            workgroup: kernel.workgroup,
            groups,
            scratch_per_wave: scratch_per_lane.saturating_mul(wave.lanes()),
            adversary: self.adversary,
            ..Dispatch::new(chip, wave, address.wrapping_add(u64::from(word(16)) | u64::from(word(20)) << 32))
        };
        memory.map_read_only(ARGUMENTS_ADDRESS, self.argument_segment(&kernel, groups)?)?;
        Ok(dispatch)
    }

    /// Buffers that the case does not bind stay poisoned, so using one is an error.
    fn argument_segment(&self, kernel: &Kernel, groups: [u32; 3]) -> Loading<Vec<u8>> {
        if kernel.argument_bytes > MAX_ARGUMENT_BYTES {
            return Err("the arguments take more than 1 MiB".into());
        }
        let mut segment = poisoned(kernel.argument_bytes as usize);
        for Argument { name, kind, offset, size } in &kernel.arguments {
            let place = segment.get_mut(*offset as usize..).and_then(|rest| rest.get_mut(..*size as usize));
            let place = place.ok_or_else(|| format!("argument {name:?} is outside the segment"))?;
            let count = |axis: usize| Some(groups[axis].to_le_bytes().to_vec());
            let value = match (kind.as_str(), name.strip_suffix("_size")) {
                ("global_buffer", _) => self.buffer(name)?.map(|view| view.address.to_le_bytes().to_vec()),
                ("by_value", Some(buffer)) => self.buffer(buffer)?.map(|view| view.range.to_le_bytes().to_vec()),
                ("by_value", None) if name == "push" => Some(self.push_bytes(0, place.len())),
                ("hidden_block_count_x", _) => count(0),
                ("hidden_block_count_y", _) => count(1),
                ("hidden_block_count_z", _) => count(2),
                _ => return Err(format!("unknown argument {name:?} of kind {kind:?}").into()),
            };
            match value {
                Some(value) if value.len() == place.len() => place.copy_from_slice(&value),
                Some(_) => return Err(format!("argument {name:?} of kind {kind:?} has the wrong size").into()),
                None => {}
            }
        }
        Ok(segment)
    }

    /// The buffer that `set{S}_binding{B}` or `set{S}_binding{B}_{element}` names.
    fn buffer(&self, name: &str) -> Loading<Option<BufferView>> {
        let key = || {
            let (set, rest) = name.strip_prefix("set")?.split_once("_binding")?;
            let (binding, element) = rest.split_once('_').unwrap_or((rest, "0"));
            Some([set.parse().ok()?, binding.parse().ok()?, element.parse().ok()?])
        };
        let key = key().ok_or_else(|| format!("{name:?} does not name a descriptor"))?;
        Ok(self.resources.bound.get(&key).and_then(|bound| bound.buffer))
    }
}

/// The user SGPRs that the descriptor's properties enable.
fn user_sgprs(properties: u32, scratch_per_lane: u32, chip: &Chip, wave: WaveSize) -> Loading<Vec<u32>> {
    let words = |address: u64| [address as u32, (address >> 32) as u32];
    let finds_scratch = chip.supports(Features::ARCHITECTED_SCRATCH);
    let mut sgprs = Vec::new();
    for enable in (0..u32::BITS).map(|bit| properties & USER_SGPR_ENABLES & 1 << bit).filter(|&enable| enable != 0) {
        match enable {
            PRIVATE_SEGMENT_BUFFER | FLAT_SCRATCH_INIT if finds_scratch => {
                return Err("the kernel wants user SGPRs for scratch memory, which this GPU finds by itself".into());
            }
            PRIVATE_SEGMENT_BUFFER => sgprs.extend(descriptor::scratch(chip, wave)),
            KERNARG_POINTER => sgprs.extend(words(ARGUMENTS_ADDRESS)),
            FLAT_SCRATCH_INIT if chip.generation >= Generation::Gfx9 => sgprs.extend(words(SCRATCH_ADDRESS)),
            // An offset into the hidden private aperture, and a size.
            FLAT_SCRATCH_INIT => sgprs.extend([0, scratch_per_lane]),
            PRIVATE_SEGMENT_SIZE => sgprs.push(scratch_per_lane.next_multiple_of(4)),
            _ => return Err("the kernel wants user SGPRs other than the argument pointer and those for scratch".into()),
        }
    }
    Ok(sgprs)
}

fn chip(file: &Elf) -> Loading<&'static Chip> {
    let header = file.elf_header();
    let kind = (header.e_type.get(LittleEndian), header.e_machine.get(LittleEndian), header.e_ident.os_abi);
    if kind != (elf::ET_DYN, elf::EM_AMDGPU, ELFOSABI_AMDGPU_HSA) || header.e_ident.abi_version < ABI_VERSION_5 {
        return Err("it is not a linked AMDHSA object of version 5 or later".into());
    }
    let machine = header.e_flags.get(LittleEndian) & 0xff;
    let chip = Chip::ALL.iter().copied().find(|chip| chip.elf_machine == machine);
    Ok(chip.ok_or_else(|| format!("unknown GPU {machine:#x}"))?)
}

fn kernel(file: &Elf) -> Loading<Kernel> {
    for header in file.elf_program_headers() {
        for note in header.notes(LittleEndian, file.data())?.into_iter().flatten() {
            let note = note?;
            if note.name() == b"AMDGPU" && note.n_type(LittleEndian) == NT_AMDGPU_METADATA {
                let Metadata { kernels: [kernel] } = rmp_serde::from_slice(note.desc())?;
                return Ok(kernel);
            }
        }
    }
    Err("it has no metadata note".into())
}
