"""Labels in spreadsheets: a blank sheet to fill in, the labels so far, and reading either back."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from django.db.models import F

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.text import as_text, shorten
from evalhub.engine.formats.exporters.spreadsheet import BOM, csv_line
from evalhub.engine.formats.tables import column_key, read_table
from evalhub.engine.grading.evidence import Evidence, shown_events
from evalhub.engine.grading.marking import reference_for
from evalhub.operations.base import Download
from evalhub.operations.labels import AddLabel, ExportLabels, GetLabelSheet, ImportLabels, LabelsImported
from runs.jobs.caller import Caller
from runs.models import Grading, Rollout, Verdict
from runs.results.credits import rubrics_of
from runs.results.labels import item_of, judged, labels_of
from runs.review.fingerprints import STALE, Fingerprinter
from runs.review.labelling import add_labels, reviewable
from runs.review.queue import fingerprint_of, queue_for, release_sheet, review_item

MAX_LABELS = 50_000
MAX_CELL = 30_000
"""The most characters of a transcript in one cell. Excel cuts a cell at 32,767."""
_COLUMNS = ("rollout", "scenario", "sample", "criterion", "turn", "sampling", "verdict", "reviewer", "comment")
_NUMBER = re.compile(r"[0-9]{1,12}([.,]0{1,2}|(\.[0-9]+)?e\+0[0-9])?")
_ALIASES = {"rollout_id": "rollout", "label": "verdict", "criteria_met": "verdict", "met": "verdict"}
_WORDS = {
    **dict.fromkeys(("met", "yes", "y", "true", "1", "satisfied"), "met"),
    **dict.fromkeys(("partial", "partly", "0.5", "0,5", "partially_satisfied", "partially_met"), "partial"),
    **dict.fromkeys(("not_met", "unmet", "no", "n", "false", "0", "not_satisfied"), "not_met"),
    **dict.fromkeys(("skipped", "skip"), "skipped"),
}


def _place(verdict: Verdict, rollout: Rollout) -> list[Any]:
    assert verdict.criterion
    return [rollout.pk, rollout.row.name, rollout.sample, verdict.criterion.position, verdict.turn or ""]


def blank_sheet(request: GetLabelSheet, caller: Caller) -> Download:
    lines = _blank_lines(reviewable(request.grading), request, caller)
    return Download(map(str.encode, lines), "text/csv", "to-label.csv")


def export_labels(request: ExportLabels, caller: Caller) -> Download:
    return Download(map(str.encode, _filled_lines(reviewable(request.grading))), "text/csv", "labels.csv")


def _blank_lines(grading: Grading, request: GetLabelSheet, caller: Caller) -> Iterator[str]:
    """CSV lines for the head of a reviewer's queue, without the judge's verdicts."""
    has_seen = grading.run.is_live
    yield BOM + csv_line([*_COLUMNS, "criterion_text", "context", "transcript", *["seen"] * has_seen])
    queue = queue_for(grading, request, caller, request.rollouts)
    for rollout_id, verdicts in groupby(queue, lambda verdict: verdict.rollout_id):
        rollout = Rollout.objects.select_related("row__scenario").get(pk=rollout_id)
        shown = Fingerprinter.of(rollout)
        reference = as_text(reference_for(rollout.row.as_value(), grading.rules))
        for verdict in verdicts:
            assert verdict.criterion
            item = review_item(grading, verdict, request.by, shown)
            text = Evidence.of(shown_events(shown.transcript, verdict.criterion.about, verdict.turn)).body
            text += f"\n\nReference answer:\n{reference}" * bool(reference)
            if len(text) > MAX_CELL:
                text = f"Too long for a cell: read it with evalhub events {rollout_id}\n\n{text[:MAX_CELL]}…"
            cells = [request.by, "", request.reviewer, "", item.text, item.context, text]
            yield csv_line([*_place(verdict, rollout), *cells, *[item.seen] * has_seen])


def _filled_lines(grading: Grading) -> Iterator[str]:
    """CSV lines for the labels that bear on a grading, whichever they were given under, in its own numbering."""
    has_seen = grading.run.is_live
    yield BOM + csv_line([*_COLUMNS, "criterion_text", *["seen"] * has_seen])
    labels = labels_of([grading.run_id]).select_related("criterion").order_by("id")
    verdicts = judged(grading).filter(rollout__in=labels.values("rollout")).select_related("criterion", "rollout__row")
    verdict_of = {item_of(verdict): verdict for verdict in verdicts}
    for label in labels:
        if verdict := verdict_of.get(item_of(label)):
            said = (label.sampling, label.label, label.reviewer, label.reason)
            seen = [fingerprint_of(grading, verdict)] * has_seen
            yield csv_line([*_place(verdict, verdict.rollout), *said, verdict.criterion, *seen])
    stale = labels_of([grading.run_id], stale=True).filter(
        criterion__version=grading.rubric_id or F("rollout__row__rubric")
    )
    for label in stale.select_related("criterion", "rollout__row").order_by("id") if has_seen else ():
        said = (label.sampling, label.label, label.reviewer, label.reason)
        yield csv_line([*_place(label, label.rollout), *said, label.criterion, STALE])


def import_labels(request: ImportLabels, caller: Caller) -> LabelsImported:
    grading, source = reviewable(request.grading), request.file.source()
    defaults = {"reviewer": request.reviewer, "sampling": request.sampling}
    table = read_table(source, known={*_COLUMNS, *_ALIASES, "seen"})
    if len(table.records) > MAX_LABELS:
        raise InputError(f"{source.name} has over {MAX_LABELS:,} rows. Split it.")
    reader, blank = _RowReader(grading), 0
    requests: dict[tuple[Any, ...], tuple[str, AddLabel]] = {}
    for record in table.records:
        place = f"{source.name}, {record.place}"
        try:
            if not (cells := _cells(record.values))["verdict"]:
                blank += 1
                continue
            label = reader.label(defaults | {name: text for name, text in cells.items() if text})
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
        key = (label.rollout, label.criterion, label.turn, label.reviewer, label.sampling == "random", label.seen)
        earlier = requests.setdefault(key, (place, label))
        if earlier[1].verdict != label.verdict:
            raise InputError(f"{place}: {earlier[0].rpartition(', ')[2]} has another verdict by the same reviewer.")
    if not requests:
        raise InputError(f'{source.name} has no labels. Fill in its "verdict" column with met, partial or not_met.')
    stored = add_labels(grading, list(requests.values()), caller)
    release_sheet(grading, {label.rollout_id for label in stored})
    return LabelsImported(labels=len(stored), random=sum(label.sampling == "random" for label in stored), blank=blank)


def _cells(values: Any) -> dict[str, str]:
    cells: dict[str, str] = {}
    for key, value in values.items() if isinstance(values, dict) else ():
        if (name := _ALIASES.get(column_key(key), column_key(key))) in cells:
            raise InputError(f'two columns could be the "{name}". Remove one.')
        cells[name] = re.sub(r"^'(?=[=+\-@])", "", as_text(value).strip())
    if "verdict" not in cells:
        raise InputError(f'there is no "verdict" column. Found: {shorten(", ".join(cells)) or "nothing"}.')
    return cells


def _normalised(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _whole_number(text: str, name: str) -> int:
    if not _NUMBER.fullmatch(plain := _normalised(text)) or not (number := float(plain.replace(",", "."))).is_integer():
        raise InputError(f'the {name} "{shorten(text, 40)}" should be a whole number.')
    return int(number)


class _RowReader:
    """Turns a sheet's row into a label, resolving the ids, names or texts of its rollout and its criterion."""

    def __init__(self, grading: Grading) -> None:
        self._grading, self._rubrics = grading, rubrics_of(grading)
        self._rollouts: dict[int, tuple[str, int]] = {}
        self._samples: dict[str, list[tuple[int, int]]] = defaultdict(list)
        stored = grading.run.rollouts.filter(parent=None).values_list("id", "row__name", "sample", "row__rubric")
        for id_, name, sample, own in stored:
            self._rollouts[id_] = (name, grading.rubric_for(own))
            self._samples[name].append((sample, id_))

    def label(self, cells: dict[str, str]) -> AddLabel:
        if not (word := _WORDS.get(column_key(cells["verdict"]).removesuffix(".0"))):
            raise InputError(f'the verdict "{shorten(cells["verdict"], 40)}" should be met, partial or not_met.')
        rollout = self._rollout(cells)
        fields = {name: cells[name] for name in ("reviewer", "comment", "seen") if name in cells}
        numbers = {
            "rollout": rollout,
            "criterion": self._criterion(rollout, cells),
            "turn": _whole_number(cells.get("turn", "0"), "turn"),
        }
        how = {"grading": self._grading.pk, "verdict": word, "sampling": _normalised(cells["sampling"])}
        return AddLabel.parse(fields | numbers | how)

    def _rollout(self, cells: dict[str, str]) -> int:
        if "rollout" in cells:
            id_ = _whole_number(cells["rollout"], "rollout")
            if id_ not in self._rollouts:
                raise InputError(f"rollout {id_} is not one of run {self._grading.run_id}. Or give only its scenario.")
            # A spreadsheet may have turned the id 007 into 7, so only another scenario's name is a contradiction.
            if cells.get("scenario") in self._samples and cells["scenario"] != self._rollouts[id_][0]:
                raise InputError(f'rollout {id_} is not of the scenario "{shorten(cells["scenario"], 60)}".')
            return id_
        if "scenario" not in cells:
            raise InputError('it needs a "rollout", or a "scenario" and its "sample".')
        samples = self._samples.get(cells["scenario"], [])
        found = [id_ for n, id_ in samples if "sample" not in cells or n == _whole_number(cells["sample"], "sample")]
        if len(found) != 1:
            cause = 'several rollouts. Give the "sample" or the "rollout"' if found else "no such rollout"
            raise InputError(f'for the scenario "{shorten(cells["scenario"], 60)}", the run has {cause}.')
        return found[0]

    def _criterion(self, rollout: int, cells: dict[str, str]) -> int:
        criteria = self._rubrics[self._rollouts[rollout][1]].criteria
        given, text = cells.get("criterion", ""), cells.get("criterion_text", "")
        if _NUMBER.fullmatch(_normalised(given)):
            number = _whole_number(given, "criterion")
            if text and number <= len(criteria) and _normalised(criteria[number - 1].text) != _normalised(text):
                raise InputError(
                    f"criterion {number} has another text in this grading. Name the sheet's own (--grading)."
                )
            return number
        name = given or text
        found = [n for n, each in enumerate(criteria, 1) if not name or _normalised(each.text) == _normalised(name)]
        if len(found) != 1:
            raise InputError(f'"{shorten(name, 60)}" does not name one criterion. Give its number as "criterion".')
        return found[0]
