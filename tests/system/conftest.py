"""These tests start real processes: the command, the server, Celery workers, PostgreSQL, Redis and Chromium."""

import shutil
import signal
import sqlite3
from contextlib import closing
from importlib.util import find_spec

import pytest
from filelock import FileLock

from tests.support.forking import LAUNCHER, WITH_TORCH
from tests.support.hub import Hub
from tests.support.needs import need
from tests.support.scheduling import uses_torch
from tests.support.services import Postgres, Redis

# A shell's background job ignores SIGINT, and so would each process that a test starts and then interrupts.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def migrated(tmp_path_factory, worker_id):
    """An empty database to copy, which spares each test several seconds of migrations. One process makes it for all."""
    own = tmp_path_factory.getbasetemp()
    folder = (own if worker_id == "master" else own.parent) / "migrated"
    with FileLock(folder.with_suffix(".lock")):
        if not (path := folder / "evalhub.sqlite3").exists():
            Hub(folder).text("list")
            with closing(sqlite3.connect(made := folder / "home" / path.name)) as database:
                database.execute("PRAGMA wal_checkpoint(TRUNCATE)")  # or the tables are in the log, which is not copied
            shutil.copy(made, path)
    return path


@pytest.fixture
def launcher(request):
    return WITH_TORCH if uses_torch(request.node.nodeid) and find_spec("torch") else LAUNCHER


@pytest.fixture
def hub(request, tmp_path, migrated, launcher):
    installation = Hub(tmp_path)
    installation.launcher = launcher
    if not request.node.get_closest_marker("new_home"):
        installation.starting_from(migrated)
    yield installation
    installation.close()


@pytest.fixture(scope="session")
def postgres():
    need(Postgres.binaries(), "PostgreSQL's initdb")
    server = Postgres()
    yield server
    server.remove()


@pytest.fixture(scope="session")
def migrated_postgres(postgres, tmp_path_factory):
    """The URL of an empty database to copy."""
    url = postgres.new_database()
    Hub(tmp_path_factory.mktemp("migrated"), DATABASE_URL=url).text("list")
    return url


@pytest.fixture
def cluster(request, postgres, tmp_path, launcher):
    """An installation on PostgreSQL and Redis, with no worker yet."""
    need(shutil.which("redis-server"), "redis-server")
    redis = Redis(tmp_path)
    if request.node.get_closest_marker("new_home"):
        database = postgres.new_database()
    else:
        database = postgres.new_database(like=request.getfixturevalue("migrated_postgres"))
    installation = Hub(tmp_path / "cluster", DATABASE_URL=database, REDIS_URL=redis.url)
    installation.launcher = launcher
    yield installation
    installation.close()
    redis.stop()


@pytest.fixture(scope="module")
def chromium():
    from playwright.sync_api import sync_playwright

    names = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")  # the lightest first
    program = need(next(filter(None, map(shutil.which, names)), None), "Chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-quic"])
        yield browser
        browser.close()


@pytest.fixture
def page(chromium):
    """A browser tab. The test fails on a console error, a dialog, or a request to another host."""
    tab = chromium.new_page(viewport={"width": 1440, "height": 900})
    tab.set_default_timeout(60_000)
    problems = []
    tab.on("console", lambda message: message.type == "error" and problems.append(message.text))
    tab.on("pageerror", lambda error: problems.append(str(error)))
    tab.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
    tab.on("request", lambda sent: sent.url.startswith("http://127.0.0.1:") or problems.append(sent.url))
    yield tab
    tab.close()
    assert problems == []
