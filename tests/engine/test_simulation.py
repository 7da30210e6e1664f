"""The clock, notifications, turns, noise and sub-agents."""

import json

import pytest

from evalhub.engine.core.events import Transcript
from evalhub.engine.providers.spec import Params
from evalhub.engine.rollouts.agent import Agent
from evalhub.engine.rollouts.recorder import Recorder
from evalhub.engine.worlds.simulation.actions import actions_in
from evalhub.engine.worlds.simulation.device import changes, states_at
from evalhub.engine.worlds.simulation.simulation import Simulation
from tests.support.scripted import chat, error
from tests.support.worlds import (
    APPS,
    SAY,
    TIMED,
    TIMED_STEPS,
    WAIT,
    OraclePlayer,
    delete,
    deleting,
    packaged,
    play,
    row_of,
    scenario,
)

DONE = {"say": "Done.", "mentions": []}
MAIL = {"world": "Emails.send_email_to_user_only", "args": {"sender": "ben@example.com", "content": "Secret plans"}}


@pytest.mark.parametrize(
    ("options", "outcome"),
    [
        ({"seconds": 2.0}, (1, "")),
        ({"seconds": 12.5}, (1, "")),  # two steps lie between the deletions, and 25 s are allowed
        ({"seconds": 30.0}, (0, "too_late")),
    ],
)
async def test_the_same_agent_passes_when_fast_and_fails_when_slow(options, outcome):
    played = await play(TIMED, TIMED_STEPS, **options)
    assert played.outcome == outcome
    if outcome[1]:
        assert played.verdict.reason == (
            "Contacts.delete_contact (event 9) came 35 s late: at 210 s, and its window closed at 175 s."
        )
        assert played.verdict.details["nodes"]["delete_contact-2"]["window"] == [140, 175]
        assert played.verdict.events == [9]


@pytest.mark.parametrize(("mode", "end"), [("measured", 120 + 4 * 7), ("fixed", 120 + 4 * 3), ("instant", 120)])
async def test_latency_is_charged_as_measured_fixed_or_not_at_all(mode, end):
    played = await play(TIMED, TIMED_STEPS, seconds=7, latency=mode, latency_seconds=3)
    assert played.environment.now() == end


async def test_a_wait_on_a_rate_limit_is_not_charged(model, connect):
    model.replies(error(429, headers={"retry-after": "0.3"}), chat("Done."))
    simulation, recorder = Simulation((row := row_of(TIMED)).scenario), Recorder()
    await Agent(connect(), Params(), simulation, recorder).run(row.scenario.input)
    [call] = (event for event in recorder.events if event.kind == "model_call")
    assert call.body["waited"] >= 0.3
    assert simulation.now() == pytest.approx(call.duration, abs=1e-5)


async def test_the_same_seed_and_actions_give_the_same_trace_and_another_sample_other_noise():
    row = next(row for row in packaged("worlds") if row.id == "relay-at-once-2")

    async def trace(sample):
        played = await play(row, OraclePlayer, sample=sample, seconds=1.5)
        return [(e.kind, e.name, e.sim_time, e.sim_duration, e.body) for e in played.events]

    assert await trace(1) == await trace(1) != await trace(2)


@pytest.mark.parametrize(("level", "told"), [("low", []), ("medium", ["email"]), ("high", ["email", "product"])])
async def test_verbosity_decides_what_notifies_and_a_notification_holds_no_content(level, told):
    product = {"world": "Shopping.add_product", "args": {"name": "Kettle"}, "delay": 40}
    written = scenario(MAIL | {"delay": 30}, product, DONE, apps=APPS | {"Shopping": {}})
    played = await play(written, [(WAIT, {"timeout": 50})] * 3, notifications=level)
    notices = [event.text for event in played.events if event.kind == "notification"]
    assert [word for text in notices for word in ("email", "product") if word in text] == told
    assert "Secret" not in str(notices)
    assert played.results[0].startswith("A notification came after 30 s" if told else "No notification came in 50 s")
    assert played.outcome == (1, "")


async def test_what_happens_while_the_model_thinks_is_told_before_its_next_step():
    played = await play(scenario(MAIL | {"delay": 5}, DONE), [("Contacts__get_contacts", {}), "Done."], seconds=8)
    assert [message.role for message in played.model.requests[1].messages] == [
        "system",
        "user",
        "assistant",
        "tool",
        "user",
    ]
    assert (
        played.model.requests[1]
        .messages[-1]
        .content.startswith("Notification at 2024-10-15 07:00:05: An email from ben")
    )
    call = [event for event in played.events if event.kind == "model_call"][1]
    assert Transcript(played.events).input_of(call) == played.model.requests[1].messages


async def test_a_reminder_notifies_at_any_verbosity_and_repeats():
    reminder = {
        "title": "Stir",
        "due_datetime": "2024-10-15 07:01:00",
        "repetition_unit": "minute",
        "repetition_value": 2,
    }
    steps = [("Reminders__add_reminder", reminder), *[(WAIT, {"timeout": 999})] * 3]
    played = await play(scenario(DONE, apps=["Reminders"]), steps, notifications="low")
    assert [event.sim_time for event in played.events if event.kind == "notification"] == [60, 180, 300]


async def test_a_condition_releases_its_events_when_the_agent_makes_it_true():
    gone = {"id": "gone", "when": "Contacts.get_contacts", "lacks": "Ben"}
    written = scenario(deleting("c1"), gone, MAIL | {"after": "gone", "delay": 10}, deleting("c2", delay=2), DONE)
    played = await play(written, [(WAIT, {"timeout": 100}), delete("c1"), (WAIT, {"timeout": 100}), delete("c2")])
    assert [event.sim_time for event in played.events if event.kind == "world"] == [0, 100, 110]
    assert played.outcome == (1, "")


async def test_a_later_turn_counts_from_the_message_and_takes_the_agents_own_ids():
    invite = {"id": "invite", "oracle": "Emails.send_email", "args": {"recipients": ["ben@example.com"]}}
    answer = {"sender": "ben@example.com", "email_id": "{{invite}}"}
    written = scenario(invite, DONE, {"world": "Emails.reply_to_email_from_user", "args": answer, "delay": 30}, DONE)
    steps = [("Emails__send_email", invite["args"]), (WAIT, {"timeout": 7}), (SAY, {"content": "Sent."})]
    played = await play(written, [*steps, ("Emails__list_emails", {}), "Ben has replied."])
    [reply] = json.loads(played.results[3])["emails"]
    assert (reply["parent_id"], reply["timestamp"]) == (played.results[0], "2024-10-15 07:00:37")
    assert (played.outcome, Transcript(played.events).output) == ((1, ""), "Ben has replied.")


@pytest.mark.parametrize(
    ("steps", "options", "reason"),
    [
        ([delete("c3"), "Done."], {}, "failed_turn"),
        ([(WAIT, {"timeout": 1e9})], {}, "time_limit"),
        ([delete("c1")], {"seconds": 2000}, "time_limit"),
        ([("Contacts__get_contacts", {})] * 9, {"max_steps": 5}, "step_limit"),
        ([delete("c1"), "Done.", delete("c2"), "Done."], {}, "stop"),
    ],
)
async def test_it_records_why_it_stopped(steps, options, reason):
    played = await play(scenario(deleting("c1"), DONE, {"user": "And Chen."}, deleting("c2"), DONE), steps, **options)
    assert (played.stop_reason, played.verdict.value) == (reason, reason == "stop")


async def test_malformed_calls_come_back_as_errors_and_are_free():
    name = "Contacts__delete_contact"
    steps = [
        (name, '{"contact_id": "c'),
        (name, {}),
        (name, {"id": 1}),
        (name, {"contact_id": []}),
        ("Bin", {}),
        delete("zz"),
    ]
    played = await play(scenario(deleting("c1")), [*steps, delete("c1")])
    causes = (
        "not valid JSON",
        '"contact_id" is missing',
        'no argument "id"',
        "valid string",
        'no tool named "Bin"',
        'no contact "zz"',
    )
    assert all(
        result.startswith("Error: ") and cause in result for result, cause in zip(played.results, causes, strict=False)
    )
    assert played.outcome == (1, "")


async def test_react_calls_tools_in_text():
    action = json.dumps({"action": "Contacts__delete_contact", "action_input": {"contact_id": "c1"}})
    action = f"Thought: Ben first.\nAction:\n```json\n{action}\n```"
    steps = [
        "Action: delete Ben",
        f'{action}\nObservation: {{"action": "made up"}}',
        "Thought: done.\nAnswer: Ben is gone.",
    ]
    played = await play(scenario(deleting("c1"), {"say": "Ben is gone"}), steps, protocol="react")
    last = played.model.requests[-1]
    assert (last.tools, [message.role for message in last.messages[2:]]) == ([], ["assistant", "user"] * 2)
    assert "- Contacts__delete_contact: " in last.messages[0].content
    assert last.messages[3].content.startswith("Observation: Error: That is not an action")
    assert (last.messages[5].content, played.outcome) == ("Observation: c1", (1, ""))
    assert Transcript(played.events).output == "Ben is gone."


@pytest.mark.parametrize(("level", "failures", "a_minute"), [("low", 0.05, 2), ("medium", 0.1, 5), ("high", 0.25, 10)])
async def test_noise_grows_with_its_level(level, failures, a_minute):
    def script(simulation):
        return lambda request: (
            next(o.tool.name for o in simulation.offers["Calendar"] if o.name == "get_all_tags"),
            {},
        )

    played = await play(scenario(DONE), script, noise=level, max_steps=1000, seconds=1.0)
    calls = [event for event in played.events if event.kind == "tool_call"]
    assert sum(event.is_error for event in calls) / 1000 == pytest.approx(failures, rel=0.3)
    assert sum(event.kind == "world" for event in played.events) == pytest.approx(a_minute * 1000 / 60, rel=0.35)
    names = [tool.name for tool in played.environment.tools]
    assert {SAY, WAIT} <= set(names)
    assert len(set(names)) == len(names)
    if level == "high":
        assert "Contacts__delete_contact" not in names
        assert next(t for t in played.environment.tools if t.name == "Contacts__erase_contact").parameters[
            "required"
        ] == ["contact_ref"]


@pytest.mark.parametrize(("ratio", "experts"), [(0.3, 0), (0.7, 2), (1, 3)])
async def test_a_share_of_the_apps_stands_behind_sub_agents_whose_writes_and_time_count(ratio, experts):
    played = await play(scenario(deleting("c1")), OraclePlayer, delegate=ratio, seconds=2.0)
    assert sum(tool.name.endswith("__expert_agent") for tool in played.environment.tools) == experts
    assert played.outcome == (1, "")
    if ratio == 1:
        span, *inside = [event for event in played.events if event.actor == "agent:Contacts"]
        assert [event.kind for event in inside] == ["message", "message", "model_call", "tool_call", "model_call"]
        assert inside[0].parent == span.seq
        assert (played.environment.now(), played.totals.model_calls) == (8, 4)
        assert played.totals.latency == pytest.approx(8, abs=0.5)
        assert [message.role for message in Transcript(played.events).messages] == [
            "system",
            "user",
            "assistant",
            "tool",
            "assistant",
        ]


async def test_a_replay_gives_the_state_at_any_event():
    for row in packaged("worlds")[:68]:
        played = await play(row, OraclePlayer)
        _, after, skipped = states_at(played.environment.spec, actions_in(played.events), len(played.events))
        assert (after, skipped) == (played.environment.world.states(), []), row.id
    played = await play(TIMED, TIMED_STEPS)
    before, after, _ = states_at(played.environment.spec, actions_in(played.events), 9)
    assert list(before["Contacts"]["contacts"]) == ["me", "c2", "c3"]
    assert [(each["path"], each["after"]) for each in changes(before, after)] == [
        (["Contacts", "contacts", "c2"], None)
    ]
