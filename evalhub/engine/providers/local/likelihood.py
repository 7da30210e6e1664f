"""Answers the requests that ask a local model for its options' log-probabilities."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from evalhub.engine.core.errors import ContextOverflowError, ProviderError
from evalhub.engine.core.messages import Message
from evalhub.engine.core.text import shorten
from evalhub.engine.core.usage import Usage
from evalhub.engine.providers.local.batcher import Pending
from evalhub.engine.providers.local.prefix_tree import Ending, PrefixTree
from evalhub.engine.providers.local.scheduling import is_out_of_memory
from evalhub.engine.providers.provider import Reply


@dataclass(eq=False)
class _Question:
    pending: Pending
    endings: list[Ending]
    context_tokens: int
    """Before any were cut."""


class OptionScorer:
    def __init__(self, network: Any, tokenizer: Any, label: str, context: int, revision: str) -> None:
        self._network, self._tokenizer = network, tokenizer
        self._label, self._context, self._revision = label, context, revision

    @cached_property
    def _tree(self) -> PrefixTree:
        return PrefixTree(self._network)

    @cached_property
    def _opening(self) -> list[int]:
        """The special tokens with which the tokenizer starts a text. Any with which it ends one are not wanted."""
        marked = self._tokenizer("a")["input_ids"]
        return list(marked[: marked.index(self._tokenizer("a", add_special_tokens=False)["input_ids"][0])])

    def forget(self) -> None:
        """Free the KV cache."""
        self.__dict__.pop("_tree", None)

    def answer(self, batch: list[Pending], make_room: Callable[[], None]) -> None:
        questions = []
        for pending in batch:
            try:
                questions.append(self._question(pending))
            except ProviderError as refusal:
                pending.resolve(refusal)
        if not (error := self._try(questions)):
            return
        if is_out_of_memory(error):
            make_room()
        for question in questions:  # one by one, so that one question cannot fail the others
            if error := self._try([question]):
                question.pending.resolve(self._failure(error, question))

    def _question(self, pending: Pending) -> _Question:
        """Each option is encoded together with the context, and split off at the context's own token count."""
        texts, start = pending.request.scored_texts, self._tokenizer.bos_token
        opening = [] if start and texts[0].startswith(start) else self._opening
        context, *wholes = self._tokenizer(texts, add_special_tokens=False, verbose=False)["input_ids"]
        options, context = [whole[len(context) :] for whole in wholes], opening + context
        if not context or not all(options):
            raise ProviderError(f"The tokenizer of {self._label} leaves the context, or an option, without a token.")
        if (longest := max(map(len, options))) > self._context:
            raise ContextOverflowError(
                f"An option has {longest:,} tokens, and the context of {self._label} holds {self._context:,}."
            )
        # The last token is only predicted, so it needs no room.
        endings = [Ending((context + option)[-self._context - 1 :], len(option)) for option in options]
        return _Question(pending, endings, len(context))

    def _try(self, questions: list[_Question]) -> Exception | None:
        """Answer each open question as soon as its options are scored. Returns the error that stopped that, if any."""
        began = time.monotonic()
        waiting = [each for each in questions if not each.pending.future.done() and not each.pending.abandoned]
        try:
            for _ in self._tree.score([ending for each in waiting for ending in each.endings]):
                for question in [each for each in waiting if all(ending.is_scored for ending in each.endings)]:
                    waiting.remove(question)
                    question.pending.resolve(self._reply(question, time.monotonic() - began))
                if all(each.pending.abandoned for each in waiting):
                    break
        except Exception as error:
            return error.with_traceback(None)  # its frames hold the tensors that are to be freed
        return None

    def _reply(self, question: _Question, seconds: float) -> Reply | ProviderError:
        endings, dtype = question.endings, str(self._network.dtype).removeprefix("torch.")
        likelihoods = [(sum(ending.logprobs), ending.count) for ending in endings]
        if not all(math.isfinite(logprob) for logprob, _ in likelihoods):
            return ProviderError(f"{self._label} overflowed in {dtype}. Use --model-option dtype=float32.")
        kept = [len(ending.tokens) - ending.count for ending in endings]
        usage = Usage(max(kept) + sum(ending.count for ending in endings), 0, 0, 0, 0)
        sent = {"device": self._network.device.type, "dtype": dtype}
        reply = Reply(Message("assistant"), "stop", usage, sent, self._revision, latency=seconds)
        reply.likelihoods = likelihoods
        if min(kept) < question.context_tokens:
            reply.notes.append(
                f"Some prompts were longer than the {self._context:,} tokens that {self._label} can read, "
                "and lost their start."
            )
        return reply

    def _failure(self, error: Exception, question: _Question) -> ProviderError:
        if not is_out_of_memory(error):
            return ProviderError(f"{self._label} failed: {shorten(repr(error), 500)}")
        return ProviderError(
            f"{self._label} ran out of memory with this request alone, at {question.context_tokens:,} tokens of "
            "prompt. Shorten it, set EVALHUB_LOCAL_MODELS_KEPT=1, or use a smaller model or dtype."
        )
