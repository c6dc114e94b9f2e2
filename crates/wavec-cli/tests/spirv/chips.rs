//! What differs between chips where the emulator cannot tell: cache bits, launch conditions and refusals.

use crate::assembler::assemble;
use crate::rig::{module, module_of_size, refusal};
use wavec::abi::Launch;
use wavec::{Chip, Compiler, ErrorKind, Options, Shader, Stage, WaveSize};

fn compile(spirv: &[u8], chip: &'static Chip) -> Shader {
    Compiler::new().compile(spirv, &Options::new(chip)).unwrap()
}

/// The words about caches in the lines that have `pattern`.
fn cache_words(body: &str, chip: &'static Chip, pattern: &str) -> String {
    let listing = compile(&module(body), chip).listing().unwrap();
    let lines: Vec<_> = listing.lines().filter(|line| line.contains(pattern)).collect();
    assert!(!lines.is_empty(), "{listing}");
    let is_about_caches = |word: &&str| ["glc", "dlc", "slc", "inv", "scope:"].iter().any(|part| word.contains(part));
    Vec::from_iter(lines.iter().flat_map(|line| line.split_whitespace()).filter(is_about_caches)).join(" ")
}

/// The expected bits are those in ACO's code for the same accesses.
#[test]
fn coherent_accesses_and_acquires_pass_the_near_caches() {
    let coherent = "Decorate %data Coherent; MemoryBarrier 1u 72u; %result = Not %u32 %a";
    for (chip, load, store, acquire) in [
        (Chip::GFX601, "glc", "glc", "buffer_wbinvl1"),
        (Chip::GFX900, "glc", "glc", "buffer_wbinvl1"),
        (Chip::GFX1030, "glc dlc", "glc", "buffer_gl1_inv buffer_gl0_inv"),
        (Chip::GFX1100, "glc", "", "buffer_gl1_inv buffer_gl0_inv"),
        (Chip::GFX1201, "scope:SCOPE_DEV", "scope:SCOPE_DEV", "global_inv scope:SCOPE_DEV"),
    ] {
        let found = ["buffer_load", "buffer_store", "inv"].map(|pattern| cache_words(coherent, chip, pattern));
        assert_eq!(found, [load, store, acquire], "on {}", chip.name);
        assert_eq!(cache_words("%result = Not %u32 %a", chip, "buffer_"), "", "on {}", chip.name);
    }
}

#[test]
fn narrow_stores_write_through_on_gfx6() {
    let body = "Capability Int8; %u8 = TypeInt 8 0; %byte = TypePointer Function %u8
        %array = Variable (TypePointer Function (TypeArray %u8 2000u)) Function
        Store (AccessChain %byte %array %a) (UConvert %u8 %b); %result = UConvert %u32 (Load %u8 (AccessChain %byte %array %c))";
    assert_eq!([Chip::GFX601, Chip::GFX704].map(|chip| cache_words(body, chip, "store_byte")), ["glc", ""]);
}

#[test]
fn vega_reads_no_scalar_word_that_the_shader_does_not() {
    let word = |index| format!("(Load %u32 (AccessChain %word %other 0u 0u {index}u))");
    let body = format!(
        "%other = Variable (TypePointer StorageBuffer %block) StorageBuffer; Decorate %other NonWritable
        Decorate %other DescriptorSet 0; Decorate %other Binding 1; %results = CompositeConstruct %uvec4 %a {}",
        [1, 2, 3].map(word).join(" ")
    );
    let overreads = |chip| compile(&module(&body), chip).listing().unwrap().contains("s_buffer_load_dwordx4");
    assert_eq!([Chip::GFX900, Chip::GFX90C].map(overreads), [false, true]);
}

#[test]
fn a_large_workgroup_must_run_alone_where_it_could_hang() {
    let must_run_alone = |(chip, size)| match compile(&module_of_size("%result = Not %u32 %a", size), chip).launch {
        Launch::Compute(launch) => launch.must_run_alone,
        _ => unreachable!(),
    };
    let launches = [(Chip::GFX601, 256), (Chip::GFX601, 257), (Chip::GFX704, 1024), (Chip::GFX701, 1024)];
    assert_eq!(launches.map(must_run_alone), [false, true, true, false]);
}

#[test]
fn what_a_chip_lacks_is_refused_by_name() {
    let matrix = "Capability CooperativeMatrixKHR; %C = TypeCooperativeMatrixKHR %u32 3u 16u 16u 2u
        %result = CompositeExtract %u32 (CompositeConstruct %C %a) 0";
    let rays = r#"%result = Not %u32 %a; Capability RayTracingKHR; EntryPoint RayGenerationKHR %main "main""#;
    for (chip, wave, stage, body, message) in [
        (Chip::GFX900, WaveSize::W32, Stage::Compute, "%result = Not %u32 %a", "gfx900 has no wave32"),
        (Chip::GFX1030, WaveSize::W64, Stage::Compute, matrix, "CooperativeMatrixKHR on gfx1030"),
        (Chip::GFX1010, WaveSize::W64, Stage::Ray, rays, "RayTracingKHR on gfx1010"),
    ] {
        let mut options = Options::new(chip);
        (options.wave, options.stage) = (wave, Some(stage));
        let error = refusal(&module(body), &options);
        assert!(error.kind() == ErrorKind::Unsupported && error.to_string().contains(message), "{error}");
    }
}

#[test]
fn a_shader_that_never_ends_compiles_in_each_stage() {
    for stage in ["Vertex", "Fragment"] {
        let spirv = assemble(&format!(
            r#"Capability Shader; MemoryModel 0 1; EntryPoint {stage} %main "main"
            %void = TypeVoid; %main = Function %void 0 (TypeFunction %void); %entry: Branch %again
            %again: LoopMerge %end %again 0; Branch %again; %end: Return; FunctionEnd"#
        ));
        for &chip in Chip::OF_EACH_GENERATION {
            let mut options = Options::new(chip);
            options.debug.validate = true;
            let listing = Compiler::new().compile(&spirv, &options).unwrap().listing().unwrap();
            assert!(listing.contains("s_branch") || listing.contains("s_cbranch"), "{listing}");
        }
    }
}
