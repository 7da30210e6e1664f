"""Symbolic comparison by math-verify, in helper processes that are killed if they take too long.

math-verify's own time limit works only on the main thread, and SymPy can hang inside one C call.
"""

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
from evalhub.engine.core.events import Transcript
from evalhub.engine.core.options import Options
from evalhub.engine.core.scenario import Row
from evalhub.engine.grading.answers import TAIL, alternatives, claim, last_boxed, marked_answers, quoted, sentences
from evalhub.engine.grading.grader import Grader, Result, failed, passed

PROCESSES = 2
START_SECONDS = 120
_HELPER = Path(__file__).with_name("maths_helper.py")
_MAX_BARE = 200
_MAX_BOXES = 20
_DELIMITED = re.compile(r"\$[^$]+\$|\\[(\[]|\\boxed|\\fbox")
_WORD = re.compile(r"(?<!\S)(?!(?:and|or|pi|sqrt|sin|cos|tan|log|ln)\b)[A-Za-z']{2,}[:,]?(?!\S)(?![^{]*\})")


class Math(Grader):
    """The reply's final answer is mathematically equal to the target."""

    reads_answers = True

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

    def answer_in(self, transcript: Transcript) -> str | None:
        readings = _readings(transcript.output[-TAIL:]) if transcript.output.strip() else None
        return json.dumps(readings) if readings else None

    async def alike(self, one: str, other: str) -> bool:
        try:
            return bool((await self._ask({"others": json.loads(one), "readings": json.loads(other)})).get("equal"))
        except GradingError:
            return False

    async def grade(self, expected: list[str], transcript: Transcript) -> Result:
        outcome = await self._ask({"targets": expected, "readings": _readings(transcript.output[-TAIL:])})
        if outcome.get("error"):
            raise GradingError(outcome["error"])
        if outcome["equal"]:
            return passed(f"The answer {quoted(outcome['answer'])} equals the target.")
        if outcome["answer"] is None:
            return failed("no_answer", "The reply has no mathematical answer.")
        return failed("wrong_answer", f"The answer is {quoted(outcome['answer'])}, not {quoted(expected[0])}.")

    async def _ask(self, question: dict[str, Any]) -> Any:
        async with self._slots:
            helper = self._idle.pop() if self._idle else None
            try:
                if helper is None:
                    # -P keeps the script's folder, whose modules have everyday names, off the import path.
                    helper = await asyncio.create_subprocess_exec(
                        sys.executable, "-P", _HELPER, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, start_new_session=True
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


def _readings(reply: str) -> list[str]:
    """Texts in which math-verify should look for the answer, surest first."""
    if boxes := _last_boxes(reply):
        return [f"\\boxed{{{','.join(boxes)}}}", reply]
    readings = []
    for answer in marked_answers(reply):
        # Line breaks in <answer> tags are only layout.
        for sentence in sentences(answer.replace("\n", " "))[:1]:
            readings += [f"The answer is {claim(sentence)}"] if _DELIMITED.search(sentence) else _bare(sentence)
    if not _DELIMITED.search(reply) and reply.strip():
        readings += _bare(sentences(reply)[-1])
    return [*readings, reply]


def _last_boxes(reply: str) -> list[str]:
    """The last box, and those listed with it as parts of one answer. Any before them are steps or retracted."""
    boxes: list[str] = []
    while len(boxes) < _MAX_BOXES and (box := last_boxed(reply)) is not None:
        reply, _, rest = reply.rpartition("\\boxed{")
        between = rest[len(box) + 1 :]
        listed = re.search(r"\b(?:and|or)\b", between) or not re.search(r"(?<![\\\w])[A-Za-z]{2}|^\W*=", between)
        if boxes and (len(between) > 70 or re.search(r"[.!?:]\s", between) or not listed):
            break
        boxes.insert(0, box)
    return list(dict.fromkeys(boxes))


def _bare(sentence: str) -> list[str]:
    """A sentence's one expression, boxed: without delimiters, math-verify would pick a single number out of it."""
    text = claim(sentence).replace("`", "").strip("* ")
    if len(text) > _MAX_BARE:
        return []
    parts = [part.strip("*, ") for part in _WORD.split(text) if re.search(r"[\d\\+=-]", part)]
    return [f"\\boxed{{{parts[0] if parts else text}}}"] if len(parts) == 1 or (text and " " not in text) else []


async def _read(helper: Process, seconds: float) -> Any:
    assert helper.stdout
    try:
        return json.loads(await asyncio.wait_for(helper.stdout.readline(), seconds))
    except TimeoutError:
        raise GradingError(f"math-verify reached no verdict in {seconds:g} s.") from None
    except ValueError:
        raise GradingError("math-verify's process ended without a verdict.") from None


async def _kill(helper: Process) -> None:
    with suppress(ProcessLookupError):
        helper.kill()
    await helper.communicate()
