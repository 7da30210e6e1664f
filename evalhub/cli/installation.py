"""The commands that print an installation's health and empty its response cache."""

import click

from evalhub.cli.connection import connect
from evalhub.cli.flags import flags_of, presents
from evalhub.cli.output import DONE, UNFINISHED, print_table, print_tables, result
from evalhub.display import count, seconds
from evalhub.engine.core.text import plural
from evalhub.operations.installation import ClearCache, ClearedCache, GetStatus, Health, QueueHealth, WorkerHealth


@flags_of(GetStatus)
def status() -> int:
    """Print the health of the database, the broker and the workers, and the depth of each queue.

    The exit status is 3 if something needs attention, and 2 if the database or the server cannot be reached.
    """
    health = connect().call(GetStatus())
    result(health, lambda: _print(health))
    return DONE if health.ok else UNFINISHED


def _print(health: Health) -> None:
    database, broker = health.database, health.broker
    free = "" if database.free_bytes is None else f", with {_size(database.free_bytes)} free"
    about = [
        ("Status", "all is well" if health.ok else "needs attention"),
        ("Version", health.version),
        ("Database", f"{database.engine} {database.version}, {_size(database.bytes)}{free}"),
        ("Broker", "none" if not broker else "Redis, down" if broker.error else "Redis, up"),
        ("Imports", f"{count(health.imports_waiting)} waiting"),
    ]
    print_table(None, [*about, *(("Problem", problem) for problem in health.problems)])
    print()
    print_tables(
        {
            ("Queue", "Waiting", "Running", "Workers", "Runs held up"): list(map(_queue, health.queues)),
            ("Worker", "Process", "State", "Jobs", "Last heard", "Queues"): list(map(_worker, health.workers)),
        }
    )


def _size(size: int) -> str:
    """A number of bytes as the status page shows it. The page's filter needs Django, which --server does not load."""
    power = min(max(size.bit_length() - 1, 10) // 10, 5)
    return f"{size / 1024**power:.1f}\N{NO-BREAK SPACE}{'KMGTP'[power - 1]}B"


def _queue(queue: QueueHealth) -> tuple[object, ...]:
    stuck = ", ".join(str(run.id) for run in queue.stuck_runs)
    return queue.name, count(queue.waiting), count(queue.running), queue.workers, stuck


def _worker(worker: WorkerHealth) -> tuple[object, ...]:
    state, heard = "alive" if worker.alive else "lost", f"{seconds(worker.silent_s)} ago"
    return worker.host, worker.pid, state, count(worker.jobs), heard, ", ".join(worker.queues)


cache_group = click.Group()


@presents(ClearCache, group=cache_group)
def clear(cache: ClearedCache) -> str:
    return f"Removed {plural(cache.cleared, 'cached response')}."
