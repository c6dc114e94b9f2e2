//! From words to instructions.

use std::{collections::HashMap, sync::LazyLock};

use crate::layout::{self, REGISTER_BYTES, buffer, dpp, ds, dual, export, flat, ldsdir, long, mimg, salu, short, smem};
use crate::shape::IMAGE_ADDRESS;
use crate::{
    Chip, Dim, Dpp, Export, Fields, Form, Format, Generation, Image, Inst, Kind, Memory, Modifiers, Op, OpFlags,
    Operand, Parameter, WaveSize,
};

/// The instruction at the start of some words.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Decoded {
    /// The instruction, or the X half of a VOPD pair.
    pub inst: Inst,
    /// The Y half of a VOPD pair.
    pub partner: Option<Inst>,
    /// How many words it takes.
    pub dwords: usize,
}

/// Why some words are no instruction.
#[derive(Clone, Copy, PartialEq, Eq, Debug, thiserror::Error)]
pub enum DecodeError {
    /// The words end too soon.
    #[error("the code ends inside an instruction")]
    Truncated,
    /// The first word is of no known format and opcode.
    #[error("unknown instruction {0:#010x}")]
    Unknown(u32),
    /// A source code is reserved, or a register range runs past the end of its file.
    #[error("{0} names a register that does not exist")]
    NoSuchRegister(Op),
}

/// Formats with longer tags come before those whose tags are their prefixes.
const FORMATS: [Format; 21] = {
    use Format::*;
    [
        Vop1, Vopc, Vop2, Sop1, Sopc, Sopp, Sopk, Sop2, Vop3, Smem, Vop3p, Vinterp, Ldsdir, Ds, Mubuf, Mtbuf, Mimg,
        Global, Scratch, Flat, Exp,
    ]
};

static OPCODES: LazyLock<HashMap<(Generation, Format, u16), Op>> = LazyLock::new(|| {
    let mut opcodes = HashMap::new();
    for (generation, &op) in Generation::ALL.into_iter().flat_map(|one| Op::ALL.iter().map(move |op| (one, op))) {
        if !op.info().exists(generation) {
            continue;
        }
        let (format, number) = (op.info().format, op.info().number(generation));
        opcodes.insert((generation, format, number), op);
        if matches!(format, Format::Vop1 | Format::Vop2 | Format::Vopc) && !op.has(OpFlags::SHORT_ONLY) {
            opcodes.insert((generation, Format::Vop3, number + layout::vop3_bias(format)), op);
        }
    }
    opcodes
});

/// Decodes the instruction that `words` start with. Fields that its opcode does not use are ignored.
pub fn decode(chip: &Chip, wave: WaveSize, words: &[u32]) -> Result<Decoded, DecodeError> {
    let &first = words.first().ok_or(DecodeError::Truncated)?;
    let matches = |header: layout::Header| first & header.mask == header.tag;
    if matches(dual::HEADER) {
        return Reader::new(words, dual::HEADER.dwords, wave)?.pair();
    }
    let unknown = DecodeError::Unknown(first);
    let format = FORMATS.into_iter().find(|&format| matches(layout::header(format))).ok_or(unknown)?;
    let header = layout::header(format);
    let &op = OPCODES.get(&(chip.generation, format, header.opcode.get(first.into()) as u16)).ok_or(unknown)?;

    let mut reader = Reader::new(words, header.dwords, wave)?;
    let mut inst = Inst::immediate(op, 0);
    match format {
        _ if op.has(OpFlags::BARE) => {}
        Format::Sop1 | Format::Sop2 | Format::Sopc | Format::Sopk | Format::Sopp => reader.scalar(&mut inst),
        Format::Vop1 | Format::Vop2 | Format::Vopc => reader.short_valu(&mut inst)?,
        Format::Vop3 | Format::Vop3p | Format::Vinterp => reader.long_valu(&mut inst)?,
        Format::Mimg => reader.image(&mut inst)?,
        _ => reader.memory(&mut inst),
    }
    reader.complete(&mut inst)?;
    if format == Format::Vop3 && inst.is_short_valu() {
        inst.form = Form::Long;
    }
    Ok(Decoded { inst, partner: None, dwords: reader.dwords })
}

/// Fills in operands with their codes and one word each; [`Reader::complete`] then sizes or drops them.
struct Reader<'a> {
    words: &'a [u32],
    bits: u64,
    fixed_dwords: usize,
    dwords: usize,
    wave: WaveSize,
}

fn any(code: u32) -> Operand {
    Operand::new(code as u16, 1)
}

fn vgpr(index: u32) -> Operand {
    Operand::vgpr(index as u16, 1)
}

fn unless_null(operand: Operand) -> Operand {
    if operand == Operand::NULL { Operand::NONE } else { operand }
}

/// The result in an eight-bit field, which names an SGPR for compares and lane reads.
fn valu_result(op: Op, field: u32) -> Operand {
    if op.writes_scalar() { any(field) } else { vgpr(field) }
}

/// Takes the half of a 16-bit VGPR operand of a short encoding out of its number.
fn split_half(operand: &mut Operand, kind: Kind) {
    if kind.is_half() && operand.is_vgpr() && operand.code() & short::HIGH_HALF != 0 {
        *operand = Operand::new(operand.code() - short::HIGH_HALF, 1).high_half();
    }
}

impl<'a> Reader<'a> {
    fn new(words: &'a [u32], dwords: usize, wave: WaveSize) -> Result<Self, DecodeError> {
        let fixed = words.get(..dwords).ok_or(DecodeError::Truncated)?;
        let bits = fixed.iter().rev().fold(0, |bits, &word| bits << 32 | u64::from(word));
        Ok(Self { words, bits, fixed_dwords: dwords, dwords, wave })
    }

    /// The one word that can follow the fixed part.
    fn extra_word(&mut self) -> Result<u32, DecodeError> {
        self.dwords = self.fixed_dwords + 1;
        self.words.get(self.fixed_dwords).copied().ok_or(DecodeError::Truncated)
    }

    fn complete(&mut self, inst: &mut Inst) -> Result<(), DecodeError> {
        let info = inst.op.info();
        if info.flags.contains(OpFlags::ACCUMULATES) {
            inst.src[info.source_count() - 1] = inst.dst[0];
        }
        let sized = |operand: Operand, dwords| match dwords {
            0 => Operand::NONE,
            2.. if operand.is_sgpr() || operand.is_vgpr() => operand.with_dwords(dwords),
            _ => operand,
        };
        for slot in 0..inst.dst.len() {
            inst.dst[slot] = sized(inst.dst[slot], inst.dst_dwords(slot, self.wave));
        }
        for slot in 0..if info.format == Format::Mimg { IMAGE_ADDRESS } else { info.src.len() } {
            inst.src[slot] = sized(inst.src[slot], inst.src_dwords(slot, self.wave));
        }
        if !inst.dst.iter().chain(&inst.src).all(|operand| operand.exists()) {
            return Err(DecodeError::NoSuchRegister(inst.op));
        }
        if inst.has_literal() {
            inst.literal = self.extra_word()?;
        }
        Ok(())
    }

    fn scalar(&self, inst: &mut Inst) {
        let (bits, format) = (self.bits, inst.op.info().format);
        inst.dst[0] = any(salu::DST.get(bits));
        match format {
            Format::Sopp => (inst.src[0], inst.literal) = (Operand::VCC_LO, salu::IMMEDIATE.get(bits)),
            Format::Sopk => (inst.src[0], inst.literal) = (inst.dst[0], salu::IMMEDIATE.get(bits)),
            _ if inst.op.has(OpFlags::MESSAGE) => inst.literal = salu::SRC[0].get(bits),
            _ => [inst.src[0], inst.src[1]] = salu::SRC.map(|field| any(field.get(bits))),
        }
    }

    /// The sources of a VOP1, VOP2 or VOPC word, or of either word of VOPD.
    fn short_sources(inst: &mut Inst, bits: u64) {
        let is_addend = inst.op.has(OpFlags::LITERAL_ADDEND);
        inst.src[0] = any(short::SRC0.get(bits));
        inst.src[1] = Operand::LITERAL;
        inst.src[2] = if is_addend { Operand::LITERAL } else { Operand::VCC_LO };
        inst.src[inst.second_short_source()] = vgpr(short::SRC1.get(bits));
    }

    fn short_valu(&mut self, inst: &mut Inst) -> Result<(), DecodeError> {
        let info = inst.op.info();
        Self::short_sources(inst, self.bits);
        let mut modifiers = Modifiers { dpp: self.dpp(inst)?, ..Modifiers::default() };
        if let Some(Dpp::Rows { .. }) = modifiers.dpp {
            let word = self.extra_word()?.into();
            [modifiers.neg, modifiers.abs] = [dpp::NEG, dpp::ABS].map(|[a, b]| (a.get(word) | b.get(word) << 1) as u8);
        }
        inst.set_modifiers(modifiers);
        inst.dst[0] = match info.format {
            Format::Vopc if info.flags.contains(OpFlags::WRITES_EXEC) => Operand::EXEC_LO,
            Format::Vopc => Operand::VCC_LO,
            _ => valu_result(inst.op, short::DST.get(self.bits)),
        };
        split_half(&mut inst.dst[0], info.dst[0]);
        inst.src.iter_mut().zip(info.src).for_each(|(source, kind)| split_half(source, kind));
        inst.dst[1] = if info.dst[1] == Kind::Mask { Operand::VCC_LO } else { inst.src[0] };
        Ok(())
    }

    fn long_valu(&mut self, inst: &mut Inst) -> Result<(), DecodeError> {
        let (info, bits) = (inst.op.info(), self.bits);
        let byte = |field: layout::Field| field.get(bits) as u8;
        inst.dst = [valu_result(inst.op, long::DST.get(bits)), any(long::MASK_DST.get(bits))];
        if info.flags.contains(OpFlags::WRITES_EXEC) {
            inst.dst[0] = Operand::EXEC_LO;
        }
        [inst.src[0], inst.src[1], inst.src[2]] = long::SRC.map(|field| any(field.get(bits)));
        inst.src[3] = Operand::VCC_LO;

        let (neg, clamp) = (byte(long::NEG), long::CLAMP.is_set(bits));
        let mut modifiers = Modifiers { neg, clamp, dpp: self.dpp(inst)?, ..Modifiers::default() };
        let mut halves = 0;
        match info.format {
            Format::Vop3p => {
                (modifiers.abs, modifiers.op_sel) = (byte(long::ABS), byte(long::PACKED_OP_SEL));
                modifiers.op_sel_hi = byte(long::OP_SEL_HI_01) | byte(long::OP_SEL_HI_2) << 2;
            }
            Format::Vinterp => (halves, inst.literal) = (byte(long::OP_SEL), long::WAIT_EXP.get(bits)),
            _ if info.dst[1] == Kind::Mask => modifiers.omod = byte(long::OMOD),
            _ if inst.op.selects_lanes() => modifiers.op_sel = byte(long::OP_SEL),
            _ => (halves, modifiers.abs, modifiers.omod) = (byte(long::OP_SEL), byte(long::ABS), byte(long::OMOD)),
        }
        inst.set_modifiers(modifiers);
        let sources = inst.src[..3].iter_mut().zip(info.src);
        for (index, (operand, kind)) in sources.chain([(&mut inst.dst[0], info.dst[0])]).enumerate() {
            if kind.is_half() && halves >> index & 1 != 0 {
                *operand = operand.high_half();
            }
        }
        Ok(())
    }

    /// If source 0 announces a DPP word, reads that and puts the true source in its place.
    fn dpp(&mut self, inst: &mut Inst) -> Result<Option<Dpp>, DecodeError> {
        let code = inst.src[0].code();
        if !matches!(code, dpp::ROWS | dpp::EIGHT | dpp::EIGHT_FETCH_INACTIVE) {
            return Ok(None);
        }
        let word = u64::from(self.extra_word()?);
        inst.src[0] = vgpr(dpp::SRC0.get(word));
        let [a, b, c, _] = dpp::LANES.get(word).to_le_bytes();
        Ok(Some(match code {
            dpp::ROWS => Dpp::Rows {
                control: dpp::CONTROL.get(word) as u16,
                enabled: dpp::ENABLED.get(word) as u8,
                bound_ctrl: dpp::BOUND_CTRL.is_set(word),
                fetch_inactive: dpp::FETCH_INACTIVE.is_set(word),
            },
            _ => Dpp::Eight { lanes: [a, b, c], fetch_inactive: code == dpp::EIGHT_FETCH_INACTIVE },
        }))
    }

    fn pair(mut self) -> Result<Decoded, DecodeError> {
        let bits = self.bits;
        let dst_x = dual::DST_X.get(bits);
        let dst_y = dual::DST_Y.get(bits) << 1 | !dst_x & 1;
        let mut half = |form, opcode: layout::Field, dst, sources| {
            let op = Op::ALL.iter().find(|&&op| dual::number(op) == Some(opcode.get(bits) as u8));
            let mut inst = Inst { form, ..Inst::new(*op.ok_or(DecodeError::Unknown(bits as u32))?, &[vgpr(dst)], &[]) };
            Self::short_sources(&mut inst, sources);
            self.complete(&mut inst).map(|()| inst)
        };
        let inst = half(Form::DualX, dual::HEADER.opcode, dst_x, bits)?;
        let partner = Some(half(Form::DualY, dual::OPCODE_Y, dst_y, bits >> 32)?);
        Ok(Decoded { inst, partner, dwords: self.dwords })
    }

    fn memory(&self, inst: &mut Inst) {
        let (format, bits) = (inst.op.info().format, self.bits);
        let registers = REGISTER_BYTES.map(|field| vgpr(field.get(bits)));
        let mut fields = Memory::default();
        match format {
            Format::Smem => {
                inst.dst[0] = any(smem::DATA.get(bits));
                inst.src[0] = any(smem::BASE_PAIR.get(bits) * 2);
                inst.src[1] = unless_null(any(smem::SOFFSET.get(bits)));
                (fields.offset, fields.cache) = (smem::OFFSET.get_signed(bits), smem::CACHE.get(bits));
            }
            Format::Ds => {
                [inst.src[0], inst.src[1], inst.src[2], inst.dst[0]] = registers;
                inst.dst[1] = inst.src[0];
                (fields.offset, fields.gds) = (ds::OFFSET.get(bits) as i32, ds::GDS.is_set(bits));
            }
            Format::Mubuf | Format::Mtbuf => {
                inst.dst[0] = vgpr(buffer::DATA.get(bits));
                inst.src[0] = any(buffer::DESCRIPTOR_QUAD.get(bits) * 4);
                inst.src[1] = vgpr(buffer::ADDRESS.get(bits));
                inst.src[2] = any(buffer::SOFFSET.get(bits));
                inst.src[3] = inst.dst[0];
                (fields.offset, fields.cache) = (buffer::OFFSET.get(bits) as i32, buffer::CACHE.get(bits));
                [fields.offen, fields.idxen, fields.tfe] =
                    [buffer::OFFEN, buffer::IDXEN, buffer::TFE].map(|field| field.is_set(bits));
                fields.format = if format == Format::Mtbuf { buffer::FORMAT.get(bits) as u8 } else { 0 };
            }
            Format::Ldsdir => {
                let [attribute, channel, wait_vdst] =
                    [ldsdir::ATTRIBUTE, ldsdir::CHANNEL, ldsdir::WAIT_VDST].map(|field| field.get(bits) as u8);
                inst.dst[0] = vgpr(ldsdir::DST.get(bits));
                inst.fields = Fields::Parameter(Parameter { attribute, channel, wait_vdst, ..Parameter::default() });
            }
            Format::Exp => {
                for channel in (0..4).filter(|channel| export::ENABLED.get(bits) >> channel & 1 != 0) {
                    inst.src[channel] = registers[channel];
                }
                let (done, row) = (export::DONE.is_set(bits), export::ROW.is_set(bits));
                inst.fields =
                    Fields::Export(Export { target: export::TARGET.get(bits) as u8, done, row, ..Export::default() });
            }
            _ => {
                inst.dst[0] = vgpr(flat::DST.get(bits));
                if format != Format::Scratch || flat::SCRATCH_HAS_ADDRESS.is_set(bits) {
                    inst.src[0] = vgpr(flat::ADDRESS.get(bits));
                }
                inst.src[1] = unless_null(any(flat::SCALAR_ADDRESS.get(bits)));
                inst.src[2] = vgpr(flat::DATA.get(bits));
                (fields.offset, fields.cache) = (flat::OFFSET.get_signed(bits), flat::CACHE.get(bits));
            }
        }
        if fields != Memory::default() {
            inst.fields = Fields::Memory(fields);
        }
    }

    fn image(&mut self, inst: &mut Inst) -> Result<(), DecodeError> {
        let (op, bits) = (inst.op, self.bits);
        let [unorm, a16, d16, tfe] = [mimg::UNORM, mimg::A16, mimg::D16, buffer::TFE].map(|field| field.is_set(bits));
        let (dmask, dim) = (mimg::DMASK.get(bits) as u8, Dim::ALL[mimg::DIM.get(bits) as usize]);
        let fields = Image { dmask, dim, cache: buffer::CACHE.get(bits), unorm, a16, d16, tfe, ..Image::default() };
        inst.fields = Fields::Image(fields);
        inst.dst[0] = vgpr(buffer::DATA.get(bits));
        inst.src[0] = any(buffer::DESCRIPTOR_QUAD.get(bits) * 4);
        inst.src[1] = any(mimg::SAMPLER_QUAD.get(bits) * 4);
        inst.src[2] = inst.dst[0];

        let total = fields.address_dwords(op);
        let (mut firsts, mut sizes) = ([buffer::ADDRESS.get(bits) as u8; 5], [total, 0, 0, 0, 0]);
        if mimg::NSA.is_set(bits) {
            firsts[1..].copy_from_slice(&self.extra_word()?.to_le_bytes());
            sizes = match op.has(OpFlags::BVH) {
                true => fields.ray_ranges(op),
                false => [1, u8::from(total > 1), u8::from(total > 2), u8::from(total > 3), total.saturating_sub(4)],
            };
        }
        for (index, dwords) in sizes.into_iter().enumerate().filter(|&(_, dwords)| dwords > 0) {
            inst.src[IMAGE_ADDRESS + index] = Operand::vgpr(firsts[index].into(), dwords);
        }
        if sizes[1] > 0 && inst.encoded_address().is_some_and(|ranges| ranges[1].is_none()) {
            inst.form = Form::Long;
        }
        Ok(())
    }
}
