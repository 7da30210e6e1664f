"""A loaded vision model. Requests with images are answered one at a time, and the others in the usual batch."""

import time
from collections.abc import Callable
from functools import cached_property
from typing import Any

import torch
import transformers
from transformers.models.auto.modeling_auto import (
    MODEL_FOR_CAUSAL_LM_MAPPING_NAMES,
    MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES,
)

from evalhub.engine.core.errors import ContextOverflowError, HaltError, ProviderError
from evalhub.engine.core.messages import Message
from evalhub.engine.core.usage import Usage
from evalhub.engine.providers.image_parts import images_in
from evalhub.engine.providers.local.batcher import Pending
from evalhub.engine.providers.local.model import LocalModel
from evalhub.engine.providers.local.sequence import Sequence
from evalhub.engine.providers.local.vision_prompt import VisionPrompt, load_processor
from evalhub.engine.providers.provider import Reply
from evalhub.engine.providers.spec import ModelSpec


def load(spec: ModelSpec) -> LocalModel:
    """Load a model, as a vision model if its config is that of one."""
    config = transformers.AutoConfig.from_pretrained(
        spec.model, revision=spec.options.revision, trust_remote_code=False
    )
    has_vision = config.model_type in MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES
    return VisionModel(spec) if has_vision and getattr(config, "vision_config", None) else LocalModel(spec)


class VisionModel(LocalModel):
    auto_class = "AutoModelForImageTextToText"

    def __init__(self, spec: ModelSpec) -> None:
        super().__init__(spec)
        self._spec = spec
        # One that is a language model too takes text without its processor, which may need more packages.
        if self.network.config.model_type not in MODEL_FOR_CAUSAL_LM_MAPPING_NAMES:
            self.chat = self._prompt.chat

    @cached_property
    def _prompt(self) -> VisionPrompt:
        return VisionPrompt(load_processor(self._spec), self.chat)

    def answer(self, batch: list[Pending], arrivals: Callable[[], list[Pending]] = list) -> None:
        waiting: list[Pending] = []

        def texts_of(new: list[Pending]) -> list[Pending]:
            waiting.extend(pending for pending in new if images_in(pending.request.messages))
            return [pending for pending in new if pending not in waiting]

        while batch:
            super().answer(texts_of(batch), lambda: [] if waiting else texts_of(arrivals()))
            while waiting:
                if not (pending := waiting.pop(0)).abandoned:
                    self._see(pending)
            batch = arrivals()

    @torch.inference_mode()
    def _see(self, pending: Pending) -> None:
        request, began, detail = pending.request, time.monotonic(), pending.spec.options.image_detail
        try:
            inputs, text = self._prompt.encode(request, enlarges=detail == "high")
            sequence = self._sequence_of(inputs["input_ids"][0].tolist(), text, pending)
        except Exception as error:
            pending.resolve(error if isinstance(error, ProviderError | HaltError) else self._refusal(error))
            return
        try:
            inputs, sequence.began = inputs.to(self.device, dtype=self.network.dtype), began
            if request.choices or request.continuation:
                reply = self._weigh(inputs, sequence, pending)
            else:
                self._write(inputs, sequence)
                reply = self._reply(sequence, request)
        except Exception as error:
            pending.resolve(error if isinstance(error, ProviderError) else self._failure(error, sequence))
            return
        reply.sent["image_detail"] = detail
        reply.served_by, reply.latency = self.revision, time.monotonic() - began
        pending.resolve(reply)

    def _write(self, inputs: Any, sequence: Sequence) -> None:
        def choose(logits: Any) -> int:
            sequence.extend(logits, int(logits.argmax()), self.tokenizer, self.end_tokens)
            return sequence.tokens[-1]

        self._decode(inputs, choose, lambda: sequence.is_over and not self._raise_limit(sequence))

    def _weigh(self, inputs: Any, sequence: Sequence, pending: Pending) -> Reply:
        """Answer a request that writes nothing: the chances of its choices, or the logprobs of its continuation."""
        request, prompt = pending.request, len(sequence.prompt)
        tokens = self.tokenizer(request.continuation, add_special_tokens=False, verbose=False)["input_ids"]
        if prompt + len(tokens) > self.context:
            raise ContextOverflowError(f"The text to score does not fit in the context of {self.label}.")
        reply = Reply(Message("assistant", request.continuation), "stop", Usage(prompt + len(tokens), 0, 0, 0, 0))
        logprobs: list[tuple[str, float]] = []

        def choose(logits: Any) -> int:
            if not tokens:
                reply.chances = self.chooser.chances_in(logits, request.choices)
                return 0
            token = tokens[len(logprobs)]
            logprobs.append((self.tokenizer.decode([token]), float(torch.log_softmax(logits, dim=-1)[token])))
            return int(token)

        self._decode(inputs, choose, lambda: len(logprobs) == len(tokens) or pending.abandoned)
        reply.logprobs, reply.notes = logprobs or None, self.chat.notes(request)
        return reply

    def _decode(self, inputs: Any, choose: Callable[[Any], int], is_over: Callable[[], bool]) -> None:
        """Step through a reply whose tokens `choose` picks. `generate` knows each family's positions and cache."""

        def forced(ids: Any, logits: Any) -> Any:
            only = torch.full_like(logits, -torch.inf)
            only[0, choose(logits[0].float())] = 0
            return only

        def stop(ids: Any, logits: Any) -> Any:
            return torch.tensor([is_over()], device=ids.device)

        # The model's own settings, such as a repetition penalty, would apply here and not to its text-only replies.
        self.network.generation_config = transformers.GenerationConfig()
        self.network.generate(**inputs, max_length=self.context, logits_processor=[forced], stopping_criteria=[stop])
