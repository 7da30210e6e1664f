"""Property tests try the same examples every time. EVALHUB_TEST_EXAMPLES=50 tries fifty times as many."""

import os
from copy import deepcopy

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

_PLAIN = st.sampled_from(
    [None, True, 0, -1, 1.5, 10**30, 1e308, float("nan"), "", " ", "x", "1", "\0", "\ud800", "{", "²"]
)
ODD_VALUES = st.one_of(
    _PLAIN, st.lists(_PLAIN, max_size=2), st.dictionaries(st.sampled_from(["", "type", "x"]), _PLAIN)
)


def seeded(examples):
    most = examples * int(os.environ.get("EVALHUB_TEST_EXAMPLES", "1"))
    return settings(
        derandomize=True, database=None, deadline=None, max_examples=most, suppress_health_check=list(HealthCheck)
    )


def _places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from _places(value[key])


@st.composite
def mutated(draw, document):
    """A sound JSON document, with a value or two swapped for odd ones."""
    document = deepcopy(document)
    for _ in range(draw(st.integers(1, 2))):
        holder, key = draw(st.sampled_from(list(_places(document))))
        holder[key] = draw(ODD_VALUES)
    return document


@st.composite
def damaged(draw, data):
    """With a stretch replaced by other bytes, which may cut it short."""
    start = draw(st.integers(0, len(data)))
    marks = st.sampled_from(
        [b'"', b"\n", b",", b"\t", b"\0", b"\xff", b"[", b"&a ", b"*a", b"!!", b": ", b"sep=", b"\r"]
    )
    end = start + draw(st.sampled_from([0, 1, 8, len(data)]))
    return data[:start] + b"".join(draw(st.lists(marks | st.binary(max_size=2), max_size=3))) + data[end:]
