"""The rows of a regression suite: each chosen rollout's conversation up to its failing turn, with its grading."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from django.db.models import Min, QuerySet

from evalhub.engine.core.criteria import PER_SCENARIO, WITHOUT_CRITERIA, Criterion, leaves_of
from evalhub.engine.core.events import Kind, Transcript, is_model_call
from evalhub.engine.core.messages import Message
from evalhub.engine.core.scenario import Row
from evalhub.engine.core.text import shorten
from evalhub.engine.formats.traces.conversation import sendable
from evalhub.engine.grading.grader import graders
from rubrics.queries import load_versions
from runs.db import bulk
from runs.models import Grading, RolloutStatus, Run, SuiteRow
from runs.results.rollouts import LOST_POINTS, verdicts_of
from runs.results.transcripts import load_transcripts
from runs.suites.storing import KeyedRow

CHUNK = 100
REPLACE_SYSTEM = "replace_system"
"""The metadata key of a row whose system message gives way to a run's own."""


class RegressionRows:
    """Builds rows from a run's rollouts. Afterwards `grader` and `notes` are those of their suite."""

    def __init__(self, run: Run, grading: Grading | None) -> None:
        self._run, self._grading = run, grading
        # The rows of EvalHub's own runs hold all that the user said, or a world that says it.
        self._is_recorded = bool(run.source) and not run.is_training_step
        self.grader, self.notes = run.suite.grader.replace(PER_SCENARIO, ""), list[str]()
        self._criteria: list[Criterion] | None = None  # in place of each row's own
        if grading and not grading.scorer and not grading.purpose:
            self._carry_over(grading)

    def _carry_over(self, grading: Grading) -> None:
        """Keep the run's grading. A suite names a grader, but options or a shared rubric become each row's rubric."""
        grader = graders.get(grading.grader) if grading.grader in graders.names() else None
        options = grading.settings.get("grader_options") or {}
        if grader and not (grader.runs_code or grader.reference_free or grader.takes_judge):
            as_criterion = Criterion(f"It passes the {grading.grader} grader.", grader=grading.grader)
            self.grader = grading.grader
            self._criteria = [replace(as_criterion, grader_options=options)] if options else []
        elif grading.grader or grading.ranks or grading.rules.scoring in WITHOUT_CRITERIA:
            self.notes.append(
                f"A suite cannot hold the grading of run {self._run.pk} ({grading}). Name it in each run."
            )
        elif grading.rubric:
            self._criteria = grading.rubric.as_values()
        if grading.judge:
            self.notes.append(f"Run {self._run.pk} was judged by {grading.judge}.")
        if grading.threshold is not None:
            self.notes.append(f"In run {self._run.pk}, a rollout passed from a score of {grading.threshold:g}.")

    def of(self, rollouts: QuerySet[Any], keep_keys: bool = False) -> list[KeyedRow]:
        """One row for each different conversation, in suite order.

        A row whose input is unchanged keeps its key, and with `keep_keys` every row does.
        """
        found: dict[tuple[int, str], KeyedRow] = {}
        uses = Counter[int]()
        for stored, row, history, is_early in self._histories(rollouts):
            keyed = KeyedRow.of(self._rewritten(row, history, is_early), "" if history else stored.key)
            if (stored.pk, keyed.key) not in found:
                uses[stored.pk] += 1
                keyed.row.id = row.id if uses[stored.pk] == 1 else f"{shorten(row.id, 190)}-{uses[stored.pk]}"
                keyed.row.place = f"row {len(found) + 1}"
                found[stored.pk, keyed.key] = keyed._replace(key=stored.key) if keep_keys else keyed
        return list(found.values())

    def _histories(self, rollouts: QuerySet[Any]) -> Iterator[tuple[SuiteRow, Row, list[Message], bool]]:
        """Each rollout's row, its conversation if that goes past the row's input, and whether it is cut early."""
        rows = SuiteRow.objects.select_related("scenario", "rubric").prefetch_related("rubric__criteria")
        listed = list(rollouts.order_by("position", "sample").values_list("id", "row", "status"))
        for chunk in bulk.in_chunks(listed, CHUNK):
            stored = rows.in_bulk({row_id for _, row_id, _ in chunk})
            recorded = [id_ for id_, _, _ in chunk] if self._is_recorded else []
            transcripts = load_transcripts(recorded)
            short = verdicts_of(recorded, self._grading).filter(LOST_POINTS, turn__gt=0).order_by()
            failing = dict(short.values_list("rollout").annotate(Min("turn")))
            for id_, row_id, status in chunk:
                row, history, is_early = stored[row_id].as_whole_value(), [], False
                if self._grading and (newer := (self._grading.row_rubrics or {}).get(str(stored[row_id].rubric_id))):
                    row.rubric = load_versions([newer])[newer].criteria
                if (transcript := transcripts.get(id_)) and not row.scenario.world:
                    last = transcript.last_said.seq if transcript.last_said else None
                    history = _before(transcript, failing.get(id_, None if status == RolloutStatus.ERROR else last))
                    is_early = failing.get(id_) != last and _user_speaks_after(transcript, failing.get(id_))
                goes_on = _user_turns(history) > _user_turns(row.scenario.input)
                yield stored[row_id], row, history if goes_on else [], is_early

    def _rewritten(self, row: Row, history: list[Message], is_early: bool) -> Row:
        row = replace(row)
        if history:
            history = [sendable(each) if each.images else each for each in history]
            if row.scenario.choices:  # the recorded opening lists the options, which are added again when it is sent
                history = [*row.scenario.input[: _opening(row.scenario.input)], *history[_opening(history) :]]
            row.scenario = replace(row.scenario, input=history)
        if self._is_recorded and any(message.role == "system" for message in row.scenario.input[:1]):
            row.metadata = row.metadata | {REPLACE_SYSTEM: True}
        if self._criteria is not None:
            row.rubric = self._criteria
        if row.rubric and self._grading and self._grading.settings.get("scoring"):
            row.rules = self._grading.rules
        if is_early:  # what is asked of the whole conversation, or of its last answer, cannot be met yet
            leaves = (row.rubric[index] for index in leaves_of(row.rubric))
            row.rubric = [replace(each, depth=0) for each in leaves if each.about == "turn"]
        return row


def _opening(messages: Sequence[Message]) -> int:
    """How many messages come before the first reply."""
    return next((n for n, message in enumerate(messages) if message.role == "assistant"), len(messages))


def _user_turns(messages: Sequence[Message]) -> int:
    """How often the user speaks again after the first reply."""
    return sum(message.role == "user" for message in messages[_opening(messages) :])


def _user_speaks_after(transcript: Transcript, seq: int | None) -> bool:
    spoken = (event.seq for event in transcript.events if (event.kind, event.actor) == (Kind.MESSAGE, "user"))
    return seq is not None and any(each > seq for each in spoken)


def _before(transcript: Transcript, turn: int | None) -> list[Message]:
    """What the model had been sent when it made the reply at this event, or for None the whole conversation."""
    earlier = Transcript([event for event in transcript.events if turn is None or event.seq < turn])
    replies = (event.seq for event in earlier.events if (said := event.message) and said.role == "assistant")
    if not _user_speaks_after(earlier, next(replies, None)):
        return []  # one task, however many steps it took, is run again from its start
    call = next((e for e in transcript.events if is_model_call(e) and e.seq == turn and e.body.get("input")), None)
    messages = transcript.input_of(call) if call else earlier.messages
    # APIs refuse a call that has no result, and another model must not be given this one's reasoning.
    answered = {message.tool_call_id for message in messages if message.role == "tool"}
    messages = [
        replace(each, reasoning="", native=None, tool_calls=[c for c in each.tool_calls if c.id in answered])
        for each in messages
    ]
    messages = [each for each in messages if each.role != "assistant" or each.parts or each.tool_calls]
    while messages and messages[-1].role == "assistant":
        messages.pop()
    return messages
