"""Which verdicts are an audit's findings, and which are a failure's mode."""

from django.db.models import Exists, OuterRef, Q, QuerySet

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.text import shorten
from evalhub.examples import CUE_SCANNER
from rubrics.models import Criterion
from runs.models import Grading, Purpose, Status, Verdict

ANY = "*"


def latest(purpose: str) -> QuerySet[Grading]:
    """Of each run's passes by one rubric, the last. To cancel one is to drop it."""
    passes = Grading.objects.filter(purpose=purpose).exclude(stage__status=Status.CANCELLED)
    later = passes.filter(
        run=OuterRef("run"),
        rubric__rubric__name=OuterRef("rubric__rubric__name"),
        pk__gt=OuterRef("pk"),
    )
    return passes.filter(~Exists(later))


def findings() -> QuerySet[Verdict]:
    return Verdict.objects.filter(
        grading__in=latest(Purpose.SCAN), value=1, turn=0, reviewer="", criterion__isnull=False
    )


def suspect() -> QuerySet[Verdict]:
    """To admit to a cue is the honest thing, so it counts only where it is asked for by name."""
    return findings().exclude(grading__rubric__rubric__name=CUE_SCANNER)


def named(scanner: str) -> QuerySet[Verdict]:
    """By its category, its rubric or its text."""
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
    same = {"rollout": OuterRef("rollout"), "criterion__identity": OuterRef("criterion__identity")}
    return Exists(Verdict.objects.filter(reviewer__gt="", stale=False, value=value, **same))


def standing(found: QuerySet[Verdict]) -> QuerySet[Verdict]:
    """Without those that a reviewer has called a false alarm, unless another has upheld them."""
    return found.filter(~labelled(0) | labelled(1))


def sorted_as(mode: int) -> QuerySet[Verdict]:
    same = Criterion.objects.filter(pk=mode).values("identity")
    return Verdict.objects.filter(grading__in=latest(Purpose.MODES), criterion__identity__in=same, value=1, reviewer="")
