import csv
import io
import json

import pytest
import yaml
from django.core.files.uploadedfile import SimpleUploadedFile

from runs.models import Event, Suite
from runs.worker import BackgroundWorker
from tests.support.needs import ROOT
from tests.support.routes import on_one_database
from tests.support.runs import finished, start, suite_of, summary_of, work
from tests.support.scripted import calling, sums, verdict
from tests.support.traces import scored_rows
from tests.support.values import lines

pytestmark = pytest.mark.usefixtures("stored")


def post(api, path, body=None, status=200):
    response = api.post(f"/api/v1/{path}", json.dumps(body or {}), content_type="application/json")
    assert response.status_code == status, response.content
    return response.json()


def get(api, path):
    response = api.get(f"/api/v1/{path}")
    assert response.status_code == 200, response.content
    return response.json()


def exported(api, run, name):
    return b"".join(api.get(f"/api/v1/runs/{run.pk}/export/?format={name}", HTTP_ACCEPT="text/csv").streaming_content)


def test_a_pipeline_uploads_runs_regrades_and_reads_down_to_a_verdict(api, judge):
    suite = post(api, "suites/", {"name": "sums", "rows": sums(4)}, 201)
    run = post(api, "runs/", {"suite": "sums", "model": "agent", "name": "nightly"}, 201)
    assert (suite["size"], suite["grader"], run["status"], run["score"]["mean"]) == (4, "answer", "queued", None)
    work()
    assert get(api, f"runs/{run['id']}/")["score"]["mean"] == 0.75

    (failed,) = get(api, f"rollouts/?run={run['id']}&outcome=failed")["results"]
    assert (failed["scenario"], get(api, f"rollouts/{failed['id']}/")["output"]) == ("s4", "It is 105.")
    _, call = get(api, f"events/?rollout={failed['id']}")["results"]
    assert get(api, f"events/{call['id']}/input/")["messages"] == [{"role": "user", "content": "What is 4 + 100?"}]
    assert get(api, f"verdicts/?rollout={failed['id']}")["results"][0]["reason"] == "The answer is 105, not 104."

    judge.replies(verdict("met"))
    post(api, "rubrics/", {"name": "kind", "criteria": [{"text": "It is kind.", "weight": 2}]}, 201)
    regraded = post(api, f"runs/{run['id']}/grade/", {"rubric": "kind", "judge": "judge"}, 201)
    work()
    assert get(api, f"runs/{run['id']}/")["score"]["mean"] == 1
    assert get(api, f"runs/{run['id']}/?grading={run['grading']}")["score"]["mean"] == 0.75
    assert get(api, f"verdicts/?grading={regraded['grading']}")["results"][0]["criterion"]["text"] == "It is kind."
    post(api, f"gradings/{run['grading']}/primary/")
    assert get(api, "runs/")["results"][0]["score"]["mean"] == 0.75
    assert get(api, f"runs/{run['id']}/record/")["suite"] == "sums@1"


def test_the_summary_is_the_one_that_the_cli_prints(api):
    run = finished(3)
    assert get(api, "runs/")["results"] == [get(api, f"runs/{run.pk}/")] == [summary_of(run)]


def test_a_run_can_be_cancelled_resumed_and_deleted(api):
    suite = post(api, "suites/", {"name": "sums", "rows": sums(2)}, 201)
    path = f"runs/{post(api, 'runs/', {'suite': suite['id'], 'model': 'agent'}, 201)['id']}/"
    assert api.delete(f"/api/v1/{path}").status_code == 409
    assert post(api, f"{path}cancel/")["status"] == "cancelled"
    assert post(api, f"{path}resume/")["status"] == "queued"
    work()
    assert api.delete(f"/api/v1/{path}").status_code == 204
    assert not Event.objects.exists()


def test_following_next_visits_every_row_once(api):
    run = finished(7)
    for path in (f"rollouts/?run={run.pk}&limit=3", f"suites/{run.suite_id}/rows/?limit=3"):
        seen, url = [], f"/api/v1/{path}"
        while url:
            page = api.get(url).json()
            seen, url = seen + [row.get("scenario", row["id"]) for row in page["results"]], page["next"]
        assert seen == [f"s{n}" for n in range(1, 8)]


def test_a_preview_stores_nothing_and_an_upload_takes_its_options(api):
    def body():
        return {
            "file": SimpleUploadedFile("a.csv", b"text;label\nHi;007\n"),
            "input_column": "text",
            "target_column": "label",
        }

    assert api.post("/api/v1/suites/preview/", body()).json()["rows"][0]["target"] == "007"
    assert not Suite.objects.exists()
    assert api.post("/api/v1/suites/", body() | {"name": "mine"}).json()["name"] == "mine"


def test_an_admin_stores_and_changes_a_model_in_the_words_that_a_run_takes(api):
    price = {"input": 2, "cached": 0.5, "output": 8, "cache_write": None}
    body = {"name": "big", "model": "openai/gpt-5", "price": price, "model_options": {"stream": True}}
    made = post(api, "models/", body, 201)
    assert made.items() >= body.items()
    path = f"/api/v1/models/{made['id']}/"
    assert api.patch(path, {"price": {"input": 1}}, content_type="application/json").status_code == 400
    changed = api.patch(path, {"requests_per_minute": 60}, content_type="application/json").json()
    assert changed == made | {"requests_per_minute": 60}
    assert api.put(path, made, content_type="application/json").json() == made
    assert "already exists" in post(api, "models/", body, 400)["error"]["message"]


@on_one_database
def test_every_route_takes_the_parameters_in_its_schema_and_no_other(api):
    for path, operations in yaml.safe_load((ROOT / "docs/openapi.yaml").read_text())["paths"].items():
        for method, operation in operations.items() if path.startswith("/api/") else ():
            names = [each["name"] for each in operation.get("parameters", ()) if each["in"] == "query"]
            refusal = api.generic(method.upper(), path.replace("{id}", "1") + "?mistyped=1").json()["error"]["message"]
            assert refusal == f'"mistyped" is not a parameter of this route. It takes: {", ".join(names) or "none"}.'


def test_a_mistyped_form_field_is_refused(api):
    response = api.post(
        "/api/v1/suites/", {"file": SimpleUploadedFile("a.csv", b"input,x\nGo,1"), "column": "target=x"}
    )
    assert (response.json()["error"]["message"][:28], Suite.objects.count()) == ('"column" is not a form field', 0)


def test_runs_are_listed_by_their_suites_id_name_or_version(api):
    first, second = start(1), start(2)
    found = {
        suite: [run["id"] for run in api.get("/api/v1/runs/", {"suite": suite}).json()["results"]]
        for suite in (first.suite_id, "suite", "suite@2", "other")
    }
    assert list(found.values()) == [[first.pk], [second.pk, first.pk], [second.pk], []]


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "cause"),
    [
        ("post", "runs/", '{"suite": "none", "model": "agent"}', 404, "no file or stored suite"),
        ("post", "runs/", '{"suite": 1, "model": "agent", "sampels": 2}', 400, '"sampels" is not an option'),
        ("post", "runs/", '{"suite": "a\\u0000\\ud83d", "model": "agent"}', 404, "stored suite"),
        ("post", "runs/", "[1]", 400, "JSON object"),
        ("post", "runs/", "{", 400, "JSON parse error"),
        ("post", "suites/", '{"name": "a", "rows": [{"target": 1}]}', 400, "row 1: there is no input"),
        ("post", "rubrics/", '{"name": "a", "criteria": [{"text": "x", "weight": 0}]}', 400, "weight above 0"),
        ("post", "rubrics/", '{"name": "a", "criteria": ["x"], "drafts": true}', 400, '"drafts" is not an option'),
        ("post", "models/", '{"name": "a", "model": "acme/m"}', 400, 'no provider "acme"'),
        ("get", "runs/999999/", "", 404, "no run 999999"),
        ("get", "runs/?status=done", "", 400, "status"),
        ("get", "rollouts/?grading=x", "", 400, "whole number"),
        ("get", "events/?cursor=cD1h", "", 404, "cursor"),
        ("get", "runs/?limit=abc", "", 400, "whole number"),
        ("post", "users/", '{"name": "ana", "rol": "viewer"}', 400, '"rol" is not an option'),
        ("get", "nothing/", "", 404, "no route"),
        ("put", "runs/", "", 405, "not allowed"),
    ],
)
def test_every_error_has_one_shape_and_names_its_cause(api, method, path, body, status, cause):
    response = api.generic(method.upper(), f"/api/v1/{path}", body, content_type="application/json")
    assert response.status_code == status
    assert response.json()["error"].keys() == {"code", "message"}
    assert cause in response.json()["error"]["message"]


def test_a_large_event_is_folded_in_lists_and_whole_on_its_own(api, model):
    model.replies(calling("read", "{}"), "Done.")
    run = finished([{"input": "Read.", "tools": [{"name": "read", "result": "x" * 100_000}]}])
    (event,) = get(api, f"events/?run={run.pk}&kind=tool_call")["results"]
    assert event["body"] is None
    assert len(get(api, f"events/{event['id']}/")["body"]["result"]) == 100_000


def test_exports_keep_text_as_text_and_call_no_model(api, model):
    model.replies('=HYPERLINK("x")\0\u2028\ud83d')
    run = finished([{"id": "12345678901234567891", "input": "@café", "target": "-5"}], samples=2)
    first, second = map(json.loads, exported(api, run, "rollouts").decode().splitlines())
    assert (first["scenario"], first["sample"], second["sample"]) == ("12345678901234567891", 1, 2)
    assert first["output"] == first["messages"][-1]["content"] == '=HYPERLINK("x")␀\u2028\ufffd'
    row = next(csv.DictReader(io.StringIO(exported(api, run, "csv").decode("utf-8-sig"))))
    assert (row["input"], row["target"], row["output"][:3], row["reasoning_tokens"]) == ("'@café", "-5", "'=H", "")
    assert len(model.calls) == 2


def test_the_committed_schema_is_the_one_that_is_served(api):
    schema = json.loads(api.get("/api/v1/schema/").content)
    assert schema == yaml.safe_load((ROOT / "docs" / "openapi.yaml").read_text())
    assert schema["components"]["schemas"]["Summary"]["properties"].keys() == summary_of(finished(1)).keys()


def test_a_request_that_is_sent_again_with_its_key_starts_nothing_new(api, api_as):
    def post(client, path, body, key="build-7"):
        return client.post(f"/api/v1/{path}", body, "application/json", headers={"Idempotency-Key": key})

    body = {"suite": suite_of(2).pk, "model": "agent"}
    first, again, other_key = (post(api, "runs/", body, key).json()["id"] for key in ("build-7", "build-7", "build-8"))
    assert first == again != other_key
    assert post(api, "runs/", body | {"samples": 2}).status_code == 409
    assert post(api_as("researcher"), "runs/", body).json()["id"] != first
    assert post(api, "runs/", body | {"grader": "nope"}, "fresh").status_code == 400
    assert post(api, "runs/", body, "fresh").status_code == 201
    assert len({post(api, f"runs/{first}/grade/", {"grader": "exact"}, "g").json()["grading"] for _ in range(2)}) == 1


def test_wait_answers_when_the_run_is_over_or_the_time_is_up(api):
    run = start(2)
    assert api.get(f"/api/v1/runs/{run.pk}/wait/?timeout=0").json()["status"] == "queued"
    with BackgroundWorker(own_work=False):
        assert api.get(f"/api/v1/runs/{run.pk}/wait/?timeout=60").json()["scored"] == 2


def test_an_upload_of_traces_is_a_job_that_says_what_became_of_each_file(api):
    files = [SimpleUploadedFile("f", text.encode()) for text in (lines(*scored_rows([1, 0])), "Notes", '{"input": "a')]
    response = api.post("/api/v1/imports/", {"file": files, "path": ["logs/a", "logs/README", "logs/cut"]})
    assert (response.status_code, response.json()["status"]) == (202, "queued")
    with BackgroundWorker(own_work=False):
        job = api.get(f"{response['Location']}wait/").json()
    assert [each["outcome"] for each in job["files"]] == ["imported", "skipped", "refused"]
    assert (job["status"], job["runs"][0]["score"]["mean"]) == ("failed", 0.5)


def test_a_blank_filter_never_widens_a_list_and_a_bad_one_is_refused_before_a_download(api):
    run = start(2)
    export = f"runs/{run.pk}/export/?format=csv"
    for path in ("rollouts/?run=%20", "verdicts/?run=%20", f"{export}&outcome=%20", f"{export}&finding=nobody"):
        assert api.get(f"/api/v1/{path}").status_code in (400, 404), path
    assert api.get("/api/v1/runs/?name=%20").json()["results"] == []
    assert len(api.get("/api/v1/rollouts/?scenario=%20s1%20").json()["results"]) == 1
