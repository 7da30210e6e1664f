"""Rubrics, judges and labels on this machine."""

from collections.abc import Iterator
from pathlib import Path

from django.conf import settings

from evalhub.cli.curation import Curation, Document
from evalhub.engine.formats.rubrics import read_rubric
from evalhub.engine.formats.tables import Source
from evalhub.operations.rubrics import NewDraft, NewPreview
from rubrics import queries, services
from rubrics.models import RubricVersion
from runs.analysis.criteria import by_criterion, criteria_report
from runs.curation.drafting import start_draft
from runs.curation.preview_report import preview_of
from runs.curation.previews import start_preview
from runs.jobs.caller import Caller
from runs.jobs.presence import this_process
from runs.results.labels import label_fields
from runs.results.lookup import find_grading, find_run
from runs.results.summary import summarise
from runs.review import labelling, sheets
from runs.review.calibration import calibration
from runs.review.queue import QueueRequest, next_item


def _version(id_: int) -> RubricVersion:
    return RubricVersion.objects.get(pk=id_)


class LocalCuration(Curation):
    owner: str

    def _working_caller(self, runs_code: bool = False) -> Caller:
        """Without Celery, the process that starts work also does it: it is the one with the keys.

        So does one that starts the user's own code, which no worker runs.
        """
        self.owner = "" if settings.REDIS_URL and not runs_code else this_process()
        return Caller(owner=self.owner)

    def add_rubric(self, path: Path, name: str, draft: bool = False, force: bool = False) -> Document:
        rubric = read_rubric(Source.from_path(path))
        rubric.name = name or rubric.name
        return queries.version_fields(services.store_rubric(rubric, draft=draft, force=force))

    def rubrics(self) -> list[Document]:
        return [queries.version_fields(version) for version in queries.shared_versions()]

    def rubric(self, reference: str) -> Document:
        return queries.version_fields(queries.find_version(reference))

    def rubric_yaml(self, version: int) -> Iterator[bytes]:
        yield queries.as_yaml(_version(version)).encode()

    def publish_rubric(self, version: int) -> Document:
        return queries.version_fields(services.publish(_version(version)))

    def retire_rubric(self, version: int) -> Document:
        return queries.version_fields(services.retire(_version(version)))

    def discard_rubric(self, version: int, force: bool) -> None:
        services.discard(_version(version), force=force)

    def rubric_diff(self, version: int, before: int | None) -> Document:
        return queries.diff_versions(_version(before) if before else None, _version(version))

    def rubric_health(self, version: int) -> Document:
        from runs.curation.criterion_health import health_of  # numpy is slow to import

        return {"criteria": health_of(_version(version))}

    def rubric_history(self, version: int) -> Document:
        return {"changes": queries.history_of(_version(version).rubric)}

    def draft_rubric(self, fields: Document) -> Document:
        return summarise(find_run(start_draft(NewDraft.parse(fields), self._working_caller()).pk)).model_dump(
            mode="json"
        )

    def start_preview(self, version: int, fields: Document) -> Document:
        start_preview(_version(version), NewPreview.parse(fields), self._working_caller())
        return self.preview(version)

    def preview(self, version: int) -> Document:
        return preview_of(_version(version).rubric)

    def criteria(self, run: int, grading: int | None) -> Document:
        return criteria_report(by_criterion(found := find_run(run), find_grading(found, grading)))

    def calibration(self, run: int, grading: int | None, only_random: bool) -> Document:
        return calibration(labelling.reviewable(find_grading(find_run(run), grading)), only_random)

    def next_item(self, grading: int, fields: Document) -> Document:
        return {"item": next_item(labelling.reviewable(grading), QueueRequest.parse(fields), Caller())}

    def add_label(self, fields: Document) -> Document:
        return label_fields(labelling.add_label(labelling.NewLabel.parse(fields), Caller()))

    def remove_label(self, label: int) -> None:
        labelling.remove_label(label, Caller())

    def blank_sheet(self, grading: int, fields: Document) -> Iterator[bytes]:
        return map(
            str.encode, sheets.blank_sheet(labelling.reviewable(grading), sheets.SheetRequest.parse(fields), Caller())
        )

    def filled_sheet(self, grading: int) -> Iterator[bytes]:
        return map(str.encode, sheets.filled_sheet(labelling.reviewable(grading)))

    def import_labels(self, grading: int, path: Path, defaults: Document) -> Document:
        return sheets.import_labels(labelling.reviewable(grading), Source.from_path(path), defaults, Caller())
