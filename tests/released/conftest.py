"""These tests hold EvalHub to what its releases promised, and to the same results with and without `--server`."""

from contextlib import closing
from functools import cache

import pytest

from tests.released.installation import Installation
from tests.released.playing import play
from tests.released.record import RECORDS
from tests.released.stories import COMMANDS, LOCAL_COMMANDS, NEED_SANDBOX, NEED_TORCH
from tests.support.needs import need_bubblewrap, need_trainer


@pytest.fixture(scope="package")
def installation(tmp_path_factory):
    with closing(Installation(tmp_path_factory.mktemp("released"))) as made:
        yield made


@pytest.fixture(scope="package")
def played(installation):
    """Plays a story, and fails if a step of it ends with another status than it should."""

    def checked(name, steps, remote=False):
        if name in NEED_TORCH:
            need_trainer()
        if name in NEED_SANDBOX:
            need_bubblewrap()
        outcomes = play(installation, name, steps, remote)
        for step, outcome in outcomes.items():
            assert outcome["went_as_meant"], f"`{step}` ended with {outcome['status']}: {outcome['messages']}"
        return outcomes

    return checked


@pytest.fixture(scope="package")
def played_locally(played):
    """The outcomes of a story of commands, which is played once for all tests."""
    return cache(lambda name: played(name, (COMMANDS | LOCAL_COMMANDS)[name]))


@pytest.fixture(params=sorted(path.name for path in RECORDS.iterdir()))
def release(request):
    return request.param
