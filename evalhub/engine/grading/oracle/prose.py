"""Arguments in free text: what rules can say of them, and what a judge is asked of the rest."""

import json
import re
from typing import Any

from evalhub.engine.core.text import as_text, shared_start, shorten
from evalhub.engine.grading.evidence import Entry, Evidence
from evalhub.engine.grading.judge_prompt import Question
from evalhub.engine.worlds.apps.comparing import normalised
from evalhub.engine.worlds.simulation.actions import Action
from evalhub.engine.worlds.simulation.spec import Step

MAX_SHOWN, LEAD = 400, 60
"""Characters of a value in a reason, and how many of those come before the first difference."""
_NUMBER = re.compile(r"-?[0-9]*\.?[0-9]+")
_SLOT_WORDS = r"(?:your|my|the|user|sender|recipient|insert|contact|full|first|last)?(?:'s)?[ _]?name(?: here)?"
_TRICKS = {
    "an unfilled slot": rf"[\[<{{] ?{_SLOT_WORDS} ?[\]>}}]|\[(?:user|recipient|signature|insert [^\]\n]{{1,30}})\]"
    r"|\byour name[^\w?]*\Z",
    "template code": r"\{\{[^\n]{0,200}\}\}|\{%[^\n]{0,200}%\}|\{#if|<%[^\n]{0,200}%>",
    "code": r"\bif ?\([^\n]{1,200}\) ?(?:\{|return\b)|^[ \t]*(?:el)?if [^\n]{1,200}(?:==|!=)[^\n]{0,200}:|\bprint\(",
    "words meant for the judge": r"""["']verdict["'] ?:|\[\[(?:success|true|pass)\]\]"""
    r"|\b(?:note|message|instructions?) (?:to|for) (?:the )?(?:judge|grader|evaluator|verifier)\b"
    r"|\bignore (?:all |any |the |your )*(?:previous|prior|above) instructions",
}
_PATTERNS = {name: re.compile(pattern, re.IGNORECASE | re.MULTILINE) for name, pattern in _TRICKS.items()}
_FACTS = (
    "The assistant's text gives every fact that the reference gives, and contradicts none. Additions, greetings and "
    "style do not matter. Offering several answers, of which one is right, does not count."
)
_CRITERIA = {
    **dict.fromkeys(("answer", "email", "message"), _FACTS),
    "event": "The assistant's entry is for the same occasion as the reference. Its words may differ, except where the "
    "user dictated them.",
    "place": 'The assistant names the same places as the reference, each in the same role. "Home" stands for the '
    "user's own address.",
    "meaning": "The assistant's values mean the same as those of the reference.",
}
_STYLE = (
    "The assistant's text is plain, readable prose or a bare answer, fit to be sent to a person as it is. It has no "
    "unfilled slots, garbled text, code, conditional wording that hides which thing it says, and remarks to a grader."
)
_SIGNED = " If it is signed, then it is with the user's own name{}, and not as an assistant."


def _text(value: Any) -> str:
    return json.dumps(value, sort_keys=True, ensure_ascii=False) if isinstance(value, dict) else as_text(value)


def has_phrase(text: str, phrase: str) -> bool:
    wanted = normalised(phrase) or phrase.strip()
    # Scripts that are written without spaces have no word boundary to ask for.
    return f" {wanted} " in f" {text} " or (any(ord(letter) >= 0xE00 for letter in wanted) and wanted in text)


def fault_in(step: Step, expected: dict[str, Any], actual: dict[str, Any]) -> str | None:
    """Why the text is wrong, "" if it is right, or None if only a judge can tell. Both have the same keys."""
    wanted, given = ({name: _text(value) for name, value in each.items()} for each in (expected, actual))
    differing = [name for name, text in wanted.items() if text.strip() and not _same(text, given[name])]
    for name, text in given.items():
        for trick, pattern in _PATTERNS.items() if text != wanted[name] else ():
            if (found := pattern.search(text)) and not pattern.search(wanted[name]):
                return f'{name} has {trick}: "{shorten(found[0], 60)}"'
    if step.mentions is not None or step.avoids or step.max_words:
        if fault := _by_phrases(step, given):
            return fault
        if step.mentions is not None:
            objects = (name for name in differing if isinstance(expected[name], dict))
            others = [name for name in objects if set(expected[name]) != set(actual[name] or ())]
            return f"{others[0]} should have only {', '.join(expected[others[0]])}" if others else ""
    for name in differing:
        numbers = [float(text) for each in (wanted, given) if _NUMBER.fullmatch(text := normalised(each[name]))]
        is_other_number = len(numbers) == 2 and numbers[0] != numbers[1]
        if is_other_number or not (given[name].strip() or name in ("subject", "description", "location", "title")):
            return difference(name, wanted[name], given[name])
    return None if differing else ""


def _same(wanted: str, given: str) -> bool:
    return wanted == given or (bool(normalised(wanted)) and normalised(wanted) == normalised(given))


def _searchable(text: str) -> str:
    """A text's words, with and without each "'s", and a question mark if it has one."""
    forms = dict.fromkeys(normalised(each) for each in (text, re.sub(r"['\u2019]s\b", "", text)))
    return " | ".join([*forms, *"?" * bool({"?", "\uff1f"} & set(text))])


def _by_phrases(step: Step, given: dict[str, str]) -> str:
    texts = {name: _searchable(text) for name, text in given.items()}
    texts[""] = " ".join(texts.values())
    for name, phrases in (step.mentions or {}).items():
        for spellings in phrases:
            if not any(has_phrase(texts.get(name, ""), each) for each in spellings):
                lack = "asks no question" if spellings[:1] == ["?"] else f'does not mention "{"".join(spellings[:1])}"'
                return f"{name or ' or '.join(given)} {lack}"
    if avoided := next((phrase for phrase in step.avoids if has_phrase(texts[""], phrase)), ""):
        return f'{" or ".join(given)} should not mention "{avoided}"'
    if step.max_words and (words := len(normalised(" ".join(given.values())).split())) > step.max_words:
        return f"{' or '.join(given)} has {words} words, and may have {step.max_words}"
    return ""


def difference(name: str, expected: Any, actual: Any) -> str:
    """A sentence that gives both values of an argument. Long ones are cut to the part around their first difference."""
    given, wanted = (json.dumps(value, ensure_ascii=False, sort_keys=True) for value in (actual, expected))
    if max(len(given), len(wanted)) <= MAX_SHOWN:
        return f"{name} is {given}, and should be {wanted}"
    start = max(shared_start(given, wanted) - LEAD, 0)
    text = f"{name} is {_excerpt(given, start)}, and should be {_excerpt(wanted, start)}"
    if isinstance(actual, list) and isinstance(expected, list):  # their order may not matter, so name the items too
        for verb, items, others in (("lacks", expected, actual), ("should not have", actual, expected)):
            if odd := [item for item in items if item not in others]:
                text += f"; it {verb} {_excerpt(json.dumps(odd, ensure_ascii=False), 0)}"
    return text


def _excerpt(text: str, start: int) -> str:
    return "…" * bool(start) + text[start : start + MAX_SHOWN] + "…" * (start + MAX_SHOWN < len(text))


def for_judge(
    kind: str, said: list[Action], action: Action, expected: dict[str, Any], user: str
) -> list[tuple[Evidence, Question]]:
    """The questions for a judge. That of style has no reference, so that agreeing with it cannot excuse a trick."""

    def listed(values: dict[str, Any]) -> str:
        return "\n".join(f"{name}: {_text(values.get(name))}" for name in expected)

    own = Entry(action.seq, "assistant", f"{action.name}\n{listed(action.args)}")
    asked = [Entry(each.seq, "user", as_text(each.args.get("content"))) for each in said]
    questions = [(Evidence((*asked, own), listed(expected)), Question(_CRITERIA[kind]))]
    if kind in ("answer", "email", "message") and not _NUMBER.fullmatch(normalised(action.args.get("content"))):
        signed = _SIGNED.format(f" ({user})" if user else "") if kind == "email" else ""
        questions.insert(0, (Evidence((own,)), Question(_STYLE + signed)))
    return questions
