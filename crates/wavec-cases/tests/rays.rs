//! Reads bad scenes and ray dispatches. The good ones run with the compiler, in `wavec-cli`.

use serde_json::{Value, json};
use spirv::ExecutionModel;
use wavec_cases::Case;

/// A module that has nothing but its entry point.
fn module(stage: ExecutionModel) -> Vec<u8> {
    let header = [spirv::MAGIC_NUMBER, 0x10500, 0, 2, 0];
    let entry_point = [5 << 16 | spirv::Op::EntryPoint as u32, stage as u32, 1, u32::from_le_bytes(*b"main"), 0];
    [header, entry_point].as_flattened().iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// The error for a good case and scene in which the value at a JSON pointer is replaced.
fn error(pointer: &str, value: Value) -> Option<String> {
    let mut files = json!({
        "case": {
            "shaders": [{"file": "generation.spv"}, {"file": "miss.spv"}],
            "scenes": {"world": {"file": "scene.json"}},
            "buffers": {"table": {"size": 8}},
            "pointers": {"table": ["world"]},
            "bindings": [{"set": 0, "binding": 0, "type": "ACCELERATION_STRUCTURE_KHR", "scene": "world"}],
            "trace": {
                "size": [1, 1, 1],
                "recursion": 1,
                "groups": [{"general": 0}, {"general": 1}],
                "generation": [{"group": 0}],
                "miss": [{"group": 1}],
            },
        },
        "scene": {
            "meshes": {"cube": [{"boxes": [[0, 0, 0, 1, 1, 1]]}, {}]},
            "instances": [{"mesh": "cube"}],
        },
    });
    *files.pointer_mut(pointer).unwrap() = value;
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in [
        ("case.json", files["case"].to_string().into()),
        ("scene.json", files["scene"].to_string().into()),
        ("generation.spv", module(ExecutionModel::RayGenerationKHR)),
        ("miss.spv", module(ExecutionModel::MissKHR)),
    ] {
        std::fs::write(folder.path().join(name), bytes).unwrap();
    }
    Case::read(&folder.path().join("case.json")).err().map(|error| error.to_string())
}

#[test]
fn errors_name_the_cause_and_the_place() {
    assert_eq!(error("/case/trace/recursion", json!(31)), None);
    let flat = [1, 0, 0, 0, 0, 1, 0, 0, 1, 1, 0, 0];
    for (pointer, value, message) in [
        ("/case/trace/recursion", json!(32), "trace.recursion: more than the limit"),
        ("/case/trace/size", json!([65536, 65536, 1]), "trace.size: more than the limit"),
        ("/case/trace/groups/1", json!({"general": 2}), "trace.groups[1]: there is no shader 2"),
        ("/case/trace/groups/1", json!({"any_hit": 1}), "trace.groups[1]: shader 1 is of the MissKHR stage"),
        ("/case/trace/groups/1", json!({"general": 1, "any_hit": 1}), "has no other shader"),
        ("/case/trace/miss/0", json!({"group": 0}), "trace.miss[0]: there is no miss group 0"),
        ("/case/trace/miss/0", json!({"data": "00".repeat(1 << 14)}), "trace.miss[0]: more than the limit"),
        ("/case/trace/generation/0", json!({}), "\"group\" is missing"),
        ("/case/bindings/0/scene", json!("moon"), "bindings[0]: there is no scene \"moon\""),
        ("/case/pointers/table", json!(["world", "table"]), "pointers[\"table\"]: the buffer is too small"),
        ("/case/scenes/world/file", json!("gone.json"), "gone.json: "),
        ("/scene/instances/0/mesh", json!("ball"), "scene.json: instances[0]: there is no mesh \"ball\""),
        ("/scene/instances/0", json!({"mesh": "cube", "transform": flat}), "the transform has no inverse"),
        ("/scene/instances/0", json!({"mesh": "cube", "custom_index": 1 << 24}), "have 24 bits"),
        ("/scene/meshes/cube/1", json!({"triangles": [flat[..9]]}), "either triangles or boxes"),
    ] {
        let error = error(pointer, value).unwrap_or_default();
        assert!(error.contains("case.json: ") && error.contains(message), "{pointer}: {error}");
    }
}
