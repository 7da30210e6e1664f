"""The model in training, as the agent loop calls it.

A conversation is one sequence of tokens that only grows. So what is trained on is exactly what was sampled, which a
transcript that was rendered again would not be.
"""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import torch
from transformers import GenerationConfig

from evalhub.engine.core.errors import HaltError
from evalhub.engine.providers.local.chat import Chat
from evalhub.engine.providers.local.scheduling import is_out_of_memory
from evalhub.engine.providers.provider import Reply, Request
from evalhub.engine.providers.spec import ModelSpec
from evalhub.engine.training.samples import NOT_WRITTEN, Tokens
from evalhub.engine.training.settings import TrainingSettings

GATHER_SECONDS = 0.02
MAX_BATCH = 256
TOO_LARGE = "One sample does not fit in memory. Lower --max-tokens, or use --lora-rank."


class Policy:
    def __init__(
        self, spec: ModelSpec, network: Any, tokenizer: Any, settings: TrainingSettings, check: Callable[[], None]
    ) -> None:
        """`check` is called before each batch, and raises `HaltError` to stop."""
        self.spec, self.network, self.settings, self._check = spec, network, settings, check
        self.chat = Chat(network, tokenizer, spec.label)
        self._waiting: list[tuple[list[int], asyncio.Future[tuple[list[int], float]]]] = []
        self._at_once = MAX_BATCH

    def conversation(self) -> "Conversation":
        return Conversation(self, self.spec)

    async def write(self, prompt: list[int]) -> tuple[list[int], float]:
        """The reply's tokens, and the seconds that it took. Calls that come together are one batch."""
        loop = asyncio.get_running_loop()
        if not self._waiting:
            loop.call_later(GATHER_SECONDS, self._answer)
        self._waiting.append((prompt, future := loop.create_future()))
        return await future

    def _answer(self) -> None:
        """Generate the replies that are waited for. This blocks the loop, which has nothing to do that cannot wait."""
        waiting, self._waiting = sorted(self._waiting, key=lambda each: len(each[0])), []
        try:
            while waiting:
                self._check()
                room, began = self._room(waiting[0][0]), time.monotonic()
                batch = [each for each in waiting[: self._at_once] if self._room(each[0]) == room]
                if replies := self._generate([prompt for prompt, _ in batch]):
                    for (_, future), reply in zip(batch, replies, strict=True):
                        future.set_result((reply, time.monotonic() - began))
                    waiting = waiting[len(batch) :]
        except Exception as error:
            for _, future in waiting:
                future.set_exception(error)

    def _room(self, prompt: list[int]) -> int:
        return min(self.settings.max_tokens, self.chat.context - len(prompt))

    def _generate(self, prompts: list[list[int]]) -> list[list[int]] | None:
        """The tokens of a batch's replies, or None if it does not fit in memory. A smaller one is then tried."""
        chat, width, pad = self.chat, max(map(len, prompts)), self.chat.tokenizer.pad_token_id
        ids = torch.tensor([[pad] * (width - len(each)) + each for each in prompts], device=self.network.device)
        mask = torch.tensor([[0] * (width - len(each)) + [1] * len(each) for each in prompts], device=ids.device)
        # The model's own distribution, whatever its files prefer, because that is what the loss assumes.
        plain = {"top_k": 0, "top_p": 1.0, "min_p": 0.0, "repetition_penalty": 1.0, "no_repeat_ngram_size": 0}
        config = GenerationConfig(
            max_new_tokens=self._room(prompts[0]),
            do_sample=True,
            temperature=self.settings.temperature,
            pad_token_id=pad,
            eos_token_id=sorted(chat.end_tokens),
            use_cache=True,
            **plain,
        )
        self.network.eval()
        try:
            with torch.no_grad():
                written = self.network.generate(input_ids=ids, attention_mask=mask, generation_config=config)
        except (RuntimeError, MemoryError) as error:
            if not is_out_of_memory(error):
                raise
            if len(prompts) == 1:
                raise HaltError(TOO_LARGE) from None
            self._at_once = len(prompts) // 2
            return None
        finally:
            self.network.train()
        rows = written[:, width:].tolist()
        return [row[: next((n + 1 for n, token in enumerate(row) if token in chat.end_tokens), None)] for row in rows]


@dataclass
class Conversation:
    policy: Policy
    spec: ModelSpec
    tokens: Tokens = field(default_factory=Tokens)
    _turn: int = 0
    _seen: int = 0

    async def complete(self, request: Request) -> Reply:
        chat, tokens = self.policy.chat, self.tokens
        news = self._news(request) if self._turn else chat.encode(chat.render(request))
        chat.check_room(whole := tokens.prompt + tokens.completion + news)
        written, seconds = await self.policy.write(whole)
        if self._turn:
            tokens.completion += news
            tokens.turns += [NOT_WRITTEN] * len(news)
        else:
            tokens.prompt = news
        tokens.completion += written
        tokens.turns += [self._turn] * len(written)
        self._turn, self._seen = self._turn + 1, len(request.messages) + 1
        has_ended = written[-1] in chat.end_tokens
        text = chat.tokenizer.decode(written[:-1] if has_ended else written)
        reply = chat.reply(text, request, "stop" if has_ended else "length", whole, len(written))
        reply.sent, reply.latency = request.params.model_dump(include={"max_tokens", "temperature"}), seconds
        return reply

    def _news(self, request: Request) -> list[int]:
        chat = self.policy.chat
        news = chat.encode(chat.between(request.messages[self._seen :], request.tools), is_start=False)
        is_closed = news[:1] and news[0] in chat.end_tokens and self.tokens.completion[-1] in chat.end_tokens
        return news[1:] if is_closed else news
