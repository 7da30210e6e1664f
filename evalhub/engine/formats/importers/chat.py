"""Conversations in OpenAI's or Anthropic's form: one a line, or a file that is one bare list of messages."""

from collections.abc import Iterator
from typing import Any

from evalhub.engine.core.events import Transcript
from evalhub.engine.core.text import as_text
from evalhub.engine.formats import columns
from evalhub.engine.formats.importer import NO_REPLY, ImportedRollout, ImportedRun, Importer
from evalhub.engine.formats.importers.options import with_options
from evalhub.engine.formats.importers.records import Entry, is_own_export, keyed, rollout_of, run_of
from evalhub.engine.formats.traces.conversation import Conversation, opening
from evalhub.engine.formats.traces.file import TraceFile
from evalhub.engine.formats.traces.loose import as_dict, dig, first_of
from evalhub.engine.formats.traces.messages import read_conversation, read_message

_LISTS = ("messages", "conversations", "conversation")
_REPLIES = ("response", "output", "completion")


class Chat(Importer):
    label = "OpenAI or Anthropic chats"
    generic = True

    def detect(self, file: TraceFile) -> bool:
        return "role" in file.head or isinstance(first_of(keyed(file.head), *_LISTS), list)

    def read(self, file: TraceFile) -> Iterator[ImportedRun | ImportedRollout]:
        runs: dict[str, ImportedRun] = {}
        notes: dict[str, None] = {}
        has_replies = False
        for entry in with_options((_entry(file, keyed(record)) for record in _chats(file)), notes):
            file.place, fields = entry.place, entry.fields
            messages = read_message({"role": "system", "content": fields["system"]}) if fields.get("system") else []
            messages += read_conversation(fields[entry.columns["input"]])
            if response := first_of(fields, *_REPLIES):
                said = dig(response, "choices", 0, "message") or dig(response, "output") or response
                replies = read_conversation(said, "assistant")
                last = next((message for message in reversed(messages) if message.role == "assistant"), None)
                # It may only repeat the last reply, as `output` does in EvalHub's own exports.
                is_repeat = replies and last and last is messages[-1] and last.content == replies[-1].content
                if "url" not in fields and not is_repeat:
                    messages += replies
                entry.fields = _envelope(as_dict(response)) | fields
            has_replies = has_replies or any(message.role == "assistant" for message in messages)
            run = run_of(entry.fields, runs)
            (talk := Conversation(run.model)).follow(messages)
            asked = opening(messages)
            if is_own_export(fields):  # its messages may have a template, a system prompt or the options added
                asked = read_conversation(fields["input"]) if "input" in fields else asked
                if fields.get("output", "") is None and (said := Transcript(talk.events).last_said):
                    said.body["not_captured"] = NO_REPLY
            yield rollout_of(run, entry, asked, talk)
        for run in runs.values():
            run.notes += notes
        if not has_replies and not any(as_text(file.head.get(name)) for name in ("error", "status")):
            file.place = ""
            raise file.fault("no conversation in it has a reply. If it is a suite, run it with: evalhub run")


def _entry(file: TraceFile, fields: dict[str, Any]) -> Entry:
    column = next((name for name in _LISTS if isinstance(fields.get(name), list)), None)
    if column is None:
        raise file.fault('it has no list of "messages", unlike the first record.')
    assigned = columns.assign({k: v for k, v in fields.items() if k not in (*_LISTS, "prompt")}, {}, {})
    taken = {name: assigned[name] for name in ("id", "target") if name in assigned}
    return Entry(file.place, fields, taken | {"input": column} | {name: name for name in ("system", *_REPLIES)})


def _envelope(response: dict[str, Any]) -> dict[str, Any]:
    stop = dig(response, "choices", 0, "finish_reason") or dig(response, "incomplete_details", "reason")
    stop = stop or response.get("stop_reason")
    about = {name: response.get(name) for name in ("usage", "model", "error")}
    return about | {"stop_reason": "length" if stop in ("max_tokens", "max_output_tokens") else stop}


def _chats(file: TraceFile) -> Iterator[dict[str, Any]]:
    if "role" not in file.head:
        yield from file.records()
    elif isinstance(file.first, list):
        yield from ({"messages": value} for value in file.values())
    else:
        yield {"messages": list(file.records())}
