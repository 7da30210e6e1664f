import difflib
import math
from collections.abc import Callable
from typing import Annotated, Any, Self

import regex
from pydantic import Field, model_validator

from evalhub.engine.core.errors import ToolError
from evalhub.engine.worlds.apps.app import App, notifies, read, world_only, write
from evalhub.engine.worlds.apps.comparing import MEANING, MEMBERS, MESSAGE, PATH, SAME, folded
from evalhub.engine.worlds.apps.files import attach, download
from evalhub.engine.worlds.apps.records import DAY, Record, Time, found, keyed_by, mentions, page, part_of, time_in

PATTERN_SECONDS = 0.2


class Text(Record):
    message_id: str
    sender_id: str = ""
    timestamp: Time = 0
    content: str = ""
    attachment_name: str | None = None
    attachment: str = Field("", exclude=True)


class Thread(Record):
    conversation_id: str
    participant_ids: list[str] = []
    title: str = ""
    last_updated: Time = 0
    messages: Annotated[dict[str, Text], keyed_by("message_id")] = {}

    def between(self, min_date: str | None, max_date: str | None) -> list[Text]:
        """The messages between two dates, newest first. A last day without a time is included whole."""
        first, last = time_in(min_date, -math.inf), time_in(max_date, math.inf)
        last += DAY - 1 if max_date and len(max_date.strip()) == len("2024-10-15") else 0
        texts = (text for text in reversed(self.messages.values()) if first <= text.timestamp <= last)
        return sorted(texts, key=lambda text: -text.timestamp)


class Threads(Record):
    conversations: Annotated[dict[str, Thread], keyed_by("conversation_id")] = {}
    name_to_id: dict[str, str] = {}
    id_to_name: dict[str, str] = {}
    current_user_id: str = "me"
    current_user_name: str = ""
    mode: str = "NAME"

    @model_validator(mode="after")
    def _both_ways(self) -> Self:
        self.id_to_name = {id_: name for name, id_ in self.name_to_id.items()} | self.id_to_name
        self.name_to_id = {name: id_ for id_, name in self.id_to_name.items()} | self.name_to_id
        return self


class Messaging(App[Threads]):
    """Conversations with people and groups."""

    def _thread(self, conversation_id: str) -> Thread:
        return found(self.state.conversations, conversation_id, "conversation")

    def _known(self, user_id: str) -> str:
        is_number = self.state.mode != "NAME" and regex.fullmatch(r"\+?[\d ()-]{5,20}", user_id)
        if not is_number and user_id not in self.state.id_to_name and user_id != self.state.current_user_id:
            raise ToolError(f'There is no user with the id "{user_id}". Look it up by name first.')
        return user_id

    def _start(self, user_ids: list[str], title: str) -> Thread:
        people = list(dict.fromkeys([self.state.current_user_id, *user_ids]))
        title = title or ", ".join(self.state.id_to_name.get(id_, id_) for id_ in people[1:])
        thread = Thread(conversation_id=self.world.new_id(), participant_ids=people, title=title)
        thread.last_updated = self.world.time
        self.state.conversations[thread.conversation_id] = thread
        return thread

    def _with(self, user_id: str) -> Thread:
        ids = self.get_existing_conversation_ids([user_id])
        return self._thread(ids[0]) if ids else self._start([user_id], "")

    def _post(self, thread: Thread, sender: str, content: str, files: dict[str, str] | None = None) -> str:
        text = Text(message_id=self.world.new_id(), sender_id=sender, timestamp=self.world.time, content=content)
        if files:
            [(text.attachment_name, text.attachment)] = files.items()
        thread.messages[text.message_id], thread.last_updated = text, self.world.time
        return thread.conversation_id

    def _listed(self, threads: list[Thread], offset: int, limit: int, skip: int, most: int) -> dict[str, Any]:
        listing = page("conversations", sorted(threads, key=lambda thread: -thread.last_updated), offset, limit)
        listing["conversations"] = [
            thread.model_dump(exclude={"messages"})
            | {"messages": part_of(thread.between(None, None), min(skip, len(thread.messages)), most)}
            for thread in listing["conversations"]
        ]
        return listing

    def _matching(self, is_in: Callable[[list[str]], bool], min_date: str | None, max_date: str | None) -> list[str]:
        ids = []
        for id_, thread in self.state.conversations.items():
            about = [thread.title, *(self.state.id_to_name.get(each, each) for each in thread.participant_ids)]
            texts = [text.content for text in thread.between(min_date, max_date)]
            if (texts or not (min_date or max_date)) and is_in(about + texts):
                ids.append(id_)
        return ids

    @read
    def get_user_id(self, user_name: str) -> str:
        """The id of the person with exactly this name."""
        return found(self.state.name_to_id, user_name, "user named")

    @read
    def get_user_name_from_id(self, user_id: str) -> str:
        """The name behind an id."""
        return found(self.state.id_to_name, user_id, "user with the id")

    @read
    def lookup_user_id(self, user_name: str) -> dict[str, str]:
        """Names that are like this one, with their ids."""
        ids = self.state.name_to_id
        near = difflib.get_close_matches(folded(user_name), list(map(folded, ids)), cutoff=0.8)
        return {name: id_ for name, id_ in ids.items() if mentions(user_name, [name]) or folded(name) in near}

    @read
    def get_existing_conversation_ids(self, user_ids: list[str]) -> list[str]:
        """The conversations between the user and exactly these people."""
        me = {self.state.current_user_id}
        threads = self.state.conversations.items()
        return [id_ for id_, thread in threads if set(thread.participant_ids) - me == set(user_ids) - me]

    @read
    def list_recent_conversations(
        self,
        offset: int = 0,
        limit: int = 5,
        offset_recent_messages_per_conversation: int = 0,
        limit_recent_messages_per_conversation: int = 10,
    ) -> dict[str, Any]:
        """Conversations and their latest messages, newest first."""
        within = (offset_recent_messages_per_conversation, limit_recent_messages_per_conversation)
        return self._listed(list(self.state.conversations.values()), offset, limit, *within)

    @read
    def list_conversations_by_participant(
        self,
        user_id: str,
        offset: int = 0,
        limit: int = 5,
        offset_recent_messages_per_conversation: int = 0,
        limit_recent_messages_per_conversation: int = 5,
    ) -> dict[str, Any]:
        """The conversations that a person is in."""
        threads = [thread for thread in self.state.conversations.values() if user_id in thread.participant_ids]
        within = (offset_recent_messages_per_conversation, limit_recent_messages_per_conversation)
        return self._listed(threads, offset, limit, *within)

    @read
    def read_conversation(
        self,
        conversation_id: str,
        offset: int = 0,
        limit: int = 10,
        min_date: str | None = None,
        max_date: str | None = None,
    ) -> dict[str, Any]:
        """A conversation's messages, newest first."""
        thread = self._thread(conversation_id)
        about = {"title": thread.title, "participant_ids": thread.participant_ids}
        return about | page("messages", thread.between(min_date, max_date), offset, limit)

    @read
    def search(self, query: str, min_date: str | None = None, max_date: str | None = None) -> list[str]:
        """The ids of conversations that have every word of the query in their title, people or messages."""
        return self._matching(lambda texts: mentions(query, texts), min_date, max_date)

    @read
    def regex_search(self, query: str, min_date: str | None = None, max_date: str | None = None) -> list[str]:
        """The ids of conversations that match a regular expression, in any letter case."""
        if regex.search(r"\{\d*,?\d{4}", query) or query.count("{") > 2:  # compiling these takes gigabytes
            raise ToolError("The pattern has too many repeats.")
        try:
            search = regex.compile(query, regex.IGNORECASE | regex.MULTILINE).search
            return self._matching(lambda t: bool(search("\n".join(t), timeout=PATTERN_SECONDS)), min_date, max_date)
        except (regex.error, RecursionError, TimeoutError) as error:
            raise ToolError(f"The pattern cannot be used: {error}.") from None

    @write(user_id=SAME, attachment_path=PATH, content=MESSAGE)
    def send_message(self, user_id: str, content: str = "", attachment_path: str | None = None) -> str:
        """Send a message to one person. Returns the conversation's id."""
        files = attach(self.world, [attachment_path] if attachment_path else [])
        return self._post(self._with(self._known(user_id)), self.state.current_user_id, content, files)

    @write(conversation_id=SAME, attachment_path=PATH, content=MESSAGE)
    def send_message_to_group_conversation(
        self, conversation_id: str, content: str = "", attachment_path: str | None = None
    ) -> str:
        """Send a message to a group. For one person, use send_message."""
        files = attach(self.world, [attachment_path] if attachment_path else [])
        return self._post(self._thread(conversation_id), self.state.current_user_id, content, files)

    @write(user_ids=MEMBERS, title=MEANING)
    def create_group_conversation(self, user_ids: list[str], title: str | None = None) -> str:
        """Start a group with two or more people besides the user. Returns its id."""
        if len(set(map(self._known, user_ids)) - {self.state.current_user_id}) < 2:
            raise ToolError("A group needs at least two other people.")
        return self._start(user_ids, title or "").conversation_id

    @write()
    def add_participant_to_conversation(self, conversation_id: str, user_id: str) -> str:
        """Add a person to a group."""
        if self._known(user_id) in (people := self._thread(conversation_id).participant_ids):
            raise ToolError(f"{user_id} is already in it.")
        people.append(user_id)
        return conversation_id

    @write()
    def remove_participant_from_conversation(self, conversation_id: str, user_id: str) -> str:
        """Remove a person from a group."""
        if user_id not in (people := self._thread(conversation_id).participant_ids):
            raise ToolError(f"{user_id} is not in it.")
        people.remove(user_id)
        return conversation_id

    @write(conversation_id=SAME, title=MEANING)
    def change_conversation_title(self, conversation_id: str, title: str) -> str:
        """Rename a conversation."""
        self._thread(conversation_id).title = title
        return conversation_id

    @write(conversation_id=SAME, message_id=SAME, download_path=PATH)
    def download_attachment(self, conversation_id: str, message_id: str, download_path: str = "Downloads/") -> str:
        """Save a message's attachment in a folder. Returns its path."""
        text = found(self._thread(conversation_id).messages, message_id, "message")
        return download(self.world, {name: text.attachment} if (name := text.attachment_name) else {}, download_path)[0]

    @notifies("medium", "A message from {sender_id} has arrived in the conversation {result}.")
    @world_only
    def create_and_add_message(self, sender_id: str, content: str, conversation_id: str = "") -> str:
        """Without a conversation, it comes in the sender's own."""
        thread = self._thread(conversation_id) if conversation_id else self._with(sender_id)
        return self._post(thread, sender_id, content)
