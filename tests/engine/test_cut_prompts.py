import pytest

from evalhub.engine.core.errors import ContextOverflowError
from tests.support.scripted import chat
from tests.support.values import ask

LONG = "The quick brown fox jumps over the lazy dog. " * 800  # 36,000 characters, about 8,000 tokens


@pytest.mark.parametrize("counted", [2048, 2050, 4096])
async def test_a_reply_to_a_prompt_that_the_server_cut_is_a_context_overflow(connect, model, counted):
    model.replies(chat("Made up.", usage=(counted, 3)))
    with pytest.raises(ContextOverflowError, match=f"read only {counted:,} tokens"):
        await connect().complete(ask(LONG))


@pytest.mark.parametrize(
    ("text", "counted"), [(LONG, 8192), (LONG, 5000), (LONG, 64), ("a" + " " * 30_000, 1024)], ids=range(4)
)
async def test_a_count_that_fits_the_text_or_is_no_windows_size_is_believed(connect, model, text, counted):
    model.replies(chat("Read.", usage=(counted, 3)))
    assert (await connect().complete(ask(text))).message.content == "Read."
