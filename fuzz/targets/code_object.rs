//! A code object, loaded for a dispatch of no workgroups so that its code does not run.
#![no_main]

use std::sync::LazyLock;
use wavec_cases::Case;

const JSON: &str = r#"{
    "shaders": [{"file": "unused.spv"}],
    "buffers": {"data": {"size": 64}},
    "bindings": [{"set": 0, "binding": 0, "type": "STORAGE_BUFFER", "buffer": "data"}],
    "dispatch": [0, 0, 0]
}"#;

static CASE: LazyLock<Case> = LazyLock::new(|| Case::read(&wavec_fuzz::write("case.json", JSON.as_bytes())).unwrap());

libfuzzer_sys::fuzz_target!(|object: &[u8]| {
    drop(CASE.run_code_object(object));
});
