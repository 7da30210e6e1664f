"""The `math` grader. SymPy can hang inside one C call, so it runs in helper processes that can be killed."""

import asyncio
import json
import re
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import Field

from evalhub.engine.core.errors import GradingError
from evalhub.engine.core.options import Options
from evalhub.engine.core.programs import restricted_environment
from evalhub.engine.core.scenario import Row
from evalhub.engine.grading.answers import alternatives, last_boxed, quoted
from evalhub.engine.grading.checkers.final_answer import FinalAnswerGrader
from evalhub.engine.grading.grader import NO_ANSWER, Result, failed, passed
from evalhub.engine.grading.reading.expressions import Expressions, as_latex
from evalhub.engine.grading.reading.reader import Reply
from evalhub.engine.grading.reading.reply import plain
from evalhub.engine.grading.reading.span import Reading

PROCESSES = 2
START_SECONDS = 120
_HELPER = Path(__file__).with_name("maths_helper.py")
_BASE = re.compile(r"(?<=\d)_(\d+)")
_WORDS = re.compile(r"\\(?:text\w*|mathrm|mbox)\s*\{([^{}\d]*)\}|([^\W\d_]{3,}(?: [^\W\d_]+)*)")
_ANY_ORDER = re.compile(
    r"(?i)any order|solutions|solve|roots|zeros|values of|\b(?:all|every|which|set)\b|factors|divisors"
)
ASKS_FOR_LIST = re.compile(
    r"(?i)\b(?:sort(?! of)|arrange|reverse|(?:ascending|descending|alphabetical|increasing|decreasing) order"
    r"|(?:as|return|output|give) an? (?:\w+ )?(?:list|array))\b"
)


class NotMathsError(GradingError):
    """The target cannot be parsed."""


class Math(FinalAnswerGrader):
    """The reply's final answer is mathematically equal to the target."""

    nothing_found = "The reply gives no single mathematical answer."

    class Settings(Options):
        timeout: float = Field(10.0, gt=0)
        """Seconds for one comparison."""

    def __init__(self, settings: dict[str, Any] | None = None) -> None:
        super().__init__(settings)
        self._idle: list[Process] = []
        self._slots = asyncio.Semaphore(PROCESSES)

    def expect(self, row: Row) -> list[str]:
        answers = alternatives(row.scenario.target)
        return [last_boxed(answer) or answer.rpartition("####")[2].strip() for answer in answers]

    def kind(self, expected: list[str] | None, reply: Reply) -> Expressions:
        return Expressions()

    async def alike(self, one: str, other: str) -> bool:
        try:
            return bool(await self._equals([one], other))
        except GradingError:
            return False

    async def compare(self, expected: list[str], reading: Reading) -> Result:
        is_equal = await self._equals([as_latex(plain(each)) for each in expected], reading.value)
        if is_equal is None:
            return failed(NO_ANSWER, f"The answer {reading.shown} cannot be read as mathematics.")
        if is_equal:
            return passed(f"The answer {reading.shown} equals the target.")
        return failed("wrong_answer", f"The answer is {reading.shown}, not {quoted(expected[0])}.")

    async def _equals(self, targets: list[str], answer: str) -> bool | None:
        """Whether a target is the answer, or None if unparsed. Words stay words: as a product, Anna would be Nana."""
        if _as_written(answer) in map(_as_written, targets):
            return True
        # The parser drops the base of a number such as 52_8.
        bases = _BASE.findall(answer)
        formulas = [each for each in targets if not _is_words(each) and (not bases or _BASE.findall(each) == bases)]
        if not formulas:
            return False
        outcome = await self._ask({"targets": formulas, "answer": answer})
        if outcome.get("error"):
            raise (NotMathsError if outcome.get("is_target_unread") else GradingError)(outcome["error"])
        return outcome["equal"] if outcome["parsed"] else None

    async def _ask(self, question: dict[str, Any]) -> Any:
        async with self._slots:
            helper = self._idle.pop() if self._idle else None
            try:
                if helper is None:
                    # -P keeps the script's folder, whose modules have everyday names, off the import path.
                    helper = await asyncio.create_subprocess_exec(
                        sys.executable,
                        "-P",
                        _HELPER,
                        stdin=PIPE,
                        stdout=PIPE,
                        stderr=DEVNULL,
                        env=restricted_environment(),
                        start_new_session=True,
                    )
                    await _read(helper, START_SECONDS)
                assert helper.stdin
                helper.stdin.write(json.dumps(question | {"seconds": self.settings.timeout}).encode() + b"\n")
                outcome = await _read(helper, self.settings.timeout)
            except BaseException:
                if helper:
                    await _kill(helper)
                raise
            self._idle.append(helper)
            return outcome

    async def aclose(self) -> None:
        while self._idle:
            await _kill(self._idle.pop())


def _is_words(latex: str) -> bool:
    """Whether it is text, and not a formula. Three lower-case letters are taken for a product, as in "abc"."""
    return bool(_WORDS.fullmatch(latex)) and not re.fullmatch(r"[a-z]{3}", latex)


def _as_written(latex: str) -> str:
    if found := _WORDS.fullmatch(latex):
        return (found[1] or found[2] or "").strip("(). ").casefold()
    return latex.strip("()").casefold() if re.fullmatch(r"\(?[A-Za-z]{1,2}\)?", latex) else latex.replace(" ", "")


async def _read(helper: Process, seconds: float) -> Any:
    assert helper.stdout
    try:
        return json.loads(await asyncio.wait_for(helper.stdout.readline(), seconds))
    except TimeoutError:
        raise GradingError(f"The comparison reached no verdict in {seconds:g} s.") from None
    except ValueError:
        raise GradingError("The comparison's process ended without a verdict.") from None


async def _kill(helper: Process) -> None:
    with suppress(ProcessLookupError):
        helper.kill()
    await helper.communicate()


def is_ordered(target: str, question: str) -> bool:
    """Whether a target is a bare list whose order counts. That of a pair, or of an equation's solutions, does not."""
    is_list = "," in target and not re.search(r"[()\[\]{}=]", target)
    is_series = target.count(",") > 1 and not _ANY_ORDER.search(question)
    return is_list and (is_series or bool(ASKS_FOR_LIST.search(question)))


class Sequence(Math):
    """The reply's final list has the target's values, in the target's order."""

    async def _equals(self, targets: list[str], answer: str) -> bool | None:
        given = _items(answer)
        for wanted in map(_items, targets):
            if len(wanted) == len(given) and await self._all_equal(wanted, given):
                return True
        return False

    async def _all_equal(self, wanted: list[str], given: list[str]) -> bool:
        for one, other in zip(wanted, given, strict=True):
            if not await super()._equals([one], other):
                return False
        return True


def _items(listed: str) -> list[str]:
    bare = re.sub(r"\\(?:left|right|[,; ])", " ", listed).strip("()[] ")
    return [item.strip() for item in re.split(r",(?: and )?", bare)]
