import gzip
import json

import pytest
from google.protobuf.json_format import Parse
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest, ExportLogsServiceResponse

from evalhub.api import traces
from runs.execution.control import delete_run
from runs.jobs.caller import Caller
from runs.models import Event, LogBatch, Rollout, Run
from runs.transfer.imports import live, live_logs
from runs.worker import Worker
from tests.support.runs import import_files, regrade, summary_of
from tests.support.traces import FIXTURES, otlp, saved, span

JSON, PROTOBUF = "application/json", "application/x-protobuf"
SPANS, LOGS = (FIXTURES / "imports" / "openai-logs.jsonl").read_text().splitlines()
TEXTS = ["", "Be brief.", "3 x 5?", 'times({"a":3,"b":5})', "15", "15"]
CALL = otlp(span("call", gen_ai__operation__name="chat", evalhub__target="15"))


def send(client, route, body, kind=JSON):
    response = client.post(f"/v1/{route}", body, kind)
    assert response.status_code == 200
    return response


def texts():
    return list(Event.objects.order_by("rollout", "seq").values_list("preview", flat=True))


def record(name, body, time=1, **fields):
    """As older SDKs send it: the event's name is an attribute, and the body is JSON in a string."""
    about = {"attributes": [{"key": "event.name", "value": {"stringValue": name}}], "timeUnixNano": str(time)}
    return {"traceId": "t1", "spanId": "call", "body": {"stringValue": json.dumps(body)}, **about, **fields}


def logs(*records):
    return {"resourceLogs": [{"scopeLogs": [{"logRecords": list(records)}]}]}


ASKED, SAID = (
    record("gen_ai.user.message", {"content": "Q"}),
    record("gen_ai.choice", {"message": {"content": "15"}}, 2),
)


@pytest.mark.parametrize("kind", [JSON, PROTOBUF])
@pytest.mark.parametrize(
    "order", [("logs", "traces"), ("traces", "logs"), ("logs", "logs", "traces", "logs", "traces")]
)
def test_log_records_join_their_spans_in_any_order_and_count_once(api, kind, order):
    records = LOGS if kind == JSON else Parse(LOGS, ExportLogsServiceRequest()).SerializeToString()
    for route in order:
        send(api, route, records, kind) if route == "logs" else send(api, route, SPANS)
    assert (texts(), summary_of(Run.objects.get())["tokens"]["total"]) == (TEXTS, 260)
    assert Rollout.objects.get().row.scenario.preview == "3 x 5?"


def test_records_in_several_requests_are_put_in_order_of_time_and_outlast_a_later_span(api):
    send(api, "logs", logs(SAID))
    send(api, "traces", CALL)
    send(api, "logs", logs(ASKED, ASKED))
    send(api, "traces", otlp(span("later", start=2)))
    assert texts() == ["Q", "Q", "15", ""]


def test_records_that_are_sent_again_leave_the_verdict(api):
    send(api, "traces", CALL)
    send(api, "logs", logs(ASKED, SAID))
    run = Run.objects.get()
    assert regrade(run, grader="numeric")["score"]["mean"] == 1
    send(api, "logs", logs(SAID))
    assert (summary_of(run)["scored"], LogBatch.objects.count()) == (1, 1)
    delete_run(run.pk, Caller())
    assert not LogBatch.objects.exists()


def test_an_evaluation_record_is_a_score(api):
    send(api, "traces", CALL)
    send(api, "logs", logs(record("gen_ai.evaluation.result", {"gen_ai.evaluation.score.value": 0.5})))
    assert summary_of(Run.objects.get())["score"]["mean"] == 0.5


def test_a_large_traces_records_are_joined_by_a_worker(api, monkeypatch):
    monkeypatch.setattr(live, "BUILD_AT_ONCE_BYTES", 0)
    monkeypatch.setattr(live, "STALE_SECONDS", 0)
    send(api, "traces", otlp(span("call", gen_ai__operation__name="chat", padding="x" * 5000)))
    send(api, "logs", logs(SAID))
    assert texts() == [""]
    Worker(idle_seconds=0).run()
    assert texts() == ["15"]


def test_records_whose_spans_never_come_make_no_run_and_expire(api, monkeypatch):
    send(api, "logs", logs(ASKED))
    monkeypatch.setattr(live_logs, "WAIT_SECONDS", -1)
    send(api, "logs", logs(ASKED | {"traceId": "t2"}))
    assert (Run.objects.count(), [batch.waits_for for batch in LogBatch.objects.all()]) == (0, ["t2"])


def test_other_logs_are_dropped_and_an_event_with_no_span_is_reported(api):
    assert send(api, "logs", logs(record("", "password reset"))).json() == {}
    orphan = logs(ASKED | {"traceId": "", "spanId": ""})
    assert send(api, "logs", orphan).json()["partialSuccess"]["rejectedLogRecords"] == "1"
    packed = Parse(json.dumps(orphan), ExportLogsServiceRequest()).SerializeToString()
    answer = ExportLogsServiceResponse.FromString(send(api, "logs", packed, PROTOBUF).content)
    assert (answer.partial_success.rejected_log_records, LogBatch.objects.count()) == (1, 0)


@pytest.mark.parametrize(
    ("body", "kind", "encoding", "status", "message"),
    [
        (LOGS[:-9], JSON, "", 400, "cut short"),
        (SPANS, JSON, "", 400, "resourceLogs"),
        (gzip.compress(b" " * 10**6), JSON, "gzip", 413, "over the limit"),
        (LOGS, "text/plain", "", 415, PROTOBUF),
        (b"\x0a\xff", PROTOBUF, "", 400, "ExportLogsServiceRequest"),
    ],
    ids=["cut", "spans", "large", "type", "protobuf"],
)
def test_a_bad_request_is_refused_with_its_cause(api, monkeypatch, body, kind, encoding, status, message):
    monkeypatch.setattr(traces, "MAX_BYTES", 10**5)
    response = api.post("/v1/logs", body, kind, headers={"Content-Encoding": encoding})
    assert (response.status_code, message.encode() in response.content, LogBatch.objects.count()) == (status, True, 0)


def test_a_file_of_log_records_is_read_with_the_file_of_their_spans(tmp_path):
    records, spans = saved(tmp_path, gzip.compress(LOGS.encode()), "logs.json.gz"), saved(tmp_path, SPANS, "spans.json")
    assert "Import it together with the spans' file" in import_files(records)["files"][0]["message"]
    job = import_files(records, spans)
    assert (job["status"], [each["outcome"] for each in job["files"]]) == ("completed", ["skipped", "imported"])
    assert texts() == TEXTS
