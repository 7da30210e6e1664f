import pytest

from runs.models import Run
from tests.app.test_pages import queries_for
from tests.support.runs import imported, suite_of, work
from tests.support.traces import saved, scored_rows


@pytest.fixture
def runs(tmp_path):
    """By name: how many of 20 tasks it passes, always the first ones, and what task n costs."""

    def make(model, passes, cost):
        rows = scored_rows([int(n < passes) for n in range(20)], model=model)
        for n, row in enumerate(rows):
            row |= {"cost_usd": cost and cost * (n + 1), "tags": ["early" if n < 10 else "late"]}
            row["usage"] = {"prompt_tokens": 1, "completion_tokens": 10 * (n + 1)}
        return imported(saved(tmp_path, rows))["id"]

    table = {"best": (18, 1.0), "near": (17, 0.1), "wasteful": (16, 2.0), "weak": (4, 0.01), "unpriced": (17, None)}
    return {name: make(name, *figures) for name, figures in table.items()}


def board(api, runs, **query):
    found = api.get("/api/v1/leaderboard/", {"run": list(runs.values()), **query}).json()
    return found, {entry["model"]: entry for entry in found["runs"]}


def test_runs_that_cannot_be_told_apart_share_a_rank(api, runs):
    _, entries = board(api, runs)
    assert [(name, entry["rank"]) for name, entry in entries.items()] == [
        *((name, 1) for name in ("best", "near", "unpriced", "wasteful")),
        ("weak", 5),
    ]
    assert (set(entries["best"]["tied_with"]), entries["weak"]["tied_with"]) == (
        {runs[n] for n in ("near", "wasteful", "unpriced")},
        [],
    )


def test_a_run_with_no_cost_is_on_no_frontier_and_is_never_the_cheapest(api, runs):
    found, _ = board(api, runs, within=0.05)
    assert found["frontiers"]["cost"] == [runs[name] for name in ("weak", "near", "best")]
    assert found["cheapest"] == {"within": 0.05, "run": runs["near"], "unpriced": [runs["unpriced"]], "reason": None}
    assert board(api, runs)[0]["cheapest"]["run"] == runs["best"]


def test_budget_curves_tags_and_effort(api, runs):
    _, entries = board(api, runs)
    weak = entries["weak"]
    assert weak["budget_curves"]["cost"] == [pytest.approx([0.01 * n, n / 20]) for n in (1, 2, 3, 4)]
    assert (weak["budget_curves"]["latency"], entries["unpriced"]["budget_curves"]["cost"]) == (None, None)
    assert {tag: row["score"]["mean"] for tag, row in weak["tags"].items()} == {"early": 0.4, "late": 0}
    # Tasks 0 to 3 are passed by all five runs, 4 to 15 by four, 16 by three, 17 by one, and the last two by none.
    assert [tuple(band.values()) for band in weak["effort"]] == [
        (0.1, 4, 25),
        (0.3, 12, 105),
        (0.5, 1, 170),
        (0.9, 3, 190),
    ]


def test_the_scenarios_that_flipped_lead_to_their_rollouts(api, runs):
    [flip] = api.get("/api/v1/compare/", {"base": runs["near"], "candidate": runs["best"]}).json()["flipped"]
    scores = [api.get(f"/api/v1/rollouts/{flip[f'{side}_rollout']}/").json()["score"] for side in ("base", "candidate")]
    assert (flip["input"], scores) == ("Task 17", [0, 1])


def test_the_page_and_its_csv_show_the_board_with_queries_that_do_not_grow_with_rows(pages, runs, tmp_path):
    url = f"/compare/?run={runs['best']}&run={runs['weak']}"
    assert "trace on best" in pages.get(url).text
    assert (
        f"{runs['weak']},trace on weak,score by tag,early,0.4"
        in pages.get(url.replace("/?", ".csv?")).getvalue().decode()
    )
    large = [imported(saved(tmp_path, scored_rows([n, 1, 0] * 40)))["id"] for n in (0, 1)]
    assert len(queries_for(pages, "/compare/?run={}&run={}".format(*large))) == len(queries_for(pages, url))


def test_runs_of_one_name_go_by_their_ids_and_tied_pairs_claim_no_certainty(pages, runs):
    Run.objects.update(name="same", model="m")
    page = pages.get(f"/compare/?run={runs['best']}&run={runs['near']}")
    assert [entry.short for entry in page.context["entries"].values()] == ["", ""]
    assert f"Run {runs['near']} " in page.text
    assert page.text.count("-27.8 to +27.8") == 1  # the early tag's ten pairs are all equal


def test_a_sweep_starts_every_model_at_every_level_or_nothing(api, pages, stored):
    body = {"suite": suite_of(2).pk, "models": ["agent", "judge"], "reasoning_efforts": ["low", "high"]}
    assert api.post("/api/v1/sweeps/", body | {"models": ["agent", "nope"]}, "application/json").status_code == 404
    assert not Run.objects.exists()
    started = api.post("/api/v1/sweeps/", body, "application/json").json()
    assert "is queued" in pages.get(started["url"]).text
    work()
    entries = api.get(started["url"].replace("/compare/", "/api/v1/leaderboard/")).json()["runs"]
    assert sorted((entry["model"][-5:], entry["setting"], entry["scored_scenarios"]) for entry in entries) == [
        (model, f"effort {effort}", 2) for model in ("agent", "judge") for effort in ("high", "low")
    ]


def test_runs_that_share_no_scenario_get_no_rank_and_two_is_not_taken_for_two_points(api, pages, tmp_path):
    rows = ([{"input": name, "output": "A", "score": score}] for name, score in (("a", 1), ("b", 0)))
    ids = [imported(saved(tmp_path, each))["id"] for each in rows]
    assert [entry["rank"] for entry in api.get("/api/v1/leaderboard/", {"run": ids}).json()["runs"]] == [None, None]
    assert "Two points is 0.02" in api.get("/api/v1/leaderboard/", {"run": ids, "within": 2}).json()["error"]["message"]
    assert pages.get("/compare/", {"run": ids, "points": 5}).context["board"].cheapest.within == 0.05


def test_a_sweep_warns_only_of_a_setting_that_none_of_its_strategies_uses(api, stored):
    body = {"suite": suite_of(2).pk, "models": ["agent"], "strategies": ["single", "synthesis"], "sizes": [2]}
    api.post("/api/v1/sweeps/", body | {"helper_model": "judge", "latency": "instant"}, "application/json")
    assert [run.notes for run in Run.objects.all()] == [
        ["Not used, because suite has no world with a clock: latency."]
    ] * 2
