"""Files as fields of a request. An operation with one is sent as a multipart form."""

import json
import weakref
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TYPE_CHECKING, Annotated, Any, Self

from pydantic import InstanceOf, WithJsonSchema

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.text import clean_text

if TYPE_CHECKING:
    from evalhub.engine.formats.suites import SuiteFile
    from evalhub.engine.formats.tables import Source


@dataclass(frozen=True)
class Upload:
    name: str
    content: Path | bytes | IO[bytes]
    """Only a caller in this process can give a path. No value in a REST request becomes one."""
    image_files: Callable[[str], bytes] | None = None
    """For rows that a program has in memory, gives the images that they name."""

    @classmethod
    def at(cls, path: Path) -> Self:
        return cls(clean_text(path.name), path)

    @classmethod
    def of_json(cls, body: dict[str, Any], list_key: str) -> Self:
        """A JSON body as a file, so that one reader takes both."""
        if not isinstance(body.get(list_key), list) or not body.get("name"):
            raise InputError(f'A JSON body needs a "name" and a list of "{list_key}". Or upload a file.')
        text = json.dumps(body, ensure_ascii=False, separators=(",", ":"))  # so that no row grows past its limit here
        return cls("request.json", text.encode(errors="backslashreplace"))

    @classmethod
    def of_tasks(cls, suite: "SuiteFile") -> Self:
        """Coding tasks that were read here, as a temporary file."""
        from evalhub.engine.formats.tasks.sending import packed

        upload = cls("tasks.zip", file := packed(suite))
        weakref.finalize(upload, file.close)
        return upload

    def source(self) -> "Source":
        """The whole file, for a reader of suites, rubrics or labels."""
        from evalhub.engine.formats.tables import Source

        if isinstance(self.content, Path):
            return Source.from_path(self.content)
        if isinstance(self.content, bytes):
            return Source(self.name, self.content)
        return Source.from_stream(self.name, self.content)


File = Annotated[InstanceOf[Upload], WithJsonSchema({"type": "string", "format": "binary"})]
