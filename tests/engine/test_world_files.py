"""Writing worlds, checking them, and reading ARE's files."""

import json

import pytest

from evalhub.engine.core.errors import InputError
from evalhub.engine.worlds.simulation.checking import cautions, problems
from evalhub.engine.worlds.simulation.reading import read_world
from evalhub.engine.worlds.story import Story
from tests.support.needs import ROOT, public_data
from tests.support.values import lines, read
from tests.support.worlds import APPS, OraclePlayer, deleting, play, row_of, scenario

DONE = {"say": "Done."}
MAIL = {"world": "Emails.send_email_to_user_only", "args": {"sender": "ben@example.com"}}


async def test_the_manuals_example_is_sound_and_its_oracle_passes():
    example = (ROOT / "docs/writing-worlds.md").read_text().split("```yaml\n")[1].partition("```")[0]
    [row] = read("lunch.yaml", example).rows
    assert problems(row.scenario.world) == []
    assert (await play(row, OraclePlayer)).outcome == (1, "")
    assert read_world(row.scenario.world, row.scenario.prompt) == row.scenario.world


def test_a_turn_that_only_a_higher_verbosity_begins_and_a_misspelt_key_are_cautions():
    example = (ROOT / "docs/writing-worlds.md").read_text().split("```yaml\n")[1].partition("```")[0]
    world = read("lunch.yaml", example.replace("email: ben", "emial: ben")).rows[0].scenario.world
    assert cautions(world, "low") == [
        "With --notifications low, nothing begins turn 2, so no agent can pass.",
        'A state has the key "emial", which is not read. Is "email" meant?',
    ]
    assert len(cautions(world, "medium")) == 1


def test_python_makes_the_same_scenario_as_yaml():
    story = Story("Tidy my contacts.", APPS)
    first = story.oracle("Contacts.delete_contact", {"contact_id": "c1"})
    story.oracle("Contacts.delete_contact", {"contact_id": "c2"}, after=first, delay="2 min")
    written = scenario(deleting("c1"), deleting("c2", after="delete_contact-1", delay=120))
    assert row_of(story.row("a")).scenario == row_of(written).scenario


def test_a_column_named_world_that_is_no_world_stays_metadata():
    [row] = read("suite.csv", "input,world\nWhere?,Earth\n").rows
    assert (row.scenario.world, row.metadata) == (None, {"world": "Earth"})


@pytest.mark.parametrize(
    ("events", "problem"),
    [
        ([deleting("c1", id="a", after="b"), deleting("c2", id="b", after="a")], "form a cycle: a → b → a"),
        ([deleting("c1", after="nothing")], 'depends on "nothing"'),
        ([DONE | {"sources": ["nosuch"]}], 'The source "nosuch" is not'),
        ([deleting("{{nothing}}")], 'depends on "nothing"'),
        ([deleting("c1", id="a"), deleting("c2", id="a")], 'Two events have the id "a"'),
        ([{"oracle": "Contacts.erase"}], 'Contacts has no tool "erase"'),
        ([{"oracle": "Bank.pay"}], 'no app "Bank"'),
        ([{"oracle": "Contacts.delete_contact", "args": {"id": 1}}], 'no argument "id"'),
        ([{"oracle": "Contacts.get_contacts"}], "is a write that the agent can make"),
        ([deleting("c9")], 'The oracle event "delete_contact-1" (Contacts.delete_contact) fails: There is no contact'),
        ([deleting("c1", delay="1h")], "does not come in the 1800 s"),
        ([deleting("c1", id="a"), MAIL | {"after": "a"}], "use a condition"),
        ([{"when": "Contacts.search_contacts", "args": {"query": "Zed"}}, DONE], "never holds"),
        ([deleting("c1", delay=60), DONE | {"after": "task"}], "The oracle's own run fails"),
        ([DONE | {"mentions": ["noon"]}], 'does not mention "noon"'),
        ([DONE, DONE | {"after": "task"}], "two messages to the user"),
        ([MAIL], "no oracle action"),
    ],
)
def test_checking_finds(events, problem):
    assert problem in " ".join(problems(row_of(scenario(*events)).scenario.world))


@pytest.mark.parametrize(
    ("world", "cause"),
    [
        ({"events": "Done"}, "events: should be a list"),
        ({"events": [{"do": "x"}]}, "event 1: it should have exactly one of"),
        ({"events": [{"oracle": "delete"}]}, "should be APP.TOOL"),
        ({"events": [DONE | {"delay": "soon"}]}, "delay: should be a number"),
        ({"events": [DONE | {"dealy": 3}]}, '"dealy" is not an option'),
        ({"events": [DONE], "start": "Monday"}, "start: should be a time"),
        ({"apps": {"Emails": 3}}, "state should be an object"),
        ({"kind": "chess"}, 'no environment "chess"'),
        ({"kind": "words", "secret": "a b"}, "secret"),
        ({"kind": "grid", "levels": [["@#G"]]}, "level 1 has no way"),
    ],
)
def test_a_world_of_the_wrong_shape_is_refused_with_its_place(world, cause):
    with pytest.raises(InputError, match="line 1") as refusal:
        row_of({"input": "Go.", "world": world})
    assert cause in str(refusal.value)


def test_a_state_of_the_wrong_shape_is_a_problem():
    [problem] = problems(row_of(scenario(DONE, apps={"Calendar": {"events": [{"title": "No times"}]}})).scenario.world)
    assert "The state of Calendar is not valid. events.event_id-1.start_datetime" in problem


@pytest.mark.parametrize(("name", "duration"), [("adapt", 1800), ("search", 1800), ("time", 420)])
async def test_ares_scenarios_run_as_files_and_as_rows_of_its_data_set(name, duration):
    text = public_data(f"are/scenarios/local_{name}.json").read_text()
    [row], [from_hub] = read("s.json", text).rows, read("s.jsonl", lines({"id": "x", "data": text})).rows
    assert (row.id, row.scenario) == (f"local_{name}", from_hub.scenario)
    assert (await play(row, OraclePlayer)).outcome == (1, "")
    assert row.scenario.world.get("duration", 1800) == duration


async def test_a_scenarios_own_noise_is_used():
    document = json.loads(public_data("are/scenarios/local_time.json").read_text())
    inbox = {"folders": {"INBOX": {"emails": [{"email_id": "n", "sender": "own@example.com"}]}}}
    document["augmentation"] = {
        "apps": [{"name": "Emails", "class_name": "EmailClientV2", "app_state": inbox}],
        "tool_names_mapping": {"Emails__send_email": "Emails__post"},
        "tool_descriptions_mapping": {"Emails__send_email": "Posts."},
    }
    played = await play(read("s.json", json.dumps(document)).rows[0], OraclePlayer, noise="high")
    assert ("Emails__post", "Posts.") in [(tool.name, tool.description) for tool in played.environment.tools]
    assert {event.body["action"]["args"]["sender"] for event in played.events[3:] if event.kind == "world"} == {
        "own@example.com"
    }
    assert played.outcome == (1, "")
