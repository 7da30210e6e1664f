"""Asks before a suite that is made from another, or from a run, takes a name that is in use."""

import sys

import click

from evalhub.cli.connection import connect
from evalhub.client.progress import inert
from evalhub.client.transport import R
from evalhub.engine.core.errors import InputError
from evalhub.operations.base import Operation
from evalhub.operations.suite_audits import HOW_TO_CONFIRM


def confirming_name(request: Operation[R]) -> R:
    """Carry out a request that has `new_version`. If its name is refused, ask on the terminal, if there is one."""
    try:
        return connect().call(request)
    except InputError as error:
        problem, is_taken, _ = str(error).partition(HOW_TO_CONFIRM)
        if not (is_taken and sys.stdin.isatty() and click.confirm(inert(f"{problem}Go ahead?"), err=True)):
            raise
    return connect().call(request.model_copy(update={"new_version": True}))
