"""Grading stored rollouts, with a program or with a rubric."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from evalhub.engine.core.errors import ForbiddenError
from evalhub.engine.core.events import Transcript
from evalhub.engine.core.scenario import Row
from evalhub.engine.core.text import clean_text
from evalhub.engine.grading.answer import Answer, Memory
from evalhub.engine.grading.asking import Asker
from evalhub.engine.grading.decision import Marked, by_program
from evalhub.engine.grading.grader import Grader, graders
from evalhub.engine.grading.marking import Marker
from evalhub.engine.grading.panel import Panel
from evalhub.engine.providers.budget import Budget
from evalhub.engine.providers.provider import providers
from evalhub.engine.providers.spec import ModelSpec
from rubrics.queries import Loaded, load_versions
from runs import bulk
from runs.columns import SCORE_COLUMNS, VERDICT_COLUMNS, verdict_values
from runs.models import Grading, JudgeAnswer, Rollout, RolloutStatus, Run, Score, Stage, Verdict
from runs.queries.transcripts import load_rows, load_transcripts
from runs.requests import StoredGradingSettings
from runs.services.endpoints import LOCAL_ONLY
from runs.worker.database import Database
from runs.worker.handler import Handler, Progress, make_client, merged_notes

PROGRAM_BATCH = 256


@dataclass(slots=True)
class ProgramWork:
    grader: Grader
    rollout_id: int
    row: Row
    transcript: Transcript
    panel: Panel | None = None
    results: dict[int, Marked] = field(default_factory=dict)

    @property
    def produced(self) -> list[tuple[str, Answer]]:
        return self.panel.memory.learned if self.panel else []

    async def run(self) -> None:
        decide = self.panel.decide if self.panel else by_program
        self.results[self.rollout_id] = Marked.by(await decide(self.grader, self.row, self.transcript))


@dataclass(slots=True)
class RubricWork:
    marker: Marker
    rollout_id: int
    row: Row
    transcripts: dict[int, Transcript]
    """The rollout's, and in a ranking those of its whole group."""
    rubric: Loaded
    memory: Memory
    ranks: bool
    results: dict[int, Marked] = field(default_factory=dict)

    @property
    def produced(self) -> list[tuple[str, Answer]]:
        return self.memory.learned

    async def run(self) -> None:
        criteria, transcripts = self.rubric.criteria, list(self.transcripts.values())
        if self.ranks:
            marked = await self.marker.rank(criteria, self.row, transcripts, self.memory)
        else:
            marked = [await self.marker.mark(criteria, self.row, transcripts[0], self.memory)]
        self.results = dict(zip(self.transcripts, marked, strict=True))


class Grade(Handler):
    def __init__(self, stage: Stage, database: Database, budget: Budget) -> None:
        assert stage.grading
        self.grading: Grading = stage.grading
        self.settings = settings = StoredGradingSettings.parse(self.grading.settings)
        if self.grading.grader and graders.get(self.grading.grader).runs_code and not stage.owner:
            raise ForbiddenError(LOCAL_ONLY.format(f"The {self.grading.grader} grader"))
        self.grader = graders.get(self.grading.grader)(settings.grader_options) if self.grading.grader else None
        specs = [ModelSpec.parse(spec) for spec in (self.grading.judge_spec, *self.grading.panel) if spec]
        limits = [settings.in_flight(providers.get(spec.provider).in_process) for spec in specs]
        self.concurrency = min(limits, default=PROGRAM_BATCH)
        self.clients = [make_client(spec, settings, n, database, budget) for spec, n in zip(specs, limits, strict=True)]
        self._askers = askers = [
            Asker(client, settings.judge_params(), settings.judge_max_characters) for client in self.clients
        ]
        self.marker = Marker(askers, self.grading.rules, settings.judge_mode == "together", settings.judge_explains)

    def load(self, rollout_ids: list[int]) -> list[Any]:
        found = Rollout.objects.filter(pk__in=rollout_ids).values_list("id", "row_id", "row__rubric_id")
        row_of = {rollout: row for rollout, row, _ in found}
        rows = load_rows(set(row_of.values()))
        groups = self._groups(row_of)
        transcripts = load_transcripts([member for group in groups.values() for member in group])
        if self.grader:
            works = [ProgramWork(self.grader, id_, rows[row_of[id_]], transcripts[id_]) for id_ in rollout_ids]
            memories = self._memories(rollout_ids) if self._askers else {}
            for work in works if self._askers else ():
                work.panel = Panel(self._askers, memories[work.rollout_id], self.settings.judge_explains)
            return works
        version_of = {rollout: self.grading.rubric_id or own or 0 for rollout, _, own in found}
        rubrics, memories = load_versions(set(version_of.values())), self._memories(rollout_ids)
        return [
            RubricWork(
                *(self.marker, id_, rows[row_of[id_]], {member: transcripts[member] for member in groups[id_]}),
                *(rubrics[version_of[id_]], memories[id_], self.grading.ranks),
            )
            for id_ in rollout_ids
        ]

    def _groups(self, row_of: dict[int, int]) -> dict[int, list[int]]:
        if not self.grading.ranks:
            return {id_: [id_] for id_ in row_of}
        members = defaultdict(list)
        finished = Rollout.objects.filter(run=self.grading.run_id, parent=None, status=RolloutStatus.COMPLETED)
        for id_, row in finished.filter(row__in=row_of.values()).order_by("id").values_list("id", "row"):
            members[row].append(id_)
        return {id_: members[row] for id_, row in row_of.items()}

    def _memories(self, rollout_ids: list[int]) -> dict[int, Memory]:
        memories: dict[int, Memory] = defaultdict(Memory)
        stored = JudgeAnswer.objects.filter(rollout__in=rollout_ids).order_by("id")
        if self.settings.judge_afresh:
            stored = stored.filter(paid_by=self.grading.pk)
        for rollout, key, paid_by, body in stored.values_list("rollout", "key", "paid_by", "body"):
            memories[rollout].known[key] = Answer.from_text(body, reused=paid_by != self.grading.pk)
        return memories

    def save(self, run: Run, batch: list[Progress]) -> None:
        """Answers are stored as they come, so that a pause loses none, and verdicts only with their score."""
        grading = self.grading
        answers = ((each.work.rollout_id, key, answer.to_text()) for each in batch for key, answer in each.fresh)
        bulk.insert(JudgeAnswer, ("rollout_id", "key", "body", "paid_by"), ((*row, grading.pk) for row in answers))
        done = [(each.work, *result) for each in batch if each.finished for result in each.work.results.items()]
        if not self.grader:  # a retry, or a group that has grown, replaces what was stored
            grading.scores.filter(rollout__in=[id_ for _, id_, _ in done]).delete()
            grading.verdicts.filter(rollout__in=[id_ for _, id_, _ in done], reviewer="").delete()
        verdicts = (
            (grading.pk, id_, None if d.criterion is None else work.rubric.rows[d.criterion].pk, *verdict_values(d))
            for work, id_, marked in done
            for d in marked.decisions
        )
        bulk.insert(Verdict, VERDICT_COLUMNS, verdicts)
        bulk.insert(
            Score, SCORE_COLUMNS, ((grading.pk, id_, m.value, m.mistake, clean_text(m.error)) for _, id_, m in done)
        )
        notes = merged_notes(grading.notes, [note for *_, marked in done for d in marked.decisions for note in d.notes])
        if notes != grading.notes:
            Grading.with_previews.filter(pk=grading.pk).update(notes=notes)
            grading.notes = notes

    async def aclose(self) -> None:
        for each in (self.grader, self.marker, *self.clients):
            if each:
                await each.aclose()
