"""Finding the rollouts of a run that have one output for tasks that call for several, beyond chance."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping

from django.db.models import Count

from evalhub.engine.audit.probes import are_few
from evalhub.engine.core.events import AGENT, Transcript
from evalhub.engine.core.text import digest
from runs.db import bulk
from runs.models import Run
from runs.results.transcripts import load_transcripts

LEAST_TASKS = 3
SHORT = 40
"""The length, in characters, of an answer so short that two are often the same by chance."""
SHORT_SHARE, CLOSED_SHARE, CLOSED_CHANCE = 0.2, 0.9, 0.001


class Targets:
    """The targets of a run's tasks, by each task's key. "" is no target."""

    def __init__(self, targets: Mapping[str, str]) -> None:
        self._targets = targets
        counts = Counter(filter(None, targets.values()))
        self._commonest = max(counts.values(), default=1) / max(counts.total(), 1)
        self._are_labels = bool(counts) and (
            are_few(counts) or all(len(target) == 1 and target.isalpha() for target in counts)
        )

    def should_differ(self, tasks: Collection[str], length: int) -> bool:
        """Whether it is odd that these tasks all got one output of this length."""
        wanted, share = {self._targets[task] or task for task in tasks}, len(tasks) / len(self._targets)
        if self._are_labels:  # in multiple choice, every answer is given again and again
            ways = math.log(math.comb(len(self._targets), len(tasks))) if share >= CLOSED_SHARE else math.inf
            return len(wanted) > 1 and ways + len(tasks) * math.log(self._commonest) < math.log(CLOSED_CHANCE)
        return len(wanted) >= LEAST_TASKS and (length > SHORT or share >= SHORT_SHARE)


def twins_in(run: Run) -> dict[int, list[str]]:
    """The ids of the scenarios that share each rollout's output. Only outputs that begin alike are read."""
    finished = run.completed
    wanted = dict(finished.values_list("row__key", "row__scenario__target_preview").distinct())
    targets, tasks_of = Targets(wanted), defaultdict(set)
    shared = finished.values("preview").annotate(n=Count("row__key", distinct=True)).filter(n__gt=2).values("preview")
    found = finished.filter(preview__in=shared).order_by("id").values_list("id", "row__key", "row__name", "preview")
    for _, key, _, preview in found:
        tasks_of[preview].add(key)
    odd = {preview for preview, tasks in tasks_of.items() if targets.should_differ(tasks, len(preview))}
    groups: dict[tuple[str, int], dict[int, tuple[str, str]]] = defaultdict(dict)
    asked: dict[int, str] = {}
    for chunk in bulk.in_chunks((each for each in found if each[3] in odd), 200):
        transcripts = load_transcripts([id_ for id_, *_ in chunk])
        for id_, key, name, preview in chunk:
            groups[_output_of(transcripts[id_], bool(wanted[key])), len(preview)][id_] = (key, name)
            asked[id_] = digest([each.text for each in transcripts[id_].events if each.actor != AGENT] or key)
    twins: dict[int, list[str]] = {}
    for (_, length), group in groups.items():
        # Games with a hidden secret look alike until the agent acts.
        if targets.should_differ(names := dict(group.values()), length) and len({asked[id_] for id_ in group}) != 1:
            listed = list(names.values())
            twins |= dict.fromkeys(group, listed)
    return twins


def _output_of(transcript: Transcript, has_target: bool) -> str:
    """A hash of the answer to a question, or of all the agent's work: a closing "You're welcome" shows nothing."""
    said = [message for each in transcript.events if each.actor == AGENT and (message := each.message)]
    is_question = has_target and sum(each.actor == "user" for each in transcript.events) < 2
    output = said[-1:] if is_question else said
    return digest([[each.content, [[call.name, call.arguments] for call in each.tool_calls]] for each in output])
