"""Spans stored per second over OTLP/HTTP, against MLflow. Both servers are on SQLite and get the same requests.

    python -m benchmarks.otlp_ingest [--spans 20000] [--trace-spans 10] [--repeats 3] [--mlflow PATH]

EvalHub's clock runs from the first request until a search finds the last span, with nothing left to index. MLflow has
no word index to wait for, and its clock stops when every span can be read from its database. Without --mlflow, it is
installed from PyPI into a temporary environment.
"""

import json
import random
import sqlite3
import statistics
import sys
import time
from contextlib import closing
from pathlib import Path

import httpx2
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from benchmarks.processes import (
    EVALHUB,
    environment_for,
    evalhub,
    install_peer,
    median_and_range,
    parser_for,
    scratch_folder,
    serving,
)

TARGET = 5
REQUEST_SPANS = 500
LAST_WORD = "heron"
MLFLOW = "mlflow==3.18.2"
# No telemetry, no download of its price list, and none of its background jobs, which would compete for the CPU.
MLFLOW_ALONE = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "DO_NOT_TRACK": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
}


def requests(spans: int, trace_spans: int) -> list[bytes]:
    """Model calls of about 2 KB, each with messages of its own. The first span of a trace is the others' parent."""
    generator = random.Random(0)
    words = [generator.randbytes(3).hex() for _ in range(5000)]
    bodies = []
    for first in range(0, spans, REQUEST_SPANS):
        request = ExportTraceServiceRequest()
        batch = request.resource_spans.add().scope_spans.add().spans
        for number in range(first, min(first + REQUEST_SPANS, spans)):
            trace, place = divmod(number, trace_spans)
            start = 1_750_000_000 * 10**9 + number * 10**9
            span = batch.add(name="chat", start_time_unix_nano=start, end_time_unix_nano=start + 10**8)
            span.trace_id, span.span_id = (trace + 1).to_bytes(16), (number + 1).to_bytes(8)
            span.parent_span_id = (number - place + 1).to_bytes(8) if place else b""
            texts = {"operation.name": "chat", "request.model": "scripted"}
            for side, role in (("input", "user"), ("output", "assistant")):
                said = generator.choices(words, k=120) + [LAST_WORD] * (number == spans - 1)
                parts = [{"type": "text", "content": " ".join(said)}]
                texts[f"{side}.messages"] = json.dumps([{"role": role, "parts": parts}])
                span.attributes.add(key=f"gen_ai.usage.{side}_tokens").value.int_value = 120
            for key, text in texts.items():
                span.attributes.add(key=f"gen_ai.{key}").value.string_value = text
        bodies.append(request.SerializeToString())
    return bodies


def send(client: httpx2.Client, bodies: list[bytes]) -> None:
    for body in bodies:
        client.post("/v1/traces", content=body, headers={"Content-Type": "application/x-protobuf"}).raise_for_status()


def count_in(database: Path, rows: str) -> int:
    with closing(sqlite3.connect(database, timeout=60)) as connection:
        return int(connection.execute(f"SELECT count(*) FROM {rows}").fetchone()[0])


def is_found(client: httpx2.Client) -> bool:
    """Whether a search finds the last span, with no warning of events that it did not cover."""
    found = client.get("/api/v1/search/", params={"q": LAST_WORD}).raise_for_status().json()
    return bool(found["rollouts"]) and not found["warnings"]


def pair(folder: Path, mlflow: str, bodies: list[bytes], spans: int) -> tuple[float, float, float]:
    """Seconds until EvalHub has stored the spans, until it finds them, and until MLflow has them. Each starts empty."""
    folder.mkdir()
    environment = environment_for(folder)
    token = evalhub(environment, "token", "create", "benchmark")["token"]
    with (
        serving([*EVALHUB, "serve", "--no-demo"], environment, folder) as url,
        httpx2.Client(base_url=url, headers={"Authorization": f"Bearer {token}"}, timeout=600) as client,
    ):
        began = time.perf_counter()
        send(client, bodies)
        stored = time.perf_counter() - began
        while not is_found(client):
            time.sleep(0.05)
        found = time.perf_counter() - began
    if count_in(folder / "evalhub.sqlite3", "runs_event WHERE kind != 'message'") != spans:
        sys.exit("EvalHub did not store every span.")
    peer = [mlflow, "server", "--workers", "1", "--backend-store-uri", "sqlite:///mlflow.db"]
    with (
        serving(peer, environment | MLFLOW_ALONE, folder) as url,
        httpx2.Client(base_url=url, headers={"x-mlflow-experiment-id": "0"}, timeout=600) as client,
    ):
        began = time.perf_counter()
        send(client, bodies)
        while count_in(folder / "mlflow.db", "spans") < spans:
            time.sleep(0.05)
        return stored, found, time.perf_counter() - began


def main() -> None:
    parser = parser_for(__doc__, spans=20_000, trace_spans=10, repeats=3)
    parser.add_argument("--mlflow", help="An mlflow command that is installed already.")
    options = parser.parse_args()
    bodies = requests(options.spans, options.trace_spans)
    with scratch_folder() as folder:
        mlflow = options.mlflow or str(install_peer(folder, MLFLOW) / "mlflow")
        pairs = [pair(folder / str(repeat), mlflow, bodies, options.spans) for repeat in range(options.repeats)]
    print(f"{sum(map(len, bodies)) // options.spans:,} bytes a span")
    for name, times in zip(("EvalHub, stored", "EvalHub, searchable", "MLflow"), zip(*pairs, strict=True), strict=True):
        print(f"{name:20} {options.spans / statistics.median(times):6,.0f} spans/s")
    ratios = [theirs / ours for _, ours, theirs in pairs]
    print("Ratio:", median_and_range(ratios, 1, f" over {len(ratios)} pairs; the target is at least {TARGET}"))


if __name__ == "__main__":
    main()
