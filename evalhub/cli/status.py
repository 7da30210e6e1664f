import click
from django.template.defaultfilters import filesizeformat

from evalhub import bootstrap
from evalhub.cli import options
from evalhub.cli.hub import Document
from evalhub.cli.output import DONE, UNFINISHED, print_table, print_tables, result
from evalhub.display import count, seconds
from runs.admin.health import health


@click.command()
@options.common
def command() -> int:
    """Print the health of the database, the broker and the workers, and the depth of each queue.

    The exit status is 3 if something needs attention, and 2 if the database or the server cannot be reached.
    """
    found = _look()
    result(found, lambda: _print(found))
    return DONE if found["ok"] else UNFINISHED


def _look() -> Document:
    if (meta := click.get_current_context().meta).get("server"):
        from evalhub.cli.client import Client

        return dict(Client(meta["server"], meta.get("token") or "").get("status/"))
    bootstrap.start()
    return health()


def _print(found: Document) -> None:
    database, broker = found["database"], found["broker"]
    free = "" if database["free_bytes"] is None else f", with {filesizeformat(database['free_bytes'])} free"
    about = [
        ("Status", "all is well" if found["ok"] else "needs attention"),
        ("Version", found["version"]),
        ("Database", f"{database['engine']} {database['version']}, {filesizeformat(database['bytes'])}{free}"),
        ("Broker", "none" if not broker else "Redis, down" if broker["error"] else "Redis, up"),
        ("Imports", f"{count(found['imports_waiting'])} waiting"),
    ]
    print_table(None, [*about, *(("Problem", problem) for problem in found["problems"])])
    print()
    print_tables(
        {
            ("Queue", "Waiting", "Running", "Workers", "Runs held up"): list(map(_queue, found["queues"])),
            ("Worker", "Process", "State", "Jobs", "Last heard", "Queues"): list(map(_worker, found["workers"])),
        }
    )


def _queue(queue: Document) -> tuple[object, ...]:
    stuck = ", ".join(str(run["id"]) for run in queue["stuck_runs"])
    return queue["name"], count(queue["waiting"]), count(queue["running"]), queue["workers"], stuck


def _worker(worker: Document) -> tuple[object, ...]:
    state, heard = "alive" if worker["alive"] else "lost", f"{seconds(worker['silent_s'])} ago"
    return worker["host"], worker["pid"], state, count(worker["jobs"]), heard, ", ".join(worker["queues"])
