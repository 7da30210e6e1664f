"""The settings that choose a sandbox."""

from typing import Literal

from evalhub.engine.core.options import Options

BackendName = Literal["bubblewrap", "container", "none"]


class SandboxChoice(Options):
    sandbox: BackendName | None = None
    """Where what a model wrote is run. By default, the best one at hand. none is no isolation, and is local only."""

    @property
    def is_unconfined(self) -> bool:
        return self.sandbox == "none"
