"""Queries for the verdicts that are an audit's findings, or that assign a failure to a mode."""

from django.db.models import Exists, OuterRef, Q, QuerySet

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.text import shorten
from evalhub.examples import CUE_SCANNER
from rubrics.models import Criterion
from runs.models import Grading, Purpose, Status, Verdict

ANY = "*"


def latest(purpose: str) -> QuerySet[Grading]:
    """Each run's latest grading by each rubric, among those with this purpose. A cancelled one does not count."""
    passes = Grading.objects.filter(purpose=purpose).exclude(stage__status=Status.CANCELLED)
    later = passes.filter(
        run=OuterRef("run"),
        rubric__rubric__name=OuterRef("rubric__rubric__name"),
        pk__gt=OuterRef("pk"),
    )
    return passes.filter(~Exists(later))


def findings() -> QuerySet[Verdict]:
    """The verdicts by which the latest scans flagged a rollout."""
    return Verdict.objects.filter(
        grading__in=latest(Purpose.SCAN), value=1, turn=0, reviewer="", criterion__isnull=False
    )


def suspect() -> QuerySet[Verdict]:
    """The findings that count against a rollout. To admit to a cue is honest, so that scanner's are left out."""
    return findings().exclude(grading__rubric__rubric__name=CUE_SCANNER)


def findings_by(scanner: str) -> QuerySet[Verdict]:
    """The findings of the scanner with this category, rubric or text, or with "*" every suspect one."""
    if scanner == ANY:
        return suspect()
    scans = Grading.objects.filter(purpose=Purpose.SCAN).values("rubric")
    own = Criterion.objects.filter(Q(category=scanner) | Q(version__rubric__name=scanner) | Q(text=scanner))
    if not (own := own.filter(version__in=scans)).exists():
        raise InputError(
            f'No scanner named "{shorten(scanner)}" has been run. Audit a run, and take a name from its report.'
        )
    return findings().filter(criterion__in=own)


def labelled(value: int) -> Exists:
    """A condition on a verdict: that some reviewer has labelled its rollout and criterion with this value."""
    same = {"rollout": OuterRef("rollout"), "criterion__identity": OuterRef("criterion__identity")}
    return Exists(Verdict.objects.filter(reviewer__gt="", stale=False, value=value, **same))


def standing(found: QuerySet[Verdict]) -> QuerySet[Verdict]:
    """The findings without those that a reviewer has called a false alarm and no other reviewer has upheld."""
    return found.filter(~labelled(0) | labelled(1))


def verdicts_in_mode(mode: int) -> QuerySet[Verdict]:
    """The verdicts that put a rollout in the failure mode with this id."""
    same = Criterion.objects.filter(pk=mode).values("identity")
    return Verdict.objects.filter(grading__in=latest(Purpose.MODES), criterion__identity__in=same, value=1, reviewer="")
