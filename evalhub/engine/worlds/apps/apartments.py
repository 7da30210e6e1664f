from typing import Annotated

from evalhub.engine.core.errors import ToolError
from evalhub.engine.worlds.apps.app import App, notifies, read, world_only, write
from evalhub.engine.worlds.apps.comparing import folded
from evalhub.engine.worlds.apps.records import Record, found, keyed_by, mentions


class Apartment(Record):
    apartment_id: str
    name: str = ""
    location: str = ""
    zip_code: str = ""
    price: float = 0
    bedrooms: int = 0
    bathrooms: int = 0
    property_type: str = ""
    square_footage: int = 0
    furnished_status: str = ""
    floor_level: str = ""
    pet_policy: str = ""
    lease_term: str = ""
    amenities: list[str] = []


class Listings(Record):
    apartments: Annotated[dict[str, Apartment], keyed_by("apartment_id")] = {}
    saved_apartments: list[str] = []


class Apartments(App[Listings]):
    """Homes to rent, and those that the user has saved."""

    @read
    def list_all_apartments(self) -> list[Apartment]:
        """Every listing."""
        return list(self.state.apartments.values())

    @read
    def get_apartment_details(self, apartment_id: str) -> Apartment:
        """One listing."""
        return found(self.state.apartments, apartment_id, "apartment")

    @read
    def list_saved_apartments(self) -> list[Apartment]:
        """The saved listings."""
        return [flat for id_, flat in self.state.apartments.items() if id_ in self.state.saved_apartments]

    @read
    def search_apartments(
        self,
        name: str | None = None,
        location: str | None = None,
        zip_code: str | None = None,
        min_price: float | None = None,
        max_price: float | None = None,
        number_of_bedrooms: int | None = None,
        number_of_bathrooms: int | None = None,
        property_type: str | None = None,
        square_footage: int | None = None,
        furnished_status: str | None = None,
        floor_level: str | None = None,
        pet_policy: str | None = None,
        lease_term: str | None = None,
        amenities: list[str] | None = None,
        saved_only: bool = False,
    ) -> list[Apartment]:
        """The listings that meet every condition given. `square_footage` is a least size."""
        exactly = {"zip_code": zip_code, "bedrooms": number_of_bedrooms, "bathrooms": number_of_bathrooms}
        exactly |= {"property_type": property_type, "furnished_status": furnished_status, "floor_level": floor_level}
        exactly |= {"pet_policy": pet_policy, "lease_term": lease_term}
        return [
            flat
            for flat in (self.list_saved_apartments() if saved_only else self.list_all_apartments())
            if all(v is None or folded(str(v)) == folded(str(getattr(flat, k))) for k, v in exactly.items())
            and mentions(name or "", [flat.name])
            and mentions(location or "", [flat.location])
            and (min_price or 0) <= flat.price <= (flat.price if max_price is None else max_price)
            and flat.square_footage >= (square_footage or 0)
            and set(map(folded, amenities or ())) <= set(map(folded, flat.amenities))
        ]

    @write()
    def save_apartment(self, apartment_id: str) -> None:
        """Add a listing to the saved ones."""
        if self.get_apartment_details(apartment_id).apartment_id not in self.state.saved_apartments:
            self.state.saved_apartments.append(apartment_id)

    @write()
    def remove_saved_apartment(self, apartment_id: str) -> None:
        """Take a listing off the saved ones."""
        if apartment_id not in self.state.saved_apartments:
            raise ToolError(f'"{apartment_id}" is not among the saved apartments.')
        self.state.saved_apartments.remove(apartment_id)

    @notifies("high", "There is a new listing, {result}.")
    @world_only
    def add_new_apartment(
        self,
        name: str,
        location: str,
        zip_code: str,
        price: float,
        number_of_bedrooms: int,
        number_of_bathrooms: int,
        square_footage: int,
        property_type: str = "",
        furnished_status: str = "",
        floor_level: str = "",
        pet_policy: str = "",
        lease_term: str = "",
        amenities: list[str] | None = None,
    ) -> str:
        listing = {name.removeprefix("number_of_"): value for name, value in locals().items() if name != "self"}
        id_ = self.world.new_id()
        self.state.apartments[id_] = Apartment(apartment_id=id_, **listing)
        return id_

    @world_only
    def update_apartment(self, apartment_id: str, new_price: float) -> str:
        self.get_apartment_details(apartment_id).price = new_price
        return apartment_id

    @world_only
    def delete_apartment(self, apartment_id: str) -> None:
        del self.state.apartments[self.get_apartment_details(apartment_id).apartment_id]
        self.state.saved_apartments = [id_ for id_ in self.state.saved_apartments if id_ != apartment_id]
