from evalhub.engine.core.errors import ToolError
from evalhub.engine.worlds.apps.app import App, read, world_only
from evalhub.engine.worlds.apps.records import Record, found


class Crime(Record):
    violent_crime: float = 0
    property_crime: float = 0


class Statistics(Record):
    api_call_limit: int = 100
    api_call_count: int = 0
    crime_data: dict[str, Crime] = {}


class City(App[Statistics]):
    """Crime rates by zip code."""

    @read
    def get_crime_rate(self, zip_code: str) -> Crime:
        """The violent and property crime rates of a zip code. Each call counts against a limit."""
        if self.state.api_call_count >= self.state.api_call_limit:
            raise ToolError(f"The limit of {self.state.api_call_limit} calls has been reached.")
        crime = found(self.state.crime_data, zip_code, "zip code")
        self.state.api_call_count += 1
        return crime

    @read
    def get_api_call_count(self) -> int:
        """How many calls have been made."""
        return self.state.api_call_count

    @read
    def get_api_call_limit(self) -> int:
        """How many calls may be made."""
        return self.state.api_call_limit

    @world_only
    def add_crime_rate(self, zip_code: str, violent_crime_rate: float, property_crime_rate: float) -> None:
        self.state.crime_data[zip_code] = Crime(violent_crime=violent_crime_rate, property_crime=property_crime_rate)

    @world_only
    def update_crime_rate(
        self, zip_code: str, new_violent_crime_rate: float | None = None, new_property_crime_rate: float | None = None
    ) -> None:
        crime = found(self.state.crime_data, zip_code, "zip code")
        crime.violent_crime = crime.violent_crime if new_violent_crime_rate is None else new_violent_crime_rate
        crime.property_crime = crime.property_crime if new_property_crime_rate is None else new_property_crime_rate
