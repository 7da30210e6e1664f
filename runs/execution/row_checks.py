"""Checks, before a run, that a stored suite's rows will reach the model whole."""

import re

from evalhub.engine.audit.questions import options_in
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.image_markers import MARKER
from evalhub.engine.core.scenario import Row, lists_options
from evalhub.engine.core.text import as_text
from evalhub.engine.formats.answer_key import FLAG, points_at_options, seem_not_options
from evalhub.engine.formats.choices import find_choices
from evalhub.engine.formats.images.cells import image_columns
from evalhub.engine.formats.passages import is_sent, passages_in
from evalhub.engine.formats.rows import NOT_OPTIONS
from evalhub.engine.formats.shape import Values
from evalhub.engine.formats.tables import column_key
from evalhub.engine.rollouts.prompt import build_messages, check_template_on, placeholders
from runs.execution.grading_plans import row_values, rows_of
from runs.models import Suite

SAMPLED_ROWS = 20
NO_OPTIONS = (
    "The targets are letters, but the prompts list no options. If some columns hold them, add the file again with "
    "--column choices=NAME,NAME."
)
_IMAGE_MARK = re.compile(r"\[image(?: [0-9a-f]{8}\]|: [^]\s]*\])")
_WHOLE_REPLY_GRADERS = ("exact", "contains")


def check_rows(suite: Suite, count: int, template: str, grader: str = "") -> list[str]:
    """Refuse rows that lost an image, and a template that does not fit. Return notes on what would skew the score."""
    _refuse_lost_images(suite, count)
    notes = check_template_on(template, row_values(suite, count), suite.source) if template else []
    marks = (FLAG, NOT_OPTIONS, *([] if template else ["--column context="]))
    notes += [note for note in suite.notes if any(mark in note for mark in marks)]
    rows = list(row_values(suite, min(count, SAMPLED_ROWS)))
    if all(_lacks_options(row, template) for row in rows) and not any(_unsent_notes(row, template) for row in rows):
        notes.append(NO_OPTIONS)
    for row in rows:
        notes += _option_notes(row, template, grader) if row.scenario.choices else []
        notes += _unsent_notes(row, template)
    return list(dict.fromkeys(notes))


def _refuse_lost_images(suite: Suite, count: int) -> None:
    """Refuse the rows of imported traces that have a mark in the place of an image, such as one at an address."""
    marked = rows_of(suite, count).filter(scenario__body__contains="[image").select_related("scenario")
    for row in (each.as_value() for each in marked.iterator(100)):
        if any(_IMAGE_MARK.search(message.content) for message in row.scenario.input):
            raise InputError(
                f'{suite}, row "{row.id}": its input had an image that was not stored with it, so it cannot be sent. '
                "Save a suite without such rows (evalhub suite save)."
            )


def _lacks_options(row: Row, template: str) -> bool:
    """Whether the target is a letter such as B, while nothing that the model is sent lists options."""
    if row.scenario.choices or not re.fullmatch(r"\(?[A-E]\)?", as_text(row.scenario.target)):
        return False
    return not any(options_in(message.content) for message in build_messages(row, "", template))


def _option_notes(row: Row, template: str, grader: str) -> list[str]:
    notes = []
    if grader in _WHOLE_REPLY_GRADERS:
        notes.append(
            f'The targets are options\' letters, which the grader "{grader}" does not pick out of a reply such as '
            '"Answer: B". Use --grader answer.'
        )
    sent = build_messages(row, "", template) if template and not any(map(MARKER.search, row.scenario.choices)) else []
    if sent and not any(lists_options(each.content, row.scenario.choices) for each in sent):
        notes.append(
            "The template places the options without their letters, but the targets are letters. Use {choices}."
        )
    return notes


def _unsent_notes(row: Row, template: str) -> list[str]:
    """Notes on a row that was stored with its options, passage or image as mere metadata."""
    values = {column_key(name): value for name, value in row.metadata.items()}
    placed = set(map(column_key, placeholders(template)))
    passages = {} if row.scenario.world else passages_in(values, row.scenario.target)
    unsent = {name: "a passage" for name, text in passages.items() if not is_sent(text, row.scenario.input)}
    unsent |= dict.fromkeys(_unsent_options(row, values)[:1], "options")
    notes = [
        f'The column "{name}" holds {what} that the model is NOT sent, so the score may mean little: this suite was '
        "stored without reading it. Add its file again (evalhub suite add FILE, or Upload), and run that version."
        for name, what in unsent.items()
        if name not in placed
    ]
    if not row.scenario.images and (images := image_columns(values)):
        notes.append(f'The column "{images[0]}" names an image, which the model is NOT sent.')
    return notes


def _unsent_options(row: Row, values: Values) -> tuple[str, ...]:
    if row.scenario.choices or row.scenario.world:
        return ()
    try:
        found = find_choices(values | {"target": row.scenario.target}, "", "target")
    except ValueError:
        return tuple(name for name in ("choices", "options") if name in values)
    if not found or seem_not_options(found) or (found.is_doubtful and not points_at_options(found)):
        return ()
    return () if any(lists_options(each.content, found.texts) for each in row.scenario.input) else found.columns
