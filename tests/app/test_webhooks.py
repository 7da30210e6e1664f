"""Webhooks, against a receiver on loopback."""

import asyncio
import hashlib
import hmac
import logging
from ipaddress import ip_address

import pytest
from django.db import transaction
from django.test import Client

from evalhub.accounts.models import Member, Project
from evalhub.accounts.scope import working_in
from evalhub.accounts.services import add_user, create_token
from evalhub.engine import posting
from evalhub.operations.settings import InternalRun
from evalhub.operations.webhooks import AddWebhook
from runs.dispatch import dispatch
from runs.execution.control import cancel_run
from runs.execution.internal_runs import model_for, one_prompt, start_internal_run
from runs.jobs import deliveries, stages
from runs.jobs.caller import Caller
from runs.models import Delivery, Run, Status, Webhook
from runs.webhooks import sending
from runs.worker.maintenance import queue_with_maintenance
from tests.support import populated
from tests.support.receiver import PATH, receiving
from tests.support.routes import body_of
from tests.support.runs import export_text, finished, resume, start, work
from tests.support.scripted import add_up

pytestmark = pytest.mark.usefixtures("stored")


@pytest.fixture
def receiver(model):
    model.script = add_up
    with receiving() as server:
        yield server
        settled()


@pytest.fixture
def by_hand(monkeypatch):
    """Nothing is sent until the test calls `send_due`."""
    monkeypatch.setattr(deliveries.sender, "start", lambda: None)


def settled():
    deliveries.sender.finish()


def hook(receiver, **fields):
    return dispatch(AddWebhook(url=receiver.url, **fields), Caller())


def pause(run):
    with stages.locked_run(run.pk) as locked:
        stages.stop(locked.stages.all(), Status.PAUSED, "A reason.")
        stages.settle(locked)


def project_admin(project):
    Member.objects.create(project=project, user=(user := add_user("lead", "viewer")), role="admin")
    return Client(headers={"Authorization": f"Bearer {create_token(user, 'tests')}"})


def test_a_finished_run_is_sent_once_with_its_summary_link_and_signature(receiver, settings):
    settings.PUBLIC_URL = "https://evalhub.example.com"
    hook(receiver, secret="sesame")
    run = finished(4, name="nightly")
    settled()
    sending.send_due()
    [(path, headers, body)], [sent] = receiver.posts, receiver.sent
    assert headers["EvalHub-Signature"] == "sha256=" + hmac.new(b"sesame", body, hashlib.sha256).hexdigest()
    assert (path, headers["Content-Type"], headers["EvalHub-Delivery"]) == (PATH, "application/json", sent["id"])
    assert (sent["event"], sent["project"], sent["run"]["score"]["mean"]) == ("run.completed", "default", 0.75)
    assert sent["url"] == f"https://evalhub.example.com/runs/{run.pk}/"
    assert sent["text"].startswith(f'Run {run.pk}, "nightly", finished. Score: 75') and sent["url"] in sent["text"]


def test_a_pause_says_why_and_a_webhook_gets_only_the_events_that_it_chose(receiver):
    hook(receiver)
    with receiving() as choosy:
        hook(choosy, events=["run.completed"])
        run = finished(4, budget=0.1)
        settled()
        resume(run, budget=50)
        settled()
    assert (receiver.events, choosy.events) == (["run.paused", "run.completed"], ["run.completed"])
    assert "budget" in receiver.sent[0]["reason"] and "budget" in receiver.sent[0]["text"]
    assert "EvalHub-Signature" not in receiver.posts[0].headers


def test_a_name_stays_text_in_a_chat(receiver):
    hook(receiver)
    name = "<!channel> @here [a](b) https://example.net & co"
    pause(start(1, name=name))
    settled()
    [sent] = receiver.sent
    assert sent["run"]["name"] == name and "&lt;!channel&gt;" in sent["text"]
    assert not any(each in sent["text"] for each in ("<", "@here", "](", "https://example.net"))


def test_an_event_is_undone_with_its_transaction(receiver):
    hook(receiver)
    run = start(1)
    with transaction.atomic():
        pause(run)
        assert Delivery.objects.count() == 1
        transaction.set_rollback(True)
    settled()
    assert not Delivery.objects.exists() and not receiver.posts


def test_trials_internal_runs_training_steps_and_cancelling_send_nothing(receiver, model):
    hook(receiver)
    Run.objects.filter(pk=start(1).pk).update(is_trial=True)
    cancel_run(start(2).pk, Caller())
    limits = InternalRun(model="agent")
    file, schema = one_prompt("draft", "What is 1 + 1?"), {"type": "object"}
    start_internal_run("Draft", file, model_for(limits, Caller()), limits, Caller(), lambda _: schema, 10)
    work()
    add_user("researcher", "researcher")
    next(step for step in populated.STEPS if step.__name__ == "a_training_with_one_step")(model)
    deliveries.record_status(Run.objects.get(training__role="step"))
    assert Run.objects.filter(status="completed").count() == 3 and not Delivery.objects.exists()


def test_a_failed_gate_is_sent_once_for_each_result(receiver, model, api):
    model.script = lambda call: "7"
    run = finished(4)
    hook(receiver)
    rules = ("min_score=0", "min_score=0.5", "min_score=0.5", "min_score=0.5&format=junit", "min_score=0.9")
    for rule in rules:
        assert api.get(f"/api/v1/runs/{run.pk}/gate/?{rule}").status_code == 200
        settled()
    assert [(each["event"], each["rule"]["min_score"]) for each in receiver.sent] == [
        ("gate.failed", 0.5),
        ("gate.failed", 0.9),
    ]
    assert "failed its gate. The mean score, 0%, is below 50%." in receiver.sent[0]["text"]


def test_a_private_projects_events_reach_only_its_own_webhooks_and_the_installations(receiver, model, api, monkeypatch):
    project = Project.objects.create(name="secret")
    with receiving() as private, receiving() as own:
        hook(receiver, events=["run.paused", "gate.failed"])
        hook(private, project="secret")
        monkeypatch.setenv("EVALHUB_WEBHOOK", own.url)
        with working_in(project.pk):
            baseline, paused = start(12), start(1)
        pause(paused)
        work()
        model.script = lambda call: "7"
        api.get(f"/api/v1/runs/{finished(12).pk}/gate/?baseline={baseline.pk}")
        settled()
    assert [each["project"] for each in private.sent] == ["secret", "secret"] and len(own.posts) == 4
    [gate] = receiver.sent
    assert (gate["reason"], gate["rule"]["baseline"]) == ("Its baseline is in a private project.", None)
    assert len(project_admin(project).get("/api/v1/webhooks/deliveries/").json()["results"]) == 2
    assert PATH not in repr(list(Delivery.objects.values()))


def test_a_failure_is_tried_again_with_the_same_body_at_growing_intervals(receiver, by_hand, monkeypatch):
    now = [2e9]
    monkeypatch.setattr(sending, "time", type("Clock", (), {"time": lambda: now[0]}))
    hook(receiver)
    receiver.statuses, waits = [503] * 7, []
    pause(start(1))
    assert queue_with_maintenance(["default"]) and deliveries.due().exists()
    for _ in range(7):
        Delivery.objects.update(not_before=0)
        sending.send_due()
        waits.append((delivery := Delivery.objects.get()).not_before - now[0])
    assert waits[:6] == [1, 10, 60, 300, 1800, 7200]
    assert (delivery.status, delivery.tries, delivery.error) == ("failed", 7, "The receiver answered 503.")
    assert len(receiver.posts) == 7 and len({each.body for each in receiver.posts}) == 1


def test_the_sender_waits_for_the_first_retry(receiver, monkeypatch):
    monkeypatch.setattr(sending, "RETRY_SECONDS", (0.05, 10))
    hook(receiver)
    receiver.statuses = [500]
    pause(start(1))
    settled()
    assert list(Delivery.objects.values_list("status", "tries", "error")) == [("sent", 2, "")]


def test_of_two_senders_one_claims_a_delivery(receiver, by_hand):
    hook(receiver)
    pause(start(1))
    assert [sending.claim(each) for each in [Delivery.objects.get(), Delivery.objects.get()]] == [True, False]
    assert not deliveries.due().exists()


def test_a_silent_receiver_holds_up_no_run_and_no_other_webhook(receiver):
    with receiving() as silent:
        silent.statuses = [None]
        hook(silent)
        hook(receiver)
        assert finished(1).status == "completed"
        assert Delivery.objects.filter(status="pending", webhook__url=silent.url).exists()
        silent.closing.set()
        settled()
    assert receiver.events == ["run.completed"]


@pytest.mark.parametrize(("status", "error"), [(307, "not followed"), (404, "answered 404"), (None, "did not answer")])
def test_a_test_reports_its_error_without_the_address(receiver, api, status, error, monkeypatch):
    monkeypatch.setattr(posting, "TIMEOUT_SECONDS", 0.2 if status is None else 60)
    receiver.statuses = [status]
    sent = api.post(f"/api/v1/webhooks/{hook(receiver).id}/test/").json()
    assert sent["status"] == "failed" and error in sent["error"] and len(receiver.posts) <= 1
    assert api.get("/api/v1/webhooks/deliveries/").json()["results"] == [sent]


def test_only_an_admin_of_the_installation_aims_a_webhook_at_loopback(receiver):
    lead = project_admin(project := Project.objects.create(name="lab"))
    for host in ("127.0.0.1", "localhost", "[::ffff:127.0.0.1]", "2130706433"):
        body = {"url": receiver.url.replace("127.0.0.1", host), "project": "lab"}
        refusal = lead.post("/api/v1/webhooks/", body, "application/json")
        assert refusal.status_code == 403 and "private or loopback" in refusal.text
    # As if its name had been public when it was added.
    stored = Webhook.objects.create(project=project, url=receiver.url.replace("127.0.0.1", "localhost"))
    assert "private or loopback" in lead.post(f"/api/v1/webhooks/{stored.pk}/test/").json()["error"]
    assert not receiver.posts


def test_a_post_goes_to_the_address_that_was_checked_under_the_hosts_name(receiver, monkeypatch):
    async def found(url):
        return [ip_address("127.0.0.1")]

    monkeypatch.setattr(posting, "public_addresses", found)
    assert asyncio.run(posting.post(receiver.url.replace("127.0.0.1", "localhost"), b"{}", {}, False)) is None
    assert receiver.posts[0].headers["Host"] == f"localhost:{receiver.server_port}"


@pytest.mark.parametrize(
    "url", ["", "hooks/x9", "file:///x9", "http:///x9", "http://127.0.0.1:99999/x9", "http://127.0.0.1/x9\r\nA: b"]
)
def test_a_bad_address_is_refused_and_not_repeated(api, url):
    refusal = api.post("/api/v1/webhooks/", {"url": url}, "application/json")
    assert refusal.status_code == 400 and "x9" not in refusal.text


def test_the_page_manages_webhooks_and_nothing_shows_an_address_or_a_secret(receiver, pages, api, api_as, caplog):
    caplog.set_level(logging.DEBUG)
    page, form = "/projects/1/webhooks/", {"url": receiver.url, "secret": "sesame-seed", "events": ["run.completed"]}
    shown = [pages.post(page, form | {"action": "add"}, follow=True) for _ in range(2)]
    assert [each.status_code for each in shown] == [200, 409]
    receiver.statuses, chosen = [410], {"webhook": Webhook.objects.get().pk}
    run = finished(1)
    settled()
    shown.append(pages.post(page, chosen | {"action": "test"}, follow=True))
    assert "The test was delivered." in shown[-1].text and "The receiver answered 410." in shown[-1].text
    shown += [api.get(f"/api/v1/{path}") for path in ("webhooks/", "webhooks/deliveries/")]
    shown.append(api.get(f"/api/v1/runs/{run.pk}/export/?format=bundle"))
    everything = repr([*map(body_of, shown), caplog.text, export_text(run, "rollouts"), receiver.sent])
    assert PATH not in everything and "sesame-seed" not in everything
    assert api_as("curator").get("/api/v1/webhooks/").json()["results"] == []
    pages.post(page, chosen | {"action": "remove"})
    assert not Webhook.objects.exists() and not Delivery.objects.exists()


def test_a_project_admins_webhook_is_told_nothing_once_they_have_left(receiver, by_hand, monkeypatch):
    async def public(url):
        return ["a public address"]

    monkeypatch.setattr(posting, "public_addresses", public)
    Project.objects.update(is_private=True)
    lead = project_admin(Project.objects.get())
    assert lead.post("/api/v1/webhooks/", {"url": receiver.url}, "application/json").status_code == 201
    seen = finished(1)
    Member.objects.all().delete()
    finished(1)
    assert list(Delivery.objects.values_list("run", flat=True)) == [seen.pk]
