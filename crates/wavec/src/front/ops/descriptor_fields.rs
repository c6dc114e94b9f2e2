//! Reads and changes the fields of descriptors.

use crate::abi::Field;
use crate::front::Translator;
use crate::front::values::Scalars;
use crate::hir::{Op, Relation, Value};

impl Translator<'_> {
    pub(super) fn field(&mut self, descriptor: Value, Field(start, width): Field) -> Value {
        let (word, offset) = (self.builder.extract(descriptor, start / 32), start % 32);
        if width == 32 {
            return word;
        }
        let Some(rest @ 1..) = (offset + width).checked_sub(32) else {
            return self.builder.bits(Op::BitsU, word, offset, width);
        };
        let (low, high) = (
            self.builder.binary_with(Op::ShrU, word, offset),
            self.field(descriptor, Field(start + width - rest, rest)),
        );
        let raised = self.builder.binary_with(Op::Shl, high, width - rest);
        self.builder.binary(Op::Add, raised, low)
    }

    pub(super) fn field_equals(&mut self, descriptor: Value, field: Field, number: u32) -> Value {
        let (found, number) = (self.field(descriptor, field), self.builder.word(number));
        self.builder.compare(Relation::EQUAL, found, number)
    }

    /// A copy with another value in a field that lies within a word.
    pub(super) fn with_field(&mut self, descriptor: Value, Field(start, width): Field, value: Value) -> Value {
        let count = self.builder.ty(descriptor).words().into();
        let mut words: Scalars = (0..count).map(|index| self.builder.extract(descriptor, index)).collect();
        let (word, offset) = (&mut words[start as usize / 32], start % 32);
        let rest = self.builder.binary_with(Op::And, *word, !(((1 << width) - 1) << offset));
        let placed = self.builder.binary_with(Op::Shl, value, offset);
        *word = self.builder.binary(Op::Or, rest, placed);
        self.builder.vector(&words)
    }
}
