//! What passes from a vertex to a fragment shader, and how a driver links the two.

use super::{FragmentLaunch, VertexLaunch};

/// Four channels that pass from a vertex to a fragment shader.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Varying {
    /// A location below 32. A 16-bit value takes the low half of its channel, or all of it as a single
    /// where the chip cannot interpolate halves.
    Location(u8),
    /// The first (0) or the second (1) four clip distances.
    ClipDistances(u8),
    /// The first (0) or the second (1) four cull distances.
    CullDistances(u8),
    /// The viewport index, in the first channel.
    ViewportIndex,
    /// The primitive id, in the first channel.
    PrimitiveId,
    /// Comes from the rasterizer, not from the vertex shader.
    PointCoord,
}

/// The fields of `SPI_PS_INPUT_CNTL_n` besides the attribute's index.
pub(super) const NO_ATTRIBUTE: u32 = 1 << 5;
pub(super) const FLAT_SHADE: u32 = 1 << 10;
pub(super) const PRIM_ATTR: u32 = 1 << 12;
pub(super) const PT_SPRITE_TEX: u32 = 1 << 17;
/// `FP16_INTERP_MODE` and `ATTR0_VALID`.
pub(super) const LOW_HALVES: u32 = 1 << 19 | 1 << 24;

impl Varying {
    pub(crate) const SLOTS: usize = 39;
    /// How many of them a pipeline can have.
    pub(crate) const LIMIT: u32 = 32;

    /// Its place in the masks and tables that the compiler keeps. What belongs to a primitive must be last.
    pub(crate) fn slot(self) -> u8 {
        match self {
            Self::Location(location) => location,
            Self::ClipDistances(index) => 32 + index,
            Self::CullDistances(index) => 34 + index,
            Self::ViewportIndex => 36,
            Self::PointCoord => 37,
            Self::PrimitiveId => 38,
        }
    }

    /// Those whose slots are in a mask, in order.
    pub(crate) fn each_of(slots: u64) -> impl Iterator<Item = Self> {
        super::ones(slots.into()).map(|slot| match slot as u8 {
            slot @ ..32 => Self::Location(slot),
            slot @ ..34 => Self::ClipDistances(slot - 32),
            slot @ ..36 => Self::CullDistances(slot - 34),
            36 => Self::ViewportIndex,
            37 => Self::PointCoord,
            _ => Self::PrimitiveId,
        })
    }
}

impl FragmentLaunch {
    /// The values of `SPI_PS_INPUT_CNTL_0` and on, after this vertex shader. What that does not
    /// write reads as zero.
    pub fn spi_ps_input_cntl(&self, vertex: &VertexLaunch) -> Vec<u32> {
        let control =
            |&(wanted, input): &(Varying, u32)| match vertex.varyings.iter().find(|(varying, _)| *varying == wanted) {
                _ if wanted == Varying::PointCoord => input,
                None => NO_ATTRIBUTE,
                Some(&(Varying::PrimitiveId, output)) => output,
                Some(&(_, output)) => output | input,
            };
        self.varyings.iter().map(control).collect()
    }
}
