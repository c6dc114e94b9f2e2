//! Sampling: choice of level, wrapping, comparison and filtering, as Vulkan defines them.

use super::address::axes;
use super::descriptor::{Place, Reduction, Sampler, View, Wrap};
use super::format::Texel;
use crate::vector::cube_face;
use crate::{Memory, Problem};
use std::array;
use wavec_isa::Dim;

#[derive(Clone, Copy)]
pub(super) enum Level {
    Explicit(f32),
    /// How the position changes along a row of pixels, and down a column.
    Gradients([[f32; 3]; 2]),
    /// From the other lanes of the quad.
    Implicit,
}

/// What one lane asks for.
#[derive(Clone, Copy)]
pub(super) struct Request {
    /// On a cube, the position on the face, from 1 to 2.
    pub position: [f32; 3],
    /// On a cube, eight times the layer plus the face.
    pub layer: f32,
    pub offset: [i32; 3],
    pub reference: Option<f32>,
    pub level: Level,
    pub bias: f32,
    pub min_lod: f32,
}

/// An image as a sampler shows it.
pub(super) struct Texture<'a> {
    pub view: &'a View,
    pub sampler: Sampler,
    pub memory: &'a Memory,
}

impl Texture<'_> {
    /// The level of detail after clamping, and before.
    pub fn level_of_detail(&self, request: &Request) -> [f32; 2] {
        let base = match request.level {
            Level::Explicit(level) => level,
            Level::Gradients(gradients) => {
                let extent = self.view.extent(0);
                let squared =
                    |gradient: [f32; 3]| (0..3).map(|axis| (gradient[axis] * extent[axis] as f32).powi(2)).sum();
                libm::log2f(f32::max(squared(gradients[0]), squared(gradients[1]))) / 2.0
            }
            Level::Implicit => unreachable!("the caller derives gradients"),
        };
        let (raw, [min, max]) = (base + request.bias + self.sampler.lod_bias, self.sampler.lod_range);
        [raw.max(min.max(request.min_lod)).min(max), raw]
    }

    /// The level or two that are read, and the weight of the second.
    fn levels(&self, lod: f32) -> (u32, f32) {
        let lod = if self.sampler.mipmapped { lod.min((self.view.levels - 1) as f32) } else { 0.0 };
        if self.sampler.linear_mipmaps { (lod as u32, lod.fract()) } else { (((lod + 0.5).ceil() - 1.0) as u32, 0.0) }
    }

    pub fn sample(&self, request: &Request) -> Result<Texel, Problem> {
        let [lod, _] = self.level_of_detail(request);
        let linear = if lod > 0.0 { self.sampler.linear_minification } else { self.sampler.linear_magnification };
        let (first, blend) = self.levels(lod);
        let mut taps = Vec::new();
        for (level, weight) in [(first, 1.0 - blend), (first + 1, blend)] {
            let (corner, fractions) = self.footprint(request, level, linear);
            for step in 0..1 << axes(self.view.shape) {
                let along = |axis: usize| step >> axis & 1;
                let share = |axis: usize| if along(axis) == 1 { fractions[axis] } else { 1.0 - fractions[axis] };
                let weight = weight * (0..3).map(share).product::<f32>();
                if weight > 0.0 {
                    taps.push((self.tap(request, level, array::from_fn(|axis| corner[axis] + along(axis)))?, weight));
                }
            }
        }
        Ok(self.reduce(&taps))
    }

    /// One channel of the four texels that a linear filter would read. If `is_shifted`, the first is the one
    /// that a nearest filter would read.
    pub fn gather(&self, request: &Request, channel: usize, is_shifted: bool) -> Result<Texel, Problem> {
        let (level, _) = self.levels(self.level_of_detail(request)[0]);
        let ([x, y, z], _) = self.footprint(request, level, !is_shifted);
        let mut values = [0; 4];
        for (value, corner) in values.iter_mut().zip([[x, y + 1, z], [x + 1, y + 1, z], [x + 1, y, z], [x, y, z]]) {
            *value = self.tap(request, level, corner)?[channel];
        }
        Ok(values)
    }

    /// The first texel under the filter, and how far the position is towards the next on each axis.
    fn footprint(&self, request: &Request, level: u32, linear: bool) -> ([i64; 3], [f32; 3]) {
        let (mut corner, mut fractions) = ([0; 3], [0.0; 3]);
        for axis in 0..axes(self.view.shape) {
            let position = f64::from(request.position[axis]) - if self.view.shape == Dim::Cube { 1.0 } else { 0.0 };
            let size = if self.sampler.unnormalized { 1 } else { self.view.extent(level)[axis] };
            let texels = position * f64::from(size) - if linear { 0.5 } else { 0.0 };
            let texels = if texels.is_finite() { texels } else { 0.0 };
            corner[axis] = i64::from(texels.floor() as i32) + i64::from(request.offset[axis]);
            if linear {
                fractions[axis] = (texels - texels.floor()) as f32;
            } else if self.view.shape == Dim::Cube {
                corner[axis] = corner[axis].clamp(0, i64::from(size) - 1);
            }
        }
        (corner, fractions)
    }

    fn reduce(&self, taps: &[(Texel, f32)]) -> Texel {
        if taps.len() == 1 || self.view.format.is_integer() {
            return taps[0].0;
        }
        array::from_fn(|channel| {
            let values = taps.iter().map(|(texel, weight)| (f32::from_bits(texel[channel]), weight));
            f32::to_bits(match self.sampler.reduction {
                Reduction::Blend => values.map(|(value, weight)| value * weight).sum(),
                Reduction::Min => values.map(|(value, _)| value).fold(f32::NAN, f32::min),
                Reduction::Max => values.map(|(value, _)| value).fold(f32::NAN, f32::max),
            })
        })
    }

    /// The texel at whole coordinates that may lie outside the image, swizzled or compared.
    fn tap(&self, request: &Request, level: u32, coordinates: [i64; 3]) -> Result<Texel, Problem> {
        let (view, extent) = (self.view, self.view.extent(level));
        let rounded = request.layer.round_ties_even() as i32;
        let mut layer = rounded.max(0) as u32;
        if view.shape == Dim::Cube {
            let (first_face, face) =
                (6 * (layer / 8).min((view.layers / 6).saturating_sub(1)), rounded.rem_euclid(8).min(5) as u32);
            layer = first_face + face;
            if self.sampler.seamless {
                let taps = cube_neighbours(face, [coordinates[0], coordinates[1]], extent[0]);
                let tap = |&(face, [x, y]): &(u32, [u32; 2])| {
                    let place = Place { position: [x, y, 0], layer: first_face + face, level, sample: 0 };
                    Ok((self.finish(request, view.fetch(place, self.memory)?), (taps.len() as f32).recip()))
                };
                return Ok(self.reduce(&taps.iter().map(tap).collect::<Result<Vec<_>, _>>()?));
            }
        }
        let wrapped: [_; 3] = array::from_fn(|axis| wrap(self.sampler.wrap[axis], coordinates[axis], extent[axis]));
        let texel = match wrapped {
            [Some(x), Some(y), Some(z)] => view.fetch(
                Place { position: [x, y, z], layer: layer.min(view.layers - 1), level, sample: 0 },
                self.memory,
            )?,
            _ => self
                .sampler
                .border
                .map(|one| u32::from(one) * if view.format.is_integer() { 1 } else { 1f32.to_bits() }),
        };
        Ok(self.finish(request, texel))
    }

    fn finish(&self, request: &Request, texel: Texel) -> Texel {
        match request.reference {
            Some(reference) => {
                let fixed_point = self.view.format.number == super::format::Number::Unorm;
                let reference = if fixed_point { reference.clamp(0.0, 1.0) } else { reference };
                [f32::from(self.sampler.compare.holds(reference, f32::from_bits(texel[0]))).to_bits(); 4]
            }
            None => self.view.swizzle.apply(texel, self.view.format),
        }
    }
}

/// `None` stands for the border.
fn wrap(mode: Wrap, coordinate: i64, size: u32) -> Option<u32> {
    let size = i64::from(size);
    let mirrored = |value: i64| if value < 0 { -1 - value } else { value };
    let wrapped = match mode {
        Wrap::Repeat => coordinate.rem_euclid(size),
        Wrap::Mirror => size - 1 - mirrored(coordinate.rem_euclid(2 * size) - size),
        Wrap::Edge => coordinate.clamp(0, size - 1),
        Wrap::MirrorOnceEdge => mirrored(coordinate).min(size - 1),
        Wrap::Border => coordinate,
        Wrap::MirrorOnceBorder => mirrored(coordinate),
    };
    (0..size).contains(&wrapped).then_some(wrapped as u32)
}

/// The texels that stand for a place on or just off a face: itself, the one over the edge, or the
/// three that meet at a corner.
fn cube_neighbours(face: u32, [x, y]: [i64; 2], size: u32) -> Vec<(u32, [u32; 2])> {
    let [inner_x, inner_y] = [x, y].map(|value| value.clamp(0, i64::from(size) - 1));
    let places: &[_] =
        if x != inner_x && y != inner_y { &[[x, inner_y], [inner_x, y], [inner_x, inner_y]] } else { &[[x, y]] };
    let project = |place: &[i64; 2]| {
        let [s, t] = place.map(|value| (2 * value + 1) as f32 / size as f32 - 1.0);
        let directions = [[1.0, -t, -s], [-1.0, -t, s], [s, 1.0, t], [s, -1.0, -t], [s, -t, 1.0], [-s, -t, -1.0]];
        let [face, s, t, major] = cube_face(directions[face as usize]);
        (face as u32, [s, t].map(|value| (((value / major.abs() + 0.5) * size as f32) as u32).min(size - 1)))
    };
    places.iter().map(project).collect()
}
