"""verifiers' results.jsonl, with the metadata.json beside it."""

from collections.abc import Iterator
from typing import Any

from evalhub.engine.core.scenario import Row
from evalhub.engine.core.text import as_text
from evalhub.engine.formats.importer import ImportedRollout, ImportedRun, ImportedScore, Importer
from evalhub.engine.formats.shape import without
from evalhub.engine.formats.traces.conversation import Conversation, scenario_of
from evalhub.engine.formats.traces.file import COMPANION, TraceFile
from evalhub.engine.formats.traces.loose import amount, as_dict, chosen, count, dig, first_of, number, parsed
from evalhub.engine.formats.traces.messages import declared_tools, read_conversation
from evalhub.engine.formats.traces.usage import api_usage

REWARD = "reward"
_NOT_METRICS = ("id", "example_id", REWARD, "generation_ms", "scoring_ms", "total_ms", "answer", "advantage")


class Verifiers(Importer):
    label = "verifiers"

    def detect(self, file: TraceFile) -> bool:
        names = file.head.keys()
        is_plain_row = names & {"model", "target"} and not names & {"example_id", "task", "info", "timing", "total_ms"}
        return {"prompt", "completion", REWARD} <= names and not is_plain_row

    def read(self, file: TraceFile) -> Iterator[ImportedRun | ImportedRollout]:
        about = file.companion()
        run = ImportedRun(as_text(first_of(about, "env_id", "env")), as_text(about.get("model")))
        run.settings = chosen(as_dict(about.get("sampling_args")), "temperature", "top_p", "max_tokens", "seed")
        if (mean := number(about.get("avg_reward"))) is not None:
            run.claimed_means[REWARD] = mean
        if (examples := count(about.get("num_examples"))) and (each := count(about.get("rollouts_per_example"))):
            run.claimed_rollouts = examples * each
        if not run.benchmark:
            run.notes.append(f"There was no {COMPANION} with it, so its scenarios pair with others by their content.")
        for record in file.records():
            if "prompt" not in record:
                raise file.fault('it has no "prompt", unlike the first record.')
            yield _rollout(run, record)


def _rollout(run: ImportedRun, record: dict[str, Any]) -> ImportedRollout:
    prompt, talk = read_conversation(record["prompt"]), Conversation(run.model)
    for message in prompt:
        talk.tell(message)
    talk.follow(read_conversation(record.get("completion"), "assistant"))
    figures = {name: value for name, value in record.items() if type(value) in (int, float)}
    metrics = without(figures, *_NOT_METRICS) | as_dict(record.get("metrics"))
    info = dict(as_dict(parsed(record.get("info"))))
    tools = declared_tools(info.pop("oai_tools", None) or first_of(record, "tool_defs", "oai_tools"))
    name, task = as_text(first_of(record, "example_id", "id")), as_text(record.get("task"))
    row = Row(name, scenario_of(prompt, first_of(record, "answer"), tools), metadata=info)
    row.tags = [task] if task not in ("", "default") else []
    if error := as_text(first_of(as_dict(record.get("error")), "error_chain_str", "error") or record.get("error")):
        talk.fail(error)
    # verifiers averages a failed rollout's reward with the rest. Here it is counted beside the score.
    reward = number(record.get(REWARD))
    parts = ", ".join(f"{metric} {as_text(value)}" for metric, value in metrics.items())
    milliseconds = amount(first_of(as_dict(record.get("timing")) | record, "generation_ms"), 0.001)
    return ImportedRollout(
        run,
        row,
        ["verifiers", run.benchmark, name] if run.benchmark and name else None,
        talk.events,
        {REWARD: ImportedScore(reward, "The reward is not a number." if reward is None else parts)},
        usage=api_usage(record.get("token_usage")),
        latency=milliseconds or amount(dig(record, "timing", "generation", "duration")) or None,
        stop_reason="length" if record.get("is_truncated") else as_text(record.get("stop_condition")),
        error=error,
    )
