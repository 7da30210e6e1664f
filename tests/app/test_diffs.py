"""A diff marks the true first divergence, at any length, against the right rollout."""

import pytest

from runs.models import Rollout
from tests.app.test_worlds import fork
from tests.support.page_text import chat_with, texts_in
from tests.support.runs import finished, imported
from tests.support.traces import FIXTURES, saved


def ids():
    return list(Rollout.objects.order_by("id").values_list("id", flat=True))


def test_a_retry_loop_parts_at_the_third_call(api):
    imported(FIXTURES / "traces" / "retry-loop.jsonl")
    for rollout in ids():
        diff = api.get(f"/api/v1/rollouts/{rollout}/diff/").json()
        assert [pair["status"] for pair in diff["steps"][:3]] == ["same"] * 3  # the task, and two calls
        assert (diff["first_difference"], diff["first_different_action"]) == (3, 3)


def test_rollouts_that_part_after_step_2000_open_at_their_divergence(api, pages, tmp_path):
    imported(saved(tmp_path, [chat_with(*["ok"] * 2100, last, *["ok"] * 600, id="a") for last in ("heron", "goose")]))
    left, right = ids()
    diff = api.get(f"/api/v1/rollouts/{left}/diff/?other={right}").json()
    assert (diff["first_difference"], len(diff["steps"]), diff["warnings"]) == (2101, 2703, [])
    page = pages.get(f"/rollouts/{left}/diff/?other={right}").text
    assert all(each in page for each in ("<del>heron</del>", 'href="#step-2101"', "Steps 2,092 to 2,591 of 2,703"))
    start = pages.get(f"/rollouts/{left}/diff/?other={right}&step=1").text
    assert all(each in start for each in ('id="step-0"', f'href="?other={right}&amp;step=2092#step-2101"'))


def test_arguments_are_shown_as_written_and_a_difference_in_line_ends_is_named(pages, tmp_path):
    imported(saved(tmp_path, [chat_with(result, arguments='{"b":1.10,"a":2}', id="a") for result in ("x\r\n", "x\n")]))
    page = pages.get("/rollouts/{}/diff/?other={}".format(*ids())).text
    assert texts_in(page, "call") == ['run {"b":1.10,"a":2}', "x\r\n", 'run {"b":1.10,"a":2}', "x\n"]
    assert 'data-name="CR"' in page


def test_rollouts_that_differ_only_in_reasoning_say_so(api, tmp_path):
    imported(saved(tmp_path, [chat_with(reply=f"<think>{thought}</think>Done.", id="a") for thought in "xy"]))
    [warning] = api.get("/api/v1/rollouts/{}/diff/?other={}".format(*ids())).json()["warnings"]
    assert "differ in their reasoning" in warning


@pytest.mark.usefixtures("stored")
def test_diff_with_a_pass_passes_over_a_fork_that_was_edited(api, pages, model):
    rows = [{"input": "What is 2 + 3?", "target": "5"}]
    model.replies("It is 5.")
    passed = finished(rows).rollouts.get()
    model.replies("It is 6.")
    failed = finished(rows).rollouts.get()
    written = fork(api, failed, event=2, text="It is 5.")
    model.replies("It is 5.")
    helped = fork(api, failed, event=1, text="Say 5.")
    again = fork(api, helped, event=2)
    assert [api.get(f"/api/v1/rollouts/{each.pk}/").json()["score"] for each in (written, helped, again)] == [1, 1, 1]
    assert api.get(f"/api/v1/rollouts/{failed.pk}/diff/").json()["right"]["id"] == passed.pk
    assert f"diff/?other={passed.pk}&" in pages.get(failed.get_absolute_url()).text
    retried = fork(api, failed, event=2)
    assert api.get(f"/api/v1/rollouts/{failed.pk}/diff/").json()["right"]["id"] == retried.pk
