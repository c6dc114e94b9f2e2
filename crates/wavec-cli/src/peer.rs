//! Has RADV and ACO compile a case's shader, through the `aco-peer` program.

use crate::arguments::Compilation;
use crate::failure::Failure;
use serde_json::Value;
use std::path::Path;
use std::process::Command;
use wavec_cases::{Case, Program};

pub fn compile(peer: &Path, case: &Case, compilation: &Compilation) -> Result<Program, Failure> {
    let folder = tempfile::tempdir().map_err(|cause| Failure::Refused(format!("no temporary folder: {cause}")))?;
    let mut command = Command::new(peer);
    command.args(["--target", compilation.target.name, "--wave", &compilation.wave.lanes().to_string()]);
    command.args(["--repeat", "1", "--entry", &case.entry, "--code"]).arg(folder.path());
    for (id, bits) in &case.specialization {
        command.args(["--spec", &format!("{id}={bits:#x}")]);
    }
    let output = command.arg("--").arg(&case.shader).output().map_err(|cause| Failure::refused(peer, cause))?;

    let report: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
    let (Some(launch), Some(code)) = (report["launch"].as_str(), report["code"].as_str()) else {
        let messages = String::from_utf8_lossy(&output.stderr);
        let cause = report["error"].as_str().unwrap_or(messages.trim());
        return Err(Failure::refused(&case.shader, format_args!("{} made no code: {cause}", peer.display())));
    };
    Program::from_aco_peer(compilation.target, launch.as_ref(), code.as_ref())
        .map_err(|error| Failure::Refused(error.to_string()))
}
