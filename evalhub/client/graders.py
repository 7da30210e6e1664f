"""A user's function as a grader: the arguments that it is given, and the score that it returns."""

import inspect
import json
import math
import re
from collections import OrderedDict
from collections.abc import Mapping
from typing import Any, SupportsFloat

from pydantic import TypeAdapter

from evalhub.engine.core.credentials import without_keys
from evalhub.engine.core.errors import GradingError, InputError
from evalhub.engine.core.images import Image
from evalhub.engine.core.programs import call_function
from evalhub.engine.core.text import as_text, shorten
from evalhub.engine.grading.metrics import checked_metrics
from evalhub.engine.worlds.functions import Function, plain

PARAMETERS = ("input", "output", "target", "metadata", "messages", "choices", "images")
_SCALAR = re.compile(r"true|false|-?(0|[1-9][0-9]{0,99})(\.[0-9]+)?([eE][-+]?[0-9]+)?")
_ADAPTERS = {kind.__name__: TypeAdapter(kind) for kind in (int, float, bool)}


class ScalarText(str):
    """A target such as "4" or "false". Suites store those as text, so it equals both the text and the value."""

    __hash__ = str.__hash__

    def __eq__(self, other: object) -> bool:
        return str(self) == other if isinstance(other, str) else bool(json.loads(self) == other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __bool__(self) -> bool:
        return bool(json.loads(self))

    def __float__(self) -> float:
        return float(json.loads(self))


def check_grader(function: Function) -> None:
    for name, parameter in function.open_parameters.items():
        if name not in PARAMETERS and parameter.default is parameter.empty:
            raise InputError(f'it has a parameter "{name}". A grader\'s are: {", ".join(PARAMETERS)}.')


async def grade(function: Function, rollout: dict[str, Any]) -> dict[str, Any]:
    signature = inspect.signature(function.function)
    rollout["target"] = _as_annotated(rollout["target"], signature.parameters.get("target"))
    if "images" in function.open_parameters:
        rollout["images"] = [Image(url) for message in rollout["messages"] for url in message.get("images", ())]
    given = {name: rollout.pop(name) for name in function.open_parameters if name in rollout}
    for name, parameter in signature.parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD:
            given[name] = {key: value for key, value in rollout.items() if key not in signature.parameters}
    bound = inspect.BoundArguments(signature, OrderedDict(given))
    result = await call_function(function.function, *bound.args, **bound.kwargs)
    score, reason = (result.get("score"), result.get("reason")) if isinstance(result, Mapping) else (result, None)
    if isinstance(score, str) or not isinstance(score, SupportsFloat) or not math.isfinite(score):
        raise GradingError(f'It returned {shorten(repr(result))}, and should give a bool, a number or a "score".')
    graded = {"score": float(score), "reason": without_keys(as_text(plain(reason)))}
    metrics = result.get("metrics") if isinstance(result, Mapping) else None
    return graded if metrics is None else graded | {"metrics": checked_metrics(metrics)}


def _as_annotated(target: Any, parameter: inspect.Parameter | None) -> Any:
    kind = str(parameter and getattr(parameter.annotation, "__name__", parameter.annotation))  # it may be text
    if not isinstance(target, str) or kind == "str":
        return target
    if kind in _ADAPTERS:
        return _ADAPTERS[kind].validate_python(target)
    return ScalarText(target) if _SCALAR.fullmatch(target) else target
