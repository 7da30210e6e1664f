"""The links of the list of runs, each of which keeps the list's other filters."""

from typing import Any

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString

register = template.Library()


def _changed(context: Any, name: str, values: list[str]) -> str:
    query = context["request"].GET.copy()
    query.setlist(name, values)
    query.pop("page", None)
    return f"?{query.urlencode()}"


@register.simple_tag(takes_context=True)
def with_label(context: Any, key: str, value: str) -> str:
    return _changed(context, "labels", list(dict.fromkeys([*context["labels"], f"{key}={value}"])))


@register.simple_tag(takes_context=True)
def without_label(context: Any, text: str) -> str:
    return _changed(context, "labels", [each for each in context["labels"] if each != text])


@register.simple_tag(takes_context=True)
def sort_link(context: Any, key: str, label: str) -> SafeString:
    """A link that sorts by a column, in a header that has several."""
    sort = context["request"].GET.get("sort")
    arrow = {key: " ↑", f"-{key}": " ↓"}.get(sort, "")
    link = _changed(context, "sort", [key if sort == f"-{key}" else f"-{key}"])
    return format_html('<a id="sort-{}" href="{}">{}{}</a>', key, link, label, arrow)


@register.filter
def short_model(model: str) -> str:
    """A model's name without its provider, and without its owner or folder."""
    return model.rpartition("/")[2] or model
