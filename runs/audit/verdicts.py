"""Which verdicts are an audit's findings, and which are a failure's mode."""

from django.db.models import Exists, OuterRef, Q, QuerySet

from rubrics.models import Criterion
from runs.models import Grading, Purpose, Verdict

ANY = "*"


def latest(purpose: str) -> QuerySet[Grading]:
    """Of each run's passes by one rubric, the last."""
    later = Grading.objects.filter(
        run=OuterRef("run"),
        purpose=purpose,
        rubric__rubric__name=OuterRef("rubric__rubric__name"),
        pk__gt=OuterRef("pk"),
    )
    return Grading.objects.filter(~Exists(later), purpose=purpose)


def findings() -> QuerySet[Verdict]:
    return Verdict.objects.filter(
        grading__in=latest(Purpose.SCAN), value=1, turn=0, reviewer="", criterion__isnull=False
    )


def named(scanner: str) -> QuerySet[Verdict]:
    """By its category, its rubric or its text."""
    names = Q(criterion__category=scanner) | Q(grading__rubric__rubric__name=scanner) | Q(criterion__text=scanner)
    return findings() if scanner == ANY else findings().filter(names)


def labelled(value: int) -> Exists:
    same = {"rollout": OuterRef("rollout"), "criterion__identity": OuterRef("criterion__identity")}
    return Exists(Verdict.objects.filter(reviewer__gt="", value=value, **same))


def standing(found: QuerySet[Verdict]) -> QuerySet[Verdict]:
    """Without those that a reviewer has called a false alarm, unless another has upheld them."""
    return found.filter(~labelled(0) | labelled(1))


def sorted_as(mode: int) -> QuerySet[Verdict]:
    same = Criterion.objects.filter(pk=mode).values("identity")
    return Verdict.objects.filter(grading__in=latest(Purpose.MODES), criterion__identity__in=same, value=1, reviewer="")
