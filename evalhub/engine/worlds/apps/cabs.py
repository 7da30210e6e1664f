import zlib
from typing import Any

from evalhub.engine.core.errors import ToolError
from evalhub.engine.worlds.apps.app import App, notifies, read, world_only, write
from evalhub.engine.worlds.apps.comparing import ANY_CASE, DATE, PLACE, normalised
from evalhub.engine.worlds.apps.records import Record, Time, page, time_in

KM_A_MINUTE = 0.5
OVER = ("CANCELLED", "COMPLETED")


class Service(Record):
    nb_seats: int = 4
    price_per_km: float = 1.0
    base_delay_min: float = 5
    max_distance_km: float = 25


class Ride(Record):
    ride_id: str = ""
    status: str | None = None
    service_type: str = "Default"
    start_location: str = ""
    end_location: str = ""
    price: float = 0
    duration: float = 0
    time_stamp: Time = 0
    distance_km: float = 0
    delay: float = 0


class Rides(Record):
    ride_history: list[Ride] = []
    quotation_history: list[Ride] = []
    d_service_config: dict[str, Service] = {}


USUAL_SERVICES = {"Default": (4, 1.0, 5), "Premium": (4, 2.0, 3), "Van": (6, 1.5, 7)}


class Cabs(App[Rides]):
    """Taxi rides."""

    _current: Ride | None = None

    def _services(self) -> dict[str, Service]:
        return self.state.d_service_config or {
            name: Service(nb_seats=seats, price_per_km=price, base_delay_min=delay)
            for name, (seats, price, delay) in USUAL_SERVICES.items()
        }

    def _distance(self, start: str, end: str) -> float:
        """The kilometres between two places: as in an earlier ride or quotation, or else derived from their names."""
        ends = sorted(map(normalised, (start, end)))
        if not all(ends):
            raise ToolError("A ride needs a start and an end.")
        for ride in (*self.state.ride_history, *self.state.quotation_history):
            if ride.distance_km and sorted(map(normalised, (ride.start_location, ride.end_location))) == ends:
                return ride.distance_km
        return 2 + zlib.crc32("\n".join(ends).encode()) % 180 / 10

    @read
    def get_quotation(
        self, start_location: str, end_location: str, service_type: str, ride_time: str | None = None
    ) -> Ride:
        """The price of a ride, and its duration and delay in minutes."""
        services, name = self._services(), service_type.strip()
        if not (service := services.get(name) or services.get(name := name.capitalize())):
            raise ToolError(f'There is no service "{service_type}". The services are: {", ".join(services)}.')
        if (distance := self._distance(start_location, end_location)) > service.max_distance_km:
            raise ToolError(f"{name} goes {service.max_distance_km:g} km at most, and this ride is {distance:g} km.")
        return Ride(
            service_type=name,
            start_location=start_location,
            end_location=end_location,
            price=round(distance * service.price_per_km, 2),
            duration=round(distance / KM_A_MINUTE, 1),
            time_stamp=time_in(ride_time, self.world.time),
            distance_km=distance,
            delay=service.base_delay_min,
        )

    @read
    def list_rides(self, start_location: str, end_location: str, ride_time: str | None = None) -> list[Ride]:
        """A quotation from each service."""
        distance = self._distance(start_location, end_location)
        names = [name for name, service in self._services().items() if distance <= service.max_distance_km]
        return [self.get_quotation(start_location, end_location, name, ride_time) for name in names]

    @read
    def get_current_ride_status(self) -> Ride:
        """The ride that is booked now."""
        if not self._current or self._current.status in OVER:
            raise ToolError("No ride is booked.")
        return self._current

    @read
    def get_ride(self, idx: int) -> Ride:
        """One past ride. 0 is the oldest."""
        if not 0 <= idx < len(self.state.ride_history):
            raise ToolError(f"There is no ride at {idx}. There are {len(self.state.ride_history)}.")
        return self.state.ride_history[idx]

    @read
    def get_ride_history(self, offset: int = 0, limit: int = 10) -> dict[str, Any]:
        """A page of past rides, oldest first."""
        return page("rides", self.state.ride_history, offset, limit)

    @read
    def get_ride_history_length(self) -> int:
        """How many rides there have been."""
        return len(self.state.ride_history)

    @write(service_type=ANY_CASE, ride_time=DATE, start_location=PLACE, end_location=PLACE)
    def order_ride(
        self, start_location: str, end_location: str, service_type: str, ride_time: str | None = None
    ) -> Ride:
        """Book a Default, Premium or Van ride, for now or for a time written as YYYY-MM-DD HH:MM:SS."""
        if self._current and self._current.status not in OVER:
            raise ToolError("A ride is already booked. Cancel it first.")
        ride = self.get_quotation(start_location, end_location, service_type, ride_time)
        ride.ride_id, ride.status, self._current = self.world.new_id(), "BOOKED", ride
        self.state.ride_history.append(ride)
        return ride

    @write()
    def user_cancel_ride(self) -> None:
        """Cancel the ride that is booked."""
        self.update_ride_status("CANCELLED")

    @notifies("medium", "The ride has been cancelled by the {who_cancel}. {message}")
    @world_only
    def cancel_ride(self, who_cancel: str = "driver", message: str | None = None) -> None:
        self.update_ride_status("CANCELLED")

    @notifies("medium", "The ride has ended.")
    @world_only
    def end_ride(self) -> None:
        self.update_ride_status("COMPLETED")

    @notifies("high", "The ride's status is now {status}. {message}")
    @world_only
    def update_ride_status(self, status: str, message: str | None = None) -> None:
        self.get_current_ride_status().status = status
