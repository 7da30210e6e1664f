"""A grader's further figures for one rollout: by name, a numerator and a denominator."""

from collections.abc import Mapping
from typing import Any

from evalhub.engine.core.errors import GradingError
from evalhub.engine.core.text import clean_text, shorten

Metrics = dict[str, tuple[float, float]]
MAX_METRICS = 100
MAX_NAME = 100
MAX_SCORE = 1e15
"""The statistics of far larger ones overflow."""


def checked_metrics(given: Any) -> Metrics:
    """Metrics as pairs of floats. A number alone has the denominator 1. Raises `GradingError` for anything else."""
    if not isinstance(given, Mapping) or len(given) > MAX_METRICS:
        raise GradingError(f"The metrics are {shorten(repr(given))}. Give a dict of up to {MAX_METRICS}, by name.")
    return {_name(name): _pair(name, value) for name, value in given.items()}


def _name(name: Any) -> str:
    if not isinstance(name, str) or not 0 < len(name) <= MAX_NAME or clean_text(name) != name:
        raise GradingError(f"A metric is named {shorten(repr(name))}. Use text of 1 to {MAX_NAME} characters.")
    return name


def _pair(name: str, value: Any) -> tuple[float, float]:
    parts = value if isinstance(value, list | tuple) else (value, 1)
    if len(parts) == 2 and all(map(_is_number, parts)):
        numerator, denominator = map(float, parts)
        if denominator == 0 or denominator >= 1 / MAX_SCORE:
            return numerator, denominator
    raise GradingError(
        f'The metric "{name}" is {shorten(repr(value))}. '
        "Give a number, or a numerator and a denominator that is not negative."
    )


def _is_number(value: Any) -> bool:
    return hasattr(value, "__float__") and bool(-MAX_SCORE <= value <= MAX_SCORE)
