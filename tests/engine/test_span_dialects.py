"""Spans and log records of other SDKs. The files named after an SDK are its own output, on a scripted model."""

import json

import pytest

from evalhub.engine.core.events import Transcript
from evalhub.engine.core.usage import Usage
from evalhub.engine.formats.traces.totals import Ledger
from tests.support.traces import FIXTURES, otlp, rollouts_in, saved, span

FILES = FIXTURES / "imports"
PLAIN, CACHED = Usage(200, None, None, 60, None), Usage(40, 160, None, 60, 40)


def generation(tmp_path, **fields):
    attributes = {f"langfuse.observation.{name}": value for name, value in ({"type": "generation"} | fields).items()}
    texts = {name: value if isinstance(value, str) else json.dumps(value) for name, value in attributes.items()}
    [rollout] = rollouts_in(saved(tmp_path, [otlp(span("call", **texts))]))
    return rollout


@pytest.mark.parametrize(
    ("name", "model", "usage"),
    [("otel-vercel.json", "gpt-5", (200, 800, None, 300, 250)), ("otel-langfuse.json", "gpt-4o", (90, None, None, 10))],
)
def test_a_call_is_read_and_counted_once(name, model, usage):
    [rollout] = rollouts_in(FILES / name)
    totals = Ledger().add(rollout)
    assert [message.content for message in Transcript(rollout.events).messages] == ["3 x 5?", "15"]
    assert (rollout.run.model, totals.model_calls, totals.usage) == (model, 1, Usage(*usage))


@pytest.mark.parametrize(
    ("name", "result", "tool_calls", "usage"),
    [
        ("vercel-ai-4.json", "is 15", 1, PLAIN),
        ("vercel-ai-5.json", "is 15", 1, PLAIN),
        ("vercel-ai-6.json", "is 15", 1, CACHED),
        ("langfuse-sdk.json", "15", 1, CACHED),
        ("openai-logs.jsonl", "15", 0, PLAIN),
        ("openai-logs-details.jsonl", "15", 0, PLAIN),
    ],
)
def test_a_tool_loop_has_each_message_once(name, result, tool_calls, usage):
    rollout = rollouts_in(FILES / name)[0]
    said, totals = Transcript(rollout.events), Ledger().add(rollout)
    assert [message.content for message in said.messages] == ["Be brief.", "3 x 5?", "", result, "15"]
    [call] = said.messages[2].tool_calls
    assert (call.id, call.name, call.parse_arguments()) == ("c1", "times", {"a": 3, "b": 5})
    assert (len(said.input_of(said.last_said)), said.not_captured) == (4, "")
    assert (totals.model_calls, totals.tool_calls, totals.usage) == (2, tool_calls, usage)


def test_vercels_reasoning_and_objects_are_kept():
    text, made = (Transcript(rollout.events) for rollout in rollouts_in(FILES / "vercel-ai-6.json"))
    assert (text.last_reply.reasoning, made.output) == ("Hm.", '{"x":15}')


def test_an_older_vercel_count_for_anthropic_leaves_the_cache_out(tmp_path):
    counts = {"inputTokens": 900, "outputTokens": 10, "cachedInputTokens": 800, "totalTokens": 910}
    about = {"ai.operationId": "ai.streamText.doStream", "ai.model.provider": "anthropic.messages"}
    call = span("call", **about, **{f"ai.usage.{name}": value for name, value in counts.items()})
    assert Ledger().add(rollouts_in(saved(tmp_path, [otlp(call)]))[0]).usage == Usage(900, 800, None, 10)


def test_langfuses_buckets_do_not_overlap_and_its_costs_add_up(tmp_path):
    used = {"input": 900, "input_cached_tokens": 800, "output": 50, "output_reasoning_tokens": 250}
    totals = Ledger().add(generation(tmp_path, usage_details=used, cost_details={"input": 0.25, "output": 0.5}))
    assert (totals.usage, totals.cost.usd) == (Usage(900, 800, None, 300, 250), 0.75)


@pytest.mark.parametrize(
    ("output", "text"),
    [
        ("[1,2]", "[1,2]"),
        ('{"content":"x"}', '{"content":"x"}'),
        ({"choices": [{"message": {"role": "assistant", "content": "15"}}]}, "15"),
        ([{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": "15"}], "15"),
    ],
)
def test_a_langfuse_output_is_a_message_or_else_what_the_model_wrote(tmp_path, output, text):
    assert Transcript(generation(tmp_path, output=output).events).output == text


def test_a_langfuse_observation_at_the_error_level_has_failed(tmp_path):
    assert generation(tmp_path, level="ERROR", status_message="HTTP 500").error == "HTTP 500"


def test_log_records_may_come_first_and_twice_in_a_file(tmp_path):
    spans, logs = (FILES / "openai-logs.jsonl").read_text().splitlines()
    [rollout] = rollouts_in(saved(tmp_path, "\n".join([logs, logs, spans])))
    assert rollout.events == rollouts_in(FILES / "openai-logs.jsonl")[0].events
