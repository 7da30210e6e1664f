"""The apps, through their tools, in a populated universe."""

import random

import pytest

from evalhub.engine.core.errors import ToolError
from evalhub.engine.worlds.functions import plain
from evalhub.engine.worlds.simulation.device import Device
from evalhub.engine.worlds.simulation.reading import read_world
from evalhub.engine.worlds.simulation.spec import WorldSpec


class Phone(Device):
    def __init__(self, **world):
        super().__init__(WorldSpec.parse(read_world(world, "Hello.")))

    def __call__(self, tool, /, **args):
        app, name = tool.split(".")
        return plain(self.run(app, name, self.tool(app, name).function.bind(args)))

    def refuses(self, cause, tool, /, **args):
        before = self.states()
        with pytest.raises(ToolError, match=cause):
            self(tool, **args)
        assert self.states() == before


def test_email_is_paged_newest_first_searched_and_moved():
    inbox = [
        {"email_id": f"e{n}", "timestamp": n, "sender": "zoe@example.com", "subject": f"Café {n}"} for n in range(12)
    ]
    phone = Phone(apps={"Emails": {"folders": {"INBOX": inbox}}, "Files": {"files": {"a/b.txt": "héllo"}}})
    listed = phone("Emails.list_emails", offset=10)
    assert ([email["email_id"] for email in listed["emails"]], listed["range"], listed["total"]) == (
        ["e1", "e0"],
        [10, 12],
        12,
    )
    assert [email["email_id"] for email in phone("Emails.search_emails", query="11 CAFE")] == ["e11"]
    phone.refuses("past the end", "Emails.list_emails", offset=13)
    phone.refuses("not an email address", "Emails.send_email", recipients=["Zoe"])
    phone.refuses("no file", "Emails.reply_to_email", email_id="e1", attachment_paths=["nothing"])
    sent = phone("Emails.reply_to_email", email_id="e1", attachment_paths='["/a/b.txt"]')
    reply = phone("Emails.get_email_by_index", idx=0, folder_name="sent")
    assert (reply["recipients"], reply["subject"], reply["attachments"]) == (
        ["zoe@example.com"],
        "Re: Café 1",
        ["b.txt"],
    )
    assert (
        phone("Files.cat", path=phone("Emails.download_attachments", email_id=sent, folder_name="SENT")[0]) == "héllo"
    )
    phone("Emails.delete_email", email_id="e1")
    phone.refuses("no email in INBOX", "Emails.get_email_by_id", email_id="e1")
    assert phone("Emails.list_emails", folder_name="TRASH")["total"] == 1


def test_messages_go_to_one_conversation_for_each_person_and_are_searched_by_date():
    phone = Phone(apps={"Chats": {"name_to_id": {"Zoë Wu": "z", "Ben Ode": "b"}}})
    assert (
        phone("Chats.lookup_user_id", user_name="zoe")
        == phone("Chats.lookup_user_id", user_name="Zoey Wu")
        == {"Zoë Wu": "z"}
    )
    thread = phone("Chats.send_message", user_id="z", content="Pier 39")
    phone.now = 86_400
    assert phone("Chats.send_message", user_id="z", content="Later") == thread
    assert [text["content"] for text in phone("Chats.read_conversation", conversation_id=thread)["messages"]] == [
        "Later",
        "Pier 39",
    ]
    assert (
        phone("Chats.search", query="pier", max_date="2024-10-15")
        == phone("Chats.regex_search", query=r"PIER \d+")
        == [thread]
    )
    assert phone("Chats.search", query="pier", min_date="2024-10-16") == []
    phone.refuses("cannot be used", "Chats.regex_search", query="(")
    phone.refuses("no user", "Chats.send_message", user_id="Zoë Wu")
    phone.refuses("at least two", "Chats.create_group_conversation", user_ids=["z", "me"])
    group = phone("Chats.create_group_conversation", user_ids=["z", "b"])
    assert phone("Chats.get_existing_conversation_ids", user_ids=["b", "z"]) == [group]


def test_the_calendar_finds_what_overlaps():
    phone = Phone(apps=["Calendar"])
    phone("Calendar.add_calendar_event", title="Swim", start_datetime="2024-10-15 09:00:00", tag="Sport")
    for start, end, total in (("08:00", "09:00", 0), ("09:59", "11:00", 1), ("10:00", "11:00", 0)):
        period = {"start_datetime": f"2024-10-15 {start}", "end_datetime": f"2024-10-15 {end}"}
        assert phone("Calendar.get_calendar_events_from_to", **period)["total"] == total
    assert phone("Calendar.read_today_calendar_events")[0]["end_datetime"] == "2024-10-15 10:00:00"
    phone.refuses("should be a time", "Calendar.add_calendar_event", start_datetime="tomorrow")
    phone.refuses("before the start", "Calendar.add_calendar_event", end_datetime="2020-01-01")


def test_the_shop_checks_stock_and_codes_and_totals_an_order():
    variants = [{"item_id": "a", "price": 10}, {"item_id": "b", "price": 7}, {"item_id": "c", "available": False}]
    phone = Phone(apps={"Shopping": {"products": [{"variants": variants}], "discount_codes": {"a": {"TEN": 10}}}})
    phone.refuses("empty", "Shopping.checkout")
    phone.refuses("out of stock", "Shopping.add_to_cart", item_id="c")
    phone.refuses("greater than or equal to 1", "Shopping.add_to_cart", item_id="a", quantity=0)
    phone("Shopping.add_to_cart", item_id="a", quantity="3")
    phone("Shopping.add_to_cart", item_id="b")
    phone.refuses("not valid for the item b", "Shopping.checkout", discount_code="TEN")
    phone("Shopping.remove_from_cart", item_id="b")
    order = phone("Shopping.checkout", discount_code="TEN")
    assert (phone("Shopping.get_order_details", order_id=order)["order_total"], phone("Shopping.list_cart")) == (27, [])
    phone("Shopping.cancel_order", order_id=order)
    phone.refuses("already cancelled", "Shopping.cancel_order", order_id=order)


def test_one_cab_at_a_time_at_the_quoted_price():
    phone = Phone(apps={"Cabs": {"ride_history": [{"start_location": "B", "end_location": "A", "distance_km": 8}]}})
    ends = {"start_location": "a", "end_location": "b"}
    assert [ride["price"] for ride in phone("Cabs.list_rides", **ends)] == [8, 16, 12]
    assert phone("Cabs.order_ride", service_type="van", **ends)["price"] == 12
    phone.refuses("already booked", "Cabs.order_ride", service_type="Van", **ends)
    phone("Cabs.user_cancel_ride")
    phone.refuses("No ride", "Cabs.get_current_ride_status")


def test_apartments_are_filtered_and_the_city_limits_its_calls():
    flats = [{"apartment_id": n, "price": n * 500, "bedrooms": n, "amenities": ["Lift"] * (n > 1)} for n in (1, 2, 3)]
    phone = Phone(apps={"RentAFlat": {"apartments": flats}, "City": {"api_call_limit": 1, "crime_data": {"1": {}}}})
    assert [
        flat["apartment_id"] for flat in phone("RentAFlat.search_apartments", max_price=1000, amenities=["lift"])
    ] == ["2"]
    phone.refuses("not among the saved", "RentAFlat.remove_saved_apartment", apartment_id="1")
    phone("City.get_crime_rate", zip_code=1)
    phone.refuses("limit of 1", "City.get_crime_rate", zip_code="1")


def test_files_stay_in_memory(tmp_path):
    (real := tmp_path / "real.txt").write_text("on disk")
    phone = Phone(apps={"Files": {"files": {"a/b.txt": "1\n2\n3", "empty": None}}})
    phone.refuses("no file", "Files.cat", path=str(real))
    assert phone("Files.read_document", file_path="../../a/b.txt", max_lines=2) == "1\n2\n[1 more lines]"
    phone.refuses("into itself", "Files.mv", path1="a", path2="a/c")
    phone.refuses("not empty", "Files.rm", path="a")
    phone.refuses("top folder", "Files.rm", path="/", recursive=True)
    phone("Files.mv", path1="a/b.txt", path2="empty")
    assert phone("Files.tree") == "a/\nempty/\n  b.txt"


def test_no_arguments_make_a_tool_crash_or_half_finish():
    chance, phone = random.Random(0), Phone(universe=1)
    ids = [word for word in str(phone.states()).replace("'", " ").split() if len(word) == 10 and word.isalnum()]
    odd = [
        "",
        "/",
        "..",
        "INBOX",
        "Van",
        "9999-12-31",
        "0001-01-01",
        "2024-10-16 10:00:00",
        "{a}",
        "a@b",
        -1,
        0,
        3,
        10**30,
        1e308,
    ]
    odd += [None, True, [], ["a@b"], [None], {}, {"age": "x"}, {"job": "x"}, "second", "Documents", "Downloads/a"]
    tools = [(app, name, tool) for app, each in phone.apps.items() for name, tool in each.tools.items()]
    done = set()
    for app, name, tool in tools * 60:
        args = {
            each: chance.choice(chance.choice([odd, ids])) for each in tool.function.parameters if chance.random() < 0.7
        }
        before = phone.apps[app].state.model_dump() if tool.is_write else None
        try:
            phone(f"{app}.{name}", **args)
            done.add((app, name))
        except ToolError:
            assert before is None or phone.apps[app].state.model_dump() == before, (name, args)
    assert len(done) > len(tools) / 2
