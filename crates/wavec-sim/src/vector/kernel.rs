//! Turns a closure over one lane's values into a loop over 32 lanes.
//!
//! The closure's signature says what the instruction's operands are: `|a: f32, b: i32| -> f32`
//! reads a float and an integer, so constants, modifiers and denormals are handled as for those.
//! After the sources it may ask for [`Round`], [`Clamp`], [`Ieee`], [`Inexact`] or [`Lane`].

use super::float::{Float, Round};
use half::f16;

/// The lanes that run together; a wave64 takes two passes.
pub(super) const PASS: usize = 32;
/// The most sources that a kernel reads.
pub(super) const SLOTS: usize = 5;

/// One operand across a pass. Only 64-bit values use `high`.
#[derive(Clone, Copy, Default)]
pub(super) struct Column {
    pub low: [u32; PASS],
    pub high: [u32; PASS],
}

/// All that a kernel sees.
#[derive(Default)]
pub(super) struct Inputs {
    pub sources: [Column; SLOTS],
    pub round: Round,
    pub clamp: bool,
    pub ieee: bool,
    pub first_lane: u32,
    pub adversary: Option<u64>,
}

/// What a kernel gives: a value, a bit of a lane mask, or both.
#[derive(Default)]
pub(super) struct Outputs {
    pub values: Column,
    pub flags: [bool; PASS],
}

/// How an operand is read or written.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Type {
    /// One bit per lane, in scalar registers.
    Mask,
    Int16,
    Int32,
    Unsigned64,
    Signed64,
    Float16,
    Float32,
    Float64,
}

impl Type {
    pub fn bits(self) -> u32 {
        match self {
            Self::Mask => 1,
            Self::Int16 | Self::Float16 => 16,
            Self::Int32 | Self::Float32 => 32,
            Self::Unsigned64 | Self::Signed64 | Self::Float64 => 64,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::Float16 | Self::Float32 | Self::Float64)
    }
}

/// A type that fits a lane of a register or of a pair.
pub(super) trait Value: Copy + 'static {
    const TYPE: Type;
    fn read(column: &Column, lane: usize) -> Self;
    fn write(self, column: &mut Column, lane: usize);
}

macro_rules! value {
    ($($type:ty: $kind:ident, $from:expr, $to:expr;)*) => {$(
        impl Value for $type {
            const TYPE: Type = Type::$kind;

            #[inline(always)]
            fn read(column: &Column, lane: usize) -> Self {
                $from(u64::from(column.low[lane]) | u64::from(column.high[lane]) << 32)
            }

            #[inline(always)]
            fn write(self, column: &mut Column, lane: usize) {
                let bits: u64 = $to(self);
                column.low[lane] = bits as u32;
                if size_of::<Self>() == 8 {
                    column.high[lane] = (bits >> 32) as u32;
                }
            }
        }
    )*};
}

value! {
    u16: Int16, |bits| bits as u16, u64::from;
    i16: Int16, |bits| bits as i16, |value| u64::from(value as u16);
    u32: Int32, |bits| bits as u32, u64::from;
    i32: Int32, |bits| bits as i32, |value| value as u64;
    u64: Unsigned64, u64::from, u64::from;
    i64: Signed64, u64::cast_signed, i64::cast_unsigned;
    f16: Float16, f16::with_bits, Float::bits;
    f32: Float32, f32::with_bits, Float::bits;
    f64: Float64, f64::with_bits, Float::bits;
}

/// Whether the instruction saturates its result.
pub(super) struct Clamp(pub bool);
/// Whether the wave is in IEEE mode.
pub(super) struct Ieee(pub bool);
/// The seed of the errors of approximations, if they make any.
pub(super) struct Inexact(pub Option<u64>);
/// The lane's number in the wave.
pub(super) struct Lane(pub u32);

/// A parameter of a kernel's closure.
pub(super) trait Argument {
    /// `None` for what is not a source.
    const SOURCE: Option<Type>;
    fn get(inputs: &Inputs, slot: usize, lane: usize) -> Self;
}

impl<V: Value> Argument for V {
    const SOURCE: Option<Type> = Some(V::TYPE);

    #[inline(always)]
    fn get(inputs: &Inputs, slot: usize, lane: usize) -> Self {
        V::read(&inputs.sources[slot], lane)
    }
}

macro_rules! argument {
    ($($type:ty: $source:expr, $get:expr;)*) => {$(
        impl Argument for $type {
            const SOURCE: Option<Type> = $source;

            #[inline(always)]
            fn get(inputs: &Inputs, slot: usize, lane: usize) -> Self {
                let get: fn(&Inputs, usize, usize) -> Self = $get;
                get(inputs, slot, lane)
            }
        }
    )*};
}

argument! {
    bool: Some(Type::Mask), |inputs, slot, lane| inputs.sources[slot].low[lane] != 0;
    Round: None, |inputs, _, _| inputs.round;
    Clamp: None, |inputs, _, _| Clamp(inputs.clamp);
    Ieee: None, |inputs, _, _| Ieee(inputs.ieee);
    Inexact: None, |inputs, _, _| Inexact(inputs.adversary);
    Lane: None, |inputs, _, lane| Lane(inputs.first_lane + lane as u32);
}

/// What a kernel's closure returns.
pub(super) trait Outcome {
    const VALUE: Option<Type>;
    const FLAG: bool;
    fn put(self, outputs: &mut Outputs, lane: usize);
}

impl<V: Value> Outcome for V {
    const VALUE: Option<Type> = Some(V::TYPE);
    const FLAG: bool = false;

    #[inline(always)]
    fn put(self, outputs: &mut Outputs, lane: usize) {
        self.write(&mut outputs.values, lane);
    }
}

impl Outcome for bool {
    const VALUE: Option<Type> = None;
    const FLAG: bool = true;

    #[inline(always)]
    fn put(self, outputs: &mut Outputs, lane: usize) {
        outputs.flags[lane] = self;
    }
}

impl<V: Value> Outcome for (V, bool) {
    const VALUE: Option<Type> = Some(V::TYPE);
    const FLAG: bool = true;

    #[inline(always)]
    fn put(self, outputs: &mut Outputs, lane: usize) {
        self.0.put(outputs, lane);
        self.1.put(outputs, lane);
    }
}

type Loop = dyn Fn(&Inputs, &mut Outputs);

/// The arithmetic of one opcode.
pub(super) struct Kernel {
    pub run: Box<Loop>,
    pub sources: Vec<Type>,
    pub value: Option<Type>,
    pub flag: bool,
    /// Denormal sources arrive unchanged, whatever the mode.
    pub keeps_denormals: bool,
}

impl Kernel {
    pub fn keeping_denormals(self) -> Self {
        Self { keeps_denormals: true, ..self }
    }
}

/// A closure that can be a kernel.
pub(super) trait PerLane<Arguments> {
    fn into_kernel(self) -> Kernel;
}

macro_rules! per_lane {
    ($($name:ident $slot:literal),*) => {
        impl<F, R, $($name),*> PerLane<($($name,)*)> for F
        where
            F: Fn($($name),*) -> R + 'static,
            R: Outcome,
            $($name: Argument),*
        {
            fn into_kernel(self) -> Kernel {
                let run = move |inputs: &Inputs, outputs: &mut Outputs| {
                    for lane in 0..PASS {
                        self($($name::get(inputs, $slot, lane)),*).put(outputs, lane);
                    }
                };
                assemble(Box::new(run), &[$($name::SOURCE),*], R::VALUE, R::FLAG)
            }
        }
    };
}

per_lane!(A 0);
per_lane!(A 0, B 1);
per_lane!(A 0, B 1, C 2);
per_lane!(A 0, B 1, C 2, D 3);
per_lane!(A 0, B 1, C 2, D 3, E 4);

#[inline(never)]
fn assemble(run: Box<Loop>, arguments: &[Option<Type>], value: Option<Type>, flag: bool) -> Kernel {
    Kernel { run, sources: arguments.iter().flatten().copied().collect(), value, flag, keeps_denormals: false }
}

/// The kernel that applies `function` to every lane.
pub(super) fn kernel<Arguments>(function: impl PerLane<Arguments>) -> Kernel {
    function.into_kernel()
}
