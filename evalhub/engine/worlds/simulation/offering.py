"""The tools as an agent sees them: named App__tool, some under other signatures, and some behind sub-agents."""

import math
import random
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from evalhub.engine.core.messages import Tool
from evalhub.engine.worlds.apps.app import App
from evalhub.engine.worlds.functions import Function
from evalhub.engine.worlds.simulation.noise import reworded
from evalhub.engine.worlds.simulation.world import World

EXPERT = "expert_agent"
HIDDEN_APPS = ("InternalContacts",)


@dataclass(frozen=True)
class Offer:
    tool: Tool
    app: str
    name: str
    """The app's own name for it."""
    spelled: dict[str, str]
    """Its arguments' names as they are offered."""


def offers_of(world: World, renamed: float, seed: str) -> dict[str, list[Offer]]:
    """The tools that the agent is offered, by app. A share of them is `renamed`."""
    chance, own = random.Random(f"{seed} signatures"), world.spec.augmentation
    offers: dict[str, list[Offer]] = {}
    for app_name, app in world.apps.items():
        for name, tool in app.tools.items():
            if not tool.is_offered or app_name in HIDDEN_APPS:
                continue
            usual, siblings = f"{app_name}__{name}", offers.setdefault(app_name, [])
            offer = _offer(tool.function, app_name, name, usual, "", False)
            if renamed and not app.is_core and chance.random() < renamed:
                other = own.names.get(usual) or f"{app_name}__{reworded(name)}"
                if all(each.tool.name != other for listed in offers.values() for each in listed):
                    offer = _offer(tool.function, app_name, name, other, own.descriptions.get(usual, ""), True)
            siblings.append(offer)
    return offers


@lru_cache(maxsize=4096)
def _offer(function: Function, app: str, name: str, shown: str, description: str, is_reworded: bool) -> Offer:
    spelled = {each: reworded(each) for each in function.parameters} if is_reworded else {}
    return Offer(function.as_tool(shown, spelled, description), app, name, spelled)


def delegated_apps(world: World, ratio: float) -> list[str]:
    eligible = [name for name, app in world.apps.items() if not app.is_core and name not in HIDDEN_APPS]
    return random.Random(f"{world.spec.seed} experts").sample(eligible, math.floor(ratio * len(eligible) + 1e-9))


def _ask(task: str) -> None: ...


ASKING = Function(_ask)


def expert_for(name: str, app: App[Any]) -> Offer:
    about = (
        f"Give a task to the agent that operates {name}, and get its report. {app.__doc__ or ''} "
        "It sees nothing of your conversation, so tell it everything that it needs."
    )
    return Offer(ASKING.as_tool(f"{name}__{EXPERT}", description=about), name, EXPERT, {})
