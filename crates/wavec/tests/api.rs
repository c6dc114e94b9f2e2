//! The library as a driver sees it.

use wavec::abi::{Abi, ComputeLaunch, DescriptorKind, Launch, Layout};
use wavec::{Chip, Compiler, ErrorKind, Options, Pass, Shader, Source, SpecValue, WaveSize};

const BLUR: &[u8] = include_bytes!("../../../examples/blur.spv");
const COLLATZ: &[u8] = include_bytes!("../../../examples/collatz.spv");
const HISTOGRAM: &[u8] = include_bytes!("../../../examples/histogram.spv");
const SAXPY: &[u8] = include_bytes!("../../../examples/saxpy.spv");
const EXAMPLES: [&[u8]; 4] = [BLUR, COLLATZ, HISTOGRAM, SAXPY];

fn options(change: impl FnOnce(&mut Options)) -> Options {
    let mut options = Options::new(Chip::GFX1100);
    change(&mut options);
    options
}

fn launch(shader: &Shader) -> &ComputeLaunch {
    let Launch::Compute(launch) = &shader.launch else { panic!("it is no compute shader") };
    launch
}

#[test]
fn a_shader_says_how_to_launch_it() {
    let shader = Compiler::new().compile(HISTOGRAM, &options(|options| options.wave = WaveSize::W32)).unwrap();
    assert_eq!((&shader.entry[..], shader.wave, launch(&shader).workgroup_size), ("main", WaveSize::W32, [128, 1, 1]));
    assert_eq!((launch(&shader).lds_size, shader.scratch_per_wave), (40, 0));
    let bindings: Vec<_> =
        shader.layout.bindings.iter().map(|found| (found.binding, found.kind, found.offset)).collect();
    assert_eq!(bindings, [(0, DescriptorKind::StorageBuffer, 0), (1, DescriptorKind::StorageBuffer, 16)]);
    let listing = shader.listing().unwrap();
    assert!(listing.contains("\ts_barrier\n") && listing.contains("\ts_endpgm\n"), "{listing}");
}

#[test]
fn a_specialization_constant_sets_the_workgroup_size() {
    for value in [SpecValue::Bits(256), SpecValue::Integer(256)] {
        let shader = Compiler::new().compile(SAXPY, &options(|options| options.specialization.push((0, value))));
        assert_eq!(launch(&shader.unwrap()).workgroup_size, [256, 1, 1]);
    }
}

/// Inputs that are refused, early and late in a compilation, and whose fault that is.
fn refusals() -> Vec<(Source<'static>, Options, ErrorKind)> {
    let plain = options(|_| ());
    let too_wide = options(|options| options.specialization.push((0, SpecValue::Bits(2048))));
    vec![
        (Source::Spirv(b""), plain.clone(), ErrorKind::Invalid),
        (Source::Spirv(b"#version 460\nvoid main() {}\n"), plain.clone(), ErrorKind::Invalid),
        (Source::Spirv(&COLLATZ[..COLLATZ.len() - 40]), plain.clone(), ErrorKind::Invalid),
        (Source::Hir("shader \"main\" {compute}\nloop @endless"), plain.clone(), ErrorKind::Invalid),
        (Source::Hir("shader \"main\" {fragment}"), plain, ErrorKind::Unsupported),
        (SAXPY.into(), too_wide, ErrorKind::Limit),
        (SAXPY.into(), options(|options| options.entry = Some("other".into())), ErrorKind::Options),
        (SAXPY.into(), options(|options| options.layout = Some(Layout::default())), ErrorKind::Options),
        (BLUR.into(), options(|options| options.abi = Abi::Hsa), ErrorKind::Unsupported),
    ]
}

#[test]
fn errors_are_values_that_say_whose_fault_they_are() {
    for (source, options, kind) in refusals() {
        let error = Compiler::new().compile(source, &options).unwrap_err();
        assert_eq!(error.kind(), kind, "{error}");
    }
    let for_vulkan = Compiler::new().compile(SAXPY, &options(|_| ())).unwrap();
    assert_eq!(for_vulkan.code_object().unwrap_err().kind(), ErrorKind::Options);
}

#[test]
fn a_warm_compiler_gives_what_a_fresh_one_does_even_after_an_error() {
    let variants = [
        options(|_| ()),
        options(|options| options.wave = WaveSize::W32),
        options(|options| (options.debug.validate, options.debug.skip) = (true, Pass::ALL.into())),
    ];
    let jobs: Vec<_> =
        EXAMPLES.iter().flat_map(|spirv| variants.iter().map(move |options| (*spirv, options))).collect();
    let outcome = |compiler: &mut Compiler, index: usize| {
        format!("{:?}", compiler.compile(jobs[index].0, jobs[index].1).unwrap())
    };
    let fresh: Vec<String> = (0..jobs.len()).map(|index| outcome(&mut Compiler::new(), index)).collect();
    let (mut warm, mut random, refusals) = (Compiler::new(), fastrand::Rng::with_seed(1), refusals());
    for _ in 0..300 {
        if let Some((source, options, _)) = refusals.get(random.usize(..2 * refusals.len())) {
            warm.compile(*source, options).unwrap_err();
        }
        let index = random.usize(..jobs.len());
        assert!(outcome(&mut warm, index) == fresh[index], "job {index} differs");
    }
}

#[test]
fn every_thread_gives_the_same_bytes() {
    let compile_all = |mut compiler: Compiler| {
        (EXAMPLES.map(|spirv| compiler.compile(spirv, &options(|_| ())).unwrap().code), compiler)
    };
    let (expected, warm) = compile_all(Compiler::new());
    let threads =
        [warm, Compiler::new(), Compiler::new()].map(|compiler| std::thread::spawn(move || compile_all(compiler).0));
    assert!(threads.into_iter().all(|thread| thread.join().unwrap() == expected));
}

#[test]
fn validating_does_not_change_the_code() {
    for spirv in EXAMPLES {
        let code = |validate| {
            Compiler::new().compile(spirv, &options(|options| options.debug.validate = validate)).unwrap().code
        };
        assert_eq!(code(true), code(false));
    }
}

#[test]
fn a_file_that_was_cut_short_is_refused() {
    let (mut compiler, options) = (Compiler::new(), options(|_| ()));
    for length in 0..COLLATZ.len() {
        let error = compiler.compile(&COLLATZ[..length], &options).expect_err("it is incomplete");
        assert_ne!(error.kind(), ErrorKind::Internal, "{length}: {error}");
    }
}
