"""A command's output and a file's diff as HTML. Every character of either goes through `verbatim.characters`."""

import re
from collections.abc import Iterator
from itertools import accumulate

from django.utils.safestring import SafeString, mark_safe

from evalhub.engine.core.commands import FileEdit
from evalhub.engine.core.terminal import PLAIN, Line, Screen
from evalhub.engine.core.text import plural
from evalhub.engine.rollouts.alignment import matches
from frontend.patches import ADDED, HEADER, REMOVED, patch_lines
from frontend.verbatim import characters, with_escapes_glossed

FIRST_LINES, LAST_LINES, FOLD_ABOVE = 12, 16, 40
RAW_HINT = " <kbd>r</kbd> shows all that was recorded."
_HUNK = re.compile(r"@@ -(\d{1,9})(?:,\d+)? \+(\d{1,9})")


def output_html(output: str, limit: int) -> SafeString:
    """Output as a terminal shows it, with its middle folded. Past `limit` characters only its two ends are read."""
    is_cut = len(output) > limit
    # Cut at the ends of lines if there are any, and so not within a code.
    start, end = output[: limit // 2], output[-(limit // 2) :]
    parts = [start.rpartition("\n")[0] or start, end.partition("\n")[2] or end] if is_cut else [output]
    screens = list(map(Screen, parts))
    first, *rest = (list(_lines(screen)) for screen in screens)
    gap = f'<span class="gap">… {len(output) - sum(map(len, parts)):,} characters are not loaded …</span>'
    lines = [*first, gap, *rest[0]] if is_cut else first
    if len(lines) > FOLD_ABOVE:
        middle = lines[FIRST_LINES:-LAST_LINES]
        label = plural(len(middle), "more line") if not is_cut else "More lines"
        fold = f"<details><summary>{label}</summary>{_block(middle)}</details>"
        html = _block(lines[:FIRST_LINES]) + fold + _block(lines[-LAST_LINES:])
    else:
        html = _block(lines) if lines else ""
    if any(screen.has_overwritten for screen in screens):
        html += f'<p class="gap">It wrote over some of its output.{RAW_HINT}</p>'
    return mark_safe(html)


def output_gist(output: str, limit: int = 1500) -> SafeString:
    """The start of some output as a terminal shows it, for a row of the conversation."""
    return mark_safe("\n".join(map(_line, Screen(output[:limit]).lines)) + "…" * (len(output) > limit))


def _lines(screen: Screen) -> Iterator[str]:
    """Each line's HTML. A patch in the output is coloured as one."""
    kinds = {start: kind for start, _, kind in patch_lines(screen.text)}
    starts = accumulate((sum(len(text) for text, _ in line) + 1 for line in screen.lines), initial=0)
    for line, start in zip(screen.lines, starts, strict=False):
        yield f'<span class="patch-{kinds[start]}">{_line(line)}</span>' if start in kinds else _line(line)


def _line(line: Line) -> str:
    pieces = []
    for text, style in line:
        names = f"{style.colour and 'ansi-'}{style.colour}{' ansi-bold' * style.is_bold}"
        html = with_escapes_glossed(text)
        pieces.append(html if style == PLAIN else f'<span class="{names.strip()}">{html}</span>')
    return "".join(pieces)


def _block(lines: list[str]) -> str:
    return '<pre class="printed"><samp>' + "\n".join(lines) + "</samp></pre>"


def diff_html(hunks: str, limit: int) -> SafeString:
    """The hunks of a unified diff, with each line's old and new number drawn from attributes."""
    rows, old, new = [], 0, 0
    for line in hunks[:limit].removesuffix("\n").split("\n"):
        kind = {"+": ADDED, "-": REMOVED, "@": HEADER, "\\": HEADER}.get(line[:1], "same")
        if hunk := _HUNK.match(line):
            old, new = int(hunk[1]), int(hunk[2])
        in_old, in_new = bool(old) and kind in (REMOVED, "same"), bool(new) and kind in (ADDED, "same")
        numbers = f"{old if in_old else '':>5}{new if in_new else '':>5}"
        rows.append(f'<span class="patch-{kind}" data-lines="{numbers}">{characters(line)}\n</span>')
        old, new = old + in_old, new + in_new
    html = f'<pre class="hunks{" numbered" * hunks.startswith("@@")}"><code>{"".join(rows)}</code></pre>'
    return mark_safe(
        html + f'<p class="quiet">… and {len(hunks) - limit:,} more characters.</p>' * (len(hunks) > limit)
    )


def edit_lines(edit: FileEdit) -> str:
    """What an editor's call asked for, as the lines of a diff."""
    old, new = (text.split("\n") if text else [] for text in (edit.old, edit.new))
    if new[-1:] == [""] and old[-1:] in ([], [""]):
        old, new = old[:-1], new[:-1]
    lines, i, j = [], 0, 0
    for a, b in [*matches(old, new), (len(old), len(new))]:
        lines += [f"-{each}" for each in old[i:a]] + [f"+{each}" for each in new[j:b]]
        lines += [f" {each}" for each in old[a : a + 1]]
        i, j = a + 1, b + 1
    return "\n".join(lines)
