import json
import re
from html import unescape

import pytest

from runs.models import Rollout
from tests.app.test_pages import queries_for
from tests.support.runs import imported, regrade
from tests.support.traces import saved, scored_rows


def attempt(task, score, tags, tokens, tool=None, failed=False, **fields):
    messages = [{"role": "user", "content": task}]
    if tool:
        messages.append({"role": "assistant", "tool_calls": [{"id": "c", "function": {"name": tool}}]})
        messages.append({"role": "tool", "tool_call_id": "c", "content": "x", "is_error": failed})
    usage = {"prompt_tokens": tokens - 1, "completion_tokens": 1}
    return {
        "id": task,
        "messages": [*messages, {"role": "assistant", "content": "A"}],
        "score": score,
        "tags": tags,
        "usage": usage,
        **fields,
    }


@pytest.fixture
def run(tmp_path):
    rows = [
        attempt("a", 0, ["é&x", "all"], 100, "look", failed=True, stop_reason="length"),
        attempt("a", 1, ["é&x", "all"], 200, "look"),
        attempt("b", 1, ["all"], 300, "send"),
        attempt("b", 1, ["all"], 900, error="Down"),
    ]
    return imported(saved(tmp_path, rows))


def test_a_breakdown_adds_up_tags_tools_endings_and_distributions(api, run):
    found = api.get(f"/api/v1/runs/{run['id']}/breakdown/").json()
    assert [(t["tag"], t["scenarios"], t["score"]["mean"]) for t in found["tags"]] == [
        ("é&x", 1, 0.5),
        ("all", 2, 0.75),
    ]
    assert [(t["name"], t["calls"], t["errors"]) for t in found["tools"]] == [("look", 2, 1), ("send", 1, 0)]
    assert [tuple(each.values()) for each in found["endings"]] == [
        ("unknown", 2, 2, 1),
        ("length", 1, 1, 0),
        ("error", 1, 0, None),
    ]
    assert (found["distributions"]["tokens"]["median"], found["distributions"]["cost"]) == (250, None)


def test_each_figure_on_the_page_leads_to_its_rollouts_and_they_export(pages, run):
    links = re.findall(r'href="(/runs/\d+/\?grading=\d+&[^"#]+)', pages.get(f"{run['url']}breakdown/").text)
    sizes = {}
    for link in map(unescape, links):
        exported = pages.get(link.replace("?", "export/?format=rollouts&")).getvalue().splitlines()
        assert [json.loads(line)["id"] for line in exported] == [each.pk for each in pages.get(link).context["page"]]
        sizes[link.partition("&")[2]] = len(exported)
    assert sum(size for query, size in sizes.items() if query.startswith("measure=tokens")) == 4
    assert {query: size for query, size in sizes.items() if not query.startswith("measure")} == {
        "tag=%C3%A9%26x": 2,
        "tag=all": 4,
        "tool=look": 2,
        "tool_error=look": 1,
        "tool=send": 1,
        "ended=unknown": 2,
        "ended=length": 1,
        "ended=error": 1,
    }
    assert "tool,look,errors,1" in pages.get(f"{run['url']}breakdown.csv").getvalue().decode()


def test_the_breakdowns_queries_do_not_grow_with_rows(pages, tmp_path):
    urls = [imported(saved(tmp_path, scored_rows([1, 0] * n, tags=[f"t{n}"])))["url"] for n in (1, 30)]
    few, many = (queries_for(pages, f"{url}breakdown/") for url in urls)
    assert len(few) == len(many)


def test_a_failure_is_diffed_with_a_pass_of_its_own_run_or_else_of_another(api, run, tmp_path):
    failed, passed, lonely, _ = Rollout.objects.order_by("id").values_list("id", flat=True)
    found = api.get(f"/api/v1/rollouts/{failed}/diff/").json()
    assert (found["right"]["id"], found["first_difference"], found["first_different_action"]) == (passed, 1, None)
    assert api.get(f"/api/v1/rollouts/{lonely}/diff/").status_code == 404
    other = imported(saved(tmp_path, [attempt("b", 0, [], 5)]))
    found = api.get(f"/api/v1/rollouts/{lonely}/diff/").json()
    assert (found["right"]["run"], [pair["status"] for pair in found["steps"]]) == (
        other["id"],
        ["same", "left_only", "same"],
    )
    assert api.get(f"/api/v1/rollouts/{lonely}/diff/?other={failed}").json()["warnings"] == [
        "These rollouts are of different scenarios."
    ]


def test_a_diff_shows_a_late_difference_and_warns_of_different_gradings(api, tmp_path):
    for score, end in enumerate("ab"):
        imported(saved(tmp_path, [{"input": "Q", "target": "a", "output": "same " * 9000 + end, "score": score}]))
    left, right = Rollout.objects.order_by("id")
    grading = regrade(left.run, grader="exact", keep_primary=True)["grading"]
    assert api.get(f"/api/v1/rollouts/{left.pk}/diff/", {"grading": grading}).status_code == 404
    found = api.get(f"/api/v1/rollouts/{right.pk}/diff/", {"other": left.pk, "grading": grading}).json()
    assert [piece["text"] for piece in found["steps"][1]["left"]["text"] if piece["changed"]] == ["b"]
    assert "graded in different ways" in found["warnings"][0]
