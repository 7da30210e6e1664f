"""Filters that every template has."""

import json
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

from django import template
from django.utils import timezone
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe
from django.utils.timesince import timesince

from evalhub import display
from evalhub.engine.core.escapes import decoded, is_json, unescaped
from evalhub.engine.core.messages import Part, parts_of
from evalhub.engine.core.text import as_text
from evalhub.engine.formats.traces.loose import as_dict, dig
from evalhub.engine.grading.rubric import word_for
from evalhub.engine.grading.rubric_diff import shown
from frontend.advice import advice
from frontend.colours import series
from frontend.markup import as_html
from frontend.verbatim import UNICODE_ESCAPES, characters, verbatim, with_escapes_glossed
from runs.execution.endpoints import stored_models
from runs.results.links import edition_query

register = template.Library()

for _function in (
    *(display.percent, display.interval, display.dollars, display.seconds, display.count, display.words),
    *(display.figure, display.change, display.difference, display.change_interval, display.p_value),
    *(display.gap, display.gap_size, display.gap_interval, display.on_scale, display.ties, display.ties_by_correction),
    *(display.corrected, display.corrected_rate, display.points, display.clock_time, display.time_window),
    *(display.estimated, display.signed, display.mean, display.with_interval, display.option_order),
    *(display.scenarios_covered, display.over, display.paired_mean, display.paired_test, display.thread_name),
):
    register.filter(_function.__name__, _function)
register.filter("advice", advice)
register.filter("text", as_text)
register.filter("margin", display.limit)
register.filter("edition_query", edition_query)
register.filter("series", series)
register.filter("setting", shown)
register.simple_tag(stored_models)


@register.filter
def items(mapping: Mapping[Any, Any] | None) -> Iterable[tuple[Any, Any]]:
    """A dict's pairs. `mapping.items` in a template would find a key named "items" before the method."""
    return mapping.items() if mapping else ()


@register.filter
def edition_in(url: str) -> str:
    """The edition that ends a link to an event, for links to its rollout's other events."""
    return "".join(url.partition("&edition=")[1:])


@register.filter
def markdown(text: str) -> SafeString:
    return mark_safe(as_html(text))


@register.filter
def upto(value: Any, limit: int) -> str:
    text = as_text(value)
    return text if len(text) <= limit else f"{text[:limit]}… ({len(text) - limit:,} more characters)"


@register.filter
def ends(text: str) -> tuple[str, str] | None:
    """The start and the end of a text that is long enough to fold. A reply's answer is usually at its end."""
    if len(text) <= 360 and text.count("\n") < 7:
        return None
    line = " ".join(text.split())
    return line[:150], line[150:][-100:]


@register.filter
def exactly(value: Any) -> SafeString:
    """Text with each of its characters kept, and the invisible ones named."""
    return mark_safe(characters(as_text(value)))


@register.simple_tag
def recorded(value: Any, limit: int, style: str = "") -> SafeString:
    """A block of exactly this text, or of its first `limit` characters with a line that says so."""
    text = as_text(value)
    # The inner element is what keeps a first line break, which a parser drops straight after <pre>.
    block = format_html('<pre class="recorded {}"><code>{}</code></pre>', style, mark_safe(verbatim(text[:limit])))
    if len(text) <= limit:
        return block
    return format_html('{}<p class="quiet">… and {} more characters.</p>', block, f"{len(text) - limit:,}")


@register.filter
def gist(value: Any, limit: int = 1500) -> SafeString:
    """The start of a text, for a row of the conversation."""
    text = as_text(value)
    return mark_safe(with_escapes_glossed(text[:limit]) + "…" * (len(text) > limit))


@register.filter
def decoded_copy(value: Any) -> str:
    r"""The text with escapes such as \u00fc decoded, or nothing if it has none of that kind."""
    text = as_text(value)
    if not UNICODE_ESCAPES.search(text):
        return ""
    return unescaped(text) if is_json(text) else decoded(text)


@register.filter
def pretty(value: Any) -> str:
    """Indented JSON, from a value or from JSON text. Other text is left as it is."""
    try:
        value = json.loads(value) if isinstance(value, str) and value.lstrip()[:1] in ("{", "[") else value
    except (ValueError, RecursionError):
        return str(value)
    return value if isinstance(value, str) else json.dumps(value, indent=2, ensure_ascii=False)


@register.filter
def parts(stored: Any, text_key: str = "content") -> list[Part]:
    """The text and the images of a stored message or tool result, in order."""
    return parts_of(as_text(dig(stored, text_key)), stored) if as_dict(stored) else []


@register.filter
def along(share: float | None) -> str:
    """A share as a CSS length on a 0 to 100% track."""
    return f"{min(max(share or 0.0, 0.0), 1.0):.2%}"


@register.filter
def ago(moment: datetime) -> str:
    return "just now" if (timezone.now() - moment).total_seconds() < 60 else f"{timesince(moment, depth=1)} ago"


@register.filter
def shows_outcome(rollout: Any, pass_mark: float) -> dict[str, str]:
    """A word and a sign for a scored rollout, so that colour is never the only cue."""
    if rollout.status == "error" or rollout.grading_error:
        return {"tone": "warn", "sign": "!", "word": "Error" if rollout.status == "error" else "Grading error"}
    if rollout.score is None:
        word = "Not graded" if rollout.status == "completed" else rollout.status.capitalize()
        return {"tone": "quiet", "sign": "·", "word": word}
    partial = "" if rollout.score in (0, 1) else f"{rollout.score:.4g}"
    if rollout.score >= pass_mark:
        return {"tone": "pass", "sign": "✓", "word": partial or "Passed"}
    if rollout.score > 0:
        return {"tone": "part", "sign": "◐", "word": partial or "Failed"}
    return {"tone": "fail", "sign": "✗", "word": partial or "Failed"}


@register.filter
def verdict_word(credit: float) -> str:
    return display.words(word_for(credit))


@register.filter
def shows_verdict(verdict: Any) -> dict[str, str]:
    """A tone, a sign and a word for a verdict on a criterion. A fault that is present is a failure."""
    if verdict is None or verdict.value is None:
        return {"tone": "warn", "sign": "!", "word": "Error"}
    if 0 < verdict.value < 1:
        return {"tone": "part", "sign": "◐", "word": "Partial"}
    is_fault = verdict.criterion.weight < 0
    if bool(verdict.value) != is_fault:
        return {"tone": "pass", "sign": "✓", "word": "Avoided" if is_fault else "Met"}
    return {"tone": "fail", "sign": "✗", "word": "Present" if is_fault else "Not met"}


@register.simple_tag(takes_context=True)
def carried(context: Any, *names: str) -> str:
    """Hidden inputs, so that a form keeps these parts of the page's query."""
    query = context["request"].GET
    pairs = ((name, value) for name in names for value in query.getlist(name))
    return format_html_join("", '<input type="hidden" name="{}" value="{}">', pairs)
