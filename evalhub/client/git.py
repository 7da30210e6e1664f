"""Reads the git commit of the working folder, for a run to record."""

import subprocess

from evalhub.engine.core.text import shorten
from evalhub.operations.run_labels import MAX_BRANCH_LENGTH, GitCommit

TIMEOUT_SECONDS = 0.5
# A repository's settings may name a monitor program, and a lock would get in the way of the user's own git.
_GIT = ("git", "-c", "core.fsmonitor=false", "--no-optional-locks")


def current_commit() -> GitCommit | None:
    """None outside a repository, before its first commit, or without git. No remote is read."""
    try:
        try:
            lines = _git("status", "--porcelain=v2", "--branch", "--no-ahead-behind", "--no-renames", "-uno")
        except subprocess.TimeoutExpired:  # a large tree or a slow disk, which do not slow this
            commit, branch = _git("rev-parse", "HEAD", "--abbrev-ref", "HEAD")
            return _commit(commit, branch, None)
        head = dict(line[2:].partition(" ")[::2] for line in lines if line.startswith("# "))
        return _commit(head["branch.oid"], head["branch.head"], any(not line.startswith("# ") for line in lines))
    except (OSError, subprocess.SubprocessError, KeyError, ValueError):
        return None


def _commit(commit: str, branch: str, dirty: bool | None) -> GitCommit:
    name = None if branch in ("(detached)", "HEAD") else shorten(branch, MAX_BRANCH_LENGTH)
    return GitCommit(commit=commit, branch=name, dirty=dirty)


def _git(*arguments: str) -> list[str]:
    command = [*_GIT, *arguments]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=TIMEOUT_SECONDS, check=True)
    return [line.decode(errors="replace") for line in done.stdout.splitlines()]
