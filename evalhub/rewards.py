"""Any grader or rubric as a reward function for TRL. It needs no server and no database: see docs/training.md."""

import asyncio
import atexit
import logging
import math
import threading
from collections.abc import Coroutine, Sequence
from pathlib import Path
from typing import Any, TypeVar

from evalhub.engine.core.credentials import require_variable_name
from evalhub.engine.core.criteria import PER_SCENARIO, RATED, Rules
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.reasoning import split_thinking
from evalhub.engine.formats.rubrics import RubricFile, read_rubric
from evalhub.engine.formats.tables import Source
from evalhub.engine.grading.asking import Asker, all_of
from evalhub.engine.grading.grader import graders, require_judge
from evalhub.engine.grading.rubric import check_graders, needs_judge
from evalhub.engine.grading.scorer import Scorer
from evalhub.engine.providers.budget import Budget
from evalhub.engine.providers.client import ModelClient
from evalhub.engine.providers.pricing import pricer_for
from evalhub.engine.providers.spec import ModelSpec, Params, Price
from evalhub.engine.training.completions import reward_for
from evalhub.engine.training.shaping import Shaping
from evalhub.examples import RUBRICS

__all__ = ["RewardFunction", "reward_function"]
logger = logging.getLogger(__name__)
T = TypeVar("T")


def reward_function(
    grader: str = "",
    *,
    grader_options: dict[str, Any] | None = None,
    rubric: str | Path = "",
    judge: str = "",
    judge_base_url: str = "",
    judge_api_key_env: str = "",
    judge_price: str = "",
    judge_max_tokens: int | None = None,
    budget: float | None = None,
    concurrency: int = 16,
    tokenizer: Any = None,
    **penalties: Any,
) -> "RewardFunction":
    """A reward function for `GRPOTrainer(reward_funcs=...)`. It gives None, never 0, where no verdict was reached.

    `rubric` is a file, a packaged name, or "scenario" for the data set's `rubric` column. `judge` is PROVIDER/NAME.
    `penalties` are the fields of `Shaping`, of which the one on thinking needs the `tokenizer`.
    `budget` is US dollars for all its calls together, and `judge_price` is "IN,CACHED,OUT" for a million tokens.
    """
    if bool(grader) == bool(rubric):
        raise InputError("Name a grader or a rubric, but not both.")
    shaping, file, askers = Shaping.parse(penalties), None, []
    if shaping.thinking_penalty and tokenizer is None:
        raise InputError("A thinking penalty needs the tokenizer, to count with.")
    if rubric and rubric != PER_SCENARIO:
        file = read_rubric(Source.from_path(RUBRICS.get(str(rubric)) or Path(rubric)))
        check_graders(file.criteria)
    if judge:
        provider, _, name = judge.partition("/")
        endpoint = {"base_url": judge_base_url, "api_key_env": judge_api_key_env}
        require_variable_name(judge_api_key_env, "judge_api_key_env")
        price = Price.parse(judge_price) if judge_price else None
        spec = ModelSpec.parse({"provider": provider, "model": name, "price": price} | endpoint)
        askers.append(_asker(spec, Params.parse({"max_tokens": judge_max_tokens}), concurrency, budget))
    elif file and (file.rules.scoring in RATED or needs_judge(file.criteria)):
        raise InputError(f'The rubric "{file.name}" needs a model to judge. Name one (judge="PROVIDER/NAME").')
    program = graders.get(grader)(grader_options) if grader else None
    if program:
        require_judge(grader, bool(judge), 'judge="PROVIDER/NAME"')
    if program and program.reference_free:
        raise InputError(f"The {grader} grader needs a synthesis of each group: evalhub train --recipe synthesis")
    scorer = Scorer(program, askers if not program or program.takes_judge else [], file.rules if file else Rules())
    return RewardFunction(grader or (file.name if file else "rubric"), scorer, file, shaping, tokenizer)


def _asker(spec: ModelSpec, params: Params, concurrency: int, budget: float | None) -> Asker:
    if budget is not None and not 0 < budget < math.inf:
        raise InputError(f"The budget {budget} should be a number of US dollars above 0.")
    if budget is not None and not pricer_for(spec):
        raise InputError(
            f'{spec.label} has no known price, so a budget cannot be kept. Give judge_price="IN,CACHED,OUT".'
        )
    client = ModelClient(spec, concurrency=concurrency, budget=Budget(budget))
    client.provider.check(params, 1)
    client.provider.check_ready()
    return Asker(client, params)


class RewardFunction:
    """A reward function, with an event loop on its own thread, so it can be called from anywhere, a notebook too."""

    def __init__(self, name: str, scorer: Scorer, rubric: RubricFile | None, shaping: Shaping, tokenizer: Any) -> None:
        self.__name__ = name  # TRL logs each reward under this
        self.reasons: list[str] = []
        """For each completion of the last call, why it has its reward, or none."""
        self._scorer, self._shaping, self._tokenizer = scorer, shaping, tokenizer
        self._criteria = rubric.criteria if rubric else None
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, name="rewards", daemon=True).start()
        self._is_open = True
        atexit.register(self.close)

    def __call__(
        self, prompts: Sequence[Any], completions: Sequence[Any], completion_ids: Any = None, **columns: Any
    ) -> list[float | None]:
        """Each completion's reward. `columns` are the data set's.

        A judge that cannot be called at all, as with a refused key or a spent budget, raises.
        """
        if not self._is_open:
            raise InputError("This reward function has been closed.")
        if len(prompts) != len(completions):
            raise InputError(f"There are {len(prompts)} prompts for {len(completions)} completions.")
        lists = {name: each for name, each in columns.items() if isinstance(each, list) and len(each) == len(prompts)}
        lists.pop("environments", None)
        items = [
            {name: values[n] for name, values in lists.items() if values[n] is not None}
            | {"prompt": prompts[n], "completion": completion, "thinking": self._thinking(completion)}
            | ({"tokens": len(completion_ids[n])} if completion_ids else {})
            for n, completion in enumerate(completions)
        ]
        found = self._wait(all_of(reward_for(item, self._scorer, self._criteria, self._shaping) for item in items))
        self.reasons = [each.reason for each in found]
        if failed := [each.reason for each in found if each.reward is None]:
            logger.warning(
                "%s: no reward for %d of %d completions. %s", self.__name__, len(failed), len(found), failed[0]
            )
        return [each.reward for each in found]

    def close(self) -> None:
        """Release the judge's connections and the grader's processes."""
        if self._is_open:
            self._wait(self._scorer.aclose())
            self._is_open = False
            self._loop.call_soon_threadsafe(self._loop.stop)

    def _wait(self, work: Coroutine[Any, Any, T]) -> T:
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    def _thinking(self, completion: Any) -> int | None:
        if not self._shaping.thinking_penalty:
            return None
        turns = [{"content": completion}] if isinstance(completion, str) else completion
        thoughts = (
            turn.get("reasoning_content") or turn.get("thinking") or split_thinking(turn.get("content") or "")[0]
            for turn in turns
        )
        return sum(len(self._tokenizer.encode(text, add_special_tokens=False)) for text in thoughts)
