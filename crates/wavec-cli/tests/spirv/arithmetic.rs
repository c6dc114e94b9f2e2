//! The operations that take long sequences, against the host's.

use crate::rig::{Dispatch, LANES, Machine, check, check_all, count, module};

/// `%x` and `%y` are an invocation's words as two 64-bit integers; `%y` is odd and of any length.
const WIDE: &str =
    "%x = Bitcast %u64 (CompositeConstruct %uvec2 %a %b); %whole = Bitcast %u64 (CompositeConstruct %uvec2 %c %d)
    %y = BitwiseOr %u64 (ShiftRightLogical %u64 %whole (BitwiseAnd %u32 %c 63u)) 1ul; %pair = TypeVector %u64 2";

#[track_caller]
fn check_wide(results: &str, expected: impl Fn(u64, u64) -> [u64; 2]) {
    check_all(&format!("{WIDE}; %results = Bitcast %uvec4 (CompositeConstruct %pair {results})"), |[a, b, c, d]| {
        let join = |low: u32, high: u32| u64::from(low) | u64::from(high) << 32;
        let [first, second] = expected(join(a, b), join(c, d) >> (c & 63) | 1);
        [first as u32, (first >> 32) as u32, second as u32, (second >> 32) as u32]
    });
}

#[test]
fn integers_of_64_bits_divide() {
    check_wide("(UDiv %u64 %x %y) (UMod %u64 %x %y)", |x, y| [x / y, x % y]);
    check_wide("(UDiv %u64 18446744073709551615ul %y) (UMod %u64 %x 1000003ul)", |x, y| [u64::MAX / y, x % 1_000_003]);
    check_wide("(SDiv %u64 %x %y) (SMod %u64 %x %y)", |x, y| {
        let (x, y) = (i128::from(x as i64), i128::from(y as i64));
        [(x / y) as u64, ((x % y + y) % y) as u64]
    });
}

#[test]
fn integers_of_64_bits_have_high_products() {
    let high = |op: &str| format!("(CompositeExtract %u64 ({op} (TypeStruct %u64 %u64) %x %y) 1)");
    check_wide(&(high("UMulExtended") + &high("SMulExtended")), |x, y| {
        [((u128::from(x) * u128::from(y)) >> 64) as u64, ((i128::from(x as i64) * i128::from(y as i64)) >> 64) as u64]
    });
}

#[test]
fn integers_of_64_bits_round_to_floats_and_back() {
    let results = "(UConvert %u64 (Bitcast %u32 (ConvertUToF %f32 %y))) (ConvertFToS %u64 (FMul %f32 (ConvertSToF %f32 %x) 0.5f))";
    check_wide(results, |x, y| [(y as f32).to_bits().into(), (x as i64 as f32 * 0.5) as i64 as u64]);
}

#[test]
fn a_bit_field_may_be_empty_or_whole() {
    let body = "%count = UMod %u32 %c 33u; %offset = UMod %u32 %d (ISub %u32 33u %count)
        %results = CompositeConstruct %uvec4 (BitFieldUExtract %u32 %a %offset %count) (BitFieldInsert %u32 %a %b %offset %count) (BitFieldSExtract %u32 %a 0u 32u) %d";
    check_all(body, |[a, b, c, d]| {
        let (mask, offset) = ((1u64 << (c % 33)) - 1, d % (33 - c % 33));
        [
            (u64::from(a) >> offset & mask) as u32,
            (u64::from(a) & !(mask << offset) | (u64::from(b) & mask) << offset) as u32,
            a,
            d,
        ]
    });
}

#[test]
fn narrow_integers_ignore_their_high_bits() {
    let body = "Capability Int8; %u8 = TypeInt 8 0; %x = IAdd %u8 (UConvert %u8 %a) (UConvert %u8 %b); %y = UConvert %u8 %c
        %result = SConvert %u32 (Select %u8 (SLessThan %bool %x %y) (ShiftRightArithmetic %u8 %x 2u) (ShiftRightLogical %u8 %x 1u))";
    check(body, |[a, b, c, _]| match a.wrapping_add(b) as i8 {
        x if x < c as i8 => (x >> 2) as u32,
        x => u32::from(x as u8 >> 1),
    });
}

#[test]
fn inverse_circular_functions_are_within_a_hundred_thousandth() {
    let call = |name: &str| format!("(Bitcast %u32 (ExtInst %f32 %glsl {name}))");
    let calls = ["Asin %x", "Acos %x", "Atan %y", "Atan2 %x %y"].map(call).join(" ");
    let body = format!("%x = Bitcast %f32 %a; %y = Bitcast %f32 %b; %results = CompositeConstruct %uvec4 {calls}");
    let point = |lane: usize| [(lane as f32 / 31.5 - 1.0).powi(3), (lane as f32 * 2.4).sin() * lane as f32 / 8.0];
    let inputs: Vec<_> = (0..LANES).map(point).map(|[x, y]| [x.to_bits(), y.to_bits(), 0, 0]).collect();
    let dispatch = Dispatch::new(&module(&body), &inputs);
    for (lane, found) in Machine::all().flat_map(|machine| dispatch.run(machine).into_iter().enumerate()) {
        let [x, y] = point(lane);
        for (found, exact) in found.map(f32::from_bits).into_iter().zip([x.asin(), x.acos(), y.atan(), x.atan2(y)]) {
            assert!((found - exact).abs() <= 1e-5 * exact.abs(), "{found} for {exact} at {x}, {y}");
        }
    }
}

#[test]
fn no_contraction_keeps_a_product_rounded() {
    let body = "%x = FAdd %f32 (ConvertUToF %f32 (BitwiseAnd %u32 %a 1048575u)) 0.1f; Decorate %product NoContraction
        %product = FMul %f32 %x %x; %result = Bitcast %u32 (FSub %f32 %product 1000000.0f)";
    check(body, |[a, ..]| (((a & 0xf_ffff) as f32 + 0.1).powi(2) - 1e6).to_bits());
}

#[test]
fn a_pair_of_halves_stays_packed_around_a_loop() {
    let body = "Capability Float16; %half2 = TypeVector (TypeFloat 16) 2; %first = Bitcast %half2 %a; Branch %head
        %head: %x = Phi %half2 %first %entry %square %head; %i = Phi %u32 %b %entry %next %head
        %square = FMul %half2 %x %x; %next = ShiftRightLogical %u32 %i 1u; %more = INotEqual %bool %next 0u
        LoopMerge %end %head 0; BranchConditional %more %head %end
        %end: %result = Bitcast %u32 %square";
    assert_eq!(["loop_phi", "packed_mul", "pack"].map(|op| count(body, op)), [2, 1, 0]);
}

#[test]
fn both_halves_of_one_sgpr_meet_in_an_instruction() {
    // The word holds 2.0 and 3.0, in every lane.
    let body = "Capability Float16; %f16 = TypeFloat 16
        %bits = GroupNonUniformBroadcastFirst %u32 3u (BitwiseOr %u32 (ShiftRightLogical %u32 %lane 8u) 1107312640u)
        %pair = Bitcast (TypeVector %f16 2) %bits; %x = CompositeExtract %f16 %pair 0; %y = CompositeExtract %f16 %pair 1
        %results = CompositeConstruct %uvec4 (ConvertFToU %u32 (FMul %f16 %x %y)) (ConvertFToU %u32 (FMul %f16 %y %y)) \
            (Select %u32 (FOrdLessThan %bool %x %y) %c %d) (ConvertFToU %u32 (ExtInst %f16 %glsl Fma %y %x %y))";
    check_all(body, |[_, _, c, _]| [6, 9, c, 9]);
}
