"""A rerun repeats all of a run but for what is given, and grants no more than its caller has."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from evalhub.engine.core.errors import InputError
from evalhub.operations.run_changes import Rerun, RerunMany
from evalhub.operations.runs import NewRun, StartSweep
from runs.dispatch import dispatch
from runs.execution.reruns import plan_edited
from runs.execution.run_requests import request_of
from runs.execution.starting import create_run
from runs.jobs.caller import Caller
from runs.models import Endpoint, Run
from runs.results.lookup import find_run
from tests.support.runs import finished, imported, regrade, rubric_of, start, suite_of, work
from tests.support.scripted import sums
from tests.support.values import lines

pytestmark = pytest.mark.usefixtures("stored")
KEY = "a-key-of-the-first-server"


def again(run, **changes):
    return find_run(dispatch(Rerun.parse({"run": run.pk} | changes), Caller()).id)


def setup_of(run):
    """All that is stored of how a run is made and graded."""
    fields = ("grader", "rubric", "judge_spec", "panel", "settings", "threshold")
    gradings = list(run.gradings.order_by("id").values(*fields))
    settings = json.loads(run.settings.replace("quality@1", "quality"))  # a rerun spells the version out
    return run.suite_id, run.size, run.model_spec, settings, run.budget_usd, run.labels, gradings


def own_address(server, **more):
    access = {"base_url": server.url, "api_key_env": "MY_KEY", "price": "1,,2"}
    return {"model": "openai-compatible/mine", "model_options": {"headers": {"X-Team": "a"}}} | access | more


def test_a_rerun_has_every_setting_and_the_very_versions_of_its_suite_and_rubric(model, judge):
    rubric_of(Right=1)
    own_judge = {"judge": "openai-compatible/j", "judge_base_url": judge.url, "judge_price": "3,,4"}
    best_of = {"strategy": "best-of:rubric", "attempts": 2}
    runs = [
        start(2, **own_address(model), system="Think.", template="Q: {input}", samples=2, budget=5, labels={"a": 1}),
        start(2, rubric="quality", **own_judge, panel=["judge"], verdicts="binary", threshold=0.5, seed=0),
        start(2, graders=["numeric", "contains"], grader_options={"tolerance": 1}, extractor="judge", limit=1),
        start(2, **best_of, strategy_options={"rubric": "quality"}, judge="judge", rubric="quality"),
        start(2, strategy="synthesis", attempts=2, helper_model="judge", price="5,,5", requests_per_minute=9),
        start(2, judge="judge", judge_mode="rank", samples=2),
        start(2, judge="judge", scoring="direct-likert"),
        start([row | {"rubric": ["Is right"]} for row in sums(1)], rubric="scenario", judge="judge"),
        start([{"input": "Say anything."}]),
    ]
    suite_of(5), rubric_of(Brief=1)
    for run in runs:
        assert setup_of(new := again(run)) == setup_of(run), request_of(run)
        assert new.rerun_of == run
    Run.objects.update(requested="")  # as release 0.1.0 stored its runs
    for run in runs[:5]:
        assert setup_of(again(run)) == setup_of(run)


def test_a_rerun_is_graded_as_its_run_now_is_and_makes_its_own_attempts(model):
    regrade(run := finished(1), grader="exact")
    assert again(run).grading.grader == "exact"
    sweep = {"suite": run.suite_id, "models": ["agent"], "strategies": ["majority", "single"], "sizes": [2]}
    _, single = dispatch(StartSweep.parse(sweep), Caller()).runs
    assert json.loads(again(find_run(single.id)).settings)["attempts_from"] is None


def test_a_given_default_or_a_reset_undoes_a_setting_and_the_rest_stays():
    run = start(2, samples=3, system="Think.", temperature=1, cache=True, budget=5, seed=4, labels={"a": 1, "b": 2})
    new = again(run, samples=1, system="", budget=None, reset=["--temperature", "cache"], labels={"b": 3})
    assert request_of(new) == {"suite": run.suite_id, "model": "agent", "seed": 4, "labels": {"a": "1", "b": "3"}}
    assert again(run, reset=["label"], labels={"c": 1}).labels == {"c": "1"}
    with pytest.raises(InputError, match='"heat" is not a setting to reset'):
        again(run, reset=["heat"])


def test_another_model_or_address_inherits_no_key_and_a_rerun_never_takes_a_given_name(model, judge, setenv):
    setenv(MY_KEY=KEY)
    run = finished(1, **own_address(model), name="baseline")
    vendor = again(run, model="anthropic/claude-x")
    assert [vendor.model_spec[name] for name in ("base_url", "api_key_env", "price")] == ["", "", None]
    assert (vendor.name, again(vendor).name) == ("baseline (rerun on claude-x)", "baseline (rerun)")
    Run.objects.filter(model__startswith="anthropic").delete()
    again(run, base_url=judge.url), again(run, model="openai-compatible/mine")
    work()
    [elsewhere], [_, same] = judge.calls, model.calls
    assert (KEY in str(same.headers), KEY in str(elsewhere.headers), "X-Team" in str(elsewhere.headers)) == (1, 0, 0)


def test_another_model_of_the_same_provider_stays_on_the_runs_own_server(model, judge):
    rubric_of(Right=1)
    own_judge = {"rubric": "quality", "judge": "openai/j", "judge_base_url": judge.url}
    run = start(1, **own_address(model) | {"model": "openai/ckpt-1"}, **own_judge)
    new = again(run, model="openai/ckpt-2", judge="openai/k")
    assert new.model_spec == run.model_spec | {"model": "ckpt-2", "price": None}
    assert new.grading.judge_spec == run.grading.judge_spec | {"model": "k"}
    moved = again(run, model="openai/ckpt-2", reset=["base_url"]).model_spec
    assert (moved["base_url"], moved["api_key_env"], "X-Team" in str(moved)) == ("", "", False)


def test_another_grading_or_strategy_drops_what_only_the_old_one_could_use():
    rubric_of(Right=1)
    judged = start(1, rubric="quality", judge="judge", verdicts="binary", strategy="best-of:rubric", attempts=2)
    plain = again(judged, graders=["numeric"], grader_options={"tolerance": 1}, strategy="single")
    assert (str(plain.grading), plain.grading.judge, plain.notes + plain.grading.notes) == ("numeric", "", [])
    assert again(plain, grader="exact").grading.settings["grader_options"] == {}
    assert str(again(plain, rubric="quality", judge="judge").grading) == "quality@1, judged by openai-compatible/judge"
    assert again(judged, judge="agent").grading.judge == "openai-compatible/agent"
    assert again(start(1), suite=suite_of([{"input": "Say anything."}]).pk).grading is None


def test_a_benchmarks_rows_and_defaults_are_worked_out_again_for_the_changes(api):
    definition = {
        "name": "sums",
        "source": {"path": "data", "split": "test", "examples": "dev"},
        "columns": {"input": "input", "target": "target"},
        "shots": 1,
        "stop": ["Q:"],
        "temperature": 0,
    }
    data = [SimpleUploadedFile("rows", lines(*rows).encode()) for rows in (sums(9)[:6], sums(9)[6:])]
    file = SimpleUploadedFile("sums.json", json.dumps({"benchmark": definition}).encode())
    api.post("/api/v1/benchmarks/", {"file": file, "data": data, "path": ["data/test.jsonl", "data/dev.jsonl"]})
    run = create_run(
        NewRun.parse({"suite": "sums", "model": "agent", "limit": 2, "shots": 2, "data_seed": 3}), Caller()
    )
    assert setup_of(again(run)) == setup_of(run)
    whole = again(run, model="openai/gpt-5", reset=["limit"])
    settings = json.loads(whole.settings)
    assert (whole.size, settings["run_protocol"]["shots"], settings["temperature"], settings["stop"]) == (
        6,
        2,
        None,
        None,
    )


def test_a_researcher_repeats_an_admins_endpoint_only_unchanged(api_as, model, judge):
    api, run = api_as("researcher"), start(1, **own_address(model))

    def post(run, **body):
        return api.post(f"/api/v1/runs/{run.pk}/rerun/", body, "application/json")

    same = post(run, name="mine", labels={"try": "2"}).json()
    assert (find_run(same["id"]).model_spec, same["owner"]) == (run.model_spec, "api-researcher")
    for body in ({"system": "Hi."}, {"base_url": judge.url}, {"api_key_env": "OTHER_KEY"}, {"samples": 9}):
        assert post(run, **body).status_code == 403
    assert "only repeat it unchanged" in post(run, samples=9).json()["error"]["message"]
    assert post(run, model="agent", samples=2).status_code == post(start(1), system="Hi.").status_code == 201
    Run.objects.filter(pk=run.pk).update(settings=json.dumps(json.loads(run.settings) | {"agent": "true"}))
    assert "only the local command line" in post(run).json()["error"]["message"]


def test_a_stored_model_that_has_changed_or_gone_does_not_change_what_is_repeated(model, judge):
    rubric_of(Right=1)
    run, panel = start(1), start(1, rubric="quality", judge="agent", panel=["judge"])
    Endpoint.objects.filter(name="judge").update(model="newer")
    with pytest.raises(InputError, match="is now openai-compatible/newer"):
        again(panel)
    Endpoint.objects.filter(name="agent").update(base_url=judge.url)
    assert again(run).model_spec["base_url"] == judge.url  # as a resumed run follows a corrected address
    Endpoint.objects.filter(name="agent").delete()
    assert again(run).model_spec == run.model_spec | {"stored_model": ""}


def test_a_run_on_a_gateway_stays_there_when_the_variable_is_gone(model, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", model.url)
    run = start(1, model="openai/gpt-5")
    assert again(run).model_spec == run.model_spec
    monkeypatch.delenv("OPENAI_BASE_URL")
    assert again(run).model_spec["base_url"] == model.url


def test_imports_and_missing_functions_are_refused_and_then_no_rerun_of_many_starts(tmp_path):
    (path := tmp_path / "rows.jsonl").write_text(lines({"input": "Hi", "target": "a", "output": "a"}))
    ids, with_function = [start(1).pk, imported(path)["id"]], start(1, graders=["answer", "python:brief#abc"])
    with pytest.raises(InputError, match=f"Run {ids[1]} was imported.* None was started"):
        dispatch(RerunMany(runs=ids), Caller())
    with pytest.raises(InputError, match=r"needs the Python function brief.*rerun\(graders=...\)"):
        again(with_function)
    assert Run.objects.count() == 3
    assert again(with_function, graders=["exact"]).grading.grader == "exact"


def test_a_rerun_that_is_sent_twice_with_a_key_starts_once():
    run = start(1, samples=2)
    assert again(run, idempotency_key="k", git={"commit": "abcdef0"}).pk == again(run, idempotency_key="k").pk
    with pytest.raises(InputError, match="used for another request"):
        again(run, idempotency_key="k", samples=1)


def test_a_form_keeps_the_address_that_it_does_not_show_only_for_the_same_model(model):
    run = start(1, **own_address(model), system="Think.", labels={"a": 1})
    hidden = ("base_url", "api_key_env", "model_options", "system", "labels")
    form = {name: value for name, value in request_of(run).items() if name not in hidden}
    same, other = (plan_edited(run, NewRun.parse(form | each), Caller()) for each in ({}, {"model": "openai/gpt-5"}))
    assert (same.model.spec.model_dump(), same.request.system, same.request.labels) == (run.model_spec, "", {})
    assert (other.model.spec.base_url, other.model.spec.api_key_env, other.model.spec.price) == ("", "", None)
