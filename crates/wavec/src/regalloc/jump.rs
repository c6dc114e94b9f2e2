//! The jump to another part of a shader, which takes its arguments in fixed registers.

use super::copies::Location;
use super::file::Reg;
use super::{Allocation, Outcome};
use crate::mir::{Inst, Opcode};
use wavec_isa::{self as isa, Op};

impl Allocation<'_> {
    /// Draws the arguments of jumps to their registers, and keeps other values out of those.
    pub(super) fn hint_jump_arguments(&mut self) {
        for jump in self.program.insts.iter().filter(|inst| inst.opcode == Opcode::Jump) {
            for (register, argument) in self.program.results(jump).iter().zip(&self.program.sources(jump)[1..]) {
                let code = register.register().code();
                if argument.is_temp() && argument.is_vgpr() == register.register().is_vgpr() {
                    self.hints[argument.id as usize] = Reg::whole(code);
                    self.wanted.insert(code);
                }
            }
        }
    }

    pub(super) fn jump(&mut self, inst: &Inst) -> Outcome {
        let (registers, sources) = (self.program.results(inst), self.program.sources(inst));
        self.bring_in(&sources[..1])?;
        for (register, argument) in registers.iter().zip(&sources[1..]) {
            let code = register.register().code();
            self.touched.insert(code);
            self.moves.push(Location::Reg(Reg::whole(code)), self.location_of(argument), false);
        }
        let mut address = self.physical(&sources[0]);
        if self
            .moves
            .pending
            .iter()
            .any(|pending| matches!(pending.to, Location::Reg(reg) if reg.operand(1).overlaps(address)))
        {
            let spare = self.spare_mask().with_dwords(2);
            self.code.insts.push(isa::Inst::new(Op::s_mov_b64, &[spare], &[address]));
            address = spare;
        }
        self.emit_moves();
        self.code.insts.push(isa::Inst::new(Op::s_setpc_b64, &[], &[address]));
        self.start_block();
        Ok(())
    }
}
