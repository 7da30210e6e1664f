"""Finding the final answer in a reply, and the accepted answers in a target."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterator
from typing import Any

from evalhub.engine.core.text import as_text, shorten

# Reply text beyond this, counted from its end, is not searched for an answer. It bounds the work on a runaway reply.
TAIL = 200_000
_MAX_PASSAGE = 2_000
_PADDING = " \t\r\n*_"
_MARKER = re.compile(
    r"####|^[ \t*]*A:|\b(?:final )?answer\b[ \t*_]*(?:is\b(?! not\b)(?: as follows)?[ \t*_]*:?|[:=])",
    re.IGNORECASE | re.MULTILINE,
)
_BLOCK = re.compile(r"\\\[(.*?)\\\]|\$\$(.*?)\$\$|```(?:[a-z]*\n)?(.*?)```", re.DOTALL)
_HEADING = re.compile(r"\d+[.:)][*_]* +[*_]*\w|[A-Za-z]+ +\w")
_FIRST_STEP = re.compile(r"Step 1\b|1[.)][*_]* +\S")
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\\!) |(?<=[.!?]\*\*) |\n")
_REASON = re.compile(r" \((?=[a-z]{2})| (?:because|since)\b|, (?:as|not|where|which)\b")
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200c\u2060\ufeff\u00ad"))
_MAX_JSON_STARTS = 500


def visible(text: str) -> str:
    return unicodedata.normalize("NFC", text).translate(_INVISIBLE)


def quoted(value: Any) -> str:
    return f'"{shorten(as_text(value), 120)}"'


def alternatives(target: Any) -> list[str]:
    """A list as target means that any of its items is right."""
    items = target if isinstance(target, list) else [target]
    if any(isinstance(item, dict | list) or not as_text(item).strip() for item in items):
        raise ValueError("should be text, or a list of accepted texts")
    return [as_text(item) for item in items]


def last_boxed(text: str) -> str | None:
    _, found, rest = text.rpartition("\\boxed{")
    depth = 1
    for brace in re.finditer(r"[{}]", rest if found else ""):
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            return rest[: brace.start()]
    return None


def marked_answers(text: str, *, skip_working: bool = True) -> Iterator[str]:
    """What a reply marks as its answer, surest first: in \\boxed{}, in <answer> tags, after "####" or "answer is"."""
    text = visible(text[-TAIL:])
    if (boxed := last_boxed(text)) is not None:
        yield boxed.strip()
    if "<answer>" in text:
        yield text.rpartition("<answer>")[2].partition("</answer>")[0].strip()
    for marker in reversed(list(_MARKER.finditer(text))[-3:]):
        passage = text[marker.end() : marker.end() + _MAX_PASSAGE]
        if not (skip_working and _opens_working(marker, passage)) and (answer := _line_or_block(passage)):
            yield answer


def _line_or_block(passage: str) -> str:
    passage = passage.lstrip(_PADDING)
    if block := _BLOCK.match(passage):
        return " ".join("".join(block.groups("")).split())
    return passage.partition("\n")[0].strip()


def _opens_working(marker: re.Match[str], passage: str) -> bool:
    """Whether a heading or the steps of a solution follow a marker, instead of the result."""
    text = passage.lstrip(_PADDING)
    if marker[0] == "####":
        return bool(_HEADING.match(text))
    # "The answer is 1. It follows that" starts like a list, but on the marker's line and with no second item.
    if _FIRST_STEP.match(text) and (not passage.partition("\n")[0].strip(_PADDING) or "\n2" in text):
        return True
    # With no working before it, "Answer:" may label the whole reply, as "A:" does after "Q:".
    label = re.sub(r"[\s*_]", "", marker[0]).lower()
    if label != "a:" and (label != "answer:" or re.search(r"\d", marker.string[: marker.start()])):
        return False
    steps = [sentence for sentence in sentences(text.partition("\n\n")[0]) if re.search(r"\d", sentence)]
    if re.match(r"(?:- )?(?:A )?[A-Za-z]{2}", text):
        return len(steps) > 1 or text.partition("\n")[0].rstrip(_PADDING).endswith(":")
    return len(steps) > 1 and all("=" in step for step in steps[:2])


def sentences(text: str) -> list[str]:
    return [sentence.strip() for sentence in _SENTENCE_END.split(text) if sentence.strip()]


def claim(sentence: str) -> str:
    """A sentence without the reason or remark that it ends with: "7" of "7, because 3 + 4 = 7"."""
    return _REASON.split(sentence, maxsplit=1)[0].rstrip(" ,.")


def json_values(text: str, openers: str = "{[", make_object: Callable[[list[Any]], Any] | None = None) -> Iterator[Any]:
    """Each outermost JSON object or array in a text, with or without a code fence or prose around it."""
    decoder = json.JSONDecoder(strict=False, object_pairs_hook=make_object)
    opener = re.compile(f"[{re.escape(openers)}]")
    position = 0
    for _ in range(_MAX_JSON_STARTS):
        if not (found := opener.search(text, position)):
            return
        try:
            value, position = decoder.raw_decode(text, found.start())
        except json.JSONDecodeError as error:
            # What lies inside a broken value is a part of it, and not a value of its own.
            position = len(text) if error.msg.startswith("Unterminated") else max(error.pos, found.end())
        except (ValueError, RecursionError):
            return
        else:
            yield value


def listed_objects(text: str, key: str) -> list[dict[str, Any]]:
    """The objects in each JSON list that stands alone in a text, or under this key."""
    lists = (value.get(key) if isinstance(value, dict) else value for value in json_values(text))
    return [item for each in lists if isinstance(each, list) for item in each if isinstance(item, dict)]


def same_json(left: Any, right: Any) -> bool:
    """Equality in which 1 is 1.0, but true is not 1."""
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(same_json(left[key], right[key]) for key in left)
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(map(same_json, left, right))
    return isinstance(left, bool) == isinstance(right, bool) and bool(left == right)


def structured(target: Any) -> Any:
    """A target as JSON, whether its file held it as a value or as text."""
    if not isinstance(target, str):
        return target
    try:
        return json.loads(target)
    except (ValueError, RecursionError):
        raise ValueError("is not valid JSON") from None
