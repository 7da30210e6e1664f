"""An installation elsewhere, through its REST API."""

from pathlib import Path
from typing import Any

from evalhub.cli.client import Client
from evalhub.cli.connection import connect
from evalhub.cli.hub import Document, Hub, SuitePath
from evalhub.client.keywords import suite_upload
from evalhub.engine.core.errors import NotFoundError
from evalhub.engine.core.options import Options
from evalhub.engine.core.text import clean, clean_text
from evalhub.operations.suites import StoreSuite
from evalhub.operations.uploads import Upload

MISSES = 20
"""How many times in a row the server may be away while a run is watched."""


class RemoteHub(Hub):
    def __init__(self, server: str, token: str) -> None:
        self._api = Client(server, token)
        self.address, self.owner = self._api.address, ""
        self._misses = 0

    def _id(self, run: str | int) -> int:
        text = clean_text(str(run))
        if text.isdecimal() and len(text) <= 18:
            return int(text)
        if text and (found := self._api.every("runs/", 1, name=text)):
            return int(found[0]["id"])
        raise NotFoundError(f"There is no run {text}.")

    def _get(self, route: str, **query: Any) -> Document:
        return dict(self._api.get(route, **clean(query)))

    def _post(self, route: str, body: Any = None, key: str = "") -> Document:
        return dict(self._api.send("POST", route, body=body, key=key))

    def summary(self, run: str | int, grading: int | None = None) -> Document:
        return dict(self._api.get(f"runs/{self._id(run)}/", grading=grading))

    def _body(
        self, kind: type[Options], suite: str | SuitePath, rubric: str | Path | None, fields: Document
    ) -> Document:
        """The fields are checked before the files are uploaded."""
        body = kind.parse(fields | {"suite": "", "rubric": str(rubric or "")}).model_dump(exclude_unset=True)
        body["suite"] = clean_text(suite) if isinstance(suite, str) else self.add_suite(suite, "")["id"]
        return body | {"rubric": self._stored(rubric)}

    def _stored(self, rubric: str | Path | None) -> str:
        if isinstance(rubric, Path):
            return "{name}@{version}".format(**self._api.upload("rubrics/", [("file", rubric)], {"reuse": True}))
        return clean_text(rubric or "")

    def add_suite(self, suite: SuitePath, name: str, as_latest: bool = False) -> Document:
        return (
            connect()
            .call(StoreSuite.parse(suite_upload(Upload.at(suite.path), dict(suite.reading))))
            .model_dump(mode="json")
        )

    def _delete_named(self, route: str, name: str, noun: str) -> int:
        if not (found := [each for each in self._api.every(route) if each["name"] == name]):
            raise NotFoundError(f'There is no {noun} "{name}".')
        for each in reversed(found):
            self._api.send("DELETE", f"{route}{each['id']}/")
        return len(found)
