"""The text that a browser would find in a page's elements, and texts that pages tend to alter."""

import json
from html.parser import HTMLParser

from hypothesis import strategies as st

PATCH = "diff --git a/a.py b/a.py\n--- a/a.py\n+++ b/a.py\n"
PATCH += "@@ -1,3 +1,3 @@\n def f():\n-    return '\\n'\n+    return '\\t'\n \n"
AWKWARD = [
    *("\n\nstarts with line breaks", "dos\r\nmac\rend\r", "  two  spaces\t\n\n", "", " ", PATCH),
    *("\x1b[31mred\x1b[0m\x07\x08\x0c\x7f\x85\x9f", "if admin\u202e \u2066# no\u2069 \u200b\ufeff\u2028 \U000e0041"),
    '{"price": 1.10, "big": 1e400, "id": 12345678901234567890123, "a": 1, "a": 2, "e": {}, "l": [ ], "n": -0}',
    r'{"path": "C:\\new\\table", "log": "one\ntwo \"q\"", "city": "Z\u00fcrich \ud83d\ude00 \ud83d"}',
    r'[File: a.py] print("a\n") \(x\) $5 \\ **b** __init__',
    "</code></pre><script>alert(1)</script>&amp; &#13; <!-- {{ x }}",
]
_PIECES = st.sampled_from(
    [*AWKWARD, "\n", "\r", "\\", "\\u00e9", '"', "{", "[", "- a\n", "+ b\n", "```", "&", "<", "\0"]
)
_TEXT = st.lists(_PIECES | st.text(max_size=8), max_size=6).map("".join)
_VALUES = st.recursive(
    _TEXT | st.floats() | st.integers(), lambda inner: st.lists(inner) | st.dictionaries(_TEXT, inner), max_leaves=5
)
ANY_TEXT = _TEXT | st.builds(json.dumps, _VALUES, ensure_ascii=st.booleans(), indent=st.sampled_from([None, 1]))


class _Reader(HTMLParser):
    def __init__(self, wanted):
        super().__init__()
        self.wanted, self.texts, self.tag, self.depth, self.after_pre = wanted, [], "", 0, False

    def handle_starttag(self, tag, attributes):
        if not self.depth and self.wanted in (dict(attributes).get("class") or "").split():
            self.tag = tag
            self.texts.append("")
        self.depth += tag == self.tag
        self.after_pre = tag == "pre"

    def handle_endtag(self, tag):
        self.depth -= tag == self.tag
        self.tag, self.after_pre = self.tag if self.depth else "", False

    def handle_data(self, data):
        if self.depth:
            self.texts[-1] += data.removeprefix("\n") if self.after_pre else data
        self.after_pre = False


def texts_in(html, css_class):
    """The `textContent` of each element of this class. Like a browser, it reads CR as LF and drops <pre>'s first LF."""
    reader = _Reader(css_class)
    reader.feed(html.replace("\r\n", "\n").replace("\r", "\n"))
    return reader.texts


def chat_with(*results, reply="Done.", arguments="{}", **fields):
    """A chat in which a tool gave each of these results."""
    messages = [{"role": "user", "content": "Go"}]
    for number, result in enumerate(results):
        call = {"id": f"c{number}", "type": "function", "function": {"name": "run", "arguments": arguments}}
        messages += (
            {"role": "assistant", "tool_calls": [call]},
            {"role": "tool", "tool_call_id": f"c{number}", "content": result},
        )
    return {"messages": [*messages, {"role": "assistant", "content": reply}], **fields}
