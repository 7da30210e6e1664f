"""What the templates share. Each checks wording by phrases, so the suite needs no judge."""

from typing import Any

from evalhub.engine.worlds.simulation.universe import Item, Person
from evalhub.engine.worlds.story import Ref, Story, Universe


def story(universe: Universe, task: str, *apps: str) -> Story:
    """A story with the apps that the task needs, the contacts, and one app that it does not need."""
    needed = dict.fromkeys(["Contacts", *apps])
    spare = universe.chance.choice([name for name in ("City", "Reminders", "Cabs", "RentAFlat") if name not in needed])
    return Story(task, [*needed, spare], universe)


def done(told: Story, text: str = "That is done.") -> Story:
    """Expect the agent to end its turn with a message in any words, and return the story."""
    told.say(text, mentions=[])
    return told


def chat(told: Story, person: Person, text: str, mentions: list[Any], **fields: Any) -> Ref:
    return told.oracle("Chats.send_message", {"user_id": person.chat, "content": text}, mentions=mentions, **fields)


def mail(told: Story, people: list[Person], subject: str, text: str, mentions: Any, **fields: Any) -> Ref:
    args = {"recipients": [person.email for person in people], "subject": subject, "content": text}
    return told.oracle("Emails.send_email", args, mentions=mentions, **fields)


def book(told: Story, title: str, day: int, hour: int, people: list[Person], **fields: Any) -> Ref:
    """Expect the agent to add a calendar event that lasts an hour."""
    assert told.universe
    times = {"start_datetime": told.universe.at(day, hour), "end_datetime": told.universe.at(day, hour + 1)}
    args = {"title": title, "attendees": [person.name for person in people]} | times
    return told.oracle("Calendar.add_calendar_event", args, mentions={"title": [title]}, **fields)


def buy(told: Story, item: Item, quantity: int = 1, code: str | None = None, **fields: Any) -> Ref:
    added = told.oracle("Shopping.add_to_cart", {"item_id": item["item_id"], "quantity": quantity}, **fields)
    return told.oracle("Shopping.checkout", {"discount_code": code}, after=added)


def ride(told: Story, start: str, end: str, service: str, time: str | None = None, **fields: Any) -> Ref:
    args = {"start_location": start, "end_location": end, "service_type": service, "ride_time": time}
    return told.oracle(
        "Cabs.order_ride", args, mentions={"start_location": [[start, "home"]], "end_location": [end]}, **fields
    )


def by_price(items: list[Item]) -> list[Item]:
    return sorted(items, key=lambda item: item["price"])


def named(universe: Universe, names: list[str]) -> list[Person]:
    return [person for person in universe.people if person.name in names]
