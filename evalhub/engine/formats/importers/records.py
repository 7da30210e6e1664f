"""The optional fields that a chat and a plain row share: id, target, score, model and the like."""

from dataclasses import dataclass, field
from typing import Any

from evalhub.engine.core.messages import Message
from evalhub.engine.core.scenario import Row, Scenario
from evalhub.engine.core.text import as_text, shorten
from evalhub.engine.core.usage import BUCKETS, Usage
from evalhub.engine.formats.cells import structure_in
from evalhub.engine.formats.importer import ImportedRollout, ImportedRun, read_score
from evalhub.engine.formats.passages import passages_in, with_passages
from evalhub.engine.formats.shape import without
from evalhub.engine.formats.tables import column_key
from evalhub.engine.formats.targets import accepted_answers, in_cell
from evalhub.engine.formats.traces.conversation import Conversation, scenario_of
from evalhub.engine.formats.traces.loose import amount, as_dict, count, dig, first_of
from evalhub.engine.formats.traces.messages import declared_tools
from evalhub.engine.formats.traces.usage import api_usage
from evalhub.engine.formats.values import is_blank, label, read_tags, read_target

_RAGAS = (
    *("answer_correctness", "factual_correctness", "factual_correctness(mode=f1)", "faithfulness", "answer_relevancy"),
    *("answer_similarity", "semantic_similarity", "context_precision", "context_recall", "context_entity_recall"),
)
SCORES = ("score", "reward", "is_correct", "correct", "passed", "success", *_RAGAS)
"""The columns that hold scores. Each makes a grading, and the first that a file has is the primary one."""
_RETRIEVED = ("contexts", "retrieved_contexts", "retrieval_context")
_EMPTY: tuple[Any, ...] = (None, "", {}, [])
_NO_ERROR = ("", "nan", "false", "no", "none", "null", "0", "n/a", "na", "-")
_READ = {
    *("scenario", "sample", "epoch", "trial", "model", "tags", "cluster", "tools", "functions", "usage", "tokens"),
    *("cost_usd", "latency_s", "error", "reason", "stop_reason", "metadata", *SCORES),
}


@dataclass(slots=True)
class Entry:
    """One record of a file of chats or plain rows."""

    place: str
    fields: dict[str, Any]
    """Keyed by `column_key`."""
    columns: dict[str, str]
    """The column of each of its input, output, target and id that it has, and any others that the importer reads."""
    has_cells: bool = False
    """It comes from a spreadsheet, where every value is text."""
    choices: list[str] = field(default_factory=list)
    letter: str | list[str] | None = None
    """The right option among `choices`, or the accepted ones."""


def is_own_export(fields: dict[str, Any]) -> bool:
    return "url" in fields and "scenario" in fields


def keyed(record: dict[str, Any]) -> dict[str, Any]:
    return {column_key(name): value for name, value in record.items()}


def run_of(fields: dict[str, Any], runs: dict[str, ImportedRun]) -> ImportedRun:
    """The run that a record belongs to. A file that names several models holds a run for each.

    A call that failed often names none. It joins the run of the record before it, or its errors would be counted apart
    from the scores that they bear on.
    """
    model = as_text(fields.get("model")).strip()
    if not model and runs:
        run = next(reversed(runs.values()))
        if len(runs) > 1:
            run.note("Records that name no model were put in the run of the record before them.")
        return run
    run = runs.pop(model if model in runs else "", ImportedRun(scorers=list(SCORES)))
    run.model, runs[model] = model, run
    return run


def error_of(fields: dict[str, Any]) -> str:
    """A record's error, or "". Tables fill an empty error column with NaN, False and the like."""
    text = as_text(fields.get("error") or "")
    return "" if text.strip().casefold() in _NO_ERROR else text


def target_of(entry: Entry) -> Any:
    """The target as a suite reads it: a list of accepted answers, or an object, may be spelled out in a cell."""
    column = entry.columns.get("target", "")
    if isinstance(value := entry.fields.get(column), str) and not value.lstrip().startswith(("[", "{")):
        return read_target(value)
    if answers := accepted_answers(column, entry.fields):
        return answers
    if isinstance(value, str) and entry.has_cells and (found := in_cell(value))[1]:
        return found[0]
    return read_target(value)


def rollout_of(run: ImportedRun, entry: Entry, asked: list[Message], talk: Conversation) -> ImportedRollout:
    fields, columns = entry.fields, entry.columns
    # In EvalHub's own exports, "id" is the rollout's.
    name = fields["scenario"] if is_own_export(fields) else fields.get(columns.get("id", ""))
    scenario = scenario_of(asked, target_of(entry), declared_tools(first_of(fields, "tools", "functions")))
    if "output" in columns and not is_own_export(fields):
        _add_passages(scenario, entry)
    _add_options(scenario, entry)
    row = Row(shorten(as_text(name)), scenario, cluster=label(fields.get("cluster")))
    row.tags = [] if is_blank(fields.get("tags")) else read_tags(fields["tags"])
    row.metadata = as_dict(structure_in(fields.get("metadata")))
    reason, error = as_text(fields.get("reason")), error_of(fields)
    scored = [name for name in SCORES if name in fields and not is_blank(fields[name])]
    # Beside the first, a column that holds no score, as "correct" may not, is only kept.
    read = {name: read_score(fields[name], reason) for name in scored}
    scores = {name: each for name, each in read.items() if each.value is not None or name in (scored[0], *_RAGAS)}
    tokens = Usage(*(count(dig(fields, "tokens", bucket)) for bucket in BUCKETS))
    rollout = ImportedRollout(
        run,
        row,
        [row.id, scenario.digest] if row.id else None,
        talk.events,
        scores,
        sample=count(first_of(fields, "sample", "epoch")),
        usage=api_usage(structure_in(fields.get("usage"))) if tokens.total is None else tokens,
        cost=amount(fields.get("cost_usd")),
        latency=amount(fields.get("latency_s")),
        stop_reason=as_text(fields.get("stop_reason")),
        error=error,
    )
    taken = set(columns.values())
    extra = {name: value for name, value in fields.items() if name not in _READ and name not in taken}
    if is_own_export(fields):
        rollout.columns, details = _exported_metadata(entry), without(extra, "input", "choices", "seconds")
    else:
        rollout.columns, details = extra, extra | _unread(entry, rollout)
    if details:  # they may differ from one sample to the next, so the rollout has them all
        talk.note("details", details)
    if error:
        talk.fail(error)
    return rollout


def _add_passages(scenario: Scenario, entry: Entry) -> None:
    """Add the row's passages as a suite does, so that the two pair. What a system retrieved is no part of the task."""
    given = without(entry.fields, *entry.columns.values(), *_RETRIEVED)
    if any(message.role == "user" for message in scenario.input):
        scenario.input = with_passages(scenario.input, list(passages_in(given, scenario.target).values()))


def _add_options(scenario: Scenario, entry: Entry) -> None:
    if not entry.choices:
        return
    scenario.choices = entry.choices
    if is_own_export(entry.fields):
        return
    if scenario.has_unlisted_options or as_text(scenario.target).strip("()") != as_text(entry.letter):
        scenario.target = entry.letter
    else:  # as in a suite, an input that lists its options, with a letter for its target, is whole as it stands
        scenario.choices = []


def _exported_metadata(entry: Entry) -> dict[str, Any]:
    """In EvalHub's own CSV, each column after "choices" is a key of the row's metadata."""
    names = list(entry.fields)
    last = names[names.index("choices") + 1 :] if entry.has_cells and "choices" in names else []
    filled = (name for name in last if name != "metadata" and entry.fields[name])
    return {name.removeprefix("metadata."): entry.fields[name] for name in filled}


def _unread(entry: Entry, rollout: ImportedRollout) -> dict[str, Any]:
    """The columns of known names whose values could not be used."""
    fields, details = entry.fields, {}
    if entry.choices and entry.letter is None and (column := entry.columns.get("target")):
        details[column] = fields[column]
    readings = (
        *(("cost_usd", rollout.cost), ("latency_s", rollout.latency), ("sample", rollout.sample)),
        *(("usage", rollout.usage.total), ("tokens", rollout.usage.total), ("metadata", rollout.row.metadata or None)),
        *(("reason", rollout.scores or None), ("scenario", None), ("trial", None)),
        *((name, None) for name in SCORES if name in fields and name not in rollout.scores),
    )
    return details | {name: fields[name] for name, read in readings if read is None and fields.get(name) not in _EMPTY}
