"""Walks along the paths of a listing."""

import re
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from mir import BRANCH, ENDS, Listing, generation_of
from waits import counts, own_counts

REGISTER = re.compile(r"[sv]gpr\d+|vcc")
READS_MASK = re.compile(r"\bV_(CNDMASK|ADDC|SUBB|DIV_FMAS)")
TRANSCENDENTAL = re.compile(r"\bV_(S_)?(EXP|LOG|RCP|RSQ|SQRT|SIN|COS)_")

State = TypeVar("State", bound=Hashable)


@dataclass
class Instruction:
    text: str
    writes: set[str]
    reads: set[str]
    mask: set[str]
    waits: dict[str, int]
    is_transcendental: bool

    @property
    def is_valu(self) -> bool:
        return self.text.startswith("v_")


def scalars(registers: set[str]) -> set[str]:
    return {register for register in registers if not register.startswith("vgpr")}


class Program:
    """A listing with its machine IR, to walk along its paths."""

    def __init__(self, listing: Listing, forms: dict[str, str], target: str) -> None:
        self.listing, self.forms, self.target, self.generation = listing, forms, target, generation_of(target)
        self.safe_writes: set[tuple[int, str]] = set()
        self.instructions: dict[int, Instruction] = {}

    def __getitem__(self, at: int) -> Instruction:
        if at not in self.instructions:
            text = self.listing.instructions[at]
            form = self.forms[text]
            results, _, sources = form.rpartition(" = ")
            operands = sources.split(", ")
            written = results + " ".join(operand for operand in operands if operand.startswith("implicit-def"))
            read = [set(REGISTER.findall(operand)) for operand in operands if not operand.startswith("implicit-def")]
            masks = [registers for registers in read if scalars(registers)][-1:] if READS_MASK.search(form) else []
            self.instructions[at] = Instruction(
                text,
                set(REGISTER.findall(written)),
                set().union(*read),
                set().union(*masks),
                counts(form, self.generation) or own_counts(form),
                bool(TRANSCENDENTAL.search(form)),
            )
        return self.instructions[at]

    def after(self, at: int) -> list[int]:
        text, count = self.listing.instructions[at], len(self.listing.instructions)
        targets = [self.listing.labels[text.split()[-1]]] if BRANCH.match(text) else []
        return [to for to in targets + ([] if text.startswith(ENDS) else [at + 1]) if to < count]

    @cached_property
    def branches_to(self) -> dict[int, list[int]]:
        sources: dict[int, list[int]] = {}
        for at, text in enumerate(self.listing.instructions):
            if BRANCH.match(text):
                sources.setdefault(self.listing.labels[text.split()[-1]], []).append(at)
        return sources

    def before(self, at: int) -> list[int]:
        falls_through = at > 0 and not self.listing.instructions[at - 1].startswith(ENDS)
        return self.branches_to.get(at, []) + ([at - 1] if falls_through else [])

    def finds(
        self,
        start: int,
        neighbours: Callable[[int], Iterable[int]],
        state: State,
        step: Callable[[Instruction, State], State | bool],
    ) -> bool:
        """Whether `step` says True on some path from `start`. False ends a path, and anything else is its state."""
        work, seen = [(start, state)], set()
        while work:
            origin, state = work.pop()
            for at in neighbours(origin):
                outcome = step(self[at], state)
                if outcome is True:
                    return True
                if outcome is not False and (at, outcome) not in seen:
                    seen.add((at, outcome))
                    work.append((at, outcome))
        return False
