import gzip
import json

import pytest

from evalhub.api import traces
from runs.models import Event, Rollout, Run, SpanBatch, SuiteRow
from runs.results.lookup import all_runs
from runs.transfer.imports import live
from runs.worker import Worker
from tests.support.runs import regrade, subset, summary_of
from tests.support.traces import chat_span, otlp, span


def send(client, *spans, **fields):
    response = client.post("/v1/traces", otlp(*spans, **fields), "application/json")
    assert (response.status_code, response.json()) == (200, {})


def tree():
    return list(Event.objects.exclude(kind="message").order_by("rollout", "seq").values_list("name", "parent_seq"))


def test_a_child_then_its_parent_then_the_child_again_are_two_spans_counted_once(api):
    child, parent = chat_span("child", "parent", start=2), span("parent", gen_ai__usage__input_tokens=100)
    send(api, child)
    assert tree() == [("missing span", None), ("m1", 1)]
    send(api, parent)
    send(api, child)
    assert (tree(), SpanBatch.objects.count()) == ([("parent", None), ("m1", 1)], 2)
    summary = summary_of(Run.objects.get())
    assert (*subset(summary, "name", "model", "rollouts"), summary["tokens"]["total"]) == ("shop", "m1", 1, 100)


def test_each_service_has_a_run_and_a_trace_stays_in_the_one_that_began_it(api):
    send(api, span("a"), span("a", trace="t2"))
    send(api, span("b", "a"), span("a", trace="t3"), service="bank")
    assert [(run.name, run.size) for run in all_runs()] == [("bank", 1), ("shop", 2)]


def test_a_late_root_brings_the_scenario_and_the_score(api):
    for trace in ("t1", "t2", "t3"):
        send(api, chat_span("call", "root", trace=trace))
    for trace, score in (("t1", 1), ("t2", 0), ("t3", 1)):
        send(api, span("root", trace=trace, evalhub__scenario="b" if trace == "t3" else "a", evalhub__score=score))
    summary = summary_of(Run.objects.get())
    assert (*subset(summary, "scenarios", "rollouts", "scored"), summary["score"]["mean"]) == (2, 3, 3, 0.75)
    assert sorted(SuiteRow.objects.values_list("position", flat=True)) == [1, 2]


def test_a_verdict_on_part_of_a_trace_goes_when_more_of_it_comes(api):
    send(api, chat_span("one", said="4", evalhub__target="4"))
    run = Run.objects.get()
    assert regrade(run, grader="numeric")["score"]["mean"] == 1
    send(api, chat_span("two", said="5", start=2))
    assert summary_of(run)["scored"] == 0


def test_a_large_trace_is_kept_at_once_and_built_again_by_a_worker(api, monkeypatch):
    monkeypatch.setattr(live, "BUILD_AT_ONCE_BYTES", 0)
    monkeypatch.setattr(live, "STALE_SECONDS", 0)
    send(api, *(span(f"s{n}") for n in range(20)))
    send(api, span("late", start=2))
    assert (Event.objects.count(), SpanBatch.objects.count()) == (20, 2)
    Worker(idle_seconds=0).run()
    assert Event.objects.count() == 21


BODY = json.dumps(otlp(span("a"))).encode()


@pytest.mark.parametrize(
    ("body", "kind", "encoding", "status", "message"),
    [
        (BODY[:-9], "application/json", "", 400, "cut short"),
        (b'{"resourceLogs": []}', "application/json", "", 400, "resourceSpans"),
        (json.dumps(otlp(span("a"), span(""))), "application/json", "", 400, "no usable trace id or span id"),
        (gzip.compress(BODY)[:-9], "application/json", "gzip", 400, "cut short"),
        (gzip.compress(b" " * 10**6), "application/json", "gzip", 413, "over the limit"),
        (BODY, "application/json", "br", 415, "gzip"),
        (BODY, "text/plain", "", 415, "application/x-protobuf"),
        (b"\x0a\xff", "application/x-protobuf", "", 400, "protobuf"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_a_bad_request_is_refused_whole_with_its_cause(api, monkeypatch, body, kind, encoding, status, message):
    monkeypatch.setattr(traces, "MAX_BYTES", 10**5)
    response = api.post("/v1/traces", body, kind, headers={"Content-Encoding": encoding})
    assert (response.status_code, Rollout.objects.count()) == (status, 0)
    assert message.encode() in response.content
