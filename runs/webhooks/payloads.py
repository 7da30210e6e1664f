"""The JSON that a webhook is sent, its line of text for a chat, and its signature."""

import hmac
import html
import re
from typing import Any

from django.conf import settings

from evalhub import __version__, display
from evalhub.accounts.scope import DEFAULT_ID, working_in
from evalhub.engine.core.credentials import keys_hidden
from evalhub.engine.core.text import dumps, shorten
from runs.admin.accounts import address_file
from runs.models import Delivery
from runs.results.summary import summary_of

TEST = "test"
MAX_REASON = 500
_ACTIVE_IN_CHATS = re.compile(r"(?<=@)(?=\w)|(?<=\])(?=\()|(?<=:)(?=//)")
"""The places in a mention, a Markdown link and an address at which a zero-width space makes them plain text."""


def body_of(delivery: Delivery) -> str:
    """The JSON to send. It raises `NotFoundError` if the run is gone, or has moved to another project."""
    details, project = dict(delivery.details), delivery.project.name
    about: dict[str, Any] = {"run": None, "url": _site() + "/", "text": "This is a test of EvalHub's webhook."}
    happened = details.pop("happened", "")
    if reason := details.get("reason"):
        reason = details["reason"] = keys_hidden(reason)
    if delivery.run:
        with working_in(delivery.project_id):
            run = summary_of(delivery.run, delivery.grading)
        place = f" in {project}" * (delivery.project_id != DEFAULT_ID)
        line = f'Run {run.id}, "{run.name}"{place}, {happened}.'
        if reason:
            line += f" {shorten(reason, MAX_REASON)}"
        elif run.score.mean is not None:
            line += f" Score: {display.with_interval(run.score)}{display.over(run, 'score')}."
        link = _site() + run.url
        about = {"run": run.model_dump(mode="json"), "url": link, "text": f"{as_chat_text(line)} {link}"}
    head = {"id": delivery.uid, "event": delivery.event, "project": project}
    return dumps(head | {"created_at": delivery.created_at.isoformat(timespec="seconds")} | details | about | _PLAIN)


_PLAIN = {"mrkdwn": False}
"""Tells Slack not to read `text` as its markup."""


def as_chat_text(text: str) -> str:
    """One line in which Slack, and chats like it, find no mention or link."""
    return html.escape(_ACTIVE_IN_CHATS.sub("\N{ZERO WIDTH SPACE}", " ".join(text.split())), quote=False)


def headers_of(delivery: Delivery, body: bytes, secret: str) -> dict[str, str]:
    headers = {
        "User-Agent": f"EvalHub/{__version__}",
        "EvalHub-Event": delivery.event,
        "EvalHub-Delivery": delivery.uid,
    }
    if secret:
        key = secret.encode(errors="surrogateescape")
        headers["EvalHub-Signature"] = f"sha256={hmac.new(key, body, 'sha256').hexdigest()}"
    return headers


def _site() -> str:
    return settings.PUBLIC_URL or (address_file().read_text() if address_file().exists() else "http://127.0.0.1:8000")
