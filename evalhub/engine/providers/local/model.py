"""A loaded model: turns requests into token sequences, and finished sequences into replies."""

import os
import time
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
import transformers

from evalhub.engine.core.errors import ContextOverflowError, HaltError, ProviderError
from evalhub.engine.core.messages import Message
from evalhub.engine.core.reasoning import split_thinking
from evalhub.engine.core.text import digest, shorten
from evalhub.engine.core.usage import Usage
from evalhub.engine.providers.local.batcher import Pending, batch_size, setting
from evalhub.engine.providers.local.chat import Chat, must_answer_at_once
from evalhub.engine.providers.local.choosing import Chooser
from evalhub.engine.providers.local.decoding import Batch
from evalhub.engine.providers.local.kernels import tune_for_cpu
from evalhub.engine.providers.local.likelihood import OptionScorer
from evalhub.engine.providers.local.scheduling import Scheduler, is_out_of_memory
from evalhub.engine.providers.local.sequence import Sequence
from evalhub.engine.providers.provider import Reply, Request
from evalhub.engine.providers.spec import ModelSpec

DEFAULT_MAX_TOKENS = 2048
DEFAULT_MAX_TOKENS_THINKING = 32_768
BATCH_PROMPT_TOKENS = 16_384  # padding included; bounds the memory that one batch's prompts take


def pick_device(choice: str) -> str:
    if choice != "auto":
        return choice
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def load_model(spec: ModelSpec, dtype: str, auto_class: str = "AutoModelForCausalLM") -> tuple[Any, Any]:
    """The network and its tokenizer."""
    # One core is left free: torch's threads slow each other badly when they compete with the web server.
    torch.set_num_threads(setting("EVALHUB_LOCAL_THREADS", max(1, min((os.cpu_count() or 1) - 1, 8))))
    transformers.logging.disable_progress_bar()
    source = {"revision": spec.options.revision, "trust_remote_code": False}
    # The clean-up drops spaces before punctuation, and a reply is stored as it was written.
    tokenizer = transformers.AutoTokenizer.from_pretrained(spec.model, clean_up_tokenization_spaces=False, **source)
    return getattr(transformers, auto_class).from_pretrained(spec.model, dtype=dtype, **source), tokenizer


def _commit_of(spec: ModelSpec) -> str:
    """The hub's commit that was loaded, or "" for a folder."""
    config = Path(transformers.utils.cached_file(spec.model, "config.json", revision=spec.options.revision))
    return config.parent.name if config.parent.parent.name == "snapshots" else ""


class LocalModel:
    auto_class = "AutoModelForCausalLM"

    def __init__(self, spec: ModelSpec) -> None:
        options = spec.options
        self.label = spec.label
        self.device = pick_device(options.device)
        # Most CPUs emulate 16-bit floats, several times slower than they do float32.
        dtype = "float32" if options.dtype == "auto" and self.device == "cpu" else options.dtype
        self.network, self.tokenizer = load_model(spec, dtype, self.auto_class)
        self.network.to(self.device).eval()
        if self.device == "cpu":
            tune_for_cpu(self.network)
        self.revision = _commit_of(spec)
        self.chooser = Chooser(self.network, self.tokenizer)
        self.chat = Chat(self.network, self.tokenizer, self.label)
        self.context, self.end_tokens = self.chat.context, self.chat.end_tokens
        batch = Batch(self.network, self.tokenizer, self.end_tokens)
        chooser, scorer = (
            self.chooser,
            OptionScorer(self.network, self.tokenizer, self.label, self.context, self.revision),
        )

        def free_memory() -> None:  # not a method: a cycle would keep an unloaded model's weights alive
            chooser.forget()
            scorer.forget()

        self.scorer = scorer
        self.scheduler = Scheduler(batch, batch_size(), BATCH_PROMPT_TOKENS, free_memory)

    def answer(self, batch: list[Pending], arrivals: Callable[[], list[Pending]] = list) -> None:
        """Answer these requests, and those that arrive between decoding steps, until none is left."""
        writing: dict[Sequence, Pending] = {}
        reading: dict[Sequence, Pending] = {}
        scoring: list[Pending] = []
        read_at = 0.0
        try:
            while batch or reading or scoring or self.scheduler.is_busy:
                scoring += [pending for pending in batch if pending.request.options]
                for sequence, pending in self._sequences([each for each in batch if not each.request.options]).items():
                    if pending.request.choices or pending.request.continuation:
                        reading[sequence] = pending
                    else:
                        writing[sequence] = pending
                        self.scheduler.add(sequence)
                if (reading or scoring) and (time.monotonic() >= read_at or not self.scheduler.is_busy):
                    began = time.monotonic()
                    # In order of their tokens, prompts that begin alike each find the last one's cache.
                    for sequence in sorted(reading, key=lambda sequence: sequence.prompt):
                        self._read(sequence, reading.pop(sequence))
                    if scoring:
                        self.scorer.answer(scoring, self.scheduler.make_room)
                        scoring = []
                    # Decoding gets as long again, or a busy judge would leave it one step in each round.
                    read_at = 2 * time.monotonic() - began
                for sequence in self.scheduler.advance():
                    if self._raise_limit(sequence):
                        self.scheduler.add(sequence)
                    else:
                        self._finish(sequence, writing.pop(sequence))
                batch = arrivals()
        finally:
            self.scheduler.clear()

    def _sequences(self, batch: list[Pending]) -> dict[Sequence, Pending]:
        sequences = {}
        for pending in batch:
            try:
                sequences[self._sequence(pending)] = pending
            except (ProviderError, HaltError) as error:
                pending.resolve(error)
            except Exception as error:  # chat templates raise what they like, and one prompt must not fail its batch
                pending.resolve(self._refusal(error))
        return sequences

    def _refusal(self, error: Exception) -> ProviderError:
        return ProviderError(f"{self.label} cannot take this request: {shorten(str(error), 500)}")

    def _read(self, sequence: Sequence, pending: Pending) -> None:
        """Answer a request that takes one forward pass, and writes nothing."""
        read = self._choose if pending.request.choices else self._score
        for is_last_try in (False, True):
            try:
                read(sequence.prompt, pending)
                return
            except Exception as error:
                if is_last_try or not is_out_of_memory(error):
                    pending.resolve(self._failure(error, sequence))
                    return
            self.scheduler.make_room()

    def _raise_limit(self, sequence: Sequence) -> bool:
        """Double the default limit of a reply that has reached it while reasoning. Returns whether it can go on."""
        ceiling = min(DEFAULT_MAX_TOKENS_THINKING, self.context - len(sequence.prompt))
        if sequence.stop_reason != "length" or sequence.params.max_tokens or sequence.has_looped:
            return False
        text = sequence.text(self.tokenizer, self.end_tokens)
        reasoning, _ = split_thinking(text, opened=self.chat.opens_thinking(sequence.prompt))
        if not reasoning or sequence.max_tokens >= ceiling:
            return False
        # By steps, because the scheduler plans a batch's memory from its limits.
        sequence.max_tokens, sequence.stop_reason = min(2 * sequence.max_tokens, ceiling), ""
        return True

    def _finish(self, sequence: Sequence, pending: Pending) -> None:
        if sequence.error:
            pending.resolve(self._failure(sequence.error, sequence))
        elif sequence.stop_reason:
            pending.resolve(self._reply(sequence, pending.request))

    def _failure(self, error: Exception, sequence: Sequence) -> ProviderError:
        if not is_out_of_memory(error):
            return ProviderError(f"{self.label} failed: {shorten(repr(error), 500)}")
        return ProviderError(
            f"{self.label} ran out of memory on {self.device} with this request alone, at {len(sequence.prompt):,} "
            f"tokens of prompt and {len(sequence.tokens):,} of reply. Shorten it, set EVALHUB_LOCAL_MODELS_KEPT=1, "
            "or use a smaller model or dtype."
        )

    def _choose(self, prompt: list[int], pending: Pending) -> None:
        if not pending.abandoned:
            began = time.monotonic()
            chances, reused = self.chooser.chances(prompt, pending.request.choices)
            reply = Reply(Message("assistant"), "stop", Usage(len(prompt) - reused, reused, 0, 0, 0), chances=chances)
            reply.notes = self.chat.notes(pending.request)
            reply.served_by, reply.latency = self.revision, time.monotonic() - began
            pending.resolve(reply)

    @torch.inference_mode()
    def _score(self, prompt: list[int], pending: Pending) -> None:
        began, text = time.monotonic(), pending.request.continuation
        tokens = self.tokenizer(text, add_special_tokens=False, verbose=False)["input_ids"]
        if len(prompt) + len(tokens) > self.context:
            pending.resolve(ContextOverflowError(f"The text to score does not fit in the context of {self.label}."))
        elif not pending.abandoned:
            ids = torch.tensor([prompt + tokens[:-1]], device=self.device)
            logits = self.network(input_ids=ids, use_cache=False, logits_to_keep=len(tokens)).logits[0].float()
            logprobs = torch.log_softmax(logits, dim=-1)[range(len(tokens)), tokens].tolist()
            reply = Reply(Message("assistant", text), "stop", Usage(len(prompt) + len(tokens), 0, 0, 0, 0))
            reply.logprobs = [(self.tokenizer.decode([token]), p) for token, p in zip(tokens, logprobs, strict=True)]
            reply.served_by, reply.latency = self.revision, time.monotonic() - began
            pending.resolve(reply)

    def _sequence(self, pending: Pending) -> Sequence:
        text = self.chat.render(pending.request)
        return self._sequence_of(self.chat.encode(text), text, pending)

    def _sequence_of(self, prompt: list[int], text: str, pending: Pending) -> Sequence:
        request, params = pending.request, pending.request.params
        self.chat.check_room(prompt)
        may_think = params.json_schema is not None and not must_answer_at_once(request)
        return Sequence(
            prompt=prompt,
            max_tokens=min(params.max_tokens or DEFAULT_MAX_TOKENS, self.context - len(prompt)),
            params=params,
            # From the request alone, so that a reply does not depend on what shares its batch.
            seed=int(digest([params.seed or 0, request.sample, text])[:15], 16),
            grammar=self._grammar(params.json_schema) if params.json_schema is not None else None,
            is_abandoned=lambda: pending.abandoned,
            may_think=may_think,
            is_thinking=may_think and self.chat.opens_thinking(prompt),
        )

    @cached_property
    def _grammar_vocabulary(self) -> Any:
        from llguidance.hf import from_tokenizer

        size = self.network.get_output_embeddings().weight.shape[0]
        return from_tokenizer(self.tokenizer, n_vocab=size, eos_token=sorted(self.end_tokens))

    def _grammar(self, schema: dict[str, Any]) -> Any:
        from llguidance import LLMatcher

        # With free white space, a small model can pad until it runs out of tokens.
        layout = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}
        matcher = LLMatcher(self._grammar_vocabulary, LLMatcher.grammar_from_json_schema(schema, layout), log_level=0)
        if matcher.is_error():
            raise ProviderError(f"The JSON schema cannot be enforced: {shorten(matcher.get_error())}")
        return matcher

    def _reply(self, sequence: Sequence, request: Request) -> Reply:
        text, params = sequence.text(self.tokenizer, self.end_tokens), request.params
        reply = self.chat.reply(text, request, sequence.stop_reason, sequence.prompt, len(sequence.tokens))
        if params.stop:
            ending = self.tokenizer.decode(sequence.tokens)[len(text) :]
            reply.stop_text = next((stop for stop in params.stop if ending.startswith(stop)), "")
        if sequence.has_looped:
            reply.notes.append(f"{self.label} kept repeating itself in a reply, which was stopped there.")
        if sequence.restarts:
            reply.notes.append(f"{self.label} ran out of memory on {self.device}, so its batch was made smaller.")
        reply.sent = params.model_dump(exclude_defaults=True) | {
            "max_tokens": sequence.max_tokens,
            "temperature": params.temperature or 0,
            "device": self.device,
            "dtype": str(self.network.dtype).removeprefix("torch."),
        }
        if params.logprobs:
            pieces = (self.tokenizer.decode([token]) for token in sequence.tokens)
            reply.logprobs = list(zip(pieces, sequence.logprobs, strict=True))
        reply.served_by, reply.latency = self.revision, time.monotonic() - sequence.began
        return reply
