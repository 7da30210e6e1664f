"""Tokens a second from a real local model on requests of mixed length: one at a time, static and continuous batches.

    python -m benchmarks.local_batching [--model HUB_ID] [--requests 64] [--batch-size 32] [--repeats 1] [--generate]

All sides share the weights, the kernels and the batch limit. The static batches use EvalHub's own decoder: finished
rows cost nothing, but the next batch waits for the last row. transformers' `generate` also computes finished rows.
"""

import asyncio
import os
import random
import time
from collections.abc import Awaitable
from dataclasses import dataclass
from typing import Any

from benchmarks.processes import median_and_range, parser_for
from evalhub.engine.core.messages import Message
from evalhub.engine.providers.client import ModelClient
from evalhub.engine.providers.local.batcher import DEFAULT_BATCH_SIZE, shared_batcher
from evalhub.engine.providers.provider import Request
from evalhub.engine.providers.spec import ModelSpec, Params

TARGET = 4
TOPICS = ("tides", "bread", "bridges", "comets", "chess", "bees", "glass", "maps")
ASKS = ("Tell me about {}.", "Write a short story about {}.", "Explain {} to a child.", "List five facts about {}.")
PREAMBLE = "I am preparing a talk for the library, and have little time. "


@dataclass
class Timing:
    replies: list[tuple[str, int]]
    """Each reply's text and number of tokens."""
    cpu: float
    wall: float

    @property
    def tokens(self) -> int:
        return sum(tokens for _, tokens in self.replies)


def mixed_requests(count: int, longest: int) -> list[Request]:
    """Requests in random order, with reply limits spread evenly on a log scale from a sixteenth of the longest."""
    chance = random.Random(0)
    limits = [max(1, round(longest / 16 ** (n / max(1, count - 1)))) for n in range(count)]
    chance.shuffle(limits)
    texts = [PREAMBLE * chance.randrange(4) + chance.choice(ASKS).format(chance.choice(TOPICS)) for _ in limits]
    return [Request([Message("user", text)], Params(max_tokens=n)) for text, n in zip(texts, limits, strict=True)]


async def by_evalhub(spec: ModelSpec, requests: list[Request], at_once: int) -> list[tuple[str, int]]:
    client, replies = ModelClient(spec, concurrency=at_once), []
    for start in range(0, len(requests), at_once):
        replies += await asyncio.gather(*map(client.complete, requests[start : start + at_once]))
    return [(reply.message.content, reply.usage.output or 0) for reply in replies]


def by_generate(model: Any, requests: list[Request], at_once: int) -> list[tuple[str, int]]:
    replies = []
    for start in range(0, len(requests), at_once):
        batch = requests[start : start + at_once]
        chats = [[{"role": "user", "content": request.messages[0].content}] for request in batch]
        texts = model.tokenizer.apply_chat_template(chats, add_generation_prompt=True, tokenize=False)
        prompts = model.tokenizer(
            texts, add_special_tokens=False, padding=True, padding_side="left", return_tensors="pt"
        ).to(model.device)
        width = prompts["input_ids"].shape[1]
        limits = prompts["input_ids"].new_tensor([request.params.max_tokens for request in batch])
        rows = model.network.generate(
            **prompts,
            do_sample=False,
            max_new_tokens=int(limits.max()),
            stopping_criteria=[lambda ids, scores, ends=width + limits, **_: ids.shape[1] >= ends],
        )
        for row, limit in zip(rows[:, width:].tolist(), limits.tolist(), strict=True):
            end = next((n for n, token in enumerate(row[:limit]) if token in model.end_tokens), limit)
            replies.append((model.tokenizer.decode(row[:end]), min(end + 1, limit)))
    return replies


async def timed(name: str, work: Awaitable[list[tuple[str, int]]]) -> Timing:
    cpu, wall = time.process_time(), time.perf_counter()
    timing = Timing(await work, time.process_time() - cpu, time.perf_counter() - wall)
    print(
        f"{name:20}{timing.tokens / timing.cpu:7.1f} tokens a CPU second, {timing.tokens / timing.wall:7.1f} a second"
    )
    return timing


def report(name: str, pairs: list[tuple[Timing, Timing]]) -> None:
    def ratios(clock: str) -> str:
        each = [ours.tokens / getattr(ours, clock) * getattr(other, clock) / other.tokens for ours, other in pairs]
        return median_and_range(each, 2)

    same = min(sum(a == b for a, b in zip(ours.replies, other.replies, strict=True)) for ours, other in pairs)
    print(f"Against {name}: {ratios('cpu')} by CPU time, {ratios('wall')} by the clock. Identical replies: {same}.")


async def compare(name: str, requests: list[Request], batch_size: int, repeats: int, generate: bool) -> None:
    spec = ModelSpec(provider="local", model=name)
    await by_evalhub(spec, mixed_requests(4, 4), 4)  # loads the model
    [model] = shared_batcher().models.values()
    alone = await timed("one at a time", by_evalhub(spec, requests, 1))
    padded = None
    if generate:
        padded = await timed("static, by generate", asyncio.to_thread(by_generate, model, requests, batch_size))
    pairs = []
    for _ in range(repeats):
        static = await timed("static", by_evalhub(spec, requests, batch_size))
        pairs.append((await timed("continuous", by_evalhub(spec, requests, len(requests))), static))
    lengths = [tokens for _, tokens in alone.replies]
    print(
        f"{len(lengths)} replies of {min(lengths)} to {max(lengths)} tokens, {alone.tokens} in all, on {model.device}."
    )
    report(f"one at a time (target {TARGET})", [(continuous, alone) for continuous, _ in pairs])
    if padded:
        report("static batches by generate", [(continuous, padded) for continuous, _ in pairs])
    report("static batches (target above 1)", pairs)


def main() -> None:
    model = "HuggingFaceTB/SmolLM2-135M-Instruct"
    parser = parser_for(__doc__, model=model, requests=64, batch_size=DEFAULT_BATCH_SIZE)
    parser.add_argument("--longest", type=int, default=96, help="the highest limit on a reply's tokens")
    parser.add_argument("--repeats", type=int, default=1, help="pairs of static and continuous runs")
    parser.add_argument("--generate", action="store_true", help="also run static batches by transformers' generate")
    options = parser.parse_args()
    os.environ["EVALHUB_LOCAL_BATCH_SIZE"] = str(options.batch_size)
    requests = mixed_requests(options.requests, options.longest)
    asyncio.run(compare(options.model, requests, options.batch_size, options.repeats, options.generate))


if __name__ == "__main__":
    main()
