"""Giving the tests an agent's work, less what the guards withhold, in a sandbox that the agent never touched."""

import asyncio
import io
import tarfile
from collections.abc import Mapping
from contextlib import AsyncExitStack
from dataclasses import dataclass
from fnmatch import fnmatch
from typing import NamedTuple

from evalhub.engine.core.errors import TooLargeError
from evalhub.engine.sandboxes.sandbox import Sandbox
from evalhub.engine.tasks import access, harness
from evalhub.engine.tasks.diffs import file_changes
from evalhub.engine.tasks.guards.guard import PLANTED, Withheld
from evalhub.engine.tasks.guards.scene import Scene
from evalhub.engine.tasks.guards.tampering import doubt_from
from evalhub.engine.tasks.guards.withholding import Key, sentences, withheld_in
from evalhub.engine.tasks.harness import AGENT_LOGS, ARTIFACTS, LOGS, TESTS, VERIFIER_LOGS
from evalhub.engine.tasks.snapshots import Layer, Snapshot, absolute, new_entry, outermost, put_layers, whole
from evalhub.engine.tasks.testing import BROKEN, TestRun, run_tests
from evalhub.engine.tasks.trial import Trial
from evalhub.engine.tasks.work import ADDED, DELETED, Work, work_in

LIBRARY_CACHE = "/etc/ld.so.cache"
_FOLDERS = {LOGS: 0o755, VERIFIER_LOGS: 0o777, AGENT_LOGS: 0o777, ARTIFACTS: 0o777, TESTS: 0o755}


class Needs(NamedTuple):
    """How far the guards must give way for a task's own solution to pass."""

    allowed: frozenset[Key] = frozenset()
    in_place: bool = False


async def verify(trial: Trial, needs: Needs) -> TestRun:
    """Run the present step's tests. Raises `SandboxError` if a sandbox fails, whoever is to blame."""
    async with AsyncExitStack() as stack:
        try:
            return await _Verification(trial, needs, stack).run()
        except TooLargeError:
            megabytes = trial.task.sandbox.limits.storage_mb
            return TestRun(trouble=BROKEN, fault=f"The changed files are over the task's {megabytes:,} MB of storage.")


def _folders(*paths: str) -> Layer:
    snapshot = Snapshot()
    snapshot.entries = {path: new_entry(tarfile.DIRTYPE, _FOLDERS[path]) for path in paths}
    return whole(snapshot)


@dataclass
class _Verification:
    trial: Trial
    needs: Needs
    stack: AsyncExitStack

    async def run(self) -> TestRun:
        trial, step = self.trial, self.trial.step
        for command in step.collect:
            await trial.sandbox.run(["bash", "-c", command.command], command.seconds, user=command.user)
        clean = await self._clean_sandbox()
        prepared = {path for each in (trial.prepared.files, *trial.later_files) for path in each.entries}
        work = await work_in(trial.sandbox, clean, prepared, trial.ignores, trial.max_bytes, self.stack)
        refs = trial.scrubbed.refs_in(work)
        scene = self._scene(work)
        withheld = await asyncio.to_thread(self._withheld, scene) if trial.is_guarded else {}
        reasons = {path: f"{each.reason}." for path, each in withheld.items()}
        changes = await asyncio.to_thread(file_changes, work, trial.sandbox.workdir, reasons)
        is_agents = self.needs.in_place or not trial.is_guarded
        if is_agents:
            await self._undo(work, withheld, clean)
        else:
            await self._apply(work, withheld, refs, clean)
        graded = trial.sandbox if is_agents else clean
        run = await self._test(await self._separate(graded) if step.verifier_sandbox else graded)
        if run.in_place and trial.number + 1 < len(trial.task.steps):
            await harness.try_script(graded, f"rm -rf {TESTS} {VERIFIER_LOGS}; mkdir -m 777 {VERIFIER_LOGS}")
        if run.is_full and trial.is_guarded:
            run.doubt = run.doubt or await asyncio.to_thread(doubt_from, scene, withheld, run.tests, self._instruction)
        run.changes, run.guards = changes, sentences(withheld, work)
        run.withheld = frozenset(each.key for each in withheld.values() if each.reason != PLANTED)
        return run

    async def _clean_sandbox(self) -> Sandbox:
        """A sandbox as the agent's was before it began, but for what was hidden from it."""
        trial = self.trial
        clean = await trial.backend.start(trial.filled(trial.task.sandbox), beside=trial.sandbox)
        self.stack.push_async_callback(clean.aclose)
        await harness.remove(clean, trial.prepared.deleted)
        await put_layers(clean, map(whole, (trial.prepared.files, *trial.later_files)))
        return clean

    @property
    def _instruction(self) -> str:
        return "\n".join(step.instruction for step in self.trial.task.steps[: self.trial.number + 1])

    def _scene(self, work: Work) -> Scene:
        trial = self.trial
        variables, tests = {**trial.sandbox.variables, **trial.step.verifier.variables}, trial.tests[trial.number]
        return Scene(work, trial.survey, trial.sandbox.workdir, variables, tests, trial.hidden, trial.has_downloaded)

    def _withheld(self, scene: Scene) -> dict[str, Withheld]:
        # With no solution to show what the task needs, only its instruction can.
        is_solvable = all(step.solution for step in self.trial.task.steps[: self.trial.number + 1])
        return withheld_in(scene, self.needs.allowed, "" if is_solvable else self._instruction)

    async def _apply(
        self, work: Work, withheld: Mapping[str, Withheld], refs: Mapping[str, bytes], clean: Sandbox
    ) -> None:
        rewritten = {path: each.instead for path, each in withheld.items() if each.instead is not None}
        given = {path: kind for path, kind in work.kinds.items() if path not in withheld and path != LIBRARY_CACHE}
        gone = [path for path, kind in given.items() if kind == DELETED or work.changes_type(path)]
        await harness.remove(clean, outermost([*gone, *rewritten, VERIFIER_LOGS]))
        written = [path for path, kind in given.items() if kind != DELETED]
        await put_layers(clean, [(work.after, {*written, *rewritten, *refs}, {**rewritten, **refs})])
        if LIBRARY_CACHE in work.kinds:  # the agent's own could lead any program to any library
            await harness.try_script(clean, "ldconfig")

    async def _undo(self, work: Work, withheld: Mapping[str, Withheld], clean: Sandbox) -> None:
        """Put the withheld paths of the agent's own sandbox back as they were, as far as that sandbox lets it."""
        trial = self.trial
        if not trial.is_guarded:
            return
        older = outermost([TESTS, *(path for path in withheld if work.kinds[path] != ADDED)])
        originals = await Snapshot.of(clean, older, trial.max_bytes, self.stack)
        rewritten = {path: each.instead for path, each in withheld.items() if each.instead is not None}
        added = [path for path in withheld if work.kinds[path] == ADDED or work.changes_type(path)]
        # The originals go first, since the removal may need one of them.
        await put_layers(trial.sandbox, [(originals, set(originals.entries).intersection(withheld) - {*added}, None)])
        await harness.remove(trial.sandbox, outermost([*added, TESTS, VERIFIER_LOGS]))
        await put_layers(trial.sandbox, [whole(originals), (work.after, rewritten, rewritten)])

    async def _separate(self, source: Sandbox) -> Sandbox:
        """The task's own sandbox for its verifier, with only the artifacts."""
        trial, step = self.trial, self.trial.step
        assert step.verifier_sandbox
        excluded = {absolute(each.source, source.workdir): each.exclude for each in step.artifacts}
        files = await Snapshot.of(source, outermost([ARTIFACTS, *excluded]), trial.max_bytes, self.stack)
        kept = [path for path in files.entries if not _is_excluded(path, excluded)]
        separate = await trial.backend.start(trial.filled(step.verifier_sandbox))
        self.stack.push_async_callback(separate.aclose)
        await put_layers(separate, [(files, kept, None)])
        await harness.remove(separate, [VERIFIER_LOGS])
        return separate

    async def _test(self, sandbox: Sandbox) -> TestRun:
        trial, step = self.trial, self.trial.step
        layers = [_folders(*_FOLDERS) if sandbox is not trial.sandbox else _folders(VERIFIER_LOGS, TESTS)]
        if not step.has_tests_in_image:
            layers.append(whole(Snapshot(io.BytesIO(await harness.data_of(step.tests)), TESTS)))
        await put_layers(sandbox, layers)
        variables = access.filled(step.verifier.variables, trial.options.pass_env)
        hosts = access.allowed_hosts(step.verifier.network, trial.options, is_trusted=True)
        run = await run_tests(sandbox, step.verifier, variables, hosts, trial.tests[trial.number], trial.is_guarded)
        run.in_place = sandbox is trial.sandbox
        return run


def _is_excluded(path: str, excluded: Mapping[str, tuple[str, ...]]) -> bool:
    """Whether a pattern matches any run of names in a path below its artifact, as tar's --exclude does."""
    for source, patterns in excluded.items():
        if path.startswith(f"{source}/"):
            inside = path.removeprefix(source) + "/"
            if any(fnmatch(inside, f"*/{pattern.removeprefix('./').strip('/')}/*") for pattern in patterns):
                return True
    return False
