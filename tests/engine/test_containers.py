"""What is particular to the container back end, under a real podman."""

import asyncio
import io
import os
import secrets
import signal
import subprocess
import sys
import tarfile
from contextlib import asynccontextmanager
from pathlib import Path

import pytest

from evalhub.engine.core.archives import Archive
from evalhub.engine.core.errors import SandboxError, TooLargeError
from evalhub.engine.sandboxes.containers import lifetime
from evalhub.engine.sandboxes.containers.backend import Containers
from evalhub.engine.sandboxes.containers.engine import addresses
from evalhub.engine.sandboxes.forwarding import forwarded
from evalhub.engine.sandboxes.sandbox import Limits, SandboxSpec
from tests.support.needs import ROOT, eventually
from tests.support.podman import IMAGE, podman, podman_service, processes_with  # noqa: F401
from tests.support.sandboxes import packed

pytestmark = pytest.mark.usefixtures("podman")
# Root inside holds the first process's input open, and stops its reader.
CLING = "(exec 9>/proc/1/fd/0; kill -STOP -1; exec sleep {}) >/dev/null 2>&1"
WORKER = """
import asyncio, sys
from evalhub.engine.sandboxes.containers.backend import Containers
from evalhub.engine.sandboxes.sandbox import SandboxSpec

async def main():
    first = await Containers().start(SandboxSpec())
    second = await Containers().start(SandboxSpec(), first)
    await second.run(["bash", "-c", sys.stdin.read()], 600)

asyncio.run(main())
"""


@pytest.fixture
def service(request):
    return request.getfixturevalue("podman")


@asynccontextmanager
async def started(beside=None, **spec):
    sandbox = await Containers().start(SandboxSpec(**spec), beside)
    try:
        yield sandbox
    finally:
        await sandbox.aclose()


async def bash(sandbox, script, seconds=60, **options):
    status, output, _ = await sandbox.run(["bash", "-c", script], seconds, merge_streams=True, **options)
    return status, output.decode()


async def taken(sandbox, *paths, max_bytes=10**6):
    await sandbox.get(paths, into := io.BytesIO(), max_bytes)
    with tarfile.open(fileobj=io.BytesIO(into.getvalue())) as tar:
        return {each.name: tar.extractfile(each).read() if each.isreg() else each.linkname for each in tar}


def context(*lines):
    return Archive(packed({"Dockerfile": "\n".join([f"FROM {IMAGE}", *lines])}).getvalue())


@pytest.fixture
def own():
    """A number of seconds by which a test finds its own `sleep`. As $((N)), it matches no shell's command line."""
    return 10**6 + secrets.randbelow(10**9)


def parent_of(pid):
    return int(Path(f"/proc/{pid}/stat").read_text().split()[3])


def sleepers(seconds):
    return processes_with(f"sleep {seconds} ")


def test_engine_is_looked_for_at_docker_host_alone(monkeypatch, tmp_path):
    monkeypatch.setenv("DOCKER_HOST", absent := f"unix://{tmp_path}/absent")

    assert addresses() == [absent]
    assert Containers().unavailable().startswith(f"No container engine answers at {absent} (")


async def test_container_has_no_network_keys_or_privileges_and_cannot_write_to_a_mount(monkeypatch, tmp_path):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret")
    (shown := tmp_path / "shown").write_text("program\n")
    (tmp_path / "hidden").touch()

    async with started(readable=[shown], variables={"OWN": "1"}, workdir="/new", limits=Limits(cpus=512)) as box:
        script = f"echo $FROM_IMAGE $OWN $OPENAI_API_KEY $PWD; ls /sys/class/net {tmp_path}; cat {shown}; : >{shown}"
        status, said = await bash(box, f"grep -E 'NoNewPrivs|CapBnd' /proc/self/status; {script}")
        as_agent = await bash(box, "id -u; touch /etc/motd 2>/dev/null", user="agent")
        with pytest.raises(SandboxError, match='as the user "stranger"'):
            await bash(box, "true", user="stranger")
        assert await box.changes() == []

    words = said.split()
    assert int(words[1], 16) & sum(1 << bit for bit in (12, 13, 16, 19, 21, 27)) == 0  # from NET_ADMIN to MKNOD
    assert words[2:12] == [
        "NoNewPrivs:",
        "1",
        "yes",
        "1",
        "/new",
        "/sys/class/net:",
        "lo",
        f"{tmp_path}:",
        "shown",
        "program",
    ]
    assert (status, "Read-only" in said, as_agent) == (1, True, (1, "1000\n"))


async def test_limits_fail_the_command_and_leave_the_sandbox_usable():
    async with started(limits=Limits(processes=40, storage_mb=1)) as box:
        large = await bash(box, "head -c 2000000 /dev/zero >/tmp/large; wc -c </tmp/large")
        forks = "for (1..60) { $pid = fork // last; $pid or sleep 60, exit } sleep 60"
        crowded = await box.run(["perl", "-e", forks], 0.5)
        long = await box.run(["true", "x" * 200_000], 60)

        assert (large[1].split()[-1], crowded.status, long.status) == ("1048576", None, 126)
        assert await bash(box, "echo usable") == (0, "usable\n")


async def test_sandbox_beside_another_shares_its_forwarded_port_and_no_files(service):
    async def greet(reader, writer):
        writer.write(b"hello " + await reader.readline())

    async with started() as first, forwarded(first, greet) as port:
        await bash(first, "touch /tmp/own")
        second = await Containers().start(SandboxSpec(), first)
        said = await bash(second, f"exec 7<>/dev/tcp/127.0.0.1/{port}; echo there >&7; cat <&7; ls /tmp")

    assert (said, service.containers()) == ((0, "hello there\n"), [])


async def test_files_are_listed_and_taken_as_they_are_without_following_links():
    script = """mkdir -p /a/d; printf 1 >/a/d/f; ln /a/d/f /a/hard; ln -s d /a/soft; ln -s none /a/loose
    printf 2 >'/a/[id]'; rm -r /opt/kept; mkdir /opt/kept; printf 1 >/opt/kept/one
    chmod 755 /root; touch /tmp/x; rm /tmp/x; touch -c /usr/lib"""

    async with started() as box:
        await bash(box, script)
        changes = dict(await box.changes())
        each = [await taken(box, path) for path in ("/a/soft", "/a/soft/f", "/absent")]
        together = await taken(box, "/a/hard", "/a/[id]", "/a/loose")
        with pytest.raises(TooLargeError):
            await taken(box, "/bin", max_bytes=10_000)
        await bash(box, "rm /etc/motd; mkdir /etc/motd; touch /etc/motd/now")
        later = dict(await box.changes())

    added = dict.fromkeys(["/a", "/a/[id]", "/a/d", "/a/d/f", "/a/hard", "/a/loose", "/a/soft"], "added")
    expected = added | {"/opt/kept/two": "deleted", "/root": "modified"}
    assert changes == expected | {"/opt": "modified"}
    assert later == expected | {"/etc/motd": "modified", "/etc/motd/now": "added"}
    assert each == [{"a/soft": "d"}, {}, {}]
    assert together == {"a/hard": b"1", "a/[id]": b"2", "a/loose": "none"}


async def test_put_makes_its_folder_and_keeps_owners_and_modes():
    folder, file = tarfile.TarInfo("opt"), tarfile.TarInfo("run.sh")
    folder.type, folder.mode, file.mode, file.uid, file.mtime = tarfile.DIRTYPE, 0o710, 0o750, 1000, 86400

    async with started() as box:
        await box.put(io.BytesIO(folder.tobuf() + bytes(1024)))
        await box.put(io.BytesIO(file.tobuf() + bytes(1024)), "/new/deep")
        said = await bash(box, "stat -c '%a %u %Y' /opt /new/deep/run.sh")

    assert said == (0, "710 0 0\n750 1000 86400\n")


async def test_image_that_cannot_be_pulled_is_built_once_and_keeps_its_settings(service):
    entrypoint = r'ENTRYPOINT ["sh", "-c", "id -u >/tmp/started; exec \"$@\"", "sh"]'
    built = context("WORKDIR /opt/kept", "VOLUME /opt/kept", "USER agent", entrypoint)
    spec = SandboxSpec(image="localhost/absent:1", context=built)

    boxes = await asyncio.gather(Containers().start(spec), Containers().start(spec))
    try:
        said = await bash(boxes[0], "cat /tmp/started; id -un; pwd")
        await bash(boxes[0], "rm one; echo 3 >three", user="root")
        changes = dict(await boxes[0].changes())
    finally:
        await asyncio.gather(*(box.aclose() for box in boxes))

    assert said == (0, "1000\nagent\n/opt/kept\n")
    assert (changes["/opt/kept/one"], changes["/opt/kept/three"], "/opt/kept/two" in changes) == (
        "deleted",
        "added",
        False,
    )
    assert all("localhost/absent:1 could not be pulled" in box.notes[0] for box in boxes)
    assert service.api.get("/volumes").json()["Volumes"] == []


async def test_entrypoint_that_is_a_shell_does_not_break_the_start():
    async with started(context=context('ENTRYPOINT ["bash"]')) as box:
        assert (await bash(box, "echo up"), box.notes) == ((0, "up\n"), [])


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        (SandboxSpec(image="localhost/absent:2"), "localhost/absent:2 could not be pulled"),
        (SandboxSpec(image="../containers/x"), "should name an image"),
        (SandboxSpec(context=context("COPY unheard-of /")), "(?s)could not be built.*unheard-of"),
    ],
)
async def test_image_that_cannot_be_had_is_an_error_that_says_why(spec, message):
    with pytest.raises(SandboxError, match=message):
        await Containers().start(spec)


async def test_build_step_that_podman_kills_is_run_again_and_one_that_is_given_up_is_killed(own):
    building = asyncio.create_task(Containers().start(SandboxSpec(context=context(f"RUN exec sleep $(({own}))"))))
    [first] = await asyncio.to_thread(eventually, lambda: sleepers(own))
    runtime = parent_of(first)
    assert runtime in processes_with("buildah-oci-runtime")

    os.kill(runtime, signal.SIGKILL)
    await asyncio.to_thread(eventually, lambda: set(sleepers(own)) - {first} or building.done())
    assert building.cancel()

    await asyncio.to_thread(eventually, lambda: not sleepers(own))


async def test_start_that_is_cancelled_leaves_nothing(service):
    for pause in (0.01, 0.03, 0.1):
        starting = asyncio.create_task(Containers().start(SandboxSpec()))
        await asyncio.sleep(pause)
        if not starting.cancel():
            await starting.result().aclose()
        await asyncio.wait([starting])

        assert service.containers() == []


def worker_running(script):
    worker = subprocess.Popen([sys.executable, "-c", WORKER], stdin=subprocess.PIPE, cwd=ROOT, start_new_session=True)
    worker.stdin.write(script.encode())
    worker.stdin.close()
    return worker


def kill(worker, *others):
    for pid in others:
        os.kill(pid, signal.SIGKILL)
    os.killpg(worker.pid, signal.SIGKILL)
    worker.wait()


def watchdogs(service):
    return processes_with(f"{lifetime.__name__} {service.address}")


def test_killed_worker_leaves_no_container_though_a_command_clings_on(service, own):
    worker = worker_running(CLING.format(f"$(({own}))"))
    eventually(lambda: sleepers(own))

    kill(worker)

    eventually(lambda: not service.containers() and not sleepers(own) and not watchdogs(service))


def test_commands_end_when_the_worker_is_killed_with_its_watchdogs_and_the_rest_is_swept(service, own, monkeypatch):
    worker = worker_running(f"exec sleep $(({own}))")
    eventually(lambda: sleepers(own))
    labels = service.containers()[0]["Labels"]
    service.api.post("/containers/create", json={"Image": IMAGE, "Cmd": ["true"], "Labels": labels}).raise_for_status()
    others = service.api.post("/containers/create", json={"Image": IMAGE, "Cmd": ["true"]}).json()["Id"]

    kill(worker, *watchdogs(service))

    eventually(lambda: not sleepers(own) and all(each["State"] != "running" for each in service.containers()))
    monkeypatch.setattr(lifetime, "_swept", set())
    asyncio.run(lifetime.sweep(lifetime.Engine(service.address)))
    assert [each["Id"] for each in service.containers()] == [others]
    service.api.delete(f"/containers/{others}")
