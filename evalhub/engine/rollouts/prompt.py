"""A run's system prompt and prompt template, applied to a row, with the row's options.

Only `{input}`, `{choices}` and the names of the suite's own columns are placeholders. All other braces are text, so
LaTeX and JSON need no escaping, and what is filled in is never read as a template.
"""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import dropwhile
from string import ascii_lowercase
from typing import Any

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.image_markers import with_images_placed, with_markers
from evalhub.engine.core.messages import Message
from evalhub.engine.core.scenario import Row, Scenario, lettered
from evalhub.engine.core.text import as_text
from evalhub.engine.formats.cells import flat_metadata
from evalhub.engine.formats.choices import listed_options
from evalhub.engine.formats.passages import gives_answer_away, passage_text
from evalhub.engine.formats.shapes.code import SIGNATURES
from evalhub.engine.formats.tables import column_key

ASK_FOR_LETTER = 'Give your final answer on the last line as "Answer: LETTER", with the letter of the right option.'
ASK_FOR_LETTERS = 'Give your final answer on the last line as "Answer: LETTERS", with every right option\'s letter.'
_ASKS_ALREADY = re.compile(r"""["']Answer: """, re.IGNORECASE)
_PLACEHOLDER = re.compile(r"\{\{ *(\w[\w -]*?) *\}\}|\{(\w[\w -]*)\}")
_INPUT_NAMES = ("input", "question", "prompt", "problem")
_OPTION_NAMES = ("choices", "options")


def check_template(template: str, columns: Collection[str]) -> list[str]:
    """Refuse a template that would send every row the same text. Return warnings about names that match nothing."""
    known = {*_INPUT_NAMES, *(column.casefold() for column in columns)}
    names = placeholders(template)
    if template and not known & names:
        choices = ", ".join(f"{{{name}}}" for name in ["input", *columns])
        raise InputError(f"The template has no placeholder, so every row would get the same prompt. Use {choices}.")
    notes = [f"{{{name}}} in the template is not a column, so it is sent as written." for name in sorted(names - known)]
    revealing = (name for name in sorted(names & known) if gives_answer_away(column_key(name)))
    return notes + [f"{{{name}}} in the template may give the answer away." for name in revealing]


def placeholders(template: str) -> set[str]:
    return {(double or single).casefold() for double, single in _PLACEHOLDER.findall(template)}


def check_template_on(template: str, rows: Iterable[Row], source: str) -> list[str]:
    """Like `check_template`, and refuse one that uses a column which only some of the rows have."""
    columns: dict[str, str] = {}
    first_without: dict[str, str] = {}
    wanted = placeholders(template)
    for row in rows:
        present = {name.casefold(): name for name in _columns(row, wanted)}
        columns |= present
        for name in wanted - present.keys():
            first_without.setdefault(name, row.place)
    for name, place in first_without.items():
        if name in columns:
            raise InputError(f'{source}, {place}: the template uses "{columns[name]}", which this row lacks.')
    return check_template(template, columns.values())


def _columns(row: Row, wanted: set[str]) -> dict[str, Any]:
    """What a template can place besides the input: the row's options, its columns, and those inside "metadata"."""
    columns = row.metadata | flat_metadata(row.metadata)
    if not (choices := row.scenario.choices):
        return columns
    own = dict.fromkeys(_OPTION_NAMES, lettered(choices))
    # Letters are placeholders only all together, or \frac{a}{b} would be filled in.
    if wanted >= (by_letter := dict(zip(ascii_lowercase, choices, strict=False))).keys():
        own |= by_letter
    return {name: value for name, value in columns.items() if name.casefold() not in own} | own


def build_messages(row: Row, system: str = "", template: str = "", lists_options: bool = True) -> list[Message]:
    """The messages that a row's model is sent, with each image in its place.

    Without `lists_options`, the row's options are left out unless the template places them.
    """
    if not row.scenario.images:
        return _with_prompts(row, system, template, lists_options)
    marked = replace(row.scenario, input=[with_markers(each) if each.images else each for each in row.scenario.input])
    return list(map(with_images_placed, _with_prompts(replace(row, scenario=marked), system, template, lists_options)))


def _with_prompts(row: Row, system: str, template: str, lists_options: bool) -> list[Message]:
    messages = list(row.scenario.input)
    if not template and SIGNATURES in row.metadata:
        template = f"{{input}}\n\n{{{SIGNATURES}}}"
    if (template or row.scenario.choices) and (users := [n for n, each in enumerate(messages) if each.role == "user"]):
        text = _filled(template, row, lists_options) if template else _with_request_for_letter(row.scenario)
        messages[users[-1]] = messages[users[-1]].with_text(text)
    if system and row.metadata.get("replace_system") is True:
        messages = list(dropwhile(lambda message: message.role == "system", messages))
    if system and messages[0].role == "system":
        messages[0] = Message("system", f"{system}\n\n{messages[0].content}")
    elif system:
        messages.insert(0, Message("system", system))
    return messages


def _with_request_for_letter(scenario: Scenario) -> str:
    question, request = scenario.question, ASK_FOR_LETTERS if scenario.needs_several_options else ASK_FOR_LETTER
    return question if _ASKS_ALREADY.search(question) else f"{question}\n\n{request}"


def _filled(template: str, row: Row, lists_options: bool) -> str:
    """The template with its placeholders filled in. A passage or options that it places are left out of {input}."""
    scenario, names = row.scenario, placeholders(template)
    placed = {name.casefold(): value for name, value in _columns(row, names).items() if name.casefold() in names}
    question = scenario.prompt
    for value in placed.values():
        question = _without_passage(question, passage_text(value))
    texts = {
        name: lettered(scenario.choices) if _are_options(value, row) else as_text(value)
        for name, value in placed.items()
    }
    lacks_options = lists_options and scenario.has_unlisted_options and not _has_options(texts.values(), row)
    options = f"\n\n{lettered(scenario.choices)}" if lacks_options else ""
    has_input = any(name in names and name not in texts for name in _INPUT_NAMES)
    texts = dict.fromkeys(_INPUT_NAMES, question + options) | texts
    filled = _PLACEHOLDER.sub(lambda found: texts.get((found[1] or found[2]).casefold(), found[0]), template)
    return filled if has_input else filled + options


def _without_passage(question: str, passage: str) -> str:
    if passage and question.startswith(f"{passage}\n\n"):
        return question.removeprefix(f"{passage}\n\n")
    return question.replace(f"\n\n{passage}\n\n", "\n\n", 1) if passage else question


def _are_options(value: Any, row: Row) -> bool:
    return bool(row.scenario.choices) and set(listed_options(value)) >= set(row.scenario.choices)


def _has_options(texts: Collection[str], row: Row) -> bool:
    """Whether placed texts hold the options, as one list or one by one."""
    choices = row.scenario.choices
    return lettered(choices) in texts or all(any(text.strip().endswith(each) for text in texts) for each in choices)
