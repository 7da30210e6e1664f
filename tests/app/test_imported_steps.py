"""What an import's steps show: the input of each call, and errors."""

import json

import pytest

from runs.models import Event, Rollout
from tests.app.test_search import found
from tests.support.page_text import chat_with, texts_in
from tests.support.runs import finished, imported
from tests.support.traces import FIXTURES, chat_span, otlp, saved, span

STACK = "Traceback (most recent call last):\n  File \"fares.py\", line 7, in quote\nKeyError: 'zone'\n"
CALL = {"id": "c1", "type": "function", "function": {"name": "look", "arguments": '{"a": 1}'}}


def inputs(api):
    """Of each model call, its messages and whether they are rebuilt."""
    calls = Event.objects.filter(kind="model_call").order_by("seq")
    answers = (api.get(f"/api/v1/events/{call.pk}/input/").json() for call in calls)
    return [(each["messages"], each["rebuilt"]) for each in answers]


def said(role, content, **fields):
    return {"role": role, "content": content, **fields}


def call_span(name, start, given, reply):
    messages = {"gen_ai__input__messages": json.dumps(given), "gen_ai__output__messages": json.dumps([reply])}
    return span(name, start=start, gen_ai__operation__name="chat", **messages)


def import_spans(tmp_path, *spans):
    return imported(saved(tmp_path, json.dumps(otlp(*spans)), "trace.json"))


def import_steps(tmp_path, steps, history):
    return imported(saved(tmp_path, json.dumps({"trajectory": steps, "history": history, "info": {}}), "a.traj"))


def page_of(pages, event, part=""):
    return pages.get(f"/rollouts/{event.rollout_id}/events/{event.seq}/{part}").text


def test_a_spans_input_is_what_was_sent_and_not_what_the_tool_returned(api, pages, tmp_path):
    first = [said("user", "Rain?")]
    rewritten = CALL | {"function": {"name": "look", "arguments": '{"a":1}'}}
    second = [*first, said("assistant", "", tool_calls=[rewritten]), said("tool", "wet [clipped]", tool_call_id="c1")]
    third = [*second, said("assistant", "<think>Hm</think>Yes."), said("user", "Sure?")]
    tool = {"gen_ai__operation__name": "execute_tool", "gen_ai__tool__call__id": "c1", "gen_ai__tool__name": "look"}
    import_spans(
        tmp_path,
        call_span("a", 1, first, said("assistant", "<think>Look</think>", tool_calls=[CALL])),
        span("b", start=2, gen_ai__tool__call__result="wet and windy", **tool),
        call_span("c", 3, second, said("assistant", "<think>Hm</think>Yes.")),
        call_span("d", 4, third, said("assistant", "Sure.")),
    )
    assert inputs(api) == [(first, False), (second, False), (third, False)]
    assert Event.objects.filter(body__contains="clipped").count() == len(found(api, "clipped")) == 1
    page = page_of(pages, Event.objects.latest("seq"), "input/")
    assert ("wet [clipped]" in texts_in(page, "recorded"), "Rebuilt" in page) == (True, False)


@pytest.mark.parametrize(
    "attributes",
    [
        {},
        {"gen_ai__input__messages": '[{"role": "user", "content": "cut sho'},
        {"llm__input_messages__3__message__role": "user", "llm__input_messages__3__message__content": "The last"},
        {"input__value": json.dumps({"input": "More", "previous_response_id": "r1"})},
        {"input__value": json.dumps({"topic": "herons"})},
        {"input__value": json.dumps({"messages": [said("user", "__REDACTED__")]})},
    ],
)
def test_a_span_that_lacks_a_part_of_its_input_says_so(api, pages, tmp_path, attributes):
    import_spans(tmp_path, span("a", gen_ai__operation__name="chat", output__value="Yes.", **attributes))
    assert [rebuilt for _, rebuilt in inputs(api)] == [True]
    assert "Rebuilt from the steps" in page_of(pages, Event.objects.get(kind="model_call"), "input/")


def test_a_system_prompt_beside_the_messages_is_a_part_of_the_input(api, tmp_path):
    request = json.dumps({"system": "Be brief.", "messages": [said("user", "Rain?")]})
    import_spans(tmp_path, span("a", gen_ai__operation__name="chat", input__value=request, output__value="Yes."))
    assert inputs(api) == [([said("system", "Be brief."), said("user", "Rain?")], False)]


@pytest.mark.parametrize("has_query", [True, False])
def test_a_swe_agent_input_is_its_query_or_is_marked_as_rebuilt(api, tmp_path, has_query):
    opening = [said("system", "Rules"), said("user", "A demonstration"), said("user", "Fix it")]
    later = [*opening, said("assistant", "Look\nls"), said("user", "a.py\n(Open file: n/a)\nbash-$")]
    steps = [
        {"action": "ls", "response": "Look\nls", "observation": "a.py"} | ({"query": opening} if has_query else {}),
        {"action": "submit", "response": "submit", "observation": ""} | ({"query": later} if has_query else {}),
    ]
    import_steps(tmp_path, steps, [opening[0], opening[1] | {"is_demo": True}, opening[2]])
    if has_query:
        assert inputs(api) == [(opening, False), (later, False)]
    else:
        assert [rebuilt for _, rebuilt in inputs(api)] == [True, True]
    assert Event.objects.filter(kind="message").count() == 2


@pytest.mark.usefixtures("stored")
@pytest.mark.parametrize(("source", "counts"), [("own", (1, 0)), ("chat", (1, 1)), ("inspect", (18, 2))])
def test_only_an_input_that_was_not_recorded_is_marked_as_rebuilt(api, tmp_path, source, counts):
    """Two of the Inspect log's calls follow a tool's error, whose wording for the model is not logged."""
    if source == "own":
        finished(1)
    else:
        imported(saved(tmp_path, [chat_with()]) if source == "chat" else next(FIXTURES.glob("inspect/rivers-*.eval")))
    marks = [rebuilt for _, rebuilt in inputs(api)]
    assert (len(marks), sum(marks)) == counts


@pytest.mark.parametrize(
    "failing", [span("a"), span("a", error="Failed"), chat_span("a"), span("a", openinference__span__kind="TOOL")]
)
def test_a_spans_events_and_stack_trace_are_shown_searched_and_counted(api, pages, tmp_path, failing):
    exception = {"exception.type": "KeyError", "exception.message": "'zone'", "exception.stacktrace": STACK}
    events = [{"name": "cache miss", "attributes": {"shard": "heron"}}, {"name": "exception", "attributes": exception}]
    import_spans(tmp_path, span("root"), failing | {"events": events, "parentSpanId": "root"})
    page = page_of(pages, Event.objects.get(is_error=True))
    assert ({STACK, "heron"} <= set(texts_in(page, "recorded")), "✕ Failed" in page) == (True, True)
    assert found(api, "fares.py") == found(api, '"cache miss" heron') == found(api, error="true") == ["t1"]
    assert Rollout.objects.get().status == "completed"


@pytest.mark.parametrize("with_events", [True, False])
def test_an_inspect_tools_error_is_shown_beside_its_output(api, pages, tmp_path, with_events):
    error = {"type": "timeout", "message": "Command timed out before completing."}
    call = {"id": "c1", "function": "bash", "arguments": {}}
    messages = [said("user", "Go"), said("assistant", "", tool_calls=[call])]
    events = [
        {"event": "model", "input": messages[:1], "output": {"choices": [{"message": messages[1]}]}},
        {"event": "tool", **call, "result": "partial output", "error": error},
    ]
    messages.append(said("tool", "partial output", tool_call_id="c1", error=error))
    sample = {"id": 1, "epoch": 1, "input": "Go", "messages": messages, "events": events * with_events}
    log = {"version": 2, "status": "success", "eval": {"task": "t", "model": "m"}, "samples": [sample]}
    run = imported(saved(tmp_path, json.dumps(log), "log.json"))["id"]
    page = page_of(pages, Event.objects.get(is_error=True))
    assert texts_in(page, "error") == ["timeout: Command timed out before completing."]
    assert (texts_in(page, "tool-result"), found(api, '"timed out"')) == (["partial output"], ["1"])
    assert api.get(f"/api/v1/runs/{run}/breakdown/").json()["tools"][0]["errors"] == 1


SWE_STEPS = [
    ("python a.py", STACK, True),
    ("edit 1:1", "Your proposed edit has introduced new syntax error(s). Please understand the fixes.", True),
    ("foo", "/bin/bash: line 3: foo: command not found", True),
    ("open b.py", "File b.py not found", True),
    ("sleep 99", "The command 'sleep 99' was cancelled because it took more than 30 seconds.", True),
    ("cat gone", "cat: gone: No such file or directory", True),
    ("cat old.log", STACK, False),
    ("open a.py", "[File: a.py (1 lines total)]\n1:raise ValueError('Error: no')", False),
    ("python a.py", "Script completed successfully, no errors.", False),
]


def test_swe_agents_failed_steps_are_errors(api, tmp_path):
    steps = [{"action": action, "response": action, "observation": output} for action, output, _ in SWE_STEPS]
    run = import_steps(tmp_path, steps, [said("user", "Fix it")])["id"]
    failed = Event.objects.filter(kind="tool_call").order_by("seq").values_list("is_error", flat=True)
    assert list(failed) == [fails for *_, fails in SWE_STEPS]
    assert sum(tool["errors"] for tool in api.get(f"/api/v1/runs/{run}/breakdown/").json()["tools"]) == 6


def test_swe_agents_rejected_replies_and_forced_exit_are_errors_with_their_reasons(api, tmp_path):
    asked = [said("user", "Fix it")]
    blocked = [*asked, said("assistant", "vim a"), said("user", "Operation 'vim a' is not supported.")]
    malformed = [*asked, said("assistant", "Hm"), said("user", "Your output was not formatted correctly.")]
    steps = [
        {"action": "vim a", "response": "vim a", "observation": "", "query": asked},
        {"action": "", "response": "Hm", "observation": "", "query": blocked},
        {"action": "ls", "response": "Look", "observation": "a.py", "query": malformed},
        {"action": "", "response": "Exit due to cost limit", "observation": ""},
    ]
    turns = [said("assistant", "Look", action="ls", tool_calls=[CALL]), said("assistant", "Exit", action="")]
    import_steps(tmp_path, steps, asked + turns)
    events = Event.objects.exclude(kind__in=["message", "model_call"]).order_by("seq")
    assert list(events.values_list("name", "is_error")) == [
        ("vim", True),
        ("no action", True),
        ("look", False),
        ("exit", True),
    ]
    assert found(api, '"not supported"') == found(api, '"not formatted"') == found(api, '"cost limit"') == ["a"]
