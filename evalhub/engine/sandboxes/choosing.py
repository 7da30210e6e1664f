"""Choosing a back end, and refusing to go on without one."""

from collections.abc import Sequence
from pkgutil import resolve_name

from evalhub.engine.core.errors import NoSandboxError
from evalhub.engine.sandboxes.options import BackendName
from evalhub.engine.sandboxes.sandbox import Backend

BACKENDS = {
    "bubblewrap": "evalhub.engine.sandboxes.bubblewrap.backend:Bubblewrap",
    "container": "evalhub.engine.sandboxes.containers.backend:Containers",
    "none": "evalhub.engine.sandboxes.unconfined:Unconfined",
}
FOR_PROGRAMS: Sequence[BackendName] = ("bubblewrap", "container")
"""The order for work that needs no image: bubblewrap starts much sooner."""
FOR_IMAGES: Sequence[BackendName] = ("container", "bubblewrap")


def choose_backend(chosen: BackendName | None, preferred: Sequence[BackendName] = FOR_PROGRAMS) -> Backend:
    """The chosen back end, or else the first of `preferred` that works here. It may block for a moment."""
    reasons = []
    for name in [chosen] if chosen else preferred:
        backend: Backend = resolve_name(BACKENDS[name])()
        if not (reason := backend.unavailable()):
            return backend
        reasons.append(reason)
    raise NoSandboxError(f"What a model wrote runs only in a sandbox, and there is none here. {' '.join(reasons)}")
