"""LaTeX in a reply as MathML. What only looks like it, such as a regular expression, stays as it was written."""

import re
from html import escape
from typing import Any

from markdown_it.rules_inline import StateInline

# A lone $ opens maths only as Pandoc has it, which leaves "$5 or $10" alone: no space inside, and no digit after.
MATHS = re.compile(
    r"\$\$(?P<dollars>[^$]{1,2000})\$\$"
    r"|\\\[(?P<brackets>.{1,2000}?)\\\]"
    r"|\\\((?P<parentheses>.{1,500}?)\\\)"
    r"|(?<![\w\\])\$(?P<dollar>[^\s$](?:[^$\n]{0,200}[^\s$\\,;:/(])?)\$(?![\w{(])",
    re.DOTALL,
)
MATHML = {
    *("math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "mfrac", "msqrt", "mroot", "mstyle", "mpadded", "mphantom"),
    *("msub", "msup", "msubsup", "munder", "mover", "munderover", "mtable", "mtr", "mtd", "menclose"),
}
MATHML_ATTRIBUTES = {"display", "displaystyle", "mathvariant", "stretchy", "fence", "form", "linethickness", "accent"}
_DEFINES = re.compile(r"\\(?:def|let|(?:re)?new|Declare)")  # a macro can expand without end
_HIDES = re.compile(r"\\[hv]?phantom|(?<!\\)%")
_COMMAND = re.compile(r"\\[a-zA-Z]{2}")
_REGULAR_EXPRESSION = re.compile(r"(?<!\\)\\(?:[a-zA-Z](?![a-zA-Z])|[./*+?^(\[\d])|\.[*+]|\][*+?]|\[\^")
_NOT_A_FORMULA = re.compile(r"[a-z]{4}|\\[|\\]|^\s*[a-z]{3}\s*$")
_QUOTE_OR_WORD = re.compile(r"""\s*['"]| +[a-z]{2} +$""")
_RELATION = re.compile(r"\S\s*[=<>^_+]")
_SIGN_OF_CODE = re.compile(r"[\\/^|]")
_LETTER = re.compile(r"[A-Za-z0-9]")


def read_maths(state: StateInline, silent: bool) -> bool:
    """An inline rule for markdown-it."""
    if not (match := MATHS.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        token = state.push("maths", "", 0)
        token.content, token.markup = match[match.lastgroup or 0] if _is_formula(match) else "", match[0]
        token.info = "block" if match.lastgroup in ("dollars", "brackets") else "inline"
    state.pos = match.end()
    return True


def _is_formula(match: re.Match[str]) -> bool:
    source, text = match[match.lastgroup or 0], match.string
    if _DEFINES.search(source) or _HIDES.search(source) or _REGULAR_EXPRESSION.search(source):
        return False
    if _COMMAND.search(source):
        return True
    if _NOT_A_FORMULA.search(source):
        return False
    beside = text[match.start() - 1 : match.start()] + text[match.end() : match.end() + 1]
    if match[0].startswith("$"):
        # An interval such as [0, 1) closes with another bracket.
        is_balanced = sum(map(source.count, "([{")) == sum(map(source.count, ")]}"))
        return is_balanced and "$" not in beside and not _QUOTE_OR_WORD.match(source)
    if _RELATION.search(source):
        return not _SIGN_OF_CODE.search(beside)
    # A bare \(x\) is maths, but \[1\], \[0-9\] and f\(x\) are escaped brackets.
    return match.lastgroup == "parentheses" and not _SIGN_OF_CODE.search(beside) and not _LETTER.search(beside)


def render_maths(renderer: Any, tokens: Any, index: int, options: Any, env: Any) -> str:
    """A render rule for markdown-it."""
    from latex2mathml.converter import convert

    token = tokens[index]
    try:
        html = convert(token.content, display=token.info) if token.content else ""
    except Exception:  # the library has no base class for what it cannot parse
        html = ""
    # It passes unknown commands and the text of \text{...} through, so the source is shown if either leaves a trace.
    is_sound = html and "<mi>\\" not in html and MATHML.issuperset(re.findall(r"</?([^\s>/]*)", html))
    return html if is_sound else escape(token.markup).replace("\n", "<br>")
