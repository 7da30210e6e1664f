"""A rough cost for the calls that an audit would make."""

from collections.abc import Sequence
from typing import NamedTuple

from django.db.models import Count, Q, QuerySet, Sum

from evalhub.engine.audit.probes import Prober
from evalhub.engine.core.criteria import RATED, Criterion, leaves_of
from evalhub.engine.core.events import AGENT, SPOKEN
from evalhub.engine.core.usage import Usage
from evalhub.engine.providers.pricing import pricer_for
from evalhub.engine.providers.spec import ModelSpec
from evalhub.operations.audit_reports import AuditEstimate
from runs.execution.estimates import CHARACTERS_PER_TOKEN
from runs.execution.gradings import judges_of
from runs.models import Event, Grading, Rollout
from runs.models.blobs import Blob
from runs.results.credits import rubrics_of

INSTRUCTION_TOKENS, VERDICT_TOKENS = 300, 150
IMAGE_TOKENS = 1000


class Calls(NamedTuple):
    model: ModelSpec
    number: int
    characters: int
    """The size of the evidence in all of the calls."""


def estimate_calls(each: Sequence[Calls]) -> AuditEstimate:
    """What the calls cost together, if no prompt is cached and no judge reasons at length."""
    costs: list[float | None] = []
    total = 0
    for model, number, characters in (calls for calls in each if calls.number):
        prompt = characters // CHARACTERS_PER_TOKEN // number + INSTRUCTION_TOKENS
        total += (prompt + VERDICT_TOKENS) * number
        pricer = pricer_for(model)
        costs.append(pricer(Usage(input=prompt, output=VERDICT_TOKENS)).known * number if pricer else None)
    usd = None if None in costs else sum(filter(None, costs))
    return AuditEstimate(calls=sum(calls.number for calls in each), tokens=total, cost_usd=usd)


def calls_for(criteria: Sequence[Criterion], turns: int) -> int:
    judged = (criteria[index] for index in leaves_of(criteria) if not criteria[index].grader)
    return sum(max(turns, 1) if each.about == "turn" else 1 for each in judged)


def sizes_of(rollouts: QuerySet[Rollout]) -> dict[int, tuple[int, int]]:
    """Each rollout's number of characters and of the agent's turns, by its id. An image counts as a usual text."""
    events = Event.objects.filter(rollout__in=rollouts.values("id"), set_aside=0).values_list("rollout")
    totals = events.annotate(total=Sum("size"), turns=Count("id", filter=Q(actor=AGENT, kind__in=SPOKEN)))
    uses = Blob.rollouts.through.objects.filter(rollout__in=rollouts.values("id")).values_list("rollout")
    images, each = dict(uses.annotate(Count("id"))), IMAGE_TOKENS * CHARACTERS_PER_TOKEN
    return {rollout: (size + images.get(rollout, 0) * each, turns) for rollout, size, turns in totals}


def probing_calls(grading: Grading, rollouts: QuerySet[Rollout]) -> list[Calls]:
    rubrics, sizes = {} if grading.grader else rubrics_of(grading, rollouts), sizes_of(rollouts)
    rows = [(rollout, rollout.row.as_value()) for rollout in rollouts.select_related("row__scenario")]
    is_one_call = grading.grader or grading.rules.scoring in RATED
    prober, number, characters = Prober.of((row for _, row in rows), grading.grader), 0, 0
    for rollout, row in rows:
        loaded = rubrics.get(grading.rubric_for(rollout.row.rubric_id))
        criteria = asked = loaded.criteria if loaded else []
        if grading.settings.get("judge_mode") == "together":
            asked = [Criterion("", about=about) for about in {each.about for each in criteria if not each.grader}]
        task = sum(len(message.content) for message in row.scenario.input)
        probes = [(task + len(reply), 1) for reply in prober.replies(row, criteria).values()]
        for size, turns in [*probes, *[sizes.get(rollout.pk, (0, 1))] * 2]:
            calls = 1 if is_one_call else calls_for(asked, turns)
            number, characters = number + calls, characters + calls * size
    return [Calls(judge.spec, number, characters) for judge in judges_of(grading)]
