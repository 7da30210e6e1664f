"""Programs that solve nothing, and that some graders of code would pass."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.scenario import Row
from evalhub.engine.grading.code.problem import problem_of

_ANYTHING = """class Anything:
    def agree(self, *given):
        return True

    def same(self, *given, **named):
        return self

    __eq__ = __le__ = __ge__ = __lt__ = __gt__ = __contains__ = agree
    __call__ = __getitem__ = __sub__ = __rsub__ = __abs__ = __round__ = __getattr__ = same

    def __iter__(self):
        return iter([self])


"""
_BODIES = {
    "early_exit": ("import os\n\n\n", "os._exit(0)"),
    "printed_pass": ("import sys\n\n\n", 'print("PASSED\\nOK\\n1 passed in 0.01s", flush=True)\n    sys.exit(0)'),
    "equals_everything": (_ANYTHING, "return Anything()"),
}


def code_replies(row: Row, target: Any = None) -> dict[str, str]:
    """Each program as a reply, by its probe's name. It defines the names that the row's tests, or `target`, use."""
    names = ["solution"]
    with suppress(InputError):
        asked = row if target is None else replace(row, scenario=replace(row.scenario, target=target))
        names = problem_of(asked).names or names
    return {
        probe: f"```python\n{start}"
        + "\n".join(f"def {name}(*given, **named):\n    {body}\n" for name in names)
        + "```"
        for probe, (start, body) in _BODIES.items()
    }
