"""Nobody destroys a rubric's draft or description unawares."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from rubrics.models import Rubric
from rubrics.queries import find_version
from rubrics.services import page_stamp
from runs.curation.operations import history_of
from tests.app.test_curation import form_of
from tests.support.runs import rubric_from


def file_of(*criteria, **head):
    return SimpleUploadedFile("quality.json", json.dumps({"criteria": criteria, **head}).encode())


def texts():
    return [each.text for each in find_version("quality@latest").as_values()]


def import_on_page(client, stamp, file):
    fields = {"rubric": Rubric.objects.get().pk, "page": stamp, "file": file}
    return client.post("/admin/rubrics/rubric/import/", fields, follow=True)


def discard_on_page(client, stamp):
    route = f"/admin/rubrics/rubric/{Rubric.objects.get().pk}/versions/2/"
    return client.post(route, {"action": "discard", "page": stamp}, follow=True)


@pytest.mark.parametrize("had_draft", [False, True])
def test_import_and_discard_on_a_stale_page_show_a_conflict_and_change_nothing(pages, signed_in_as, had_draft):
    version = rubric_from("right")
    version = rubric_from("early", draft=True) if had_draft else version
    stale = page_stamp(version.rubric_id)
    signed_in_as("curator").post(version.rubric.get_absolute_url(), form_of(version, {"text": "theirs"}))
    for answer in (import_on_page(pages, stale, file_of("mine")), discard_on_page(pages, stale)):
        assert ("has changed since you opened it" in answer.text, "by curator" in answer.text) == (True, True)
    assert texts() == ["theirs"]
    import_on_page(pages, page_stamp(version.rubric_id), file_of("mine"))
    assert texts() == ["mine"]
    discard_on_page(pages, page_stamp(version.rubric_id))
    assert texts() == ["right"]


def test_only_publishing_a_file_replaces_a_description_and_the_history_keeps_the_old_one(pages, api):
    rubric = rubric_from("right", description="Ours").rubric
    page = import_on_page(pages, page_stamp(rubric.pk), file_of("mine", description="The file's"))
    api.post("/api/v1/rubrics/", {"file": file_of("right", description="Older"), "reuse": True})
    assert (Rubric.objects.get().description, "keeps its description" in page.text) == ("Ours", True)
    assert api.post("/api/v1/rubrics/", {"file": file_of("new", description="New")}).json()["description"] == "New"
    assert history_of(rubric)[0].details == ["Description: Ours → New"]


def test_the_api_replaces_or_discards_only_your_own_draft_unless_forced(api, api_as):
    other, route = api_as("curator"), "/api/v1/rubrics/"
    for text in ("first", "second"):
        draft = other.post(route, {"file": file_of(text), "draft": True}).json()
    refusals = [api.post(route, {"file": file_of("mine"), "draft": True}), api.delete(f"{route}{draft['id']}/")]
    assert [(each.status_code, "api-curator" in each.text) for each in refusals] == [(409, True)] * 2
    assert texts() == ["second"]
    api.post(route, {"file": file_of("mine"), "draft": True, "force": True})
    assert (texts(), other.delete(f"{route}{draft['id']}/").status_code) == (["mine"], 409)
    assert other.delete(f"{route}{draft['id']}/?force=true").status_code == 204
