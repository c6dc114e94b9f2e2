//! An emulator of AMD GPUs that checks waits and hazards.
