"""Who asks for an operation, and which process is to do the work that it starts."""

from dataclasses import dataclass

from evalhub.accounts.models import User
from evalhub.engine.core.errors import ForbiddenError

LOCAL_ONLY = "{} runs your own code, so only the local command line can start or resume it."


@dataclass(frozen=True)
class Caller:
    """Who asks, and who is to do the work."""

    user: User | None = None
    """None for the local command line, which may do anything."""
    owner: str = ""
    """The process that will do the work itself. Empty for any worker."""

    def require(self, role: str, action: str = "That") -> None:
        if self.user:
            self.user.require(role, action)

    def require_local(self, what: str) -> None:
        if self.user or not self.owner:
            raise ForbiddenError(LOCAL_ONLY.format(what))
