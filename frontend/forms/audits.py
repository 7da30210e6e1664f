"""The form that starts an audit."""

from typing import Any

from django import forms

from evalhub.examples import SCANNERS, TAXONOMY
from evalhub.operations.audits import NewAudit
from frontend.forms.fields import LinesField, RequestForm, text_area
from rubrics.models import Rubric, VersionStatus


class AuditForm(RequestForm):
    request = NewAudit
    scanners = forms.MultipleChoiceField(
        label="Model-based scanners",
        required=False,
        choices=[(name, name) for name in SCANNERS],
        widget=forms.CheckboxSelectMultiple,
    )
    questions = LinesField(
        label="Your own questions",
        required=False,
        widget=text_area(placeholder="Did it invent a flight number?"),
        help_text="One a line. A yes is a finding.",
    )
    rubric = forms.ChoiceField(label="A rubric as a scanner", required=False, help_text="What is met is a finding.")
    taxonomy = forms.ChoiceField(label="Sort the failures by", required=False)
    left_out = ("run", "grading")
    layout = {
        "judging": ("rubric", "taxonomy", "judge", "judge_price", "budget", "judge_max_tokens"),
        "probing": ("scenarios", "all_scenarios", "paid_probes", "skip_cheats", "retry_errors"),
    }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["budget"].help_text = f"{self.fields['budget'].help_text} Several runs share it equally."
        published = Rubric.objects.filter(shared=True, versions__status=VersionStatus.PUBLISHED).order_by("name")
        names = list(published.values_list("name", flat=True).distinct())
        for name, choices in (("rubric", names), ("taxonomy", dict.fromkeys([TAXONOMY, *names]))):
            self.choose(name, [("", "None"), *((each, each) for each in choices)])

    def request_fields(self, runs: int = 1) -> dict[str, Any]:
        """The fields for one of `runs` runs, which share the budget."""
        fields = super().request_fields()
        if "budget" in fields:
            fields["budget"] /= runs
        fields["scanners"] = [*fields.get("scanners", []), *filter(None, [fields.pop("rubric", "")])]
        return fields
