"""The `command` grader: the user's own program judges a reply, in a sandbox."""

import asyncio
import os
import secrets
from functools import partial
from typing import Any

from pydantic import Field, field_validator

from evalhub.engine.core.errors import GradingError, InputError, SandboxError
from evalhub.engine.core.events import Transcript
from evalhub.engine.core.options import Options
from evalhub.engine.core.programs import Ending, restricted_environment, words_of
from evalhub.engine.core.scenario import Row
from evalhub.engine.core.text import as_text, clean_text, maybe_json
from evalhub.engine.grading.checkers.command_exits import without_early_exit
from evalhub.engine.grading.checkers.command_needs import Needs
from evalhub.engine.grading.checkers.command_sandbox import SandboxedCommand
from evalhub.engine.grading.grader import Grader, Result, failed, passed
from evalhub.engine.sandboxes.host import absolute_path
from evalhub.engine.sandboxes.sandbox import Limits

NOT_RUN = (126, 127)
"""A shell's statuses for a program that it could not start."""
KILLED = 137
SHOWN = 2000


class Command(Grader):
    """Your own program passes the reply, as a test run does. For the local command line only."""

    needs_target = False
    runs_code = uses_sandbox = True

    class Settings(Options):
        run: str
        timeout: float = Field(60, gt=0, le=86_400)
        parallel: int = Field(os.cpu_count() or 1, ge=1, le=1024)
        pass_env: list[str] = Field(default_factory=list, max_length=100)
        """Environment variables that it is given, beside those that hold no secret."""
        files: list[str] = Field(default_factory=list, max_length=500)
        """Further files and folders that it may read."""
        memory_mb: int = Field(Limits.memory_mb, ge=32, le=2**24)
        proof: bool = False
        """It passes only if it prints the value of EVALHUB_PROOF, to show that it reached its end."""

        @field_validator("files", mode="before")
        @classmethod
        def _one_or_more(cls, value: Any) -> Any:
            return [value] if isinstance(value, str) else value

    def __init__(self, settings: dict[str, Any] | None = None) -> None:
        super().__init__(settings)
        self._words, self._slots = words_of(self.settings.run), asyncio.Semaphore(self.settings.parallel)
        restricted_environment(self.settings.pass_env)  # refuses a variable that is not set, before the run starts
        self._files = [absolute_path(os.path.expanduser(name)) for name in self.settings.files]  # noqa: PTH111
        for name, path in zip(self.settings.files, self._files, strict=True):
            if not name or not os.access(path, os.R_OK):
                raise InputError(f'files: there is no "{name}" that can be read. Write several as ["a.json", "data"].')
        self._preparing = asyncio.Lock()
        self._prepared: tuple[SandboxedCommand, Needs] | None = None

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
        async with self._preparing:
            command, needs = self._prepared = self._prepared or await asyncio.to_thread(self._prepare)
        async with self._slots:
            try:
                result = await self._score(command, rollout, needs)
                if not result.value or self.settings.proof:
                    return result
                return await without_early_exit(result, transcript.output, partial(self._try, command, rollout))
            except SandboxError as error:
                raise GradingError(str(error)) from None

    def _prepare(self) -> tuple[SandboxedCommand, Needs]:
        limits = Limits(memory_mb=self.settings.memory_mb)
        command = SandboxedCommand(self._words, self._files, self.settings.pass_env, limits, self.sandbox)
        return command, Needs(command)

    async def _try(self, command: SandboxedCommand, rollout: dict[str, Any], reply: str) -> Result:
        """The score that another reply would get."""
        said = rollout["output"]
        messages = [each | {"content": reply} if each.get("content") == said else each for each in rollout["messages"]]
        try:
            return await self._score(command, rollout | {"output": reply, "messages": messages})
        except GradingError as error:
            return failed("command_failed", str(error))

    async def _score(self, command: SandboxedCommand, rollout: dict[str, Any], needs: Needs | None = None) -> Result:
        proof = secrets.token_hex(16) if self.settings.proof else ""
        async with command.started(rollout) as run:
            ending = await run.finish(self.settings.timeout, {"EVALHUB_PROOF": proof} if proof else {})
            result = None if ending.status in NOT_RUN else self._result(ending, proof)
            if needs and not (result and result.value == 1):
                await needs.require_met(run, ending, self.settings.timeout)
        if not result:
            raise GradingError(f"The command could not be run (exit status {ending.status}). {_said(ending)}".strip())
        return result

    def _result(self, ending: Ending, proof: str) -> Result:
        is_proven = proof in ending.output
        ending = ending._replace(output=ending.output.replace(proof, "").strip()) if proof else ending
        said = _said(ending)
        if ending.status is None:
            return failed("timeout", f"It was stopped after {self.settings.timeout:g} s. {said}".strip())
        if ending.status:
            cause = f", as when it passes memory_mb ({self.settings.memory_mb})" if ending.status == KILLED else ""
            return failed("command_failed", f"Exit status {ending.status}{cause}. {said}".strip())
        if not is_proven:
            return failed("early_exit", f"Exit status 0, before it had printed EVALHUB_PROOF. {said}".strip())
        last = maybe_json(ending.output.rpartition("\n")[2])
        if not isinstance(last, dict) or "score" not in last:
            return passed(f"Exit status 0. {said}".strip())
        if not isinstance(last["score"], int | float):
            raise GradingError(f"The command's score is not a number: {said}")
        return Result(float(last["score"]), clean_text(as_text(last.get("reason"))), metrics=last.get("metrics") or {})


def _said(ending: Ending) -> str:
    return "\n".join(filter(None, [ending.output, ending.errors]))[-SHOWN:]
