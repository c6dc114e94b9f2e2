#!/usr/bin/env python3
"""Compare the time and memory that wavec takes for the same shaders at two sizes.

Each folder has the output of the stress generator at one scale. Every compilation runs on a 512 KiB stack.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
from pathlib import Path

STACK_BYTES = 512 << 10


def limit_stack() -> None:
    resource.setrlimit(resource.RLIMIT_STACK, (STACK_BYTES, STACK_BYTES))


def measure(wavec: Path, target: str, file: Path) -> tuple[float, float]:
    """The milliseconds of the compilation, and the peak MiB of the process."""
    command = ["time", "--format=%M", os.fspath(wavec), "bench", "--target", target, os.fspath(file)]
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=limit_stack, check=False)
    if done.returncode:
        sys.exit(done.stderr)
    return json.loads(done.stdout)["compile_us"] / 1000, int(done.stderr) / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("small", type=Path)
    parser.add_argument("large", type=Path)
    parser.add_argument("--wavec", type=Path, default=Path("target/release/wavec"))
    parser.add_argument("--target", default="gfx1100")
    parser.add_argument("--runs", type=int, default=10, help="the sizes take turns, and the fastest run counts")
    arguments = parser.parse_args()
    print("| Family | ms | Time | MiB | Memory |\n|---|---|---|---|---|")
    for file in sorted(arguments.small.glob("*.spv")):
        pair = (file, arguments.large / file.name)
        runs = [[measure(arguments.wavec, arguments.target, size) for size in pair] for _ in range(arguments.runs)]
        (small_ms, small_mib), (ms, mib) = (min(size) for size in zip(*runs, strict=True))
        print(f"| `{file.name.split('.')[0]}` | {ms:.1f} | {ms / small_ms:.1f} | {mib:.0f} | {mib / small_mib:.1f} |")


if __name__ == "__main__":
    main()
