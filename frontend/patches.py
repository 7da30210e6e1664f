"""Finds the lines of a patch in a text: a unified diff, or the `*** Begin Patch` form that Codex writes."""

import re
from collections.abc import Iterator

ADDED, REMOVED, HEADER = "added", "removed", "header"
_START = re.compile(
    r"^(?:diff --git |--- .*\n\+\+\+ |@@+ -\d.* @@|@@\r?$|\*\*\* Begin Patch|-(?!--+[-+|]*\r?$).*\n\+)", re.MULTILINE
)
_HUNK = re.compile(r"@@ -\d+(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))? @@")
_HEADERS = (
    *("diff ", "index ", "@@", "*** ", "\\ No newline", "Binary files ", "new file mode", "deleted file mode"),
    *("old mode", "new mode", "similarity index", "rename from", "rename to", "copy from", "copy to"),
)


def has_patch(text: str) -> bool:
    return _START.search(text) is not None


def patch_lines(text: str, is_patch: bool = False) -> Iterator[tuple[int, int, str]]:
    """The start, end and kind of each added, removed or header line. `is_patch` says that all of the text is one."""
    at = 0
    while at < len(text):
        if not is_patch:
            if not (start := _START.search(text, at)):
                return
            at = _start_of_removals(text, start.start(), at)
        old = new = 0  # the lines that the hunk's header says are still to come
        while at < len(text):
            end = found if (found := text.find("\n", at)) >= 0 else len(text)
            line, kind = text[at:end], ""
            if line.startswith(_HEADERS) or (old <= 0 and new <= 0 and _names_a_file(text, at, end)):
                kind = HEADER
                if hunk := _HUNK.match(line):
                    old, new = (int(count or 1) for count in hunk.groups())
            elif line.startswith("-"):
                kind, old = REMOVED, old - 1
            elif line.startswith("+"):
                kind, new = ADDED, new - 1
            elif line.startswith(" ") or (not line.strip() and old > 0 and new > 0):
                old, new = old - 1, new - 1
            elif not is_patch:
                at = end + 1
                break
            if kind:
                yield at, end, kind
            at = end + 1


def _start_of_removals(text: str, at: int, least: int) -> int:
    """A patch with no header is found at its last removed line, and may have others before that."""
    while at > least and text.startswith("-", at) and not text.startswith("--- ", at):
        before = text.rfind("\n", 0, at - 1) + 1
        if not text.startswith("-", before):
            break
        at = before
    return at


def _names_a_file(text: str, at: int, end: int) -> bool:
    if text.startswith("--- ", at):
        return text.startswith("+++ ", end + 1)
    return text.startswith("+++ ", at) and text.startswith("--- ", text.rfind("\n", 0, max(at - 1, 0)) + 1)
