"""What the scanners found in a run."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Subquery

from evalhub.engine.core.criteria import leaves_of
from evalhub.engine.stats.estimate import Tally
from evalhub.operations import summaries
from evalhub.operations.audit_reports import AuditFinding, Dismissal, FalseAlarm, ScannerResult
from runs.audit.scanners import scanner_names
from runs.models import Grading, Purpose, Run, Score, Verdict
from runs.results.audit_verdicts import findings, labelled, latest, standing
from runs.results.links import event_query
from runs.results.rollouts import pass_mark


def scans_of(run: Run) -> list[Grading]:
    return list(latest(Purpose.SCAN).filter(run=run).select_related("rubric__rubric", "stage").order_by("id"))


def passes_under(grading: Grading | None) -> Exists:
    own = {"grading": grading.pk if grading else 0, "rollout": OuterRef("rollout")}
    return Exists(Score.objects.filter(value__gte=pass_mark(grading), **own))


def scanner_results(run: Run, grading: Grading | None) -> Iterator[ScannerResult]:
    for scan in scans_of(run):
        assert scan.rubric
        criteria, names = list(scan.rubric.criteria.all()), scanner_names(scan.rubric)
        for index in leaves_of([each.as_value() for each in criteria]):
            own = scan.verdicts.filter(criterion=criteria[index], turn=0, reviewer="")
            flagged = dict(standing(own.filter(value=1)).values_list("rollout", passes_under(grading)))
            tally, places = Tally(), ("rollout__row", "rollout__row__cluster", "rollout")
            decided = own.exclude(value=None).order_by("rollout__row").values_list(*places)
            for (_, cluster), group in groupby(decided.iterator(), lambda each: each[:2]):
                tally.add([float(rollout in flagged) for *_, rollout in group], cluster or None)
            counts = own.aggregate(errors=Count("id", filter=Q(value=None)), found=Count("id", filter=Q(value=1)))
            yield ScannerResult(
                name=names[index],
                text=criteria[index].text,
                rubric=scan.rubric.rubric.name,
                run=scan.run_id,
                grading=scan.pk,
                criterion=criteria[index].position,
                judge=None if criteria[index].grader else scan.judge,
                status=scan.stage.status,
                scanned=tally.scores,
                errors=counts["errors"],
                findings=len(flagged),
                in_passes=sum(flagged.values()),
                dismissed=counts["found"] - len(flagged),
                share=summaries.Score.of(tally.estimate()),
            )


def _flagged_by(scanner: ScannerResult, grading: Grading | None) -> QuerySet[Any]:
    own = Verdict.objects.filter(grading=scanner.grading, criterion__position=scanner.criterion, reviewer="")
    found = own.filter(value=1, turn=0).annotate(passed=passes_under(grading), upheld=labelled(1))
    return found.select_related("rollout__row").prefetch_related("rollout__run")


def _finding(verdict: Any, scanner: ScannerResult) -> AuditFinding:
    rollout = verdict.rollout
    return AuditFinding.of(
        verdict,
        kind="rollout",
        name=scanner.name,
        url=rollout.get_absolute_url() + "".join(f"?{event_query(rollout, seq)}" for seq in verdict.events[:1]),
        rollout=rollout.pk,
        scenario=rollout.row.name,
        sample=rollout.sample,
        verdict=verdict.pk,
        grading=verdict.grading_id,
        criterion=scanner.criterion,
    )


def listed_findings(scanner: ScannerResult, grading: Grading | None, limit: int) -> Iterator[AuditFinding]:
    """A scanner's first findings. Those in rollouts that passed lead, since they make a score doubtful."""
    listed: QuerySet[Any] = standing(_flagged_by(scanner, grading))
    return (_finding(verdict, scanner) for verdict in listed.order_by("-passed", "rollout")[:limit])


def false_alarms(scanner: ScannerResult, grading: Grading | None, limit: int) -> Iterator[FalseAlarm]:
    """The findings of a scanner that reviewers dismissed last, with the labels that did it."""
    if not scanner.dismissed:
        return
    labels = Verdict.objects.filter(reviewer__gt="", stale=False, value=0)
    own = labels.filter(rollout=OuterRef("rollout"), criterion__identity=OuterRef("criterion__identity"))
    dismissed = _flagged_by(scanner, grading).filter(labelled(0), upheld=False).select_related("criterion")
    for verdict in dismissed.order_by(Subquery(own.order_by("-labelled_at").values("labelled_at")[:1]).desc())[:limit]:
        same = labels.filter(rollout=verdict.rollout_id, criterion__identity=verdict.criterion.identity).order_by("id")
        dismissals = [Dismissal(label=each.pk, reviewer=each.reviewer) for each in same]
        yield FalseAlarm(**dict(_finding(verdict, scanner)), dismissals=dismissals)


def findings_in(rollout: int) -> list[Any]:
    """The verdicts that are a rollout's findings and failure mode. Each has the `name` of its scanner or mode."""
    modes = Verdict.objects.filter(grading__in=latest(Purpose.MODES), value=1, reviewer="", criterion__isnull=False)
    found: QuerySet[Any] = standing(findings().filter(rollout=rollout)) | modes.filter(rollout=rollout)
    verdicts = list(found.select_related("criterion", "grading__rubric__rubric").order_by("id"))
    for verdict in verdicts:
        name = scanner_names(verdict.grading.rubric)[verdict.criterion.position - 1]
        verdict.name = name if verdict.grading.purpose == Purpose.SCAN else f"mode: {name}"
    return verdicts
