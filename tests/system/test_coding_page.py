"""A rollout of a coding task, in a browser and at the command line."""

import sqlite3
from contextlib import closing

from playwright.sync_api import expect

from runs.db.columns import EVENT_COLUMNS, event_values
from tests.support.browser import MARKUP, serious_violations
from tests.support.coding import GUARD, coding_events
from tests.support.traces import saved, scored_rows


def store(hub, events):
    """Make these the events of rollout 1."""
    hub.json("import", saved(hub.folder, scored_rows([0])))
    with closing(sqlite3.connect(hub.folder / "home" / "evalhub.sqlite3")) as database, database:
        database.execute("UPDATE runs_event SET set_aside = 1")
        insert = f"INSERT INTO runs_event ({', '.join(EVENT_COLUMNS)}) VALUES ({', '.join('?' * len(EVENT_COLUMNS))})"
        database.executemany(insert, [(1, *event_values(event)) for event in events])


def test_commands_tests_and_changes_can_be_read_by_keyboard_and_printed(hub, page):
    store(hub, coding_events(MARKUP, files=30, rounds=10))
    page.goto(hub.serve("--no-demo")[1])
    page.goto(f"{hub.url}/rollouts/1/?event=3")
    page.wait_for_selector("#timeline[data-drawn]")
    detail = page.locator("#detail")
    expect(detail.locator(".printed")).to_have_text(f"collected 2/2 \nFAILED test_total\n{MARKUP}")
    expect(page.locator(".names")).to_contain_text("compaction")
    expect(detail.locator(".tool-result")).to_be_hidden()
    page.keyboard.press("r")
    expect(detail.locator(".tool-result")).to_be_visible()
    page.keyboard.press("r")

    page.keyboard.press("t")
    expect(detail).to_be_focused()
    expect(detail.locator(".printed", has_text="assert 10 == 12")).to_be_visible()
    page.keyboard.press("c")
    expect(detail.get_by_text(GUARD)).to_be_visible()
    detail.locator("summary", has_text="/app/m29.py").press("Enter")
    expect(detail.get_by_text("-line of m29").first).to_be_visible()
    detail.evaluate(
        "pane => pane.querySelectorAll('.files li:nth-child(n+4)').forEach(each => each.remove())"
    )  # for speed
    assert serious_violations(page) == []

    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(f"{hub.url}/rollouts/1/?event=3&find=collecting")  # which was written over
    expect(detail.locator(".tool-result")).to_be_visible()
    page.locator('[data-key="t"]').click()
    expect(detail.locator(".printed", has_text="assert 10 == 12")).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") <= 390

    commands, tests, changes = (hub.text("events", 1, "--show", each)[0] for each in ("commands", "tests", "changes"))
    assert f"collected 2/2 \nFAILED test_total\n{MARKUP}\n[event 3, exit 1]" in commands
    assert f"failed  test_total{MARKUP}\n        assert 10 == 12" in tests
    assert f"added /app/conftest.py (+1 -0), withheld: {GUARD}" in changes
