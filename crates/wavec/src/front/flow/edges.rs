//! Records what each edge of a construct carries, and merges the edges when it closes.

use super::{Construct, Role};
use crate::front::values::{Entry, Run};
use crate::front::{Result, Translator};
use crate::hir::{Builder, Op, Type, Value};

/// Stands in for a cell where a scalar belongs to a phi or to a returned value.
const NO_CELL: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Edge {
    /// The depth of its construct.
    depth: u32,
    previous: Option<u32>,
    first_transfer: u32,
    end_transfer: u32,
}

#[derive(Default)]
pub struct Edges {
    edges: Vec<Edge>,
    /// Cells with their values. Each edge has its scalars without a cell first.
    transfers: Vec<(u32, Value)>,
    /// While merging: for each value its cell, and a row with what it is on each edge.
    row_cells: Vec<u32>,
    rows: Vec<Value>,
    merged: Vec<Merged>,
    /// The operands of a block's phis, or of a call.
    pub operands: Vec<Entry>,
}

#[derive(Clone, Copy)]
enum Merged {
    Whole(Value),
    Half(Value, u32),
}

impl Edges {
    pub fn reset(&mut self) {
        self.edges.clear();
        self.transfers.clear();
    }

    pub fn mark(&self) -> usize {
        self.edges.len()
    }

    /// Takes back the edges since `mark` from the constructs that are still open.
    pub fn rollback(&mut self, mark: usize, constructs: &mut [Construct]) {
        for edge in self.edges.drain(mark..).rev() {
            self.transfers.truncate(edge.first_transfer as usize);
            if let Some(construct) = constructs.get_mut(edge.depth as usize) {
                construct.last_edge = edge.previous;
                construct.edges -= 1;
            }
        }
    }
}

/// The word that two halves came from, if it takes no instruction to put it together.
fn word_of(builder: &mut Builder, low: Value, high: Value) -> Option<Value> {
    let (a, b) = (builder.function[low], builder.function[high]);
    match (a.op, b.op) {
        _ if b.ty != Type::B16 => None,
        (Op::Half, Op::Half) => (a.args[0] == b.args[0] && (a.imm, b.imm) == (0, 1)).then_some(a.args[0]),
        (Op::Const, Op::Const) => Some(builder.word(a.imm | b.imm << 16)),
        (Op::Undef, Op::Undef) => Some(Value::UNDEF),
        _ => None,
    }
}

impl Translator<'_> {
    /// Notes an edge from here to the end of the construct at `depth`.
    pub(super) fn add_edge(&mut self, depth: u32, carried: Run) -> Result<()> {
        let Construct { role, target, level, last_edge, .. } = *self.flow.construct(depth);
        let first_transfer = self.flow.edges.transfers.len() as u32;
        let carried = if role == Role::Unrolled { self.with_loop_results(depth, carried)? } else { carried };
        let edges = &mut self.flow.edges;
        for &value in self.values.run(carried) {
            edges.transfers.push((NO_CELL, self.builder.visible(value)));
        }
        let place = target.map_or(0, |target| self.outline[target].start);
        let first_local = self.flow.frames.last().map_or(0, |frame| frame.first_cell);
        let visited = self.cells.for_each_change(level, first_local, place, |change| edges.transfers.push(change));
        let (index, end_transfer) = (edges.edges.len() as u32, edges.transfers.len() as u32);
        edges.edges.push(Edge { depth, previous: last_edge, first_transfer, end_transfer });
        let construct = self.flow.construct(depth);
        construct.last_edge = Some(index);
        construct.edges += 1;
        self.spend(carried.len + visited)
    }

    /// Gives the cells their values after a construct that has just closed. Returns the other
    /// scalars that its edges carry, unless it has no edge.
    pub(super) fn merge_edges(&mut self, construct: &Construct) -> Result<Option<Run>> {
        self.cells.undo(construct.level);
        let width = construct.edges as usize;
        if width == 0 {
            return Ok(None);
        }
        self.gather_rows(construct)?;
        let Edges { rows, row_cells, merged, .. } = &mut self.flow.edges;
        merged.clear();
        let mut rest = rows.as_mut_slice();
        while let Some(row) = rest.split_off_mut(..width) {
            let is_pair = self.builder.ty(row[0]) == Type::B16
                && rest.len() >= width
                && row.iter().zip(&*rest).all(|(&low, &high)| word_of(self.builder, low, high).is_some());
            if is_pair && let Some(highs) = rest.split_off_mut(..width) {
                for (low, &high) in row.iter_mut().zip(&*highs) {
                    *low = word_of(self.builder, *low, high).unwrap_or(*low);
                }
                let word = self.builder.merge(row);
                merged.extend([Merged::Half(word, 0), Merged::Half(word, 1)]);
            } else {
                merged.push(Merged::Whole(self.builder.merge(row)));
            }
        }
        let at = self.values.end();
        for (&cell, &merged) in row_cells.iter().zip(&*merged) {
            let value = match merged {
                Merged::Whole(value) => value,
                Merged::Half(word, index) => self.builder.half(word, index),
            };
            match cell {
                NO_CELL => self.values.pool.push(value),
                _ => self.cells.assign(cell, self.builder.visible(value)),
            }
        }
        Ok(Some(self.values.run_from(at)))
    }

    /// A cell that an edge does not carry has its value from before the construct there.
    fn gather_rows(&mut self, construct: &Construct) -> Result<()> {
        self.flow.edges.rows.clear();
        self.flow.edges.row_cells.clear();
        let width = construct.edges as usize;
        let mut next = construct.last_edge;
        for column in (0..width).rev() {
            let Some(edge) = next.map(|index| self.flow.edges.edges[index as usize]) else { break };
            for (position, transfer) in (edge.first_transfer..edge.end_transfer).enumerate() {
                let Edges { transfers, row_cells, rows, .. } = &mut self.flow.edges;
                let (cell, value) = transfers[transfer as usize];
                let mut row = if cell == NO_CELL { position } else { *self.cells.row_mut(cell) as usize };
                if row_cells.get(row) != Some(&cell) {
                    row = row_cells.len();
                    row_cells.push(cell);
                    rows.extend(std::iter::repeat_n(
                        if cell == NO_CELL { value } else { self.cells.value(cell) },
                        width,
                    ));
                    if cell != NO_CELL {
                        *self.cells.row_mut(cell) = row as u32;
                    }
                    self.spend_on_merge(width as u32)?;
                }
                self.flow.edges.rows[row * width + column] = value;
            }
            next = edge.previous;
        }
        Ok(())
    }
}
