//! The state of a ray, in scratch memory: the same for a ray query and for a ray of a pipeline.

use super::signature::{Register, constant_memory, has_bits, load_pointer, load_words, store_words};
use super::traversal::{self, STACK_BYTES};
use super::variables::Variables;
use crate::hir::{Access, Address, Builder, Op, Relation, Space, Type, Value};

pub const ORIGIN: u32 = 0;
pub const T_MIN: u32 = 12;
pub const DIRECTION: u32 = 16;
pub const FLAGS: u32 = 28;
pub const TOP_LEVEL: u32 = 32;
pub const CULL_MASK: u32 = 40;
/// The bytes on the traversal stack; 0 once traversal is over.
pub const DEPTH: u32 = 44;
/// The instance that traversal is in, or 0.
pub const INSTANCE: u32 = 48;
/// What the any-hit shader made of the candidate.
pub const VERDICT: u32 = 56;
/// The offset and the stride in the table of hit groups, and the miss shader's index.
pub const BINDING: u32 = 64;
pub const RECORD_BYTES: u32 = Hit::Candidate as u32 + HIT_BYTES;
/// A query has its traversal stack after its record.
pub const QUERY_BYTES: u32 = RECORD_BYTES + STACK_BYTES;

/// Offsets in a hit.
pub const HIT_T: u32 = 0;
pub const HIT_KIND: u32 = 4;
pub const HIT_PRIMITIVE: u32 = 8;
/// The geometry's index, and in the top bit whether the hit counts as opaque.
pub const HIT_GEOMETRY: u32 = 12;
pub const HIT_INSTANCE: u32 = 16;
/// As `OpRayQueryGetIntersectionTypeKHR` numbers committed hits.
pub const HIT_TYPE: u32 = 24;
/// The id of a triangle's node.
const HIT_NODE: u32 = 28;
const HIT_ATTRIBUTES: u32 = 32;
const HIT_BYTES: u32 = 64;

pub const TRIANGLE_HIT: u32 = 1;
pub const PROCEDURAL_HIT: u32 = 2;
pub const FRONT_FACE: u32 = 0xfe;
pub const OPAQUE: u32 = 1 << 31;

/// One of the two hits of a record, by its offset.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Hit {
    Committed = 80,
    Candidate = 144,
}

impl Hit {
    /// Where its attributes lie in the record.
    pub fn attributes(self) -> u32 {
        self as u32 + HIT_ATTRIBUTES
    }
}

/// How an any-hit shader ends.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Verdict {
    Accept,
    Ignore,
    Terminate,
}

/// The operands that start a ray.
pub struct Ray {
    /// `B64`.
    pub top_level: Value,
    pub flags: Value,
    pub cull_mask: Value,
    pub origin: [Value; 3],
    pub t_min: Value,
    pub direction: [Value; 3],
    pub t_max: Value,
}

/// What shaders can ask of a ray or of one of its hits.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Property {
    Flags,
    CullMask,
    TMin,
    WorldOrigin,
    WorldDirection,
    Type,
    T,
    Kind,
    /// This and the next are `Bool`s.
    IsFrontFace,
    IsOpaque,
    Barycentrics,
    Primitive,
    Geometry,
    InstanceIndex,
    CustomIndex,
    BindingOffset,
    ObjectOrigin,
    ObjectDirection,
    /// Three of three, in object space.
    Vertices,
    /// Four columns of three.
    ObjectToWorld,
    WorldToObject,
}

/// Where a record, or a traversal stack, lies in scratch memory.
#[derive(Clone, Copy)]
pub struct Record {
    /// Undef for the shader's own variables.
    pub base: Value,
    pub offset: Value,
    pub constant: u32,
}

impl Record {
    /// The ray that a hit, miss or traversal shader runs for.
    pub fn incoming(builder: &mut Builder) -> Self {
        Self { base: Register::Ray.read(builder), offset: Value::ZERO, constant: 0 }
    }

    pub fn local(constant: u32) -> Self {
        Self { base: Value::UNDEF, offset: Value::ZERO, constant }
    }

    /// The traversal stack of a query.
    pub fn query_stack(self) -> Self {
        Self { constant: self.constant + RECORD_BYTES, ..self }
    }

    pub(super) fn at(self, builder: &mut Builder, field: u32) -> Address {
        self.indexed(builder, Value::ZERO, field)
    }

    pub(super) fn indexed(self, builder: &mut Builder, offset: Value, field: u32) -> Address {
        let offset = builder.binary(Op::Add, self.offset, offset);
        builder.address(Space::Scratch, Access::empty(), self.base, 16, offset, self.constant + field)
    }

    pub(super) fn load<const N: usize>(self, builder: &mut Builder, field: u32) -> [Value; N] {
        let address = self.at(builder, field);
        load_words(builder, address)
    }

    pub(super) fn get(self, builder: &mut Builder, field: u32) -> Value {
        self.load::<1>(builder, field)[0]
    }

    pub(super) fn pointer(self, builder: &mut Builder, field: u32) -> Value {
        let address = self.at(builder, field);
        load_pointer(builder, address)
    }

    pub(super) fn store(self, builder: &mut Builder, field: u32, words: &[Value]) {
        let address = self.at(builder, field);
        store_words(builder, address, words);
    }

    /// Fills in a ray that has hit nothing yet.
    pub(super) fn describe(self, builder: &mut Builder, ray: &Ray) {
        let ([x, y, z], [dx, dy, dz], [low, high]) = (ray.origin, ray.direction, builder.split(ray.top_level));
        let cull_mask = builder.binary_with(Op::And, ray.cull_mask, 0xff);
        self.store(builder, ORIGIN, &[x, y, z, ray.t_min, dx, dy, dz, ray.flags, low, high, cull_mask]);
        self.store(builder, Hit::Committed as u32 + HIT_T, &[ray.t_max]);
    }

    /// Starts a ray query.
    pub fn initialize(self, builder: &mut Builder, ray: &Ray) {
        self.describe(builder, ray);
        // Shaders ask for a hit's instance before they know that there is a hit. The root is as large
        // as an instance's node, so they get a meaningless answer and no page fault.
        let root = builder.split(ray.top_level);
        for hit in [Hit::Committed, Hit::Candidate] {
            self.store(builder, hit as u32 + HIT_INSTANCE, &root);
        }
        traversal::start(builder, self, self.query_stack());
    }

    pub fn terminate(self, builder: &mut Builder) {
        self.store(builder, DEPTH, &[Value::ZERO]);
    }

    pub fn set_verdict(self, builder: &mut Builder, verdict: Verdict) {
        let verdict = builder.word(verdict as u32);
        self.store(builder, VERDICT, &[verdict]);
    }

    /// Commits the candidate, at another distance if one is given. Says whether that ends the ray:
    /// by its flags, or because `terminates` holds.
    pub fn commit(self, builder: &mut Builder, t: Option<Value>, terminates: Value) -> Value {
        let mut hit = self.load::<{ HIT_BYTES as usize / 4 }>(builder, Hit::Candidate as u32);
        hit[HIT_T as usize / 4] = t.unwrap_or(hit[HIT_T as usize / 4]);
        let [flags, depth] = [FLAGS, DEPTH].map(|field| self.get(builder, field));
        self.store(builder, Hit::Committed as u32, &hit);
        let is_first_enough = has_bits(builder, flags, traversal::TERMINATE_ON_FIRST_HIT);
        let ends = builder.binary(Op::Or, is_first_enough, terminates);
        let depth = builder.select(ends, Value::ZERO, depth);
        self.store(builder, DEPTH, &[depth]);
        ends
    }

    /// Commits a query's procedural candidate at a distance, if that is in range.
    pub fn generate(self, builder: &mut Builder, t: Value) {
        let is_in_range = self.spans(builder, t);
        Variables::new(builder, []).when(is_in_range, |Variables { builder, .. }| {
            self.commit(builder, Some(t), Value::FALSE);
        });
    }

    /// Whether a distance lies between the ray's start and its committed hit.
    pub fn spans(self, builder: &mut Builder, t: Value) -> Value {
        let [t_min, t_max] = [T_MIN, Hit::Committed as u32 + HIT_T].map(|field| self.get(builder, field));
        let [after, before] =
            [(t_min, t), (t, t_max)].map(|(a, b)| builder.compare_floats(Relation::LESS | Relation::EQUAL, a, b));
        builder.binary(Op::And, after, before)
    }

    /// The scalars of a property.
    pub fn property(self, builder: &mut Builder, property: Property, hit: Hit) -> Vec<Value> {
        use Property::*;
        let mut of_hit = |field: u32| self.get(builder, hit as u32 + field);
        let scalar = match property {
            Flags => self.get(builder, FLAGS),
            CullMask => self.get(builder, CULL_MASK),
            TMin => self.get(builder, T_MIN),
            WorldOrigin => return self.load::<3>(builder, ORIGIN).to_vec(),
            WorldDirection => return self.load::<3>(builder, DIRECTION).to_vec(),
            Barycentrics => return self.load::<2>(builder, hit.attributes()).to_vec(),
            T => of_hit(HIT_T),
            Kind => of_hit(HIT_KIND),
            Primitive => of_hit(HIT_PRIMITIVE),
            Type => {
                // Candidates are numbered from 0, as there is always one.
                let number = of_hit(HIT_TYPE);
                builder.binary_with(Op::Sub, number, u32::from(hit == Hit::Candidate))
            }
            IsFrontFace => {
                let (kind, front) = (of_hit(HIT_KIND), builder.word(FRONT_FACE));
                builder.compare(Relation::EQUAL, kind, front)
            }
            IsOpaque => {
                let geometry = of_hit(HIT_GEOMETRY);
                has_bits(builder, geometry, OPAQUE)
            }
            Geometry => {
                let geometry = of_hit(HIT_GEOMETRY);
                builder.binary_with(Op::And, geometry, !OPAQUE)
            }
            _ => return self.instance_property(builder, property, hit),
        };
        vec![scalar]
    }

    fn instance_property(self, builder: &mut Builder, property: Property, hit: Hit) -> Vec<Value> {
        let instance = self.pointer(builder, hit as u32 + HIT_INSTANCE);
        let node = constant_memory(builder, instance, Value::ZERO, 0);
        let mut low_bits = |offset: u32| {
            let word = builder.load(node.plus(offset), 4);
            vec![builder.binary_with(Op::And, word, traversal::INSTANCE_INDEX_MASK)]
        };
        let by_columns = |rows: [Value; 12]| (0..12).map(|index| rows[index % 3 * 4 + index / 3]).collect();
        match property {
            Property::CustomIndex => low_bits(traversal::INSTANCE_MASK),
            Property::BindingOffset => low_bits(traversal::INSTANCE_FLAGS),
            Property::InstanceIndex => vec![builder.load(node.plus(traversal::INSTANCE_INDEX), 4)],
            Property::Vertices => {
                let (nodes, id) = (load_pointer(builder, node), self.get(builder, hit as u32 + HIT_NODE));
                let triangle = traversal::node_address(builder, nodes, id);
                let triangle = constant_memory(builder, triangle, Value::ZERO, 0);
                load_words::<9>(builder, triangle).to_vec()
            }
            Property::ObjectToWorld => by_columns(load_words(builder, node.plus(traversal::OBJECT_TO_WORLD))),
            Property::WorldToObject => by_columns(load_words(builder, node.plus(traversal::WORLD_TO_OBJECT))),
            _ => {
                let is_point = property == Property::ObjectOrigin;
                let world = self.load(builder, if is_point { ORIGIN } else { DIRECTION });
                to_object_space(builder, node, world, is_point).to_vec()
            }
        }
    }
}

/// A point or a direction in the space of the instance with this node.
pub fn to_object_space(builder: &mut Builder, node: Address, world: [Value; 3], is_point: bool) -> [Value; 3] {
    let rows = load_words::<12>(builder, node.plus(traversal::WORLD_TO_OBJECT));
    std::array::from_fn(|row| {
        let start = if is_point { rows[4 * row + 3] } else { builder.float(Type::B32, 0.0) };
        (0..3).fold(start, |sum, column| builder.ternary(Op::Fma, rows[4 * row + column], world[column], sum))
    })
}
