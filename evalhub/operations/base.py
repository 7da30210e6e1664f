"""How an operation is declared: the classes and field types that requests and results are built from."""

import importlib
import pkgutil
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import Annotated, Any, ClassVar, Generic, Literal, Self, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, PlainSerializer, WithJsonSchema

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.options import Documented, Options
from evalhub.engine.core.text import share_in
from evalhub.operations.shapes import shape_of
from evalhub.operations.uploads import Upload

R = TypeVar("R")
Request = TypeVar("Request", bound=Options)
RUN = "run"
"""Marks a field that holds a run's id. The command line and Python also take its name there."""
PAIRS = "pairs"
"""Marks a dict of texts. A flag, a query string and a form give it as KEY=VALUE, once for each key."""
FROM_CLIENT = "from client"
"""Marks a field that a client fills in by itself, and that has no flag or control."""
IDEMPOTENCY_KEY = "idempotency_key"
"""The field that a REST request may send as the header Idempotency-Key."""
DEFAULT_PROJECT = "default"
MAX_COMPARED = 100


def _read_share(given: Any) -> Any:
    try:
        return share_in(given) if isinstance(given, str) else given
    except InputError as error:
        raise ValueError(str(error)) from None  # to which pydantic adds the field's name


Id = Annotated[int, Field(ge=1, lt=2**63)]
RunId = Annotated[Id, RUN]
Budget = Annotated[float, Field(gt=0, le=1e9)]
Share = Annotated[float, BeforeValidator(_read_share)]
"""A number that may also be written as a percentage: 0.02, or "2%"."""
Time = Annotated[
    datetime,
    AfterValidator(lambda time: time.replace(microsecond=0)),
    PlainSerializer(datetime.isoformat),
    WithJsonSchema({"type": "string", "format": "date-time"}),
]
RoleName = Literal["viewer", "researcher", "curator", "admin"]


class Result(Documented):
    """What an operation returns. Fields that a later server adds are ignored."""

    model_config = ConfigDict(json_schema_serialization_defaults_required=True)

    @classmethod
    def of(cls, source: object, /, **given: Any) -> Self:
        """A result whose other fields are the attributes of `source` that have their names, as a database row's are."""
        return cls(**{name: getattr(source, name) for name in cls.model_fields if name not in given}, **given)


@dataclass(frozen=True)
class Route:
    """Where an operation is served, who may ask for it, and what carries it out."""

    line: str
    """The method and the path under /api/v1/, as in "GET runs/{run}/". In braces is a field that holds an id."""
    handler: str
    """MODULE:FUNCTION, which takes the request and a `Caller`. It is imported on first use."""
    role: RoleName | None = None
    """The least role that may ask. By default a viewer may read, and only an admin may write."""
    status: int = 200
    query: Collection[str] = ()
    """The fields that are sent in the query string although the request has a body."""
    media_types: Collection[str] = ()
    """Those of the `Download` that the handler returns, always or when it is asked for one."""
    takes_form: bool = False
    """The body may be a multipart form in place of JSON, although it has no file."""
    refuses_empty: bool = False
    """An empty parameter is an error. By default it counts as not given, as a form's empty field does."""
    sends_location: bool = False
    """The response's Location header is the path of the result: the request's path, and then the result's id."""
    for_project_admins: bool = False
    """Its role, admin, is the one in the project. By default that means an admin of the installation."""

    @property
    def method(self) -> str:
        return self.line.split()[0]

    @property
    def path(self) -> str:
        return self.line.split()[1]

    @property
    def least_role(self) -> RoleName:
        return self.role or ("viewer" if self.method == "GET" else "admin")

    def place_of(self, name: str) -> Literal["path", "query", "body"]:
        """The part of an HTTP request that carries a field."""
        if name in re.findall(r"\{(\w+)\}", self.path):
            return "path"
        return "query" if self.method in ("GET", "DELETE") or name in self.query else "body"


class InProject(Options):
    """A request that stores or lists things, or looks them up by name. Its handler runs in that project's scope."""

    project: str = Field(default="", max_length=100)
    """A project's name. By default things are stored in "default", and lists have every project that you can see."""


def in_project(request: Request, project: str) -> Request:
    """The request in this project, if it takes one and names none."""
    is_open = project and isinstance(request, InProject) and not request.project
    return request.model_copy(update=InProject.parse({"project": project}).model_dump()) if is_open else request


class Operation(Options, Generic[R]):
    """A request that gives a result of the type R. A subclass declares its fields, and sets `route`."""

    route: ClassVar[Route]
    json_body: ClassVar[type[BaseModel] | None] = None
    """For an upload that may be sent as JSON instead: the shape of that body, which `from_json` takes."""

    @classmethod
    def result_type(cls) -> Any:
        generic = next(base for base in cls.__mro__ if getattr(base, "__pydantic_generic_metadata__", {}).get("args"))
        [argument] = generic.__pydantic_generic_metadata__["args"]  # type: ignore[attr-defined]
        return argument or type(None)

    @classmethod
    def fields_in(cls, place: str) -> list[str]:
        return [name for name in cls.model_fields if cls.route.place_of(name) == place]

    @classmethod
    def uploads(cls) -> list[str]:
        """The names of the fields that hold files."""
        return [name for name, info in cls.model_fields.items() if shape_of(info).kind is Upload]

    @classmethod
    def from_json(cls, body: dict[str, Any]) -> dict[str, Any]:
        """The fields that a JSON body stands for."""
        return body

    def for_sending(self) -> Self:
        """The request as it goes to a server."""
        return self


class Listing(Operation[list[R]], Generic[R]):
    """A request for a list, whose handler returns `Rows`. The REST API gives the list a page at a time."""

    limit: int | None = Field(default=None, ge=0)
    """Only this many. In the REST API it is the size of a page: by default 100, and at most 1,000."""


@dataclass
class Rows(Generic[R]):
    """A list that has not been read from the database yet, so that only one page of it need be."""

    queryset: Any
    result_of: Callable[[Any], R]
    order: str = "id"
    """A column with unique whole numbers, with "-" for descending."""


@dataclass
class Download:
    """A result that is a file, and is streamed."""

    pieces: Iterable[bytes]
    media_type: str
    name: str = ""
    """The name under which a browser saves it. Without one, it is shown."""
    headers: Callable[[], Mapping[str, str]] = dict
    """Gives more HTTP headers. It may take a pass over the content, unless `pieces` has been read first."""


@cache
def declared() -> list[type[Operation[Any]]]:
    """Every operation, from all the modules of this package."""
    package = importlib.import_module(__package__)
    modules = (importlib.import_module(f"{__package__}.{each.name}") for each in pkgutil.iter_modules(package.__path__))
    classes = (each for module in modules for each in vars(module).values() if isinstance(each, type))
    return list(dict.fromkeys(each for each in classes if issubclass(each, Operation) and "route" in vars(each)))
