"""The forms that shape a reward, export training data and start a training job."""

from typing import Any

from django import forms
from django.db.models import Q

from evalhub.engine.formats.dataset import datasets
from evalhub.engine.training.recipe import recipes
from evalhub.engine.training.shaping import Shaping
from evalhub.engine.training.turns import TurnRules
from evalhub.engine.worlds.options import WorldOptions
from evalhub.operations.filters import Where
from evalhub.operations.training import CreditQuery, DataQuery
from evalhub.operations.training_jobs import StartTraining
from frontend.forms.fields import controls_for
from frontend.forms.runs import GradingFields
from runs.models import Suite
from runs.suites.usage import listed_suites

PENALTIES, TURN_RULES = tuple(Shaping.model_fields), tuple(TurnRules.model_fields)


def _described(registry: Any, first: str) -> dict[str, str]:
    names = sorted(registry.names(), key=lambda name: name != first)
    return {name: (registry.get(name).__doc__ or "").partition("\n")[0] for name in names}


def suite_choices(also: object = "") -> list[tuple[str, str]]:
    """The suites to choose from, and the one with the reference `also`, which a link may have named."""
    name = str(also or "").partition("@")[0]
    suites = Suite.objects.filter(Q(pk__in=listed_suites().values("id")) | Q(name=name)).order_by("name", "-version")
    return [(suite.reference, str(suite)) for suite in suites[:500]]


class SignalForm(forms.Form):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields |= controls_for(CreditQuery, "weights", "scale", *PENALTIES, *TURN_RULES)


class DataForm(forms.Form):
    format = forms.ChoiceField(required=False)
    against = forms.MultipleChoiceField(
        label="Decontaminate against", required=False, widget=forms.SelectMultiple({"size": 3})
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.formats = _described(datasets, "sft")
        self.fields["format"].widget.choices = [(name, name) for name in self.formats]
        self.fields["against"].widget.choices = suite_choices()
        self.fields |= controls_for(Where, "min_score", "max_score")
        self.fields |= controls_for(DataQuery, "min_difficulty", "max_difficulty", "min_tokens", "max_tokens")
        self.fields |= controls_for(DataQuery, "per_scenario", "mixed", "dedupe")


class TrainingForm(GradingFields):
    request = StartTraining
    suite = forms.ChoiceField()
    model = forms.CharField(
        widget=forms.TextInput({"list": "stored-models", "placeholder": "local/OWNER/NAME"}),
        help_text="A local model, or a stored one such as a checkpoint.",
    )
    recipe = forms.ChoiceField(widget=forms.RadioSelect, initial="grader")
    evaluate_on = forms.MultipleChoiceField(
        label="Also evaluate on",
        required=False,
        widget=forms.SelectMultiple({"size": 3}),
        help_text="To see what it forgot.",
    )
    rewards = forms.CharField(
        label="More rewards",
        required=False,
        widget=forms.Textarea({"rows": 2, "placeholder": "clear-answer=0.5"}),
        help_text="One a line: a grader or a rubric, and its weight.",
    )
    left_out = (*GradingFields.left_out, "prompts")
    name = forms.CharField(required=False)
    layout = {
        "": ("steps", "scenarios", "samples", "learning_rate", "lora_rank", "max_tokens", "hold_out", "from_run"),
        "More about the reward": (
            *PENALTIES,
            *TURN_RULES,
            "scale",
            "rewards",
            "helper_model",
            "helper_price",
            "budget",
        ),
        "More about training": ("system", "template", "temperature", "batch_size", "beta", "save_every", "seed"),
        "Agents and worlds": ("max_steps", *WorldOptions.model_fields),
    }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.recipes, self.suites = _described(recipes, "grader"), suite_choices(self["suite"].value())
        self.choose("suite", self.suites)
        self.choose("evaluate_on", self.suites)
        self.choose("recipe", list(self.recipes.items()))
        self.choose("grading", [("", "The suite's default"), *self.grading_choices])

    def request_fields(self) -> dict[str, Any]:
        fields = super().request_fields()
        pairs = (line.rpartition("=") for line in fields.pop("rewards", "").splitlines() if line.strip())
        parts = [{"name": name.strip(), "weight": last} if name else {"name": last.strip()} for name, _, last in pairs]
        return fields | {"rewards": parts}
