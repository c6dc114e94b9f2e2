//! Branches, waits, messages and hardware registers.

use crate::Problem;
use crate::bits::field;
use crate::constants::Wide;
use crate::memory::ADDRESS_MASK;
use crate::wave::{Status, Wave};
use wavec_isa::{Inst, Operand};

const HW_REG_MODE: u32 = 1;
const HW_REG_SHADER_CYCLES: u32 = 29;
const MSG_DEALLOC_VGPRS: u32 = 3;
const MSG_GS_ALLOC_REQ: u32 = 9;
const MSG_RTN_GET_REALTIME: u32 = 131;

/// A count of unfinished memory instructions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Counter {
    Loads,
    Stores,
    /// LDS, scalar memory and messages.
    Lgkm,
    Exports,
}

/// What a program control instruction does.
#[derive(Clone, Copy)]
pub(crate) enum Control {
    Nop,
    /// Affects only speed.
    Hint,
    Clause,
    End,
    Barrier,
    /// `s_waitcnt`, which has a field for each counter but that of stores.
    Wait,
    WaitFor(Counter),
    WaitIdle,
    /// `s_waitcnt_depctr`.
    WaitForAlu,
    Branch(fn(&Wave) -> bool),
    Call,
    GetPc,
    /// Continues at the address in a register, and returns the next one if it has a result.
    Jump,
    /// Gives the wave's VGPRs back.
    Release,
    /// Asks for room for a vertex group's exports.
    Allocate,
    Message,
    MessageWithReply,
    /// Sets the four bits of MODE from this one.
    SetMode(u32),
    GetRegister,
    SetRegister,
}

impl Control {
    /// The meaning of `s_{name}`.
    pub fn named(name: &str, immediate: u32) -> Option<Self> {
        Some(match name {
            "nop" => Self::Nop,
            "delay_alu" | "setprio" | "sleep" | "wakeup" | "set_inst_prefetch_distance" | "version" => Self::Hint,
            "icache_inv" | "incperflevel" | "decperflevel" | "ttracedata" | "ttracedata_imm" => Self::Hint,
            // Pixel waves run one after another, so none waits for an earlier one.
            "wait_event" => Self::Hint,
            "clause" => Self::Clause,
            "endpgm" => Self::End,
            "barrier" => Self::Barrier,
            "waitcnt" => Self::Wait,
            "waitcnt_vmcnt" => Self::WaitFor(Counter::Loads),
            "waitcnt_vscnt" => Self::WaitFor(Counter::Stores),
            "waitcnt_lgkmcnt" => Self::WaitFor(Counter::Lgkm),
            "waitcnt_expcnt" => Self::WaitFor(Counter::Exports),
            "wait_idle" => Self::WaitIdle,
            "waitcnt_depctr" => Self::WaitForAlu,
            "branch" => Self::Branch(|_| true),
            "cbranch_scc0" => Self::Branch(|wave| !wave.scc),
            "cbranch_scc1" => Self::Branch(|wave| wave.scc),
            "cbranch_vccz" => Self::Branch(|wave| wave.mask(Operand::VCC_LO, 0) == 0),
            "cbranch_vccnz" => Self::Branch(|wave| wave.mask(Operand::VCC_LO, 0) != 0),
            "cbranch_execz" => Self::Branch(|wave| wave.exec() == 0),
            "cbranch_execnz" => Self::Branch(|wave| wave.exec() != 0),
            "call_b64" => Self::Call,
            "getpc_b64" => Self::GetPc,
            "setpc_b64" | "swappc_b64" => Self::Jump,
            "sendmsg" if immediate == MSG_DEALLOC_VGPRS => Self::Release,
            "sendmsg" if immediate == MSG_GS_ALLOC_REQ => Self::Allocate,
            "sendmsg" => Self::Message,
            "sendmsg_rtn_b32" | "sendmsg_rtn_b64" => Self::MessageWithReply,
            "round_mode" => Self::SetMode(0),
            "denorm_mode" => Self::SetMode(4),
            "getreg_b32" => Self::GetRegister,
            "setreg_b32" => Self::SetRegister,
            _ => return None,
        })
    }

    pub fn is_wait(self) -> bool {
        matches!(self, Self::Wait | Self::WaitFor(_) | Self::WaitIdle | Self::WaitForAlu)
    }

    /// Waits change nothing here; the checker follows them.
    pub fn run(self, inst: &Inst, wave: &mut Wave) -> Result<(), Problem> {
        let (next, immediate) = (wave.pc, inst.literal);
        let target = next.wrapping_add_signed(4 * i64::from(immediate as i16));
        let (register, at, width) = (field(immediate, 0, 6), field(immediate, 6, 5), field(immediate, 11, 5) + 1);
        match self {
            Self::Nop | Self::Hint | Self::Clause => {}
            Self::Wait | Self::WaitFor(_) | Self::WaitIdle | Self::WaitForAlu => {}
            Self::End => wave.status = Status::Ended,
            Self::Barrier => wave.status = Status::AtBarrier,
            Self::Branch(taken) => wave.pc = if taken(wave) { target } else { next },
            Self::Call | Self::GetPc | Self::Jump => {
                wave.pc = match self {
                    Self::Call => target,
                    Self::Jump => wave.scalar_pair(inst.src[0], inst.literal, Wide::Unsigned) & ADDRESS_MASK,
                    _ => next,
                };
                wave.set_scalar(inst.dst[0], next);
            }
            Self::Release => wave.vgprs.clear(),
            Self::Allocate => wave.outbox.allocation = Some(wave.m0()),
            Self::MessageWithReply if immediate == MSG_RTN_GET_REALTIME => wave.set_scalar(inst.dst[0], wave.clock),
            Self::Message | Self::MessageWithReply => return Err(Problem::Unsupported("this message")),
            Self::SetMode(at) => wave.mode.set_field(at, 4, immediate),
            Self::GetRegister => {
                let value = match register {
                    HW_REG_MODE => wave.mode.0,
                    HW_REG_SHADER_CYCLES => field(wave.clock as u32, 0, 20),
                    _ => return Err(Problem::Unsupported("this hardware register")),
                };
                wave.set_scalar(inst.dst[0], field(value, at, width).into());
            }
            Self::SetRegister if register == HW_REG_MODE => wave.mode.set_field(at, width, wave.scalar(inst.src[0], 0)),
            Self::SetRegister => return Err(Problem::Unsupported("this hardware register")),
        }
        Ok(())
    }
}
