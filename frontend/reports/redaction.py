"""Hides keys and private addresses in a report, which is made to be sent to people who may see neither."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from ipaddress import ip_address
from typing import Any, TypeVar
from urllib.parse import urlsplit

from django.conf import settings
from pydantic import BaseModel

from evalhub.engine.core.credentials import HIDDEN, MIN_KEY_LENGTH, holds_key, keys_hidden, known_keys
from evalhub.engine.core.text import as_text, maybe_json
from evalhub.engine.formats.traces.loose import as_dict, as_list
from runs.analysis.pairing import Side

M = TypeVar("M", bound=BaseModel)
ADDRESS = "[private address]"
_URL_HOST = re.compile(r"(?<=://)(\[hidden\]@)?(\[[0-9a-f:.]+\]|[\w.-]+)(:\d+)?", re.IGNORECASE)
_BARE_HOST = re.compile(
    r"(?<![\w.:-])(\d{1,3}(?:\.\d{1,3}){3}|f[cde][0-9a-f]{2}:[0-9a-f:]{2,35}"
    r"|(?:[a-z0-9-]{1,63}\.){2,8}(?:internal|local|corp|lan))(?::\d+)?(?![\w(-]|\.\w)"
)
_PRIVATE_ENDS = (".internal", ".local", ".localhost", ".localdomain", ".lan", ".corp", ".intranet", ".svc", ".ts.net")
_CUT_WORD = re.compile(r"(?<![!-~])[!-~]++…|…[!-~]{4,}")
_PART_OF_SECRET = re.compile(r"://|\d\.\d+\.|^(?=.*\d)(?=.*[a-zA-Z]).{8}")
_COLOUR = re.compile(r"\x1b\[[0-9;]*[mK]")
_VARIABLE = re.compile(r"\$\{?(\w+)")


class Redactor:
    """Hides keys, the addresses of these runs' endpoints and of this server, and any address that is not public."""

    def __init__(self, everyone: Sequence[Side]) -> None:
        specs = [spec for side in everyone for spec in _specs(side)]
        headers = [as_text(each) for spec in specs for each in as_dict(_option(spec, "headers")).values()]
        variables = [as_text(spec.get("api_key_env")) for spec in specs]
        variables += [name for header in headers for name in _VARIABLE.findall(header)]
        variables += [as_text(name) for side in everyone for name in as_list(_settings(side).get("pass_env"))]
        own = [*(each for each in headers if "$" not in each), settings.SECRET_KEY]
        self._keys = [*known_keys(filter(None, variables)), *(each for each in own if len(each) >= MIN_KEY_LENGTH)]
        urls = [as_text(spec.get("base_url")) for spec in specs]
        urls += [as_text(_settings(side).get("mcp_server")) for side in everyone]
        self._names = _address_names([*urls, settings.PUBLIC_URL])
        known = "|".join(map(re.escape, sorted(self._names, key=len, reverse=True))) or "(?!)"
        self._known = re.compile(rf"(?:https?://)?(?<![\w.-])({known})(?![\w-]|\.\w)", re.IGNORECASE)

    def text(self, text: str) -> str:
        # A terminal's colours may stand inside a key, as they do where grep found a part of it.
        if "\x1b" in text and (safe := self._hidden(plain := _COLOUR.sub("", text))) != plain:
            return safe
        return self._hidden(text)

    def fields(self, result: M, *names: str) -> M:
        """A result with these texts redacted, before a label is cut out of one."""
        texts = {name: getattr(result, name) for name in names}
        return result.model_copy(update={name: text and self.text(text) for name, text in texts.items()})

    def field(self, name: str, text: str) -> str:
        """The value of a JSON object's field, whose name may say that it is a key."""
        safe = self.text(text)
        is_word = safe == text and len(text) < 500 and " " not in text
        return HIDDEN if is_word and holds_key(text, name) and not holds_key(text) else safe

    def _hidden(self, text: str) -> str:
        text = self._known.sub(lambda found: self._names.get(found[1].lower(), ADDRESS), keys_hidden(text, self._keys))
        text = _CUT_WORD.sub(self._without_part, text) if "…" in text else text
        text = _URL_HOST.sub(lambda found: ADDRESS if _is_private(found[2]) else found[0], text)
        return _BARE_HOST.sub(lambda found: ADDRESS if _is_private(found[1], in_url=False) else found[0], text)

    def _without_part(self, cut: re.Match[str]) -> str:
        """A word that a preview or a label was cut in, unless it could be a part of a key or an address."""
        word = cut[0].strip("…")
        is_part = len(word) >= 8 and any(word in each for each in (*self._keys, *self._names))
        return "…" if is_part or _PART_OF_SECRET.search(word[:200]) else cut[0]


def _settings(side: Side) -> dict[str, Any]:
    return as_dict(maybe_json(side.run.settings))


def _option(spec: dict[str, Any], name: str) -> Any:
    return as_dict(spec.get("options")).get(name)


def _specs(side: Side) -> Iterator[dict[str, Any]]:
    """The specs of all the models that a run and its grading called."""
    judges = [side.grading.judge_spec, *as_list(side.grading.panel)] if side.grading else []
    return map(as_dict, [side.run.model_spec, _settings(side).get("helper"), *judges])


def _address_names(urls: Iterable[str]) -> dict[str, str]:
    """A name such as "[address 1]" for each way of writing these URLs. Any may be a company's own."""
    names: dict[str, str] = {}
    for number, url in enumerate(dict.fromkeys(each for each in urls if each.startswith(("http://", "https://"))), 1):
        with suppress(ValueError):
            parts, name = urlsplit(url.lower()), f"[address {number}]"
            whole, host = parts.netloc.rpartition("@")[2] + parts.path, parts.hostname or ""
            # A host of one word, such as "vllm", is hidden only in a URL or with its port.
            spellings = (whole, whole.removesuffix("/v1"), parts.netloc, host)
            names |= {whole: name} if "/" in whole else {}
            names = {each: name for each in spellings if re.search("[.:/]", each)} | names
    return names


def _is_private(host: str, in_url: bool = True) -> bool:
    try:
        address = ip_address(host.strip("[]"))
    except ValueError:
        return host.lower().rstrip(".").endswith(_PRIVATE_ENDS) or (in_url and "." not in host)
    # By themselves, 127.0.0.1 and 0.0.0.0 are the same on every machine.
    return not address.is_global and (in_url or not (address.is_loopback or address.is_unspecified))
