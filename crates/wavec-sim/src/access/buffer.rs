//! Buffer instructions, and the descriptor that gives them an address, bounds and a format.

use super::transfer::{Device, Part, Space, Transfer};
use crate::bits::{field, ones};
use crate::texture::format::{Swizzle, TexelFormat};
use crate::texture::{Channels, Packing};
use crate::wave::{MAX_LANES, Wave};
use crate::{Memory, Problem};
use wavec_isa::Inst;

/// A buffer descriptor.
pub(super) struct Buffer {
    pub base: u64,
    pub stride: u32,
    pub records: u32,
    swizzle: Swizzle,
    format: u32,
    bounds: Bounds,
    /// Each lane adds its number to the index.
    by_lane: bool,
    /// The bytes of a record that stay together, and how many records take turns with them.
    interleave: Option<(u64, u64)>,
}

/// The OOB_SELECT field.
#[derive(Clone, Copy)]
enum Bounds {
    IndexAndOffset,
    Index,
    NotEmpty,
    Bytes,
}

impl Buffer {
    pub fn new(words: [u32; 4]) -> Result<Self, Problem> {
        super::written(&words)?;
        if field(words[3], 30, 2) != 0 {
            return Err(Problem::BadDescriptor("its type is not that of a buffer"));
        }
        let element = field(words[1], 30, 2);
        Ok(Self {
            base: u64::from(words[0]) | u64::from(field(words[1], 0, 16)) << 32,
            stride: field(words[1], 16, 14),
            records: words[2],
            swizzle: Swizzle(words[3]),
            format: field(words[3], 12, 6),
            bounds: [Bounds::IndexAndOffset, Bounds::Index, Bounds::NotEmpty, Bounds::Bytes]
                [field(words[3], 28, 2) as usize],
            by_lane: field(words[3], 23, 1) != 0,
            interleave: (element != 0).then(|| (2 << element, 8 << field(words[3], 21, 2))),
        })
    }

    /// The address of `length` bytes, if they are in bounds.
    #[inline]
    fn locate(&self, index: u64, offset: u64, scalar_offset: u64, length: u64) -> Option<u64> {
        let (stride, records) = (u64::from(self.stride), u64::from(self.records));
        let in_record = || index < records && offset + length <= stride;
        let inside = match self.bounds {
            Bounds::IndexAndOffset => in_record(),
            Bounds::Index => index < records,
            Bounds::NotEmpty => records != 0,
            Bounds::Bytes if self.interleave.is_some() && stride != 0 => in_record(),
            Bounds::Bytes => scalar_offset + offset + length <= records,
        };
        let distance = match self.interleave {
            None => index * stride + offset,
            Some((element, turns)) => {
                (index / turns * stride + offset / element * element) * turns
                    + index % turns * element
                    + offset % element
            }
        };
        inside.then(|| self.base + scalar_offset + distance)
    }
}

/// The alignment that RADV makes sure of before it fetches a vertex attribute in one piece.
fn typed_alignment(format: TexelFormat) -> u64 {
    if format.widths[0] == 32 { 4 } else { format.bytes().max(1) as u64 }
}

/// What a MUBUF or MTBUF instruction does.
pub(crate) enum BufferAccess {
    Raw(Transfer),
    /// `typed` says that the format is the instruction's, not the descriptor's.
    Formatted {
        store: bool,
        channels: Channels,
        typed: bool,
    },
}

impl BufferAccess {
    /// The meaning of `buffer_{name}`, or with `typed` of `tbuffer_{name}`.
    pub fn named(name: &str, typed: bool) -> Option<Self> {
        let Some((direction, letters)) = name.split_once("_format_") else {
            return Transfer::named(name).map(Self::Raw);
        };
        let packing = match Part::named(name) {
            Part::Whole => Packing::Words,
            Part::Low => Packing::Halves,
            Part::High => Packing::HighHalf,
        };
        let channels = Channels { mask: (1 << letters.len()) - 1, packing };
        Some(Self::Formatted { store: direction.starts_with("store"), channels, typed })
    }

    pub fn run(&self, inst: &Inst, wave: &mut Wave, memory: &mut Memory) -> Result<(), Problem> {
        if wave.exec() == 0 {
            return Ok(());
        }
        let ([descriptor, address, scalar_offset, stored, ..], fields) = (inst.src, inst.memory());
        let buffer = Buffer::new(wave.scalars(descriptor))?;
        let scalar_offset = wave.scalar(scalar_offset, 0).into();
        let indices = if fields.idxen { *wave.vgpr(address, 0) } else { [0; MAX_LANES] };
        let offsets = if fields.offen { *wave.vgpr(address, fields.idxen.into()) } else { [0; MAX_LANES] };
        // A descriptor without a format is a null one.
        let bound = buffer.format != 0 || buffer.by_lane;
        let mut space = Device(memory, |lane: usize, distance: u32, length: usize| {
            let index = u64::from(indices[lane]) + if buffer.by_lane { lane as u64 } else { 0 };
            // The words of one access do not wrap round to the buffer's start.
            let offset = u64::from(offsets[lane].wrapping_add(fields.offset as u32)) + u64::from(distance);
            buffer.locate(index, offset, scalar_offset, length as u64).filter(|_| bound)
        });

        let (store, channels, typed) = match *self {
            Self::Raw(transfer) => return transfer.run(transfer.joined(inst.dst[0], stored), wave, &mut space),
            Self::Formatted { store, channels, typed } => (store, channels, typed),
        };
        let format = TexelFormat::of_descriptor(if typed { fields.format.into() } else { buffer.format })?;
        let swizzle = if typed { Swizzle::identity(format) } else { buffer.swizzle };
        space.settle(wave.exec(), format.bytes());
        for lane in ones(wave.exec()) {
            if typed && !space.address(lane).is_multiple_of(typed_alignment(format)) {
                return Err(Problem::Illegal("a typed access is not aligned to its format"));
            }
            if !store {
                let texel = space.read(lane, 0, format.bytes())?.map_or([0; 4], |bytes| format.decode(bytes));
                channels.write(swizzle.apply(texel, format), format, inst.dst[0], lane, wave);
            } else if let Some(bytes) = space.write(lane, 0, format.bytes())? {
                format.encode(swizzle.undo(channels.read(format, stored, lane, wave)), bytes);
            }
        }
        Ok(())
    }
}
