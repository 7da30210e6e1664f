"""A run's set-up as a list of named settings, and the settings in which runs differ.

The list is made from what is stored, so a new option is compared without being named here. An option that an earlier
release did not store has its default.
"""

import json
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

from pydantic import BaseModel

from evalhub.engine.benchmarks.protocol import RunProtocol
from evalhub.engine.core.credentials import HIDDEN, holds_key, keys_hidden
from evalhub.engine.core.text import as_text
from evalhub.engine.formats.traces.loose import as_dict, as_list
from evalhub.engine.providers.spec import ModelOptions, ModelSpec
from evalhub.engine.rollouts.diff import word_changes
from evalhub.operations.comparisons import SetupDifference
from evalhub.operations.inspection import TextPiece
from evalhub.operations.settings import CallSettings, GradingSettings
from rubrics.services import stamp_of
from runs.analysis.pairing import Side
from runs.models import Grading, Run
from runs.models.settings import StoredRunSettings

MAX_CHARACTERS = 20_000
PROMPTS = ("system", "template", "prompt", "prompts.")
"""The starts of the names of the settings that are compared word by word, as any long text is too."""
LONG = 80
_NOT_SETUP = ("provider", "model", "base_url", "base_url_env", "api_key_env", "stored_model", "options")
_ALSO_SETTINGS = ("prompt", "stop", "grader", "grader_options")
"""The parts of a protocol that planning copies into the run's and the grading's own settings."""


class Setting(NamedTuple):
    name: str
    title: str
    value: Any
    """As it is stored, so it may hold a secret. None where it is not set."""
    is_default: bool = False
    shown: str | None = None
    """What to show in place of the value."""

    @property
    def text(self) -> str | None:
        """The value for people, with no secret."""
        if self.shown or self.value is None:
            return self.shown and keys_hidden(self.shown)
        if isinstance(self.value, bool):
            return "yes" if self.value else "no"
        text = f"{self.value:.12g}" if isinstance(self.value, float) else as_text(self.value)
        safe = keys_hidden(text[: 2 * MAX_CHARACTERS])
        if safe == text and len(text) < LONG and holds_key(text, self.name.rpartition(".")[2]):
            return HIDDEN
        return safe[:MAX_CHARACTERS] + "…" * (len(safe) > MAX_CHARACTERS)


class Setup(NamedTuple):
    settings: dict[str, Setting]
    is_whole: bool
    """False for another tool's run, of which a setting that is not listed is unknown."""

    def knows(self, name: str) -> bool:
        return name in self.settings or name.startswith("labels.") or (self.is_whole and name != "git")


class SetupRow(NamedTuple):
    """One setting in several runs."""

    name: str
    title: str
    texts: list[str | None]
    known: list[bool]
    differs: bool
    is_default: bool

    @property
    def cells(self) -> list[str]:
        both = zip(self.texts, self.known, strict=True)
        return [text or ("not set" if is_known else "not known") for text, is_known in both]


def setup_of(side: Side) -> Setup:
    run, stored = side.run, as_dict(json.loads(side.run.settings))
    suite = Setting("suite", "Suite", [run.suite.reference, run.suite.digest], shown=run.suite.reference)
    found = [Setting("model", "Model", run.model), *_access("", "", as_dict(run.model_spec)), suite]
    if run.source:
        found += [Setting("source", "Source", run.source.get("format")), *_flat("", "", stored, BaseModel)]
    else:
        protocol, helper = as_dict(stored.pop("run_protocol", None)), as_dict(stored.pop("helper", None))
        found += _flat("run_protocol.", "Protocol: ", protocol, RunProtocol, _ALSO_SETTINGS)
        found += _flat("", "", stored, StoredRunSettings, ("run_protocol", "helper"))
        found += _model("helper", "Helper", helper)
        found.append(Setting("package_version", "EvalHub's version", run.package_version))
    found += _grading(side.grading) if side.grading else []
    found += [Setting(f"labels.{key}", f"Label {key}", value) for key, value in side.summary.labels.items()]
    if git := side.summary.git:
        found.append(Setting("git", "Git commit", [git.commit, bool(git.dirty)], shown=str(git)))
    # Reversed, so that a setting of another tool's cannot take the place of the model or the suite.
    first = {setting.name: setting for setting in reversed(found)}
    return Setup({setting.name: first[setting.name] for setting in found}, not run.source)


def _grading(grading: Grading) -> Iterator[Setting]:
    yield Setting("grader", "Grader", grading.scorer or grading.grader or None)
    if not grading.scorer:
        if rubric := grading.rubric:  # two projects may each have one of this name and number
            yield Setting("rubric", "Rubric", [str(rubric), stamp_of(rubric)], shown=str(rubric))
        else:
            yield Setting("rubric", "Rubric", None if grading.grader else "each scenario's own")
        yield Setting("threshold", "Pass threshold", grading.threshold)
        for place, spec in enumerate(filter(None, [grading.judge_spec, *as_list(grading.panel)]), 1):
            yield from _model(*(("judge", "Judge") if place == 1 else (f"judge_{place}", f"Judge {place}")), spec)
        yield from _flat("grading.", "Grading: ", as_dict(grading.settings), GradingSettings, CallSettings.model_fields)


def _model(name: str, title: str, spec: Any) -> Iterator[Setting]:
    if spec := as_dict(spec):
        yield Setting(name, title, f"{spec.get('provider')}/{spec.get('model')}")
        yield from _access(f"{name}.", f"{title}: ", spec)


def _access(prefix: str, lead: str, spec: dict[str, Any]) -> Iterator[Setting]:
    """Where a model is called, and with what options."""
    if not spec:
        return
    yield Setting(f"{prefix}endpoint", _title(lead, "endpoint"), spec.get("base_url") or None)
    yield from _flat(prefix, lead, spec, ModelSpec, _NOT_SETUP)
    for each in _flat(f"{prefix}options.", lead or "Model: ", as_dict(spec.get("options")), ModelOptions):
        yield each._replace(shown=HIDDEN) if "options.headers." in each.name and each.value else each


def _flat(prefix: str, lead: str, stored: dict[str, Any], kind: type[BaseModel], without: Any = ()) -> list[Setting]:
    """Stored fields over the defaults of their class. Each key of an object is a setting of its own."""
    defaults, found = _defaults(kind), list[Setting]()
    for name, value in (defaults | stored).items():
        if name in without:
            continue
        field = kind.model_fields.get(name) if defaults else None
        title = _title(lead, (field and field.title) or name.replace("_", " "))
        if isinstance(value, dict) and name not in ("json_schema", "price"):
            found += [Setting(f"{prefix}{name}.{key}", f"{title}: {key}", each) for key, each in value.items()]
        elif isinstance(value, dict) and name == "price":
            parts = ", ".join(f"{key.replace('_', ' ')} ${each}" for key, each in value.items() if each is not None)
            found.append(Setting(prefix + name, title, value, shown=f"{parts} per million tokens"))
        else:
            is_empty = value in (None, "", [])
            found.append(Setting(prefix + name, title, None if is_empty else value, value == defaults.get(name)))
    return found


@cache
def _defaults(kind: type[BaseModel]) -> dict[str, Any]:
    fields = {} if kind is BaseModel else kind.model_fields
    return {
        name: each.get_default(call_default_factory=True) for name, each in fields.items() if not each.is_required()
    }


def _title(lead: str, words: str) -> str:
    return lead + (words[:1].lower() if lead else words[:1].upper()) + words[1:]


def setup_rows(everyone: Sequence[Side]) -> list[SetupRow]:
    """Every setting that any of the runs has. It differs if two runs that know it have other values."""
    setups, rows = list(map(setup_of, everyone)), []
    titles = {name: setting.title for setup in setups for name, setting in setup.settings.items()}
    for name, title in titles.items():
        own = [setup.settings.get(name) or Setting(name, title, None, True) for setup in setups]
        known = [setup.knows(name) for setup in setups]
        values: list[Any] = []
        for setting, is_known in zip(own, known, strict=True):
            values += [setting.value] * (is_known and setting.value not in values)
        is_default = all(each.is_default or each.value is None for each in own)
        rows.append(SetupRow(name, title, _texts(own), known, len(values) > 1, is_default))
    return rows


def _texts(settings: list[Setting]) -> list[str | None]:
    """Each setting's text. Those that read alike and are not, such as hidden ones, are numbered."""
    values: list[Any] = []
    texts: list[str | None] = []
    for setting in settings:
        if setting.value not in values:
            values.append(setting.value)
            texts.append(setting.text)
    told = [f"{text} ({n})" if text and texts.count(text) > 1 else text for n, text in enumerate(texts, 1)]
    return [told[values.index(setting.value)] for setting in settings]


def setup_differences(base: Side, candidate: Side) -> list[SetupDifference]:
    return [difference_in(row) for row in setup_rows([base, candidate]) if row.differs]


def difference_in(row: SetupRow) -> SetupDifference:
    before, after = row.texts
    words: list[Any] = [None, None]
    if before and after and (row.name.startswith(PROMPTS) or max(len(before), len(after)) > LONG):
        words = [[TextPiece(text=text, changed=flag) for text, flag in side] for side in word_changes(before, after)]
    return SetupDifference(
        name=row.name, title=row.title, base=before, candidate=after, base_words=words[0], candidate_words=words[1]
    )


def unknown_setup(runs: Sequence[Run]) -> str | None:
    """A sentence on the runs whose set-up is known only in part."""
    if not (ids := list(dict.fromkeys(str(run.pk) for run in runs if run.source))):
        return None
    return f"Only a part of the set-up of run{'s' * (len(ids) > 1)} {', '.join(ids)} was recorded, so more may differ."
