//! Tries a range of seeds.

use clap::Parser;
use std::path::PathBuf;
use std::process::ExitCode;

/// Compiles random programs, runs them on the emulator, and compares with an interpreter
#[derive(Parser)]
struct Arguments {
    /// The first seed
    #[arg(long, default_value_t = 0)]
    from: u64,
    /// How many programs to try
    #[arg(long, default_value_t = 10_000)]
    count: u64,
    /// Stops after this many failures
    #[arg(long, default_value_t = 1)]
    failures: usize,
    /// Where each shrunk failure goes, as SEED.spv and SEED.txt
    #[arg(long, default_value = "target/random")]
    out: PathBuf,
}

fn main() -> std::io::Result<ExitCode> {
    let Arguments { from, count, failures, out } = Arguments::parse();
    let compiler = &mut wavec::Compiler::new();
    let (mut tried, mut failed) = (0, 0);
    for seed in (from..).take(count as usize) {
        tried += 1;
        if let Err(failure) = wavec_random::check(seed, compiler) {
            println!("seed {seed}: {}", failure.reason);
            std::fs::create_dir_all(&out)?;
            std::fs::write(out.join(format!("{seed}.spv")), failure.trial.spirv())?;
            std::fs::write(out.join(format!("{seed}.txt")), format!("{:?}", failure.trial))?;
            failed += 1;
            if failed == failures {
                break;
            }
        }
    }
    println!("{tried} programs, {failed} failed");
    Ok(if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
