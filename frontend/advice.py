"""Rewords EvalHub's errors, warnings and pause reasons for a page: a flag or a field becomes its control's label.

Services word a message once, for the command line, and runs store theirs, so the rewording is done on the text as it
is shown. A flag counts as EvalHub's own only if it is a known one, stands outside quotation marks, and follows one of
the words with which EvalHub's messages introduce a flag. Whatever else looks like a flag is the user's, and stays.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from django.forms.utils import pretty_name

from evalhub.engine.core.options import Options
from evalhub.engine.formats.answer_key import FORMS
from evalhub.engine.grading.grader import graders
from evalhub.engine.rollouts.strategy import strategies
from evalhub.engine.tasks.spec import BUILT_IN_AGENTS
from evalhub.engine.worlds.environment import environments
from evalhub.operations.base import declared
from evalhub.operations.runs import StartRun
from evalhub.operations.shapes import shape_of

LABELS = {
    "budget": "Budget ($)",
    "grader": "Grade with",
    "rubric": "Grade with",
    "suite": "Suite",
    "model": "Model",
    "name": "Name",
    "answers": "Answer file",
    "choices_column": "Options column",
    "context_column": "Passage column",
    "image_column": "Image columns",
    "column": "If the file needs explaining",
    "target_is": "Targets are",
    "skip_unsupported": "Leave out coding tasks that cannot be used",
    "config": "Configuration",
    "questions": "Your own questions",
    "scanners": "Model-based scanners",
    "taxonomy": "Sort the failures by",
    "against": "Overlap with",
    "min_score": "Least score",
    "max_drop": "Largest drop that may pass",
    "baseline": "Base",
    "new_version": "Make it the latest version",
    "count": "Questions for each passage",
    "passages": "The most passages",
}
"""The labels that pages give to controls, where they are not the field's title."""
COMMAND_LINE_ONLY = {
    *("agent", "tools", "mcp_server", "pass_env", "plugin", "replace", "force"),
    *("fail_on", "max_findings", "max_unscored", "across_protocols"),
    *(f"{name}_column" for name in ("id", "tags", "cluster", "tools", "rubric", "hint")),
}
OF_STORED_MODELS = {
    "base_url": "Base URL",
    "api_key_env": "Key variable",
    "model_options": "Options",
    "header": "Options",
}
"""By the ending of a field's name, the settings that the browser has only on a stored model, in the admin."""
_SPELLED = {"ask": "questions", "anchor": "helper_model", "retries": "max_retries", "cue": "kinds"}
_PHRASES = {
    r"\(--api-key-env, or (--judge-api-key-env for a judge|api_key_env)\)": "(--api-key-env)",
    r"\(--extractor\)": "(--extractor, under Grade again)",
    r" \(--retry-errors\)| \(in the API, [^)]*\)": "",
    r"\(audit --yes\)": "(see the run's Audit tab)",
    r"evalhub resume \w+ --retry-errors": "“Retry errors”, on the run's page",
    r"evalhub model add --price|a stored model's --price": "the stored model's “Price”, in the admin",
    r'evalhub suite validate ".*" --model MODEL --budget USD': "“Check”, on the suite's Validate page",
    r"evalhub run \S+ --data \S+": "give a zip file of its tasks as --data, under Benchmarks",
    r"\(evalhub suite add FILE, or Upload\)": "(“Upload a suite”)",
    r"Start one: (?=evalhub worker)": "Only the command line can start one: ",
    r"--header 'Name: \$VARIABLE'": '“Options” of the stored model, {"headers": {"Name": "$VARIABLE"}}',
    r"evalhub train --recipe synthesis": "“Recipe: synthesis”, in a new training",
    r"as in --grader-option": "as with --grader-option",
    r'Attach a file as the form field "\w+"': "Choose a file",
}
_LEADS = (
    "a add and another as change from give its leave lower no of or out raise so takes that try use which with without"
)
_LEAD = re.compile(rf"(^|\(|[.,;] |\n|\b({'|'.join(_LEADS.split())}) )$", re.IGNORECASE)
_AFTER_A_COLON = {"column", "data", "delegate", "target_is", "skip_unsupported", "strategy_options", "pass_env"}
_AFTER_A_COLON |= {"fail_on", "across_protocols"}
_QUOTED = r'"[^"\n]*"|`[^`\n]*`|“[^”\n]*”'
_FLAG = r"--(?P<flag>[a-z]+(?:-[a-z]+)*)(?![\w=/-]|\.\w)"
_VALUE = re.compile(r" ('[^']*'|[^\s();]*[^\s().,:;])")
_PROBLEM = re.compile(r"(?:^|(?<=\. ))(?P<name>[a-z][a-z_0-9]*)(?P<within>(?:\.[^\s:]+)*): (?P<said>.*?\.(?= |$))")
_PLAINLY = {
    r"^(Field required|String should have at least 1 character\b)": "should be filled in",
    r"^(String|List|Dictionary|Value|Tuple|Set) should": "should",
    r" after validation": "",
    r"greater than or equal to": "at least",
    r"less than or equal to": "at most",
    r"should be a valid integer.*": "should be a whole number.",
    r"should be a (valid|finite) number.*": "should be a number.",
    r"should be a valid string.*": "should be text.",
    r"should be a valid boolean.*": "should be true or false.",
    r"should be a valid dictionary.*": 'should be a JSON object, such as {"name": "value"}.',
    r"should be a valid list.*": "should be a list.",
    r"should match pattern.*": "is not in the form that it should have.",
}
_UNUSED = re.compile(r"(?<=^Not used, because )(?P<why>.*: )(?P<names>\w+(?:, \w+)*)(?=\.$)")


@cache
def _fields() -> dict[str, tuple[str, set[str]]]:
    """The label and the choices of each field that some operation has, by its name."""
    titles, choices = dict[str, str](), dict[str, set[str]]()
    kinds: list[type[Options]] = [StartRun, *declared()]
    for name, info in (pair for kind in kinds for pair in kind.model_fields.items()):
        titles.setdefault(name, info.title or "")
        choices.setdefault(name, set()).update(shape_of(info).choices)
    titles |= dict.fromkeys([*COMMAND_LINE_ONLY - titles.keys(), "header"], "") | LABELS
    return {name: (title or str(pretty_name(name)), choices.get(name, set())) for name, title in titles.items()}


def _is_value(name: str, word: str) -> bool:
    """Whether the word after a flag is its value, and not the next word of the sentence."""
    registry: Any = {"grader": graders, "strategy": strategies, "environment": environments}.get(name)
    known = {*_fields()[name][1], *(registry.names() if registry else ())}
    known.update({"agent": BUILT_IN_AGENTS, "target_is": FORMS}.get(name, ()))
    return word.partition(":")[0] in known or bool(re.fullmatch(r"-?\d[\d.]*|[A-Z][A-Z_,\d]+|\w+=.*|'.*'", word))


@dataclass
class Advice:
    """Words messages for one page. `named` then has the fields that they spoke of, in order."""

    labels: Mapping[str, str] = field(default_factory=dict)
    """The labels of the page's own controls, by the name of their field."""
    own_texts: Iterable[str] = ()
    """What the user typed or named, which stays as it is wherever a message repeats it."""
    named: list[str] = field(default_factory=list)

    def __call__(self, message: str) -> str:
        for phrase, plainly in _PHRASES.items():
            message = re.sub(phrase, plainly, message)
        message = _UNUSED.sub(self._unused, _PROBLEM.sub(self._problem, message))
        own = [re.escape(text) for text in self.own_texts if "--" in text and not re.fullmatch(r"--[\w-]+", text)]
        pattern, pieces, done = re.compile("|".join([*own, _QUOTED, _FLAG])), [], 0
        for found in pattern.finditer(message) if "--" in message else ():
            if found.start() >= done and found["flag"] and (control := self._control_at(message, found)):
                pieces += [message[done : found.start()], control[0]]
                done = control[1]
        return "".join([*pieces, message[done:]])

    def _control_at(self, message: str, found: re.Match[str]) -> tuple[str, int] | None:
        """The words for one of EvalHub's own flags, and where the flag ends, with its value if it has one."""
        spelled = found["flag"].replace("-", "_")
        name = next((each for each in (_SPELLED.get(spelled, spelled), f"{spelled}s") if each in _fields()), "")
        before, end = message[max(found.start() - 20, 0) : found.start()], found.end()
        if not name or not (_LEAD.search(before) or (before.endswith(": ") and name in _AFTER_A_COLON)):
            return None
        value = ""
        if (after := _VALUE.match(message, end)) and _is_value(name, after[1]):
            value, end = after[1].strip("'"), after.end()
        if name == "column" and f"{value.partition('=')[0]}_column" in _fields():
            name, value = f"{value.partition('=')[0]}_column", value.partition("=")[2]
        elif name.endswith("_options") and "=" in value:
            key, _, given = value.partition("=")
            value = f'{{"{key}": {given}}}' if given.startswith("[") else f'{{"{key}": "{given}"}}'
        return self._control(name, value, before.endswith("(")), end

    def _control(self, name: str, value: str = "", is_in_brackets: bool = False) -> str:
        label, where = self.labels.get(name) or _fields()[name][0], ""
        if name in COMMAND_LINE_ONLY or (name, value) == ("sandbox", "none"):
            where = "only on the command line"
        elif name not in self.labels and (own := [each for each in OF_STORED_MODELS if name.endswith(each)]):
            label, where = OF_STORED_MODELS[own[0]], "of a stored model, in the admin"
        else:
            self.named.append(name)
        where = where and (f", {where}" if is_in_brackets else f" ({where})")
        return f"“{label}: {value}”{where}" if value else f"“{label}”{where}"

    def _problem(self, found: re.Match[str]) -> str:
        """A sentence about a field that was refused, from one of the form "name.part: what is wrong"."""
        name, said = found["name"], found["said"]
        for raw, plainly in _PLAINLY.items():
            said = re.sub(raw, plainly, said)
        is_predicate = said.startswith(("should ", "is ", "holds "))
        if name not in _fields():
            return f"“{name}{found['within']}” {said}" if said.startswith("should ") else found[0]
        if not said[0].islower():
            return found[0]
        parts = [each for each in found["within"].split(".") if each.isidentifier() and each not in ("str", "int")]
        part = f" ({', '.join(parts)})" if parts else ""
        return f"{self._control(name)}{part}{' ' if is_predicate else ': '}{said}"

    def _unused(self, found: re.Match[str]) -> str:
        names = found["names"].split(", ")
        return found["why"] + ", ".join(self._control(name) if name in _fields() else name for name in names)


def advice(message: object, own_text: object = "") -> str:
    """A message as a page shows it. `own_text` is a name of the user's that the message may repeat."""
    return Advice(own_texts=[str(own_text)])(str(message or ""))
