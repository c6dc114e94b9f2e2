//! Instructions that decode, but that hardware does not run as they read.

use crate::bits::field;
use crate::code::Action;
use crate::constants;
use crate::registers::Registers;
use crate::scalar::Control;
use crate::vector::Valu;
use crate::wave::SCALAR_CODES;
use wavec_isa::{Inst, Op, Operand};

/// Longer clauses can hang GFX11 (Mesa's `aco_form_hard_clauses.cpp`).
const LONGEST_CLAUSE: u32 = 32;

type Verdict = Result<(), &'static str>;

fn require(holds: bool, complaint: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(complaint) }
}

/// Checks an instruction or a VOPD pair. An error completes "illegal, since".
pub(crate) fn legality(insts: &[Inst], action: &Action, lanes: usize) -> Verdict {
    insts.iter().flat_map(|inst| inst.dst.into_iter().chain(inst.src)).try_for_each(operand)?;
    match action {
        Action::Valu(valu) => {
            constant_bus(insts)?;
            vector_alu(&insts[0], valu, lanes)?;
            if let [x, y] = insts { dual_issue(x, y, lanes) } else { Ok(()) }
        }
        Action::Control(Control::Clause) => {
            require(field(insts[0].literal, 0, 6) < LONGEST_CLAUSE, "the clause has more than 32 instructions")
        }
        _ => Ok(()),
    }
}

fn operand(operand: Operand) -> Verdict {
    let (code, dwords) = (usize::from(operand.code()), usize::from(operand.dwords()));
    if operand.is_sgpr() {
        require(code + dwords <= SCALAR_CODES, "a range of SGPRs runs past the last")?;
        return require(code.is_multiple_of(dwords.next_power_of_two().min(4)), "a range of SGPRs is misaligned");
    }
    let special = code < SCALAR_CODES || operand.code() == Operand::SCC.code() || operand.is_vgpr();
    require(special || constants::is_inline(operand) || constants::is_literal(operand), "an operand is reserved")
}

fn constant_bus(insts: &[Inst]) -> Verdict {
    let sources = insts.iter().flat_map(|inst| inst.src);
    let mut scalars: Vec<_> =
        sources.filter(|&source| source.is_sgpr() || constants::is_literal(source)).map(Operand::code).collect();
    scalars.sort_unstable();
    scalars.dedup();
    let limit = if matches!(insts[0].op, Op::v_lshlrev_b64 | Op::v_lshrrev_b64 | Op::v_ashrrev_i64) { 1 } else { 2 };
    require(scalars.len() <= limit, "it reads too many SGPRs and literals")
}

fn vector_alu(inst: &Inst, valu: &Valu, lanes: usize) -> Verdict {
    require(valu.vector_operands(inst).into_iter().all(Operand::is_vgpr), "an operand must be a VGPR")?;
    let takes_sign_bits = ["v_mov", "v_cndmask", "v_dot2"].iter().any(|stem| inst.op.name().starts_with(stem));
    require(takes_sign_bits || !valu.modifies_integer(), "an integer source is negated or made absolute")?;
    // The first half of a wave64 writes its word of the mask before the second reads its sources.
    let overwritten = Registers::of(valu.mask_result().filter(|_| lanes == 64).map(|mask| mask.word(0)));
    require(!overwritten.meets(Registers::of(valu.value_sources())), "its lane mask overwrites a source in wave64")
}

fn dual_issue(x: &Inst, y: &Inst, lanes: usize) -> Verdict {
    require(lanes == 32, "VOPD is for wave32 only")?;
    // Each of the three read ports serves one register of a bank; the last tells only two banks apart.
    for (port, banks) in [(0, 4), (1, 4), (2, 2)] {
        let (a, b) = (x.src[port], y.src[port]);
        require(
            !(a.is_vgpr() && b.is_vgpr() && a.code() % banks == b.code() % banks),
            "both halves of VOPD read one bank",
        )?;
    }
    Ok(())
}
