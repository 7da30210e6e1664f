"""The two apps that every world has."""

from typing import Any

from evalhub.engine.core.errors import ToolError
from evalhub.engine.worlds.apps.app import App, read, world_only, write
from evalhub.engine.worlds.apps.comparing import ANSWER
from evalhub.engine.worlds.apps.records import WEEKDAYS, Record, Time, moment_of, time_text

INTERFACE, SYSTEM = "AgentUserInterface", "SystemApp"
TO_USER, TO_AGENT, WAIT = "send_message_to_user", "send_message_to_agent", "wait_for_notification"


class ChatMessage(Record):
    sender: str = "User"
    content: str = ""
    timestamp: Time = 0


class Conversation(Record):
    messages: list[ChatMessage] = []


class Interface(App[Conversation]):
    """Messages to and from the user."""

    is_core = True

    @write(content=ANSWER)
    def send_message_to_user(self, content: str = "") -> None:
        """Tell or ask the user something. This ends your turn, so send it last, and send no progress reports."""
        self.state.messages.append(ChatMessage(sender="Agent", content=content, timestamp=self.world.time))

    @world_only
    def send_message_to_agent(
        self, content: str, attachments: Any = None, base64_utf8_encoded_attachment_contents: Any = None
    ) -> None:
        self.state.messages.append(ChatMessage(content=content, timestamp=self.world.time))


class System(App[Record]):
    """The clock."""

    is_core = True

    @read
    def get_current_time(self) -> dict[str, Any]:
        """The date, time and weekday."""
        now = self.world.time
        weekday = WEEKDAYS[moment_of(now).weekday()]
        return {"current_timestamp": round(now, 1), "current_datetime": time_text(now), "current_weekday": weekday}

    @read
    def wait_for_notification(self, timeout: float = 0) -> None:
        """Let time pass until a notification comes, or for `timeout` seconds if none does."""
        if timeout < 0:  # the simulation does the waiting
            raise ToolError("The timeout cannot be negative.")
