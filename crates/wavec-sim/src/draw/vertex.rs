//! NGG vertex groups: the registers that their waves start with, and the primitives that they leave.

use super::assembly::Group;
use super::attributes::{Attribute, Ring};
use super::{Draw, MAX_USER_SGPRS};
use crate::bits::{field, flag, low_mask, ones};
use crate::export::target::{FIRST_POSITION, PRIMITIVE};
use crate::settings::at_most;
use crate::wave::{Wave, poisoned};
use crate::workgroup::Processor;
use crate::{Error, Memory, POISON};

/// The VGPRs of a vertex's index and instance. Those before them describe a primitive.
const VERTEX_ID: usize = 5;
const INSTANCE_ID: usize = 8;

/// What the position exports say of a vertex.
#[derive(Clone)]
pub(super) struct Vertex {
    pub position: [f32; 4],
    pub point_size: f32,
    pub layer: u32,
    pub clip_distances: Vec<f32>,
    cull_distances: Vec<f32>,
}

/// A primitive on its way to the rasterizer.
pub(super) struct Primitive {
    /// One to three; the first provokes.
    pub vertices: Vec<Vertex>,
    /// The pixel shader's inputs.
    pub attributes: Vec<Attribute>,
}

pub(super) struct VertexStage<'a> {
    draw: &'a Draw,
    pub processor: Processor,
    groups: u32,
}

impl<'a> VertexStage<'a> {
    pub fn new(draw: &'a Draw, memory: &Memory) -> Result<Self, Error> {
        let launch = &draw.vertex;
        let settings = launch.registers.settings(launch.scratch_per_wave, draw.ring).map_err(Error::Setup)?;
        settings.validate(launch.user_sgprs.len(), MAX_USER_SGPRS).map_err(Error::Setup)?;
        let inputs = VERTEX_ID + 1 + field(launch.registers.spi_shader_pgm_rsrc2_gs, 16, 2) as usize;
        at_most(inputs, settings.vgprs, "input VGPRs of the vertex shader").map_err(Error::Setup)?;
        let processor = Processor::new(draw.chip, settings, launch.entry, draw.budget, draw.adversary, memory)?;
        Ok(Self { draw, processor, groups: 0 })
    }

    /// Runs a group, and returns the primitives that it exports and does not cull.
    pub fn run(&mut self, group: &Group, memory: &mut Memory) -> Result<Vec<Primitive>, Error> {
        let number = self.groups;
        self.groups += 1;
        let ring = Ring::allocate(self.draw, number, memory)?;
        let count = group.vertices.len().max(group.primitives.len()).div_ceil(self.processor.settings.lanes());
        let waves = (0..count).map(|index| self.start_wave(group, &ring, index, count)).collect();
        let waves = self.processor.run([number, 0, 0], waves, poisoned(self.processor.settings.lds_bytes), memory)?;
        self.collect(group, &waves, &ring, memory).map_err(|cause| Error::Group(number, cause))
    }

    fn start_wave(&self, group: &Group, ring: &Ring, index: usize, count: usize) -> Wave {
        let (draw, lanes) = (self.draw, self.processor.settings.lanes());
        let registers = &draw.vertex.registers;
        let vertices = group.vertices.chunks(lanes).nth(index).unwrap_or_default();
        let primitives = group.primitives.chunks(lanes).nth(index).unwrap_or_default();
        let system = [
            draw.vertex_pointer as u32,
            (draw.vertex_pointer >> 32) as u32,
            (group.vertices.len() << 12 | group.primitives.len() << 22) as u32,
            (vertices.len() | primitives.len() << 8 | index << 24 | count << 28) as u32,
            POISON,
            ring.base(),
            POISON,
            POISON,
        ];
        // Exec stays poisoned: the shader must set it from the counts.
        let mut wave = self.processor.start_wave(system.into_iter().chain(draw.vertex.user_sgprs.iter().copied()));

        let primitive_vgprs = field(registers.spi_shader_pgm_rsrc1_gs, 29, 2) as usize + 1;
        for (lane, primitive) in primitives.iter().enumerate() {
            let [a, b, c] = primitive.corners;
            let corners = if registers.passthrough() { [a | b << 10 | c << 20, POISON] } else { [a | b << 16, c] };
            let values = [corners[0], corners[1], primitive.id, 0];
            wave.vgprs.iter_mut().zip(&values[..primitive_vgprs]).for_each(|(vgpr, &value)| vgpr[lane] = value);
        }
        for (lane, vertex) in vertices.iter().enumerate() {
            wave.vgprs[VERTEX_ID][lane] = vertex.index;
            if field(registers.spi_shader_pgm_rsrc2_gs, 16, 2) == 3 {
                wave.vgprs[INSTANCE_ID][lane] = vertex.instance;
            }
        }
        wave
    }

    fn collect(&self, group: &Group, waves: &[Wave], ring: &Ring, memory: &Memory) -> Result<Vec<Primitive>, String> {
        let registers = &self.draw.vertex.registers;
        let [vertex_count, primitive_count] = match waves[0].outbox.allocation {
            Some(request) => [0, 12].map(|at| field(request, at, 11) as usize),
            None if registers.allocates() => return Err("no GS_ALLOC_REQ message is sent".into()),
            None => [group.vertices.len(), group.primitives.len()],
        };
        at_most(vertex_count, field(registers.ge_max_output_per_subgroup, 0, 10) as usize, "exported vertices")?;
        let positions = (FIRST_POSITION..).take(registers.position_exports());
        let vectors = positions.map(|target| gather(waves, target, vertex_count)).collect::<Result<Vec<_>, _>>()?;
        let vertex = |index: usize| self.vertex(vectors.iter().map(|vector| vector[index]));

        let mut primitives = Vec::new();
        for (index, [word, ..]) in gather(waves, PRIMITIVE, primitive_count)?.into_iter().enumerate() {
            if flag(word, 31) {
                continue;
            }
            let corners = [0, 10, 20].map(|at| field(word, at, 9) as usize);
            let corners = &corners[..self.draw.topology.corners()];
            if let Some(corner) = corners.iter().find(|&&corner| corner >= vertex_count) {
                return Err(format!("primitive {index} names vertex {corner} of {vertex_count}"));
            }
            let vertices: Vec<_> = corners.iter().map(|&corner| vertex(corner)).collect();
            let outside = |plane: usize| vertices.iter().all(|vertex| vertex.cull_distances[plane] < 0.0);
            if !(0..vertices[0].cull_distances.len()).any(outside) {
                let attribute = |&control: &u32| ring.attribute(control, corners, index, memory);
                let attributes = self.draw.spi_ps_input_cntl.iter().map(attribute).collect::<Result<_, _>>()?;
                primitives.push(Primitive { vertices, attributes });
            }
        }
        Ok(primitives)
    }

    /// Reads one vertex's position exports as PA_CL_VS_OUT_CNTL describes them.
    fn vertex(&self, mut vectors: impl Iterator<Item = [u32; 4]>) -> Vertex {
        let (registers, absent) = (&self.draw.vertex.registers, [POISON; 4]);
        let position = vectors.next().unwrap_or(absent).map(f32::from_bits);
        let [misc, low, high] = registers.extra_vectors().map(|sent| sent.then(|| vectors.next()).flatten());
        let (control, misc) = (registers.pa_cl_vs_out_cntl, misc.unwrap_or(absent));
        let distance = |index: usize| f32::from_bits([low, high][index / 4].unwrap_or(absent)[index % 4]);
        let distances = |at| ones(field(control, at, 8).into()).map(distance).collect();
        Vertex {
            position,
            point_size: if flag(control, 16) { f32::from_bits(misc[0]) } else { 1.0 },
            layer: if flag(control, 18) { field(misc[2], 0, 11) } else { 0 },
            clip_distances: distances(0),
            cull_distances: distances(8),
        }
    }
}

/// What the group's first `count` lanes export to `target`. Hardware waits for exactly those.
fn gather(waves: &[Wave], target: u8, count: usize) -> Result<Vec<[u32; 4]>, String> {
    let name = if target == PRIMITIVE { "prim".into() } else { format!("pos{}", target - FIRST_POSITION) };
    at_most(count, waves.len() * waves[0].lanes, &format!("exports to {name}"))?;
    let mut values = Vec::new();
    for (index, wave) in waves.iter().enumerate() {
        let (export, due) = (wave.outbox.to(target), low_mask((count - values.len()).min(wave.lanes) as u32));
        let lanes = export.map_or(0, |export| export.lanes);
        if lanes != due {
            return Err(format!("wave {index} exports {name} from lanes {lanes:#x} instead of {due:#x}"));
        }
        values.extend(export.into_iter().flat_map(|export| ones(due).map(|lane| export.lane(lane))));
    }
    Ok(values)
}
