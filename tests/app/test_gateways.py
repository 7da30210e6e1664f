"""OPENAI_BASE_URL and ANTHROPIC_BASE_URL. `model` and `judge` stand in for gateways, and `vendor` for the vendors."""

from dataclasses import replace

import pytest

from evalhub.engine.core.errors import InputError
from evalhub.engine.providers.anthropic import AnthropicProvider
from evalhub.engine.providers.keys import key_variable
from evalhub.engine.providers.openai_responses import ResponsesProvider
from evalhub.engine.providers.spec import ModelSpec
from evalhub.operations.endpoints import AddModel
from runs.execution.stored_models import add_model
from runs.jobs.caller import Caller
from runs.models import Endpoint
from tests.support.runs import finished, resume, rubric_of, start, summary_of, work
from tests.support.scripted import ScriptedModel, error, saying, verdict


@pytest.fixture(autouse=True)
def vendor(monkeypatch):
    server = ScriptedModel()
    for provider in (ResponsesProvider, AnthropicProvider):
        monkeypatch.setattr(provider, "vendor", replace(provider.vendor, url=server.url))
    yield server
    server.close()
    assert server.calls == []


@pytest.fixture
def use(monkeypatch):
    def set_gateway(server, key, provider="openai", reply="101"):
        server.replies(saying(provider, reply))
        monkeypatch.setenv(f"{provider.upper()}_BASE_URL", server.url.removesuffix("/v1" * (provider == "anthropic")))
        monkeypatch.setenv(f"{provider.upper()}_API_KEY", key)

    return set_gateway


def keys_seen(server):
    return {call.headers.get("x-api-key") or call.headers["authorization"].split()[1] for call in server.calls}


@pytest.mark.parametrize(("provider", "path"), [("openai", "/v1/responses"), ("anthropic", "/v1/messages")])
def test_a_gateway_gets_the_calls_with_its_key_and_headers_and_the_run_names_it(
    model, use, pages, monkeypatch, provider, path
):
    use(model, "gateway-key", provider)
    monkeypatch.setenv(f"{provider.upper()}_CUSTOM_HEADERS", "X-Team: evals")
    run = finished(1, model=f"{provider}/m")
    assert [(call.path, call.headers["x-team"]) for call in model.calls] == [(path, "evals")]
    assert (keys_seen(model), summary_of(run)["score"]["mean"]) == ({"gateway-key"}, 1)
    said = f"was called through the gateway {run.model_spec['base_url']}, from {provider.upper()}_BASE_URL"
    assert model.url.startswith(run.model_spec["base_url"])
    assert said in pages.get(run.get_absolute_url()).text


def test_judges_extractors_and_helpers_follow_it_too(model, judge, use):
    use(model, "one", reply="I cannot tell.")
    use(judge, "two", "anthropic", verdict("met"))
    rows = [{"input": "Hello", "world": {"kind": "user", "persona": "Curt", "turns": 2}}]
    runs = [
        finished(1, model="openai/m", rubric=rubric_of(right=1).rubric.name, judge="anthropic/judge"),
        finished(1, model="openai/m", extractor="anthropic/extractor"),
        finished(rows, model="openai/m", helper_model="anthropic/helper"),
    ]
    assert ({call.body["model"] for call in judge.calls}, keys_seen(judge)) == (
        {"judge", "extractor", "helper"},
        {"two"},
    )
    for run, role in zip(runs, ("judge", "extractor", "helper"), strict=True):
        assert f"anthropic/{role} was called through the gateway" in " ".join(summary_of(run)["warnings"])


@pytest.mark.parametrize("is_set_at_the_start", [True, False])
def test_a_worker_with_a_gateway_of_its_own_sends_its_key_there_alone(model, judge, use, is_set_at_the_start):
    if is_set_at_the_start:
        use(model, "the-servers")
    run = start(1, model="openai/m")
    use(judge, "the-workers")
    work()
    assert (model.calls, keys_seen(judge)) == ([], {"the-workers"})
    assert judge.url in " ".join(summary_of(run)["warnings"])


def test_one_gateways_cached_replies_do_not_answer_for_anothers(model, judge, use):
    runs = [start(1, model="openai/m", cache=True, temperature=0)]
    use(model, "one")
    work()
    use(judge, "two")
    runs.append(finished(1, model="openai/m", cache=True, temperature=0))
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("OPENAI_BASE_URL")
        runs.append(start(1, model="openai/m", cache=True, temperature=0))
    work()
    assert [summary_of(run)["cached_calls"] for run in runs] == [0, 0, 1]


def test_a_resume_without_the_variable_stays_with_the_gateway(model, use, monkeypatch):
    use(model, "gateway-key")
    model.replies(error(401), saying("openai", "101"))
    run = finished(1, model="openai/m")
    monkeypatch.delenv("OPENAI_BASE_URL")
    assert (run.status, resume(run)["status"], len(model.calls)) == ("paused", "completed", 2)


def test_a_worker_without_the_variable_sends_its_key_to_no_gateway_on_another_machine(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "the-vendors")
    spec = ModelSpec(provider="openai", model="m", base_url="https://gateway.example", base_url_env="OPENAI_BASE_URL")
    with pytest.raises(InputError, match="OPENAI_BASE_URL does not name it here"):
        key_variable(spec, ResponsesProvider.vendor)


def test_a_base_url_wins_and_is_not_sent_the_gateways_key(model, judge, vendor, use):
    use(model, "gateway-key")
    judge.replies(saying("openai", "101"))
    finished(1, model="openai/m", base_url=judge.url)
    assert (model.calls, keys_seen(judge)) == ([], {"no-key"})
    assert "is not sent to" in finished(1, model="openai/m", base_url=vendor.url).reason


def test_a_stored_model_does_not_keep_the_gateway_of_whoever_stored_it(model, use):
    use(model, "gateway-key")
    add_model(AddModel(name="gpt", model="openai/m"), Caller())
    assert (Endpoint.objects.get().base_url, finished(1, model="gpt").model_spec["base_url"]) == ("", model.url)


@pytest.mark.parametrize("url", ["https://me:planted@gateway.example", "planted", "https://gateway.example?planted"])
def test_a_gateway_that_cannot_be_stored_is_refused_and_not_repeated(monkeypatch, url):
    monkeypatch.setenv("OPENAI_BASE_URL", url)
    with pytest.raises(InputError, match="OPENAI_BASE_URL") as raised:
        start(1, model="openai/m")
    assert "planted" not in str(raised.value)


def test_a_key_that_a_run_named_stays_with_the_gateway_that_it_was_named_for(model, judge, use, monkeypatch):
    use(model, "usual")
    monkeypatch.setenv("FIRST_GATEWAY", "first-key")
    start(1, model="openai/m", api_key_env="FIRST_GATEWAY")
    use(judge, "second-key")
    work()
    assert (keys_seen(model), judge.calls) == ({"first-key"}, [])


def test_anthropics_token_variable_is_read_where_its_key_is_not_set(model, use, monkeypatch):
    use(model, "", "anthropic")
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "gateway-token")
    finished(1, model="anthropic/m")
    assert keys_seen(model) == {"gateway-token"}
