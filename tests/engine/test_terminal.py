"""Reading shell commands, what they printed, file edits and patches."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evalhub.engine.core.commands import Command, FileEdit, command_of, edit_of
from evalhub.engine.core.events import Event
from evalhub.engine.core.task_reports import changes_in
from evalhub.engine.core.terminal import COLUMNS, Screen
from tests.support.properties import seeded


@pytest.mark.parametrize(
    ("printed", "shown", "has_overwritten"),
    [
        ("one\r\ntwo\r\n\r\n\r\n", "one\ntwo", False),
        ("10%\r55%\r100%\ndone", "100%\ndone", True),
        ("loading...\rok", "okading...", True),
        ("loading...\r\x1b[Kok", "ok", True),
        ("loading...\x1b[2K\x1b[1Gok", "ok", True),
        ("a: 1\nb: 1\n\x1b[2Aa: 2\nb: 3\n", "a: 2\nb: 3", True),
        ("-\x08\\\x08|", "|", True),
        ("a\x1b[3Cb", "a   b", False),
        ("\x1b]0;title\x07\x1b]8;;http://a.example\x1b\\link\x1b]8;;\x1b\\\x1b(B\x1b[?25l", "link", False),
        ("kept\n\x1b[2J\x1b[H\x1b[8mand seen", "kept\nand seen", False),
        ("cut short \x1b[3", "cut short \x1b[3", False),
    ],
)
def test_output_reads_as_a_terminal_shows_it(printed, shown, has_overwritten):
    screen = Screen(printed)
    assert (screen.text, screen.has_overwritten) == (shown, has_overwritten)


def test_a_colour_lasts_until_it_is_reset_and_any_other_becomes_the_nearest_of_eight():
    printed = "\x1b[1;31ma\nb\x1b[22mc\x1b[md\x1b[38;5;46me\x1b[38;2;30;60;250mf\x1b[48;5;1;93mg\x1b[48;2;1;0;31mh"
    assert [(text, *style) for line in Screen(printed).lines for text, style in line] == [
        *(("a", "red", True), ("b", "red", True), ("c", "red", False), ("d", "", False)),
        *(("e", "green", False), ("f", "blue", False), ("gh", "yellow", False)),
    ]


_CODES = st.builds(
    "\x1b[{}{}".format, st.sampled_from(["", "1", "2", "9" * 60, "38;5;", ";;"]), st.sampled_from("ABCDEFGKm")
)


@seeded(100)
@given(st.lists(_CODES | st.sampled_from(["\r", "\n", "\x08", "\x1b", "ab"])).map("".join))
def test_no_code_makes_a_line_grow_without_bound(printed):
    assert all(len(line) <= COLUMNS + len(printed) for line in Screen(printed).text.split("\n"))


def call(result=None, **arguments):
    return {"arguments": json.dumps(arguments), "result": result}


@pytest.mark.parametrize(
    ("name", "body", "command"),
    [
        ("x", call("hi") | {"terminal": {"command": "ls", "status": 2}}, ("ls", "hi", 2)),
        ("x", call("") | {"terminal": {"command": "ls", "status": None, "timed_out": True}}, ("ls", "", None, True)),
        ("Bash", call("hi", command="ls", description="List"), ("ls", "hi", None)),
        ("bash", call("<returncode>1</returncode>\n<output>\nno\n</output>", command="ls"), ("ls", "no\n", 1)),
        ("bash", call('{"returncode": 0, "output": "a\\nb"}', command="ls"), ("ls", "a\nb", 0)),
        (
            "bash",
            call('{"returncode": 1, "output": "", "more": 1}', command="ls"),
            ("ls", '{"returncode": 1, "output": "", "more": 1}', None),
        ),
        ("shell", call("Exit code: 3\nWall time: 1 s\nOutput:\nno", command=["bash", "-lc", "a b"]), ("a b", "no", 3)),
        ("shell", call(command=["ls", "a b"]), ("ls 'a b'", None, None)),
        ("bash_command", call("a", keystrokes="ls\n", duration=1), ("ls\n", "a", None)),
        ("python", call("a", command="python a.py"), ("python a.py", "a", None)),
        ("robot", call("a", command="turn left"), None),
        ("bash", call("a", command={"run": "ls"}) | {"terminal": 7}, None),
        ("bash", {"arguments": '{"command": "l', "result": "a"}, None),
    ],
)
def test_each_agents_shell_tool_is_recognised(name, body, command):
    assert command_of(name, body) == (command and Command(*command))


def test_output_cannot_overrule_a_recorded_exit_status():
    printed = "<returncode>0</returncode>\n<output>\nfine</output>"
    assert command_of("bash", call(printed) | {"terminal": {"command": "a", "status": 1}}) == Command("a", printed, 1)


@pytest.mark.parametrize(
    ("name", "arguments", "edit"),
    [
        ("editor", {"command": "str_replace", "path": "a", "old_str": "x"}, ("replace", "a", "x", "")),
        ("Edit", {"file_path": "a", "old_string": "x", "new_string": "y"}, ("replace", "a", "x", "y")),
        ("editor", {"command": "create", "path": "a", "file_text": "y", "old_str": ""}, ("write", "a", "", "y")),
        (
            "editor",
            {"command": "insert", "path": "a", "insert_line": 2, "new_str": "y"},
            ("insert", "a", "", "y", "after line 2"),
        ),
        ("post", {"path": "/users", "content": "y"}, None),
    ],
)
def test_each_agents_file_editor_is_recognised(name, arguments, edit):
    assert edit_of(name, call(**arguments)) == (edit and FileEdit(*edit))


def test_a_folder_that_is_listed_as_one_entry_counts_for_all_its_files():
    changes = [
        {"path": "a", "change": "added", "diff": ""},
        {"path": "lib/", "change": "added", "diff": "", "files": 1200},
    ]
    assert changes_in(Event(1, "span", "world", {"text": "", "changes": changes})).summary == "1,201 files changed"


def test_a_patch_that_an_agent_handed_in_is_split_by_file():
    patch = (
        "\ndiff --git a/my notes.md b/my notes.md\nindex 1..2\n--- a/my notes.md\t\n+++ b/my notes.md\t\n"
        "@@ -1,2 +1,3 @@\n--- a/rule\n+++ b/rule\n+diff --git a/x b/x\n same\n"
        "diff --git a/old.py b/old.py\ndeleted file mode 100644\n--- a/old.py\n+++ /dev/null\n@@ -1 +0,0 @@\n-gone\n"
        "diff --git a/a.png b/a.png\nnew file mode 100644\nBinary files /dev/null and b/a.png differ\n"
        "diff --git a/x.py b/y.py\nsimilarity index 100%\nrename from x.py\nrename to y.py\n"
    )
    report = changes_in(Event(3, "message", "agent", {"message": {"role": "assistant", "content": patch}}, "answer"))
    assert [file.heading for file in report.files] == [
        "modified my notes.md (+2 -1)",
        "deleted old.py (+0 -1)",
        "added a.png (binary)",
        "modified y.py (renamed from x.py)",
    ]
    assert report.summary == "4 files changed, +2 -2"
