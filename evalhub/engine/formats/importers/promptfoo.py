"""promptfoo's results. A file is a matrix, and each provider with each prompt is a run."""

from collections.abc import Iterable, Iterator
from typing import Any

from evalhub.engine.core.messages import Message
from evalhub.engine.core.scenario import Row
from evalhub.engine.core.text import as_text, digest, shorten
from evalhub.engine.core.usage import Cost, Usage
from evalhub.engine.formats.importer import NO_REPLY, ImportedRollout, ImportedRun, ImportedScore, Importer
from evalhub.engine.formats.traces.conversation import Conversation, scenario_of
from evalhub.engine.formats.traces.file import TraceFile
from evalhub.engine.formats.traces.groups import Groups
from evalhub.engine.formats.traces.loose import amount, as_dict, count, dicts, dig, first_of, moment, number, parsed
from evalhub.engine.formats.traces.messages import read_conversation
from evalhub.engine.formats.traces.usage import split_usage

PROVIDER_ERROR = 2
"""A `failureReason`. A failed assertion is 1, and sets `error` too."""
STRIPPED = "[output stripped]"
"""What stands for the output under PROMPTFOO_STRIP_RESPONSE_OUTPUT."""


def _results(document: dict[str, Any]) -> dict[str, Any]:
    return as_dict(document.get("results")) or document


class Promptfoo(Importer):
    label = "promptfoo"

    def detect(self, file: TraceFile) -> bool:
        results = _results(file.head)
        is_document = isinstance(results.get("results"), list) and isinstance(results.get("stats"), dict)
        return is_document or _is_result(file.head)

    def read(self, file: TraceFile) -> Iterator[ImportedRun | ImportedRollout]:
        if _is_result(file.head):  # --output x.jsonl writes a result a line, with nothing around them
            yield from _matrix(_lines(file), {})
            return
        for document in file.records():
            if not (rows := dicts(_results(document).get("results"))):
                raise file.fault("it holds no results.")
            yield from _matrix(file.each(rows, "result"), document)


def _is_result(record: dict[str, Any]) -> bool:
    return record.keys() >= {"provider", "prompt", "success"} and not record.keys().isdisjoint(("testIdx", "testCase"))


def _lines(file: TraceFile) -> Iterator[dict[str, Any]]:
    for record in file.records():
        if not _is_result(record):
            raise file.fault('it lacks "provider", "prompt", "success" or "testIdx", unlike the first record.')
        yield record | {"vars": _variables(record) or {}}


def _matrix(rows: Iterable[dict[str, Any]], document: dict[str, Any]) -> Iterator[ImportedRun | ImportedRollout]:
    """The runs, and then their rollouts in the tests' order. `document` is what is around the rows, if anything."""
    results, benchmark = _results(document), shorten(as_text(dig(document, "config", "description")), 150)
    with Groups() as tests:
        columns, passes = set(), 0
        for row in rows:
            tests.add([(f"{count(row.get('testIdx')) or 0:013} {_task(row)}", row)])
            columns.add(_column(row))
            passes += row.get("success") is True
        runs: dict[tuple[str, str, int], ImportedRun] = {}
        for provider, prompt, index in sorted(columns):
            run = ImportedRun(benchmark, provider, f"{provider}: {shorten(prompt, 60)}", settings={"prompt": prompt})
            if any(other[:2] == (provider, prompt) for other in runs):  # one provider in two configurations
                run.name, run.settings["column"] = f"{run.name} (column {index + 1})", index + 1
            if (claimed := count(dig(results, "stats", "successes"))) not in (None, passes):
                run.note(f"The source claims {claimed} passes in all, and its rows have {passes}.")
            run.scorers, run.started_at = ["pass", "score"], moment(results.get("timestamp"))
            runs[provider, prompt, index] = run
            yield run
        for _, own in tests.items(by_key=True):
            yield from (_rollout(runs[_column(row)], row) for row in own)


def _column(row: dict[str, Any]) -> tuple[str, str, int]:
    provider = first_of(as_dict(row.get("provider")), "label", "id") or row.get("provider")
    prompt = first_of(as_dict(row.get("prompt")), "label", "display")
    return as_text(provider), as_text(prompt), count(row.get("promptIdx")) or 0


def _variables(row: dict[str, Any]) -> Any:
    return row.get("vars") or dig(row, "testCase", "vars") or row.get("vars")


def _task(row: dict[str, Any]) -> str:
    test = as_dict(row.get("testCase"))
    return digest([_variables(row), test.get("description"), test.get("assert") or None])


def _usage(value: Any) -> Usage:
    usage = as_dict(value)
    details = as_dict(usage.get("completionDetails"))
    read, written, thought = map(details.get, ("cacheReadInputTokens", "cacheCreationInputTokens", "reasoning"))
    return split_usage(usage.get("prompt"), usage.get("completion"), read, written, thought, usage.get("total"))


def _rollout(run: ImportedRun, row: dict[str, Any]) -> ImportedRollout:
    response, grading = as_dict(row.get("response")), as_dict(row.get("gradingResult"))
    raw = dig(row, "prompt", "raw")
    is_chat = "role" in as_dict(dig(parsed(raw), 0))
    asked, talk = read_conversation(parsed(raw) if is_chat else as_text(raw)), Conversation(run.model)
    for message in asked:
        talk.tell(message)
    usage, output = _usage(response.get("tokenUsage")), response.get("output")
    # Here "cached" is promptfoo's own store of replies, and a hit still reports the first call's cost.
    is_cached = bool(response.get("cached") or (dig(response, "tokenUsage", "cached") and usage.total is None))
    failed = row.get("failureReason") == PROVIDER_ERROR or (output is None and not row.get("failureReason"))
    error = as_text(row.get("error") or response.get("error")) if failed else ""
    latency = amount(row.get("latencyMs"), 0.001)
    if error:
        talk.fail(error)
    else:
        cost = Cost() if is_cached else Cost(dollars) if (dollars := amount(row.get("cost"))) else None
        missing = NO_REPLY if output in (None, STRIPPED) else ""
        talk.reply(
            Message("assistant", "" if missing else as_text(output)),
            {"cached": is_cached, "stop_reason": response.get("finishReason", ""), "not_captured": missing},
            usage=Usage() if is_cached else usage,
            cost=cost,
            duration=None if is_cached else latency,
        )
    reasons = [as_text(each.get("reason")) for each in dicts(grading.get("componentResults")) if not each.get("pass")]
    reason = "\n".join(reasons) or as_text(grading.get("reason") or row.get("error"))
    judged = _usage(grading.get("tokensUsed") or dig(response, "tokenUsage", "assertions"))
    scores = {"pass": ImportedScore(number(row.get("success")), reason, judged)}
    named = {"score": row.get("score"), **as_dict(row.get("namedScores"))}
    scores |= {name: ImportedScore(number(value), reason) for name, value in named.items() if number(value) is not None}
    name = as_text(dig(row, "testCase", "description") or row.get("testIdx"))
    return ImportedRollout(
        run,
        Row(name, scenario_of(asked), metadata=as_dict(_variables(row))),
        ["promptfoo", _task(row)],
        talk.events,
        scores,
        latency=latency,
        error=error,
    )
