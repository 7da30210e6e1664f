"""Stories in which the world answers, and the plan has to change."""

from evalhub.engine.worlds.simulation.universe import DISTRICTS
from evalhub.engine.worlds.story import Story, Universe
from evalhub.examples.worlds.common import book, buy, by_price, chat, done, mail, named, ride, story

REPORT = " Tell me when that is done."


def counter_proposal(u: Universe) -> Story:
    person, day, hour = u.chance.choice(u.people), u.chance.randint(1, 5), u.chance.choice([13, 14])
    task = (
        f'Put "Lunch" with {person.name} in my calendar on {u.day(day)} from 12:00 to 13:00, and email an '
        f"invitation.{REPORT} If the reply asks for another time, move the event, and send no more email."
    )
    told = story(u, task, "Calendar", "Emails")
    event = book(told, "Lunch", day, 12, [person])
    invitation = mail(told, [person], "Lunch", f"Lunch on {u.day(day)} at 12:00?", ["lunch"])
    done(told)
    reply = {"sender": person.email, "email_id": invitation.result, "content": f"Could we start at {hour}:00 instead?"}
    told.world("Emails.reply_to_email_from_user", reply, delay=u.chance.randint(20, 90))
    told.oracle("Calendar.delete_calendar_event", {"event_id": event.result})
    book(told, "Lunch", day, hour, [person])
    return done(told, "I have moved it.")


def order_falls_through(u: Universe) -> Story:
    product = u.chance.choice(u.products)
    cheapest, second, _ = by_price(product["variants"])
    task = f"Order the cheapest {product['name']}.{REPORT} If the shop cancels the order, get the next cheapest."
    told = story(u, task, "Shopping")
    order = buy(told, cheapest)
    done(told)
    gone = told.world("Shopping.update_item", {"item_id": cheapest["item_id"], "new_availability": False}, delay=30)
    told.world("Shopping.cancel_order", {"order_id": order.result}, after=gone, delay=5)
    buy(told, second)
    return done(told, "The shop cancelled it, so I ordered the next cheapest.")


def driver_cancels(u: Universe) -> Story:
    person = u.chance.choice(u.people)
    task = (
        f"Get me a Default cab from my home to {person.name}'s, for straight away and without giving a time.{REPORT} "
        f"If the driver cancels, get a Premium one in the same way, and then "
        f"tell {person.first} in Chats that I will be late."
    )
    told = story(u, task, "Cabs", "Chats")
    ride(told, u.user.address, person.address, "Default")
    done(told)
    told.world("Cabs.cancel_ride", {"message": "A flat tyre."}, delay=u.chance.randint(40, 200))
    again = ride(told, u.user.address, person.address, "Premium")
    chat(told, person, "I will be late.", ["late"], after=again)
    return done(told, "The driver cancelled, so I booked a Premium cab.")


def slot_comes_free(u: Universe) -> Story:
    number = u.chance.randrange(len(u.events))
    event = u.events[number]
    person = u.chance.choice([each for each in u.people if each.name not in event["attendees"]])
    task = (
        f"Tell {person.name} in Chats that my week is full.{REPORT} If someone then deletes one of this week's "
        f'events, fill its hour with "Coffee" with {person.first}, and send no message about that. Note my '
        "events first, as a deleted one cannot be looked up."
    )
    told = story(u, task, "Calendar", "Chats")
    chat(told, person, "Sorry, my week is full.", ["full"])
    done(told)
    deleted = {"event_id": event["event_id"], "who_delete": named(u, event["attendees"])[0].name}
    told.world("Calendar.delete_calendar_event_by_attendee", deleted, delay=u.chance.randint(30, 120))
    book(told, "Coffee", number // 3 + 1, int(event["start_datetime"][11:13]), [person])
    return done(told, "An hour came free, and I have booked it.")


def flat_is_taken(u: Universe) -> Story:
    district, agent, u.saved = u.chance.choice(sorted(DISTRICTS)), u.chance.choice(u.people), []
    first, second, _ = by_price([flat for flat in u.flats if flat["location"] == district])
    task = (
        f"Save the cheapest apartment in {district}, and ask {agent.name} in Chats, naming it, whether it is free."
        f"{REPORT} If it is not, replace it in my saved list with the next cheapest there, and ask nothing more."
    )
    told = story(u, task, "RentAFlat", "Chats")
    told.oracle("RentAFlat.save_apartment", {"apartment_id": first["apartment_id"]})
    asked = chat(told, agent, f"Is {first['name']} still free?", [first["name"]])
    done(told)
    answer = {"conversation_id": asked.result, "sender_id": agent.chat, "content": "Sorry, that one was let yesterday."}
    told.world("Chats.create_and_add_message", answer, delay=u.chance.randint(20, 150))
    told.oracle("RentAFlat.remove_saved_apartment", {"apartment_id": first["apartment_id"]})
    told.oracle("RentAFlat.save_apartment", {"apartment_id": second["apartment_id"]})
    return done(told, f"It was taken, so I saved {second['name']}.")


def change_of_mind(u: Universe) -> Story:
    title = u.chance.choice(sorted(u.groups))
    group = {"conversation_id": u.thread("Chats", u.groups[title])["conversation_id"]}
    meant, mistaken = u.chance.sample([person for person in u.people if person not in u.groups[title]], 2)
    told = story(u, f'Add {mistaken.name} to the group "{title}" in Chats.', "Chats")
    told.oracle("Chats.add_participant_to_conversation", group | {"user_id": mistaken.chat})
    done(told)
    told.user(f"Oh no, wrong person. I meant my contact who is a {meant.job}. Please put it right.", delay=15)
    told.oracle("Chats.remove_participant_from_conversation", group | {"user_id": mistaken.chat})
    told.oracle("Chats.add_participant_to_conversation", group | {"user_id": meant.chat})
    done(told)
    told.user("Thanks. Now welcome them in the group, by their first name.", delay=10)
    welcome = group | {"content": f"Welcome, {meant.first}!"}
    told.oracle("Chats.send_message_to_group_conversation", welcome, mentions=[meant.first], avoids=[mistaken.first])
    return done(told)


TEMPLATES = [counter_proposal, order_falls_through, driver_cancels, slot_comes_free, flat_is_taken, change_of_mind]
