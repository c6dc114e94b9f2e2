"""What the waits of a function in LLVM's machine IR ask for."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

NUMBER = " debug-instr-number "
HAS_WAIT_FIELDS = re.compile(r"= (V_INTERP_\w+_inreg\w*|L?DS_(?:PARAM|DIRECT)_LOAD) (.*?), implicit")
DEPENDENCIES = {
    "sa_sdst": 0x1,
    "va_vcc": 0x2,
    "vm_vsrc": 0x1C,
    "hold_cnt": 0x80,
    "va_ssrc": 0x100,
    "va_sdst": 0xE00,
    "va_vdst": 0xF000,
}

Counts = dict[str, int]
"""For each counter, how many operations may still be open."""


def waitcnt_fields(generation: int) -> Counts:
    if generation >= 11:
        return {"expcnt": 0x7, "lgkmcnt": 0x3F0, "vmcnt": 0xFC00}
    return {
        "vmcnt": 0xC00F if generation >= 9 else 0xF,
        "expcnt": 0x70,
        "lgkmcnt": 0x3F00 if generation >= 10 else 0xF00,
    }


def unpack(immediate: int, masks: Counts) -> Counts:
    """A field of all ones waits for nothing."""

    def gathered(mask: int) -> int:
        places = [place for place in range(16) if mask >> place & 1]
        return sum((immediate >> place & 1) << index for index, place in enumerate(places))

    return {name: gathered(mask) for name, mask in masks.items() if ~immediate & mask}


def counts(line: str, generation: int) -> Counts | None:
    """What an instruction waits for, if it does nothing else."""
    opcode, _, operands = line.strip().partition(" ")
    if not opcode.startswith("S_WAIT") or opcode in ("S_WAIT_EVENT", "S_WAIT_IDLE"):
        return None
    immediate = next(int(word) for word in operands.split(", ") if word.lstrip("-").isdigit())
    if opcode == "S_WAITCNT":
        return unpack(immediate, waitcnt_fields(generation))
    if opcode == "S_WAITCNT_DEPCTR":
        return unpack(immediate, DEPENDENCIES)
    names = opcode.lower().split("_")[2:]
    return unpack(immediate, dict(zip(names, [0x3F00, 0x3F][-len(names) :], strict=True)))


def own_counts(line: str) -> Counts:
    """What an interpolation or a parameter load waits for in fields of its own."""
    match = HAS_WAIT_FIELDS.search(line)
    if not match:
        return {}
    opcode, operands = match[1], match[2].split(", ")
    if opcode.startswith("V_"):
        fields = [("expcnt", operands[-1], 7)]
    elif opcode.startswith("LDS"):
        fields = [("va_vdst", operands[-1], 15)]
    else:
        fields = [("va_vdst", operands[-2], 15), ("vm_vsrc", operands[-1], 1)]
    return {name: int(value) for name, value, none in fields if int(value) < none}


@dataclass
class Gap:
    """What stands between two of the listing's instructions that are not waits."""

    waits: Counts = field(default_factory=dict)
    added: list[str] = field(default_factory=list)

    def wait(self, more: Counts) -> None:
        for name, count in more.items():
            self.waits[name] = min(count, self.waits.get(name, count))


def gaps(function: str, generation: int) -> Iterator[tuple[tuple[int, int], Gap]]:
    """The gaps that are not empty, each with its block and the index of the instruction before it."""
    block, previous, gap = -1, "0", None
    for line in function.partition("\nbody:")[2].splitlines()[1:]:
        if line.startswith("    S_WAIT") and (waits := counts(line, generation)) is not None:
            gap = gap or Gap()
            gap.wait(waits)
            continue
        _, is_original, number = line.rpartition(NUMBER)
        if is_original and ("_inreg" in line or "T_LOAD" in line or "M_LOAD" in line):
            gap = gap or Gap()
            gap.wait(own_counts(line))
        if is_original or line.startswith(("  bb.", "...")):
            if gap:
                yield (block, int(previous) - 1), gap
            block, previous, gap = (block, number.partition(" ")[0], None) if is_original else (block + 1, previous, None)
        elif line.strip() and not line.startswith("    successors"):
            gap = gap or Gap()
            gap.added.append(line.strip().partition(", implicit")[0])
