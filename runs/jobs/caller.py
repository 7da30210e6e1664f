"""Who asks for an operation, and which process is to do the work that it starts."""

import getpass
from contextlib import suppress
from dataclasses import dataclass, replace

from django.conf import settings

from evalhub.accounts.models import Role, User
from evalhub.engine.core.errors import ForbiddenError
from evalhub.engine.core.text import shorten
from runs.jobs.processes import this_process

LOCAL_ONLY = "{} runs your own code, so only the local command line can start or resume it."


@dataclass(frozen=True)
class Caller:
    """The user who asks for an operation, and the process that is to do its work."""

    user: User | None = None
    """None for the local command line, which may do anything."""
    owner: str = ""
    """The process that will do the work itself. Empty for any worker."""
    repeats_a_run: bool = False
    """It asks for a stored run again, unchanged, and so may use the addresses and keys that an admin gave that run."""

    @classmethod
    def local(cls) -> "Caller":
        """A user of this machine. Without Celery, the process that starts work also does it: it has the keys."""
        return cls(owner="" if settings.REDIS_URL else this_process())

    def keeping_work(self, runs_code: bool) -> "Caller":
        """The caller to start work with. A local one keeps work that runs the user's code, which no worker runs."""
        return replace(self, owner=this_process()) if runs_code and not self.user else self

    def require(self, role: str, action: str = "That") -> None:
        if self.user:
            self.user.require(role, action)

    def require_project_admin(self, action: str = "That") -> None:
        if self.user:
            self.user.require_project_admin(action)

    def require_own_or_admin(self, is_own: bool, action: str) -> None:
        """A researcher may change their own work, and an admin of the project anyone's."""
        if is_own:
            self.require(Role.RESEARCHER, action)
        else:
            self.require_project_admin(action)

    def require_endpoint_admin(self, action: str) -> None:
        """Only an admin says where a model is called, and with which key."""
        self.require(Role.RESEARCHER if self.repeats_a_run else Role.ADMIN, action)

    def require_local(self, what: str) -> None:
        if self.user or not self.owner:
            raise ForbiddenError(LOCAL_ONLY.format(what))


def owner_name(user: User | None) -> str:
    """The name that a run records of who started it. A local command has no user, and gives its login name."""
    if user:
        return user.get_username()
    with suppress(KeyError, OSError):  # a container's user may have no name
        return shorten(getpass.getuser(), 150)
    return ""
