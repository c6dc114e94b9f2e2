//! Compiles a program and runs it on the emulator, as a small driver would.

use crate::assemble::{assemble, callable_shader};
use crate::program::{GROUPS, INPUT_WORDS, PUSH_WORDS, Program, output_words};
use std::error::Error;
use wavec::abi::{Launch, UserSgpr};
use wavec::{Chip, Compiler, Options, Pass, RayPipeline, RayShader, Shader, WaveSize};
use wavec_sim::{Dispatch, Memory};

const SHORT_ADDRESSES: u64 = 0xffff_8000_0000_0000;
const SET: u64 = SHORT_ADDRESSES + 0x1000;
const SET_TABLE: u64 = SHORT_ADDRESSES + 0x2000;
const PUSH: u64 = SHORT_ADDRESSES + 0x3000;
/// Soon after its start the code crosses a multiple of 4 GiB, so that addresses in it need their carries.
const CODE: u64 = (1 << 36) - 0x400;
const INPUT: u64 = 2 << 36;
const OUTPUT: u64 = 3 << 36;
const HANDLES: u64 = 4 << 36;
const DISPATCH: u64 = 5 << 36;
const RAW_BUFFER: u32 = 0x3001_6fac;

/// A program with its inputs and options.
#[derive(Clone, Debug)]
pub struct Trial {
    pub(crate) program: Program,
    pub(crate) options: Options,
    inputs_seed: u64,
}

fn bytes(words: impl IntoIterator<Item = u32>) -> Vec<u8> {
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}

fn long_words(longs: impl IntoIterator<Item = u64>) -> Vec<u8> {
    longs.into_iter().flat_map(u64::to_le_bytes).collect()
}

impl Trial {
    /// The trial that a seed stands for.
    pub fn new(seed: u64) -> Self {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let mut options = Options::new(Chip::GFX1100);
        options.wave = if rng.bool() { WaveSize::W32 } else { WaveSize::W64 };
        options.debug.validate = true;
        options.debug.skip = Pass::ALL.iter().copied().filter(|_| rng.u32(0..5) == 0).collect();
        [options.debug.max_vgprs, options.debug.max_sgprs] = [(); 2].map(|()| rng.bool().then(|| rng.u16(32..40)));
        Self { program: crate::generate::generate(rng), options, inputs_seed: rng.u64(..) }
    }

    /// The program's module.
    pub fn spirv(&self) -> Vec<u8> {
        assemble(&self.program)
    }

    /// Says what went wrong, if the compiler or the emulator refuses it or its output is not the oracle's.
    pub fn run(&self, compiler: &mut Compiler) -> Result<(), String> {
        let rng = &mut fastrand::Rng::with_seed(self.inputs_seed);
        let mut words = |count: u32| -> Vec<u32> { (0..count).map(|_| rng.u32(..) >> (rng.u32(0..3) * 14)).collect() };
        let (input, push, output) =
            (bytes(words(INPUT_WORDS)), words(PUSH_WORDS), bytes(words(output_words(&self.program))));
        let mut expected = output.clone();
        crate::interpret::interpret(&self.program, self.options.wave.lanes() as usize, &input, &push, &mut expected);
        let shader = self.compile(compiler).map_err(|error| format!("compiler: {error}"))?;
        let found = self.emulate(&shader, input, &push, output).map_err(|error| format!("emulator: {error}"))?;
        match expected.iter().zip(&found).position(|(expected, found)| expected != found) {
            Some(byte) => Err(format!("byte {byte} of the output is {:#x}, not {:#x}", found[byte], expected[byte])),
            None => Ok(()),
        }
    }

    /// Compiles it, as a pipeline if it is a ray generation shader.
    pub fn compile(&self, compiler: &mut Compiler) -> Result<Shader, wavec::Error> {
        if !self.program.is_ray_generation {
            return compiler.compile(&self.spirv(), &self.options);
        }
        let modules = [self.spirv(), callable_shader()];
        let shaders = modules.iter().map(|spirv| RayShader { spirv, ..Default::default() }).collect();
        compiler.link_ray_pipeline(
            &RayPipeline::new(shaders, vec![[Some(0), None, None], [Some(1), None, None]], 0),
            &self.options,
        )
    }

    fn emulate(
        &self,
        shader: &Shader,
        input: Vec<u8>,
        push: &[u32],
        output: Vec<u8>,
    ) -> Result<Vec<u8>, Box<dyn Error>> {
        let Launch::Compute(launch) = &shader.launch else {
            return Err("it is not launched as a compute shader".into());
        };
        let mut memory = Memory::default();
        let descriptor = |address: u64, size: usize| [address as u32, (address >> 32) as u32, size as u32, RAW_BUFFER];
        let set = bytes([descriptor(INPUT, input.len()), descriptor(OUTPUT, output.len())].concat());
        memory.map(OUTPUT, output)?;
        let mut constants = vec![
            (CODE, shader.code.clone()),
            (INPUT, input),
            (SET, set),
            (SET_TABLE, bytes([SET as u32])),
            (PUSH, bytes(push.to_vec())),
        ];
        let mut groups = [GROUPS, 1, 1];
        if let Some(ray) = &shader.ray {
            let handles =
                ray.groups.iter().flat_map(|group| [group[0].map_or(0, |offset| CODE + u64::from(offset)), 0, 0, 0]);
            let tables = long_words([HANDLES, 32, 0, 0, 0, 0, 0, 0, HANDLES + 32, 32, 32]);
            constants.extend([
                (HANDLES, long_words(handles)),
                (DISPATCH, [tables, bytes([self.program.invocations, GROUPS, 1])].concat()),
            ]);
            groups = [self.program.invocations.div_ceil(launch.workgroup_size[0]), 1, 1];
        }
        constants.into_iter().try_for_each(|(address, bytes)| memory.map_read_only(address, bytes))?;
        let user_sgpr = |sgpr: &UserSgpr| match *sgpr {
            UserSgpr::Set(_) => SET as u32,
            UserSgpr::SetTable => SET_TABLE as u32,
            UserSgpr::PushAddress => PUSH as u32,
            UserSgpr::Push(offset) => push[offset as usize / 4],
            UserSgpr::RayDispatch(word) => (DISPATCH >> (32 * word)) as u32,
            _ => wavec_sim::POISON,
        };
        let dispatch = Dispatch {
            rsrc: launch.rsrc,
            user_sgprs: shader.user_sgprs.iter().map(user_sgpr).collect(),
            workgroup: launch.workgroup_size,
            groups,
            scratch_per_wave: shader.scratch_per_wave,
            adversary: Some(self.inputs_seed),
            ..Dispatch::new(shader.chip, shader.wave, CODE)
        };
        dispatch.run(&mut memory)?;
        Ok(memory.bytes_from(OUTPUT).unwrap_or_default().to_vec())
    }
}
