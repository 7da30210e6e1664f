"""The forms that start runs, gradings and forks."""

from collections.abc import Iterable
from typing import Any, ClassVar

from django import forms

from evalhub.engine.core.criteria import PER_SCENARIO
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.text import plural
from evalhub.engine.grading.grader import graders
from evalhub.engine.rollouts.strategy import SINGLE, strategies
from evalhub.engine.rollouts.strategy_prompts import PROMPTS
from evalhub.engine.worlds.options import WorldOptions
from evalhub.operations.runs import ForkRollout, StartSweep
from evalhub.operations.settings import GradingChoice, HubChoice, NewGrading, ProtocolChoice, SeveralGraders
from frontend.forms.fields import MODEL_HELP, LinesField, RequestForm, text_area
from rubrics.models import VersionStatus
from rubrics.queries import shared_versions
from runs.execution.endpoints import stored_models
from runs.models import Suite
from runs.models.trainings import HELD_OUT


class GradingFields(RequestForm):
    """The controls of a `GradingChoice`, which parts/grading_fields.html draws. One list has graders and rubrics."""

    grading = forms.ChoiceField(label="Grade with", required=False)
    left_out: ClassVar[Iterable[str]] = ("grader", "rubric")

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
                raise InputError('"Also grade with" adds graders to a first one. Choose that under "Grade with".')
            fields["graders"] = [fields["grader"], *fields["graders"]]
        return fields


class GradingForm(GradingFields):
    request = NewGrading
    layout = {"main": ("budget", "keep_primary")}
    like = forms.IntegerField(required=False, widget=forms.HiddenInput)


class NewRunForm(GradingFields):
    request = StartSweep
    suite = forms.TypedChoiceField(coerce=int)
    models = forms.MultipleChoiceField(label="Stored models", required=False, widget=forms.CheckboxSelectMultiple)
    other_models = LinesField(
        required=False,
        widget=text_area(placeholder="openai/gpt-5"),
        help_text=f"One a line: {MODEL_HELP} Each gets a run at each effort and thinking budget.",
    )
    name = forms.CharField(required=False, max_length=150)
    strategies = forms.MultipleChoiceField(required=False, widget=forms.CheckboxSelectMultiple)
    left_out = (
        *GradingFields.left_out,
        "reasoning_effort",
        "thinking_budget",
        "strategy",
        "attempts",
        "prompts",
        *HubChoice.model_fields,
    )
    layout = {
        "reasoning": ("reasoning_efforts", "thinking_budgets"),
        "basics": ("samples", "limit", "max_tokens", "budget"),
        "prompt": ("system", "template"),
        "protocol": (*ProtocolChoice.model_fields, "likelihood", "likelihood_of"),
        "spending": ("sizes", "attempts_from", "strategy_options", "helper_model"),
        "prompts": [f"prompt_{name}" for name in PROMPTS],
        "worlds": (*WorldOptions.model_fields, "environment", "max_steps"),
    }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.suites = sorted(Suite.objects.order_by("-id"), key=lambda s: (s.imported, s.name.endswith(HELD_OUT)))
        self.choose(
            "suite", [(s.pk, f"{s} ({plural(s.size, 'row')}, {s.grader or 'no grading'})") for s in self.suites]
        )
        self.choose("grading", [("", "The suite's default"), *self.grading_choices])
        self.stored_models = stored_models()
        self.choose("models", [(name, name) for name in self.stored_models])
        ways = [way for name in strategies.names() for way in strategies.get(name).ways(name)]
        self.choose("strategies", [(way, way) for way in sorted(ways, key=lambda way: way != SINGLE)])
        for name, text in PROMPTS.items():
            widget = text_area(placeholder=text)
            self.fields[f"prompt_{name}"] = forms.CharField(label=f"Prompt: {name}", required=False, widget=widget)
        if not self.stored_models:
            self.fields["other_models"].label = "Models"

    def request_fields(self) -> dict[str, Any]:
        fields = super().request_fields()
        if not (models := [*fields.pop("models", []), *fields.pop("other_models", [])]):
            raise InputError("Choose at least one model.")
        prompts = {name: text for name in PROMPTS if (text := fields.pop(f"prompt_{name}", ""))}
        return fields | {"models": models, "prompts": prompts}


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
