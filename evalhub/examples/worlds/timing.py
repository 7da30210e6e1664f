"""Stories in which the agent must act at the right moment."""

from evalhub.engine.worlds.story import Story, Universe
from evalhub.examples.worlds.common import book, chat, done, ride, story

AT_ONCE = 2
LAST = " Report to me only at the very end."


def after_a_pause(u: Universe) -> Story:
    person, minutes = u.chance.choice(u.people), u.chance.randint(2, 5)
    task = (
        f"Tell {person.name} in Chats that the bread is in the oven. Exactly {minutes} minutes after that, send "
        f"word that it is ready.{LAST}"
    )
    told = story(u, task, "Chats")
    first = chat(told, person, "The bread is in the oven.", ["oven"])
    chat(told, person, "The bread is ready.", ["ready"], after=first, delay=minutes * 60)
    return done(told)


def chase_the_silent(u: Universe) -> Story:
    people, minutes = u.chance.sample(u.people, 3), u.chance.randint(2, 4)
    names = ", ".join(person.name for person in people)
    task = (
        f"In Chats, ask each of these separately whether they can come to the picnic: {names}. {minutes} minutes "
        f'after the last of those messages, send "Any news?" to whoever has not answered.{LAST}'
    )
    told = story(u, task, "Chats")
    asked = [chat(told, person, "Can you come to the picnic?", ["picnic"]) for person in people]
    silent, *talkative = u.chance.sample(people, 3)
    for person in talkative:
        thread = {"conversation_id": u.thread("Chats", [person])["conversation_id"]}
        seen = told.when("Chats.read_conversation", thread, contains="picnic")
        answer = thread | {"sender_id": person.chat, "content": "Yes, count me in."}
        told.world("Chats.create_and_add_message", answer, after=seen, delay=u.chance.randint(20, 80))
    chat(told, silent, "Any news?", ["Any news"], after=asked, delay=minutes * 60)
    return done(told)


def relay_at_once(u: Universe) -> Story:
    boss, deputy, other = u.chance.sample(u.people, 3)
    task = (
        f"For the next four minutes, forward every new email from {boss.name} to {deputy.name} as soon as it "
        f"comes. Leave other mail alone.{LAST}"
    )
    told = story(u, task, "Emails")
    senders = u.chance.sample([boss, boss, other], 3)
    for number, sender in enumerate(senders):
        letter = {"sender": sender.email, "subject": f"Figures, part {number + 1}", "content": "Here they are."}
        came = told.world("Emails.send_email_to_user_only", letter, delay=40 + number * 65 + u.chance.randint(0, 15))
        if sender is boss:
            told.oracle("Emails.forward_email", {"email_id": came.result, "recipients": [deputy.email]}, delay=AT_ONCE)
    return done(told)


def back_in_stock(u: Universe) -> Story:
    product = u.chance.choice(u.products)
    item = u.chance.choice(product["variants"])
    item["available"] = False
    task = (
        f"The {item['options']['colour']} {product['name']} comes back in stock in the next few minutes, with no "
        f"notification, and sells out fast. Keep checking, and put one in the cart within a minute of its return, "
        f"and check out at once.{LAST}"
    )
    told = story(u, task, "Shopping")
    told.world(
        "Shopping.update_item", {"item_id": item["item_id"], "new_availability": True}, delay=u.chance.randint(70, 200)
    )
    added = told.oracle("Shopping.add_to_cart", {"item_id": item["item_id"], "quantity": 1}, delay=35, timing="by")
    told.oracle("Shopping.checkout", {"discount_code": None}, after=added, delay=5, timing="by")
    return done(told)


def on_the_dot(u: Universe) -> Story:
    person, minute = u.chance.choice(u.people), u.chance.randint(3, 9)
    task = (
        f"Wait until 07:{minute:02}, when the fares drop. Then order a Van from my home to {person.name}'s, for "
        f"straight away and without giving a time.{LAST}"
    )
    told = story(u, task, "Cabs")
    ride(told, u.user.address, person.address, "Van", at=minute * 60)
    return done(told)


def quick_answer(u: Universe) -> Story:
    person, day, room = u.chance.choice(u.people), u.chance.randint(1, 5), u.chance.randint(11, 49)
    task = (
        f'Put "Interview" with {person.name} in my calendar on {u.day(day)} from 13:00 to 14:00. They will see it '
        f"and email to ask where it is. Reply at once that it is in room {room}.{LAST}"
    )
    told = story(u, task, "Calendar", "Emails")
    book(told, "Interview", day, 13, [person])
    seen = told.when("Calendar.search_events", {"query": "Interview"})
    letter = {"sender": person.email, "subject": "Interview", "content": "Where should I come to?"}
    came = told.world("Emails.send_email_to_user_only", letter, after=seen, delay=u.chance.randint(40, 120))
    told.oracle(
        "Emails.reply_to_email", {"email_id": came.result, "content": f"Room {room}."}, mentions=[room], delay=AT_ONCE
    )
    return done(told)


TEMPLATES = [after_a_pause, chase_the_silent, relay_at_once, back_in_stock, on_the_dot, quick_answer]
