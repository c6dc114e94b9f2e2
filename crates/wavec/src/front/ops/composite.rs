//! Builds composites and takes them apart.

use crate::front::constants::undef;
use crate::front::errors::{first, invalid, require, split};
use crate::front::types::{Scalar, Shape};
use crate::front::values::{Entry, Kind};
use crate::front::{Result, Translator};
use wavec_spirv::Id;

impl Translator<'_> {
    pub(in crate::front) fn construct(&mut self, result: Entry, parts: &[Id]) -> Result<Entry> {
        if let Shape::Cooperative(_) = self.types[result.ty].shape {
            return self.replicate(result, first::<1>(parts)?[0]);
        }
        // Making an operand may add to the pool, so all are made before any is copied.
        let (mut len, mut is_uniform) = (0u32, true);
        for &id in parts {
            let part = self.value(id)?;
            len = len.saturating_add(part.len);
            is_uniform &= part.scalar == result.scalar && self.values.get(id).kind == Kind::Value;
        }
        require(len == result.len)?;
        self.spend(len)?;
        if !is_uniform || result.scalar == Scalar::Mixed {
            return self.construct_mixed(result, parts);
        }
        let at = self.values.end();
        parts.iter().for_each(|&id| self.values.copy(self.values.get(id)));
        Ok(Entry { at, ..result })
    }

    fn construct_mixed(&mut self, result: Entry, parts: &[Id]) -> Result<Entry> {
        let mut scalars = smallvec::SmallVec::<[_; 64]>::new();
        for &id in parts {
            let part = self.value(id)?;
            scalars.extend_from_slice(self.values.scalars(part));
        }
        self.assemble(result, &scalars)
    }

    pub(in crate::front) fn replicate(&mut self, result: Entry, part: Id) -> Result<Entry> {
        let part = self.value(part)?;
        if let Shape::Cooperative(_) = self.types[result.ty].shape {
            return self.cooperative_splat(result, part);
        }
        require(part.len > 0)?;
        self.spend(result.len)?;
        let value = self.produce(result, |this, index| this.at(part, index % part.len));
        require(part.scalar == result.scalar || result.scalar == Scalar::Mixed)?;
        self.require_same_scalars(value, result.ty).map(|()| value)
    }

    /// The part of a composite at constant indices, and the index that is left if that part is a
    /// cooperative matrix.
    #[inline(always)]
    fn locate(&self, mut part: Entry, indices: &[u32]) -> Result<(Entry, Option<u32>)> {
        for (depth, &index) in indices.iter().enumerate() {
            let Some((ty, first)) = self.types.part(part.ty, index) else {
                let is_element =
                    matches!(self.types[part.ty].shape, Shape::Cooperative(_)) && depth + 1 == indices.len();
                return if is_element { Ok((part, Some(index))) } else { Err(invalid("an index is out of range")) };
            };
            part = Entry { at: part.at + first, ..self.types.entry(ty) };
        }
        Ok((part, None))
    }

    #[inline(always)]
    pub(in crate::front) fn extract(&mut self, composite: Id, indices: &[u32]) -> Result<Entry> {
        let composite = self.value(composite)?;
        match self.locate(composite, indices)? {
            (part, None) => Ok(part),
            (matrix, Some(index)) => {
                let index = self.builder.word(index);
                self.cooperative_extract(matrix, index)
            }
        }
    }

    pub(in crate::front) fn insert(&mut self, operands: &[u32]) -> Result<Entry> {
        let ([object, composite], indices) = split(operands)?;
        let (mut object, composite) = (self.value(object)?, self.value(composite)?);
        let (part, element) = self.locate(composite, indices)?;
        if let Some(index) = element {
            let index = self.builder.word(index);
            object = self.cooperative_insert(part, object, index)?;
        }
        self.require_type(object, part.ty)?;
        self.spend(composite.len)?;
        Ok(self.produce(composite, |this, index| match (composite.at + index).checked_sub(part.at) {
            Some(inner) if inner < part.len => this.at(object, inner),
            _ => this.at(composite, index),
        }))
    }

    pub(in crate::front) fn shuffle(&mut self, result: Entry, operands: &[u32]) -> Result<Entry> {
        let ([a, b], indices) = split(operands)?;
        let (a, b) = (self.value(a)?, self.value(b)?);
        require(
            [a.scalar, b.scalar] == [result.scalar; 2]
                && result.scalar != Scalar::Mixed
                && indices.len() == result.len as usize,
        )?;
        Ok(self.produce(result, |this, index| match indices[index as usize] {
            index if index < a.len => this.at(a, index),
            index if index - a.len < b.len => this.at(b, index - a.len),
            _ => undef(this.builder, result.scalar.hir()),
        }))
    }

    pub(in crate::front) fn extract_dynamic(&mut self, result: Entry, [vector, index]: [Id; 2]) -> Result<Entry> {
        let (vector, index) = (self.value(vector)?, self.index(index)?);
        require(self.types[vector.ty].shape == Shape::Vector)?;
        let chosen = self.choose(index, &mut self.scalars(vector));
        self.assemble(result, &[chosen])
    }

    pub(in crate::front) fn insert_dynamic(
        &mut self,
        result: Entry,
        [vector, object, index]: [Id; 3],
    ) -> Result<Entry> {
        require(self.types[result.ty].shape == Shape::Vector)?;
        let [vector] = self.values_like(result, &[vector])?;
        let (object, index) = (self.scalar(object, result.scalar)?, self.index(index)?);
        Ok(self.produce(result, |this, place| {
            let is_chosen = this.is_equal_to(index, place);
            this.builder.select(is_chosen, object, this.at(vector, place))
        }))
    }

    pub(in crate::front) fn copy_logical(&mut self, result: Entry, source: Id) -> Result<Entry> {
        let source = self.value(source)?;
        self.require_type(source, result.ty).map(|()| Entry { at: source.at, ..result })
    }

    pub(in crate::front) fn select(&mut self, result: Entry, [condition, then, otherwise]: [Id; 3]) -> Result<Entry> {
        let (condition, then, otherwise) = (self.value(condition)?, self.value(then)?, self.value(otherwise)?);
        require(condition.scalar == Scalar::Bool && (condition.len == 1 || condition.len == result.len))?;
        self.require_type(then, result.ty)?;
        self.require_type(otherwise, result.ty)?;
        self.spend(result.len)?;
        Ok(self.produce(result, |this, index| {
            let condition = this.at(condition, index.min(condition.len - 1));
            this.builder.select(condition, this.at(then, index), this.at(otherwise, index))
        }))
    }
}
