"""Tells which of SWE-agent's steps failed. Its files have no exit codes, so this goes by what the harness wrote."""

import re
from typing import Any

from evalhub.engine.core.text import as_text
from evalhub.engine.formats.traces.loose import as_dict, first_of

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


def has_failed(step: dict[str, Any]) -> bool:
    command, output = as_text(step.get("action")).strip(), as_text(step.get("observation"))
    code = first_of(as_dict(step.get("extra_info")) | step, "exit_code", "returncode")
    if isinstance(code, int):
        return code != 0
    if _SHOWS_A_FILE.fullmatch(command):  # the file may well hold an error's words
        return bool(_READ_ERROR.match(output))
    return bool(_FORCED_EXIT.fullmatch(command) or _HARNESS_ERROR.match(output) or _RUN_ERROR.search(output))


def forced_exit(step: dict[str, Any]) -> str:
    """Why the harness stopped the agent, if this step is its own record of that and no reply from the model."""
    said = as_text(step.get("response") or step.get("thought"))
    is_exit = not as_text(step.get("action")).strip() and said.startswith(("Exit due to ", "Exiting due to "))
    return said if is_exit else ""
