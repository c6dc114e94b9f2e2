//! Instruction selection and the merging of accesses.

use super::{keep, mir_of};

const LOADS: &str = "
    %x = load:b32 %buffer, %lane {buffer b32 align=16}
    %y = load:b32 %buffer, %lane {buffer offset=4 b32 align=16}
    %z = load:b32 %buffer, %lane {buffer offset=8 b32 align=16}
";

/// The lines of `body` are separated by `/`, and compute `%r`.
#[track_caller]
fn assert_selects(body: &str, present: &[&str], absent: &[&str]) {
    let mir = mir_of(&format!("{LOADS}{}{}", body.replace('/', "\n"), keep("%r")));
    assert!(present.iter().all(|text| mir.contains(text)), "not all of {present:?} are in\n{mir}");
    assert!(!absent.iter().any(|text| mir.contains(text)), "one of {absent:?} is in\n{mir}");
}

#[test]
fn a_product_and_a_sum_fuse_unless_they_are_precise() {
    assert_selects("%p = fmul:b32 %x, %y / %r = fadd:b32 %p, %z", &["v_fma_f32"], &["v_mul_f32", "v_add_f32"]);
    assert_selects(
        "%p = fmul:b32 %x, %y {precise} / %r = fadd:b32 %p, %z {precise}",
        &["v_mul_f32", "v_add_f32"],
        &["v_fma"],
    );
}

#[test]
fn signs_and_saturation_become_modifiers() {
    let body = "%a = fabs:b32 %x / %n = fneg:b32 %y / %m = fmax:b32 %a, %n / %r = fsaturate:b32 %m";
    assert_selects(body, &["v_max_f32", "neg=", "abs=", "clamp"], &["v_and", "v_xor", "v_med3"]);
}

#[test]
fn integer_operations_fuse_into_three_operands() {
    assert_selects("%a = add:b32 %x, %y / %r = add:b32 %a, %z", &["v_add3_u32"], &["v_add_nc_u32"]);
    assert_selects("%a = shl:b32 %x, 3 / %r = add:b32 %a, %z", &["v_lshl_add_u32"], &["v_add_nc_u32"]);
}

#[test]
fn constants_are_inline_where_they_can_be() {
    assert_selects("%r = fmul:b32 %x, 0.5", &["v_mul_f32 0.5"], &[]);
    assert_selects("%r = fmul:b32 %x, 0.75", &["v_mul_f32 0x3f400000"], &[]);
}

#[test]
fn a_uniform_if_is_a_scalar_branch_and_a_divergent_one_changes_exec() {
    let branch =
        |on| format!("%c = compare:bool {on}, 3 {{less}} / if @i %c {} else @i / end @i / %r = not:b32 %x", keep("%y"));
    assert_selects(&branch("$group_id_x"), &["s_cmp_", "if_scc_"], &["exec"]);
    assert_selects(&branch("%z"), &["if_lanes_clear", "exec = "], &["if_scc_"]);
}

#[test]
fn adjacent_accesses_merge() {
    assert_selects("%r = bit_select:b32 %x, %y, %z", &["buffer_load_b96"], &["buffer_load_b32"]);
    let stores = "store undef, %lane, %x {shared b32 align=16} / store undef, %lane, %y {shared offset=4 b32 align=16}";
    assert_selects(&format!("{stores} / %r = not:b32 %x"), &["ds_store_b64"], &["ds_store_b32"]);
}

#[test]
fn loads_do_not_merge_across_a_store_or_when_volatile() {
    let pair = |between: &str, access: &str| {
        format!(
            "%a = load:b32 undef, %lane {{shared b32 align=16 {access}}} / {between}
             %b = load:b32 undef, %lane {{shared offset=4 b32 align=16 {access}}} / %r = xor:b32 %a, %b"
        )
    };
    assert_selects(&pair("", ""), &["ds_load_b64"], &["ds_load_b32"]);
    assert_selects(&pair("store undef, %x, 1 {shared b32 align=4}", ""), &["ds_load_b32"], &["ds_load_b64", "2addr"]);
    assert_selects(&pair("", "volatile"), &["ds_load_b32"], &["ds_load_b64", "2addr"]);
}

#[test]
fn a_coherent_load_passes_the_nearest_cache() {
    assert_selects("%r = load:b32 %buffer, %x {buffer b32 align=4 coherent}", &["glc"], &[]);
    assert_selects("%r = load:b32 %buffer, %x {buffer b32 align=4}", &[], &["glc"]);
}
