"""Rubrics, judges and labels on a server."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from evalhub.cli.client import Client
from evalhub.cli.curation import Curation, Document
from evalhub.engine.core.text import clean, clean_text


class RemoteCuration(Curation):
    _api: Client

    def _get(self, route: str, **query: Any) -> Document:
        return dict(self._api.get(route, **clean(query)))

    def _post(self, route: str, body: Any = None, key: str = "") -> Document:
        return dict(self._api.send("POST", route, body=body, key=key))

    def add_rubric(self, path: Path, name: str, draft: bool = False, force: bool = False) -> Document:
        fields = {"name": clean_text(name), "draft": draft, "force": force or None}
        return dict(self._api.upload("rubrics/", [("file", path)], fields))

    def rubrics(self) -> list[Document]:
        return sorted(self._api.every("rubrics/"), key=lambda version: (version["name"], -version["version"]))

    def rubric(self, reference: str) -> Document:
        return self._get("rubrics/find/", reference=reference)

    def rubric_yaml(self, version: int) -> Iterator[bytes]:
        return self._api.download(f"rubrics/{version}/export/")

    def publish_rubric(self, version: int) -> Document:
        return self._post(f"rubrics/{version}/publish/")

    def retire_rubric(self, version: int) -> Document:
        return self._post(f"rubrics/{version}/retire/")

    def discard_rubric(self, version: int, force: bool) -> None:
        self._api.send("DELETE", f"rubrics/{version}/", query={"force": force or None})

    def rubric_diff(self, version: int, before: int | None) -> Document:
        return self._get(f"rubrics/{version}/diff/", before=before)

    def rubric_health(self, version: int) -> Document:
        return self._get(f"rubrics/{version}/health/")

    def rubric_history(self, version: int) -> Document:
        return self._get(f"rubrics/{version}/history/")

    def draft_rubric(self, fields: Document) -> Document:
        return self._post("rubrics/draft/", clean(fields))

    def start_preview(self, version: int, fields: Document) -> Document:
        return self._post(f"rubrics/{version}/preview/", fields)

    def preview(self, version: int) -> Document:
        return self._get(f"rubrics/{version}/preview/")

    def criteria(self, run: int, grading: int | None) -> Document:
        return self._get(f"runs/{run}/criteria/", grading=grading)

    def calibration(self, run: int, grading: int | None, only_random: bool) -> Document:
        return self._get(f"runs/{run}/calibration/", grading=grading, sampling="random" if only_random else None)

    def next_item(self, grading: int, fields: Document) -> Document:
        return self._get("labels/next/", grading=grading, **fields)

    def add_label(self, fields: Document) -> Document:
        return self._post("labels/", clean(fields))

    def remove_label(self, label: int) -> None:
        self._api.send("DELETE", f"labels/{label}/")

    def blank_sheet(self, grading: int, fields: Document) -> Iterator[bytes]:
        return self._api.download("labels/sheet/", grading=grading, **clean(fields))

    def filled_sheet(self, grading: int) -> Iterator[bytes]:
        return self._api.download("labels/export/", grading=grading)

    def import_labels(self, grading: int, path: Path, defaults: Document) -> Document:
        return dict(self._api.upload(f"labels/import/?grading={grading}", [("file", path)], clean(defaults)))
