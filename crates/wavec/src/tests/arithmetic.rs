//! Random expressions keep their values through the builder, by Rust's own arithmetic.

use crate::WaveSize;
use crate::hir::{Builder, Function, Input, Op, Relation, Type, Value};
use fastrand::Rng;

const UNKNOWNS: [Input; 2] = [Input::GroupIdX, Input::GroupCountX];

fn builder() -> Builder {
    let mut builder = Builder::default();
    builder.reset(crate::Chip::GFX1100, WaveSize::W32, 0);
    builder
}

/// Mostly the numbers at which rules change: small ones, masks, and those beside powers of two.
fn word(random: &mut Rng) -> u32 {
    let power = 1u32 << random.u32(..32);
    match random.u8(..7) {
        0 => random.u32(..34),
        1 => 8 * random.u32(..5),
        2 => power.wrapping_add(random.u32(..3)).wrapping_sub(1),
        3 => (power - 1) << random.u32(..32),
        4 => random.u32(..4).wrapping_neg(),
        5 => random.u32(..) >> random.u32(..32),
        _ => random.u32(..),
    }
}

fn apply(op: Op, imm: u32, [a, b, c]: [u32; 3]) -> u32 {
    let (x, y, width) = (a.cast_signed(), b.cast_signed(), c % 32);
    match op {
        Op::Add => a.wrapping_add(b),
        Op::Sub => a.wrapping_sub(b),
        Op::Mul => a.wrapping_mul(b),
        Op::MulHighU => ((u64::from(a) * u64::from(b)) >> 32) as u32,
        Op::MulHighS => ((i64::from(x) * i64::from(y)) >> 32) as u32,
        Op::And => a & b,
        Op::Or => a | b,
        Op::Xor => a ^ b,
        Op::Not => !a,
        Op::PreferScalar => a,
        Op::Shl => a.wrapping_shl(b),
        Op::ShrU => a.wrapping_shr(b),
        Op::ShrS => x.wrapping_shr(b).cast_unsigned(),
        Op::MinU => a.min(b),
        Op::MaxU => a.max(b),
        Op::MinS => x.min(y).cast_unsigned(),
        Op::MaxS => x.max(y).cast_unsigned(),
        Op::AbsS => x.unsigned_abs(),
        Op::BitsU | Op::BitsS if width == 0 => 0,
        Op::BitsU => a.wrapping_shr(b) << (32 - width) >> (32 - width),
        Op::BitsS => (x.wrapping_shr(b) << (32 - width) >> (32 - width)).cast_unsigned(),
        Op::BitSelect => a & b | !a & c,
        Op::Select => [c, b][a as usize & 1],
        Op::Compare => {
            let relation = Relation::from_bits_retain(imm);
            let order = if relation.contains(Relation::SIGNED) { x.cmp(&y) } else { a.cmp(&b) };
            let outcome = [Relation::LESS, Relation::EQUAL, Relation::GREATER][(order as i8 + 1) as usize];
            relation.contains(outcome).into()
        }
        Op::UToF => (a as f32).to_bits(),
        Op::FToU => f32::from_bits(a) as u32,
        Op::FRcp => f32::from_bits(a).recip().to_bits(),
        Op::FMul => (f32::from_bits(a) * f32::from_bits(b)).to_bits(),
        _ => panic!("{op:?} was not expected"),
    }
}

/// The value of every node. Checks the bits that the builder knows to be zero.
fn evaluate(function: &Function, unknowns: [u32; 2]) -> Vec<u32> {
    let mut values: Vec<u32> = Vec::new();
    for (node, zeros) in function.nodes.iter().zip(&function.known_zeros) {
        let value = match node.op {
            Op::Const | Op::Undef => node.imm,
            Op::Input => unknowns[usize::from(node.imm == UNKNOWNS[1] as u32)],
            op => apply(op, node.imm, node.args.map(|arg| values[arg.index()])),
        };
        assert_eq!(value & zeros, 0, "{node:?} of {unknowns:?}");
        values.push(if node.ty == Type::Bool { value & 1 } else { value });
    }
    values
}

#[test]
fn the_rules_keep_every_value() {
    use Op::*;
    const OPS: [Op; 26] = [
        Add, Sub, Mul, MulHighU, MulHighS, And, And, And, Or, Xor, Not, Shl, Shl, ShrU, ShrU, ShrS, MinU, MaxU, MinS,
        MaxS, AbsS, BitsU, BitsS, BitSelect, Select, Compare,
    ];
    for seed in 0..20_000 {
        let (random, mut builder) = (&mut Rng::with_seed(seed), builder());
        let samples = [(); 4].map(|()| [word(random), word(random)]);
        // For words and for truths: each value, and what it is in each sample.
        let unknown = |index: usize| (builder.input(UNKNOWNS[index]), samples.map(|sample| sample[index]));
        let mut pools = [Vec::from([0, 1].map(unknown)), vec![(Value::FALSE, [0; 4]), (Value::TRUE, [1; 4])]];
        let mut history = Vec::new();
        for _ in 0..10 {
            let op = random.choice(OPS).unwrap();
            let is_logic = matches!(op, And | Or | Xor | Not | Select) && random.u8(..4) == 0;
            let args: [(Value, [u32; 4]); 3] = std::array::from_fn(|slot| {
                let pool = &pools[usize::from(is_logic || (op == Select && slot == 0))];
                let bits = word(random);
                match random.u8(..4) {
                    _ if slot >= op.arity().into() => (Value::UNDEF, [0; 4]),
                    0..3 if slot > 0 && !is_logic && op != Select => (builder.word(bits), [bits; 4]),
                    0 | 1 => pool[pool.len() - 1],
                    _ => *random.choice(pool).unwrap(),
                }
            });
            let signed = if random.bool() { Relation::SIGNED.bits() } else { 0 };
            let imm = if op == Compare { random.u32(1..7) | signed } else { 0 };
            let is_truth = is_logic || op == Compare;
            let value = builder.pure(op, if is_truth { Type::Bool } else { Type::B32 }, args.map(|arg| arg.0), imm);
            let mask = if is_truth { 1 } else { u32::MAX };
            let expected = [0, 1, 2, 3].map(|sample| apply(op, imm, args.map(|arg| arg.1[sample])) & mask);
            pools[usize::from(is_truth)].push((value, expected));
            history.push((op, imm, args, value));
        }
        for (index, sample) in samples.into_iter().enumerate() {
            let values = evaluate(&builder.function, sample);
            for (value, expected) in pools.iter().flatten() {
                assert_eq!(values[value.index()], expected[index], "seed {seed}, {value:?}: {history:x?}");
            }
        }
    }
}

#[test]
fn division_is_exact() {
    let random = &mut Rng::with_seed(1);
    let divisors: Vec<u32> = (1..1000).chain((0..4000).map(|_| word(random))).filter(|&divisor| divisor != 0).collect();
    for divisor in divisors {
        // A dividend with known zeros gets a cheaper sequence.
        let mask = if random.bool() { u32::MAX } else { word(random) };
        let mut builder = builder();
        let [unknown, variable] = UNKNOWNS.map(|input| builder.input(input));
        let (dividend, constant) = (builder.binary_with(Op::And, unknown, mask), builder.word(divisor));
        let results =
            [constant, variable].map(|by| [builder.divide_unsigned(dividend, by), builder.divide_signed(dividend, by)]);
        for _ in 0..24 {
            // Errors show first just below a large multiple.
            let multiple = [word(random), u32::MAX, u32::MAX >> 1, mask][random.usize(..4)] / divisor * divisor;
            let near = multiple.wrapping_sub(random.u32(..2));
            let bits = [word(random), near, near.wrapping_neg()][random.usize(..3)] & mask;
            let (x, y) = (bits.cast_signed(), divisor.cast_signed());
            let signed = (x.wrapping_div(y).cast_unsigned(), x.wrapping_rem(y).cast_unsigned());
            let values = evaluate(&builder.function, [bits, divisor]);
            for pairs in results {
                let found = pairs.map(|(quotient, remainder)| (values[quotient.index()], values[remainder.index()]));
                assert_eq!(found, [(bits / divisor, bits % divisor), signed], "{bits} by {divisor}, mask {mask:#x}");
            }
        }
    }
}
