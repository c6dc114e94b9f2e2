//! Finds the runs of memory instructions that `s_clause` should keep other waves out of, for the cache's sake.

use wavec_isa::{Format, Inst, Kind, OpFlags, Operand};

use super::waits::{Counter, Wait};

/// Hardware allows one kind of instruction in a clause. We also want one descriptor, since only accesses to the
/// same resource are likely to share cache lines.
#[derive(PartialEq, Eq)]
struct Class {
    format: Format,
    access: OpFlags,
    descriptor: Operand,
    /// The counter that the instructions raise.
    counter: Counter,
}

#[inline]
fn class(inst: &Inst) -> Option<Class> {
    let info = inst.op.info();
    let access = info.flags & (OpFlags::LOAD | OpFlags::STORE | OpFlags::ATOMIC | OpFlags::SAMPLER | OpFlags::BVH);
    let counter = match info.format {
        _ if access.is_empty() => return None,
        Format::Smem => Counter::Shared,
        Format::Ds | Format::Ldsdir | Format::Flat => return None,
        _ if inst.dst[0].is_none() => Counter::Stores,
        _ => Counter::Loads,
    };
    let descriptor = if matches!(info.src[0], Kind::B128 | Kind::B256) { inst.src[0] } else { Operand::NONE };
    Some(Class { format: info.format, access, descriptor, counter })
}

/// How many of `insts`, at least one and at most `limit`, make a clause, and what must be waited for before it.
///
/// A clause cannot contain a wait. Waits move to its start, unless its own instructions change the count.
#[inline]
pub(super) fn clause(insts: &[Inst], waits: &[Wait], limit: usize) -> (usize, Wait) {
    let Some(first) = class(&insts[0]) else { return (1, waits[0]) };
    let joins = |(inst, wait): &(&Inst, &Wait)| !wait.uses(first.counter) && class(inst).as_ref() == Some(&first);
    let others = insts.iter().zip(waits).take(limit).skip(1).take_while(joins);
    others.fold((1, waits[0]), |(length, all), (_, &wait)| (length + 1, all.and(wait)))
}
