//! AMDHSA code objects of version 5, which ROCm loads. LLVM's `AMDGPUUsage` gives the layouts.

use crate::abi::{Abi, BufferName, ComputeLaunch, KernelArgument, KernelArgumentKind, Launch, UserSgpr};
use crate::{Error, ErrorKind, Shader, WaveSize};
use object::write::elf::{FileHeader, ProgramHeader, SectionHeader, Sym, Writer};
use object::{Endianness, elf};
use serde::Serialize;
use wavec_isa::{Errata, Features, Op};

const ELFOSABI_AMDGPU_HSA: u8 = 64;
const ABI_VERSION_5: u8 = 3;
const METADATA_VERSION_5: [u32; 2] = [1, 2];
const NT_AMDGPU_METADATA: u32 = 32;

/// Bits of `e_flags`. The code cannot be replayed after a fault, and is right with or without ECC.
const XNACK_OFF: u32 = 0x200;
const SRAMECC_ANY: u32 = 0x400;

const DESCRIPTOR_BYTES: usize = 64;
const CODE_ALIGNMENT: usize = 256;
const PAGE_BYTES: u64 = 0x1000;
const ARGUMENT_ALIGNMENT: u32 = 16;

/// Bits of the kernel descriptor's properties.
const ENABLE_SCRATCH_DESCRIPTOR: u32 = 1;
const ENABLE_SCRATCH_ADDRESS: u32 = 1 << 5;
const ENABLE_KERNARG_POINTER: u32 = 1 << 3;
const ENABLE_WAVE32: u32 = 1 << 10;
/// The field of RSRC2 that the command processor fills in from the dispatch packet.
const LDS_SIZE_FIELD: u32 = 0x1ff << 15;

#[derive(Serialize)]
struct Metadata<'a> {
    #[serde(rename = "amdhsa.kernels")]
    kernels: [Kernel<'a>; 1],
    #[serde(rename = "amdhsa.target")]
    target: String,
    #[serde(rename = "amdhsa.version")]
    version: [u32; 2],
}

#[derive(Serialize)]
struct Kernel<'a> {
    #[serde(rename = ".name")]
    name: &'a str,
    #[serde(rename = ".symbol")]
    symbol: &'a str,
    #[serde(rename = ".args")]
    arguments: Vec<Argument>,
    #[serde(rename = ".kernarg_segment_size")]
    argument_bytes: u32,
    #[serde(rename = ".kernarg_segment_align")]
    argument_alignment: u32,
    #[serde(rename = ".group_segment_fixed_size")]
    lds_bytes: u32,
    #[serde(rename = ".private_segment_fixed_size")]
    scratch_per_lane: u32,
    #[serde(rename = ".reqd_workgroup_size")]
    workgroup_size: [u32; 3],
    #[serde(rename = ".max_flat_workgroup_size")]
    invocations: u32,
    #[serde(rename = ".wavefront_size")]
    lanes: u32,
    #[serde(rename = ".sgpr_count")]
    sgprs: u16,
    #[serde(rename = ".vgpr_count")]
    vgprs: u16,
    #[serde(rename = ".sgpr_spill_count")]
    spilled_sgprs: u32,
    #[serde(rename = ".vgpr_spill_count")]
    spilled_vgprs: u32,
}

#[derive(Serialize)]
struct Argument {
    #[serde(rename = ".name", skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(rename = ".value_kind")]
    kind: &'static str,
    #[serde(rename = ".address_space", skip_serializing_if = "Option::is_none")]
    address_space: Option<&'static str>,
    #[serde(rename = ".offset")]
    offset: u32,
    #[serde(rename = ".size")]
    size: u32,
}

impl Argument {
    fn new(&KernelArgument { kind, offset, size }: &KernelArgument) -> Self {
        const GROUP_COUNTS: [&str; 3] = ["hidden_block_count_x", "hidden_block_count_y", "hidden_block_count_z"];
        let named = |BufferName { set, binding, element }, suffix| {
            let element = element.map(|element| format!("_{element}")).unwrap_or_default();
            Some(format!("set{set}_binding{binding}{element}{suffix}"))
        };
        let (name, kind, address_space) = match kind {
            KernelArgumentKind::Buffer(buffer) => (named(buffer, ""), "global_buffer", Some("global")),
            KernelArgumentKind::BufferSize(buffer) => (named(buffer, "_size"), "by_value", None),
            KernelArgumentKind::Push => (Some("push".into()), "by_value", None),
            KernelArgumentKind::GroupCount(axis) => (None, GROUP_COUNTS[usize::from(axis)], None),
        };
        Self { name, kind, address_space, offset, size }
    }
}

/// A range of the file. Each segment lies one more page above its offset, so that none share a page.
#[derive(Clone, Copy)]
struct Span {
    offset: u64,
    size: u64,
    segment: u64,
}

impl Span {
    fn new(offset: usize, size: usize, segment: u64) -> Self {
        Self { offset: offset as u64, size: size as u64, segment }
    }

    fn address(self) -> u64 {
        self.offset + self.segment * PAGE_BYTES
    }

    fn program_header(self, p_type: u32, p_flags: u32, p_align: u64) -> ProgramHeader {
        let (p_offset, p_vaddr, p_filesz) = (self.offset, self.address(), self.size);
        ProgramHeader { p_type, p_flags, p_offset, p_vaddr, p_paddr: p_vaddr, p_filesz, p_memsz: p_filesz, p_align }
    }

    fn section_header(
        self,
        name: object::write::StringId,
        sh_type: u32,
        flags: u32,
        alignment: usize,
    ) -> SectionHeader {
        SectionHeader {
            name: Some(name),
            sh_type,
            sh_flags: (elf::SHF_ALLOC | flags).into(),
            sh_addr: self.address(),
            sh_offset: self.offset,
            sh_size: self.size,
            sh_link: 0,
            sh_info: 0,
            sh_addralign: alignment as u64,
            sh_entsize: 0,
        }
    }
}

impl ComputeLaunch {
    /// Whole words of 16 bytes, so that a wide load of the last arguments stays inside.
    fn argument_bytes(&self) -> u32 {
        let ends = self.kernel_arguments.iter().map(|argument| argument.offset + argument.size);
        ends.max().unwrap_or(0).next_multiple_of(ARGUMENT_ALIGNMENT)
    }
}

impl Shader {
    /// The shader as an AMDHSA code object. It must have been compiled for [`Abi::Hsa`].
    pub fn code_object(&self) -> Result<Vec<u8>, Error> {
        let (Abi::Hsa, Launch::Compute(launch)) = (self.abi, &self.launch) else {
            return Err(Error::new(ErrorKind::Options, "a code object needs a shader compiled for the HSA ABI"));
        };
        let symbol = format!("{}.kd", self.entry);
        let note = self.note(launch, &symbol).map_err(|cause| Error::new(ErrorKind::Internal, cause))?;
        self.link(launch, &symbol, &note).map_err(|cause| Error::new(ErrorKind::Internal, cause))
    }

    fn scratch_per_lane(&self) -> u32 {
        self.scratch_per_wave.div_ceil(self.wave.lanes())
    }

    fn elf_flags(&self) -> u32 {
        let xnack = if self.chip.supports(Features::XNACK) { XNACK_OFF } else { 0 };
        let ecc = if self.chip.errata.contains(Errata::D16_LOAD_WRITES_ALL) { SRAMECC_ANY } else { 0 };
        self.chip.elf_machine | xnack | ecc
    }

    fn note(&self, launch: &ComputeLaunch, symbol: &str) -> Result<Vec<u8>, rmp_serde::encode::Error> {
        let kernel = Kernel {
            name: &self.entry,
            symbol,
            arguments: launch.kernel_arguments.iter().map(Argument::new).collect(),
            argument_bytes: launch.argument_bytes(),
            argument_alignment: ARGUMENT_ALIGNMENT,
            lds_bytes: launch.lds_size,
            scratch_per_lane: self.scratch_per_lane(),
            workgroup_size: launch.workgroup_size,
            invocations: launch.workgroup_size.iter().product(),
            lanes: self.wave.lanes(),
            sgprs: self.registers.sgprs
                + self.chip.reserved_sgprs(self.scratch_per_wave > 0 && self.chip.has(Op::scratch_load_b32)),
            vgprs: self.registers.vgprs,
            spilled_sgprs: self.registers.spilled_sgprs,
            spilled_vgprs: self.registers.spilled_vgprs,
        };
        let mode = if self.chip.supports(Features::XNACK) { ":xnack-" } else { "" };
        let target = format!("amdgcn-amd-amdhsa--{}{mode}", self.chip.name);
        let metadata = rmp_serde::to_vec_named(&Metadata { kernels: [kernel], target, version: METADATA_VERSION_5 })?;
        let header = [b"AMDGPU\0".len() as u32, metadata.len() as u32, NT_AMDGPU_METADATA].map(u32::to_le_bytes);
        let mut note = [header.as_flattened(), b"AMDGPU\0\0", &metadata].concat();
        note.resize(note.len().next_multiple_of(4), 0);
        Ok(note)
    }

    fn kernel_descriptor(&self, launch: &ComputeLaunch, distance_to_code: u32) -> [[u8; 4]; DESCRIPTOR_BYTES / 4] {
        let [rsrc1, rsrc2, rsrc3] = launch.rsrc;
        let enables = self.user_sgprs.iter().fold(0, |enables, sgpr| {
            enables
                | match sgpr {
                    UserSgpr::ScratchDescriptor(_) => ENABLE_SCRATCH_DESCRIPTOR,
                    UserSgpr::ScratchAddress(_) => ENABLE_SCRATCH_ADDRESS,
                    _ => ENABLE_KERNARG_POINTER,
                }
        });
        let properties = enables | if self.wave == WaveSize::W32 { ENABLE_WAVE32 } else { 0 };
        let mut words = [0; DESCRIPTOR_BYTES / 4];
        words[..5].copy_from_slice(&[
            launch.lds_size,
            self.scratch_per_lane(),
            launch.argument_bytes(),
            0,
            distance_to_code,
        ]);
        words[11..15].copy_from_slice(&[rsrc3, rsrc1, rsrc2 & !LDS_SIZE_FIELD, properties]);
        words.map(u32::to_le_bytes)
    }

    /// Lays out a shared object with a read-only, an executable and a writable segment.
    fn link(&self, launch: &ComputeLaunch, descriptor_symbol: &str, note: &[u8]) -> object::write::Result<Vec<u8>> {
        const DYNAMIC_ENTRIES: usize = 6;
        let names = [self.entry.as_bytes(), descriptor_symbol.as_bytes()];
        let mut file = Vec::new();
        let mut writer = Writer::new(Endianness::Little, true, &mut file);

        // The writer needs every name, index and range before the first byte, in the file's order.
        let strings = names.map(|name| writer.add_dynamic_string(name));
        let [note_name, rodata_name, text_name, constants_name] =
            [".note", ".rodata", ".text", ".constants"].map(|name| writer.add_section_name(name.as_bytes()));
        let [_, rodata_index, text_index, _] = [(); 4].map(|()| writer.reserve_section_index());
        writer.reserve_dynsym_section_index();
        writer.reserve_hash_section_index();
        writer.reserve_dynstr_section_index();
        writer.reserve_dynamic_section_index();
        writer.reserve_shstrtab_section_index();
        let symbol_count = names.map(|_| writer.reserve_dynamic_symbol_index())[1].0 + 1;

        writer.reserve_file_header();
        writer.reserve_program_headers(5);
        let note_span = Span::new(writer.reserve(note.len(), 4), note.len(), 0);
        let descriptor = Span::new(writer.reserve(DESCRIPTOR_BYTES, DESCRIPTOR_BYTES), DESCRIPTOR_BYTES, 0);
        let symbols = writer.reserve_dynsym() as u64;
        let hash = writer.reserve_hash(1, symbol_count) as u64;
        let string_table = writer.reserve_dynstr() as u64;
        let read_only = Span::new(0, writer.reserved_len(), 0);
        let code = Span::new(writer.reserve(self.code.len(), CODE_ALIGNMENT), self.code.len(), 1);
        let dynamic = Span::new(
            writer.reserve_dynamic(DYNAMIC_ENTRIES),
            DYNAMIC_ENTRIES * size_of::<elf::Dyn64<Endianness>>(),
            2,
        );
        writer.reserve_shstrtab();
        writer.reserve_section_headers();
        // What follows the instructions gets a section of its own, which disassemblers leave alone.
        let text = Span { size: self.code_size.into(), ..code };
        let constants = Span { offset: code.offset + text.size, size: code.size - text.size, ..code };

        writer.write_file_header(&FileHeader {
            os_abi: ELFOSABI_AMDGPU_HSA,
            abi_version: ABI_VERSION_5,
            e_type: elf::ET_DYN,
            e_machine: elf::EM_AMDGPU,
            e_entry: 0,
            e_flags: self.elf_flags(),
        })?;
        writer.write_align_program_headers();
        writer.write_program_header(&read_only.program_header(elf::PT_LOAD, elf::PF_R, PAGE_BYTES));
        writer.write_program_header(&code.program_header(elf::PT_LOAD, elf::PF_R | elf::PF_X, PAGE_BYTES));
        writer.write_program_header(&dynamic.program_header(elf::PT_LOAD, elf::PF_R | elf::PF_W, PAGE_BYTES));
        writer.write_program_header(&dynamic.program_header(elf::PT_DYNAMIC, elf::PF_R | elf::PF_W, 8));
        writer.write_program_header(&note_span.program_header(elf::PT_NOTE, elf::PF_R, 4));
        writer.write(note);
        writer.write_align(DESCRIPTOR_BYTES);
        writer.write(self.kernel_descriptor(launch, (code.address() - descriptor.address()) as u32).as_flattened());

        writer.write_null_dynamic_symbol();
        let definitions = [(text_index, elf::STT_FUNC, text), (rodata_index, elf::STT_OBJECT, descriptor)];
        for (name, (section, kind, span)) in strings.into_iter().zip(definitions) {
            writer.write_dynamic_symbol(&Sym {
                name: Some(name),
                section: Some(section),
                st_info: elf::STB_GLOBAL << 4 | kind,
                st_other: elf::STV_PROTECTED,
                st_shndx: 0,
                st_value: span.address(),
                st_size: span.size,
            });
        }
        writer.write_hash(1, symbol_count, |index| Some(elf::hash(names.get((index as usize).checked_sub(1)?)?)));
        writer.write_dynstr();
        writer.write_align(CODE_ALIGNMENT);
        writer.write(&self.code);
        writer.write_align_dynamic();
        let entries: [_; DYNAMIC_ENTRIES] = [
            (elf::DT_SYMTAB, symbols),
            (elf::DT_SYMENT, size_of::<elf::Sym64<Endianness>>() as u64),
            (elf::DT_HASH, hash),
            (elf::DT_STRTAB, string_table),
            (elf::DT_STRSZ, read_only.size - string_table),
            (elf::DT_NULL, 0),
        ];
        entries.into_iter().for_each(|(tag, value)| writer.write_dynamic(tag, value));
        writer.write_shstrtab();

        writer.write_null_section_header();
        writer.write_section_header(&note_span.section_header(note_name, elf::SHT_NOTE, 0, 4));
        writer.write_section_header(&descriptor.section_header(rodata_name, elf::SHT_PROGBITS, 0, DESCRIPTOR_BYTES));
        writer.write_section_header(&text.section_header(
            text_name,
            elf::SHT_PROGBITS,
            elf::SHF_EXECINSTR,
            CODE_ALIGNMENT,
        ));
        writer.write_section_header(&constants.section_header(constants_name, elf::SHT_PROGBITS, 0, 4));
        writer.write_dynsym_section_header(symbols, 1);
        writer.write_hash_section_header(hash);
        writer.write_dynstr_section_header(string_table);
        writer.write_dynamic_section_header(dynamic.address());
        writer.write_shstrtab_section_header();
        Ok(file)
    }
}
