"""An app: a state, and typed methods that are marked as its tools."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, Protocol, TypeVar, get_args

from evalhub.engine.core.registry import Registry
from evalhub.engine.worlds.apps.comparing import Prose, Rule
from evalhub.engine.worlds.apps.records import Record
from evalhub.engine.worlds.functions import Function
from evalhub.engine.worlds.options import Verbosity

F = TypeVar("F", bound=Callable[..., Any])
S = TypeVar("S", bound=Record)


@dataclass
class AppTool:
    function: Function
    is_write: bool
    is_offered: bool = True
    """Whether the agent is offered it. The world may use any tool."""
    checks: dict[str, Rule | Prose] = field(default_factory=dict)
    """How the oracle verifier compares each argument. Without any, they must all be equal."""
    notice: tuple[Verbosity, str] | None = None


def _marking(is_write: bool, **fields: Any) -> Callable[[F], F]:
    def mark(method: F) -> F:
        vars(method)["tool"] = AppTool(Function(method), is_write, **fields)
        return method

    return mark


def read(method: F) -> F:
    return _marking(False)(method)


def write(**checks: Rule | Prose) -> Callable[[F], F]:
    return _marking(True, checks=checks)


def world_only(method: F) -> F:
    return _marking(True, is_offered=False)(method)


def notifies(level: Verbosity, text: str) -> Callable[[F], F]:
    """Tell the agent when the world uses this tool, from this verbosity up. `text` may name arguments and {result}."""

    def mark(method: F) -> F:
        vars(method)["tool"].notice = (level, text)
        return method

    return mark


class Surroundings(Protocol):
    apps: dict[str, "App[Any]"]

    @property
    def time(self) -> float:
        """Unix seconds."""

    def new_id(self) -> str: ...


class App(Generic[S]):
    """An app, which its docstring describes to an agent. A tool raises `ToolError` before it changes anything."""

    State: ClassVar[type[Any]] = Record
    """The class of its state: a nested class of this name, or else the one in `App[...]`."""
    is_core: ClassVar[bool] = False
    """It is in every world, and neither noise nor a sub-agent comes between it and the agent."""

    tools: ClassVar[dict[str, AppTool]] = {}

    def __init_subclass__(cls) -> None:
        for state in (each for base in vars(cls).get("__orig_bases__", ()) for each in get_args(base)):
            if "State" not in vars(cls) and isinstance(state, type) and issubclass(state, Record):
                cls.State = state
        marked = {name: getattr(method, "tool", None) for name, method in vars(cls).items()}
        cls.tools = cls.tools | {name: tool for name, tool in marked.items() if isinstance(tool, AppTool)}
        super().__init_subclass__()

    def __init__(self, state: dict[str, Any], world: Surroundings) -> None:
        self.state: S = self.State.model_validate(state)
        self.world = world

    def next_alarm(self) -> float | None:
        """When the app next notifies by itself, in Unix seconds."""
        return None

    def ring(self) -> Iterator[str]:
        """The texts of the notifications that are due now."""
        return iter(())


apps: Registry[type[App[Any]]] = Registry("app", "evalhub.apps")

USUAL_NAMES = {
    "interface": ("AgentUserInterface",),
    "system": ("SystemApp",),
    "email": ("Emails", "EmailClientV2", "EmailClientApp", "Mail"),
    "messaging": ("Messages", "Chats", "MessagingAppV2"),
    "calendar": ("Calendar", "CalendarApp"),
    "contacts": ("Contacts", "ContactsApp", "InternalContacts"),
    "shopping": ("Shopping", "ShoppingApp"),
    "cabs": ("Cabs", "CabApp"),
    "apartments": ("RentAFlat", "ApartmentListingApp"),
    "city": ("City", "CityApp"),
    "reminders": ("Reminders", "ReminderApp"),
    "files": ("Files", "SandboxLocalFileSystem", "VirtualFileSystem"),
}
_TYPES = {name: kind for kind, names in USUAL_NAMES.items() for name in names}


def type_named(name: str) -> str:
    """The type of an app, from its name or ARE's name for its class."""
    return _TYPES.get(name, name)
