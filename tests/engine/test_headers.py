"""Extra headers for gateways."""

import pytest

from evalhub.engine.core.errors import HaltError, InputError
from evalhub.engine.providers.keys import refuse_pasted_keys
from evalhub.engine.providers.spec import ModelSpec
from tests.support.scripted import error
from tests.support.values import ask


def spec_with(headers):
    fields = {"provider": "openai", "model": "m", "options": {"headers": headers}}
    refuse_pasted_keys(fields)
    return ModelSpec.parse(fields)


@pytest.mark.parametrize("provider", ["openai-compatible", "openai", "anthropic", "gemini", "azure"])
async def test_headers_are_sent_with_their_variables_filled_in_and_kept_out_of_errors(connect, model, setenv, provider):
    setenv(GATE="planted-123\n")
    headers = {"X-Team": "costs $$5", "Helicone-Auth": "Bearer $GATE", "authorization": "Basic ${GATE}"}
    model.replies(error(401, "Unknown: planted-123"))
    with pytest.raises(HaltError, match=r"Unknown: \[key\]"):
        await connect(provider, {"api_key_env": "HOME", "options": spec_with(headers).options}).complete(ask())
    sent = [model.calls[0].headers[name.lower()] for name in headers]
    assert sent == ["costs $5", "Bearer planted-123", "Basic planted-123"]


@pytest.mark.parametrize(
    ("headers", "said"),
    [
        ({"Helicone-Auth": "Bearer planted"}, "holds a key"),
        ({"api-key": "planted"}, "holds a key"),
        ({"Cookie": "a=$GATE; session=planted123"}, "holds a key"),
        ({"X-Route": "sk-planted0123456789abcdef"}, "holds a key"),
        ({"X-Route": "$planted9f8a7b6c5d4e3f2a1"}, "holds a key"),
        ({"X-Route": "planted-in-the-environment"}, "holds a key"),
        ({"X-Team": "planted\r\nHost: other"}, "one line"),
        ({"X-Team": "planted\u00e9"}, "ASCII"),
        ({"X-Team": ""}, "one line"),
        ({"X-Team": "planted $"}, r"Write \$\$"),
        ({"X-Team\nplanted": "a"}, "name should be"),
        ({"Host": "planted"}, "cannot be given"),
        ({"X-Team": "a", "x-team": "b"}, "twice"),
        ("planted", "valid dictionary"),
    ],
)
def test_a_pasted_key_or_a_header_that_cannot_be_sent_is_refused_and_not_repeated(setenv, headers, said):
    setenv(GATE_KEY="planted-in-the-environment")
    with pytest.raises(InputError, match=said) as raised:
        spec_with(headers)
    assert "planted" not in str(raised.value)


@pytest.mark.parametrize(("value", "said"), [("", "variable GATE is not set"), ("a\nb", "GATE has a line break")])
def test_a_headers_variable_is_checked_before_any_call(connect, setenv, value, said):
    setenv(GATE=value)
    with pytest.raises(InputError, match=said):
        connect(spec={"options": {"headers": {"X-Gate": "$GATE"}}}).provider.check_ready()
