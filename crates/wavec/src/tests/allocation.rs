//! Register allocation. The check of the assignment proves each result right.

use super::{Allocated, options};
use crate::WaveSize;
use fastrand::Rng;

fn allocated(mir: &str, limit: Option<u16>, wave: WaveSize) -> Allocated {
    let mut options = options();
    (options.debug.max_vgprs, options.debug.max_sgprs, options.wave) = (limit, limit, wave);
    let allocated = Allocated::new(mir, options);
    allocated.check().unwrap_or_else(|error| panic!("{error}\n{mir}"));
    allocated
}

/// Defines a temporary of the class that its name says.
fn define(name: &str) -> String {
    match &name[1..2] {
        "s" => format!("{name} = s_not_b32 %s\n"),
        "h" => format!("{name} = v_cvt_f16_f32 %v\n"),
        _ => format!("{name} = v_not_b32 %v\n"),
    }
}

fn read(name: &str) -> String {
    match &name[1..2] {
        "s" => format!("exec = s_or_b32 exec, {name}\n"),
        "h" => format!("ds_store_b16 %v, {name}\n"),
        _ => format!("ds_store_b32 %v, {name}\n"),
    }
}

/// A loop with a parameter for each letter of `classes`. Parameter n gets parameter `order[n]` of the last iteration.
fn permuting_loop(classes: &str, order: &[usize]) -> String {
    let names = |stem: &str| -> Vec<String> {
        classes.chars().enumerate().map(|(index, class)| format!("%{class}_{stem}{index}")).collect()
    };
    let (initial, parameters) = (names("initial"), names("parameter"));
    let permuted: Vec<&str> = order.iter().map(|&index| &parameters[index][..]).collect();
    format!(
        "%s = argument s0\n%v = argument v0\n{}goto @loop {} {{linear logical}}
         label @loop {} {{linear logical}}
         {}s_cmp_eq_u32 %s, 0
         if_scc_set @end {{linear logical}}
         goto @loop {} {{linear logical}}
         label @end {{linear logical}}
         s_endpgm",
        initial.iter().map(|name| define(name)).collect::<String>(),
        initial.join(", "),
        parameters.join(", "),
        parameters.iter().map(|name| read(name)).collect::<String>(),
        permuted.join(", "),
    )
}

#[test]
fn values_that_keep_their_places_need_no_moves() {
    let allocated = allocated(&permuting_loop("ssvvhh", &[0, 1, 2, 3, 4, 5]), None, WaveSize::W32);
    assert_eq!(allocated.count("v_mov") + allocated.count("s_mov"), 0);
    assert_eq!(allocated.registers.vgprs, 4, "two halves share a register");
}

#[test]
fn cycles_of_parameters_are_swapped() {
    let allocated = allocated(&permuting_loop("ssvv", &[1, 0, 3, 2]), None, WaveSize::W32);
    assert_eq!((allocated.count("v_swap_b32"), allocated.count("s_mov_b32")), (1, 3));
}

#[test]
fn any_permutation_of_words_and_halves_arrives_with_and_without_spills() {
    for seed in 0..300 {
        let mut random = Rng::with_seed(seed);
        let counts = [(); 3].map(|()| random.usize(1..if seed % 2 == 0 { 6 } else { 50 }));
        let classes: String = ["s", "v", "h"].iter().zip(counts).map(|(class, count)| class.repeat(count)).collect();
        let mut order: Vec<usize> = (0..classes.len()).collect();
        random.shuffle(&mut order[..counts[0]]);
        random.shuffle(&mut order[counts[0]..][..counts[1]]);
        random.shuffle(&mut order[counts[0] + counts[1]..]);
        // A VGPR may take any other value too, and a half the low half of a word.
        for _ in 0..random.usize(..4) {
            order[random.usize(counts[0]..classes.len())] = random.usize(..counts[0] + counts[1]);
        }
        allocated(&permuting_loop(&classes, &order), Some(32), random.choice([WaveSize::W32, WaveSize::W64]).unwrap());
    }
}

#[test]
fn values_beyond_the_limits_are_spilled() {
    let mir = permuting_loop(&("s".repeat(48) + &"v".repeat(48)), &Vec::from_iter(0..96));
    let (free, limited) = (allocated(&mir, None, WaveSize::W64), allocated(&mir, Some(32), WaveSize::W64));
    assert_eq!((free.registers.spilled_sgprs, free.registers.spilled_vgprs), (0, 0));
    assert!(limited.registers.spilled_sgprs >= 16 && limited.registers.spilled_vgprs >= 16, "{:?}", limited.registers);
    assert!(limited.registers.vgprs < 40, "{:?}", limited.registers);
    assert!(["v_writelane", "v_readlane", "scratch_store", "scratch_load"].iter().all(|op| limited.count(op) >= 16));
}

#[test]
fn the_members_of_a_tuple_are_written_in_place() {
    let mir = "
        %v = argument v0
        %v_datax3[2] = v_not_b32 %v
        %v_other = v_bfrev_b32 %v
        %v_datax3[0] = v_not_b32 %v_other
        %v_datax3[1] = v_add_nc_u32 1, %v_other
        ds_store_b96 %v, %v_datax3
        s_endpgm";
    assert_eq!(allocated(mir, None, WaveSize::W32).count("v_mov"), 0);
}
