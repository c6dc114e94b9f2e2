//! Tries a range of seeds.

use clap::Parser;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;
use wavec::Chip;

/// How many programs lie between two lines of progress.
const REPORT_EVERY: u64 = 5000;

/// Compiles random programs, runs them on the emulator, and compares with an interpreter
#[derive(Parser)]
struct Arguments {
    /// The GPU
    #[arg(long, default_value = "gfx1100", value_parser = |name: &str| Chip::find(name).ok_or("no such target"))]
    target: &'static Chip,
    /// The first seed
    #[arg(long, default_value_t = 0)]
    from: u64,
    /// How many programs to try
    #[arg(long, default_value_t = 10_000)]
    count: u64,
    /// How many programs to try at a time
    #[arg(long, default_value = "1")]
    jobs: NonZeroUsize,
    /// Stops after this many failures
    #[arg(long, default_value_t = 1)]
    failures: u64,
    /// Where each shrunk failure goes, as SEED.spv and SEED.txt
    #[arg(long, default_value = "target/random")]
    out: PathBuf,
}

/// Counts of programs, which all jobs share.
#[derive(Default)]
struct Counts {
    begun: AtomicU64,
    tried: AtomicU64,
    failed: AtomicU64,
}

fn work(arguments: &Arguments, counts: &Counts, start: Instant) -> std::io::Result<()> {
    let Arguments { target, from, count, failures, out, .. } = arguments;
    let compiler = &mut wavec::Compiler::new();
    let indices = std::iter::repeat_with(|| counts.begun.fetch_add(1, Relaxed));
    for index in indices.take_while(|index| index < count && counts.failed.load(Relaxed) < *failures) {
        let seed = from.wrapping_add(index);
        if let Err(failure) = wavec_random::check(seed, target, compiler) {
            println!("seed {seed}: {}", failure.reason);
            counts.failed.fetch_add(1, Relaxed);
            std::fs::create_dir_all(out)?;
            std::fs::write(out.join(format!("{seed}.spv")), failure.trial.spirv())?;
            std::fs::write(out.join(format!("{seed}.txt")), format!("{:?}", failure.trial))?;
        }
        let tried = counts.tried.fetch_add(1, Relaxed) + 1;
        if tried.is_multiple_of(REPORT_EVERY) {
            eprintln!("{tried} of {count}, {} failed, {:.0?}", counts.failed.load(Relaxed), start.elapsed());
        }
    }
    Ok(())
}

fn main() -> std::io::Result<ExitCode> {
    let (arguments, counts, start) = (Arguments::parse(), Counts::default(), Instant::now());
    std::thread::scope(|scope| {
        let jobs: Vec<_> =
            (0..arguments.jobs.get()).map(|_| scope.spawn(|| work(&arguments, &counts, start))).collect();
        jobs.into_iter().try_for_each(|job| job.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })?;
    let (tried, failed) = (counts.tried.into_inner(), counts.failed.into_inner());
    println!("{tried} programs, {failed} failed");
    Ok(if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
