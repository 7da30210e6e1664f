"""The handler that grades stored rollouts, with a program or with a rubric."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import Any

from evalhub.engine.core.events import Transcript
from evalhub.engine.core.scenario import Row
from evalhub.engine.core.text import dumps, plural, shorten
from evalhub.engine.core.usage import Cost, add_usages
from evalhub.engine.grading.asking import Answer, Memory
from evalhub.engine.grading.decision import Decision, Marked
from evalhub.engine.grading.reference_free import Synthesised
from evalhub.engine.providers.budget import Budget
from evalhub.engine.rollouts.steps import ANSWERS, Step
from rubrics.queries import LoadedVersion
from runs.execution.stored_scorer import StoredScorer, memories_of, store_answers
from runs.execution.writer import NewScore, add_scores
from runs.jobs.database import Database
from runs.jobs.handler import Handler, Progress, merged_notes
from runs.models import Grading, JudgeAnswer, Rollout, RolloutStatus, Run, Stage
from runs.results.rollouts import verdicts_on
from runs.results.transcripts import load_rows, load_steps, load_transcripts

PROGRAM_BATCH = 256


@dataclass(slots=True)
class GradingWork:
    scorer: StoredScorer
    rollout_id: int
    row: Row
    transcripts: dict[int, Transcript]
    """By rollout id, the transcript to grade, or for a ranking those of its whole group."""
    rubric: LoadedVersion | None
    memory: Memory
    facts: dict[str, Any] | None
    answers: list[Step]
    """For a strategy's rollout, the steps that attempted the task."""
    results: dict[int, Marked] = field(default_factory=dict)
    of_steps: dict[int, Marked] = field(default_factory=dict)

    @property
    def produced(self) -> list[tuple[str, Answer]]:
        return self.memory.learned

    async def run(self) -> None:
        scorer, row, transcripts = self.scorer, self.row, list(self.transcripts.values())
        if scorer.grading.ranks and self.rubric:
            marked = await scorer.rubric_scorer.rank(self.rubric.criteria, row, transcripts, self.memory)
        elif scorer.grading.is_reference_free:
            reference = Synthesised(transcripts[0], (self.facts or {}).get("criteria", []))
            await self._mark_steps(replace(row, scenario=replace(row.scenario, target=reference)))
            marked = [_averaged(list(self.of_steps.values()))]
        else:
            marked = [await scorer.mark(row, transcripts[0], self.rubric, self.memory)]
            if self.answers and self.facts:
                self.of_steps[self.facts["chosen"]] = marked[0]
                await self._mark_steps(row)
        self.results = dict(zip(self.transcripts, marked, strict=True))

    async def _mark_steps(self, row: Row) -> None:
        """Grade a strategy's attempts one at a time, so that a judge is asked only once about equal answers."""
        for step in (step for step in self.answers if step.number not in self.of_steps):
            transcript = step.as_answer_to(self.answers[0].opening)
            self.of_steps[step.number] = await self.scorer.mark(row, transcript, self.rubric, self.memory)

    def new_score(self, grading_id: int, rollout_id: int, marked: Marked) -> NewScore:
        return NewScore(grading_id, rollout_id, marked, self.rubric.rows if self.rubric else (), self.steps_column())

    def steps_column(self) -> str | None:
        scores = {str(number): [m.value, m.mistake, self._why(m)] for number, m in sorted(self.of_steps.items())}
        return dumps(scores) if scores else None

    def _why(self, marked: Marked) -> str:
        criteria = self.rubric.criteria if self.rubric else []
        whole = (each for each in marked.decisions if not each.turn)
        said = (d.reason if d.criterion is None else f"{criteria[d.criterion].text} [{d.label}]" for d in whole)
        return shorten(marked.error or " ".join(said), 600)


def _averaged(attempts: list[Marked]) -> Marked:
    """A rollout's reference-free score: the mean of its attempts, since a synthesis always agrees with itself."""
    decisions = [marked.decisions[0] for marked in attempts]
    if failed := next((decision for decision in decisions if decision.value is None), None):
        return Marked.by(Decision(None, failed.reason))
    values = [decision.value or 0.0 for decision in decisions]
    reason = f"Reference-free: the mean of {plural(len(values), 'attempt')}, measured against this synthesis."
    whole = Decision(fmean(values), reason, source=decisions[0].source)
    if paid := [decision for decision in decisions if decision.cost and not decision.reused]:
        whole.usage, whole.cost = add_usages(d.usage for d in paid), sum((d.cost or Cost() for d in paid), Cost())
    return Marked.by(whole)


class Grade(Handler):
    work: type[GradingWork] = GradingWork
    reads_steps = True

    def __init__(self, stage: Stage, database: Database, budget: Budget) -> None:
        assert stage.grading
        self.grading: Grading = stage.grading
        self.scorer = StoredScorer(self.grading, stage, database, budget)
        self.clients, self.concurrency = self.scorer.clients, min(self.scorer.limits, default=PROGRAM_BATCH)

    def load(self, rollout_ids: list[int]) -> list[Any]:
        grading, found = self.grading, Rollout.objects.filter(pk__in=rollout_ids).values_list("id", "row_id", "facts")
        row_of, facts = {id_: row for id_, row, _ in found}, {id_: own for id_, _, own in found if own}
        rows = load_rows(set(row_of.values()), with_archives=False)
        groups, rubrics = self._groups(row_of), self.scorer.rubrics(rollout_ids)
        transcripts = load_transcripts([member for group in groups.values() for member in group])
        stored = JudgeAnswer.objects.filter(rollout__in=rollout_ids if self.clients else [])
        usable = stored.filter(paid_by=grading.pk) if self.scorer.settings.judge_afresh else stored
        memories = memories_of(usable, grading.pk)
        parents = [] if grading.ranks or grading.baseline_id or not self.reads_steps else list(facts)
        steps = load_steps(Rollout.objects.filter(parent__in=parents, role__in=ANSWERS))
        return [
            self.work(
                *(self.scorer, id_, rows[row_of[id_]], {member: transcripts[member] for member in groups[id_]}),
                *(rubrics.get(id_), memories[id_], facts.get(id_), steps[id_]),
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

    def save(self, run: Run, batch: list[Progress]) -> None:
        """Store judges' answers as they come, so that a pause loses none, and verdicts only with their score."""
        grading = self.grading
        store_answers(((each.work.rollout_id, *answer) for each in batch for answer in each.fresh), grading.pk)
        done = [(each.work, *result) for each in batch if each.finished for result in each.work.results.items()]
        if grading.purpose or not self.scorer.grader:  # an audit, a retry or a grown group replaces what was stored
            grading.scores.filter(rollout__in=[id_ for _, id_, _ in done]).delete()
            verdicts_on([id_ for _, id_, _ in done], grading.pk).filter(reviewer="").delete()
        add_scores([work.new_score(grading.pk, id_, marked) for work, id_, marked in done])
        notes = merged_notes(grading.notes, [note for *_, marked in done for d in marked.decisions for note in d.notes])
        if notes != grading.notes:
            Grading.with_previews.filter(pk=grading.pk).update(notes=notes)
            grading.notes = notes

    async def aclose(self) -> None:
        await self.scorer.aclose()
