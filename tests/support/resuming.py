"""A scenario that takes as many steps as its scripted model likes."""

from tests.support.scripted import calling

LOOKING = [{"input": "Look until you know.", "target": "done", "tools": [{"name": "look", "result": "Not yet."}]}]


def step_of(call):
    """How many replies its conversation has had."""
    return sum(message["role"] == "assistant" for message in call.body["messages"])


def looking(steps, answer="done"):
    """A model that calls `look`, and answers at its last step."""
    return lambda call: calling("look", "{}") if step_of(call) < steps - 1 and call.body.get("tools") else answer
