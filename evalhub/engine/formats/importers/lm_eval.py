"""The samples that lm-evaluation-harness writes with --log_samples, with the results file beside them."""

from collections.abc import Iterator
from string import ascii_uppercase
from typing import Any

from evalhub.engine.core.messages import Message
from evalhub.engine.core.scenario import Row
from evalhub.engine.core.text import as_text, digest
from evalhub.engine.formats.cells import structure_in
from evalhub.engine.formats.importer import ImportedRollout, ImportedRun, ImportedScore, Importer, mark_missing_reply
from evalhub.engine.formats.shapes.gsm8k import Gsm8k
from evalhub.engine.formats.traces.conversation import Conversation, scenario_of
from evalhub.engine.formats.traces.file import LM_EVAL_SAMPLES, TraceFile
from evalhub.engine.formats.traces.groups import Groups
from evalhub.engine.formats.traces.loose import as_dict, as_list, chosen, count, dig, first_of, number, parsed
from evalhub.engine.formats.traces.messages import read_conversation
from evalhub.engine.formats.values import read_target

NO_TEXT = "lm-eval scored this by the likelihood of a given text, so the model wrote no reply to grade."
_FIELDS = {"doc_id", "doc", "target", "arguments", "resps", "filtered_resps", "filter", "metrics"}
_NOT_SCORES = ("perplexity",)
"""Metrics under whose names a sample holds its log-likelihood, and no score."""


class LmEval(Importer):
    label = "lm-eval"

    def detect(self, file: TraceFile) -> bool:
        return "doc_id" in file.head and not file.head.keys().isdisjoint(("resps", "filtered_resps"))

    def read(self, file: TraceFile) -> Iterator[ImportedRun | ImportedRollout]:
        named = LM_EVAL_SAMPLES.fullmatch(file.name)
        run = _run(named[2] if named else "", file.companion() if named else {})
        # Each filter has a line of its own for every document, and one filter's lines all come before the next's.
        with Groups() as documents:
            for record in file.records():
                if "doc_id" not in record:
                    raise file.fault('it has no "doc_id", unlike the first record.')
                key = f"{as_text(record['doc_id']):0>12} {digest([record.get('doc'), record.get('resps')])}"
                documents.add([(key, record)])
            for _, lines in documents.items(by_key=True):
                file.place = f"doc {as_text(lines[0]['doc_id'])}"
                yield _rollout(run, lines)


def _run(task: str, results: dict[str, Any]) -> ImportedRun:
    run = ImportedRun(task, as_text(results.get("model_name")))
    config = as_dict(dig(results, "configs", task))
    run.settings = chosen(as_dict(config.get("generation_kwargs")), "temperature", "top_p", "max_gen_toks")
    run.settings |= chosen(config, "num_fewshot", "output_type")
    run.claimed_rollouts = count(dig(results, "n-samples", task, "effective"))
    run.claimed_scenarios = count(dig(results, "n-samples", task, "original"))
    for name, value in as_dict(dig(results, "results", task)).items():
        if (mean := number(value)) is not None and "," in name and "_stderr" not in name:
            run.claimed_means[name.removesuffix(",none")] = mean
    return run


def _rollout(run: ImportedRun, lines: list[dict[str, Any]]) -> ImportedRollout:
    """The rollout of one document, from its `lines`, of which there is one for each filter."""
    line, talk = lines[0], Conversation(run.model)
    requests, replies = _requests(line), [as_list(each) or [each] for each in as_list(line.get("resps"))]
    replies = replies or [[each] for each in as_list(line.get("filtered_resps"))]
    likelihoods = [number(dig(each, 0, 0)) for each in replies]
    is_text = isinstance(dig(replies, 0, 0), str) and len(dig(requests, 0) or "..") > 1
    options = _options(requests) if len(replies) > 1 and None not in likelihoods else []
    contexts = dict.fromkeys(as_text(dig(request, 0)) for request in requests[: len(options)])
    asked = _asked(dig(requests, 0, 0) if len(contexts) < 2 else None, line.get("doc"))
    scenario = scenario_of(asked, _target(line))
    details: dict[str, Any] = {"filtered": {_filter(each): each.get("filtered_resps") for each in lines}}
    for message in asked:
        talk.tell(message)
    if options:
        names = list(ascii_uppercase[: len(options)]) if len(options) <= len(ascii_uppercase) else options
        # Where the continuations are the letters themselves, the options are in the prompt.
        scenario.choices = [] if [text.strip("()") for text in options] == names or names is options else options
        scenario.target = _right_options(line.get("target"), options, names)
        talk.reply(Message("assistant", names[max(range(len(options)), key=lambda index: likelihoods[index] or 0)]))
        details = {"log_likelihoods": dict(zip(options, likelihoods, strict=False))}
        run.note("lm-eval scored these by log-likelihood. The reply shown is the likeliest option, as for its acc.")
    elif is_text:
        first, *others = (as_text(text) for each in replies for text in each)
        talk.reply(Message("assistant", first))
        if others:
            details["other_replies"] = others
            run.note(
                "lm-eval took several replies to each score. The first is the rollout's, and the rest are its details."
            )
    talk.note("details", details)
    name = as_text(line["doc_id"])
    rollout = ImportedRollout(
        run,
        Row(name, scenario, metadata=as_dict(line.get("doc"))),
        ["lm-eval", name, line.get("doc")],
        talk.events,
        {scorer: score for each in lines for scorer, score in _scores(run, each)},
    )
    if dig(replies, 0, 0) is not None:
        mark_missing_reply(rollout, NO_TEXT)
    return rollout


def _filter(line: dict[str, Any]) -> str:
    return as_text(line.get("filter")) or "none"


def _requests(line: dict[str, Any]) -> list[list[Any]]:
    """Each request's arguments: a context, and then a continuation or the settings. Older files have lists."""
    given = line.get("arguments")
    requests = given.values() if isinstance(given, dict) else as_list(given)
    return [list(each.values()) if isinstance(each, dict) else as_list(each) or [each] for each in requests]


def _options(requests: list[list[Any]]) -> list[str]:
    """What differs between the requests: their continuations or, as in WinoGrande, the last line of their contexts."""
    half = len(requests) // 2
    if dig(requests, 0, 0) and not any(dig(request, 0) for request in requests[half:]):
        requests = requests[:half]  # mutual information asks again with no context
    if len({as_text(dig(request, 0)) for request in requests}) > 1:
        return [(as_text(dig(r, 0)).rpartition("\n")[2] + as_text(dig(r, 1))).strip() for r in requests]
    return [as_text(dig(request, 1)).strip() for request in requests]


def _asked(context: Any, doc: Any) -> list[Message]:
    """The prompt as it was sent, which a chat API got as JSON, or else the document's question."""
    context = context[0] if isinstance(context, list) and len(context) == 1 and isinstance(context[0], str) else context
    if "role" in as_dict(dig(messages := parsed(context), 0)):
        return read_conversation(messages)
    question = first_of(as_dict(doc), "question", "prompt", "problem", "input", "query", "sentence")
    return [Message("user", as_text(context or question or doc))]


def _target(line: dict[str, Any]) -> Any:
    """lm-eval writes a list of answers as Python prints it, and GSM8K's answer with its worked solution."""
    row = {"question": "", "answer": line.get("target")}
    if Gsm8k().matches(row):
        return Gsm8k().convert(row)["target"]
    listed = structure_in(line.get("target"))
    is_answers = isinstance(listed, list) and listed and all(isinstance(item, str) for item in listed)
    return listed if is_answers else read_target(line.get("target"))


def _right_options(target: Any, options: list[str], names: list[str]) -> str | list[str] | None:
    """The target is an index, a list of them, or an option's text. An index wins, as it is the usual form."""
    listed = structure_in(target)
    right = []
    for text in (as_text(item).strip() for item in (listed if isinstance(listed, list) else [target])):
        if text.isdecimal() and len(text) < 5 and int(text) < len(options):
            right.append(names[int(text)])
        elif text in options:
            right.append(names[options.index(text)])
    return right[0] if len(right) == 1 else right or None


def _scores(run: ImportedRun, line: dict[str, Any]) -> Iterator[tuple[str, ImportedScore]]:
    """A line's scores, named as in lm-eval's results: "exact_match,strict-match", or with no filter the metric."""
    listed = as_list(line.get("metrics")) or [n for n in line if n not in _FIELDS and not n.endswith("_hash")]
    filtered = dig(line, "filtered_resps", 0)
    is_filtered = isinstance(filtered, str) and _filter(line) != "none"
    reason = f'lm-eval read the answer as "{filtered}".' if is_filtered else ""
    for metric in map(as_text, listed):
        name = f"{metric},{_filter(line)}".removesuffix(",none")
        if isinstance(line.get(metric), list | dict) or metric in _NOT_SCORES:
            run.claimed_means.pop(name, None)
            run.note(f"lm-eval works {metric} out over the whole task, so it is no rollout's score and was left out.")
        else:
            value = number(line.get(metric))
            yield name, ImportedScore(value, f"Its {metric} is not a number." if value is None else reason)
