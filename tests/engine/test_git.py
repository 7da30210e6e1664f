import shutil
import subprocess

import pytest

from evalhub.client import git as reader
from evalhub.client.git import current_commit
from tests.support.needs import need


def git(*arguments):
    command = ["git", "-c", "user.name=A", "-c", "user.email=a@example.com", "-c", "commit.gpgsign=false", *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


@pytest.fixture
def repository(tmp_path, monkeypatch):
    need(shutil.which("git"), "git")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))
    monkeypatch.setattr(reader, "TIMEOUT_SECONDS", 60)
    assert current_commit() is None
    git("init", "-b", "tune/größe")
    assert current_commit() is None
    (tmp_path / "prompt.txt").write_text("one")
    git("add", "."), git("commit", "-m", "First")
    return tmp_path


def test_the_commit_its_branch_and_changes_to_tracked_files_are_read(repository):
    (repository / "results.csv").write_text("untracked")
    head = git("rev-parse", "HEAD")
    assert current_commit().model_dump() == {"commit": head, "branch": "tune/größe", "dirty": False}
    git("checkout", "--detach")
    (repository / "prompt.txt").write_text("another")
    assert current_commit().model_dump() == {"commit": head, "branch": None, "dirty": True}


def test_a_slow_status_leaves_only_the_changes_unknown_and_no_git_is_no_commit(repository, monkeypatch):
    run = subprocess.run

    def slow(command, **options):
        if "status" in command:
            raise subprocess.TimeoutExpired(command, 1)
        return run(command, **options)

    monkeypatch.setattr(subprocess, "run", slow)
    assert current_commit().model_dump() == {"commit": git("rev-parse", "HEAD"), "branch": "tune/größe", "dirty": None}
    monkeypatch.setenv("PATH", str(repository))
    assert current_commit() is None
