import pytest

from evalhub.engine.providers.client import ModelClient
from evalhub.engine.providers.spec import ModelSpec


@pytest.fixture
async def connect(model):
    """Makes clients of the scripted model."""
    clients = []

    def make(provider="openai-compatible", spec=None, **options):
        fields = {"provider": provider, "model": "scripted", "base_url": model.url} | (spec or {})
        clients.append(ModelClient(ModelSpec.parse(fields), **options))
        return clients[-1]

    yield make
    for client in clients:
        await client.aclose()


@pytest.fixture(params=["streamed", "unstreamed", "stream ignored"])
def hosted(request, connect, model):
    """Like `connect`, once for each way in which a reply can arrive."""
    model.streams = request.param == "streamed"
    options = {"options": {"stream": False}} if request.param == "unstreamed" else {}
    return lambda provider="openai-compatible", spec=None, **more: connect(provider, options | (spec or {}), **more)
