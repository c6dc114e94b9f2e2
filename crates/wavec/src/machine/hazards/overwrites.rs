//! The hazards of RDNA 1 and 2: one unit overwrites what another has yet to read, or scattered image addresses follow
//! the wrong instruction.

use wavec_isa::{Dependencies, Errata, Form, Format, Inst, Op, OpFlags, Operand};

use super::{Remedy, Spacers, Step, Tracker, all_scalars, is_permutation, scalar_results, scalars};
use crate::machine::waits::{Counter, is_fence};
use crate::machine::{EXEC, writes_exec};

/// The chips with one of the write-after-read hazards have all of them.
const WRITE_AFTER_READ: Errata = Errata::VMEM_TO_SCALAR_WRITE
    .union(Errata::SMEM_TO_VECTOR_WRITE)
    .union(Errata::CMPX_EXEC_WAR)
    .union(Errata::LDS_BRANCH_VMEM);
pub(super) const ERRATA: Errata = WRITE_AFTER_READ.union(Errata::EXEC_TO_NSA);

/// The address words that an image instruction of three words can scatter.
pub(super) const SHORT_NSA: usize = 5;

/// The words of an image address if they are scattered, and otherwise zero.
#[inline]
pub(in crate::machine) fn scattered_words(inst: &Inst) -> usize {
    if inst.src[4].is_none() && inst.form != Form::Long || inst.op.info().format != Format::Mimg {
        return 0;
    }
    let is_adjacent = inst.address_words().zip(inst.src[3].code()..).all(|(word, code)| word.code() == code);
    if is_adjacent && inst.form != Form::Long { 0 } else { inst.address_words().count() }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, PartialEq, Default)]
    struct Events: u8 {
        /// The last access since the last branch was to LDS, or to vector memory.
        const LDS = 1;
        const VMEM = 1 << 1;
        /// Likewise, with a branch since.
        const LDS_THEN_BRANCH = 1 << 2;
        const VMEM_THEN_BRANCH = 1 << 3;
        /// A unit other than VALU may have yet to read exec.
        const EXEC_READ = 1 << 4;
        /// The last VALU instruction wrote exec.
        const CMPX = 1 << 5;
        /// The very last instruction was SALU's write of exec, or `v_writelane`.
        const EXEC_WRITE = 1 << 6;
        const WRITELANE = 1 << 7;

        const ACCESSES = 0xf;
    }
}

/// Who may not have read its scalar registers yet.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Readers {
    /// LDS counts as vector memory here.
    by_vmem: u128,
    by_smem: u128,
    events: Events,
}

impl Readers {
    #[inline]
    fn valu(&mut self, inst: &Inst, remedy: &mut Remedy) {
        // A carry that goes nowhere proves nothing.
        let written = scalar_results(inst) & !scalars(wavec_isa::Operand::NULL.with_dwords(inst.dst[1].dwords()));
        if written != 0 {
            if written & self.by_smem != 0 {
                (remedy.spacers, self.by_smem) = (Spacers::SCALAR_MOVE, 0);
            }
            remedy.wait.set(Dependencies::SA_SDST, self.events.contains(Events::EXEC_READ) && writes_exec(inst));
            // A scalar result waits for that read by itself, but LLVM does not trust a lane read's.
            if !inst.op.has(OpFlags::CROSS_LANE) || !remedy.wait.is_empty() {
                self.events -= Events::EXEC_READ;
            }
        } else if self.events.contains(Events::CMPX) && is_permutation(inst.op) {
            remedy.spacers = Spacers::COMPARE;
        }
        self.events.set(Events::CMPX, written & scalars(EXEC) != 0);
        self.events.set(Events::WRITELANE, inst.op == Op::v_writelane_b32);
        self.by_vmem = 0;
    }

    /// SALU, SMEM and control.
    #[inline]
    fn scalar(&mut self, inst: &Inst, remedy: &mut Remedy) {
        let (info, read) = (inst.op.info(), all_scalars(&inst.src[..2]));
        if scalar_results(inst) & self.by_vmem != 0 {
            (remedy.wait, self.by_vmem) = (Dependencies::VM_VSRC, 0);
        }
        if info.flags.contains(OpFlags::READS_EXEC) || read & scalars(EXEC) != 0 {
            self.events |= Events::EXEC_READ;
        }
        if info.format == Format::Smem {
            self.by_smem |= read;
        } else if !inst.dst[0].is_none() || info.flags.contains(OpFlags::WRITES_SCC) {
            self.by_smem = 0;
        }
        if info.flags.contains(OpFlags::JUMP) {
            // Scalar loads have been waited for.
            remedy.spacers.set(Spacers::COMPARE, self.events.contains(Events::CMPX));
            remedy.spacers.set(Spacers::STORE_WAIT, self.events.intersects(Events::ACCESSES));
            remedy.wait.set(Dependencies::SA_SDST, self.events.contains(Events::EXEC_READ));
            remedy.wait |= if self.by_vmem == 0 { Dependencies::empty() } else { Dependencies::VM_VSRC };
            *self = Self::default();
        } else if info.flags.contains(OpFlags::BRANCH) || inst.op == Op::s_getpc_b64 {
            let last = self.events & (Events::LDS | Events::VMEM);
            self.events = (self.events - last) | Events::from_bits_retain(last.bits() << 2);
        }
    }

    /// LDS and vector memory.
    fn access(&mut self, inst: &Inst, format: Format, remedy: &mut Remedy) {
        self.by_vmem |= all_scalars(&inst.src[..3]) | scalars(EXEC);
        if inst.op.has(OpFlags::READS_M0) {
            self.by_vmem |= scalars(Operand::M0);
        }
        self.events |= Events::EXEC_READ;
        let (this, overtaken) = match format {
            Format::Flat => return,
            Format::Ds => (Events::LDS, Events::VMEM_THEN_BRANCH),
            _ => (Events::VMEM, Events::LDS_THEN_BRANCH),
        };
        remedy.spacers.set(Spacers::STORE_WAIT, self.events.contains(overtaken));
        self.events = (self.events - Events::ACCESSES) | this;
    }
}

impl Tracker for Readers {
    const WORST: Self = Self { by_vmem: u128::MAX, by_smem: u128::MAX, events: Events::all() };

    #[inline]
    fn step(&mut self, Step { inst, wait, errata, .. }: Step) -> Remedy {
        let mut remedy = Remedy::default();
        if wait.count(Counter::Shared) == 0 {
            self.by_smem = 0;
        }
        if wait.count(Counter::Stores) == 0 {
            self.events -= Events::ACCESSES;
        }
        // A fence may vanish.
        if is_fence(inst) {
            return remedy;
        }
        let (format, last) = (inst.op.info().format, self.events & (Events::EXEC_WRITE | Events::WRITELANE));
        if !last.is_empty() {
            let harmless = if last.contains(Events::WRITELANE) { 0 } else { SHORT_NSA };
            remedy.slots = (scattered_words(inst) > harmless).into();
            self.events -= last;
        }
        self.events.set(Events::EXEC_WRITE, format.is_salu() && writes_exec(inst));
        match format {
            _ if !errata.intersects(WRITE_AFTER_READ) => {}
            _ if format.is_valu() => self.valu(inst, &mut remedy),
            _ if format.is_vmem() || format == Format::Ds => self.access(inst, format, &mut remedy),
            Format::Exp => self.events |= Events::EXEC_READ,
            _ => self.scalar(inst, &mut remedy),
        }
        remedy
    }

    fn joined(&self, other: &Self) -> Self {
        Self {
            by_vmem: self.by_vmem | other.by_vmem,
            by_smem: self.by_smem | other.by_smem,
            events: self.events | other.events,
        }
    }
}
