"""Recognises API keys, so that none is stored in a setting, repeated in an error or kept in a program's output."""

import os
import re
from collections.abc import Iterable, Sequence
from typing import Any

from evalhub.engine.core.errors import InputError

MIN_KEY_LENGTH = 12
"""A variable's value that is shorter than this could be any word, so it is not taken for a key."""
NOT_A_VARIABLE = "should be the name of an environment variable, such as MY_API_KEY, and not the key"
HIDDEN = "[hidden]"
VARIABLE = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,63}")

_KEY_WORD = re.compile(r"key|token|secret|pass|auth|cred|api", re.IGNORECASE)
_RUN_TOGETHER = re.compile(r"[a-z]{1,22}(key|token|secret)", re.IGNORECASE)
_KEY_VARIABLE = re.compile(
    r"(KEY|TOKEN|SECRET|PASSWORD|PASSWD)(_?\d+)?$|BEARER_TOKEN_|^EVALHUB_WEBHOOK$", re.IGNORECASE
)
_KEY_FIELD = re.compile(
    r"((api|access|secret|private|subscription|master|virtual|auth)keys?|(api|access|auth|bearer|session|refresh|hf)token"
    r"|(api|client)secret|authorization)$"
)
_MAYBE_KEY_FIELD = re.compile(r"^(key|sig|signature)$|(token|secret|password|passwd|auth|credentials?)$")
_OPAQUE = re.compile(r"(?=.*\d)(?=.*[a-z])[^\s<>\[\]|]{8,}|[^\s<>\[\]|]{20,}", re.IGNORECASE)
_KEY_FORMAT = re.compile(
    r"(?<![A-Za-z0-9])("
    r"sk-(?=[\w-]*[0-9A-Z])[\w-]{16,}|(sk|gsk|hf|r8|fw|gh[pousr]|github_pat)_\w*[A-Za-z0-9]{20}"
    r"|(xai|pplx|nvapi|csk|tvly)-[\w-]*[A-Za-z0-9]{20}|evh_[\w-]{40}|AIza[\w-]{30}|A[KS]IA[A-Z0-9]{16}"
    r"|ya29\.[\w.-]{20}|(ABSK|bedrock-api-key-)[A-Za-z0-9+/]{20}|[A-Za-z0-9]{52}JQQJ99"
    r"|eyJ[\w-]{10,}\.eyJ[\w-]{10}|Bearer +(?=[\w.~+/-]*\d)[\w.~+/-]{8})"
    r"|://[^\s/:@]*:[^\s/@$]+@",
    re.ASCII,
)
# NAME=value, "name": "value", Header: value and --flag value. Values are only looked at, as one may hold another pair.
_ASSIGNMENT = re.compile(
    r"(?<![\w-])(?:([\w-]+)(?:=|['\"]?: *)|(--[\w-]+) +(?!-))(?=['\"]?(?:Bearer )?([^\s&'\"]{1,200}))"
)
_WHOLE_KEY = re.compile(rf"(?:{_KEY_FORMAT.pattern})(?:(?<=@)|[\w.~+/=-]*)", re.ASCII)
_PRIVATE_KEY = re.compile(r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(?:[\w+/=\s]|\\[nr])*")
_REFERENCE = re.compile(r"((Bearer|Basic|Token|Key|Api-?Key) )?\$\{?[A-Za-z_]\w*\}?")


def is_variable_name(text: str) -> bool:
    """Whether `text` names an environment variable. Many keys are valid identifiers too, but are not made of words."""
    if not VARIABLE.fullmatch(text):
        return False
    if text in os.environ:
        return True
    if holds_key(text) or any(map(_is_random, text.split("_"))):
        return False
    return text.isupper() or bool(_KEY_WORD.search(text))


def _is_random(word: str) -> bool:
    if len(word) >= 16:
        return not _RUN_TOGETHER.fullmatch(word)
    return len(word) >= 10 and len(re.findall(r"\d+", word)) >= (3 if word.isupper() else 2)


def require_variable_name(text: str, field: str) -> None:
    """Refuse a key that was pasted where its variable's name belongs. The error does not repeat it."""
    if text and not is_variable_name(text):
        raise InputError(f"{field}: {NOT_A_VARIABLE}.")


def refuse_keys(value: Any, place: str, way_out: str) -> None:
    """Refuse a setting that holds a key, since settings are stored and exported. The error does not repeat it."""
    if holds_key(value):
        raise InputError(f"{place} holds a key or a password, which would be stored and exported. {way_out}")


def holds_key(value: Any, field: str = "") -> bool:
    """Whether a JSON value, a URL or a command holds a key: by its field's name, its format, or this environment."""
    if isinstance(value, dict):
        return any(holds_key(name) or holds_key(each, str(name)) for name, each in value.items())
    if isinstance(value, list | tuple):
        return any(holds_key(each, field) for each in value)
    if not isinstance(value, str):
        return False
    pairs = [(field, value), *((name or flag, text) for name, flag, text in _ASSIGNMENT.findall(value))]
    return bool(
        any(_is_key_field(*pair) for pair in pairs)
        or _KEY_FORMAT.search(value)
        or any(key in value for key in _keys_in_environment())
    )


def _is_key_field(field: str, text: str) -> bool:
    name = re.sub(r"[^a-z]", "", field.lower())
    if not text or _REFERENCE.fullmatch(text) or text in os.environ:
        return False
    return bool(_KEY_FIELD.search(name) or (_MAYBE_KEY_FIELD.search(name) and _OPAQUE.fullmatch(text)))


def _keys_in_environment() -> list[str]:
    values = {name: os.environ[name].strip() for name in os.environ if _KEY_VARIABLE.search(name)}
    # A value that starts like a path is one, except in AWS's keys, which are base64.
    keys = (value for name, value in values.items() if name.startswith("AWS_") or not value.startswith(("/", "~")))
    return sorted((key for key in keys if len(key) >= MIN_KEY_LENGTH), key=len, reverse=True)


def without_keys(text: str) -> str:
    """`text` with `[key]` for the value of each variable that is named like a key, such as OPENAI_API_KEY."""
    for key in _keys_in_environment():
        text = text.replace(key, "[key]")
    return text


def keys_hidden(text: str, known: Sequence[str] | None = None) -> str:
    """`text` without what is a key by its format or its field's name, or is `known`: by default, this environment's."""
    for key in known_keys() if known is None else known:
        text = text.replace(key, HIDDEN)
    text = _WHOLE_KEY.sub(lambda key: f"://{HIDDEN}@" if key[0].startswith("://") else HIDDEN, text)
    pieces, at = list[str](), 0
    for pair in _ASSIGNMENT.finditer(text):
        value = pair[3].rstrip("\\,;)}")
        if pair.start(3) >= at and _OPAQUE.fullmatch(value) and _is_key_field(pair[1] or pair[2], value):
            pieces += text[at : pair.start(3)], HIDDEN
            at = pair.start(3) + len(value)
    return _PRIVATE_KEY.sub(HIDDEN, "".join([*pieces, text[at:]]))


def known_keys(variables: Iterable[str] = ()) -> list[str]:
    """The keys in this environment, longest first: of the variables that are named like keys, and of these."""
    named = (os.environ.get(name, "").strip() for name in variables)
    return sorted({*_keys_in_environment(), *(key for key in named if len(key) >= MIN_KEY_LENGTH)}, key=len)[::-1]
