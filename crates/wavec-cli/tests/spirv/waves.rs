//! What waves and workgroups pass to each other, under several of the emulator's adversaries.

use crate::rig::{Dispatch, Machine, count, module_of_size};

const INVOCATIONS: u32 = 256;
/// Workgroup scope, and acquiring and releasing workgroup memory.
const MEET: &str = "ControlBarrier 2u 2u 264u";

/// The first word of each row after each run. Every invocation's `%b` is its index.
fn results(body: &str, rows: u32, groups: u32) -> Vec<Vec<u32>> {
    let module = module_of_size(body, INVOCATIONS as usize);
    let inputs: Vec<_> = (0..rows).map(|index| [0, index, 0, 0]).collect();
    let mut dispatch = Dispatch::new(&module, &inputs);
    dispatch.case["dispatch"][0] = groups.into();
    let run = |(seed, machine)| {
        dispatch.flags = format!("--adversary {seed}");
        dispatch.run(machine).iter().map(|row| row[0]).collect()
    };
    (0..8).flat_map(|seed| Machine::all().map(move |machine| (seed, machine))).map(run).collect()
}

#[test]
fn a_counter_hands_out_no_number_twice_with_the_halves_interleaved() {
    let shared = "%counter = Variable (TypePointer Workgroup %u32) Workgroup";
    let in_buffer = format!("%counter = AccessChain %word %data 0u {INVOCATIONS}u 0u");
    for counter in [shared, &in_buffer] {
        let body = format!(
            "{counter}; AtomicStore %counter 2u 0u 0u; ControlBarrier 2u 2u 328u
            %result = AtomicIAdd %u32 %counter 2u 0u 1u"
        );
        for mut numbers in results(&body, INVOCATIONS + 1, 1) {
            numbers.pop();
            numbers.sort_unstable();
            assert_eq!(numbers, Vec::from_iter(0..INVOCATIONS), "{counter}");
        }
    }
}

/// A load of one address is uniform only if nothing writes there between its halves.
#[test]
fn a_counter_that_is_read_and_then_swapped_hands_out_no_number_twice() {
    let body = format!(
        "%counter = Variable (TypePointer Workgroup %u32) Workgroup; AtomicStore %counter 2u 0u 0u; {MEET}
        Branch %again; %again: %result = AtomicLoad %u32 %counter 2u 0u
        %old = AtomicCompareExchange %u32 %counter 2u 0u 0u (IAdd %u32 %result 1u) %result
        %won = IEqual %bool %old %result; LoopMerge %done %again 0; BranchConditional %won %done %again; %done:"
    );
    for mut numbers in results(&body, INVOCATIONS, 1) {
        numbers.sort_unstable();
        assert_eq!(numbers, Vec::from_iter(0..INVOCATIONS));
    }
}

#[test]
fn a_loop_of_fence_load_and_store_passes_values_round_the_waves() {
    const ROUNDS: u32 = 5;
    let body = format!(
        "Decorate %data Coherent; %mine = AccessChain %word %data 0u %lane 1u
        %next = AccessChain %word %data 0u (UMod %u32 (IAdd %u32 %lane 67u) {INVOCATIONS}u) 1u
        Branch %again; %again: %round = Phi %u32 0u %entry %later %again
        ControlBarrier 2u 2u 72u; %result = Load %u32 %next; ControlBarrier 2u 2u 72u; Store %mine %result
        %later = IAdd %u32 %round 1u; %goes_on = ULessThan %bool %later {ROUNDS}u
        LoopMerge %done %again 2; BranchConditional %goes_on %again %done; %done:"
    );
    for found in results(&body, INVOCATIONS, 1) {
        assert_eq!(found, Vec::from_iter((0..INVOCATIONS).map(|lane| (lane + 67 * ROUNDS) % INVOCATIONS)));
    }
}

/// Each invocation stores a one and then takes a number. The last to do so adds up what all have stored.
#[test]
fn the_last_invocation_of_a_dispatch_sees_what_the_others_released() {
    const GROUPS: u32 = 3;
    let (all, total) = (GROUPS * INVOCATIONS, INVOCATIONS + 1);
    let first = total + 1;
    let body = format!(
        "Decorate %data Coherent; %uvec3 = TypeVector %u32 3
        %global = Variable (TypePointer Input %uvec3) Input; Decorate %global BuiltIn GlobalInvocationId
        %slot = IAdd %u32 (CompositeExtract %u32 (Load %uvec3 %global) 0) {first}u
        Store (AccessChain %word %data 0u %slot 0u) 1u
        %number = AtomicIAdd %u32 (AccessChain %word %data 0u {INVOCATIONS}u 0u) 1u 72u 1u
        %is_last = IEqual %bool (IAdd %u32 %number 1u) {all}u
        SelectionMerge %end 0; BranchConditional %is_last %last %end; %last: Branch %again
        %again: %at = Phi %u32 0u %last %later %again; %sum = Phi %u32 0u %last %more %again
        %more = IAdd %u32 %sum (Load %u32 (AccessChain %word %data 0u (IAdd %u32 %at {first}u) 0u))
        %later = IAdd %u32 %at 1u; %goes_on = ULessThan %bool %later {all}u
        LoopMerge %done %again 0; BranchConditional %goes_on %again %done
        %done: Store (AccessChain %word %data 0u {total}u 0u) %more; Branch %end
        %end: %result = CopyObject %u32 %a"
    );
    for found in results(&body, first + all, GROUPS) {
        assert_eq!(found[total as usize], all);
    }
}

/// The store stands after both loads, so only the barrier can keep them apart.
#[test]
fn a_load_is_not_reused_across_a_barrier() {
    let shared = "%place = Variable (TypePointer Workgroup %u32) Workgroup";
    for place in [shared, "%place = AccessChain %word %data 0u 70u 0u"] {
        let loads = |between: &str| {
            let body = format!(
                "{place}; %old = Load %u32 %place; {between}; %result = ISub %u32 (Load %u32 %place) (Not %u32 %old)
                Store %place %a"
            );
            count(&body, "load")
        };
        assert_eq!(loads("ControlBarrier 2u 2u 328u"), loads("") + 1, "{place}");
    }
}
