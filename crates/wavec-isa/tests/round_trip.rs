//! Every row of the table, with random legal operands and fields, through the encoder, the decoder and LLVM.

use std::{collections::HashSet, fs, process::Command};

use wavec_isa::{Chip, Decoded, Features, Form, Format, Inst, Kind, Op, Operand, WaveSize};

/// A chip of each generation, and those with opcodes of their own.
const CHIPS: [&str; 10] =
    ["gfx601", "gfx704", "gfx803", "gfx900", "gfx906", "gfx1012", "gfx1030", "gfx1100", "gfx1150", "gfx1201"];
const SAMPLES_PER_FORM: usize = 24;

fn targets() -> impl Iterator<Item = (&'static Chip, WaveSize)> {
    CHIPS
        .into_iter()
        .map(|name| Chip::find(name).unwrap())
        .flat_map(|chip| chip.wave_sizes().iter().map(move |&wave| (chip, wave)))
}

fn encode(chip: &Chip, wave: WaveSize, decoded: &Decoded) -> Vec<u32> {
    let mut words = Vec::new();
    match &decoded.partner {
        Some(partner) => wavec_isa::encode_dual(chip, &decoded.inst, partner, &mut words),
        None => wavec_isa::encode(chip, wave, &decoded.inst, &mut words),
    }
    .unwrap();
    words
}

fn is_legal(chip: &Chip, wave: WaveSize, decoded: &Decoded) -> bool {
    match &decoded.partner {
        Some(partner) => wavec_isa::check_dual(chip, wave, &decoded.inst, partner).is_ok(),
        None => wavec_isa::check(chip, wave, &decoded.inst).is_ok(),
    }
}

/// Five words that start with `op`.
fn seed(chip: &Chip, op: Op, form: Form) -> Option<Vec<u32>> {
    let plain = |kind| if kind == Kind::Mask { Operand::VCC_LO } else { Operand::vgpr(0, 1) };
    let mut inst = Inst { form, ..Inst::new(op, &op.info().dst.map(plain), &op.info().src.map(plain)) };
    if op.info().format == Format::Smem {
        inst.src[1] = Operand::NONE;
    }
    let mut words = Vec::new();
    wavec_isa::encode(chip, WaveSize::W64, &inst, &mut words).ok()?;
    words.resize(5, 0);
    Some(words)
}

fn mutated(seed: &[u32], random: &mut fastrand::Rng) -> Vec<u32> {
    let rounds = random.usize(1..5);
    let mut sparse = || (0..rounds).fold(u32::MAX, |bits, _| bits & random.u32(..));
    let mut words = vec![seed[0] ^ sparse() & 0x01ff_ffff, seed[1] ^ sparse(), seed[2] ^ sparse(), sparse(), sparse()];
    // Literals, DPP, SDWA, inline floats and null would be rare otherwise.
    if random.bool() {
        let (word, shift) = random.choice([(0, 0), (1, 0), (1, 0), (1, 9), (1, 18), (1, 16)]).unwrap();
        let code = random.choice([255, 255, 250, 249, 249, 233, 234, 242, 248, 193, 124, 125]).unwrap();
        words[word] = words[word] & !(0x1ff << shift) | code << shift;
    }
    words
}

fn samples(chip: &Chip, wave: WaveSize) -> Vec<Decoded> {
    let mut random = fastrand::Rng::with_seed(wave.lanes().into());
    let mut samples = Vec::new();
    for &op in Op::ALL.iter().filter(|&&op| chip.has(op)) {
        let before = samples.len();
        for seed in [Form::Shortest, Form::Long].into_iter().filter_map(|form| seed(chip, op, form)) {
            let candidates = (0..20_000).map(|_| wavec_isa::decode(chip, wave, &mutated(&seed, &mut random)));
            let legal = candidates.flatten().filter(|decoded| decoded.inst.op == op && is_legal(chip, wave, decoded));
            samples.extend(legal.take(SAMPLES_PER_FORM));
        }
        assert!(samples.len() > before, "no legal form of {op} on {}", chip.name);
    }
    let pairs = (0..20_000).map(|_| [0xc800_0000 | random.u32(..1 << 26), random.u32(..), random.u32(..)]);
    samples.extend(
        pairs
            .flat_map(|words| wavec_isa::decode(chip, wave, &words))
            .filter(|pair| pair.partner.is_some() && is_legal(chip, wave, pair)),
    );
    samples
}

#[test]
fn names_are_unique_and_commuting_twice_changes_nothing() {
    assert_eq!(Op::ALL.iter().map(|op| op.name()).collect::<HashSet<_>>().len(), Op::ALL.len());
    for &op in Op::ALL {
        assert_eq!(Op::from_name(op.name()), Some(op));
        if let Some(other) = op.commuted() {
            assert_eq!(other.commuted(), Some(op));
            assert_eq!((op.info().src[0], op.info().src[1]), (other.info().src[1], other.info().src[0]), "{op}");
        }
    }
    assert_eq!(Op::v_cmp_lt_f32.commuted(), Some(Op::v_cmp_gt_f32));
}

#[test]
fn decoding_undoes_encoding() {
    for (chip, wave) in targets() {
        for sample in samples(chip, wave) {
            let words = encode(chip, wave, &sample);
            let again = wavec_isa::decode(chip, wave, &words).unwrap();
            let text = |decoded: Decoded| format!("{}: {}", chip.name, decoded.display(chip));
            assert_eq!((text(again), again.dwords), (text(sample), words.len()));
            assert_eq!((again.inst.dst, again.inst.src), (sample.inst.dst, sample.inst.src), "{sample}");
            assert_eq!(encode(chip, wave, &again), words, "{sample}");
            assert!(wavec_isa::decode(chip, wave, &words[..words.len() - 1]).is_err(), "{sample}");
        }
    }
}

#[test]
fn any_words_give_a_listing_or_an_error() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut words = || [(); 3].map(|()| random.u32(..));
    for (chip, wave) in targets() {
        let listed = (0..20_000).filter(|_| wavec_isa::listing(chip, wave, &words()).is_ok()).count();
        assert!(listed > 200 && listed < 19_800, "{listed}");
    }
}

/// The bytes of each line, or the assembler's complaints.
fn assemble(chip: &Chip, wave: WaveSize, text: &str) -> Result<Vec<Vec<u8>>, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, text).unwrap();
    let mut command = Command::new("llvm-mc-22");
    command.args([
        "-triple=amdgcn",
        &format!("-mcpu={}", chip.name),
        "-show-encoding",
        &format!("-mattr=+wavefrontsize{}", wave.lanes()),
    ]);
    if chip.supports(Features::TRUE16) {
        command.arg("-mattr=+real-true16");
    }
    let output = command.arg(file.path()).output().expect("llvm-mc-22 is installed");
    if !output.status.success() {
        return Err(String::from_utf8(output.stderr).unwrap());
    }
    let byte = |text: &str| u8::from_str_radix(&text[2..4], 16).unwrap();
    let lines = str::from_utf8(&output.stdout).unwrap().lines();
    Ok(lines.filter_map(|line| Some(line.split_once("encoding: [")?.1.split(',').map(byte).collect())).collect())
}

#[test]
#[ignore = "needs llvm-mc-22"]
fn llvm_assembles_every_row_to_the_same_bytes() {
    let failures: String = targets()
        .filter_map(|(chip, wave)| Some(format!("== {}, {wave:?}\n{}", chip.name, compare(chip, wave).err()?)))
        .collect();
    assert!(failures.is_empty(), "{failures}");
}

fn compare(chip: &Chip, wave: WaveSize) -> Result<(), String> {
    let samples = samples(chip, wave);
    let text: String = samples.iter().map(|sample| format!("{}\n", sample.display(chip))).collect();
    let theirs = assemble(chip, wave, &text)?;
    assert_eq!(theirs.len(), samples.len());
    let differences = samples.iter().zip(theirs).filter_map(|(sample, theirs)| {
        let ours: Vec<u8> = encode(chip, wave, sample).into_iter().flat_map(u32::to_le_bytes).collect();
        (ours != theirs).then(|| format!("{}: ours {ours:02x?}, LLVM's {theirs:02x?}\n", sample.display(chip)))
    });
    let differences: String = differences.collect();
    if differences.is_empty() { Ok(()) } else { Err(differences) }
}

#[test]
#[ignore = "needs llvm-mc-22"]
fn llvm_gives_each_chip_the_same_machine_number() {
    const FLAGS_IN_ELF_HEADER: usize = 48;
    for chip in Chip::ALL {
        let arguments = ["-triple=amdgcn", "-filetype=obj", &format!("-mcpu={}", chip.name)];
        let object = Command::new("llvm-mc-22").args(arguments).output().expect("llvm-mc-22 is installed").stdout;
        assert_eq!(u32::from(object[FLAGS_IN_ELF_HEADER]), chip.elf_machine, "{}", chip.name);
    }
}
