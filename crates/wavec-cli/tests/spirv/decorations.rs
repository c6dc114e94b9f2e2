//! Decorations and modes that forbid an optimization.

use crate::rig::{Dispatch, LANES, check, count, hir, module, options, refusal};
use wavec::abi::Abi;
use wavec::{Compiler, ErrorKind};

fn listing(body: &str, abi: Abi) -> String {
    let mut options = options();
    options.abi = abi;
    Compiler::new().compile(&module(body), &options).unwrap().listing().unwrap()
}

/// Declares `%other`, a read-only block of five words, or an array of two such blocks.
fn other_buffer(is_array: bool) -> String {
    let pointee = if is_array { "(TypeArray %five 2u)" } else { "%five" };
    format!(
        "%list = TypeArray %u32 5u; Decorate %list ArrayStride 4; %five = TypeStruct %list; Decorate %five Block
        MemberDecorate %five 0 Offset 0; %other = Variable (TypePointer StorageBuffer {pointee}) StorageBuffer
        Decorate %other DescriptorSet 0; Decorate %other Binding 1;"
    )
}

#[test]
fn a_loop_that_waits_for_another_wave_stays() {
    let wait = |flag: &str| {
        format!(
            "Branch %head; %head: %waits = IEqual %bool (Load %u32 {flag}) 0u; LoopMerge %done %head 0
            BranchConditional %waits %head %done; %done: %result = Not %u32 %a"
        )
    };
    let in_buffer = wait("(AccessChain %word %data 0u 0u 0u)");
    assert_eq!(count(&in_buffer, "loop"), 0);
    assert!(listing(&format!("Decorate %data Coherent; {in_buffer}"), Abi::Vulkan).contains("glc"));
    assert!(listing(&wait("(Variable (TypePointer Workgroup %u32) Workgroup)"), Abi::Vulkan).contains("ds_load"));
}

#[test]
fn only_checked_buffers_are_read_beyond_their_end() {
    let word = |index: u32| format!("(Load %u32 (AccessChain %word %other 0u {index}u))");
    let sum = (0..5).fold("%a".to_string(), |sum, index| format!("(IAdd %u32 {sum} {})", word(index)));
    let body = format!("{} Decorate %other NonWritable; %result = Not %u32 {sum}", other_buffer(false));
    assert!(listing(&body, Abi::Vulkan).contains("s_buffer_load_b256"));
    assert!(!listing(&body, Abi::Hsa).contains("s_buffer_load_b256"));
}

#[test]
fn a_guarded_load_runs_early_only_from_a_buffer_that_is_surely_bound() {
    let guarded = |before: &str| {
        format!(
            "{} Decorate %other NonWritable; %first = IAdd %u32 %a {before}; %reads = IEqual %bool %b 0u
            SelectionMerge %join 0; BranchConditional %reads %then %join
            %then: %word4 = Load %u32 (AccessChain %word %other 0u 4u); Branch %join
            %join: %result = Phi %u32 %word4 %then %first %entry",
            other_buffer(false)
        )
    };
    assert_eq!(count(&guarded("1u"), "if"), 1);
    let is_bound = guarded("(Load %u32 (AccessChain %word %other 0u 0u))");
    assert_eq!(count(&is_bound, "if"), 0);
    assert!(listing(&is_bound, Abi::Hsa).contains("exec"));
}

#[test]
fn elements_of_a_restricted_binding_may_be_the_same_buffer() {
    let body = format!(
        "{} Decorate %other Restrict; %x = Load %u32 (AccessChain %word %other 0u 0u 0u)
        Store (AccessChain %word %other %a 0u 1u) 7u; %result = IAdd %u32 %x (Load %u32 (AccessChain %word %other 0u 0u 1u))",
        other_buffer(true)
    );
    assert!(!listing(&body, Abi::Vulkan).contains("buffer_load_b64"));
}

#[test]
fn an_indexing_capability_declares_non_uniform_access() {
    let body = format!(
        "Capability StorageBufferArrayNonUniformIndexing; {} Decorate %place NonUniform
        %place = AccessChain %word %other %a 0u 0u; %result = Load %u32 %place",
        other_buffer(true)
    );
    assert_eq!(count(&body, "loop"), 1);
}

#[test]
fn coherence_reaches_whole_structs_and_selected_pointers() {
    let whole = "MemberDecorate %five 0 Coherent; %result = CompositeExtract %u32 (Load %five %other) 0 1";
    let selected = "Capability VariablePointers; Decorate %other Coherent
        %one = AccessChain %word %other 0u 1u; %two = AccessChain %word %other 0u 2u
        %result = Load %u32 (Select %word (ULessThan %bool %a %b) %one %two)";
    for body in [whole, selected] {
        assert!(hir(&(other_buffer(false) + body)).contains("coherent"), "{body}");
    }
}

#[test]
fn no_workgroup_variable_is_at_the_null_pointer() {
    let body = "Capability VariablePointers; %type = TypePointer Workgroup %u32
        %result = Select %u32 (PtrEqual %bool (Variable %type Workgroup) (ConstantNull %type)) 1u 0u";
    check(body, |_| 0);
}

#[test]
fn denormals_are_flushed_on_demand_even_without_arithmetic() {
    let body = "Capability DenormFlushToZero; ExecutionMode %main DenormFlushToZero 32; %x = Bitcast %f32 %a
        %results = Bitcast %uvec4 (CompositeConstruct (TypeVector %f32 4) (FNegate %f32 %x) (FMul %f32 %x 1.0f) (ExtInst %f32 %glsl FAbs %x) (ExtInst %f32 %glsl FMin %x %x))";
    assert_eq!(Dispatch::new(&module(body), &[[5, 0, 0, 0]; LANES]).run_everywhere()[0], [1 << 31, 0, 0, 0]);
}

#[test]
fn halves_and_doubles_cannot_have_opposite_modes() {
    let body = "ExecutionMode %main DenormFlushToZero 16; ExecutionMode %main DenormPreserve 64; %result = Not %u32 %a";
    assert_eq!(refusal(&module(body), &options()).kind(), ErrorKind::Unsupported);
}
