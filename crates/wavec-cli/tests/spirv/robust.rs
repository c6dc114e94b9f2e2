//! Robust access: bounds that hold for each word, and null descriptors.

use crate::rig::{Dispatch, inputs, module, options, refusal};
use serde_json::{Value, json};
use wavec::{ErrorKind, abi::Abi};

/// `%other` is a buffer of words at binding 1.
const OTHER: &str = "%array = TypeRuntimeArray %u32; %plain = TypeStruct %array
    Decorate %array ArrayStride 4; MemberDecorate %plain 0 Offset 0; Decorate %plain Block
    %other = Variable (TypePointer StorageBuffer %plain) StorageBuffer
    Decorate %other DescriptorSet 0; Decorate %other Binding 1";

const WORDS: u32 = 6;

fn element(index: &str, step: u32) -> String {
    format!("(AccessChain %word %other 0u (IAdd %u32 {index} {step}u))")
}

fn load_four(index: &str) -> String {
    let words: String = (0..4).map(|step| format!(" (Load %u32 {})", element(index, step))).collect();
    format!("%results = CompositeConstruct %uvec4 {words}")
}

fn run_with(binding: Value, body: &str, rows: &[[u32; 4]]) -> Vec<[u32; 4]> {
    let words = Vec::from_iter(84..140);
    let mut dispatch = Dispatch::new(&module(body), rows).with("buffers", "other", json!({}), &words).bind(binding);
    dispatch.flags += " --robust";
    dispatch.run_everywhere()
}

/// Runs with `WORDS` words of `100 + index` bound, in the middle of a larger buffer. `%a` is `index` of the lane.
fn run_robustly(body: &str, index: impl Fn(u32) -> u32) -> Vec<(u32, [u32; 4])> {
    let rows: Vec<_> = (0..inputs().len() as u32).map(|lane| [index(lane), 0, 0, 0]).collect();
    let binding = json!({"type": "STORAGE_BUFFER", "buffer": "other", "offset": 64, "range": 4 * WORDS});
    let results = run_with(binding, &format!("{OTHER}; {body}"), &rows);
    rows.iter().map(|row| row[0]).zip(results).collect()
}

fn four_from(index: u32, word: impl Fn(u32) -> u32) -> [u32; 4] {
    [0, 1, 2, 3].map(|step| index.wrapping_add(step)).map(|at| if at < WORDS { word(at) } else { 0 })
}

#[test]
fn each_word_of_neighbouring_loads_has_its_own_bounds() {
    for (index, found) in run_robustly(&load_four("%a"), |lane| lane.wrapping_sub(8)) {
        assert_eq!(found, four_from(index, |at| 100 + at), "from {index}");
    }
}

#[test]
fn so_has_each_of_scalar_loads() {
    let body = format!(
        "Capability GroupNonUniformBallot; Decorate %other NonWritable
        %first = GroupNonUniformBroadcastFirst %u32 3u %a; {}",
        load_four("%first")
    );
    for start in [-3, -1, 0, 4, 1 << 20] {
        let (index, found) = run_robustly(&body, |_| i32::cast_unsigned(start))[0];
        assert_eq!(found, four_from(index, |at| 100 + at), "from {start}");
    }
}

#[test]
fn stores_beyond_the_range_are_dropped_and_their_neighbours_are_not() {
    let stores: String = (0..4).map(|step| format!("Store {} 7u; ", element("%a", step))).collect();
    let body = format!("{stores} ControlBarrier 2u 2u 72u; {}", load_four("%lane"));
    for start in [-2, 4] {
        let results = run_robustly(&body, |_| i32::cast_unsigned(start));
        let word = |at: u32| if (start..start + 4).contains(&at.cast_signed()) { 7 } else { 100 + at };
        assert_eq!([results[0].1, results[4].1], [four_from(0, word), four_from(4, word)], "from {start}");
    }
}

#[test]
fn without_it_a_wild_uniform_index_still_reaches_no_other_memory() {
    let body = format!(
        "{OTHER}; Capability GroupNonUniformBallot; Decorate %other NonWritable
        %result = Load %u32 {}",
        element("(GroupNonUniformBroadcastFirst %u32 3u %a)", 0)
    );
    let dispatch = Dispatch::new(&module(&body), &[[1 << 20; 4]; 64]).with("buffers", "other", json!({}), &[1]);
    assert_eq!(dispatch.bind(json!({"type": "STORAGE_BUFFER", "buffer": "other"})).run_everywhere()[0][0], 0);
}

#[test]
fn a_null_buffer_is_empty() {
    let body = format!(
        "{OTHER}; Store {0} 7u; %results = CompositeConstruct %uvec4 (Load %u32 {0}) (ArrayLength %u32 %other 0) 1u 2u",
        element("%lane", 0)
    );
    let results = run_with(json!({"type": "STORAGE_BUFFER", "null": true}), &body, &inputs());
    assert!(results.iter().all(|&row| row == [0, 0, 1, 2]), "{results:?}");
}

#[test]
fn a_null_image_has_no_size_no_levels_and_no_texels() {
    let body = "Capability ImageQuery; %type = TypeImage %u32 1 0 1 0 1 0
        %variable = Variable (TypePointer UniformConstant %type) UniformConstant
        Decorate %variable DescriptorSet 0; Decorate %variable Binding 1
        %image = Load %type %variable; %size = ImageQuerySizeLod (TypeVector %u32 3) %image 0u
        %texel = ImageFetch %uvec4 %image %size 2 0u
        %results = CompositeConstruct %uvec4 (CompositeExtract %u32 %size 0) (CompositeExtract %u32 %size 2) \
            (ImageQueryLevels %u32 %image) (CompositeExtract %u32 %texel 0)";
    let results = run_with(json!({"type": "SAMPLED_IMAGE", "null": true}), body, &inputs());
    assert!(results.iter().all(|&row| row == [0; 4]), "{results:?}");
}

#[test]
fn what_has_no_bounds_is_refused() {
    let mut options = options();
    options.robust_access = true;
    let selected = "Capability VariablePointers
        %result = Load %u32 (Select %word (ULessThan %bool %a %b) (AccessChain %word %own 3u) (AccessChain %word %own 2u))";
    assert!(refusal(&module(selected), &options).to_string().contains("robust access through a variable pointer"));
    options.abi = Abi::Hsa;
    assert_eq!(refusal(&module("%result = Not %u32 %a"), &options).kind(), ErrorKind::Options);
}
