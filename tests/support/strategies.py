"""A scripted model whose independent attempts are told apart by their seeds."""

import re

ROWS = [{"id": name, "input": f"Task {name}.", "target": str(10 * n)} for n, name in enumerate("ABCD", 1)]
SEEDED = {"seed": 0, "temperature": 1, "grader": "numeric"}


def task_in(call):
    return re.search(r"Task (\w+)\.", str(call.body["messages"]))[1]


def drawn(otherwise=None, **attempts):
    """`attempts` has each task's replies, by draw. `otherwise` answers every other call."""

    def script(call):
        draw = call.body["seed"]
        return attempts[task_in(call)][draw] if draw < 1000 else otherwise(call)

    return script
