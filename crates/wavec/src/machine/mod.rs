//! Everything after register allocation: from physical instructions to words that hardware can run.

use wavec_isa::{Chip, EncodeError, Inst, Op, Operand, WaveSize};

/// A program on physical registers.
#[derive(Clone, Default, Debug)]
pub struct Code {
    /// The instructions of all blocks. A branch's `literal` is the index of its target block.
    pub insts: Vec<Inst>,
    /// The blocks in layout order, entry first.
    pub blocks: Vec<Block>,
    /// Data that is placed after the instructions.
    pub constants: Vec<u8>,
}

/// A range of [`Code::insts`].
#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub struct Block {
    pub start: u32,
    pub end: u32,
    pub loop_depth: u16,
}

/// What the passes need to know besides the code.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub chip: &'static Chip,
    pub wave: WaveSize,
    /// Waits for everything after each memory operation.
    pub force_waits: bool,
    /// Reorders ALU instructions and pairs them.
    pub schedule: bool,
    /// Gives the VGPRs back before the last stores have finished.
    pub release_vgprs: bool,
}

bitflags::bitflags! {
    /// Kinds of memory operation that a fence waits for.
    #[derive(Clone, Copy, PartialEq, Eq, Debug)]
    pub struct Accesses: u8 {
        /// Vector memory operations that return data.
        const LOADS = 1;
        /// Vector memory operations that return nothing.
        const STORES = 1 << 1;
        /// LDS operations and scalar loads.
        const LDS_AND_SCALAR = 1 << 2;
    }
}

/// The instructions, two at most, that wait for all earlier `accesses`.
pub fn wait_for(accesses: Accesses) -> impl Iterator<Item = Inst> {
    let vm = if accesses.contains(Accesses::LOADS) { 0 } else { 0xfc00 };
    let lgkm = if accesses.contains(Accesses::LDS_AND_SCALAR) { 0 } else { 0x3f0 };
    let loads = (vm == 0 || lgkm == 0).then(|| Inst::immediate(Op::s_waitcnt, vm | lgkm | 7));
    let stores = accesses.contains(Accesses::STORES).then(|| Inst::new(Op::s_waitcnt_vscnt, &[], &[Operand::NULL]));
    loads.into_iter().chain(stores)
}

/// Runs the passes, with buffers that are reused between compilations.
#[derive(Default)]
pub struct Finisher {}

impl Finisher {
    /// Replaces `words` by the finished program, and returns its size in bytes without padding and constants.
    pub fn finish(&mut self, code: &mut Code, _: &Settings, _: &mut Vec<u32>) -> Result<u32, EncodeError> {
        Err(EncodeError { op: code.insts[0].op, reason: "the encoder is not written yet" })
    }
}
