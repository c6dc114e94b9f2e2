//! Round trips of compiled shaders, and what bad text gives.

use crate::analysis::Facts;
use crate::tests::{options, renumbered, shader};
use crate::{Compiler, ErrorKind, Options, Source, Stage, WaveSize, text};
use fastrand::Rng;

const EXAMPLES: [&[u8]; 4] = [
    include_bytes!("../../../../examples/blur.spv"),
    include_bytes!("../../../../examples/collatz.spv"),
    include_bytes!("../../../../examples/histogram.spv"),
    include_bytes!("../../../../examples/saxpy.spv"),
];

fn reprinted_hir(hir: &str, wave: WaveSize) -> String {
    let (function, mut facts) = (text::hir::parse(hir).unwrap().function, Facts::default());
    facts.analyze(&function, &crate::Options { wave, ..crate::tests::options() });
    text::hir::function(&function, &facts).to_string()
}

/// Only the numbers of values may change, and they do so once.
fn assert_reprints(text: &str, reprinted: impl Fn(&str) -> String) {
    let once = reprinted(text);
    renumbered(text).lines().zip(renumbered(&once).lines()).for_each(|(old, new)| assert_eq!(old, new));
    assert_eq!(text.lines().count(), once.lines().count());
    assert!(reprinted(&once) == once);
}

/// A compute shader's HIR also compiles again, and that of other stages is refused.
fn assert_round_trips(spirv: &[u8], options: &Options) {
    let mut compiler = Compiler::new();
    let hir = compiler.hir_text(spirv, options).unwrap();
    assert_reprints(&hir, |hir| reprinted_hir(hir, options.wave));
    let mir = compiler.mir_text(spirv, options).unwrap();
    assert_reprints(&mir, |mir| text::mir::program(&text::mir::parse(mir).unwrap()).to_string());
    let is_compute = text::hir::parse(&hir).unwrap().function.interface.stage == Stage::Compute;
    let refusal = compiler.compile(Source::Hir(&hir), options).err().map(|error| error.kind());
    assert_eq!(refusal, (!is_compute).then_some(ErrorKind::Unsupported));
}

#[test]
fn the_examples_round_trip() {
    for wave in [WaveSize::W32, WaveSize::W64] {
        EXAMPLES.iter().for_each(|spirv| assert_round_trips(spirv, &Options { wave, ..options() }));
    }
}

#[test]
#[ignore = "needs the shaders that the file $WAVEC_SHADERS lists"]
fn listed_shaders_round_trip() {
    let list = std::fs::read_to_string(std::env::var_os("WAVEC_SHADERS").expect("WAVEC_SHADERS is set")).unwrap();
    assert!(!list.is_empty());
    for file in list.lines() {
        println!("{file}");
        assert_round_trips(&std::fs::read(file).unwrap(), &Options { wave: WaveSize::W64, ..options() });
    }
}

#[test]
fn graphics_operations_and_odd_names_round_trip() {
    let hir = r#"
        shader "a\20\22b\22\3b\c3\a9" {fragment}
        block @0 {discard}
          %1 = interpolate:b16 $primitive_mask, $v0, $v1 {slot=3 channel=2 part=1} ; divergent
          %2 = fmul:b16 %1, 0.5:b16 {precise} ; divergent
          %3 = pack:b32 %2, undef:b16 ; divergent
          %4 = derivative:b32 %3 {fine_y} ; divergent
          export %4, undef, -1, 0x3f800000 {target=1 done}
          exit
        end @0"#;
    let without_comments = |text: &str| -> String {
        renumbered(text).lines().map(|line| line.split(" ;").next().unwrap().to_owned() + "\n").collect()
    };
    assert_eq!(text::hir::parse(hir).unwrap().function.interface.entry_name, "a \"b\";é");
    assert_eq!(without_comments(&reprinted_hir(hir, WaveSize::W32)), without_comments(hir));
}

#[test]
fn errors_name_the_word_its_line_and_its_column() {
    for (line, message) in [
        ("%a = mull:b32 1, 2", "`mull:b32`: there is no such operation (at line 5, column 14)"),
        ("%a = mul:b33 1, 2", "there is no such type"),
        ("%a = mul 1, 2", "one `%name` and a `:type`"),
        ("%a = mul:b32 1", "it takes 2 arguments"),
        ("%a = mul:b32 1, %b", "`%b`: there is no such value (at line 5, column 25)"),
        ("%a = mul:b32 1, 4294967296", "no value, input or constant"),
        ("%a = mul:b32 1, true", "`mul:b32`: its arguments are [B32, Bool], not [B32, B32] (at line 5, column 14)"),
        ("%lane = not:b32 1", "defined twice"),
        ("%a = not:b32 1 {fast}", "`fast`: this attribute is unknown here"),
        ("%a = not:b32 1 {precise", "does not end with `}`"),
        ("%a = extract:b32 %buffer {index=-1}", "`index=-1`: this is no number in range"),
        ("%a = load:b32 %buffer, 0 {b32 align=4}", "one of the attributes buffer, global"),
        ("end @x", "no such scope has been opened"),
        ("loop", "an `@name` has to follow"),
        ("%a =", "no operation"),
    ] {
        let error = Compiler::new().compile(Source::Hir(&shader(line)), &options()).unwrap_err();
        assert!(error.kind() == ErrorKind::Invalid && error.to_string().contains(message), "{line}: {error}");
    }
    let error = text::mir::parse("s_endpgm\n  %v0 = v_not_b32 %v1x2[2]").unwrap_err();
    assert_eq!(error.to_string(), "`%v1x2[2]`: this is no operand (at line 2, column 19)");
}

#[test]
fn the_way_that_a_file_is_saved_does_not_matter() {
    let hir = Compiler::new().hir_text(EXAMPLES[0], &options()).unwrap();
    let code = |text: &str| Compiler::new().compile(Source::Hir(text), &options()).unwrap().code;
    for saved in [format!("\u{feff}{hir}"), hir.replace('\n', " \r\n"), hir.replace('\n', "\r"), hir.replace(' ', "\t")]
    {
        assert_eq!(code(&saved), code(&hir));
    }
}

/// Replaces a word by another of the text or by an odd one, drops it, or moves a line.
fn mistyped(text: &str, random: &mut Rng) -> String {
    let mut lines: Vec<Vec<&str>> = text.lines().map(|line| line.split_whitespace().collect()).collect();
    let (line, other) = (random.usize(..lines.len()), random.usize(..lines.len()));
    let odd = ["", "undef", "true", "false", "0", "-1", "0xffffffff", "é", "{", "}", "=", "offset=-4", "$wave"];
    let words = if random.bool() { &lines[other][..] } else { &odd[..] };
    let word = random.choice(words).copied();
    match (word, lines[line].len()) {
        (Some(word), length @ 1..) if random.u8(..4) > 0 => lines[line][random.usize(..length)] = word,
        _ => lines.swap(line, other),
    }
    lines.iter().map(|line| line.join(" ") + "\n").collect()
}

#[test]
fn mistyped_text_compiles_or_is_refused() {
    let (mut compiler, random, mut compiled) = (Compiler::new(), &mut Rng::with_seed(1), 0);
    for spirv in EXAMPLES {
        let (hir, mir) = (compiler.hir_text(spirv, &options()).unwrap(), compiler.mir_text(spirv, &options()).unwrap());
        for _ in 0..2000 {
            let hir = mistyped(&hir, random);
            match compiler.compile(Source::Hir(&hir), &options()) {
                Ok(_) => compiled += 1,
                Err(error) => assert_ne!(error.kind(), ErrorKind::Internal, "{error}\n{hir}"),
            }
            if let Err(error) = text::mir::parse(&mistyped(&mir, random)) {
                assert!(error.to_string().contains("(at line "), "{error}");
            }
        }
    }
    assert!((500..7500).contains(&compiled), "{compiled}");
}
