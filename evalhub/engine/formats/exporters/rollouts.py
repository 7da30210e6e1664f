from collections.abc import Iterable, Iterator
from typing import Any

from evalhub.engine.core.messages import MessageDict
from evalhub.engine.core.scenario import Scenario
from evalhub.engine.core.text import dumps
from evalhub.engine.formats.cells import flat_metadata
from evalhub.engine.formats.exporter import ExportedRollout, Exporter

# Legal inside a JSON string, but many readers split lines on them.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def json_line(value: Any) -> str:
    text = dumps(value)
    return (text if text.isascii() else text.translate(_LINE_BREAKS)) + "\n"


def input_of(scenario: Scenario) -> str | list[MessageDict]:
    """A scenario's input as a suite file gives it: text for one user message, or else the list of messages."""
    if [message.role for message in scenario.input] == ["user"] and not scenario.images:
        return scenario.prompt
    return [message.to_dict(native=False) for message in scenario.input]


class Rollouts(Exporter):
    """JSON Lines, one rollout a line."""

    media_type = "application/x-ndjson"
    suffix = "jsonl"

    def write(self, rollouts: Iterable[ExportedRollout]) -> Iterator[str]:
        for rollout in rollouts:
            transcript, scenario = rollout.transcript, rollout.row.scenario
            line = rollout.fields | {
                "reason": rollout.reason,
                "seconds": rollout.fields["latency_s"],
                "input": input_of(scenario),
                **({"choices": scenario.choices} if scenario.choices else {}),
                "target": scenario.target,
                "tags": rollout.row.tags,
                "metadata": flat_metadata(rollout.row.metadata),
                "output": transcript.output if transcript.last_reply else None,
                **({"likelihoods": [each._asdict() for each in scores]} if (scores := transcript.likelihoods) else {}),
                "messages": [message.to_dict(native=False) for message in transcript.messages],
            }
            yield json_line(line)
