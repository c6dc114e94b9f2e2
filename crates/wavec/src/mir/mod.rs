//! The machine IR: hardware instructions on temporaries, in one flat array.
//!
//! A temporary is one register or half of one. A tuple is a run of temporaries with consecutive
//! numbers, which the allocator makes adjacent wherever an operand names several. Temporaries are in
//! SSA form, except that an instruction marked [`Flags::UPDATES`] changes one in place.
//!
//! Two control-flow graphs lie over the one array. The wave follows the *linear* graph, and SGPRs
//! and linear VGPRs are live along it. Each lane follows the *logical* graph, and so do the other
//! VGPRs. A [`Label`](Opcode::Label) or an [`Edge`](Opcode::Edge) belongs to either or both.
//! Nothing falls through into a label, and labels take parameters in place of phis.

mod live_sets;
mod liveness;
mod operand;
mod peaks;
mod schedule;

pub use liveness::{Liveness, Pressure};
pub use operand::{Operand, OperandKind};
pub use peaks::PeakCutter;
pub use schedule::{Allowance, Scheduler};

use crate::annotations::Origin;
use wavec_isa::{Fields, Op};

/// The registers that a temporary can be in.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Class {
    Sgpr,
    /// An SGPR that holds a lane mask, and is best placed in VCC.
    Mask,
    Vgpr,
    /// Half of a VGPR.
    Half,
    /// A VGPR of which all lanes are live, active or not.
    Linear,
}

impl Class {
    #[inline]
    pub fn is_scalar(self) -> bool {
        matches!(self, Self::Sgpr | Self::Mask)
    }

    /// The graph along which such a temporary is live.
    #[inline]
    pub fn graph(self) -> Graph {
        if matches!(self, Self::Vgpr | Self::Half) { Graph::Logical } else { Graph::Linear }
    }
}

/// One of the two control-flow graphs.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Graph {
    Linear,
    Logical,
}

impl Graph {
    pub const BOTH: [Self; 2] = [Self::Linear, Self::Logical];

    /// The flag of the labels and edges that are in this graph.
    #[inline]
    pub fn flag(self) -> Flags {
        [Flags::LINEAR, Flags::LOGICAL][self as usize]
    }
}

/// What is known of a temporary.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Temp {
    pub class: Class,
    /// Its place in its tuple, and the tuple's length.
    pub slot: u8,
    pub tuple_len: u8,
    /// The temporary that replaces this one, because it joined a tuple; otherwise its own number.
    /// Dead code removal applies the replacements.
    pub renamed: u32,
}

impl Temp {
    pub fn is_lone_vgpr(&self) -> bool {
        self.class == Class::Vgpr && self.tuple_len == 1
    }
}

/// When the wave or a lane takes an edge.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Taken {
    Always,
    SccSet,
    SccClear,
    /// When no lane is active.
    ExecZero,
    /// By the active lanes that are set in a mask, which is the source after the arguments. It may be
    /// `NONE` on the first edge to a label, whose copies the allocator keeps harmless to other lanes.
    /// Further sources are the VGPRs that are read before those lanes leave exec: until then, no
    /// VGPR may be written.
    LanesSet,
    /// Like `LanesSet`, by the lanes that are clear.
    LanesClear,
}

/// What an instruction does.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Opcode {
    Machine(Op),
    /// Gives one temporary the value of one source, or no value in particular if that is `NONE`.
    Copy,
    /// Makes a VGPR of two halves, either of which may be `NONE`.
    Pack,
    /// Saves exec and activates all lanes. Its sources are the ordinary VGPRs that are read before
    /// exec is restored: they must not move in that time.
    WholeWave,
    /// The address that symbol `imm` gets when the code is linked. This writes SCC.
    CodeAddress,
    /// Goes on at the address in its first source, with each other source in the register that the
    /// result of the same rank names. Nothing is in flight by then, and no hazard is open.
    Jump,
    /// Label number `imm`; its results are its parameters.
    Label,
    /// Goes to label `imm`; its sources are the arguments. In the logical graph alone it is not a
    /// branch: it only marks where lanes leave, and changes of exec make them do so.
    Edge(Taken),
}

bitflags::bitflags! {
    /// Constraints and properties of an instruction.
    #[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
    pub struct Flags: u16 {
        /// A label or edge of the linear graph.
        const LINEAR = 1;
        /// A label or edge of the logical graph.
        const LOGICAL = 2;
        /// A skip on empty exec that only saves time, unless the code that it skips needs a lane.
        const OPTIONAL = 4;
        /// The first result is a temporary that exists already, and is among the sources.
        const UPDATES = 8;
        /// No result may share a register with a source.
        const EARLY_CLOBBER = 16;
        /// A load that is neither removed nor moved.
        const VOLATILE = 32;
        /// A load from memory that does not change, which may pass stores.
        const INVARIANT = 64;
        /// Runs only in the lanes of the mask that is its last source. This writes SCC.
        const EXACT = 128;
        /// Activates lanes that have arguments, but were not active on entry. Only scalar code comes before it.
        const ACTIVATES = 256;
        /// Reads four words from its last source on, which is shorter. The others may hold anything.
        const PADDED = 512;
        /// Writes inactive lanes of an ordinary VGPR, which therefore must not move. No label comes before its last use.
        const PINS = 1024;
    }
}

/// One instruction. Its operands are in [`Program::operands`], results first.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Inst {
    pub opcode: Opcode,
    pub flags: Flags,
    pub origin: Origin,
    pub results: u32,
    pub sources: u32,
    pub first: u32,
    /// A label's number, or the immediate of a SOPP or SOPK instruction.
    pub imm: u32,
    pub fields: Fields,
}

impl Inst {
    #[inline]
    pub fn result_range(&self) -> std::ops::Range<usize> {
        self.first as usize..(self.first + self.results) as usize
    }

    #[inline]
    pub fn source_range(&self) -> std::ops::Range<usize> {
        let first = (self.first + self.results) as usize;
        first..first + self.sources as usize
    }
}

/// A value that the hardware puts in a register before the program starts.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Argument {
    pub temp: u32,
    pub register: wavec_isa::Operand,
}

/// A whole shader.
#[derive(Clone, Default, Debug)]
pub struct Program {
    pub insts: Vec<Inst>,
    pub operands: Vec<Operand>,
    pub temps: Vec<Temp>,
    pub arguments: Vec<Argument>,
    pub labels: u32,
    /// That of the instructions that are pushed from now on.
    pub origin: Origin,
}

impl Program {
    pub fn clear(&mut self) {
        self.insts.clear();
        self.operands.clear();
        self.temps.clear();
        self.arguments.clear();
        self.labels = 0;
        self.origin = Origin::default();
    }

    /// A new tuple of `len` temporaries.
    #[inline]
    pub fn new_temps(&mut self, class: Class, len: u8) -> Operand {
        let first = self.temps.len() as u32;
        for slot in 0..len {
            self.temps.push(Temp { class, slot, tuple_len: len, renamed: first + u32::from(slot) });
        }
        Operand::temps(class, first, len)
    }

    pub fn new_label(&mut self) -> u32 {
        self.labels += 1;
        self.labels - 1
    }

    /// Appends an instruction, and gives it back so that flags and fields can be set.
    #[inline]
    pub fn push(&mut self, opcode: Opcode, results: &[Operand], sources: &[Operand]) -> &mut Inst {
        let first = self.operands.len() as u32;
        self.operands.extend_from_slice(results);
        self.operands.extend_from_slice(sources);
        let (results, sources) = (results.len() as u32, sources.len() as u32);
        self.insts.push_mut(Inst {
            opcode,
            flags: Flags::empty(),
            origin: self.origin,
            results,
            sources,
            first,
            imm: 0,
            fields: Fields::None,
        })
    }

    /// Gives the last instruction one more source.
    pub fn add_source(&mut self, source: Operand) -> &mut Inst {
        self.operands.push(source);
        let last = self.insts.len() - 1;
        self.insts[last].sources += 1;
        &mut self.insts[last]
    }

    #[inline]
    pub fn results(&self, inst: &Inst) -> &[Operand] {
        &self.operands[inst.result_range()]
    }

    #[inline]
    pub fn sources(&self, inst: &Inst) -> &[Operand] {
        &self.operands[inst.source_range()]
    }

    #[inline]
    pub fn class(&self, temp: u32) -> Class {
        self.temps[temp as usize].class
    }

    /// The temporary that stands for `temp` after all replacements.
    #[inline]
    pub fn resolve(&self, mut temp: u32) -> u32 {
        loop {
            let renamed = self.temps[temp as usize].renamed;
            if renamed == temp {
                return temp;
            }
            temp = renamed;
        }
    }
}
