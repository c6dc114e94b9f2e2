//! The builder's rules, value numbering and if-conversion.

use super::{assert_same, hir_of, keep};

/// Three unknown words and an unknown truth.
const UNKNOWNS: &str = "
    %x = load:b32 %buffer, %lane {buffer b32 align=4}
    %y = load:b32 %buffer, %lane {buffer offset=4 b32 align=4}
    %z = load:b32 %buffer, %lane {buffer offset=8 b32 align=4}
    %c = compare:bool %z, 7 {less}
";

/// Each side's lines are separated by `/`, and compute `%r`. The right side must be canonical already.
#[track_caller]
fn assert_becomes(before: &str, after: &str) {
    let [before, after] = [before, after].map(|side| format!("{UNKNOWNS}{}{}", side.replace('/', "\n"), keep("%r")));
    let built = hir_of(&before);
    assert_same(&built, &hir_of(&after));
    let operation = |line: &str| Some(line.split_once(" = ")?.1.split(' ').next()?.to_owned());
    for wanted in after.lines().skip(UNKNOWNS.lines().count()).filter_map(operation) {
        assert!(built.contains(&wanted), "{wanted} is not in\n{built}");
    }
}

#[test]
fn integer_rules() {
    for (before, after) in [
        ("%a = add:b32 %x, 3 / %r = sub:b32 %a, 10", "%r = add:b32 %x, -7"),
        ("%r = mul:b32 8, %x", "%r = shl:b32 %x, 3"),
        ("%r = mul:b32 %x, -1", "%r = sub:b32 0, %x"),
        ("%a = add:b32 %x, %y / %b = sub:b32 %a, %x / %r = not:b32 %b", "%r = not:b32 %y"),
        ("%a = shr_u:b32 %x, 8 / %r = and:b32 %a, 255", "%r = bits_u:b32 %x, 8, 8"),
        ("%a = shl:b32 %x, 16 / %r = shr_s:b32 %a, 24", "%r = bits_s:b32 %x, 8, 8"),
        ("%a = and:b32 %y, 31 / %r = shl:b32 %x, %a", "%r = shl:b32 %x, %y"),
        ("%a = compare:bool %x, %y {less signed} / %r = select:b32 %a, %x, %y", "%r = min_s:b32 %x, %y"),
    ] {
        assert_becomes(before, after);
    }
}

#[test]
fn known_bits_decide_comparisons() {
    assert_becomes(
        "%a = compare:bool $local_id_x, 64 {less} / %b = select:b32 %a, %x, %y / %r = not:b32 %b",
        "%r = not:b32 %x",
    );
}

#[test]
fn a_sum_with_zero_stays_only_where_its_sign_matters() {
    assert_becomes("%a = fadd:b32 %x, 0.0 / %r = not:b32 %a", "%r = not:b32 %x");
    assert_becomes("%r = fadd:b32 %x, 0.0 {keep_specials}", "%r = fadd:b32 %x, 0.0 {keep_specials}");
}

#[test]
fn equal_values_are_computed_once() {
    assert_becomes(
        "%a = add:b32 %x, %y / %b = add:b32 %y, %x / %r = mul:b32 %a, %b",
        "%a = add:b32 %x, %y / %r = mul:b32 %a, %a",
    );
}

#[test]
fn a_load_is_repeated_only_after_a_store_that_could_change_it() {
    let loads = |between: &str| {
        let again = "%w = load:b32 %buffer, %lane {buffer b32 align=4}\n%r = mul:b32 %x, %w";
        hir_of(&format!("{UNKNOWNS}{between}\n{again}{}", keep("%r"))).matches("load:").count()
    };
    assert_eq!(loads("store undef, %lane, 1 {shared b32 align=4}"), 1);
    assert_eq!(loads("store %buffer, 0, 1 {buffer b32 align=4}"), 2);
    assert_eq!(loads("barrier {acquire global device}"), 2);
}

#[test]
fn a_cheap_if_becomes_a_select() {
    assert_becomes(
        "if @i %c / %a = not:b32 %x / else @i / end @i / %r = phi:b32 @i %a, %y",
        "%a = not:b32 %x / %r = select:b32 %c, %a, %y",
    );
}

#[test]
fn an_if_with_a_load_stays() {
    let body = "if @i %c\n%a = load:b32 %buffer, %x {buffer b32 align=4}\nelse @i\nend @i\n%r = phi:b32 @i %a, %y";
    let built = hir_of(&format!("{UNKNOWNS}{body}{}", keep("%r")));
    assert!(built.contains("\nif @") && built.contains("phi:b32"), "{built}");
}

#[test]
fn decided_conditions_leave_out_arms_and_breaks() {
    assert_becomes(
        "%never = compare:bool %x, %x {less} / block @b / break @b %never / if @i %never / break @b true / else @i
         %a = not:b32 %z / break @b true / end @i / end @b / %r = phi:b32 @b %x, %y, %a",
        "%r = not:b32 %z",
    );
}

#[test]
fn a_far_step_is_repeated_but_not_what_was_made_of_it() {
    let twice = |name: &str| format!("%{name} = add:b32 %x, 100\n%{name}_product = mul:b32 %{name}, %y\n");
    let filler: String = (0..600).map(|_| keep("%y")).collect();
    let kept = ["%a_product", "%b_product", "%b"].map(keep).concat();
    let built = hir_of(&format!("{UNKNOWNS}{}{filler}{}{kept}", twice("a"), twice("b")));
    assert_eq!([" = add:", " = mul:"].map(|op| built.matches(op).count()), [2, 1], "{built}");
}
