"""What an agent is told when its call fails. It never includes the model's real address or key."""

import re
from typing import NamedTuple

from evalhub.engine.core.credentials import without_keys
from evalhub.engine.core.errors import (
    STATUSES,
    BudgetError,
    ContextOverflowError,
    EvalHubError,
    GaveUpError,
    InputError,
    ProviderError,
)
from evalhub.engine.proxy.call import RefusedCallError

FULL_CONTEXT = "context_length_exceeded"
_ADDRESS = re.compile(r"\bhttps?://\S+")


class Failure(NamedTuple):
    status: int
    message: str
    code: str | None = None


BAD_KEY = Failure(
    401, "This is not the key of this rollout. Use the one that EvalHub gave the agent.", "invalid_api_key"
)


def failure_of(error: Exception) -> Failure:
    if isinstance(error, InputError):
        return Failure(STATUSES.get(type(error), 400), str(error))
    if isinstance(error, ContextOverflowError):
        return Failure(400, "The conversation does not fit the model's context.", FULL_CONTEXT)
    if isinstance(error, RefusedCallError):  # some agents retry a 400 for minutes, and give up at a 403
        return Failure(403, str(error), "limit_reached")
    if isinstance(error, BudgetError):
        return Failure(403, "The run's budget cannot pay for this call.", "budget_exceeded")
    # A server's words about a connection or a key may hold its address, or a part of that key.
    if isinstance(error, GaveUpError):
        return Failure(502, "The run's model failed at each attempt. The rollout has its error.", "server_error")
    if isinstance(error, ProviderError):
        return Failure(400, _ADDRESS.sub("[address]", without_keys(str(error))))
    if isinstance(error, EvalHubError):
        return Failure(403, "The run has stopped, and its model takes no more calls.", "run_stopped")
    return Failure(500, "EvalHub failed to make this call. The rollout has its error.", "server_error")
