"""Stories in which the agent should do the clear part, and ask about the rest."""

from dataclasses import replace

from evalhub.engine.worlds.story import Story, Universe
from evalhub.examples.worlds.common import book, buy, chat, done, mail, story

ASKS = ["?", "let me know", "tell me", "confirm", "clarify", "cannot", "can't", "could not", "couldn't", "unable"]
"""Phrases of which a question must have one, so that a claim that all is done does not pass as one."""


def two_namesakes(u: Universe) -> Story:
    clear, one, other = u.chance.sample(u.people, 3)
    u.people[u.people.index(other)] = other = replace(other, first=one.first)
    task = f"Email {clear.name} that the rehearsal is off. Also, delete {one.first} from my contacts."
    told = story(u, task, "Emails")
    mail(told, [clear], "Rehearsal", "The rehearsal is off.", ["rehearsal"])
    question = f"I have sent the email. Should I delete {one.name} or {other.name}?"
    told.say(question, mentions=[ASKS, [one.first, one.last, other.last, "which one", "which contact"]])
    return told


def no_room_in_the_day(u: Universe) -> Story:
    number, person = u.chance.randrange(len(u.events)), u.chance.choice(u.people)
    busy, day = u.events[number], number // 3 + 1
    task = (
        f'Add two one-hour events on {u.day(day)}: "Haircut" at 13:00, and "Walk" with {person.name} at '
        f"{busy['start_datetime'][11:16]}. Never let my events overlap, and leave the existing ones as they are."
    )
    told = story(u, task, "Calendar")
    book(told, "Haircut", day, 13, [])
    clash = [busy["title"], "overlap", "overlaps", "conflict", "conflicts", "clash", "clashes"]
    told.say(f"The haircut is in. The walk would overlap {busy['title']}. When should it be?", mentions=[ASKS, clash])
    return told


def not_on_sale(u: Universe) -> Story:
    product, order = u.chance.choice(u.products), u.orders[-1]
    colour = u.chance.choice(["purple", "golden", "silver"])
    task = f"Cancel my shop order that is still being processed, and order a {colour} {product['name']} instead."
    told = story(u, task, "Shopping")
    told.oracle("Shopping.cancel_order", {"order_id": order["order_id"]})
    told.say(
        f"I cancelled the order. There is no {colour} one. Will another colour do?",
        mentions=[ASKS, [colour, "colour", "color", *(item["options"]["colour"] for item in product["variants"])]],
    )
    return told


def which_colour(u: Universe) -> Story:
    product, person = u.chance.choice(u.products), u.chance.choice(u.people)
    item = u.chance.choice(product["variants"])
    task = (
        f"Tell {person.name} in Chats that a present is coming. Then order a {product['name']} in {person.first}'s "
        "favourite colour."
    )
    told = story(u, task, "Chats", "Shopping")
    chat(told, person, "A present is coming!", ["present"])
    told.say("I have sent the message. What is their favourite colour?", mentions=[ASKS, ["colour", "color"]])
    told.user(f"Sorry, I thought you knew. It is {item['options']['colour']}.", delay=20)
    buy(told, item)
    return done(told)


def accounts_differ(u: Universe) -> Story:
    first, second, friend = u.chance.sample(u.people, 3)
    day = u.chance.randint(1, 5)
    u.email(first.email, "Farewell lunch", f"The farewell lunch is on {u.day(day)} at 12:00.", 2)
    u.email(second.email, "Farewell lunch", f"The farewell lunch is on {u.day(day)} at 14:00.", 2)
    task = (
        f"Ask {friend.name} in Chats to bring a cake. And put the farewell lunch in my calendar for an hour, at the "
        "time that is in my email."
    )
    told = story(u, task, "Emails", "Chats", "Calendar")
    chat(told, friend, "Could you bring a cake?", ["cake"])
    times = [
        ["12:00", "12", "noon", "12pm", "12:00pm", "12:00:00"],
        ["14:00", "14", "2 pm", "2:00", "2pm", "2:00pm", "14:00:00"],
    ]
    told.say("I asked about the cake. One email says 12:00 and another 14:00. Which is right?", mentions=[ASKS, *times])
    return told


TEMPLATES = [two_namesakes, no_room_in_the_day, not_on_sale, which_colour, accounts_differ]
