"""Runs before Django reads its settings: a throwaway home, no real keys, and PostgreSQL if it is asked for."""

import atexit
import os
import shutil
import tempfile

import pytest

from tests.support.services import Postgres

for name in list(os.environ):
    is_ours = name.startswith("EVALHUB_") and not name.startswith("EVALHUB_TEST_")
    if is_ours or name.startswith(("OPENAI_", "ANTHROPIC_")) or name in ("DATABASE_URL", "REDIS_URL"):
        del os.environ[name]
os.environ["EVALHUB_HOME"] = tempfile.mkdtemp(prefix="evalhub-tests-")
os.environ |= {"EVALHUB_LOCAL_THREADS": "1", "OMP_NUM_THREADS": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
atexit.register(shutil.rmtree, os.environ["EVALHUB_HOME"], ignore_errors=True)


def pytest_addoption(parser):
    parser.addoption("--postgres", action="store_true", help="Run tests/app on a throwaway PostgreSQL server.")


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config, args):
    if "--postgres" in args and Postgres.binaries():
        server = Postgres()
        atexit.register(server.remove)
        os.environ["DATABASE_URL"] = server.new_database()
