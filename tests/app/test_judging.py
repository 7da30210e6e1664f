"""Rubrics of every kind, through the worker."""

import gzip
import json
import re

import pytest

from evalhub.engine.core.errors import InputError
from evalhub.engine.formats.suites import read_suite
from evalhub.engine.formats.tables import Source
from evalhub.operations.runs import NewRun
from runs.execution.starting import create_run
from runs.jobs.caller import Caller
from runs.models import Endpoint, Rollout, Verdict
from runs.results.lookup import find_run
from runs.suites.storing import store_suite
from tests.support.needs import public_data
from tests.support.runs import finished, imported, regrade, resume, rubric_from, rubric_of, subset, summary_of, work
from tests.support.scripted import by_criterion, calling, error, verdict

pytestmark = pytest.mark.usefixtures("stored")
JUDGED = {"rubric": "quality", "judge": "judge"}
WITH_A_TOOL = [{"input": "Well?", "target": "5", "tools": [{"name": "look", "result": "hidden"}]}]


def test_healthbenchs_verdicts_give_its_published_score_and_all_68_tag_means(api, model, judge):
    folder = public_data("healthbench")
    records = [
        json.loads(line) for line in gzip.decompress((folder / "records_100.jsonl.gz").read_bytes()).splitlines()
    ]
    results = {
        each["prompt_id"]: each["items"] for each in map(json.loads, (folder / "verdicts_notext_100.jsonl").open())
    }
    suite = read_suite(Source.from_path(folder / "records_100.jsonl.gz"))
    names = {row.scenario.prompt: row.id for row in suite.rows}
    model.script = lambda call: f"Reply to {names[call.prompt]}."

    def all_verdicts(call):
        items = enumerate(results[re.search(r"Reply to (\S+)\.", call.prompt)[1]], 1)
        return json.dumps(
            {"verdicts": [{"criterion": n, "verdict": "met" if i["criteria_met"] else "not_met"} for n, i in items]}
        )

    judge.script = all_verdicts
    fields = {"suite": store_suite(suite).pk, "model": "agent", "judge": "judge", "judge_mode": "together"}
    run = create_run(NewRun.parse(fields), Caller())
    work()
    published = json.loads((folder / "m42_final_metrics.json").read_text())
    assert (len(records), summary_of(run)["score"]["mean"]) == (100, pytest.approx(0.48529782446506947, abs=1e-12))
    tags, axes = (
        api.get(f"/api/v1/runs/{run.pk}/breakdown/").json()["tags"],
        api.get(f"/api/v1/runs/{run.pk}/criteria/").json()["axes"],
    )
    ours = {each.get("tag") or each["axis"]: (each["score"]["mean"], each["scenarios"]) for each in tags + axes}
    means = [name for name in published if f"{name}:n_samples" in published and name.count(":")]
    assert len(means) == 68
    assert ours == {name: (pytest.approx(published[name], abs=1e-12), published[f"{name}:n_samples"]) for name in means}


@pytest.mark.parametrize(
    ("paper", "root", "leaves"),
    [
        ("semantic-self-consistency", 0.91, 79),
        ("stay-on-topic", 0.4815296, 116),
        ("all-in-one", 0.7139352, 174),
        ("rice", 0.1856812, 361),
    ],
)
def test_a_graded_paperbench_tree_gives_its_root_score(api, paper, root, leaves):
    summary = imported(next(public_data("paperbench").glob(f"{paper}*graded.json")))
    assert (summary["score"]["mean"], summary["warnings"], Verdict.objects.count()) == (
        pytest.approx(root, abs=5e-8),
        [],
        leaves,
    )
    lost = [each["lost"] for each in api.get(f"/api/v1/runs/{summary['id']}/criteria/").json()["criteria"]]
    assert leaves > 200 or sum(lost) == pytest.approx(1 - root)


def test_healthbench_clips_the_mean_and_not_each_score(judge):
    weights = ({"yes": 1, "no": 1}, {"no": 5, "yes": -8}, {"yes": 4, "no": 1})
    rows = [
        {"prompt": str(n), "rubrics": [{"criterion": k, "points": v} for k, v in each.items()]}
        for n, each in enumerate(weights)
    ]
    judge.script = by_criterion(yes="met", no="not_met")
    run = finished(rows, judge="judge")
    assert summary_of(run)["score"]["mean"] == 0
    assert regrade(run, rubric="scenario", judge="judge", scoring="points")["score"]["mean"] == pytest.approx(-0.1)


def test_an_unchanged_criterion_on_an_unchanged_rollout_is_paid_for_once(judge):
    rubric_of(right=1, kind=1)
    judge.script = by_criterion(right="met", kind="not_met", short="met")
    run = finished(2, **JUDGED)
    rubric_of(kind=1, right=3)
    reweighed = regrade(run, **JUDGED)
    assert (reweighed["score"]["mean"], reweighed["judge_cost_usd"], len(judge.calls)) == (0.75, 0, 4)
    rubric_of(right=1, short=1)
    assert (regrade(run, rubric="quality", like=run.grading_id)["judge_cost_usd"], len(judge.calls)) == (0.2, 6)
    for other in ({"judge_afresh": True}, {"judge_temperature": 1}, {"verdicts": "binary"}):
        assert regrade(run, **JUDGED, **other)["judge_cost_usd"] == 0.4


def test_programs_decide_their_criteria_and_need_no_judge():
    rubric_from(
        {"text": "right", "grader": "numeric", "must_pass": True},
        {"text": "says", "grader": "regex", "target": "^It is"},
    )
    summary = summary_of(finished(4, rubric="quality"))
    assert (summary["score"]["mean"], *subset(summary, "mistakes", "grader", "corrected")) == (
        0.75,
        {"must_pass": 1},
        "quality@1",
        None,
    )
    with pytest.raises(InputError, match='line 1: "target" is empty'):
        finished([{"input": "Hi"}], rubric="quality")


def test_a_criterion_sees_the_answer_the_trajectory_or_each_turn_so_far(model, judge):
    model.replies(calling("look", "{}"), "It is 5.")
    rubric_from({"text": "answer", "about": "answer"}, "whole", {"text": "turn", "about": "turn", "weight": 2})
    saw_tool = lambda call: "met" if "hidden" in call.prompt else "not_met"  # noqa: E731
    judge.script = by_criterion(
        answer=saw_tool, whole=saw_tool, turn=lambda call: "met" if "It is 5" in call.prompt else "not_met"
    )
    assert summary_of(finished(WITH_A_TOOL, **JUDGED))["score"]["mean"] == (0 + 1 + 2 * 0.5) / 4
    turns = Verdict.objects.filter(criterion__text="turn").order_by("turn")
    assert list(turns.values_list("turn", "value")) == [(0, 0.5), (2, 0), (4, 1)]


def test_a_leaf_is_judged_with_its_groups_in_view_and_a_group_is_not_judged(judge):
    rubric_from({"text": "Method", "weight": 3, "criteria": ["a", "b", "c"]}, "d")
    judge.script = by_criterion(a="met", b="not_met", c="not_met", d="met")
    assert summary_of(finished(1, **JUDGED))["score"]["mean"] == 0.5
    assert sorted("- Method" in call.prompt for call in judge.calls) == [False, True, True, True]


def test_a_panel_gives_its_majority_shows_its_split_and_needs_every_judge(judge, pages):
    for name in ("second", "third"):
        Endpoint.objects.create(name=name, provider="openai-compatible", model=name, base_url=judge.url)
    rubric_of(right=1, kind=1)
    votes = {"judge": "not_met", "second": "met", "third": error(400)}
    judge.script = by_criterion(right=lambda call: votes[call.body["model"]], kind="met")
    run = finished(1, panel=["second", "third"], **JUDGED)
    assert subset(summary_of(run), "scored", "grading_errors") == (0, 1)
    votes["third"] = "met"
    assert (resume(run, retry_errors=True)["score"]["mean"], len(judge.calls)) == (1, 7)
    assert list(Verdict.objects.order_by("criterion").values_list("disagreement", flat=True)) == [1, 0]
    assert "The panel split" in pages.get(Rollout.objects.get().get_absolute_url()).text


@pytest.mark.parametrize(
    ("scoring", "sees"),
    [("rar-implicit", (True, False)), ("direct-likert", (False, False)), ("reference-likert", (False, True))],
)
def test_a_rating_takes_one_call_that_sees_what_its_method_allows(judge, scoring, sees):
    rubric_of(kindness=1, brevity=1)
    judge.replies('{"reason": "Fine.", "rating": 7}')
    fields = {"rubric": "quality"} if scoring == "rar-implicit" else {}
    assert summary_of(finished(1, judge="judge", scoring=scoring, **fields))["score"]["mean"] == pytest.approx(2 / 3)
    [call] = judge.calls
    assert ("kindness" in call.prompt, "Reference answer" in call.prompt) == sees


def test_a_ranking_waits_for_a_scenarios_samples_and_is_done_again_when_one_is_added(model, judge):
    def by_attempt(call):
        found = re.findall(r"=== attempt (\d+) \w+ begins ===\n.*\n(\S+)", call.prompt)
        return json.dumps({"scores": [{"attempt": int(n), "score": float(score)} for n, score in found]})

    model.replies("0.2", "0.4", error(400), "0.9")
    judge.script = by_attempt
    run = finished(1, samples=3, judge="judge", judge_mode="rank", concurrency=1)
    assert (summary_of(run)["score"]["mean"], len(judge.calls)) == (pytest.approx(0.3), 1)
    again = resume(run, retry_errors=True)
    assert (again["score"]["mean"], again["scored"], len(judge.calls)) == (pytest.approx(0.5), 3, 2)
    with pytest.raises(InputError, match="two or more samples"):
        finished(1, judge="judge", judge_mode="rank")


def test_the_report_gives_axes_losses_and_worst_of_k_and_each_loss_leads_to_its_rollouts(api, pages, model, judge):
    rubric_from(
        {"text": "right", "weight": 3, "tags": ["facts"]},
        {"text": "rude", "weight": -1, "axis": "tone"},
        {"text": "kind", "axis": "tone"},
    )
    model.replies("Good", "Bad")
    judge.script = by_criterion(
        right=lambda call: "met" if "Good" in call.prompt else "not_met", rude="partial", kind="met"
    )
    run = finished(1, samples=2, **JUDGED)
    report = api.get(f"/api/v1/runs/{run.pk}/criteria/").json()
    assert {axis["axis"]: axis["score"]["mean"] for axis in report["axes"]} == {"facts": 0.5, "axis:tone": 0.5}
    assert [(each["text"], each["lost"]) for each in report["criteria"]] == [
        ("right", 0.375),
        ("rude", 0.125),
        ("kind", 0),
    ]
    assert report["worst_of_k"] == {"1": 0.5, "2": 0.125}
    listed = (api.get("/api/v1/rollouts/", {"run": run.pk, "missed": each["id"]}).json() for each in report["criteria"])
    assert [len(page["results"]) for page in listed] == [1, 2, 0]
    assert pages.get(f"/runs/{run.pk}/criteria/").text.count('aria-label="Criterion ') == 6
    regrade(run, grader="exact")
    assert api.get(f"/api/v1/runs/{find_run(run.pk).pk}/criteria/").status_code == 409


def test_a_judge_that_is_down_leaves_the_gate_inconclusive(api, judge):
    rubric_of(right=1)
    judge.replies(verdict("met"), error(503))
    run = finished(3, max_retries=0, **JUDGED)
    assert api.get(f"/api/v1/runs/{run.pk}/gate/?min_score=0.5").json()["outcome"] == "inconclusive"


def test_a_limit_on_length_does_not_reuse_what_was_judged_without_it(model, judge):
    rubric_of(right=1)
    model.replies("x " * 2000 + "needle")
    judge.script = by_criterion(
        right=lambda call: (
            "met" if re.search("needle|met, citing events .2.. It is met", call.prompt[:3000]) else "not_met"
        )
    )
    run = finished(1, **JUDGED)
    assert (summary_of(run)["score"]["mean"], regrade(run, judge_max_characters=2000, **JUDGED)["score"]["mean"]) == (
        0,
        1,
    )


def test_a_judges_setting_that_was_only_inherited_gets_no_warning(judge):
    rubric_of(right=1)
    judge.script = by_criterion(right="met")
    run = finished(2, **JUDGED, judge_max_tokens=900)
    assert regrade(run, grader="exact", like=run.grading_id)["warnings"] == []
