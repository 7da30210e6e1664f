"""Runs a command to its end in a fork of a process that has the libraries loaded, which is most of what one costs.

It is still a process of its own, with its own environment, folder and streams.
"""

import atexit
import multiprocessing
import os
import sys
import tempfile
from pathlib import Path

LIBRARIES = [
    *("click", "django.contrib.admin", "django.contrib.auth.hashers", "django.db.backends.postgresql.base"),
    *("django.db.backends.sqlite3.base", "genai_prices.data", "openai.resources.chat", "aiohttp", "rich.progress"),
    *(
        "rich.table",
        "scipy.special",
        "evalhub.rewards",
        "evalhub.engine.rollouts.step_models",
        "celery.app.base",
        __name__,
    ),
]
_context = multiprocessing.get_context("forkserver")
_context.set_forkserver_preload(LIBRARIES)


def run_forked(arguments, folder, environment):
    """(exit status, standard output, standard error)"""
    with tempfile.TemporaryDirectory() as streams:
        paths = [Path(streams, name) for name in ("out", "err")]
        process = _context.Process(target=run_command, args=(arguments, folder, environment, paths))
        process.start()
        process.join(300)
        process.kill()
        return process.exitcode, *(path.read_text("utf-8") for path in paths)


def run_command(arguments, folder, environment, paths):
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    for number, path in enumerate(paths, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), number)
    sys.argv = ["evalhub", *arguments]
    from evalhub.cli import main

    try:
        main()
    finally:
        atexit._run_exitfuncs()
