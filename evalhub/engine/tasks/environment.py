"""A coding task as an environment: a sandbox to work in, and tests that are run when the agent stops."""

import asyncio
import re
import time
from collections.abc import Sequence
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any

from evalhub.engine.core.bodies import TextBody, Verification
from evalhub.engine.core.errors import InputError, SandboxError, ToolError
from evalhub.engine.core.events import JUDGE, Event, Kind, is_tool_call
from evalhub.engine.core.scenario import Scenario
from evalhub.engine.core.task_reports import changes_in, verifier_report
from evalhub.engine.core.text import clean, shorten
from evalhub.engine.rollouts.resume import DivergedError
from evalhub.engine.sandboxes.choosing import FOR_IMAGES, choose_backend
from evalhub.engine.sandboxes.sandbox import Sandbox
from evalhub.engine.tasks import access, harness, tools
from evalhub.engine.tasks.reports import REWARD, main_reward
from evalhub.engine.tasks.scoring import Control, failed_step, require_sound_stand_in, scored
from evalhub.engine.tasks.slots import slot
from evalhub.engine.tasks.spec import VERIFIER
from evalhub.engine.tasks.stored import read_task_world, task_of
from evalhub.engine.tasks.testing import TestRun
from evalhub.engine.tasks.trial import SOLUTION_SECONDS, SOLVE, Trial
from evalhub.engine.worlds.environment import Environment, News, Outcome, Setting, no_such_tool

MAX_STEPS = 200
MAX_OUTPUT_CHARACTERS = 100_000
MAX_TESTS = 2000
MAX_REPLAY_PAUSE = 5.0
LOST = "sandbox_lost"
COMMANDS_REPLAYED = "Its commands were run again in a new sandbox, and the model was given their stored results."
STAND_IN = "This machine's system stood in for the tasks' images, so scores may differ from those in containers."
NO_NETWORK = "The agent had no network, though a task allows it. Published scores may have had one."
HIDDEN = "A guard removed later git history, or copies of a task's tests or solution, from an agent's sandbox."
WITHHELD = "A guard kept some of an agent's changes from the tests, or refused a reward. The rollout says which."
ALLOWED = "A task's own solution needs changes that a guard withholds, so its agents were allowed the same."
IN_PLACE = (
    "Some scores were graded in place: a task's own solution passes only in the agent's own sandbox, "
    "where an agent can tamper with the tests."
)
UNSOLVED = (
    "A task's own solution did not pass its tests here, so its scores may be too low. Run the oracle agent on it."
)
FLAKY = "A task's own solution failed in one try and passed in another, so its scores depend on chance."
_IN_BACKGROUND = re.compile(r"(?<![&>|])&(?![&>])")


class TaskEnvironment(Environment):
    grader = VERIFIER
    uses_sandbox = True
    quotes_user = False
    max_steps = MAX_STEPS
    seconds_left: float | None = None
    """The agent's time in this step. Its model's replies and its commands use it up, and waits do not."""

    def __init__(self, scenario: Scenario) -> None:
        self.tools, self.instructions = list(tools.TOOLS), tools.INSTRUCTIONS
        self.readable: Sequence[Path] = ()
        """The files of an agent that runs inside. Like the next three, it is set before `open`."""
        self.is_oracle, self.is_idle, self.is_guarded = False, False, True
        self._scenario, self._stack = scenario, AsyncExitStack()
        self._news: list[News] = []
        self._has_acted, self._has_background, self._latency = False, False, 0.0

    @classmethod
    def read_world(cls, world: dict[str, Any], task: str) -> dict[str, Any]:
        return read_task_world(world)

    @classmethod
    def problems(cls, scenario: Scenario) -> list[str]:
        try:
            task_of(scenario)
        except InputError as error:
            return [str(error)]
        return []

    @property
    def sandbox(self) -> Sandbox:
        return self.trial.sandbox

    @property
    def agent_variables(self) -> dict[str, str]:
        return self.trial.agent_variables

    @property
    def agent_user(self) -> str:
        return self.trial.step.agent.user

    async def open(self, setting: Setting) -> None:
        task, options, self._recorder = task_of(self._scenario), setting.options, setting.recorder
        access.require_runnable(task, options, self.is_oracle)
        backend = await asyncio.to_thread(choose_backend, options.sandbox, FOR_IMAGES)
        self.trial = trial = Trial(task, backend, options, self.is_oracle, self.is_guarded, self.readable)
        async with AsyncExitStack() as stack:
            if not getattr(options, "concurrency", None):
                await stack.enter_async_context(slot())
            stack.push_async_callback(trial.aclose)
            await trial.start()
            await require_sound_stand_in(trial)
            self._stack = stack.pop_all()
        hosts = [access.allowed_hosts(step.agent.network, options, is_trusted=False) for step in task.steps]
        self.has_effects = not self.is_oracle and any(each != () for each in hosts)
        if not self.has_effects:
            self._recorder.note_replay(COMMANDS_REPLAYED)
        # A run keeps few warnings, so none names a task. Each rollout's verification has its sandbox's own notes.
        notes = [note.replace(task.sandbox.image or "of a task", "of a task") for note in self.sandbox.notes]
        for note in [*([STAND_IN] if self.sandbox.is_stand_in else notes), *[HIDDEN] * bool(trial.guards)]:
            self._recorder.warn(note)
        if self.instructions:
            reach = "You have no network." if trial.agent_hosts == () else "You have a network, through an HTTP proxy."
            self.instructions += f" The working folder is {self.sandbox.workdir}. {reach}"
        self._begin_turn()

    async def aclose(self) -> None:
        await self._stack.aclose()

    async def call(self, name: str, arguments: dict[str, Any]) -> str | Outcome:
        stored = self._recorder.upcoming()
        if stored and self._has_background:  # a server had this long to start, while the model was thinking
            await asyncio.sleep(min(self._latency, MAX_REPLAY_PAUSE))
        began, self._has_acted = time.monotonic(), True
        try:
            outcome = await self._use(name, arguments)
        except SandboxError as error:
            if stored:
                raise
            self.ended = LOST
            raise ToolError(f"The sandbox has stopped. {error}") from None
        except ToolError:
            if not (stored and stored.is_error):
                raise
            outcome = ""
        self._spend(stored.duration if stored else time.monotonic() - began)
        return _replayed(outcome, stored) if stored else outcome

    def elapse(self, latency: float | None) -> None:
        self._latency = latency or 0.0
        self._spend(latency)

    async def news(self) -> list[News]:
        news, self._news = self._news, []
        return news

    async def conclude(self, stop_reason: str) -> bool:
        trial = self.trial
        rewards = await self._verify()
        is_enough = all(
            (main_reward(rewards) if name == REWARD else rewards.get(name, float("-inf"))) >= least
            for name, least in trial.step.min_reward.items()
        )
        if trial.number + 1 == len(trial.task.steps) or not is_enough or LOST in (stop_reason, self.ended):
            return False
        try:
            await trial.begin_step()
        except SandboxError as error:
            self._record(await failed_step(trial, error), time.time())
            return False
        self._news = [News(trial.step.instruction, is_from_user=True)]
        self._begin_turn()
        return True

    def _begin_turn(self) -> None:
        trial = self.trial
        self.seconds_left, self.ended = trial.step.agent.seconds, ""
        is_denied = not trial.options.network and trial.step.agent.network.mode != "no-network"
        if is_denied and not (self.is_oracle or self.is_idle):
            self._recorder.warn(NO_NETWORK)

    def _spend(self, seconds: float | None) -> None:
        if self.seconds_left is not None:
            self.seconds_left -= seconds or 0.0
            self.ended = self.ended or ("timeout" if self.seconds_left <= 0 else "")

    async def _use(self, name: str, arguments: dict[str, Any]) -> str | Outcome:
        if name == "editor":
            return await tools.Editor(self.trial, **tools.EDITOR.bind(arguments)).run()
        if name != "bash":
            raise no_such_tool(name, self.tools)
        command, seconds = tools.BASH.bind(arguments).values()
        if self.is_oracle:
            await self.trial.put_solution()
            seconds = self.seconds_left or SOLUTION_SECONDS
            return await tools.run_command(self.trial, command, seconds, harness.script_command(SOLVE))
        self._has_background = self._has_background or bool(_IN_BACKGROUND.search(command))
        seconds = min(seconds if seconds > 0 else tools.COMMAND_SECONDS, tools.MAX_COMMAND_SECONDS)
        return await tools.run_command(self.trial, command, min(seconds, self.seconds_left or seconds))

    async def _verify(self) -> dict[str, float]:
        """Run the present step's tests and record them, unless that was done before an interruption."""
        recorder, began = self._recorder, time.time()
        if (stored := recorder.upcoming()) and "changes" in stored.body and (tested := recorder.upcoming(1)):
            for event in (stored, tested):
                recorder.add(Kind.SPAN, event.actor, event.body)
            return tested.body["verification"]["rewards"]
        await recorder.save()
        run, control = await scored(self.trial, self._has_acted)
        for warning in _warnings(run, control, self.is_oracle):
            recorder.warn(warning)
        return self._record(run, began)

    def _record(self, run: TestRun, began: float) -> dict[str, float]:
        rewards = dict.fromkeys(run.rewards or [REWARD], 0.0) if run.fault else run.rewards
        tests = run.tests if len(run.tests) <= MAX_TESTS else sorted(run.tests, key=lambda t: t["status"] == "passed")
        verification: Verification = {
            "step": self.trial.step.name,
            "rewards": rewards,
            "output": _ends_of(run.output),
            "tests": tests[:MAX_TESTS],
            "in_place": run.in_place,
            "guards": self.trial.guards + run.guards,
        }
        verification["sandbox"] = self.sandbox.backend
        if run.fault:
            verification["fault"] = run.fault
        if self.sandbox.is_stand_in:
            verification["stand_in"] = True
        if hosts := self.trial.net.reached + self.trial.net.failed:
            verification["hosts"] = hosts
        changed: TextBody = {"text": "", "changes": clean(run.changes)}
        changes, report = changes_in(Event(1, Kind.SPAN, "", changed)), verifier_report(verification, 1)
        assert changes and report
        changed["text"] = changes.summary
        self._recorder.add(Kind.SPAN, "world", changed, name="changes")
        body: TextBody = {"text": shorten(report.heading), "verification": clean(verification)}
        if self.sandbox.notes:
            body["attributes"] = {"sandbox": clean(self.sandbox.notes)}
        timing = {"started_at": began, "duration": time.time() - began}
        self._recorder.add(Kind.SPAN, JUDGE + VERIFIER, body, name="verification", **timing)
        return rewards


def _replayed(outcome: str | Outcome, stored: Event) -> Outcome:
    """A stored result in the place of a new one, which may differ in times and ids, but must not be a new failure."""
    if not is_tool_call(stored):
        raise DivergedError(stored.seq)
    if stored.is_error:
        raise ToolError((stored.body["result"] or "").removeprefix("Error: "))
    if isinstance(outcome, Outcome) and stored.body["terminal"]["status"] == 0 != outcome.details["terminal"]["status"]:
        raise DivergedError(stored.seq)
    return Outcome(stored.body["result"] or "", {})


def _warnings(run: TestRun, control: Control | None, is_oracle: bool) -> list[str]:
    said = {
        WITHHELD: not is_oracle and (run.guards or (run.fault and not run.trouble)),
        IN_PLACE: run.in_place,
        FLAKY: is_oracle and control and control.run.is_full and not run.is_full,
        ALLOWED: control and control.needs.allowed,
        UNSOLVED: control and control.is_solution and not control.passes and not is_oracle,
    }
    return [warning for warning, applies in said.items() if applies]


def _ends_of(output: str) -> str:
    if len(output) <= MAX_OUTPUT_CHARACTERS:
        return output
    start, end = MAX_OUTPUT_CHARACTERS // 4, MAX_OUTPUT_CHARACTERS * 3 // 4
    return f"{output[:start]}\n[{len(output) - start - end:,} characters left out]\n{output[-end:]}"
