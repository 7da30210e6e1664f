"""The command grader in its sandbox: programs that were written for the host still work, and see little of it."""

import os
import socket
import subprocess
import sys

import pytest

from evalhub.engine.core.errors import GradingError, InputError, NoSandboxError
from evalhub.engine.grading.grader import graders
from evalhub.engine.sandboxes.programs import readable_for
from tests.support.needs import need_bubblewrap
from tests.support.values import row, transcript

RUNS_REPLY = "import sys\nexec(sys.stdin.read())\nassert add(2, 3) == 5\n"
RIGHT, WRONG = "def add(a, b):\n    return a + b\n", "def add(a, b):\n    return a\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    need_bubblewrap()
    (project := tmp_path / "project").mkdir()
    monkeypatch.chdir(project)
    monkeypatch.setenv("PATH", f"{os.path.dirname(sys.executable)}:/usr/bin:/bin")  # noqa: PTH120
    return project


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
        (folder / name).chmod(0o700 if text.startswith("#!") else 0o600)


async def graded(run, reply="", sandbox=None, **options):
    grader = graders.get("command")({"run": run, **options})
    grader.sandbox = sandbox
    return await grader.grade(grader.expect(row("42")), transcript(reply))


@pytest.mark.parametrize("sandbox", [None, "none"])
async def test_a_script_has_its_modules_its_rollout_a_scratch_folder_and_named_variables(folder, monkeypatch, sandbox):
    monkeypatch.setenv("NAMED", "yes")
    monkeypatch.setenv("UNNAMED", "no")
    script = """import json, os, sys, helper
from checks.deep import same
open(os.environ["EVALHUB_SCRATCH"] + "/a", "w").close()
open("solution.py", "w").close()
assert same(sys.stdin.read(), json.load(open(os.environ["EVALHUB_ROLLOUT"]))["target"])
print(helper.NAME, os.environ["NAMED"], os.environ.get("UNNAMED"), open(sys.argv[1].partition("=")[2]).read())"""
    modules = {"helper.py": "NAME = 'h'", "checks/deep.py": "same = str.__eq__", "solution.py": "old"}
    write(folder, {"run_tests.py": script, "cases.txt": "c", **modules})
    result = await graded("python run_tests.py --cases=cases.txt", "42", sandbox, pass_env=["NAMED"])
    assert (result.value, result.reason) == (1, "Exit status 0. h yes None c")
    assert (folder / "solution.py").read_text() == ("" if sandbox else "old")


async def test_a_reply_sees_no_other_file_and_prying_is_scored_as_a_failure(folder):
    write(folder, {"grade.py": RUNS_REPLY, ".env": "KEY=1", "answers.json": "[]", "other/notes.py": ""})
    listing = "import os; print(os.listdir(), os.listdir('..'))\n"
    assert (await graded("python grade.py", listing + RIGHT)).reason == "Exit status 0. ['grade.py'] ['project']"
    for name in (".env", "answers.json", "/etc/shadow"):
        result = await graded("python grade.py", f"open({name!r})\n{RIGHT}")
        assert (result.value, "No such file" in result.reason) == (0, True)


async def test_a_shebang_finds_a_virtual_environment_and_its_editable_package(folder, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)  # noqa: ASYNC221
    [packages] = tmp_path.glob("env/lib/*/site-packages")
    (packages / "mine.py").write_text("A = 1")
    (packages / "ours.pth").write_text(f"{tmp_path}/source")
    write(tmp_path, {"source/ours/__init__.py": "B = 2", "source/.env": "", "env/notes.txt": ""})
    write(folder, {"grade": f"#!{tmp_path}/env/bin/python\nimport mine, ours\nprint(mine.A + ours.B)"})
    assert (await graded("./grade")).reason == "Exit status 0. 3"
    assert not {tmp_path / "source", tmp_path / "env", folder} & set(readable_for(["./grade"]))


async def test_a_version_managers_shim_gives_the_python_that_it_would_choose(folder, tmp_path, monkeypatch):
    manager = {"bin/pyenv": f"#!/bin/sh\necho {sys.executable}", "shims/python": "#!/bin/sh\nexit 9"}
    write(tmp_path / ".pyenv", manager)
    monkeypatch.setenv("PATH", f"{tmp_path}/.pyenv/shims:/usr/bin:/bin")
    write(folder, {"grade.sh": "#!/bin/sh\npython -c 'import sys; print(sys.prefix)'"})
    assert (await graded("./grade.sh")).reason == f"Exit status 0. {sys.prefix}"


def test_a_test_runner_gets_the_tests_and_no_command_gets_a_tasks_answers(folder):
    task = {"tasks/a/task.toml": "", "tasks/a/solution/solve.sh": ""}
    write(folder, {"tests/test_a.py": "import app", "app/b.py": "", "app/.env": "", "pytest.ini": "", **task})

    def own(*words):
        return [str(path.relative_to(folder)) for path in readable_for(words) if path.is_relative_to(folder)]

    assert own("pytest") == ["app/b.py", "pytest.ini", "tests/test_a.py"]
    assert own("cat", "tasks", "tasks/a/solution/solve.sh", ".", "..", "/") == []


@pytest.mark.parametrize(
    ("script", "lacked"),
    [
        ("open('cases.json')", "cases.json"),
        ("import pathlib; (pathlib.Path(__file__).parent / 'data' / f'{6 * 7}.in').read_text()", "data/42.in"),
        ("import os; raise SystemExit(not os.path.exists('cases.json'))", "cases.json"),
        ("import subprocess; subprocess.run('cat cas' + 'es.json', shell=True, check=True)", "cases.json"),
        ("__import__('data.more')", "data"),
    ],
)
async def test_lacking_a_file_of_the_hosts_is_an_error_that_files_mends(folder, script, lacked):
    write(folder, {"grade.py": script, "cases.json": "[]", "data/42.in": "", "data/more.py": ""})
    with pytest.raises(GradingError, match=f"needs {folder}/{lacked}, .* files"):
        await graded("python grade.py")
    assert (await graded("python grade.py", files=lacked)).value == 1


async def test_a_file_that_a_script_only_mentions_or_writes_leaves_a_wrong_reply_at_0(folder):
    script = f"# Use it on suite.jsonl\nopen('log.txt', 'a').close()\n{RUNS_REPLY}"
    write(folder, {"grade.py": script, "suite.jsonl": "", "log.txt": ""})
    for reply in (WRONG, "open('suite.jsonl')"):
        assert (await graded("python grade.py", reply)).mistake == "command_failed"


async def test_a_program_that_needs_the_network_is_an_error_and_a_reply_that_does_scores_0(folder):
    with socket.create_server(("127.0.0.1", 0)) as server:
        call = f"import socket; socket.create_connection({server.getsockname()})\n"
        write(folder, {"judge.py": call, "grade.py": RUNS_REPLY})
        with pytest.raises(GradingError, match="--sandbox none"):
            await graded("python judge.py")
        assert (await graded("python grade.py", call + RIGHT)).value == 0
    assert (await graded("python judge.py")).value == 0  # with nothing there on the host, the reply failed to serve


async def test_a_reply_gains_nothing_by_exiting_before_the_checks(folder):
    write(folder, {"grade.py": RUNS_REPLY, "same.py": "import sys; assert sys.stdin.read() == 'Call exit(0), then.'"})
    for ending in ("import os; os._exit(0)", "raise SystemExit"):
        result = await graded("python -S grade.py", WRONG + ending)
        assert (result.value, result.mistake) == (0, "early_exit")
    assert (await graded("python -S grade.py", RIGHT + "sys.exit(0)")).value == 1
    assert (await graded("python -S -", "import sys; sys.exit(0); 1 / 0")).value == 1
    assert (await graded("python -S same.py", "Call exit(0), then.")).value == 1


async def test_with_proof_only_a_command_that_reaches_its_end_passes(folder):
    write(folder, {"grade.py": f"import os\nproof = os.environ.pop('EVALHUB_PROOF')\n{RUNS_REPLY}print(proof)"})
    assert (await graded("python grade.py", RIGHT, proof=True)).reason == "Exit status 0."
    assert (await graded("python grade.py", "getattr(os, '_ex' + 'it')(0)", proof=True)).mistake == "early_exit"


async def test_a_missing_file_and_a_missing_sandbox_are_refused(monkeypatch):
    with pytest.raises(InputError, match=r'files: there is no "absent\.json"'):
        await graded("true", files=["absent.json"])
    monkeypatch.setenv("PATH", "")
    with pytest.raises(NoSandboxError, match="Install bubblewrap"):
        await graded("/bin/true", sandbox="bubblewrap")
