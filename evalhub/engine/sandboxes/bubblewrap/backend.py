"""The bubblewrap back end."""

import asyncio
import io
import platform
import shutil
import sys

from evalhub.engine.core.errors import SandboxError
from evalhub.engine.core.programs import start_thread
from evalhub.engine.sandboxes.options import BackendName
from evalhub.engine.sandboxes.sandbox import Limits, Sandbox, SandboxSpec

PROBE = SandboxSpec(limits=Limits(memory_mb=256, processes=4))
"""Before Linux 5.14, all of a user's processes count towards a sandbox's limit, so no fork succeeds under this one."""
ALLOW_NAMESPACES = (
    "It needs Linux 5.14, and the right to make user namespaces. On Ubuntu 24.04, give /usr/bin/bwrap an AppArmor "
    "profile with that right. In Docker, start the container with --security-opt seccomp=unconfined --security-opt "
    "apparmor=unconfined --security-opt systempaths=unconfined. See docs/sandboxes.md."
)

_working: set[str] = set()
"""The programs that have passed the probe. A failure is not kept, since the user may mend it."""


class Bubblewrap:
    name: BackendName = "bubblewrap"

    def unavailable(self) -> str:
        if sys.platform != "linux":
            return "bubblewrap is for Linux only."
        if not (program := shutil.which("bwrap")):
            return "Install bubblewrap (apt install bubblewrap, or dnf install bubblewrap)."
        if program in _working:
            return ""
        # The other modules load only on Linux.
        from evalhub.engine.sandboxes.bubblewrap.launch import version_of
        from evalhub.engine.sandboxes.bubblewrap.seccomp import ARCHITECTURES

        if platform.machine() not in ARCHITECTURES:
            return f"EvalHub uses bubblewrap on {' and '.join(ARCHITECTURES)} only, and this is {platform.machine()}."
        if version_of(program) < (0, 6):
            return f"{program} is not bubblewrap 0.6 or later. Install a newer one."
        if not (reason := start_thread(asyncio.run, self._probe()).result()):
            _working.add(program)
        return reason

    async def start(self, spec: SandboxSpec, beside: Sandbox | None = None) -> Sandbox:
        from evalhub.engine.sandboxes.bubblewrap.sandbox import BubblewrapSandbox, absolute
        from evalhub.engine.sandboxes.bubblewrap.stand_in import stand_in_for

        if beside is not None and not isinstance(beside, BubblewrapSandbox):
            raise SandboxError(f"A bubblewrap sandbox cannot share the loopback of a {beside.backend} one.")
        stand_in = await stand_in_for(spec)
        sandbox = BubblewrapSandbox(spec, beside)
        try:
            sandbox.workdir = absolute(spec.workdir, "/tmp" if spec.read_only else stand_in.workdir)
            sandbox.variables = {**stand_in.variables, **spec.variables}
            sandbox.notes, sandbox.failed_steps = list(stand_in.notes), list(stand_in.failed_steps)
            if stand_in.files:
                await sandbox.arrange(absent=stand_in.deleted)
                await sandbox.put(io.BytesIO(stand_in.files))
            await sandbox.arrange(folders=[sandbox.workdir])
            await sandbox.remember()
        except BaseException:
            await sandbox.aclose()
            raise
        return sandbox

    async def _probe(self) -> str:
        try:
            sandbox = await self.start(PROBE)
            try:
                ended = await sandbox.run(["bash", "-c", "python -c '' && true"], 60, merge_streams=True)
            finally:
                await sandbox.aclose()
        except SandboxError as error:
            said = str(error).removeprefix("The sandbox has ended. ")
            return f"bubblewrap cannot make a sandbox here ({said}). {ALLOW_NAMESPACES}"
        if ended.status == 0:
            return ""
        return (
            f"bash and Python do not start in bubblewrap here ({ended.output.decode(errors='replace').strip()[-300:]})."
            " It needs Linux 5.14 and bash, and as root a Python that every user may read."
        )
