//! VALUReadSGPR, the hazard that came with GFX12. Its distances are those of Mesa 26.1.

use super::hazards::Drained;
use super::{EXEC, M0};
use crate::Hazard;
use crate::code::Step;
use std::collections::VecDeque;

/// The first register of each pair.
const EVEN: u128 = u128::MAX / 3;
/// After this many SALU instructions another may read a result, and after one more VALU may.
const SALU_DISTANCE: usize = 10;

#[derive(Default)]
pub(super) struct ReadSgprs {
    /// Both registers of each pair that VALU has ever read.
    watched: u128,
    /// Those of them that the last SALU instructions wrote, newest first.
    by_salu: VecDeque<u128>,
    by_valu: u128,
}

impl ReadSgprs {
    pub fn admit(&mut self, step: &Step, drained: Drained) -> Result<(), Hazard> {
        let (by_valu, by_salu) = (step.inst.op.is_valu(), step.inst.op.is_salu());
        let reads = if by_valu || by_salu { step.profile.reads.scalars() & !(M0 | EXEC) } else { 0 };
        // The wait for SALU that a reader itself implies comes too late for it.
        let recent = self.by_salu.iter().take(SALU_DISTANCE + usize::from(by_valu));
        if reads != 0 && reads & recent.fold(if by_valu { self.by_valu } else { 0 }, |all, one| all | one) != 0 {
            return Err(Hazard::ValuReadSgpr);
        }
        self.by_valu &= !drained.valu_scalars;
        if drained.salu {
            self.by_salu.clear();
        }
        let writes = step.profile.writes.scalars();
        if by_valu {
            self.watched |= ((reads | reads >> 1) & EVEN) * 3;
            self.by_valu |= writes & self.watched;
        } else if by_salu {
            self.by_salu.truncate(SALU_DISTANCE);
            self.by_salu.push_front(writes & self.watched);
        }
        Ok(())
    }
}
