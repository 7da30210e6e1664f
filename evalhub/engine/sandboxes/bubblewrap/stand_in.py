"""The host's system in the place of an image."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from evalhub.engine.sandboxes.bubblewrap.layout import VARIABLES
from evalhub.engine.sandboxes.bubblewrap.sandbox import DEFAULT_WORKDIR
from evalhub.engine.sandboxes.sandbox import SandboxSpec


@dataclass
class StandIn:
    workdir: str = DEFAULT_WORKDIR
    variables: Mapping[str, str] = field(default_factory=lambda: VARIABLES)
    notes: list[str] = field(default_factory=list)
    failed_steps: list[str] = field(default_factory=list)
    deleted: list[str] = field(default_factory=list)
    files: bytes = b""


async def stand_in_for(spec: SandboxSpec) -> StandIn:
    return StandIn()
