"""The admin's forms for rubrics. Criteria are posted as parallel lists, in their order on the page."""

import json
import re
from contextlib import suppress
from typing import Any

from django import forms

from evalhub.engine.core.criteria import SCORINGS, VERDICTS, Criterion, Rules
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.text import as_text, clean_text, loads
from evalhub.engine.formats.rubrics import read_criterion
from evalhub.engine.grading.rubric import check_criteria, check_graders
from evalhub.operations.curation import DraftRubric, NewPreview
from frontend.forms.fields import RequestForm
from rubrics.models import Rubric
from rubrics.queries import curated
from rubrics.services import check_name, lock, page_stamp

_COLUMNS = ("text", "weight", "depth", "category", "tags", "about", "grader", "grader_options", "target")
_SCORING_LABELS = {
    "points": "Points earned over points on offer",
    "healthbench": "Points, with the mean clipped (HealthBench)",
    "rar-explicit": "By category (Rubrics as Rewards, explicit)",
    "rar-implicit": "One rating from all the criteria (implicit)",
    "direct-likert": "One rating, without the criteria",
    "reference-likert": "One rating, against the reference",
}
Cells = dict[str, Any]


def cells_of(criterion: Criterion) -> Cells:
    """A criterion as the values of its controls. Text that would be read back as something else is shown as JSON."""
    tags, target = criterion.tags, criterion.target
    return {name: getattr(criterion, name) for name in (*_COLUMNS, "must_pass")} | {
        "weight": repr(float(criterion.weight)).removesuffix(".0"),
        "tags": as_text(list(tags)) if any(re.search(r"[,;|]|^\[", tag) for tag in tags) else ", ".join(tags),
        "grader_options": as_text(criterion.grader_options or None),
        "target": as_text(target)
        if _target(as_text(target)) == target and "\n" not in as_text(target)
        else json.dumps(target),
    }


def _target(text: str) -> Any:
    with suppress(ValueError, RecursionError):
        if isinstance(value := loads(text), str | list | dict):
            return value
    return text or None


class CriteriaControls(forms.BaseForm):
    """The rows of controls that admin/rubrics/criteria.html draws. A valid form has their `criteria`."""

    def _show(self, stored: list[Criterion]) -> None:
        self.rows = self._posted() if self.is_bound else list(map(cells_of, stored))
        self.criteria: list[Criterion] = []

    def _posted(self) -> list[Cells]:
        data: Any = self.data
        musts, columns = set(data.getlist("must_pass")), [data.getlist(name) for name in ("row", *_COLUMNS)]
        return [
            {name: clean_text(text).replace("\r\n", "\n") for name, text in zip(_COLUMNS, texts, strict=True)}
            | {"must_pass": row in musts}
            for row, *texts in zip(*columns, strict=False)
        ]

    def _read_criteria(self, rules: Rules) -> None:
        # A row that was added and left alone is dropped, unless others were put inside it.
        blank, depths = cells_of(Criterion("")), [row["depth"] for row in self.rows[1:]] + ["0"]
        self.rows = [
            row for row, below in zip(self.rows, depths, strict=False) if row != blank | {"depth": "0"} or below != "0"
        ]
        for number, row in enumerate(self.rows, 1):
            try:
                self.criteria.append(read_criterion(row | {"target": _target(row["target"])}))
            except ValueError as error:
                self.add_error(None, f"Criterion {number} {error}.")
        try:
            if not self.non_field_errors():
                check_criteria(self.criteria, rules)
                check_graders(self.criteria)
        except InputError as error:
            self.add_error(None, str(error))


class RowRubricForm(CriteriaControls, forms.Form):
    def __init__(self, data: Any, stored: list[Criterion], rules: Rules) -> None:
        super().__init__(data)
        self._rules = rules
        self._show(stored)

    def clean(self) -> None:
        self._read_criteria(self._rules)


class RubricForm(CriteriaControls, forms.ModelForm):
    description = forms.CharField(required=False, widget=forms.Textarea({"rows": 1}))
    scoring = forms.ChoiceField(choices=[(name, _SCORING_LABELS[name]) for name in SCORINGS])
    verdicts = forms.ChoiceField(choices=zip(VERDICTS, ("Met, partly or not met", "Met or not met"), strict=True))
    stamp = forms.CharField(required=False, widget=forms.HiddenInput)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.latest = latest = curated(self.instance.versions).first() if self.instance.pk else None
        if latest:
            self.initial = dict(self.initial) | {
                "scoring": latest.scoring,
                "verdicts": latest.verdicts,
                "stamp": page_stamp(self.instance.pk),
            }
        self._show(latest.as_values() if latest else [Criterion("")])

    def clean_name(self) -> str:
        try:
            name = check_name(self.cleaned_data["name"])
        except InputError as error:
            raise forms.ValidationError(str(error)) from None
        if Rubric.objects.filter(name=name, shared=True).exclude(pk=self.instance.pk).exists():
            raise forms.ValidationError("Another rubric has this name.")
        return name

    @property
    def rules(self) -> Rules:
        return Rules(**{name: self.cleaned_data[name] for name in Rules.__slots__ if name in self.cleaned_data})

    def clean(self) -> Any:
        self._read_criteria(self.rules)
        if self.latest and not self.errors:
            lock(self.instance)
            if (now := page_stamp(self.instance.pk)) != self.cleaned_data["stamp"]:
                self.data = {name: self.data.get(name) for name in self.fields} | {"stamp": now}
                self.add_error(
                    None,
                    "Somebody else has changed this rubric since you opened it. "
                    "See its history, or save again to replace their changes.",
                )
        return super().clean()


class DraftingForm(RequestForm):
    request = DraftRubric
    layout = {"names": ("name", "model"), "texts": ("task", "reference")}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, field in self.fields.items():
            field.required = self.request.model_fields[name].is_required()
        for name, rows in (("task", 3), ("reference", 8)):
            self.fields[name].widget = forms.Textarea({"rows": rows})


class PreviewForm(RequestForm):
    request = NewPreview
