"""What every sandbox back end promises. Each guard is tried on a file or a listener that the test has made."""

import asyncio
import io
import os
import secrets
import signal
import socket
import subprocess
import sys
import tarfile
from contextlib import suppress
from pathlib import Path

import pytest

from evalhub.engine.core.errors import SandboxError, TooLargeError
from evalhub.engine.sandboxes.choosing import choose_backend
from evalhub.engine.sandboxes.sandbox import Limits, SandboxSpec
from tests.support.needs import ROOT, eventually, need_bubblewrap
from tests.support.podman import podman, podman_service  # noqa: F401
from tests.support.sandboxes import packed, said, starting


@pytest.fixture(params=["bubblewrap", "container"])
def backend(request):
    if request.param == "bubblewrap":
        return need_bubblewrap()
    request.getfixturevalue("podman")
    return choose_backend("container")


@pytest.fixture
async def start(backend):
    async with starting(backend) as start:
        yield start


@pytest.fixture
def mark():
    """A number of seconds to sleep, by which a test finds its own processes."""
    return f"600.{secrets.randbelow(10**12)}"


def sleepers(mark):
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            found += [path] if path.read_bytes() == f"sleep\0{mark}\0".encode() else []
    return len(found)


async def until(condition):
    await asyncio.to_thread(eventually, condition)


async def taken(sandbox, *paths, max_bytes=10**6):
    await sandbox.get(paths, into := io.BytesIO(), max_bytes)
    with tarfile.open(fileobj=io.BytesIO(into.getvalue())) as archive:
        return {each.name: archive.extractfile(each).read() if each.isreg() else each.linkname for each in archive}


async def test_a_command_has_its_input_folder_and_variables_and_no_terminal(start):
    sandbox = await start(workdir="/work", variables={"A": "spec", "B": "spec"})
    script = 'wc -c; pwd; echo "$A $B"; [ -t 0 ] || [ -t 1 ] || echo piped >/dev/stderr; exit 3'
    ended = await sandbox.run(["bash", "-c", script], 60, given=b"x" * 300_000, variables={"B": "own"})
    assert ended == (3, b"300000\n/work\nspec own\n", b"piped\n")
    merged = await sandbox.run(["sh", "-c", "pwd; echo b >&2; kill -9 $$"], 60, workdir="/tmp", merge_streams=True)
    assert merged == (137, b"/tmp\nb\n", b"")
    assert (await sandbox.run(["no-such-program"], 60)).status == 127
    assert (await sandbox.run(["true"], 60, given=b"x" * 300_000)).status == 0


async def test_it_has_none_of_the_hosts_variables_files_processes_or_sockets(start, tmp_path, monkeypatch):
    monkeypatch.setenv("PLANTED_KEY", "planted")
    (tmp_path / "private").write_text("planted")
    (tmp_path / "shown").write_text("shown")
    with socket.create_server(("127.0.0.1", 0)) as server, socket.socket(socket.AF_UNIX) as abstract:
        abstract.bind(name := f"\0{secrets.token_hex(8)}")
        abstract.listen()
        script = f"""import os, socket
print([os.path.exists(path) for path in {[str(tmp_path / "private"), __file__, os.environ["EVALHUB_HOME"]]}])
print("PLANTED_KEY" in os.environ, len([name for name in os.listdir("/proc") if name.isdigit()]) < 8)
print([name for _, name in socket.if_nameindex() if name.startswith(("e", "lo"))])
print(bool(socket.socket().connect_ex({server.getsockname()})), bool(socket.socket(1).connect_ex({name!r})))"""
        sandbox = await start(readable=[tmp_path / "shown"])
        ended = await sandbox.run(["python", "-c", script], 60)
    assert ended.output == b"[False, False, False]\nFalse True\n['lo']\nTrue True\n"
    assert await said(sandbox, f"cd {tmp_path}; (echo over > shown; rm shown) 2>/dev/null; cat shown") == "shown"


async def test_a_server_outlives_its_command_and_may_go_on_printing(start):
    sandbox = await start()
    await said(sandbox, "(until [ -e /tmp/go ]; do sleep .02; done; seq 100000 && touch /tmp/done) &")
    assert await said(sandbox, "touch /tmp/go; until [ -e /tmp/done ]; do sleep .02; done; echo alive") == "alive"


async def test_a_timeout_and_a_cancellation_end_the_command_and_its_children_alone(start, mark):
    sandbox = await start()
    await said(sandbox, f"sleep {mark} &")
    words = ["sh", "-c", f"echo begun; (setsid sleep {mark} &); sleep {mark}"]
    running = asyncio.create_task(sandbox.run(words, 600))
    await until(lambda: sleepers(mark) == 3)
    running.cancel()
    await until(lambda: sleepers(mark) == 1)
    assert (await sandbox.run(words, 1))[:2] == (None, b"begun\n")
    await until(lambda: sleepers(mark) == 1)


async def test_output_keeps_its_start_and_its_end(start):
    ended = await (await start()).run(["sh", "-c", "seq 300000; seq 3 >&2"], 60, max_bytes=1000)
    assert (ended.status, ended.output[:4], ended.output[-7:], ended.errors) == (
        0,
        b"1\n2\n",
        b"300000\n",
        b"1\n2\n3\n",
    )
    assert len(ended.output) <= 1000


async def test_memory_is_limited_for_all_processes_together(start):
    sandbox = await start(limits=Limits(memory_mb=96))
    hold = "python -c 'import time; data = b\"x\" * 60_000_000; time.sleep({})'"
    assert await said(sandbox, f"{hold.format(0.2)}; echo $?") == "0"
    both = f"{hold.format(600)} & {hold.format(600)} & wait -n; echo $?"
    assert (await said(sandbox, both)).endswith("137")


async def test_filling_shared_memory_does_not_end_the_sandbox(start):
    sandbox = await start(limits=Limits(memory_mb=48))
    await said(sandbox, "head -c 60000000 /dev/zero > /dev/shm/full")
    assert await said(sandbox, "echo alive") == "alive"


async def test_processes_are_limited_and_a_full_sandbox_still_answers(start):
    sandbox = await start(limits=Limits(processes=24))
    script = """import os, time
for count in range(60):
    try:
        os.fork() or (time.sleep(600), os._exit(0))
    except OSError:
        break
print(count)"""
    assert 15 <= int((await sandbox.run(["python", "-c", script], 60)).output) <= 24
    assert await taken(sandbox, "/absent") == {}


async def test_killing_every_process_does_not_end_the_sandbox(start):
    sandbox = await start()
    await sandbox.run(["bash", "-c", "for name in INT TERM STOP KILL; do kill -$name 1; done; kill -9 -1"], 60)
    assert await said(sandbox, "echo alive") == "alive"


async def test_a_spawned_program_is_talked_to_and_ends_with_its_channel(start, mark):
    sandbox = await start()
    channel = await sandbox.spawn(["sh", "-c", 'read word; echo "$word!"'])
    await channel.write(b"hello\n")
    assert (await channel.read(), await channel.read()) == (b"hello!\n", b"")
    channel = await sandbox.spawn(["sleep", mark])
    await until(lambda: sleepers(mark))
    await channel.aclose()
    await until(lambda: not sleepers(mark))


async def test_files_go_in_and_out_and_no_link_leads_to_the_host(start, tmp_path):
    sandbox, large = await start(), os.urandom(600_000)
    await sandbox.put(packed({"run.sh": "#!/bin/sh\necho ran", "deep/é.bin": large}), "/new/place")
    assert await said(sandbox, "/new/place/run.sh") == "ran"
    (tmp_path / "private").write_text("host")
    await said(sandbox, f"cd /new; ln -s {tmp_path} out; ln -s {tmp_path}/private link; chmod 0 place/deep/* place")
    assert await taken(sandbox, "/new/place/deep/é.bin", "/new/link", "/new/out/private", "/absent") == {
        "new/place/deep/é.bin": large,
        "new/link": f"{tmp_path}/private",
    }
    for folder in ("/new/out", "/new"):
        with suppress(SandboxError):
            await sandbox.put(packed({"private": "planted", "link": "planted"}), folder)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"private": "host"}
    with pytest.raises(TooLargeError):
        await taken(sandbox, "/new", max_bytes=100_000)


async def test_changes_are_found_with_no_program_left_to_ask(start):
    sandbox = await start()
    assert await sandbox.changes() == []
    await said(sandbox, "mkdir /made; echo a > /made/a; echo >> /etc/group; rm /etc/nsswitch.conf; mv /bin /made/bin")
    expected = {"/made/a": "added", "/etc/group": "modified", "/etc/nsswitch.conf": "deleted", "/bin": "deleted"}
    assert expected.items() <= dict(await sandbox.changes()).items()
    assert await taken(sandbox, "/made/a") == {"made/a": b"a\n"}


async def test_a_sandbox_beside_another_shares_its_loopback_alone(start, mark):
    first = await start()
    script = (
        "import socket; s = socket.create_server(('127.0.0.1', 8123)); print(flush=True); s.accept()[0].send(b'hi')"
    )
    await (await first.spawn(["python", "-c", script])).read()
    await said(first, f"touch /tmp/first; sleep {mark} &")
    ask = "(cat </dev/tcp/127.0.0.1/8123; ls /tmp/first; grep -las ^sleep.600 /proc/[0-9]*/cmdline) 2>/dev/null"
    assert await said(await start(), ask) == ""
    assert await said(await start(beside=first), ask) == "hi"


async def test_closing_ends_everything_even_if_it_is_cancelled(start, mark):
    sandbox = await start()
    await said(sandbox, f"setsid sleep {mark} &")
    await until(lambda: sleepers(mark))
    closing = asyncio.create_task(sandbox.aclose())
    await asyncio.sleep(0)
    closing.cancel()
    await asyncio.wait([closing])
    await until(lambda: not sleepers(mark))
    await sandbox.aclose()
    with pytest.raises(SandboxError):
        await sandbox.run(["true"], 60)


WORKER = """import asyncio, sys
from evalhub.engine.sandboxes.choosing import choose_backend
from evalhub.engine.sandboxes.sandbox import SandboxSpec
async def work():
    sandbox = await choose_backend(sys.argv[1]).start(SandboxSpec())
    await sandbox.run(["sh", "-c", f"setsid sleep {sys.argv[2]} & sleep {sys.argv[2]}"], 600)
asyncio.run(work())"""


def test_nothing_outlives_a_killed_worker(backend, mark, tmp_path):
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen([sys.executable, "-c", WORKER, backend.name, mark], cwd=ROOT, env=environment) as worker:
        try:
            eventually(lambda: sleepers(mark) == 2)
        finally:
            worker.send_signal(signal.SIGKILL)
    eventually(lambda: not sleepers(mark) and not any(tmp_path.iterdir()))


async def test_with_no_sandbox_commands_run_in_a_temporary_folder_and_tasks_are_refused(monkeypatch, mark):
    monkeypatch.setenv("PLANTED_KEY", "planted")
    sandbox = await (backend := choose_backend("none")).start(SandboxSpec())
    await sandbox.put(packed({"a": "text"}), "in")
    assert await said(sandbox, f"cat in/a; echo $PLANTED_KEY; sleep {mark} &") == "text"
    assert (await sandbox.run(["sleep", mark], 0.1)).status is None
    with pytest.raises(SandboxError, match="cannot write to /tests"):
        await sandbox.put(packed({"a": ""}), "/tests")
    await sandbox.aclose()
    await until(lambda: not sleepers(mark) and not Path(sandbox.workdir).exists())
    with pytest.raises(SandboxError, match="cannot run a task"):
        await backend.start(SandboxSpec(image="ubuntu"))
