//! Reads the MIR exactly as it is written, for the tests of its passes.

use super::{CLASSES, PSEUDO_OPCODES, attributes, names_label, register};
use crate::Error;
use crate::mir::{Argument, Class, Opcode, Operand, Program};
use crate::text::attributes::Given;
use crate::text::line::{self, Line, Word};
use std::collections::HashMap;
use wavec_isa::{self as isa, Kind};

/// [`Operand::dies`] has a bit for each.
const MAX_TUPLE: u8 = 16;

#[derive(Default)]
struct Parser<'a> {
    program: Program,
    tuples: HashMap<&'a str, Operand>,
    labels: HashMap<&'a str, u32>,
}

pub fn parse(text: &str) -> Result<Program, Error> {
    let mut parser = Parser::default();
    line::lines(text)?.iter().try_for_each(|line| parser.line(line))?;
    Ok(parser.program)
}

fn opcode(word: Word) -> Result<Opcode, Error> {
    let pseudo = PSEUDO_OPCODES.iter().find(|(name, _)| *name == word.text).map(|&(_, opcode)| opcode);
    pseudo.or(isa::Op::from_name(word.text).map(Opcode::Machine)).ok_or_else(|| word.error("there is no such opcode"))
}

/// A register or an inline constant, and its size.
fn fixed(text: &str) -> Option<isa::Operand> {
    let (name, words) = text.split_once(':').unwrap_or((text, "1"));
    let small = |value: &i32| (-16..=64).contains(value);
    let integer = name.parse().ok().filter(small).map(isa::Operand::int);
    let float = line::float(name).and_then(|value| isa::Operand::inline(value.to_bits().into(), Kind::F32));
    Some(
        register(name).or(integer).or(float)?.with_dwords(words.parse().ok().filter(|words| (1..=32).contains(words))?),
    )
}

impl<'a> Parser<'a> {
    fn line(&mut self, line: &Line<'a>) -> Result<(), Error> {
        let mut results = self.operands(&line.results)?;
        if line.operation.text == "argument" {
            let (&[temp], &[register]) = (&results[..], &self.operands(&line.operands)?[..]) else {
                return Err(line.operation.error("it takes one temporary and one register"));
            };
            self.program.arguments.push(Argument { temp: temp.id, register: register.register() });
            return Given::parse(line, |_| ());
        }
        let (opcode, mut label, mut words) = (opcode(line.operation)?, 0, &line.operands[..]);
        if names_label(opcode) {
            let name;
            (name, words) = line.target()?;
            label = *self.labels.entry(name.text).or_insert_with(|| self.program.new_label());
        }
        let mut sources = self.operands(words)?;
        if opcode == Opcode::Label {
            results.append(&mut sources);
        }
        let inst = self.program.push(opcode, &results, &sources);
        inst.imm = label;
        Given::parse(line, |syntax| attributes::of_inst(syntax, inst))
    }

    fn operands(&mut self, words: &[Word<'a>]) -> Result<Vec<Operand>, Error> {
        words.iter().map(|word| self.operand(word.text).ok_or_else(|| word.error("this is no operand"))).collect()
    }

    fn operand(&mut self, text: &'a str) -> Option<Operand> {
        let Some(text) = text.strip_prefix('%') else {
            return match text {
                "_" => Some(Operand::NONE),
                _ if text.starts_with("0x") => line::integer(text)?.try_into().ok().map(Operand::constant),
                _ => fixed(text).map(Operand::fixed),
            };
        };
        let (text, deaths) = text.split_once('!').map_or((text, None), |(text, deaths)| (text, Some(deaths)));
        let (text, half) = text.strip_suffix(".h").map_or((text, 0), |text| (text, 1));
        let mut operand = match text.split_once('[') {
            None => self.tuple(text)?,
            Some((name, part)) => {
                let (tuple, part) = (self.tuple(name)?, part.strip_suffix(']')?);
                let (first, last) = part.split_once(':').unwrap_or((part, part));
                let (first, last): (u8, u8) = (first.parse().ok()?, last.parse().ok()?);
                (first <= last && last < tuple.len).then(|| tuple.slice(first, last - first + 1))?
            }
        };
        operand.dies = match deaths {
            None => 0,
            Some("") => u16::MAX >> (MAX_TUPLE - operand.len),
            Some(bits) => line::integer(bits)?.try_into().ok()?,
        };
        Some(operand.half(half))
    }

    /// A name starts with its class, and may end with `x` and its length.
    fn tuple(&mut self, name: &'a str) -> Option<Operand> {
        let class: Class = CLASSES.iter().find(|(letter, _)| name.starts_with(*letter))?.1;
        let len = name.rsplit_once('x').and_then(|(_, len)| len.parse::<u64>().ok()).unwrap_or(1);
        let len = u8::try_from(len).ok().filter(|len| (1..=MAX_TUPLE).contains(len))?;
        Some(*self.tuples.entry(name).or_insert_with(|| self.program.new_temps(class, len)))
    }
}
