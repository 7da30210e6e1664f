"""Images in traces: kept in order, stored once, and given back as they came."""

import json
import re

import pytest
from django.test import Client

from evalhub.engine.core.event_text import text_of
from runs.execution.control import delete_run
from runs.jobs.caller import Caller
from runs.models import Blob, Event
from runs.results.lookup import find_run
from tests.app.test_backups import backup, restored
from tests.app.test_bundles import bundle, elsewhere
from tests.app.test_imported_steps import CALL, call_span, import_spans, inputs, page_of, said
from tests.support.pictures import BLUE, RED, data_url, seen
from tests.support.runs import export_text, import_files, imported
from tests.support.traces import FIXTURES, saved

CAT, DOG = data_url(RED), data_url(BLUE)
ASKED = said("user", "Is this\nlike this?", images=[CAT, DOG], image_offsets=[7, 18])


def content(*parts):
    return [
        {"type": "image_url", "image_url": {"url": part}}
        if part.startswith("data:")
        else {"type": "text", "text": part}
        for part in parts
    ]


def import_chats(tmp_path, *parts, count=1, name="chats.jsonl"):
    messages = [
        said("user", content(*parts or ("Is this", CAT, "like this?", DOG))),
        said("assistant", "", tool_calls=[CALL]),
        said("tool", content(CAT, "A closer look"), tool_call_id="c1"),
        said("assistant", "No."),
    ]
    return imported(saved(tmp_path, [{"id": f"q{n}", "messages": messages} for n in range(count)], name))["id"]


def shown_in_order(page, *texts):
    return re.findall(
        "|".join([r'(?<=href=")/images/[^"]+|(?<=src=")data:[^"]+', *(f"(?<=<p>){text}" for text in texts)]), page
    )


def test_an_image_in_many_rollouts_and_runs_is_stored_once(tmp_path):
    import_chats(tmp_path, count=30)
    import_chats(tmp_path, "And this?", CAT, name="more.jsonl")
    assert sorted(blob.url for blob in Blob.objects.all()) == sorted([CAT, DOG])
    assert not Event.objects.filter(body__contains="base64").exists()


def test_the_api_and_the_exports_give_the_images_back_in_their_places(api, pages, tmp_path):
    run_id = import_chats(tmp_path)
    asked, _, looked, _ = Event.objects.order_by("seq")
    listed = api.get("/api/v1/events/", {"rollout": asked.rollout_id}).json()["results"]
    assert [
        listed[0]["body"]["message"],
        api.get(f"/api/v1/events/{asked.pk}/").json()["body"]["message"],
        api.get(f"/api/v1/rollouts/{asked.rollout_id}/").json()["messages"][0],
        inputs(api)[0][0][0],
        json.loads(page_of(pages, asked, "raw/"))["message"],
        json.loads(export_text(find_run(run_id), "rollouts"))["messages"][0],
    ] == [ASKED] * 6
    result = {"result": "A closer look", "images": [CAT], "image_offsets": [0]}
    assert json.loads(page_of(pages, looked, "raw/")).items() >= result.items()


def test_a_page_shows_images_in_their_places_to_signed_in_users_alone(pages, tmp_path):
    import_chats(tmp_path)
    first, cat, second, dog = shown_in_order(page_of(pages, Event.objects.get(seq=1)), "Is this", "like this")
    assert (first, second, shown_in_order(page_of(pages, Event.objects.get(seq=3)))) == ("Is this", "like this", [cat])
    served = pages.get(cat)
    assert (served.content, served["Content-Type"]) == (RED, "image/png")
    assert (served["X-Content-Type-Options"], "private" in served["Cache-Control"]) == ("nosniff", True)
    small = pages.get(f"{cat}thumbnail/")
    assert (seen(small.content).size, small["Cache-Control"]) == ((8, 6), served["Cache-Control"])
    assert [Client().get(path).status_code for path in (dog, f"{dog}thumbnail/")] == [302, 302]


def test_a_blob_that_could_hold_a_script_is_not_served(pages):
    Blob.objects.create(digest="abc", media_type="image/svg+xml", data=b"<svg/>")
    assert [pages.get(path).status_code for path in ("/images/abc/", "/images/abc/thumbnail/")] == [404, 404]


def test_an_image_in_a_calls_recorded_input_is_stored_once(api, tmp_path):
    asked = [said("user", content("What?", CAT))]
    spans = [call_span(name, n, asked, said("assistant", "A cat.")) for n, name in enumerate("ab", 1)]
    spans.append(
        call_span("c", 3, [*asked, said("assistant", content("<think>Hm</think>So", DOG))], said("assistant", "?"))
    )
    import_spans(tmp_path, *spans)
    assert Event.objects.filter(body__contains="input_messages").count() == 1
    assert [message["images"] for message in inputs(api)[-1][0]] == [[CAT], [DOG]]
    assert (Blob.objects.count(), Event.objects.filter(body__contains="base64").count()) == (2, 0)


def test_an_image_is_deleted_with_the_last_run_that_uses_it(tmp_path):
    both, only_cat = import_chats(tmp_path), import_chats(tmp_path, "And this?", CAT, name="more.jsonl")
    delete_run(both, Caller())
    assert [blob.url for blob in Blob.objects.all()] == [CAT]
    delete_run(only_cat, Caller())
    assert not Blob.objects.exists()


def test_bundles_and_backups_carry_images(tmp_path):
    text = bundle(import_chats(tmp_path, count=3))
    assert (text.count(CAT), text.count(DOG)) == (1, 1)
    run_id = elsewhere(tmp_path, text)["id"]
    assert (bundle(run_id), Blob.objects.count()) == (text, 2)
    restored(backup())
    assert (bundle(run_id), Blob.objects.count()) == (text, 2)


def test_a_bundle_of_the_second_format_version_still_opens():
    [row] = find_run(imported(FIXTURES / "bundles" / "version-2.jsonl")["id"]).suite.rows.all()
    assert [seen(image.data).getpixel((0, 0)) for image in row.as_value().scenario.images] == [(255, 0, 0), (0, 0, 255)]


@pytest.mark.parametrize("kept", ["row", "rollout"])
def test_a_bundle_cannot_name_an_image_of_another_run(kept, tmp_path):
    lines = bundle(import_chats(tmp_path)).splitlines(keepends=True)
    dog = str(Blob.of(DOG))
    text = "".join(x if x.startswith(f'{{"{kept}"') else x.replace(dog, "") for x in lines if DOG not in x)
    [file] = import_files(saved(tmp_path, text))["files"]
    assert "names an image that it does not hold" in file["message"]


def test_a_bundle_cannot_name_one_image_without_end(tmp_path, monkeypatch):
    monkeypatch.setattr("runs.transfer.bundles.images.MAX_DOCUMENT_BYTES", 100 * len(RED))
    cat = f'\\"{Blob.of(CAT)}\\"'
    text = bundle(import_chats(tmp_path)).replace(cat, ",".join([cat] * 200))
    assert "images are over the limit" in import_files(saved(tmp_path, text))["files"][0]["message"]


def test_search_and_find_pass_over_base64_in_a_text():
    body = json.dumps({"text": "Drew", "attributes": {"input": f'{{"url": "{CAT}"}}', "bare": DOG.partition(",")[2]}})
    assert re.fullmatch(r'Drew\ninput\n{"url": "\[image \w{8}]"}\nbare\n\[image \w{8}]', text_of("span", "", body))


@pytest.mark.parametrize("url", ["data:image/png;base64,iVBO\nRw0K", "data:image/png;base64,iVBOR"])
def test_base64_that_is_wrapped_or_damaged_stays_as_it_was_recorded(url, api, tmp_path):
    import_chats(tmp_path, "What?", url)
    assert inputs(api)[0][0] == [said("user", "What?", images=[url])]


def test_an_image_that_an_earlier_release_stored_inline_is_shown_and_exported(pages, tmp_path):
    run_id = import_chats(tmp_path, "What?", CAT)
    message = said("user", "What?", images=[DOG, "https://example.com/a.png"])
    Event.objects.filter(seq=1).update(body=json.dumps({"message": message}))
    assert shown_in_order(page_of(pages, Event.objects.get(seq=1)), "What") == ["What", DOG]
    assert json.loads(export_text(find_run(run_id), "rollouts"))["messages"][0] == message
