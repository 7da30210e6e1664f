"""What makes a world unreliable: tools that fail, signatures that change, and events that distract."""

import random
from collections.abc import Iterator
from typing import Any, NamedTuple

from evalhub.engine.core.errors import InputError
from evalhub.engine.worlds.apps.email import Emails
from evalhub.engine.worlds.apps.messaging import Messaging
from evalhub.engine.worlds.apps.shopping import Shopping
from evalhub.engine.worlds.simulation.spec import Step
from evalhub.engine.worlds.simulation.world import World

MAX_DISTRACTIONS = 200


class Level(NamedTuple):
    failures: float
    """The chance that a call fails before it runs."""
    renamed: float
    """The share of tools with another signature."""
    a_minute: float


LEVELS = {"none": Level(0, 0, 0), "low": Level(0.05, 0.25, 2), "medium": Level(0.1, 0.5, 5), "high": Level(0.25, 1, 10)}
_OTHER_WORDS = {
    "get": "fetch",
    "list": "browse",
    "search": "find",
    "read": "view",
    "add": "insert",
    "delete": "erase",
    "remove": "drop",
    "send": "dispatch",
    "create": "start",
    "edit": "amend",
    "move": "transfer",
    "save": "keep",
    "order": "book",
    "cancel": "revoke",
    "reply": "respond",
    "forward": "relay",
    "checkout": "pay",
    "id": "ref",
    "content": "body",
    "recipients": "to",
    "query": "terms",
    "offset": "skip",
    "limit": "most",
    "datetime": "moment",
    "quantity": "count",
    "subject": "heading",
    "attendees": "guests",
    "location": "place",
}
_JUNK = (
    ("digest@weekly-reads.example", "Seven long reads", "This week: moss, lighthouses and the history of string."),
    ("offers@sockbarn.example", "Last day of the sale", "Everything striped is a fifth off until midnight."),
    ("no-reply@gym-chain.example", "New opening hours", "From next month the pool opens half an hour earlier."),
    ("survey@railways.example", "How was your trip?", "Three questions, and you could win a flask."),
    ("news@allotments.example", "Frost is coming", "Bring in tender plants, and lift your dahlias."),
)


def reworded(name: str) -> str:
    return "_".join(_OTHER_WORDS.get(word, word) for word in name.split("_"))


def distractions(world: World, level: Level, seed: str) -> Iterator[tuple[float, Step]]:
    """Distracting events and their times, with exponential gaps, shared equally among the apps that have any."""
    pools = {name: pool for name in world.apps if level.a_minute and (pool := _pool(world, name))}
    chance, time = random.Random(f"{seed} distractions"), 0.0
    for number in range(1, MAX_DISTRACTIONS + 1) if pools else ():
        time += chance.expovariate(level.a_minute / 60)
        if time < world.spec.duration:
            tool, args = chance.choice(pools[app := chance.choice(list(pools))])
            yield time, Step(id=f"noise {number}", type="world", app=app, tool=tool, args=args, background=True)


def _pool(world: World, name: str) -> list[tuple[str, dict[str, Any]]]:
    """The (tool, arguments) that may distract in an app: from the scenario's own material, if it has some."""
    try:
        spare = next((world.load(app).state for app in world.spec.augmentation.apps if app.name == name), None)
    except InputError:
        spare = None
    app = world.apps[name]
    if isinstance(app, Emails):
        own = [(e.sender, e.subject, e.content) for e in spare.folders["INBOX"].emails.values()] if spare else []
        fields = ("sender", "subject", "content")
        return [("send_email_to_user_only", dict(zip(fields, each, strict=True))) for each in own or _JUNK]
    if isinstance(app, Messaging):
        texts = [text for thread in spare.conversations.values() for text in thread.messages.values()] if spare else []
        said = [(text.sender_id, text.content) for text in texts if text.sender_id != app.state.current_user_id]
        said = said or [("+15550199", content) for _, _, content in _JUNK]
        return [("create_and_add_message", {"sender_id": sender, "content": content}) for sender, content in said]
    if isinstance(app, Shopping):
        names = [product.name for product in spare.products.values()] if spare else []
        return [("add_product", {"name": each}) for each in names or ("Striped socks", "Egg timer", "Bird feeder")]
    return []
