"""Text from a trace as HTML: Markdown and LaTeX, and never any markup of its own."""

import re
from functools import cache
from html import escape
from typing import Any

import nh3
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline

# A lone $ opens maths only as Pandoc has it, which leaves "$5 or $10" alone: no space inside, and no digit after.
_MATHS = re.compile(
    r"\$\$(?P<dollars>[^$]{1,2000})\$\$"
    r"|\\\[(?P<brackets>.{1,2000}?)\\\]"
    r"|\\\((?P<parentheses>.{1,500}?)\\\)"
    r"|(?<![\w\\])\$(?P<dollar>[^\s$](?:[^$\n]{0,200}[^\s$\\,;:/(])?)\$(?![\w{(])",
    re.DOTALL,
)
_MARK_START, _MARK_END = "\ue000", "\ue001"  # private-use characters, which pass through Markdown as text
_DEFINES = re.compile(r"\\(?:def|let|(?:re)?new|Declare)")  # a macro can expand without end
_MATHML = {
    *("math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "mfrac", "msqrt", "mroot", "mstyle", "mpadded", "mphantom"),
    *("msub", "msup", "msubsup", "munder", "mover", "munderover", "mtable", "mtr", "mtd", "menclose"),
}
_MATHML_ATTRIBUTES = {"display", "displaystyle", "mathvariant", "stretchy", "fence", "form", "linethickness", "accent"}


def _maths(state: StateInline, silent: bool) -> bool:
    if not (match := _MATHS.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        token = state.push("maths", "", 0)
        token.content, token.markup = match[match.lastgroup or 0], match[0]
        token.info = "block" if match.lastgroup in ("dollars", "brackets") else "inline"
    state.pos = match.end()
    return True


def _mathml(renderer: Any, tokens: Any, index: int, options: Any, env: Any) -> str:
    from latex2mathml.converter import convert

    token = tokens[index]
    try:
        html = "" if _DEFINES.search(token.content) else convert(token.content, display=token.info)
    except Exception:  # the library has no base class for what it cannot parse
        html = ""
    # It passes the text of \text{...} through, so any tag that is not MathML means that the source is shown.
    is_sound = html and _MATHML.issuperset(re.findall(r"</?([^\s>/]*)", html))
    return html if is_sound else escape(token.markup)


@cache
def _parser() -> MarkdownIt:
    # Backslashes, entities and single stars stay as typed: in a model's reply they are usually LaTeX and arithmetic.
    parser = MarkdownIt("js-default", {"breaks": True}).disable(["image", "escape", "entity", "reference"])
    for rule in ("em_open", "em_close"):
        parser.add_render_rule(rule, lambda renderer, tokens, index, options, env: tokens[index].markup)
    parser.inline.ruler.before("backticks", "maths", _maths)
    parser.add_render_rule("maths", _mathml)
    return parser


@cache
def _cleaner() -> nh3.Cleaner:
    return nh3.Cleaner(
        tags=(nh3.ALLOWED_TAGS - {"img"}) | _MATHML,
        attributes=nh3.ALLOWED_ATTRIBUTES | dict.fromkeys(_MATHML, _MATHML_ATTRIBUTES) | {"mspace": {"width"}},
        url_schemes={"http", "https"},
        url_relative="deny",
    )


def as_html(text: str, marked: tuple[int, int] | None = None) -> str:
    """`marked` is the start and end of words to highlight. Words inside maths take all of that maths with them."""
    if not marked or _MARK_START in text or _MARK_END in text:
        return _cleaner().clean(_parser().render(text))
    start, end = marked
    for maths in _MATHS.finditer(text):
        if maths.start() < end and start < maths.end():
            start, end = min(start, maths.start()), max(end, maths.end())
    html = _parser().render(f"{text[:start]}{_MARK_START}{text[start:end]}{_MARK_END}{text[end:]}")
    return _cleaner().clean(html.replace(_MARK_START, "<mark>").replace(_MARK_END, "</mark>"))
