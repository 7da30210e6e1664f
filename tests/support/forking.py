"""Starts commands as forks of a process that has EvalHub loaded, since loading is most of what a command costs.

Each is still a process of its own, with its own environment, settings, folder, streams and signals.
"""

import atexit
import gc
import importlib
import multiprocessing
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import suppress
from functools import cache, cached_property
from importlib.util import find_spec
from pathlib import Path

import click
import httpcore2

LOADED_ON_FIRST_USE = [
    *("aiohttp", "celery.app.base", "django.db.backends.postgresql.base", "genai_prices.data", "openai.resources.chat"),
    *("rich.progress", "rich.table", "scipy.special", "scipy.stats", "evalhub.rewards", "evalhub.urls"),
]
TORCH = ["evalhub.engine.providers.local.vision", "transformers.models.llama.modeling_llama"]
TORCH += ["evalhub.engine.training.session"] if find_spec("trl") and find_spec("peft") else []
_forks = {}


class Launcher:
    """The process that forks. It starts when it is first used."""

    def __init__(self, *modules):
        self._modules = [*LOADED_ON_FIRST_USE, *modules]

    @cached_property
    def _pool(self):
        return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), initializer=_load, initargs=self._modules)

    def call(self, function, *arguments):
        return self._pool.submit(function, *arguments).result()


LAUNCHER = Launcher()
WITH_TORCH = Launcher(*TORCH)


class Forked:
    """A running command, with as much of `subprocess.Popen` as tests use. With `log`, its messages go to that file."""

    def __init__(self, arguments, folder, environment, log=None, launcher=LAUNCHER):
        self.args, self.returncode, self._launcher = arguments, None, launcher
        with tempfile.TemporaryDirectory() as pipes:
            output, messages = Path(pipes, "output"), Path(pipes, "messages")
            self.stdout, self.stderr = _pipe(output), None if log else _pipe(messages)
            self.pid = launcher.call(_fork, arguments, folder, environment, [output, log or messages])

    def poll(self):
        if self.returncode is None:
            self.returncode = self._launcher.call(_exit_status, self.pid)
        return self.returncode

    def wait(self, timeout=300):
        deadline = time.monotonic() + timeout
        while self.poll() is None:
            if time.monotonic() > deadline:
                raise subprocess.TimeoutExpired(self.args, timeout)
        return self.returncode

    def communicate(self, timeout=300):
        """(standard output, standard error). What it started and left running is ended too."""
        with ThreadPoolExecutor() as threads:
            texts = [stream and threads.submit(_drained, stream) for stream in (self.stdout, self.stderr)]
            try:
                self.wait(timeout)
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(self.pid, signal.SIGKILL)
        return tuple(text and text.result() for text in texts)

    def send_signal(self, number):
        if self.returncode is None:
            os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)


def _pipe(path):
    os.mkfifo(path)
    reader = os.open(path, os.O_RDONLY | os.O_NONBLOCK)  # or opening would wait for the writer
    os.set_blocking(reader, True)
    return os.fdopen(reader, encoding="utf-8")


def _drained(stream):
    with stream:
        return stream.read()


def share_certificates():
    """Read the system's certificates once, where each HTTP client would spend tens of milliseconds on it."""
    httpcore2.default_ssl_context = cache(httpcore2.default_ssl_context)
    httpcore2.default_ssl_context(_trust_env=True)


def _load(*modules):
    gc.disable()  # loading leaves little garbage, and looking for it is a large part of the time
    from evalhub import bootstrap
    from evalhub.cli.app import evalhub

    with tempfile.TemporaryDirectory() as home:
        os.environ["EVALHUB_HOME"] = home
        bootstrap.setup()
        context = click.Context(evalhub)
        for name in evalhub.list_commands(context):
            with suppress(Exception):  # a broken command is for its own tests to report
                evalhub.get_command(context, name)
        for name in modules:
            importlib.import_module(name)
    share_certificates()
    gc.freeze()  # or the collector makes each fork copy every page
    gc.enable()
    threading.Thread(target=_end_with_the_tests, daemon=True).start()


def _end_with_the_tests():
    """A pool's process does not notice by itself that its parent was killed."""
    multiprocessing.parent_process().join()
    for process in multiprocessing.active_children():
        process.kill()
    os._exit(1)


def _fork(arguments, folder, environment, paths):
    streams = [os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC) for path in paths]
    # As a daemon, one that a test leaves behind ends with the launcher.
    process = multiprocessing.get_context("fork").Process(
        target=_run, args=(arguments, folder, environment, streams), daemon=True
    )
    process.start()
    for stream in streams:
        os.close(stream)
    _forks[process.pid] = process
    return process.pid


def _exit_status(pid):
    _forks[pid].join(0.05)
    return None if _forks[pid].exitcode is None else _forks.pop(pid).exitcode


def _run(arguments, folder, environment, streams):
    from evalhub.cli import main

    os.setpgid(0, 0)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    for number, stream in enumerate(streams, 1):
        os.dup2(stream, number)
        os.close(stream)
    sys.stdout = os.fdopen(1, "w", encoding="utf-8", closefd=False)
    sys.stderr = os.fdopen(2, "w", buffering=1, encoding="utf-8", closefd=False)
    _forget_settings()
    sys.argv = ["evalhub", *arguments]
    try:
        main()
    finally:
        atexit._run_exitfuncs()


def _forget_settings():
    """Have Django read its settings again, from this command's environment."""
    from django.conf import settings
    from django.db import connections
    from django.utils.functional import empty

    del sys.modules["evalhub.settings"]
    settings._wrapped = empty
    del connections["default"], connections.settings
    connections._settings = None
