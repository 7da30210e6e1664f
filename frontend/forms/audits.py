"""The form that starts an audit. It only collects: `runs.audit.requests` holds the rules."""

from typing import Any

from django import forms

from evalhub.examples import SCANNERS, TAXONOMY
from frontend.forms.runs import MODEL_HELP, BudgetField, PriceField
from rubrics.models import Rubric, VersionStatus


class AuditForm(forms.Form):
    scanners = forms.MultipleChoiceField(
        label="Model-based scanners",
        required=False,
        choices=[(name, name) for name in SCANNERS],
        widget=forms.CheckboxSelectMultiple,
    )
    questions = forms.CharField(
        label="Your own questions",
        required=False,
        widget=forms.Textarea({"rows": 2, "placeholder": "Did it invent a flight number?"}),
        help_text="One a line. A yes is a finding.",
    )
    rubric = forms.ChoiceField(label="A rubric as a scanner", required=False, help_text="What is met is a finding.")
    taxonomy = forms.ChoiceField(label="Sort the failures by", required=False)
    judge = forms.CharField(
        required=False,
        widget=forms.TextInput({"list": "stored-models"}),
        help_text=f"By default the grading's own. A stored model, or {MODEL_HELP}",
    )
    judge_price = PriceField("Judge's price")
    judge_max_tokens = forms.IntegerField(label="Judge's max tokens", required=False, min_value=1)
    budget = BudgetField("Several runs share it equally. For an audit that was stopped, it is a new total.")
    paid_probes = forms.BooleanField(label="Probe the grader even if that calls its judge", required=False)
    retry_errors = forms.BooleanField(label="Retry where an earlier judge gave no verdict", required=False)
    scenarios = forms.IntegerField(
        label="Scenarios to probe", required=False, help_text="By default 500, or 20 if paid."
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        published = Rubric.objects.filter(shared=True, versions__status=VersionStatus.PUBLISHED).order_by("name")
        names = list(published.values_list("name", flat=True).distinct())
        for name, choices in (("rubric", names), ("taxonomy", dict.fromkeys([TAXONOMY, *names]))):
            field = self.fields[name]
            assert isinstance(field, forms.ChoiceField)
            field.choices = [("", "None"), *((each, each) for each in choices)]

    def request_fields(self, runs: int = 1) -> dict[str, Any]:
        """For one of `runs` runs."""
        fields = {name: value for name, value in self.cleaned_data.items() if value not in (None, "", [])}
        if "budget" in fields:
            fields["budget"] /= runs
        fields["scanners"] = [*fields.get("scanners", []), *filter(None, [fields.pop("rubric", "")])]
        return fields | {"questions": list(filter(None, map(str.strip, fields.get("questions", "").splitlines())))}
