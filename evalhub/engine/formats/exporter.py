"""What a writer of runs must do."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol

from evalhub.engine.core.events import Transcript
from evalhub.engine.core.registry import Registry
from evalhub.engine.core.scenario import Row


@dataclass(slots=True)
class ExportedRollout:
    fields: dict[str, Any]
    """Its fields as the REST API lists them: id, url, scenario, sample, status, score and the rest."""
    row: Row
    transcript: Transcript
    reason: str
    """Why it has its score."""
    metadata_keys: Sequence[str] = ()
    """The metadata keys of every rollout in the export, for a format that has a header."""


class Exporter(Protocol):
    media_type: ClassVar[str]
    suffix: ClassVar[str]

    def write(self, rollouts: Iterable[ExportedRollout]) -> Iterator[str]:
        """Yield the file piece by piece. Rollouts come in suite order unless sorted, and may not all fit in memory."""


exporters: Registry[type[Exporter]] = Registry("export format", "evalhub.exporters")
