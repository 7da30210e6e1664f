"""A program that was written for a release still works: its commands, flags, routes, fields and imports are there."""

import re

import pytest

from tests.released import surface
from tests.released.record import RECORDS, recorded
from tests.released.stories import COMMANDS, LOCAL_COMMANDS, ROUTES, Request
from tests.support.needs import ROOT

CHANGED_ON_PURPOSE = {
    r"GET /api/v1/leaderboard/: .*\.at_equal_cost\.budget may now be null": "and `budget` null",
    r"GET /api/v1/leaderboard/: .*\.ranking\[\]\.attempts may now be number": "`attempts` may be a fraction",
    r"(leaderboard 1 2|GET leaderboard/\S+): scaling\.at_equal_cost\.(budget|ranking\[\]|is_real).*": (
        "the strategies that cannot spend that much, or that little"
    ),
    r"GET leaderboard/\S+: \S+\.score\.stderr was number, and is null\|number": "No interval has zero width",
    r"GET rubrics/2/preview/: \S+(before|after|ranking_changed) was \w+, and is null": "Run stored previews again",
}
"""Patterns of the breaks that users gain from, each with the words that announce it in CHANGELOG.md."""


def assert_none(breaks):
    unannounced = [each for each in breaks if not any(re.fullmatch(known, each) for known in CHANGED_ON_PURPOSE)]
    assert not unannounced, "\n".join(["These would break a program that was written for the release:", *unannounced])


def test_each_break_that_is_let_through_has_its_upgrade_step():
    changelog = (ROOT / "CHANGELOG.md").read_text()
    assert [words for words in CHANGED_ON_PURPOSE.values() if words not in changelog] == []


def test_every_flag_and_argument_is_still_taken(release):
    assert_none(_command_breaks(recorded(release, "commands"), surface.commands()))


def _command_breaks(before, now):
    yield from (f"evalhub {command} is gone" for command in before.keys() - now.keys())
    for command in sorted(before.keys() & now.keys()):
        yield from (f"evalhub {command}: {name} is gone" for name in before[command].keys() - now[command].keys())
        for name, new in now[command].items():
            place, old = f"evalhub {command}: {name}", before[command].get(name)
            if new.get("required") and not (old or {}).get("required"):
                yield f"{place} is now required"
            if old is None:
                continue
            if old.get("takes_value") != new.get("takes_value"):
                yield f"{place} {'now takes a' if new.get('takes_value') else 'takes no'} value"
            if old.get("repeats") and not new.get("repeats"):
                yield f"{place} no longer repeats"
            if "choices" in new and (lost := set(old.get("choices", ["other text"])) - set(new["choices"])):
                yield f"{place} no longer takes {', '.join(sorted(lost))}"


def test_the_served_schema_has_every_route_with_its_parameters_and_fields(release, installation):
    assert_none(_schema_breaks(surface.routes(recorded(release, "schema")), surface.routes(installation.schema())))


def _schema_breaks(before, now):
    yield from (f"{route} is gone" for route in before.keys() - now.keys())
    for route in sorted(before.keys() & now.keys()):
        old_fields, new_fields = before[route], now[route]
        for path in sorted(old_fields.keys() | new_fields.keys()):
            place, old, new = f"{route}: {path.strip()}", old_fields.get(path), new_fields.get(path)
            is_sent, parent = not path[0].isdigit(), re.sub(r"(\[\]|\.[^. ]+|[^. ]+)$", "", path)
            if new is None:
                if parent not in old_fields or parent in new_fields:
                    yield f"{place} is gone"
            elif is_sent and new["required"] == {True} and not (old and True in old["required"]):
                if parent in old_fields or parent not in new_fields:
                    yield f"{place} is now required"
            elif old:
                yield from (f"{place} {each}" for each in (_narrowed if is_sent else _widened)(old, new, path))


def _beyond(types, allowed):
    allowed = allowed | ({"integer"} if "number" in allowed else set())
    return [] if "any" in allowed or "any" in types else sorted(types - allowed)


def _narrowed(old, new, path):
    """What a request could hold, and no longer may. Only JSON can hold a null."""
    if lost := _beyond(old["types"] - (set() if "json" in path else {"null"}), new["types"]):
        yield f"no longer takes {' or '.join(lost)}"
    if new["choices"] and (lost := old["choices"] - new["choices"]):
        yield f"no longer takes {', '.join(sorted(map(str, lost)))}"


def _widened(old, new, path):
    """What a reply could not hold, and now may."""
    if gained := _beyond(new["types"], old["types"]):
        yield f"may now be {' or '.join(gained)}"


@pytest.mark.parametrize("story", COMMANDS | LOCAL_COMMANDS)
def test_commands_print_the_same_fields(release, story, played_locally):
    assert_none(_answer_breaks(recorded(release, "command-answers").get(story, {}), played_locally(story)))


@pytest.mark.parametrize("story", ROUTES)
def test_routes_answer_with_the_same_fields(release, story, played):
    assert_none(_answer_breaks(recorded(release, "route-answers").get(story, {}), played(story, ROUTES[story])))


def _answer_breaks(before, outcomes):
    for step, old in before.items():
        new = surface.answer(outcomes[step])
        for name in ("status", "media_type"):
            if old[name] != new[name]:
                yield f"{step}: the {name} was {old[name]}, and is {new[name]}"
        for path, types in old["fields"].items():
            if path not in new["fields"]:
                yield f"{step}: {path} is gone"
            elif types != "null" and not set(new["fields"][path].split("|")) <= set(types.split("|")):
                yield f"{step}: {path} was {types}, and is {new['fields'][path]}"


def test_the_stories_still_have_what_was_recorded_and_ask_every_route(release):
    assert recorded(release, "command-answers").keys() <= (COMMANDS | LOCAL_COMMANDS).keys()
    answers, asked = recorded(release, "route-answers"), set()
    for name in answers:
        for step in (each for each in ROUTES[name] if isinstance(each, Request) and str(each) in answers[name]):
            method, path = re.sub(r"/\d+/", "/{}/", step.line.partition("?")[0]).split()
            asked.add(surface.route_name(method, path if path.startswith("/") else f"/api/v1/{path}"))
    assert surface.routes(recorded(release, "schema")).keys() - asked == set()


def test_every_documented_import_works(release):
    lines = (RECORDS / release / "imports.txt").read_text().splitlines()
    assert lines
    for line in lines:
        exec(line, {})
