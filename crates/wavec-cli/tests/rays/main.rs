//! Runs the ray-tracing cases through the command, and compares with what lavapipe recorded.

use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const RECORDED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/rays/recorded");

fn words(file: &Path) -> Vec<u32> {
    fs::read(file).unwrap().as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

fn agree(expectation: &Value, expected: u32, actual: u32) -> bool {
    let (Some(absolute), Some(relative)) = (expectation["abs"].as_f64(), expectation["rel"].as_f64()) else {
        return expected == actual;
    };
    let [expected, actual] = [expected, actual].map(|bits| f64::from(f32::from_bits(bits)));
    (expected - actual).abs() <= absolute + relative * expected.abs()
}

fn check(file: &Path, target: &str, wave: &str) -> Result<(), String> {
    let out = tempfile::tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_wavec"));
    command.arg("run").arg(file).args(["--target", target, "--wave", wave, "--out"]).arg(out.path());
    let output = command.output().unwrap();
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).trim().into());
    }
    let case: Value = serde_json::from_slice(&fs::read(file).unwrap()).unwrap();
    for (name, expectation) in case["expect"].as_object().unwrap() {
        let expected = words(&Path::new(RECORDED).join(expectation["file"].as_str().unwrap()));
        let actual = words(&out.path().join(format!("{name}.bin")));
        assert_eq!(expected.len(), actual.len());
        let wrong: Vec<_> = (0..actual.len()).filter(|&at| !agree(expectation, expected[at], actual[at])).collect();
        if let Some(&at) = wrong.first() {
            return Err(format!("{name}[{at}] is {:#x}, not {:#x}; {} differ", actual[at], expected[at], wrong.len()));
        }
    }
    Ok(())
}

fn recorded() -> Vec<PathBuf> {
    let files = fs::read_dir(RECORDED).unwrap().map(|entry| entry.unwrap().path());
    let mut cases: Vec<_> = files.filter(|file| file.is_file()).collect();
    cases.sort();
    assert!(cases.len() >= 40, "only {} cases were found", cases.len());
    cases
}

fn check_all(cases: &[PathBuf], target: &str, wave: &str) {
    let failure = |file: &Path| Some(format!("{}: {}", file.file_stem()?.display(), check(file, target, wave).err()?));
    let failures: Vec<_> = cases.iter().filter_map(|file| failure(file)).collect();
    assert!(failures.is_empty(), "{} of {} cases fail:\n{}", failures.len(), cases.len(), failures.join("\n"));
}

#[test]
fn recorded_cases_pass_on_gfx1030() {
    check_all(&recorded(), "gfx1030", "32");
    check_all(&recorded(), "gfx1030", "64");
}

#[test]
fn recorded_cases_pass_on_gfx1100() {
    check_all(&recorded(), "gfx1100", "32");
    check_all(&recorded(), "gfx1100", "64");
}

#[test]
fn recorded_cases_pass_on_gfx1150() {
    check_all(&recorded(), "gfx1150", "32");
    check_all(&recorded(), "gfx1150", "64");
}

#[test]
fn recorded_cases_pass_on_gfx1201() {
    check_all(&recorded(), "gfx1201", "32");
    check_all(&recorded(), "gfx1201", "64");
}

#[test]
fn queries_pass_on_the_chips_that_cannot_intersect() {
    let mut queries = recorded();
    queries.retain(|file| !fs::read_to_string(file).unwrap().contains("\"trace\""));
    assert!(queries.len() >= 16, "only {} queries were found", queries.len());
    for target in ["gfx601", "gfx704", "gfx803", "gfx900", "gfx1010"] {
        check_all(&queries, target, "64");
    }
    check_all(&queries, "gfx1010", "32");
}
