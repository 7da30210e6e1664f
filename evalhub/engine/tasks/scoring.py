"""Deciding whether a failure is the agent's, with the task's own solution as the control.

A guard may withhold what a task needs, and tests may fail for reasons of their own. So when an agent fails, the
solution is tried once in a sandbox of its own. What that needs to pass, the agent is given too. Where that meets the
same trouble, the rollout is an error, and where it does not, the agent scores 0.
"""

import asyncio
import re
import time
from collections import OrderedDict
from contextlib import aclosing, suppress
from dataclasses import dataclass, replace
from weakref import WeakValueDictionary

from evalhub.engine.core.errors import InputError, SandboxError
from evalhub.engine.core.text import shorten
from evalhub.engine.tasks import access, harness
from evalhub.engine.tasks.testing import BROKEN, NO_REWARD, TestRun
from evalhub.engine.tasks.trial import SOLUTION_SECONDS, SOLVE, Trial
from evalhub.engine.tasks.verifying import Needs, verify
from evalhub.engine.tasks.work import has_processes

MAX_REMEMBERED = 2000
FRESH_SECONDS = 60
"""How long a control run tells how the network and the machine are now."""
SOLUTION_OUTPUT_BYTES = 16_000
USE_CONTAINER = "Run it with --sandbox container."
_LACKING = re.compile(r"[\w.-]{1,80}: (command )?not found|No module named '?[\w.]{1,80}'?|Read-only file system")
_OF_PROCESSES = re.compile(
    rb"(?m)^[^#\n]*(\b(pgrep|pidof|kill -0|ps (aux|-[a-z]+)|process_iter|pid_exists|AF_UNIX|tmux)\b|--unix-socket)"
)
_EXITS_ON_FAILURE = re.compile(rb"(?m)^(set|#!\S+) +(-\w*e|-o errexit)")
_STARTS_ONE = re.compile(rb"\$!|\bPopen\b")
_LACKS_RUNNER = re.compile(
    r"\b(pytest|uvx?|curl|pip3?|python3?): (command )?not found|No module named '?(pytest|pip)\b"
)


@dataclass(frozen=True)
class Control:
    """What a step's tests give for the task's own solution, or with none, for doing nothing."""

    run: TestRun
    needs: Needs
    is_solution: bool
    lacking: str = ""
    """The words in which the solution or its tests missed a program or a module."""

    @property
    def age(self) -> float:
        return time.monotonic() - self.run.ended_at

    @property
    def passes(self) -> bool:
        return self.is_solution and self.run.reward > 0


_controls = OrderedDict[str, Control]()
_locks = WeakValueDictionary[tuple[int, str], asyncio.Lock]()


def has_solution(trial: Trial) -> bool:
    """Whether every step so far has a solution that can be run."""
    with suppress(InputError):
        access.filled(trial.task.solution_variables, trial.options.pass_env)
        return all(step.solution for step in trial.task.steps[: trial.number + 1])
    return False


async def control_for(trial: Trial, is_fresh: bool = False) -> Control:
    """The control of the present step, which rollouts of one task share. One that met trouble is soon run again."""
    options = trial.options
    key = repr((trial.task, trial.number, trial.backend.name, options.network == "none", options.pass_env))
    key += "".join(each.digest for step in trial.task.steps for each in (step.tests, step.solution) if each)
    async with _locks.setdefault((id(asyncio.get_running_loop()), key), asyncio.Lock()):
        known = _controls.get(key)
        is_settled = (
            known and not is_fresh and (known.run.is_full or not (known.run.trouble or known.run.failed_download))
        )
        if not known or (known.age > FRESH_SECONDS and not is_settled):
            _controls[key] = known = await _run_control(trial)
        _controls.move_to_end(key)
        if len(_controls) > MAX_REMEMBERED:
            _controls.popitem(last=False)
        return known


async def _run_control(like: Trial) -> Control:
    """Try the guards in full, then without those that the solution met, then the same in place."""
    is_solution = has_solution(like)
    async with aclosing(_Tries(like, is_solution)) as tries:
        best = first = await tries.next(Needs())
        ways = [Needs(first.run.withheld), Needs(in_place=True), Needs(first.run.withheld, in_place=True)]
        for needs in dict.fromkeys(ways if is_solution else ()):
            if needs != Needs() and not best.run.is_full:
                best = _better(best, await tries.next(needs))
        if best is first:
            return best
        # A solution that fails by chance must not cost a task its guards.
        return _better(await tries.next(Needs()), best)


def _better(guarded: Control, other: Control) -> Control:
    """The second, only if it passes where the first does not."""
    return other if (other.run.is_full, other.passes) > (guarded.run.is_full, guarded.passes) else guarded


@dataclass
class _Tries:
    """Runs of one step's tests on the control. They share a sandbox for as long as they leave it as it was."""

    like: Trial
    is_solution: bool
    trial: Trial | None = None
    printed: str = ""
    is_spoiled: bool = False

    async def next(self, needs: Needs) -> Control:
        if not self.trial or self.is_spoiled or await has_processes(self.trial.sandbox):
            await self.aclose()
            self.trial = Trial(self.like.task, self.like.backend, self.like.options, is_oracle=self.is_solution)
            self.printed = await _play(self.trial, self.like.number)
        self.is_spoiled = needs.in_place
        return _control_from(await _attempt(self.trial, needs), needs, self.is_solution, self.printed)

    async def aclose(self) -> None:
        if self.trial:
            await self.trial.aclose()


def _control_from(run: TestRun, needs: Needs, is_solution: bool, printed: str) -> Control:
    lacking, runner = _LACKING.search(f"{printed}\n{run.output}"), _LACKS_RUNNER.search(run.output)
    if needs == Needs():  # no rollout will show it, so little of it is kept
        run = replace(run, output=runner[0] if runner else "", tests=[], changes=[])
    return Control(run, needs, is_solution, lacking[0] if lacking else "")


async def _play(trial: Trial, number: int) -> str:
    """Carry a new trial through the agent's turn in this step. Returns what the solution printed."""
    printed = ""
    while trial.number < number:
        await (trial.begin_step() if trial.number >= 0 else trial.start())
        if trial.is_oracle:
            await trial.put_solution()
            seconds = trial.step.agent.seconds or SOLUTION_SECONDS
            finished = await trial.run(harness.script_command(SOLVE), seconds, SOLUTION_OUTPUT_BYTES)
            printed += harness.text_of(finished.output)
    return printed


async def _attempt(trial: Trial, needs: Needs) -> TestRun:
    """Verify, and once more if a sandbox fails. A second failure may be the agent's doing, so it is not raised."""
    with suppress(SandboxError):
        return await verify(trial, needs)
    try:
        return await verify(trial, needs)
    except SandboxError as error:
        await harness.try_script(trial.sandbox, "")  # this raises if the sandbox has ended, which no command causes
        return TestRun(trouble=BROKEN, fault=f"The tests could not be run. {error}")


async def require_sound_stand_in(trial: Trial) -> None:
    """Refuse a task whose Dockerfile the stand-in could not follow, unless its solution passes there all the same."""
    if not (failed := trial.sandbox.failed_steps):
        return
    last = replace(trial, number=len(trial.task.steps) - 1)
    why = "it has no solution to show that it works without" if not has_solution(last) else ""
    for number in range(0 if why else len(trial.task.steps)):
        if not (await control_for(replace(trial, number=number))).run.is_full:
            why = "its own solution does not pass without"
    if why:
        raise SandboxError(
            f'{trial.backend.name} could not carry out "{shorten(failed[0])}" of this task\'s image, and {why} that. '
            + USE_CONTAINER
        )


async def failed_step(trial: Trial, error: SandboxError) -> TestRun:
    """The result of a later step that could not begin. It raises unless the control can begin that step."""
    if (await control_for(trial)).run.trouble == BROKEN:
        raise error
    return TestRun(trouble=BROKEN, fault=f"The step could not begin after what the agent had done. {error}")


async def scored(trial: Trial, has_acted: bool) -> tuple[TestRun, Control | None]:
    """Run the present step's tests. Raises `SandboxError` if they fail for a reason that is not the agent's."""
    if not trial.is_guarded:
        return await _attempt(trial, Needs()), None
    is_solvable, control = has_solution(trial), None
    # A first try could change the state of a live server, so then the way to test must be known beforehand.
    if is_solvable and not trial.is_oracle and await has_processes(trial.sandbox):
        control = await _control_if_any(trial)
    needs = control.needs if control else Needs()
    if not is_solvable and _looks_at_processes(trial) and await has_processes(trial.sandbox):
        needs = Needs(in_place=True)
    run = await _attempt(trial, needs)
    if run.is_full and (trial.is_oracle or not run.doubt):
        return run, control
    has_acted = has_acted or bool(run.changes)
    is_troubled = bool(run.trouble or (not run.is_full and (run.failed_download or _LACKS_RUNNER.search(run.output))))
    if is_troubled:
        control = await control_for(trial) if is_solvable or has_acted else Control(run, needs, is_solution=False)
    elif is_solvable and (has_acted or run.is_full):
        control = await _control_if_any(trial)
    if control and run.failed_download and not run.is_full and not control.run.failed_download:
        control = await control_for(trial, is_fresh=True)
        run = await _attempt(trial, needs) if not control.run.failed_download else run
    if control and control.is_solution and control.needs != needs and not run.is_full:
        if trial.is_oracle and await has_processes(trial.sandbox):
            run = control.run
        elif control.needs.in_place or control.needs.allowed & run.withheld:
            run = await _attempt(trial, control.needs)
    is_usual = trial.is_oracle or (control and control.passes and control.run.doubt == run.doubt)
    if run.is_full and run.doubt and not is_usual:
        run.fault = f"The reward is not counted: {run.doubt}."
    if control and not run.is_full and (reason := _harness_failure(trial, run, control)):
        raise SandboxError(reason)
    return run, control


def _looks_at_processes(trial: Trial) -> bool:
    """Whether the tests look for a process or a Unix socket, which only the agent's own sandbox could show them."""
    files = (data for name, data in trial.tests[trial.number].items() if name.endswith((".sh", ".py")))
    # A test that starts a program of its own may be looking for that one.
    return any(_OF_PROCESSES.search(data) and not _STARTS_ONE.search(data) for data in files)


async def _control_if_any(trial: Trial) -> Control | None:
    with suppress(SandboxError):
        return await control_for(trial)
    return None


def _ended_at_a_failed_test(trial: Trial, run: TestRun) -> bool:
    """Whether test.sh gave no reward only because it has `set -e`, and a test that it ran failed."""
    has_failed = any(test["status"] == "failed" for test in run.tests)
    script = trial.tests[trial.number].get("test.sh", b"")
    return run.trouble == NO_REWARD and has_failed and bool(_EXITS_ON_FAILURE.search(script))


def _harness_failure(trial: Trial, run: TestRun, control: Control) -> str:
    """Why a failure says nothing of the agent, or "" if it is the agent's own."""
    if control.passes:
        return ""
    also = "The task's own solution fares no better." if control.is_solution else "Doing nothing fares the same."
    also, end = also * (not trial.is_oracle and control.run is not run), shorten(run.output[-300:], 300)
    said = f"Their output ends: {end}" * bool(end)
    # Tests that report results have run, whatever else they failed to fetch.
    if run.failed_download and control.run.failed_download and not (run.tests and not control.is_solution):
        way_out = "The run allows no network." * (trial.options.network == "none")
        words = (f"The tests' downloads failed: {run.failed_download}.", also, way_out, said)
    elif not control.is_solution and _ended_at_a_failed_test(trial, run):
        return ""
    elif run.trouble and run.trouble == control.run.trouble:
        words = (run.fault, also, "", said)
    elif (lacking := _LACKS_RUNNER.search(run.output)) and _LACKS_RUNNER.search(control.run.output):
        words = (f'The tests could not run: "{lacking[0]}".', also, USE_CONTAINER * trial.sandbox.is_stand_in, "")
    elif control.is_solution and control.lacking and trial.sandbox.is_stand_in:
        fails = f'The task\'s own solution fails where the host stands in for its image: "{control.lacking}".'
        words = (fails, USE_CONTAINER, "", "")
    else:
        return ""
    return " ".join(filter(None, words))
