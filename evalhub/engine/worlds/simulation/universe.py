"""A populated phone, made from a seed. Its people recur across the apps, and its records agree with each other.

Everyone and everything in it is invented. A suite stores the states, and not the seed, so this may change freely.
"""

import random
from dataclasses import dataclass
from typing import Any

from evalhub.engine.worlds.apps.records import DAY, HOUR, WEEKDAYS, moment_of, time_text
from evalhub.engine.worlds.simulation.spec import USUAL_START

Item = dict[str, Any]
FIRST_NAMES = """Adaeze Bruno Carys Dmitri Elif Farid Greta Hiro Imani Joaquin Keira Lucas Mirela Nikhil Oona Pavel
Quynh Rosa Soren Tamar Uriel Vesna Wanjiru Xavier Yara Zoltan""".split()
LAST_NAMES = """Abara Brandt Castell Dunmore Eskola Ferreira Galloway Haddad Ibarra Jansen Kovalik Lindqvist Moreau
Nakagawa Okonjo Petrakis Quill Rahimi Sandoval Thorne Ulrich Varga Whitlock Yilmaz Zielak""".split()
CITIES = ("Lisbon", "Leeds", "Tampere", "Ghent")
JOBS = """architect baker cellist dentist electrician florist geologist historian illustrator joiner librarian midwife
notary optician pilot translator""".split()
STREETS = (
    "Alder Row",
    "Brook Lane",
    "Cedar Walk",
    "Dock Street",
    "Elm Parade",
    "Fern Hill",
    "Garnet Way",
    "Heath Road",
)
DISTRICTS = {"Old Town": "20101", "Riverside": "20102", "Northgate": "20103", "Mill Quarter": "20104"}
BUILDINGS = """Amber Birch Copper Dove Ember Flint Gable Hazel Ivy Juniper Kestrel Linden""".split()
GOODS = ("kettle", "desk lamp", "rucksack", "yoga mat", "umbrella", "toaster", "blanket", "teapot")
COLOURS = ("red", "green", "blue", "grey", "yellow")
MEETINGS = {
    "Work": ("Budget review", "Roadmap planning", "Design critique", "Hiring panel", "Quarterly report", "Client call"),
    "Sport": ("Tennis doubles", "Climbing session", "Morning swim", "Badminton"),
    "Social": ("Board games", "Pottery class", "Book club", "Film night", "Choir practice"),
}
GROUPS = ("Allotment crew", "Quiz team", "Hiking club")
SMALL_TALK = (
    ("Did you get home all right?", "Yes, thanks. The last tram was on time."),
    ("I still have your ladder.", "Keep it until the weekend."),
    ("That recipe worked beautifully.", "Glad to hear it!"),
    ("Have you seen the new bridge?", "Not yet. Is it finished?"),
    ("Thanks for the postcard.", "I'm amazed it arrived."),
)
NEWSLETTERS = {"letters@gardenpost.example": "Garden Post", "hello@trailnotes.example": "Trail Notes"}


@dataclass(frozen=True)
class Person:
    id: str
    first: str
    last: str
    age: int
    city: str
    job: str
    phone: str
    address: str

    @property
    def name(self) -> str:
        return f"{self.first} {self.last}"

    @property
    def email(self) -> str:
        return f"{self.first}.{self.last}@example.com".lower()

    @property
    def chat(self) -> str:
        """Their id in Chats. In Messages it is their phone number."""
        return f"u-{self.id}"

    def card(self) -> Item:
        names = {"contact_id": self.id, "first_name": self.first, "last_name": self.last, "email": self.email}
        return names | {
            "age": self.age,
            "city_living": self.city,
            "job": self.job,
            "phone": self.phone,
            "address": self.address,
        }


class Universe:
    """A populated phone. Its lists may be added to before `states` is called. Day 0 is that of the start."""

    def __init__(self, seed: int | str, start: float = USUAL_START) -> None:
        self.chance, self.start = random.Random(f"universe {seed}"), start
        some = self.chance.sample
        names = zip(some(FIRST_NAMES, 13), some(LAST_NAMES, 13), some(JOBS, 13), some(range(22, 70), 13), strict=True)
        self.user, *self.people = [self._person(number, *each) for number, each in enumerate(names)]
        self.emails: dict[str, list[Item]] = {"INBOX": [], "SENT": []}
        self.events: list[Item] = []
        self.threads: dict[str, list[Item]] = {"Chats": [], "Messages": []}
        self.files: dict[str, str | None] = {"Downloads": None, "Pictures/harbour.txt": "A sketch of the harbour."}
        self.reminders: list[Item] = []
        self._fill_calendar()
        self._fill_threads()
        self._fill_shop()
        self._fill_town()
        for sender, title in NEWSLETTERS.items():
            for issue in range(1, self.chance.randint(3, 4)):
                self.email(
                    sender, f"{title}, issue {issue}", f"This week in {title}: readers' letters.", 20 - issue * 5
                )

    def new_id(self) -> str:
        return f"{self.chance.getrandbits(40):010x}"

    def at(self, day: int, hour: float) -> str:
        return time_text(self.start // DAY * DAY + day * DAY + hour * HOUR)

    def day(self, day: int) -> str:
        """A day's weekday and date, such as "Thursday 2024-10-17"."""
        return f"{WEEKDAYS[moment_of(self.start + day * DAY).weekday()]} {self.at(day, 0)[:10]}"

    def email(self, sender: str, subject: str, content: str, days_ago: int, **fields: Any) -> Item:
        folder = "SENT" if sender == self.user.email else "INBOX"
        about = {"email_id": self.new_id(), "sender": sender, "recipients": [self.user.email], "subject": subject}
        when = self.at(-days_ago, self.chance.randint(32, 72) / 4)
        self.emails[folder].append(about | {"content": content, "timestamp": when, "is_read": days_ago > 2} | fields)
        return self.emails[folder][-1]

    def event(self, title: str, day: int, hour: float, people: list[Person], **fields: Any) -> Item:
        times = {"start_datetime": self.at(day, hour), "end_datetime": self.at(day, hour + 1)}
        about = {"event_id": self.new_id(), "title": title, "attendees": [person.name for person in people]}
        self.events.append(about | times | fields)
        return self.events[-1]

    def thread(self, app: str, people: list[Person], title: str = "") -> Item:
        """The conversation with these people, which is made if there is none."""
        ids = [person.chat if app == "Chats" else person.phone for person in (self.user, *people)]
        if known := next((each for each in self.threads[app] if each["participant_ids"] == ids), None):
            return known
        about = {"conversation_id": self.new_id(), "participant_ids": ids, "title": title or people[0].name}
        self.threads[app].append(about | {"messages": [], "last_updated": self.at(-30, 12)})
        return self.threads[app][-1]

    def post(self, thread: Item, sender: Person, content: str, day: int, hour: float) -> None:
        id_, when = sender.chat if sender.chat in thread["participant_ids"] else sender.phone, self.at(day, hour)
        thread["messages"].append(
            {"message_id": self.new_id(), "sender_id": id_, "timestamp": when, "content": content}
        )
        thread["last_updated"] = max(thread["last_updated"], when)

    def _person(self, number: int, first: str, last: str, job: str, age: int) -> Person:
        address = f"{number * 7 + self.chance.randint(1, 6)} {self.chance.choice(STREETS)}"
        return Person(self.new_id(), first, last, age, CITIES[number % 4], job, f"+155501{number:02}", address)

    def _fill_calendar(self) -> None:
        """Each of the next five days has three events, at hours that leave noon to three free."""
        chance = self.chance
        titles = chance.sample([(tag, title) for tag, listed in MEETINGS.items() for title in listed], 15)
        for number, (tag, title) in enumerate(titles):
            day, hour = number // 3 + 1, (9, 16, 18)[number % 3]
            people = chance.sample(self.people, chance.randint(1, 3))
            self.event(title, day, hour, people, tag=tag, location=f"{100 + number} {chance.choice(STREETS)}")
            if number % 3 == 0:
                said = f"See you on {self.day(day)} at {hour}:00.\n{people[0].first}"
                self.email(people[0].email, title, said, chance.randint(1, 9))

    def _fill_threads(self) -> None:
        chance = self.chance
        for app in self.threads:
            for person, (said, answer) in zip(chance.sample(self.people, 4), chance.sample(SMALL_TALK, 4), strict=True):
                thread, day = self.thread(app, [person]), -chance.randint(10, 20)
                self.post(thread, person, said, day, 10)
                self.post(thread, self.user, answer, day, 11)
        self.groups = {title: self.people[number * 3 : number * 3 + 4] for number, title in enumerate(GROUPS)}
        for title, people in self.groups.items():
            self.post(self.thread("Chats", people, title), people[0], f"Welcome to the {title.lower()}!", -25, 19)

    def _fill_shop(self) -> None:
        chance = self.chance
        self.products: list[Item] = []
        for name in GOODS:
            prices = zip(chance.sample(COLOURS, 3), chance.sample(range(12, 80), 3), strict=True)
            variants = [{"item_id": self.new_id(), "price": price, "options": {"colour": c}} for c, price in prices]
            self.products.append({"product_id": self.new_id(), "name": name, "variants": variants})
        self.codes: dict[str, dict[str, float]] = {}
        self.orders: list[Item] = []
        statuses = ("delivered", "delivered", "cancelled", "processed")
        for product, status, days_ago in zip(chance.sample(self.products, 4), statuses, (21, 14, 8, 1), strict=True):
            line = chance.choice(product["variants"]) | {"quantity": chance.randint(1, 3)}
            order = {"order_id": self.new_id(), "order_status": status, "order_date": self.at(-days_ago, 8)}
            self.orders.append(order | {"order_total": line["price"] * line["quantity"], "order_items": [line]})
            said = f"Thank you for ordering {line['quantity']} x {line['options']['colour']} {product['name']}."
            self.email("orders@shop.example", f"Order {order['order_id']}", said, days_ago)

    def _fill_town(self) -> None:
        chance = self.chance
        rates = zip(DISTRICTS.values(), chance.sample(range(2, 15), 4), strict=True)
        self.crime = {code: {"violent_crime": rate, "property_crime": chance.randint(15, 60)} for code, rate in rates}
        self.flats: list[Item] = []
        for number, (name, price) in enumerate(zip(BUILDINGS, chance.sample(range(700, 2200, 25), 12), strict=True)):
            district, rooms = list(DISTRICTS)[number % 4], number // 4 + 1
            about = {"apartment_id": self.new_id(), "name": f"{name} Court", "location": district, "price": price}
            size = {
                "bedrooms": rooms,
                "bathrooms": 1 + rooms // 3,
                "square_footage": 250 * rooms + chance.randint(9, 30) * 10,
            }
            terms = {"zip_code": DISTRICTS[district], "pet_policy": chance.choice(["Pets allowed", "No pets"])}
            self.flats.append(about | size | terms | {"amenities": chance.sample(["Lift", "Garden", "Parking"], 1)})
        self.saved = [flat["apartment_id"] for flat in chance.sample(self.flats, 4)]
        self.rides: list[Item] = []
        for person in chance.sample(self.people, 4):
            self.ride(person)

    def ride(self, person: Person) -> None:
        """Add a past cab ride, from the user's home to this person's address."""
        ends, km = {"start_location": self.user.address, "end_location": person.address}, 3 + person.age % 9
        when = self.at(len(self.rides) * 2 - 30, 19)
        self.rides.append(
            ends | {"ride_id": self.new_id(), "status": "COMPLETED", "price": km, "distance_km": km, "time_stamp": when}
        )

    def _messaging(self, app: str) -> Item:
        ids = {person.name: person.chat if app == "Chats" else person.phone for person in (self.user, *self.people)}
        own = {"current_user_id": ids[self.user.name], "current_user_name": self.user.name}
        return own | {
            "mode": "NAME" if app == "Chats" else "PHONE_NUMBER",
            "name_to_id": ids,
            "conversations": self.threads[app],
        }

    def states(self) -> dict[str, Item]:
        """Each app's state, by the app's name."""
        cards = [self.user.card() | {"is_user": True}, *(person.card() for person in self.people)]
        return {
            "Contacts": {"contacts": sorted(cards, key=lambda card: (card["first_name"], card["last_name"]))},
            "Emails": {"user_email": self.user.email, "folders": self.emails},
            "Calendar": {"events": self.events},
            "Chats": self._messaging("Chats"),
            "Messages": self._messaging("Messages"),
            "Shopping": {"products": self.products, "orders": self.orders, "discount_codes": self.codes},
            "Cabs": {"ride_history": self.rides},
            "RentAFlat": {"apartments": self.flats, "saved_apartments": self.saved},
            "City": {"crime_data": self.crime},
            "Files": {"files": self.files},
            "Reminders": {"reminders": self.reminders},
        }
