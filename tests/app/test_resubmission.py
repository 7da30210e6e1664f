"""A form that is sent twice is carried out once."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client

from evalhub.accounts.services import add_user
from frontend import resubmission
from frontend.resubmission import REPEATED
from frontend.views import new_run
from runs.models import Endpoint, Event, Grading, IdempotencyKey, Import, Run, Suite
from tests.support.runs import finished, suite_of

pytestmark = pytest.mark.usefixtures("stored")


@pytest.fixture
def browser():
    client = Client(enforce_csrf_checks=True)
    client.force_login(add_user("ada", "admin"))
    return client


def opened(browser, **fields):
    """These fields, with the token of a form that has just been loaded."""
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', browser.get("/account/").text)[1]
    return {"csrfmiddlewaretoken": token, **fields}


def run_form(browser, **fields):
    return opened(browser, **{"suite": suite_of(2).pk, "models": "agent", "samples": 1} | fields)


def at_once(browser, path, fields, times=3):
    together = threading.Barrier(times)

    def post(_):
        client = Client(enforce_csrf_checks=True)
        client.cookies.update(browser.cookies)
        together.wait()
        try:
            return client.post(path, fields)
        finally:
            connection.close()

    with ThreadPoolExecutor(times) as pool:
        return list(pool.map(post, range(times)))


@pytest.mark.parametrize("action", ["start", "grade", "fork", "check"])
def test_concurrent_posts_of_one_form_start_one_thing_and_all_land_on_it(browser, action):
    run = finished(2)
    event = Event.objects.filter(rollout__run=run, kind="model_call").first()
    path, fields, table = {
        "start": ("/runs/new/", run_form(browser), Run),
        "grade": (f"/runs/{run.pk}/grade/", opened(browser, grading="grader:exact"), Grading),
        "fork": (f"/rollouts/{event.rollout_id}/events/{event.seq}/fork/", opened(browser, text="5", samples=1), Run),
        "check": (f"/suites/{run.suite_id}/check/", opened(browser, model="judge"), Run),
    }[action]
    before = table.objects.count()
    responses = at_once(browser, path, fields)
    assert [each.status_code for each in responses] == [302] * 3
    assert len({each["Location"] for each in responses}) == 1
    assert table.objects.count() == before + 1


def test_a_repeat_waits_for_the_first_post_to_end(browser, monkeypatch):
    is_waiting, start_all = threading.Event(), new_run.start_all
    clock = SimpleNamespace(time=resubmission.time.time, sleep=lambda _: is_waiting.set())
    monkeypatch.setattr(resubmission, "time", clock)
    monkeypatch.setattr(new_run, "start_all", lambda *given: is_waiting.wait(60) and start_all(*given))
    responses = at_once(browser, "/runs/new/", run_form(browser), times=2)
    assert [each["Location"] for each in responses] == [Run.objects.get().get_absolute_url()] * 2


def test_a_repeat_says_so_and_shows_the_first_posts_message_once(browser):
    run, fields = finished(1), opened(browser)
    browser.post(f"/runs/{run.pk}/delete/", fields)
    del browser.cookies["messages"]  # as when the first response is dropped
    browser.post(f"/runs/{run.pk}/delete/", fields)
    page = browser.post(f"/runs/{run.pk}/delete/", fields, follow=True).text
    assert (page.count(f"Run {run.pk} is deleted."), page.count(REPEATED)) == (1, 1)


def test_a_changed_or_reloaded_form_starts_another_run(browser):
    fields = run_form(browser)
    forms = [fields, fields | {"samples": 2}, fields | opened(browser), fields]
    landings = [browser.post("/runs/new/", each)["Location"] for each in forms]
    assert (len(set(landings)), landings[3], Run.objects.count()) == (3, landings[0], 3)


def test_a_refused_form_can_be_corrected_or_sent_again_once_its_cause_is_gone(browser):
    fields = run_form(browser, models="later")
    assert [each.status_code for each in at_once(browser, "/runs/new/", fields)] == [200] * 3
    assert browser.post("/runs/new/", fields | {"models": "agent"}).status_code == 302
    Endpoint.objects.filter(name="agent").update(name="later")
    assert browser.post("/runs/new/", fields).status_code == 302
    assert Run.objects.count() == 2


def test_a_redirect_with_an_error_message_or_a_crash_is_not_remembered(browser, monkeypatch):
    broken = opened(browser, file=SimpleUploadedFile("rubric.yaml", b"{"))
    assert browser.post("/admin/rubrics/rubric/import/", broken).status_code == 302
    monkeypatch.setattr(new_run, "start_all", lambda *_: 1 / 0)
    browser.raise_request_exception = False
    assert browser.post("/runs/new/", run_form(browser)).status_code == 500
    assert not IdempotencyKey.objects.exists()


def test_an_upload_is_the_same_submission_only_if_its_bytes_are(browser):
    fields = opened(browser)
    for target in (b"4", b"4", b"5"):
        file = SimpleUploadedFile("sums.csv", b"input,target\nWhat is 2 + 2?," + target)
        assert browser.post("/suites/new/", fields | {"file": file}).status_code == 302
    assert Suite.objects.filter(name="sums").count() == 2


def test_the_import_pages_script_gets_the_same_import_twice(browser):
    def upload():
        file = SimpleUploadedFile("rows.jsonl", b'{"input": "Hi", "output": "Hello"}')
        return browser.post("/imports/", fields | {"file": file}, headers={"Accept": "application/json"}).json()

    fields = opened(browser)
    assert [upload(), upload()] == [{"url": Import.objects.get().get_absolute_url()}] * 2


def test_a_post_whose_server_died_is_not_carried_out_again_blindly(browser):
    fields = run_form(browser)
    browser.post("/runs/new/", fields)
    IdempotencyKey.objects.update(response=None, sent_at=resubmission.time.time() - resubmission.WAIT_SECONDS - 1)
    again = browser.post("/runs/new/", fields)
    assert (again.status_code, "reload the form" in again.text, Run.objects.count()) == (409, True, 1)


def test_old_submissions_are_forgotten_and_api_keys_are_not(browser):
    IdempotencyKey.objects.bulk_create([IdempotencyKey(digest="form", sent_at=1), IdempotencyKey(digest="api")])
    browser.post("/runs/new/", run_form(browser))
    assert list(IdempotencyKey.objects.filter(pk__in=["form", "api"]).values_list("pk", flat=True)) == ["api"]
