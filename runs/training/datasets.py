"""A run as training data. It is streamed, a few scenarios at a time, and counts what it leaves out."""

import asyncio
from collections.abc import Callable, Iterator
from typing import Any

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.events import Transcript
from evalhub.engine.core.messages import Tool
from evalhub.engine.core.scenario import Row
from evalhub.engine.core.text import digest
from evalhub.engine.formats.dataset import Choosing, Example, datasets, with_image_column
from evalhub.engine.formats.exporters.rollouts import json_line
from evalhub.engine.training.advantages import teaches
from evalhub.engine.worlds.environment import Setting, environment_for
from evalhub.operations.filters import Where
from evalhub.operations.training import DataQuery
from evalhub.operations.transfer import ExportCounts
from runs.db import bulk
from runs.models import Purpose, Run, Score
from runs.models.settings import run_settings
from runs.results.filters import narrow
from runs.results.rollouts import with_scores
from runs.results.transcripts import load_rows, load_transcripts
from runs.suites.storing import find_suite
from runs.training.scenarios import barred_rows
from runs.training.signal import Rewarder, RolloutReward

GROUPS_AT_ONCE = 25


class TrainingData:
    """The lines of one training format for a run, after its filters."""

    def __init__(self, run: Run, format_name: str, query: DataQuery, where: Where) -> None:
        self.run, self._query, self._format = run, query, datasets.get(format_name)()
        self._rewarder, self._chosen = Rewarder(run, query), None
        self._by_score = bool(where.outcome) or (where.min_score, where.max_score) != (None, None)
        self._barred = barred_rows(run.suite, map(find_suite, query.against), query.dedupe)
        if where != Where():
            rollouts = with_scores(run.rollouts.filter(parent=None), self._rewarder.grading)
            self._chosen = set(narrow(where, rollouts, self._rewarder.grading).values_list("id", flat=True))
        self._settings = None if run.source else run_settings(run)
        self._choosing, self._lines, self._is_counted = Choosing(), 0, False

    def pieces(self) -> Iterator[str]:
        self._choosing, self._lines = Choosing(self._query.per_scenario, self._by_score), 0
        # All are read first: a cursor must not stay open on SQLite while the reader takes its time.
        for chunk in bulk.in_chunks(list(self._rewarder.groups()), GROUPS_AT_ONCE):
            tried = self._rewarder.first_tries(chunk) if self._format.first_tries else chunk
            groups = [kept for whole, group in zip(chunk, tried, strict=True) if (kept := self._filtered(whole, group))]
            rows = load_rows([group[0].row for group in groups], with_archives=False)
            transcripts = load_transcripts([each.id for group in groups for each in group])
            for group in groups:
                if examples := self._examples(row := rows[group[0].row], group, transcripts):
                    for line in self._format.lines(row, examples, self._choosing):
                        self._lines += 1
                        yield json_line(with_image_column(line))
        self._is_counted = True

    def counts(self) -> ExportCounts:
        """What the data holds and leaves out. This takes a pass over the run, unless `pieces` was read to its end."""
        for _ in () if self._is_counted else self.pieces():
            pass
        probes = Score.objects.filter(grading__run=self.run, grading__purpose=Purpose.PROBE)
        left_out = {reason: count for reason, count in self._choosing.left_out.items() if count}
        return ExportCounts(
            lines=self._lines,
            rollouts=self.run.size - sum(left_out.values()),
            left_out=left_out,
            audit_probes=sum(len(steps or ()) for steps in probes.values_list("steps", flat=True).iterator()),
        )

    def _filtered(self, whole: list[RolloutReward], group: list[RolloutReward]) -> list[RolloutReward]:
        scored = [each for each in group if each.reward is not None and each.score is not None]
        barred = self._barred.get(group[0].row)
        difficulty, query = sum(not each.passed for each in scored) / max(len(scored), 1), self._query
        is_bounded = (query.min_tokens, query.max_tokens) != (None, None)
        reasons: dict[str, Callable[[Any, int], object]] = {
            "unscored": lambda each, _: each.reward is None or each.score is None,
            "not chosen by the filters": lambda _, id_: self._chosen is not None and id_ not in self._chosen,
            "too easy": lambda *_: difficulty < (query.min_difficulty or 0) - 1e-9,
            "too hard": lambda *_: query.max_difficulty is not None and difficulty > query.max_difficulty + 1e-9,
            "of a scenario whose rewards are equal": lambda *_: query.mixed and not teaches([e.reward for e in scored]),
            "of unknown length": lambda each, _: each.tokens is None and is_bounded,
            "too short": lambda each, _: (each.tokens or 0) < (query.min_tokens or 0),
            "too long": lambda each, _: query.max_tokens is not None and each.tokens > query.max_tokens,
        }
        kept = []
        for parent, each in zip(whole, group, strict=True):
            if reason := barred or next((name for name, applies in reasons.items() if applies(each, parent.id)), ""):
                self._choosing.left_out[reason] += 1
            else:
                kept.append(each)
        return kept

    def _examples(self, row: Row, group: list[RolloutReward], transcripts: dict[int, Transcript]) -> list[Example]:
        examples = [
            Example(each.id, transcripts[each.id], each.reward or 0.0, each.passed, self._tools(row, each.sample))
            for each in group
        ]
        keep = self._choosing.keep
        examples = keep(examples, [each for each in examples if each.transcript.last_reply], "without a reply")
        if self._query.dedupe and not self._format.whole_groups:
            firsts: dict[str, Example] = {}
            for example in examples:
                firsts.setdefault(digest(example.messages), example)
            examples = keep(examples, list(firsts.values()), "repeating another reply")
        return examples

    def _tools(self, row: Row, sample: int) -> list[Tool]:
        """The tools that a rollout was offered. Under ReAct there are none, since they are in the prompt's text.

        A world's tools are not stored, so the world is opened again.
        """
        if (settings := self._settings) and settings.protocol == "react":
            return []
        if not settings or not (row.scenario.world or settings.environment):
            return row.scenario.tools

        async def offered() -> list[Tool]:
            environment = environment_for(row.scenario, settings.environment)(row.scenario)
            if environment.uses_sandbox:  # its tools are known without starting one
                return environment.tools
            setting = Setting(options=settings, seed=f"{settings.seed or 0} {sample}", helper=_no_helper_model)
            await environment.open(setting)
            await environment.aclose()
            return environment.tools

        return asyncio.run(offered())


def _no_helper_model(*_: object) -> Any:
    async def converse(messages: object) -> tuple[str, str]:
        raise InputError("An export calls no model.")

    return converse
