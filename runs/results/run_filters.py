"""The queries that choose runs: by their labels, suite, model and owner, and whether they are archived."""

from django.db.models import Q, QuerySet

from evalhub.operations.run_labels import RunFilter
from evalhub.operations.runs import RunSearch
from runs.models import Run, RunLabel, Suite, without_steps
from runs.results.lookup import all_runs


def filter_runs(wanted: RunFilter, runs: QuerySet[Run] | None = None) -> QuerySet[Run]:
    """The runs that pass a filter, newest first. By default they are taken from all but trials and trainings' steps."""
    runs = without_steps(all_runs()).filter(is_trial=False) if runs is None else runs
    runs = runs.filter(archived=wanted.archived)
    for key, value in wanted.labels.items():
        runs = runs.filter(pk__in=RunLabel.objects.filter(key=key, value=value).values("run"))
    return runs


def listed_runs() -> QuerySet[Run]:
    """The runs that menus and charts offer: not archived, and no trials or training's steps."""
    return filter_runs(RunFilter())


def search_runs(wanted: RunSearch) -> QuerySet[Run]:
    among = all_runs().filter(is_trial=True) if wanted.trials else None
    runs = filter_runs(wanted, all_runs().filter(training__training=wanted.training) if wanted.training else among)
    runs = runs.filter(**wanted.model_dump(include={"status", "model", "name"}, exclude_defaults=True))
    runs = runs.filter(owner_name=wanted.owner) if wanted.owner else runs
    return _of_suite(runs, wanted.suite) if wanted.suite else runs


def _of_suite(runs: QuerySet[Run], reference: str) -> QuerySet[Run]:
    """The runs of a suite, with those whose protocol chose some of its rows."""
    name, at, version = reference.partition("@")
    suites = Suite.objects.filter(pk=int(name)) if _is_number(name) and not at else Suite.objects.filter(name=name)
    suites = suites.filter(version=version if _is_number(version) else 0) if at else suites
    return runs.filter(Q(suite__in=suites) | Q(selected_from__in=suites))


def _is_number(text: str) -> bool:
    return text.isascii() and text.isdecimal() and len(text) <= 18
