import json
import re
import socket
import stat
import subprocess
import sys
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
import yaml

from evalhub.engine.formats.traces.zstd import decompress
from tests.support.frozen import RELEASES, expected_of, lost_between
from tests.support.hub import Hub
from tests.support.needs import ROOT, eventually
from tests.support.services import free_port

LARGE = 2**21


def thawed(release, folder):
    hub = Hub(folder)
    (folder / "home").mkdir()
    (folder / "home" / "evalhub.sqlite3").write_bytes(decompress((release / "database.sqlite3.zst").read_bytes()))
    return hub


@pytest.mark.new_home
@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_a_frozen_sqlite_file_opens_whole_and_moves_to_postgresql(release, tmp_path, cluster):
    old, file = thawed(release, tmp_path / "old"), tmp_path / "move.backup"
    written = old.json("backup", file)["rows"]
    assert lost_between((release / "backup.zst").read_bytes(), file.read_bytes()) == set()
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert "already there" in old.text("backup", file, status=2)[1]
    assert cluster.json("restore", file) == {"rows": written, "paused": []}
    found = cluster.json("status")
    assert (found["database"]["engine"], found["broker"]["error"], found["workers"]) == ("PostgreSQL", None, [])


@pytest.fixture
def frozen(tmp_path):
    """It comes with a token, which spares starting a command to make one."""
    hub = thawed(RELEASES[-1], tmp_path)
    hub.token = expected_of(RELEASES[-1])["token"]
    yield hub
    hub.close()


def test_a_server_reports_its_worker_and_takes_large_bodies_from_its_users_alone(frozen):
    hub, server = frozen, frozen.start("serve", "--port", 0, "--no-demo")
    link = server.stdout.readline().split()[-1]
    hub.url = link.partition("/sign-in/")[0]
    address = urlsplit(hub.url)

    def sent(method, path, body=None, **headers):
        connection = HTTPConnection(address.netloc, timeout=60)
        connection.request(method, path, body, {name.replace("_", "-"): value for name, value in headers.items()})
        return connection.getresponse()

    for headers in ({}, {"Authorization": "Bearer evh_wrong"}, {"Cookie": "evalhub_session=wrongwrongwrong"}):
        response = sent("POST", "/api/v1/imports/", Content_Length=str(10**9), **headers)  # and no body is sent
        assert (response.status, json.load(response)["error"]["code"]) == (401, "unauthenticated")
    with socket.create_connection((address.hostname, address.port), 60) as endless:
        head = b"POST /sign-in/ HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n"
        endless.sendall(head + b"ffffff\r\n" + b" " * (2**20 - 7))
        assert endless.recv(12) == b"HTTP/1.1 401"
    body, kind = b"{}" + b" " * LARGE, "application/json"
    assert sent("POST", "/v1/traces", body, Authorization=f"Bearer {hub.token}", Content_Type=kind).status == 200
    cookie = re.search(r"evalhub_session=\w+", str(sent("GET", urlsplit(link).path).headers))[0]
    assert sent("GET", "/runs/", body, Cookie=cookie).status == 200

    eventually(lambda: hub.api("status/")["workers"])
    printed = hub.text("status", "--server", hub.url, "--token", hub.token)[0]
    assert re.search(rf"all is well.* {server.pid} +alive +0 .* default, grading, sandbox, gpu", printed, re.DOTALL)


def test_compose_gives_the_engines_socket_to_the_sandbox_worker_alone():
    services = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
    with_socket = [name for name, service in services.items() if "docker.sock" in str(service)]
    assert with_socket == ["sandbox-worker"]
    assert services["sandbox-worker"]["command"] == ["worker", "--queues", "sandbox"]
    assert "ports" not in services["sandbox-worker"]


def test_compose_has_no_default_secret_and_its_settings_pass_the_deployment_check(tmp_path):
    services = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
    variables = [pair for service in services.values() for pair in service.get("environment", {}).items()]
    secrets = [value for name, value in variables if re.search("PASSWORD|SECRET|KEY|DATABASE", name)]
    assert len(secrets) >= 7
    assert [value for value in secrets if not re.search(r"\$\{\w+:(\?|-\})", value)] == []  # required, or empty
    chosen = {"POSTGRES_PASSWORD": "0" * 32, "EVALHUB_SECRET_KEY": "0123456789abcdef" * 4}
    chosen["EVALHUB_URL"] = "https://evalhub.example.com"
    filled = {
        name: re.sub(r"\$\{(\w+):[?-][^}]*\}", lambda found: chosen.get(found[1], ""), value)
        for name, value in services["web"]["environment"].items()
    }
    filled["DATABASE_URL"] = filled["DATABASE_URL"].replace("@postgres/", f"@127.0.0.1:{free_port()}/")
    command = [sys.executable, ROOT / "manage.py", "check", "--deploy", "--fail-level", "DEBUG"]
    done = subprocess.run(command, env=Hub(tmp_path, **filled).environment, capture_output=True, text=True)
    assert "no issues" in done.stdout, done.stderr
