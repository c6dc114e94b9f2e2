//! Builds programs and runs them.

use wavec_isa::{Chip, Fields, Generation, Inst, Memory as MemoryFields, Modifiers, Op, Operand, WaveSize};
use wavec_sim::{Dispatch, Error, Fault, Memory, Problem};

const CODE: u64 = 0x1000;
/// Writable memory whose words count up from zero. `s[0:3]` holds a descriptor of its first 256 bytes.
pub const DATA: u64 = 0x10_0000;
pub const DATA_WORDS: u32 = 256;
/// Where [`Rig::lanes`] stores a register; `s[4:5]` points there.
const RESULTS: u64 = 0x20_0000;

pub const NONE: Operand = Operand::NONE;
pub const BUFFER: Operand = Operand::sgpr(0, 4);
pub const POINTER: Operand = Operand::sgpr(0, 2);
pub const DENORMALS: u32 = 0xf0 << 12;
pub const WGP_MODE: u32 = 1 << 29;
pub const MEMORY_ORDERED: u32 = 1 << 30;

pub const fn v(index: u16) -> Operand {
    Operand::vgpr(index, 1)
}

pub const fn s(index: u16) -> Operand {
    Operand::sgpr(index, 1)
}

pub const fn int(value: i32) -> Operand {
    Operand::int(value)
}

pub fn op(op: Op, result: Operand, sources: &[Operand]) -> Inst {
    Inst::new(op, &[result], sources)
}

pub fn bare(op: Op) -> Inst {
    Inst::immediate(op, 0)
}

/// Sets a scalar or vector register.
pub fn set(register: Operand, value: u32) -> Inst {
    let mov = if register.is_vgpr() { Op::v_mov_b32 } else { Op::s_mov_b32 };
    Inst { literal: value, ..op(mov, register, &[Operand::LITERAL]) }
}

pub fn modified(inst: Inst, change: impl FnOnce(&mut Modifiers)) -> Inst {
    let mut modifiers = inst.modifiers();
    change(&mut modifiers);
    Inst { fields: Fields::Valu(modifiers), ..inst }
}

pub fn with(inst: Inst, change: impl FnOnce(&mut MemoryFields)) -> Inst {
    let mut fields = inst.memory();
    change(&mut fields);
    Inst { fields: Fields::Memory(fields), ..inst }
}

pub fn wait(vm: u16, lgkm: u16) -> Inst {
    Inst::immediate(Op::s_waitcnt, vm << 10 | lgkm << 4 | 7)
}

pub fn depctr(immediate: u16) -> Inst {
    Inst::immediate(Op::s_waitcnt_depctr, immediate)
}

/// Loads the word of the buffer at the offset in `v0`.
pub fn load(result: Operand) -> Inst {
    with(op(Op::buffer_load_b32, result, &[BUFFER, v(0), int(0)]), |fields| fields.offen = true)
}

/// A dispatch of one full wave with 32 VGPRs, 1 KiB of LDS and 16 bytes of scratch for each lane.
pub struct Rig {
    pub dispatch: Dispatch,
}

impl Rig {
    pub fn new(wave: WaveSize) -> Self {
        let user_sgprs = vec![DATA as u32, 0, 256, 0x3001_6fac, RESULTS as u32, 0];
        let vgprs = if wave == WaveSize::W32 { 3 } else { 7 };
        let dispatch = Dispatch {
            rsrc: [vgprs | 1 << 21 | MEMORY_ORDERED, 1 | (user_sgprs.len() as u32) << 1 | 2 << 15, 0],
            user_sgprs,
            workgroup: [wave.lanes(), 1, 1],
            scratch_per_wave: 16 * wave.lanes(),
            budget: 100_000,
            ..Dispatch::new(Chip::GFX1100, wave, CODE)
        };
        Self { dispatch }
    }

    /// The same in wave64 on another chip, with 32 SGPRs and VCC. Where it needs one, `s6` is its scratch offset.
    pub fn on(chip: &'static Chip) -> Self {
        let mut rig = Self::new(WaveSize::W64).toggle(4 << 6);
        rig.dispatch.chip = chip;
        rig.dispatch.user_sgprs[3] = match chip.generation {
            Generation::Gfx10 | Generation::Gfx10_3 => 0x3101_6fac,
            generation if generation < Generation::Gfx10 => 0x2_7fac,
            _ => 0x3001_6fac,
        };
        rig
    }

    /// Like [`Self::lanes`], for a rig of [`Self::on`].
    pub fn stored(&self, program: &[Inst], register: Operand) -> Vec<u32> {
        let store = [
            bare(Op::s_waitcnt),
            op(Op::s_mov_b64, Operand::EXEC_LO.with_dwords(2), &[int(-1)]),
            op(Op::v_mov_b32, v(31), &[register]),
            op(Op::v_mbcnt_lo_u32_b32, v(30), &[int(-1), int(0)]),
            op(Op::v_mbcnt_hi_u32_b32, v(30), &[int(-1), v(30)]),
            op(Op::v_lshlrev_b32, v(30), &[int(2), v(30)]),
            with(op(Op::buffer_store_b32, NONE, &[BUFFER, v(30), self.no_offset(), v(31)]), |fields| {
                fields.offen = true
            }),
        ];
        let memory = self.run(&[program, &store].concat()).unwrap_or_else(|fault| panic!("{fault}"));
        words_at(&memory, DATA)[..64].to_vec()
    }

    /// The scalar offset of a buffer instruction that has none.
    pub fn no_offset(&self) -> Operand {
        if self.dispatch.chip.generation == Generation::Gfx12 { Operand::NULL } else { int(0) }
    }

    /// Flips bits of RSRC1.
    pub fn toggle(mut self, bits: u32) -> Self {
        self.dispatch.rsrc[0] ^= bits;
        self
    }

    pub fn waves(mut self, count: u32) -> Self {
        self.dispatch.workgroup[0] *= count;
        self
    }

    pub fn encode(&self, program: &[Inst]) -> Vec<u32> {
        let mut words = Vec::new();
        for inst in program {
            wavec_isa::encode(self.dispatch.chip, self.dispatch.wave, inst, &mut words).unwrap();
        }
        words
    }

    /// Runs `words` and then `s_endpgm`.
    pub fn run_words(&self, words: &[u32]) -> Result<Memory, Fault> {
        let code = words.iter().copied().chain(self.encode(&[bare(Op::s_endpgm)]));
        let mut memory = Memory::default();
        memory.map_read_only(CODE, code.flat_map(u32::to_le_bytes).collect()).unwrap();
        memory.map(DATA, (0..DATA_WORDS).flat_map(u32::to_le_bytes).collect()).unwrap();
        memory.map(RESULTS, vec![0; 256]).unwrap();
        match self.dispatch.run(&mut memory) {
            Ok(_) => Ok(memory),
            Err(Error::Fault(fault)) => Err(*fault),
            Err(error) => panic!("{error}"),
        }
    }

    pub fn run(&self, program: &[Inst]) -> Result<Memory, Fault> {
        self.run_words(&self.encode(program))
    }

    pub fn problem(&self, program: &[Inst]) -> Option<Problem> {
        self.run(program).err().map(|fault| fault.problem)
    }

    /// Every lane of `register` after `words`.
    pub fn lanes_of_words(&self, words: &[u32], register: Operand) -> Vec<u32> {
        let mask = self.dispatch.wave.mask_dwords();
        let store = [
            wait(0, 0),
            depctr(0),
            op(if mask == 1 { Op::s_mov_b32 } else { Op::s_mov_b64 }, Operand::EXEC_LO.with_dwords(mask), &[int(-1)]),
            op(Op::v_mov_b32, v(31), &[register]),
            op(Op::v_mbcnt_lo_u32_b32, v(30), &[int(-1), int(0)]),
            op(Op::v_mbcnt_hi_u32_b32, v(30), &[int(-1), v(30)]),
            op(Op::v_lshlrev_b32, v(30), &[int(2), v(30)]),
            op(Op::global_store_b32, NONE, &[v(30), Operand::sgpr(4, 2), v(31)]),
        ];
        let memory = self.run_words(&[words, &self.encode(&store)].concat()).unwrap_or_else(|fault| panic!("{fault}"));
        words_at(&memory, RESULTS)[..self.dispatch.wave.lanes() as usize].to_vec()
    }

    pub fn lanes(&self, program: &[Inst], register: Operand) -> Vec<u32> {
        self.lanes_of_words(&self.encode(program), register)
    }

    /// The result of `inst` in `v1`, when `v2`, `v3` and so on hold `sources`.
    pub fn compute(&self, inst: Inst, sources: &[u32]) -> u32 {
        let setup = (2..).zip(sources).map(|(index, &value)| set(v(index), value));
        self.lanes(&setup.chain([set(v(1), 0xaaaa_aaaa), inst]).collect::<Vec<_>>(), v(1))[0]
    }
}

pub fn wave32() -> Rig {
    Rig::new(WaveSize::W32)
}

pub fn wave64() -> Rig {
    Rig::new(WaveSize::W64)
}

pub fn words_at(memory: &Memory, address: u64) -> Vec<u32> {
    memory.bytes_from(address).unwrap().as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

/// The value of each of the first `count` lanes.
pub fn each(count: u32, value: impl Fn(u32) -> u32) -> Vec<u32> {
    (0..count).map(value).collect()
}
