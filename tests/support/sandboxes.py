"""Short ways to start a sandbox and to use it."""

import io
import tarfile
from contextlib import AsyncExitStack, asynccontextmanager

from evalhub.engine.sandboxes.sandbox import SandboxSpec


@asynccontextmanager
async def starting(backend):
    """A function that starts a sandbox from a spec's fields. All are closed at the end."""
    async with AsyncExitStack() as stack:

        async def start(beside=None, **fields):
            sandbox = await backend.start(SandboxSpec(**fields), beside)
            stack.push_async_callback(sandbox.aclose)
            return sandbox

        yield start


async def said(sandbox, script):
    return (await sandbox.run(["bash", "-c", script], 60, merge_streams=True)).output.decode().strip()


def packed(files):
    """A tar file of these texts or bytes. Those that start with #! can be run."""
    with tarfile.open(fileobj=(into := io.BytesIO()), mode="w") as archive:
        for name, content in files.items():
            data, member = content.encode() if isinstance(content, str) else content, tarfile.TarInfo(name)
            member.size, member.mode = len(data), 0o755 if data.startswith(b"#!") else 0o644
            archive.addfile(member, io.BytesIO(data))
    into.seek(0)
    return into
