//! Turns the text of the opcode table into [`Op`] and its rows, at compile time.

use super::{Format, Kind, Op, OpFlags, OpInfo};
use crate::Generation;

macro_rules! opcodes {
    ($($format:ident $leading:tt $shared:tt {
        $($signature:tt $flags:tt
            $($name:ident $($number:literal)/+ $(~ $mirror:ident $($mirror_number:literal)/+)?),+;)*
    })*) => {
        /// An opcode, named by its GFX11 mnemonic.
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
                    super::row::define(&mut rows, shape, Op::$name, &[$($number),+]);
                    $(
                        super::row::define(&mut rows, shape, Op::$mirror, &[$($mirror_number),+]);
                        super::row::mirror(&mut rows, Op::$name, Op::$mirror);
                    )?
                )+
            )*)*
            rows
        };
    };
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
    OpInfo { format, dst, src, flags, commuted: None, numbers: [0; Generation::COUNT] }
}

pub(super) const fn define(rows: &mut [OpInfo], shape: OpInfo, op: Op, numbers: &[u16]) {
    let commuted = if shape.flags.contains(OpFlags::COMMUTES) { Some(op) } else { None };
    rows[op as usize] = OpInfo { commuted, numbers: padded(numbers, numbers[numbers.len() - 1]), ..shape };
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
