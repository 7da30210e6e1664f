"""SWE-agent's .traj files. Whether the patch solves the task is in a separate report, so there is no score."""

import re
from collections import deque
from collections.abc import Iterator
from typing import Any

from evalhub.engine.core.messages import Message, ToolCall
from evalhub.engine.core.scenario import Row
from evalhub.engine.core.text import as_text, dumps
from evalhub.engine.formats.importer import ImportedRollout, ImportedRun, Importer
from evalhub.engine.formats.traces.conversation import Conversation, opening, scenario_of
from evalhub.engine.formats.traces.file import TraceFile
from evalhub.engine.formats.traces.loose import amount, as_dict, count, dicts, dig, first_of, parsed
from evalhub.engine.formats.traces.messages import read_conversation, read_message
from evalhub.engine.formats.traces.usage import split_usage

_HARNESS_ERROR = re.compile(
    r"\s*(?:Your proposed edit has introduced new syntax error|Your edit was not applied|No replacement was performed"
    r"|Your bash command contained syntax errors|Your output was not formatted correctly"
    r"|The command '.{0,2000}?' was cancelled because|Operation '.{0,2000}?' is not supported by this environment"
    r"|(?:File|Directory) [^\n]{1,500} not found\b|No file open|The path [^\n]{1,500} does not exist"
    r"|File already exists at|Invalid `\w+`|Parameter `\w+` is required|(?:Error|ERROR|fatal): |Exit due to )",
    re.DOTALL,
)
_RUN_ERROR = re.compile(
    r"^(?:Traceback \(most recent call last\):|EXECUTION TIMED OUT|COMMAND FAILED TO EXECUTE|BROKEN PIPE ERROR"
    r"|(?:Syntax|Indentation)Error: |Segmentation fault|=+ \d+ (?:failed|errors?)\b|FAILED \((?:failures|errors)="
    r"|[\w./-]+: [^\n]{0,500}(?:command not found|No such file or directory|Permission denied|syntax error))",
    re.MULTILINE,
)
_SHOWS_A_FILE = re.compile(r"(?:cat|head|tail|grep|sed|less|git (?:diff|log|show)|submit)\b[^\n;&|]*")
_READ_ERROR = re.compile(r"\w+: [^\n]{0,500}(?:No such file or directory|Permission denied|Is a directory)")
_FORCED_EXIT = re.compile(r"exit_(?:cost|context|error|api|format)")


class SweAgent(Importer):
    label = "SWE-agent"

    def detect(self, file: TraceFile) -> bool:
        head = file.head
        if head.keys() & {"messages", "input", "question", "prompt", "output"}:
            return False
        return "action" in as_dict(dig(head, "trajectory", 0)) or "role" in as_dict(dig(head, "history", 0))

    def read(self, file: TraceFile) -> Iterator[ImportedRun | ImportedRollout]:
        run = ImportedRun()
        for record in file.records():
            config = as_dict(parsed(record.get("replay_config")))
            run.model = run.model or as_text(dig(config, "agent", "model", "name"))
            yield _rollout(run, record, as_text(dig(config, "problem_statement", "id")) or file.stem)


def _rollout(run: ImportedRun, record: dict[str, Any], name: str) -> ImportedRollout:
    history = [item for item in dicts(record.get("history")) if not item.get("is_demo")]
    steps, info, talk = dicts(record.get("trajectory")), as_dict(record.get("info")), Conversation(run.model)
    turns = deque(item for item in history if item.get("role") == "assistant")
    asked = opening(read_conversation(history))
    for message in asked:
        talk.tell(message)
    # The history may have old observations cut out, and lacks the last one, so the steps are the better record.
    for number, step in enumerate(steps):
        if reason := _forced_exit(step):
            talk.fail("\n".join(filter(None, (reason, as_text(step.get("observation"))))), name="exit")
        elif turns and _is_turn_of(step, turns[0]):
            _add_step(talk, step, read_message(turns.popleft())[0])
        elif 0 < len(turns) < len(steps) - number:
            _add_step(talk, step, Message("assistant"), _rejection(step, steps[number + 1]))
        else:
            if turns:
                turns.popleft()
            _add_step(talk, step, Message("assistant"))
    if not steps:
        talk.follow(read_conversation(history)[len(asked) :])
    talk.answer(as_text(info.get("submission")), is_patch=True)
    stats = as_dict(info.get("model_stats"))
    if steps and count(stats.get("api_calls")) not in (None, 0, len(steps)):
        run.note(f"The source counts {count(stats['api_calls'])} model calls, and holds {len(steps)} steps.")
    return ImportedRollout(
        run,
        Row(name, scenario_of(asked)),
        ["SWE-bench", name],
        talk.events,
        usage=split_usage(stats.get("tokens_sent"), stats.get("tokens_received")),
        cost=amount(stats.get("instance_cost")) or None,
        stop_reason=as_text(info.get("exit_status")),
    )


def _is_turn_of(step: dict[str, Any], turn: dict[str, Any]) -> bool:
    if not step.get("action"):
        return not turn.get("action") and turn.get("content") == step.get("response")
    return bool(turn.get("action") == step["action"])


def _rejection(step: dict[str, Any], following: dict[str, Any]) -> str:
    """A reply that the harness rejects is left out of the history, and the next query ends with the complaint."""
    query = dicts(following.get("query"))
    reply = query[-2] if len(query) > 1 else {}
    is_retry = reply.get("role") == "assistant" and reply.get("content") == step.get("response")
    return read_message(query[-1])[-1].content if is_retry else ""


def _add_step(talk: Conversation, step: dict[str, Any], turn: Message, rejection: str = "") -> None:
    turn.content = turn.content or as_text(step.get("response") or step.get("thought"))
    command, output = as_text(step.get("action")).strip(), as_text(step.get("observation"))
    if not turn.tool_calls and command:
        turn.tool_calls = [ToolCall(f"step_{len(talk.events)}", command.split()[0], dumps({"command": command}))]
    # Only "query" is exact. The "messages" of versions before 1.1 are, by SWE-agent's own account, approximate.
    talk.reply(turn, sent=read_conversation([each for each in dicts(step.get("query")) if "role" in each]))
    if not turn.tool_calls:
        if rejection or output or "action" in step:
            talk.fail(rejection or output or "The reply has no action.", name="no action")
    elif step.get("observation") is not None:
        result = Message("tool", output, tool_call_id=turn.tool_calls[0].id, error=rejection)
        result.is_error = bool(rejection) or _has_failed(step)
        talk.tell(result).duration = amount(step.get("execution_time"))


def _has_failed(step: dict[str, Any]) -> bool:
    """Whether a step failed. Most files have no exit codes, so this goes by what the harness wrote."""
    command, output = as_text(step.get("action")).strip(), as_text(step.get("observation"))
    code = first_of(as_dict(step.get("extra_info")) | step, "exit_code", "returncode")
    if isinstance(code, int):
        return code != 0
    if _SHOWS_A_FILE.fullmatch(command):  # the file may well hold an error's words
        return bool(_READ_ERROR.match(output))
    return bool(_FORCED_EXIT.fullmatch(command) or _HARNESS_ERROR.match(output) or _RUN_ERROR.search(output))


def _forced_exit(step: dict[str, Any]) -> str:
    """Why the harness stopped the agent, if this step is its own record of that and no reply from the model."""
    said = as_text(step.get("response") or step.get("thought"))
    is_exit = not as_text(step.get("action")).strip() and said.startswith(("Exit due to ", "Exiting due to "))
    return said if is_exit else ""
