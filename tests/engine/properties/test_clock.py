import math
from dataclasses import astuple

from hypothesis import given
from hypothesis import strategies as st

from evalhub.engine.worlds.simulation.reading import read_world
from evalhub.engine.worlds.simulation.spec import WorldSpec
from evalhub.engine.worlds.simulation.world import World
from tests.support.properties import seeded

DURATION = 100
# Sixty-fourths add up exactly, and are whole microseconds, which the log rounds to.
SECONDS = st.sampled_from([0, 1, 30, 50, DURATION]) | st.integers(0, 60 * 64).map(lambda count: count / 64)


@st.composite
def graphs(draw):
    """Events in any order, each of which waits for some earlier ones, and when each is due."""
    events, due = [], {"task": 0}
    for number in range(draw(st.integers(1, 7))):
        after, delay = sorted(draw(st.sets(st.sampled_from(list(due)), min_size=1, max_size=3))), draw(SECONDS)
        action = {"world": "Contacts.add_new_contact", "args": {"first_name": f"N{number}", "last_name": "L"}}
        events.append(action | {"id": f"e{number}", "after": after, "delay": delay})
        due[f"e{number}"] = max(due[id_] for id_ in after) + delay
    return draw(st.permutations(events)), due


@seeded(50)
@given(graphs(), st.lists(SECONDS, max_size=5))
def test_events_happen_when_due_and_in_order_however_time_is_let_pass(graph, waits):
    events, due = graph
    spec = WorldSpec.parse(read_world({"apps": ["Contacts"], "duration": DURATION, "events": events}, "Wait."))
    stepped, at_once = World(spec), World(spec)
    for wait in waits:
        until = stepped.now + wait
        stepped.advance(until)
        assert stepped.now == min(until, DURATION)
        assert stepped.times == {id_: time for id_, time in due.items() if time <= stepped.now}
    for world in (stepped, at_once):
        world.advance(math.inf)
    assert at_once.times == {id_: time for id_, time in due.items() if time <= DURATION}
    assert list(map(astuple, stepped.log)) == list(map(astuple, at_once.log))
    order, times = [action.step for action in at_once.log], [action.time for action in at_once.log]
    assert times == sorted(times)
    for event in events:
        assert event["id"] not in order or set(event["after"]) <= set(order[: order.index(event["id"])])
