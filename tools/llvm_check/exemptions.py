"""The demands of LLVM's that code may leave unmet. Each is checked by the rule that ACO follows on real cards."""

from dataclasses import dataclass

from paths import Instruction, Program, scalars

VECTOR_MEMORY = ("buffer_", "tbuffer_", "image_", "global_", "scratch_", "flat_")
SCALAR_MEMORY = ("s_load", "s_buffer_load")
SAMPLES = ("image_sample", "image_gather", "image_get_lod", "image_msaa")
PARAMETER_LOADS = ("lds_param", "lds_direct", "ds_param", "ds_direct")
COUNTED = {
    "vmcnt": VECTOR_MEMORY,
    "lgkmcnt": ("ds_", "flat_", "s_sendmsg", *SCALAR_MEMORY),
    "dscnt": ("ds_", "flat_"),
}


@dataclass
class Demand:
    """Something that LLVM adds or tightens after the instruction `previous`."""

    program: Program
    previous: int
    what: str

    @property
    def following(self) -> int:
        texts = self.program.listing.instructions
        rest = range(self.previous + 1, len(texts))
        return next((at for at in rest if not texts[at].startswith("s_wait")), len(texts) - 1)

    def __str__(self) -> str:
        listing, at = self.program.listing, self.following
        return f"{listing.name}:{listing.lines[at]}: LLVM wants {self.what} before `{listing.instructions[at]}`"


def overwrites_a_mask(program: Program, write: int) -> bool:
    """On some path, the last VALU instruction to read scalar registers read these as its lane mask."""

    def step(earlier: Instruction, _: None) -> bool | None:
        if not earlier.is_valu or not scalars(earlier.reads):
            return None
        return bool(earlier.mask & program[write].writes)

    is_itself_such_a_read = program[write].is_valu and scalars(program[write].reads)
    return not is_itself_such_a_read and program.finds(write, program.before, None, step)


def is_read_too_early(program: Program, write: int, counter: str) -> bool:
    """On some path, an ALU instruction reads the scalar result before anything has waited for it."""
    written = scalars(program[write].writes)

    def step(later: Instruction, _: None) -> bool | None:
        if later.waits.get(counter) == 0 or later.text.startswith(VECTOR_MEMORY + SCALAR_MEMORY):
            return False
        touched = later.reads | later.writes
        if counter != "sa_sdst":
            # SALU waits by itself for VALU's results, in VCC or in the other SGPRs as its operands need.
            needed = touched & {"vcc"} if counter == "va_vcc" else touched - {"vcc"}
            drains = later.waits.get("va_vdst") == 0 or later.text.startswith(("ds_", "exp"))
            if drains or (later.text.startswith("s_") and needed):
                return False
        elif later.text.startswith(("s_cbranch_scc", "s_cbranch_vcc")):
            return False
        if later.text.startswith("s_setpc") or (later.text.startswith(("s_", "v_")) and later.reads & written):
            return True
        # VALU holds a scalar result back until SALU's are written.
        has_scalar_result = later.is_valu and (scalars(later.writes) or later.text.startswith("v_cmpx"))
        return False if counter == "sa_sdst" and has_scalar_result else None

    return program.finds(write, program.after, None, step)


def overwrites_a_source(program: Program, load: int) -> bool:
    """On some path, a VALU instruction that uses the VGPR of a parameter load can still be running."""
    allowed = program[load].waits.get("va_vdst", 15)

    def step(earlier: Instruction, state: tuple[int, bool]) -> tuple[int, bool] | bool:
        between, is_out_of_order = state[0], state[1] or earlier.is_transcendental
        waits_by_itself = earlier.text.startswith((*VECTOR_MEMORY, "ds_", "exp"))
        if earlier.waits.get("va_vdst") == 0 or (waits_by_itself and not earlier.text.startswith(PARAMETER_LOADS)):
            return False
        if not earlier.is_valu:
            return state
        if (earlier.reads | earlier.writes) & program[load].writes:
            return is_out_of_order or between < allowed
        return between < 14 and (between + 1, is_out_of_order)

    return program.finds(load, program.before, (0, False), step)


def queue(text: str) -> str | None:
    """Loads of one queue write their results in order."""
    if text.startswith(SAMPLES):
        return "sample"
    if text.startswith("image_bvh"):
        return "ray"
    if text.startswith(VECTOR_MEMORY):
        return None if text.startswith("flat_") else "load"
    is_lds = text.startswith("ds_") and not text.startswith(PARAMETER_LOADS) and not text.endswith(" gds")
    return "lds" if is_lds else None


def meets_an_open_load(program: Program, user: int, counter: str) -> bool:
    """On some path, a load can be open that writes a source, or a result in another order than the user does."""
    text, writes, reads = program[user].text, program[user].writes, program[user].reads
    if queue(text) and "_d16" in text and text.count(text.split()[1].rstrip(",")) == 1:
        # It keeps the other half, which to LLVM is a read.
        reads = reads - writes
    # On GFX11.5, a sample can take the path of a plain load.
    own_queue = None if queue(text) == "sample" and program.target.startswith("gfx115") else queue(text)

    def step(earlier: Instruction, open_: tuple[int]) -> tuple[int] | bool:
        """`open_` is how many of the loads before this point can be open, of those that are counted in order."""
        if counter in earlier.waits:
            return earlier.waits[counter] > 0 and (min(open_[0], earlier.waits[counter]),)
        if not earlier.text.startswith(COUNTED[counter]) or earlier.text.startswith(PARAMETER_LOADS):
            return open_
        in_order = queue(earlier.text)
        clashes = earlier.writes & reads or (earlier.writes & writes and (not in_order or in_order != own_queue))
        if clashes and (open_[0] > 0 or not in_order):
            return True
        return (max(open_[0] - 1, 0),) if in_order and (earlier.writes or in_order == "lds") else open_

    return program.finds(user, program.before, (64,), step)


def follows_an_lds_load(program: Program, user: int, counter: str) -> bool:
    """On some path, LDS loads one of its registers and the counter is not drained afterwards."""
    registers = program[user].reads | program[user].writes

    def step(earlier: Instruction, _: None) -> bool | None:
        if earlier.waits.get(counter) == 0:
            return False
        return True if queue(earlier.text) == "lds" and earlier.writes & registers else None

    return program.finds(user, program.before, None, step)


def counter_of(write: Instruction) -> str | None:
    if not scalars(write.writes) or write.text.startswith(SCALAR_MEMORY):
        return None
    return "sa_sdst" if not write.is_valu else "va_vcc" if "vcc" in write.writes else "va_sdst"


def reads_a_stale_mask(program: Program, last: int, counter: str) -> bool:
    """LLVM waits right after the write of a mask, and moves the waits for earlier writes of its block there too."""
    for write in range(last, -1, -1):
        if (write, counter) in program.safe_writes:
            break
        is_counted = counter_of(program[write]) == counter
        if is_counted and overwrites_a_mask(program, write) and is_read_too_early(program, write, counter):
            return True
        if program.before(write) != [write - 1]:
            break
    program.safe_writes.add((last, counter))
    return False


def exemption(demand: Demand) -> str | None:
    """The name of the class that the demand belongs to, if it may stay unmet."""
    program, counter, at = demand.program, demand.what.partition("(")[0], demand.following
    text = program[at].text
    if counter == "va_vdst" and text.startswith(PARAMETER_LOADS):
        return None if overwrites_a_source(program, at) else "parameter loads into an idle VGPR"
    if program.generation == 11 and counter in ("sa_sdst", "va_sdst", "va_vcc"):
        return None if reads_a_stale_mask(program, demand.previous, counter) else "lane masks that are not read stale"
    if counter in ("lgkmcnt", "dscnt") and follows_an_lds_load(program, at, counter):
        return None if meets_an_open_load(program, at, counter) else "LDS loads that finish in order"
    if counter == "vmcnt" and queue(text) and program[at].writes:
        return None if meets_an_open_load(program, at, counter) else "vector loads that overwrite in order"
    return None
