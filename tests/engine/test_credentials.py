import random
import string

import pytest

from evalhub.engine.core.credentials import holds_key, is_variable_name, without_keys
from evalhub.engine.core.errors import HaltError, InputError
from evalhub.engine.core.programs import restricted_environment
from evalhub.engine.worlds.supplied import McpTools
from tests.support.scripted import error

MIXED, HEX = string.ascii_letters + string.digits, "0123456789abcdef"
FORMATS = [
    *(("gsk_", MIXED, 52), ("hf_", string.ascii_letters, 34), ("AIzaSy", MIXED + "_", 33), ("", MIXED, 32)),
    *(("fw_", MIXED, 24), ("sk_live_", MIXED, 24), ("", HEX, 32), ("", HEX.upper(), 32), ("KEY", HEX.upper(), 32)),
    *(("AKIA", string.ascii_uppercase + "234567", 16), ("secret_key_", MIXED, 20), ("", string.ascii_lowercase, 24)),
]


@pytest.mark.parametrize(("prefix", "alphabet", "length"), FORMATS)
def test_no_key_of_a_format_without_hyphens_passes_as_a_variables_name(prefix, alphabet, length):
    draw = random.Random(0)
    keys = (prefix + "".join(draw.choices(alphabet, k=length)) for _ in range(300))
    assert [key for key in keys if is_variable_name(key)] == []


def test_ordinary_names_pass_whether_or_not_they_are_set_here(monkeypatch):
    monkeypatch.setenv("groq", "anything")
    names = "MY_KEY GROQ K8S_LLAMA31_405B_TOKEN AZURE_OPENAI_EASTUS2_API_KEY OPENROUTERAPIKEY my_gateway_key myKey groq"
    assert [name for name in names.split() if not is_variable_name(name)] == []


@pytest.mark.parametrize(
    "value",
    [
        {"api_key": "abc"},
        {"data_sources": [{"authentication": {"type": "api_key", "key": "0f3c9a7be21d"}}]},
        {"extra_headers": {"X-Api-Key": "abc"}},
        {"headers": {"Authorization": "Basic dXNlcg=="}},
        {"aws_secret_access_key": "abc"},
        {"user": "sk-proj-a1B2c3D4e5F6g7H8"},
        {"note": "planted in the environment"},
        {"config": '{"apiKey": "abc"}'},
        {"callback": "https://me:hunter@host.example/"},
        "https://host.example/mcp?tavilyApiKey=abc",
        "https://host.example/mcp?a=1&token=0f3c9a7be21d",
        "env OPENAI_API_KEY=abc python agent.py",
        "python agent.py --api-key abc",
        "mcp-remote --header 'Authorization: Bearer abc'",
    ],
)
def test_a_key_is_found_by_its_fields_name_its_format_or_the_environment(value, monkeypatch):
    monkeypatch.setenv("SOME_TOKEN", "planted in the environment")
    assert holds_key(value)


@pytest.mark.parametrize(
    "value",
    [
        {"max_tokens": 5, "eos_token": "<|endoftext|>", "stop_token_ids": [2], "prompt_cache_key": "suite-2025-10-01"},
        {"guided_json": {"properties": {"password": {"type": "string"}, "api_key": {"type": "string"}}}},
        {"metadata": [{"key": "experiment", "value": "task-decomposition-v2-baseline"}], "secret": "crane"},
        {"chat_template_kwargs": {"enable_thinking": False}, "api_key_env": "MY_KEY"},
        "https://gateway.example/v1/0123456789abcdef0123456789abcdef/team/openai",
        "https://host.example:8443/mcp?apiKey=${MCP_KEY}",
        "python agent.py --max-tokens 100000000 --api-key-env MY_KEY --key-file keys/a1.pem",
        "local/hf_models/sk-learn-tutorial-model",
    ],
)
def test_ordinary_settings_hold_no_key(value):
    assert not holds_key(value)


def test_a_programs_environment_has_only_what_is_allowed_or_named(monkeypatch):
    for name in ("OPENAI_API_KEY", "DATABASE_URL", "HTTPS_PROXY", "ODDLY_NAMED", "WANTED"):
        monkeypatch.setenv(name, "private")
    given = restricted_environment(["WANTED"])
    assert ([name for name, value in given.items() if value == "private"], "PATH" in given) == (["WANTED"], True)
    with pytest.raises(InputError, match="--pass-env names ABSENT, which is not set"):
        restricted_environment(["ABSENT"])
    with pytest.raises(InputError, match="and not the key") as raised:
        restricted_environment(["WANTED=planted"])
    assert "planted" not in str(raised.value)


def test_only_long_values_of_variables_named_like_keys_are_hidden(monkeypatch):
    for name, value in (("A_KEY", "0123456789ab"), ("B_KEY", "none"), ("SSH_KEY", "/home/me/.ssh/id")):
        monkeypatch.setenv(name, value)
    assert without_keys("0123456789ab none /home/me/.ssh/id") == "[key] none /home/me/.ssh/id"


async def test_an_mcp_address_takes_its_key_from_a_variable(model, monkeypatch):
    monkeypatch.setenv("MCP_ACCESS", "planted0123456789")
    model.script = lambda call: error(401, call.path)
    with pytest.raises(HaltError, match="cannot be used") as raised:
        await McpTools(model.url + "?key=${MCP_ACCESS}", 5).open(None)
    assert (model.calls[0].path, "planted" in str(raised.value)) == ("/v1?key=planted0123456789", False)
