//! The counters of the generations before and after GFX11.

use wavec_isa::{Export, Fields, Image};

use super::*;
use crate::machine::{Accesses, wait_for};

fn waits(chip: &'static Chip, blocks: &[&[Inst]]) -> String {
    only(&["s_wait", "s_sendmsg"], blocks, &on(chip)).join("; ").replace("s_waitcnt ", "").replace("s_wait_", "")
}

/// What `user` waits for after `accesses`, which must be the same in a line, past a diamond and round a back edge.
#[track_caller]
fn wait_after(chip: &'static Chip, accesses: &[Inst], user: Inst) -> String {
    let before_user = |blocks: &[&[Inst]]| {
        let lines = lines(blocks, &on(chip));
        let waits = lines.iter().skip_while(|line| !line.ends_with("s99, 0x7")).skip(1);
        let waits: Vec<_> = waits.take_while(|line| line.starts_with("s_wait")).cloned().collect();
        waits.join("; ").replace("s_waitcnt ", "").replace("s_wait_", "")
    };
    let user = &[mark(7), user][..];
    let found = before_user(&[accesses, user, &[END]]);
    assert_eq!(before_user(&[&[branch(2)], &[accesses, &[jump(3)]].concat(), &[mark(0)], user, &[END]]), found);
    assert_eq!(before_user(&[&[mark(0)], user, accesses, &[branch(1)], &[END]]), found);
    found
}

fn read(register: Operand) -> Inst {
    Inst::new(Op::v_mov_b32, &[v(50)], &[register])
}

#[test]
fn stores_count_with_loads_on_gcn() {
    let accesses = [buffer_load(0), buffer_store(v(9)), buffer_load(1)];
    assert_eq!(wait_after(Chip::GFX900, &accesses, read(v(0))), "vmcnt(2)");
    assert_eq!(wait_after(Chip::GFX1030, &accesses, read(v(0))), "vmcnt(1)");
}

#[test]
fn counts_stay_below_each_limit() {
    let after_many =
        |chip, access: fn(u16) -> Inst| wait_after(chip, &Vec::from_iter((110..180).map(access)), read(v(110)));
    assert_eq!([Chip::GFX803, Chip::GFX900].map(|chip| after_many(chip, buffer_load)), ["vmcnt(14)", "vmcnt(62)"]);
    assert_eq!([Chip::GFX900, Chip::GFX1010].map(|chip| after_many(chip, lds_load)), ["lgkmcnt(14)", "lgkmcnt(62)"]);
    let rays = Vec::from_iter((0..10).map(|index| intersect(4 * index)));
    assert_eq!(wait_after(Chip::GFX1201, &rays, read(v(0))), "bvhcnt 6");
}

#[test]
fn flat_counts_twice_and_in_no_order() {
    let flat = |dst| Inst { op: Op::flat_load_b32, ..load(dst) };
    assert_eq!(wait_after(Chip::GFX803, &[flat(0), flat(1)], read(v(0))), "vmcnt(0) lgkmcnt(0)");
    let flat_store = Inst { op: Op::flat_store_b32, ..store(9) };
    assert_eq!(wait_after(Chip::GFX803, &[buffer_load(0), flat_store], read(v(0))), "vmcnt(0)");
    assert_eq!(wait_after(Chip::GFX1201, &[flat(0)], read(v(0))), "loadcnt_dscnt 0");
}

#[test]
fn the_first_generation_locks_store_data() {
    let stores = [buffer_store(v(0)), buffer_store(v(1))];
    assert_eq!(wait_after(Chip::GFX601, &stores, add(0, 8, 9)), "expcnt(1)");
    assert_eq!(wait_after(Chip::GFX601, &stores, read(v(0))), "");
    assert_eq!(wait_after(Chip::GFX704, &stores, add(0, 8, 9)), "");
}

#[test]
fn exports_keep_their_order_within_a_kind() {
    let export = |target, data| Inst {
        fields: Fields::Export(Export { target, ..Export::default() }),
        ..Inst::new(Op::exp, &[], &[v(data)])
    };
    assert_eq!(wait_after(Chip::GFX900, &[export(32, 0), export(33, 1)], add(0, 8, 9)), "expcnt(1)");
    assert_eq!(wait_after(Chip::GFX900, &[export(32, 0), export(12, 1), export(33, 2)], add(0, 8, 9)), "expcnt(0)");
}

#[test]
fn split_counters_count_apart() {
    let all = [load(0), sample(1, &[v(90)]), lds_load(2), scalar_load(0), intersect(4), load(3)];
    let found = [v(0), v(1), v(2), s(0), v(4)].map(|register| wait_after(Chip::GFX1201, &all, read(register)));
    assert_eq!(found, ["loadcnt 1", "samplecnt 0", "dscnt 0", "kmcnt 0", "bvhcnt 0"]);
    assert_eq!(wait_after(Chip::GFX1201, &all, add(50, 0, 2)), "loadcnt_dscnt 256");
    assert_eq!(wait_after(Chip::GFX1030, &all, read(v(0))), "vmcnt(3)");
}

#[test]
fn some_chips_write_loads_of_one_kind_out_of_order() {
    let twice = |chip, access| waits(chip, &[&[access, access, END]]);
    assert_eq!([Chip::GFX1150, Chip::GFX1201].map(|chip| twice(chip, load(0))), ["", "loadcnt 0"]);
    assert_eq!([Chip::GFX1030, Chip::GFX1150].map(|chip| twice(chip, sample(0, &[v(90)]))), ["", "vmcnt(0)"]);
}

#[test]
fn the_last_words_of_a_long_address_are_sources() {
    assert_eq!(wait_after(Chip::GFX1030, &[load(77)], long_sample(0)), "vmcnt(0)");
}

#[test]
fn a_wide_intersection_rewrites_its_ray() {
    let address = [(60, 2), (62, 2), (64, 3), (67, 3), (70, 1)].map(|(first, dwords)| Operand::vgpr(first, dwords));
    let sources = [&[Operand::sgpr(0, 4), Operand::NONE, Operand::NONE], &address[..]].concat();
    let fields = Fields::Image(Image { dmask: 15, ..Image::default() });
    let wide = Inst { fields, ..Inst::new(Op::image_bvh8_intersect_ray, &[Operand::vgpr(0, 10)], &sources) };
    assert_eq!(wait_after(Chip::GFX1201, &[wide], read(v(65))), "bvhcnt 0");
}

#[test]
fn fences_become_the_waits_of_the_chip() {
    let open = [buffer_store(v(9)), sample(1, &[v(90)]), lds_load(2), scalar_load(0)];
    let fence = |chip, accesses| waits(chip, &[&open, &Vec::from_iter(wait_for(accesses)), &[END]]);
    assert_eq!(fence(Chip::GFX803, Accesses::STORES), "vmcnt(0)");
    assert_eq!(fence(Chip::GFX1010, Accesses::all()), "vmcnt(0) lgkmcnt(0); s_waitcnt_vscnt null, 0x0");
    assert_eq!(fence(Chip::GFX1201, Accesses::all()), "storecnt_dscnt 0; samplecnt 0; kmcnt 0");
    assert!(waits(Chip::GFX1201, &[&open, &[leave()]]).starts_with("storecnt_dscnt 0; samplecnt 0; kmcnt 0; alu"));
}

#[test]
fn only_some_chips_release_vgprs() {
    let releases =
        |chip| !only(&["s_sendmsg"], &[&[store(0), END]], &Settings { release_vgprs: true, ..on(chip) }).is_empty();
    assert_eq!([Chip::GFX900, Chip::GFX1030, Chip::GFX1201].map(releases), [false, false, true]);
}
