//! Machine code as text that LLVM's assembler turns into the same bytes.

mod control;
mod memory;
mod operand;
mod valu;

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

use crate::{Chip, DecodeError, Decoded, Form, Format, Inst, Kind, OpFlags, Operand, WaveSize, decode};

/// Why some words have no listing.
#[derive(Clone, Copy, PartialEq, Eq, Debug, thiserror::Error)]
#[error("at byte {offset:#x}: {cause}")]
pub struct ListingError {
    /// Where the instruction starts, in bytes.
    pub offset: usize,
    /// What is wrong with it.
    pub cause: DecodeError,
}

/// Lists `words`, which hold instructions only, with a label for each target of a branch.
pub fn listing(chip: &Chip, wave: WaveSize, words: &[u32]) -> Result<String, ListingError> {
    let mut program = Vec::new();
    let mut at = 0;
    while at < words.len() {
        let decoded = decode(chip, wave, &words[at..]).map_err(|cause| ListingError { offset: 4 * at, cause })?;
        program.push((at, decoded));
        at += decoded.dwords;
    }

    // A branch to anywhere but an instruction keeps its number.
    let target = |at: usize, inst: &Inst| {
        let target =
            inst.op.has(OpFlags::BRANCH).then(|| (at + 1).checked_add_signed((inst.literal as i16).into()))??;
        program.binary_search_by_key(&target, |&(start, _)| start).is_ok().then_some(target)
    };
    let mut labels: BTreeMap<_, _> =
        program.iter().filter_map(|(at, decoded)| Some((target(*at, &decoded.inst)?, 0))).collect();
    labels.values_mut().zip(1..).for_each(|(label, number)| *label = number);

    let text = fmt::from_fn(|f| {
        for (at, decoded) in &program {
            if let Some(label) = labels.get(at) {
                writeln!(f, ".L{label}:")?;
            }
            match target(*at, &decoded.inst) {
                Some(target) => writeln!(f, "\t{} .L{}", decoded.inst.op, labels[&target])?,
                None => writeln!(f, "\t{}", decoded.display(chip))?,
            }
        }
        Ok(())
    });
    Ok(text.to_string())
}

impl Decoded {
    /// The instruction or pair in LLVM's syntax for `chip`.
    pub fn display(&self, chip: &Chip) -> impl Display {
        fmt::from_fn(move |f| {
            write!(f, "{}", self.inst.display(chip))?;
            self.partner.map_or(Ok(()), |partner| write!(f, " :: {}", partner.display(chip)))
        })
    }
}

impl Inst {
    /// The instruction in LLVM's syntax for `chip`, with a branch's immediate as a number.
    pub fn display(&self, chip: &Chip) -> impl Display {
        fmt::from_fn(move |f| {
            let mut line = Line { f, chip, separator: " " };
            line.mnemonic(self)?;
            match self.op.info().format {
                _ if self.op.has(OpFlags::BARE) => Ok(()),
                Format::Vintrp => memory::write(&mut line, self),
                format if format.is_valu() => valu::write(&mut line, self),
                format if format.is_salu() || format == Format::Sopp => control::write(&mut line, self),
                _ => memory::write(&mut line, self),
            }
        })
    }

    /// For messages that know no chip: gfx1100, whose names [`Op`](crate::Op) has, or the oldest with the opcode.
    fn likely_chip(&self) -> &'static Chip {
        let suits = |chip: &&Chip| chip.has(self.op) && (self.modifiers().sdwa.is_none() || chip.has_sdwa(self.op));
        [Chip::GFX1100].iter().chain(Chip::ALL).copied().find(suits).unwrap_or(Chip::GFX1100)
    }
}

/// For messages; listings take [`Decoded::display`].
impl Display for Decoded {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.display(self.inst.likely_chip()).fmt(f)
    }
}

/// For messages; listings take [`Inst::display`].
impl Display for Inst {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.display(self.likely_chip()).fmt(f)
    }
}

/// Puts commas between operands, and spaces between the fields after them.
struct Line<'a, 'b> {
    f: &'a mut Formatter<'b>,
    chip: &'a Chip,
    separator: &'static str,
}

impl Line<'_, '_> {
    fn mnemonic(&mut self, inst: &Inst) -> fmt::Result {
        let name = inst.op.spelling(self.chip.generation);
        match inst.form {
            Form::DualX | Form::DualY => self.f.write_str(&name.replacen("v_", "v_dual_", 1)),
            _ => write!(self.f, "{name}{}", valu::suffix(self.chip, inst)),
        }
    }

    fn register(&mut self, register: Operand) -> fmt::Result {
        self.operand(operand::source(self.chip, register, Kind::B32, 0))
    }

    fn operand(&mut self, text: impl Display) -> fmt::Result {
        write!(self.f, "{}{text}", std::mem::replace(&mut self.separator, ", "))
    }

    fn field(&mut self, text: impl Display) -> fmt::Result {
        write!(self.f, " {text}")
    }

    fn field_if(&mut self, condition: bool, text: impl Display) -> fmt::Result {
        if condition { self.field(text) } else { Ok(()) }
    }
}

/// `[a,b,c]`.
fn bracketed<T: Display>(items: impl Iterator<Item = T> + Clone) -> impl Display {
    fmt::from_fn(move |f| {
        for (index, item) in items.clone().enumerate() {
            write!(f, "{}{item}", if index == 0 { "[" } else { "," })?;
        }
        f.write_str("]")
    })
}
