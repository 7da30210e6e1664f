"""Newer versions of rows' own rubrics. A suite never changes, so an edited rubric is in the suite's next version."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from django.db import transaction
from django.db.models import OuterRef, Subquery

from evalhub.accounts.models import Role
from evalhub.engine.core.criteria import Criterion as Value
from evalhub.engine.core.criteria import Rules
from evalhub.engine.core.errors import ConflictError
from evalhub.engine.core.scenario import Row
from evalhub.engine.formats.spool import Spool
from evalhub.engine.formats.suites import SuiteFile
from rubrics.models import Criterion, RubricVersion, VersionStatus
from rubrics.queries import load_versions
from rubrics.services import fixed_version
from runs.jobs.caller import Caller
from runs.models import Grading, Run, Suite, SuiteRow, Verdict
from runs.suites.storing import keep_protocol, store_suite


def latest_version(suite: Suite) -> Suite:
    """The last version of a suite's name that a user added, or the suite itself if none is later."""
    later = Suite.objects.filter(name=suite.name, project=suite.project_id, version__gt=suite.version, imported=False)
    return later.order_by("version").last() or suite


def change_row_rubric(row: SuiteRow, criteria: Sequence[Value], caller: Caller) -> Suite:
    """Store the next version of a row's suite, in which this row has these criteria."""
    caller.require(Role.CURATOR, "Editing a rubric")
    suite, rows, keys = row.suite, Spool[Row](), []
    if not suite.digest:
        raise ConflictError(f"{suite} holds live traces, and has no versions.")
    stored = suite.rows.select_related("scenario", "rubric").prefetch_related("rubric__criteria").order_by("position")
    for each in stored.iterator(200):
        value = each.as_whole_value()
        rows.append(replace(value, rubric=list(criteria)) if each.pk == row.pk else value)
        keys.append(each.key)
    file = SuiteFile(
        suite.name, suite.source, suite.format, rows, suite.description, "", suite.notes, suite.for_training
    )
    with transaction.atomic():
        Suite.objects.select_for_update(no_key=True).get(pk=suite.pk)
        if (latest := latest_version(suite)) != suite:
            raise ConflictError(
                f"There is a newer version, {latest}, whose changes this would undo. Edit the row there."
            )
        return keep_protocol(store_suite(file, user=caller.user, keys=keys, as_latest=True), suite)


def newer_rubrics(run: Run) -> dict[int, int]:
    """By the id of a row's own rubric, that of the same row's in the suite's latest version, where the two differ."""
    named = run.selected_from or run.suite
    if (latest := latest_version(named)) == named:
        return {}
    own, theirs = (list(suite.rows.exclude(rubric=None).select_related("rubric")) for suite in (run.suite, latest))
    counts = Counter(row.key for row in theirs)
    before, after = (load_versions(suite.rows.values("rubric")) for suite in (run.suite, latest))

    def identity(row: SuiteRow) -> tuple[str, str]:
        return row.key, row.name if counts[row.key] > 1 else ""  # rows that ask the same thing differ in their ids

    found = {identity(row): row.rubric for row in theirs}
    return {
        old.pk: new.pk
        for row in own
        if (old := row.rubric)
        and (new := found.get(identity(row)))
        and (before[old.pk].criteria, old.rules) != (after[new.pk].criteria, new.rules)
    }


def keep_rubrics(newer: Mapping[int, int]) -> dict[str, int] | None:
    """A grading's `row_rubrics`. Each newer version is copied to its row's rubric, to outlast the suite it is in."""
    versions = RubricVersion.objects.filter(pk__in=[*newer, *newer.values()]).in_bulk() if newer else {}
    return {
        str(old): add_row_version(versions[old], versions[new].as_values(), versions[new].rules).pk
        for old, new in newer.items()
    } or None


def add_row_version(own: RubricVersion, criteria: Sequence[Value], rules: Rules) -> RubricVersion:
    """The version of a row's own rubric that has this content, which is stored if there is none."""
    versions = list(own.rubric.versions.prefetch_related("criteria").order_by("number"))
    same = next((each for each in versions if (each.rules, each.as_values()) == (rules, list(criteria))), None)
    return same or fixed_version(own.rubric, versions[-1].number + 1, criteria, rules, VersionStatus.PUBLISHED)


def move_to_rubrics_of(run: Run, given_up: Suite) -> None:
    """Point a run's verdicts at its suite's rubrics, when it gives up an equal suite that is about to be deleted."""
    kept = dict(run.suite.rows.exclude(rubric=None).values_list("position", "rubric"))
    moved = {
        old: kept[position] for position, old in given_up.rows.exclude(rubric=None).values_list("position", "rubric")
    }
    for grading in Grading.with_previews.filter(run=run).exclude(row_rubrics=None):
        newer = {moved[int(old)]: new for old, new in (grading.row_rubrics or {}).items()}
        copies = keep_rubrics(newer) or {}
        moved |= {new: copies[str(own)] for own, new in newer.items()}
        Grading.with_previews.filter(pk=grading.pk).update(row_rubrics=copies)
    position = Criterion.objects.filter(pk=OuterRef(OuterRef("criterion"))).values("position")
    for old, new in moved.items():
        same = Criterion.objects.filter(version=new, position=Subquery(position)).values("id")
        Verdict.objects.filter(criterion__version=old).update(criterion=Subquery(same))
