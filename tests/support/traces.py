"""Short ways to write trace files, and to read them without a database."""

import json
from pathlib import Path

from evalhub.engine.formats.importer import ImportedRollout, detect, read_all
from evalhub.engine.formats.traces.file import TraceFile

FIXTURES = Path(__file__).parents[1] / "fixtures"


def saved(folder, content, name="trace.jsonl"):
    """`content` is bytes, text, or a list of records for JSON Lines."""
    if isinstance(content, list):
        content = "".join(f"{json.dumps(record, ensure_ascii=False)}\n" for record in content)
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def rollouts_in(path):
    with TraceFile(path) as file:
        return [item for item in read_all(detect(file), file) if isinstance(item, ImportedRollout)]


def outline(events):
    return [(event.kind, event.name or event.actor, event.text) for event in events]


def scored_rows(scores, **fields):
    """One row for each score. Rows at the same place in two lists are the same task."""
    return [{"input": f"Task {n}", "output": "Done", "score": score, **fields} for n, score in enumerate(scores)]


def span(span_id, parent="", trace="t1", start=1, error=None, **attributes):
    """In OTLP's JSON. A double underscore in an attribute's name stands for a point."""
    pairs = [
        {"key": key.replace("__", "."), "value": {"intValue" if isinstance(value, int) else "stringValue": str(value)}}
        for key, value in attributes.items()
    ]
    times = {"startTimeUnixNano": str(start * 10**9), "endTimeUnixNano": str((start + 1) * 10**9)}
    ids = {"traceId": trace, "spanId": span_id, "parentSpanId": parent}
    status = {"status": {"code": 2, "message": error}} if error else {}
    return {**ids, "name": span_id, **times, "attributes": pairs, **status}


def chat_span(span_id, parent="", tokens=(60, 40), asked="Well?", said="Yes.", **fields):
    return span(
        span_id,
        parent,
        gen_ai__operation__name="chat",
        gen_ai__request__model="m1",
        gen_ai__usage__input_tokens=tokens[0],
        gen_ai__usage__output_tokens=tokens[1],
        gen_ai__input__messages=json.dumps([{"role": "user", "parts": [{"type": "text", "content": asked}]}]),
        gen_ai__output__messages=json.dumps([{"role": "assistant", "parts": [{"type": "text", "content": said}]}]),
        **fields,
    )


def otlp(*spans, service="shop"):
    resource = {"attributes": [{"key": "service.name", "value": {"stringValue": service}}]}
    return {"resourceSpans": [{"resource": resource, "scopeSpans": [{"spans": list(spans)}]}]}


def harbor_trial(job, task, rewards, mark="abcdefg", **fields):
    """Write a trial's result.json in a job's folder, and return the trial's own."""
    name = f"{task}__{mark}"
    result = {"task_name": task, "trial_name": name, "agent_info": {"name": "agent"}}
    return saved(
        job, [result | {"verifier_result": rewards and {"rewards": rewards}} | fields], f"{name}/result.json"
    ).parent


def harbor_trajectory(said, session="s"):
    steps = [{"source": "user", "message": "Do it"}, {"source": "agent", "message": said}]
    return {"schema_version": "ATIF-v1.8", "session_id": session, "steps": steps}
