import json

import pytest

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.events import Transcript
from evalhub.engine.core.images import Image
from evalhub.engine.core.usage import Usage
from evalhub.engine.formats.traces.messages import read_message
from evalhub.engine.formats.traces.totals import Ledger
from evalhub.engine.formats.traces.usage import api_usage, split_usage
from tests.support.traces import FIXTURES, outline, rollouts_in, saved

PNG = "data:image/png;base64,iVBORw0KGgo="


def call(id_, name, arguments="{}"):
    return {"id": id_, "type": "function", "function": {"name": name, "arguments": arguments}}


def chat(tmp_path, *messages, **fields):
    [rollout] = rollouts_in(saved(tmp_path, [{"messages": list(messages), **fields}]))
    return rollout


def test_a_result_goes_to_the_latest_unanswered_call_of_its_id(tmp_path):
    rollout = chat(
        tmp_path,
        {"role": "assistant", "tool_calls": [call("c", "never_answered")]},
        {"role": "assistant", "tool_calls": [call("c", "first", '{"city": "Os'), call("c", "second")]},
        *({"role": "tool", "tool_call_id": "c", "content": text} for text in ("one", "two")),
        {"role": "tool", "tool_call_id": "nobody", "content": "stray"},
    )
    calls = [(e.name, e.body["arguments"], e.body["result"]) for e in rollout.events if e.kind == "tool_call"]
    assert calls == [("never_answered", "{}", None), ("first", '{"city": "Os', "one"), ("second", "{}", "two")]
    assert outline(rollout.events)[-1] == ("message", "tool", "stray")


def test_anthropic_blocks_keep_reasoning_images_and_failed_tools(tmp_path):
    image = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "iVBORw0KGgo="}}
    thought, use = (
        {"type": "thinking", "thinking": "Look."},
        {"type": "tool_use", "id": "u", "name": "zoom", "input": {}},
    )
    failure = {"type": "tool_result", "tool_use_id": "u", "is_error": True, "content": [{"type": "text", "text": "No"}]}
    rollout = chat(
        tmp_path,
        {"role": "user", "content": [{"type": "text", "text": "What is it?"}, image]},
        {"role": "assistant", "content": [thought, use]},
        {"role": "user", "content": [failure]},
        {"role": "assistant", "content": "A dot."},
        system="Be brief.",
    )
    system, user, first, result, last = Transcript(rollout.events).messages
    assert (system.content, user.images, first.reasoning) == ("Be brief.", [Image(PNG)], "Look.")
    assert (result.role, result.content, result.is_error, last.content) == ("tool", "No", True, "A dot.")
    assert rollout.row.scenario.input[-1].parts == ["What is it?", Image(PNG)]


BARE = PNG.partition(",")[2]


@pytest.mark.parametrize(
    "part",
    [
        pytest.param({"type": "input_image", "image_url": PNG}, id="Responses"),
        pytest.param({"type": "image_url", "image_url": {"url": f"data:image/jpg;base64,{BARE}"}}, id="a wrong type"),
        pytest.param({"type": "image", "data": BARE, "mimeType": "image/png"}, id="MCP"),
        pytest.param({"type": "image", "base64": BARE, "mime_type": "image/png"}, id="LangChain"),
        pytest.param({"type": "image", "image": BARE}, id="Vercel"),
        pytest.param({"type": "file", "mediaType": "image/png", "data": BARE}, id="Vercel's file"),
        pytest.param({"type": "blob", "modality": "image", "mime_type": "image/png", "content": BARE}, id="OTel"),
        pytest.param({"type": "image", "image": {"image": {"url": PNG}}}, id="OpenInference"),
        pytest.param({"inline_data": {"mime_type": "image/png", "data": BARE}}, id="Gemini"),
        pytest.param({"image": {"format": "png", "source": {"bytes": BARE}}}, id="Bedrock"),
    ],
)
def test_an_image_is_read_in_each_dialect(part):
    assert read_message({"role": "user", "content": [part, "What?"]})[0].parts == [Image(PNG), "What?"]


def test_a_computer_tools_screenshot_is_an_image():
    output = {"type": "computer_screenshot", "image_url": PNG}
    assert read_message({"type": "computer_call_output", "call_id": "c", "output": output})[0].parts == [Image(PNG)]


def test_an_image_at_an_address_or_that_could_hold_a_script_stays_text(tmp_path):
    parts = [
        {"type": "image_url", "image_url": {"url": url}}
        for url in ("http://127.0.0.1/a.png", "data:image/svg+xml;base64,AA")
    ]
    user = chat(tmp_path, {"role": "user", "content": parts}, {"role": "assistant", "content": "?"}).events[0].message
    assert (user.images, user.content) == ([], "[image: http://127.0.0.1/a.png]\n[image: data:image/svg+xml;base64,AA]")


def test_the_items_of_one_responses_turn_are_one_model_call(tmp_path):
    rollout = chat(
        tmp_path,
        {"role": "user", "content": [{"type": "input_text", "text": "Go"}]},
        {"type": "reasoning", "summary": [{"type": "summary_text", "text": "Plan."}]},
        {"type": "function_call", "id": "fc", "call_id": "c", "name": "look", "arguments": "{}"},
        {"type": "function_call_output", "call_id": "c", "output": "5"},
    )
    assert outline(rollout.events)[1:] == [("model_call", "agent", "look({})"), ("tool_call", "look", "5")]
    assert rollout.events[1].message.reasoning == "Plan."


@pytest.mark.parametrize(
    ("usage", "expected"),
    [
        (
            api_usage(
                {
                    "prompt_tokens": 1000,
                    "completion_tokens": 50,
                    "prompt_tokens_details": {"cached_tokens": 800},
                    "prompt_cache_hit_tokens": 800,
                }
            ),
            (200, 800, None, 50, None),
        ),
        (
            api_usage({"input_tokens": 200, "output_tokens": 50, "cache_read_input_tokens": 100}),
            (200, 100, None, 50, None),
        ),
        (split_usage(1000, 50, 800, total=1050, cache_inside=False), (200, 800, None, 50, None)),
        (split_usage(1000, 50, 800, total=1850), (1000, 800, None, 50, None)),
        (split_usage(20, 50, reasoning=250, total=320), (20, None, None, 300, 250)),
        (split_usage(20, 300, reasoning=250, total=320), (20, None, None, 300, 250)),
        (split_usage(0, 0), (None,) * 5),
        (split_usage("many", float("nan")), (None,) * 5),
    ],
)
def test_tokens_land_in_disjoint_buckets(usage, expected):
    assert usage == Usage(*expected)


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("inspect/rivers-*")), ids=lambda path: path.name)
def test_a_fresh_inspect_log_keeps_errors_epochs_tools_and_every_scorer(path):
    rollouts = {(rollout.row.id, rollout.sample): rollout for rollout in rollouts_in(path)}
    assert list(rollouts) == [(name, n) for name in ("atlantis", "broken", "cairo", "vienna") for n in (1, 2)]
    cairo = rollouts["cairo", 2]
    values = {name: score.value for name, score in cairo.scores.items()}
    assert values == {"includes": 1, "style/short": 0, "style/polite": 0.25, "model_graded_fact": 1}
    assert (cairo.usage, cairo.scores["model_graded_fact"].usage.total) == (Usage(20, 8, None, 10, None), 103)
    said = Transcript(cairo.events)
    assert (said.output, said.last_reply.reasoning) == ("It is the Nile.", "The tool has answered.")
    assert [len(message.images) for message in said.messages if message.role == "tool"] == [1]
    assert [e.text for e in rollouts["atlantis", 1].events if e.kind == "tool_call" and e.is_error] == ["No such city."]
    assert "The sandbox went away" in rollouts["broken", 1].error
    assert cairo.run.claimed_usage.total == 6 * 38


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("inspect/team-*")), ids=lambda path: path.name)
def test_inspect_sub_agents_nest_under_the_call_that_started_them(path):
    [rollout] = rollouts_in(path)
    events = rollout.events
    lookup = next(event for event in events if event.name == "lookup")
    chain = [lookup]
    while chain[-1].parent:
        chain.append(events[chain[-1].parent - 1])
    assert [(event.kind, event.actor) for event in chain] == [
        *((kind, "agent:geographer") for kind in ("tool_call", "model_call", "span")),
        ("tool_call", "tools"),
        ("model_call", "agent"),
    ]
    assert [c.name for m in Transcript(events).messages for c in m.tool_calls] == [
        "geographer",
        "transfer_to_checker",
        "submit",
    ]
    assert Transcript(events).output.endswith("\n\nDanube")
    assert Ledger().add(rollout).usage.total == 6 * 19


def test_an_inspect_score_that_is_no_number_is_a_grading_error_and_unknown_fields_do_no_harm(tmp_path):
    scores = {"a": {"value": "maybe"}, "b": {"value": [1, 0]}, "c": {"value": "P"}, "d": {"value": "0.25"}}
    sample = {"id": 1, "input": "?", "scores": scores, "events": [{"event": "from_the_future"}], "new": {}}
    [rollout] = rollouts_in(saved(tmp_path, [{"version": 9, "status": "started", "eval": {}, "samples": [sample]}]))
    assert [score.value for score in rollout.scores.values()] == [None, None, 0.5, 0.25]
    assert rollout.run.status == "cancelled"


def test_a_verifiers_v1_episode_follows_its_message_graph(tmp_path):
    said = [("user", "Q", None), ("assistant", "First try", 0), ("assistant", "Second try", 0)]
    nodes = [{"message": {"role": r, "content": c}, "parent": p, "sampled": r == "assistant"} for r, c, p in said]
    usage = {"prompt_tokens": 10, "completion_tokens": 5, "cached_input_tokens": 4}
    rewards = {"right": {"score": 1, "weight": 0.5}, "style": {"score": 0.5, "weight": 0.2}, "skipped": None}
    trace = {"nodes": nodes, "calls": [{"node": n, "model": "m", "usage": usage} for n in (1, 2)], "rewards": rewards}
    [rollout] = rollouts_in(saved(tmp_path, [{"env": {"id": "e"}, "task": {"data": {"idx": 0}}, "traces": [trace]}]))
    assert [message.content for message in Transcript(rollout.events).input_of(rollout.events[2])] == ["Q"]
    assert (rollout.scores["reward"].value, Ledger().add(rollout).usage.total, rollout.run.model) == (0.6, 38, "m")


def test_a_failed_promptfoo_assertion_is_a_score_and_a_provider_failure_is_not(tmp_path):
    def row(number, **fields):
        return {"provider": {"id": "p"}, "prompt": {"raw": "Hi", "label": "l"}, "vars": {"n": number}, **fields}

    rows = [
        row(1, testIdx=0, success=False, error="Expected more", failureReason=1, response={"output": "x"}),
        row(2, testIdx=1, success=False, error="HTTP 500", failureReason=2),
    ]
    document = {"results": {"results": rows, "stats": {}}, "config": {"providers": [{"apiKey": "sk-secret"}]}}
    failed, broken = rollouts_in(saved(tmp_path, [document]))
    assert (failed.error, failed.scores["pass"].value, broken.error) == ("", 0, "HTTP 500")
    assert "sk-secret" not in repr(failed)


def test_a_newer_swe_agent_trajectory_keeps_its_native_calls_and_its_patch(tmp_path):
    turn = {
        "role": "assistant",
        "content": "Look.",
        "action": "ls",
        "tool_calls": [call("c", "bash", '{"command": "ls"}')],
    }
    history = [{"role": "user", "content": "Demo", "is_demo": True}, {"role": "user", "content": "Fix it"}, turn]
    steps = [{"action": "ls", "observation": "a.py", "execution_time": 0.5}]
    [rollout] = rollouts_in(
        saved(tmp_path, [{"history": history, "trajectory": steps, "info": {"submission": "diff"}}])
    )
    assert [text for _, _, text in outline(rollout.events)] == ["Fix it", "Look.", "a.py", "diff"]
    assert (rollout.events[2].name, rollout.events[2].duration) == ("bash", 0.5)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", [{"id": "007", "Question": "Q", "answer": "4", "Response": "5", "score": 0.5}]),
        ("a.json", json.dumps({"rows": [{"id": "007", "input": "Q", "target": 4, "output": 5, "score": "50%"}]})),
        ("a.csv", "Results\n\nID;Input;Target;Output;Score\n007;Q;4;5;0,5\n".encode("utf-16")),
        ("a.yaml", '- {id: "007", input: Q, target: 4, output: 5, score: 0.5}'),
    ],
)
def test_plain_rows_read_the_same_in_every_format(tmp_path, name, content):
    [rollout] = rollouts_in(saved(tmp_path, content, name))
    assert (rollout.row.id, rollout.row.scenario.prompt, rollout.row.scenario.target) == ("007", "Q", "4")
    assert (Transcript(rollout.events).output, rollout.scores["score"].value) == ("5", 0.5)


def test_a_plain_row_with_no_output_is_refused_by_its_line(tmp_path):
    with pytest.raises(InputError, match=r'line 2: it has no "output"'):
        rollouts_in(saved(tmp_path, [{"input": "a", "output": ""}, {"input": "b"}]))


def test_an_empty_error_column_is_no_error_and_a_failed_call_may_come_first(tmp_path):
    rows = [
        {"input": "a", "error": "timeout"},
        *({"input": "b", "output": "c", "error": e} for e in (float("nan"), "False")),
    ]
    assert [rollout.error for rollout in rollouts_in(saved(tmp_path, rows))] == ["timeout", "", ""]


def test_rows_that_only_look_like_verifiers_keep_their_models_and_targets(tmp_path):
    rows = [{"prompt": "Q", "completion": "A", "reward": 1, "model": model, "target": "A"} for model in "xy"]
    assert [(r.run.model, r.row.scenario.target) for r in rollouts_in(saved(tmp_path, rows))] == [
        ("x", "A"),
        ("y", "A"),
    ]


@pytest.mark.parametrize(
    "response",
    [
        {"choices": [{"message": {"role": "assistant", "content": "42}"}, "finish_reason": "length"}]},
        {"role": "assistant", "content": [{"type": "text", "text": "42}"}], "stop_reason": "max_tokens"},
        {"output": [{"role": "assistant", "content": "42}"}], "incomplete_details": {"reason": "max_output_tokens"}},
    ],
)
def test_a_response_beside_the_messages_is_the_reply_even_after_a_prefill(tmp_path, response):
    rollout = chat(tmp_path, {"type": "human", "content": "Q"}, {"type": "ai", "content": "{"}, response=response)
    assert ([text for _, _, text in outline(rollout.events)], rollout.stop_reason) == (["Q", "{", "42}"], "length")


def test_one_promptfoo_provider_in_two_columns_is_two_runs(tmp_path):
    rows = [
        {"provider": {"id": "p"}, "prompt": {"label": "l"}, "promptIdx": n, "response": {"output": "x"}} for n in (0, 1)
    ]
    assert [r.run.name for r in rollouts_in(saved(tmp_path, [{"results": rows, "stats": {}}]))] == [
        "p: l",
        "p: l (column 2)",
    ]


def test_an_inspect_reducer_other_than_the_mean_is_named(tmp_path):
    results = {"scores": [{"name": "match", "metrics": {"accuracy": {"value": 1}}}]}
    log = {
        "status": "success",
        "eval": {"config": {"epochs_reducer": ["max"]}},
        "results": results,
        "samples": [{"id": 1}],
    }
    [rollout] = rollouts_in(saved(tmp_path, [log]))
    assert rollout.run.notes == ["Inspect's match is 1, with epochs reduced by max. Here they are averaged."]
