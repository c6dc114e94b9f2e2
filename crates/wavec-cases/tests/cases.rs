//! Reads good and bad cases, and runs them with programs that are encoded here.

use serde_json::{Value, json};
use tempfile::TempDir;
use wavec_cases::{Binding, Case, DescriptorKind, Error, Program, UserSgpr};
use wavec_isa::{Chip, Dim, Fields, Image, Inst, Memory, Op, Operand, WaveSize};

/// Reads `text` as a case, beside a file `data.bin`.
fn read(text: &str, data: &[u8]) -> Result<Case, Error> {
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join("data.bin"), data).unwrap();
    std::fs::write(folder.path().join("case.json"), text).unwrap();
    Case::read(&folder.path().join("case.json"))
}

/// A case with a buffer of 16 bytes at binding 0, and `changes` in place of its own keys.
fn case(changes: &Value) -> String {
    let mut case = json!({
        "shaders": [{"file": "shader.spv", "spec": {"3": "0x40"}}],
        "buffers": {"out": {"size": 16}},
        "bindings": [out()],
        "dispatch": [1, 1, 1],
    });
    case.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    case.to_string()
}

fn out() -> Value {
    json!({"set": 0, "binding": 0, "type": "STORAGE_BUFFER", "buffer": "out"})
}

fn bytes(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn set(register: Operand, value: u32) -> Inst {
    let op = if register.is_vgpr() { Op::v_mov_b32 } else { Op::s_mov_b32 };
    Inst { literal: value, ..Inst::new(op, &[register], &[Operand::LITERAL]) }
}

const RESULT: Operand = Operand::vgpr(0, 4);
const IMAGE: Operand = Operand::sgpr(16, 8);
const SAMPLER: Operand = Operand::sgpr(28, 4);

/// Loads the descriptors of bindings 0 and 1, runs `body`, and stores [`RESULT`] in binding 0.
fn program(body: &[Inst]) -> Program {
    let (chip, wave, buffer) = (Chip::GFX1100, WaveSize::W32, Operand::sgpr(8, 4));
    let load = |op, result, offset| Inst {
        fields: Fields::Memory(Memory { offset, ..Memory::default() }),
        ..Inst::new(op, &[result], &[Operand::sgpr(2, 2), Operand::NULL])
    };
    let wait = Inst::immediate(Op::s_waitcnt, 0);
    let start = [
        set(Operand::sgpr(3, 1), 0xffff_8000),
        load(Op::s_load_b128, buffer, 0),
        load(Op::s_load_b512, Operand::sgpr(16, 16), 32),
        wait,
    ];
    let store = Inst::new(Op::buffer_store_b128, &[], &[buffer, Operand::NONE, Operand::int(0), RESULT]);
    let mut words = Vec::new();
    for inst in [&start, body, &[wait, store, Inst::immediate(Op::s_endpgm, 0)]].concat() {
        wavec_isa::encode(chip, wave, &inst, &mut words).unwrap();
    }
    let binding = |binding, kind, offset, stride| Binding { set: 0, binding, kind, count: 1, offset, stride };
    Program {
        chip,
        wave,
        code: words.into_iter().flat_map(u32::to_le_bytes).collect(),
        workgroup: [1; 3],
        rsrc: [1, 3 << 1, 0],
        scratch_per_wave: 0,
        user_sgprs: vec![UserSgpr::Push(4), UserSgpr::GroupCount(1), UserSgpr::Set(0)],
        bindings: vec![
            binding(0, DescriptorKind::StorageBuffer, 0, 16),
            binding(1, DescriptorKind::CombinedImageSampler, 32, 64),
        ],
    }
}

#[test]
fn user_sgprs_and_ranges_reach_the_shader() {
    let binding = json!({"set": 0, "binding": 0, "type": "STORAGE_BUFFER", "buffer": "out", "offset": 4, "range": 8});
    let case =
        read(&case(&json!({"push": "0000000078563412", "dispatch": [1, 3, 1], "bindings": [binding]})), &[]).unwrap();
    assert_eq!((&*case.shaders[0].entry, &case.shaders[0].specialization[..]), ("main", &[(3, 0x40)][..]));
    let copies = [0, 1].map(|index| Inst::new(Op::v_mov_b32, &[Operand::vgpr(index, 1)], &[Operand::sgpr(index, 1)]));
    assert_eq!(
        case.run(&program(&copies)).unwrap()["out"],
        [0, 0, 0, 0, 0x78, 0x56, 0x34, 0x12, 3, 0, 0, 0, 0, 0, 0, 0]
    );
}

/// Samples a one-channel image whose texels count up from zero.
fn sample(op: Op, dim: Dim, sampler: &Value, address: &[f32]) -> Vec<u8> {
    let (view, layers, levels, texels) = if dim == Dim::Cube { ("CUBE", 6, 1, 24) } else { ("2D", 1, 2, 5) };
    let image = json!({"format": "R32_SFLOAT", "view": view, "extent": [2, 2, 1], "layers": layers, "levels": levels, "file": "data.bin"});
    let binding =
        json!({"set": 0, "binding": 1, "type": "COMBINED_IMAGE_SAMPLER", "image": "image", "sampler": sampler});
    let data = bytes(&(0..texels).map(|texel| texel as f32).collect::<Vec<_>>());
    let case = read(&case(&json!({"images": {"image": image}, "bindings": [out(), binding]})), &data).unwrap();

    let mut body: Vec<_> =
        (4..).zip(address).map(|(index, value)| set(Operand::vgpr(index, 1), value.to_bits())).collect();
    let dmask = if op.name().contains("gather") { 1 } else { 0xf };
    body.push(Inst {
        fields: Fields::Image(Image { dmask, dim, ..Image::default() }),
        ..Inst::new(op, &[RESULT], &[IMAGE, SAMPLER, Operand::NONE, Operand::vgpr(4, address.len() as u8)])
    });
    case.run(&program(&body)).unwrap().remove("out").unwrap()
}

#[test]
fn samplers_filter_wrap_and_compare() {
    let linear = |address| json!({"filter": "LINEAR", "mipmap": "LINEAR", "address": address});
    let one_right = f32::from_bits(1);
    for (op, sampler, address, red) in [
        (Op::image_sample_lz, json!({}), &[0.75, 1.75][..], 3.0),
        (Op::image_sample_lz, linear("REPEAT"), &[0.5, 0.5], 1.5),
        (Op::image_sample_lz, linear("REPEAT"), &[0.0, 0.25], 0.5),
        (Op::image_sample_lz, linear("CLAMP_TO_EDGE"), &[0.0, 0.75], 2.0),
        (Op::image_sample_lz, linear("MIRRORED_REPEAT"), &[1.25, 0.25], 1.0),
        (Op::image_sample_lz, linear("CLAMP_TO_BORDER"), &[1.0, 0.75], 1.5),
        (Op::image_sample_lz_o, json!({}), &[one_right, 0.25, 0.75], 3.0),
        (Op::image_sample_l, linear("REPEAT"), &[0.25, 0.25, 0.25], 1.0),
        (Op::image_sample_d, json!({}), &[1.0, 0.0, 0.0, 0.1, 0.25, 0.25], 4.0),
    ] {
        assert_eq!(sample(op, Dim::D2, &sampler, address), bytes(&[red, 0.0, 0.0, 1.0]), "{op} {sampler} {address:?}");
    }
    let shadow = json!({"filter": "LINEAR", "compare": "LESS"});
    assert_eq!(sample(Op::image_sample_c_lz, Dim::D2, &shadow, &[2.5, 0.5, 0.5])[..4], bytes(&[0.25]));
    assert_eq!(sample(Op::image_gather4_lz, Dim::D2, &json!({}), &[0.5, 0.5]), bytes(&[2.0, 3.0, 1.0, 0.0]));
}

#[test]
fn a_cube_is_filtered_across_its_edges() {
    // The right edge of face +Z meets the left edge of face +X.
    let gathered = sample(Op::image_gather4_lz, Dim::Cube, &json!({}), &[2.0, 1.5, 4.0]);
    assert_eq!(gathered, bytes(&[19.0, 2.0, 0.0, 17.0]));
}

#[test]
fn a_descriptor_that_is_not_bound_is_an_error_when_used() {
    let error = read(&case(&json!({"bindings": []})), &[]).unwrap().run(&program(&[])).unwrap_err();
    assert!(error.to_string().contains("never written or bound: `buffer_store_b128"), "{error}");
}

#[test]
fn a_byte_order_mark_is_accepted() {
    assert!(read(&format!("\u{feff}{}", case(&json!({}))), &[]).is_ok());
}

#[test]
fn errors_name_the_file_the_cause_and_the_place() {
    let image =
        |extent| json!({"images": {"i": {"format": "R8_UINT", "view": "2D", "extent": extent, "file": "data.bin"}}});
    let bound = |key: &str, value: Value| {
        let mut binding = out();
        binding[key] = value;
        json!({"bindings": [binding]})
    };
    for (changes, message) in [
        (json!({"dispach": 1}), "unknown field `dispach`"),
        (json!({"push": "123"}), "Odd number of digits at line 1 column"),
        (json!({"shaders": []}), "shaders: a dispatch takes one shader, not 0"),
        (json!({"draw": {"topology": "POINT_LIST", "vertices": 1}}), "one of"),
        (json!({"dispatch": [65535, 65535, 65535]}), "dispatch: more than the limit"),
        (json!({"buffers": {"../out": {"size": 4}}}), "buffers[\"../out\"]: the name cannot be"),
        (json!({"buffers": {"out": {"size": 1u64 << 40}}}), "buffers[\"out\"]: the case is over the limit"),
        (json!({"buffers": {"out": {"file": "gone.bin"}}}), "gone.bin: "),
        (json!({"bindings": [out(), out()]}), "bindings[1]: bindings[0] is for the same descriptor"),
        (bound("buffer", json!("in")), "bindings[0]: there is no buffer \"in\""),
        (bound("range", json!(20)), "bindings[0]: the range is not within the 16 bytes"),
        (bound("type", json!("STORAGE_TEXEL_BUFFER")), "bindings[0]: its type needs \"format\""),
        (bound("format", json!("BC1")), "\"BC1\" is not a supported format at line 1"),
        (image([2, 2, 1]), "data.bin has 3 bytes instead of 4"),
        (image([0, 2, 1]), "images[\"i\"]: the width is 0"),
    ] {
        let error = read(&case(&changes), &[0; 3]).err().unwrap().to_string();
        assert!(error.contains("case.json: ") && error.contains(message), "{error}");
    }
}

#[test]
fn other_bytes_are_no_code_object() {
    let case = read(&case(&json!({})), &[]).unwrap();
    assert!(matches!(case.run_code_object(b"\x7fELF"), Err(Error::CodeObject(_))));
}
