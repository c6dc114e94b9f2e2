//! Reorders instructions to hide the latency of the ALU, or to fill GCN's wait states, and pairs them for VOPD.
//!
//! A block is cut into regions of up to 64 nodes, so that any set of nodes is one word. Regions also end at what
//! nothing may cross: fences, control instructions and writes of exec. Within one, the earliest node that would not
//! stall goes next. Memory instructions keep their order, and adjacent ones are a single node.

use wavec_isa::{Chip, Errata, Features, Format, Inst, Op, OpFlags, Operand, WaveSize};

use super::pairing::{Candidate, Fit, pair};
use super::timing::{CODES, Timing, row};
use super::{CONSTANT_ADDRESS_LENGTH, Code, has_further_addresses, members, rewritten_sources, writes_exec};

/// A set of the nodes of a region.
type Nodes = u64;
const REGION: usize = Nodes::BITS as usize;
/// How far ahead nodes are looked for.
const WINDOW: usize = 16;
/// More cycles than any ALU result takes.
const HORIZON: usize = 64;

/// The nodes that are near enough to the first of `waiting` to go before it.
#[inline]
fn window(waiting: Nodes) -> Nodes {
    ((1 << WINDOW) - 1) << waiting.trailing_zeros()
}

#[derive(Clone, Copy, Default)]
struct Node {
    /// The nodes that must come before it.
    after: Nodes,
    /// Those among them whose results it reads.
    inputs: Nodes,
    /// Its instructions, counted from the start of the region.
    start: u32,
    end: u32,
    timing: Timing,
}

/// Who has used a register. Each region has a stamp, so that the table never needs clearing.
#[derive(Clone, Copy, Default)]
struct Users {
    stamp: u64,
    writer: Nodes,
    readers: Nodes,
}

/// What the chip and the wave size mean for the order.
#[derive(Clone, Copy, Default)]
struct Target {
    pairs: bool,
    /// The X half of a pair may not overwrite a source of the Y half.
    x_writes_early: bool,
    has_wait_states: bool,
    /// What LDS and scratch instructions read without naming it.
    lds_limit: Option<Operand>,
    scratch_base: Option<Operand>,
}

pub(super) struct Scheduler {
    target: Target,
    users: Box<[Users; CODES]>,
    stamp: u64,
    nodes: [Node; REGION],
    candidates: [Candidate; REGION],
    count: usize,
    memory: Nodes,
    pairable: Nodes,
    ordered: Vec<Inst>,
}

impl Default for Scheduler {
    fn default() -> Self {
        Self {
            target: Target::default(),
            users: Box::new([Users::default(); CODES]),
            stamp: 0,
            nodes: [Node::default(); REGION],
            candidates: [Candidate::default(); REGION],
            count: 0,
            memory: 0,
            pairable: 0,
            ordered: Vec::new(),
        }
    }
}

#[inline]
fn ends_region(inst: &Inst) -> bool {
    inst.op.has(OpFlags::ORDERED | OpFlags::JUMP | OpFlags::MESSAGE | OpFlags::BARE) | writes_exec(inst)
}

/// Whether `inst` is one of those that most of GCN's wait states come from.
#[inline]
fn causes_wait_states(inst: &Inst) -> bool {
    matches!(inst.op, Op::v_readfirstlane_b32 | Op::v_readlane_b32) || inst.modifiers().dpp.is_some()
}

impl Scheduler {
    pub fn schedule(&mut self, code: &mut Code, chip: &Chip, wave: WaveSize) {
        self.target = Target {
            pairs: wave == WaveSize::W32 && chip.supports(Features::VOPD),
            x_writes_early: chip.errata.contains(Errata::DUAL_X_WRITES_EARLY),
            has_wait_states: chip.errata.contains(Errata::SGPR_TO_VMEM),
            lds_limit: chip.supports(Features::LDS_NEEDS_M0).then_some(Operand::M0),
            scratch_base: chip.flat_scratch(),
        };
        for block in &code.blocks {
            let mut rest = &mut code.insts[block.range()];
            if self.target.has_wait_states && !rest.iter().any(causes_wait_states) {
                continue;
            }
            while rest.len() > 1 {
                let length = self.read_region(rest);
                if self.count > 2 || self.pairable.count_ones() == 2 {
                    self.order(rest);
                    rest[..length].copy_from_slice(&self.ordered);
                }
                rest = &mut rest[length.max(1)..];
            }
        }
    }

    /// Builds the nodes for the start of `insts`, and returns how many instructions they cover.
    fn read_region(&mut self, insts: &[Inst]) -> usize {
        self.stamp += 1;
        (self.count, self.memory, self.pairable) = (0, 0, 0);
        let mut start = 0;
        while let Some(first) = insts.get(start).filter(|inst| self.count < REGION && !ends_region(inst)) {
            let (info, this) = (first.op.info(), 1 << self.count);
            let timing = if self.target.has_wait_states { Timing::of_wait_states(info) } else { Timing::of(info) };
            let mut node = Node { start: start as u32, timing, ..Node::default() };
            let mut length = if first.op == Op::s_getpc_b64 { CONSTANT_ADDRESS_LENGTH } else { 1 };
            if !info.format.is_valu() && !info.format.is_salu() {
                let is_alike = |inst: &&Inst| inst.op.info().format == info.format && !ends_region(inst);
                length = insts[start..].iter().take_while(is_alike).count();
                node.after = self.memory;
                self.memory |= this;
                insts[start..start + length].iter().for_each(|inst| self.add_unnamed_operands(inst, &mut node, this));
            } else if self.target.pairs
                && let Some(candidate) = Candidate::of(first)
            {
                self.candidates[self.count] = candidate;
                self.pairable |= this;
            }
            for inst in &insts[start..start + length] {
                self.add_dependencies(inst, &mut node, this);
            }
            start += length;
            node.inputs &= !this;
            self.nodes[self.count] = Node { after: node.after & !this | node.inputs, end: start as u32, ..node };
            self.count += 1;
        }
        start
    }

    #[inline]
    fn users(&mut self, row: usize) -> &mut Users {
        let users = &mut self.users[row % CODES];
        let current = if users.stamp == self.stamp { Nodes::MAX } else { 0 };
        *users = Users { stamp: self.stamp, writer: users.writer & current, readers: users.readers & current };
        users
    }

    #[inline]
    fn read(&mut self, source: Operand, node: &mut Node, this: Nodes) {
        let mut read_row = |row| {
            let users = self.users(row);
            node.inputs |= users.writer;
            users.readers |= this;
        };
        read_row(row(source));
        (1..usize::from(source.dwords())).for_each(|word| read_row(row(source) + word));
    }

    #[inline]
    fn write(&mut self, result: Operand, node: &mut Node, this: Nodes) {
        for row in result.code()..result.end() {
            let users = self.users(row.into());
            node.after |= users.writer | users.readers;
            (users.writer, users.readers) = (this, 0);
        }
    }

    #[inline]
    fn add_dependencies(&mut self, inst: &Inst, node: &mut Node, this: Nodes) {
        let flags = inst.op.info().flags;
        let [a, b, c, rest @ ..] = inst.src;
        self.read(a, node, this);
        self.read(b, node, this);
        self.read(c, node, this);
        if !rest[0].is_none() {
            rest.into_iter().for_each(|source| self.read(source, node, this));
        }
        if flags.intersects(OpFlags::READS_SCC | OpFlags::READS_M0) {
            self.read(if flags.contains(OpFlags::READS_SCC) { Operand::SCC } else { Operand::M0 }, node, this);
        }

        self.write(inst.dst[0], node, this);
        if flags.contains(OpFlags::WRITES_SCC) {
            self.write(Operand::SCC, node, this);
        } else if inst.dst[1].is_sgpr() || inst.dst[1].is_vgpr() {
            self.write(inst.dst[1], node, this);
        }
    }

    /// The registers that a memory instruction uses although neither its operands nor its opcode say so.
    fn add_unnamed_operands(&mut self, inst: &Inst, node: &mut Node, this: Nodes) {
        let implied = match inst.op.info().format {
            Format::Ds => self.target.lds_limit,
            Format::Scratch | Format::Flat => self.target.scratch_base,
            _ => inst.export().row.then_some(Operand::M0),
        };
        implied.into_iter().for_each(|source| self.read(source, node, this));
        if has_further_addresses(inst) {
            inst.address_words().for_each(|word| self.read(word, node, this));
        }
        for &range in rewritten_sources(inst) {
            self.read(range, node, this);
            self.write(range, node, this);
        }
    }

    fn order(&mut self, insts: &[Inst]) {
        self.ordered.clear();
        let mut waiting = Nodes::MAX >> (REGION - self.count);
        let mut clock = Clock { now: 0, computing: 0, loading: 0, finishing: [0; HORIZON] };
        while waiting != 0 {
            let mut index = self.choose(waiting, &clock);
            let partner = self.partner(index, waiting & !(1 << index), clock.loading & !self.nodes[index].inputs);
            // A node that lacks a partner may find one after others have gone.
            if partner.is_none() && self.pairable >> index & 1 != 0 {
                let is_free = |node: &Node| node.after & waiting | node.inputs & (clock.loading | clock.computing) == 0;
                let mut singles = members(waiting & !self.pairable & window(waiting));
                index = singles.find(|&other| is_free(&self.nodes[other])).unwrap_or(index);
            }
            let mut node = self.nodes[index];
            let mut issued: Nodes = 1 << index;
            let inst = &insts[node.start as usize];
            if let Some((other, fit)) = partner {
                self.ordered.extend(pair([inst, &insts[self.nodes[other].start as usize]], fit));
                node.inputs |= self.nodes[other].inputs;
                issued |= 1 << other;
            } else {
                self.ordered.push(*inst);
                if node.end > node.start + 1 {
                    self.ordered.extend_from_slice(&insts[node.start as usize + 1..node.end as usize]);
                }
            }
            clock.issue(&node, issued, self.memory);
            waiting &= !issued;
        }
    }

    /// The first node that would not stall; failing that, the first that does not wait for memory; else the first.
    #[inline]
    fn choose(&self, waiting: Nodes, clock: &Clock) -> usize {
        let mut fallback = None;
        for index in members(waiting & window(waiting)) {
            let node = &self.nodes[index % REGION];
            if node.after & waiting | node.inputs & clock.loading == 0 {
                if node.inputs & clock.computing == 0 {
                    return index;
                }
                fallback = fallback.or(Some(index));
            }
        }
        fallback.unwrap_or(waiting.trailing_zeros() as usize)
    }

    /// A node among `waiting` that can be issued together with node `index`.
    #[inline]
    fn partner(&self, index: usize, waiting: Nodes, loading: Nodes) -> Option<(usize, Fit)> {
        if self.pairable >> index & 1 == 0 {
            return None;
        }
        let is_free = |node: &Node| node.after & waiting | node.inputs & (loading | 1 << index) == 0;
        let mut others = members(waiting & self.pairable).take(WINDOW).filter(|&other| is_free(&self.nodes[other]));
        others.find_map(|other| {
            let must_be_x = self.target.x_writes_early && self.nodes[other].after >> index & 1 != 0;
            Some((other, self.candidates[index].fit(&self.candidates[other], must_be_x)?))
        })
    }
}

/// Which results are not ready yet.
struct Clock {
    now: usize,
    computing: Nodes,
    /// Memory counts as slow until something has waited for it.
    loading: Nodes,
    /// The nodes that finish in each of the coming cycles, in a ring.
    finishing: [Nodes; HORIZON],
}

impl Clock {
    #[inline]
    fn tick(&mut self) {
        self.now += 1;
        self.computing &= !std::mem::take(&mut self.finishing[self.now % HORIZON]);
    }

    #[inline]
    fn issue(&mut self, node: &Node, issued: Nodes, memory: Nodes) {
        while node.inputs & self.computing != 0 {
            self.tick();
        }
        // Loads finish roughly in order.
        self.loading &= Nodes::MAX.unbounded_shl(Nodes::BITS - (node.inputs & self.loading).leading_zeros());
        self.loading |= issued & memory;
        self.computing |= issued;
        self.finishing[(self.now + usize::from(node.timing.latency)) % HORIZON] |= issued;
        (0..node.timing.issue).for_each(|_| self.tick());
    }
}
