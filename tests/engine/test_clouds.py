"""Gemini, Azure, Bedrock and Vertex: where each model is called, in what form, and at what price."""

import json

import anthropic
import httpx2
import openai
import pytest

from evalhub.engine.core.errors import HaltError, InputError, ProviderError, RateLimitError, TransientError
from evalhub.engine.core.messages import Tool
from evalhub.engine.core.usage import Usage
from evalhub.engine.providers.clouds import provider as clouds
from evalhub.engine.providers.failures import RejectedError
from evalhub.engine.providers.pricing import pricer_for
from evalhub.engine.providers.spec import ModelSpec, Params
from tests.support.clouds import (  # noqa: F401
    answer_at,
    aws_chunk,
    aws_error,
    aws_exception,
    aws_stream,
    only_loopback,
    root_of,
)
from tests.support.scripted import Raw, chat, error, gemini_error
from tests.support.values import ask
from tests.support.wire import events_for, messages_body

AZURE = "https://team.openai.azure.com"
RUNTIME, MANTLE = "https://bedrock-runtime.eu-west-1.amazonaws.com", "https://bedrock-mantle.eu-west-1.api.aws"
VERTEX = "https://aiplatform.googleapis.com/v1/projects/lab/locations/global"
CLAUDE = "bedrock/us.anthropic.claude-sonnet-5"
ARN = "arn:aws:bedrock:us-east-1:123456789012:inference-profile/us.anthropic.claude-sonnet-5"


@pytest.fixture
def on(connect, model, setenv):
    """Makes a client of PROVIDER/NAME, at the scripted server unless it is given another base URL."""
    setenv(MY_KEY="planted-key", GOOGLE_CLOUD_PROJECT="lab")
    model.script = lambda call: answer_at(call.path)

    def make(label, **fields):
        provider, _, name = label.partition("/")
        spec = {"model": name, "base_url": root_of(model), "api_key_env": "MY_KEY"} | fields
        return connect(provider, spec, max_retries=0)

    return make


@pytest.fixture
def built(monkeypatch):
    """The requests that the SDKs build, which are answered without being sent."""
    requests = []

    def answer(request):
        requests.append(request)
        raw = answer_at(request.url.path)
        content = raw.body if isinstance(raw.body, bytes) else json.dumps(raw.body).encode()
        return httpx2.Response(200, headers=raw.headers, content=content)

    for sdk in (openai, anthropic):
        monkeypatch.setattr(
            sdk, "DefaultAioHttpClient", lambda **_: httpx2.AsyncClient(transport=httpx2.MockTransport(answer))
        )
    return requests


@pytest.mark.parametrize(
    ("label", "url", "named"),
    [
        ("gemini/gemini-3", "https://generativelanguage.googleapis.com/v1beta/openai/chat/completions", "gemini-3"),
        ("azure/prod-gpt-5", f"{AZURE}/openai/v1/responses", "prod-gpt-5"),
        ("azure/anything", f"{AZURE}/openai/v1/chat/completions", "anything"),
        ("azure/claude-x", "https://team.services.ai.azure.com/anthropic/v1/messages", "claude-x"),
        (CLAUDE, f"{RUNTIME}/model/us.anthropic.claude-sonnet-5/invoke-with-response-stream", None),
        (f"bedrock/{ARN}", f"{RUNTIME}/model/{ARN.replace('/', '%2F')}/invoke-with-response-stream", None),
        ("bedrock/anthropic.claude-x", f"{MANTLE}/anthropic/v1/messages", "anthropic.claude-x"),
        ("bedrock/openai.gpt-5.5", f"{MANTLE}/openai/v1/responses", "openai.gpt-5.5"),
        ("bedrock/global.openai.gpt-6-sol", f"{RUNTIME}/openai/v1/responses", "global.openai.gpt-6-sol"),
        ("bedrock/openai.gpt-oss-20b", f"{MANTLE}/v1/chat/completions", "openai.gpt-oss-20b"),
        ("bedrock/openai.gpt-oss-20b-1:0", f"{RUNTIME}/openai/v1/chat/completions", "openai.gpt-oss-20b-1:0"),
        ("bedrock/xai.grok-4.3", f"{MANTLE}/openai/v1/chat/completions", "xai.grok-4.3"),
        ("vertex/gemini-3", f"{VERTEX}/endpoints/openapi/chat/completions", "google/gemini-3"),
        ("vertex/meta/llama-maas", f"{VERTEX}/endpoints/openapi/chat/completions", "meta/llama-maas"),
        ("vertex/gpt-5.5", f"{VERTEX}/publishers/openai/v1/responses", "gpt-5.5"),
        ("vertex/claude-x@2026", f"{VERTEX}/publishers/anthropic/models/claude-x@2026:streamRawPredict", None),
    ],
)
async def test_the_name_chooses_the_api_and_only_the_clouds_own_key_goes_there(on, built, setenv, label, url, named):
    others = "OPENAI_API_KEY OPENAI_ORG_ID OPENAI_PROJECT_ID ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN".split()
    setenv(
        **dict.fromkeys(others, "private"), OPENAI_CUSTOM_HEADERS="A: private", ANTHROPIC_CUSTOM_HEADERS="A: private"
    )
    setenv(OPENAI_BASE_URL="https://private.example", ANTHROPIC_BASE_URL="https://private.example")
    setenv(AZURE_OPENAI_ENDPOINT=f"{AZURE}/", OPENAI_API_VERSION="2024-10-21", AWS_REGION="eu-west-1")
    setenv(GEMINI_API_KEY="of-gemini", AZURE_OPENAI_API_KEY="of-azure", AWS_BEARER_TOKEN_BEDROCK="of-bedrock")
    setenv(TOKEN="of-vertex")
    cloud = label.partition("/")[0]
    reply = await on(label, base_url="", api_key_env="TOKEN" * (cloud == "vertex")).complete(ask())
    [request] = built
    assert (str(request.url), json.loads(request.content).get("model")) == (url, named)
    keys = {value.removeprefix("Bearer ") for value in request.headers.values() if "of-" in value or "private" in value}
    assert (keys, reply.message.content, reply.usage.output, reply.notes) == ({f"of-{cloud}"}, "5", 40, [])


@pytest.mark.parametrize(
    ("label", "variable", "tail", "path"),
    [
        ("gemini/gemini-3", "GOOGLE_GEMINI_BASE_URL", "/g", "/g/v1beta/openai/chat/completions"),
        ("gemini/gemini-3", "", "/v1", "/v1/chat/completions"),
        ("azure/mine", "AZURE_OPENAI_ENDPOINT", "/g", "/g/openai/v1/chat/completions"),
        ("azure/o3", "AZURE_OPENAI_ENDPOINT", "/openai/v1/", "/openai/v1/responses"),
        ("azure/claude-x", "ANTHROPIC_FOUNDRY_BASE_URL", "/g", "/g/v1/messages"),
        ("azure/claude-x", "", "/openai/v1", "/anthropic/v1/messages"),
        ("bedrock/anthropic.claude-x", "ANTHROPIC_BEDROCK_BASE_URL", "/g", "/g/model/anthropic.claude-x/invoke"),
        (CLAUDE, "ANTHROPIC_BEDROCK_MANTLE_BASE_URL", "/g", "/g/v1/messages"),
        (CLAUDE, "", "/anthropic", "/anthropic/v1/messages"),
        ("bedrock/openai.gpt-5.5", "AWS_BEDROCK_BASE_URL", "/g/v1", "/g/v1/responses"),
        ("bedrock/qwen.qwen3-32b", "", "", "/v1/chat/completions"),
        ("vertex/gemini-3", "", "/g/v1", "/g/v1/chat/completions"),
        ("vertex/gemini-3", "GOOGLE_VERTEX_BASE_URL", "", "/v1/projects/lab/locations/global/endpoints/openapi/chat/completions"),  # noqa: E501
        ("vertex/claude-x", "", "/v1/projects/p/locations/eu", "/v1/projects/p/locations/eu/publishers/anthropic/models/claude-x:rawPredict"),  # noqa: E501
    ],
)  # fmt: skip
async def test_a_gateway_is_named_by_the_sdks_variable_or_by_a_base_url(on, model, setenv, label, variable, tail, path):
    url = root_of(model) + tail
    setenv(**{variable: url} if variable else {})
    reply = await on(label, base_url="" if variable else url).complete(ask(max_tokens=50))
    [call] = model.calls
    assert (call.path, "planted-key" in str(call.headers), reply.message.content) == (path, True, "5")
    assert any("through the gateway" in note for note in reply.notes) == bool(variable)


async def test_a_gateway_in_front_of_azure_gets_the_dated_api_that_its_users_have_set(on, model, setenv):
    setenv(AZURE_OPENAI_ENDPOINT=root_of(model), OPENAI_API_VERSION="2024-10-21")
    await on("azure/gpt-5", base_url="").complete(ask())
    await on("azure/gpt-5", options={"api_version": "2025-04-01-preview", "api": "responses"}).complete(ask())
    assert [(call.path, call.headers["api-key"]) for call in model.calls] == [
        ("/openai/deployments/gpt-5/chat/completions?api-version=2024-10-21", "planted-key"),
        ("/openai/responses?api-version=2025-04-01-preview", "planted-key"),
    ]


@pytest.mark.parametrize(
    "label", ["azure/a/b", "azure/..", "azure/a?b", "bedrock/claude/../x:0", "vertex/claude#x", "vertex/x/claude"]
)
def test_a_name_that_could_change_the_path_is_refused(on, label):
    with pytest.raises(InputError, match=r"cannot be a model|[tT]here is no"):
        on(label)


async def test_bedrocks_binary_stream_carries_thinking_and_tool_calls(on, model):
    thinking = {"type": "thinking", "thinking": "Add them.", "signature": "signed"}
    body = messages_body(thinking, {"type": "tool_use", "id": "t", "name": "add", "input": {"a": 2}}, stop="tool_use")
    model.replies(aws_stream(*map(aws_chunk, events_for({}, body))))
    reply = await on(CLAUDE).complete(ask(tools=[Tool("add", "Adds.", {"type": "object"})], reasoning_effort="low"))
    [call], sent = reply.message.tool_calls, model.calls[0].body
    assert (reply.message.reasoning, call.name, call.parse_arguments()) == ("Add them.", "add", {"a": 2})
    assert (sent["tools"][0]["name"], sent["output_config"], "stream" in sent) == ("add", {"effort": "low"}, False)
    assert sent["anthropic_version"]


async def test_without_botocore_bedrock_is_not_streamed_and_says_how_to_stream(on, model, monkeypatch):
    monkeypatch.setattr(clouds, "find_spec", lambda name: None)
    reply = await on(CLAUDE).complete(ask())
    assert (model.calls[0].path.rpartition("/")[2], '".[bedrock]"' in reply.notes[0]) == ("invoke", True)
    with pytest.raises(InputError, match=r"pip install \"\.\[bedrock\]"):
        on(CLAUDE, options={"stream": True}).provider.check_ready()


async def test_gemini_gets_a_thinking_budget_in_its_own_form_and_no_seed_once_it_has_refused_one(on, model):
    model.replies(gemini_error(400, "INVALID_ARGUMENT", 'Invalid JSON payload. Unknown name "seed": No.'), chat("5"))
    reply = await on("gemini/gemini-3").complete(ask(thinking_budget=512, seed=1))
    assert ["seed" in call.body for call in model.calls] == [True, False]
    assert model.calls[1].body["extra_body"] == {"google": {"thinking_config": {"thinking_budget": 512}}}
    assert reply.notes == ["gemini/gemini-3 takes no seed setting, so none was sent."]


@pytest.mark.parametrize(
    ("label", "params", "said"),
    [
        ("vertex/gemini-3", {"reasoning_effort": "max"}, 'no reasoning effort "max"'),
        ("gemini/gemini-3", {"reasoning_effort": "low", "thinking_budget": 9}, "not both"),
        ("azure/mine", {"thinking_budget": 9}, "no thinking budget"),
        ("bedrock/openai.gpt-5.5", {"stop": ["x"]}, "no stop"),
    ],
)
def test_a_setting_that_a_model_lacks_is_refused_by_name(on, label, params, said):
    with pytest.raises(InputError, match=said):
        on(label).provider.check(Params(**params), 1)


@pytest.mark.parametrize(
    ("label", "answer", "kind", "said"),
    [
        (CLAUDE, aws_error(429, "ThrottlingException", "Too many requests."), RateLimitError, "rate limited"),
        (CLAUDE, aws_error(400, "ServiceQuotaExceededException", "Slow down."), RateLimitError, "rate limited"),
        (CLAUDE, aws_error(429, "ThrottlingException", "Too many tokens per day."), HaltError, "no quota left"),
        (CLAUDE, aws_error(403, "ExpiredTokenException", "planted-key"), HaltError, "Check the key in MY_KEY"),
        (CLAUDE, aws_error(400, "ValidationException", "The model identifier is invalid."), HaltError, "profile"),
        (CLAUDE, aws_error(400, "ValidationException", "Input is too long."), ProviderError, "not fit"),
        (CLAUDE, aws_error(400, "ValidationException", "messages: no."), RejectedError, "rejected"),
        (CLAUDE, aws_error(424, "ModelErrorException", "Try again."), TransientError, "HTTP 424"),
        (CLAUDE, aws_stream(aws_exception("throttlingException", "Wait.")), RateLimitError, "Wait"),
        (CLAUDE, aws_stream(aws_exception("validationException", "No.")), RejectedError, "rejected"),
        (CLAUDE, aws_stream(aws_exception("modelStreamErrorException", "Lost.")), TransientError, "Lost"),
        (CLAUDE, aws_stream(aws_chunk({"type": "ping"})[:-1] + b"?"), TransientError, "malformed stream"),
        ("azure/mine", error(404, "It does not exist.", code="DeploymentNotFound"), HaltError, "the deployment's"),
        ("azure/o3", error(400, "No.", code="OperationNotSupported"), HaltError, "model option api"),
        ("azure/o3", Raw([{"type": "error", "error": {"code": "too_many_requests"}}]), RateLimitError, "rate limited"),
        ("gemini/gemini-3", gemini_error(400, "INVALID_ARGUMENT", "Please pass a valid API key"), HaltError, "the key"),
        ("vertex/claude-x", gemini_error(400, "FAILED_PRECONDITION", "Not servable in region."), HaltError, "location"),
        ("vertex/gemini-3", gemini_error(429, "RESOURCE_EXHAUSTED", "Resource exhausted."), RateLimitError, "limited"),
    ],
)  # fmt: skip
async def test_a_clouds_error_falls_in_the_class_that_decides_what_happens_next(on, model, label, answer, kind, said):
    model.replies(answer)
    provider = on(label).provider
    await provider.open()
    with pytest.raises(kind, match=said) as raised:
        await provider.complete(ask())
    assert "planted" not in str(raised.value)


async def test_an_expired_token_pauses_the_run_though_earlier_calls_were_answered(on, model):
    model.replies(answer_at("/invoke"), aws_error(403, "AccessDeniedException", "Bearer Token has expired"))
    await (client := on(CLAUDE)).complete(ask())
    with pytest.raises(HaltError, match="refused the key"):
        await client.complete(ask())


GUARDED = {"amazon-bedrock-guardrailAction": "INTERVENED"}


@pytest.mark.parametrize(
    ("label", "answer"),
    [
        ("azure/mine", error(400, "The response was filtered.", code="content_filter")),
        ("vertex/gemini-3", Raw({"choices": [{"finish_reason": "content_filter"}]})),
        (CLAUDE, Raw(messages_body("Sorry, blocked.") | GUARDED)),
        (CLAUDE, aws_stream(*(aws_chunk(each | GUARDED) for each in events_for({}, messages_body("Sorry, blocked."))))),
    ],
)
async def test_a_content_filter_is_a_refusal_and_its_words_are_not_the_models(on, model, label, answer):
    model.replies(answer)
    reply = await on(label).complete(ask())
    assert (reply.stop_reason, reply.message.content, "blocked it" in reply.refusal) == ("refusal", "", True)


@pytest.mark.parametrize(
    ("label", "dollars"),
    [
        ("gemini/models/gemini-2.0-flash", 0.1),
        ("vertex/claude-haiku-4-5@20251001", 1.0),
        ("bedrock/global.anthropic.claude-haiku-4-5-20251001-v1:0", 1.0),
        ("bedrock/us.anthropic.claude-haiku-4-5-20251001-v1:0", 1.1),
        ("bedrock/arn:aws:bedrock:us-east-1:1:custom-model/amazon.nova-pro-v1:0/mine", None),
        ("azure/gpt-4o", 2.5),
        ("azure/o4-mini-tuned", None),
        ("azure/gpt-4o-cheap", None),
        ("azure/production", None),
    ],
)
def test_a_price_is_the_clouds_own_and_is_not_guessed_from_a_deployments_name(label, dollars):
    provider, _, name = label.partition("/")
    pricer = pricer_for(ModelSpec(provider=provider, model=name))
    assert (pricer and round(pricer(Usage(input=1000, output=0)).known * 1000, 6)) == dollars


@pytest.mark.parametrize(("served", "dollars"), [("gpt-4o-2024-08-06", 2.5), ("gpt-4o-mini", 0.15), ("other", None)])
async def test_a_deployment_is_priced_as_the_model_that_answered(on, model, served, dollars):
    model.replies(Raw(chat("5", usage=(1000, 0)).body, headers={"x-ms-served-model": served}))
    reply = await on("azure/gpt-4o").complete(ask())
    assert (round(reply.cost.known * 1000, 6) if reply.cost.complete else None, reply.served_by) == (dollars, served)
