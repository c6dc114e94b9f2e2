//! What a caller can choose.

use crate::abi::{Abi, GraphicsState, Layout};
use crate::{Error, ErrorKind, Stage};
use serde::Serialize;
use wavec_isa::{Chip, Errata, WaveSize};

/// How to compile a module.
///
/// ```
/// # use wavec::{*, abi::*};
/// let mut options = Options::new(Chip::find("navi31").unwrap());
/// options.wave = WaveSize::W32;
/// options.robust_access = true;
/// ```
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Options {
    /// The GPU.
    #[serde(with = "crate::cache::encoding::chip")]
    pub chip: &'static Chip,
    /// The lanes of a wave, which is also the subgroup size.
    #[serde(with = "crate::cache::encoding::wave")]
    pub wave: WaveSize,
    /// The entry point's name. May be left out if the module has only one.
    pub entry: Option<String>,
    /// The entry point's stage. May be left out unless several have its name.
    pub stage: Option<Stage>,
    /// Specialization constants, as pairs of an id and its value.
    pub specialization: Vec<(u32, SpecValue)>,
    /// How the shader gets its arguments.
    pub abi: Abi,
    /// Where the descriptors are. Without it, the layout is inferred from the module.
    pub layout: Option<Layout>,
    /// The state that a vertex or a fragment shader is compiled for.
    pub graphics: GraphicsState,
    /// Vulkan's `robustBufferAccess2` and `nullDescriptor`. It needs [`Abi::Vulkan`].
    pub robust_access: bool,
    /// Gives each shader its [`annotations`](crate::annotations), which takes longer but changes no code.
    pub annotate: bool,
    /// Switches for finding faults in the compiler.
    pub debug: DebugOptions,
}

impl Options {
    /// The defaults for a GPU: wave64, the Vulkan ABI and an inferred layout and state.
    pub fn new(chip: &'static Chip) -> Self {
        Self {
            chip,
            wave: WaveSize::W64,
            entry: None,
            stage: None,
            specialization: Vec::new(),
            abi: Abi::Vulkan,
            layout: None,
            graphics: GraphicsState::default(),
            robust_access: false,
            annotate: false,
            debug: DebugOptions::default(),
        }
    }

    /// Those that a prolog or an epilog depends on. It has no scratch memory to spill to.
    pub(crate) fn for_part(&self) -> Self {
        let debug = DebugOptions { max_vgprs: None, max_sgprs: None, ..self.debug.clone() };
        Self { wave: self.wave, debug, ..Self::new(self.chip) }
    }

    /// Refuses choices that contradict each other.
    pub(crate) fn check(&self) -> Result<(), Error> {
        if !self.chip.wave_sizes().contains(&self.wave) {
            return Err(Error::new(ErrorKind::Unsupported, format_args!("{} has no wave32", self.chip.name)));
        }
        if self.robust_access && !self.abi.checks_bounds() {
            return Err(Error::new(
                ErrorKind::Options,
                "robust access needs descriptors that hold their buffers' sizes",
            ));
        }
        Ok(())
    }

    /// Whether a scalar load beyond a buffer's end is harmless.
    pub(crate) fn may_overread_buffers(&self) -> bool {
        self.abi.checks_bounds()
            && !self.chip.errata.intersects(Errata::SMEM_OUT_OF_BOUNDS | Errata::SMEM_PARTLY_OUT_OF_BOUNDS)
    }
}

/// The value of a specialization constant.
///
/// ```
/// # use wavec::{*, abi::*};
/// # let spirv = std::fs::read("../../examples/saxpy.spv")?;
/// # let (mut compiler, mut options) = (Compiler::new(), Options::new(Chip::GFX1100));
/// options.specialization.push((0, SpecValue::Integer(256)));
/// let registers = compiler.compile(&spirv, &options)?.dispatch_registers();
/// assert_eq!(registers.get(Register::COMPUTE_NUM_THREAD_X), Some(256));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, PartialEq, Debug, Serialize)]
pub enum SpecValue {
    /// Its bits, whatever its type, as Vulkan gives them.
    Bits(u64),
    /// A number, converted to the constant's type. An integer or a Boolean must hold it exactly.
    Integer(i128),
    /// A number for a float constant, rounded to its width.
    Float(f64),
}

/// Switches for finding faults in the compiler. None of them changes what a shader computes.
///
/// ```
/// # use wavec::{*, abi::*};
/// # let spirv = std::fs::read("../../examples/saxpy.spv")?;
/// # let (mut compiler, mut options) = (Compiler::new(), Options::new(Chip::GFX1100));
/// options.debug.validate = true;
/// options.debug.force_waits = true;
/// compiler.compile(&spirv, &options)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct DebugOptions {
    /// Checks the IR after each pass, and the register assignment.
    #[serde(skip)]
    pub validate: bool,
    /// Passes to leave out.
    pub skip: Vec<Pass>,
    /// Waits for every memory operation as soon as it is issued.
    pub force_waits: bool,
    /// Spills beyond this many VGPRs, but not below 32 or what one instruction needs.
    pub max_vgprs: Option<u16>,
    /// Spills beyond this many SGPRs, but not below 32.
    pub max_sgprs: Option<u16>,
}

/// A pass that can be skipped.
///
/// ```
/// # use wavec::{*, abi::*};
/// # let spirv = std::fs::read("../../examples/saxpy.spv")?;
/// # let (mut compiler, mut options) = (Compiler::new(), Options::new(Chip::GFX1100));
/// options.debug.skip = vec![Pass::Unroll, Pass::AluSchedule];
/// compiler.compile(&spirv, &options)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize)]
#[non_exhaustive]
pub enum Pass {
    /// Loop unrolling.
    Unroll,
    /// Turning branches into selects.
    IfConversion,
    /// Multiplying a vector by each factor of a product of matrices in turn.
    MatrixChains,
    /// Merging of adjacent loads and stores.
    Merge,
    /// Moving values down to their first use.
    Sink,
    /// Reordering code around peaks of register pressure.
    Peaks,
    /// Moving loads ahead of their uses.
    LoadSchedule,
    /// Ordering and pairing ALU instructions.
    AluSchedule,
}

impl Pass {
    /// Every pass that can be skipped.
    pub const ALL: &[Self] = &[
        Self::Unroll,
        Self::IfConversion,
        Self::MatrixChains,
        Self::Merge,
        Self::Sink,
        Self::Peaks,
        Self::LoadSchedule,
        Self::AluSchedule,
    ];

    /// The name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Unroll => "unroll",
            Self::IfConversion => "if-conversion",
            Self::MatrixChains => "matrix-chains",
            Self::Merge => "merge",
            Self::Sink => "sink",
            Self::Peaks => "peaks",
            Self::LoadSchedule => "load-schedule",
            Self::AluSchedule => "alu-schedule",
        }
    }
}

impl DebugOptions {
    pub(crate) fn runs(&self, pass: Pass) -> bool {
        !self.skip.contains(&pass)
    }
}
