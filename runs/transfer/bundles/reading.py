"""Stores a bundle as a hidden run. A bundle is an upload like any other, so nothing in it is taken on trust."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import asdict
from itertools import groupby
from typing import Any

from django.db import IntegrityError

from evalhub.engine.core import events
from evalhub.engine.core.criteria import Criterion, Rules
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.messages import Part
from evalhub.engine.core.text import digest, shorten
from evalhub.engine.formats.traces.file import TraceFile
from evalhub.engine.formats.traces.loose import count, number
from evalhub.engine.grading.rubric import check_criteria, check_rules
from evalhub.engine.providers.spec import ModelSpec
from evalhub.operations.imports import ImportOptions
from rubrics import models as rubrics
from rubrics.services import store_foreign_version
from runs.db import bulk
from runs.db.columns import RESULT_COLUMNS, Values
from runs.execution.hidden_runs import new_hidden_run
from runs.execution.writer import NewRollout, add_rollouts, finished_stage
from runs.jobs.lease import Lease
from runs.jobs.stages import add_jobs
from runs.models import (
    ACTIVE,
    Event,
    Grading,
    Import,
    Note,
    Purpose,
    Rollout,
    Run,
    Scenario,
    Score,
    Stage,
    Status,
    Suite,
    SuiteRow,
    Verdict,
)
from runs.models.settings import StoredRunSettings
from runs.suites.row_rubrics import add_row_version
from runs.suites.storing import KeyedRow, SuiteDigest, add_rows
from runs.transfer.bundles.fields import COLUMNS, FORMAT, VERSION, read
from runs.transfer.bundles.images import BundleImages
from runs.transfer.bundles.provenance import PROVENANCE, store_provenance
from runs.transfer.bundles.tasks import BundleTasks
from runs.transfer.bundles.writing import Record, records_of

BATCH = 200
BATCH_CHARACTERS = 4_000_000
_USUAL = {name: value for name, value in asdict(Criterion("")).items() if name != "target"}


def is_bundle(file: TraceFile) -> bool:
    return file.head.get("format") == FORMAT


def read_bundle(file: TraceFile, lease: Lease[Import], options: ImportOptions) -> Run:
    """Read a bundle into a hidden run. If the run that it was made from is stored here, that is returned instead."""
    version = file.head.get("version")
    if type(version) is not int or not 1 <= version <= VERSION:
        raise InputError(
            f"{file.name}: this bundle has format version {shorten(str(version), 20)}, and this EvalHub reads up to "
            f"{VERSION}. Upgrade to open it."
        )
    try:
        return _Reader(file, lease).read(options)
    except InputError as error:
        raise error if str(error).startswith(file.name) else file.fault(f"the bundle is damaged: {error}") from None
    except (AttributeError, IntegrityError, LookupError, RecursionError, TypeError, ValueError) as error:
        raise file.fault(f"the bundle is damaged ({shorten(repr(error))}).") from error


class _Reader:
    def __init__(self, file: TraceFile, lease: Lease) -> None:
        self._file, self._lease, self._hash = file, lease, hashlib.sha256()
        self._gradings: list[Grading] = []
        self._images, self._tasks = BundleImages(), BundleTasks(may_store=lease.job.by_admin is True)

    def read(self, options: ImportOptions) -> Run:
        records = self._records()
        head = next(records)
        with self._lease.write():
            self._run = run = self._begin(head)
        suite_digest, counts, end = SuiteDigest(run.suite.grader), {"rows": 0, "rollouts": 0}, None
        for kind, group in groupby(records, lambda record: next(iter(record))):
            if kind in ("image", "archive"):
                for texts in bulk.in_batches((record[kind] for record in group), len, BATCH_CHARACTERS):
                    with self._lease.write():  # which renews the lease
                        (self._images if kind == "image" else self._tasks).add(texts)
                continue
            for batch in bulk.in_batches((record[kind] for record in group), _characters_in, BATCH_CHARACTERS, BATCH):
                with self._lease.write():
                    if kind == "row":
                        rows = [_row(record, self._images) for record in batch]
                        self._add_newer_rubrics(
                            batch, add_rows(run.suite, rows, counts["rows"] + 1, self._suite["name"])
                        )
                        self._tasks.store(each.row for each in rows)
                        suite_digest.add(rows)
                    elif kind == "rollout":
                        self._add_rollouts([(record, None) for record in batch])
                    else:
                        end = batch[-1]
                        continue
                counts[f"{kind}s"] += len(batch)
        if end != counts:
            raise self._file.fault("the bundle is cut short, or has lines missing. Export or copy it again.")
        if (run.size, run.suite.size) != (counts["rollouts"], counts["rows"]):
            raise ValueError("it holds more or fewer rows or rollouts than it says")
        run.origin, run.suite.digest = self._hash.hexdigest(), str(suite_digest)
        run.suite.name, run.suite.version = self._suite["name"].replace("@", "-"), self._suite["version"]
        for twin in Run.objects.filter(created_at=run.created_at, model=run.model):
            stored, unrenamed = hashlib.sha256(), copy(twin)
            unrenamed.name = run.name
            for record in records_of(unrenamed):
                stored.update(_content_of(record))
            if stored.hexdigest() == run.origin:
                return twin
        with self._lease.write():
            # A paused stage with nothing left to do would count as finished.
            for stage in run.stages.filter(status=Status.PAUSED, grading=None):
                add_jobs(stage, run.rollouts.filter(status__in=ACTIVE, parent=None))
        run.name = options.name.strip() or run.name
        return run

    def _records(self) -> Iterator[Record]:
        for record in self._file.records():
            self._hash.update(_content_of(record))
            yield record

    def _begin(self, head: Record) -> Run:
        run, self._suite = new_hidden_run(self._lease.job), read(Suite, head["suite"])
        vars(run).update(read(Run, head["run"]))
        store_provenance(run, head.get(PROVENANCE, {}))
        vars(run.suite).update({name: value for name, value in self._suite.items() if name not in ("name", "version")})
        settings, tokens = dict(json.loads(run.settings)), (run.source or {}).get("tokens")
        if run.source is None:
            if not StoredRunSettings.parse(settings).agent or run.model_spec:
                ModelSpec.parse(run.model_spec)
        elif not isinstance(run.source["format"], str) or (tokens and list(map(count, tokens[:5])) != tokens):
            raise ValueError("its source is not valid")
        stages = [read(Stage, each) for each in (head["generation"], *(each["stage"] for each in head["gradings"]))]
        if any(status in ACTIVE for status in (run.status, *(stage["status"] for stage in stages))):
            raise ValueError("its run is still at work")
        finished_stage(run, None, **stages[0])
        for record, stage in zip(head["gradings"], stages[1:], strict=True):
            values = read(Grading, record)
            if "lead" in record:
                values["lead"] = self._gradings[record["lead"]]
            if values["purpose"] == Purpose.PROBE:
                values["baseline"] = self._gradings[record["probes"]]
            elif values["purpose"] and not record["rubric"]:
                raise ValueError("a scanner has no rubric")
            grading = Grading.objects.create(run=run, imported=True, rubric=_rubric(record["rubric"]), **values)
            check_rules(grading.rules)
            Grading.with_previews.filter(pk=grading.pk).update(created_at=values["created_at"])
            finished_stage(run, grading, **stage)
            self._gradings.append(grading)
        run.grading = None if head["primary"] is None else self._gradings[head["primary"]]
        if run.grading and run.grading.purpose:
            raise ValueError("its primary grading is a part of an audit")
        return run

    def _add_newer_rubrics(self, records: Sequence[Record], row_ids: Sequence[int]) -> None:
        for record, row_id in zip(records, row_ids, strict=True):
            for newer in record.get("newer_rubrics", ()):
                own, grading = SuiteRow.objects.get(pk=row_id).rubric, self._gradings[newer["grading"]]
                if not own or not newer["criteria"]:
                    raise ValueError("a newer rubric is empty, or its row has none")
                version = add_row_version(own, *_criteria(newer, "criteria"))
                grading.row_rubrics = (grading.row_rubrics or {}) | {str(own.pk): version.pk}
                grading.save(update_fields=["row_rubrics"])

    def _add_rollouts(self, batch: Sequence[tuple[Record, int | None]]) -> None:
        """Store rollouts, each given with its parent's id, and then their attempts."""
        found = self._run.suite.rows.filter(position__in={record["row"] for record, _ in batch})
        rows = {position: rest for position, *rest in found.values_list("position", "id", "rubric")}
        rollouts = [_rollout(record, rows[record["row"]][0], parent) for record, parent in batch]
        for record, _ in batch:
            self._images.store(event["body"] for event in record["events"])
        ids = add_rollouts(self._run, rollouts, ("rollout_id", *COLUMNS[Event]))
        versions = {grading.rubric_for(own) for grading in self._gradings for _, own in rows.values()}
        stored = rubrics.Criterion.objects.filter(version__in=versions)
        criteria = {(version, place): id_ for version, place, id_ in stored.values_list("version", "position", "id")}
        scores, verdicts, notes, attempts = [], [], [], []
        for id_, (record, _) in zip(ids, batch, strict=True):
            attempts += [(attempt, id_) for attempt in record["attempts"]]
            scores += [(id_, self._gradings[s["grading"]].pk, *_dumped(read(Score, s))) for s in record["scores"]]
            notes += [Note(rollout_id=id_, **read(Note, note)) for note in record.get("notes", ())]
            for verdict in record["verdicts"]:
                grading, fields = self._gradings[verdict["grading"]], read(Verdict, verdict)
                version = grading.rubric_for(rows[record["row"]][1])
                criterion = None if verdict["criterion"] is None else criteria[version, verdict["criterion"]]
                if fields["reviewer"] and criterion is None:
                    raise ValueError("a label has no criterion")
                verdicts.append((id_, grading.pk, criterion, *_dumped(fields)))
        Note.objects.bulk_create(notes)
        bulk.insert(Score, ("rollout_id", "grading_id", *COLUMNS[Score]), scores)
        bulk.insert(Verdict, ("rollout_id", "grading_id", "criterion_id", *COLUMNS[Verdict]), verdicts)
        if attempts:
            self._add_rollouts(attempts)


def _content_of(record: Record) -> bytes:
    """A record's part of a bundle's hash. It is the same in any installation, whatever the suite's version there."""
    return digest(
        {name: value for name, value in record.items() if name not in ("suite", "written_by", PROVENANCE)}
    ).encode()


def _dumped(fields: Record) -> list[Any]:
    return [json.dumps(v, allow_nan=False) if isinstance(v, dict | list) else v for v in fields.values()]


def _characters_in(record: Record) -> int:
    return len(record.get("scenario", "")) + sum(len(event["body"]) for event in record.get("events", ()))


def _criteria(record: Record, name: str) -> tuple[list[Criterion], Rules]:
    criteria, rules = [], Rules(**record.get("rules", {}))
    for fields in record[name]:
        converted = {"weight": number(fields["weight"]) or 0.0, "tags": tuple(map(str, fields.get("tags", ())))}
        criterion = Criterion(**fields | converted)
        if any(type(getattr(criterion, key)) is not type(usual) for key, usual in _USUAL.items()):
            raise ValueError("a criterion is not valid")
        criteria.append(criterion)
    if criteria:
        check_criteria(criteria, rules)
    return criteria, rules


def _rubric(record: Record | None) -> Any:
    if record is None:
        return None
    about = (shorten(record["name"]), str(record["description"]), min(count(record["number"]) or 1, 2**31 - 1))
    return store_foreign_version(*about, *_criteria(record, "criteria"))


def _row(record: Record, images: BundleImages) -> KeyedRow:
    stored = SuiteRow(scenario=Scenario(body=record["scenario"]), **read(SuiteRow, record))
    images.named_in([record["scenario"]])
    row = stored.as_value(images.fetch)
    (row.rubric, row.rules), row.metadata = _criteria(record, "rubric"), dict(row.metadata)
    return KeyedRow.of(row, stored.key)


def _rollout(record: Record, row: int, parent: int | None) -> NewRollout:
    fields = read(Rollout, record)
    result = tuple(fields.pop(name) for name in RESULT_COLUMNS)
    return NewRollout(row, parent=parent, result=result, events=list(map(_event, record["events"])), **fields)


def _event(record: Record) -> Values:
    values = read(Event, record)
    event: events.Event = events.Event(values["seq"], values["kind"], values["actor"], json.loads(values["body"]))
    if event.text is None or (event.message and not all(isinstance(part, Part) for part in event.message.parts)):
        raise ValueError("an event's body is not valid")
    return tuple(values.values())
