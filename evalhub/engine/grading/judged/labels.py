"""Asks a judge to choose one of a few labels, and reads their probabilities where its server gives them."""

import math
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate
from typing import NamedTuple

from evalhub.engine.core.errors import ContextOverflowError
from evalhub.engine.grading import judge_prompt as prompts
from evalhub.engine.grading.asking import Answer, Asker, Memory
from evalhub.engine.grading.evidence import Evidence
from evalhub.engine.grading.rating import TOO_LONG
from evalhub.engine.grading.replies import Scale, read_one
from evalhub.engine.providers.provider import TopLogprobs

UNWEIGHTED = "{} gave no probabilities for some or all of its verdicts, so each of those counts in full."


class _Choice(NamedTuple):
    label: str
    reason: str
    chances: Mapping[str, float]


@dataclass(frozen=True)
class LabelQuestion:
    """A question whose answer is a JSON object with a reason, and one of the labels under `field`."""

    instructions: str
    question: str
    field: str
    values: Mapping[str, float]
    """What each label is worth."""
    is_weighted: bool = False
    """The value is the mean under the labels' probabilities, if those are known. No two labels may begin alike."""

    async def ask(self, evidence: Sequence[Evidence], asker: Asker, memory: Memory) -> Answer:
        body = "".join(each.body for each in evidence)
        key = asker.key(self.instructions, [each.digest for each in evidence], self.question, asker.limit_on(body))
        if known := memory.known.get(key):
            return known
        prompt = (self.instructions, "\n\n".join(each.text for each in evidence), self.question)
        label = {"type": "string", "enum": list(self.values)}
        schema = prompts.schema(asker.is_bounded, "", False, **{self.field: label})
        read, weigh = partial(self._read, evidence=evidence), self._weighed if self.is_weighted else None
        images = [image for each in evidence for image in each.images]
        try:
            asker.check_length(body)
            choice, answer = await asker.ask(prompt, schema, read, weigh=weigh, images=images)
        except ContextOverflowError as overflow:
            return Answer(reason=f"{TOO_LONG} {overflow}")
        if choice:
            chances = choice.chances or {choice.label: 1.0}
            answer.label = max(chances, key=lambda each: (chances[each], each == choice.label))
            answer.value = math.fsum(self.values[each] * chance for each, chance in chances.items())
            answer.reason, answer.confidence = choice.reason, choice.chances.get(answer.label)
            if self.is_weighted and not choice.chances:
                answer.notes.append(UNWEIGHTED.format(asker.client.spec.label))
        return memory.keep(key, answer)

    def _read(self, text: str, evidence: Sequence[Evidence]) -> _Choice | None:
        labels = list(self.values)

        def index_of(written: str) -> int | None:
            label = "_".join(written.lower().replace("-", " ").split())
            return labels.index(label) if label in labels else None

        read = read_one(text, Scale(self.field, index_of), [value for each in evidence for value in each.planted])
        return read and _Choice(labels[int(read.value)], read.reason, {})

    def _weighed(self, choice: _Choice, tokens: TopLogprobs) -> _Choice:
        return choice._replace(chances=label_chances(tokens, self.field, choice.label, self.values))


def label_chances(tokens: TopLogprobs, field: str, written: str, labels: Collection[str]) -> dict[str, float]:
    """Each label's share of the labels' probability, at the token that begins the written one. Empty if unknown."""
    place = re.compile(rf'(?<!\\)"{re.escape(field)}"\s*:\s*"\s*(?={re.escape(written)})', re.IGNORECASE)
    if not (found := list(place.finditer("".join(token for token, _ in tokens)))):
        return {}
    ends = list(accumulate(len(token) for token, _ in tokens))
    _, others = tokens[bisect_right(ends, found[-1].end())]
    chances = defaultdict[str, float](float)
    for token, logprob in others.items():
        word = re.sub(r"\W", "", token).lower()
        for label in (each for each in labels if word and each.startswith(word) and logprob < math.inf):
            chances[label] += math.exp(min(logprob, 0))
    total = math.fsum(chances.values())
    return {label: chance / total for label, chance in chances.items()} if len(others) > 1 and total else {}
