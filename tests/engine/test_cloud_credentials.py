"""The clouds' keys and sign-ins: which address gets them, how they are renewed, and what is said without them."""

import asyncio
import json
import re
import sys
import time

import pytest
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials

from evalhub.engine.core.credentials import holds_key, without_keys
from evalhub.engine.core.errors import HaltError, InputError
from evalhub.engine.providers.clouds.provider import CloudProvider
from evalhub.engine.providers.keys import with_gateway
from evalhub.engine.providers.spec import ModelSpec
from tests.support.clouds import AWS_KEYS, answer_at, aws_error, only_loopback, root_of, service_account  # noqa: F401
from tests.support.scripted import Raw, gemini_error
from tests.support.values import ask

AZURE = {"AZURE_OPENAI_ENDPOINT": "https://team.openai.azure.com", "AZURE_OPENAI_API_KEY": "key"}
BEDROCK = {"AWS_REGION": "us-east-1", "AWS_BEARER_TOKEN_BEDROCK": "key"}


def provider_of(label, **fields):
    cloud, _, name = label.partition("/")
    return CloudProvider(with_gateway(ModelSpec(provider=cloud, model=name, **fields)), 1)


def signature_of(call, service):
    """The signature that AWS would expect of a request as it arrived."""
    names = re.search("SignedHeaders=([^,]+)", call.headers["authorization"])[1].split(";")
    body = json.dumps(call.body, separators=(",", ":"))
    request = AWSRequest("POST", f"http://127.0.0.1{call.path}", {name: call.headers[name] for name in names}, body)
    request.context["timestamp"] = call.headers["x-amz-date"]
    signer = SigV4Auth(Credentials(*AWS_KEYS.values()), service, "eu-west-1")
    return signer.signature(signer.string_to_sign(request, signer.canonical_request(request)), request)


@pytest.fixture(autouse=True)
def answering(model):
    model.script = lambda call: answer_at(call.path)


@pytest.mark.parametrize(
    ("label", "variables", "url", "gets"),
    [
        ("gemini/m", {"GOOGLE_API_KEY": "key"}, "", "GOOGLE_API_KEY"),
        ("gemini/m", {"GEMINI_API_KEY": "key"}, "http://localhost:4000", "GEMINI_API_KEY"),
        ("gemini/m", {}, "http://localhost:4000", ""),
        ("gemini/m", {"GEMINI_API_KEY": "key"}, "https://generativelanguage.googleapis.com.example", ""),
        ("gemini/m", {"GEMINI_API_KEY": "key"}, "http://generativelanguage.googleapis.com", ""),
        ("gemini/m", {"GEMINI_API_KEY": "key", "GOOGLE_GEMINI_BASE_URL": "https://g.example"}, "http://localhost", ""),
        ("azure/m", AZURE, "https://team.cognitiveservices.azure.com", "AZURE_OPENAI_API_KEY"),
        ("azure/m", AZURE, "http://localhost:4000", "AZURE_OPENAI_API_KEY"),
        ("azure/m", AZURE, "https://team.azure-api.net", ""),
        ("azure/claude", AZURE | {"ANTHROPIC_FOUNDRY_RESOURCE": "b", "ANTHROPIC_FOUNDRY_API_KEY": "key"}, "", "ANTHROPIC_FOUNDRY_API_KEY"),  # noqa: E501
        ("bedrock/m", BEDROCK, "https://bedrock-runtime.eu-west-1.amazonaws.com", "AWS_BEARER_TOKEN_BEDROCK"),
        ("bedrock/m", BEDROCK | AWS_KEYS, "https://bedrock-runtime.s3-us-west-2.amazonaws.com", ""),
        ("vertex/gemini", {}, "https://aiplatform.storage.googleapis.com/v1", ""),
    ],
)  # fmt: skip
def test_a_usual_credential_goes_to_its_own_address_alone(setenv, label, variables, url, gets):
    setenv(**variables)
    credential = provider_of(label, base_url=url).cloud.credential()
    assert (credential.variable, credential.login) == (gets, None)


@pytest.mark.parametrize(
    ("label", "variables", "fields", "said"),
    [
        ("gemini/m", {}, {}, "GEMINI_API_KEY is not set"),
        ("azure/m", {}, {}, "Set AZURE_OPENAI_ENDPOINT"),
        ("azure/m", AZURE | {"AZURE_OPENAI_API_KEY": ""}, {}, r'AZURE_OPENAI_API_KEY, or .* "\.\[azure\]"'),
        ("azure/m", AZURE, {"base_url": "https://other.openai.azure.com"}, "is not sent to https://other"),
        ("azure/m", AZURE, {"base_url": "https://g.example", "base_url_env": "AZURE_OPENAI_ENDPOINT"}, "started on"),
        ("azure/claude", {"ANTHROPIC_FOUNDRY_RESOURCE": "x.example/"}, {}, "ANTHROPIC_FOUNDRY_RESOURCE should be"),
        ("bedrock/m", {}, {}, "Set AWS_REGION"),
        ("bedrock/m", {"AWS_REGION": "x.example/"}, {}, "AWS_REGION should be"),
        ("bedrock/m", {"AWS_REGION": "us-east-1"}, {}, r'AWS_BEARER_TOKEN_BEDROCK, or .* "\.\[bedrock\]"'),
        ("vertex/gemini", {}, {}, "Set GOOGLE_CLOUD_PROJECT"),
        ("vertex/gemini", {"GOOGLE_CLOUD_PROJECT": "p", "CLOUD_ML_REGION": "x.example/"}, {}, "CLOUD_ML_REGION should"),
        ("vertex/gemini", {"GOOGLE_CLOUD_PROJECT": "p"}, {}, r'pip install "\.\[vertex\]"'),
    ],
)  # fmt: skip
def test_what_is_missing_is_named_before_any_call(setenv, monkeypatch, label, variables, fields, said):
    for package in ("azure.identity", "boto3", "botocore.session", "google.auth"):
        monkeypatch.setitem(sys.modules, package, None)
    setenv(**variables)
    with pytest.raises(InputError, match=said):
        provider_of(label, **fields).check_ready()


def test_a_chain_that_finds_nothing_says_how_to_sign_in(setenv, monkeypatch):
    from google.auth.exceptions import DefaultCredentialsError

    def no_default(**_):
        raise DefaultCredentialsError("planted")

    monkeypatch.setattr("google.auth.default", no_default)
    monkeypatch.setattr("boto3.Session.get_credentials", lambda session: None)
    setenv(AWS_REGION="us-east-1", GOOGLE_CLOUD_PROJECT="lab")
    for label, said in (("bedrock/m", "aws sso login"), ("vertex/gemini", "gcloud auth application-default login")):
        with pytest.raises(InputError, match=said) as raised:
            provider_of(label).check_ready()
        assert "planted" not in str(raised.value)


@pytest.mark.parametrize(
    ("name", "service"),
    [
        ("us.anthropic.claude-x", "bedrock"),
        ("arn:aws:bedrock:eu-west-1:1:inference-profile/eu.anthropic.claude-x", "bedrock"),
        ("anthropic.claude-x", "bedrock-mantle"),
        ("openai.gpt-5.5", "bedrock-mantle"),
        ("us.xai.grok", "bedrock"),
    ],
)
async def test_aws_keys_sign_each_request_and_are_kept_out_of_errors(connect, model, setenv, name, service):
    setenv(**AWS_KEYS, AWS_DEFAULT_REGION="eu-west-1", AWS_BEARER_TOKEN_BEDROCK="")
    client = connect("bedrock", {"model": name, "base_url": root_of(model), "options": {"headers": {"X-Team": "a"}}})
    assert (await client.complete(ask())).message.content == "5"
    headers = model.calls[0].headers
    assert headers["authorization"].startswith("AWS4-HMAC-SHA256 Credential=AKIDPLANTED/")
    assert f"/eu-west-1/{service}/aws4_request" in headers["authorization"]
    assert headers["authorization"].endswith(f"Signature={signature_of(model.calls[0], service)}")
    assert (headers["x-amz-security-token"], headers["x-team"]) == ("planted-session", "a")
    model.script = lambda call: aws_error(403, "InvalidSignatureException", str(list(AWS_KEYS.values())))
    with pytest.raises(HaltError, match="It came from AWS credentials") as raised:
        await client.complete(ask())
    assert ("planted" in str(raised.value).lower(), len(model.calls)) == (False, 2)


async def test_a_profiles_region_is_used_and_its_keys_are_read_again_when_they_expire(connect, model, setenv, tmp_path):
    def write(key):
        keys = f"aws_access_key_id = {key}\naws_secret_access_key = secret"
        (tmp_path / "config").write_text(f"[profile lab]\nregion = eu-north-1\n{keys}\n")

    write("OLD")
    setenv(AWS_CONFIG_FILE=str(tmp_path / "config"), AWS_PROFILE="lab")
    assert provider_of("bedrock/us.anthropic.claude-x").base_url == "https://bedrock-runtime.eu-north-1.amazonaws.com"
    await (client := connect("bedrock", {"model": "us.anthropic.claude-x"})).complete(ask())
    write("NEW")
    expired = aws_error(403, "ExpiredTokenException", "The security token included in the request is expired")
    model.script = lambda call: expired if "=OLD/" in call.headers["authorization"] else answer_at(call.path)
    replies = await asyncio.gather(*(client.complete(ask()) for _ in range(3)))
    assert [reply.message.content for reply in replies] == ["5"] * 3


@pytest.mark.parametrize("name", ["gemini-3", "claude-x"])
async def test_googles_token_is_renewed_near_its_expiry_or_when_refused(connect, model, judge, setenv, tmp_path, name):
    def tokens_seen():
        return [call.headers["authorization"].removeprefix("Bearer planted-") for call in model.calls]

    lifetime = 60
    judge.script = lambda call: Raw({"access_token": f"planted-{len(judge.calls)}", "expires_in": lifetime})
    setenv(GOOGLE_APPLICATION_CREDENTIALS=service_account(tmp_path, judge))
    client = connect("vertex", {"model": name, "base_url": root_of(model)}, max_retries=1)
    await client.complete(ask())
    assert model.calls[0].path.startswith("/v1/projects/from-the-file/locations/global/")
    lifetime, issued = 3600, len(judge.calls)
    await asyncio.gather(*(client.complete(ask()) for _ in range(3)))
    assert tokens_seen() == [str(issued), *[str(issued + 1)] * 3]
    model.replies(gemini_error(401, "UNAUTHENTICATED", "Revoked."), answer_at(model.calls[0].path))
    await client.complete(ask())
    assert tokens_seen()[4:] == [str(issued + 1), str(issued + 2)]
    model.replies(gemini_error(401, "UNAUTHENTICATED", "Revoked."))
    judge.replies(Raw({"error": "invalid_grant", "error_description": "planted"}, 400))
    with pytest.raises(HaltError, match=r"could not be renewed \(RefreshError\).*gcloud auth") as raised:
        await client.complete(ask())
    assert "planted" not in str(raised.value)


@pytest.mark.parametrize("name", ["mine", "claude-x"])
async def test_without_a_key_azure_gets_an_entra_token_that_is_renewed(connect, model, setenv, monkeypatch, name):
    from azure.core.credentials import AccessToken

    class Chain:
        issued = 0

        def get_token(self, scope, **_):
            assert scope == "https://cognitiveservices.azure.com/.default"
            Chain.issued += 1
            return AccessToken(f"entra-{Chain.issued}", int(time.time()) - 1)

    monkeypatch.setattr("azure.identity.DefaultAzureCredential", Chain)
    setenv(AZURE_OPENAI_ENDPOINT=root_of(model), ANTHROPIC_API_KEY="private")
    client = connect("azure", {"model": name, "base_url": ""})
    for _ in range(2):
        await client.complete(ask())
        headers = model.calls[-1].headers
        assert headers["authorization"] == f"Bearer entra-{Chain.issued}"
        assert not headers.keys() & {"api-key", "x-api-key"}
    assert model.calls[0].headers["authorization"] != model.calls[1].headers["authorization"]


def test_the_clouds_keys_are_recognised_in_settings_and_in_what_programs_print(setenv):
    setenv(AWS_BEARER_TOKEN_BEDROCK="0123456789abcdef", AWS_SECRET_ACCESS_KEY="/starts/like/a/path")
    assert without_keys("0123456789abcdef /starts/like/a/path") == "[key] [key]"
    assert all(holds_key(start + "a1" * 20) for start in ("ya29.", "ABSK", "bedrock-api-key-"))
