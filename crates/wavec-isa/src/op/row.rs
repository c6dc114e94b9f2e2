//! Turns the text of the opcode table into [`Op`] and its rows, at compile time.

use super::{ABSENT, Format, Kind, Op, OpFlags, OpInfo};
use crate::Generation;

macro_rules! opcodes {
    ($($format:ident $leading:tt $shared:tt {
        $($signature:tt $flags:tt
            $($name:ident $numbers:tt $(~ $mirror:ident $mirror_numbers:tt)?),+;)*
    })*) => {
        /// An opcode, named by its mnemonic on GFX11 if it is there. [`Op::spelling`] gives the others.
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
        #[expect(non_camel_case_types, missing_docs, reason = "variants are mnemonics")]
        #[repr(u16)]
        pub enum Op {
            $($($($name, $($mirror,)?)+)*)*
        }

        impl Op {
            /// Every opcode, in the order of its discriminant.
            pub const ALL: &[Op] = &[$($($(Op::$name, $(Op::$mirror,)?)+)*)*];
        }

        pub(super) static NAMES: [&str; Op::ALL.len()] = [$($($(stringify!($name), $(stringify!($mirror),)?)+)*)*];

        pub(super) static ROWS: [super::OpInfo; Op::ALL.len()] = {
            let mut rows = [super::row::BLANK; Op::ALL.len()];
            $($(
                let shape = opcodes!(@shape $format $leading $shared $signature $flags);
                $(
                    super::row::define(&mut rows, shape, Op::$name, opcodes!(@numbers $numbers));
                    $(
                        super::row::define(&mut rows, shape, Op::$mirror, opcodes!(@numbers $mirror_numbers));
                        super::row::mirror(&mut rows, Op::$name, Op::$mirror);
                    )?
                )+
            )*)*
            rows
        };
    };
    (@numbers ($($since:literal $($format:ident)? : $number:tt)+)) => {
        &[$(($since as f32, &[$(super::Format::$format)?], opcodes!(@number $number))),+]
    };
    (@number _) => { super::ABSENT };
    (@number $number:literal) => { $number };
    (@shape $format:ident ($($leading:ident)*) [$($shared:ident)*] ($($src:ident)* -> $($dst:ident)*) [$($flag:ident)*]) => {
        super::row::shape(
            super::Format::$format,
            &[$(super::Kind::$leading,)* $(super::Kind::$src,)*],
            &[$(super::Kind::$dst),*],
            super::OpFlags::empty()$(.union(super::OpFlags::$shared))*$(.union(super::OpFlags::$flag))*,
        )
    };
}
pub(super) use opcodes;

pub(super) const BLANK: OpInfo = shape(Format::Sopp, &[], &[], OpFlags::empty());

/// What the opcodes of one row share.
pub(super) const fn shape(format: Format, src: &[Kind], dst: &[Kind], flags: OpFlags) -> OpInfo {
    let (src, dst) = (padded(src, Kind::None), padded(dst, Kind::None));
    OpInfo {
        format,
        dst,
        src,
        flags,
        commuted: None,
        numbers: [ABSENT; Generation::COUNT],
        encodings: [format; Generation::COUNT],
    }
}

/// The generations as the table names them.
const VERSIONS: [f32; Generation::COUNT] = [6.0, 7.0, 8.0, 9.0, 10.0, 10.3, 11.0, 11.5, 12.0];

/// Each of `changes` is the version that it came with, a format if that is not the row's, and a number.
pub(super) const fn define(rows: &mut [OpInfo], mut row: OpInfo, op: Op, mut changes: &[(f32, &[Format], u16)]) {
    row.commuted = if row.flags.contains(OpFlags::COMMUTES) { Some(op) } else { None };
    let (mut generation, mut encoding, mut number) = (0, row.format, ABSENT);
    while generation < Generation::COUNT {
        if let [(since, format, new), later @ ..] = changes
            && *since == VERSIONS[generation]
        {
            (encoding, number, changes) = (if let [format] = format { *format } else { row.format }, *new, later);
        }
        (row.encodings[generation], row.numbers[generation]) = (encoding, number);
        generation += 1;
    }
    assert!(changes.is_empty(), "a generation is unknown or out of order");
    rows[op as usize] = row;
}

pub(super) const fn mirror(rows: &mut [OpInfo], a: Op, b: Op) {
    rows[a as usize].commuted = Some(b);
    rows[b as usize].commuted = Some(a);
}

const fn padded<T: Copy, const N: usize>(items: &[T], filler: T) -> [T; N] {
    let mut all = [filler; N];
    all.split_at_mut(items.len()).0.copy_from_slice(items);
    all
}
