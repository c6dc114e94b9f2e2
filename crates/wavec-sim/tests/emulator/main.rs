//! Runs small programs, encoded from instructions, on the emulator.

mod alu;
mod hazards;
mod lanes;
mod limits;
mod memory;
mod rig;
mod waits;
