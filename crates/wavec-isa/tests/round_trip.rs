//! Every row of the table, with random legal operands and fields, through the encoder, the decoder and LLVM.

use std::{collections::HashSet, fs, process::Command};

use wavec_isa::{Chip, Decoded, Form, Inst, Kind, Op, Operand, WaveSize};

const CHIP: &Chip = Chip::GFX1100;
const WAVES: [WaveSize; 2] = [WaveSize::W32, WaveSize::W64];
const SAMPLES_PER_FORM: usize = 24;

fn encode(wave: WaveSize, decoded: &Decoded) -> Vec<u32> {
    let mut words = Vec::new();
    match &decoded.partner {
        Some(partner) => wavec_isa::encode_dual(CHIP, &decoded.inst, partner, &mut words),
        None => wavec_isa::encode(CHIP, wave, &decoded.inst, &mut words),
    }
    .unwrap();
    words
}

fn is_legal(wave: WaveSize, decoded: &Decoded) -> bool {
    match &decoded.partner {
        Some(partner) => wavec_isa::check_dual(CHIP, wave, &decoded.inst, partner).is_ok(),
        None => wavec_isa::check(CHIP, wave, &decoded.inst).is_ok(),
    }
}

/// Three words that start with `op`.
fn seed(op: Op, form: Form) -> Option<Vec<u32>> {
    let plain = |kind| if kind == Kind::Mask { Operand::VCC_LO } else { Operand::vgpr(0, 1) };
    let inst = Inst { form, ..Inst::new(op, &op.info().dst.map(plain), &op.info().src.map(plain)) };
    let mut words = Vec::new();
    wavec_isa::encode(CHIP, WaveSize::W32, &inst, &mut words).ok()?;
    words.resize(3, 0);
    Some(words)
}

fn mutated(seed: &[u32], random: &mut fastrand::Rng) -> Vec<u32> {
    let rounds = random.usize(1..5);
    let mut sparse = || (0..rounds).fold(u32::MAX, |bits, _| bits & random.u32(..));
    let mut words = vec![seed[0] ^ sparse() & 0x01ff_ffff, seed[1] ^ sparse(), sparse()];
    // Literals, DPP, inline floats and null would be rare otherwise.
    if random.bool() {
        let (word, shift) = random.choice([(0, 0), (1, 0), (1, 0), (1, 9), (1, 18), (1, 16)]).unwrap();
        let code = random.choice([255, 255, 250, 233, 234, 242, 248, 193, 124]).unwrap();
        words[word] = words[word] & !(0x1ff << shift) | code << shift;
    }
    words
}

fn samples(wave: WaveSize) -> Vec<Decoded> {
    let mut random = fastrand::Rng::with_seed(wave.lanes().into());
    let mut samples = Vec::new();
    for &op in Op::ALL.iter().filter(|&&op| CHIP.has(op) && op != Op::s_setreg_imm32_b32) {
        let before = samples.len();
        for seed in [Form::Shortest, Form::Long].into_iter().filter_map(|form| seed(op, form)) {
            let candidates = (0..20_000).map(|_| wavec_isa::decode(CHIP, wave, &mutated(&seed, &mut random)));
            let legal = candidates.flatten().filter(|decoded| decoded.inst.op == op && is_legal(wave, decoded));
            samples.extend(legal.take(SAMPLES_PER_FORM));
        }
        assert!(samples.len() > before, "no legal form of {op}");
    }
    let pairs = (0..20_000).map(|_| [0xc800_0000 | random.u32(..1 << 26), random.u32(..), random.u32(..)]);
    samples.extend(pairs.flat_map(|words| wavec_isa::decode(CHIP, wave, &words)).filter(|pair| is_legal(wave, pair)));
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
    for wave in WAVES {
        for sample in samples(wave) {
            let words = encode(wave, &sample);
            let again = wavec_isa::decode(CHIP, wave, &words).unwrap();
            assert_eq!((again.to_string(), again.dwords), (sample.to_string(), words.len()));
            assert_eq!((again.inst.dst, again.inst.src), (sample.inst.dst, sample.inst.src), "{sample}");
            assert_eq!(encode(wave, &again), words, "{sample}");
            assert!(wavec_isa::decode(CHIP, wave, &words[..words.len() - 1]).is_err(), "{sample}");
        }
    }
}

#[test]
fn any_words_give_a_listing_or_an_error() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut words = || [(); 3].map(|()| random.u32(..));
    let listed = (0..100_000).filter(|_| wavec_isa::listing(CHIP, WaveSize::W64, &words()).is_ok()).count();
    assert!(listed > 1000 && listed < 99_000, "{listed}");
}

/// The bytes of each line, or the assembler's complaints.
fn assemble(wave: WaveSize, text: &str) -> Result<Vec<Vec<u8>>, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, text).unwrap();
    let mut command = Command::new("llvm-mc-22");
    command.args([
        "-triple=amdgcn",
        "-mcpu=gfx1100",
        "-show-encoding",
        &format!("-mattr=+wavefrontsize{}", wave.lanes()),
    ]);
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
    for wave in WAVES {
        let samples = samples(wave);
        let text: String = samples.iter().map(|sample| format!("{sample}\n")).collect();
        let theirs = assemble(wave, &text).unwrap_or_else(|complaints| panic!("{complaints}"));
        assert_eq!(theirs.len(), samples.len());
        let differences = samples.iter().zip(theirs).filter_map(|(sample, theirs)| {
            let ours: Vec<u8> = encode(wave, sample).into_iter().flat_map(u32::to_le_bytes).collect();
            (ours != theirs).then(|| format!("{sample}: ours {ours:02x?}, LLVM's {theirs:02x?}\n"))
        });
        let differences: String = differences.collect();
        assert!(differences.is_empty(), "{differences}");
    }
}
