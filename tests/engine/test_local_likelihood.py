"""Options scored by local models, against a plain forward pass of transformers for each option."""

import asyncio
import random
from importlib.util import find_spec

import pytest

from evalhub.engine.core.errors import ProviderError
from evalhub.engine.providers.client import ModelClient
from evalhub.engine.providers.local.batcher import Pending, shared_batcher
from evalhub.engine.providers.spec import ModelSpec
from evalhub.engine.rollouts.likelihood import LikelihoodPrompt
from tests.engine.test_batching import KINDS, SHAPE
from tests.support.needs import need, small_model
from tests.support.values import ask

MORE_KINDS = {
    "mixed windows": ("gemma3_text", {"sliding_window": 5, "layer_types": ["sliding_attention", "full_attention"]}),
    "learned positions": ("gpt2", {}),
}


def request(context, *options):
    return LikelihoodPrompt(context, dict(enumerate(options))).request


def plainly(network, tokens, count):
    """The summed log-probability of the last `count` tokens."""
    import torch

    with torch.inference_mode():
        logprobs = network(input_ids=torch.tensor([tokens[:-1]])).logits[0].log_softmax(-1)
    return sum(float(logprobs[at - 1, tokens[at]]) for at in range(len(tokens) - count, len(tokens)))


def tiny(kind, **changes):
    need(find_spec("torch") and find_spec("transformers"), 'the "local" extra')
    import torch
    import transformers

    torch.manual_seed(0)
    name, options = (KINDS | MORE_KINDS)[kind]
    ends = {"bos_token_id": 0, "eos_token_id": 0, "pad_token_id": 0}
    config = transformers.AutoConfig.for_model(name, vocab_size=8, **ends, **SHAPE | options | changes)
    return transformers.AutoModelForCausalLM.from_config(config).eval()


@pytest.mark.parametrize("kind", KINDS | MORE_KINDS)
def test_sequences_that_share_their_starts_score_as_each_does_alone(kind):
    network, chance = tiny(kind), random.Random(0)
    from evalhub.engine.providers.local.prefix_tree import Ending, PrefixTree

    tree, stem = PrefixTree(network), chance.choices(range(8), k=70)
    tree.pass_tokens = 7
    for lengths in ([14, 14, 14, 3], [15, 1, 9, 9], [9, 70]):  # each call meets the path that the last one left
        tails = [chance.choices(range(2), k=chance.randint(1, 4)) for _ in range(2)]
        endings = [Ending(stem[:length] + tail, len(tail)) for length in lengths for tail in tails]
        list(tree.score(endings))
        expected = [plainly(network, each.tokens, each.count) for each in endings]
        assert [sum(each.logprobs) for each in endings] == pytest.approx(expected, abs=1e-3)
        assert all(each.is_scored for each in endings)


class Scored:
    """A tiny model whose tokens are the digits 2 to 7, between a start and an end token. It records what it reads."""

    def __init__(self, context=64):
        self.network, self.passes, self.rooms_made = tiny("plain"), [], 0
        from tokenizers import Tokenizer, models, pre_tokenizers, processors
        from transformers import PreTrainedTokenizerFast

        from evalhub.engine.providers.local.likelihood import OptionScorer

        words = Tokenizer(models.WordLevel({word: n for n, word in enumerate(["<s>", "</s>", *"234567"])}, "</s>"))
        words.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
        words.post_processor = processors.TemplateProcessing("<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 1)])
        tokenizer = PreTrainedTokenizerFast(tokenizer_object=words, bos_token="<s>", eos_token="</s>")
        self.scorer = OptionScorer(self.network, tokenizer, "local/tiny", context, "")
        self.network.register_forward_pre_hook(self._record, with_kwargs=True)

    def _record(self, network, args, inputs):
        if "position_ids" in inputs:
            self.passes.append(inputs["input_ids"][0].tolist())
            if 7 in self.passes[-1]:
                raise RuntimeError("DefaultCPUAllocator: can't allocate memory")

    def _make_room(self):
        self.rooms_made += 1

    def answer(self, *requests):
        self.passes.clear()
        batch = [Pending(ModelSpec(provider="local", model="tiny"), each) for each in requests]
        self.scorer.answer(batch, self._make_room)
        return [each.future.exception(0) or each.future.result() for each in batch]


def test_rows_share_one_pass_and_a_later_row_does_not_read_their_examples_again():
    model = Scored()
    first, _ = model.answer(request("2 2 2 3", "4", "5 6"), request("2 2 2 4", "4", "5"))
    assert model.passes == [[0, 2, 2, 2, 3, 5, 4]]
    [later] = model.answer(request("<s> 2 2 2 5", "4", "5"))
    assert model.passes == [[5]]
    assert first.likelihoods[1] == (pytest.approx(plainly(model.network, [0, 2, 2, 2, 3, 5, 6], 2), abs=1e-4), 2)
    assert later.likelihoods[0] == (pytest.approx(plainly(model.network, [0, 2, 2, 2, 5, 4], 1), abs=1e-4), 1)
    assert (first.usage.input, first.usage.output, first.notes) == (8, 0, [])


def test_a_context_that_is_too_long_loses_its_start_with_a_note():
    model = Scored(context=4)
    cut, hopeless = model.answer(request("2 3 4 5 6", "2", "3 3"), request("2", "2 2 2 2 2"))
    expected = [plainly(model.network, [3, 4, 5, 6, 2], 1), plainly(model.network, [4, 5, 6, 3, 3], 2)]
    assert [logprob for logprob, _ in cut.likelihoods] == pytest.approx(expected, abs=1e-4)
    assert "lost their start" in cut.notes[0]
    assert "An option has 5 tokens" in str(hopeless)


def test_a_row_that_runs_out_of_memory_fails_alone():
    model = Scored()
    fine, large = model.answer(request("2 3", "4"), request("2 7", "4"))
    assert fine.likelihoods == [(pytest.approx(plainly(model.network, [0, 2, 3, 4], 1), abs=1e-4), 1)]
    assert (type(large), "ran out of memory" in str(large), model.rooms_made) == (ProviderError, True, 1)


async def test_the_real_model_scores_beside_writing_as_transformers_does():
    client = ModelClient(ModelSpec(provider="local", model=small_model()))
    asked = [request("The capital of France is", "Rome", "Paris, of course"), request("Café:\n", "naïve")]
    *replies, written = await asyncio.gather(*map(client.complete, [*asked, ask("Hi", max_tokens=2)]))
    [loaded] = (each for each in shared_batcher().models.values() if each.label == client.spec.label)
    pairs = [("The capital of France is", " Rome"), ("The capital of France is", " Paris, of course")]
    for (context, option), found in zip(
        [*pairs, ("Café:", "\n naïve")], [each for reply in replies for each in reply.likelihoods], strict=True
    ):
        start, whole = loaded.tokenizer([context, context + option])["input_ids"]
        count = len(whole) - len(start)
        assert found == (pytest.approx(plainly(loaded.network, whole, count), abs=1e-3), count)
    assert written.usage.output == 2
