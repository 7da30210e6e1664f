from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from tests.support.runs import finished, imported, regrade
from tests.support.scripted import sums
from tests.support.traces import saved, scored_rows


@pytest.fixture
def run_of(tmp_path):
    names = iter(range(100))

    def make(rows, **options):
        rows = rows if isinstance(rows[0], dict) else scored_rows(rows)
        return imported(saved(tmp_path, rows), model=f"model-{next(names)}", **options)["id"]

    return make


def compare(api, base, candidate, **query):
    return api.get("/api/v1/compare/", {"base": base, "candidate": candidate, **query}).json()


def gate(api, run, **query):
    return api.get(f"/api/v1/runs/{run}/gate/", query)


def test_runs_pair_on_shared_scenarios_and_say_what_was_left_out(api, run_of):
    found = compare(api, run_of([0, 0, 1, None, 1]), run_of(scored_rows([1, 1, 1, 1, 0, 1, 1])[1:]))
    assert [found[name] for name in ("pairs", "difference", "better", "worse")] == [3, 0, 1, 1]
    assert found["left_out"] == {"base_only": 1, "candidate_only": 2, "unscored": 1}
    assert found["warnings"][0].startswith("Left out: 4 scenarios")


def test_copying_every_rollout_five_times_does_not_narrow_the_difference(api, run_of):
    before, after = scored_rows([0, 0, 1, 1, 0]), scored_rows([1, 0, 1, 0, 1])
    once, copied = (compare(api, run_of(before * n), run_of(after * n)) for n in (1, 5))
    assert all(once[name] == copied[name] for name in ("pairs", "low", "high", "p_value"))


def test_slices_are_corrected_for_their_number(api, run_of):
    def tagged(scores):
        return [row | {"tags": ["all", f"t{n // 6}"]} for n, row in enumerate(scored_rows(scores))]

    slices = compare(api, run_of(tagged([0] * 18)), run_of(tagged([1] * 6 + [0] * 12)))["slices"]
    assert [(each["tag"], each["p_value"], each["adjusted_p_value"]) for each in slices] == [
        ("t0", pytest.approx(2 / 64), pytest.approx(6 / 64)),
        ("t1", 1, 1),
        ("t2", 1, 1),
    ]


def test_an_import_pairs_with_a_run_made_here_and_different_gradings_give_a_warning(api, run_of, stored):
    own = finished(4)
    found = compare(api, run_of([row | {"output": "?", "score": 0} for row in sums(4)]), own.pk)
    assert (found["pairs"], found["difference"]) == (4, 0.75)
    assert "graded in different ways (score, and answer)" in found["warnings"][0]
    exact = regrade(own, grader="exact", keep_primary=True)["grading"]
    assert compare(api, own.pk, own.pk, grading=exact)["difference"] == 0.75


@pytest.mark.parametrize(
    ("scores", "query", "outcome", "reason"),
    [
        ([0.1, 0.7, 0.4], {"min_score": 0.4}, "pass", "is at least 40%"),
        ([1, 0, 0], {"min_score": 0.34}, "fail", "is below 34%"),
        ([1, 1], {"min_score": 0}, "pass", "is at least 0%"),
        ([1] * 49 + [None], {"min_score": 1}, "pass", ""),
        ([1] * 48 + [None], {"min_score": 1}, "inconclusive", "1 of 49 rollouts unscored"),
        ([1, None], {"min_score": 1, "max_unscored": 0.5}, "pass", ""),
        ([None], {"min_score": 0, "max_unscored": 1}, "inconclusive", "has no scores"),
    ],
)
def test_a_gate_on_a_least_score(api, run_of, scores, query, outcome, reason):
    verdict = gate(api, run_of(scores), **query).json()
    assert verdict["outcome"] == outcome
    assert reason in verdict["reason"]


def test_a_gate_says_what_it_could_have_seen_and_how_many_more_scenarios_it_needs(api, run_of):
    base, candidate = run_of([1, 0] * 10 + [1] * 80), run_of([0, 1] * 10 + [1] * 80)
    assert (
        "The smallest drop that this sample could detect is 12.7 points"
        in gate(api, candidate, baseline=base).json()["reason"]
    )
    verdict = gate(api, candidate, baseline=base, max_drop=0.02).json()
    assert (verdict["outcome"], verdict["more_scenarios"]) == ("inconclusive", 1900)


def test_a_gate_is_inconclusive_on_an_unfinished_run_or_no_shared_scenario(api, run_of, stored):
    paused = finished(4, budget=0.2).pk
    assert "is paused" in gate(api, paused, min_score=0).json()["reason"]
    assert gate(api, run_of([1]), baseline=paused).json()["outcome"] == "inconclusive"
    assert "no scored scenario in common" in gate(api, run_of([1]), baseline=finished(1).pk).json()["reason"]


@pytest.mark.parametrize(
    "query",
    [
        {},
        {"min_score": 1, "baseline": 1},
        {"min_score": 1, "max_drop": 0},
        {"min_score": "nan"},
        {"min_score": 1, "maxunscored": 0},
        {"min_score": 1, "max_unscored": ""},
    ],
)
def test_a_gate_needs_exactly_one_rule_and_takes_no_parameter_that_it_cannot_use(api, run_of, query):
    assert gate(api, run_of([1]), **query).status_code == 400


def test_reports_keep_a_runs_name_as_text(api, run_of):
    name = "a|b `c` <img src=x> [d](http://e) @team \\|\x1b"
    base, candidate = run_of([1] * 8), run_of([0] * 8, name=name)
    case = ElementTree.fromstring(gate(api, candidate, baseline=base, format="junit").getvalue()).find("*/testcase")
    assert case.get("classname") == name.replace("\x1b", "\ufffd")
    assert (
        case.find("failure").get("message").startswith("A regression. The difference is -100.0 points over 8 scenarios")
    )
    report = gate(api, candidate, baseline=base, format="markdown").getvalue().decode()
    page = MarkdownIt("commonmark").enable("table").render(report)
    assert ("<img" in page, "<a " in page, page.count("<td>")) == (False, False, 14)
    assert "<code>a|b 'c' &lt;img src=x&gt;" in page


def test_the_compare_page_shows_the_difference_and_the_gate(pages, run_of):
    text = pages.get("/compare/", {"base": run_of([1] * 8), "candidate": run_of([0] * 8)}).text
    assert "Gate: fail." in text
    assert "p = 0.00781" in text


def test_tasks_that_differ_only_by_id_stay_apart(api, run_of):
    base, candidate = (
        run_of([{"id": n, "input": "Describe it", "output": "A", "score": s} for n in range(8)]) for s in (1, 0)
    )
    assert gate(api, candidate, baseline=base).json()["outcome"] == "fail"


def test_repeats_with_ids_of_their_own_pair_by_content(api, run_of):
    def calls(prefix, scores):
        return [row | {"id": f"{prefix}{n}"} for n, row in enumerate(scored_rows(scores) * 2)]

    found = compare(api, run_of(calls("a", [0, 0, 1])), run_of(calls("b", [1, 0, 1])))
    assert (found["pairs"], found["better"], sum(found["left_out"].values())) == (3, 1, 0)


def test_a_largest_drop_in_points_is_refused_unless_the_scores_have_such_a_scale(api, run_of):
    base, worse = run_of([1] * 20), run_of([0] * 20)
    assert "For 2 points, write 0.02" in gate(api, worse, baseline=base, max_drop=2).json()["error"]["message"]
    assert "cannot fail" in gate(api, worse, baseline=base, max_drop=1).json()["warnings"][-1]
    assert gate(api, run_of([4] * 20), baseline=run_of([5] * 20), max_drop=2).json()["outcome"] == "pass"


def test_a_run_against_itself_passes_with_a_warning(api, run_of):
    verdict = gate(api, run := run_of([0, 1]), baseline=run).json()
    assert (verdict["outcome"], verdict["warnings"][0][:14]) == ("pass", "Both sides are")


def test_the_compare_page_gates_the_newer_run_whichever_is_better(pages, run_of):
    old, new = run_of([1] * 20), run_of([0] * 10 + [1] * 10)
    for runs in ([old, new], [new, old]):
        page = pages.get("/compare/", {"run": runs})
        assert (page.context["base"], page.context["verdict"].outcome) == (old, "fail")
    assert "<strong>-50.0 points</strong>" in page.text
    assert pages.get("/compare/", {"run": runs, "max_drop": "90%"}).context["verdict"].outcome == "pass"
    assert "For 90 points, write 0.9" in pages.get("/compare/", {"run": runs, "max_drop": "90"}).text


@pytest.mark.usefixtures("stored")
def test_the_leaderboard_and_its_page_read_the_gradings_that_are_named(api, pages):
    runs = [finished(3) for _ in range(2)]
    other = regrade(runs[0], grader="exact", keep_primary=True)
    query = {"run": [run.pk for run in runs], "grading": other["grading"]}
    board, page = api.get("/api/v1/leaderboard/", query).json(), pages.get("/compare/", query).context
    assert [entry["score"]["mean"] for entry in board["runs"]] == [1, 0]
    assert (page["board"].url, page["verdict"].comparison.difference) == (board["url"], 1)
    assert list(pages.get("/compare/", query | {"run": runs[1].pk}).context["entries"]) == [runs[1].pk]
