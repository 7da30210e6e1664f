"""Strategies side by side."""

import json

import pytest

from evalhub.engine.core.errors import InputError
from runs.models import Rollout, Run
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
    # Nine tasks flip one way: McNemar's 2 / 2**9, which Holm doubles as the second smallest of three.
    assert [(each["name"], each["p_value"]) for each in equal["ranking"][:2]] == [
        ("majority", None),
        ("single", 4 / 512),
    ]
    assert equal["is_real"]
    assert (
        "majority with 3 (91.7%) is best, ahead of single with 1 (16.7%). The difference is real" in equal["statement"]
    )


def test_with_less_to_spend_the_cheaper_of_equals_leads(api, pages, swept):
    equal = api.get(f"/api/v1/leaderboard/?{swept}&spend=0.2").json()["scaling"]["at_equal_cost"]
    assert (equal["budget"], equal["is_real"]) == (pytest.approx(0.2), False)
    assert (
        "single with 1 (16.7%) and majority with 2 (16.7%) are level" in pages.get(f"/compare/?{swept}&spend=0.2").text
    )
    assert "there are not two to compare" in pages.get(f"/compare/?{swept}&spend=0.01").text
    assert b"majority,cost by attempts,2,0.2" in pages.get(f"/compare.csv?{swept}").getvalue()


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
