"""Strategies side by side."""

import json

import pytest

from evalhub.engine.core.errors import InputError
from runs.models import Rollout, Run, Score
from tests.support.runs import finished, import_files, rubric_from, suite_of, summary_of, work
from tests.support.scripted import calling
from tests.support.strategies import SEEDED, drawn

pytestmark = pytest.mark.usefixtures("stored")
# The first attempt is right on 2 of 12 tasks, and the next two on all but the last.
TASKS = {f"T{n}": ["1" if n < 2 else "0", *["1" if n < 11 else "5"] * 2] for n in range(12)}


@pytest.fixture
def swept(model, api):
    model.script = drawn(lambda call: "0", **TASKS)
    suite = suite_of([{"id": name, "input": f"Task {name}.", "target": "1"} for name in TASKS])
    body = {"suite": suite.pk, "models": ["agent"], "strategies": ["single", "iterate", "majority"], "sizes": [3]}
    started = api.post("/api/v1/sweeps/", body | SEEDED, content_type="application/json").json()
    work()
    return started["url"].partition("?")[2]


def test_a_sweep_pays_once_for_shared_attempts_and_names_the_best_at_equal_cost(model, api, swept):
    assert len(model.calls) == 12 * 3 + 12 * 2
    scaling = api.get(f"/api/v1/leaderboard/?{swept}").json()["scaling"]
    passes = {
        line["name"]: [round(point["score"]["mean"] * 12) for point in line["points"]]
        for line in scaling["lines"] + scaling["ceilings"]
    }
    assert passes == {"single": [2], "iterate": [2, 0, 0], "majority": [2, 2, 11], "pass@k": [2, 11, 11]}
    equal = scaling["at_equal_cost"]
    # Eleven tasks flip one way: McNemar's 2 / 2**11.
    assert [(each["name"], each["p_value"]) for each in equal["ranking"]] == [("majority", None), ("iterate", 2 / 2048)]
    assert [each["spent"] for each in equal["ranking"]] == pytest.approx([0.3, 0.3])
    assert equal["statement"] == (
        "At $0.30 a rollout, majority with 3 (91.7%) is best, ahead of iterate with 3 (0.0%). "
        "The difference is real (p = 0.00098). Not compared: single, which spent $0.10."
    )


def test_a_spend_between_two_points_is_met_by_mixing_them(api, pages, swept):
    equal = api.get(f"/api/v1/leaderboard/?{swept}&spend=0.225").json()["scaling"]["at_equal_cost"]
    assert [(each["attempts"], each["spent"], each["mean"]) for each in equal["ranking"]] == [
        (2.25, 0.225, pytest.approx(0.75 * 2 / 12 + 0.25 * 11 / 12)),
        (2.25, 0.225, 0),
    ]
    assert "with 1 (16.7%) are level" in pages.get(f"/compare/?{swept}&spend=0.1").text
    assert b"majority,cost by attempts,2,0.2" in pages.get(f"/compare.csv?{swept}").getvalue()


def test_strategies_that_spent_different_amounts_are_not_compared(api, pages, swept):
    for spend in (0.01, 0.5):
        assert "there are not two to compare" in pages.get(f"/compare/?{swept}&spend={spend}").text
    runs = list(Run.objects.exclude(name__contains="iterate").values_list("id", flat=True))
    equal = api.get("/api/v1/leaderboard/", {"run": runs}).json()["scaling"]["at_equal_cost"]
    assert (equal["budget"], equal["ranking"], equal["is_real"]) == (None, [], None)
    assert equal["statement"].endswith("majority, which spent $0.10 to $0.30; single, which spent $0.10.")


def test_a_strategys_curves_are_over_the_same_rollouts_and_say_which(api, swept):
    run = Run.objects.get(name__contains="majority")
    score = Score.objects.get(rollout__run=run, rollout__row__name="T5")
    score.steps["2"][0] = None
    score.save()
    report = api.get(f"/api/v1/runs/{run.pk}/strategy/").json()
    assert {point["scenarios"] for point in report["points"] + report["ceiling"]} == {11}
    assert report["covers"] == "11 of the suite's 12 scenarios"


def test_steps_stay_out_of_lists_and_exports_and_survive_a_bundle(api, swept, tmp_path):
    run = Run.objects.get(name__contains="majority")
    route = f"/api/v1/runs/{run.pk}/"
    assert len(api.get(f"/api/v1/rollouts/?run={run.pk}").json()["results"]) == 12
    assert len(api.get(f"{route}export/?format=rollouts").getvalue().splitlines()) == 12
    (path := tmp_path / "run.jsonl").write_bytes(api.get(f"{route}export/?format=bundle").getvalue())
    before = api.get(f"{route}strategy/").json()
    assert api.delete(route).status_code == 204
    [copy] = import_files(path)["runs"]
    after = api.get(f"/api/v1/runs/{copy['id']}/strategy/").json()
    assert json.dumps(after) == json.dumps(before).replace(f'"run": {run.pk}', f'"run": {copy["id"]}')


def test_a_step_is_a_rollout_with_its_own_score_and_page(api, pages, swept):
    parent = Rollout.objects.get(run__name__contains="majority", row__name="T5", parent=None)
    steps = api.get(f"/api/v1/rollouts/{parent.pk}/steps/").json()["steps"]
    first = api.get(f"/api/v1/rollouts/{steps[0]['id']}/").json()
    assert (first["parent"], first["score"], first["output"]) == (parent.pk, 0, "0")
    assert all(step["url"] in pages.get(first["url"]).text for step in steps)
    plain = Run.objects.exclude(name__contains="attempts").get()
    assert "has no strategy" in api.get(f"/api/v1/runs/{plain.pk}/strategy/").json()["error"]["message"]


def test_search_lists_a_step_only_where_its_rollout_has_no_match(api, swept):
    run = Run.objects.get(name__contains="majority")
    [hit] = api.get(f"/api/v1/search/?q=T5&run={run.pk}").json()["rollouts"]
    assert (hit["parent"], hit["score"]) == (None, 1)
    outvoted = api.get(f"/api/v1/search/?q=0&run={run.pk}").json()["rollouts"][0]
    assert (outvoted["scenario"], outvoted["score"]) == ("T11 / 1 attempt", 0)


def test_with_several_samples_every_strategy_starts_from_the_same_attempts(model, api):
    model.script = drawn(lambda call: "0", A=["1", "1", "0", "0", "0", "0"])
    suite = suite_of([{"input": "Task A.", "target": "1"}])
    body = {"suite": suite.pk, "models": ["agent"], "strategies": ["single", "majority"], "sizes": [3], "samples": 2}
    query = api.post("/api/v1/sweeps/", body | SEEDED, content_type="application/json").json()["url"].partition("?")[2]
    work()
    lines = api.get(f"/api/v1/leaderboard/?{query}").json()["scaling"]["lines"]
    assert [[point["score"]["mean"] for point in line["points"]] for line in lines] == [[1, 1, 0], [1]]
    assert len(model.calls) == 6


def test_choosing_by_the_grading_rubric_is_feedback_and_a_rows_own_target_is_refused(model):
    rubric = rubric_from({"criterion": "It has a number.", "grader": "regex", "target": "[0-9]"})
    assert summary_of(finished(1, strategy="best-of:rubric", rubric=str(rubric)))["uses_feedback"]
    rows = [{"input": "1 + 1?", "rubric": [{"criterion": "Right.", "grader": "numeric", "target": "2"}]}]
    with pytest.raises(InputError, match="may not be used to choose"):
        finished(rows, strategy="best-of:rubric")


def test_a_reflection_sees_the_whole_conversation_and_the_tools(model):
    model.replies(calling("weather", '{"town": "Oslo"}'))
    tool = {"name": "weather", "parameters": {"type": "object", "properties": {"city": {"type": "string"}}}}
    turns = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Oslo?"}]
    target = [{"name": "weather", "arguments": {"city": "Oslo"}}]
    finished([{"input": turns, "tools": [tool], "target": target}], strategy="reflect")
    assert "system: Be brief." in model.calls[1].prompt
    assert '"city"' in model.calls[1].prompt
