"""Runs on the clouds, and with extra headers: what is recorded, and where a resumed run goes."""

import pytest

from evalhub.engine.core.errors import InputError
from evalhub.engine.providers.client import ModelClient
from runs.execution.endpoints import choose_model, refreshed
from runs.jobs.caller import Caller
from runs.models import Endpoint, Event, Run
from tests.support.clouds import answer_at, only_loopback, root_of  # noqa: F401
from tests.support.runs import finished, resume, rubric_of, start, suite_of, summary_of, work
from tests.support.scripted import error, saying, verdict


def test_a_researcher_runs_and_judges_on_two_clouds_by_name_and_no_key_is_stored(model, judge, api_as, pages, setenv):
    setenv(AZURE_OPENAI_ENDPOINT=root_of(model), AZURE_OPENAI_API_KEY="planted-azure")
    setenv(ANTHROPIC_BEDROCK_BASE_URL=root_of(judge), AWS_BEARER_TOKEN_BEDROCK="planted-bedrock")
    model.script = lambda call: answer_at(call.path, "101")
    judge.script = lambda call: answer_at(call.path, verdict("met"))
    body = {"suite": suite_of(1).pk, "model": "azure/gpt-5", "rubric": rubric_of(right=1).rubric.name}
    body |= {"judge": "bedrock/us.anthropic.claude-sonnet-5", "budget": 5}
    assert api_as("researcher").post("/api/v1/runs/", body, "application/json").status_code == 201
    work()
    run = Run.objects.get()
    assert (summary_of(run)["score"]["mean"], run.spent_usd > 0) == (1, True)
    seen = [[call.headers["authorization"] for call in server.calls] for server in (model, judge)]
    assert seen == [["Bearer planted-azure"], ["Bearer planted-bedrock"]]
    page = pages.get(run.get_absolute_url()).text
    assert root_of(model) in page
    assert "planted" not in str([page, *Run.objects.values(), *run.gradings.values(), *Event.objects.values()])


def test_a_run_keeps_its_region_and_project(setenv):
    Endpoint.objects.create(name="gated", provider="vertex", model="claude-x", base_url="https://gateway.example")
    setenv(AWS_REGION="eu-west-1", GOOGLE_CLOUD_PROJECT="lab", CLOUD_ML_REGION="us-east5")
    runs = [start(1, model=name) for name in ("bedrock/eu.anthropic.claude-x", "vertex/claude-x", "gated")]
    setenv(AWS_REGION="us-east-1", GOOGLE_CLOUD_PROJECT="other", CLOUD_ML_REGION="global")
    assert [ModelClient(refreshed(run.model_spec, run.endpoint, "")).spec.base_url for run in runs] == [
        "https://bedrock-runtime.eu-west-1.amazonaws.com",
        "https://us-east5-aiplatform.googleapis.com/v1/projects/lab/locations/us-east5",
        "https://gateway.example/v1/projects/lab/locations/us-east5",
    ]


def test_a_resume_goes_to_the_same_resource_and_never_with_anothers_key(model, judge, setenv):
    Endpoint.objects.create(name="mine", provider="azure", model="mine").full_clean()
    with pytest.raises(InputError, match="Set AZURE_OPENAI_ENDPOINT"):
        start(1, model="mine")
    setenv(AZURE_OPENAI_ENDPOINT=root_of(model), AZURE_OPENAI_API_KEY="old", FIRST_KEY="first")
    model.replies(error(401), "101")
    run = finished(1, model="mine")
    setenv(AZURE_OPENAI_ENDPOINT=root_of(judge), AZURE_OPENAI_API_KEY="second")
    assert "AZURE_OPENAI_ENDPOINT does not name it here" in resume(run)["reason"]
    assert resume(run, api_key_env="FIRST_KEY")["status"] == "completed"
    assert ([call.headers["api-key"] for call in model.calls], judge.calls) == (["old", "first"], [])


def test_only_an_admin_sets_headers_and_their_secrets_are_not_stored(stored, model, api_as, setenv):
    setenv(GATE="planted-123")
    body = {"suite": suite_of(1).pk, "model": "agent", "model_options": {"headers": {"X-Gate-Key": "$GATE"}}}
    statuses = [
        api_as(role).post("/api/v1/runs/", body, "application/json").status_code for role in ("curator", "admin")
    ]
    work()
    assert (statuses, model.calls[0].headers["x-gate-key"]) == ([403, 201], "planted-123")
    assert "planted" not in str([*Run.objects.values(), *Event.objects.values()])


def test_a_stored_models_headers_stay_with_its_address_and_a_resume_takes_up_corrected_ones(stored, model, judge):
    agent = Endpoint.objects.filter(name="agent")
    agent.update(options={"headers": {"X-Team": "a"}})
    assert choose_model("agent", Caller(), base_url=judge.url).spec.options.headers == {}
    model.replies(error(401), error(401))
    run = finished(1, model_options={"headers": {"X-Run": "1"}})
    agent.update(options={"headers": {"X-Team": "b"}})
    resume(run)
    agent.update(base_url=judge.url, options={})
    resume(run)
    seen = [(call.headers.get("x-team"), call.headers.get("x-run")) for call in (*model.calls, *judge.calls)]
    assert seen == [("a", "1"), ("b", "1"), (None, None)]


def test_headers_do_not_follow_a_worker_to_another_gateway(model, judge, setenv):
    setenv(OPENAI_BASE_URL=model.url)
    model.replies(saying("openai", "101"))
    start(1, model="openai/m", model_options={"headers": {"X-Team": "a"}})
    setenv(OPENAI_BASE_URL=judge.url)
    work()
    assert (len(model.calls), judge.calls) == (1, [])


def test_attempts_are_taken_from_a_run_that_was_stored_before_an_option_existed(stored):
    source = finished(1, samples=2)
    spec = source.model_spec
    del spec["options"]["headers"]
    Run.objects.filter(pk=source.pk).update(model_spec=spec)
    assert finished(1, strategy="majority", attempts=2, attempts_from=source.pk).status == "completed"
