"""What is particular to bubblewrap: the host's system and Python, the supervisor, and standing in for an image."""

import asyncio
import errno
import os
import sys
from pathlib import Path

import pytest

from evalhub.engine.core.archives import Archive
from evalhub.engine.core.errors import NoSandboxError, SandboxError
from evalhub.engine.core.programs import in_thread
from evalhub.engine.sandboxes.bubblewrap import launch
from evalhub.engine.sandboxes.choosing import choose_backend
from evalhub.engine.sandboxes.sandbox import Limits
from tests.support.needs import need_bubblewrap
from tests.support.sandboxes import packed, said, starting


@pytest.fixture
async def start():
    async with starting(need_bubblewrap()) as start:
        yield start


@pytest.fixture(params=["as installed", "as with 0.6"])
def any_version(request, monkeypatch):
    if request.param == "as with 0.6":
        monkeypatch.setattr(launch, "version_of", lambda program: (0, 6))


def shared_folders():
    return sorted(each for each in Path("/usr/share").iterdir() if not each.is_symlink() and any(each.glob("*")))


def context(dockerfile, **files):
    return Archive(packed({"Dockerfile": dockerfile, **files}).getvalue())


async def test_python_has_evalhubs_packages_and_room_for_more(start):
    script = "import site, sys, pluggy; print(sys.version); open(site.getsitepackages()[0] + '/mine.py', 'w')"
    assert await said(await start(), f'python3 -c "{script}" && python -c "import mine"') == sys.version


async def test_commands_have_no_privileges_and_cannot_reach_the_supervisor(start, any_version):
    sandbox = await start()
    status = await said(sandbox, "grep -hE '^(Cap|NoNewPrivs)' /proc/self/status /proc/1/status | sort -u")
    assert status.split()[1::2] == ["0" * 16] * 5 + ["1"]
    script = """import ctypes, os, resource
libc = ctypes.CDLL(None, use_errno=True)
print(libc.unshare(0x10000000), ctypes.get_errno(), os.listdir("/proc/self/fd"))
for attempt in (lambda: open("/proc/1/mem"), lambda: open("/proc/1/fd/0"), lambda: resource.prlimit(1, 7, (9, 9))):
    try:
        attempt()
    except PermissionError:
        print("refused")
print([os.access(path, os.W_OK) for path in ("/proc/sys/kernel/hostname", "/usr/bin", os.__file__, "/dev", "/etc")])"""
    assert (await sandbox.run(["python", "-c", script], 60)).output.decode().splitlines() == [
        f"-1 {errno.EPERM} ['0', '1', '2', '3']",
        *["refused"] * 3,
        "[False, False, False, False, True]",
    ]
    assert await said(sandbox, "awk '$1 == 0 {print $2}' /proc/self/uid_map") != "0"


@pytest.mark.parametrize("read_only", [False, True])
async def test_storage_is_limited(start, any_version, read_only):
    sandbox = await start(limits=Limits(storage_mb=2), read_only=read_only)
    for place in ("/tmp", "/dev/shm"):
        assert "No space left" in await said(sandbox, f"head -c 3M /dev/zero > {place}/large")
    assert ("/tmp/large", "added") in await sandbox.changes()
    with pytest.raises(SandboxError, match=r"No space left.*/tmp/more"):
        await sandbox.put(packed({"more": bytes(1_000_000)}), "/tmp")
    assert ("Read-only" in await said(sandbox, "mv /opt /moved")) == read_only


async def test_a_command_that_locks_the_root_breaks_only_later_commands(start):
    sandbox = await start()
    await said(sandbox, "echo kept > /app/a; chmod 0 /")
    assert ((await sandbox.run(["true"], 60)).status, await sandbox.changes()) == (126, [("/app/a", "added")])


async def test_the_users_folders_are_hidden_under_a_mounted_one(start, tmp_path, monkeypatch):
    system = shared_folders()
    for name in ("shown", "data/key"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch(0o600)
    monkeypatch.setenv("EVALHUB_HOME", str(tmp_path / "data"))
    monkeypatch.setenv("HOME", str(system[0]))
    monkeypatch.chdir(system[1])
    sandbox = await start(readable=[tmp_path])
    assert await said(sandbox, f"find {tmp_path} {system[0]} {system[1]} ! -type d -readable") == f"{tmp_path}/shown"
    assert "Read-only" in await said(sandbox, f"touch {tmp_path}/new")


async def test_a_sandbox_outlives_the_thread_that_started_it_and_a_cancelled_start_leaves_nothing(start):
    sandbox = await in_thread(asyncio.run, start())
    starting = asyncio.create_task(start())
    await asyncio.sleep(0)
    starting.cancel()
    await asyncio.wait([starting])
    assert await said(sandbox, "sleep .1; echo alive") == "alive"
    await sandbox.aclose()
    children = "".join(path.read_text() for path in Path("/proc/self/task").glob("*/children"))  # noqa: ASYNC240
    assert "bwrap\n" not in [Path(f"/proc/{pid}/comm").read_text() for pid in children.split()]  # noqa: ASYNC240


def test_a_machine_that_forbids_namespaces_is_told_what_to_change(tmp_path, monkeypatch):
    refusal = "bwrap: setting up uid map: Permission denied"
    (tmp_path / "bwrap").write_text(f'#!/bin/sh\n[ "$1" = --version ] && echo bubblewrap 0.9.0 || echo {refusal}')
    (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    with pytest.raises(NoSandboxError, match=f"{refusal}.*AppArmor.*seccomp=unconfined"):
        choose_backend("bubblewrap")


DOCKERFILE = r"""ARG BASE=python:3.13-slim
FROM ${BASE} AS first
ENV GREETING="hello there" PATH=/srv/bin:/usr/bin:/bin
FROM first
ARG NAME=world
env OLD two  words
ENV BOTH="$GREETING, ${NAME}" OTHER=${UNSET:-'$1'}
WORKDIR /usr/src
WORKDIR app
COPY a.txt folder ./
COPY --chmod=755 a.txt /srv/bin/renamed
COPY *.txt /srv
ADD more.tar unpacked/
RUN echo $NAME > made && \
    # a comment in between
    rm /etc/group && cat /proc/sys/kernel/random/uuid > once
RUN <<END
echo from heredoc > script
END
COPY <<END written
$NAME
END
RUN ["sh", "-c", "echo no such package; exit 100"]
COPY a.txt /usr/bin/
CMD ["bash"]
"""


async def test_a_dockerfile_is_followed_once_and_its_failed_steps_are_named(start):
    files = {"a.txt": "a\n", "folder/b/c": "c\n", "more.tar": packed({"d": "d\n"}).getvalue()}
    spec = {"context": context(DOCKERFILE.replace("\n", "\r\n"), **files), "variables": {"GREETING": "own"}}
    sandbox, twin = await asyncio.gather(start(**spec), start(**spec))
    assert (sandbox.workdir, sandbox.is_stand_in, await sandbox.changes()) == ("/usr/src/app", True, [])
    variables = [sandbox.variables.get(name) for name in ("GREETING", "OLD", "BOTH", "OTHER", "NAME")]
    assert variables == ["own", "two  words", "hello there, world", "$1", None]
    shown = await said(sandbox, "cat a.txt b/c $(type -p renamed) /srv/a.txt unpacked/d made script written")
    assert shown.splitlines() == ["a", "c", "a", "a", "d", "world", "from heredoc", "world"]
    assert await said(sandbox, "[ ! -e /etc/group ] && python -c '' && cat once") == await said(twin, "cat once")
    assert sandbox.failed_steps == ['RUN ["sh", "-c", "echo no such package; exit 100"]', "COPY a.txt /usr/bin/"]
    assert ("python:3.13-slim" in sandbox.notes[0], "no such package" in sandbox.notes[1]) == (True, True)
    await said(sandbox, "cp -p a.txt /tmp; echo b > a.txt; touch -r /tmp/a.txt a.txt made; rm -r b /tmp/a.txt")
    changes = [(path.removeprefix("/usr/src/app/"), kind) for path, kind in await sandbox.changes()]
    assert changes == [("a.txt", "modified"), ("b", "deleted"), ("b/c", "deleted")]


async def test_an_image_with_more_than_a_system_is_a_failed_step(start):
    plain, other = await start(image="ubuntu:24.04"), await start(image="maker/task:1")
    assert (plain.workdir, plain.failed_steps, other.failed_steps) == ("/app", [], ["FROM maker/task:1"])
    with pytest.raises(SandboxError, match=r'user "agent".*--sandbox container'):
        await plain.run(["true"], 60, user="agent")


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("USER agent", 'USER asks for the user "agent".*--sandbox container'),
        ("COPY --from=builder /a /a", "COPY --from.*--sandbox container"),
        ("ADD https://files.invalid/a /a", "ADD of the address.*--sandbox container"),
        ("RUN --mount=type=secret,id=a true", "RUN --mount=type=secret.*--sandbox container"),
        ("COPY ../absent /a", 'no "../absent" to copy'),
    ],
)
async def test_what_cannot_be_honoured_is_refused_by_name(start, line, named):
    with pytest.raises(SandboxError, match=f"line 2: .*{named}"):
        await start(context=context(f"FROM ubuntu\n{line}\n"))
