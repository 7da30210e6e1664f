"""What differs in two runs' set-up, and the Compare page's pair, ranks, cheapest run, endpoints and units."""

import json
import re
from html import unescape
from itertools import product

import numpy as np
import pytest

from evalhub.client.results import Comparison
from evalhub.engine.stats.flips import sign_flip
from evalhub.operations.settings import RunSettings
from runs.execution.run_labels import add_labels
from runs.jobs.stages import results_changed
from runs.models import Endpoint, Grading, Run
from tests.support.runs import finished, imported, rubric_of, start
from tests.support.traces import saved, scored_rows

KEY = "sk-proj-Ab3dEf6hIj9kLm2nOp5qRs8t"


@pytest.fixture
def run_of(tmp_path):
    def make(scores, cost=None, about="Task", status="completed"):
        rows = [row | {"cost_usd": cost, "input": f"{about} {n}"} for n, row in enumerate(scored_rows(scores))]
        id_ = imported(saved(tmp_path, rows))["id"]
        Run.objects.filter(pk=id_).update(status=status)
        return id_

    return make


def compared(api, base, candidate):
    return api.get("/api/v1/compare/", {"base": base.pk, "candidate": candidate.pk}).json()


def differences(api, base, candidate):
    return {each["name"]: (each["base"], each["candidate"]) for each in compared(api, base, candidate)["setup"]}


def board(api, *ids):
    return api.get("/api/v1/leaderboard/", {"run": ids}).json()


def test_every_part_of_the_set_up_that_differs_is_listed_and_no_other(api, stored, model, judge):
    base = start(2, rubric=str(rubric_of(Right=1)), judge="judge", labels={"step": 1, "team": "a"}, data_seed=1)
    changes = {"temperature": 0.5, "strategy": "majority", "attempts": 3, "network": "none", "data_seed": 2}
    candidate = start(3, model="judge", rubric=str(rubric_of(Kind=1)), judge="agent", labels={"step": 2}, **changes)
    Run.objects.filter(pk=base.pk).update(git={"commit": "a" * 40}, package_version="0.0.9")
    Run.objects.filter(pk=candidate.pk).update(git={"commit": "b" * 40, "dirty": True}, package_version="0.1.0")
    found = differences(api, base, candidate)
    assert found.pop("suite") == (base.suite.reference, candidate.suite.reference)
    assert found == {
        "model": ("openai-compatible/agent", "openai-compatible/judge"),
        "endpoint": (model.url, judge.url),
        "run_protocol.questions": ("2", "3"),
        "run_protocol.data_seed": ("1", "2"),
        "temperature": (None, "0.5"),
        "strategy": ("single", "majority"),
        "attempts": (None, "3"),
        "network": (None, "none"),
        "package_version": ("0.0.9", "0.1.0"),
        "rubric": ("quality@1", "quality@2"),
        "judge": ("openai-compatible/judge", "openai-compatible/agent"),
        "judge.endpoint": (judge.url, model.url),
        "labels.step": ("1", "2"),
        "labels.team": ("a", None),
        "git": ("aaaaaaaaaa", "bbbbbbbbbb, with changes"),
    }


def test_prompts_are_compared_by_words_before_the_scores_at_every_door(api, pages, stored):
    base, candidate = (start(1, system=f"Answer {how} and stop.") for how in ("<b>briefly</b>", "carefully"))
    found = compared(api, base, candidate)
    assert [piece["text"] for piece in found["setup"][0]["candidate_words"] if piece["changed"]] == ["carefully"]
    first = repr(Comparison.model_validate(found)).splitlines()[0]
    assert re.fullmatch(r"Set-up +System prompt: Answer \[-<b>briefly</b>-\] and stop. → .*\{\+carefully\+\}.*", first)
    page = pages.get("/compare/", {"base": base.pk, "candidate": candidate.pk}).text
    assert page.index("<del>&lt;b&gt;briefly&lt;/b&gt;</del>") < page.index('id="board"')


def test_what_an_earlier_release_did_not_store_is_no_difference(api, pages, stored):
    old, new = start(1), start(1)
    settings = {name: json.loads(old.settings)[name] for name in ("samples", "system", "temperature", "strategy")}
    spec = {name: old.model_spec[name] for name in ("provider", "model", "base_url", "price")}
    Run.objects.filter(pk=old.pk).update(settings=json.dumps(settings), model_spec=spec)
    Run.objects.filter(pk=new.pk).update(git={"commit": "a" * 40})
    Grading.objects.filter(run=old).update(settings={})
    found = compared(api, old, new)
    assert (found["setup"], found["setup_note"]) == ([], "Nothing differs in their set-up.")
    assert "Nothing differs in their set-up." in pages.get("/compare/", {"run": [old.pk, new.pk]}).text


def test_each_option_of_a_run_is_compared_without_being_named(api, stored):
    base, candidate = start(1), start(1)
    names = [*RunSettings.model_fields.keys() - {"strategy_options"}, "an_option_to_come"]
    Run.objects.filter(pk=candidate.pk).update(settings=json.dumps(dict.fromkeys(names, "7")))
    assert sorted(differences(api, base, candidate)) == sorted(names)


def test_a_secret_that_was_stored_differs_without_being_shown(api, stored):
    runs = start(1), start(1)
    for n, run in enumerate(runs):
        options = {"headers": {"X-Team": f"open-sesame{n}"}, "extra_body": {"api_key": f"pw{n}", "top_k": n}}
        Run.objects.filter(pk=run.pk).update(
            model_spec=run.model_spec | {"options": options, "api_key_env": f"pasted{n}"},
            settings=json.dumps({"system": f"Use {KEY} as key {n}", "agent": f"bot --api-key hunter2hunter{n}"}),
        )
    found = differences(api, *runs)
    assert found["options.headers.X-Team"] == found["options.extra_body.api_key"] == ("[hidden] (1)", "[hidden] (2)")
    assert (found["options.extra_body.top_k"], found["system"][1]) == (("0", "1"), "Use [hidden] as key 1")
    assert not re.search("sk-|sesame|pw0|pasted|hunter", json.dumps(compared(api, *runs)["setup"]))


def test_what_another_tool_did_not_record_is_unknown_and_not_a_difference(api, stored, run_of):
    own, other = start(1, temperature=0.5, system="Be brief."), Run.objects.get(pk=run_of([1]))
    Run.objects.filter(pk=other.pk).update(settings='{"temperature": 1}')
    add_labels(own.pk, {"step": "1"})
    assert differences(api, own, other).keys() == {"model", "suite", "source", "temperature", "grader", "labels.step"}
    assert f"set-up of run {other.pk} was recorded" in compared(api, own, other)["setup_note"]


def test_a_page_that_refreshes_itself_keeps_the_pair_that_its_menus_name(pages, run_of):
    ids = [run_of([1, 1, 1]), run_of([1, 1, 0]), run_of([0, 0, 1], status="running")]
    page = pages.get("/compare/", {"run": ids}).text
    chosen = list(map(int, re.findall(r'<option value="(\d+)" selected', page)))
    run = Run.objects.get(pk=ids[2])
    run.grading.scores.update(value=1)  # it is now one of the two best
    results_changed(run)
    refreshed = pages.get(unescape(re.search(r'id="board"[^>]* hx-get="([^"]+)"', page)[1])).context["found"]
    assert chosen == [refreshed.base.id, refreshed.candidate.id] == ids[:2]
    assert pages.get("/compare/", {"run": ids}).context["found"].candidate.id == ids[2]


def test_where_the_ranks_and_a_pairs_own_test_disagree_the_page_says_why(api, pages, run_of):
    best, middle, worst = (run_of([1] * n + [0] * (10 - n)) for n in (9, 6, 3))
    # Six flips one way give p = 0.031, which is 0.094 among three tests.
    found = board(api, best, middle, worst)
    assert [(each["rank"], each["tied_by_correction"]) for each in found["runs"]] == [
        (1, [worst]),
        (1, []),
        (1, [best]),
    ]
    page = pages.get("/compare/", {"run": middle, "base": best, "candidate": worst}).text
    assert ("Gate: fail." in page, "and the ranks do not. They test all 3 pairs" in page) == (True, True)
    assert f">{worst}†</a>" in page
    assert "†" not in pages.get("/compare/", {"base": best, "candidate": worst}).text
    page = pages.get("/compare/", {"run": run_of([1] * 10), "base": middle, "candidate": worst})
    assert "cannot be told apart. Their ranks differ" in page.context["against_ranks"]


@pytest.mark.parametrize("status", ["cancelled", "paused"])
def test_a_run_that_did_not_complete_is_not_the_cheapest_nor_the_best(api, run_of, status):
    whole, stopped = run_of([1, 1, 0], 1.0), run_of([1, 1, 1], 0.1, status=status)
    found = board(api, whole, stopped)
    assert (found["cheapest"]["run"], found["frontiers"]["cost"]) == (whole, [whole])
    assert found["cheapest"]["reason"].endswith(f"run {stopped}.")


def test_another_suites_run_is_not_the_cheapest(api, run_of):
    dear, cheap, other = run_of([1, 0], 2.0), run_of([0, 1], 1.0), run_of([1, 0, 0, 0], 0.1, "Riddle")
    assert board(api, dear, cheap, other)["cheapest"]["run"] == cheap
    cheapest = board(api, dear, other)["cheapest"]
    assert (cheapest["run"], cheapest["reason"]) == (None, "The runs have different suites or protocols.")


def test_two_endpoints_that_serve_one_model_name_are_told_apart(pages, stored, judge):
    Endpoint.objects.create(name="quantised", provider="openai-compatible", model="agent", base_url=judge.url)
    runs = [finished(1, model=name) for name in ("agent", "quantised")]
    entries = pages.get("/compare/", {"run": [run.pk for run in runs]}).context["entries"].values()
    assert sorted(entry.label for entry in entries) == [f"{runs[0].pk} at agent", f"{runs[1].pk} at quantised"]
    points = pages.get(runs[0].get_absolute_url()).context["points"]
    assert sorted(point["short"] for point in points) == ["agent at agent", "agent at quantised"]
    assert len({entry.series for entry in entries}) == len({point["series"] for point in points}) == 2


@pytest.mark.parametrize(("scale", "shown", "flip"), [(1, "-25.0 points", "100.0%"), (8, "-2", "8")])
def test_differences_are_in_points_beside_percentages_and_fractions_in_json(api, pages, run_of, scale, shown, flip):
    query = {"base": run_of([scale] * 4), "candidate": run_of([0] + [scale] * 3)}
    found, page = api.get("/api/v1/compare/", query).json(), pages.get("/compare/", query).text
    assert found["difference"] == -0.25 * scale
    assert (f"<strong>{shown}</strong>" in page, f"The difference is {shown} over" in page) == (True, True)
    lines = dict(Comparison.model_validate(found)._lines())
    assert [lines[name].endswith("points") for name in ("95% interval", "Standard error")] == [scale == 1] * 2
    rows = page[page.index('id="flipped"') :]
    assert f">{flip}</a>" in rows
    assert pages.get(re.search(r'href="([^"]+)" data-row>Diff', rows)[1]).context["diff"].right.score == 0


def test_more_than_sixteen_runs_are_ranked_up_to_a_stated_limit(api, pages, run_of):
    ids = [run_of([(run + (row * run % 7 + 1) / 17**1.5) / 18 for row in range(24)]) for run in range(17)]
    assert [each["rank"] for each in board(api, *ids)["runs"]] == list(range(1, 18))
    assert len(pages.get("/compare/", {"run": ids}).context["entries"]) == 17
    assert "at most 100 runs, and these are 101" in board(api, *range(1, 102))["error"]["message"]


def test_the_quick_test_for_many_runs_agrees_with_the_full_one_and_has_no_floor():
    differences = np.random.default_rng(1).normal(0.25, 1, 100)
    assert sign_flip(differences, 0).p_value == pytest.approx(sign_flip(differences).p_value, abs=0.01)
    every = np.array(list(product((1, -1), repeat=9))) @ differences[:9]
    assert sign_flip(differences[:9], 0).p_value == np.mean(abs(every) >= abs(differences[:9].sum()) - 1e-9)
    # Among 100 runs a p-value must be under 0.05 / 4,950, and none from 10,000 draws is.
    assert sign_flip(differences + 1, 0).p_value < 0.05 / 4950 < sign_flip(differences + 1, 10_000).p_value


def test_runs_of_one_model_are_told_apart_by_their_prompts_or_else_their_labels(api, stored):
    runs = [start(1, system=text).pk for text in ("", "Be brief.", "Be kind.")]
    settings = sorted(each["setting"] for each in board(api, *runs)["runs"])
    assert settings == ["no system prompt", 'system "Be brief."', 'system "Be kind."']
    steps = [start(1, labels={"step": n, "team": "a"}).pk for n in (1, 2)]
    assert sorted(each["setting"] for each in board(api, *steps)["runs"]) == ["step=1", "step=2"]
