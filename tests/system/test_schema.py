import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.hub import Hub
from tests.support.needs import ROOT, eventually
from tests.support.services import free_port
from tests.support.traces import FIXTURES

PROGRAMS = Path(sys.executable).parent


@pytest.mark.parametrize("installation", ["hub", "cluster"])
def test_schemathesis_finds_no_server_error_and_no_reply_outside_the_schema(request, installation):
    hub = request.getfixturevalue(installation)
    hub.json("import", FIXTURES / "bundles", *FIXTURES.glob("inspect/*.eval"))
    token, port = hub.json("token", "create", "tests")["token"], free_port()
    # The web application alone: with no worker, the runs that it is asked to start call nobody.
    server = Hub(hub.folder, PROGRAMS / "waitress-serve", **hub.environment)
    process = server.start(f"--listen=127.0.0.1:{port}", "evalhub.wsgi:application", log=True)
    server.url, server.token = f"http://127.0.0.1:{port}", token
    try:
        eventually(lambda: process.poll() is not None or server.answers())
        fuzzing = subprocess.run(
            [
                *(PROGRAMS / "schemathesis", "run", ROOT / "docs" / "openapi.yaml", "--url", server.url),
                *("--header", f"Authorization: Bearer {token}", "--max-examples", "6", "--generation-deterministic"),
                *("--checks", "not_a_server_error,status_code_conformance,response_schema_conformance"),
                *("--phases", "fuzzing", "--exclude-path-regex", r"/wait/|/tokens/\{id\}"),
            ],
            cwd=hub.folder,
            capture_output=True,
            text=True,
        )
    finally:
        server.close()
    assert fuzzing.returncode == 0, fuzzing.stdout[-6000:] + (hub.folder / "log").read_text()[-6000:]
