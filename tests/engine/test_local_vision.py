"""A tiny vision model with random weights, held to what transformers gives for the same prompt."""

import asyncio
import json
import math
from importlib.util import find_spec

import pytest

from evalhub.engine.core.errors import ContextOverflowError, HaltError
from evalhub.engine.core.images import Image
from evalhub.engine.core.messages import Message
from evalhub.engine.providers.client import ModelClient
from evalhub.engine.providers.local.batcher import shared_batcher
from evalhub.engine.providers.provider import Request
from evalhub.engine.providers.spec import ModelSpec, Params
from tests.support.needs import need
from tests.support.pictures import BLUE, RED, picture, seen

WORDS = ["?", "<end>", "user", "assistant", "Yes", "No", *"abcdefghijklmnopqrst", "<global-img>"]
TEMPLATE = (  # like many, it takes only lists of parts
    "{% for m in messages %}{{ m.role }} {% for p in m.content %}"
    "{{ '<image>' if p.type == 'image' else p.text }} {% endfor %}<end> {% endfor %}assistant"
)


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """The model's folder, and its processor and network. An image is tiles of 16 pixels, each of 4 tokens."""
    need(find_spec("torch") and find_spec("transformers"), 'the "local" extra')
    import torch
    import transformers
    from tokenizers import Tokenizer, models, pre_tokenizers

    words = Tokenizer(models.WordLevel({word: n for n, word in enumerate(WORDS)}, unk_token="?"))
    words.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=words, eos_token="<end>", pad_token="<end>")
    tiles = transformers.Idefics3ImageProcessorPil(size={"longest_edge": 32}, max_image_size={"longest_edge": 16})
    processor = transformers.Idefics3Processor(tiles, tokenizer, image_seq_len=4, chat_template=TEMPLATE)
    sizes = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    sizes["initializer_range"] = 0.5
    text = {"model_type": "llama", "vocab_size": len(WORDS) + 3, "max_position_embeddings": 100, "eos_token_id": 1}
    config = transformers.Idefics3Config(
        vision_config=sizes | {"image_size": 16, "patch_size": 4},
        text_config=sizes | text,
        image_token_id=processor.image_token_id,
        pad_token_id=1,
        initializer_range=0.5,
    )
    torch.manual_seed(1)
    network, folder = transformers.Idefics3ForConditionalGeneration(config).eval(), tmp_path_factory.mktemp("vision")
    network.save_pretrained(folder)
    processor.save_pretrained(folder)
    return folder, processor, network


def client_of(folder, **options):
    return ModelClient(ModelSpec.parse({"provider": "local", "model": str(folder), "options": options}))


def asking(*parts, sample=1, **params):
    parts = [Image.of(part) if isinstance(part, bytes) else part for part in parts]
    return Request([Message("user", parts=parts)], Params(**{"max_tokens": 8} | params), sample=sample)


def inputs_for(processor, *parts):
    content = [
        {"type": "image", "image": seen(p)} if isinstance(p, bytes) else {"type": "text", "text": p} for p in parts
    ]
    options = {"add_generation_prompt": True, "tokenize": True, "return_dict": True, "return_tensors": "pt"}
    return processor.apply_chat_template([{"role": "user", "content": content}], **options)


async def test_each_request_gets_what_transformers_gives_it_with_images_or_without(tiny):
    folder, processor, network = tiny
    asked = [(RED, "a b"), (BLUE, "a b"), ("a b",), ("a", RED, "b", BLUE), ("c d e",)]
    client = client_of(folder, image_detail="high")
    replies = await asyncio.gather(*(client.complete(asking(*parts)) for parts in asked))
    for parts, reply in zip(asked, replies, strict=True):
        inputs = inputs_for(processor, *parts)
        length = inputs["input_ids"].shape[1]
        tokens = network.generate(**inputs, max_new_tokens=8, do_sample=False, eos_token_id=1)[0, length:]
        assert reply.message.content == processor.decode([token for token in tokens.tolist() if token != 1])
        assert (reply.usage.input, reply.usage.output) == (length, len(tokens))
    assert len({reply.message.content for reply in replies[:3]}) == 3


async def test_a_small_picture_is_one_tile_and_a_large_one_is_still_cut_up(tiny):
    client, large = client_of(tiny[0]), picture("red", (300, 300))
    small, cut = [(await client.complete(asking(data, "a"))).usage.input for data in (RED, large)]
    assert small == len("user <fake> <global-img> 1 2 3 4 <fake> a <end> assistant".split())
    assert cut == inputs_for(tiny[1], large, "a")["input_ids"].shape[1] > 5 * 4


async def test_stop_text_seeds_and_the_context_apply(tiny):
    client = client_of(tiny[0])
    words = (await client.complete(asking(RED, "a b"))).message.content.split()
    stop = next(word for word in words if word != words[0])
    stopped = await client.complete(asking(RED, "a b", stop=[stop], logprobs=True))
    assert (stopped.message.content.split(), stopped.stop_reason) == (words[: words.index(stop)], "stop")
    assert len(stopped.logprobs) == stopped.usage.output == words.index(stop) + 1
    drawn = [(await client.complete(asking(RED, temperature=3, sample=n))).message.content for n in (1, 1, 2)]
    assert drawn[0] == drawn[1] != drawn[2]
    with pytest.raises(ContextOverflowError):
        await client.complete(asking(*[RED] * 15))
    assert (await client.complete(asking(RED, "a <image> b"))).usage.output


async def test_choices_and_continuations_are_weighed_with_the_image(tiny):
    folder, processor, network = tiny
    client, request = client_of(folder, image_detail="high"), asking(RED, "a")
    expected = network(**inputs_for(processor, RED, "a")).logits[0, -1].softmax(-1).tolist()
    request.continuation = "Yes No"
    [(_, first), _] = (await client.complete(request)).logprobs
    assert math.exp(first) == pytest.approx(expected[WORDS.index("Yes")], rel=1e-3)
    request.continuation, request.choices = "", ["Yes", "No"]
    assert (await client.complete(request)).chances == pytest.approx(expected[4:6], rel=1e-3)


async def test_a_cancelled_reply_stops_at_its_next_token(tiny):
    spec = client_of(tiny[0]).spec
    await client_of(tiny[0]).complete(asking(RED))
    [model] = (each for each in shared_batcher().models.values() if each.label == spec.label)
    steps = []

    def cancel(*_):
        steps.append(1)
        pending.abandoned = True

    hook = model.network.register_forward_hook(cancel)
    pending = shared_batcher().submit(spec, asking(RED, "a b"))
    await client_of(tiny[0]).complete(asking(RED, max_tokens=1))
    hook.remove()
    assert len(steps) == 2  # one of each


async def test_a_language_model_is_refused_by_its_config_without_being_loaded(tmp_path):
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "llama"}))
    with pytest.raises(HaltError, match="cannot see images: its config has no vision part"):
        await client_of(tmp_path).complete(asking(RED))


def test_a_processor_that_lacks_a_package_gives_the_command(tiny, monkeypatch):
    from evalhub.engine.providers.local import vision_prompt

    def lacking(*arguments, **options):
        raise ImportError("AutoVideoProcessor requires the Torchvision library but it was not found.")

    monkeypatch.setattr(vision_prompt.transformers.AutoProcessor, "from_pretrained", lacking)
    with pytest.raises(HaltError, match="Run: pip install torchvision"):
        vision_prompt.load_processor(client_of(tiny[0]).spec)
