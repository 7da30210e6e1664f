from typing import Any

from django import forms
from django.contrib import admin

from evalhub.engine.core.credentials import NOT_A_VARIABLE, holds_key, is_variable_name
from evalhub.engine.core.text import loads
from evalhub.engine.providers.keys import USE_A_VARIABLE
from evalhub.engine.providers.provider import providers
from frontend.advice import Advice
from runs.models import Endpoint

HOLDS_KEY = f"This held a key or a password, which would be stored and exported. {USE_A_VARIABLE}"


class EndpointForm(forms.ModelForm):
    provider = forms.ChoiceField(choices=lambda: [(name, name) for name in providers.names()])

    def clean_options(self) -> Any:
        return self.cleaned_data["options"] or {}

    def full_clean(self) -> None:
        """A field with a key in it is refused and emptied, since a form that fails is shown again as it was sent."""
        self.data = data = self.data.copy()  # type: ignore[attr-defined]
        refused = {name: HOLDS_KEY for name in self.fields if holds_key(_value_of(data.get(name, "")))}
        if (variable := data.get("api_key_env", "").strip()) and not is_variable_name(variable):
            refused["api_key_env"] = f"This {NOT_A_VARIABLE}."
        if "?" in data.get("base_url", "") or "@" in data.get("base_url", "").partition("//")[2].partition("/")[0]:
            refused["base_url"] = f"This is stored, so it cannot hold credentials or a query. {USE_A_VARIABLE}"
        for name in refused:
            data[name] = ""
        super().full_clean()
        for name, message in refused.items():
            self.errors.pop(name, None)
            self.add_error(name, message)
        worded = Advice({name: str(self[name].label) for name in self.fields})
        for errors in self.errors.values():
            errors.data = [forms.ValidationError(worded(str(each))) for each in errors]


def _value_of(text: str) -> Any:
    try:
        return loads(text)
    except ValueError:
        return text


@admin.register(Endpoint)
class Endpoints(admin.ModelAdmin):
    form = EndpointForm
    list_display = ["name", "provider", "model", "base_url", "api_key_env"]
    fieldsets = [
        (None, {"fields": ["name", "provider", "model", "base_url", "api_key_env"]}),
        ("Price", {"fields": ["price_input", "price_cached", "price_output", "price_cache_write"]}),
        ("Limits and options", {"fields": ["requests_per_minute", "options"]}),
    ]
