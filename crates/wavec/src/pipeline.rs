//! The passes, in order.

mod link;
mod ray;

use crate::abi::{Arguments, EpilogKey, Half, HardwareStage, Launch, PrologKey, Resources};
use crate::analysis::{Facts, Placement};
use crate::annotations::{self, Annotations};
use crate::front::Frontend;
use crate::limits::MAX_SCRATCH_BYTES;
use crate::link::{Link, Map};
use crate::machine::{self, Code, Dialect, Finisher};
use crate::mir::{Liveness, PeakCutter, Program, Scheduler};
use crate::ray::Splitter;
use crate::regalloc::{self, Allocator, Budget};
use crate::select::{self, MergePlan, Selector};
use crate::validate::{Assignment, Validator};
use crate::{
    Error, ErrorKind, Options, Part, Pass, RegisterUse, Role, Shader, Source, Stage, WaveSize, hir, stage, text,
};

/// Compiles shaders. It keeps its buffers, so that later compilations hardly allocate.
///
/// Keep one for each thread. No result depends on what it compiled or refused before.
///
/// ```
/// use std::cell::RefCell;
/// use wavec::{Chip, Compiler, Options};
///
/// thread_local!(static COMPILER: RefCell<Compiler> = RefCell::default());
///
/// # let spirv = std::fs::read("../../examples/saxpy.spv")?;
/// let shader = COMPILER.with_borrow_mut(|compiler| compiler.compile(&spirv, &Options::new(Chip::GFX1100)))?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Default)]
pub struct Compiler {
    frontend: Frontend,
    builder: hir::Builder,
    /// A ray-tracing shader, while the builder makes its entries.
    unsplit: hir::Function,
    splitter: Splitter,
    facts: Facts,
    arguments: Arguments,
    merges: MergePlan,
    placement: Placement,
    selector: Selector,
    program: Program,
    liveness: Liveness,
    peaks: PeakCutter,
    scheduler: Scheduler,
    allocator: Allocator,
    code: Code,
    dialect: Dialect,
    finisher: Finisher,
    words: Vec<u32>,
    validator: Validator,
}

impl Compiler {
    /// A compiler with empty buffers.
    pub fn new() -> Self {
        Self::default()
    }

    /// Compiles one entry point of a SPIR-V module.
    pub fn compile<'a>(&mut self, source: impl Into<Source<'a>>, options: &Options) -> Result<Shader, Error> {
        let source = source.into();
        self.read(source, options)?;
        let interface = &self.builder.function.interface;
        if interface.ray_stage.is_some() {
            self.compile_ray_shader(options)
        } else if interface.has_copy_shader() && options.wave != WaveSize::W64 {
            self.compile(source, &Options { wave: WaveSize::W64, ..options.clone() })
        } else {
            self.finish_shader(options, &Map::IDENTITY)
        }
    }

    /// HIR to a shader, with its copy shader if it needs one. `outputs` is the map that it was translated with.
    fn finish_shader(&mut self, options: &Options, outputs: &Map) -> Result<Shader, Error> {
        let (registers, code_size) = self.generate(options)?;
        let mut shader = self.package(options, registers, code_size);
        shader.annotations = self.annotate(options, code_size as usize / 4)?.map(Box::new);
        let interface = &self.builder.function.interface;
        if interface.has_copy_shader() {
            let linkage = interface.vertex;
            self.start_function(options, 0);
            self.frontend.copy_shader(&mut self.builder, options, outputs, &linkage)?;
            self.validator.hir("building", &self.builder.function)?;
            shader.copy_shader = Some(Box::new(self.finish_shader(options, outputs)?));
        }
        Ok(shader)
    }

    /// Compiles a vertex prolog. Of the options, only the GPU, the wave size and the debug switches count.
    pub fn compile_prolog(&mut self, key: &PrologKey, options: &Options) -> Result<Part, Error> {
        self.compile_part(options, |builder| {
            stage::vertex::prolog(builder, options.chip, key).map(|()| Role::Prolog(key.hardware_stage, key.inputs))
        })
    }

    /// Compiles a pixel epilog. Of the options, only the GPU, the wave size and the debug switches count.
    pub fn compile_epilog(&mut self, key: &EpilogKey, options: &Options) -> Result<Part, Error> {
        self.compile_part(options, |builder| {
            Ok(Role::Epilog(key.outputs, stage::fragment::epilog(builder, options.chip, key)))
        })
    }

    fn compile_part(
        &mut self,
        options: &Options,
        build: impl FnOnce(&mut hir::Builder) -> Result<Role, Error>,
    ) -> Result<Part, Error> {
        let options @ &Options { chip, wave, .. } = &options.for_part();
        options.check()?;
        self.start_function(options, 0);
        let role = build(&mut self.builder)?;
        self.validator.hir("building", &self.builder.function)?;
        let (registers, code_size) = self.generate(options)?;
        Ok(Part { chip, wave, code: self.bytes(), code_size, registers, role })
    }

    /// The high-level IR of an entry point, as text.
    pub fn hir_text<'a>(&mut self, source: impl Into<Source<'a>>, options: &Options) -> Result<String, Error> {
        self.read(source.into(), options)?;
        self.facts.analyze(&self.builder.function, options);
        Ok(text::hir::function(&self.builder.function, &self.facts).to_string())
    }

    /// The machine IR of an entry point before register allocation, as text. Of a ray-tracing
    /// shader, it is that of the last resume shader.
    pub fn mir_text<'a>(&mut self, source: impl Into<Source<'a>>, options: &Options) -> Result<String, Error> {
        self.read(source.into(), options)?;
        if self.builder.function.interface.ray_stage.is_some() {
            self.compile_ray_shader(options)?;
        } else {
            self.lower(options)?;
        }
        Ok(text::mir::program(&self.program).to_string())
    }

    /// SPIR-V to HIR: specializes, inlines, unrolls, builds SSA, simplifies and numbers values.
    fn read(&mut self, source: Source, options: &Options) -> Result<(), Error> {
        options.check()?;
        self.start_function(options, source.bytes() / 16);
        match source {
            Source::Spirv(spirv) => self.frontend.translate(spirv, options, Link::default(), &mut self.builder)?,
            Source::Hir(text) => text::hir::read(text, options, &mut self.builder)?,
        }
        if self.builder.function.interface.stage == Stage::Compute {
            self.builder.function.compact_shared_memory();
        }
        self.validator.hir("reading", &self.builder.function)
    }

    fn start_function(&mut self, options: &Options, expected_nodes: usize) {
        self.validator.reset(options);
        self.builder.reset(options.chip, options.wave, expected_nodes);
        self.builder.convert_ifs = options.debug.runs(Pass::IfConversion);
        self.builder.buffers_are_checked = options.may_overread_buffers();
    }

    /// HIR to words. Gives the registers that they use, and the size of the instructions.
    fn generate(&mut self, options: &Options) -> Result<(RegisterUse, u32), Error> {
        let budget = self.lower(options)?;
        let mut registers = self.allocate(options, budget)?;
        let uses_scratch = self.scratch_per_lane(registers) > 0;
        self.adapt(options, uses_scratch, &mut registers);
        Ok((registers, self.finish(options, budget.limits_occupancy(registers.vgprs))?))
    }

    /// HIR to MIR that is ready for register allocation.
    fn lower(&mut self, options: &Options) -> Result<Budget, Error> {
        let Self { facts, arguments, merges, program, liveness, validator, .. } = self;
        let (function, Options { chip, wave, debug, .. }) = (&self.builder.function, options);
        facts.analyze(function, options);
        arguments.plan(function, facts, options)?;
        merges.plan(function, facts, arguments, options);
        if debug.runs(Pass::Sink) {
            self.placement.sink(function, facts, merges);
        }
        self.selector.select(select::Input { chip, wave: *wave, function, facts, arguments, plan: merges }, program);
        validator.remember(program);
        let budget = Budget::new(options, &function.interface);
        liveness.remove_dead_code(program, budget.limits());
        validator.mir("selection", program)?;
        self.schedule(options, budget)?;
        Ok(budget)
    }

    /// Reorders MIR: first for fewer registers, then for earlier loads in those that cost no wave. Marks deaths.
    fn schedule(&mut self, options: &Options, budget: Budget) -> Result<(), Error> {
        let Self { program, liveness, peaks, scheduler, validator, .. } = self;
        let next_goal = |liveness: &Liveness| budget.next_goal(liveness).filter(|_| options.debug.runs(Pass::Peaks));
        if liveness.has_loops || liveness.has_linear_vgprs || next_goal(liveness).is_some() {
            liveness.mark_deaths(program);
        }
        let mut reached = u32::MAX;
        while let Some(goal) = next_goal(liveness).filter(|goal| goal.vgprs < reached)
            && peaks.cut(program, &liveness.pressures, goal)
        {
            validator.mir("cutting peaks", program)?;
            liveness.mark_deaths(program);
            reached = goal.vgprs;
        }
        if options.debug.runs(Pass::LoadSchedule) {
            scheduler.schedule(program, liveness, budget.for_scheduling(liveness));
            if scheduler.is_starved() {
                liveness.mark_deaths(program);
                scheduler.schedule(program, liveness, budget.for_starved_loads(liveness));
            }
            validator.mir("load scheduling", program)?;
        }
        liveness.mark_deaths(program);
        Ok(())
    }

    /// MIR to instructions on physical registers, with spills and copies.
    fn allocate(&mut self, options: &Options, budget: Budget) -> Result<RegisterUse, Error> {
        let scratch_bytes = self.builder.function.interface.scratch_bytes.next_multiple_of(4);
        let input = regalloc::Input { program: &self.program, liveness: &self.liveness, budget, scratch_bytes };
        self.allocator.trace.is_on = options.debug.validate || options.annotate;
        let registers = self.allocator.allocate(input, &mut self.code)?;
        if self.scratch_per_lane(registers) > MAX_SCRATCH_BYTES {
            let message = format_args!("local arrays and spills are beyond the limit of {MAX_SCRATCH_BYTES} bytes");
            return Err(Error::new(ErrorKind::Limit, message));
        }
        let (program, code, trace) = (&self.program, &self.code, &self.allocator.trace);
        self.validator.assignment(Assignment { program, code, trace, registers, scratch_bytes })?;
        if options.annotate {
            annotations::tag(&mut self.code, trace);
        }
        Ok(registers)
    }

    /// Those to instructions that the chip has, after the setup that it needs for scratch memory.
    fn adapt(&mut self, options: &Options, sets_up_scratch: bool, registers: &mut RegisterUse) {
        let scratch = sets_up_scratch.then(|| self.arguments.add_scratch(options.chip, options.abi));
        self.dialect.adapt(options.chip, &mut self.code, scratch.flatten(), registers);
    }

    /// Those to words: ALU scheduling, waits, hazards, clauses, layout and encoding.
    fn encode(&mut self, options: &Options, release_vgprs: bool) -> Result<(), Error> {
        let Options { chip, wave, debug, .. } = options;
        let schedule = debug.runs(Pass::AluSchedule);
        let interface = &self.builder.function.interface;
        let settings = machine::Settings {
            chip,
            wave: *wave,
            force_waits: debug.force_waits,
            schedule,
            release_vgprs,
            is_entered: interface.stage == Stage::Ray
                || interface.vertex.has_prolog
                || interface.vertex.half == Half::Second
                || interface.fragment.is_epilog,
            exports: interface.stage.is_graphics() && interface.vertex.hardware_stage != HardwareStage::Hull,
        };
        self.finisher.encode(&mut self.code, &settings, &mut self.words)?;
        self.validator.encoding(options, &self.code, &self.words)
    }

    /// Encodes a whole program with its constants, and gives the bytes of instructions.
    fn finish(&mut self, options: &Options, release_vgprs: bool) -> Result<u32, Error> {
        self.encode(options, release_vgprs)?;
        Ok(self.finisher.add_constants(options.chip, &self.builder.function.interface.table, &mut self.words)?)
    }

    /// The annotations of what was just encoded, if they are wanted.
    fn annotate(&self, options: &Options, words: usize) -> Result<Option<Annotations>, Error> {
        let (origins, words) = (&self.builder.function.origins, &self.words[..words]);
        options.annotate.then(|| Annotations::new(options, origins, &self.program, &self.code, words)).transpose()
    }

    fn scratch_per_lane(&self, registers: RegisterUse) -> u32 {
        self.builder.function.interface.scratch_bytes.next_multiple_of(4) + 4 * registers.spilled_vgprs
    }

    fn bytes(&self) -> Vec<u8> {
        self.words.iter().flat_map(|word| word.to_le_bytes()).collect()
    }

    fn package(&mut self, options: &Options, registers: RegisterUse, code_size: u32) -> Shader {
        let (code, scratch_per_lane) = (self.bytes(), self.scratch_per_lane(registers));
        let (interface, arguments) = (&mut self.builder.function.interface, &mut self.arguments);
        let resources = Resources {
            chip: options.chip,
            wave: options.wave,
            arguments,
            float_mode: interface.initial_float_mode(),
            registers,
            uses_scratch: scratch_per_lane > 0,
        };
        let launch = match interface.stage {
            Stage::Compute | Stage::Task | Stage::Ray => Launch::Compute(resources.compute_launch(interface)),
            Stage::Fragment => {
                Launch::Fragment(interface.fragment.launch(&resources, self.facts.attributes, self.facts.writes_memory))
            }
            _ => Launch::Vertex(interface.vertex.launch(&resources, interface.shared_bytes)),
        };
        Shader {
            stage: interface.stage,
            copy_shader: None,
            chip: options.chip,
            wave: options.wave,
            abi: options.abi,
            entry: std::mem::take(&mut interface.entry_name),
            code,
            code_size,
            launch,
            user_sgprs: arguments.user_sgprs.clone(),
            layout: std::mem::take(&mut arguments.layout),
            scratch_per_wave: (scratch_per_lane * options.wave.lanes()).next_multiple_of(options.chip.scratch_granule),
            registers,
            ray: None,
            annotations: None,
        }
    }
}
