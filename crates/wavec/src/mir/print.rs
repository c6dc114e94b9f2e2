//! Debug printing.
use super::Program;
use std::fmt;

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for inst in &self.insts {
            let show =
                |o: &super::Operand| format!("{:?}:{}x{}{}", o.kind, o.id, o.len, if o.dies != 0 { "!" } else { "" });
            let list = |l: &[super::Operand]| l.iter().map(show).collect::<Vec<_>>().join(", ");
            writeln!(
                f,
                "{} = {:?} #{} {} {:?}",
                list(self.results(inst)),
                inst.opcode,
                inst.imm,
                list(self.sources(inst)),
                inst.flags.iter_names().map(|n| n.0).collect::<Vec<_>>()
            )?;
        }
        Ok(())
    }
}
