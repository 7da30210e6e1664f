import ast
import asyncio
import os
import re
from typing import Any

from pydantic import Field

from evalhub.engine.core.bodies import TestResult
from evalhub.engine.core.errors import GradingError
from evalhub.engine.core.events import Transcript
from evalhub.engine.core.options import Options
from evalhub.engine.core.scenario import Row
from evalhub.engine.core.text import clean_text, plural, shorten
from evalhub.engine.grading.code import syntax
from evalhub.engine.grading.code.extraction import main_name, program_in
from evalhub.engine.grading.code.problem import Problem, problem_of
from evalhub.engine.grading.code.prompts import read_prompt
from evalhub.engine.grading.code.running import Report, run_job
from evalhub.engine.grading.grader import NO_ANSWER, Grader, Result, failed
from evalhub.engine.sandboxes.choosing import choose_backend
from evalhub.engine.sandboxes.sandbox import Backend

MAX_LISTED = 200
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_NO_VERDICT = {
    "status": "failed",
    "mistake": "tampering",
    "message": "It killed the tests' process, or left it no memory.",
}


class Code(Grader):
    """The reply's Python passes the row's tests, in a sandbox."""

    needs_target = False
    uses_sandbox = True
    reads_answers = True

    class Settings(Options):
        timeout: float = Field(10, ge=0.1, le=600)
        """Seconds of CPU time for the reply's code, over all of a row's tests."""
        memory_mb: int = Field(2048, ge=128, le=65_536)

    def __init__(self, settings: dict[str, Any] | None = None) -> None:
        super().__init__(settings)
        self._slots = asyncio.Semaphore(CORES)
        self._backend: Backend | None = None

    def expect(self, row: Row) -> Problem:
        return problem_of(row)

    async def grade(self, expected: Problem, transcript: Transcript) -> Result:
        async with self._slots:
            try:
                job = self._job(expected, transcript)
            except RecursionError:
                return failed("syntax_error", "Its code is too deeply nested.")
            if isinstance(job, Result):
                return job
            self._backend = self._backend or await asyncio.to_thread(choose_backend, self.sandbox)
            return _result(await run_job(self._backend, job), job["blocks"])

    def answer_in(self, transcript: Transcript) -> str | None:
        """The reply's code without its comments, docstrings, layout and examples."""
        try:
            statements = program_in(transcript.output, read_prompt(transcript.question), ()).statements
            for node in (node for each in statements for node in ast.walk(each)):
                if isinstance(node, syntax.Definition):
                    node.body = [each for each in node.body if not syntax.is_placeholder(each)] or [ast.Pass()]
            return syntax.source_of(statements) or None
        except RecursionError:
            return None

    def _job(self, problem: Problem, transcript: Transcript) -> dict[str, Any] | Result:
        """What the checker is to do, or the result of a reply that has nothing to run."""
        asked = (message.content for message in transcript.messages if message.role != "assistant")
        question, names = "\n".join([problem.question, *asked]), problem.names
        program = program_in(transcript.output, problem.prompt, names)
        if program.syntax_error:
            return failed("syntax_error", f"Its code does not parse: {shorten(program.syntax_error)}")
        if not program.statements:
            return failed(NO_ANSWER, "The reply has no code" + (f" for {' or '.join(names)}." if names else "."))
        code = syntax.source_of(program.statements)
        told = [name for name in names if re.search(rf"\b{name}\b", question)]
        if len(names) == 1 and not _is_named(names[0], question) and names[0] not in syntax.bound(program.statements):
            # The model could not know the name, so its main function is given it.
            code += f"\n{names[0]} = {own}" if (own := main_name(program.statements, question)) else ""
        # Beside a name that the model was told, one that nobody defines is a fault of the tests.
        required = [name for name in names if name in told or name == problem.entry] or names
        seconds = self.settings.timeout
        limits = {"seconds": seconds, "checker_seconds": 2 * seconds + 2, "memory_mb": self.settings.memory_mb}
        entry = problem.entry or "".join(names[:1])
        return problem.job | limits | {"code": code, "names": names, "required": required, "entry": entry}


def _is_named(name: str, question: str) -> bool:
    """Whether a question gives a name as code, and not just as a word, as "add two numbers" does."""
    as_code = rf"\b{name}\(|[`'\"*]{name}\b|\b(?:named|called|function|class) {name}\b"
    return bool(re.search(as_code if name.isalpha() and name.islower() else rf"\b{name}\b", question))


def _result(reports: list[Report], planned: list[str]) -> Result:
    last = reports[-1]
    if "broken" in last:
        raise GradingError(f"The tests cannot be run: {shorten(last['broken'], 400)}.")
    outcomes = [each for each in reports if "status" in each] + [_NO_VERDICT] * (not last.get("is_last"))
    reached = {each.get("test") for each in outcomes}
    tests = [_listed(each) for each in outcomes if each.get("test")]
    tests += [
        TestResult(name=name, status="skipped", message="Not reached.") for name in planned if name not in reached
    ]
    passes = sum(each["status"] == "passed" for each in tests)
    reason = f"{passes:,} of {plural(len(tests), 'test')} passed."
    if len(tests) > MAX_LISTED:
        tests = sorted(tests, key=lambda each: each["status"] != "failed")[:MAX_LISTED]
    failure = next((each for each in outcomes if each["status"] == "failed"), None)
    if not failure and passes and last.get("finished"):
        return Result(1.0, reason, details={"tests": tests})
    if not failure:
        return Result(0.0, f"{reason} None was run.", "wrong_answer", details={"tests": tests})
    said = [
        reason * bool(tests),
        failure.get("test") and f"Failed: {failure['test']}.",
        shorten(failure["message"], 400),
    ]
    return Result(0.0, " ".join(filter(None, said)), failure["mistake"], details={"tests": tests})


def _listed(report: Report) -> TestResult:
    test = TestResult(name=clean_text(report["test"]), status=report["status"])
    return {**test, "message": clean_text(report["message"])} if report.get("message") else test
