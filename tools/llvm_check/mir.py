"""Turns listings into functions of LLVM's machine IR."""

import hashlib
import itertools
import os
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
BRANCH = re.compile(r"s_c?branch")
ENDS = ("s_branch", "s_endpgm", "s_setpc")
OPERAND = re.compile(r"<MCOperand (\w+):([^>\n]*)")
# A register has one name in machine IR, and one for each encoding in the assembler.
ENCODING = re.compile(r"_(ci|vi|gfx9plus|gfxpre11|gfx11plus)(?![a-z0-9])")
RETURNS = re.compile(r"\bglc\b|RETURN|_RT\b")
REPEATED = re.compile(r"\(then repeated (\d+) times\)")


class ToolError(Exception):
    """One of LLVM's tools failed."""


def run(command: list[str], text: str = "") -> str:
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise ToolError(f"{command[0]}: status {done.returncode}: {done.stderr[:2000]}")
    return done.stdout


def generation_of(target: str) -> int:
    return int(target.removeprefix("gfx")[:-2])


def templates() -> dict[str, str]:
    """The table that opcodes.cpp prints. It is made once, and kept in the target folder."""
    source = HERE / "opcodes.cpp"
    key = hashlib.sha256(source.read_bytes() + run(["llvm-config-22", "--version"]).encode()).hexdigest()[:12]
    table = Path(os.environ.get("CARGO_TARGET_DIR", HERE.parents[1] / "target")) / f"llvm-opcodes-{key}.tsv"
    if not table.exists():
        table.parent.mkdir(parents=True, exist_ok=True)
        flags = run(["llvm-config-22", "--cxxflags", "--ldflags"]).split()
        libraries = run(["llvm-config-22", "--link-static", "--libs", "amdgpudesc", "amdgpuinfo"]).split()
        with tempfile.TemporaryDirectory(dir=table.parent) as folder:
            run(["g++", str(source), "-o", f"{folder}/opcodes", "-Wl,--gc-sections", *flags, *libraries])
            draft = Path(folder) / "table"
            draft.write_text(run([f"{folder}/opcodes"]))
            draft.replace(table)
    return dict(line.split("\t") for line in table.read_text().splitlines())


@dataclass
class Listing:
    """The instructions of a listing of wavec's or ACO's."""

    name: str
    instructions: list[str]
    lines: list[int]
    labels: dict[str, int]

    @staticmethod
    def parse(name: str, text: str) -> "Listing":
        listing = Listing(name, [], [], {})
        for number, line in enumerate(text.splitlines(), 1):
            word = line.partition(";")[0].strip()
            if word.endswith(":"):
                listing.labels[word[:-1]] = len(listing.instructions)
            elif word.startswith("(") and (repeated := REPEATED.match(word)):
                listing.instructions += listing.instructions[-1:] * int(repeated[1])
                listing.lines += [number] * int(repeated[1])
            elif word[:1].isalpha():
                listing.instructions.append(word)
                listing.lines.append(number)
        if not listing.instructions:
            raise ToolError(f"{name}: there are no instructions")
        return listing


def declarations(listings: list[Listing]) -> str:
    """The start of a file whose functions are shaders, named f0 and so on."""
    exports = (any(text.startswith("exp") for text in listing.instructions) for listing in listings)
    shaders = (f"  define amdgpu_{'ps' if ps else 'cs'} void @f{at}() {{ ret void }}\n" for at, ps in enumerate(exports))
    return "--- |\n" + "".join(shaders) + "...\n"


def memory_operand(text: str) -> str:
    """Our FLAT instructions reach only global memory. Without being told, LLVM assumes LDS too."""
    if not text.startswith("flat_"):
        return ""
    access = "load store" if "atomic" in text else "load" if "load" in text else "store"
    return f" :: ({access} (s32), addrspace 1)"


def operand(kind: str, value: str) -> str:
    if kind == "Reg" and value.startswith("TTMP"):
        # Without its generation, a trap temporary has the number 0 (SIRegisterInfo.td), and so the hazards of s0.
        return "$" + value.lower()
    if kind == "Reg":
        return "$" + ENCODING.sub("", value.lower())
    return value if kind == "Imm" else "0"


class Translator:
    """Has the assembler read each distinct instruction once."""

    def __init__(self, target: list[str], forms: dict[str, str]) -> None:
        self.target, self.forms = target, forms
        self.known: dict[str, str] = {}

    def learn(self, listings: list[Listing]) -> None:
        new = list({text for listing in listings for text in listing.instructions} - self.known.keys())
        output = run(["llvm-mc-22", "-triple=amdgcn", *self.target, "-show-inst"], "\n".join(new) + "\n")
        for text, shown in zip(new, output.split("<MCInst #")[1:], strict=True):
            opcode = shown.split(maxsplit=2)[1].rstrip(">")
            # The assembler leaves out some trailing modifiers that are zero.
            operands = [operand(kind, value) for kind, value in OPERAND.findall(shown)] + ["0"] * 8
            if BRANCH.match(text):
                operands[0] = "%bb.TARGET"
            if text.startswith("image_atomic") and not RETURNS.search(text):
                # The assembler has one opcode for both, in which the data is also the result.
                opcode, operands = re.sub(r"_(?=V\d+_V\d)", "_NORTN_", opcode, count=1), operands[1:]
            # As a return, a jump to other code needs every load to be complete.
            form = self.forms[opcode].format(*operands).replace("S_SETPC_B64 ", "S_SETPC_B64_return ")
            self.known[text] = form.rstrip() + ("" if form.endswith(" ") else ",") + " debug-instr-number "

    def function(self, name: str, listing: Listing) -> str:
        """Instruction N has the debug number N + 1, which tells it from what a pass adds."""
        instructions, count = listing.instructions, len(listing.instructions)
        after_jumps = (at + 1 for at, text in enumerate(instructions) if text.startswith(("s_cbranch", *ENDS)))
        starts = sorted({0, count, *listing.labels.values(), *after_jumps})
        blocks = {start: block for block, start in enumerate(starts)}
        # `failedISel` keeps the verifier away, which would want liveness, and blocks that end as LLVM's do.
        text = [f"---\nname: {name}\nfailedISel: true\nmachineFunctionInfo:\n  isEntryFunction: true\nbody: |"]
        for block, (start, end) in enumerate(itertools.pairwise(starts)):
            body = [f"    {self.known[instructions[at]]}{at + 1}{memory_operand(instructions[at])}" for at in range(start, end)]
            last = instructions[end - 1]
            # With the empty last block as one more successor, no block is a loop's preheader. LLVM would move
            # waits there for speed, and so cover up those that are missing in the loop.
            successors = {blocks[count]} if last.startswith(ENDS) else {blocks[count], block + 1}
            if BRANCH.match(last):
                target = blocks[listing.labels[last.split()[-1]]]
                body[-1] = body[-1].replace("TARGET", str(target))
                successors.add(target)
            text += [f"  bb.{block}:", "    successors: " + ", ".join(f"%bb.{to}" for to in sorted(successors)), *body]
        return "\n".join([*text, f"  bb.{blocks[count]}:", "...\n"])
