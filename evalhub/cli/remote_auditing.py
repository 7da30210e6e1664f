"""Audits on a server."""

from evalhub.cli.auditing import Auditing
from evalhub.cli.hub import Document
from evalhub.cli.remote import RemoteHub
from evalhub.engine.core.errors import NotFoundError
from evalhub.engine.core.options import Options
from evalhub.engine.core.text import clean_text
from evalhub.operations import audits as requests
from evalhub.operations.filters import Where


def _body(kind: type[Options], fields: Document) -> Document:
    return kind.parse(fields).model_dump(exclude_unset=True)


class RemoteAuditing(RemoteHub, Auditing):
    def estimate_audit(self, run: int, fields: Document) -> Document:
        return self._post(f"runs/{run}/audit/estimate/", _body(requests.NewAudit, fields))

    def start_audit(self, run: int, fields: Document) -> None:
        self._post(f"runs/{run}/audit/", _body(requests.NewAudit, fields))

    def audit_progress(self, run: int, grading: int | None) -> Document:
        return self._get(f"runs/{run}/audit/progress/", grading=grading)

    def audit(self, run: int, fields: Document) -> Document:
        return self._get(f"runs/{run}/audit/", **fields)

    def audits(self, fields: Document) -> Document:
        return self._get("audits/", **fields)

    def propose_taxonomy(self, fields: Document) -> Document:
        return self._post("taxonomies/", _body(requests.NewTaxonomy, fields))

    def find_suite(self, reference: str) -> Document:
        name, _, version = clean_text(reference).partition("@")
        if found := [each for each in self._api.every("suites/", name=name) if version in ("", str(each["version"]))]:
            return dict(max(found, key=lambda each: each["version"]))
        raise NotFoundError(f'There is no file or stored suite "{reference}".')

    def validate(self, suite: int, fields: Document) -> Document:
        return self._get(f"suites/{suite}/validation/", **fields)

    def check_soundness(self, suite: int, fields: Document) -> Document:
        return self._post(f"suites/{suite}/check/", _body(requests.NewSoundnessCheck, fields))

    def plant_cues(self, suite: int, fields: Document) -> Document:
        return self._post(f"suites/{suite}/cues/", _body(requests.NewCues, fields))

    def save_subset(self, suite: int, fields: Document) -> Document:
        return self._post(f"suites/{suite}/subset/", _body(requests.NewSubset, fields))

    def save_from_run(self, run: int, grading: int | None, where: Document, fields: Document) -> Document:
        query = _body(Where, where) | {"grading": grading}
        return dict(self._api.send("POST", f"runs/{run}/suite/", query=query, body=_body(requests.NewSuite, fields)))

    def draft_suite(self, fields: Document) -> Document:
        return self._post("suites/draft/", _body(requests.NewQuestions, fields))
