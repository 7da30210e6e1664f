"""Whether one of the agent's actions has the arguments of one of the oracle's."""

from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any

from evalhub.engine.core.errors import InputError, ToolError
from evalhub.engine.core.text import as_text
from evalhub.engine.grading.oracle import prose
from evalhub.engine.worlds.apps.app import AppTool, apps
from evalhub.engine.worlds.apps.comparing import SAME, Prose, Rule, User, normalised
from evalhub.engine.worlds.apps.contacts import AddressBook
from evalhub.engine.worlds.simulation.actions import Action
from evalhub.engine.worlds.simulation.graph import resolved
from evalhub.engine.worlds.simulation.spec import Step, WorldSpec, placeholders_in

_ALIASES = {"makedirs": "mkdir"}


def tool_key(done: Step | Action) -> tuple[str, str]:
    return done.app, _ALIASES.get(done.tool, done.tool)


class Pairs:
    """Compares actions with steps. By pair, `judged` has a judge's objection or "", and `unjudged` why it gave none."""

    def __init__(self, spec: WorldSpec) -> None:
        self._spec = spec
        self._types = {app.name: app.type for app in spec.apps}
        self._filled: dict[Any, dict[str, Any]] = {}
        self._by_rule: dict[tuple[str, int], str | None] = {}
        self.judged: dict[tuple[str, int], str] = {}
        self.unjudged: dict[tuple[str, int], str] = {}

    @cached_property
    def user(self) -> str:
        for app in (app for app in self._spec.apps if app.type == "contacts"):
            with suppress(ValueError):
                if card := AddressBook.model_validate(app.state).user:
                    return card.name
        return ""

    def _user_in(self, app: str) -> User:
        ids = (each.state.get("current_user_id", "me") for each in self._spec.apps if each.name == app)
        return User(self.user, as_text(next(ids, "")))

    def _tool(self, done: Step | Action) -> AppTool | None:
        """The tool that was called, or None for an imported trace's tool that has no counterpart here."""
        try:
            return apps.get(self._types.get(done.app, "")).tools.get(done.tool)
        except InputError:
            return None

    def arguments(self, done: Step | Action) -> dict[str, Any]:
        """An action's arguments in their own types, with defaults filled in."""
        key = done.id if isinstance(done, Step) else done.number
        if key not in self._filled:
            self._filled[key] = values = dict(done.args)
            for name, parameter in tool.function.parameters.items() if (tool := self._tool(done)) else ():
                if not any(placeholders_in(values.get(name))):
                    with suppress(ValueError, ToolError):
                        values[name] = parameter.convert(values.get(name))
        return self._filled[key]

    def _checks(self, step: Step) -> dict[str, Rule | Prose]:
        tool = self._tool(step)
        return tool.checks if tool and tool.checks else dict.fromkeys(self.arguments(step), SAME)

    def hard_faults(self, step: Step, action: Action, results: Mapping[str, Any]) -> list[str]:
        """The arguments that break a rule. One whose placeholder is not among the `results` is passed over."""
        expected, actual, faults = self.arguments(step), self.arguments(action), []
        for name, check in self._checks(step).items():
            wanted = resolved(expected.get(name), results)
            if isinstance(check, Prose) or any(placeholders_in(wanted)):
                continue
            if wanted != actual.get(name) and not check(wanted, actual.get(name), self._user_in(step.app)):
                faults.append(prose.difference(name, wanted, actual.get(name)))
        return faults

    def worded(self, step: Step, done: Step | Action) -> dict[str, Any]:
        values = self.arguments(done)
        return {name: values.get(name) for name, check in self._checks(step).items() if isinstance(check, Prose)}

    def prose_kind(self, step: Step) -> str:
        return next(check.kind for check in self._checks(step).values() if isinstance(check, Prose))

    def soft_fault(self, step: Step, action: Action) -> str | None:
        """Why the wording is wrong by rules or by the judge, "" if it is right, or None if a judge has yet to say."""
        if (key := (step.id, action.number)) not in self._by_rule:
            expected = self.worded(step, step)
            self._by_rule[key] = prose.fault_in(step, expected, self.worded(step, action)) if expected else ""
        return self.judged.get(key, self._by_rule[key])

    def likeness(self, step: Step, action: Action) -> float:
        """The share of words that a step and an action have in common. It only decides what is tried first."""
        wanted, given = (set(normalised(list(self.worded(step, each).values())).split()) for each in (step, action))
        return len(wanted & given) / (len(wanted | given) or 1)
