"""Finds the subcommand, and turns errors into exit statuses."""

import gc
import io
import os
import sys
import traceback
from pkgutil import resolve_name
from typing import NoReturn

import click

from evalhub import __version__
from evalhub.cli.output import BAD_INPUT, UNFINISHED, emit
from evalhub.cli.shared_flags import json_option, project_option, server_option, token_option, webhook_option
from evalhub.client.progress import say
from evalhub.engine.core.errors import EvalHubError

GC_THRESHOLD = 20_000  # at the default of 700, the collector keeps walking hundreds of rollouts in flight
COMMANDS = {
    "serve": ("serve", "Serve the dashboard and the REST API."),
    "worker": ("worker", "Work on queued runs."),
    "run": ("starting:run", "Run a suite on a model, and grade it."),
    "benchmarks": ("benchmarks", "List the standard benchmarks that can be run by name."),
    "sweep": ("sweep", "Run several suites on several models, prompts, levels of reasoning and strategies."),
    "rerun": ("run_changes:rerun", "Run some runs again with changes, or try those on a few rows."),
    "check": ("check", "Find cycles, unknown tools and failing oracles in worlds."),
    "mcp": ("mcp", "Serve a scenario to an outside agent over MCP."),
    "resume": ("runs:resume", "Carry on with an unfinished run, or retry its errors."),
    "wait": ("runs:wait", "Wait for a run to end."),
    "cancel": ("runs:cancel", "Stop a run. What is finished stays."),
    "show": ("runs:show", "Print a run's summary."),
    "breakdown": ("scores:breakdown", "Print a run's scores by tag, its tools, and why rollouts ended."),
    "strategy": ("strategy", "Print what a run's strategy did, or one rollout's steps."),
    "events": ("rollouts:events", "Print a rollout's steps, or one step in full."),
    "search": ("rollouts:search", "Find rollouts by the words in their traces."),
    "note": ("note", "Add, list and remove notes and tags on rollouts."),
    "diff": ("rollouts:diff", "Show where two rollouts part."),
    "world": ("rollouts:world", "Print a rollout's event graph, or its apps' states."),
    "fork": ("starting:fork", "Change a rollout at one event, and run on from there."),
    "list": ("runs:list_runs", "List runs, newest first."),
    "label": ("run_changes:label", "Add KEY=VALUE labels to runs, or remove them."),
    "rename": ("run_changes:rename", "Give runs other names."),
    "archive": ("run_changes:archive", "Leave runs out of lists, tables and menus."),
    "unarchive": ("run_changes:unarchive", "Bring archived runs back."),
    "grade": ("starting:grade", "Grade a run's stored rollouts again."),
    "import": ("import_traces", "Import other tools' traces, or bundles."),
    "export": ("export", "Write a run to a file."),
    "compare": ("comparing:compare", "Print the paired difference between two runs."),
    "table": ("overview:table", "Print models against suites, with the best and its ties marked."),
    "trend": ("overview:trend", "Print scores against a label or the date, with real drops marked."),
    "fill": ("overview:fill", "Run the table's missing cells, after showing their cost."),
    "outputs": ("outputs", "Print several runs' replies side by side, scenario by scenario."),
    "leaderboard": ("comparing:leaderboard", "Rank runs, and show what their scores cost."),
    "report": ("report", "Write one HTML file on some runs, with charts, tables and rollouts."),
    "audit": ("audit", "Probe a run's grader and scan its rollouts: can its score be believed?"),
    "modes": ("audit:modes", "Print what runs' failures are made of, or have a model propose a taxonomy."),
    "signal": ("signal", "Print a run's rewards and advantages, and the groups that teach nothing."),
    "reward": ("reward", "Print the rewards of a file's completions."),
    "train": ("training:train", "Train a local model on a suite, with its grader or rubric as the reward."),
    "training": ("training", "List, show, cancel, resume, evaluate and delete training jobs."),
    "gate": ("comparing:gate", "Pass or fail a run, for CI."),
    "delete": ("runs:delete", "Delete a run."),
    "suite": ("suite", "Preview, store, validate, filter and draft suites."),
    "rubric": ("rubric", "Store, draft, preview, publish and export rubrics."),
    "criteria": ("scores:criteria", "Print a run's scores by axis, and the criteria that lose most."),
    "review": ("review", "Label a judge's verdicts, here or in a spreadsheet."),
    "calibration": ("scores:calibration", "Print how far a run's judge agrees with people."),
    "model": ("model", "Store and list models."),
    "project": ("project", "Add, change and delete projects, manage their members, and move runs."),
    "token": ("accounts:token_group", "Create, list and revoke API tokens."),
    "user": ("accounts:user_group", "Add users, print sign-in links, and link users to single sign-on."),
    "webhook": ("webhook", "Add, list, test and remove webhooks, and see their deliveries."),
    "cache": ("installation:cache_group", "Empty the response cache."),
    "status": ("installation:status", "Print the health of the database, broker, workers and queues."),
    "backup": ("backups:back_up", "Write the whole database to a file."),
    "restore": ("backups:restore_backup", "Read a backup into SQLite or PostgreSQL."),
}
"""Each command's summary, and where it is: MODULE:NAME, or a module that calls it `command`."""
LOCAL_COMMANDS = ("serve", "worker", "check", "mcp", "backup", "restore")
"""Those whose modules need Django. The others start it only if they act on this machine's installation."""
WITH_WEBHOOK = ("serve", "worker", "run", "sweep", "rerun", "fill", "resume", "gate")
"""Those that take --webhook. EVALHUB_WEBHOOK holds for every command."""


def refuse_repeated_options(ctx: click.Context, args: list[str]) -> None:
    """Refuse an option that takes one value and is given more than once, of which click would keep the last."""
    command: click.Command | None = ctx.command
    seen = set()
    while command:
        # Errors of other kinds are left for the real parse to report.
        ctx = click.Context(command, ctx, resilient_parsing=True)
        _, args, given = command.make_parser(ctx).parse_args(args)
        for option in given:
            if not isinstance(option, click.Option) or option.multiple or option.count:
                continue
            if option.name in seen and (not option.is_flag or option.secondary_opts):
                flag = "/".join([max(option.opts, key=len), *option.secondary_opts])
                raise click.UsageError(f"{flag} is given more than once, and takes one value. Keep one of them.")
            seen.add(option.name)
        command = command.get_command(ctx, args.pop(0)) if isinstance(command, click.Group) and args else None


class Commands(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        rest = super().parse_args(ctx, list(args))
        refuse_repeated_options(ctx, list(args))
        return rest

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        if cmd_name in LOCAL_COMMANDS:
            from evalhub import bootstrap

            bootstrap.setup(serves_pages=cmd_name == "serve")
        place, summary = COMMANDS[cmd_name]
        command: click.Command = resolve_name(f"evalhub.cli.{place}" + ":command" * (":" not in place))
        command.help = command.help or summary
        if cmd_name in WITH_WEBHOOK and all(each.name != "webhook" for each in command.params):
            webhook_option(command)
        return command


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="EvalHub")
@json_option
@project_option
@server_option
@token_option
@click.pass_context
def evalhub(ctx: click.Context) -> None:
    """Run, grade and explain evaluations of language models and agents.

    Exit status: 0 done, 1 a gate failed, 2 bad input or usage, 3 unfinished or inconclusive.
    """
    for name in ("project", "server", "token"):
        ctx.meta.setdefault(name, os.environ.get(f"EVALHUB_{name.upper()}"))


def main() -> NoReturn:
    gc.set_threshold(GC_THRESHOLD)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        status = evalhub.main(prog_name="evalhub", standalone_mode=False)
        sys.stdout.flush()
    except click.ClickException as error:
        error.show()
        status = _failed(error.format_message())
    except EvalHubError as error:
        say(f"Error: {error}")
        status = _failed(str(error))
    except click.Abort:
        status = UNFINISHED
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 0
    except Exception as error:  # Python's own status for this, 1, would read as a failed gate
        _report(error)
        status = UNFINISHED
    sys.exit(status)


def _report(error: Exception) -> None:
    from django.db import InterfaceError, InternalError, OperationalError

    if isinstance(error, InterfaceError | InternalError | OperationalError):
        say(f"Error: the database failed ({str(error).strip()}).")
    else:
        traceback.print_exc()


def _failed(message: str) -> int:
    if "--json" in sys.argv:
        emit({"error": {"code": "invalid", "message": message}})
    return BAD_INPUT
