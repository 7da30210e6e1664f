"""Asks before a suite that is made from another, or from a run, takes a name that is in use."""

import sys
from collections.abc import Callable

import click

from evalhub.cli.hub import Document
from evalhub.client.progress import inert
from evalhub.engine.core.errors import InputError
from runs.suites.derived import HOW_TO_CONFIRM

new_version_option = click.option(
    "--new-version", is_flag=True, default=None, help="If another suite has the name, become its latest version."
)


def confirming_name(save: Callable[[Document], Document], fields: Document) -> Document:
    """With no terminal to ask on, the refusal stands."""
    try:
        return save(fields)
    except InputError as error:
        problem, is_taken, _ = str(error).partition(HOW_TO_CONFIRM)
        if not (is_taken and sys.stdin.isatty() and click.confirm(inert(f"{problem}Go ahead?"), err=True)):
            raise
    return save(fields | {"new_version": True})
