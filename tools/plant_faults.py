#!/usr/bin/env python3
"""Plant faults in the compiler, one at a time, and see that `cargo test` catches each.

A copy of the repository is built once. In it, each expression of faults.toml has a wrong twin, which the
variable PLANTED_FAULT switches on.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SOURCES = Path("crates/wavec/src")
SWITCH = """
#[allow(missing_docs)]
fn is_planted(fault: usize) -> bool {
    static CHOSEN: std::sync::LazyLock<Option<usize>> =
        std::sync::LazyLock::new(|| std::env::var("PLANTED_FAULT").ok()?.parse().ok());
    *CHOSEN == Some(fault)
}
"""


@dataclass
class Fault:
    name: str
    file: str
    right: str
    wrong: str


@dataclass
class Suite:
    name: str
    executable: str
    folder: Path


def plant(faults: list[Fault], sources: Path) -> dict[Path, str]:
    """The text of each file that changes."""
    texts = {sources / "lib.rs": "#![allow(unused_parens)]\n" + (sources / "lib.rs").read_text() + SWITCH}
    for number, fault in enumerate(faults):
        file = sources / fault.file
        text = texts.get(file) or file.read_text()
        if text.count(fault.right) != 1:
            sys.exit(f"{fault.file} has `{fault.right}` {text.count(fault.right)} times, not once")
        twins = f"(if crate::is_planted({number}) {{ {fault.wrong} }} else {{ {fault.right} }})"
        texts[file] = text.replace(fault.right, twins)
    return texts


def build(faults: list[Fault], copy: Path) -> list[Suite]:
    """The test programs of a copy with the faults in it. The slow random programs come last."""
    shutil.rmtree(copy / "crates", ignore_errors=True)
    shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns("target", ".git"), dirs_exist_ok=True)
    for file, text in plant(faults, copy / SOURCES).items():
        file.write_text(text)
    packages = [f"--package={name}" for name in ("wavec", "wavec-cli", "wavec-random")]
    command = ["cargo", "test", "--locked", "--no-run", "--message-format=json-render-diagnostics", *packages]
    built = subprocess.run(command, cwd=copy, stdout=subprocess.PIPE, text=True, check=True)
    suites = [
        Suite(message["target"]["name"], message["executable"], Path(message["manifest_path"]).parent)
        for message in map(json.loads, built.stdout.splitlines())
        if message.get("executable") and message["profile"]["test"]
    ]
    return sorted(suites, key=lambda suite: (suite.folder.name, suite.name != "spirv", suite.name))


def first_failure(suites: list[Suite], fault: str) -> str | None:
    """The first test that fails."""
    for suite in suites:
        environment = os.environ | {"PLANTED_FAULT": fault}
        with subprocess.Popen(
            [suite.executable], cwd=suite.folder, env=environment, stdout=subprocess.PIPE, text=True
        ) as run:
            for line in run.stdout or []:
                if failed := re.match(r"test (\S+) \.\.\. FAILED", line):
                    run.kill()
                    return f"{suite.name}: {failed[1]}"
        if run.returncode:
            sys.exit(f"{suite.name} ended with status {run.returncode}, and no test failed")
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="only see that each fault still has its place")
    parser.add_argument("--only", metavar="WORDS", default="", help="the faults whose names contain these")
    arguments = parser.parse_args()
    faults = [Fault(**row) for row in tomllib.loads((ROOT / "tools/faults.toml").read_text())["fault"]]
    if arguments.check:
        plant(faults, ROOT / SOURCES)
        return
    suites = build(faults, ROOT / "target/planted")
    if failure := first_failure(suites, "none"):
        sys.exit(f"{failure} fails without a fault")
    missed = 0
    for number, fault in enumerate(faults):
        if arguments.only in fault.name:
            failure = first_failure(suites, str(number))
            print(f"| {fault.name} | {failure or 'NOT CAUGHT'} |", flush=True)
            missed += failure is None
    sys.exit(f"{missed} were not caught" if missed else 0)


if __name__ == "__main__":
    main()
