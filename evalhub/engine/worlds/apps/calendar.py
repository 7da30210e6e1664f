from typing import Annotated, Any

from evalhub.engine.core.errors import ToolError
from evalhub.engine.worlds.apps.app import App, notifies, read, world_only, write
from evalhub.engine.worlds.apps.comparing import DATE, EVENT, PEOPLE
from evalhub.engine.worlds.apps.records import DAY, HOUR, Record, Time, found, keyed_by, mentions, page, time_in


class Appointment(Record):
    event_id: str
    title: str = "Event"
    start_datetime: Time
    end_datetime: Time
    tag: str | None = None
    description: str | None = None
    location: str | None = None
    attendees: list[str] = []


class Diary(Record):
    events: Annotated[dict[str, Appointment], keyed_by("event_id")] = {}


class Calendar(App[Diary]):
    """The user's calendar."""

    def _in_order(self) -> list[Appointment]:
        return sorted(self.state.events.values(), key=lambda event: event.start_datetime)

    def _during(self, start: float, end: float) -> list[Appointment]:
        if end < start:
            raise ToolError("The end is before the start.")
        events = self._in_order()
        return [e for e in events if e.start_datetime == start or (e.start_datetime < end and e.end_datetime > start)]

    @read
    def get_calendar_event(self, event_id: str) -> Appointment:
        """One event."""
        return found(self.state.events, event_id, "calendar event")

    @read
    def get_calendar_events_from_to(
        self, start_datetime: str, end_datetime: str, offset: int = 0, limit: int = 10
    ) -> dict[str, Any]:
        """The events that overlap a period. Times are YYYY-MM-DD HH:MM:SS."""
        return page("events", self._during(time_in(start_datetime), time_in(end_datetime)), offset, limit)

    @read
    def read_today_calendar_events(self) -> list[Appointment]:
        """Today's events."""
        midnight = self.world.time // DAY * DAY
        return self._during(midnight, midnight + DAY)

    @read
    def get_all_tags(self) -> list[str]:
        """The tags in use."""
        return sorted({event.tag for event in self.state.events.values() if event.tag})

    @read
    def get_calendar_events_by_tag(self, tag: str) -> list[Appointment]:
        """The events with a tag."""
        return [event for event in self._in_order() if (event.tag or "").casefold() == tag.casefold()]

    @read
    def search_events(self, query: str) -> list[Appointment]:
        """Events that have every word of the query in their title, description, place or attendees."""
        return [e for e in self._in_order() if mentions(query, [e.title, e.description, e.location, *e.attendees])]

    @write(start_datetime=DATE, end_datetime=DATE, attendees=PEOPLE, title=EVENT, description=EVENT, location=EVENT)
    def add_calendar_event(
        self,
        title: str = "Event",
        start_datetime: str | None = None,
        end_datetime: str | None = None,
        tag: str | None = None,
        description: str | None = None,
        location: str | None = None,
        attendees: list[str] | None = None,
    ) -> str:
        """Add an event. Times are YYYY-MM-DD HH:MM:SS, and attendees are full names. Returns its id."""
        start = time_in(start_datetime, self.world.time)
        if (end := time_in(end_datetime, start + HOUR)) < start:
            raise ToolError("The end is before the start.")
        id_ = self.world.new_id()
        about = {"tag": tag, "description": description, "location": location, "attendees": attendees}
        times = {"start_datetime": start, "end_datetime": end}
        self.state.events[id_] = Appointment.model_validate({"event_id": id_, "title": title} | times | about)
        return id_

    @write()
    def delete_calendar_event(self, event_id: str) -> str:
        """Delete an event. To move one, delete it and add it again."""
        return self.state.events.pop(self.get_calendar_event(event_id).event_id).event_id

    @notifies("medium", "{who_add} has added the event {result} to the calendar.")
    @world_only
    def add_calendar_event_by_attendee(
        self,
        who_add: str,
        title: str = "Event",
        start_datetime: str | None = None,
        end_datetime: str | None = None,
        tag: str | None = None,
        description: str | None = None,
        location: str | None = None,
        attendees: list[str] | None = None,
    ) -> str:
        people = list(dict.fromkeys([*(attendees or ()), who_add]))
        return self.add_calendar_event(title, start_datetime, end_datetime, tag, description, location, people)

    @notifies("medium", "{who_delete} has deleted the event {event_id} from the calendar.")
    @world_only
    def delete_calendar_event_by_attendee(self, event_id: str, who_delete: str) -> str:
        return self.delete_calendar_event(event_id)
