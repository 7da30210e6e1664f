"""The controls of a grading, and the forms that start gradings and forks."""

from collections.abc import Iterable
from typing import Any, ClassVar

from django import forms

from evalhub.engine.core.criteria import PER_SCENARIO
from evalhub.engine.core.errors import InputError
from evalhub.engine.grading.grader import graders
from evalhub.operations.runs import ForkRollout
from evalhub.operations.settings import GradingChoice, NewGrading, SeveralGraders
from frontend.forms.fields import RequestForm
from rubrics.models import VersionStatus
from rubrics.queries import shared_versions


class GradingFields(RequestForm):
    """The controls of a `GradingChoice`, which parts/grading_fields.html draws. One list has graders and rubrics."""

    grading = forms.ChoiceField(label="Grade with", required=False)
    left_out: ClassVar[Iterable[str]] = ("grader", "rubric")
    aliases = {"grader": "grading", "rubric": "grading"}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._rest = [name for name in self._rest if name not in SeveralGraders.model_fields]
        published = shared_versions().filter(status=VersionStatus.PUBLISHED).prefetch_related(None)
        rubrics = [(f"rubric:{version}", str(version)) for version in published]
        self.grader_notes = {
            name: (graders.get(name).__doc__ or "").partition("\n")[0]
            for name in graders.names()
            if graders.get(name).is_listed and not graders.get(name).runs_code
        }
        self.grading_choices = [
            ("Graders", [(f"grader:{name}", name) for name in self.grader_notes]),
            ("Rubrics", [(f"rubric:{PER_SCENARIO}", "Each scenario's own"), *rubrics]),
        ]
        self.choose("grading", [*self.grading_choices, ("", "No rubric, for a Likert rating or a ranking")])
        if "graders" in self.fields:
            choices = [(name, name) for name in self.grader_notes]
            self.fields["graders"] = forms.MultipleChoiceField(
                label="Also grade with", required=False, choices=choices, widget=forms.CheckboxSelectMultiple
            )

    def judging(self) -> list[forms.BoundField]:
        """The less common controls, with the tick boxes last."""
        elsewhere = {"judge", "extractor", *(name for part in self.layout.values() for name in part)}
        names = [name for name in GradingChoice.model_fields if name in self.fields and name not in elsewhere]
        return sorted((self[name] for name in names), key=lambda field: field.widget_type == "checkbox")

    def request_fields(self) -> dict[str, Any]:
        fields = super().request_fields()
        if grading := fields.pop("grading", None):
            kind, _, name = grading.partition(":")
            fields[kind] = name
        if "graders" in fields:
            if "grader" not in fields:
                raise InputError("“Also grade with” adds graders to a first one. Choose that one too (--grader).")
            fields["graders"] = [fields["grader"], *fields["graders"]]
        return fields


class GradingForm(GradingFields):
    request = NewGrading
    layout = {"main": ("budget", "keep_primary", "original_rubrics")}
    like = forms.IntegerField(required=False, widget=forms.HiddenInput)


class ForkForm(RequestForm):
    request = ForkRollout
    text = forms.CharField(required=False, strip=False, widget=forms.Textarea({"rows": 10}))
    left_out = ("rollout", "event", "price")

    def __init__(self, data: Any, text: str | None) -> None:
        """`text` is the text of the event to fork at, or None if it has none that can be changed."""
        super().__init__(data, initial={"text": text})
        self.original = text

    def request_fields(self) -> dict[str, Any]:
        text = _unix(self.cleaned_data["text"])
        is_changed = self.original is not None and text != _unix(self.original)
        return super().request_fields() | {"text": text if is_changed else None}


def _unix(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
