"""What a training session is given: problems from the database, and a place for its steps and checkpoints."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from django.utils.text import slugify

from evalhub.accounts.scope import working_in
from evalhub.engine.core.errors import HaltError
from evalhub.engine.grading.asking import Memory, all_of
from evalhub.engine.providers.budget import Budget
from evalhub.engine.providers.spec import ModelSpec
from evalhub.engine.training.samples import Group, Part, Pick, Problem
from evalhub.operations.settings import NewGrading
from rubrics.queries import LoadedVersion
from runs.audit import scanners
from runs.audit.handlers import Scan
from runs.db import outages
from runs.execution.endpoints import store_model
from runs.execution.grading_plans import GradingPlan
from runs.execution.gradings import planned_grading
from runs.execution.stored_scorer import StoredScorer, loaded_rubrics
from runs.execution.writer import finished_grading
from runs.jobs.caller import Caller
from runs.jobs.database import Database
from runs.jobs.handler import Progress, make_client
from runs.jobs.stages import results_changed
from runs.models import Endpoint, Purpose, Run, Stage, SuiteRow, TrainingRole
from runs.results.rollouts import pass_mark
from runs.results.transcripts import load_rows
from runs.training.evaluation import settings_of
from runs.training.lease import TrainingLease
from runs.training.parts import grading_of
from runs.training.scenarios import marked_rows
from runs.training.storing import store_step

Show = Callable[[int, dict[str, Any]], object]
"""A callback that is given each step's number and figures."""


class StoredHost(ExitStack):
    def __init__(self, lease: TrainingLease, show: Show) -> None:
        super().__init__()
        self._lease, self._show, self._training = lease, show, (training := lease.job)
        self.spec, self.folder, self.check = ModelSpec.parse(training.model_spec), training.folder, lease.check
        self._retrying = partial(outages.retry, should_stop=lease.should_stop)
        self.loop = self.enter_context(asyncio.Runner())
        self._database, self._budget = Database(), Budget(training.budget_usd, training.spent_usd)
        settings, stage = settings_of(training), Stage(owner=training.worker if training.is_owned else "")
        self._scorers = [StoredScorer(grading_of(part), stage, self._database, self._budget) for part in training.parts]
        anchor = ModelSpec.parse(training.anchor_spec)
        self.anchor = make_client(anchor, settings, settings.in_flight(True), self._database, self._budget)
        self._rubrics: list[dict[int, LoadedVersion]] = []
        for each in (self._database.close, self.anchor.aclose, *(scorer.aclose for scorer in self._scorers)):
            self.callback(lambda close=each: self.loop.run(close()))  # type: ignore[misc]
        lease.spend = lambda: self._budget.committed + self._budget.in_flight_usd
        self.callback(lease.renew)

    def problems(self, picks: Sequence[Pick]) -> list[Problem]:
        return self._retrying(lambda: self._problems(picks))

    def _problems(self, picks: Sequence[Pick]) -> list[Problem]:
        ids = [pick.row for pick in picks]
        picked = SuiteRow.objects.filter(pk__in=ids)
        if marked_rows(self._training.project_id).filter(key__in=picked.values("key")):
            raise HaltError("Some of its scenarios have since been marked as not for training.")
        rows, own = load_rows(ids), picked.values_list("id", "rubric")
        self._rubrics = [
            {} if scorer.grader else loaded_rubrics(own, scorer.grading.rubric_id) for scorer in self._scorers
        ]
        return [Problem(pick, rows[pick.row], self._parts(pick.row)) for pick in picks]

    def _parts(self, row: int) -> list[Part]:
        parts = []
        for scorer, stored, rubrics in zip(self._scorers, self._training.parts, self._rubrics, strict=True):
            criteria = rubrics[row].criteria if rubrics else []
            mark = partial(scorer.score, criteria=criteria, memory=Memory())
            parts.append(Part(mark, stored["weight"], criteria, scorer.grader, pass_mark(scorer.grading)))
        return parts

    def stepped(self, step: int, groups: list[Group], metrics: dict[str, float]) -> None:
        self._show(step, self._retrying(lambda: self._store(step, groups, metrics)))

    def _store(self, step: int, groups: list[Group], metrics: dict[str, float]) -> dict[str, Any]:
        links = self._training.runs.filter(step=step).exclude(role=TrainingRole.EVALUATION).order_by("id")
        with self._lease.write(step=step, spent_usd=self._budget.committed):
            if not links.exists():  # a commit may have gone through, though its answer was lost
                store_step(self._training, step, groups, metrics, self._rubrics)
        for link in links:
            self._scan(link.run)
        return dict(links[0].figures)

    def _scan(self, run: Run) -> None:
        """Run the audit's rule-based scanners, which cost nothing, over a step's run."""
        with working_in(run.project_id):  # a recipe may call this from a thread of its own
            rubric = scanners.rule_scanners()
        plan = GradingPlan(NewGrading(), rubric=rubric, rules=scanners.BINARY)
        (grading := planned_grading(run, plan, Caller())).purpose = Purpose.SCAN
        with self._lease.write():
            finished_grading(run, grading)
        handler = Scan(grading.stage, self._database, self._budget)
        works = handler.load(list(run.completed.values_list("id", flat=True)))
        self.loop.run(all_of(work.run() for work in works))
        with self._lease.write():
            handler.save(run, [Progress(work, [], True) for work in works])
            results_changed(run)

    def check_claim(self) -> None:
        self._retrying(self._lease.save)

    @property
    def model_step(self) -> int:
        return self._training.model_step

    def saved(self, step: int, model: Path | None) -> None:
        self._retrying(lambda: self._store_model(step, model) if model else self._lease.save(saved_step=step))

    def _store_model(self, step: int, model: Path) -> None:
        training = self._training
        name = f"{slugify(training.name)[:60].strip('-') or 'training'}-{training.pk}-step-{step}"
        options = self.spec.options.model_dump(include={"device", "dtype"})
        with self._lease.write(checkpoints=[*training.checkpoints, {"step": step, "model": name}]):
            spec = ModelSpec.parse({"provider": "local", "model": str(model), "options": options})
            Endpoint.objects.filter(pk=store_model(name, spec).pk).update(project=training.project_id)
