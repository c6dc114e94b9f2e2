//! Turns a switch into `If`s, one for each chain of cases that fall through into each other.
//!
//! A few are nested, so that they can become selects. Many stand in a row, so that the number of
//! saved lane masks stays small. Inside a chain, each later case ends a `Block`.

use super::{Next, Role};
use crate::front::errors::{invalid, require, split};
use crate::front::outline::BlockId;
use crate::front::types::Scalar;
use crate::front::{Result, Translator};
use crate::hir::{Op, Relation, Value};
use smallvec::SmallVec;
use std::ops::Range;

const MAX_NESTED_CASES: usize = 6;

#[derive(Clone)]
struct Case {
    block: BlockId,
    /// Empty for the default.
    literals: Range<usize>,
    is_fallen_into: bool,
}

#[derive(Clone)]
struct Switch {
    header: BlockId,
    merge: BlockId,
    selector: Value,
    is_nested: bool,
    /// The cases that remain, chain by chain, with that of the default last.
    cases: Range<usize>,
}

#[derive(Default)]
pub struct Switches {
    switches: Vec<Switch>,
    cases: Vec<Case>,
    literals: Vec<(BlockId, u64)>,
}

impl Switches {
    pub fn reset(&mut self) {
        self.switches.clear();
        self.cases.clear();
        self.literals.clear();
    }
}

impl Translator<'_> {
    pub(super) fn switch(&mut self, header: BlockId, operands: &[u32], merge: Option<BlockId>) -> Result<Next> {
        let merge = merge.ok_or_else(|| invalid("a switch has no merge block"))?;
        let ([selector, default], targets) = split(operands)?;
        let (selector, default) = (self.value(selector)?, self.outline.target(header, default)?);
        let words = if selector.scalar == Scalar::I64 { 3 } else { 2 };
        require(selector.scalar.is_int() && selector.len == 1 && targets.len().is_multiple_of(words))?;
        let mask = u64::MAX >> (64 - selector.scalar.bits());
        let selector = self.extend(self.at(selector, 0), selector.scalar, false);
        self.open_block(Role::Block, Some(merge));
        // A case may branch to the next one from several places, which takes the chain's `Block`s.
        let labels = || targets.chunks_exact(words).map(|target| target[words - 1]);
        let blocks = || labels().flat_map(|label| self.outline.target(header, label)).chain([default]);
        let falls_through = || blocks().any(|block| self.block_falling_into(header, block).is_some());
        let constant = self.builder.function.wide_constant(selector).filter(|_| !falls_through());

        let first_literal = self.flow.switches.literals.len();
        for target in targets.chunks_exact(words) {
            let literal = (u64::from(target[0]) | u64::from(target[1]) << 32) & mask;
            let block = self.outline.target(header, target[words - 1])?;
            if constant == Some(literal) {
                return Ok(Next::Jump { from: header, to: block });
            }
            if constant.is_none() && block != default {
                self.flow.switches.literals.push((block, literal));
            }
        }
        if self.flow.switches.literals.len() == first_literal {
            return Ok(Next::Jump { from: header, to: default });
        }
        let cases = self.order_cases(header, default, first_literal)?;
        let switches = &mut self.flow.switches.switches;
        switches.push(Switch { header, merge, selector, is_nested: cases.len() <= MAX_NESTED_CASES, cases });
        Ok(Next::Cases(switches.len() as u32 - 1))
    }

    fn order_cases(&mut self, header: BlockId, default: BlockId, first_literal: usize) -> Result<Range<usize>> {
        let literals = &mut self.flow.switches.literals[first_literal..];
        literals.sort_unstable_by_key(|&(block, literal)| (self.outline[block].start, literal));
        let mut cases = SmallVec::<[Case; 8]>::new();
        let mut next = first_literal;
        for same in literals.chunk_by(|a, b| a.0 == b.0) {
            cases.push(Case { block: same[0].0, literals: next..next + same.len(), is_fallen_into: false });
            next += same.len();
        }
        let place = cases.partition_point(|case| self.outline[case.block].start < self.outline[default].start);
        cases.insert(place, Case { block: default, literals: 0..0, is_fallen_into: false });

        let mut successors = SmallVec::<[Option<usize>; 8]>::from_elem(None, cases.len());
        for index in 0..cases.len() {
            let Some(source) = self.case_falling_into(header, cases[index].block)? else { continue };
            let start = self.outline[source].start;
            if let Ok(source) = cases.binary_search_by_key(&start, |case| self.outline[case.block].start)
                && successors[source].is_none()
            {
                successors[source] = Some(index);
                cases[index].is_fallen_into = true;
            }
        }
        let chain = |head: usize| std::iter::successors(Some(head), |&index| successors[index]);
        let heads = || (0..cases.len()).filter(|&index| !cases[index].is_fallen_into);
        let ordered = &mut self.flow.switches.cases;
        let first = ordered.len();
        for has_default in [false, true] {
            let chains = heads().filter(|&head| chain(head).any(|index| index == place) == has_default);
            ordered.extend(chains.flat_map(chain).map(|index| cases[index].clone()));
        }
        if ordered.len() - first != cases.len() {
            return Err(invalid("the cases of a switch fall through in a circle"));
        }
        Ok(first..ordered.len())
    }

    /// A block of another case that branches to the case `block`.
    fn block_falling_into(&self, header: BlockId, block: BlockId) -> Option<BlockId> {
        let block = &self.outline[block];
        block.predecessors.map(|[_, latest]| latest).filter(|&latest| latest != header && block.construct.is_none())
    }

    /// The first block of the case that falls through to `block`.
    fn case_falling_into(&mut self, header: BlockId, block: BlockId) -> Result<Option<BlockId>> {
        let Some(mut source) = self.block_falling_into(header, block) else { return Ok(None) };
        while let Some([earliest, _]) = self.outline[source].predecessors {
            if earliest == header {
                return Ok(Some(source));
            }
            self.spend(1)?;
            source = earliest;
        }
        Ok(None)
    }

    /// Starts the next chain of cases.
    pub(super) fn next_cases(&mut self, index: u32) -> Result<Next> {
        let Switch { header, merge, selector, is_nested, cases } = self.flow.switches.switches[index as usize].clone();
        let later = &self.flow.switches.cases[cases.start + 1..cases.end];
        let chain = cases.start..cases.start + 1 + later.iter().take_while(|case| case.is_fallen_into).count();
        self.flow.switches.switches[index as usize].cases.start = chain.end;
        if chain.end < cases.end {
            match self.selects_any(selector, chain.clone()) {
                Value::FALSE => return Ok(Next::Cases(index)),
                Value::TRUE => {}
                condition => self.open_if(condition, is_nested.then_some(merge), Next::Cases(index)),
            }
        }
        for case in (chain.start + 1..chain.end).rev() {
            self.open_block(Role::Block, Some(self.flow.switches.cases[case].block));
        }
        let innermost = self.flow.top();
        for (case, depth) in (chain.start + 1..chain.end).zip((0..=innermost).rev()) {
            let Case { block, literals, .. } = self.flow.switches.cases[case].clone();
            let condition = if literals.is_empty() {
                let is_other = self.selects_any(selector, chain.clone());
                self.builder.unary(Op::Not, is_other)
            } else {
                self.selects_any(selector, case..case + 1)
            };
            if condition != Value::FALSE {
                let phis = self.phi_operands(header, block)?;
                self.break_if(depth, phis, condition)?;
            }
            if condition == Value::TRUE {
                return Ok(Next::Close);
            }
        }
        Ok(Next::Jump { from: header, to: self.flow.switches.cases[chain.start].block })
    }

    /// Whether the selector is one of the literals of these cases.
    fn selects_any(&mut self, selector: Value, cases: Range<usize>) -> Value {
        let Switches { cases: all, literals, .. } = &self.flow.switches;
        let (builder, mut any) = (&mut *self.builder, Value::FALSE);
        let ty = builder.ty(selector);
        for run in all[cases].iter().flat_map(|case| literals[case.literals.clone()].chunk_by(|a, b| b.1 - a.1 == 1)) {
            let (low, span) = (builder.constant(ty, run[0].1), builder.constant(ty, run.len() as u64));
            let selects = if run.len() == 1 {
                builder.compare(Relation::EQUAL, selector, low)
            } else {
                let distance = builder.binary(Op::Sub, selector, low);
                builder.compare(Relation::LESS, distance, span)
            };
            any = builder.binary(Op::Or, any, selects);
        }
        any
    }
}
