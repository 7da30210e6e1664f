"""The rollout page shows text with the characters that were stored."""

import json
import re

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from evalhub.engine.core.text import clean_text, dumps
from frontend.markup import as_html
from frontend.verbatim import verbatim
from runs.models import Event
from tests.support.page_text import ANY_TEXT, AWKWARD, PATCH, chat_with, texts_in
from tests.support.properties import seeded
from tests.support.runs import imported
from tests.support.traces import saved


def shown(text, marked=None):
    [found] = texts_in(f'<div class="prose">{as_html(text, marked)}</div>', "prose")
    return found


def test_for_any_text_the_page_shows_a_tools_result_as_it_was_stored(pages, tmp_path):
    imported(saved(tmp_path, [chat_with("")]))
    event = Event.objects.get(kind="tool_call")
    page = f"/rollouts/{event.rollout_id}/"

    def check(text):
        body = dumps(json.loads(event.body) | {"result": text})
        Event.objects.filter(pk=event.pk).update(body=body, size=len(body))
        stored = json.loads(Event.objects.get(pk=event.pk).body)["result"]
        assert texts_in(pages.get(f"{page}events/{event.seq}/").text, "tool-result") == [stored]
        [row] = texts_in(pages.get(f"{page}steps/", {"seq": event.seq}).text, "result")
        assert row == f"→ {stored[:1500]}{'…' * (len(stored) > 1500)}"

    for text in AWKWARD:
        check(text)
    seeded(80)(given(ANY_TEXT)(check))()


@pytest.mark.parametrize("text", ["\n" + "a\r\n" * 9000, json.dumps(list(range(9000)))], ids=["lines", "JSON"])
def test_a_long_result_says_how_much_is_left_and_loads_whole(pages, tmp_path, text):
    imported(saved(tmp_path, [chat_with(text)]))
    detail = f"/rollouts/{Event.objects.get(kind='tool_call').rollout_id}/events/3/"
    start = pages.get(detail).text
    assert texts_in(start, "tool-result") == [text[:20_000]]
    assert f"{len(text) - 20_000:,} more characters" in start
    assert texts_in(pages.get(f"{detail}?whole").text, "tool-result") == [text]


def test_a_result_with_no_call_and_one_that_is_a_list_of_records_are_kept_too(pages, tmp_path):
    records = [{"text": "- a", "score": 0.5}]
    messages = [{"role": "tool", "content": each} for each in ("# a\n- b\n**c**", records)]
    imported(saved(tmp_path, [{"messages": [*messages, {"role": "assistant", "content": "Done."}]}]))
    details = (f"/rollouts/{event.rollout_id}/events/{event.seq}/" for event in Event.objects.filter(actor="tool"))
    assert [texts_in(pages.get(each).text, "tool-result") for each in details] == [
        ["# a\n- b\n**c**"],
        [json.dumps(records)],
    ]


@seeded(200)
@given(ANY_TEXT.map(clean_text), st.integers(0, 30), st.integers(0, 30))
def test_marking_words_changes_no_character(text, start, length):
    html = f'<pre class="all"><code>{verbatim(text, (start, start + length))}</code></pre>'
    assert texts_in(html, "all") == [text]
    assert "".join(texts_in(html.replace("<mark>", '<mark class="m">'), "m")) == text[start : start + length]


@pytest.mark.parametrize(
    "reply",
    [
        PATCH,
        f"Here is the fix:\n\n{PATCH}\nDone.",
        "- old\n+ new",
        "+ one\n+ two",
        "3. a\n3. b\n7) c",
        r"Open C:\Users\me\_new\ or \\server\share\ now",
        r"Run sed 's/\(a\|b\)/\1/' and grep '\[0-9\]' or \(\d+\)",
        r"find . \( -name a -o -name b \) \[INFO\] see \[1\]",
        "def f(a):\n    return a\n\n# note\nx = 2**3**4",
        "__init__ and _a_ and ~~b~~ and src/**/a/**/b",
        ">>> rows[i](x)\n---\n<http://a.example>",
        "| a | b |\n|---|---|\n| 1 | 2 | 3 |",
        "name   size\nab     12",
        "$50% of x$",
        "rated $$ or $$$",
        "costs $5 (US$)",
        "s.strip('$') + '$'",
        "\u03c3**2 + \u03bc**2",
        'Use "**" for powers and "**" for dicts',
        "| a | b |\n|---|---|\n| or | || |",
        "safe\u202e txet",
    ],
)
def test_a_reply_that_is_not_markdown_keeps_its_signs(reply):
    assert shown(reply).split() == reply.split()
    if "  " in reply:
        assert shown(reply) == reply


MARKDOWN = [
    "- ",
    "+ ",
    "1. ",
    "# ",
    "> ",
    "\n",
    "\n\n",
    "    ",
    "**",
    "_",
    "`",
    "```",
    "|",
    "---",
    "\\",
    "[a]",
    "(b)",
    "x",
]


@seeded(300)
@given(st.lists(st.sampled_from(MARKDOWN) | st.text("ab<&;!=~: ", max_size=3), max_size=12).map("".join))
@example("a | b\n- | -\n1 | 2")
def test_a_reply_loses_no_character_but_markdowns_own(reply):
    html = as_html(reply)
    own = r"[\s*`|:-]" if "<table>" in html else r"[\s*`|]"
    assert re.sub(own, "", shown(reply)) == re.sub(own, "", reply)


def test_ordinary_markdown_is_still_rendered():
    html = as_html(
        "## Plan\n\n1. **Read** it.  Then `a_b`\n   - see [this](https://a.example/x)\n\n"
        "| a | b |\n|---|---|\n| 1 | 2 |\n\n"
        "So \\(x^2\\), \\(n\\) and $y$:\n\\[\n  x = 1\n\\]\n\n```python\nif a:\n    b\n```"
    )
    counts = {tag: html.count(f"<{tag}") for tag in ("h2", "ol", "ul", "strong", "a ", "table", "math", "pre")}
    assert counts == dict.fromkeys(counts, 1) | {"math": 4}


@pytest.mark.parametrize("reply", [PATCH, f"Fixed:\n{PATCH}\n- a remark", f"Fixed:\n```diff\n{PATCH}```\n- a remark"])
def test_a_patch_is_shown_as_a_diff(reply):
    html = as_html(reply)
    assert [texts_in(html, f"patch-{kind}") for kind in ("removed", "added")] == [
        ["-    return '\\n'"],
        ["+    return '\\t'"],
    ]
    assert len(texts_in(html, "patch-header")) == 4


def test_an_answer_is_marked_in_a_reply_that_is_shown_verbatim():
    assert "+x = <mark>13</mark>" in as_html("-x = 12\n+x = 13", (13, 15))
