"""Checking what a run's rollouts will act on and with: their worlds, the helper model, and the user's own code."""

import shutil
from collections.abc import Iterator

from evalhub.engine.core.credentials import refuse_keys
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.options import Options
from evalhub.engine.core.programs import PASS_ENV_UNUSED, USE_PASS_ENV, client_functions, split_command
from evalhub.engine.core.scenario import TURNS, Row
from evalhub.engine.core.text import plural, shorten
from evalhub.engine.rollouts.strategy import SINGLE
from evalhub.engine.sandboxes.choosing import FOR_IMAGES
from evalhub.engine.tasks.spec import BUILT_IN_AGENTS, ORACLE, TASK
from evalhub.engine.worlds.environment import NO_HELPER, Environment, environment_for, environments
from evalhub.operations.runs import NewRun
from runs.execution.endpoints import ChosenModel, choose_model
from runs.execution.grading_plans import rows_of, unused
from runs.execution.sandbox_plans import UNCONFINED, require_sandbox
from runs.jobs.caller import Caller
from runs.models import Suite

OWN_CODE = "A run with --agent, --tools, --mcp-server or --pass-env"
UNSEEN_SPEND = (
    "What the agent spends on its own models is not seen, so its tokens and cost are not counted. "
    "To have them recorded, add --model."
)
FUNCTION_OUTSIDE = "The agent is a function, which runs outside the sandbox. Only a command runs inside."
CACHED_TIME = "A reply from the cache has no latency to measure, and costs nothing on the simulated clock."
_OF_A_CLOCK = ("latency", "latency_seconds", "notifications")
_NO_WORLD = '"world":null}'
MAX_REMEMBERED = 100_000
_checked_worlds: dict[tuple[str, str, str], list[str]] = {}
"""The cautions of each scenario that has passed. Scenarios never change, so none need be played again."""


def check_own_code(request: NewRun, caller: Caller) -> None:
    if not request.runs_code:
        return
    caller.require_local(UNCONFINED if request.is_unconfined else OWN_CODE)
    refuse_keys(request.agent, "--agent", "Put it in an environment variable, and have the agent read that.")
    in_address = "In an address, write ${VAR} in its place, between single quotes."
    refuse_keys(request.mcp_server, "--mcp-server", f"{USE_PASS_ENV} {in_address}")
    from evalhub.engine.worlds.supplied import supplied_tools

    supplied_tools(request.tools, request.mcp_server, request.timeout)


def check_agent(request: NewRun, suite: Suite, count: int) -> list[str]:
    """Refuse an agent of the user's that cannot be run, and return warnings."""
    if not request.agent or request.agent in BUILT_IN_AGENTS:
        return []
    from evalhub.engine.rollouts.outside import is_command, solver_for

    is_on_task, is_in_client = acts_in_sandbox(request, suite, count), bool(client_functions(request.agent))
    notes = [] if request.model else [UNSEEN_SPEND]
    if not is_in_client:
        solver_for(request.agent, request, is_on_task)
    if is_in_client or not is_command(request.agent):
        return notes + [FUNCTION_OUTSIDE] * (not is_on_task and request.sandbox not in (None, "none"))
    if is_on_task and not shutil.which(program := split_command(request.agent)[0]):
        notes.append(f'There is no program "{shorten(program, 60)}" on this machine, so the tasks must have it.')
    return notes


def choose_helper(request: NewRun, model: ChosenModel | None, caller: Caller) -> ChosenModel | None:
    """The helper model, if any. One that is written out under the run's provider gets the run's address and key."""
    if not request.helper_model:
        if request.helper_base_url or request.helper_api_key_env or request.helper_price:
            raise InputError("The helper's address, key and price need a helper. Name one (--helper-model).")
        return None
    endpoint = {"base_url": request.helper_base_url, "api_key_env": request.helper_api_key_env}
    if model and request.helper_model.startswith(f"{model.spec.provider}/") and not request.helper_base_url:
        endpoint = {"base_url": request.base_url, "api_key_env": request.helper_api_key_env or request.api_key_env}
    return choose_model(request.helper_model, caller, price=request.helper_price, **endpoint)


def check_worlds(request: NewRun, suite: Suite, count: int, asked: Options | None = None) -> list[str]:
    """Check the rows' worlds, and return warnings. `asked` is what `request` came from, if that has own defaults."""
    has_apps, has_clock, has_worlds, cautioned = False, False, False, []
    tasks = 0
    for digest, row in with_worlds(request, suite, count):
        environment, place = environment_for(row.scenario, request.environment), f"{suite.source}, {row.place}"
        if row.scenario.later_turns and request.environment not in ("", TURNS):
            raise InputError(f"{place} has several turns, which --environment {request.environment} would not ask.")
        if (cautions := _checked_worlds.get(key := (digest, request.environment, request.notifications))) is None:
            if problems := environment.problems(row.scenario):
                raise InputError(f'{place} ("{row.id}"): {problems[0]} To see every such fault: evalhub check')
            cautions = environment.cautions(row.scenario, request)
        if len(_checked_worlds) < MAX_REMEMBERED:
            _checked_worlds[key] = cautions
        cautioned += [f'"{row.id}": {caution}' for caution in cautions[:1]]
        if not request.model and not request.helper_model and environment.needs_helper(row.scenario, request):
            raise InputError(f'{place} ("{row.id}"): {NO_HELPER} To go without sub-agents: --delegate 0')
        has_apps, has_worlds = has_apps or environment.grader == "oracle", True
        has_clock = has_clock or environment.now is not Environment.now
        if row.scenario.is_task:
            tasks += 1
            _check_task(request, row, f'{place} ("{row.id}")')
    if request.agent == ORACLE and tasks < count:
        raise InputError(f"The oracle agent runs coding tasks' own solutions, and {suite} has rows of another kind.")
    if tasks:
        from runs.suites.tasks import require_stored  # other runs start sooner without it

        require_stored(rows_of(suite, count))
    if not has_apps and (request.noise or request.delegate is not None):
        raise InputError(f"Noise and sub-agents are for worlds of apps, and {suite} has none.")
    notes = [f"{plural(len(cautioned), 'scenario')} may not work as meant. {first}" for first in cautioned[:1]]
    notes += [] if has_clock else unused(asked or request, _OF_A_CLOCK, f"{suite} has no world with a clock")
    if not has_worlds and request.strategy == SINGLE:
        notes += unused(request, ["helper_model"], "no world or strategy has work for it")
    return notes + [CACHED_TIME] * (has_clock and request.cache and request.latency == "measured")


def _check_task(request: NewRun, row: Row, place: str) -> None:
    from evalhub.engine.tasks.access import require_runnable  # other runs start sooner without these
    from evalhub.engine.tasks.stored import task_of

    if request.environment not in ("", TASK):
        raise InputError(f"{place} is a coding task, which --environment {request.environment} cannot run.")
    try:
        require_runnable(task_of(row.scenario), request, request.agent == ORACLE)
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def acts_in_sandbox(request: NewRun, suite: Suite, count: int) -> bool:
    """Whether the environment of any of a run's rows is a sandbox."""
    rows = with_worlds(request, suite, count)
    return any(environment_for(row.scenario, request.environment).uses_sandbox for _, row in rows)


def check_sandbox(request: NewRun, suite: Suite, count: int, caller: Caller) -> list[str]:
    """Refuse a run whose rollouts need a sandbox that is not there, and return warnings of unused settings."""
    if is_in_world := acts_in_sandbox(request, suite, count):
        require_sandbox(request, caller, FOR_IMAGES)
    elif request.agent and request.sandbox:
        require_sandbox(request, caller)
    elif request.pass_env and not request.uses_own_code and not request.grader_options.get("pass_env"):
        raise InputError(PASS_ENV_UNUSED)
    return [] if is_in_world or request.sandbox else unused(request, ["network"], "no rollout has a sandbox")


def with_worlds(request: NewRun, suite: Suite, count: int) -> Iterator[tuple[str, Row]]:
    rows = rows_of(suite, count).select_related("scenario")
    if request.environment:
        environments.get(request.environment)
    else:
        rows = rows.exclude(scenario__body__endswith=_NO_WORLD)
    return ((row.scenario.digest, row.as_value()) for row in rows.iterator(20))
