"""The rule that separates a model's inline reasoning from its answer, for providers, imports and graders alike."""

import re

_TAGS = {
    "<think>": "</think>",
    "<thinking>": "</thinking>",
    "<seed:think>": "</seed:think>",
    "[THINK]": "[/THINK]",
    "\u25c1think\u25b7": "\u25c1/think\u25b7",
    "<|begin_of_thought|>": "<|end_of_thought|>",
    "<|channel>thought": "<channel|>",
    "<|channel|>analysis<|message|>": "<|channel|>final<|message|>",
}
_OPENING = re.compile("|".join(map(re.escape, _TAGS)))
_CLOSING = re.compile("|".join(map(re.escape, _TAGS.values())))
_ANY_TAG = re.compile(f"{_OPENING.pattern}|{_CLOSING.pattern}")
_TURN_BREAK = "<|end|><|start|>assistant"  # between the two channels of gpt-oss's format
_QUOTES = ("`", '"', "'")
_NAMED_AS_TAG = re.compile(r" (?:tag|token|marker|block|element)s?\b")


def ends_in_thinking(prompt: str) -> bool:
    """Whether a rendered prompt opens the reasoning itself, so that the reply starts inside it."""
    return prompt.rstrip().endswith(tuple(_TAGS))


def split_thinking(text: str, *, opened: bool = False) -> tuple[str, str]:
    """Return (reasoning, answer). `opened` says that the prompt ended with the opening tag.

    Reasoning is a tagged block, or all that comes before a closing tag with no opening one. A block that starts the
    reply and is never closed is all reasoning. A tag that is quoted, or in a code fence, is ordinary text.
    """
    if not opened and not _ANY_TAG.search(text):
        return "", text
    thoughts, said, position = [], [], 0
    if opened and not _OPENING.match(text.lstrip()):
        end = _CLOSING.search(text)
        thoughts.append(text[: end.start()] if end else text)
        position = end.end() if end else len(text)
    scanned, fences = position, 0
    while tag := _ANY_TAG.search(text, scanned):
        fences += text.count("```", scanned, tag.start())
        scanned = tag.end()
        if fences % 2 or _is_mentioned(tag):
            continue
        if closing := _TAGS.get(tag[0]):
            end_at = text.find(closing, tag.end())
            if end_at < 0 and text[position : tag.start()].strip() and text[tag.start() - 1] != "\n":
                break
            said.append(text[position : tag.start()])
            thoughts.append(text[tag.end() : end_at] if end_at >= 0 else text[tag.end() :])
            position = scanned = end_at + len(closing) if end_at >= 0 else len(text)
        elif not thoughts or not text[position : tag.start()].strip():
            thoughts.append(text[position : tag.start()])
            position = scanned
    if not thoughts:
        return "", text
    reasoning = "\n\n".join(filter(None, (each.removesuffix(_TURN_BREAK).strip() for each in thoughts)))
    return reasoning, "".join([*said, text[position:]]).lstrip()


def _is_mentioned(tag: re.Match[str]) -> bool:
    """Whether the text speaks of a tag, as in "the `</think>` tag", and does not use it."""
    before, after = tag.string[tag.start() - 1 : tag.start()], tag.string[tag.end() : tag.end() + 1]
    is_named = before == " " and bool(_NAMED_AS_TAG.match(tag.string, tag.end()))
    return is_named or (before in _QUOTES and before == after)
