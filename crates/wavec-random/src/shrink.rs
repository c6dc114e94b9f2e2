//! Makes a failing program smaller, for as long as it keeps failing.

use crate::Failure;
use crate::program::{Expression, Statement};
use std::cell::Cell;

/// Counts the places where a change could be made, and says when the chosen one is reached.
struct Cursor(Cell<Option<usize>>);

impl Cursor {
    fn is_here(&self) -> bool {
        self.0.replace(self.0.get().and_then(|left| left.checked_sub(1))) == Some(0)
    }

    /// Replaces an operation by a constant.
    fn visit_expression(&self, expression: &mut Expression) {
        if !matches!(expression, Expression::Literal(..) | Expression::Variable(_)) && self.is_here() {
            let ty = expression.ty(|_| unreachable!("it is no variable"));
            *expression = Expression::Literal(ty, ty.number(1));
        }
        expression.for_each_operand(|operand| self.visit_expression(operand));
    }

    /// Removes a statement, or puts an `If`'s first arm in its place. The last `kept` ones stay.
    fn visit_block(&self, block: &mut Vec<Statement>, kept: usize) {
        for index in (0..block.len()).rev() {
            if index + kept < block.len() && self.is_here() {
                block.remove(index);
                return;
            }
            match &mut block[index] {
                Statement::If(_, then, _) if self.is_here() => {
                    let then = std::mem::take(then);
                    block.splice(index..=index, then);
                    return;
                }
                Statement::If(condition, then, otherwise) => {
                    [then, otherwise].into_iter().for_each(|arm| self.visit_block(arm, 0));
                    self.visit_expression(condition);
                }
                Statement::Loop { body, .. } => self.visit_block(body, 0),
                Statement::Switch(_, cases) => cases.iter_mut().for_each(|case| self.visit_block(case, 0)),
                Statement::Assign(_, value) | Statement::Store(_, value) | Statement::Return(value) => {
                    self.visit_expression(value);
                }
                Statement::AssignVector(_, values)
                | Statement::Call(_, _, values)
                | Statement::Atomic { operands: values, .. } => {
                    values.iter_mut().for_each(|value| self.visit_expression(value));
                }
                _ => {}
            }
        }
    }
}

pub fn shrink(mut failure: Failure, compiler: &mut wavec::Compiler) -> Failure {
    let (mut place, mut has_shrunk) = (0, false);
    loop {
        let (mut trial, cursor) = (failure.trial.clone(), Cursor(Cell::new(Some(place))));
        trial.program.functions.iter_mut().rev().for_each(|function| cursor.visit_block(&mut function.body, 1));
        if cursor.0.get().is_some() {
            if !std::mem::take(&mut has_shrunk) {
                return failure;
            }
            place = 0;
        } else if let Err(reason) = trial.run(compiler) {
            (failure, has_shrunk) = (Failure { reason, trial }, true);
        } else {
            place += 1;
        }
    }
}
