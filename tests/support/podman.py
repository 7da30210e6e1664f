"""A podman service of the tests' own, with one tiny image that is made of this machine's programs.

Import the fixtures `podman_service` and `podman`. A test that asks for `podman` has DOCKER_HOST set to the service.
"""

import io
import os
import re
import shutil
import signal
import subprocess
import sys
import tarfile
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx2
import pytest

from evalhub.engine.sandboxes.containers.engine import Engine
from tests.support.needs import eventually, need

IMAGE = "localhost/tiny:latest"
PROGRAMS = """bash cat chmod chown cp cut dd env find grep head id ln ls md5sum mkdir mkfifo mv perl readlink rm rmdir
sed seq setsid sh sleep sort stat tail tee touch tr true false wc xargs yes"""
PERL_FILES = 'print join "\n", values %INC, @DynaLoader::dl_shared_objects'
PYTHON_FILES = """import os, socket, sys, time
print(*(getattr(module, name, None) or "" for module in sys.modules.values() for name in ("__file__", "__cached__")))"""
SETTINGS = {
    "CONTAINERS_CONF": """[containers]
default_ulimits = ["nofile=4096:4096", "nproc=4096:4096"]
[engine]
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "none"
lock_type = "file"
tmp_dir = "{0}/tmp"
""",
    "CONTAINERS_STORAGE_CONF": '[storage]\ndriver = "overlay"\ngraphroot = "{0}/storage"\nrunroot = "{0}/run"\n',
    # The tests name images only in these two, and no pull leaves the machine.
    "CONTAINERS_REGISTRIES_CONF": """[[registry]]
location = "localhost"
blocked = true
[[registry]]
prefix = "*.io"
blocked = true
""",
}


class Podman:
    def __init__(self, folder):
        self.address = f"unix://{folder}/podman.sock"
        self.api = httpx2.Client(transport=httpx2.HTTPTransport(uds=f"{folder}/podman.sock"), base_url="http://podman")

    def containers(self):
        return self.api.get("/containers/json", params={"all": 1}).raise_for_status().json()


def _printed(*words):
    return subprocess.run(words, capture_output=True, text=True).stdout


def _tiny_system():
    programs = {f"bin/{name}": need(shutil.which(name), name) for name in PROGRAMS.split()}
    needed = _printed("perl", "-MSocket=:DEFAULT", "-MErrno", "-Mstrict", "-e", PERL_FILES).split()
    # Python has only the modules that the tests' scripts import. It finds them from where it really is.
    python = os.path.realpath(sys.executable)
    needed += [python, *filter(os.path.exists, _printed(python, "-I", "-S", "-c", PYTHON_FILES).split())]
    needed += re.findall(r"(/\S+) \(0x", _printed("ldd", python, *programs.values()))
    texts = {"etc/passwd": b"root:x:0:0::/root:/bin/sh\nagent:x:1000:1000::/tmp:/bin/sh\n", "etc/motd": b"hello\n"}
    texts |= {"etc/group": b"root:x:0:\nagent:x:1000:\n", "opt/kept/one": b"1", "opt/kept/two": b"2"}
    texts |= {"etc/nsswitch.conf": b"passwd: files\n", "bin/python": f'#!/bin/sh\nexec {python} -B "$@"'.encode()}
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w", dereference=True) as tar:
        for name, mode in {"tmp": 0o1777, "root": 0o700}.items():
            folder = tarfile.TarInfo(name)
            folder.type, folder.mode = tarfile.DIRTYPE, mode
            tar.addfile(folder)
        for name, path in (programs | {path[1:]: path for path in needed}).items():
            tar.add(path, name)
        for name, text in texts.items():
            entry = tarfile.TarInfo(name)
            entry.size, entry.mode = len(text), 0o755 if name.startswith("bin/") else 0o644
            tar.addfile(entry, io.BytesIO(text))
    return packed.getvalue()


def processes_with(text):
    """The ids of this machine's processes whose command line has this text."""
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            found += [int(path.parent.name)] * (text.encode() in path.read_bytes().replace(b"\0", b" "))
    return found


@contextmanager
def serving():
    need(shutil.which("podman") and shutil.which("runc"), "podman and runc")
    folder = Path(tempfile.mkdtemp(prefix="podman"))  # podman refuses a path as long as pytest's
    for name, text in SETTINGS.items():
        (folder / name).write_text(text.format(folder))
    environment = os.environ | {name: str(folder / name) for name in SETTINGS}
    podman = Podman(folder)
    words = ["podman", "system", "service", "--time", "0", podman.address]
    service = subprocess.Popen(words, env=environment, cwd=folder, stderr=subprocess.DEVNULL)
    try:
        eventually(lambda: service.poll() is not None or not Engine(podman.address).problem())
        need(service.poll() is None, "a podman that can start here")
        words = ["podman", "import", "--quiet", "--change", "ENV FROM_IMAGE=yes", "-", IMAGE]
        subprocess.run(words, input=_tiny_system(), env=environment, check=True, capture_output=True)
        yield podman
    finally:
        service.kill()
        service.wait()
        subprocess.run(["podman", "rm", "--all", "--force", "--time", "0"], env=environment, capture_output=True)
        # podman keeps a monitor of each command for five minutes.
        for pid in processes_with(f"{folder}/storage/"):
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        subprocess.run(["umount", "--recursive", folder / "storage" / "overlay"], capture_output=True)
        shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture(scope="module")
def podman_service():
    with serving() as service:
        yield service


@pytest.fixture
def podman(podman_service, monkeypatch):
    monkeypatch.setenv("DOCKER_HOST", podman_service.address)
    monkeypatch.setenv("EVALHUB_SANDBOX_IMAGE", IMAGE)
    return podman_service
