"""Continuous batching and running out of memory, on tiny models with random weights that are loaded from folders."""

import asyncio
import json
from dataclasses import replace
from importlib.util import find_spec

import pytest

from evalhub.engine.core.errors import ContextOverflowError, ProviderError
from evalhub.engine.providers.client import ModelClient
from evalhub.engine.providers.local.batcher import Batcher, Pending
from evalhub.engine.providers.spec import ModelSpec
from tests.support.needs import need
from tests.support.values import ask, judged, transcript

SHAPE = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
SHAPE |= {"num_key_value_heads": 1, "head_dim": 16, "max_position_embeddings": 4096, "initializer_range": 0.3}
LONG_ROPE = {"rope_type": "longrope", "short_factor": [1.0] * 8, "long_factor": [4.0] * 8, "factor": 4.0}
KINDS = {
    "plain": ("llama", {}),
    "sliding window": ("mistral", {"sliding_window": 12}),
    "recurrent": ("lfm2", {"layer_types": ["conv", "full_attention"]}),
    "no positions": ("mamba", {"tie_word_embeddings": False}),
    "long rope": ("llama", {"rope_parameters": LONG_ROPE | {"original_max_position_embeddings": 64}}),
}
# Long prompts join short ones and the reverse, and the first reply outgrows the cache's spare columns.
MIXED = [
    ask(("The quick brown fox. " * 5)[start : start + length], max_tokens=limit, logprobs=True)
    for start, (length, limit) in enumerate([(3, 45), (9, 2), (5, 7), (80, 6), (1, 1), (20, 12), (70, 3), (2, 20)])
]
CITY = {"properties": {"city": {"enum": ["Paris", "Rome"]}}, "required": ["city"], "additionalProperties": False}
CITY |= {"type": "object"}
VARIED = [
    ask("A boat", temperature=1.2, top_p=0.9, max_tokens=14, logprobs=True),
    ask("A boat", temperature=1.2, top_p=0.9, max_tokens=14, sample=2),
    ask("A city", temperature=1.0, json_schema=CITY, max_tokens=30),
    ask("A river", max_tokens=12),
]
CHOICE, SCORE = replace(ask("Is it?"), choices=["Yes", "No"]), replace(ask("Is it?"), continuation="It is.")


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    need(find_spec("torch") and find_spec("transformers"), 'the "local" extra')
    import tokenizers
    import torch
    import transformers

    letters = tokenizers.pre_tokenizers.ByteLevel
    tokens = ["<end>", *sorted(letters.alphabet()), "Ye", "No"]
    core = tokenizers.Tokenizer(tokenizers.models.BPE({t: n for n, t in enumerate(tokens)}, [("Y", "e"), ("N", "o")]))
    core.pre_tokenizer, core.decoder = letters(add_prefix_space=False), tokenizers.decoders.ByteLevel()
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=core, eos_token="<end>")
    root = tmp_path_factory.mktemp("models")

    def save(kind="plain"):
        if not (root / kind).exists():
            torch.manual_seed(0)
            name, options = KINDS[kind]
            config = transformers.AutoConfig.for_model(name, vocab_size=len(tokens), eos_token_id=0, **SHAPE, **options)
            network = transformers.AutoModelForCausalLM.from_config(config)
            network.lm_head.weight.data[0] = 0  # so that a greedy reply runs to its limit
            network.save_pretrained(root / kind)
            tokenizer.save_pretrained(root / kind)
        return ModelSpec(provider="local", model=str(root / kind))

    return save


class Watched:
    """A model that records the rows of each forward pass, and first calls `trouble` with its rows and columns."""

    def __init__(self, spec):
        from evalhub.engine.providers.local.model import LocalModel

        self.spec, self.model, self.rows = spec, LocalModel(spec), []
        self.trouble = lambda rows, columns: None
        # After the first layer, so that a failure leaves the cache half written.
        self.model.network.base_model.layers[1].register_forward_pre_hook(self._make_trouble)
        self.model.network.register_forward_pre_hook(self._record, with_kwargs=True)
        self.answer([ask(max_tokens=1)])

    def _record(self, network, args, inputs):
        self._shape = (
            inputs["input_ids"].shape if inputs.get("attention_mask") is None else inputs["attention_mask"].shape
        )
        self.rows.append(self._shape[0])

    def _make_trouble(self, layer, args):
        self.trouble(*self._shape)

    def answer(self, requests, late=(), after=3):
        """Each request's reply or error. The late ones arrive after some forward passes."""
        self.rows.clear()
        self.pending = [Pending(self.spec, request) for request in [*requests, *late]]
        coming = [self.pending[len(requests) :]]
        self.model.answer(
            self.pending[: len(requests)], lambda: coming.pop() if coming and len(self.rows) >= after else []
        )
        return [None if p.abandoned else p.future.exception(0) or p.future.result() for p in self.pending]

    def alone(self, requests):
        return [self.answer([request])[0] for request in requests]


@pytest.fixture
def load(saved, monkeypatch):
    monkeypatch.setenv("EVALHUB_LOCAL_BATCH_SIZE", "4")
    return lambda kind="plain": Watched(saved(kind))


@pytest.fixture
def batcher(monkeypatch):
    own = Batcher()
    monkeypatch.setattr("evalhub.engine.providers.local.provider.shared_batcher", lambda: own)
    return own


def said(replies):
    return [(reply.message.content, reply.stop_reason, reply.usage) for reply in replies]


def logprobs(reply):
    return [logprob for _, logprob in reply.logprobs]


def fail_when(condition, allocator="gpu"):
    import torch

    def trouble(rows, columns):
        if condition(rows, columns):
            if allocator == "cpu":
                torch.empty(2**60, dtype=torch.uint8)  # more than can be addressed, so it is refused at once
            raise torch.OutOfMemoryError("Tried to allocate 2.00 GiB")

    return trouble


@pytest.mark.parametrize("kind", KINDS)
def test_each_request_gets_what_transformers_gives_it_alone(load, kind):
    tiny = load(kind)
    replies = tiny.answer(MIXED[:3], late=MIXED[3:])
    assert max(tiny.rows) in ((1,) if kind == "no positions" else (3, 4))
    for request, reply in zip(MIXED, replies, strict=True):
        prompt = tiny.model.tokenizer(request.messages[0].content, return_tensors="pt")["input_ids"]
        written = tiny.model.network.generate(
            prompt, max_new_tokens=request.params.max_tokens, return_dict_in_generate=True, output_logits=True
        )
        tokens = written.sequences[0, prompt.shape[1] :]
        assert [piece for piece, _ in reply.logprobs] == [tiny.model.tokenizer.decode([token]) for token in tokens]
        expected = [float(logits.log_softmax(-1).max()) for logits in written.logits]
        assert logprobs(reply) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(("kind", "joins"), [("plain", True), ("sliding window", True), ("recurrent", False)])
def test_short_requests_pass_through_a_long_one_s_batch_if_the_cache_can_be_merged(load, kind, joins):
    tiny = load(kind)
    long, *short = tiny.answer([ask("a", max_tokens=30)], late=[ask("b", max_tokens=3)] * 6)
    assert [reply.usage.output for reply in (long, *short)] == [30] + [3] * 6
    # 30 passes for the long one. Two groups of short ones each add a pass for their prompts, or all three of theirs.
    assert len(tiny.rows) == (32 if joins else 36)


def test_a_request_keeps_its_own_random_stream_and_grammar_in_any_batch(load):
    tiny = load()
    replies = tiny.answer(VARIED[:1], late=VARIED[1:])
    assert said(replies) == said(tiny.alone(VARIED))
    assert replies[0].message != replies[1].message
    assert json.loads(replies[2].message.content) in ({"city": "Paris"}, {"city": "Rome"})


def test_choices_and_scores_are_answered_between_steps(load):
    tiny = load()
    long, choice, score = tiny.alone([MIXED[0], CHOICE, SCORE])
    done = []
    tiny.trouble = lambda *_: done.append(all(pending.future.done() for pending in tiny.pending[1:]))
    replies = tiny.answer(MIXED[:1], late=[CHOICE, SCORE])
    assert done.index(True) == 5
    assert said(replies[:1]) == said([long])
    assert (replies[1].chances, replies[1].usage.input) == (pytest.approx(choice.chances, rel=1e-3), 1)
    assert logprobs(replies[2]) == pytest.approx(logprobs(score))


def test_given_text_gets_the_logprobs_that_it_had_when_it_was_written(load):
    tiny = load()
    [written] = tiny.answer([ask("A city", json_schema=CITY, max_tokens=12, logprobs=True)])
    [scored] = tiny.answer([replace(ask("A city"), continuation=written.message.content)])
    assert logprobs(scored) == pytest.approx(logprobs(written), abs=1e-3)
    assert scored.usage.output == 0


def test_an_abandoned_request_gives_up_its_place_whether_running_or_waiting(load):
    tiny = load()
    [alone] = tiny.alone([ask("b", max_tokens=5)])

    def abandon(rows, columns):
        for pending in tiny.pending[:5]:
            pending.abandoned = len(tiny.rows) >= 2

    tiny.trouble = abandon
    replies = tiny.answer([ask("a", max_tokens=200)] * 5 + [ask("b", max_tokens=5)])
    assert tiny.rows == [4, 4, 1, 1, 1, 1, 1]
    assert said(replies[5:]) == said([alone])


def test_a_prompt_that_is_too_long_does_not_fail_its_batch(load):
    long, short = load().answer([ask("word " * 900), ask(max_tokens=2)])
    assert isinstance(long, ContextOverflowError)
    assert short.usage.output == 2


@pytest.mark.parametrize("allocator", ["gpu", "cpu"])
@pytest.mark.parametrize("cells", [27, 45], ids=["in the prompts", "while writing"])
def test_running_out_of_memory_shrinks_the_batch_and_changes_no_reply(load, allocator, cells):
    tiny = load()
    expected = tiny.alone(VARIED)
    tiny.trouble = fail_when(lambda rows, columns: rows * columns > cells, allocator)
    replies = tiny.answer(VARIED)
    assert said(replies) == said(expected)
    assert logprobs(replies[0]) == pytest.approx(logprobs(expected[0]), abs=1e-3)
    assert "its batch was made smaller" in replies[0].notes[0]


def test_a_smaller_batch_is_remembered_and_slowly_regained(load):
    tiny, requests = load(), [ask("a", max_tokens=1)] * 4
    tiny.trouble = fail_when(lambda rows, columns: len(tiny.rows) == 1 and rows == 4)
    tiny.answer(requests)
    assert tiny.rows == [4, 2, 2]
    tiny.answer(requests * 40)
    assert (tiny.rows[0], max(tiny.rows)) == (2, 4)


def test_a_request_that_cannot_fit_alone_fails_alone_and_says_why(load):
    tiny, large = load(), ask("x" * 100, max_tokens=5)
    expected = tiny.alone(VARIED)
    tiny.trouble = fail_when(lambda rows, columns: columns > 90)
    *replies, written, chosen = tiny.answer(VARIED, late=[large, replace(large, choices=["Yes", "No"])])
    assert said(replies) == said(expected)
    for error in (written, chosen):
        assert type(error) is ProviderError
        assert "ran out of memory on cpu with this request alone, at 100 tokens of prompt" in str(error)


def test_a_judge_s_request_takes_the_memory_of_the_batch_if_it_must(load):
    tiny = load()
    *expected, choice = tiny.alone([*VARIED, CHOICE])
    tiny.trouble = fail_when(lambda rows, columns: len(tiny.rows) == 4)
    *replies, chosen = tiny.answer(VARIED, late=[CHOICE])
    assert (said(replies), chosen.chances) == (said(expected), pytest.approx(choice.chances, rel=1e-3))
    assert tiny.rows[:5] == [4, 4, 4, 1, 1]
    assert max(tiny.rows[5:]) < 4


def test_any_other_failure_ends_the_batch_and_spares_those_waiting(load):
    tiny = load()
    tiny.trouble = lambda rows, columns: 1 / (rows - 4)
    *failed, spared = tiny.answer([ask(max_tokens=2)] * 5)
    assert ["failed: ZeroDivisionError" in str(error) for error in failed] == [True] * 4
    assert spared.usage.output == 2


async def test_even_random_weights_give_a_readable_verdict(saved, batcher):
    client = ModelClient(saved())
    [answer] = await judged(client, transcript("Paris."), ["The reply names a city."], "Paris", explains=True)
    assert (answer.value in (0, 0.5, 1), len(answer.usages), answer.confidence) == (True, 1, None)


async def test_a_busy_model_takes_in_requests_until_another_model_is_wanted(saved, batcher):
    busy, other = saved(), saved("sliding window")
    assert (await ModelClient(busy).complete(ask(max_tokens=1))).served_by == ""
    arrivals = {2: ("joins", busy), 10: ("other model", other), 11: ("waits its turn", busy)}
    passes, futures, order = [], [], []

    def arrive(*_):
        passes.append(None)
        if len(passes) in arrivals:
            name, spec = arrivals[len(passes)]
            futures.append(batcher.submit(spec, ask(max_tokens=2)).future)
            futures[-1].add_done_callback(lambda _: order.append(name))

    [model] = batcher.models.values()
    model.network.register_forward_pre_hook(arrive)
    first = batcher.submit(busy, ask("a", max_tokens=30)).future
    first.add_done_callback(lambda _: order.append("first"))
    await asyncio.wrap_future(first)
    await asyncio.gather(*map(asyncio.wrap_future, futures))
    assert order == ["joins", "first", "other model", "waits its turn"]
