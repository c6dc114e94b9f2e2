//! The command, as its users run it.

mod failures;
mod outputs;
mod results;

use std::fs;
use std::process::{Command, Output};
use tempfile::TempDir;

const CASE: &str = r#"{
  "shaders": [{"file": "shader.spv"}],
  "waves": [64],
  "buffers": {"out": {"size": 3}},
  "dispatch": [1, 1, 1]
}"#;

/// A folder to run the command in, with a case whose shader is not SPIR-V.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("case.json", CASE);
        folder.write("shader.spv", "#version 460\n");
        folder
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> Option<Vec<u8>> {
        fs::read(self.0.path().join(name)).ok()
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_wavec"));
        command.args(line.split_whitespace()).current_dir(self.0.path());
        command
    }

    /// Runs `wavec line`, which must exit with `status` and say `message`.
    #[track_caller]
    fn expect(&self, line: &str, status: i32, message: &str) -> Output {
        let output = self.command(line).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(status) && said.contains(message), "{line}: {}: {said}", output.status);
        output
    }
}
