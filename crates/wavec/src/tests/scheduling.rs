//! The order of MIR: peaks of pressure, and loads.

use super::{keep, options, shader};
use crate::{Compiler, Options, Pass, Source};

const EARLY_START: &str = "%start = not:b32 %lane";

fn without(passes: &[Pass]) -> Options {
    let mut options = options();
    options.debug.skip = passes.to_vec();
    options
}

fn vgprs(body: &str, options: &Options) -> u16 {
    Compiler::new().compile(Source::Hir(&shader(body)), options).unwrap().registers.vgprs
}

/// All terms, the lines that make `%start`, and then the sum of all those.
fn terms_before_sum(count: u32, term: impl Fn(u32) -> String, start: &str) -> String {
    let terms = (0..count).rev().map(|index| format!("%t{index} = {}\n", term(index))).chain([format!("{start}\n")]);
    let last = |index: u32| if index + 1 == count { "%start".into() } else { format!("%s{}", index + 1) };
    let sums = (0..count).rev().map(|index| format!("%s{index} = fadd:b32 {}, %t{index}\n", last(index)));
    terms.chain(sums).collect::<String>() + &keep("%s0")
}

#[test]
fn a_peak_is_cut_only_if_that_gains_a_wave() {
    let sum_of = |count| terms_before_sum(count, |index| format!("xor:b32 %lane, {}", 1000 + index), EARLY_START);
    let (cutting, plain) = (without(&[Pass::Sink]), without(&[Pass::Sink, Pass::Peaks]));
    assert!(vgprs(&sum_of(100), &plain) > 100);
    assert!(vgprs(&sum_of(100), &cutting) <= 96);
    assert_eq!(vgprs(&sum_of(80), &cutting), vgprs(&sum_of(80), &plain));
}

#[test]
fn loads_stay_before_a_store_at_a_peak() {
    let load = |index| format!("load:b32 %buffer, %lane {{buffer offset={} b32 align=4}}", 8 * index);
    let options = without(&[Pass::Sink, Pass::Merge, Pass::LoadSchedule]);
    assert!(vgprs(&terms_before_sum(100, load, EARLY_START), &options) <= 96);
    let late_start = format!("{}%start = {}", keep("%lane"), load(0));
    assert!(vgprs(&terms_before_sum(100, load, &late_start), &options) > 100);
}

/// The values that live through the loop leave no room in the 96 VGPRs that full occupancy allows.
#[test]
fn loads_in_a_loop_overlap_even_if_that_costs_a_wave() {
    let each = |count: u32, line: &dyn Fn(u32) -> String| (0..count).map(line).collect::<String>();
    let steps = each(6, &|index| {
        format!(
            "%at{index} = xor:b32 %sum, {}
            %word{index} = load:b32 %buffer, %at{index} {{buffer b32 align=4}}
            %sum{} = fadd:b32 %sum{index}, %word{index}\n",
            256 << index,
            index + 1
        )
    });
    let count = 91;
    let body = format!(
        "{}loop @l
            %sum = loop_phi:b32 @l %lane, %sum6
            %sum0 = not:b32 %sum
            {steps}
            %done = compare:bool %sum6, 0 {{equal}}
            break @l %done
        end @l
        %result = escape:b32 %sum6
        {}{}",
        each(count, &|index| format!("%held{index} = load:b32 %buffer, %lane {{buffer b32 align=4 volatile}}\n")),
        keep("%result"),
        each(count, &|index| keep(&format!("%held{index}")))
    );
    let mir = Compiler::new().mir_text(Source::Hir(&shader(&body)), &options()).unwrap();
    let in_flight = mir[..mir.find("v_add_f32").unwrap()].matches("buffer_load").count() - count as usize;
    assert_eq!(in_flight, 6, "{mir}");
    assert!(vgprs(&body, &without(&[Pass::LoadSchedule])) <= 96 && vgprs(&body, &options()) > 96);
}
