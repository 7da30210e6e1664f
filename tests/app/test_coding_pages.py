"""Commands, edits, tests and changed files, on the rollout page and at the other doors."""

import json

import pytest

from evalhub.engine.core.text import dumps
from runs.db.columns import event_values
from runs.execution.writer import add_events
from runs.models import Event, Rollout, Scenario, Verdict
from tests.support.browser import MARKUP
from tests.support.coding import GUARD, HUNK, PRINTED, coding_events
from tests.support.needs import public_data
from tests.support.page_text import texts_in
from tests.support.runs import imported, suite_of
from tests.support.traces import saved, scored_rows

CHANGES, TESTS = 13, 14


@pytest.fixture
def store(tmp_path):
    """Stores a rollout for each list of events, and returns their addresses."""

    def rollouts(*transcripts):
        imported(saved(tmp_path, scored_rows([0] * len(transcripts))))
        Event.objects.all().delete()
        stored = list(zip(Rollout.objects.order_by("id"), transcripts, strict=True))
        add_events((rollout.pk, event_values(event)) for rollout, events in stored for event in events)
        return [rollout.get_absolute_url() for rollout, _ in stored]

    return rollouts


def words_in(html, css_class):
    return [" ".join(text.split()) for text in texts_in(html, css_class)]


def test_commands_are_a_terminal_with_the_recorded_text_beside_it(store, pages):
    [url] = store(coding_events())
    failed, long, late, edit = (pages.get(f"{url}events/{seq}/").text for seq in (3, 5, 7, 9))
    assert texts_in(failed, "typed") == ["pytest -q"]
    assert texts_in(failed, "printed") == ["collected 2/2 \nFAILED test_total"]
    assert (texts_in(failed, "ansi-red"), texts_in(failed, "tool-result")) == (["FAILED"], [PRINTED])
    assert [texts_in(each, "ending") for each in (failed, long, late)] == [["✕ exit 1"], ["✓ exit 0"], ["✕ timed out"]]
    assert "\n".join(texts_in(long, "printed")).split() == [str(number) for number in range(1, 101)]
    assert "<summary>72 more lines</summary>" in long
    assert texts_in(edit, "hunks") == [" tax = 0.2\n-return total\n+return total * (1 + tax)\n"]
    rows = words_in(pages.get(url).text, "said")
    assert (rows[3], rows[9]) == (
        "✕ exit 1 pytest -q collected 2/2 FAILED test_total",
        "replace /app/cart.py → Edited.",
    )
    assert rows[10:12] == ["side call Adding tax", "compaction So far: tax."]


def test_very_long_output_shows_both_its_ends_and_loads_whole(store, pages):
    events = coding_events()
    events[4].body["result"] = "".join(f"line {number}\n" for number in range(9000))
    [url] = store(events)
    cut, whole = ("\n".join(texts_in(pages.get(f"{url}events/5/{each}").text, "printed")) for each in ("", "?whole"))
    assert (cut[:7], cut[-10:], "line 4500\n" in cut, "are not loaded" in cut) == (
        "line 0\n",
        "\nline 8999",
        False,
        True,
    )
    assert whole + "\n" == events[4].body["result"]
    assert "seq 100" in texts_in(pages.get(url).text, "typed")


def test_the_top_of_a_long_rollout_has_its_failed_tests_and_withheld_files_first(store, pages):
    [url] = store(coding_events(rounds=30))
    page = pages.get(url).text
    assert words_in(page, "tests")[0].startswith("✗ failed test_total")
    assert words_in(page, "files")[0].startswith("added /app/conftest.py +1 −0 ⚠ withheld")
    for said in ("3 tests: 1 failed, 2 passed", "reward 0", "graded in place", "3 files changed, +2 -1"):
        assert said in words_in(page, "brief")[1]


def test_the_diff_and_the_tests_have_their_reasons(store, pages):
    [url] = store(coding_events())
    changes, tests = (pages.get(f"{url}events/{seq}/").text for seq in (CHANGES, TESTS))
    assert (texts_in(changes, "guard"), texts_in(changes, "hunks")[1]) == ([GUARD], HUNK)
    assert 'class="patch-added" data-lines="         8"' in changes
    assert words_in(changes, "files")[0].endswith("added /app/logo.png binary")
    assert texts_in(tests, "printed") == ["ran in 0.3s", "assert 10 == 12"]
    assert texts_in(tests, "guards") == ["conftest.py was withheld."]


def test_many_tests_and_files_are_sent_only_when_they_are_asked_for(store, pages):
    [url] = store(coding_events(tests=2000, files=500))
    page, changes, tests = (pages.get(url + each).text for each in ("", f"events/{CHANGES}/", f"events/{TESTS}/"))
    assert (page.count("test_"), tests.count("<li>"), changes.count("<li>")) == (11, 101, 503)
    assert ("/app/m499.py" in changes, "line of m499" in changes) == (True, False)
    assert pages.get(f"{url}events/{CHANGES}/files/503/").text.count("-line of m499\n") == 60
    assert [pages.get(f"{url}events/{each}/").status_code for each in ("13/files/504", "3/files/1")] == [404, 404]
    assert "test_1998" in pages.get(f"{url}events/{TESTS}/?whole").text


def test_markup_stays_text_everywhere(store, pages):
    [url] = store(coding_events(f'"{MARKUP}\u202e'))
    for part in ("", *(f"events/{each}/" for each in (3, 9, CHANGES, TESTS, f"{CHANGES}/files/2"))):
        html = pages.get(url + part).text
        assert ("<img src=x" in html, "<script>alert" in html, "&lt;img src=x" in html) == (False, False, True), part
        assert html.count("\u202e") == html.count('data-name="RLO">\u202e'), part


@pytest.mark.parametrize("odd", [7, [7], {"tests": [{"name": 7}], "rewards": 7, "command": 7}])
def test_a_body_of_another_shape_breaks_no_page(store, pages, odd):
    events = coding_events()
    for event in events:
        event.body.update(
            {name: odd for name in ("terminal", "changes", "verification", "thread") if name in event.body}
        )
    [url] = store(events)
    for part in ("", "find/?q=a", *(f"events/{seq}/" for seq in (3, 10, CHANGES, TESTS))):
        assert pages.get(url + part).status_code == 200


def test_a_graders_own_tests_are_listed(store, pages, api):
    [url] = store(coding_events()[:1])
    tests = [{"name": f"case {n}", "status": "passed"} for n in range(150)]
    Verdict.objects.update(details={"tests": [*tests, {"name": "last", "status": "error", "message": "KeyError"}]})
    [listed] = words_in(pages.get(url).text, "tests")
    assert (listed[:20], "case 149" in listed) == ("! error lastKeyError", False)
    assert "case 149" in pages.get(f"{url}?tests=all").text
    assert api.get(f"/api/v1{url}").json()["verifications"][0]["tests"][0]["name"] == "last"


def test_search_find_the_api_and_the_diff_have_the_same_facts(store, pages, api):
    failed, passed = store(coding_events(), coding_events(passes=True))
    for text, seq in (("assert 10 == 12", TESTS), ("sum(prices) * (1", CHANGES), ("kept the original", CHANGES)):
        assert pages.get(f"{failed}find/", {"q": text}).json() == [seq]
    [hit] = api.get("/api/v1/search/?q=assert").json()["rollouts"]
    assert hit["url"] == f"{failed}?event={TESTS}&find=assert"
    rollout = api.get(f"/api/v1{failed}").json()
    assert [file["path"] for file in rollout["changes"][0]["files"]] == [
        "/app/conftest.py",
        "/app/cart.py",
        "/app/logo.png",
    ]
    assert (rollout["verifications"][0]["event"], rollout["verifications"][0]["rewards"]) == (TESTS, {"reward": 0})
    diff = api.get(f"/api/v1{failed}diff/?other={passed.split('/')[2]}").json()
    assert [(pair["left"]["label"], pair["status"]) for pair in diff["steps"][-2:]] == [
        ("changes", "same"),
        ("tests", "changed"),
    ]
    assert [each["text"] for each in diff["steps"][-1]["left"]["result"] if each["changed"]] == ["failed"]


def test_an_outside_agents_call_shows_the_tools_that_it_was_offered(store, pages):
    events = coding_events()
    events[1].body.update(request="a", tools=[{"name": "grep", "description": "Looks", "parameters": {}}])
    events[3].body.update(request="b", tools_from=2)
    [url] = store(events)
    assert "<summary>Tool grep</summary>" in pages.get(f"{url}events/4/input/").text


def test_a_command_that_mini_swe_agent_wrote_in_its_reply_is_a_terminal(pages, tmp_path):
    said = ["Go", "Look.\n```bash\nls -a\n```", "<returncode>2</returncode>\n<output>\nno such\n</output>"]
    messages = [{"role": role, "content": text} for role, text in zip(("user", "assistant", "user"), said, strict=True)]
    imported(saved(tmp_path, json.dumps({"trajectory_format": "1", "messages": messages}), "a.traj.json"))
    html = pages.get(f"{Rollout.objects.get().get_absolute_url()}events/3/").text
    assert [texts_in(html, each) for each in ("typed", "printed", "ending")] == [["ls -a"], ["no such"], ["✕ exit 2"]]


@pytest.mark.parametrize(
    ("name", "command", "changed"),
    [
        ("swe_agent/humanevalfix-0.traj", "ls -a", "modified main.py +1 −1"),
        (
            "mini_swe_agent/astropy-12907_v2.3.0.traj.json",
            "cd /testbed",
            "modified astropy/modeling/separable.py +1 −1",
        ),
        ("atif/harbor_terminus2_timeout.json", "echo 'Hello, world!'", None),
    ],
)
def test_published_traces_have_a_terminal_and_their_patch_by_file(pages, name, command, changed):
    imported(public_data(f"traces/{name}"))
    page = pages.get(Rollout.objects.get().get_absolute_url()).text
    assert texts_in(page, "typed")[0].startswith(command)
    assert words_in(page, "files") == ([changed] if changed else [])


def test_a_suites_page_gives_each_tasks_image_limits_and_steps(pages):
    steps = [{"name": name, "tests": "0" * 64, "verifier": {"seconds": 30}} for name in ("plan", "build")]
    steps[1] |= {"instruction": "Now <b>build</b> it.", "agent": {"seconds": 45}}
    world = {"kind": "task", "sandbox": {"image": "python:3.13", "limits": {"memory_mb": 512}}, "steps": steps}
    suite = suite_of(1)
    stored = suite.rows.get().scenario
    Scenario.objects.filter(pk=stored.pk).update(body=dumps(json.loads(stored.body) | {"world": world}))
    [row] = words_in(pages.get(suite.get_absolute_url()).text, "grow")
    for said in ("image python:3.13", "memory 512 MB", "2 steps", "build agent 45.0 s tests 30.0 s", "<b>build</b>"):
        assert said in row
