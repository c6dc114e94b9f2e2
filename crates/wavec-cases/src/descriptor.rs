//! GFX11 descriptors, filled in as RADV does. The fields are those of Mesa's `gfx11-rsrc.json`.

use crate::DescriptorKind;
use crate::resources::{Bound, BufferView, ImageView};
use crate::schema::{Sampler, View};

/// The channels in order, a 32-bit float format, and bounds in bytes.
const RAW_BUFFER: u32 = 0o7654 | 22 << 12 | 3 << 28;
/// The channels in order, and a 32-bit integer format.
const UINT_WORDS: u32 = 0o7654 | 20 << 12;
/// Bounds by index alone.
const TEXEL_BUFFER: u32 = 1 << 28;
const FIRST_IMAGE_TYPE: u32 = 8;
/// The largest value of MAX_LOD, which leaves levels unclamped.
const NO_MAX_LOD: u32 = 0xfff;

/// The parts of a descriptor of `stride` bytes, each with its offset. `None` if something that
/// it needs is not bound.
pub(crate) fn parts(kind: DescriptorKind, stride: u32, bound: &Bound) -> Option<Vec<(u32, Vec<u32>)>> {
    let only = |words: &[u32]| vec![(0, words.to_vec())];
    if bound.is_null && kind != DescriptorKind::Sampler {
        let sampler = bound.sampler.map(|found| (stride.saturating_sub(16), sampler(found).into()));
        return Some([(0, vec![0; stride as usize / 4])].into_iter().chain(sampler).collect());
    }
    Some(match kind {
        DescriptorKind::UniformBuffer | DescriptorKind::StorageBuffer => only(&raw_buffer(bound.buffer?)),
        DescriptorKind::UniformTexelBuffer | DescriptorKind::StorageTexelBuffer => only(&texel_buffer(bound.buffer?)?),
        DescriptorKind::SampledImage | DescriptorKind::InputAttachment => only(&image(bound.image?)),
        DescriptorKind::StorageImage => {
            // Without a sampler, the faces of a cube are just layers.
            let view = bound.image.map(|image| if image.view == View::Cube { View::D2Array } else { image.view })?;
            only(&image(ImageView { view, ..bound.image? }))
        }
        DescriptorKind::AccelerationStructure => only(&[0, 32].map(|shift| (bound.scene.unwrap_or(0) >> shift) as u32)),
        DescriptorKind::Sampler => only(&sampler(bound.sampler?)),
        DescriptorKind::CombinedImageSampler => {
            vec![(0, image(bound.image?).into()), (stride.saturating_sub(16), sampler(bound.sampler?).into())]
        }
    })
}

fn raw_buffer(BufferView { address, range, .. }: BufferView) -> [u32; 4] {
    [address as u32, (address >> 32) as u32, range.next_multiple_of(4), RAW_BUFFER]
}

/// Bounds are by index, or in bytes if the stride is zero. Code brings the format with each load.
pub(crate) fn vertex_buffer(BufferView { address, range, .. }: BufferView, stride: u32) -> [u32; 4] {
    let (records, bounds) = if stride == 0 { (range, 3 << 28) } else { (range.div_ceil(stride), TEXEL_BUFFER) };
    [address as u32, (address >> 32) as u32 | stride << 16, records, UINT_WORDS | bounds]
}

/// Swizzled in 16 bytes of 32 records, with bounds on index and offset. The shader adds the stride.
pub(crate) fn attribute_ring(address: u64, bytes: u32) -> [u32; 4] {
    [address as u32, (address >> 32) as u32 | 3 << 30, bytes, 0o7654 | 63 << 12 | 2 << 21]
}

fn texel_buffer(BufferView { address, range, format }: BufferView) -> Option<[u32; 4]> {
    let format = format?;
    let last = format.swizzle | (format.code & 0x3f) << 12 | TEXEL_BUFFER;
    Some([address as u32, (address >> 32) as u32 | format.bytes << 16, range / format.bytes, last])
}

fn image(ImageView { address, format, view, extent, levels, layers }: ImageView) -> [u32; 8] {
    let ([width, height, depth], last_level) = (extent.map(|size| size - 1), levels - 1);
    [
        (address >> 8) as u32,
        (address >> 40) as u32 | last_level << 16 | format.code << 20 | width << 30,
        width >> 2 | height << 14,
        format.swizzle | last_level << 16 | (FIRST_IMAGE_TYPE + view as u32) << 28,
        depth.max(layers - 1),
        0,
        0,
        0,
    ]
}

fn sampler(Sampler { filter, mipmap, address, compare }: Sampler) -> [u32; 4] {
    let (filter, address) = (filter as u32, address as u32);
    [
        address | address << 3 | address << 6 | compare.map_or(0, |compare| compare as u32) << 12,
        NO_MAX_LOD << 12,
        filter << 20 | filter << 22 | (mipmap as u32 + 1) << 26,
        0,
    ]
}
