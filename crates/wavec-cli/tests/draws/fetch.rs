//! Every vertex format against its definition, and the ways to pick an element.

use crate::rig::{Draw, bytes};
use half::f16;
use serde_json::{Value, json};

const VERTICES: usize = 8;
const SMALL: [&str; 6] = ["UNORM", "SNORM", "USCALED", "SSCALED", "UINT", "SINT"];

/// A format: its name, the type of its channels, and those from the lowest bit on.
struct Format {
    name: String,
    kind: &'static str,
    channels: Vec<(char, u32)>,
}

fn formats() -> Vec<Format> {
    let mut formats = Vec::new();
    let mut add = |letters: &str, widths: &[u32], kinds: &[&'static str], suffix: &str| {
        let mut channels: Vec<_> = letters.chars().zip(widths.iter().copied().cycle()).collect();
        let layout: String = channels.iter().map(|(letter, width)| format!("{letter}{width}")).collect();
        if !suffix.is_empty() {
            channels.reverse();
        }
        let named = |kind| Format { name: format!("{layout}_{kind}{suffix}"), kind, channels: channels.clone() };
        formats.extend(kinds.iter().copied().map(named));
    };
    for letters in ["R", "RG", "RGB", "RGBA"] {
        add(letters, &[8], &SMALL, "");
        add(letters, &[16], &[&SMALL[..], &["SFLOAT"]].concat(), "");
        add(letters, &[32], &["UINT", "SINT", "SFLOAT"], "");
        add(letters, &[64], &["UINT", "SINT", "SFLOAT"], "");
    }
    add("BGR", &[8], &SMALL, "");
    add("BGRA", &[8], &SMALL, "");
    add("ABGR", &[8], &SMALL, "_PACK32");
    add("ARGB", &[2, 10, 10, 10], &SMALL, "_PACK32");
    add("ABGR", &[2, 10, 10, 10], &SMALL, "_PACK32");
    add("BGR", &[10, 11, 11], &["UFLOAT"], "_PACK32");
    formats
}

impl Format {
    fn bytes(&self) -> usize {
        self.channels.iter().map(|&(_, width)| width as usize).sum::<usize>() / 8
    }

    fn decode(&self, code: u64, width: u32) -> u32 {
        let (signed, largest) = ((code << (64 - width)).cast_signed() >> (64 - width), (1u64 << width) - 1);
        let float = match (self.kind, width) {
            ("UINT", _) | ("SFLOAT", 32) => return code as u32,
            ("SINT", _) => return signed as u32,
            ("UNORM", _) => code as f32 / largest as f32,
            ("SNORM", _) => (signed as f32 / (largest / 2) as f32).max(-1.0),
            ("USCALED", _) => code as f32,
            ("SSCALED", _) => signed as f32,
            ("SFLOAT", _) => f16::from_bits(code as u16).to_f32(),
            _ => f16::from_bits((code << (15 - width)) as u16).to_f32(),
        };
        float.to_bits()
    }

    /// Appends an element, and gives the words that two locations should read of it.
    fn element(&self, vertex: usize, buffer: &mut Vec<u8>) -> [u32; 8] {
        let mut words = [0; 8];
        let mut bits = Vec::new();
        for (index, &(letter, width)) in self.channels.iter().enumerate() {
            // Both ends of the signed and of the unsigned range, and some codes between.
            let top = 1u64 << (width - 1);
            let code = [0, 1, top - 1, top, top + 1, top - 1 + top, top / 2, top / 3][(vertex + 3 * index) % VERTICES];
            bits.extend((0..width).map(|bit| (code >> bit & 1) as u8));
            match ("RGBA".find(letter).unwrap(), width) {
                (channel, 64) => words[2 * channel..][..2].copy_from_slice(&[code as u32, (code >> 32) as u32]),
                (channel, _) => words[channel] = self.decode(code, width),
            }
        }
        if self.channels.len() < 4 && self.channels[0].1 != 64 {
            words[3] = if self.kind.ends_with("INT") { 1 } else { 1f32.to_bits() };
        }
        buffer.extend(bits.chunks(8).map(|byte| byte.iter().rfold(0, |sum, bit| sum << 1 | bit)));
        words
    }
}

fn fetching(attributes: Value, buffer: &[u8], instances: usize) -> Draw {
    let mut draw = Draw::points("fetch", "no_color", VERTICES as u32);
    draw.log(&vec![0xcd; 32 * VERTICES * instances]);
    draw.buffer("vertices", buffer);
    draw.case["draw"]["attributes"] = attributes;
    draw
}

#[test]
fn every_format_at_its_least_and_at_a_full_alignment() {
    let formats = formats();
    assert_eq!(formats.len(), 107);
    for format in formats {
        let least = if format.name.contains("PACK") { 4 } else { format.channels[0].1 as usize / 8 };
        for (offset, stride) in [(least, format.bytes() + 2 * least), (16, 48)] {
            let (mut buffer, mut expected) = (Vec::new(), Vec::new());
            for vertex in 0..VERTICES {
                buffer.resize(vertex * stride + offset, 0xee);
                expected.extend(format.element(vertex, &mut buffer));
            }
            let attribute =
                json!({"location": 3, "format": format.name, "buffer": "vertices", "offset": offset, "stride": stride});
            let found = fetching(json!([attribute]), &buffer, 1).run().words("log");
            let is_converted_nan =
                |bits| format.kind.ends_with("FLOAT") && format.channels[0].1 < 32 && f32::from_bits(bits).is_nan();
            let canonical = |words: Vec<u32>| {
                words.into_iter().map(|bits| if is_converted_nan(bits) { !0 } else { bits }).collect::<Vec<_>>()
            };
            assert_eq!(canonical(found), canonical(expected), "{} at {offset} of {stride}", format.name);
        }
    }
}

#[test]
fn divisors_bases_and_large_offsets() {
    const INSTANCES: u32 = 16;
    for divisor in [0, 1, 2, 3, 7, 1 << 31] {
        let per_instance = json!({
            "location": 3, "format": "R32_UINT", "buffer": "vertices", "stride": 8, "rate": "INSTANCE", "divisor": divisor,
        });
        let far = json!({"location": 4, "format": "R32G32_UINT", "buffer": "vertices", "offset": 4092, "stride": 4});
        let mut draw = fetching(json!([per_instance, far]), &bytes(0..2048), 2 + INSTANCES as usize);
        for (key, value) in [("instances", INSTANCES), ("first_instance", 2), ("first_vertex", 5), ("vertices", 3)] {
            draw.case["draw"][key] = value.into();
        }
        let words = draw.run().words("log");
        for (instance, vertex) in (0..INSTANCES).flat_map(|instance| (5..8).map(move |vertex| (instance, vertex))) {
            let element = 2 + instance.checked_div(divisor).unwrap_or(0);
            let found = &words[8 * (8 * (2 + instance) + vertex) as usize..][..8];
            assert_eq!(found, [2 * element, 0, 0, 1, 1023 + vertex, 1024 + vertex, 0, 1], "divisor {divisor}");
        }
    }
}

#[test]
fn a_prolog_fills_registers_far_above_those_that_the_shader_needs() {
    let mut draw = Draw::points("many", "no_color", 2);
    draw.log(&[0; 32]);
    draw.buffer("vertices", &bytes(0..256));
    let attribute = |location: u32| json!({"location": location, "format": "R32G32B32A32_UINT", "buffer": "vertices", "offset": 16 * location, "stride": 512});
    draw.case["draw"]["attributes"] = (0..32).map(attribute).collect();
    let sums = [0, 128].into_iter().flat_map(|first| (0..4).map(move |channel| 2 * (first + channel) + 120 + 124));
    assert_eq!(draw.run().words("log"), sums.collect::<Vec<_>>());
}
