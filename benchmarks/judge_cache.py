"""What a real local judge saves by reusing a transcript's KV cache across ten criteria.

    python -m benchmarks.judge_cache [--model HUB_ID] [--repeats 3]

Both sides read the same probabilities. One empties the cache before each criterion, the other only before the first.
"""

import asyncio
import time

from benchmarks.processes import median_and_range, parser_for
from evalhub.engine.grading.asking import Answer, Asker, Memory
from evalhub.engine.grading.evidence import Entry, Evidence
from evalhub.engine.grading.judge import Judge
from evalhub.engine.grading.judge_prompt import Question
from evalhub.engine.providers.client import ModelClient
from evalhub.engine.providers.local.batcher import shared_batcher
from evalhub.engine.providers.spec import ModelSpec, Params

TARGET, TOKENS = 5, 600
TOPICS = ("weather", "price", "route", "timetable", "luggage", "meals", "tickets", "delays", "seats", "refunds")
QUESTIONS = [Question(f"The reply tells the traveller about the {topic}.") for topic in TOPICS]


def transcript(lines: int) -> Evidence:
    reply = " ".join(f"On day {day} you take the early train, and then walk along the river." for day in range(lines))
    return Evidence((Entry(1, "user", "Plan my journey."), Entry(2, "assistant", reply)))


async def timed(judge: Judge, evidence: Evidence, groups: list[list[Question]]) -> tuple[float, list[Answer]]:
    began, answers = time.perf_counter(), []
    for questions in groups:
        for model in shared_batcher().models.values():
            model.chooser.forget()
        answers += await judge.decide(evidence, questions, Memory())
    return time.perf_counter() - began, answers


async def compare(name: str, repeats: int) -> None:
    judge = Judge(Asker(ModelClient(ModelSpec(provider="local", model=name)), Params()))
    await timed(judge, transcript(1), [QUESTIONS[:1]])  # loads the model
    [model] = shared_batcher().models.values()
    evidence = next(
        each for each in map(transcript, range(1, 200)) if len(model.tokenizer(each.body)["input_ids"]) >= TOKENS
    )
    ratios = []
    for _ in range(repeats):
        alone, apart = await timed(judge, evidence, [[question] for question in QUESTIONS])
        reused, together = await timed(judge, evidence, [QUESTIONS])
        ratios.append(alone / reused)
        print(f"each from the start {alone:.2f} s, with the cache {reused:.2f} s")
    gap = max(abs((a.confidence or 0) - (b.confidence or 0)) for a, b in zip(apart, together, strict=True))
    print(f"Transcript: {len(model.tokenizer(evidence.body)['input_ids'])} tokens. Prompt: {apart[0].usages[0].total}.")
    print(f"Ratio: {median_and_range(ratios, 1, f'; target {TARGET}')}.")
    print(f"The probabilities differ by {gap:.1g} at most.")


def main() -> None:
    options = parser_for(__doc__, model="HuggingFaceTB/SmolLM2-135M-Instruct", repeats=3).parse_args()
    asyncio.run(compare(options.model, options.repeats))


if __name__ == "__main__":
    main()
