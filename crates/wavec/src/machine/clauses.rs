//! Finds the runs of memory instructions that `s_clause` should keep other waves out of, for the cache's sake.

use wavec_isa::{Chip, Errata, Features, Format, Inst, Kind, OpFlags, Operand};

use super::hazards::{Remedy, scattered_words};
use super::waits::{Rules, Wait};

/// Hardware allows one kind of instruction in a clause. We also want one descriptor, since only accesses to the
/// same resource are likely to share cache lines.
#[derive(PartialEq, Eq)]
struct Class {
    format: Format,
    access: OpFlags,
    descriptor: Operand,
    returns: bool,
}

#[inline]
fn class(inst: &Inst, chip: &Chip) -> Option<Class> {
    let (info, returns) = (inst.op.info(), !inst.dst[0].is_none());
    let access = info.flags & (OpFlags::LOAD | OpFlags::STORE | OpFlags::ATOMIC | OpFlags::SAMPLER | OpFlags::BVH);
    let is_barred = access.is_empty()
        || matches!(info.format, Format::Ds | Format::Ldsdir | Format::Flat)
        || !returns && !chip.supports(Features::STORE_CLAUSES)
        || chip.errata.contains(Errata::NSA_IN_CLAUSE) && scattered_words(inst) > 0;
    let descriptor = if matches!(info.src[0], Kind::B128 | Kind::B256) { inst.src[0] } else { Operand::NONE };
    (!is_barred).then_some(Class { format: info.format, access, descriptor, returns })
}

/// How many of `insts`, at least one, make a clause, and what must be waited for before it.
///
/// A clause cannot contain a wait or a remedy. Waits move to its start, unless its own instructions change the count.
#[inline]
pub(super) fn clause(insts: &[Inst], waits: &[Wait], remedies: &[Remedy], chip: &Chip, rules: &Rules) -> (usize, Wait) {
    let (first, counter) = match (chip.max_clause > 0).then(|| (class(&insts[0], chip), rules.counter(&insts[0]))) {
        Some((first @ Some(_), Some(counter))) => (first, counter),
        _ => return (1, waits[0]),
    };
    let joins = |&index: &usize| {
        !waits[index].uses(counter) && remedies[index] == Remedy::default() && class(&insts[index], chip) == first
    };
    let others = (1..insts.len().min(chip.max_clause.into())).take_while(joins);
    others.fold((1, waits[0]), |(length, all), index| (length + 1, all.and(waits[index])))
}
