"""A figure that covers a part of a run or a suite says so."""

import json

import pytest

from evalhub.client.tables import summary_lines
from evalhub.operations.summaries import Summary
from runs.analysis.arrays import current_snapshots
from runs.jobs.stages import results_changed
from runs.models import Rollout, Run, Score, Snapshot
from runs.results import cache
from tests.app import test_gating
from tests.app.test_gating import compare, gate
from tests.support.runs import finished, regrade, rubric_of, summary_of
from tests.support.scripted import sums
from tests.support.traces import scored_rows

pytestmark = pytest.mark.usefixtures("stored")
run_of = test_gating.run_of


def summary(api, run):
    return api.get(f"/api/v1/runs/{run}/").json()


def printed(found):
    return " ".join(" ".join(f"{label} {text}" for label, text in summary_lines(Summary(**found))).split())


def test_three_equal_pairs_leave_the_gate_inconclusive(api, run_of):
    verdict = gate(api, run_of([1, 0, 1]), baseline=run_of([1, 0, 1]), max_drop=0.01).json()
    assert (verdict["outcome"], verdict["more_scenarios"]) == ("inconclusive", 380)
    assert "95% interval -56.1 to +56.1 points, p = 1" in verdict["reason"]


def test_a_whole_run_has_nothing_to_say():
    found = summary_of(finished(3, samples=2))
    assert (found["covers"], found["suite_scenarios"], found["warnings"]) == ({}, 3, [])


def test_a_limited_run_says_so_wherever_its_score_is(api, pages):
    run, part = finished(10, limit=3), "3 of the suite's 10 scenarios"
    assert summary(api, run.pk)["covers"] == {"score": part}
    assert f"over {part}" in printed(summary_of(run))
    for url in ("/", run.get_absolute_url(), f"/runs/{run.pk}/breakdown/", f"/compare/?run={run.pk}"):
        assert "over 3 of the suite&#x27;s 10 scenarios" in pages.get(url, follow=True).text, url
    for rule in ({"min_score": 0}, {"baseline": run.pk}):
        for kind in ("json", "junit", "markdown"):
            assert f"over {part}" in gate(api, run.pk, format=kind, **rule).getvalue().decode()


def test_a_paused_run_says_what_each_total_is_over():
    found = summary_of(finished(5, budget=0.2, concurrency=1))
    of_rollouts = f"{found['finished']} of 5 rollouts"
    assert found["covers"] == {"score": f"{found['scored']} of the suite's 5 scenarios"} | dict.fromkeys(
        ("cost_usd", "tokens", "latency_s", "each"), of_rollouts
    )


def test_pass_at_k_is_over_the_scenarios_of_the_mean(api, pages, run_of):
    rows = scored_rows([1, 0]) + scored_rows([None, 0]) * 2
    found = summary(api, run := run_of(rows))
    assert (found["score"]["mean"], found["pass_at_k"]) == (0.5, {"1": 0.5, "2": 0.5, "3": 0.5})
    assert found["covers"]["score"] == "2 scenarios (4 of 6 rollouts)"
    assert "pass@k 1: 50.0% 2: ≥50.0% 3: ≥50.0% pass^k 1: 50.0% 2: ≤50.0%" in printed(found)
    assert "≥50.0%" in pages.get(f"/runs/{run}/").text


def test_the_capabilities_mean_names_those_that_it_lacks():
    rows = [row | {"tags": [f"capability:{'abc'[n // 2]}"]} for n, row in enumerate(sums(6))]
    found = summary_of(finished(rows, limit=4))
    assert found["capabilities"]["missing"] == ["c"]
    assert "Mean of 2 of 3 capabilities" in printed(found)


def test_cached_replies_do_not_make_a_run_look_cheaper(api):
    first, second, third = (finished(4, limit=limit, cache=True) for limit in (2, 4, 4))
    found = summary_of(second)
    assert (found["cost_usd"], found["each"]["cost"]) == pytest.approx((0.2, summary_of(first)["each"]["cost"]))
    assert found["covers"]["latency_s"] == found["covers"]["each"] == "2 of 4 rollouts"
    assert found["covers"]["cost_usd"] == "the 2 of 4 calls that were not cached"
    board = api.get("/api/v1/leaderboard/", {"run": [second.pk, third.pk]}).json()
    assert (board["cheapest"]["run"], board["cheapest"]["unpriced"]) == (second.pk, [third.pk])


def test_the_cost_of_a_rollout_is_over_those_that_completed():
    run = finished(4)
    Rollout.objects.filter(pk=run.rollouts.first().pk).update(status="error", error="Down.")
    results_changed(run)
    found = summary_of(run)
    assert (found["cost_usd"], found["each"]["cost"]) == pytest.approx((0.4, 0.1))
    assert found["covers"]["each"] == "3 of 4 rollouts"


def test_counts_that_only_some_rollouts_have_are_no_total(api, run_of):
    usage, rows = {"prompt_tokens": 1, "completion_tokens": 9}, scored_rows([1, 1])
    thought = usage | {"completion_tokens_details": {"reasoning_tokens": 5}}
    found = summary(api, run_of([rows[0] | {"usage": thought}, rows[1] | {"usage": usage}]))
    assert (found["tokens"]["reasoning"], found["covers"]) == (5, {"tokens.reasoning": "1 of 2 rollouts"})
    found = summary(api, run_of([rows[0] | {"usage": usage, "cost_usd": 1}, rows[1]]))
    assert (found["tokens"]["total"], found["cost_usd"], found["each"]["cost"]) == (None, None, None)


def test_an_import_with_a_part_of_its_source_says_so_and_is_not_gated(api, run_of):
    run = Run.objects.get(pk=run_of([1, 1]))
    Run.objects.filter(pk=run.pk).update(source=run.source | {"rollouts": 10})
    assert summary(api, run.pk)["covers"]["score"] == "2 scenarios (2 of 10 rollouts)"
    assert "8 of 10 rollouts unscored" in gate(api, run.pk, min_score=0.5).json()["reason"]


def test_a_comparison_of_a_part_gives_the_means_of_the_pairs_and_of_the_runs(api, pages, run_of):
    base, candidate = run_of([1, 1, 0, 0, 0]), run_of([1, 0])
    found = compare(api, base, candidate)
    assert (found["base"]["mean"], found["base"]["run_mean"]) == (1, 0.4)
    assert found["covers"] == "2 of the two runs' 5 scenarios"
    report = gate(api, candidate, baseline=base, format="markdown").getvalue().decode()
    assert "On these, the baseline scores 100.0% and the candidate 50.0%." in report
    page = pages.get("/compare/", {"base": base, "candidate": candidate}).text
    assert "100.0% on the pairs (the run scores 40.0% over 5 scenarios)" in page


def test_a_run_of_other_scenarios_is_on_no_frontier_and_is_not_listed_above_one_that_beat_it(api, run_of):
    whole = run_of([row | {"cost_usd": 1} for row in scored_rows([1] * 20 + [0] * 40)])
    part = run_of([row | {"cost_usd": 0.1} for row in scored_rows([1] * 10 + [0] * 10)])
    board = api.get("/api/v1/leaderboard/", {"run": [part, whole]}).json()
    assert [(each["id"], each["rank"], each["comparable"]) for each in board["runs"]] == [
        (whole, 1, True),
        (part, 2, False),
    ]
    assert (board["frontiers"]["cost"], board["cheapest"]["run"]) == ([whole], whole)


def test_ranks_tags_and_the_gate_go_by_clusters_as_the_interval_does(api, run_of):
    def clustered(scores):
        return run_of([row | {"cluster": f"c{n // 10}", "tags": ["all"]} for n, row in enumerate(scored_rows(scores))])

    base, candidate = clustered([1] * 30), clustered([0] * 20 + [1] * 10)
    entries = api.get("/api/v1/leaderboard/", {"run": [base, candidate]}).json()["runs"]
    assert [(each["rank"], each["tags"]["all"]["score"] == each["score"]) for each in entries] == [(1, True)] * 2
    verdict = gate(api, candidate, baseline=base).json()
    assert (verdict["outcome"], verdict["comparison"]["high"] > 0) == ("inconclusive", True)
    assert "p = 0.5 by cluster" in verdict["reason"]


def test_figures_that_the_last_release_stored_are_worked_out_again(api, run_of):
    run = Run.objects.get(pk=run_of([0.5] * 3))
    stale = json.loads(run.figures) | {"stamp": f"0.1.0 17 {run.revision}", "score": {"low": 0.5}}
    Run.objects.update(figures=json.dumps(stale))
    Snapshot.objects.create(run=run, revision=run.revision, status=run.status, layout="0.1.0 f9c19206")
    cache._results.clear()
    assert summary(api, run.pk)["score"]["low"] < 0.25
    assert not current_snapshots().exists()


def test_unread_counts_the_replies_with_no_answer_and_names_the_way_out(model, pages):
    model.script = lambda call: "I would rather not say." if len(model.calls) > 1 else "0"
    found = summary_of(run := finished(3, concurrency=1, grader="numeric"))
    assert (found["unread"], found["scored"]) == (2, 3)
    assert "Unread 2 of 3 scored" in (text := printed(found))
    assert "--extractor" in text
    page = pages.get(run.get_absolute_url()).text
    assert ("“Extractor”, under Grade again" in page, "--extractor" in page, "?mistake=no_answer" in page) == (
        True,
        False,
        True,
    )
    run.rollouts.update(stop_reason="length")
    results_changed(run)
    assert summary_of(run)["warnings"][0].endswith("The token limit cut off 2 of them: run again with a higher one.")


def test_unread_is_null_where_no_answer_is_read(api, run_of):
    run = finished(1, grader="numeric")
    assert summary_of(run)["unread"] == 0
    assert regrade(run, rubric=str(rubric_of(Right=1)), judge="judge")["unread"] is None
    assert regrade(run, grader="regex")["unread"] is None
    imported = run_of([0])
    Score.objects.filter(rollout__run=imported).update(mistake="no_answer")
    results_changed(Run(pk=imported))
    assert summary(api, imported)["unread"] is None
