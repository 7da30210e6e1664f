import pytest

from evalhub.engine.formats.traces.zstd import decompress
from runs.admin.backup import Backup
from runs.models import Endpoint, Rollout, Run
from runs.results.lookup import find_run
from tests.support.runs import finished, rubric_of

pytestmark = pytest.mark.usefixtures("stored")
KEY = "planted0Zq8Xw2Lm9Rt4Yv7Bn3Kc6Hd1"


def is_stored():
    return "planted" in decompress(b"".join(Backup().pieces())).decode()


def test_every_route_refuses_a_key_in_place_of_its_variable_and_does_not_repeat_it(api):
    run, rubric, hosted = finished(1), rubric_of(right=1).rubric.name, "openai/m"
    new = {"suite": run.suite_id, "model": "agent"}
    judged = {"rubric": rubric, "judge": "judge", "judge_api_key_env": KEY}
    asked = [
        ("models/", {"name": "new", "model": hosted, "api_key_env": KEY}),
        ("runs/", new | {"api_key_env": KEY}),
        ("runs/", new | judged),
        ("runs/", new | {"extractor": "judge", "extractor_api_key_env": KEY}),
        ("runs/", new | {"helper_model": "judge", "helper_api_key_env": KEY}),
        ("sweeps/", {"suite": run.suite_id, "models": ["agent"], "api_key_env": KEY}),
        (f"runs/{run.pk}/grade/", judged),
        (f"runs/{run.pk}/resume/", {"api_key_env": KEY}),
        (f"rollouts/{Rollout.objects.get().pk}/fork/", {"event": 2, "model": "agent", "api_key_env": KEY}),
        ("rubrics/draft/", {"name": "new", "reference": "Four.", "model": "agent", "api_key_env": KEY}),
    ]
    answers = [api.post(f"/api/v1/{path}", body, "application/json") for path, body in asked]
    answers.append(api.patch(f"/api/v1/models/{run.endpoint_id}/", {"api_key_env": KEY}, "application/json"))
    seen = [(each.status_code, "and not the key" in each.text, "planted" in each.text) for each in answers]
    assert (seen, is_stored()) == ([(400, True, False)] * len(answers), False)


@pytest.mark.parametrize(
    ("fields", "way_out"),
    [
        ({"model_options": {"extra_body": {"api_key": KEY}}}, "--api-key-env"),
        ({"model_options": {"api_key": KEY}}, "--api-key-env"),
        ({"base_url": f"http://localhost/sk-{KEY}/v1"}, "--api-key-env"),
        ({"model": f"sk-{KEY}"}, "--api-key-env"),
        ({"grader": "exact", "grader_options": {"token": KEY}}, "variable"),
        ({"strategy_options": {"token": KEY}}, "variable"),
    ],
)
def test_a_key_in_a_stored_option_is_refused_with_the_right_way(api, fields, way_out):
    body = {"suite": finished(1).suite_id, "model": "agent"} | fields
    answer = api.post("/api/v1/runs/", body, "application/json")
    assert (answer.status_code, way_out in answer.text, "planted" in answer.text) == (400, True, False)
    assert not is_stored()


@pytest.mark.parametrize(
    "fields",
    [
        {"api_key_env": KEY},
        {"api_key_env": f"sk-{KEY}", "name": ""},
        {"options": f'{{"extra_body": {{"api_key": "{KEY}"}}}}'},
        {"options": f'{{"extra_body": {{"api_key": "{KEY}"'},
        {"base_url": f"https://{KEY}@host.example"},
    ],
)
def test_the_admins_form_comes_back_without_the_key(pages, fields):
    page = pages.post("/admin/runs/endpoint/add/", {"name": "new", "provider": "openai", "model": "m"} | fields)
    assert (page.status_code, "environment variable" in page.text, "planted" in page.text) == (200, True, False)
    assert Endpoint.objects.count() == 2


def test_a_run_that_an_earlier_release_stored_with_such_a_name_still_opens(pages):
    run = finished(1)
    Run.objects.update(model_spec=run.model_spec | {"api_key_env": "groq"})
    assert pages.get(find_run(run.pk).get_absolute_url()).status_code == 200
