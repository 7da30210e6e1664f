"""Runs before Django reads its settings: a throwaway home, no real keys, and PostgreSQL if it is asked for."""

import atexit
import gc
import os
import shutil
import tempfile

import pytest

from tests.support.services import Postgres

_VENDORS = ("OPENAI_", "ANTHROPIC_", "AWS_", "AZURE_", "CLOUD_ML_", "GCLOUD_", "GEMINI_", "GOOGLE_")
for name in list(os.environ):
    is_ours = name.startswith("EVALHUB_") and not name.startswith("EVALHUB_TEST_")
    if is_ours or name.startswith(_VENDORS) or name in ("DATABASE_URL", "REDIS_URL"):
        del os.environ[name]
os.environ["EVALHUB_HOME"] = tempfile.mkdtemp(prefix="evalhub-tests-")
os.environ |= {"EVALHUB_LOCAL_THREADS": "1", "OMP_NUM_THREADS": "1"}
os.environ |= {"HF_HUB_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_UPDATE_CHECK": "1"}
# The clouds' libraries find no sign-in of the developer's, and ask no metadata server for one.
_SIGN_INS = ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "CLOUDSDK_CONFIG")
os.environ |= dict.fromkeys(_SIGN_INS, f"{os.environ['EVALHUB_HOME']}/absent")
os.environ |= {"AWS_EC2_METADATA_DISABLED": "true", "NO_GCE_CHECK": "true"}
os.environ["AZURE_TOKEN_CREDENTIALS"] = "EnvironmentCredential"
# No test meets the developer's own container engine. Those that need one start it.
os.environ["DOCKER_HOST"] = f"unix://{os.environ['EVALHUB_HOME']}/absent"
atexit.register(shutil.rmtree, os.environ["EVALHUB_HOME"], ignore_errors=True)


def pytest_addoption(parser):
    parser.addoption("--postgres", action="store_true", help="Run tests/app on a throwaway PostgreSQL server.")


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config, args):
    gc.set_threshold(500_000)  # until the tests are collected: loading leaves little garbage
    if "--postgres" in args and Postgres.binaries():
        server = Postgres()
        atexit.register(server.remove)
        os.environ["DATABASE_URL"] = server.new_database()
