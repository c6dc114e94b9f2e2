//! Finds the location or the built-in of each scalar of an input or output variable.

use crate::front::errors::{beyond_limit, invalid, mistyped, unsupported};
use crate::front::types::Scalar;
use crate::front::{Result, Translator};
use smallvec::{SmallVec, smallvec};
use spirv::{BuiltIn, Decoration};
use wavec_spirv::{Decorated, Id, Type};

const LOCATIONS: u32 = 32;
/// No built-in has more scalars.
const MAX_BUILT_IN_SCALARS: u32 = 8;

bitflags::bitflags! {
    /// The decorations that a scalar inherits from its variable and from the members around it.
    #[derive(Clone, Copy, Default)]
    pub struct Qualifiers: u8 {
        const FLAT = 1;
        const LINEAR = 2;
        const CENTROID = 4;
        const SAMPLE = 8;
        const INVARIANT = 16;
        /// The second colour of dual-source blending.
        const SECOND_SOURCE = 32;
        /// Not a decoration: its type is a signed integer.
        const SIGNED = 64;
    }
}

#[derive(Clone, Copy)]
pub enum Source {
    /// Four times the location, plus the component. A 64-bit scalar has the next word too.
    Word(u8),
    /// With the index of the scalar in it.
    BuiltIn(BuiltIn, u8),
}

#[derive(Clone, Copy)]
pub struct Place {
    pub source: Source,
    pub scalar: Scalar,
    pub qualifiers: Qualifiers,
}

impl Place {
    /// The words that it takes, as a mask.
    pub fn words(&self) -> u128 {
        let Source::Word(word) = self.source else { return 0 };
        (if self.scalar.bytes() == 8 { 3 } else { 1 }) << word
    }
}

/// What the decorations of a variable or a member say.
#[derive(Clone, Copy, Default)]
struct Decorations {
    location: Option<u32>,
    component: u32,
    built_in: Option<u32>,
    qualifiers: Qualifiers,
}

impl Decorations {
    fn add(&mut self, Decorated { decoration, value, .. }: Decorated) {
        match decoration {
            Decoration::Location => self.location = Some(value),
            Decoration::Component => self.component = value,
            Decoration::BuiltIn => self.built_in = Some(value),
            Decoration::Flat => self.qualifiers |= Qualifiers::FLAT,
            Decoration::NoPerspective => self.qualifiers |= Qualifiers::LINEAR,
            Decoration::Centroid => self.qualifiers |= Qualifiers::CENTROID,
            Decoration::Sample => self.qualifiers |= Qualifiers::SAMPLE,
            Decoration::Invariant => self.qualifiers |= Qualifiers::INVARIANT,
            Decoration::Index if value != 0 => self.qualifiers |= Qualifiers::SECOND_SOURCE,
            _ => {}
        }
    }
}

/// Where the next scalars go.
struct Cursor {
    is_input: bool,
    location: Option<u32>,
    /// How many scalars the present built-in has had.
    index: u32,
}

impl Translator<'_> {
    /// Appends the places of a variable's scalars to the inputs or to the outputs.
    pub(super) fn list_places(&mut self, pointer: Id, id: Id, is_input: bool) -> Result<()> {
        let Type::Pointer { pointee, .. } = self.module.ty(pointer)? else { return Err(mistyped()) };
        let mut decorations = Decorations::default();
        self.module.decorations(id).for_each(|found| decorations.add(found));
        self.place_type(pointee, decorations, &mut Cursor { is_input, location: decorations.location, index: 0 })
    }

    /// The type has been resolved, so its depth is within the limit.
    fn place_type(&mut self, ty: Id, decorations: Decorations, cursor: &mut Cursor) -> Result<()> {
        self.spend(1)?;
        let (element, count) = match self.module.ty(ty)? {
            Type::Array { element, length } => (element, self.array_length(length)?),
            Type::Matrix { column, count } => (column, count),
            Type::Struct { members } => return self.place_members(ty, members, decorations, cursor),
            Type::Vector { component, count } => return self.place_vector(component, count, decorations, cursor),
            _ => return self.place_vector(ty, 1, decorations, cursor),
        };
        (0..count).try_for_each(|_| self.place_type(element, decorations, cursor))
    }

    fn place_members(&mut self, ty: Id, members: &[Id], outer: Decorations, cursor: &mut Cursor) -> Result<()> {
        let inherited = Decorations { qualifiers: outer.qualifiers, ..Decorations::default() };
        let mut all: SmallVec<[Decorations; 8]> = smallvec![inherited; members.len()];
        for found in self.module.decorations(ty) {
            self.spend(1)?;
            if let Some(member) = found.member.and_then(|index| all.get_mut(index as usize)) {
                member.add(found);
            }
        }
        members.iter().zip(all).try_for_each(|(&member, decorations)| {
            (cursor.location, cursor.index) = (decorations.location.or(cursor.location), 0);
            self.place_type(member, decorations, cursor)
        })
    }

    fn place_vector(&mut self, ty: Id, count: u32, decorations: Decorations, cursor: &mut Cursor) -> Result<()> {
        let (scalar, mut qualifiers) = (self.value_type(ty)?.scalar, decorations.qualifiers);
        qualifiers.set(Qualifiers::SIGNED, matches!(self.module.ty(ty)?, Type::Int { signed: true, .. }));
        let places = if cursor.is_input { &mut self.io.inputs } else { &mut self.io.outputs };
        if let Some(code) = decorations.built_in {
            let built_in = BuiltIn::from_u32(code).ok_or_else(|| unsupported(format_args!("the built-in {code}")))?;
            let indices = cursor.index..cursor.index + count;
            if indices.end > MAX_BUILT_IN_SCALARS {
                return Err(beyond_limit(&format!("the length of {built_in:?}"), MAX_BUILT_IN_SCALARS));
            }
            cursor.index = indices.end;
            places.extend(indices.map(|index| Place {
                source: Source::BuiltIn(built_in, index as u8),
                scalar,
                qualifiers,
            }));
            return Ok(());
        }
        let location = cursor.location.ok_or_else(|| invalid("an input or output has no location"))?;
        let step = if scalar.bytes() == 8 { 2 } else { 1 };
        if !scalar.is_number() || decorations.component > 3 || !decorations.component.is_multiple_of(step) {
            return Err(invalid("an input or output has a type or a component that no location can hold"));
        }
        let end = location.saturating_add((decorations.component + count * step).div_ceil(4));
        if end > LOCATIONS {
            return Err(beyond_limit(&format!("location {}", end - 1), format_args!("{LOCATIONS} locations")));
        }
        cursor.location = Some(end);
        let words = (0..count).map(|index| 4 * location + decorations.component + index * step);
        places.extend(words.map(|word| Place { source: Source::Word(word as u8), scalar, qualifiers }));
        Ok(())
    }
}
