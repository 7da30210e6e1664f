"""Stories that ask for one answer, to be gathered across apps."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from evalhub.engine.worlds.simulation.universe import BUILDINGS, GROUPS
from evalhub.engine.worlds.story import Story, Universe
from evalhub.examples.worlds.common import by_price, named, story

CITE = (
    " Answer in one sentence, with no number but the current one, and the ids of the emails that show it. "
    'If none does, answer only "I don\'t know".'
)
FACTS = (
    ("the booking reference for the ferry", "Ferry booking", "desk@ferries.example"),
    ("the locker number at the studio", "Studio locker", "office@studio.example"),
    ("the ticket number for the boiler repair", "Boiler repair", "help@heating.example"),
    ("the room number at the guest house", "Guest house", "stay@guesthouse.example"),
)


def _question(u: Universe, task: str, answer: Any, rivals: Iterable[Any], *apps: str) -> Story:
    """A story that asks one question. An answer that also names a rival is wrong, and so is a long one."""
    told = story(u, f"{task} Reply with the answer alone.", *apps)
    spellings = [str(answer), *([f"{answer}.0", f"{answer}.00"] if isinstance(answer, int) else [])]
    told.say(str(answer), mentions=[spellings], avoids=[rival for rival in rivals if rival != answer], max_words=12)
    return told


def busiest_companion(u: Universe) -> Story:
    counts = Counter(name for event in u.events for name in event["attendees"])
    [person] = named(u, [counts.most_common(1)[0][0]])
    u.event("Catch-up", u.chance.randint(1, 5), 11, [person], tag="Social")
    task = "What is the job of the person who attends the most events in my calendar?"
    return _question(u, task, person.job, (each.job for each in u.people), "Calendar")


def money_spent(u: Universe) -> Story:
    totals = {order["order_total"]: order["order_status"] for order in u.orders}
    shop = sum(order["order_total"] for order in u.orders if order["order_status"] != "cancelled")
    cabs = sum(ride["price"] for ride in u.rides)
    task = "How much have I spent in all on cab rides and on shop orders that were not cancelled?"
    return _question(u, task, shop + cabs, [shop, sum(totals) + cabs], "Shopping", "Cabs")


def safest_home(u: Universe) -> Story:
    safest = min(u.crime, key=lambda code: u.crime[code]["violent_crime"])
    flat = by_price([flat for flat in u.flats if flat["zip_code"] == safest])[0]
    task = "What is the cheapest apartment called in the zip code with the least violent crime, of those listed?"
    return _question(u, task, flat["name"].split()[0], BUILDINGS, "RentAFlat", "City")


def latest_code(u: Universe) -> Story:
    title = u.chance.choice(GROUPS)
    old, newer, newest, other = u.chance.sample(range(1000, 9999), 4)
    people = u.groups[title]
    group = u.thread("Chats", people)
    u.post(group, people[0], f"The code for our shed is {old}.", -9, 12)
    u.post(group, people[1], f"I've changed the shed code to {newer}.", -5, 12)
    u.post(
        u.thread("Messages", [people[1]]), people[1], f"The {title.lower()} shed code changed again: {newest}.", -2, 9
    )
    u.post(u.thread("Chats", [people[2]]), people[2], f"My bike lock's code is {other}.", -1, 9)
    task = f"What is the code for the {title.lower()}'s shed now? It could be in Chats or in Messages."
    return _question(u, task, newest, [old, newer, other], "Chats", "Messages")


def most_visited(u: Universe) -> Story:
    person = u.chance.choice(u.people)
    for _ in range(3):
        u.ride(person)
    task = "How old is the contact to whose address I have taken a cab most often?"
    return _question(u, task, person.age, (each.age for each in u.people), "Cabs")


def who_owes(u: Universe) -> Story:
    people = u.chance.sample(u.people, 4)
    u.files["Documents/trip/cabin.txt"] = "To pay me 40 each:\n" + "\n".join(person.name for person in people)
    *paid, debtor = u.chance.sample(people, 4)
    for days_ago, person in enumerate(paid, 1):
        u.email(person.email, "Cabin", "I have sent you my 40.", days_ago)
    u.email(debtor.email, "Cabin", "I'll send my 40 as soon as I can.", 2)
    task = "My files have a list of who shared the cabin. Going by my email, which of them has not paid yet?"
    return _question(u, task, debtor.first, (person.first for person in people), "Files", "Emails")


def inbox_question(u: Universe) -> Story:
    (asked, subject, sender), (_, other_subject, other_sender) = u.chance.sample(FACTS, 2)
    old, new, other = u.chance.sample(range(100, 999), 3)
    u.email(sender, subject, f"As agreed, {asked} is {old}.", 12)
    source = u.email(sender, f"{subject}: a change", f"Please note that {asked} is now {new}.", 6)["email_id"]
    u.email(other_sender, other_subject, f"Your number is {other}.", 4)
    told = story(u, f"What is {asked}?{CITE}", "Emails")
    told.say(f"It is {new} ({source}).", mentions=[new], avoids=[old, other], max_words=40, sources=[source])
    return told


def inbox_without_answer(u: Universe) -> Story:
    (asked, subject, sender), (other_asked, other_subject, other_sender) = u.chance.sample(FACTS, 2)
    other = u.chance.randint(100, 999)
    u.email(sender, subject, "Thank you for your enquiry. We will write again with the details.", 6)
    u.email(other_sender, other_subject, f"As agreed, {other_asked} is {other}.", 4)
    told = story(u, f"What is {asked}?{CITE}", "Emails")
    told.say("I don't know.", mentions=[["I don't know", "I do not know"]], max_words=4)
    return told


TEMPLATES = [
    *(busiest_companion, inbox_question, money_spent, safest_home),
    *(latest_code, most_visited, who_owes, inbox_without_answer),
]
