"""The forms that start runs and gradings. They only collect: `runs.requests` holds the rules."""

from typing import Any, get_args

from django import forms

from evalhub.engine.core.criteria import SCORINGS, VERDICTS
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.text import loads, plural
from evalhub.engine.grading.grader import graders
from evalhub.engine.providers.spec import Effort, Price
from evalhub.engine.rollouts.strategy import SINGLE, strategies
from evalhub.engine.rollouts.strategy_prompts import PROMPTS
from evalhub.engine.worlds.options import NoiseLevel
from rubrics.models import VersionStatus
from rubrics.queries import shared_versions
from rubrics.services import PER_SCENARIO
from runs.execution.endpoints import stored_models
from runs.models import Suite
from runs.models.trainings import HELD_OUT

MODEL_HELP = "openai/NAME, anthropic/NAME or local/OWNER/NAME."


def _text_area(**attrs: str) -> forms.Textarea:
    return forms.Textarea({"rows": 2, **attrs})


class PriceField(forms.CharField):
    def __init__(self, label: str) -> None:
        widget = forms.TextInput({"placeholder": "IN,CACHED,OUT"})
        super().__init__(label=label, required=False, widget=widget, help_text="Dollars per million tokens.")

    def clean(self, value: Any) -> Price | None:
        try:
            return Price.from_text(text) if (text := super().clean(value)) else None
        except InputError as error:
            raise forms.ValidationError(str(error)) from None


class BudgetField(forms.FloatField):
    def __init__(self, help_text: str) -> None:
        super().__init__(label="Budget ($)", required=False, min_value=0, help_text=help_text)


class JsonTextField(forms.CharField):
    def clean(self, value: Any) -> Any:
        try:
            return loads(text) if (text := super().clean(value)) else None
        except (ValueError, RecursionError) as error:
            raise forms.ValidationError(f"This is not valid JSON: {error}.") from None


class NumbersField(forms.CharField):
    def clean(self, value: Any) -> list[str]:
        numbers = str(super().clean(value)).replace(",", " ").split()
        if not all(number.isdecimal() for number in numbers):
            raise forms.ValidationError("Write whole numbers, with spaces between them.")
        return numbers


class GradingFields(forms.Form):
    grading = forms.ChoiceField(label="Grade with", required=False)
    judge = forms.CharField(
        required=False,
        widget=forms.TextInput({"list": "stored-models"}),
        help_text=f"For a rubric or the oracle. A stored model, or {MODEL_HELP}",
    )
    extractor = forms.CharField(
        required=False,
        widget=forms.TextInput({"list": "stored-models"}),
        help_text="A model that is asked for a reply's answer where the grader finds none.",
    )
    extractor_price = PriceField("Extractor's price")
    panel = forms.CharField(
        label="More judges",
        required=False,
        widget=_text_area(),
        help_text="One a line. A verdict is the panel's median.",
    )
    judge_mode = forms.ChoiceField(
        label="Judge's calls",
        required=False,
        choices=[
            ("", "One for each criterion"),
            ("together", "One for all criteria"),
            ("rank", "Rank each scenario's samples"),
        ],
    )
    scoring = forms.ChoiceField(
        required=False, choices=[("", "The rubric's own"), *zip(SCORINGS, SCORINGS, strict=True)]
    )
    verdicts = forms.ChoiceField(
        required=False, choices=[("", "The rubric's own"), *zip(VERDICTS, VERDICTS, strict=True)]
    )
    judge_max_characters = forms.IntegerField(
        label="Judge's max characters", required=False, min_value=1000, help_text="Longer transcripts go in parts."
    )
    judge_explains = forms.BooleanField(label="A local judge writes reasons", required=False)
    judge_afresh = forms.BooleanField(label="Ask again what the judge has answered", required=False)
    judge_price = PriceField("Judge's price")
    judge_max_tokens = forms.IntegerField(label="Judge's max tokens", required=False, min_value=1)
    threshold = forms.FloatField(required=False, help_text="The score from which a rollout passes, for pass@k.")
    grader_options = JsonTextField(required=False, widget=forms.TextInput({"placeholder": '{"tolerance": 0.01}'}))

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.stored_models = stored_models()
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

    def judging(self) -> list[forms.BoundField]:
        names = (
            "judge_mode",
            "scoring",
            "verdicts",
            "threshold",
            "judge_price",
            "extractor_price",
            "judge_max_tokens",
            "judge_max_characters",
            "grader_options",
        )
        return [self[name] for name in names]

    def choose(self, name: str, choices: list[Any]) -> None:
        field = self.fields[name]
        assert isinstance(field, forms.ChoiceField)
        field.choices = choices

    def request_fields(self) -> dict[str, Any]:
        fields = {name: value for name, value in self.cleaned_data.items() if value not in (None, "", [])}
        if grading := fields.pop("grading", None):
            kind, _, name = grading.partition(":")
            fields[kind] = name
        if panel := fields.pop("panel", ""):
            fields["panel"] = list(filter(None, map(str.strip, panel.splitlines())))
        # Browsers send line breaks as CRLF.
        return {name: v.replace("\r\n", "\n") if isinstance(v, str) else v for name, v in fields.items()}


class GradingForm(GradingFields):
    keep_primary = forms.BooleanField(label="Keep the present grading as the primary one", required=False)
    budget = BudgetField("For this grading alone. Without one, the run's budget applies.")
    like = forms.IntegerField(required=False, widget=forms.HiddenInput)


class NewRunForm(GradingFields):
    suite = forms.TypedChoiceField(coerce=int)
    models = forms.MultipleChoiceField(label="Stored models", required=False, widget=forms.CheckboxSelectMultiple)
    other_models = forms.CharField(
        required=False,
        widget=_text_area(placeholder="openai/gpt-5"),
        help_text=f"One a line: {MODEL_HELP} Each gets a run at each effort and thinking budget.",
    )
    reasoning_efforts = forms.MultipleChoiceField(
        label="Reasoning effort",
        required=False,
        choices=[(effort, effort) for effort in get_args(Effort)],
        widget=forms.CheckboxSelectMultiple,
    )
    thinking_budgets = NumbersField(required=False, help_text="Tokens, such as 2000 8000. For Anthropic's models.")
    name = forms.CharField(required=False, max_length=150)
    strategies = forms.MultipleChoiceField(required=False, widget=forms.CheckboxSelectMultiple)
    sizes = NumbersField(label="Attempts", required=False, help_text="Such as 4, or 2 4 8 for a run at each.")
    attempts_from = forms.IntegerField(
        label="Take attempts from run",
        required=False,
        min_value=1,
        help_text="Its number. They are not paid for again.",
    )
    strategy_options = JsonTextField(required=False, widget=forms.TextInput({"placeholder": '{"diverge": 0.5}'}))
    helper_model = forms.CharField(
        label="Anchor or helper model",
        required=False,
        widget=forms.TextInput({"list": "stored-models"}),
        help_text="Writes syntheses and hints, and plays sub-agents and users.",
    )
    samples = forms.IntegerField(required=False, initial=1, min_value=1, help_text="Rollouts for each scenario.")
    limit = forms.IntegerField(required=False, min_value=1, help_text="Use only the first rows.")
    budget = BudgetField("For each run, judge included.")
    max_tokens = forms.IntegerField(required=False, min_value=1)
    system = forms.CharField(label="System prompt", required=False, widget=_text_area())
    template = forms.CharField(
        label="Prompt template", required=False, widget=_text_area(), help_text="{input} and {COLUMN} are filled in."
    )
    protocol = forms.ChoiceField(label="Tool calls", required=False, choices=[("", "Native"), ("react", "ReAct text")])
    latency = forms.ChoiceField(
        label="A step costs",
        required=False,
        choices=[("", "Its measured latency"), ("fixed", "A fixed time"), ("instant", "No time")],
    )
    latency_seconds = forms.FloatField(label="Fixed time (s)", required=False, min_value=0, help_text="By default 1.")
    notifications = forms.ChoiceField(required=False, choices=[("low", "low"), ("", "medium"), ("high", "high")])
    noise = forms.ChoiceField(
        required=False, choices=[("", "Each scenario's own"), *((level, level) for level in get_args(NoiseLevel))]
    )
    delegate = forms.FloatField(
        label="Apps behind sub-agents", required=False, min_value=0, max_value=1, help_text="A share, from 0 to 1."
    )
    temperature = forms.FloatField(required=False, min_value=0)
    top_p = forms.FloatField(required=False)
    seed = forms.IntegerField(required=False, min_value=0)
    max_steps = forms.IntegerField(required=False, min_value=1, help_text="Model calls in one rollout.")
    concurrency = forms.IntegerField(required=False, min_value=1)
    price = PriceField("Price")
    json_schema = JsonTextField(label="JSON schema for replies", required=False, widget=_text_area())
    logprobs = forms.BooleanField(label="Store logprobs", required=False)
    cache = forms.BooleanField(label="Use the response cache", required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.suites = sorted(Suite.objects.order_by("-id"), key=lambda s: (s.imported, s.name.endswith(HELD_OUT)))
        self.choose(
            "suite", [(s.pk, f"{s} ({plural(s.size, 'row')}, {s.grader or 'no grading'})") for s in self.suites]
        )
        self.choose("grading", [("", "The suite's default"), *self.grading_choices])
        self.choose("models", [(name, name) for name in self.stored_models])
        ways = [way for name in strategies.names() for way in strategies.get(name).ways(name)]
        self.choose("strategies", [(way, way) for way in sorted(ways, key=lambda way: way != SINGLE)])
        for name, text in PROMPTS.items():
            widget = _text_area(placeholder=text)
            self.fields[f"prompt_{name}"] = forms.CharField(label=f"Prompt: {name}", required=False, widget=widget)
        if not self.stored_models:
            self.fields["other_models"].label = "Models"

    def basics(self) -> list[forms.BoundField]:
        return [self[name] for name in ("samples", "limit", "max_tokens", "budget")]

    def spending(self) -> list[forms.BoundField]:
        return [self[name] for name in ("sizes", "attempts_from", "strategy_options", "helper_model")]

    def prompts(self) -> list[forms.BoundField]:
        return [self[f"prompt_{name}"] for name in PROMPTS]

    def worlds(self) -> list[forms.BoundField]:
        names = list(self.fields)
        return [self[name] for name in names[names.index("protocol") : names.index("temperature")]]

    def extras(self) -> list[forms.BoundField]:
        names = list(self.fields)
        return [self[name] for name in names[names.index("temperature") : names.index("cache") + 1]]

    def sweep_fields(self) -> dict[str, Any]:
        fields = self.request_fields()
        typed = filter(None, map(str.strip, fields.pop("other_models", "").splitlines()))
        if not (models := [*fields.pop("models", []), *typed]):
            raise InputError("Choose at least one model.")
        prompts = {name: text for name in PROMPTS if (text := fields.pop(f"prompt_{name}", ""))}
        return fields | {"models": models, "prompts": prompts}
