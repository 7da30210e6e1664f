"""What tells runs apart: their KEY=VALUE labels and their git commit, and the filter that chooses runs.

A reviewer's label, which is a verdict, is in `labels.py`.
"""

import re
from numbers import Real
from typing import Annotated, Any

from pydantic import BeforeValidator, ConfigDict, Field

from evalhub.engine.core.credentials import holds_key
from evalhub.engine.core.options import Options
from evalhub.engine.core.text import maybe_json, shorten
from evalhub.operations.base import FROM_CLIENT, PAIRS, InProject

MAX_LABELS = 32
MAX_KEY_LENGTH = 64
MAX_VALUE_LENGTH = 200
MAX_BRANCH_LENGTH = 255
_KEY = re.compile(rf"\w[\w./:-]{{0,{MAX_KEY_LENGTH - 1}}}")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_HOLDS_KEY = "one holds a key or a password, which would be stored and exported. Leave it out"


def read_labels(given: Any) -> dict[str, str]:
    """Check labels that are given as a mapping, or as KEY=VALUE texts. Raises `ValueError`."""
    pairs = list(given.items()) if isinstance(given, dict) else _pairs_in(given)
    if len(pairs) > MAX_LABELS:
        raise ValueError(f"a run has at most {MAX_LABELS} labels, and these are {len(pairs):,}")
    labels: dict[str, str] = {}
    for key, value in pairs:
        if (key := str(key).strip()) in labels:
            raise ValueError(f'"{key}" is given twice. A label has one value')
        labels[key] = _checked(key, value)
    return dict(sorted(labels.items()))


def _pairs_in(given: Any) -> list[tuple[str, Any]]:
    texts = [given] if isinstance(given, str) else given
    if not isinstance(texts, list | tuple) or not all(isinstance(text, str) for text in texts):
        raise ValueError('should be keys with their values, such as {"step": "2000"}')
    pairs: list[tuple[str, Any]] = []
    for text in filter(str.strip, texts):
        if isinstance(whole := maybe_json(text), dict):
            pairs += whole.items()
        elif len(lines := text.strip().splitlines()) > 1:  # as a form sends them
            pairs += _pairs_in(lines)
        elif "=" in text:
            pairs.append(text.partition("=")[::2])
        else:
            named = "each" if holds_key(text[:1000]) else f'"{shorten(text, 60)}"'
            raise ValueError(f"{named} should be KEY=VALUE, such as step=2000")
    return pairs


def _checked(key: str, value: Any) -> str:
    """A label's value as it is stored. A number or a truth value becomes its text."""
    if holds_key([key[:1000], str(value)[:1000]]):
        raise ValueError(_HOLDS_KEY)
    if not _KEY.fullmatch(key):
        raise ValueError(
            f'the key "{shorten(key, 70)}" should be 1 to {MAX_KEY_LENGTH} letters, digits or _ . / : -, '
            "and begin with a letter or a digit"
        )
    if not isinstance(value, str | Real):
        raise ValueError(f'the value of "{key}" should be text or a number')
    if not (text := value.strip() if isinstance(value, str) else str(value).lower()):
        raise ValueError(f'"{key}" has no value. Write {key}=VALUE')
    if len(text) > MAX_VALUE_LENGTH or _CONTROL.search(text):
        raise ValueError(f'the value of "{key}" should be one line of at most {MAX_VALUE_LENGTH} characters')
    return text


def label_texts(labels: dict[str, str]) -> list[str]:
    return [f"{key}={value}" for key, value in labels.items()]


RunLabels = Annotated[dict[str, str], BeforeValidator(read_labels), PAIRS]


class GitCommit(Options):
    """The state of the git repository in whose folder a run was started."""

    model_config = ConfigDict(extra="ignore")  # it is a part of the summary, to which a later server may add fields
    commit: str = Field(pattern=r"^[0-9a-f]{7,64}$")
    branch: str | None = Field(default=None, max_length=MAX_BRANCH_LENGTH)
    """Null if none was checked out, as in most CI jobs."""
    dirty: bool | None = None
    """Whether any tracked file differed from the commit. Null if git took too long to say."""

    def __str__(self) -> str:
        return self.commit[:10] + f" on {self.branch}" * bool(self.branch) + ", with changes" * bool(self.dirty)


class Labelled(Options):
    labels: RunLabels = Field(default_factory=dict)
    """Such as step=2000, by which lists, tables and trends find the run."""


class FromCommit(Options):
    git: Annotated[GitCommit | None, FROM_CLIENT] = None
    """The commit that the run is started from. The command line and Python read it in their working folder."""


class RunFilter(InProject):
    """The fields that choose runs, wherever many are read at once."""

    labels: RunLabels = Field(default_factory=dict)
    """Only runs with this label. With several, a run needs them all."""
    archived: bool = False
    """The archived runs, in place of the others."""
