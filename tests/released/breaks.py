"""Finds what would break a program that was written for a release, from its record and today's description."""

import re

from tests.released import surface

CHANGED_ON_PURPOSE = {
    r"GET /api/v1/leaderboard/: .*\.at_equal_cost\.budget may now be null": "and `budget` null",
    r"GET /api/v1/leaderboard/: .*\.ranking\[\]\.attempts may now be number": "`attempts` may be a fraction",
    r"(leaderboard 1 2|GET leaderboard/\S+): scaling\.at_equal_cost\.(budget|ranking\[\]|is_real).*": (
        "the strategies that cannot spend that much, or that little"
    ),
    r"GET leaderboard/\S+: \S+\.score\.stderr was number, and is null\|number": "No interval has zero width",
    r"GET rubrics/2/preview/: \S*(before|after|ranking_changed) was \w+, and is null": "Run stored previews again",
}
"""Patterns of the breaks that users gain from, each with the words that announce it in CHANGELOG.md."""
MISDESCRIBED = {
    "POST /api/v1/rewards/: 201 is gone",  # it answered 200
    "GET /api/v1/rubrics/{}/export/: 200 application/yaml may now be string",  # it answered with a file
}
"""Where a release's schema did not say what the release did."""


def assert_none(breaks):
    real = (each for each in breaks if each not in MISDESCRIBED)
    unannounced = [each for each in real if not any(re.fullmatch(known, each) for known in CHANGED_ON_PURPOSE)]
    assert not unannounced, "\n".join(["These would break a program that was written for the release:", *unannounced])


def command_breaks(before, now):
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


def schema_breaks(before, now):
    yield from (f"{route} is gone" for route in before.keys() - now.keys())
    for route in sorted(before.keys() & now.keys()):
        old_fields, new_fields = before[route], now[route]
        for path in sorted(old_fields.keys() | new_fields.keys()):
            place, old, new = f"{route}: {path.strip()}", old_fields.get(path), new_fields.get(path)
            is_sent, parent = not path[0].isdigit(), re.sub(r"(\[\]|\.[^. ]+|[^. ]+)$", "", path)
            if new is None:
                has_named_keys = path.endswith(".*") and any(each.startswith(path[:-1]) for each in new_fields)
                if (parent not in old_fields or parent in new_fields) and (is_sent or not has_named_keys):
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


def answer_breaks(before, outcomes):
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
