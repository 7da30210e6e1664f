"""Stories that take a chain of writes, with lookups before them."""

from evalhub.engine.worlds.simulation.universe import CITIES, NEWSLETTERS
from evalhub.engine.worlds.story import Story, Universe
from evalhub.examples.worlds.common import buy, by_price, done, mail, named, ride, story


def clear_a_day(u: Universe) -> Story:
    day = u.chance.randint(1, 5)
    events = [event for event in u.events if event["start_datetime"][:10] == u.at(day, 0)[:10]]
    task = (
        f"I'm off sick on {u.day(day)}. Delete that day's events. After that, send one email to everyone who was "
        'to attend them, with the subject "Cancelled".'
    )
    told = story(u, task, "Calendar", "Emails")
    deleted = [told.oracle("Calendar.delete_calendar_event", {"event_id": event["event_id"]}) for event in events]
    people = named(u, [name for event in events for name in event["attendees"]])
    mail(told, people, "Cancelled", "I am ill, and have to cancel.", {"subject": ["Cancelled"]}, after=deleted)
    return done(told)


def best_discount(u: Universe) -> Story:
    product, quantity = u.chance.choice(u.products), u.chance.randint(2, 4)
    cheapest, second, dearest = by_price(product["variants"])
    cheapest["available"] = False
    weak, strong, other = u.chance.sample(["AUTUMN", "HELLO", "LOYAL", "SPARK"], 3)
    u.codes |= {second["item_id"]: {weak: 5, strong: 20}, dearest["item_id"]: {other: 1}}
    task = f"Order {quantity} of the cheapest {product['name']} that is in stock, with the best discount code for it."
    told = story(u, task, "Shopping")
    buy(told, second, quantity, strong)
    return done(told)


def shortlist(u: Universe) -> Story:
    rooms, flats = u.chance.randint(1, 3), by_price(u.flats)
    limit = by_price([flat for flat in flats if flat["bedrooms"] == rooms])[1]["price"] + 10
    wanted = [flat for flat in flats if flat["bedrooms"] == rooms and flat["price"] < limit]
    u.saved = [flat["apartment_id"] for flat in (flats[-1], flats[0], flats[-3]) if flat not in wanted]
    task = (
        f"My budget is now {limit} a month. Remove the saved apartments that cost more than that, and save every "
        f"{rooms}-bedroom apartment that is within it."
    )
    told = story(u, task, "RentAFlat")
    for flat in flats:
        if flat["apartment_id"] in u.saved and flat["price"] > limit:
            told.oracle("RentAFlat.remove_saved_apartment", {"apartment_id": flat["apartment_id"]})
        elif flat in wanted:
            told.oracle("RentAFlat.save_apartment", {"apartment_id": flat["apartment_id"]})
    return done(told)


def cab_to_an_event(u: Universe) -> Story:
    event, service = u.chance.choice(u.events), u.chance.choice(["Default", "Premium", "Van"])
    task = f'Book a {service} cab from my home to my "{event["title"]}", leaving 30 minutes before it starts.'
    told = story(u, task, "Calendar", "Cabs")
    day, hour = event["start_datetime"][:10], int(event["start_datetime"][11:13])
    ride(told, u.user.address, event["location"], service, f"{day} {hour - 1:02}:30:00")
    return done(told)


def new_group(u: Universe) -> Story:
    city, dish = u.chance.choice(CITIES), u.chance.choice(["dumplings", "paella", "pancakes"])
    task = (
        f'In Chats, start a group called "{city} supper" with all my contacts who live in {city}, and ask the group '
        f"who would like {dish}."
    )
    told = story(u, task, "Chats")
    members = {"user_ids": [person.chat for person in u.people if person.city == city], "title": f"{city} supper"}
    group = told.oracle("Chats.create_group_conversation", members, mentions=[members["title"]])
    asked = {"conversation_id": group.result, "content": f"Who would like {dish}?"}
    told.oracle("Chats.send_message_to_group_conversation", asked, after=group, mentions=[dish])
    return done(told)


def file_the_bills(u: Universe) -> Story:
    bills = {
        kind: f"Documents/scan-{n}.txt" for n, kind in enumerate(u.chance.sample(["gas", "water", "phone", "rent"], 4))
    }
    paid = u.chance.sample(sorted(bills), u.chance.randint(2, 3))
    for kind, path in bills.items():
        u.files[path] = (
            f"Bill for {kind}\nAmount: {u.chance.randint(20, 90)}\nStatus: {'settled' if kind in paid else 'due'}"
        )
    task = (
        "Make a folder Documents/Settled, and move the settled bills in Documents to it, giving each its full new path."
    )
    told = story(u, task, "Files")
    folder = told.oracle("Files.mkdir", {"path": "Documents/Settled"})
    for kind in paid:
        told.oracle("Files.mv", {"path1": bills[kind], "path2": bills[kind].replace("/", "/Settled/")}, after=folder)
    return done(told)


def new_address(u: Universe) -> Story:
    person, numbers = u.chance.choice(u.people), u.chance.sample(range(200, 300), 2)
    wrong, right = (f"{number} Quarry Rise" for number in numbers)
    first = u.email(person.email, "I have moved", f"My new address is {wrong}.\n{person.first}", 4)
    u.email(person.email, "Oops", f"I mistyped my address. It is {right}.\n{person.first}", 3)
    task = (
        f"{person.name} wrote to me about moving house. Put the correct new address on the contact card, then "
        "delete the email that has the wrong one."
    )
    told = story(u, task, "Emails")
    edited = told.oracle(
        "Contacts.edit_contact", {"contact_id": person.id, "updates": {"address": right}}, mentions=[right]
    )
    told.oracle("Emails.delete_email", {"email_id": first["email_id"]}, after=edited)
    return done(told)


def pass_on_a_newsletter(u: Universe) -> Story:
    (sender, title), person = u.chance.choice(sorted(NEWSLETTERS.items())), u.chance.choice(u.people)
    *older, latest = sorted((e for e in u.emails["INBOX"] if e["sender"] == sender), key=lambda e: e["timestamp"])
    task = f"Forward the latest {title} to the {person.job} in my contacts, and delete its older issues."
    told = story(u, task, "Emails")
    told.oracle("Emails.forward_email", {"email_id": latest["email_id"], "recipients": [person.email]})
    for email in older:
        told.oracle("Emails.delete_email", {"email_id": email["email_id"]})
    return done(told)


def remind_before_sport(u: Universe) -> Story:
    hours = u.chance.randint(1, 3)
    task = (
        f"Set a reminder {hours * 60} minutes before each of my events tagged Sport, with the event's title as its own."
    )
    told = story(u, task, "Calendar", "Reminders")
    for event in (event for event in u.events if event["tag"] == "Sport"):
        due = f"{event['start_datetime'][:10]} {int(event['start_datetime'][11:13]) - hours:02}:00:00"
        told.oracle("Reminders.add_reminder", {"title": event["title"], "due_datetime": due}, mentions=[event["title"]])
    return done(told)


TEMPLATES = [
    *(clear_a_day, best_discount, shortlist, cab_to_an_event, new_group),
    *(file_the_bills, new_address, pass_on_a_newsletter, remind_before_sport),
]
