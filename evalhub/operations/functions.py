"""Calls of a client's own functions: the graders, tools and agents that a run names as python:NAME.

No code is sent. A worker stores each call and waits, and the client takes it, runs it and sends back the result.
"""

from typing import Any, Literal

from pydantic import Field

from evalhub.engine.core.options import Options
from evalhub.operations.base import Operation, Result, Route
from evalhub.operations.runs import OfRun

CallKind = Literal["grade", "describe_tool", "use_tool", "run_agent", "relay"]


class PendingCall(Result):
    id: str
    function: str
    kind: CallKind
    arguments: dict[str, Any]
    timeout: float
    """Seconds that the function may take."""
    concurrency: int
    """How many calls of graders may run at once."""


class CallResult(Options):
    id: str
    value: Any = None
    error: str = ""
    timed_out: bool = False
    seconds: float = Field(default=0, ge=0)
    """The time in the function, without that of the call's journey."""


class PendingCalls(Result):
    new: list[PendingCall]
    dropped: list[str]
    """Those of the running calls that no worker waits for any more."""


class ExchangeCalls(OfRun, Operation[PendingCalls]):
    """Hand in results and take new calls, of work that you started. It is safe to repeat.

    Send it every second or so: work pauses when one of its calls has not been asked after for a lease's length.
    """

    route = Route("POST runs/{run}/calls/", "runs.execution.function_calls:exchange_calls", "researcher")
    session: str = Field(min_length=1, max_length=40)
    """Any text that is the client's own. A call goes to one session."""
    functions: list[str] = Field(max_length=1000)
    """The names of the functions that the client has."""
    running: list[str] = Field(default_factory=list, max_length=10_000)
    """The ids of the calls that it is still running."""
    results: list[CallResult] = Field(default_factory=list, max_length=10_000)
    leaving: bool = False
    """The client gives up the calls that it has not answered, and takes no more."""
