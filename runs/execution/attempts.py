"""Rollouts that a strategy makes. Each step is stored as a child when it ends, and as checkpoints until then."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from evalhub.engine.core.criteria import Criterion, Rules
from evalhub.engine.core.errors import ConflictError, HaltError, InputError
from evalhub.engine.core.events import Event, Kind, Transcript
from evalhub.engine.core.scenario import Row
from evalhub.engine.core.text import digest, dumps, shorten
from evalhub.engine.grading.asking import Answer, Asker, Memory
from evalhub.engine.grading.decision import Marked
from evalhub.engine.grading.drafting import TAG
from evalhub.engine.grading.marking import RubricScorer
from evalhub.engine.providers.budget import Budget
from evalhub.engine.providers.client import ModelClient
from evalhub.engine.providers.spec import Params
from evalhub.engine.rollouts.agent import Agent
from evalhub.engine.rollouts.prompt import build_messages
from evalhub.engine.rollouts.recorder import Recorder
from evalhub.engine.rollouts.resume import Past, ResumingRecorder, error_body
from evalhub.engine.rollouts.step_models import RowStepModels
from evalhub.engine.rollouts.steps import ATTEMPT, Step, Steps, draws_of
from rubrics.models import RubricVersion
from rubrics.queries import LoadedVersion
from rubrics.services import named_rubric, save_draft
from runs.db import bulk
from runs.db.columns import Values, event_values, result_values, totals_of
from runs.execution.resuming import AnswerLog, Parts, StepLog, load_checkpoints
from runs.execution.stored_scorer import StoredScorer, memories_of, rubrics_for, store_answers
from runs.execution.strategy_plans import strategy_of
from runs.execution.writer import NewRollout, add_rollouts
from runs.jobs.database import Database
from runs.jobs.handler import Outbox, Progress, failure_text
from runs.models import JudgeAnswer, Rollout, RolloutStatus, Run, Stage, Status
from runs.models.settings import StoredRunSettings, run_settings
from runs.results.rollouts import pass_mark
from runs.results.transcripts import load_steps

BY_A_STRATEGY = 0
"""`JudgeAnswer.paid_by` for an answer that a strategy paid for. The run's grading reuses it at no cost."""
NewAgent = Callable[[Row, int, Recorder, int], Agent]


@dataclass(slots=True)
class StrategyWork:
    strategies: "StrategyRollouts"
    rollout_id: int
    row_id: int
    row: Row
    sample: int
    memory: Memory
    past: Past
    checkpoints: Parts
    produced: Outbox = field(default_factory=Outbox)
    """What is to be stored: steps, checkpoints, a judge's answers, and at the end the chosen answer's events."""
    logs: dict[int, StepLog] = field(default_factory=dict)
    steps: Steps = field(init=False)
    events: list[Event] = field(default_factory=list)
    facts: dict[str, Any] = field(default_factory=dict)
    stop_reason: str = ""
    error: str = ""
    times: tuple[float, float] = (0.0, 0.0)

    async def run(self) -> None:
        began = time.time()
        try:
            choice = await self.strategies.strategy.run(self.steps)
            self.events = choice.answer.as_answer_to(self.steps.messages).events
            picks = {str(k): step.number for k, step in choice.picks.items()}
            self.stop_reason = choice.answer.stop_reason
            self.facts = choice.facts | {"picks": picks, "chosen": choice.answer.number}
        except HaltError:
            raise
        except Exception as error:
            self.error = failure_text(error, self.rollout_id)
            self.events = [Event(1, Kind.ERROR, "system", error_body(error, self.error), is_error=True)]
        self.produced += self.events
        own = (step.events[0].started_at for step in self.steps.all if "reused" not in step.facts)
        self.times = (min([began, *filter(None, own)]), time.time())

    def recorder_for(self, number: int) -> Recorder:
        log = self.logs[number] = StepLog(self.produced, number, self.checkpoints)
        return ResumingRecorder(log, replace(self.past, events=log.stored))

    def finish_step(self, step: Step) -> None:
        self.logs.pop(step.number).clear()
        self.produced.append(step)
        self.produced.flush()

    async def marked(self, purpose: str, transcript: Transcript, mark: Callable[[Memory], Any]) -> Marked:
        """Judge a step. It alone is charged for the judge's answers, including those from before an interruption."""
        await self.produced.wait()
        part = f"{purpose} {digest([message.to_dict() for message in transcript.messages])[:40]}"
        answers = AnswerLog(self.produced, part, self.checkpoints)
        result: Marked = await mark(Memory(self.memory.known | dict(answers), answers))
        answers.finish()
        self.memory.known |= {key: Answer.from_text(each.to_text(), reused=True) for key, each in answers}
        return result

    def result(self) -> Values:
        totals = totals_of(event for step in self.steps.all for event in step.events)
        return result_values(self.events, totals, self.stop_reason, self.error, self.times)

    def child(self, step: Step) -> NewRollout:
        result = result_values(step.events, totals_of(step.events), step.stop_reason, "", step.times)
        events = list(map(event_values, step.events))
        place = (self.rollout_id, step.number, step.role)
        return NewRollout(self.row_id, self.sample, result, events, *place, starts=1, facts=step.facts)


class StrategyRollouts:
    """The part of the `Generation` handler that loads and saves rollouts made by a strategy."""

    def __init__(
        self,
        stage: Stage,
        settings: StoredRunSettings,
        models: tuple[ModelClient | None, ModelClient | None],
        new_agent: NewAgent,
        database: Database,
        budget: Budget,
    ) -> None:
        if stage.after and stage.after.status == Status.PAUSED:
            source = stage.after.run_id
            raise ConflictError(
                f"It takes its attempts from run {source}, which is paused. First: evalhub resume {source}"
            )
        self.settings, self.strategy, self._new_agent = settings, strategy_of(settings), new_agent
        self._model, self._helper = models
        # The grading that it was started with, whichever is the primary one by now.
        grading = stage.run.gradings.filter(purpose="").order_by("id").first()
        self._scorer = StoredScorer(grading, stage, database, budget) if grading else None
        self.clients = self._scorer.clients if self._scorer else []
        own = [Asker(client, Params()) for client in (self._helper, self._model) if client][:1]
        self._selectors = own if self._helper or not self.clients or not self._scorer else self._scorer.askers
        self._selection_scorers: dict[Rules, RubricScorer] = {}

    def load(
        self, found: dict[int, tuple[int, int]], rows: dict[int, Row], repeats: dict[int, int], pasts: dict[int, Past]
    ) -> list[StrategyWork]:
        """The work for claimed rollouts. `found` has each one's row and sample; `repeats` is `repeated_prompts`."""
        ids, scorer, settings = list(found), self._scorer, self.settings
        finished, reusable = load_steps(Rollout.objects.filter(parent__in=ids)), self._reusable(ids)
        memories = memories_of(JudgeAnswer.objects.filter(rollout__in=ids), None)
        graded = scorer.rubrics(ids) if scorer and self.strategy.uses_feedback else {}
        selecting = rubrics_for(ids, settings.selection) if self.strategy.variant == "rubric" else {}
        versions = RubricVersion.objects.in_bulk({each.rows[0].version_id for each in selecting.values()})
        works, checkpoints = [], load_checkpoints(list(pasts))
        for id_, (row_id, sample) in found.items():
            past = pasts.get(id_) or Past()
            work = StrategyWork(self, id_, row_id, row := rows[row_id], sample, memories[id_], past, checkpoints[id_])
            repeat, model = repeats.get(row_id, 0), self._model or self._helper
            new_agent = partial(self._new_agent, row, repeat)
            step_models = RowStepModels(row, new_agent, model, self._helper, settings.params(), repeat=repeat)
            if scorer:
                step_models.voter, step_models.pass_mark = scorer.grader, pass_mark(scorer.grading)
                step_models.grade = partial(self._grade, work, graded.get(id_))
            if rubric := selecting.get(id_):
                step_models.select = partial(self._select, work, rubric, versions[rubric.rows[0].version_id].rules)
            known = ({step.number: step for step in finished[id_]}, reusable.get(id_))
            messages = build_messages(row, settings.system, settings.template)
            work.steps = Steps(
                messages,
                step_models,
                sample,
                settings.prompts,
                *known,
                work.finish_step,
                settings.samples,
                work.recorder_for,
            )
            works.append(work)
        return works

    def _reusable(self, ids: list[int]) -> dict[int, dict[int, Step]]:
        """The attempts to take from an earlier run, by rollout and draw.

        A row that a suite repeats has its own attempts, if that run is of the same suite.
        """
        if not (source := Run.objects.filter(pk=self.settings.attempts_from or 0).first()):
            return {}
        own = list(Rollout.objects.filter(pk__in=ids).values_list("id", "row", "row__key", "sample"))
        first = source.suite.rows.filter(key__in={key for _, _, key, _ in own}, position__lte=source.scenarios)
        row_of = {key: row for row, key in first.order_by("-position").values_list("id", "key")}
        same = set(first.values_list("id", flat=True))
        rows = {id_: row if row in same else row_of.get(key) for id_, row, key, _ in own}
        count = self.strategy.draws
        draws = {draw for *_, sample in own for draw in draws_of(sample, self.settings.samples, count)}
        attempts = source.rollouts.filter(row__in=set(rows.values()) - {None}, status=RolloutStatus.COMPLETED)
        if run_settings(source).has_steps:
            drawn = attempts.filter(role=ATTEMPT).values_list("id", "facts")
            attempts = attempts.filter(pk__in=[id_ for id_, facts in drawn if facts and facts["draw"] in draws])
        else:
            attempts = attempts.filter(sample__in=draws)
        by_row = load_steps(attempts, by="row_id")
        return {id_: {step.facts["draw"]: step for step in by_row[row]} for id_, row in rows.items()}

    async def _grade(
        self, work: StrategyWork, rubric: LoadedVersion | None, row: Row, transcript: Transcript
    ) -> Marked:
        assert self._scorer
        return await work.marked("check", transcript, partial(self._scorer.mark, row, transcript, rubric))

    async def _select(
        self, work: StrategyWork, rubric: LoadedVersion, rules: Rules, row: Row, transcript: Transcript
    ) -> Marked:
        scorer = self._selection_scorers.setdefault(rules, RubricScorer(self._selectors, rules))
        return await work.marked("rating", transcript, partial(scorer.mark, rubric.criteria, row, transcript))

    def save(self, run: Run, batch: list[Progress]) -> list[str]:
        """Store steps, judges' answers and facts. `Generation` stores the rest. Returns notes for the run."""
        fresh = [(progress.work, each) for progress in batch for each in progress.fresh]
        store_answers(((work.rollout_id, *each) for work, each in fresh if isinstance(each, tuple)), BY_A_STRATEGY)
        steps = [(work, each) for work, each in fresh if isinstance(each, Step)]
        add_rollouts(run, [work.child(step) for work, step in steps])
        done = [progress.work for progress in batch if progress.finished and not progress.work.error]
        for work in (work for work in done if work.facts.get("criteria")):
            work.facts["rubric"] = _store_draft(run, work)
        bulk.update(Rollout, ("facts",), ((dumps(work.facts), work.rollout_id) for work in done))
        notes = [note for _, step in steps for event in step.events for note in event.notes]
        return notes + [work.facts["note"] for work in done if "note" in work.facts]

    async def aclose(self) -> None:
        for each in (self._scorer, *self._selection_scorers.values()):
            if each:
                await each.aclose()


def _store_draft(run: Run, work: StrategyWork) -> str | None:
    """Store the criteria that a synthesis derived as a draft rubric, and return its name."""
    sample = f", sample {work.sample}" if run.size > run.scenarios else ""
    name = f"run {run.pk}, {shorten(work.row.id, 150).replace('@', '-')}{sample}"
    criteria = [Criterion(text, 1.0, (TAG, "reference-free")) for text in work.facts["criteria"]]
    try:
        rubric = named_rubric(name, shorten(f"Derived from a synthesis, for: {work.row.scenario.prompt}", 500))
        save_draft(rubric, criteria, Rules(verdicts="binary"), run.created_by, f"Derived in rollout {work.rollout_id}")
    except InputError:
        return None
    return name
