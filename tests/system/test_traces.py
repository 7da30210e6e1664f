import json
import signal
import sqlite3
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from opentelemetry.exporter.otlp.proto.http import Compression
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor

from tests.support.hub import Hub
from tests.support.needs import eventually
from tests.support.traces import FIXTURES, chat_span, otlp, saved, scored_rows


@pytest.mark.parametrize("compression", [Compression.NoCompression, Compression.Gzip])
def test_what_the_stock_exporter_was_answered_for_survives_a_kill(hub, compression):
    server, _ = hub.serve("--no-demo")
    headers = {"Authorization": f"Bearer {hub.token}"}
    provider = TracerProvider(resource=Resource.create({"service.name": "shop"}))
    exporter = OTLPSpanExporter(f"{hub.url}/v1/traces", headers=headers, compression=compression)
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    tracer, used = provider.get_tracer("tests"), {"gen_ai.usage.input_tokens": 60, "gen_ai.usage.output_tokens": 40}
    reply = json.dumps([{"role": "assistant", "parts": [{"type": "text", "content": "a\0b"}]}])
    with tracer.start_as_current_span("agent", attributes=used | {"evalhub.score": 1.0, "odd": "\0"}):
        tracer.start_span(
            "chat", attributes=used | {"gen_ai.operation.name": "chat", "gen_ai.output.messages": reply}
        ).end()
        tracer.start_span("look", attributes={"openinference.span.kind": "TOOL"}).end()
    server.kill()
    provider.shutdown()
    summary = hub.json("show", "shop")
    assert (summary["rollouts"], summary["tokens"]["total"], summary["tool_calls"]) == (1, 100, 1)
    assert (summary["score"]["mean"], hub.export(1)[0]["output"]) == (1, "a␀b")


def test_spans_of_one_trace_that_arrive_at_once_on_postgresql_are_all_kept(cluster):
    cluster.serve("--no-demo")

    def send(number):
        body = json.dumps(otlp(*(chat_span(f"s{number}", trace=f"t{n}") for n in range(3)))).encode()
        headers = {"Authorization": f"Bearer {cluster.token}", "Content-Type": "application/json"}
        return urllib.request.urlopen(urllib.request.Request(f"{cluster.url}/v1/traces", body, headers)).status

    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(send, range(16))) == {200}
    [summary] = cluster.json("list")["runs"]
    assert (summary["rollouts"], summary["tokens"]["total"]) == (3, 3 * 16 * 100)


def test_a_bundle_goes_from_sqlite_to_postgresql_and_back_unchanged(hub, cluster, tmp_path, migrated):
    hub.json("import", FIXTURES / "bundles" / "version-1.jsonl")
    text = hub.text("export", 1, "--format", "bundle")[0]
    cluster.serve("--no-demo")
    cluster.start("worker")
    cluster.json("import", saved(tmp_path, text), "--server", cluster.url, "--token", cluster.token)
    third = Hub(tmp_path / "third").starting_from(migrated)
    third.json("import", saved(tmp_path, cluster.text("export", 1, "--format", "bundle")[0]))
    assert third.text("export", 1, "--format", "bundle")[0] == text
    assert third.json("show", 1) == cluster.json("show", 1) == hub.json("show", 1)


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_an_import_that_is_killed_shows_nothing_and_the_next_clears_it_away(hub, ending):
    def rollouts():
        with closing(sqlite3.connect(hub.folder / "home" / "evalhub.sqlite3")) as database:
            return database.execute("SELECT count(*) FROM runs_rollout").fetchone()[0]

    hub.json("list")
    doomed = hub.start("import", saved(hub.folder, scored_rows([1] * 200_000), "large.jsonl"))
    eventually(rollouts)
    doomed.send_signal(ending)
    doomed.communicate()
    assert hub.json("list")["runs"] == hub.json("suite", "list")["suites"] == []
    hub.json("import", saved(hub.folder, scored_rows([1, 0])))
    assert rollouts() == 2
