"""What the recording proxy stores of an outside agent's calls, and the limits that it holds them to."""

import asyncio
from contextlib import suppress

import pytest

from evalhub.engine.core.errors import ContextOverflowError, EvalHubError, ProviderError
from evalhub.engine.core.messages import Message, Tool, ToolCall
from evalhub.engine.core.scenario import Scenario
from evalhub.engine.core.text import dumps
from evalhub.engine.grading.evidence import shown_events
from evalhub.engine.providers.spec import ModelSpec, Params
from evalhub.engine.proxy import recording
from evalhub.engine.proxy.variables import AgentVariables
from evalhub.engine.worlds.declared import DeclaredTools
from evalhub.engine.worlds.options import WorldOptions
from evalhub.engine.worlds.turns import ScriptedUser
from tests.support.recorded import FakeModel, Proxied, ask, result_of, using

SYSTEM, TITLES = Message("system", "You solve tasks. " * 50), Message("system", "Write a title.")
BASH = Tool("bash", "Runs a command. " * 100)
SUMMARY = "So far the folder was listed twice, and it holds nothing but a file of sums."


def worker(request):
    """Uses a tool while it is offered one and has had fewer than two results."""
    if request.messages[0] == TITLES:
        return "A title"
    if request.messages[-1].content == "Summarise.":
        return f"<analysis>Hm.</analysis><summary>{SUMMARY}</summary>"
    is_done = not request.tools or sum(each.role == "tool" for each in request.messages) >= 2
    return "5" if is_done else using(request.tools[0].name, command="ls")


async def loop(task, history, tools=(BASH,)):
    while (reply := await ask(task, *history, tools=tools)).tool_calls:
        history += [reply, result_of(reply, "sums.txt")]
    history.append(reply)
    return reply.content


def masking(history, step):
    old = len(history) - 6
    return [each.with_text("[omitted]") if each.role == "tool" and n < old else each for n, each in enumerate(history)]


CHANGES = {
    "none": lambda history, step: history,
    "masks old results": masking,
    "keeps a window": lambda history, step: history[:2] + history[2:][-6:],
    "changes its system prompt": lambda history, step: [Message("system", f"It is step {step}."), *history[1:]],
    "moves a reminder": lambda history, step: [*history, Message("user", "Remember the task. " * 20)],
}


@pytest.mark.parametrize("has_side_calls", [False, True])
@pytest.mark.parametrize("change", CHANGES)
async def test_storage_is_linear_and_each_input_is_exact(change, has_side_calls):
    async def size_of(steps):
        async def solve(task):
            history = [SYSTEM, Message("user", task.prompt)]
            for step in range(steps):
                calls = [ask(task, *CHANGES[change](history, step), tools=[BASH])]
                calls += [ask(task, TITLES, f"Step {step}")] if has_side_calls else []
                reply, *_ = await asyncio.gather(*calls)
                history += [reply, result_of(reply, "the same result " * 10)]
            return "5"

        def script(request):
            return using("bash", "always-one-id", command="ls") if request.tools else "A title"

        done = await Proxied(solve, FakeModel(script)).run()
        for call, request in list(zip(done.calls, done.model.requests, strict=True))[-4:]:
            assert done.transcript.input_of(call) == request.messages
        assert [call.body["result"] is None for call in done.transcript.calls] == [False] * (steps - 1) + [True]
        assert done.threads == ["main", "side"][: 1 + has_side_calls] * steps
        assert sum("tools" in call.body for call in done.calls) == 1
        return sum(len(dumps(event.body)) for event in done.recorder.events)

    assert await size_of(200) < 24 * await size_of(10)


LAYOUTS = {
    "grows at its end": lambda task, steps: [task + "".join(steps)],
    "has a counter and a footer": lambda task, steps: [SYSTEM, f"Step {len(steps)}. {task}{''.join(steps)} Go on."],
    "is one line of JSON": lambda task, steps: [SYSTEM, dumps({"n": len(steps), "steps": steps, "task": task})],
    "keeps a window": lambda task, steps: [task * 5 + "".join(steps[-20:])],
    "is the system prompt": lambda task, steps: [Message("system", SYSTEM.content + "".join(steps)), task],
    "quotes a mark": lambda task, steps: [task + "[…as in event 8…]" + "".join(steps)],
}


@pytest.mark.parametrize("layout", LAYOUTS)
async def test_a_history_that_is_kept_in_one_message_is_stored_once(layout):
    async def size_of(count):
        async def solve(task):
            steps = []
            for n in range(count):
                reply = await ask(task, *LAYOUTS[layout](task.prompt, steps))
                await ask(task, TITLES, f"Step {n}")
                steps.append(f"\n{reply.content}\nObservation: {'the same é result, ' * 15}and {n**3}.")
            return reply.content

        model = FakeModel(lambda request: f"Action {len(model.requests)}: ls")
        done = await Proxied(solve, model).run()
        assert [done.transcript.input_of(call) for call in done.calls] == [each.messages for each in model.requests]
        assert done.threads == ["main", "side"] * count
        return sum(len(dumps(event.body)) for event in done.recorder.events)

    assert await size_of(50) < 5 * await size_of(10)


async def test_like_messages_of_one_conversation_are_stored_whole():
    texts = [f"{'A long listing. ' * 100}{n}" for n in range(3)]

    async def solve(task):
        return [(await ask(task, *texts[:n])).content for n in (1, 2, 3)][-1]

    done = await Proxied(solve, FakeModel(worker)).run()
    assert [event.text for event in done.recorder.events if event.text.startswith("A long")] == texts


async def test_tool_calls_are_recovered_with_their_results():
    done = await Proxied(lambda task: loop(task, [SYSTEM, Message("user", task.prompt)]), FakeModel(worker)).run()
    assert [(event.kind, event.actor) for event in done.recorder.events] == [
        *[("message", "user"), ("message", "scaffold")],
        *[("model_call", "agent"), ("tool_call", "tools")] * 2,
        *[("model_call", "agent"), ("span", "agent"), ("message", "agent")],
    ]
    call = done.transcript.calls[1]
    assert (call.name, call.parent, call.body["result"]) == ("bash", 5, "sums.txt")
    assert call.body["terminal"] == {"command": "ls", "status": None}
    assert done.calls[2].body["input"] == [[2, 2], [1, 1], [3, 6]]


async def test_a_call_that_goes_to_evalhubs_own_tool_is_shown_once():
    async def solve(task):
        reply = await ask(task, task.prompt, tools=[Tool("mcp__evalhub__look")])
        result = await task.acall("look", **reply.tool_calls[0].parse_arguments())
        return (await ask(task, task.prompt, reply, result_of(reply, result))).content

    environment = DeclaredTools(Scenario([], tools=[Tool("look", result="a cat")]))
    done = await Proxied(solve, FakeModel(worker), environment).run()
    assert [(call.name, call.body["result"], call.parent) for call in done.transcript.calls] == [("look", "a cat", 2)]
    assert [message.role for message in done.transcript.messages] == ["user", "assistant", "tool", *["assistant"] * 2]


async def test_a_final_tool_call_stays_the_answer():
    async def solve(task):
        await ask(task, task.prompt, tools=[BASH])
        await task.acall("book", seat=4)
        with pytest.raises(EvalHubError, match="over"):
            await ask(task, "And now?")
        raise RuntimeError("400")

    done = await Proxied(solve, FakeModel(worker), DeclaredTools(Scenario([], tools=[Tool("book")]))).run()
    assert [(call.name, call.arguments) for call in done.transcript.final_calls] == [("book", '{"seat":4}')]
    assert (done.stop_reason, len(done.calls)) == ("tool_call", 1)


@pytest.mark.parametrize("tools", [[BASH], []])
async def test_side_calls_first_and_last_are_counted_and_are_not_the_answer(tools):
    async def solve(task):
        await ask(task, TITLES, task.prompt)
        answer = await loop(task, history := [SYSTEM, Message("user", task.prompt)], tools)
        await ask(task, *history, "Summarise.")
        return answer

    done = await Proxied(solve, FakeModel(worker)).run()
    main = ["main"] * (3 if tools else 1)
    assert (done.threads, done.transcript.output) == (["side", *main, "side"], "5")
    assert (done.recorder.totals().usage.total, done.transcript.question) == (100 * len(done.calls), "What is 2 + 3?")
    assert not {"A title", "Write a title.", "Summarise."} & {message.content for message in done.transcript.messages}
    assert [event.text for event in shown_events(done.transcript, "answer")] == ["What is 2 + 3?", "5"]


async def test_a_reply_is_not_the_answer_of_an_agent_that_hands_in_none():
    async def solve(task):
        await ask(task, task.prompt)

    assert (await Proxied(solve, FakeModel(worker)).run()).transcript.output == ""


@pytest.mark.parametrize("system", [SYSTEM, Message("system", "You explore.")])
async def test_a_sub_agent_is_told_from_the_agent_that_started_it(system):
    async def solve(task):
        reply = await ask(task, SYSTEM, task.prompt, tools=[BASH])
        found = await loop(task, [system, Message("user", "Look around.")])
        return (await ask(task, SYSTEM, task.prompt, reply, result_of(reply, found))).content

    done = await Proxied(solve, FakeModel(worker)).run()
    assert done.threads == ["main", *["sub-agent"] * 3, "main"]
    assert [call.body["result"] for call in done.transcript.calls] == ["5"]


@pytest.mark.parametrize("summariser", ["the same conversation", "another prompt"])
async def test_the_conversation_goes_on_after_a_compaction(summariser):
    async def solve(task):
        reply = await ask(task, *(history := [SYSTEM, task.prompt]), tools=[BASH])
        history += [reply, result_of(reply, "sums.txt")]
        if summariser == "the same conversation":
            summary = await ask(task, *history, "Summarise.", tools=[BASH])
        else:
            summary = await ask(task, Message("system", "You summarise."), "ls gave sums.txt", "Summarise.")
        return await loop(task, [SYSTEM, Message("user", f"Earlier: {summary.content.partition('<summary>')[2]}")])

    assert (await Proxied(solve, FakeModel(worker)).run()).threads == ["main", "compaction", "main", "main", "main"]


async def test_each_turn_of_a_dialogue_has_its_own_answer():
    async def solve(task):
        reply = await ask(task, *(Message(each["role"], each["content"]) for each in task.messages))
        await ask(task, TITLES, task.prompt)
        return reply.content.upper()

    model = FakeModel(lambda request: "A title" if request.messages[0] == TITLES else f"said {len(request.messages)}")
    environment = ScriptedUser(Scenario([], world={"kind": "turns", "turns": ["And 4?"]}))
    done = await Proxied(solve, model, environment).run()
    assert [reply.text for reply in done.transcript.turn_replies] == ["SAID 1", "SAID 3"]
    assert done.threads == ["main", "side"] * 2


async def test_a_reply_goes_back_to_its_model_with_the_thinking_that_the_agent_lost():
    thought = Message("assistant", tool_calls=[ToolCall("t1", "bash", '{"a": 1}')], native={"anthropic": ["signed"]})

    async def solve(task):
        await ask(task, task.prompt)
        for arguments in ('{"a":1}', '{"a":1,"added":2}'):
            echoed = Message("assistant", tool_calls=[ToolCall("t1", "bash", arguments)])
            await ask(task, task.prompt, echoed, result_of(echoed, "ok"))

    done = await Proxied(solve, FakeModel(lambda request: "5" if request.messages[1:] else thought)).run()
    assert [request.messages[1] for request in done.model.requests[1:]] == [thought] * 2


async def eight_at_once(task):
    replies = await asyncio.gather(*(ask(task, task.prompt) for _ in range(8)), return_exceptions=True)
    return sum(isinstance(reply, Message) for reply in replies)


@pytest.mark.parametrize(
    ("limit", "stop_reason"),
    [({"max_steps": 3}, "step_limit"), ({"options": WorldOptions(rollout_tokens=250)}, "token_limit")],
)
async def test_a_limit_holds_for_parallel_calls(limit, stop_reason):
    done = await Proxied(eight_at_once, FakeModel(worker, 0.01), **limit).run()
    assert (len(done.model.requests), done.stop_reason, done.transcript.output) == (3, stop_reason, "3")


async def test_parallel_calls_are_separate_samples_whose_time_counts_once():
    done = await Proxied(eight_at_once, FakeModel(worker, 0.05), max_steps=8).run()
    assert (done.stop_reason, len({request.sample for request in done.model.requests})) == ("stop", 8)
    events = done.recorder.events
    assert 0.05 <= done.recorder.totals().latency <= events[-1].started_at - events[0].started_at + 0.001


@pytest.mark.parametrize("caught", [(), EvalHubError])
async def test_an_agent_that_a_limit_stops_is_graded_however_it_takes_that(caught, monkeypatch):
    monkeypatch.setattr(recording, "SECONDS_TO_STOP", 0.05)

    async def solve(task):
        while True:
            with suppress(caught):
                try:
                    await ask(task, task.prompt)
                except EvalHubError as error:
                    raise error if caught else RuntimeError("400") from None

    done = await Proxied(solve, FakeModel(worker), max_steps=2).run()
    assert (done.stop_reason, len(done.calls), done.transcript.output) == ("step_limit", 2, "")


async def test_a_call_in_flight_at_the_time_limit_is_still_recorded():
    done = await Proxied(lambda task: ask(task, task.prompt), FakeModel(worker, 0.6), seconds=0.3).run()
    assert (done.stop_reason, len(done.calls), done.transcript.output) == ("timeout", 1, "")


async def test_a_providers_failure_is_an_error_though_the_agent_swallows_it():
    with pytest.raises(ProviderError, match="down"):
        await Proxied(eight_at_once, FakeModel(lambda request: ProviderError("It is down."))).run()


@pytest.mark.parametrize(("recovers", "stop_reason"), [(True, "stop"), (False, "context_overflow")])
async def test_a_full_context_is_the_agents_to_deal_with(recovers, stop_reason):
    async def solve(task):
        with suppress(ContextOverflowError):
            await ask(task, SYSTEM, task.prompt)
        return (await ask(task, task.prompt)).content if recovers else 1 / 0

    model = FakeModel(lambda request: ContextOverflowError("Too long.") if request.messages[1:] else "5")
    assert (await Proxied(solve, model).run()).stop_reason == stop_reason


async def test_the_runs_settings_come_before_the_agents():
    async def solve(task):
        return (await ask(task, task.prompt, temperature=0, top_p=0.5)).content

    [request] = (await Proxied(solve, FakeModel(worker), params=Params(top_p=0.9)).run()).model.requests
    assert (request.params.temperature, request.params.top_p) == (0, 0.9)


def test_a_command_inherits_no_key_but_those_that_are_passed(monkeypatch):
    kept = {"SHOP_BASE_URL": "http://shop", "MAX_TOKENS": "9", "OPENAI_MODEL": "m", "TAVILY_API_KEY": "t" * 20}
    withheld = {"MINE": "m" * 20, "ALIAS": f"Bearer {'m' * 20}", "ROUTE": "r", "THEIRS": "x", "GROQ_API_KEY": "g"}
    withheld |= {"ANTHROPIC_AUTH_TOKEN": "a", "AZURE_OPENAI_ENDPOINT": "https://a", "DATABASE_URL": "postgres://h/d"}
    withheld |= {"EVALHUB_TOKEN": "e", "AWS_PROFILE": "p", "APP_DB": "mysql://me:word@h/d", "HF_TOKEN": "h"}
    for name, value in (kept | withheld).items():
        monkeypatch.setenv(name, value)
    own = ModelSpec.parse(
        {"provider": "p", "model": "m", "api_key_env": "MINE", "options": {"headers": {"R": "$ROUTE"}}}
    )
    other = ModelSpec(provider="p", model="m", api_key_env="THEIRS")
    inherited = AgentVariables([own], ["TAVILY_API_KEY", "MINE", "ANTHROPIC_AUTH_TOKEN"], [other]).inherited
    assert {name: inherited[name] for name in (kept | withheld) if name in inherited} == kept
