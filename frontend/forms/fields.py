"""Builds a form's controls from the fields of a request. A form only collects: the request holds the rules."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, ClassVar

from django import forms
from pydantic.fields import FieldInfo

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.options import Options
from evalhub.engine.core.text import loads
from evalhub.engine.providers.spec import Price
from evalhub.operations.shapes import shape_of

MODEL_HELP = "openai/NAME, anthropic/NAME, gemini/NAME, azure/DEPLOYMENT, bedrock/ID, vertex/NAME or local/OWNER/NAME."
_EXAMPLES = {Price: "IN,CACHED,OUT", dict: '{"name": "value"}'}
_MULTILINE = ("system", "template", "json_schema")
_MODEL_NAMES = ("model", "judge", "extractor", "helper_model")
_NOT_ON_FORMS = ("base_url", "api_key_env", "model_options", "agent", "tools", "mcp_server", "pass_env")
"""The endings of fields that run local code, or that an admin sets on a stored model."""
_UNCONFINED = ("sandbox", "none")


def text_area(**attributes: str) -> forms.Textarea:
    return forms.Textarea({"rows": 2, **attributes})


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


class LinesField(forms.CharField):
    def clean(self, value: Any) -> list[str]:
        return list(filter(None, map(str.strip, super().clean(value).splitlines())))


def control_for(name: str, info: FieldInfo) -> forms.Field:
    """The control for a request's field, with its docstring as the help and its default as the placeholder."""
    shape, help_text = shape_of(info), (info.description or "").replace("`", "")
    given: dict[str, Any] = {"required": False, "label": "Budget ($)" if name == "budget" else info.title}
    given["help_text"], attributes = help_text, {"placeholder": _EXAMPLES.get(shape.kind, shape.default or "")}
    if shape.kind is bool:
        return forms.BooleanField(**given)
    if shape.choices and shape.is_list:
        choices = [(each, each) for each in shape.choices]
        return forms.MultipleChoiceField(choices=choices, widget=forms.CheckboxSelectMultiple, **given)
    if shape.choices:
        choices = [
            ("" if each == info.default else each, each) for each in shape.choices if (name, each) != _UNCONFINED
        ]
        return forms.ChoiceField(choices=choices if shape.default else [("", "Default"), *choices], **given)
    if shape.is_list and shape.kind is int:
        return NumbersField(widget=forms.TextInput({"placeholder": "With spaces between"}), **given)
    if shape.is_list:
        return LinesField(widget=text_area(placeholder="One a line"), **given)
    if shape.kind in (int, float) and not shape.parses_text:
        least = next((mark.ge for mark in shape.marks if hasattr(mark, "ge")), None)
        number = forms.IntegerField if shape.kind is int else forms.FloatField
        return number(min_value=least, widget=forms.NumberInput(attributes), **given)
    attributes |= {"list": "stored-models"} if name in _MODEL_NAMES else {}
    widget = text_area() if name in _MULTILINE else forms.TextInput(attributes)
    return (JsonTextField if shape.kind is dict else forms.CharField)(widget=widget, **given)


def controls_for(kind: type[Options], *names: str) -> dict[str, forms.Field]:
    return {name: control_for(name, kind.model_fields[name]) for name in names}


class RequestForm(forms.Form):
    """A form with a control for each field of a request, but for those that it declares itself or leaves out.

    `layout` names the fields of each part of the page, which the template draws from `sections`. A field that no part
    names goes in "rest", so a new one is on the page with no change here.
    """

    request: ClassVar[type[Options]]
    layout: ClassVar[dict[str, Iterable[str]]] = {}
    left_out: ClassVar[Iterable[str]] = ()

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        unwanted = {*self.fields, *self.left_out}
        names = [
            name for name in self.request.model_fields if name not in unwanted and not name.endswith(_NOT_ON_FORMS)
        ]
        self.fields |= controls_for(self.request, *names)
        self._rest = [name for name in names if not any(name in part for part in self.layout.values())]

    @property
    def sections(self) -> dict[str, list[forms.BoundField]]:
        parts = {**self.layout, "rest": self._rest}.items()
        return {title: [self[name] for name in names if not name.endswith(_NOT_ON_FORMS)] for title, names in parts}

    def choose(self, name: str, choices: list[Any]) -> None:
        field = self.fields[name]
        assert isinstance(field, forms.ChoiceField)
        field.choices = choices

    @contextmanager
    def showing_errors(self) -> Iterator[None]:
        """A block whose `InputError` is caught, and becomes an error of the form."""
        try:
            yield
        except InputError as error:
            self.add_error(None, str(error))

    def request_fields(self) -> dict[str, Any]:
        """The request's fields that were filled in. Browsers send line breaks as CRLF."""
        fields = {name: value for name, value in self.cleaned_data.items() if value not in (None, "", [])}
        return {name: v.replace("\r\n", "\n") if isinstance(v, str) else v for name, v in fields.items()}
