"""The form that edits a run's prompt, to try it on a few rows."""

from typing import Any

from django import forms

from evalhub.operations.run_changes import MAX_TRIED, Rerun
from frontend.forms.fields import RequestForm

_OVER_THE_RUNS = ("max_tokens", "budget", "price", "judge")
MIXES = {"mixed": "Failed and passed", "failed": "Failed", "passed": "Passed"}


class PromptField(forms.CharField):
    """A text that is kept as it was typed, but for a browser's CRLF. One of only white space is none."""

    widget = forms.Textarea({"rows": 3})

    def to_python(self, value: Any) -> str:
        return as_typed(value or "")


def as_typed(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if text.strip() else ""


class TrialForm(RequestForm):
    request = Rerun
    system = PromptField(label="System prompt", required=False)
    template = PromptField(
        label="Prompt template", required=False, help_text=Rerun.model_fields["template"].description or ""
    )
    model = forms.CharField(
        required=False, widget=forms.TextInput({"list": "stored-models", "placeholder": "PROVIDER/NAME"})
    )
    others = forms.IntegerField(label="Other rows", min_value=0, max_value=MAX_TRIED)
    mix = forms.ChoiceField(label="Chosen from", choices=list(MIXES.items()))
    left_out = tuple(Rerun.model_fields.keys() - set(_OVER_THE_RUNS))
    layout = {"prompt": ("system", "template"), "choice": ("model", "others", "mix"), "more": _OVER_THE_RUNS}

    def changes(self, start: dict[str, str]) -> dict[str, Any]:
        """The fields of a rerun, out of the controls that are not as they started."""
        data = self.cleaned_data
        edited = {name: data[name] for name, text in start.items() if data[name] != as_typed(text)}
        edited |= {name: value for name, value in self.request_fields().items() if name in _OVER_THE_RUNS}
        if not data["model"]:
            edited.pop("model", None)
        return Rerun.parse(edited | {"run": 1}).model_dump(mode="json", include=set(edited))
