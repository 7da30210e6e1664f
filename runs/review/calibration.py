"""How far one judge agrees with people on one version of a rubric, over all the runs that it has graded so."""

from collections import Counter, defaultdict
from itertools import permutations

from evalhub.engine.grading.judge_prompt import words_for
from evalhub.engine.grading.rubric import CREDIT
from evalhub.engine.stats.agreement import accuracy, kappa, macro_f1
from evalhub.engine.stats.correction import rogan_gladen
from evalhub.engine.stats.estimate import Estimate
from evalhub.operations.labels import (
    Agreement,
    Calibration,
    CorrectedRate,
    CriterionCalibration,
    Disagreement,
    GetCalibration,
    JudgeAgreement,
    PeopleAgreement,
)
from runs.jobs.caller import Caller
from runs.models import Grading, Verdict
from runs.results.correction import consensus, corrected_score
from runs.results.labels import (
    SKIPPED,
    Item,
    Label,
    fallible_verdicts,
    item_of,
    judged,
    labels_of,
    latest_labels,
    paired_with,
)
from runs.results.links import event_query
from runs.results.lookup import run_and_grading
from runs.review.labelling import reviewable

MAX_RUNS, MAX_ROWS = 50, 200
MIN_LABELS_EACH_WAY = 10
"""How many labels must say met, and how many must not, to estimate the judge's error rate on each."""
_JUDGE_SETTINGS = ("scoring", "verdicts", "judge_mode", "judge_explains", "judge_temperature", "judge_reasoning_effort")
Pairs = Counter[tuple[str, str]]
Labelled = dict[Item, tuple[str, list[Label]]]
"""For each item that has labels: the judge's verdict, and the labels."""


def _comparable_gradings(grading: Grading) -> list[Grading]:
    """This grading, and each other run's latest by the same judge, rubric version and judge settings."""
    alike = Grading.objects.filter(
        judge=grading.judge, purpose=grading.purpose, rubric=grading.rubric, run__draft_of=None
    ).exclude(run=grading.run_id)
    if grading.rubric is None:
        alike = alike.filter(run__suite=grading.run.suite_id)
    settings = list(map(grading.settings.get, _JUDGE_SETTINGS))
    same = (each for each in alike.order_by("id") if list(map(each.settings.get, _JUDGE_SETTINGS)) == settings)
    return [grading, *list({each.run_id: each for each in same}.values())[-MAX_RUNS:]]


def calibration(request: GetCalibration, caller: Caller) -> Calibration:
    grading = reviewable(run_and_grading(request)[1])
    peers = _comparable_gradings(grading)
    run_ids = [peer.run_id for peer in peers]
    labels = latest_labels(run_ids, request.sampling == "random")
    items: Labelled = {}
    for item, said, label in paired_with(peers, labels):
        items.setdefault(item, (said, []))[1].append(label)
    verdicts = fallible_verdicts().filter(grading__in=peers, rollout__in=labels_of(run_ids).values("rollout"))
    stored = verdicts.exclude(criterion=None).select_related("criterion", "rollout__row")
    verdict_of = {item_of(verdict): verdict for verdict in stored.prefetch_related("rollout__run")}
    of_criterion: dict[str, Labelled] = defaultdict(dict)
    for item, both in items.items():
        of_criterion[item.identity][item] = both
    rates = _corrected_rates(grading, peers)
    rows = []
    for identity, own in of_criterion.items():
        row = verdict_of[next(iter(own))].criterion
        assert row
        about = {"id": row.pk, "number": row.position, "text": row.text, "met": rates.get(identity)}
        rows.append(CriterionCalibration.of(_judge_agreement(own), **about))
        if row.pk == request.criterion:
            items = own
    pairs, drawn = _with_judge(items), sum(label.is_random for _, each in items.values() for label in each)
    words = [w for w in CREDIT if w in words_for(grading.rules.is_binary) or any(w in pair for pair in pairs)]
    warnings = []
    if chosen := pairs.total() - drawn:
        warnings.append(f"{chosen:,} of these labels were not drawn at random, which can skew the figures.")
    if grading.rules.is_binary and (ties := sum(each.label == "partial" for each in verdict_of.values())):
        warnings.append(f"Verdicts on which the panel split evenly are left out of the agreement: {ties:,}.")
    if stale := labels_of(run_ids, stale=True).count():
        warnings.append(f"Stale labels, left out because their traces have changed since they were given: {stale:,}.")
    if skipped := labels_of(run_ids).filter(label=SKIPPED).count():
        warnings.append(
            f"Skipped verdicts: {skipped:,}. Their rollouts are left out of the correction, which favours easy cases."
        )
    return Calibration.of(
        _judge_agreement(items),
        grading=grading.pk,
        judge=grading.judge or "the rules",
        rubric=str(grading.rubric or "scenario rubrics"),
        runs=sorted(run_ids),
        reviewers=dict(Counter(label.reviewer for _, each in items.values() for label in each).most_common()),
        confusion={said: {word: pairs[said, word] for word in words} for said in words},
        criteria=sorted(sorted(rows, key=lambda row: -row.labels)[:MAX_ROWS], key=lambda row: row.number),
        disagreements=[
            _disagreement(verdict_of[item], each)
            for item, (said, each) in items.items()
            if any(label.word != said for label in each)
        ][:MAX_ROWS],
        corrected=corrected_score(grading),
        stale=stale,
        warnings=warnings,
    )


def _with_judge(items: Labelled) -> Pairs:
    return Counter((said, label.word) for said, labels in items.values() for label in labels)


def _judge_agreement(items: Labelled) -> JudgeAgreement:
    pairs = _with_judge(items)
    between = Counter((a.word, b.word) for _, labels in items.values() for a, b in permutations(labels, 2))
    people = PeopleAgreement.of(_agreement(between), verdicts=sum(len(labels) > 1 for _, labels in items.values()))
    return JudgeAgreement.of(_agreement(pairs), labels=pairs.total(), people=people if between else None)


def _agreement(pairs: Pairs) -> Agreement:
    binary = Counter((first == "met", second == "met") for first, second in pairs.elements())
    return Agreement(
        agreement=accuracy(pairs), macro_f1=macro_f1(pairs), binary_macro_f1=macro_f1(binary), kappa=kappa(pairs)
    )


def _corrected_rates(grading: Grading, peers: list[Grading]) -> dict[str, CorrectedRate]:
    """How often each criterion is met in this run, by identity. The judge's error rates come from all `peers`."""
    labels = latest_labels([peer.run_id for peer in peers], only_random=True)
    counts: dict[str, Counter[tuple[bool, bool]]] = defaultdict(Counter)
    for item, said in {item: said for item, said, _ in paired_with(peers, labels)}.items():
        if (truth := consensus(grading, labels[item])) is not None:
            counts[item.identity][truth == 1, said == "met"] += 1
    met: dict[str, Counter[bool]] = defaultdict(Counter)
    for identity, word in judged(grading).values_list("criterion__identity", "label").iterator():
        met[identity][word == "met"] += 1
    rates = {}
    for identity, own in met.items():
        seen = counts[identity]
        negatives, positives = ((seen[kind, kind], seen[kind, kind] + seen[kind, not kind]) for kind in (False, True))
        needed = sum(max(MIN_LABELS_EACH_WAY - count, 0) for _, count in (negatives, positives))
        estimate = None if needed else rogan_gladen((own[True], own.total()), negatives, positives)
        rates[identity] = CorrectedRate.of(estimate or Estimate(), judged=own[True] / own.total(), needed=needed)
    return rates


def _disagreement(verdict: Verdict, labels: list[Label]) -> Disagreement:
    assert verdict.criterion
    seq = verdict.turn or next(iter(verdict.events), 0)
    event = event_query(verdict.rollout, seq) if seq else "event="
    return Disagreement(
        rollout=verdict.rollout_id,
        url=f"/rollouts/{verdict.rollout_id}/?grading={verdict.grading_id}&{event}",
        scenario=verdict.rollout.row.name,
        sample=verdict.rollout.sample,
        criterion=verdict.criterion.text,
        judge=verdict.label,
        reason=verdict.reason,
        labels={label.reviewer: label.word for label in labels},
    )
