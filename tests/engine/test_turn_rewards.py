from evalhub.engine.core.events import AGENT, Event, Kind, Transcript
from evalhub.engine.core.messages import Message
from evalhub.engine.training.turns import TurnRules, turn_rewards


def test_a_call_that_repeats_an_earlier_one_with_the_same_result_earns_nothing():
    calls = [('{"a": 1, "b": 2}', "busy"), ('{"b":2,"a":1}', "busy"), ('{"a": 1, "b": 2}', "done"), ("{}", "busy")]
    events = []
    for arguments, result in calls:
        events.append(Event(len(events) + 1, Kind.MODEL_CALL, AGENT, {"message": Message("assistant").to_dict()}))
        events.append(Event(len(events) + 1, Kind.TOOL_CALL, AGENT, {"arguments": arguments, "result": result}))
    assert list(turn_rewards(Transcript(events), None, [], TurnRules()).values()) == [0.2, 0, 0.2, 0.2]
