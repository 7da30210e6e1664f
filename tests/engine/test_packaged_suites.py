"""Runs pair on scenarios' hashes, so a packaged suite must keep those that it was released with."""

import pytest

from evalhub.engine.core.text import digest
from evalhub.examples import read_named

RELEASED = {
    "starter": "c430ebed4a1cd084",
    "worlds": "66b51999338088d9",
    "worlds:7": "3b8a7e8f02a508ed",
    "words": "2e6756b786f0bc24",
    "grid": "d8e44d8b25cc1b9c",
}


@pytest.mark.parametrize("name", RELEASED)
def test_a_packaged_suite_has_the_scenarios_of_release_0_1_0(name):
    assert digest([row.scenario.digest for row in read_named(name).rows])[:16] == RELEASED[name]
