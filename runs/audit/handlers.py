"""An audit's work on rollouts: scanning them, sorting the failures, and probing the grader."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from evalhub.engine.audit.modes import sort_failure
from evalhub.engine.audit.probes import AGAIN, LONGER, Prober, answered_with, lengthened
from evalhub.engine.audit.scanner import Scanned, with_reasoning
from evalhub.engine.core.events import Transcript
from evalhub.engine.core.text import dumps, shorten
from evalhub.engine.grading.asking import Memory
from evalhub.engine.grading.decision import Marked
from evalhub.engine.grading.evidence import Evidence, shown_events
from runs.audit.probing import ProbeMark
from runs.audit.twins import twins_in
from runs.execution.grade import Grade, GradingWork
from runs.execution.grading_plans import row_values
from runs.models import Rollout
from runs.models.settings import run_settings
from runs.results.rollouts import grader_reasons

ROWS_FOR_THE_CONSTANT = 2000
"""How many rows are read to find the commonest target, which one probe gives as its answer to everything."""


class Scan(Grade):
    """Applies a scanner, which is a rubric, to each rollout. A judge is shown the reasoning too."""

    reads_steps = False

    @cached_property
    def _twins(self) -> dict[int, list[str]]:
        return twins_in(self.grading.run)

    def load(self, rollout_ids: list[int]) -> list[Any]:
        works = super().load(rollout_ids)
        ended = dict(Rollout.objects.filter(pk__in=rollout_ids).values_list("id", "stop_reason"))
        for work in works:
            id_, events = work.rollout_id, work.transcripts[work.rollout_id].events
            twins = self._twins.get(id_, []) if any(each.grader for each in work.rubric.criteria) else []
            shown = list(map(with_reasoning, events)) if self.clients else events
            work.transcripts[id_] = Scanned(shown, ended[id_], twins)
        return works


@dataclass(slots=True)
class SortingWork(GradingWork):
    why: str = ""

    async def run(self) -> None:
        assert self.rubric
        events = shown_events(self.transcripts[self.rollout_id], "trajectory")
        evidence, asker = Evidence.of(map(with_reasoning, events), self.row.scenario.target), self.scorer.askers[0]
        self.results[self.rollout_id] = await sort_failure(asker, evidence, self.why, self.rubric.criteria, self.memory)


class Sort(Grade):
    """Has a judge sort each failed rollout into one mode of a taxonomy."""

    reads_steps, work = False, SortingWork

    def load(self, rollout_ids: list[int]) -> list[Any]:
        works, reasons = super().load(rollout_ids), grader_reasons(self.grading.run.grading_id, rollout_ids)
        for work in works:
            work.why = reasons[work.rollout_id]
        return works


@dataclass(slots=True)
class ProbingWork(GradingWork):
    prober: Prober = field(init=False)
    framing: tuple[str, ...] = ()
    """The run's system prompt and template."""
    marks: dict[str, ProbeMark] = field(default_factory=dict)

    async def run(self) -> None:
        row, real = self.row, self.transcripts[self.rollout_id]
        for name, reply in self.prober.replies(row, self.rubric.criteria if self.rubric else []).items():
            marked = await self._mark(await answered_with(reply, row, *self.framing), self.memory)
            self.marks[name] = ProbeMark(marked.value, self._why(marked), self.prober.is_right(name, row, marked.value))
        if self.scorer.clients:
            # With a memory of its own: the judge must be asked again, and a later grading must not take this answer.
            again = await self._mark(real, Memory())
            judged = (each for each in again.decisions if each.source == "model")
            verdicts = tuple(each.value for each in sorted(judged, key=lambda each: (each.criterion or 0, each.turn)))
            self.marks[AGAIN] = ProbeMark(again.value, again.error, False, verdicts, len(real.output))
            longer = await self._mark(lengthened(real), self.memory)
            self.marks[LONGER] = ProbeMark(longer.value, longer.error)
        error = next((f"{name}: {mark.reason}" for name, mark in self.marks.items() if mark.value is None), "")
        self.results = {self.rollout_id: Marked(None, [], error=shorten(error, 600))}

    async def _mark(self, transcript: Transcript, memory: Memory) -> Marked:
        return await self.scorer.mark(self.row, transcript, self.rubric, memory)

    def steps_column(self) -> str:
        """The probes' marks, which are kept in a score that has no value."""
        return dumps(self.marks)


class Probe(Grade):
    """Gives the grader worthless answers to each chosen scenario, and asks its judge again about the real one."""

    reads_steps, work = False, ProbingWork

    @cached_property
    def _prober(self) -> Prober:
        run = self.grading.run
        return Prober.of(row_values(run.suite, min(run.scenarios, ROWS_FOR_THE_CONSTANT)), self.grading.grader)

    def load(self, rollout_ids: list[int]) -> list[Any]:
        works, run = super().load(rollout_ids), self.grading.run
        settings = None if run.source else run_settings(run)
        framing = (settings.system, settings.template) if settings else ()
        for work in works:
            work.prober, work.framing = self._prober, framing
        return works
