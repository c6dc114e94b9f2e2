#!/usr/bin/env python3
"""Has LLVM's passes look for waits and hazard remedies that listings lack. See docs/testing.md."""

import argparse
import functools
import os
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from exemptions import Demand, exemption
from mir import Listing, ToolError, Translator, declarations, generation_of, run, templates
from paths import Program
from waits import Gap, gaps

PASSES = "si-insert-waitcnts,post-RA-hazard-rec,amdgpu-wait-sgpr-hazards"
BATCH_BYTES = 4 << 20


class Checker:
    def __init__(self, target: str, wave: int) -> None:
        self.target, self.generation = target, generation_of(target)
        self.options = [f"-mcpu={target}", f"-mattr=+wavefrontsize{wave}"]
        if self.generation in (8, 9, 10):
            # Graphics drivers do not replay memory operations after a page fault.
            self.options.append("-mattr=-xnack")
        if self.generation < 10:
            # Otherwise LLVM drains all counters before each barrier, for the sake of a trap handler.
            self.options.append("-mattr=+back-off-barrier")
        if self.generation >= 11:
            self.options.append("-mattr=+real-true16")
        self.translator = Translator(self.options, templates())

    def demands(self, listings: list[Listing]) -> Iterator[Demand]:
        """All that LLVM adds or tightens."""
        self.translator.learn(listings)
        before = [self.translator.function(f"f{index}", listing) for index, listing in enumerate(listings)]
        # Without optimization, the passes add only what they hold to be necessary.
        command = ["llc-22", "-mtriple=amdgcn", *self.options, "-O0", f"-run-pass={PASSES}", "-simplify-mir", "-x=mir"]
        after = run(command, declarations(listings) + "".join(before)).split("\nname: ")[1:]
        for listing, ours, theirs in zip(listings, before, after, strict=True):
            had = dict(gaps(ours, self.generation))
            program = Program(listing, self.translator.known, self.target)
            for (block, previous), gap in gaps(theirs, self.generation):
                waits = had.get((block, previous), Gap()).waits
                wanted = [f"{name}({count})" for name, count in gap.waits.items() if count < waits.get(name, 64)]
                yield from (Demand(program, previous, what) for what in wanted + gap.added)


@functools.cache
def checker(target: str, wave: int) -> Checker:
    return Checker(target, wave)


def check(target: str, wave: int, files: list[Path]) -> tuple[int, list[str], list[str]]:
    """The number of instructions, the faults, and the exemption that covers each other demand."""
    listings = [Listing.parse(str(file), file.read_text()) for file in files]
    faults, exempt = [], []
    for demand in checker(target, wave).demands(listings):
        if name := exemption(demand):
            exempt.append(name)
        else:
            faults.append(str(demand))
    return sum(len(listing.instructions) for listing in listings), faults, exempt


def batches(files: list[Path]) -> Iterator[list[Path]]:
    batch, size = [], 0
    for file in files:
        batch.append(file)
        size += file.stat().st_size
        if size >= BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Exit status: 0 nothing lacks, 1 faults, 2 no result.")
    parser.add_argument("--target", required=True, metavar="GPU", help="such as gfx1100")
    parser.add_argument("--wave", type=int, choices=[32, 64], default=64)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("listings", nargs="+", type=Path, metavar="LISTING")
    arguments = parser.parse_args()
    try:
        templates()
        with ProcessPoolExecutor(arguments.jobs) as pool:
            job = functools.partial(check, arguments.target, arguments.wave)
            results = list(pool.map(job, batches(arguments.listings)))
    except (ToolError, OSError) as error:
        print(error, file=sys.stderr)
        return 2
    faults = [fault for _, faults, _ in results for fault in faults]
    exempt = [name for _, _, names in results for name in names]
    print(*faults, sep="\n", end="\n" if faults else "")
    print(
        f"{arguments.target}, wave{arguments.wave}: {len(arguments.listings)} listings,",
        f"{sum(count for count, _, _ in results)} instructions, {len(faults)} faults",
        *(f"\n  exempt: {exempt.count(name)} {name}" for name in sorted(set(exempt))),
    )
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
