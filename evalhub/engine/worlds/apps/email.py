from email.utils import parseaddr
from typing import Annotated, Any, Self

from pydantic import field_serializer, field_validator, model_validator

from evalhub.engine.core.errors import ToolError
from evalhub.engine.worlds.apps.app import App, notifies, read, world_only, write
from evalhub.engine.worlds.apps.comparing import ADDRESSES, ANY_CASE, EMAIL, PATH, PATHS, SAME
from evalhub.engine.worlds.apps.files import attach, download
from evalhub.engine.worlds.apps.records import Record, Time, found, keyed_by, mentions, page

FOLDERS = ("INBOX", "SENT", "DRAFT", "TRASH")
MAX_ADDRESS = 254
ARRIVED = "An email from {sender} has arrived. Its id is {result}."


class Email(Record):
    email_id: str
    sender: str = ""
    recipients: list[str] = []
    cc: list[str] = []
    subject: str = ""
    content: str = ""
    parent_id: str | None = None
    attachments: dict[str, str] = {}
    timestamp: Time = 0
    is_read: bool = False

    @field_serializer("attachments")
    def _names(self, attachments: dict[str, str]) -> list[str]:
        return list(attachments)


class Folder(Record):
    folder_name: str
    emails: Annotated[dict[str, Email], keyed_by("email_id")] = {}


class Mailbox(Record):
    user_email: str = "user@example.com"
    view_limit: int = 5
    folders: dict[str, Folder] = {}

    @field_validator("folders", mode="before")
    @classmethod
    def _from_lists(cls, folders: Any) -> Any:
        if not isinstance(folders, dict):
            return folders
        return {
            name.upper(): (each if isinstance(each, dict) else {"emails": each}) | {"folder_name": name.upper()}
            for name, each in folders.items()
        }

    @model_validator(mode="after")
    def _with_every_folder(self) -> Self:
        self.folders = {name: Folder(folder_name=name) for name in FOLDERS} | self.folders
        return self


def _addresses(addresses: list[str] | None, needed: bool = False) -> list[str]:
    if needed and not addresses:
        raise ToolError("An email needs at least one recipient.")
    for address in addresses or ():
        bare = address.strip()
        if len(bare) > MAX_ADDRESS or parseaddr(bare)[1] != bare or not all(bare.partition("@")):
            raise ToolError(f'"{address}" is not an email address.')
    return list(addresses or ())


class Emails(App[Mailbox]):
    """The user's email."""

    def _folder(self, name: str) -> dict[str, Email]:
        if name.upper() not in self.state.folders:
            raise ToolError(f'There is no folder "{name}". The folders are: {", ".join(self.state.folders)}.')
        return self.state.folders[name.upper()].emails

    def _email(self, email_id: str, folder: str) -> Email:
        return found(self._folder(folder), email_id, f"email in {folder.upper()} with the id")

    def _newest_first(self, folder: str) -> list[Email]:
        return sorted(self._folder(folder).values(), key=lambda email: email.timestamp)[::-1]

    def _add(self, folder: str, **fields: Any) -> str:
        emails, id_ = self._folder(folder), self.world.new_id()
        emails[id_] = Email(email_id=id_, timestamp=self.world.time, is_read=folder == "SENT", **fields)
        return id_

    def _send(self, paths: list[str] | None, **fields: Any) -> str:
        fields.setdefault("attachments", attach(self.world, paths))
        return self._add("SENT", sender=self.state.user_email, **fields)

    @read
    def list_emails(self, folder_name: str = "INBOX", offset: int = 0, limit: int = 10) -> dict[str, Any]:
        """Emails in INBOX, SENT, DRAFT or TRASH, newest first."""
        return page("emails", self._newest_first(folder_name), offset, limit)

    @read
    def get_email_by_id(self, email_id: str, folder_name: str = "INBOX") -> Email:
        """Read one email."""
        email = self._email(email_id, folder_name)
        email.is_read = True
        return email

    @read
    def get_email_by_index(self, idx: int, folder_name: str = "INBOX") -> Email:
        """Read one email by its place in the folder. 0 is the newest."""
        if not 0 <= idx < len(emails := self._newest_first(folder_name)):
            raise ToolError(f"There is no email at {idx}. The folder has {len(emails)}.")
        return self.get_email_by_id(emails[idx].email_id, folder_name)

    @read
    def search_emails(self, query: str, folder_name: str = "INBOX") -> list[Email]:
        """Emails that have every word of the query in their addresses, subject or text."""
        emails = self._newest_first(folder_name)
        return [e for e in emails if mentions(query, [e.sender, *e.recipients, *e.cc, e.subject, e.content])]

    @write(recipients=ADDRESSES, cc=ADDRESSES, attachment_paths=PATHS, subject=EMAIL, content=EMAIL)
    def send_email(
        self,
        recipients: list[str] | None = None,
        subject: str = "",
        content: str = "",
        cc: list[str] | None = None,
        attachment_paths: list[str] | None = None,
    ) -> str:
        """Send an email. Returns its id."""
        to = {"recipients": _addresses(recipients, needed=True), "cc": _addresses(cc)}
        return self._send(attachment_paths, subject=subject, content=content, **to)

    @write(email_id=SAME, attachment_paths=PATHS, content=EMAIL)
    def reply_to_email(
        self, email_id: str, folder_name: str = "INBOX", content: str = "", attachment_paths: list[str] | None = None
    ) -> str:
        """Reply to an email. Returns the reply's id."""
        email = self._email(email_id, folder_name)
        to = email.recipients if email.sender == self.state.user_email else [email.sender]
        return self._send(attachment_paths, recipients=to, subject=_re(email), content=content, parent_id=email_id)

    @write(email_id=SAME, folder_name=ANY_CASE, recipients=ADDRESSES)
    def forward_email(self, email_id: str, recipients: list[str] | None = None, folder_name: str = "INBOX") -> str:
        """Forward an email with its attachments. Returns the new email's id."""
        email, to = self._email(email_id, folder_name), _addresses(recipients, needed=True)
        copied = {"subject": f"Fwd: {email.subject}", "content": email.content, "attachments": email.attachments}
        return self._send(None, recipients=to, parent_id=email_id, **copied)

    @write(email_id=SAME, source_folder_name=ANY_CASE, dest_folder_name=ANY_CASE)
    def move_email(self, email_id: str, source_folder_name: str = "INBOX", dest_folder_name: str = "DRAFT") -> str:
        """Move an email to another folder."""
        self._email(email_id, source_folder_name)
        target = self._folder(dest_folder_name)
        target[email_id] = self._folder(source_folder_name).pop(email_id)
        return email_id

    @write(email_id=SAME)
    def delete_email(self, email_id: str, folder_name: str = "INBOX") -> str:
        """Put an email in TRASH, or remove one that is there."""
        self.move_email(email_id, folder_name, "TRASH")
        if folder_name.upper() == "TRASH":
            del self._folder("TRASH")[email_id]
        return email_id

    @write(email_id=SAME, folder_name=ANY_CASE, path_to_save=PATH)
    def download_attachments(
        self, email_id: str, folder_name: str = "INBOX", path_to_save: str = "Downloads/"
    ) -> list[str]:
        """Save an email's attachments in a folder. Returns their paths."""
        return download(self.world, self._email(email_id, folder_name).attachments, path_to_save)

    @notifies("medium", ARRIVED)
    @world_only
    def send_email_to_user_only(self, sender: str, subject: str = "", content: str = "") -> str:
        return self.create_and_add_email(sender, None, subject, content)

    @notifies("medium", ARRIVED)
    @world_only
    def create_and_add_email(
        self,
        sender: str,
        recipients: list[str] | None = None,
        subject: str = "",
        content: str = "",
        folder_name: str = "INBOX",
    ) -> str:
        to = recipients or [self.state.user_email]
        return self._add(folder_name, sender=sender, recipients=to, subject=subject, content=content)

    @notifies("medium", "A reply from {sender} has arrived. Its id is {result}.")
    @world_only
    def reply_to_email_from_user(
        self, sender: str, email_id: str, content: str = "", attachment_paths: list[str] | None = None
    ) -> str:
        every = {id_: email for folder in self.state.folders.values() for id_, email in folder.emails.items()}
        about = {"subject": _re(found(every, email_id, "email with the id")), "parent_id": email_id}
        to, files = [self.state.user_email], attach(self.world, attachment_paths)
        return self._add("INBOX", sender=sender, recipients=to, content=content, attachments=files, **about)


def _re(email: Email) -> str:
    return f"Re: {email.subject.removeprefix('Re: ')}"
