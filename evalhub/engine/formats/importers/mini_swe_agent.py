"""mini-swe-agent's .traj.json files."""

import re
from collections.abc import Iterator
from typing import Any

from evalhub.engine.core.bodies import CallDetails
from evalhub.engine.core.scenario import Row
from evalhub.engine.core.text import as_text
from evalhub.engine.core.usage import Cost
from evalhub.engine.formats.importer import ImportedRollout, ImportedRun, Importer
from evalhub.engine.formats.traces.conversation import Conversation, opening, scenario_of
from evalhub.engine.formats.traces.file import TraceFile
from evalhub.engine.formats.traces.loose import amount, as_dict, between, chosen, dicts, dig, moment
from evalhub.engine.formats.traces.messages import read_conversation
from evalhub.engine.formats.traces.usage import api_usage

_FAILED_COMMAND = re.compile(r"\s*(?:<exception>|<returncode>-?[1-9])")
_ACTION = re.compile(r"^```(?:bash|mswea_bash_command) *\n(.*?)\n```", re.DOTALL | re.MULTILINE)


class MiniSweAgent(Importer):
    label = "mini-swe-agent"

    def detect(self, file: TraceFile) -> bool:
        has_stats = "model_stats" in as_dict(file.head.get("info"))
        return "trajectory_format" in file.head or ("messages" in file.head and has_stats)

    def read(self, file: TraceFile) -> Iterator[ImportedRun | ImportedRollout]:
        model = as_dict(dig(file.head, "info", "config", "model"))
        settings = chosen(as_dict(model.get("model_kwargs")), "temperature", "top_p", "reasoning_effort")
        run = ImportedRun(model=as_text(model.get("model_name")), settings=settings)
        for record in file.records():
            yield _rollout(run, record, as_text(record.get("instance_id")) or file.stem)


def _rollout(run: ImportedRun, record: dict[str, Any], name: str) -> ImportedRollout:
    info, talk = as_dict(record.get("info")), Conversation(run.model)
    items = [item for item in dicts(record.get("messages")) if item.get("role") != "exit"]
    # A message carries the time at which it was complete, so a step began when the one before it ended.
    began = last = None
    reply = ""
    for item in items:
        extra = as_dict(item.get("extra"))
        response = item if item.get("object") == "response" else as_dict(extra.get("response"))
        now = moment(extra.get("timestamp"))
        start = last or moment(response.get("created"))
        timing: dict[str, Any] = {"started_at": start, "duration": between(start, now)}
        for message in read_conversation(item.get("output") if response is item else [item]):
            if message.role == "assistant":
                stop = dig(response, "choices", 0, "finish_reason")
                body: CallDetails = {"stop_reason": stop, "served_by": response.get("model", "")}
                cost = Cost(dollars) if (dollars := amount(extra.get("cost"))) else None
                talk.reply(message, body, usage=api_usage(response.get("usage")), cost=cost, **timing)
                reply = "" if message.tool_calls else message.content
            else:
                message.is_error = message.role == "tool" and extra.get("returncode") not in (None, 0)
                event = talk.tell(message)
                # Without tool calling, a command's result is a message from the user.
                event.is_error = event.is_error or bool(_FAILED_COMMAND.match(message.content))
                if message.content.startswith("<returncode>") and (action := _ACTION.search(reply)):
                    event.body["terminal"] = {"command": action[1], "status": None}  # it is in the result
                event.started_at, event.duration = (start, timing["duration"]) if now else (None, None)
        began, last = began or start, now or last
    for ending in (as_dict(item.get("extra")) for item in dicts(record.get("messages")) if item.get("role") == "exit"):
        if error := as_text(ending.get("traceback") or ending.get("exception_str")):
            talk.fail(error, name="exit")
    talk.answer(as_text(info.get("submission")), is_patch=True)
    return ImportedRollout(
        run,
        Row(name, scenario_of(opening(read_conversation(items[:4])))),
        ["SWE-bench", name],
        talk.events,
        cost=amount(dig(info, "model_stats", "instance_cost")) or None,
        latency=between(began, last),
        started_at=began,
        finished_at=last,
        stop_reason=as_text(info.get("exit_status")),
    )
