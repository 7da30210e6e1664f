"""The data sets that TRL's trainers load."""

from collections.abc import Iterator
from itertools import takewhile

from evalhub.engine.core.messages import Message
from evalhub.engine.core.scenario import Row
from evalhub.engine.formats.dataset import Choosing, Dataset, Example, Line, trl_messages
from evalhub.engine.providers.local.template import tool_schemas
from evalhub.engine.rollouts.steps import ATTEMPT, Step, task_text
from evalhub.engine.rollouts.strategy_prompts import filled
from evalhub.engine.training.advantages import SAME, advantages


def _about(row: Row, example: Example) -> Line:
    return ({"tools": tool_schemas(example.tools)} if example.tools else {}) | {"scenario": row.id}


def _best_first(group: list[Example]) -> list[Example]:
    return sorted(group, key=lambda example: -example.reward)


class Sft(Dataset):
    """Whole conversations, for SFTTrainer. Only those that passed, unless you choose by score."""

    def lines(self, row: Row, group: list[Example], choosing: Choosing) -> Iterator[Line]:
        group = choosing.keep(group, [each for each in group if each.passed or choosing.by_score], "failed")
        for example in choosing.first(_best_first(group)):
            yield {"messages": example.messages, **_about(row, example), "rollout": example.id}


class Preference(Dataset):
    """A better and a worse reply to one prompt, for DPOTrainer: best with worst, then second best with second worst."""

    def lines(self, row: Row, group: list[Example], choosing: Choosing) -> Iterator[Line]:
        left, pairs = _best_first(group), []
        while left:
            best = left.pop(0)
            worse = (each for each in reversed(left) if each.reward < best.reward - SAME and each.prompt == best.prompt)
            if worst := next(worse, None):
                left.remove(worst)
                pairs += [best, worst]
        is_one_prompt = all(each.prompt == group[0].prompt for each in group)
        choosing.keep(group, pairs, "without a better or worse reply" + " to the same prompt" * (not is_one_prompt))
        pairs = choosing.keep(pairs, pairs[: choosing.most and choosing.most * 2], "beyond the number for a scenario")
        for best, worst in zip(pairs[::2], pairs[1::2], strict=True):
            prompt = best.prompt
            replies = {"chosen": best.messages[len(prompt) :], "rejected": worst.messages[len(prompt) :]}
            yield {"prompt": prompt, **replies, **_about(row, best), "rollouts": [best.id, worst.id]}


class Grpo(Dataset):
    """Each scenario's group, with its rewards and advantages."""

    whole_groups = True

    def lines(self, row: Row, group: list[Example], choosing: Choosing) -> Iterator[Line]:
        group = choosing.first(group)
        turns = zip(*(each.prompt for each in group), strict=False)
        prompt = [same[0] for same in takewhile(lambda same: all(each == same[0] for each in same), turns)]
        yield {
            "prompt": prompt,
            "completions": [each.messages[len(prompt) :] for each in group],
            "rewards": (rewards := [each.reward for each in group]),
            "advantages": advantages(rewards),
            "target": row.scenario.target,
            **_about(row, group[0]),
            "rollouts": [each.id for each in group],
        }


class Failures(Dataset):
    """Failed first tries, each with the prompt that asks for a reflection on it."""

    first_tries = True

    def lines(self, row: Row, group: list[Example], choosing: Choosing) -> Iterator[Line]:
        for example in choosing.first(choosing.keep(group, [each for each in group if not each.passed], "passed")):
            attempt, task = Step(1, ATTEMPT, example.transcript.events), example.prompt
            asked = filled("reflect", {}, task=task_text(attempt.opening, row.scenario.tools), previous=attempt.story)
            yield {
                "prompt": trl_messages([Message("user", asked)]),
                "task": task,
                "attempt": example.messages[len(task) :],
                "target": row.scenario.target,
                **_about(row, example),
                "rollout": example.id,
            }
