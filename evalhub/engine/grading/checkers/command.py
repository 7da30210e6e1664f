import asyncio
import os
import tempfile
from pathlib import Path
from typing import Any

from pydantic import Field

from evalhub.engine.core.errors import GradingError
from evalhub.engine.core.events import Transcript
from evalhub.engine.core.options import Options
from evalhub.engine.core.programs import Ending, restricted_environment, run_program, words_of
from evalhub.engine.core.scenario import Row
from evalhub.engine.core.text import as_text, clean_text, dumps, maybe_json
from evalhub.engine.grading.grader import Grader, Result, failed, passed

NOT_RUN = (126, 127)
"""A shell's statuses for a program that it could not start."""
SHOWN = 2000


class Command(Grader):
    """Your own program passes the reply, as a test run does. For the local command line only."""

    needs_target = False
    runs_code = True

    class Settings(Options):
        run: str
        timeout: float = Field(60, gt=0, le=86_400)
        parallel: int = Field(os.cpu_count() or 1, ge=1, le=1024)
        pass_env: list[str] = Field(default_factory=list, max_length=100)
        """Environment variables that it is given, beside those that hold no secret."""

    def __init__(self, settings: dict[str, Any] | None = None) -> None:
        super().__init__(settings)
        self._words, self._slots = words_of(self.settings.run), asyncio.Semaphore(self.settings.parallel)
        self._environment = restricted_environment(self.settings.pass_env)

    def expect(self, row: Row) -> Row:
        return row

    async def grade(self, expected: Row, transcript: Transcript) -> Result:
        rollout = {
            "id": expected.id,
            "input": expected.scenario.question,
            "choices": expected.scenario.choices,
            "target": expected.scenario.target,
            "metadata": expected.metadata,
            "output": transcript.output,
            "messages": [message.to_dict(native=False) for message in transcript.messages],
        }
        async with self._slots:
            with tempfile.TemporaryDirectory(prefix="evalhub-", ignore_cleanup_errors=True) as folder:
                (path := Path(folder, "rollout.json")).write_text(dumps(rollout), encoding="utf-8")
                variables = {"EVALHUB_ROLLOUT": str(path), "EVALHUB_SCRATCH": folder}
                seconds = self.settings.timeout
                ending = await run_program(self._words, transcript.output, seconds, variables, self._environment)
        return self._result(ending)

    def _result(self, ending: Ending) -> Result:
        said = "\n".join(filter(None, [ending.output, ending.errors]))[-SHOWN:]
        if ending.status is None:
            return failed("timeout", f"It was stopped after {self.settings.timeout:g} s. {said}".strip())
        if ending.status in NOT_RUN:
            raise GradingError(f"The command could not be run (exit status {ending.status}). {said}".strip())
        if ending.status:
            return failed("command_failed", f"Exit status {ending.status}. {said}".strip())
        last = maybe_json(ending.output.rpartition("\n")[2])
        if not isinstance(last, dict) or "score" not in last:
            return passed(f"Exit status 0. {said}".strip())
        if not isinstance(last["score"], int | float):
            raise GradingError(f"The command's score is not a number: {said}")
        return Result(float(last["score"]), clean_text(as_text(last.get("reason"))), metrics=last.get("metrics") or {})
