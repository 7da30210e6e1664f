"""What a task's commands are given from outside: variables, and the network."""

import os
import re
from collections.abc import AsyncIterator, Collection, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.programs import restricted_environment
from evalhub.engine.sandboxes.egress import Egress, egress
from evalhub.engine.sandboxes.forwarding import NoForwarderError
from evalhub.engine.sandboxes.sandbox import Sandbox
from evalhub.engine.tasks.spec import Network, TaskSpec
from evalhub.engine.worlds.options import WorldOptions

NEEDS_ISOLATION = (
    "A task writes to folders such as /tests, so it cannot be run with --sandbox none. "
    "Install bubblewrap (apt install bubblewrap), or start Docker or podman, and leave that flag out."
)
_REFERENCE = re.compile(r"\$\{(\w+)(?::-([^}]*))?\}")


def filled(variables: Mapping[str, str], passed: Collection[str]) -> dict[str, str]:
    """A task's variables, with each ${VAR} taken from those that the user has passed, or else from its default."""
    values = _values(passed)

    def value(found: re.Match[str]) -> str:
        name, default = found.groups()
        if name not in values and default is None:
            if found[0] != found.string:  # as in /opt/bin:${PATH}, which Harbor leaves as it is too
                return found[0]
            raise InputError(f"The task asks for this machine's variable {name}. To give it that: --pass-env {name}")
        return values.get(name) or default or ""

    return {name: _REFERENCE.sub(value, text) for name, text in variables.items()}


def _values(passed: Collection[str]) -> dict[str, str]:
    restricted_environment(passed)  # it refuses a name that is not set
    return {name: os.environ[name] for name in passed if name}


def variable_tables(task: TaskSpec, with_solution: bool) -> list[Mapping[str, str]]:
    tables = [task.sandbox.variables, *[task.solution_variables] * with_solution]
    for step in task.steps:
        tables += [step.agent.variables, step.verifier.variables]
        tables += [step.verifier_sandbox.variables] if step.verifier_sandbox else []
    return tables


def require_runnable(task: TaskSpec, options: WorldOptions, is_oracle: bool) -> None:
    """Refuse a task that these options cannot run. It fetches none of the task's files."""
    if options.is_unconfined:
        raise InputError(NEEDS_ISOLATION)
    if is_oracle and (step := next((each for each in task.steps if not each.solution), None)):
        folder = f"steps/{step.name}/" * bool(step.name)
        raise InputError(f"The oracle agent runs a task's own solution, and this one has no {folder}solution/solve.sh.")
    for variables in variable_tables(task, is_oracle):
        filled(variables, options.pass_env)


def unclaimed(task: TaskSpec, passed: Collection[str]) -> dict[str, str]:
    """The passed variables that the task does not name. One that it names goes only where it says."""
    texts = (text for table in variable_tables(task, with_solution=True) for text in table.values())
    named = {name for text in texts for name, _ in _REFERENCE.findall(text)}
    return {name: value for name, value in _values(passed).items() if name not in named}


def allowed_hosts(network: Network, options: WorldOptions, is_trusted: bool) -> Sequence[str] | None:
    """The hosts that a phase may reach, or None for any public one. A task's own tests and solution are trusted."""
    if options.network == "none" or network.mode == "no-network" or not (is_trusted or options.network):
        return ()
    return network.allowed_hosts if network.mode == "allowlist" else None


@asynccontextmanager
async def network(sandbox: Sandbox, hosts: Sequence[str] | None, is_required: bool = False) -> AsyncIterator[Egress]:
    """`egress`, unless there is nothing to reach. An image that cannot have it goes without, as most need none."""
    async with AsyncExitStack() as stack:
        opened = Egress()
        with suppress(*[NoForwarderError] * (not is_required)):
            opened = opened if hosts == () else await stack.enter_async_context(egress(sandbox, hosts))
        yield opened
