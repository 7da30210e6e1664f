"""Inspect's logs: .eval archives, with whole or chunked samples, and .json."""

import re
from collections import defaultdict
from collections.abc import Iterator
from string import ascii_uppercase
from typing import Any

from evalhub.engine.core.events import JUDGE
from evalhub.engine.core.scenario import Row
from evalhub.engine.core.text import as_text, shorten
from evalhub.engine.core.usage import Cost, Usage
from evalhub.engine.formats.importer import ImportedRollout, ImportedRun, ImportedScore, Importer
from evalhub.engine.formats.importers.inspect_events import SampleEvents, read_usage
from evalhub.engine.formats.tables.table import TableError
from evalhub.engine.formats.traces import limits
from evalhub.engine.formats.traces.archive import Archive
from evalhub.engine.formats.traces.conversation import scenario_of
from evalhub.engine.formats.traces.file import TraceFile
from evalhub.engine.formats.traces.loose import amount, as_dict, as_list, chosen, count, dicts, dig, moment, number
from evalhub.engine.formats.traces.usage import known_sum, without

_HEADERS = ("header.json", "_journal/start.json")
_SAMPLE = re.compile(r"(samples/(.*)_epoch_(\d{1,9}))(?:\.json|/sample\.json)", re.DOTALL)
_CHUNK = re.compile(r"(samples/.*)/(messages|events|attachments)/(\d{1,12})\.json", re.DOTALL)
_WORDS = {"c": 1.0, "p": 0.5, "i": 0.0, "n": 0.0, "yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
_SETTINGS = ("temperature", "top_p", "max_tokens", "seed", "reasoning_effort", "reasoning_tokens")
_ENDINGS = {
    "success": ("completed", ""),
    "cancelled": ("cancelled", "It was cancelled in Inspect."),
    "started": ("cancelled", "Inspect had not finished this log."),
    "error": ("failed", "It failed in Inspect."),
}


class Inspect(Importer):
    label = "Inspect"

    def detect(self, file: TraceFile) -> bool:
        if file.archive:
            return any(name in file.archive.names for name in _HEADERS)
        return isinstance(file.head.get("eval"), dict) and "status" in file.head

    def read(self, file: TraceFile) -> Iterator[ImportedRun | ImportedRollout]:
        for header, samples in _logs(file):
            yield (run := _run(header))
            judged = Usage()
            for sample in samples:
                yield (rollout := _rollout(run, sample))
                judged = known_sum([judged, *(e.usage for e in rollout.events if e.actor.startswith(JUDGE))])
            # Inspect's totals include its scorers' calls, which EvalHub keeps apart.
            run.claimed_usage = without(_total(dig(header, "stats", "model_usage")), judged)


def _logs(file: TraceFile) -> Iterator[tuple[dict[str, Any], Iterator[dict[str, Any]]]]:
    if archive := file.archive:
        header = archive.load(next(name for name in _HEADERS if name in archive.names))
        yield as_dict(header), _archived_samples(file, archive)
        return
    for log in file.records():
        samples = sorted(dicts(log.get("samples")), key=lambda s: _order(as_text(s.get("id")), s.get("epoch")))
        yield log, file.each(samples, "sample")


def _order(name: str, epoch: Any) -> tuple[Any, ...]:
    return (not name.isdecimal(), len(name) if name.isdecimal() else 0, name, count(epoch) or 0)


def _archived_samples(file: TraceFile, archive: Archive) -> Iterator[dict[str, Any]]:
    members = {found[1]: found for found in map(_SAMPLE.fullmatch, archive.names) if found}
    chunks = defaultdict(list)
    for found in filter(None, map(_CHUNK.fullmatch, archive.names)):
        chunks[found[1]].append((found[2], int(found[3]), found[0]))
    for member in file.each(sorted(members.values(), key=lambda found: _order(found[2], found[3])), "sample"):
        sample = archive.load(member[0])
        if not isinstance(sample, dict):
            raise TableError(shorten(member[0]), "this should be a sample.")
        if member[0].endswith("/sample.json"):
            _join_chunks(archive, member[1], sample, sorted(chunks[member[1]]))
        yield sample


def _join_chunks(archive: Archive, folder: str, sample: dict[str, Any], chunks: list[tuple[str, int, str]]) -> None:
    if sum(archive.size(name) for _, _, name in chunks) > limits.MAX_DOCUMENT_BYTES:
        raise limits.too_large(shorten(folder))
    joined: dict[str, list[Any]] = defaultdict(list)
    for sequence, _, name in chunks:
        joined[sequence] += as_list(archive.load(name))
    pool = joined["messages"]
    sample |= {
        "messages": [message for start, end in as_list(sample.get("message_refs")) for message in pool[start:end]],
        "events": joined["events"],
        "message_pool": pool,
        "attachments": {str(index): text for index, text in enumerate(joined["attachments"])},
    }
    if f"{folder}/metadata.json" in archive.names:
        sample["metadata"] = archive.load(f"{folder}/metadata.json")


def _run(header: dict[str, Any]) -> ImportedRun:
    about, results = as_dict(header.get("eval")), as_dict(header.get("results"))
    status, reason = _ENDINGS.get(as_text(header.get("status") or "started"), ("completed", ""))
    generation = as_dict(about.get("model_generate_config")) | as_dict(dig(header, "plan", "config"))
    run = ImportedRun(
        benchmark=as_text(about.get("task")),
        model=as_text(about.get("model")),
        status=status,
        reason=f"{reason} {shorten(as_text(dig(header, 'error', 'message')), 400)}".strip(),
        settings=chosen(generation, *_SETTINGS) | chosen(about, "task_version", "packages"),
        started_at=moment(dig(header, "stats", "started_at") or about.get("created")),
        finished_at=moment(dig(header, "stats", "completed_at")),
        claimed_rollouts=count(results.get("total_samples")),
        claimed_scenarios=count(dig(about, "dataset", "samples")),
    )
    first_version = as_dict(results.get("scorer")) | {"metrics": results.get("metrics")}
    for score in dicts(results.get("scores")) or ([first_version] if "scorer" in results else []):
        name, scorer = as_text(score.get("name")), as_text(score.get("scorer"))
        name = name if scorer in ("", name) else f"{scorer}/{name}"
        means = (number(dig(score, "metrics", metric, "value")) for metric in ("accuracy", "mean"))
        run.scorers.append(name)
        if (mean := next((each for each in means if each is not None), None)) is None:
            continue
        reducer = shorten(as_text(score.get("reducer") or dig(about, "config", "epochs_reducer", 0) or "mean"), 40)
        if reducer != "mean":
            run.note(f"Inspect's {name} is {mean:.6g}, with epochs reduced by {reducer}. Here they are averaged.")
        else:
            run.claimed_means[name] = mean
    return run


def _total(by_model: Any) -> Usage:
    return known_sum(map(read_usage, as_dict(by_model).values()))


def _rollout(run: ImportedRun, sample: dict[str, Any]) -> ImportedRollout:
    steps = SampleEvents(sample, run.model)
    judges = [event for event in steps.events if event.actor.startswith(JUDGE)]
    name, target = as_text(sample.get("id")), sample.get("target")
    scenario = scenario_of(steps.read(sample.get("input")), target if target not in ("", []) else None, steps.tools)
    choices = list(map(as_text, as_list(sample.get("choices"))))
    letters = target if isinstance(target, list) else [target]
    # Several letters must all be chosen in Inspect, where here any one of them would do.
    has_letters = len(choices) <= len(ascii_uppercase)
    if has_letters and len(letters) == 1 and letters[0] in list(ascii_uppercase[: len(choices)]):
        scenario.choices, scenario.target = choices, letters[0]
    costs = [amount(as_dict(usage).get("total_cost")) for usage in as_dict(sample.get("model_usage")).values()]
    judging_cost = sum(event.cost.known for event in judges if event.cost)
    judging_time = sum(event.duration or 0.0 for event in judges)
    time = amount(sample.get("working_time") or sample.get("total_time"))
    first_version = {next(iter(run.scorers), "score"): sample["score"]} if sample.get("score") else {}
    scores = dict(_scores(as_dict(sample.get("scores")) or first_version))
    for scorer, score in {key.partition("/")[0]: score for key, score in reversed(scores.items())}.items():
        calls = [event for event in judges if event.actor == JUDGE + scorer and event.usage.total]
        score.usage = known_sum(call.usage for call in calls)
        if calls and all(call.cost for call in calls):
            score.cost = sum((call.cost for call in calls if call.cost), Cost())
    limit = as_text(dig(sample, "limit", "type"))
    return ImportedRollout(
        run,
        Row(name, scenario, metadata=as_dict(sample.get("metadata"))),
        ["Inspect", run.benchmark, name],
        steps.events,
        scores,
        sample=count(sample.get("epoch")),
        usage=without(_total(sample.get("model_usage")), known_sum(event.usage for event in judges)),
        cost=max(sum(filter(None, costs)) - judging_cost, 0.0) if costs and None not in costs else None,
        latency=None if time is None else max(time - judging_time, 0.0),
        started_at=moment(sample.get("started_at")),
        finished_at=moment(sample.get("completed_at")),
        stop_reason=f"{limit}_limit" if limit else steps.stop_reason,
        # A sample that was scored in spite of an error counts in Inspect's mean, and so it does here.
        error="" if scores else as_text(dig(sample, "error", "message")),
    )


def _scores(by_scorer: dict[str, Any]) -> Iterator[tuple[str, ImportedScore]]:
    for scorer, score in by_scorer.items():
        value, reason = dig(score, "value"), as_text(dig(score, "explanation") or dig(score, "answer"))
        parts = {f"{scorer}/{key}": each for key, each in value.items()} if isinstance(value, dict) else {scorer: value}
        for name, part in parts.items():
            found = _WORDS.get(part.casefold(), number(part)) if isinstance(part, str) else number(part)
            problem = f"Its value, {shorten(as_text(part), 80) or 'null'}, is not a number." if found is None else ""
            yield name, ImportedScore(found, problem or reason)
