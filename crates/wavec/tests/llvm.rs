//! LLVM's tools read what wavec writes.

use object::{Object, ObjectSection};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use wavec::abi::Abi;
use wavec::{Chip, Compiler, Error, Generation, Options, Shader, WaveSize};

const WAVES: [WaveSize; 2] = [WaveSize::W32, WaveSize::W64];

/// The chips that $WAVEC_TARGETS names, with spaces between them.
fn targets(default: &[&'static Chip]) -> Vec<&'static Chip> {
    let Ok(names) = std::env::var("WAVEC_TARGETS") else { return default.into() };
    names.split_whitespace().map(|name| Chip::find(name).unwrap_or_else(|| panic!("{name} is no target"))).collect()
}

fn example(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../examples/{name}.spv"))
}

fn compile(file: &Path, chip: &'static Chip, wave: WaveSize, abi: Abi) -> Result<Shader, Error> {
    let mut options = Options::new(chip);
    (options.wave, options.abi, options.debug.validate) = (wave, abi, true);
    Compiler::new().compile(&fs::read(file).unwrap(), &options)
}

/// What a tool writes for an input file. A warning is a failure too.
fn tool(name: &str, arguments: &[&str], input: impl AsRef<[u8]>) -> Result<Vec<u8>, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, input).unwrap();
    let output = Command::new(name).args(arguments).arg(file.path()).output();
    let output = output.unwrap_or_else(|cause| panic!("{name} cannot be run: {cause}"));
    let complaints = String::from_utf8_lossy(&output.stderr);
    if output.status.success() && complaints.is_empty() {
        return Ok(output.stdout);
    }
    Err(format!("{name}: {}: {}", output.status, complaints.lines().take(3).collect::<Vec<_>>().join("\n")))
}

fn llvm_mc(shader: &Shader, mode: &str, input: &str) -> Result<Vec<u8>, String> {
    let (cpu, wave) = (format!("-mcpu={}", shader.chip.name), format!("-mattr=+wavefrontsize{}", shader.wave.lanes()));
    let halves = (shader.chip.generation >= Generation::Gfx12).then_some("-mattr=+real-true16");
    tool("llvm-mc-22", &Vec::from_iter(["-triple=amdgcn", &cpu, &wave, mode].into_iter().chain(halves)), input)
}

/// The mnemonic of each instruction, without the suffix for its encoding.
fn mnemonics(listing: &str) -> Vec<&str> {
    let words = listing.lines().filter(|line| line.starts_with('\t')).filter_map(|line| line.split_whitespace().next());
    words
        .filter(|word| !word.starts_with('.'))
        .map(|word| word.split("_e32").next().unwrap().split("_e64").next().unwrap())
        .collect()
}

/// The assembler makes the code of the listing, and the disassembler finds the listing's instructions in the code.
fn check_listing(shader: &Shader) -> Result<(), String> {
    let listing = shader.listing().map_err(|error| error.to_string())?;
    let assembled = llvm_mc(shader, "-filetype=obj", &listing)?;
    let object = object::File::parse(&assembled[..]).unwrap();
    let theirs = object.section_by_name(".text").unwrap().data().unwrap();
    if theirs != shader.code {
        let offset = theirs.iter().zip(&shader.code).take_while(|(theirs, ours)| theirs == ours).count();
        return Err(format!("the assembler's bytes differ from {offset:#x} on"));
    }
    // LLVM has no disassembler for the first two generations.
    if shader.chip.generation < Generation::Gfx8 {
        return Ok(());
    }
    let bytes: String = shader.code[..shader.code_size as usize].iter().map(|byte| format!("{byte} ")).collect();
    let disassembly = String::from_utf8(llvm_mc(shader, "-disassemble", &bytes)?).unwrap();
    let (ours, theirs) = (mnemonics(&listing), mnemonics(&disassembly));
    match (0..ours.len().max(theirs.len())).find(|&index| ours.get(index) != theirs.get(index)) {
        Some(index) => Err(format!("instruction {index} is {:?}, not {:?}", theirs.get(index), ours.get(index))),
        None => Ok(()),
    }
}

/// One thread for each wave size.
fn assert_listings(files: &[PathBuf], chips: &[&'static Chip]) {
    assert!(!files.is_empty() && !chips.is_empty());
    let failures = |wave: WaveSize| -> String {
        let mut failures = String::new();
        for &chip in chips.iter().filter(|chip| chip.wave_sizes().contains(&wave)) {
            for file in files {
                let shader = compile(file, chip, wave, Abi::Vulkan).map_err(|error| error.to_string());
                let cause = shader.and_then(|shader| check_listing(&shader)).err();
                failures.extend(cause.map(|cause| format!("{}, {}, {wave:?}: {cause}\n", file.display(), chip.name)));
            }
        }
        failures
    };
    let failures = std::thread::scope(|scope| {
        WAVES.map(|wave| scope.spawn(move || failures(wave))).map(|thread| thread.join().unwrap()).concat()
    });
    assert!(failures.is_empty(), "{failures}");
}

#[test]
#[ignore = "needs llvm-mc-22"]
fn the_examples_assemble_and_disassemble() {
    assert_listings(&["blur", "collatz", "histogram", "saxpy"].map(example), &targets(Chip::OF_EACH_GENERATION));
}

#[test]
#[ignore = "needs llvm-mc-22, and the shaders that the file $WAVEC_SHADERS lists"]
fn listed_shaders_assemble_and_disassemble() {
    let list = fs::read_to_string(std::env::var_os("WAVEC_SHADERS").expect("WAVEC_SHADERS is set")).unwrap();
    assert_listings(&list.lines().map(PathBuf::from).collect::<Vec<_>>(), &targets(&[Chip::GFX1100]));
}

#[test]
#[ignore = "needs llvm-readelf-22"]
fn a_code_object_says_that_it_cannot_be_replayed() {
    let object = compile(&example("saxpy"), Chip::GFX906, WaveSize::W64, Abi::Hsa).unwrap().code_object().unwrap();
    let report = String::from_utf8(tool("llvm-readelf-22", &["--file-header", "--notes"], object).unwrap()).unwrap();
    assert!(report.contains("gfx906, xnack-, sramecc") && report.contains("--gfx906:xnack-"), "{report}");
}

#[test]
#[ignore = "needs llvm-readelf-22 and llvm-objdump-22"]
fn code_objects_are_read() {
    for wave in WAVES {
        let shader = compile(&example("saxpy"), Chip::GFX1100, wave, Abi::Hsa).unwrap();
        let read =
            |name, option| String::from_utf8(tool(name, &[option], shader.code_object().unwrap()).unwrap()).unwrap();
        let notes = read("llvm-readelf-22", "--notes").split_whitespace().collect::<Vec<_>>().join(" ");
        for expected in [
            "amdhsa.target: amdgcn-amd-amdhsa--gfx1100",
            ".symbol: main.kd",
            ".name: set0_binding1 .offset: 8 .size: 8 .value_kind: global_buffer",
            ".name: push .offset: 16 .size: 8 .value_kind: by_value",
            ".value_kind: hidden_block_count_z",
            &format!(".wavefront_size: {}", wave.lanes()),
        ] {
            assert!(notes.contains(expected), "{expected} is not in {notes}");
        }
        let (disassembly, listing) = (read("llvm-objdump-22", "-d"), shader.listing().unwrap());
        assert!(
            disassembly.contains("<main>:") && mnemonics(&disassembly).starts_with(&mnemonics(&listing)),
            "{disassembly}"
        );
    }
}
