"""A release's routes still have their parameters and fields, in the served schema and in what they answer."""

import re

import pytest

from tests.released import surface
from tests.released.breaks import CHANGED_ON_PURPOSE, answer_breaks, assert_none, schema_breaks
from tests.released.record import recorded
from tests.released.stories import ROUTES, Request
from tests.support.needs import ROOT


def test_the_served_schema_has_every_route_with_its_parameters_and_fields(release, installation):
    assert_none(schema_breaks(surface.routes(recorded(release, "schema")), surface.routes(installation.schema())))


@pytest.mark.parametrize("story", ROUTES)
def test_routes_answer_with_the_same_fields(release, story, played):
    assert_none(answer_breaks(recorded(release, "route-answers").get(story, {}), played(story, ROUTES[story])))


def test_the_stories_ask_every_recorded_route(release):
    answers, asked = recorded(release, "route-answers"), set()
    for name in answers:
        for step in (each for each in ROUTES[name] if isinstance(each, Request) and str(each) in answers[name]):
            method, path = re.sub(r"/\d+/", "/{}/", step.line.partition("?")[0]).split()
            asked.add(surface.route_name(method, path if path.startswith("/") else f"/api/v1/{path}"))
    assert surface.routes(recorded(release, "schema")).keys() - asked == set()


def test_each_break_that_is_let_through_has_its_upgrade_step():
    changelog = (ROOT / "CHANGELOG.md").read_text()
    assert [words for words in CHANGED_ON_PURPOSE.values() if words not in changelog] == []
