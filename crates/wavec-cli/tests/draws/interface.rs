//! Varyings and built-ins.

use crate::rig::{BLANK, Draw, WHOLE_TARGET, bytes, printed};
use serde_json::json;

#[test]
fn varyings_and_colours_of_16_and_64_bits() {
    for format in ["32_ABGR", "FP16_ABGR"] {
        let mut draw = Draw::new("widths", "widths");
        draw.image("integers", "R32G32B32A32_SINT", &[0; 1024]);
        draw.case["draw"]["targets"] = json!(["color", "integers"]);
        draw.flags = format!("--color 0={format}");
        let results = draw.run();
        results.expect(|x, y| Some([x as f32 + 0.5, y as f32 + 0.5, -2.5, 0.25]));
        assert_eq!(results.words("integers"), [-300, 7, 1, 2].map(i32::cast_unsigned).repeat(64));
    }
}

/// The emulator has one sample, but interpolating at another needs only the state key.
#[test]
fn interpolation_at_an_offset_a_sample_and_the_centroid() {
    for (samples, third_sample) in [(1, 0.5), (4, 0.125), (8, 0.8125)] {
        let mut draw = Draw::triangle(WHOLE_TARGET, "interpolate");
        draw.flags = format!("--samples {samples}");
        draw.run().expect(|x, y| {
            let (is_odd, x, y) = (x % 2 == 1, x as f32, y as f32);
            Some(if is_odd { [x + 0.75, y + 0.125, x + third_sample, y + 0.5] } else { [0.0; 4] })
        });
    }
}

/// The emulator cannot run this. With several samples it needs `PERSP_SAMPLE`, `POS_X_FLOAT`, `ANCILLARY`
/// and `SAMPLE_COVERAGE`, and its position at the sample; with one, only the centre and the coverage.
#[test]
fn a_shader_that_reads_its_sample_is_launched_for_each() {
    for (samples, inputs, baryc_cntl) in [(4, 0x6101, 0x20000), (1, 0x4002, 0)] {
        let registers = printed(&format!("compile per_sample.frag.spv --samples {samples} --emit registers"));
        let per_sample = format!("per_sample: {},", samples > 1);
        for value in [format!("input_ena: {inputs:#x},"), format!("baryc_cntl: {baryc_cntl:#x},"), per_sample] {
            assert!(registers.contains(&value), "no {value} in {registers}");
        }
    }
}

#[test]
fn each_view_reads_and_writes_its_layer() {
    let mut draw = Draw::triangle(WHOLE_TARGET, "views");
    draw.layers("color", "R32G32B32A32_SFLOAT", &[0; 2048]);
    draw.layers("earlier", "R32_SFLOAT", &bytes((0..128u8).map(|index| f32::from(index).to_bits())));
    draw.bind(json!({"type": "INPUT_ATTACHMENT", "image": "earlier"}));
    draw.case["draw"]["view_mask"] = 3.into();
    let results = draw.run();
    for view in 0..2 {
        results
            .expect_layer(view as usize, |x, y| Some([64 * view + 8 * y + x, view, view, 0].map(|value| value as f32)));
    }
}

#[test]
fn a_point_has_its_size_layer_coordinates_and_distances() {
    let mut draw = Draw::points("point", "point", 2);
    draw.layers("color", "R32G32B32A32_SFLOAT", &bytes([BLANK.to_bits(); 512]));
    let results = draw.run();
    results.expect_layer(0, |_, _| None);
    results.expect_layer(1, |x, y| Some([x as f32 + 0.5, y as f32 + 0.5, 5.0, 0.5]));
}

/// Which product a sum would take in depends on what else uses them, so it may take in neither.
#[test]
fn an_invariant_output_is_computed_alike_whatever_else_is() {
    for shares in [false, true] {
        let listing = printed(&format!("compile invariant.vert.spv --spec 0={shares}"));
        let counts = ["_fma", "v_mul_f32", "v_add_f32"].map(|name| listing.matches(name).count());
        assert_eq!(counts, [0, 2, 1], "{listing}");
    }
}
