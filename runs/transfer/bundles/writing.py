"""Streams a run as a bundle."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from django.db.models import Q, QuerySet

from evalhub import __version__
from evalhub.engine.core.errors import ConflictError
from evalhub.engine.formats.exporters.rollouts import json_line
from rubrics.models import RubricVersion
from runs.db import bulk
from runs.models import ACTIVE, Event, Grading, Job, Note, Purpose, Rollout, Run, Score, StageKind, SuiteRow
from runs.models.blobs import fetch_image
from runs.results.rollouts import verdicts_on
from runs.transfer.bundles.fields import COLUMNS, FORMAT, VERSION, plain, written
from runs.transfer.bundles.first_release import without_unused_settings
from runs.transfer.bundles.images import images_of
from runs.transfer.bundles.provenance import PROVENANCE, provenance_of
from runs.transfer.bundles.tasks import archive_record, archives_of

CHUNK = 50
_UNLESS_ZERO = ("estimated_usd", "withheld_usd")
"""Columns left out when 0, so that a run from before these columns is still recognised in its own bundle."""
Record = dict[str, Any]


def write_bundle(run: Run) -> Iterator[str]:
    is_leased = Job.objects.filter(stage__run=run, lease_until__isnull=False).exists()
    if is_leased or run.stages.filter(status__in=ACTIVE).exists():
        raise ConflictError(f"Run {run.pk} is still at work. Wait for it or cancel it, and then export the bundle.")
    return map(json_line, records_of(run))


def records_of(run: Run) -> Iterator[Record]:
    kept = Grading.with_previews.filter(Q(baseline=None) | Q(purpose=Purpose.PROBE), run=run)
    gradings = list(kept.select_related("stage", "rubric__rubric").order_by("id"))
    numbers = {grading.pk: number for number, grading in enumerate(gradings)}
    images, archives = images_of(run), archives_of(run)
    columns = {name: value for name, value in written(run).items() if value or name not in _UNLESS_ZERO}
    yield {
        "format": FORMAT,
        "version": VERSION if images or archives else 1,
        "written_by": __version__,
        "run": without_unused_settings(columns),
        PROVENANCE: provenance_of(run),
        "generation": written(run.stages.get(kind=StageKind.GENERATE)),
        "suite": written(run.suite),
        "gradings": [_grading(each, numbers) for each in gradings],
        "primary": numbers.get(run.grading_id or 0),
    }
    yield from ({"image": fetch_image(digest)} for digest in images)
    yield from map(archive_record, archives)
    rows = rollouts = 0
    stored = SuiteRow.objects.select_related("scenario", "rubric").prefetch_related("rubric__criteria")
    # Ids are read first. On SQLite, a cursor left open for a slow reader keeps the write-ahead log from being emptied.
    for chunk in bulk.in_chunks(list(run.suite.rows.order_by("position").values_list("id", flat=True)), CHUNK):
        found = stored.in_bulk(chunk)
        for row in (found[id_] for id_ in chunk):
            rows += 1
            yield {
                "row": written(row)
                | {"scenario": row.scenario.body}
                | _rubric(row.rubric, "rubric")
                | _newer(row, gradings)
            }
    ids = run.rollouts.filter(parent=None).order_by("id").values_list("id", flat=True)
    for chunk in bulk.in_chunks(list(ids), CHUNK):
        for record in _rollouts(Q(pk__in=chunk), numbers).values():
            rollouts += 1
            yield {"rollout": record}
    yield {"end": {"rows": rows, "rollouts": rollouts}}


def _rubric(version: RubricVersion | None, name: str) -> Record:
    """A rubric version's criteria, under `name`, and its rules."""
    if not version:
        return {name: []}
    return {name: [plain(criterion.to_dict()) for criterion in version.as_values()], "rules": asdict(version.rules)}


def _newer(row: SuiteRow, gradings: list[Grading]) -> Record:
    """The newer versions of a row's own rubric that gradings used. Without any, a run keeps its earlier hash."""
    ids = ((number, (each.row_rubrics or {}).get(str(row.rubric_id))) for number, each in enumerate(gradings))
    newer = [{"grading": n} | _rubric(RubricVersion.objects.get(pk=id_), "criteria") for n, id_ in ids if id_]
    return {"newer_rubrics": newer} if newer else {}


def _grading(grading: Grading, numbers: dict[int, int]) -> Record:
    rubric = None
    if version := grading.rubric:
        about = {"name": version.rubric.name, "description": version.rubric.description, "number": version.number}
        rubric = about | _rubric(version, "criteria")
    record = {"stage": written(grading.stage), "rubric": rubric, "probes": numbers.get(grading.baseline_id or 0)}
    if grading.lead_id in numbers:  # otherwise left out, so that a run keeps the hash that its earlier bundles have
        record["lead"] = numbers[grading.lead_id]
    return written(grading) | record


def _rollouts(which: Q, numbers: dict[int, int]) -> dict[tuple[int | None, int], Record]:
    """The records of some rollouts, with all that belongs to them, by parent and id."""
    rollouts = Rollout.objects.filter(which).order_by("id")
    found = list(rollouts.values("id", "parent", "row__position", *COLUMNS[Rollout]))
    ids = [record["id"] for record in found]
    verdicts = verdicts_on(ids, *numbers)
    parts: dict[str, dict[int, list[Record]]] = {
        "events": _by_rollout(Event.objects.order_by("rollout", "set_aside", "seq"), ids, numbers),
        "scores": _by_rollout(Score.objects.filter(grading__in=numbers).order_by("grading"), ids, numbers, "grading"),
        "verdicts": _by_rollout(verdicts.order_by("id"), ids, numbers, "grading", "criterion__position"),
        "notes": _by_rollout(Note.objects.order_by("id"), ids, numbers),
        "attempts": defaultdict(list),
    }
    for (parent, _), attempt in (_rollouts(Q(parent__in=ids), numbers) if ids else {}).items():
        parts["attempts"][parent or 0].append(attempt)
    records = {}
    for record in found:
        parent, id_ = record.pop("parent"), record.pop("id")
        record["facts"] = plain(record["facts"])
        own = {name: part[id_] for name, part in parts.items()}
        records[parent, id_] = {"row": record.pop("row__position")} | record | own
    return records


def _by_rollout(rows: QuerySet[Any], ids: list[int], numbers: dict[int, int], *links: str) -> dict[int, list[Record]]:
    grouped = defaultdict(list)
    for record in rows.filter(rollout__in=ids).values("rollout", *links, *COLUMNS[rows.model]):
        if "grading" in record:
            record["grading"] = numbers[record["grading"]]
        if "criterion__position" in record:
            record["criterion"] = record.pop("criterion__position")
        if "votes" in record:
            record["votes"] = [dict(sorted(vote.items())) for vote in record["votes"]]
        if record.get("stale") is False:  # so that a run keeps the hash that its earlier bundles have
            del record["stale"]
        if record.get("metrics", True) is None:  # likewise
            del record["metrics"]
        rollout = record.pop("rollout")
        grouped[rollout].append({name: plain(value) for name, value in record.items()})
    return grouped
