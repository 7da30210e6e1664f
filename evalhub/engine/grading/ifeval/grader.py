import asyncio

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.events import Transcript
from evalhub.engine.core.scenario import Row
from evalhub.engine.core.text import plural
from evalhub.engine.formats.cells import flat_metadata, structure_in
from evalhub.engine.grading.grader import Grader, Result
from evalhub.engine.grading.ifeval.instructions import Check, check_for

Instructions = list[tuple[str, Check]]


class IFEval(Grader):
    """The reply follows each of the row's IFEval instructions, such as a word limit or a format."""

    needs_target = False

    def expect(self, row: Row) -> Instructions:
        columns = {name.lower(): value for name, value in flat_metadata(row.metadata).items()}
        kinds, arguments = (structure_in(columns.get(name)) for name in ("instruction_id_list", "kwargs"))
        if not kinds or not isinstance(kinds, list):
            raise InputError('the ifeval grader needs "instruction_id_list", a list such as ["punctuation:no_comma"].')
        arguments = arguments or [{}] * len(kinds)
        is_paired = isinstance(arguments, list) and len(arguments) == len(kinds)
        if not is_paired or not all(isinstance(each, dict | None) for each in arguments):
            raise InputError(f'"kwargs" should list an object for each of its {plural(len(kinds), "instruction")}.')
        return [(kind, check_for(kind, each or {})) for kind, each in zip(kinds, arguments, strict=True)]

    async def grade(self, expected: Instructions, transcript: Transcript) -> Result:
        return await asyncio.to_thread(_result, expected, transcript.output)


def _result(instructions: Instructions, reply: str) -> Result:
    strict = [bool(reply.strip()) and check(reply) for _, check in instructions]
    variants = [] if all(strict) else _loose_variants(reply)
    loose = [is_met or any(map(check, variants)) for is_met, (_, check) in zip(strict, instructions, strict=True)]
    missed = [(kind, loosely) for (kind, _), met, loosely in zip(instructions, strict, loose, strict=True) if not met]
    reason = f"It follows {sum(strict)} of {plural(len(strict), 'instruction')}."
    if missed:
        reason += f" Not followed: {', '.join(kind + ' (but loosely)' * loosely for kind, loosely in missed)}."
    metrics: dict[str, tuple[float, float]] = {}
    for name, verdicts in (("strict", strict), ("loose", loose)):
        metrics |= {f"prompt_{name}": (all(verdicts), 1), f"instruction_{name}": (sum(verdicts), len(verdicts))}
    mistake = missed[0][0].partition(":")[2] if missed else ""
    return Result(float(not missed), reason, mistake, details={"strict": strict, "loose": loose}, metrics=metrics)


def _loose_variants(reply: str) -> list[str]:
    """The reply less its first line, its last, or both, and each of those and the whole without asterisks."""
    lines = reply.split("\n")
    texts = [reply, *("\n".join(kept).strip() for kept in (lines[1:], lines[:-1], lines[1:-1]))]
    variants = dict.fromkeys([*texts, *(text.replace("*", "") for text in texts)])
    return [text for text in variants if text.strip() and text != reply]
