"""A message as HTML. Markdown and LaTeX are rendered where that loses nothing, and any other text is shown verbatim."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from html import escape
from typing import Any

import nh3
from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

from evalhub.engine.core.escapes import is_json
from frontend.maths import MATHML, MATHML_ATTRIBUTES, MATHS, read_maths, render_maths
from frontend.patches import has_patch
from frontend.verbatim import HIDDEN, verbatim

_MARK_START, _MARK_END = "\ue000", "\ue001"  # private-use characters, which pass through Markdown as text
# These stay as typed: in a model's reply they are usually LaTeX, arithmetic, code or a terminal's output.
_AS_TYPED = ["image", "escape", "entity", "reference", "autolink", "strikethrough", "blockquote", "lheading", "hr"]
# An indented line, or columns.
_LAID_OUT = re.compile(r"\n(?: {2}|\t)[ \t]*[^\s$]|\S(?: {3}| ?\t)[ \t]*\S")
_WORD_OR_PATH = re.compile(r"[A-Za-z0-9/)\]\u00c0-\u052f]")
_CELL_BREAK = re.compile(r"(?<!\\)\|")


def _emphasis_as_typed(state: StateCore) -> None:
    """Turns emphasis back into text, but for **bold** between words. So 2**3**4, src/**/a and __init__ are kept."""
    for children in (token.children for token in state.tokens if token.children):
        is_bold: list[bool] = []
        before = ""
        for index, token in enumerate(children):
            if token.tag in ("em", "strong"):
                if token.nesting > 0:
                    is_inside = _WORD_OR_PATH.match(before) or _closes(before, children[index + 1].content)
                    is_bold.append(token.markup == "**" and not is_inside)
                if not (is_bold[-1] if token.nesting > 0 else is_bold.pop()):
                    token.type, token.tag, token.nesting, token.content = "text", "", 0, token.markup
            before = token.content[-1:] or before if token.type == "text" else ""


def _closes(before: str, after: str) -> bool:
    """Whether the ** between two texts is part of a path, or is itself quoted."""
    return after.startswith("/") or before + after[:1] in ('""', "''", "()")


def _marker_of(token: Token) -> str:
    return f"{token.info}{token.markup}"


def _render_marker(renderer: Any, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    """A list item keeps its own sign or number, and a heading its #, since either may be a line of code."""
    return f'<{tokens[index].tag}><span class="marker">{_marker_of(tokens[index])} </span>'


def _render_fence(renderer: Any, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    token = tokens[index]
    label = f'<span class="label">{escape(token.info.strip())}</span>' if token.info.strip() else ""
    code = verbatim(token.content, is_patch=token.info.strip() in ("diff", "patch"))
    return f"<pre>{label}<code>{code}</code></pre>"


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("js-default", {"breaks": True}).disable(_AS_TYPED)
    parser.validateLink = lambda url: url.startswith(("http://", "https://"))  # type: ignore[method-assign]
    parser.inline.ruler.before("backticks", "maths", read_maths)
    parser.core.ruler.push("emphasis_as_typed", _emphasis_as_typed)
    rules = {"maths": render_maths, "fence": _render_fence}
    for name, rule in (rules | dict.fromkeys(("list_item_open", "heading_open"), _render_marker)).items():
        parser.add_render_rule(name, rule)
    return parser


@cache
def _cleaner() -> nh3.Cleaner:
    spans = {"span": {"class", "data-name", "data-indent"}, "mspace": {"width"}}
    return nh3.Cleaner(
        tags=(nh3.ALLOWED_TAGS - {"img"}) | MATHML,
        attributes=nh3.ALLOWED_ATTRIBUTES | dict.fromkeys(MATHML, MATHML_ATTRIBUTES) | spans,
        url_schemes={"http", "https"},
        url_relative="deny",
    )


def _kept(tokens: Sequence[Token]) -> Iterator[str]:
    """The source that these tokens show."""
    address = ""
    for token in tokens:
        if token.type in ("list_item_open", "heading_open"):
            yield _marker_of(token)
        elif token.type == "link_open":
            address = str(token.attrs["href"])
            yield "["
        elif token.type == "link_close":
            yield f"]({address})"
        elif token.type == "inline":
            yield from _kept(token.children or ())
        else:
            yield token.markup if token.type == "maths" else f"{token.info}{token.content}"


def _is_markdown(text: str, tokens: Sequence[Token]) -> bool:
    """Whether rendering keeps the layout of the text, and every character but Markdown's own."""
    lines = text.replace("\r\n", "\n").split("\n")
    outside = list(lines)
    for token in tokens:
        first, last = token.map or (0, 0)
        if token.type == "code_block":
            return False
        if token.type == "fence":
            outside[first:last] = [""] * len(outside[first:last])
        elif token.type == "table_open":
            rows = (line.strip().removeprefix("|").removesuffix("|") for line in lines[first:last])
            widths = [len(_CELL_BREAK.findall(row)) for row in rows]
            if max(widths) > widths[0]:  # the cells beyond the header's would be dropped
                return False
            lines[first + 1] = outside[first + 1] = ""
        elif (token.type == "inline" and _LAID_OUT.search(MATHS.sub("$", token.content))) or (
            token.type == "paragraph_open" and not token.level and lines[first].startswith(("  ", "\t"))
        ):
            return False
    if has_patch("\n".join(outside)):
        return False
    return _significant("".join(_kept(tokens))) == _significant("".join(lines))


def _significant(text: str) -> str:
    return re.sub(r"[\s*`|]+", "", text)


def as_html(text: str, marked: tuple[int, int] | None = None) -> str:
    """Render a message. `marked` is the start and end of words to highlight, widened to any maths they are in."""
    tokens = [] if HIDDEN.search(text) or (is_json(text) and not text.startswith('"')) else _parser().parse(text)
    if not tokens or not _is_markdown(text, tokens):
        return f"<pre><code>{verbatim(text, marked)}</code></pre>" if text else ""
    if not marked or _MARK_START in text or _MARK_END in text:
        return _cleaner().clean(_parser().renderer.render(tokens, _parser().options, {}))
    start, end = marked
    for maths in MATHS.finditer(text):
        if maths.start() < end and start < maths.end():
            start, end = min(start, maths.start()), max(end, maths.end())
    html = _parser().render(f"{text[:start]}{_MARK_START}{text[start:end]}{_MARK_END}{text[end:]}")
    return _cleaner().clean(html.replace(_MARK_START, "<mark>").replace(_MARK_END, "</mark>"))
