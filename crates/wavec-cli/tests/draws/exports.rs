//! Every export format against its definition, and the exports besides colours.

use crate::rig::{BLANK, Draw, WHOLE_TARGET, bytes, pixels, printed};
use half::f16;
use serde_json::json;

const UNTOUCHED: u32 = 0xcdcd_cdcd;

/// Draws `copy.frag` to a target of 32-bit channels, which shows just what the export carried.
/// Each of the values gets into each channel.
#[track_caller]
fn check(target: &str, export: &str, values: &[u32], expected: impl Fn(usize, u32) -> Option<u32>) {
    assert!(values.len() <= 64);
    let inputs: Vec<_> = (0..256).map(|index| values[(index / 4 + index % 4) % values.len()]).collect();
    let mut draw = Draw::triangle(WHOLE_TARGET, "copy");
    draw.log(&bytes(inputs.clone()));
    draw.image("wide", &format!("R32G32B32A32_{target}"), &bytes([UNTOUCHED; 256]));
    draw.case["draw"]["targets"] = json!([null, "wide"]);
    draw.flags = format!("--color 1={export}");
    for (index, (found, input)) in draw.run().words("wide").into_iter().zip(inputs).enumerate() {
        let expected = expected(index % 4, input).unwrap_or(UNTOUCHED);
        let are_nan = target == "SFLOAT" && [found, expected].iter().all(|&bits| f32::from_bits(bits).is_nan());
        assert!(
            found == expected || are_nan,
            "{export}: {input:#x} in channel {} gave {found:#x}, not {expected:#x}",
            index % 4
        );
    }
}

fn floats() -> Vec<u32> {
    let steps =
        [65535.0, 32767.0].into_iter().flat_map(|scale| [0.49, 0.51, 1.0, scale - 0.6].map(|step| step / scale));
    let halves = [65504.0, 65519.0, 65520.0, 1e10, 2f32.powi(-14), 2f32.powi(-24), 2f32.powi(-25), 1.0 + 0.9 / 1024.0];
    let plain = [0.0, 0.25, 1.0, 1.0001, 2.0, f32::MAX, f32::INFINITY, f32::NAN];
    steps.chain(halves).chain(plain).flat_map(|value| [value, -value]).map(f32::to_bits).collect()
}

fn integers() -> Vec<u32> {
    let edges = [0i32, 2, 4, 128, 256, 512, 1024, 32768, 65536, i32::MAX];
    let around = edges.into_iter().flat_map(|edge| [-1, 0, 1].map(|step| edge.wrapping_add(step)));
    around.flat_map(|value| [value, value.wrapping_neg()]).map(i32::cast_unsigned).collect()
}

/// The half float that is nearest on the side of zero.
fn toward_zero(value: f32) -> f32 {
    let nearest = f16::from_f32(value);
    f16::from_bits(nearest.to_bits() - u16::from(nearest.to_f32().abs() > value.abs())).to_f32()
}

fn normalized(value: f32, lowest: f32, scale: f64) -> f32 {
    let clamped = if value.is_nan() { 0.0 } else { value.clamp(lowest, 1.0) };
    ((f64::from(clamped) * scale).round() as i32 as f64 / scale) as f32
}

#[test]
fn float_formats_with_and_without_nan_replacement() {
    type Conversion = fn(f32) -> f32;
    let formats: [(&str, u8, Conversion); 8] = [
        ("ZERO", 0b0000, |value| value),
        ("32_R", 0b0001, |value| value),
        ("32_GR", 0b0011, |value| value),
        ("32_AR", 0b1001, |value| value),
        ("32_ABGR", 0b1111, |value| value),
        ("FP16_ABGR", 0b1111, toward_zero),
        ("UNORM16_ABGR", 0b1111, |value| normalized(value, 0.0, 65535.0)),
        ("SNORM16_ABGR", 0b1111, |value| normalized(value, -1.0, 32767.0)),
    ];
    for (format, channels, convert) in formats {
        for setting in ["", ",nan-to-zero"] {
            check("SFLOAT", &format!("{format}{setting}"), &floats(), |channel, bits| {
                let value = Some(f32::from_bits(bits)).filter(|value| !value.is_nan() || setting.is_empty());
                (channels >> channel & 1 != 0).then(|| convert(value.unwrap_or(0.0)).to_bits())
            });
        }
    }
}

#[test]
fn integer_formats_saturate() {
    // Many of the integers have the bits of a NaN.
    for setting in ["", ",nan-to-zero"] {
        check("UINT", &format!("UINT16_ABGR{setting}"), &integers(), |_, value| Some(value.min(0xffff)));
        check("SINT", &format!("SINT16_ABGR{setting}"), &integers(), |_, value| {
            Some(value.cast_signed().clamp(-0x8000, 0x7fff).cast_unsigned())
        });
    }
    check("UINT", "32_ABGR", &integers(), |_, value| Some(value));
}

/// The colour unit does this, or else the shader.
#[test]
fn integers_are_clamped_to_narrow_targets() {
    let layouts = [("R8G8B8A8", "", [8; 4]), ("A2B10G10R10", "_PACK32", [10, 10, 10, 2])];
    for ((layout, suffix, widths), kind) in layouts.into_iter().flat_map(|layout| [(layout, "UINT"), (layout, "SINT")])
    {
        let values = integers();
        let inputs: Vec<_> = (0..256).map(|index| values[(index / 4 + index % 4) % values.len()]).collect();
        let mut draw = Draw::triangle(WHOLE_TARGET, "copy");
        draw.log(&bytes(inputs.clone()));
        draw.image("narrow", &format!("{layout}_{kind}{suffix}"), &[0; 256]);
        draw.case["draw"]["targets"] = json!([null, "narrow"]);
        let append = |texel: u32, (&value, width): (&u32, u32)| {
            let (largest, half) = ((1 << width) - 1, 1 << (width - 1));
            let signed = value.cast_signed().clamp(-half, half - 1).cast_unsigned() & largest;
            texel << width | if kind == "UINT" { value.min(largest) } else { signed }
        };
        let expected: Vec<_> = inputs.chunks(4).map(|color| color.iter().zip(widths).rfold(0, append)).collect();
        assert_eq!(draw.run().words("narrow"), expected, "{layout}_{kind}");
    }
}

#[test]
fn a_write_mask_leaves_the_other_channels() {
    for format in ["R32G32B32A32_SFLOAT", "FP16_ABGR"] {
        for mask in 0..16u8 {
            let mut draw = Draw::triangle(WHOLE_TARGET, "copy");
            draw.log(&bytes((0..256u16).map(|index| f32::from(index).to_bits())));
            (draw.case["draw"]["targets"], draw.case["draw"]["write_masks"]) =
                (json!([null, "color"]), json!([0, mask]));
            let letters: String =
                "rgba".chars().zip(0..).filter(|(_, bit)| mask >> bit & 1 != 0).map(|pair| pair.0).collect();
            draw.flags = format!("--color 1={format},mask={letters}");
            draw.run().expect(|x, y| {
                Some([0, 1, 2, 3].map(|bit| if mask >> bit & 1 != 0 { (32 * y + 4 * x + bit) as f32 } else { BLANK }))
            });
        }
    }
}

fn add_plane(draw: &mut Draw, name: &str, format: &str, texels: &[u8]) {
    draw.image(name, format, texels);
    draw.case["draw"][name] = name.into();
}

#[test]
fn depth_stencil_and_sample_mask_with_and_without_alpha_to_coverage() {
    for (writes, uses_alpha) in (0..8).flat_map(|writes| [(writes, false), (writes, true)]) {
        let mut draw = Draw::triangle(WHOLE_TARGET, "depth");
        draw.specialize(writes);
        // The target has no alpha, so coverage needs another export format than it does.
        draw.image("color", "R32_SFLOAT", &[0; 256]);
        add_plane(&mut draw, "depth", "R32_SFLOAT", &bytes([1f32.to_bits(); 64]));
        add_plane(&mut draw, "stencil", "R8_UINT", &[9; 64]);
        draw.case["draw"]["alpha_to_coverage"] = uses_alpha.into();
        let results = draw.run();
        for (index, (x, y)) in pixels().enumerate() {
            let is_dropped = (writes & 4 != 0 && x == 3) || (uses_alpha && y == 5);
            let depth = if writes & 1 != 0 { x as f32 / 8.0 } else { 0.5 };
            let expected =
                if is_dropped { (0.0, 1.0, 9) } else { (7.0, depth, if writes & 2 != 0 { 200 + y as u8 } else { 0 }) };
            let found =
                (results.floats("color")[index], results.floats("depth")[index], results.bytes("stencil")[index]);
            assert_eq!(found, expected, "pixel ({x}, {y}), writes {writes:#b}, alpha to coverage {uses_alpha}");
        }
    }
}

#[test]
fn the_null_export_carries_the_discards() {
    for last_column in [7i32, 2, -1] {
        let mut draw = Draw::triangle(WHOLE_TARGET, "no_color");
        draw.specialize(last_column.cast_unsigned());
        add_plane(&mut draw, "depth", "R32_SFLOAT", &[0; 256]);
        let results = draw.run();
        let expected: Vec<_> = pixels().map(|(x, _)| if x.cast_signed() <= last_column { 0.5 } else { 0.0 }).collect();
        assert_eq!(results.floats("depth"), expected);
        results.expect(|_, _| None);
    }
}

#[test]
fn a_wave_without_pixels_exports_to_a_target_that_has_a_format() {
    for (options, target) in
        [("", "mrtz"), ("--parts", "mrtz"), ("--spec 0=true", "mrt0"), ("--spec 0=true --parts", "mrt0")]
    {
        let listing = printed(&format!("compile depth_only.frag.spv {options}"));
        assert!(listing.contains(&format!("exp {target} off, off, off, off done")), "{options}: {listing}");
    }
    assert!(!printed("compile depth_only.frag.spv --spec 0=true --color 0=ZERO").contains("mrt0"));
    let registers = printed("epilog --color 0=ZERO --with depth --with discard --emit registers");
    assert!(registers.contains("col_format: 0x1,") && registers.contains("cb_shader_mask: 0x0,"), "{registers}");

    for (has_color, first_column) in [(false, 3), (false, 8), (true, 3), (true, 8)] {
        let mut draw = Draw::triangle(WHOLE_TARGET, "depth_only");
        draw.case["shaders"][1]["spec"] = json!({"0": u32::from(has_color).to_string(), "1": first_column.to_string()});
        draw.case["draw"]["targets"] = json!([]);
        add_plane(&mut draw, "depth", "R32_SFLOAT", &[0; 256]);
        let expected: Vec<_> = pixels().map(|(x, _)| if x >= first_column { 0.25 } else { 0.0 }).collect();
        assert_eq!(draw.run().floats("depth"), expected);
    }
}

#[test]
fn dual_source_colours_reach_their_pixels_beside_discarded_ones() {
    for format in ["32_ABGR", "FP16_ABGR"] {
        let mut draw = Draw::triangle(WHOLE_TARGET, "dual_source");
        draw.case["draw"]["dual_source"] = true.into();
        draw.flags = format!("--color 0={format}");
        draw.run().expect(|x, y| {
            let (color, factor) = ([x, y, 1, 2], [3, 4, x, y]);
            ((x + y) % 3 != 0)
                .then(|| std::array::from_fn(|channel| color[channel] as f32 + factor[channel] as f32 * BLANK))
        });
    }
}

/// The first colour is undefined, but blending may not need it.
#[test]
fn the_second_source_alone_is_exported() {
    let listing = printed("compile second_source.frag.spv --color 0=32_ABGR --dual-source");
    assert!(listing.contains("exp dual_src_blend1 v"), "{listing}");
}
