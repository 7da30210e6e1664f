import gc
import os

import pytest

from evalhub.engine.providers import client
from tests.support.forking import share_certificates
from tests.support.scheduling import ByFileAndTorch
from tests.support.scripted import ScriptedModel


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than there are cores, since tests spend part of their time waiting."""
    return min(os.cpu_count() + 1, 8)


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_make_scheduler(config, log):
    return ByFileAndTorch(config, log) if config.getoption("dist") == "loadfile" else None


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """Put the folders with the slowest files first, so that no process is left with one of those at the end."""
    items.sort(key=lambda item: item.path.parent.name not in ("released", "system", "training"))


def pytest_collection_finish():
    share_certificates()
    gc.freeze()  # what the test modules have loaded stays, so the collector need not walk it again and again
    gc.set_threshold(20_000)


@pytest.fixture
def model():
    server = ScriptedModel()
    yield server
    server.close()


@pytest.fixture
def judge():
    server = ScriptedModel()
    yield server
    server.close()


@pytest.fixture
def setenv(monkeypatch):
    def set_all(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)

    return set_all


@pytest.fixture(autouse=True)
def short_backoff(monkeypatch):
    monkeypatch.setattr(client, "FIRST_BACKOFF", 0.01)
