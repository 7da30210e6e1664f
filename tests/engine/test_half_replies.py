import pytest

from evalhub.engine.core.errors import TransientError
from tests.support.scripted import Raw
from tests.support.values import ask


@pytest.mark.parametrize("provider", ["openai-compatible", "openai", "anthropic"])
@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(("breaks_off", "said"), [("close", "broke"), ("hang", "sent nothing")])
async def test_half_a_reply_is_a_passing_failure(connect, model, provider, stream, breaks_off, said):
    model.replies(Raw([{"type": "ping"}] * 3 if stream else {"padding": "x" * 100}, breaks_off=breaks_off))
    client = connect(provider, {"options": {"stream": stream}}, timeout=60 if breaks_off == "close" else 0.5)
    await client.provider.open()
    with pytest.raises(TransientError, match=said):
        await client.provider.complete(ask())


async def test_a_connection_that_closes_before_any_reply_is_not_called_a_timeout(connect, model):
    def hang_up(call):
        raise ConnectionResetError

    model.script = hang_up
    client = connect("openai-compatible")
    await client.provider.open()
    with pytest.raises(TransientError, match="broke"):
        await client.provider.complete(ask())
