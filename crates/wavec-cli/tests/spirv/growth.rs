//! Shaders that are large in one direction.

use crate::rig::{check, module, options, refusal};
use wavec::{Compiler, ErrorKind};

/// Divergent ifs, `depth` deep. Each level keeps a value of its own alive, and a store keeps it a branch.
fn nested_ifs(depth: u32) -> String {
    let enter = |n: u32| {
        format!(
            "%v{n} = IMul %u32 %b {}u; %enters{n} = UGreaterThan %bool (UMod %u32 %a {}u) {n}u
            SelectionMerge %end{n} 0; BranchConditional %enters{n} %then{n} %end{n}; %then{n}:\n",
            2 * n + 3,
            depth + 50
        )
    };
    let leave = |n: u32| format!("Store %sum (BitwiseXor %u32 (Load %u32 %sum) %v{n}); Branch %end{n}; %end{n}:\n");
    let [enters, leaves]: [String; 2] = [(0..depth).map(enter).collect(), (0..depth).rev().map(leave).collect()];
    format!("%sum = AccessChain %word %own 2u; {enters} {leaves} %result = Load %u32 %sum")
}

/// A loop that carries `count` values, each of which takes in its neighbour.
fn carried_values(count: u32) -> String {
    let each = |line: &dyn Fn(u32) -> String| (0..count).map(|n| line(n) + "\n").collect::<String>();
    format!(
        "{} Branch %head
        %head: %i = Phi %u32 0u %entry %step %body; {}
        %more = ULessThan %bool %i (BitwiseAnd %u32 %b 3u); LoopMerge %end %body 0; BranchConditional %more %body %end
        %body: %step = IAdd %u32 %i 1u; {} Branch %head
        %end: %sum0 = Not %u32 %c; {} %result = Not %u32 %sum{count}",
        each(&|n| format!("%first{n} = IMul %u32 %a {}u", 2 * n + 3)),
        each(&|n| format!("%v{n} = Phi %u32 %first{n} %entry %next{n} %body")),
        each(&|n| format!("%next{n} = IMul %u32 (BitwiseXor %u32 %v{n} %v{}) 5u", (n + 7) % count)),
        each(&|n| format!("%sum{} = IAdd %u32 (IMul %u32 %sum{n} 31u) %v{n}", n + 1)),
    )
}

#[test]
fn hundreds_of_values_cross_hundreds_of_labels() {
    let depth = 400;
    check(&nested_ifs(depth), |[a, b, c, _]| {
        (0..depth.min(a % (depth + 50))).fold(c, |sum, n| sum ^ b.wrapping_mul(2 * n + 3))
    });
}

#[test]
fn spilled_values_go_round_a_loop_in_their_own_slots() {
    let count = 600;
    check(&carried_values(count), |[a, b, c, _]| {
        let mut values: Vec<_> = (0..count).map(|n| a.wrapping_mul(2 * n + 3)).collect();
        for _ in 0..b & 3 {
            values = values.iter().zip(values.iter().cycle().skip(7)).map(|(x, y)| (x ^ y).wrapping_mul(5)).collect();
        }
        !values.iter().fold(!c, |sum, value| sum.wrapping_mul(31).wrapping_add(*value))
    });
    let shader = Compiler::new().compile(&module(&carried_values(count)), &options()).unwrap();
    assert!(shader.registers.spilled_vgprs < count, "{:?}", shader.registers);
}

#[test]
fn deep_nests_need_little_stack_and_have_a_limit() {
    let [deep, deeper] = [3_000, 33_000].map(|depth| module(&nested_ifs(depth)));
    let compile = move || {
        Compiler::new().compile(&deep, &options()).unwrap();
        refusal(&deeper, &options())
    };
    let error = std::thread::Builder::new().stack_size(512 << 10).spawn(compile).unwrap().join().unwrap();
    assert!(error.kind() == ErrorKind::Limit && error.to_string().contains("nesting"), "{error}");
}
