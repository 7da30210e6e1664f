from typing import Annotated, Any

from pydantic import ValidationError

from evalhub.engine.core.errors import ToolError
from evalhub.engine.worlds.apps.app import App, read, write
from evalhub.engine.worlds.apps.comparing import ANY_CASE, MEANING, PHONE, SAME, TRIMMED
from evalhub.engine.worlds.apps.records import Record, found, keyed_by, mentions, page


class Contact(Record):
    contact_id: str
    first_name: str = ""
    last_name: str = ""
    is_user: bool = False
    gender: str | None = None
    age: int | None = None
    nationality: str | None = None
    city_living: str | None = None
    country: str | None = None
    status: str | None = None
    job: str | None = None
    description: str | None = None
    phone: str | None = None
    email: str | None = None
    address: str | None = None

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip()


class AddressBook(Record):
    view_limit: int = 10
    contacts: Annotated[dict[str, Contact], keyed_by("contact_id")] = {}

    @property
    def user(self) -> Contact | None:
        return next((contact for contact in self.contacts.values() if contact.is_user), None)


class Contacts(App[AddressBook]):
    """The people whom the user knows."""

    @read
    def get_contacts(self, offset: int = 0) -> dict[str, Any]:
        """A page of contacts."""
        return page("contacts", list(self.state.contacts.values()), offset, self.state.view_limit)

    @read
    def get_contact(self, contact_id: str) -> Contact:
        """One contact."""
        return found(self.state.contacts, contact_id, "contact")

    @read
    def get_current_user_details(self) -> Contact:
        """The user's own card."""
        if not self.state.user:
            raise ToolError("The user has no card.")
        return self.state.user

    @read
    def search_contacts(self, query: str) -> list[Contact]:
        """Contacts that have every word of the query in their name, phone, email, job or city."""
        everyone = self.state.contacts.values()
        return [c for c in everyone if mentions(query, [c.name, c.phone, c.email, c.job, c.city_living])]

    @write(first_name=TRIMMED, last_name=TRIMMED, email=ANY_CASE, phone=PHONE)
    def add_new_contact(
        self,
        first_name: str,
        last_name: str,
        gender: str | None = None,
        age: int | None = None,
        nationality: str | None = None,
        city_living: str | None = None,
        country: str | None = None,
        status: str | None = None,
        job: str | None = None,
        description: str | None = None,
        phone: str | None = None,
        email: str | None = None,
        address: str | None = None,
    ) -> str:
        """Add a contact. Returns its id."""
        card = {name: value for name, value in locals().items() if name != "self"}
        id_ = self.world.new_id()
        self.state.contacts[id_] = Contact(contact_id=id_, **card)
        return id_

    @write(contact_id=SAME, updates=MEANING)
    def edit_contact(self, contact_id: str, updates: dict[str, Any]) -> str:
        """Change some of a contact's fields, such as {"phone": "..."}."""
        card = self.get_contact(contact_id).model_dump()
        fields = [name for name in Contact.model_fields if name not in ("contact_id", "is_user")]
        if unknown := updates.keys() - set(fields):
            raise ToolError(f'"{min(unknown)}" cannot be changed. The fields are: {", ".join(fields)}.')
        try:
            self.state.contacts[contact_id] = Contact(**card | updates)
        except ValidationError as error:
            raise ToolError(f"{error.errors()[0]['loc'][0]}: {error.errors()[0]['msg']}.") from None
        return contact_id

    @write()
    def delete_contact(self, contact_id: str) -> str:
        """Delete a contact."""
        return self.state.contacts.pop(self.get_contact(contact_id).contact_id).contact_id
