//! Scalar arithmetic. Both widths compute in 64 bits, on sources extended as their type says.

use crate::bits::{leading_sign_bits, low_mask, ones, sign_extend};
use crate::condition::Condition;
use crate::constants::Wide;
use crate::wave::Wave;
use wavec_isa::{Format, Inst, Operand};

/// What an operation sees.
#[derive(Clone, Copy)]
struct In {
    a: u64,
    b: u64,
    scc: bool,
    bits: u32,
}

impl In {
    /// A source as a shift count or a bit's position.
    fn count(self, source: u64) -> u32 {
        source as u32 % self.bits
    }

    /// The width that `s_bfe` extracts.
    fn width(self) -> u32 {
        (self.b as u32 >> 16 & 0x7f).min(self.bits)
    }
}

#[derive(Clone, Copy)]
enum Operation {
    /// Leaves SCC alone.
    Plain(fn(In) -> u64),
    /// Sets SCC if the result is not zero.
    Tested(fn(In) -> u64),
    /// Sets SCC if the result does not fit its type.
    Checked(fn(In) -> u64),
    Flagged(fn(In) -> (u64, bool)),
    Compare(Condition),
    /// Combines the source with exec into exec. The result is the old exec, or else the new.
    Exec {
        function: fn(In) -> u64,
        saves: bool,
    },
}

/// What a SALU instruction does.
pub(crate) struct Salu {
    operation: Operation,
    bits: u32,
    signed: bool,
    /// The 16-bit immediate of SOPK, and the source that it stands for.
    immediate: Option<(usize, u64)>,
}

impl Salu {
    /// The meaning of `s_{name}`.
    pub fn new(name: &str, inst: &Inst) -> Option<Self> {
        let (stem, suffix) = name.rsplit_once('_')?;
        let (signed, bits) = (suffix.starts_with('i'), if suffix.ends_with("64") { 64 } else { 32 });
        let immediate = (inst.op.info().format == Format::Sopk).then(|| {
            let value = if signed { inst.literal as i16 as u64 } else { (inst.literal as u16).into() };
            (usize::from(!stem.ends_with("movk")), value)
        });
        let operation = match stem.split_once('_') {
            Some(("cmp" | "cmpk", test)) => Operation::Compare(Condition::named(test)?),
            _ => on_exec(stem).or_else(|| logic(stem).map(Operation::Tested)).or_else(|| arithmetic(stem, suffix))?,
        };
        Some(Self { operation, bits, signed, immediate })
    }

    pub fn writes_exec(&self) -> bool {
        matches!(self.operation, Operation::Exec { .. })
    }

    fn read(&self, operand: Operand, literal: u32, wave: &Wave) -> u64 {
        match (self.bits, self.signed) {
            (32, false) => wave.scalar(operand, literal).into(),
            (32, true) => wave.scalar(operand, literal) as i32 as u64,
            (_, false) => wave.scalar_pair(operand, literal, Wide::Unsigned),
            (_, true) => wave.scalar_pair(operand, literal, Wide::Signed),
        }
    }

    pub fn run(&self, inst: &Inst, wave: &mut Wave) {
        let mut sources = [0, 1].map(|index| self.read(inst.src[index], inst.literal, wave));
        if let Some((index, value)) = self.immediate {
            sources = if index == 0 { [value, self.read(inst.dst[0], 0, wave)] } else { [sources[0], value] };
        }
        let ([a, b], all) = (sources, low_mask(self.bits));
        let input = In { a, b, scc: wave.scc, bits: self.bits };
        let (result, scc) = match self.operation {
            Operation::Plain(function) => (function(input), wave.scc),
            Operation::Tested(function) => (function(input), function(input) & all != 0),
            Operation::Checked(function) => {
                let result = function(input);
                (result, result != if self.signed { result as i32 as u64 } else { result & all })
            }
            Operation::Flagged(function) => function(input),
            Operation::Compare(condition) => (0, condition.holds(a as i64, b as i64)),
            Operation::Exec { function, saves } => {
                let exec = Operand::EXEC_LO.with_dwords((self.bits / 32) as u8);
                let old = self.read(exec, 0, wave);
                let new = function(In { b: old, ..input }) & all;
                wave.set_scalar(exec, new);
                (if saves { old } else { new }, new != 0)
            }
        };
        wave.scc = scc;
        wave.set_scalar(inst.dst[0], result);
    }
}

fn on_exec(stem: &str) -> Option<Operation> {
    let (function, kind @ ("saveexec" | "wrexec")) = stem.rsplit_once('_')? else { return None };
    Some(Operation::Exec { function: logic(function)?, saves: kind == "saveexec" })
}

fn logic(stem: &str) -> Option<fn(In) -> u64> {
    Some(match stem {
        "not" => |x| !x.a,
        "and" => |x| x.a & x.b,
        "or" => |x| x.a | x.b,
        "xor" => |x| x.a ^ x.b,
        "nand" => |x| !(x.a & x.b),
        "nor" => |x| !(x.a | x.b),
        "xnor" => |x| !(x.a ^ x.b),
        "and_not0" => |x| !x.a & x.b,
        "and_not1" => |x| x.a & !x.b,
        "or_not0" => |x| !x.a | x.b,
        "or_not1" => |x| x.a | !x.b,
        _ => return None,
    })
}

/// A bit for each group of four bits that has one set.
fn quads(mask: u64) -> u64 {
    ones(mask).fold(0, |quads, lane| quads | 1 << (lane / 4))
}

fn arithmetic(stem: &str, suffix: &str) -> Option<Operation> {
    use Operation::{Checked, Flagged, Plain, Tested};
    let signed = suffix.starts_with('i');
    Some(match stem {
        "mov" | "movk" => Plain(|x| x.a),
        "cmov" | "cmovk" | "cselect" => Plain(|x| if x.scc { x.a } else { x.b }),
        "add" | "addk" => Checked(|x| x.a.wrapping_add(x.b)),
        "sub" => Checked(|x| x.a.wrapping_sub(x.b)),
        "addc" => Checked(|x| x.a + x.b + u64::from(x.scc)),
        "subb" => Checked(|x| x.a.wrapping_sub(x.b + u64::from(x.scc))),
        "lshl1_add" => Checked(|x| (x.a << 1) + x.b),
        "lshl2_add" => Checked(|x| (x.a << 2) + x.b),
        "lshl3_add" => Checked(|x| (x.a << 3) + x.b),
        "lshl4_add" => Checked(|x| (x.a << 4) + x.b),
        "add_nc" => Plain(|x| x.a.wrapping_add(x.b)),
        "sub_nc" => Plain(|x| x.a.wrapping_sub(x.b)),
        "mul" | "mulk" => Plain(|x| x.a.wrapping_mul(x.b)),
        "mul_hi" => Plain(|x| x.a.wrapping_mul(x.b) >> 32),
        "abs" => Tested(|x| (x.a as i64).unsigned_abs()),
        "absdiff" => Tested(|x| (x.a.wrapping_sub(x.b) as i32).unsigned_abs().into()),
        "min" => Flagged(|x| if (x.a as i64) < x.b as i64 { (x.a, true) } else { (x.b, false) }),
        "max" => Flagged(|x| if x.a as i64 > x.b as i64 { (x.a, true) } else { (x.b, false) }),
        "lshl" => Tested(|x| x.a << x.count(x.b)),
        "lshr" => Tested(|x| x.a >> x.count(x.b)),
        "ashr" => Tested(|x| (x.a as i64 >> x.count(x.b)) as u64),
        "bfe" if signed => Tested(|x| sign_extend((x.a as i64 >> x.count(x.b)) as u64, x.width()) as u64),
        "bfe" => Tested(|x| x.a >> x.count(x.b) & low_mask(x.width())),
        "bfm" => Plain(|x| low_mask(x.count(x.a)) << x.count(x.b)),
        "brev" => Plain(|x| x.a.reverse_bits() >> (64 - x.bits)),
        "bitset0" => Plain(|x| x.b & !(1 << x.count(x.a))),
        "bitset1" => Plain(|x| x.b | 1 << x.count(x.a)),
        "bitcmp0" => Flagged(|x| (0, x.a >> x.count(x.b) & 1 == 0)),
        "bitcmp1" => Flagged(|x| (0, x.a >> x.count(x.b) & 1 == 1)),
        "bcnt0_i32" => Tested(|x| (x.bits - x.a.count_ones()).into()),
        "bcnt1_i32" => Tested(|x| x.a.count_ones().into()),
        "ctz_i32" => Plain(|x| if x.a == 0 { !0 } else { x.a.trailing_zeros().into() }),
        "ff0_i32" => Plain(|x| if x.a == low_mask(x.bits) { !0 } else { x.a.trailing_ones().into() }),
        "clz_i32" => Plain(|x| if x.a == 0 { !0 } else { (x.a.leading_zeros() + x.bits - 64).into() }),
        "cls" | "cls_i32" => Plain(|x| leading_sign_bits(x.a as i64, x.bits) as u64),
        "sext_i32" if suffix == "i8" => Plain(|x| x.a as i8 as u64),
        "sext_i32" => Plain(|x| x.a as i16 as u64),
        "bitreplicate_b64" => Plain(|x| ones(x.a).fold(0, |pairs, bit| pairs | 3 << (2 * bit))),
        "quadmask" => Tested(|x| quads(x.a)),
        "wqm" => Tested(|x| ones(quads(x.a)).fold(0, |lanes, quad| lanes | 0xf << (4 * quad))),
        "pack_ll_b32" => Plain(|x| x.a & 0xffff | x.b << 16),
        "pack_lh_b32" => Plain(|x| x.a & 0xffff | x.b & 0xffff_0000),
        "pack_hl_b32" => Plain(|x| x.a >> 16 | x.b << 16),
        "pack_hh_b32" => Plain(|x| x.a >> 16 | x.b & 0xffff_0000),
        _ => return None,
    })
}
