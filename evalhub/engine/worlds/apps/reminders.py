from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import Field

from evalhub.engine.worlds.apps.app import App, read, write
from evalhub.engine.worlds.apps.comparing import DATE, EVENT, SAME
from evalhub.engine.worlds.apps.records import Record, Time, found, keyed_by, time_in

Unit = Literal["second", "minute", "hour", "day", "week", "month"]
Every = Annotated[int, Field(ge=1, le=10_000)]
SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86_400, "week": 604_800, "month": 2_592_000}


class Reminder(Record):
    reminder_id: str
    title: str = ""
    due_datetime: Time
    description: str = ""
    repetition_unit: Unit | None = None
    repetition_value: Every = 1
    time_notified: Time | None = None

    @property
    def next_due(self) -> float | None:
        if self.time_notified is None:
            return self.due_datetime
        if not self.repetition_unit:
            return None
        period = SECONDS[self.repetition_unit] * self.repetition_value
        return self.due_datetime + ((self.time_notified + 0.001 - self.due_datetime) // period + 1) * period


class Agenda(Record):
    reminders: Annotated[dict[str, Reminder], keyed_by("reminder_id")] = {}


class Reminders(App[Agenda]):
    """Reminders, which notify when they are due."""

    def next_alarm(self) -> float | None:
        return min((due for each in self.state.reminders.values() if (due := each.next_due) is not None), default=None)

    def ring(self) -> Iterator[str]:
        for reminder in self.state.reminders.values():
            if (due := reminder.next_due) is not None and due <= self.world.time + 0.0005:
                reminder.time_notified = self.world.time
                yield f'The reminder "{reminder.title}" is due. {reminder.description}'

    @read
    def get_all_reminders(self) -> list[Reminder]:
        """Every reminder."""
        return list(self.state.reminders.values())

    @read
    def get_due_reminders(self) -> list[Reminder]:
        """The reminders whose time has come."""
        return [reminder for reminder in self.get_all_reminders() if reminder.due_datetime <= self.world.time]

    @write(due_datetime=DATE, repetition_unit=SAME, repetition_value=SAME, title=EVENT, description=EVENT)
    def add_reminder(
        self,
        title: str,
        due_datetime: str,
        description: str = "",
        repetition_unit: Unit | None = None,
        repetition_value: Every = 1,
    ) -> str:
        """Set a reminder for a time written as YYYY-MM-DD HH:MM:SS. Returns its id."""
        due, id_ = time_in(due_datetime, self.world.time), self.world.new_id()
        reminder = Reminder(reminder_id=id_, title=title, due_datetime=due, description=description)
        reminder.repetition_unit, reminder.repetition_value = repetition_unit, repetition_value
        self.state.reminders[id_] = reminder
        return id_

    @write()
    def delete_reminder(self, reminder_id: str) -> None:
        """Delete a reminder."""
        del self.state.reminders[found(self.state.reminders, reminder_id, "reminder").reminder_id]

    @write()
    def delete_all_reminders(self) -> None:
        """Delete every reminder."""
        self.state.reminders.clear()
