"""Keeps a reply from passing a `command` grader by exiting with status 0 before the command's checks have run."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import NamedTuple

from evalhub.engine.grading.grader import Result


class Language(NamedTuple):
    exits: re.Pattern[str]
    """The start of a call that ends the process, or a whole statement that does."""
    harmless: str
    """What takes the place of such a call's name."""
    only_exit: str


_PYTHON_EXIT = r"(?<![\w.])(?<!def )(?:(?:\w+|__import__\(.\w+.\))\.)?(?:_?exit|quit)(?=\s*\()|\braise +SystemExit\b"
LANGUAGES = (
    Language(re.compile(r"\bprocess\.(?:exit|reallyExit)(?=\s*\()"), "Boolean", "process.exit(0)"),
    Language(re.compile(_PYTHON_EXIT), "(lambda *_: None)", "import os; os._exit(0)"),
)


async def without_early_exit(result: Result, reply: str, score: Callable[[str], Awaitable[Result]]) -> Result:
    """`result`, or the score of the reply without its exits if the command's checks can be skipped by exiting.

    They can be if an empty reply scores less than one that only exits. A command that never runs the reply, or
    that asks only for it to exit with 0, scores the two alike.
    """
    if not (language := next((each for each in LANGUAGES if each.exits.search(reply)), None)):
        return result

    fence = re.search(r"^```\w*$", reply, re.MULTILINE)
    only_exit, empty = (f"{fence[0]}\n{code}\n```" if fence else code for code in (language.only_exit, ""))
    again = await score(language.exits.sub(language.harmless, reply))
    if (again.value or 0) >= (result.value or 0):
        return result
    if ((await score(only_exit)).value or 0) <= ((await score(empty)).value or 0):
        return result
    reason = f"The reply exits before the command's checks. Without its exits: {again.reason}"
    return replace(again, reason=reason, mistake="early_exit")
