"""A judge's opinion of the whole: a rating of one rollout, or scores for a group against each other."""

import random
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import takewhile

from evalhub.engine.core.criteria import Criterion
from evalhub.engine.core.errors import ContextOverflowError
from evalhub.engine.grading import judge_prompt as prompts
from evalhub.engine.grading.asking import Answer, Asker, Memory
from evalhub.engine.grading.evidence import Evidence
from evalhub.engine.grading.replies import RATING, SCORE, Reading, read_many, read_one

TOO_LONG = "It is too long for the judge, and an opinion of the whole cannot be put together from parts."


def _guide(criteria: Sequence[Criterion]) -> str:
    lines = (
        f"{'  ' * each.depth}- {each.text}"
        + (f" [{each.category}]" if each.category.casefold() not in each.text.casefold() else "")
        + (" [a fault, which counts against the work]" if each.weight < 0 else "")
        for each in criteria
    )
    return "Weigh these criteria together, as you see fit:\n" + "\n".join(lines) + "\n\n" if criteria else ""


async def rate(asker: Asker, evidence: Evidence, criteria: Sequence[Criterion], memory: Memory) -> Answer:
    return await ask_for_rating(asker, evidence, f"{_guide(criteria)}Rate the assistant's work from 1 to 10.", memory)


async def ask_for_rating(asker: Asker, evidence: Evidence, question: str, memory: Memory) -> Answer:
    """A rating from 1 to 10, as a value from 0 to 1."""
    prompt = (prompts.RATING, evidence.text, question)
    asked = (prompt[0], evidence.digest, prompt[2]) if evidence.is_traced else prompt
    if known := memory.known.get(key := asker.key(asked, asker.limit_on(evidence.body))):
        return known
    schema = prompts.schema(asker.is_bounded, rating={"type": "integer", "enum": list(range(1, 11))})
    try:
        asker.check_length(evidence.body)
        reader = partial(read_one, scale=RATING, planted=evidence.planted)
        read, answer = await asker.ask(prompt, schema, reader, images=evidence.images)
    except ContextOverflowError as overflow:
        return Answer(reason=f"{TOO_LONG} {overflow}")
    if read:
        answer.value, answer.reason = read.value, f"Rated {read.value * 9 + 1:.3g} of 10. {read.reason}"
        answer.events = evidence.cited(read.events)
    return memory.keep(key, answer)


async def rank(asker: Asker, group: Sequence[Evidence], criteria: Sequence[Criterion], memory: Memory) -> list[Answer]:
    """Score each of a group against the others. Equal transcripts are shown once, in an order set by their hashes."""
    if len(group) < 2:
        return [Answer(reason="No other rollout of its scenario finished, so it cannot be ranked.") for _ in group]
    distinct = sorted({each.digest: each for each in group}.values(), key=lambda each: each.digest)
    asked = asker.key(prompts.RANKING, [each.digest for each in distinct], _guide(criteria), asker.max_characters)
    random.Random(asked).shuffle(distinct)
    keys = {each.digest: asker.key(asked, each.digest) for each in distinct}
    if all(key in memory.known for key in keys.values()):
        answers = {name: memory.known[key] for name, key in keys.items()}
    else:
        scored = await _score(asker, distinct, criteria)
        answers = {name: memory.keep(key, answer) for (name, key), answer in zip(keys.items(), scored, strict=True)}
    found = []
    for each in group:
        found.append(answer := answers[each.digest])
        answers[each.digest] = Answer(answer.value, answer.reason, reused=answer.reused)  # a twin costs nothing
    return found


async def _score(asker: Asker, group: list[Evidence], criteria: Sequence[Criterion]) -> list[Answer]:
    columns = zip(*(each.entries[:-1] for each in group), strict=False)
    common = len(list(takewhile(lambda entries: len(set(entries)) == 1, columns)))
    opening = replace(group[0], entries=group[0].entries[:common], name="opening")
    attempts = [Evidence(each.entries[common:], name=f"attempt {number}") for number, each in enumerate(group, 1)]
    evidence = "\n\n".join(each.text for each in (opening, *attempts))
    planted = [value for each in group for value in each.planted]

    def read_all(text: str) -> list[Reading] | None:
        found = read_many(text, "scores", "attempt", SCORE, planted)
        return [found[number] for number in sorted(found)] if sorted(found) == list(range(1, len(group) + 1)) else None

    score = {"type": "number"} | ({"enum": [tenths / 10 for tenths in range(11)]} if asker.is_bounded else {})
    item = prompts.schema(asker.is_bounded, "attempt", cites=False, score=score)
    prompt = (prompts.RANKING, evidence, f"{_guide(criteria)}Score all {len(group)} attempts.")
    schema = prompts.list_schema("scores", item, asker.is_bounded * len(group))
    try:
        asker.check_length(evidence)
        read, spent = await asker.ask(prompt, schema, read_all, images=[i for each in group for i in each.images])
    except ContextOverflowError as overflow:
        read, spent = None, Answer(reason=f"{TOO_LONG} {overflow}")
    answers = [Answer(each.value, each.reason) for each in read or ()] or [Answer(reason=spent.reason) for _ in group]
    answers[0].absorb([spent])
    return answers
