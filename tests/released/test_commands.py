"""Commands still take a release's flags and print its fields, and give the same locally and with `--server`."""

import pytest

from tests.released import surface
from tests.released.breaks import answer_breaks, assert_none, command_breaks
from tests.released.comparing import differences
from tests.released.record import recorded
from tests.released.stories import COMMANDS, LOCAL_COMMANDS

LOCAL_ONLY = {
    "serve": "It is the server.",
    "worker": "It works on the database.",
    "backup": "It reads the whole database.",
    "restore": "It replaces the whole database.",
    "mcp": "It serves a scenario from this process.",
    "check": "It reads files, and needs no installation.",
    "suite write": "It reads files, and needs no installation.",
}
AUTHOR = (r".*\.?author", r"admin|command line")
OWNER = r"(.*\.)?owner"
"""A new run's owner is the token's user, and locally the login name."""
BY_DOOR = {
    # A token has a user, and the local command line has none.
    "note add": AUTHOR,
    "note list": AUTHOR,
    "rubric history": AUTHOR,
    # The server is itself a worker.
    "status": (r"workers.*|queues\[\d\]\.workers", r"(?s)\d\s*\n|Worker .*"),
    # Its curves and frontiers of latency are measured.
    "leaderboard 8 9": (r".*latency.*", ""),
}
"""What differs for a reason, by the start of a command: a pattern of JSON fields, and one of printed text."""


def test_every_flag_and_argument_is_still_taken(release):
    assert_none(command_breaks(recorded(release, "commands"), surface.commands()))


def test_no_recorded_story_is_gone(release):
    assert recorded(release, "command-answers").keys() <= (COMMANDS | LOCAL_COMMANDS).keys()


@pytest.mark.parametrize("story", COMMANDS | LOCAL_COMMANDS)
def test_commands_print_the_same_fields(release, story, played_locally):
    assert_none(answer_breaks(recorded(release, "command-answers").get(story, {}), played_locally(story)))


def test_every_command_is_compared_or_is_local_for_a_reason():
    commands = surface.commands()
    groups = {name.rpartition(" ")[0] for name in commands}
    lines = [f"{step.line} " for steps in COMMANDS.values() for step in steps if step.status == 0]
    compared = {name for name in commands if any(line.startswith(f"{name} ") for line in lines)}
    assert commands.keys() - groups - compared == LOCAL_ONLY.keys()
    assert [name for name in LOCAL_ONLY if "--server" in commands[name]] == []


@pytest.mark.parametrize("story", COMMANDS)
def test_commands_give_the_same_with_a_server(story, played, played_locally):
    here, there = played_locally(story), played(story, COMMANDS[story], remote=True)
    found = []
    for step in here:
        excused = next((patterns for start, patterns in BY_DOOR.items() if step.startswith(start)), ())
        fields, text = excused or ("", "")
        patterns = f"{fields}|{OWNER}", text
        found += [f"{step}: {each}" for each in differences(here[step], there[step], *patterns)]
    assert not found, "\n".join(["Locally, and then with --server:", *found])
