//! Compiles damaged copies of modules.

use clap::Parser;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};
use wavec::{Chip, Compiler, ErrorKind, Options};

const TIME_LIMIT: Duration = Duration::from_secs(5);

/// Compiles damaged copies of modules, each for some GPU. Each must give code or be refused, soon and without a panic
#[derive(Parser)]
struct Arguments {
    /// SPIR-V modules, which take turns
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// The first seed
    #[arg(long, default_value_t = 0)]
    from: u64,
    /// How many copies to try
    #[arg(long, default_value_t = 10_000)]
    count: usize,
    /// Where each failure goes, as SEED.spv
    #[arg(long, default_value = "target/damaged")]
    out: PathBuf,
}

fn main() -> std::io::Result<ExitCode> {
    let Arguments { files, from, count, out } = Arguments::parse();
    let modules = files.iter().map(std::fs::read).collect::<Result<Vec<_>, _>>()?;
    let mut compiler = Compiler::new();
    let (mut compiled, mut failed, mut slowest) = (0, 0, Duration::ZERO);
    for seed in (from..).take(count) {
        let options = Options::new(fastrand::Rng::with_seed(seed).choice(Chip::ALL).unwrap_or(&Chip::GFX1100));
        let (module, start) = (wavec_random::damage(&modules[seed as usize % modules.len()], seed), Instant::now());
        let compile = std::panic::AssertUnwindSafe(|| compiler.compile(&module, &options));
        let reason = match std::panic::catch_unwind(compile) {
            Err(_) => {
                compiler = Compiler::new();
                "a panic".into()
            }
            Ok(Err(error)) if error.kind() == ErrorKind::Internal => error.to_string(),
            Ok(_) if start.elapsed() > TIME_LIMIT => format!("it took {:?}", start.elapsed()),
            Ok(result) => {
                slowest = slowest.max(start.elapsed());
                compiled += usize::from(result.is_ok());
                continue;
            }
        };
        println!("seed {seed}: {reason}");
        std::fs::create_dir_all(&out)?;
        std::fs::write(out.join(format!("{seed}.spv")), module)?;
        failed += 1;
    }
    println!("{count} modules, {compiled} compiled, {failed} failed; the slowest of the others took {slowest:.1?}");
    Ok(if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
