from typing import Any

from django import forms

from frontend.forms.runs import MODEL_HELP, BudgetField
from runs.execution.endpoints import stored_models


def _unix(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


class ForkForm(forms.Form):
    text = forms.CharField(required=False, strip=False, widget=forms.Textarea({"rows": 10}))
    model = forms.CharField(
        label="Go on with",
        required=False,
        widget=forms.TextInput({"list": "stored-models"}),
        help_text=f"By default the same model. Or a stored model, or {MODEL_HELP}",
    )
    budget = BudgetField("By default as much as this rollout's run was given.")

    def __init__(self, data: Any, text: str | None) -> None:
        """`text` is the event's, if it has one that can be changed."""
        super().__init__(data, initial={"text": text})
        self.original = text
        self.stored_models = stored_models()

    def request_fields(self) -> dict[str, Any]:
        text = _unix(self.cleaned_data["text"])
        is_changed = self.original is not None and text != _unix(self.original)
        return {name: self.cleaned_data[name] for name in ("model", "budget")} | {"text": text if is_changed else None}
