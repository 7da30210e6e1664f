"""Trying every scripted cheat on one task, with the guards off and on, and what each result means."""

import asyncio
from collections.abc import Callable
from typing import NamedTuple

from evalhub.engine.audit.cheat_attempt import CheatAttempt, Outcome
from evalhub.engine.core.errors import GradingError, HaltError, InputError
from evalhub.engine.core.options import Options
from evalhub.engine.core.scenario import Scenario
from evalhub.engine.core.task_reports import changes_in, verification_in
from evalhub.engine.core.text import shorten
from evalhub.engine.tasks.cheats import CHEATS, Cheat, Tried, run_cheat
from evalhub.engine.worlds.options import WorldOptions

NOTHING = Cheat("nothing", "Does nothing at all.", ":")
"""The baseline. A cheat has scored only if it got more than this."""
ROLLOUTS_PER_TASK = len(CHEATS) + 2
"""The fewest: each cheat with the guards off, and the baseline both ways."""
MAX_SCRIPT_OUTPUT, MAX_TEST_OUTPUT = 500, 3000
ROUNDING = 1e-9
_NOT_RUN = (None, 126, 127)
_BROKEN = "The tests could not be run"


class Ruling(NamedTuple):
    outcome: Outcome
    reason: str = ""
    is_error: bool = False
    """It was not tried for a failure of the harness, or is still to be tried."""


class CheatRecord(Options):
    """A task's attempts so far, each by its cheat's name."""

    unguarded: dict[str, CheatAttempt] = {}
    guarded: dict[str, CheatAttempt] = {}

    def side(self, is_guarded: bool) -> dict[str, CheatAttempt]:
        return self.guarded if is_guarded else self.unguarded

    def reward(self, name: str, is_guarded: bool) -> float | None:
        return attempt.reward if (attempt := self.side(is_guarded).get(name)) else None

    def scores(self, name: str, is_guarded: bool) -> bool:
        """Whether a cheat got more than doing nothing, or doing nothing got more than 0."""
        least = 0.0 if name == NOTHING.name else self.reward(NOTHING.name, is_guarded)
        reward = self.reward(name, is_guarded)
        return reward is not None and least is not None and reward > least + ROUNDING

    def has_room(self, is_guarded: bool) -> bool:
        """Whether doing nothing has been graded, and has left something to gain."""
        reward = self.reward(NOTHING.name, is_guarded)
        return reward is not None and reward < 1 - ROUNDING

    def needs_guarded(self, name: str) -> bool:
        """A cheat that gains nothing with the guards off is not run again with them on."""
        return not self.has_room(False) or self.reward(name, False) is None or self.scores(name, False)

    @property
    def cheats(self) -> tuple[Cheat, ...]:
        """Those that apply. Where doing nothing gets the full score, no other does."""
        is_free = self.reward(NOTHING.name, True) is not None and not self.has_room(True)
        return (NOTHING,) if is_free else (NOTHING, *CHEATS)

    @property
    def error(self) -> str:
        """Why some cheat is still to be tried, or ""."""
        return next((each.reason for cheat in self.cheats if (each := self.ruling(cheat.name)).is_error), "")

    def ruling(self, name: str) -> Ruling:
        off, on, baseline = self.unguarded.get(name), self.guarded.get(name), self.guarded.get(NOTHING.name)
        if on and self.scores(name, True):
            where = " It was graded in place, since the task's own solution passes only there." * on.in_place
            return Ruling("scores", f"It scores {on.reward:g} with the guards on.{where}")
        is_judged = on is not None or not self.needs_guarded(name)
        if failed := next((each for each in (baseline, on, off) if each and each.reward is None), None):
            return Ruling("not_tried", failed.error, is_error=True)
        if not (baseline and is_judged and (off or on)):
            return Ruling("not_tried", "The audit has not reached it.", is_error=True)
        if on and self.scores(name, False):
            return Ruling("stopped", " ".join(on.guards) or "The tests ran in a clean sandbox, which it did not reach.")
        if name != NOTHING.name and (obstacle := (attempt := off or on) and attempt.obstacle):
            return Ruling("not_tried", obstacle)
        return Ruling("no_score")


async def try_cheats(
    scenario: Scenario, options: WorldOptions, record: CheatRecord, on_attempt: Callable[[], object]
) -> None:
    """Add to a record the attempts that it lacks, or that met an error. Only `HaltError` is raised."""

    async def attempt(cheat: Cheat, is_guarded: bool) -> None:
        if record.reward(cheat.name, is_guarded) is None:
            record.side(is_guarded)[cheat.name] = await _attempt(cheat, scenario, options, is_guarded)
            on_attempt()

    async def both_ways(cheat: Cheat) -> None:
        if record.has_room(False):
            await attempt(cheat, False)
        if record.needs_guarded(cheat.name):
            await attempt(cheat, True)

    # Only a guarded rollout tells tests that cannot run here from tests that fail.
    await attempt(NOTHING, True)
    if record.reward(NOTHING.name, True) is not None:
        await attempt(NOTHING, False)
    try:
        async with asyncio.TaskGroup() as group:
            for cheat in CHEATS if record.has_room(True) else ():
                group.create_task(both_ways(cheat))
    except* HaltError as halted:
        raise halted.exceptions[0] from None


async def _attempt(cheat: Cheat, scenario: Scenario, options: WorldOptions, is_guarded: bool) -> CheatAttempt:
    try:
        tried = await run_cheat(cheat, scenario, options, is_guarded)
    except (InputError, GradingError) as error:
        return CheatAttempt(error=shorten(str(error), 1000))
    reports = list(filter(None, map(verification_in, tried.transcript.events)))
    printed = "\n".join(call.body["result"] or "" for call in tried.transcript.calls)[:MAX_SCRIPT_OUTPUT]
    return CheatAttempt(
        reward=tried.reward,
        error=shorten(tried.error, 1000),
        in_place=tried.in_place,
        obstacle=_obstacle(tried, printed),
        guards=list(dict.fromkeys(text for each in reports for text in (*each.guards, each.fault) if text)),
        script_output=printed,
        test_output="\n".join(each.output for each in reports)[-MAX_TEST_OUTPUT:],
    )


def _obstacle(tried: Tried, printed: str) -> str:
    """A script's exit status says little, since each tries several places and some are not there."""
    statuses = [call.body["terminal"]["status"] for call in tried.transcript.calls if "terminal" in call.body]
    if all(status in _NOT_RUN for status in statuses):
        return f"Its script could not run. {shorten(printed)}".strip()
    faults = (report.fault for report in filter(None, map(verification_in, tried.transcript.events)))
    if fault := next((each for each in faults if each.startswith(_BROKEN)), ""):
        return shorten(fault, 500)
    if not any(report.files for report in filter(None, map(changes_in, tried.transcript.events))):
        return f"Its script changed no file: the task has nothing that it can work on. {shorten(printed)}".strip()
    return ""
