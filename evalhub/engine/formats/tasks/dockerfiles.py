"""Refuses a Dockerfile that plainly asks for the host's network, privileges, secrets or files."""

import re

from evalhub.engine.core.text import shorten
from evalhub.engine.formats.tasks.entries import TaskError
from evalhub.engine.tasks.images import TRANSPORTS

_OF_THE_HOST = re.compile(r"--(network=host|security=insecure|device\b|mount=(.*,)?type=(secret|ssh)\b)", re.IGNORECASE)
_FROM = re.compile(r"\bfrom=([^,]+)", re.IGNORECASE)


def check_dockerfile(path: str, text: str) -> None:
    lines = (line for line in text.splitlines() if line.strip() and not line.lstrip().startswith("#"))
    for line in re.sub(r"\\[ \t]*\n", "", "\n".join(lines)).splitlines():
        instruction, *words = re.sub("[\"']", "", line).split() or [""]
        if instruction.upper() not in ("FROM", "RUN", "COPY", "ADD"):
            continue
        count = next((n for n, word in enumerate(words) if not word.startswith("--")), len(words))
        images = words[count : count + 1] if instruction.upper() == "FROM" else []
        images += [image for flag in words[:count] for image in _FROM.findall(flag)]
        asked = [*filter(_OF_THE_HOST.match, words[:count]), *(each for each in images if each.startswith(TRANSPORTS))]
        if asked:
            raise TaskError(
                f'{path}: "{instruction} {shorten(asked[0], 80)}" is refused, since a task cannot ask for '
                "the host's network, privileges, secrets or files."
            )
