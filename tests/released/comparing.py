"""Compares two outcomes of one step, apart from what differs each time: clocks, sizes on disk and secrets."""

import difflib
import re

from tests.released.playing import leaves

MEASURED = re.compile(r"(.*\.)?(\w*latency\w*|ttft\w*|\w*seconds|\w+_s|\w*per_s\w*|\w*bytes)(\..*)?")
"""Fields whose numbers are read from a clock or a disk."""
RACED = re.compile(r"(.*\.)?findings\[\d+\]\.verdict")
"""Fields whose ids depend on which of several concurrent jobs ends first."""
VARYING_TEXT = re.compile(
    r"\d{4}-\d\d-\d\dT[\d:.]+\+00:00|127\.0\.0\.1:\d+|(evh|dlv)_[\w-]+|(?<=/sign-in/)[\w-]+|[\d.]+\s[KMGT]B"
)


def differences(first, second, fields="", text=""):
    """Lines that say how they differ. The patterns `fields` and `text` match what else is left out."""
    values = [_steady_values(outcome["result"]) for outcome in (first, second)]
    for path in values[0] | values[1]:
        one, other = (each.get(path, "absent") for each in values)
        if one != other and not (fields and re.fullmatch(fields, path)):
            yield f"{path or 'the result'} is {one!r}, and {other!r}"
    lines = [_steady_lines(outcome.get("text", ""), text) for outcome in (first, second)]
    yield from (line for line in difflib.ndiff(*lines) if line[0] in "+-")


def _steady_values(result):
    values = {}
    for path, value in leaves(result):
        if isinstance(value, str):
            values[path] = VARYING_TEXT.sub("…", value)
        elif isinstance(value, int | float):
            values[path] = "a number" if MEASURED.fullmatch(path) or RACED.fullmatch(path) else round(value, 9)
        elif not value:
            values[path] = value
    return values


def _steady_lines(text, left_out):
    """Each line's words, since the width of a table's columns follows what varies."""
    text = re.sub(left_out, "", VARYING_TEXT.sub("…", text))
    return [" ".join(words) for line in text.replace("─", "").splitlines() if (words := line.split())]
