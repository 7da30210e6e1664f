"""The New run form: suites, models and a few settings in sight, and the others in groups that are folded."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django import forms
from django.http import QueryDict

from evalhub.engine.core.criteria import PER_SCENARIO
from evalhub.engine.core.text import as_text, clean_text
from evalhub.engine.providers.spec import Params, Price
from evalhub.engine.rollouts.strategy import SINGLE, strategies
from evalhub.engine.rollouts.strategy_prompts import PROMPTS
from evalhub.engine.worlds.options import WorldOptions
from evalhub.operations.run_labels import label_texts
from evalhub.operations.runs import StartSweep
from evalhub.operations.settings import GradingChoice, HubChoice, ProtocolChoice
from evalhub.operations.shapes import shape_of
from frontend.forms import suite_menu as menu
from frontend.forms.fields import MODEL_HELP, LinesField, StopsField, VariantsField, text_area
from frontend.forms.runs import GradingFields
from runs.execution.endpoints import stored_models
from runs.jobs.caller import Caller

_AXES = {"reasoning_effort": "reasoning_efforts", "thinking_budget": "thinking_budgets", "strategy": "strategies"}
_AXES["attempts"] = "sizes"
"""The settings of a run that a sweep takes as lists."""
_VARIED = {"system": "systems", "template": "templates"}
_OF_A_WORLD = ("latency", "latency_seconds", "notifications", "noise", "delegate")
_OF_A_SANDBOX = ("sandbox", "network")
_GROUPS = {
    "prompt": ("Prompt", ""),
    "grading": ("Grading", ""),
    "judges": ("Judges", menu.JUDGE),
    "sampling": ("Sampling and reasoning", ""),
    "protocol": ("Subsets and shots", menu.PROTOCOL),
    "likelihood": ("Likelihood", menu.OPTIONS),
    "tools": ("Tools and steps", menu.TOOLS),
    "worlds": ("Worlds", menu.WORLDS),
    "sandbox": ("Sandbox", menu.SANDBOX),
    "strategies": ("Strategies", ""),
    "rest": ("Calls, prices and the rest", ""),
}
"""By its key in the layout, each group's title, and the trait that it is for, if it is not for every run."""


@dataclass
class Group:
    key: str
    title: str
    fields: list[forms.BoundField]
    changed: list[str]
    """The labels of the controls that are not at their defaults."""
    errors: int
    applies: bool

    @property
    def is_open(self) -> bool:
        return bool(self.changed or self.errors)


class NewRunForm(GradingFields):
    request = StartSweep
    suite = forms.MultipleChoiceField(label="Suites", required=False)
    models = forms.MultipleChoiceField(label="Models", required=False, widget=forms.CheckboxSelectMultiple)
    other_models = LinesField(
        required=False, widget=text_area(placeholder="openai/gpt-5"), help_text=f"One a line: {MODEL_HELP}"
    )
    name = forms.CharField(required=False, widget=forms.TextInput({"placeholder": "The suite and the model"}))
    system = VariantsField(label="System prompt", required=False)
    template = VariantsField(
        label="Prompt template", required=False, help_text=StartSweep.model_fields["template"].description or ""
    )
    without_system = forms.BooleanField(label="Also run without a system prompt", required=False)
    without_template = forms.BooleanField(label="Also run without a template", required=False)
    strategies = forms.MultipleChoiceField(
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="Each gets a run, and they share their attempts. None ticked means single.",
    )
    left_out = (*GradingFields.left_out, *_AXES, *_VARIED.values(), "suites", "prompts", *HubChoice.model_fields)
    aliases = {"model": "other_models", "grader": "grading", "rubric": "grading", **_AXES}
    aliases |= {many: one for one, many in _VARIED.items()} | {"suites": "suite"}
    layout = {
        "basics": ("samples", "limit", "max_tokens", "budget"),
        "about": ("name", "labels"),
        "prompt": ("system", "template", "without_system", "without_template"),
        "grading": (
            *("grading", "grader_options", "threshold", "graders"),
            *("extractor", "extractor_price", "scoring", "verdicts", "judge_mode"),
        ),
        "judges": (
            *("judge", "panel"),
            *(name for name in GradingChoice.model_fields if name.startswith("judge_") and name != "judge_mode"),
        ),
        "sampling": (
            *("reasoning_efforts", "thinking_budgets", "data_seed"),
            *(name for name in Params.model_fields if name not in ("max_tokens", *_AXES)),
        ),
        "protocol": [name for name in ProtocolChoice.model_fields if name != "data_seed"],
        "likelihood": ("likelihood", "likelihood_of"),
        "tools": (
            "max_steps",
            *(each for each in WorldOptions.model_fields if each not in _OF_A_WORLD + _OF_A_SANDBOX),
        ),
        "worlds": _OF_A_WORLD,
        "sandbox": _OF_A_SANDBOX,
        "strategies": ("strategies", "sizes", "attempts_from", "strategy_options", "helper_model", "helper_price"),
        "prompts": [f"prompt_{name}" for name in PROMPTS],
    }

    def __init__(self, given: QueryDict, caller: Caller) -> None:
        """`given` is what was posted or what a link gave. Suites may be there by name, and models be unstored."""
        self.stored_models, data = stored_models(), given.copy()
        self.offers, self.chosen, self.unknown = menu.offers_for(caller, map(clean_text, data.getlist("suite")))
        data.setlist("suite", [each.value for each in self.chosen])
        named = list(map(clean_text, [*data.getlist("models"), *data.getlist("model")]))
        data.setlist("models", [name for name in named if name in self.stored_models])
        others = [data.get("other_models", ""), *(name for name in named if name not in self.stored_models)]
        data["other_models"] = "\n".join(filter(None, others))
        super().__init__(data)
        self.choose("suite", [(each.value, each.name) for each in self.offers])
        self.choose("models", [(name, name) for name in self.stored_models])
        self._offer_gradings(data.get("grading", ""))
        ways = [way for name in strategies.names() for way in strategies.get(name).ways(name)]
        ways = [*sorted(ways, key=lambda way: way != SINGLE), *set(data.getlist("strategies")) & {*strategies.names()}]
        self.choose("strategies", [(way, way) for way in dict.fromkeys(ways)])
        for name, text in PROMPTS.items():
            widget = text_area(placeholder=text)
            self.fields[f"prompt_{name}"] = forms.CharField(label=f"Prompt: {name}", required=False, widget=widget)
        self.fields["labels"].widget.attrs["rows"], self.fields["limit"].widget.attrs["placeholder"] = 1, "All rows"
        if not self.stored_models:
            self.fields["other_models"].label = "Models"
        self.own_texts += [each.name for each in self.chosen]

    def _offer_gradings(self, given: str) -> None:
        """One that a link or a rerun names is offered too. If it cannot grade, the run's own check says why."""
        listed = {value for _, choices in self.grading_choices for value, _ in choices}
        is_other = given.startswith(("grader:", "rubric:")) and given not in listed
        named = [(given, given.partition(":")[2])] * is_other
        self.choose("grading", [("", "The suite's default"), *named, *self.grading_choices])

    def request_fields(self) -> dict[str, Any]:
        """The fields of a `StartSweep`. Its suites and models may be none, for a preview."""
        fields = super().request_fields()
        fields.pop("suite", None)
        fields["suites"] = [each.reference for each in self.chosen]
        fields["models"] = [*fields.pop("models", []), *fields.pop("other_models", [])]
        fields["prompts"] = {name: text for name in PROMPTS if (text := fields.pop(f"prompt_{name}", ""))}
        for one, many in _VARIED.items():
            texts = [*fields.pop(one, []), *[""] * fields.pop(f"without_{one}", False)]
            fields |= {many: texts} if len(texts) > 1 else {one: texts[0]} if texts else {}
        return fields

    def require_choices(self) -> None:
        """Add an error to the list of suites or of models, if nothing in it is chosen."""
        for reference in self.unknown:
            self.add_error("suite", f'There is no suite "{reference[:100]}" here.')
        if not self.chosen and not self.unknown:
            self.add_error("suite", "Choose at least one suite.")
        if not self["models"].value() and not self["other_models"].value().strip():
            self.add_error("models" if self.stored_models else "other_models", "Choose at least one model.")

    @cached_property
    def groups(self) -> list[Group]:
        sections, traits, groups = self.sections, self._traits(), []
        for key, (title, trait) in _GROUPS.items():
            fields = sorted(sections[key], key=lambda field: field.widget_type == "checkbox")
            every = [*fields, *sections["prompts"] * (key == "strategies")]
            changed = [str(field.label) for field in every if self._is_changed(field)]
            errors = sum(bool(field.errors) for field in every)
            groups.append(Group(key, title, fields, changed, errors, not trait or trait in traits))
        return groups

    @property
    def has_own_prompts(self) -> bool:
        return any(field.value() for field in self.sections["prompts"])

    def _traits(self) -> set[str]:
        kind, _, name = (self["grading"].value() or "").partition(":")
        graders = {name if kind == "grader" else PER_SCENARIO} if kind else {each.grader for each in self.chosen}
        is_judged = any(self[name].value() for name in ("scoring", "judge_mode"))
        is_judged = is_judged or "best-of:rubric" in self["strategies"].value()
        traits = menu.traits_of_graders({*graders, *self["graders"].value(), *[PER_SCENARIO] * is_judged})
        traits |= {menu.TOOLS, menu.WORLDS, menu.SANDBOX} if self["environment"].value() else set()
        return traits.union(*(each.traits() for each in self.chosen))

    def _is_changed(self, field: forms.BoundField) -> bool:
        value, info = field.value(), StartSweep.model_fields.get(field.name)
        return bool(any(value) if isinstance(value, list) else value) and not (info and value == shape_of(info).default)

    def menus(self) -> Iterable[tuple[str, list[menu.Offer]]]:
        """The offers under their headings. What is chosen comes first, so that it is in sight."""
        rest = [each for each in self.offers if each not in self.chosen]
        headed = {"Chosen": self.chosen} | {
            heading: [each for each in rest if each.heading == heading]
            for heading in (menu.STORED, menu.BENCHMARKS, menu.PACKAGED)
        }
        return [(heading, offers) for heading, offers in headed.items() if offers]


def controls_of(request: dict[str, Any]) -> QueryDict:
    """The values of the form's controls that stand for these fields of a `NewRun`."""
    fields, controls = dict(request), QueryDict(mutable=True)
    if first := fields.pop("grader", None):
        fields |= {"grading": f"grader:{first}", "graders": fields.get("graders", [])[1:]}
    if rubric := fields.pop("rubric", None):
        fields["grading"] = f"rubric:{rubric}"
    fields |= {f"prompt_{name}": text for name, text in fields.pop("prompts", {}).items()}
    fields["labels"] = label_texts(fields.get("labels", {}))
    for name, value in fields.items():
        info = StartSweep.model_fields.get(name)
        if info and shape_of(info).kind is Price:
            value = ",".join(as_text(value.get(part)) for part in Price.model_fields).removesuffix(",")
        elif isinstance(value, list) and name != "graders":
            value = "\n".join(StopsField.written(each) if name == "stop" else each for each in value)
        controls.setlist(_AXES.get(name, name), value if isinstance(value, list) else [as_text(value)])
    return controls
